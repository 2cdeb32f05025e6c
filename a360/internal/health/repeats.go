package health

import (
	"maps"
	"slices"
	"time"
)

// learnRepeats adds the starts within a day that the schedule list leaves out.
// A start counts if it lies on the schedule's usual step, and had a run on most
// recent days and on the last one before the window.
func (c *calendar) learnRepeats(runs []run, since, now time.Time) {
	const leastDays, mostDays = 3, 7
	step := usualStep(runs)
	minutesOn := map[time.Time][]int{}
	for _, r := range runs {
		if date := c.dateOf(r.due); date.Before(c.dateOf(now)) {
			local := r.due.In(c.zone)
			minutesOn[date] = append(minutesOn[date], local.Hour()*60+local.Minute())
		}
	}
	dates := slices.SortedFunc(maps.Keys(minutesOn), time.Time.Compare)
	if step == 0 || len(dates) < leastDays {
		return
	}
	recent := dates[max(0, len(dates)-mostDays):]
	before, _ := slices.BinarySearchFunc(dates, c.dateOf(since), time.Time.Compare)
	tolerance := min(step/2, int(listingDelay.Minutes()))

	learned := *c
	learned.minutes = slices.Clone(c.minutes)
	for minute := c.minutes[0] + step; minute < 24*60; minute += step {
		lacksRun := func(date time.Time) bool {
			return !slices.ContainsFunc(minutesOn[date], func(ran int) bool { return ran >= minute-1 && ran <= minute+tolerance })
		}
		ranOn := len(slices.DeleteFunc(slices.Clone(recent), lacksRun))
		givenUp := before > 0 && lacksRun(dates[before-1])
		if 4*ranOn >= 3*len(recent) && !givenUp {
			learned.minutes = append(learned.minutes, minute)
		}
	}
	// A start before the Control Room's time for the next run shows that the schedule has changed.
	if !learned.hasSlot(now.Add(clockSkew), c.Next.Add(-clockSkew)) {
		c.minutes = learned.minutes
	}
}

// usualStep is the commonest gap between runs, in the round minutes that a person would choose, or 0.
func usualStep(runs []run) int {
	beats := beatsOf(runs)
	gap, _ := usualGap(beats[max(0, len(beats)-recentBeats):])
	if gap >= 13*time.Minute {
		gap = gap.Round(5 * time.Minute)
	}
	return int(gap.Round(time.Minute).Minutes())
}
