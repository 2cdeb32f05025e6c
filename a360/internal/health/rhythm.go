package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/rpa-mcp.git/shared/timespan"
)

const (
	week = 7 * day
	// leastBeats is how many runs make a rhythm.
	leastBeats = 5
	// recentBeats bounds the runs whose gaps must be steady.
	recentBeats = 60
)

// stoppedRhythm reports a bot that ran steadily and has stopped, by its runs alone.
func (c *check) stoppedRhythm(h *history, runs []run) *miss {
	if slices.ContainsFunc(h.runs, func(r run) bool { return r.status.Active() }) {
		return nil
	}
	beats := beatsOf(runs)
	if len(beats) < leastBeats {
		return nil
	}
	usual, steady := usualGap(beats[max(0, len(beats)-recentBeats):])
	if !steady {
		return nil
	}
	last := beats[len(beats)-1]
	due := nextBeat(beats, usual)
	// The grace covers an ordinary delay, and the hour by which daylight saving moves a run.
	grace := min(max(usual*3/2, 30*time.Minute), 2*time.Hour)
	// A bot that has been silent for long is taken to be retired.
	retired := due.Before(c.since) && c.now.Sub(last) > max(week, 3*usual)
	if c.now.Before(due.Add(grace)) || retired {
		return nil
	}
	m := &miss{bot: h.name, due: due, count: int(c.now.Sub(due)/usual) + 1, next: "list_executions bot=" + string(h.id)}
	m.evidence = fmt.Sprintf("no run found since %s; it ran every %s", when(last), timespan.Words(usual))
	if d := c.fleet.named(runs[len(runs)-1].device); isOut(d) {
		m.device = d
	}
	return m
}

// beatsOf returns when the runs fell due. A deployment for several users is one beat.
func beatsOf(runs []run) (beats []time.Time) {
	for _, r := range runs {
		if !r.due.IsZero() && (beats == nil || r.due.Sub(beats[len(beats)-1]) > 30*time.Second) {
			beats = append(beats, r.due)
		}
	}
	return beats
}

// usualGap returns the commonest gap between beats. They are steady when up to
// three recurring gaps, such as an hour, a night and a weekend, make up four in five.
func usualGap(beats []time.Time) (usual time.Duration, steady bool) {
	var gaps []time.Duration
	for i := 1; i < len(beats); i++ {
		gaps = append(gaps, beats[i].Sub(beats[i-1]))
	}
	slices.Sort(gaps)
	total := len(gaps)
	for range 3 {
		from, to := densest(gaps)
		if to-from < 3 {
			break
		}
		usual = cmp.Or(usual, gaps[(from+to)/2])
		gaps = slices.Delete(gaps, from, to)
	}
	return usual, usual > 0 && len(gaps)*5 <= total
}

// densest returns the longest stretch of sorted gaps that are nearly equal.
func densest(gaps []time.Duration) (from, to int) {
	end := 0
	for start, gap := range gaps {
		for end < len(gaps) && gaps[end] <= gap+gap/7 {
			end++
		}
		if end-start > to-from {
			from, to = start, end
		}
	}
	return from, to
}

// nextBeat says when a run was due after the last: by what followed the same
// run in earlier weeks, or else after the longest pause that the bot has made.
func nextBeat(beats []time.Time, usual time.Duration) time.Time {
	last := beats[len(beats)-1]
	var followed []time.Duration
	for back := week; !last.Add(-back).Before(beats[0].Add(-time.Hour - usual/4)); back += week {
		if gap := gapAfterEcho(beats, back, usual); gap > 0 {
			followed = append(followed, gap)
		}
	}
	if followed != nil {
		slices.Sort(followed)
		return last.Add(followed[len(followed)/2])
	}
	var longest time.Duration
	for i := 1; i < len(beats); i++ {
		longest = max(longest, beats[i].Sub(beats[i-1]))
	}
	due := last.Add(longest)
	// Less than a day shows no night, and less than a week may show no weekend.
	span := last.Sub(beats[0])
	if span < 18*time.Hour {
		due = beats[0].Add(max(day, span+longest))
	}
	for span < week && isWeekend(due) && !slices.ContainsFunc(beats, isMidWeekend) {
		due = due.Add(day)
	}
	return due
}

// gapAfterEcho finds the beat, some weeks back, that the last one repeats along
// with the two before it. It returns the pause that followed, or 0.
func gapAfterEcho(beats []time.Time, back, usual time.Duration) (gap time.Duration) {
	tolerance := min(usual/4, 20*time.Minute)
	last := len(beats) - 1
	// The bot's clock may have moved by an hour in between. Where that leaves a choice, the longest pause is safe.
	for _, shift := range []time.Duration{back, back - time.Hour, back + time.Hour} {
		at, _ := slices.BinarySearchFunc(beats, beats[last].Add(-shift-tolerance), time.Time.Compare)
		repeats := at < last
		for i := 0; i < 3 && repeats && at >= i; i++ {
			off := (beats[last-i].Sub(beats[at-i]) - shift).Abs()
			repeats = off <= tolerance || i > 0 && (off-time.Hour).Abs() <= tolerance
		}
		if repeats {
			gap = max(gap, beats[at+1].Sub(beats[at]))
		}
	}
	return gap
}

func isWeekend(at time.Time) bool {
	return at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
}

// isMidWeekend reports a time that is at the weekend in nearly every time zone.
func isMidWeekend(at time.Time) bool {
	return isWeekend(at.Add(-8*time.Hour)) && isWeekend(at.Add(10*time.Hour))
}
