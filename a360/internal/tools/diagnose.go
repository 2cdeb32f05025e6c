package tools

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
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
	if run.Status.Active() && !run.Status.Waiting() {
		d, err := investigate.Live(ctx, s.Estate, run.Execution, time.Now())
		if d.Kind == "" {
			return noFailure{d.Verdict}, err
		}
		return diagnosis{Diagnosis: d}, err
	}
	if !diagnose.Applies(run.Execution) {
		return noFailure{withoutFailure(run)}, nil
	}
	d, err := investigate.Run(ctx, s.Estate, run.Execution)
	if err != nil {
		return nil, err
	}
	return diagnosis{d, run.Expired}, nil
}

func withoutFailure(run estate.Run) string {
	verdict := fmt.Sprintf("%s %s (%s): there is no failure to diagnose.", cmp.Or(run.FileName, "The run"), run.Status.Outcome(), run.Status)
	if output, reports := investigate.ErrorOutput(run.Outputs); reports {
		verdict += fmt.Sprintf(" But its output %s reports an error: see get_execution.", phrase.Compact(output.Name, maxName))
	}
	if run.Status.Waiting() && !run.Began().IsZero() {
		verdict += fmt.Sprintf(" It has waited %s; check_health says what blocks it.", timespan.Words(time.Since(run.Began())))
	}
	return verdict
}
