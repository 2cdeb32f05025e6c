package restapi

import (
	"context"
	"net/url"
	"time"
)

// Resources lists the resources. Retired ones are left out only if the API does so.
func (c *Client) Resources(ctx context.Context) (List[Resource], error) {
	return listing[Resource]{from: resourcesEndpoint, query: url.Values{}}.read(ctx, c)
}

// ScheduleRuns lists the runs of schedules that ended since a time, or started
// since then and have no end. It misses a run that began over a week earlier.
func (c *Client) ScheduleRuns(ctx context.Context, since time.Time) (List[ScheduleRun], error) {
	query := url.Values{}
	setTime(query, "startTime[gte]", since.AddDate(0, 0, -7))
	return listing[ScheduleRun]{
		from:  schedulesEndpoint,
		query: query,
		keep:  func(run ScheduleRun) bool { return !latest(run.Start, run.End).Before(since) },
	}.read(ctx, c)
}

// Licence reads the licence's limits.
func (c *Client) Licence(ctx context.Context) (Licence, error) {
	var licence Licence
	if err := c.get(ctx, licenceEndpoint, nil, &licence); err != nil {
		return Licence{}, err
	}
	if licence.SessionsUsed == nil || licence.ProcessesUsed == nil || licence.ResourcesUsed == nil {
		return Licence{}, shapeError(licenceEndpoint, nil)
	}
	return licence, nil
}
