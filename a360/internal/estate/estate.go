// Package estate answers questions about runs, audit events and bots from the
// Control Room and, for what that no longer has, from the local archive.
package estate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/timespan"
)

// Estate is one account's view. It is safe for concurrent use.
type Estate struct {
	Room    *controlroom.Client
	Archive *archive.Archive
	Log     *slog.Logger
	// ExportVersions allows an export of the version that ran, which leaves traces in the Control Room.
	ExportVersions bool

	exports exports
}

// Open does no network or database work. stateDir overrides the user's data directory.
func Open(config controlroom.Config, stateDir string, getenv func(string) string, log *slog.Logger) (*Estate, error) {
	room, err := controlroom.New(config)
	if err != nil {
		return nil, err
	}
	return &Estate{Room: room, Archive: archive.New(stateDir, config.AccountKey(), getenv), Log: log}, nil
}

// Close logs out and closes the archive.
func (e *Estate) Close() error { return errors.Join(e.Room.Close(), e.Archive.Close()) }

// Run is an execution, with where it was read.
type Run struct {
	controlroom.Execution
	// Stored is true for a run read from the archive.
	Stored bool
	// Expired is true for a stored run that is past the Control Room's retention.
	Expired bool
}

// Execution returns a run: from the archive when that holds it finished, and
// otherwise from the Control Room. The id of a deployment gives its first run.
func (e *Estate) Execution(ctx context.Context, id string) (Run, error) {
	if err := e.Room.Config().Missing(); err != nil {
		return Run{}, err
	}
	stored, archiveErr := e.Archive.Execution(ctx, id)
	if stored != nil {
		return Run{Execution: *stored, Stored: true, Expired: time.Since(stored.Ended()) > controlroom.Retention}, nil
	}
	run, err := e.Room.Execution(ctx, id)
	if errors.Is(err, controlroom.ErrNotFound) {
		run, err = e.runOfDeployment(ctx, id, err)
	}
	if err != nil {
		return Run{}, errors.Join(err, archiveErr)
	}
	return Run{Execution: run}, nil
}

// runOfDeployment returns notFound for an id that is no deployment's either.
func (e *Estate) runOfDeployment(ctx context.Context, id string, notFound error) (controlroom.Execution, error) {
	runs, _ := e.Room.RunsOf(ctx, id)
	if len(runs) > 0 {
		return e.Room.Execution(ctx, string(runs[0].ID))
	}
	if deployed, _ := e.Archive.Deployment(ctx, id); deployed != nil {
		return controlroom.Execution{}, fmt.Errorf("this deployment was accepted %s ago, and the Control Room lists no run of it yet; ask again shortly, and do not deploy again",
			timespan.Words(time.Since(deployed.At)))
	}
	return controlroom.Execution{}, notFound
}

// Outputs returns a run's outputs. The archive holds none, so those of a stored
// run are read from the Control Room, while it has them.
func (e *Estate) Outputs(ctx context.Context, run Run) ([]controlroom.Output, error) {
	if !run.Stored || run.Expired || run.Status != controlroom.Completed {
		return run.Outputs, nil
	}
	live, err := e.Room.Execution(ctx, string(run.ID))
	return live.Outputs, err
}

// Coverage says how much of a window a list shows.
type Coverage struct {
	// Total is the number of matching runs, or [controlroom.UnknownTotal].
	Total int
	// Archived is how many of the rows visited came from the archive.
	Archived int
	// Partial says why rows may be missing, other than by age.
	Partial string
	// Unseen says that the account is shown only a part of the runs.
	Unseen string
	// Retention warns that the window reaches back to rows that may be deleted
	// and that the archive does not cover.
	Retention string
}

// Executions visits the runs that a query selects, newest first and serially,
// until visit returns false: the Control Room's, then the older ones that only
// the archive has. visit gets the total, for progress, and may use the Estate.
// A failure after some rows is [Coverage.Partial], not an error.
func (e *Estate) Executions(ctx context.Context, q controlroom.Query, visit func(run controlroom.Execution, total int) bool) (Coverage, error) {
	old := q
	// The two sources are split by start, so a run that is selected by another time can be in both.
	listed := map[controlroom.ID]bool{}
	coverage, err := e.join(ctx, q.Window, sources{
		log: archive.Executions,
		count: func(w controlroom.Window) (int, error) {
			old.Window = w
			return e.Archive.CountExecutions(ctx, old)
		},
		oldestLive: func() (time.Time, error) { return e.oldestRun(ctx, q) },
		live: func(c *Coverage, archived int) (visited int, more bool, err error) {
			more = true
			c.Total, err = e.Room.Executions(ctx, q, func(run controlroom.Execution, total int) bool {
				visited++
				if archived > 0 {
					listed[run.ID] = true
				}
				more = visit(run, controlroom.AddToTotal(total, archived)) && visited != q.Limit
				return more
			})
			old.Offset = max(0, q.Offset-max(0, c.Total))
			if q.Limit > 0 {
				old.Limit -= visited
			}
			c.Total = controlroom.AddToTotal(c.Total, archived)
			return visited, more, err
		},
		archived: func(c *Coverage, w controlroom.Window) error {
			old.Window = w
			return e.Archive.Executions(ctx, old, func(run controlroom.Execution) bool {
				if listed[run.ID] {
					c.Total = controlroom.AddToTotal(c.Total, -1)
					return true
				}
				c.Archived++
				return visit(run, c.Total)
			})
		},
	})
	if !e.Room.KnownAccess().SeesOthersRuns() {
		coverage.Unseen = controlroom.OthersRunsUnseen
	}
	return coverage, err
}

