package diagnose

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/timespan"
)

const (
	// leastRuns is how many completed runs make a usual time.
	leastRuns = 4
	// longestUnknown is how long a bot with no completed run may take.
	longestUnknown = 8 * time.Hour
)

// Pace is how long a bot's completed runs take.
type Pace struct {
	// Usual is the median, of Runs runs.
	Usual time.Duration
	Runs  int
	// A run is far too slow above Slow, and far too fast below Fast. Both are 0
	// when there are too few runs to say.
	Slow, Fast time.Duration
	longest    time.Duration
}

// NewPace learns a bot's pace from its completed runs, oldest first. The first
// few, up to earlier, came before the runs that are to be judged.
func NewPace(durations []time.Duration, earlier int) Pace {
	if len(durations) == 0 {
		return Pace{}
	}
	// Recent runs may be the fault, so they do not set the standard.
	standard := durations[:min(len(durations), max(leastRuns, len(durations)*2/3))]
	if earlier >= leastRuns {
		standard = durations[:earlier]
	}
	sorted := slices.Sorted(slices.Values(standard))
	last := len(sorted) - 1
	p := Pace{Usual: sorted[last/2], Runs: len(sorted), longest: sorted[last]}
	if len(sorted) < leastRuns {
		return p
	}
	// The fences lie three interquartile ranges out, on a logarithmic scale.
	low, high := max(time.Second, sorted[(last+3)/4]), max(time.Second, sorted[last*3/4])
	spread := min(math.Pow(float64(high)/float64(low), 3), 1000)
	fence := min(float64(high)*spread, 3*float64(p.longest))
	p.Slow = max(3*p.Usual, p.Usual+3*time.Minute, time.Duration(fence))
	p.Fast = max(0, min(p.Usual/5, p.Usual-20*time.Second, max(time.Duration(float64(low)/spread), sorted[0]/3)))

	if long := habit(durations, earlier, func(d time.Duration) bool { return d > p.Slow }); long != nil {
		p.Slow = 2 * long[len(long)/2]
	}
	if short := habit(durations, earlier, func(d time.Duration) bool { return d < p.Fast }); short != nil {
		p.Fast = short[0] / 5
	}
	return p
}

// habit returns, sorted, the odd runs of a bot that has them regularly, such as
// a long one each Monday or an instant one when there is no work. Odd runs that
// go on until now are a change, and not a habit.
func habit(durations []time.Duration, earlier int, isOdd func(time.Duration) bool) []time.Duration {
	settled := len(durations)
	for settled > 0 && isOdd(durations[settled-1]) {
		settled--
	}
	least := 3
	if earlier >= 3*leastRuns {
		settled, least = min(settled, earlier), 2
	}
	var odd []time.Duration
	for _, d := range durations[:settled] {
		if isOdd(d) {
			odd = append(odd, d)
		}
	}
	if len(odd) < least || len(odd)*25 < settled {
		return nil
	}
	slices.Sort(odd)
	return odd
}

// Overdue reports a live run that has taken far longer than the bot does.
func (p Pace) Overdue(elapsed time.Duration) bool {
	switch {
	case p.Runs == 0:
		return elapsed > longestUnknown
	case p.Slow == 0:
		return elapsed > max(3*p.longest, p.longest+30*time.Minute)
	}
	return elapsed > max(p.Slow, p.Usual+15*time.Minute)
}

// Progressing reports an overdue run that is slow and not hung: it has just
// reported a line, and has not yet taken as long as a loop without end would.
func (p Pace) Progressing(run controlroom.Execution, now time.Time) bool {
	const justNow = 5 * time.Minute
	return run.Status != controlroom.Paused && now.Sub(run.Updated.Time) < justNow && now.Sub(run.Began()) < 10*max(p.Usual, p.longest)
}

// Compare sets a duration against the usual one, as in "10 h; usually 12 min".
func (p Pace) Compare(d time.Duration) string {
	if p.Runs == 0 {
		return timespan.Words(d) + "; no completed run to compare"
	}
	return timespan.Words(d) + "; usually " + timespan.Words(p.Usual)
}

// Duration is how long a run took, if it completed and both its times are known.
func Duration(run controlroom.Execution) (time.Duration, bool) {
	known := run.Status == controlroom.Completed && !run.Start.IsZero() && !run.End.Before(run.Start.Time)
	return run.End.Sub(run.Start.Time), known
}

// Live diagnoses a run that has started and not ended: where it is, and whether
// it is overdue. The kind is [Hung] if so, and otherwise empty.
func Live(run controlroom.Execution, bots *bot.Set, pace Pace, now time.Time) Diagnosis {
	run.Message, run.Error = "", controlroom.RunError{}
	d := Diagnose(run, bots)
	state, where := "is running", ""
	if run.Status == controlroom.Paused {
		state = "is paused"
	}
	if d.Line > 0 {
		where = fmt.Sprintf(" at line %d", d.Line)
	}
	if d.failed != nil {
		where += " (" + d.Action + ")"
	}
	elapsed := now.Sub(run.Began())
	d.Kind, d.Fix, d.Prescription, d.Missing, d.Hides = "", "", "", nil, nil
	if run.Began().IsZero() || !pace.Overdue(elapsed) {
		d.Verdict = fmt.Sprintf("%s %s%s (%s)", d.Bot, state, where, run.Status)
		if !run.Began().IsZero() && (pace.Runs > 0 || d.Line > 0) {
			d.Verdict += ", for " + pace.Compare(elapsed)
		}
		d.Verdict += ": there is no failure to diagnose."
		return d
	}
	d.Kind, d.Fix = Hung, hungFix(run, d.failed)
	switch {
	case pace.Progressing(run, now):
		state = "is far slower than usual, and now"
	case run.Status != controlroom.Paused:
		state = "hangs"
	}
	d.Verdict = fmt.Sprintf("%s %s%s: it has run for %s.", d.Bot, state, where, pace.Compare(elapsed))
	if run.Updated.After(run.Began()) {
		d.Notes = append(d.Notes, fmt.Sprintf("Its last report of progress was %s ago.", timespan.Words(now.Sub(run.Updated.Time))))
	}
	return d
}

func hungFix(run controlroom.Execution, a *bot.Action) string {
	const stop = " Then stop the run, which holds its device, and give the bot a timeout."
	switch {
	case run.Status == controlroom.Paused:
		return "Someone paused the run, and it holds its device: resume or stop it."
	case a == nil:
	case a.Is("MessageBox") || a.Is("Prompt") || a.Is("Forms"):
		return fmt.Sprintf("Line %d waits for a person. Log the text instead, or let the box close by itself.", a.Line) + stop
	case a.Within("Loop") != nil && a.Within("Loop").Arg("loopType").Text() == "WHILE":
		return fmt.Sprintf("The While loop at line %d may never end: check its condition, and give it a limit.", a.Within("Loop").Line) + stop
	}
	return "Look at the device's screen for a dialog, or for an application that does not answer." + stop
}
