package tools

import (
	"context"
	"encoding/json"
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
	Verdict string `json:"verdict"`
	// Version is the number of the bot that a deployment runs.
	Version      int              `json:"version,omitempty"`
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
	RunAs   []controlroom.ID           `json:"run_as_user_ids" min:"1" max:"100" type:"string,integer"`
	Label   string                     `json:"label,omitempty" jsonschema:"PRODUCTION; default: the latest version" max:"40"`
	Inputs  map[string]json.RawMessage `json:"inputs,omitempty" jsonschema:"Values by input variable"`
	Pools   []controlroom.ID           `json:"pool_ids,omitempty" max:"100" type:"string,integer"`
	Approve bool                       `json:"approve,omitempty"`
	Confirm string                     `json:"confirm_environment,omitempty"`
}

func (s *Server) mayDeploy(in deployArgs) error {
	const action = "deploying a bot"
	return s.Writes.Check(gate.Confirm(action, "approve", in.Approve), gate.ConfirmValue(action, "confirm_environment", in.Confirm, "prod"))
}

func (s *Server) deployBot(ctx context.Context, in deployArgs) (writeResult, error) {
	request, err := in.request()
	if err != nil {
		return writeResult{}, err
	}
	deployed, err := s.deployer.Deploy(ctx, s.Estate, s.Writes, request)
	if err != nil {
		return writeResult{}, err
	}
	version := "the latest version"
	if request.Labelled {
		version = "the one labelled PRODUCTION"
	}
	if deployed.Version > 0 {
		version = fmt.Sprintf("version %d, %s", deployed.Version, version)
	}
	next := "Follow it with get_execution."
	if deployed.Executions == nil {
		next = "It has no execution yet; give its deployment_id to get_execution, and do not deploy again."
	}
	return writeResult{
		Verdict: fmt.Sprintf("The deployment was accepted, and will run %s. %s", version, next),
		Version: deployed.Version, DeploymentID: deployed.ID, ExecutionIDs: deployed.Executions, Warning: deployed.Warning,
	}, nil
}

func (in deployArgs) request() (operate.Request, error) {
	fileID, fileErr := numericID("file_id", in.FileID)
	runAs, usersErr := numericIDs("run_as_user_ids", in.RunAs)
	pools, poolsErr := numericIDs("pool_ids", in.Pools)
	label := strings.ToUpper(strings.TrimSpace(in.Label))
	var labelErr error
	if label != "" && label != "LATEST" && label != controlroom.Production {
		labelErr = errors.New("argument label: want PRODUCTION, the only label; leave it out for the latest version")
	}
	request := operate.Request{FileID: fileID, RunAs: runAs, Pools: pools, Labelled: label == controlroom.Production, Inputs: in.Inputs}
	return request, errors.Join(fileErr, usersErr, poolsErr, labelErr)
}

func numericIDs(argument string, texts []controlroom.ID) (ids []int64, err error) {
	for i, text := range texts {
		id, bad := numericID(fmt.Sprintf("%s[%d]", argument, i), string(text))
		ids = append(ids, id)
		err = errors.Join(err, bad)
	}
	return ids, err
}

func numericID(argument, text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || id <= 0 {
		return 0, fmt.Errorf("argument %s: want a numeric id, as get_execution gives", argument)
	}
	return id, nil
}