// oldestRun looks at finished runs only, as a stuck one may outlive its retention.
func (e *Estate) oldestRun(ctx context.Context, q controlroom.Query) (oldest time.Time, err error) {
	w := q.Window
	if w.Since.IsZero() {
		w.Since = afterEpoch()
	}
	finished := append(controlroom.FailedStatuses(), controlroom.Completed, controlroom.Aborted)
	run, err := e.Room.FirstExecution(ctx, controlroom.Query{Window: w, Statuses: finished, OldestFirst: true})
	if run != nil {
		oldest = run.Began()
	}
	if err != nil || q.Times == controlroom.ByStart {
		return oldest, err
	}
	// A run that never started has no place in the order of starts.
	undeployed := controlroom.Query{Window: w, Times: controlroom.ByStartOrCreation, Statuses: []controlroom.Status{controlroom.DeployFailed}}
	undeployed.Until = cmp.Or(oldest, w.Until)
	_, err = e.Room.Executions(ctx, undeployed, func(run controlroom.Execution, _ int) bool {
		oldest = earlier(cmp.Or(oldest, run.Began()), run.Began())
		return true
	})
	return oldest, err
}

// afterEpoch starts a window past the runs that have no start time.
func afterEpoch() time.Time { return time.Unix(1, 0) }

// Events is [Estate.Executions] for the audit log. It leaves Total unset.
func (e *Estate) Events(ctx context.Context, w controlroom.Window, visit func(controlroom.Event) bool) (Coverage, error) {
	return e.join(ctx, w, sources{
		log:        archive.Events,
		count:      func(w controlroom.Window) (int, error) { return e.Archive.CountEvents(ctx, w) },
		oldestLive: func() (time.Time, error) { return e.Room.OldestEvent(ctx, w) },
		live: func(*Coverage, int) (visited int, more bool, err error) {
			more = true
			err = e.Room.Events(ctx, controlroom.EventQuery{Window: w}, func(event controlroom.Event) bool {
				visited++
				more = visit(event)
				return more
			})
			return visited, more, err
		},
		archived: func(c *Coverage, w controlroom.Window) error {
			return e.Archive.Events(ctx, w, func(event controlroom.Event) bool {
				c.Archived++
				return visit(event)
			})
		},
	})
}

// sources reads one log from the Control Room and from the archive.
type sources struct {
	log        archive.Log
	count      func(controlroom.Window) (int, error)
	oldestLive func() (time.Time, error)
	live       func(c *Coverage, archived int) (visited int, more bool, err error)
	archived   func(*Coverage, controlroom.Window) error
}

// join splits a window at the oldest row that the Control Room still has in it,
// so that it is right whatever the installation's retention.
func (e *Estate) join(ctx context.Context, w controlroom.Window, from sources) (c Coverage, err error) {
	if err := e.Room.Config().Missing(); err != nil {
		return c, err
	}
	c.Retention = e.retentionWarning(ctx, from.log, w)
	held, err := from.count(w)
	if err != nil {
		c.Partial = err.Error()
	}
	if held > 0 {
		oldest, err := from.oldestLive()
		if err != nil {
			c.Total, c.Partial = held, fmt.Sprintf("only the local archive was read: %v", err)
			return c, from.archived(&c, w)
		}
		if !oldest.IsZero() {
			w.Until = oldest.Add(-time.Millisecond)
			if held, err = from.count(w); err != nil {
				return c, err
			}
		}
	}
	visited, more, err := from.live(&c, held)
	if err == nil && more && held > 0 {
		err = from.archived(&c, w)
	}
	visited += c.Archived
	if err != nil && visited > 0 || errors.Is(err, controlroom.ErrShortList) {
		c.Partial, err = fmt.Sprintf("only the newest %d were read: %v", visited, err), nil
	}
	return c, err
}

func (e *Estate) retentionWarning(ctx context.Context, log archive.Log, w controlroom.Window) string {
	horizon := time.Now().Add(-controlroom.Retention - time.Minute) // so that "90d" is inside
	earliest := w.Since
	if earliest.IsZero() {
		earliest = w.Until
	}
	if earliest.IsZero() || earliest.After(horizon) {
		return ""
	}
	if !w.Until.IsZero() && w.Until.Before(horizon) {
		horizon = w.Until
	}
	if copied, _ := e.Archive.Copied(ctx, log); !copied.Until.IsZero() && copied.Holds(earliest) && copied.Holds(horizon) {
		return ""
	}
	return "the window reaches back past 90 days, where the Control Room may have deleted records without a trace; a360-mcp archive keeps them from now on"
}

// LastGood returns the last completed run of a bot that began before a time, or nil.
func (e *Estate) LastGood(ctx context.Context, fileID string, before time.Time) (*controlroom.Execution, error) {
	if !controlroom.IsNumeric(fileID) {
		return nil, nil
	}
	q := controlroom.Query{Bot: fileID, Statuses: []controlroom.Status{controlroom.Completed}}
	q.Until, q.Limit = before, 1
	last, err := e.Room.FirstExecution(ctx, q)
	if last == nil {
		// The Control Room's failure matters only if the archive has no answer either.
		_ = e.Archive.Executions(ctx, q, func(run controlroom.Execution) bool {
			last, err = &run, nil
			return false
		})
	}
	return last, err
}
