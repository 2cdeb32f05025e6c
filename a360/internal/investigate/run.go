package investigate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/estate"
)

// Run diagnoses one run against the bots as they were when it ran. It fails
// only when ctx ends: a run whose bots cannot be read still says much.
func Run(ctx context.Context, e *estate.Estate, run controlroom.Execution) (diagnose.Diagnosis, error) {
	bots := e.Bots()
	set, warning, err := bots.Snapshot(ctx, run)
	if ctx.Err() != nil {
		return diagnose.Diagnosis{}, ctx.Err()
	}
	d := diagnose.Diagnose(run, orUnread(set, run, err))
	history, err := bots.Around(ctx, run, d.File)
	if err != nil {
		e.Log.Warn("versions were not compared", "error", err)
	}
	if history.Good != nil {
		d.CompareWithGood(history.Good, history.GoodAt)
	}
	if history.Latest != nil {
		d.CompareWithCurrent(history.Latest)
	}
	if warning != "" {
		d.Notes = append(d.Notes, warning)
	}
	return d, nil
}

// Live diagnoses a run that is still going, as [diagnose.Live] does.
func Live(ctx context.Context, e *estate.Estate, run controlroom.Execution, now time.Time) (diagnose.Diagnosis, error) {
	set, err := e.Bots().Ran(ctx, run)
	d := diagnose.Live(run, orUnread(set, run, err), PaceOf(ctx, e, run.FileID, now), now)
	return d, ctx.Err()
}

// PaceOf learns a bot's pace from its last completed runs.
func PaceOf(ctx context.Context, e *estate.Estate, fileID controlroom.ID, now time.Time) diagnose.Pace {
	var durations []time.Duration
	for _, run := range slices.Backward(e.RunsBefore(ctx, string(fileID), now, EarlierRuns)) {
		if took, known := diagnose.Duration(run); known && !run.FromEditor() {
			durations = append(durations, took)
		}
	}
	return diagnose.NewPace(durations, len(durations))
}

// orUnread stands in for a bot that could not be read.
func orUnread(set *bot.Set, run controlroom.Execution, err error) *bot.Set {
	if err != nil {
		set = &bot.Set{}
		set.Add(&bot.File{ID: string(run.FileID), Name: cmp.Or(run.FileName, "The bot"), Problem: err.Error()})
	}
	return set
}
