package controlroom

import (
	"context"
	"errors"
	"slices"
	"strings"
)

const viewQueues = `the "View my queues" permission, and to be a consumer of the queue`

func queueList() endpoint { return endpoint{"/v3/wlm/queues/list", viewQueues, 200} }

// Work items can be large, and a page of over 1,000 rows or 300 MB fails.
func workItemList(queueID string) endpoint {
	return endpoint{"/v3/wlm/queues/" + segment(queueID) + "/workitems/list", viewQueues, 200}
}

// Queue is a workload management queue.
type Queue struct {
	ID     ID     `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
}

func (q Queue) key() ID { return q.ID }

// WorkItem is one item of a queue, without its business data.
type WorkItem struct {
	ID          ID     `json:"id"`
	Status      string `json:"status"`
	Result      string `json:"result"`
	Error       string `json:"error"`
	ExecutionID ID     `json:"jobExecutionId"`
	Retries     Count  `json:"retryCount"`
	End         Time   `json:"endTime"`
}

func (w WorkItem) key() ID { return w.ID }

// Queues returns a page of queues, and how many there are.
func (c *Client) Queues(ctx context.Context, page Page) (queues []Queue, total int, err error) {
	total, err = walk(ctx, c, listing{queueList(), page, nil, sortBy(true, "id")}, collect(&queues))
	return queues, total, err
}

// WorkItems returns a page of a queue's items, newest first, and how many have
// one of the statuses. No statuses means all.
func (c *Client) WorkItems(ctx context.Context, queueID string, statuses []string, page Page) (items []WorkItem, total int, err error) {
	// Releases have different sets of statuses, and may refuse the others'.
	all := listing{workItemList(queueID), Page{}, nil, sortBy(false, "id")}
	exact := listing{all.endpoint, page, oneOf("status", statuses), all.sort}
	keep := func(item WorkItem) bool { return len(statuses) == 0 || slices.Contains(statuses, item.Status) }
	total, err = walkOrSift(ctx, c, exact, all, keep, collect(&items))
	if errors.Is(err, ErrNotFound) {
		err = notFound(err, "the queue", "take a queue_id from list_queues")
	}
	return items, total, err
}

// CountWorkItems counts a queue's items with a status, as for [ParseItemStatuses].
// The count may be [UnknownTotal].
func (c *Client) CountWorkItems(ctx context.Context, queueID, status string) (int, error) {
	statuses, err := ParseItemStatuses(status)
	if err != nil {
		return 0, err
	}
	_, total, err := c.WorkItems(ctx, queueID, statuses, Page{Limit: 1})
	return total, err
}

// ParseItemStatuses maps a word onto both of the vendor's sets of work item
// statuses. It returns none for "all".
func ParseItemStatuses(word string) ([]string, error) {
	word = strings.ToUpper(strings.Join(strings.Fields(word), "_"))
	switch word {
	case "", "ALL":
		return nil, nil
	case "FAILED", "UNSUCCESSFUL":
		return []string{"FAILED", "UNSUCCESSFUL", "DATA_ERROR"}, nil
	case "COMPLETED", "SUCCESSFUL":
		return []string{"COMPLETED", "SUCCESSFUL"}, nil
	case "WAITING":
		return []string{"NEW", "STAGED", "READY_TO_RUN", "QUEUED"}, nil
	case "NEW", "STAGED":
		return []string{"NEW", "STAGED"}, nil
	case "READY_TO_RUN", "QUEUED", "ACTIVE", "ON_HOLD", "DATA_ERROR", "UNKNOWN":
		return []string{word}, nil
	}
	return nil, errors.New("want failed, waiting, completed, NEW, READY_TO_RUN, QUEUED, ACTIVE, ON_HOLD, DATA_ERROR or UNKNOWN")
}
