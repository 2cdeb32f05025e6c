// Package operate starts, stops, pauses and resumes runs, each behind a guard
// that checks the Control Room's live state first.
package operate

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/gate"
)

// Manage asks the device to stop, pause or resume a run. The warning is that of
// a guard that could not decide.
func Manage(ctx context.Context, room *controlroom.Client, writes gate.Writes, id, action string) (warning string, err error) {
	run, err := room.Execution(ctx, id)
	warning, err = writes.Guard(manageObjection(action, run.Status), err)
	if err != nil {
		return "", err
	}
	return warning, room.Manage(ctx, id, action)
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

// Deployer starts bots. Its zero value is ready, and it is safe for concurrent use.
type Deployer struct {
	// mu is held for a whole deployment, as two at once would each find the bot idle.
	mu sync.Mutex
}

// Deployed is a deployment that the Control Room accepted.
type Deployed struct {
	ID string
	// Executions is empty until the Control Room lists them.
	Executions []controlroom.ID
	Warning    string
}

// Deploy starts a bot for each user, unless it is already running.
func (d *Deployer) Deploy(ctx context.Context, room *controlroom.Client, writes gate.Writes, fileID int64, runAs []int64) (out Deployed, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	active, err := room.FirstExecution(ctx, controlroom.Query{Bot: strconv.FormatInt(fileID, 10), Statuses: controlroom.ActiveStatuses()})
	objection := ""
	if active != nil {
		objection = fmt.Sprintf("this bot is already running or waiting to (execution %s, %s); wait for it, or stop it with manage_execution", active.ID, active.Status)
	}
	if out.Warning, err = writes.Guard(objection, err); err != nil {
		return out, err
	}
	if out.ID, err = room.Deploy(ctx, controlroom.Deployment{FileID: fileID, RunAs: runAs}); err != nil {
		return out, fmt.Errorf("deploy bot %d: %w", fileID, err)
	}
	// The deployment stands whether or not its runs can be listed yet.
	_, _ = room.Executions(ctx, controlroom.Query{Deployment: out.ID, Page: controlroom.Page{Limit: len(runAs)}}, func(run controlroom.Execution, _ int) bool {
		if string(run.DeploymentID) == out.ID {
			out.Executions = append(out.Executions, run.ID)
		}
		return true
	})
	return out, nil
}
