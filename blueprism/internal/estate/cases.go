package estate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/phrase"
)

// newestAttempts bounds what is read of one queue when no period is given.
const newestAttempts = 20_000

// CaseFilter chooses cases. Its zero value chooses all.
type CaseFilter struct {
	// Queue is a name in any case, or an id.
	Queue string
	// Since bounds when a case last changed.
	Since time.Time
	// State is that of a case's last attempt.
	State restapi.State
	// Key is a whole key, or a start followed by *.
	Key string
	// Reason is a part of the exception's reason, in any case.
	Reason string
	// SessionID keeps the cases of which that session made any attempt.
	SessionID string
}

// Case is the last attempt at a case, with its queue.
type Case struct {
	restapi.Item
	Queue *restapi.Queue
}

// Cases is what a [CaseFilter] found.
type Cases struct {
	Queues []restapi.Queue
	// Cases has the latest to change first.
	Cases []Case
	Gaps  []string
}

// Cases lists the cases of one queue, or of all.
func (e *Estate) Cases(ctx context.Context, filter CaseFilter) (Cases, error) {
	listed, err := e.API.Queues(ctx)
	if err != nil {
		return Cases{}, err
	}
	var missed gaps
	found := Cases{Queues: listed.Rows}
	if filter.Queue == "" {
		missed.add("queues", listed.Incomplete, nil)
	} else if found.Queues, err = findQueue(listed, filter.Queue); err != nil {
		return Cases{}, err
	}
	query := restapi.ItemFilter{Since: filter.Since, Key: filter.Key}
	if filter.Since.IsZero() {
		query.Limit = newestAttempts
	}
	// An exceptioned attempt may have been retried, which only the other attempts show.
	if filter.State != restapi.Exceptioned && filter.SessionID == "" {
		query.State = filter.State
	}
	perQueue := readEach(found.Queues, &missed, func(q restapi.Queue) ([]Case, string, error) {
		attempts, err := e.API.Items(ctx, q.ID, query)
		if attempts.More {
			attempts.Incomplete = fmt.Sprintf("only the newest %d attempts were read; pass since or key for others", len(attempts.Rows))
		}
		return filter.choose(&q, attempts.Rows), attempts.Incomplete, err
	})
	found.Cases = slices.Concat(perQueue...)
	if len(found.Cases) == 0 && len(found.Queues) == 1 && len(missed) > 0 {
		return Cases{}, errors.New(missed[0])
	}
	slices.SortStableFunc(found.Cases, func(a, b Case) int { return b.Changed().Compare(a.Changed()) })
	found.Gaps = missed
	return found, nil
}

func (f CaseFilter) choose(queue *restapi.Queue, attempts []restapi.Item) []Case {
	attempted := map[string]bool{}
	for _, attempt := range attempts {
		if f.SessionID == "" || strings.EqualFold(attempt.SessionID, f.SessionID) {
			attempted[attempt.ID] = true
		}
	}
	var cases []Case
	for _, last := range health.Cases(attempts) {
		hasReason := strings.Contains(strings.ToLower(last.Reason), strings.ToLower(f.Reason))
		if attempted[last.ID] && hasReason && (f.State == "" || last.State == f.State) {
			cases = append(cases, Case{Item: last, Queue: queue})
		}
	}
	return cases
}

func findQueue(queues restapi.List[restapi.Queue], wanted string) ([]restapi.Queue, error) {
	var names []string
	for _, q := range queues.Rows {
		if strings.EqualFold(q.Name, wanted) || strings.EqualFold(q.ID, wanted) {
			return []restapi.Queue{q}, nil
		}
		names = append(names, q.Name)
	}
	seen := phrase.Clip(fmt.Sprintf("%q", names), 2000)
	if queues.Incomplete != "" {
		seen += ", but " + queues.Incomplete
	}
	return nil, fmt.Errorf("no queue is named %.100q; the account sees %s", wanted, seen)
}
