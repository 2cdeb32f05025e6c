package restapi

import (
	"context"
	"net/url"
	"time"
)

// Queues lists the work queues.
func (c *Client) Queues(ctx context.Context) (List[Queue], error) {
	return listing[Queue]{from: queuesEndpoint, query: url.Values{}}.read(ctx, c)
}

// ItemFilter chooses attempts. Its zero value chooses all.
type ItemFilter struct {
	// Since and Before bound when an attempt last changed.
	Since, Before time.Time
	State         State
	// Key is a whole key in any case, or a start followed by *.
	Key string
	// Limit lets reading stop after so many of the newest.
	Limit int
}

func (f ItemFilter) keep(item Item) bool {
	changed := item.Changed()
	return !changed.Before(f.Since) && (f.Before.IsZero() || changed.Before(f.Before)) &&
		(f.State == "" || item.State == f.State) && nameMatches(f.Key, item.Key)
}

// Items lists a queue's attempts, without their data.
func (c *Client) Items(ctx context.Context, queueID string, filter ItemFilter) (List[Item], error) {
	query := url.Values{"sortBy": {"LastUpdatedDesc"}}
	setTime(query, "lastUpdated[gte]", filter.Since)
	setTime(query, "lastUpdated[lte]", filter.Before)
	setName(query, "keyValue", filter.Key)
	if filter.State != "" {
		query.Set("state", string(filter.State))
	}
	return listing[Item]{
		from:   itemsEndpoint.at(queueID),
		query:  query,
		keep:   filter.keep,
		rank:   func(item Item) int64 { return rankOf(item.Updated.Time) },
		floor:  rankOf(filter.Since),
		enough: func(kept []Item) bool { return filter.Limit > 0 && len(kept) >= filter.Limit },
	}.read(ctx, c)
}
