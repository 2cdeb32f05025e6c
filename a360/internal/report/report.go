// Package report sums up a period of runs for a manager, as a page and as CSV.
package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Report is a period of runs.
type Report struct {
	controlroom.Window
	// Source names the Control Room.
	Source string
	// All is every bot together. Bots has those with the most failures first.
	All     *Runs
	Bots    []*Runs
	Devices []*Device
	Causes  []*diagnose.Group
	// Notes say what the figures leave out.
	Notes []string
}

// Runs is the runs of one bot, or of all.
type Runs struct {
	Name, FileID string
	Outcomes
	// Stopped counts the runs that a person or the platform ended, and Unfinished
	// those that were waiting, under way or out of contact.
	Stopped, Unfinished int
	Busy                time.Duration
	LastRun             time.Time
	// Periods splits the outcomes by [Report.step].
	Periods []Outcomes

	ended []endedRun
}

// Outcomes counts the runs that ended by themselves.
type Outcomes struct{ Completed, Failed int }

type endedRun struct {
	began  time.Time
	took   time.Duration
	failed bool
}

// Gather reads the runs of a window from the Control Room and the archive.
func Gather(ctx context.Context, e *estate.Estate, window controlroom.Window, progress investigate.Progress) (*Report, error) {
	r := &Report{Window: window, Source: e.Room.Config().URL}
	r.All = r.newRuns()
	byID, devices := map[string]*Runs{}, map[string]*Device{}
	tally := investigate.NewTally(ctx, e.Bots())
	fromEditor, read := 0, 0
	coverage, err := e.Executions(ctx, controlroom.Query{Window: window, Times: controlroom.ByAnyTime}, func(run controlroom.Execution, total int) bool {
		read++
		progress(read, max(0, total), "reading runs")
		switch {
		case !run.IsBot():
		case run.FromEditor():
			fromEditor++
		default:
			tally.Add(run)
			r.add(r.All, run)
			r.add(r.botOf(byID, run), run)
			addToDevice(devices, run, window)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	triage, err := investigate.Group(ctx, tally, coverage, progress)
	if err != nil {
		return nil, err
	}
	r.Causes = triage.Groups
	r.Bots = slices.SortedFunc(maps.Values(byID), func(a, b *Runs) int {
		return cmp.Or(b.Failed-a.Failed, b.Count()-a.Count(), cmp.Compare(a.Name, b.Name), cmp.Compare(a.FileID, b.FileID))
	})
	for _, b := range append(r.Bots, r.All) {
		slices.SortFunc(b.ended, func(x, y endedRun) int { return x.began.Compare(y.began) })
	}
	r.Devices = slices.SortedFunc(maps.Values(devices), func(a, b *Device) int { return cmp.Compare(a.Name, b.Name) })
	r.addNotes(ctx, e, triage.Coverage, fromEditor)
	return r, nil
}

func (r *Report) addNotes(ctx context.Context, e *estate.Estate, coverage estate.Coverage, fromEditor int) {
	notes := []string{coverage.Partial, coverage.Retention}
	if access, err := e.Room.Access(ctx); err == nil && !access.SeesOthersRuns() {
		notes = append(notes, controlroom.OthersRunsUnseen)
	}
	if fromEditor > 0 {
		notes = append(notes, "the figures leave out "+phrase.Plural(fromEditor, "run")+" that developers started from the editor")
	}
	r.Notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// botOf keeps a renamed bot together, under the name of its newest run.
func (r *Report) botOf(bots map[string]*Runs, run controlroom.Execution) *Runs {
	key := cmp.Or(string(run.FileID), run.FileName)
	if bots[key] == nil {
		bots[key] = r.newRuns()
		bots[key].Name = cmp.Or(run.FileName, run.AutomationName, key)
		bots[key].FileID = string(run.FileID)
	}
	return bots[key]
}

const day = 24 * time.Hour

// step is the length of one bar of a chart. There are at most about 90.
func (r *Report) step() time.Duration {
	span := r.Until.Sub(r.Since)
	switch {
	case span <= 3*day:
		return time.Hour
	case span <= 92*day:
		return day
	}
	return 7 * day * (1 + span/(90*7*day))
}

// period is the index of the bar for a time. Bars start on the hour, or at midnight UTC.
func (r *Report) period(at time.Time) int { return int(max(0, at.Sub(r.periodStart(0))) / r.step()) }

func (r *Report) periodStart(period int) time.Time {
	return r.Since.Truncate(min(r.step(), day)).Add(time.Duration(period) * r.step()).UTC()
}

func (r *Report) newRuns() *Runs { return &Runs{Periods: make([]Outcomes, r.period(r.Until)+1)} }

func (r *Report) add(runs *Runs, run controlroom.Execution) {
	if run.Began().After(runs.LastRun) {
		runs.LastRun = run.Began()
	}
	var took time.Duration
	if !run.Start.IsZero() && run.End.After(run.Start.Time) {
		took = run.End.Sub(run.Start.Time)
	}
	runs.Busy += took
	period := &runs.Periods[min(r.period(run.Ended()), len(runs.Periods)-1)]
	switch {
	case run.Status == controlroom.Completed:
		runs.Completed++
		period.Completed++
	case run.Status.Failed():
		runs.Failed++
		period.Failed++
	case run.Status == controlroom.Aborted:
		runs.Stopped++
		return
	default:
		runs.Unfinished++
		return
	}
	runs.ended = append(runs.ended, endedRun{began: run.Began(), took: took, failed: run.Status.Failed()})
}

// Count is the number of runs, however they ended.
func (r *Runs) Count() int { return r.Completed + r.Failed + r.Stopped + r.Unfinished }

// Rate is the share of the outcomes that are successes, in percent. It is NaN if there are none.
func (o Outcomes) Rate() float64 { return 100 * float64(o.Completed) / float64(o.Completed+o.Failed) }

// Duration returns a quantile of the completed runs' durations, or 0 if there are none.
func (r *Runs) Duration(quantile float64) time.Duration { return durationOf(r.ended, quantile) }

// durationOf interpolates between the two nearest runs, as a spreadsheet does.
func durationOf(runs []endedRun, quantile float64) time.Duration {
	var durations []time.Duration
	for _, run := range runs {
		if !run.failed && run.took > 0 {
			durations = append(durations, run.took)
		}
	}
	if len(durations) == 0 {
		return 0
	}
	slices.Sort(durations)
	whole, fraction := math.Modf(quantile * float64(len(durations)-1))
	lower, upper := durations[int(whole)], durations[min(int(whole)+1, len(durations)-1)]
	return lower + time.Duration(fraction*float64(upper-lower))
}

// Trend compares the later half of a bot's runs with the earlier half.
type Trend struct {
	Earlier, Later Outcomes
	// Success is better, worse or steady, and Speed is faster, slower or steady.
	// Each is empty where there are too few runs to say.
	Success, Speed string
}

// Trend calls a change in the success rate real when it is at least 5 points and two
// runs, and beyond what chance gives one time in ten. A change in the median duration
// must be by half, and by 30 seconds.
func (r *Runs) Trend() Trend {
	const leastRuns, leastPoints, chance = 3, 5, 1.645
	earlier, later := r.ended[:len(r.ended)/2], r.ended[len(r.ended)/2:]
	t := Trend{Earlier: outcomesOf(earlier), Later: outcomesOf(later)}
	if len(earlier) < leastRuns {
		return t
	}
	change, rate := t.Later.Rate()-t.Earlier.Rate(), r.Rate()
	standardError := math.Sqrt(rate * (100 - rate) * (1/float64(len(earlier)) + 1/float64(len(later))))
	switch runs := t.Later.Failed - t.Earlier.Failed; {
	case math.Abs(change) < max(leastPoints, chance*standardError) || max(runs, -runs) < 2:
		t.Success = "steady"
	case change > 0:
		t.Success = "better"
	default:
		t.Success = "worse"
	}
	was, is := durationOf(earlier, 0.5), durationOf(later, 0.5)
	switch {
	case min(t.Earlier.Completed, t.Later.Completed) < leastRuns || min(was, is) == 0:
	case (is-was).Abs() < 30*time.Second || 2*max(was, is) < 3*min(was, is):
		t.Speed = "steady"
	case is > was:
		t.Speed = "slower"
	default:
		t.Speed = "faster"
	}
	return t
}

func outcomesOf(runs []endedRun) (o Outcomes) {
	for _, run := range runs {
		if run.failed {
			o.Failed++
		} else {
			o.Completed++
		}
	}
	return o
}
