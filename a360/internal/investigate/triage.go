// Package investigate gathers from an estate what a diagnosis needs: the runs,
// the bots as they ran, and the history of both.
package investigate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/estate"
)

// EarlierRuns is how many of a bot's runs before the window tell new from ongoing.
const EarlierRuns = 50

// Progress reports a long job. A total of 0 is unknown.
type Progress func(done, total int, what string)

// Triage is the failures of a window, by cause.
type Triage struct {
	diagnose.Counts
	Groups   []*diagnose.Group
	Coverage estate.Coverage
}

// Failures reads the runs that ended in a query's window, or that began there
// and have no end, and groups those that failed.
func Failures(ctx context.Context, e *estate.Estate, q controlroom.Query, progress Progress) (Triage, error) {
	reading, cancel := ReadingTime(ctx)
	defer cancel()
	tally := NewTally(ctx, e.Bots())
	q.Times = controlroom.ByAnyTime
	read := 0
	coverage, err := e.Executions(reading, q, func(run controlroom.Execution, total int) bool {
		if q.Holds(run.Ended()) {
			tally.Add(run)
		}
		read++
		progress(read, max(0, total), "reading runs")
		return true
	})
	if err != nil {
		return Triage{}, err
	}
	return Group(ctx, tally, coverage, func(done, total int, what string) { progress(read+done, read+total, what) })
}

// NewTally returns a tally that reads each failure's bots as they were when it ran.
func NewTally(ctx context.Context, bots *estate.Bots) *diagnose.Tally {
	return &diagnose.Tally{BotsOf: func(run controlroom.Execution) *bot.Set {
		set, err := bots.Ran(ctx, run)
		return orUnread(set, run, err)
	}}
}

// ReadingTime ends at two thirds of the time that ctx has left, which leaves
// the rest for explaining what was read.
func ReadingTime(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(deadline)*2/3)
}

// Group reads the bots of a tally's failures, and sorts these into their causes.
func Group(ctx context.Context, tally *diagnose.Tally, coverage estate.Coverage, progress Progress) (Triage, error) {
	groups, err := tally.Groups(func(done, total int) error {
		progress(done, total, "reading bots")
		return ctx.Err()
	})
	if err != nil {
		return Triage{}, err
	}
	if tally.Ungrouped > 0 {
		limit := fmt.Sprintf("%d failures are in no group, past the limit of %d kinds: narrow the window", tally.Ungrouped, diagnose.MaxSignatures)
		coverage.Partial = strings.TrimPrefix(coverage.Partial+"; "+limit, "; ")
	}
	return Triage{Counts: tally.Counts, Groups: groups, Coverage: coverage}, nil
}

// LookBack shows each group its bot's last runs before the window. Without them
// a group only lacks a pattern or a last good run, so a failure is not reported.
func LookBack(ctx context.Context, e *estate.Estate, groups []*diagnose.Group, since time.Time) {
	earlier := map[controlroom.ID][]controlroom.Execution{}
	for _, g := range groups {
		id := g.Latest.FileID
		if _, read := earlier[id]; !read {
			earlier[id] = slices.DeleteFunc(e.RunsBefore(ctx, string(id), since, EarlierRuns), func(run controlroom.Execution) bool {
				// A run that ended in the window is one of the groups' own.
				return run.FromEditor() || !run.Ended().Before(since)
			})
		}
		g.LookBack(earlier[id])
	}
}
