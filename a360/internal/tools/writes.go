package tools

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/operate"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/tool"
)

func (s *Server) writeTools() []tool.Tool {
	return []tool.Tool{
		tool.Write("manage_execution", "Stop, pause or resume a run. Ask the user first.", s.mayManage, s.manageExecution).WithTimeout(longJob),
		tool.Write("deploy_bot", "Run a bot unattended. Ask the user first.", s.mayDeploy, s.deployBot).WithTimeout(longJob),
	}
}

type manageArgs struct {
	executionArgs
	Action  string `json:"action" enum:"stop,pause,resume" min:"1"`
	Approve bool   `json:"approve,omitempty"`
}

type writeResult struct {
	Verdict      string           `json:"verdict"`
	DeploymentID string           `json:"deployment_id,omitempty"`
	ExecutionIDs []controlroom.ID `json:"execution_ids,omitempty"`
	Warning      string           `json:"warning,omitempty"`
}

func (s *Server) mayManage(in manageArgs) error {
	return s.Writes.Check(gate.Confirm("a run's "+in.Action, "approve", in.Approve))
}

func (s *Server) manageExecution(ctx context.Context, in manageArgs) (out writeResult, err error) {
	id, err := requireID("execution_id", in.ID, "list_executions")
	if err != nil {
		return out, err
	}
	if out.Warning, err = operate.Manage(ctx, s.Estate.Room, s.Writes, id, in.Action); err != nil {
		return out, err
	}
	out.Verdict = fmt.Sprintf("The request to %s was sent to the device; get_execution shows when it has taken effect.", in.Action)
	return out, nil
}

type deployArgs struct {
	FileID string `json:"file_id"`
	// RunAs takes strings and numbers, as the Control Room shows ids both ways.
	RunAs   []controlroom.ID `json:"run_as_user_ids" min:"1" max:"100" type:"string,integer"`
	Approve bool             `json:"approve,omitempty"`
	Confirm string           `json:"confirm_environment,omitempty"`
}

func (s *Server) mayDeploy(in deployArgs) error {
	const action = "deploying a bot"
	return s.Writes.Check(gate.Confirm(action, "approve", in.Approve), gate.ConfirmValue(action, "confirm_environment", in.Confirm, "prod"))
}

func (s *Server) deployBot(ctx context.Context, in deployArgs) (out writeResult, err error) {
	fileID, err := numericID("file_id", in.FileID)
	runAs := make([]int64, len(in.RunAs))
	for i, id := range in.RunAs {
		var bad error
		runAs[i], bad = numericID(fmt.Sprintf("run_as_user_ids[%d]", i), string(id))
		err = errors.Join(err, bad)
	}
	if err != nil {
		return out, err
	}

	deployed, err := s.deployer.Deploy(ctx, s.Estate.Room, s.Writes, fileID, runAs)
	if err != nil {
		return out, err
	}
	out = writeResult{DeploymentID: deployed.ID, ExecutionIDs: deployed.Executions, Warning: deployed.Warning}
	out.Verdict = "The deployment was accepted; follow it with get_execution."
	if out.ExecutionIDs == nil {
		out.Verdict = fmt.Sprintf("The deployment was accepted, and has no execution yet; look for it with list_executions bot=%d.", fileID)
	}
	return out, nil
}

func numericID(argument, text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || id <= 0 {
		return 0, fmt.Errorf("argument %s: want a numeric id, as get_execution gives", argument)
	}
	return id, nil
}
