package controlroom

import (
	"context"
	"errors"
	"time"
)

// maxAuditMatches is the deepest that the audit log can be paged.
const maxAuditMatches = 10_000

func auditList() endpoint {
	return endpoint{"/v1/audit/messages/list", `the "View everyone's audit log actions" permission`, 400}
}

// Event is one row of the audit log. It names things and has none of their ids.
type Event struct {
	ID          ID     `json:"id"`
	At          Time   `json:"createdOn"`
	Type        string `json:"activityType"`
	Description string `json:"eventDescription,omitempty"`
	Object      string `json:"objectName,omitempty"`
	User        string `json:"userName,omitempty"`
	// Status is Successful, Unsuccessful or Unknown.
	Status string `json:"status,omitempty"`
}

func (e Event) key() ID { return e.ID }

// EventQuery selects audit events, newest first.
type EventQuery struct {
	Window
	// Types, if given, are parts of the types to select.
	Types       []string
	OldestFirst bool
}

// Events visits a window's events until visit returns false. Where paging ends,
// at 10,000 rows, it narrows the window to what is left and starts again.
func (c *Client) Events(ctx context.Context, q EventQuery, visit func(Event) bool) error {
	var types []*filter
	for _, part := range q.Types {
		types = append(types, leaf("substring", "activityType", part))
	}
	ofType := compound("or", types...)
	seen := map[ID]bool{}
	for {
		var reached time.Time
		rows, known, more := 0, len(seen), true
		l := listing{endpoint: auditList(), Page: Page{Limit: maxAuditMatches}, filter: compound("and", q.filter("createdOn"), ofType), sort: sortBy(q.OldestFirst, "createdOn")}
		_, err := walk(ctx, c, l, func(e Event, _ int) bool {
			rows++
			if !e.At.IsZero() {
				reached = e.At.Time
			}
			if e.ID == "" || !seen[e.ID] {
				seen[e.ID] = true
				more = visit(e)
			}
			return more
		})
		switch {
		case err != nil || !more || rows < maxAuditMatches:
			return err
		case len(seen) == known || reached.IsZero():
			return errors.New("over 10,000 audit events share one time, and the Control Room lists no more; ask for a window on either side of it")
		case q.OldestFirst:
			q.Since = reached
		default:
			q.Until = reached
		}
	}
}

// OldestEvent returns the time of the first event in a window, or zero.
func (c *Client) OldestEvent(ctx context.Context, w Window) (at time.Time, err error) {
	// A few rows, in case the first has no readable time.
	l := listing{auditList(), Page{Limit: 20}, w.filter("createdOn"), sortBy(true, "createdOn")}
	_, err = walk(ctx, c, l, func(e Event, _ int) bool {
		at = e.At.Time
		return at.IsZero()
	})
	return at, err
}
