// Package operate starts, stops, pauses and resumes runs, each behind a guard
// that checks the Control Room's live state first.
package operate

import (
	"context"
	"fmt"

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
