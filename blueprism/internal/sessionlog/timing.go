package sessionlog

import (
	"cmp"
	"slices"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/columnar"
)

const maxSlowest = 5

// Timing is where a session's time went. Times are on the runtime's clock.
type Timing struct {
	Started string `json:"started"`
	// Seconds and Slowest are left out when an ambiguous date makes them so too.
	Seconds *float64             `json:"seconds,omitempty"`
	Slowest columnar.Rows[Spent] `json:"slowest,omitempty"`
}

// Spent is the time from a stage's rows to the rows that follow them, so it
// includes any unlogged stages in between.
type Spent struct {
	Place
	Seconds float64 `json:"seconds"`
	Runs    int     `json:"runs"`
}

func timeOf(row Row) time.Time {
	if row.Time.IsZero() && row.Viewer != nil {
		return row.Viewer.End
	}
	return row.Time
}

type tally struct {
	firstRow, runs int
	spent          time.Duration
}

func (x *explainer) timing() *Timing {
	var timed []int
	for i, row := range x.rows {
		if !timeOf(row).IsZero() {
			timed = append(timed, i)
		}
	}
	if timed == nil {
		return nil
	}
	first, last := timeOf(x.rows[timed[0]]), timeOf(x.rows[timed[len(timed)-1]])
	timing := &Timing{Started: x.clock(first)}
	if date := x.log.AmbiguousDate; date != "" {
		x.note("The date %s is ambiguous: it reads as day/month or month/day, and no row settles it. Only times of day are given; pass dateOrder (dmy or mdy) for dates.", x.name(date))
		if first.Format(time.DateOnly) != last.Format(time.DateOnly) {
			return timing
		}
	}
	tallies, end := x.tallies(timed)
	timing.Seconds = new(seconds(max(0, end.Sub(first))))
	slices.SortFunc(tallies, func(a, b *tally) int { return cmp.Or(cmp.Compare(b.spent, a.spent), a.firstRow-b.firstRow) })
	for _, t := range tallies[:min(len(tallies), maxSlowest)] {
		if t.spent > 0 {
			timing.Slowest = append(timing.Slowest, Spent{x.place(t.firstRow), seconds(t.spent), max(t.runs, 1)})
		}
	}
	return timing
}

// tallies sums each stage's time, and returns when the last one ended.
func (x *explainer) tallies(timed []int) (all []*tally, end time.Time) {
	type identity struct {
		*match
		*model.Stage
	}
	byStage := map[identity]*tally{}
	for n, i := range timed {
		row := x.rows[i]
		start := timeOf(row)
		end = start
		if n+1 < len(timed) {
			end = timeOf(x.rows[timed[n+1]])
		}
		// A call's own end lies beyond the rows of what it called.
		if v := row.Viewer; v != nil && !row.Time.IsZero() && !v.End.IsZero() && (v.End.Before(end) || n+1 == len(timed)) {
			end = v.End
		}
		if end.Before(start) {
			x.note("The runtime's clock went back during the log, so its durations are approximate.")
			continue
		}
		key := identity{x.steps[i].match, x.steps[i].stage}
		if byStage[key] == nil {
			byStage[key] = &tally{firstRow: i}
			all = append(all, byStage[key])
		}
		byStage[key].spent += end.Sub(start)
		if _, failed := row.Exception(); !failed && !row.Time.IsZero() {
			byStage[key].runs++
		}
	}
	return all, end
}

func seconds(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }
