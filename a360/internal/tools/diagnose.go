package tools

import (
	"cmp"
	"context"
	"fmt"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/shared/tool"
)

type diagnosis struct {
	diagnose.Diagnosis
	Expired bool `json:"original_expired,omitempty"`
}

type noFailure struct {
	Verdict string `json:"verdict"`
}

func (s *Server) diagnoseTool() tool.Tool {
	return tool.Read("diagnose_execution", "Which action killed a run, what was missing before it, and the fix.", s.diagnoseExecution).WithTimeout(longJob)
}

func (s *Server) diagnoseExecution(ctx context.Context, in executionArgs) (any, error) {
	run, err := s.execution(ctx, in)
	if err != nil {
		return nil, err
	}
	if !diagnose.Applies(run.Execution) {
		return noFailure{fmt.Sprintf("%s %s (%s): there is no failure to diagnose.", cmp.Or(run.FileName, "The run"), outcome(run.Status), run.Status)}, nil
	}
	bots := s.Estate.Bots()
	set, warning, err := bots.Snapshot(ctx, run.Execution)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	d := diagnose.Diagnose(run.Execution, orUnread(set, run.Execution, err))
	s.compareVersions(ctx, bots, run.Execution, &d)
	if warning != "" {
		d.Notes = append(d.Notes, warning)
	}
	return diagnosis{d, run.Expired}, nil
}

// orUnread stands in for a bot that could not be read, as the run alone still says much.
func orUnread(set *bot.Set, run controlroom.Execution, err error) *bot.Set {
	if err != nil {
		set = &bot.Set{}
		set.Add(&bot.File{ID: string(run.FileID), Name: cmp.Or(run.FileName, "The bot"), Problem: err.Error()})
	}
	return set
}

// compareVersions adds what the archive knows of the failing bot before and
// after the run. A diagnosis stands without it, so failures are only logged.
func (s *Server) compareVersions(ctx context.Context, bots *estate.Bots, run controlroom.Execution, d *diagnose.Diagnosis) {
	history, err := bots.Around(ctx, run, d.File)
	if err != nil {
		s.Estate.Log.Warn("versions were not compared", "error", err)
	}
	if history.Good != nil {
		d.CompareWithGood(history.Good, history.GoodAt)
	}
	if history.Latest != nil {
		d.CompareWithCurrent(history.Latest)
	}
}
