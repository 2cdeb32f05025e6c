package main

import (
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

func TestCheckCommand(t *testing.T) {
	expect(t, command(nil, "check", "--demo"), 1, "Needs attention", "hung Bank Statement Download on RUNNER-04", "next: diagnose_execution")
	expect(t, command(nil, "check", "--demo", "--format", "json"), 1, `"kind": "missed"`)
	expect(t, command(nil, "check", "--since", "soon"), 2, "argument since")

	room := roomtest.Start(t)
	room.AddRuns(roomtest.Run("a", "COMPLETED", time.Hour))
	expect(t, command(room.Env(), "check"), 1, "Unknown", "unseen: devices")
	expect(t, command(room.Env(), "check", "--allow-unseen"), 0, "Unknown")
	room.AddDevices(simulator.Device{ID: 1, Name: "PC-1"})
	expect(t, command(room.Env(), "check"), 0, "Healthy")

	room.SetPermissions("myschedule")
	expect(t, command(room.Env(), "check", "--allow-unseen"), 1, "cannot see other users' runs")
	expect(t, command(room.Env(), "doctor"), 1, "cannot see other users' runs", "run or schedule access")
}
