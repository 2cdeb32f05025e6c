package health

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	// listingDelay is how long after its time a run may take to be listed.
	listingDelay = 15 * time.Minute
	// clockSkew is how long before its time a run may seem to start.
	clockSkew = 2 * time.Minute
	// longestCalendar bounds how far back slots are worked out.
	longestCalendar = controlroom.Retention
)

// miss is a schedule, or a bot's rhythm, for which no run was found.
type miss struct {
	bot, evidence, next string
	count               int
	// due is when a rhythm's next run was expected.
	due time.Time
	// device is one that is out, and so explains it, or nil.
	device *controlroom.Device
}

// runsOf returns a schedule's runs. One that names no schedule counts if it is
// of the same bot and may have been scheduled.
func (c *check) runsOf(s controlroom.Schedule) (runs []run) {
	if h := c.bots[s.FileID]; h != nil {
		for _, r := range h.runs {
			if r.schedule == s.ID || r.scheduled && !namesSchedule(r) {
				runs = append(runs, r)
			}
		}
	}
	return runs
}

func namesSchedule(r run) bool {
	return !slices.Contains([]controlroom.ID{"", "0", "-1", "null"}, r.schedule)
}

func (c *check) findMissed(ctx context.Context) {
	if c.RunsUnseen {
		c.cannotSee("missed runs, which cannot be told from unseen ones")
		return
	}
	edited := sync.OnceValue(func() map[string]time.Time { return c.scheduleEdits(ctx) })
	var misses []miss
	var unreadable []string
	processes := 0
	scheduled, reported := map[controlroom.ID]bool{}, map[controlroom.ID]bool{}
	for _, s := range c.schedules {
		// One that the Control Room switched off for an error was not stopped on purpose.
		scheduled[s.FileID] = scheduled[s.FileID] || s.Status != "INACTIVE_WITH_ERROR"
		if !s.Active() {
			continue
		}
		if s.TaskType == "PROCESS_TASK" || s.TaskType == "AI_AGENT_TASK" {
			processes++
			continue
		}
		m, err := c.missOf(s, edited)
		if err != nil {
			unreadable = append(unreadable, fmt.Sprintf("%s has %v", s.Name, err))
		}
		if m != nil {
			misses = append(misses, *m)
			reported[s.FileID] = true
		}
	}
	if processes > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Set apart: %s of processes or agents, which are not bots.", phrase.Plural(processes, "schedule")))
	}
	if unreadable != nil {
		c.cannotSee("the times of some schedules: %s", strings.Join(firstFew(unreadable, 3), "; "))
	}
	for _, h := range c.histories() {
		// A schedule that was paused or replaced stops its runs on purpose.
		others := slices.DeleteFunc(slices.Clone(h.runs), func(r run) bool { return scheduled[h.id] && r.scheduled })
		if m := c.stoppedRhythm(h, others); m != nil && !reported[h.id] {
			misses = append(misses, *m)
		}
	}
	c.addMisses(misses)
}

func (c *check) addMisses(misses []miss) {
	cause := func(m miss) string {
		if m.device != nil {
			return m.device.Name
		}
		return m.bot + "\n" + m.evidence
	}
	for _, alike := range groupBy(misses, cause) {
		first := alike[0]
		p := Problem{Kind: Missed, Evidence: first.evidence, Next: first.next, rank: missedRun}
		var bots []string
		for _, m := range alike {
			p.weight += m.count
			bots = append(bots, m.bot)
		}
		if first.device != nil {
			p.Device = first.device.Name
			p.Evidence += "; its device is " + first.device.Status
		}
		c.add(p, bots...)
	}
}

// missOf checks one active schedule. The error says why its calendar could not
// be worked out; its next run's time and its rhythm are checked all the same.
func (c *check) missOf(s controlroom.Schedule, edited func() map[string]time.Time) (*miss, error) {
	runs := c.runsOf(s)
	slots, trusted, err := c.slotsOf(s, runs)
	missed := slices.DeleteFunc(unmatched(slots, runs, max(1, len(s.RunAs))), func(m slot) bool {
		stalled := m.at.Equal(s.Next.Time)
		return m.by.After(c.now.Add(-listingDelay)) || !stalled && (m.at.Before(c.since) || m.at.Before(edited()[strings.ToLower(s.Name)]))
	})
	var m *miss
	switch h := c.bots[s.FileID]; {
	case len(missed) > 0:
		last := when(missed[len(missed)-1].at)
		m = &miss{bot: s.FileName, count: len(missed), next: "list_audit_events action=automation since=" + when(missed[0].at.Add(-time.Hour))}
		m.evidence = fmt.Sprintf("no run found for schedule %s at %s", phrase.Compact(s.Name, maxName), last)
		if len(missed) > 1 {
			m.evidence += fmt.Sprintf(" and %d before", len(missed)-1)
		}
		if h == nil {
			m.evidence += "; this account sees no run of the bot"
		}
	case h != nil && (!trusted || s.Repeats && repeatMinutes(s) == 0) && !s.Next.IsZero():
		m = c.stoppedRhythm(h, runs)
		// The slots already cover each day's first start, and know the days off.
		if m != nil && trusted && !onSlotsDay(slots, m.due) {
			m = nil
		}
	}
	if m == nil && s.Status == "ACTIVE_WITH_ERROR" {
		m = &miss{bot: s.FileName, next: "list_audit_events action=automation"}
		m.evidence = fmt.Sprintf("schedule %s may not start its next run", phrase.Compact(s.Name, maxName))
	}
	if m == nil {
		return nil, err
	}
	if s.Status != "ACTIVE" {
		m.evidence += "; it is " + s.Status
	}
	for _, d := range c.devicesOf(s) {
		if isOut(d) {
			m.device = d
		}
	}
	return m, err
}

