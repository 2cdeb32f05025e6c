package controlroom

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const viewActivity = `the "View my activity" permission, and "View everyone's activity" for other users' runs`

func activityList() endpoint { return endpoint{"/v3/activity/list", viewActivity, 2000} }

func (e Execution) key() ID { return e.ID }

// Executions visits the runs that a query selects until visit returns false.
// It and visit get the number of matches, which may be [UnknownTotal].
func (c *Client) Executions(ctx context.Context, q Query, visit func(run Execution, total int) bool) (int, error) {
	byStart := q.filter("startDateTime")
	if q.Times == ByStart || byStart == nil {
		return c.executions(ctx, q, byStart, visit)
	}
	if !c.filtersByStartOnly.Load() {
		byAny := compound("or", byStart, q.filter("createdOn"))
		if q.Times == ByAnyTime {
			byAny = compound("or", byAny, q.filter("endDateTime"))
		}
		started := false
		total, err := c.executions(ctx, q, byAny, func(run Execution, total int) bool {
			started = true
			return visit(run, total)
		})
		if started || statusOf(err) != http.StatusBadRequest {
			return total, err
		}
	}
	total, err := c.siftExecutions(ctx, q, visit)
	if err == nil {
		c.filtersByStartOnly.Store(true)
	}
	return total, err
}

// longestRun is how far before a window [Client.siftExecutions] looks for the start of a run.
const longestRun = 14 * 24 * time.Hour

// siftExecutions serves a query by other times on a Control Room that filters by
// the start alone. It lists the runs that started in the window, and after them
// those found by their status.
func (c *Client) siftExecutions(ctx context.Context, q Query, visit func(Execution, int) bool) (int, error) {
	candidates := oneOf("status", []Status{DeployFailed, Queued, Pending, Deployed})
	if q.Times == ByAnyTime && !q.Since.IsZero() {
		before := Window{Since: q.Since.Add(-longestRun), Until: q.Since}
		ended := oneOf("status", []Status{RunFailed, TimedOut, Aborted, Unknown})
		candidates = compound("or", candidates, compound("and", ended, before.filter("startDateTime")))
	}
	var others []Execution
	unpaged := q
	unpaged.Page = Page{}
	_, err := c.executions(ctx, unpaged, candidates, func(run Execution, _ int) bool {
		listedByStart := !run.Start.IsZero() && q.Holds(run.Start.Time)
		if !listedByStart && q.Selects(run) {
			others = append(others, run)
		}
		return true
	})
	if err != nil {
		return UnknownTotal, err
	}
	visited, more := 0, true
	started, err := c.executions(ctx, q, q.filter("startDateTime"), func(run Execution, total int) bool {
		if run.Start.IsZero() && slices.ContainsFunc(others, func(other Execution) bool { return other.ID == run.ID }) {
			return true
		}
		visited++
		more = visit(run, AddToTotal(total, len(others)))
		return more
	})
	total := AddToTotal(started, len(others))
	if err != nil {
		return total, err
	}
	skipped := max(0, q.Offset-max(0, started))
	for _, run := range others[min(skipped, len(others)):] {
		if !more || q.Limit > 0 && visited >= q.Limit {
			break
		}
		visited++
		more = visit(run, total)
	}
	return total, nil
}

// executions applies a query with its own filter in place of the window.
func (c *Client) executions(ctx context.Context, q Query, when *filter, visit func(Execution, int) bool) (int, error) {
	documented := compound("and", when, oneOf("status", q.Statuses), leaf("eq", "deploymentId", q.Deployment))
	var (
		byName *filter
		keep   func(Execution) bool
	)
	if IsNumeric(q.Bot) {
		documented = compound("and", documented, leaf("eq", "fileId", q.Bot))
	} else if q.Bot != "" {
		byName = leaf("substring", "fileName", q.Bot)
		keep = func(run Execution) bool {
			return strings.Contains(strings.ToLower(run.FileName), strings.ToLower(q.Bot))
		}
	}
	// The id keeps runs that started together in one order from page to page.
	exact := listing{activityList(), q.Page, compound("and", documented, byName), sortBy(q.OldestFirst, "startDateTime", "id")}
	wider := listing{activityList(), Page{}, documented, sortBy(q.OldestFirst, "startDateTime")}
	return walkOrSift(ctx, c, exact, wider, keep, visit)
}

// FirstExecution returns the first run that a query selects, or nil.
func (c *Client) FirstExecution(ctx context.Context, q Query) (first *Execution, err error) {
	q.Limit = 1
	_, err = c.Executions(ctx, q, func(run Execution, _ int) bool {
		first = &run
		return false
	})
	return first, err
}

// Execution returns one run with its Outputs, or [ErrNotFound].
func (c *Client) Execution(ctx context.Context, id string) (Execution, error) {
	var reply struct {
		Execution
		Variables struct {
			Values map[string]Value `json:"values"`
		} `json:"botOutVariables"`
	}
	err := c.read(ctx, executionRequest(id), &reply)
	run := reply.Execution
	run.Outputs = outputsOf(reply.Variables.Values)
	// This endpoint answers 400 for an id that it does not know.
	if errors.Is(err, ErrNotFound) || statusOf(err) == http.StatusBadRequest || err == nil && run.ID == "" {
		return run, notFound(err, "the execution", "take an id from list_executions; runs are deleted after about 90 days")
	}
	return run, err
}

func executionRequest(id string) request {
	return request{path: "/v3/activity/execution/" + segment(id), permission: viewActivity}
}

// Manage asks the device to stop, pause or resume a run.
func (c *Client) Manage(ctx context.Context, id, action string) error {
	var reply struct {
		Errors []struct {
			Response json.RawMessage `json:"error_response"`
		} `json:"manage_action_errors"`
		Sent []json.RawMessage `json:"requests_sent_to_device"`
	}
	err := c.write(ctx, request{
		post: true, path: "/v3/activity/manage", permission: `the "Manage everyone's activity" permission`,
		body: map[string]map[string][]string{action + "_executions": {"execution_ids": {id}}},
	}, &reply)
	switch {
	case err != nil:
		return err
	case len(reply.Errors) > 0: // failures arrive inside a 200
		var why refusal
		if raw := reply.Errors[0].Response; json.Unmarshal(raw, &why) != nil && len(raw) > 0 {
			why.Message = ID(scalarText(raw))
		}
		return fmt.Errorf("the Control Room did not %s the run (%s); check its state with get_execution", action, cmp.Or(why.text(), "no reason given"))
	case len(reply.Sent) == 0:
		return fmt.Errorf("the Control Room did not confirm that it sent %s to the device; check the run with get_execution", action)
	}
	return nil
}
