package tools

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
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
	run, err := s.Estate.Room.Execution(ctx, id)
	if out.Warning, err = s.Writes.Guard(manageObjection(in.Action, run.Status), err); err != nil {
		return out, err
	}
	if err := s.Estate.Room.Manage(ctx, id, in.Action); err != nil {
		return out, err
	}
	out.Verdict = fmt.Sprintf("The request to %s was sent to the device; get_execution shows when it has taken effect.", in.Action)
	return out, nil
}

func manageObjection(action string, status controlroom.Status) string {
	switch {
	case status.Finished():
		return fmt.Sprintf("the run has already ended (%s), so there is nothing to %s; find a live one with list_executions status=active", status, action)
	case action == "pause" && status == controlroom.Paused:
		return "the run is already paused; resume or stop it"
	case action == "resume" && status.Active() && status != controlroom.Paused:
		return fmt.Sprintf("the run is not paused (%s); leave it, or pause or stop it", status)
	}
	return ""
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

	// Two calls at once would each find the bot idle.
	s.deploying.Lock()
	defer s.deploying.Unlock()
	room := s.Estate.Room
	active, err := room.FirstExecution(ctx, controlroom.Query{Bot: strconv.FormatInt(fileID, 10), Statuses: controlroom.ActiveStatuses()})
	objection := ""
	if active != nil {
		objection = fmt.Sprintf("this bot is already running or waiting to (execution %s, %s); wait for it, or stop it with manage_execution", active.ID, active.Status)
	}
	if out.Warning, err = s.Writes.Guard(objection, err); err != nil {
		return out, err
	}
	if out.DeploymentID, err = room.Deploy(ctx, fileID, runAs); err != nil {
		return out, fmt.Errorf("deploy bot %d: %w", fileID, err)
	}
	// The deployment stands whether or not its runs can be listed yet.
	_, _ = room.Executions(ctx, controlroom.Query{Deployment: out.DeploymentID, Page: controlroom.Page{Limit: len(runAs)}}, func(run controlroom.Execution, _ int) bool {
		if string(run.DeploymentID) == out.DeploymentID {
			out.ExecutionIDs = append(out.ExecutionIDs, run.ID)
		}
		return true
	})
	if out.Verdict = "The deployment was accepted; follow it with get_execution."; out.ExecutionIDs == nil {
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