// onSlotsDay reports a time in the day that one of the slots opens.
func onSlotsDay(slots []slot, at time.Time) bool {
	return slices.ContainsFunc(slots, func(s slot) bool { return at.After(s.by) && at.Sub(s.by) < day-2*time.Hour })
}

// slotsOf lists when a schedule should have started runs. The Control Room's own
// time for the next run overrules our calendar, and is itself a slot once it has passed.
func (c *check) slotsOf(s controlroom.Schedule, runs []run) (slots []slot, trusted bool, err error) {
	cal, err := newCalendar(s)
	if err == nil {
		from := c.since
		if oldest := c.now.Add(-longestCalendar); from.Before(oldest) {
			from = oldest
		}
		if s.Repeats && repeatMinutes(s) == 0 {
			cal.learnRepeats(runs, c.since, c.now)
		}
		slots = cal.slots(from.Add(-7*day), c.now)
		skipped := s.Next.After(c.now) && cal.hasSlot(c.now, s.Next.Add(-day/2))
		confirmed := len(slots)-len(unmatched(slots, runs, 1)) > len(slots)/2
		trusted = !skipped || confirmed
		if !trusted {
			slots = nil
		}
	}
	ended := !cal.last.IsZero() && c.now.After(cal.last.Add(2*day))
	if s.Next.IsZero() || s.Next.After(c.now) || ended {
		return slots, trusted, err
	}
	slots = slices.DeleteFunc(slots, func(other slot) bool { return !s.Next.Before(other.at) && !s.Next.After(other.by) })
	at, _ := slices.BinarySearchFunc(slots, s.Next.Time, func(other slot, next time.Time) int { return other.at.Compare(next) })
	return slices.Insert(slots, at, slot{at: s.Next.Time, by: s.Next.Time}), trusted, err
}

// unmatched returns the slots that have no run. A slot has the runs that fell
// due between it and the next, of which it starts perSlot.
func unmatched(slots []slot, runs []run, perSlot int) (missed []slot) {
	// A run that waited longer than this is not taken for an earlier slot's.
	const longestDelay = 6 * time.Hour
	next := 0
	// While a run of the schedule waits, or is still going, the Control Room may not add another.
	var busyUntil time.Time
	stillLive := false
	pass := func(until time.Time) (count int) {
		for ; next < len(runs) && (until.IsZero() || runs[next].due.Before(until)); next++ {
			count++
			stillLive = stillLive || runs[next].status.Active()
			if end := runs[next].start.Add(max(0, runs[next].took)); end.After(busyUntil) {
				busyUntil = end
			}
		}
		return count
	}
	for i, s := range slots {
		pass(s.at.Add(-clockSkew))
		excused := s.optional || stillLive || busyUntil.After(s.at)
		var end time.Time
		if i+1 < len(slots) {
			end = slots[i+1].at.Add(-clockSkew)
		}
		count := pass(end)
		if count == 0 && !excused {
			missed = append(missed, s)
		}
		for spare := count - perSlot; spare > 0 && len(missed) > 0 && s.at.Sub(missed[len(missed)-1].at) <= longestDelay; spare -= perSlot {
			missed = missed[:len(missed)-1]
		}
	}
	return missed
}

// scheduleEdits returns when each schedule, by its name in lower case, was last
// changed or switched on. Its updatedOn cannot say, as that moves at each firing.
func (c *check) scheduleEdits(ctx context.Context) map[string]time.Time {
	edits := map[string]time.Time{}
	types := []string{"UPDATE_AUTOMATION", "ACTIVATE_AUTOMATION"}
	q := controlroom.EventQuery{Window: controlroom.Window{Since: c.since}, Types: types}
	// Without the audit log a schedule is taken to be unchanged, which can only add a problem.
	_ = c.estate.Room.Events(ctx, q, func(e controlroom.Event) bool {
		name := strings.ToLower(e.Object)
		if slices.Contains(types, e.Type) && !strings.EqualFold(e.Status, "Unsuccessful") && e.At.After(edits[name]) {
			edits[name] = e.At.Time
		}
		return true
	})
	return edits
}
