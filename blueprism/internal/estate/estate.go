// Package estate answers questions about a Blue Prism 7 estate. It decides what
// to read through the REST API, and passes that to the packages that analyse it.
package estate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/auth"
	"example.com/rpa-mcp.git/shared/timespan"
)

const (
	// parallelQueues is how many queues are read at once.
	parallelQueues = 4
	// earlierAttempts is the sample of a queue's history that gives its usual rate of failure.
	earlierAttempts = 1000
)

// Estate is safe for concurrent use.
type Estate struct {
	API *restapi.Client
}

// gaps collects what could not be read.
type gaps []string

// add records a failed or partial read, and reports whether the read was whole.
func (g *gaps) add(subject, incomplete string, err error) bool {
	switch {
	case err != nil:
		*g = append(*g, subject+": "+err.Error())
	case incomplete != "":
		*g = append(*g, subject+": "+incomplete)
	}
	return err == nil && incomplete == ""
}

// isFatal reports whether every further request would fail as this one did.
func isFatal(err error) bool {
	return errors.Is(err, restapi.ErrUnavailable) || errors.Is(err, auth.ErrRejected) || errors.Is(err, context.Canceled)
}

// Health reports on the period from since to now. What cannot be read is a gap in
// the report; it is an error only if the API cannot be used at all.
func (e *Estate) Health(ctx context.Context, since, now time.Time) (health.Report, error) {
	var missed gaps
	snapshot := health.Snapshot{Since: since, Now: now}

	// Sessions come before items: an item that a later session locks is then too young to be an orphan.
	sessions, err := e.API.Sessions(ctx, restapi.SessionFilter{Span: timespan.Span{Since: since}})
	if isFatal(err) {
		return health.Report{}, err
	}
	snapshot.Sessions = sessions.Rows
	snapshot.AllSessions = missed.add("sessions, and the locks on items", sessions.Incomplete, err)

	resources, err := e.API.Resources(ctx)
	snapshot.Resources = resources.Rows
	missed.add("resources", resources.Incomplete, err)

	runs, err := e.API.ScheduleRuns(ctx, since)
	snapshot.ScheduleRuns = runs.Rows
	missed.add("schedules", runs.Incomplete, err)

	snapshot.Licence, err = e.API.Licence(ctx)
	missed.add("licence", "", err)

	queues, err := e.API.Queues(ctx)
	missed.add("queues", queues.Incomplete, err)
	from := workBegan(sessions.Rows, since)
	snapshot.Queues = readEach(queues.Rows, &missed, func(q restapi.Queue) (health.Queue, string, error) {
		return e.readQueue(ctx, q, from, since)
	})

	snapshot.Gaps = missed
	return health.Analyse(snapshot), nil
}

// workBegan is the earliest start of a Completed session, if that is before since.
// To judge a session by its items takes all of them.
func workBegan(sessions []restapi.Session, since time.Time) time.Time {
	for _, s := range sessions {
		if s.Status == restapi.Completed && !s.Start.IsZero() && s.Start.Before(since) {
			since = s.Start.Time
		}
	}
	return since
}

// readEach reads several queues at once. Those that miss rows for one reason share a gap.
func readEach[T any](queues []restapi.Queue, missed *gaps, read func(restapi.Queue) (result T, incomplete string, err error)) []T {
	results := make([]T, len(queues))
	faults := make([]string, len(queues))
	var group errgroup.Group
	group.SetLimit(parallelQueues)
	for i, q := range queues {
		group.Go(func() error {
			var err error
			results[i], faults[i], err = read(q)
			if err != nil {
				faults[i] = err.Error()
			}
			return nil
		})
	}
	_ = group.Wait() // failures are in faults
	for i, fault := range faults {
		if fault == "" || slices.Index(faults, fault) < i {
			continue
		}
		var names []string
		for j, other := range faults {
			if other == fault {
				names = append(names, queues[j].Name)
			}
		}
		const named = 5
		subject := fmt.Sprintf("items of %q", names[:min(len(names), named)])
		if len(names) > named {
			subject += fmt.Sprintf(" and %d more queues", len(names)-named)
		}
		missed.add(subject, fault, nil)
	}
	return results
}

// readQueue returns no attempts after a partial read, which would give wrong rates.
func (e *Estate) readQueue(ctx context.Context, q restapi.Queue, from, since time.Time) (_ health.Queue, incomplete string, _ error) {
	unread := health.Queue{Queue: q}
	recent, err := e.API.Items(ctx, q.ID, restapi.ItemFilter{Since: from})
	if err != nil || recent.Incomplete != "" {
		return unread, recent.Incomplete, err
	}
	queue := health.Queue{Queue: q, Attempts: recent.Rows}
	if queue.MayHaveJumped(since) {
		earlier, err := e.API.Items(ctx, q.ID, restapi.ItemFilter{Before: from, Limit: earlierAttempts})
		if err != nil {
			return unread, "", err
		}
		queue.Earlier = earlier.Rows
	}
	lockedRecently := 0
	for _, item := range recent.Rows {
		if item.State == restapi.Locked {
			lockedRecently++
		}
	}
	if q.Locked <= lockedRecently {
		return queue, "", nil
	}
	locked, err := e.API.Items(ctx, q.ID, restapi.ItemFilter{State: restapi.Locked, Before: from})
	queue.Attempts = append(queue.Attempts, locked.Rows...)
	return queue, locked.Incomplete, err
}
