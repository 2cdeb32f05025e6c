package tools

import (
	"cmp"
	"context"
	"fmt"

	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/investigate"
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
		return noFailure{fmt.Sprintf("%s %s (%s): there is no failure to diagnose.", cmp.Or(run.FileName, "The run"), run.Status.Outcome(), run.Status)}, nil
	}
	d, err := investigate.Run(ctx, s.Estate, run.Execution)
	if err != nil {
		return nil, err
	}
	return diagnosis{d, run.Expired}, nil
}
