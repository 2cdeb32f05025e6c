package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/phrase"
)

// The runs before the window that show each bot's pace and rhythm.
const (
	historySpan    = 5 * 7 * 24 * time.Hour
	maxHistoryRuns = 50_000
)

// history is what a check keeps of one bot's production runs.
type history struct {
	id   controlroom.ID
	name string
	// runs are in the order in which they fell due.
	runs []run
}

// run is the little that a check keeps of each execution.
type run struct {
	id, schedule controlroom.ID
	status       controlroom.Status
	device       string
	// due is when it was asked for, and start when it began, if it has.
	due, start time.Time
	// took is known only where timed is true.
	took time.Duration
	// lastLine is the last that it reported in its own bot, or 0.
	lastLine int
	timed    bool
	// scheduled is true unless something other than a schedule is known to have started it.
	scheduled, inWindow bool
}

// dueAt is when a run was asked for, before any wait in the queue.
func dueAt(e controlroom.Execution) time.Time {
	const longestWait = 3 * 24 * time.Hour
	if !e.Created.IsZero() && e.Created.Before(e.Start.Time) && e.Start.Sub(e.Created.Time) < longestWait {
		return e.Created.Time
	}
	return e.Began()
}

func isProduction(e controlroom.Execution) bool { return e.IsBot() && !e.FromEditor() }

func (c *check) keep(e controlroom.Execution, inWindow bool) {
	h := c.bots[e.FileID]
	if h == nil {
		h = &history{id: e.FileID, name: e.FileName}
		c.bots[e.FileID] = h
	}
	r := run{
		id: e.ID, schedule: e.AutomationID, status: e.Status, device: e.DeviceName, due: dueAt(e), start: e.Start.Time,
		scheduled: e.InitiationType == "SCHEDULED" || e.InitiationType == "", inWindow: inWindow,
	}
	r.took, r.timed = diagnose.Duration(e)
	if e.CurrentBotName == "" || e.CurrentBotName == e.FileName {
		r.lastLine = int(e.CurrentLine)
	}
	h.runs = append(h.runs, r)
}

// histories lists the bots in a steady order.
func (c *check) histories() []*history {
	return slices.SortedFunc(maps.Values(c.bots), func(a, b *history) int { return cmp.Compare(a.id, b.id) })
}

func (c *check) read(ctx context.Context) error {
	access, err := c.estate.Room.Access(ctx)
	if err != nil {
		return err
	}
	if !access.SeesOthersRuns() {
		c.RunsUnseen = true
		c.cannotSee("runs: %s", controlroom.OthersRunsUnseen)
	}
	if err := c.readRuns(ctx); err != nil {
		return err
	}
	c.readSchedules(ctx, access)
	c.readFleet(ctx)
	return nil
}

// readRuns reads the live runs, those of the window, and those before it.
func (c *check) readRuns(ctx context.Context) error {
	reading, cancel := investigate.ReadingTime(ctx)
	defer cancel()
	tally := investigate.NewTally(ctx, c.reader)
	seen := map[controlroom.ID]bool{}
	visit := func(e controlroom.Execution, _ int) bool {
		if seen[e.ID] {
			return true
		}
		seen[e.ID] = true
		c.progress("reading runs")
		inWindow := e.Status.Active() || !e.Ended().Before(c.since)
		if inWindow {
			tally.Add(e)
		}
		if e.Status.Active() && e.IsBot() {
			c.live = append(c.live, e)
		}
		if isProduction(e) {
			c.keep(e, inWindow)
			if inWindow && e.Status == controlroom.Unknown {
				c.lost = append(c.lost, e)
			}
		}
		return true
	}

	window := controlroom.Query{Window: controlroom.Window{Since: c.since}, Times: controlroom.ByAnyTime}
	coverage, err := c.estate.Executions(reading, window, visit)
	if err != nil {
		return fmt.Errorf("read the runs: %w", err)
	}
	if _, err := c.estate.Room.Executions(reading, controlroom.Query{Statuses: controlroom.ActiveStatuses()}, visit); err != nil {
		c.RunsUnseen = true
		c.cannotSee("runs that are still going: %v", err)
	}
	earlier := controlroom.Query{Window: controlroom.Window{Since: c.since.Add(-historySpan), Until: c.since}, Page: controlroom.Page{Limit: maxHistoryRuns}}
	past, err := c.estate.Executions(reading, earlier, visit)
	if err != nil || past.Partial != "" {
		c.cannotSee("earlier runs, which tell slow and missed ones: %v", cmp.Or(err, errors.New(past.Partial)))
	}
	for _, h := range c.bots {
		slices.SortStableFunc(h.runs, func(a, b run) int { return a.due.Compare(b.due) })
	}

	triage, err := investigate.Group(ctx, tally, coverage, func(_, _ int, what string) { c.progress(what) })
	if err != nil {
		return err
	}
	c.Runs, c.groups = triage.Runs, triage.Groups
	gaps := []string{triage.Coverage.Partial}
	if c.now.Sub(c.since) > controlroom.Retention {
		gaps = append(gaps, coverage.Retention)
	}
	for _, gap := range gaps {
		if gap != "" {
			c.RunsUnseen = true
			c.cannotSee("runs: %s", gap)
		}
	}
	if triage.Stopped > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Set apart: %s that a person or the platform stopped; see list_executions status=stopped.", phrase.Plural(triage.Stopped, "run")))
	}
	if triage.Editor > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Set apart: %s from developers' editors.", phrase.Plural(triage.Editor, "run")))
	}
	return nil
}

func (c *check) readSchedules(ctx context.Context, access controlroom.Access) {
	const instead = "only bots whose rhythm stopped are found"
	var err error
	c.schedules, err = c.estate.Room.Schedules(ctx)
	for _, s := range c.schedules {
		if s.Active() {
			c.Schedules++
		}
	}
	switch {
	case err != nil:
		c.cannotSee("schedules, so %s: %v", instead, err)
	case len(c.schedules) == 0 && !access.SeesSchedules():
		c.cannotSee("schedules: this account has no permission to view or manage them, so %s", instead)
	}
}
