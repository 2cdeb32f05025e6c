// Package health is the morning check: everything in an estate that needs
// attention, including what did not fail.
package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Kind is the sort of a problem.
type Kind string

const (
	Failed  Kind = "failed"
	Hung    Kind = "hung"
	Slow    Kind = "slow"
	Stuck   Kind = "stuck"
	Missed  Kind = "missed"
	Device  Kind = "device"
	Suspect Kind = "suspect"
)

// rank orders problems, the worst first: what blocks more work, then work that
// was not done, then work that may have been.
type rank int

const (
	costlyDevice rank = iota
	hungRun
	stuckRun
	failingRun
	missedRun
	suspectRun
	recoveredRun
	slowRun
	swallowingBot
	idleDevice
)

// maxName bounds a name from the Control Room.
const maxName = 80

// Problem is one cause for attention.
type Problem struct {
	Kind Kind   `json:"kind"`
	Bot  string `json:"bot,omitempty"`
	// Also names the other bots that the same cause hits.
	Also     []string `json:"also,omitempty"`
	Device   string   `json:"device,omitempty"`
	Evidence string   `json:"evidence"`
	// Next is the tool call that tells more.
	Next string `json:"next"`

	rank rank
	// weight counts the runs or schedules at stake.
	weight int
}

// Report is the result of a check.
type Report struct {
	// Runs counts the production runs in the window, and Schedules the active ones.
	Runs, Schedules, Devices int
	Problems                 []Problem
	// Unseen lists what could not be looked at. With any, an estate is not known to be healthy.
	Unseen []string
	// RunsUnseen is true when some of the window's runs are among it.
	RunsUnseen bool
	// Notes say what was set apart or only sampled.
	Notes []string
}

// check is one look at an estate.
type check struct {
	Report
	estate     *estate.Estate
	reader     *estate.Bots
	since, now time.Time
	progress   func(what string)

	bots      map[controlroom.ID]*history
	live      []controlroom.Execution
	lost      []controlroom.Execution
	groups    []*diagnose.Group
	schedules []controlroom.Schedule
	fleet     fleet
	// overdue marks the live runs that have taken too long.
	overdue map[controlroom.ID]bool
}

// Check looks at the runs since a time, and at the estate as it is now. It makes
// one request at a time, and fails only if no run at all can be read.
func Check(ctx context.Context, e *estate.Estate, since, now time.Time, progress investigate.Progress) (Report, error) {
	steps := 0
	c := &check{estate: e, reader: e.Bots(), since: since, now: now, bots: map[controlroom.ID]*history{}, overdue: map[controlroom.ID]bool{}}
	c.progress = func(what string) {
		steps++
		progress(steps, 0, what)
	}
	if err := c.read(ctx); err != nil {
		return Report{}, err
	}
	c.findFailures()
	c.findHung(ctx)
	c.findStuck()
	c.findMissed(ctx)
	c.findDevices()
	c.findInCompleted(ctx)
	slices.SortStableFunc(c.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.weight, a.weight), cmp.Compare(a.Bot, b.Bot), cmp.Compare(a.Device, b.Device))
	})
	return c.Report, ctx.Err()
}

// add records a problem of some bots, the first of which is its subject.
func (c *check) add(p Problem, bots ...string) {
	const mostNamed = 12
	var names []string
	seen := map[string]bool{"": true}
	for _, name := range bots {
		if !seen[name] {
			seen[name] = true
			names = append(names, phrase.Compact(name, maxName))
		}
	}
	if len(names) > 0 {
		p.Bot, p.Also = names[0], firstFew(names[1:], mostNamed)
	}
	p.Device = phrase.Compact(p.Device, maxName)
	c.Problems = append(c.Problems, p)
}

// firstFew cuts a list of names, and counts the rest.
func firstFew(names []string, most int) []string {
	if len(names) <= most+1 {
		return names
	}
	return append(slices.Clone(names[:most]), fmt.Sprintf("+%d more", len(names)-most))
}

func (c *check) cannotSee(format string, args ...any) {
	c.Unseen = append(c.Unseen, phrase.Compact(fmt.Sprintf(format, args...), 400))
}

// when writes a time to the minute, in a form that since and until accept.
func when(at time.Time) string { return at.UTC().Format("2006-01-02T15:04Z") }

// Verdict sums up the report in a sentence or two.
func (r Report) Verdict() string {
	looked := fmt.Sprintf("%s, %s and %s", phrase.Plural(r.Runs, "run"), phrase.Plural(r.Schedules, "schedule"), phrase.Plural(r.Devices, "device"))
	switch {
	case len(r.Problems) == 0 && len(r.Unseen) == 0:
		return "Healthy: no problem in " + looked + "."
	case len(r.Problems) == 0:
		return "Unknown: no problem in " + looked + ", but this account cannot see everything; see unseen."
	}
	counts := map[Kind]int{}
	var kinds []Kind
	for _, p := range r.Problems {
		if counts[p.Kind] == 0 {
			kinds = append(kinds, p.Kind)
		}
		counts[p.Kind]++
	}
	var parts []string
	for _, kind := range kinds {
		parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
	}
	verdict := fmt.Sprintf("Needs attention: %s (%s) in %s.", phrase.Plural(len(r.Problems), "problem"), strings.Join(parts, ", "), looked)
	if len(r.Unseen) > 0 {
		verdict += " There may be more; see unseen."
	}
	return verdict
}
