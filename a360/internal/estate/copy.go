package estate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

const (
	// overlap is read again on each pass, for rows that are listed a little late.
	overlap = 10 * time.Minute
	// commitEvery is the most rows that a killed pass has to read again.
	commitEvery = 200
)

// Copied counts what one pass added to the archive.
type Copied struct {
	Executions, Events, Versions int
	// Skipped says which bots could not be read, and why.
	Skipped []string
}

// Copy brings the archive up to date, oldest rows first. Rows and the place
// reached are committed together, so a pass can be killed at any point. One part
// failing does not stop the others, unless the Control Room is unavailable.
func (e *Estate) Copy(ctx context.Context, progress func(what string, read int)) (Copied, error) {
	if err := e.Room.Login(ctx); err != nil {
		return Copied{}, err
	}
	p := pass{Estate: e, progress: progress}
	var failures error
	for _, part := range []struct {
		name string
		copy func(context.Context) error
	}{{"executions", p.executions}, {"bots", p.bots}, {"audit events", p.events}} {
		if err := part.copy(ctx); err != nil {
			failures = errors.Join(failures, fmt.Errorf("copy %s: %w", part.name, err))
		}
		if ctx.Err() != nil || errors.Is(failures, controlroom.ErrUnavailable) {
			break
		}
	}
	return p.copied, failures
}

type pass struct {
	*Estate
	progress func(what string, read int)
	copied   Copied
}

func (p *pass) executions(ctx context.Context) error {
	waiting, err := p.Archive.Unfinished(ctx)
	if err != nil {
		return err
	}
	listed := map[controlroom.ID]bool{}
	added, err := copyLog(ctx, p, archive.Executions, p.Archive.AddExecutions, func(since time.Time, add func(controlroom.Execution, time.Time) bool) error {
		q := controlroom.Query{OldestFirst: true}
		if !since.IsZero() && p.holdsRunsUntil(ctx, since) {
			q.Since = since
		}
		_, err := p.Room.Executions(ctx, q, func(run controlroom.Execution, _ int) bool {
			listed[run.ID] = true
			return add(run, run.Start.Time)
		})
		return err
	})
	p.copied.Executions += added
	// Runs that were still going last time lie before the place reached.
	for _, id := range waiting {
		if err == nil && !listed[controlroom.ID(id)] {
			err = p.revisit(ctx, id)
		}
	}
	return err
}

// holdsRunsUntil compares counts, to notice a run that was listed long after it began.
func (p *pass) holdsRunsUntil(ctx context.Context, until time.Time) bool {
	q := controlroom.Query{Window: controlroom.Window{Since: afterEpoch(), Until: until}, OldestFirst: true}
	q.Limit = 1
	live, err := p.Room.Executions(ctx, q, func(oldest controlroom.Execution, _ int) bool {
		q.Since = oldest.Began()
		return false
	})
	held, heldErr := p.Archive.CountHeld(ctx, q.Window)
	return err != nil || heldErr != nil || held >= live // the pass itself reports a failure
}

func (p *pass) revisit(ctx context.Context, id string) error {
	run, err := p.Room.Execution(ctx, id)
	if errors.Is(err, controlroom.ErrNotFound) {
		return p.Archive.Abandon(ctx, id)
	}
	if err != nil {
		return err
	}
	added, err := p.Archive.AddExecutions(ctx, []controlroom.Execution{run}, archive.Progress{})
	p.copied.Executions += added
	return err
}

func (p *pass) events(ctx context.Context) (err error) {
	p.copied.Events, err = copyLog(ctx, p, archive.Events, p.Archive.AddEvents, func(since time.Time, add func(controlroom.Event, time.Time) bool) error {
		q := controlroom.EventQuery{Window: controlroom.Window{Since: since}, OldestFirst: true}
		return p.Room.Events(ctx, q, func(e controlroom.Event) bool { return add(e, e.At.Time) })
	})
	return err
}

// copyLog stores the rows that read gives it, from where the last pass ended,
// and returns how many were new.
func copyLog[T any](
	ctx context.Context, p *pass, log archive.Log,
	store func(context.Context, []T, archive.Progress) (int, error),
	read func(since time.Time, add func(row T, at time.Time) bool) error,
) (added int, err error) {
	copied, err := p.Archive.Copied(ctx, log)
	if err != nil {
		return 0, err
	}
	var (
		began    = time.Now()
		horizon  = began.Add(-controlroom.Retention)
		since    time.Time
		rows     []T
		count    int
		storeErr error
	)
	if !copied.Newest.IsZero() {
		since = copied.Newest.Add(-overlap)
	}
	// reach extends the span to a time. If rows may have been deleted unseen
	// since its end, it starts anew.
	reach := func(at time.Time, isFirst bool) {
		if isFirst && copied.Until.Before(horizon) && at.After(copied.Until) {
			copied.Since = earlier(at, horizon)
		}
		copied.Until = later(copied.Until, at)
	}
	commit := func() {
		var n int
		n, storeErr = store(context.WithoutCancel(ctx), rows, copied)
		added, count, rows = added+n, count+len(rows), rows[:0]
		p.progress(string(log), count)
	}
	isFirst := true
	err = read(since, func(row T, at time.Time) bool {
		if !at.IsZero() {
			at = earlier(at, began) // a wrong clock must not move the place into the future
			reach(at, isFirst)
			copied.Newest, isFirst = later(copied.Newest, at), false
		}
		if rows = append(rows, row); len(rows) == commitEvery {
			commit()
		}
		return storeErr == nil
	})
	if storeErr == nil {
		if err == nil {
			reach(began, isFirst)
		}
		commit()
	}
	return added, errors.Join(err, storeErr)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// bots records the present version of each bot that ran, and of its sub-bots.
func (p *pass) bots(ctx context.Context) error {
	due, err := p.Archive.BotsDue(ctx)
	if err != nil {
		return err
	}
	reader := p.Bots()
	defer func() { p.copied.Versions = reader.added }()
	for i, f := range due {
		set, err := reader.set(ctx, f.ID, f.Name, asOf{})
		if fatal := errors.Join(ctx.Err(), reader.down, reader.unsaved); fatal != nil {
			return fatal
		}
		// A bot stays due until all of it is read, unless it is gone for good.
		done := err == nil && readable(set) == len(set.Files) || errors.Is(err, controlroom.ErrNotFound)
		if err != nil {
			p.copied.Skipped = append(p.copied.Skipped, fmt.Sprintf("%s: %v", f.Name, err))
		} else {
			for _, sub := range set.Files {
				if sub.Bot == nil {
					p.copied.Skipped = append(p.copied.Skipped, fmt.Sprintf("%s, called by %s: %s", sub.Name, f.Name, sub.Problem))
				}
			}
		}
		if done {
			if err := p.Archive.BotDone(ctx, f.ID); err != nil {
				return err
			}
		}
		p.progress("bots", i+1)
	}
	return nil
}
