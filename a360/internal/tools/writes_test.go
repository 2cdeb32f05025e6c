package tools

import (
	"maps"
	"net/http"
	"sync"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/shared/gate"
)

var allowed = gate.Writes{Allowed: true}

func deployment(changes args) args {
	all := args{"file_id": "101", "run_as_user_ids": []any{"21", 22}, "approve": true, "confirm_environment": "prod"}
	maps.Copy(all, changes)
	return all
}

func management(action string) args {
	return args{"execution_id": "live", "action": action, "approve": true}
}

func writableRoom(t *testing.T) *roomtest.Room {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	room.AddRuns(roomtest.Run("live", "UPDATE", time.Minute))
	return room
}

func TestBlockedWritesMakeNoRequest(t *testing.T) {
	room := writableRoom(t)
	off, on := connect(t, room), connectWith(t, room, allowed)
	off.Fails("deploy_bot", deployment(nil), "A360_ALLOW_WRITES")
	off.Fails("manage_execution", management("stop"), "A360_ALLOW_WRITES")
	on.Fails("manage_execution", args{"execution_id": "live", "action": "stop"}, "approve=true")
	on.Fails("manage_execution", management("delete"), "argument action")
	on.Fails("manage_execution", management(""), "argument action")
	on.Fails("deploy_bot", deployment(args{"approve": false}), "approve=true")
	on.Fails("deploy_bot", deployment(args{"confirm_environment": "test"}), `confirm_environment="prod"`)
	on.Fails("deploy_bot", deployment(args{"file_id": "Invoice", "run_as_user_ids": []any{1, "sam"}}), "file_id", "run_as_user_ids[1]")
	on.Fails("deploy_bot", deployment(args{"run_as_user_ids": []any{}}), "run_as_user_ids")
	equal(t, "requests", room.Requests(""), 0)
}

func TestManageExecution(t *testing.T) {
	room := writableRoom(t)
	c := connectWith(t, room, allowed)
	c.Fails("manage_execution", management("resume"), "not paused")
	for _, step := range [][2]string{{"pause", "is paused"}, {"resume", "is running"}, {"stop", "was stopped"}} {
		c.Text("manage_execution", management(step[0]))
		wantText(t, c.Text("get_execution", args{"execution_id": "live"}), step[1])
	}
	c.Fails("manage_execution", management("stop"), "already ended")
	equal(t, "writes", room.Requests("/manage"), 3)

	room.AddRuns(roomtest.Run("live", "QUEUED", time.Minute))
	c.Fails("manage_execution", management("pause"), "did not pause", "not in a state")
	room.Answer(http.StatusOK, `{"manage_action_errors":[{"execution_id":"live","error_response":"device offline"}]}`, "/manage")
	c.Fails("manage_execution", management("stop"), "device offline")
}

func TestDeployBotStartsItOnce(t *testing.T) {
	room := writableRoom(t)
	c := connectWith(t, room, allowed)
	var (
		calls    sync.WaitGroup
		accepted = make(chan writeResult, 4)
	)
	for range cap(accepted) {
		calls.Go(func() {
			var result writeResult
			if err := c.CallInto(t.Context(), "deploy_bot", deployment(nil), &result); err != nil {
				roomtest.WantError(t, err, "already running", "manage_execution")
			} else {
				accepted <- result
			}
		})
	}
	calls.Wait()
	if len(accepted) != 1 || room.Requests("/deploy") != 1 {
		t.Fatalf("%d calls were accepted, with %d requests", len(accepted), room.Requests("/deploy"))
	}
	equal(t, "executions", len((<-accepted).ExecutionIDs), 2)
}

func TestGuardThatCannotDecide(t *testing.T) {
	room := writableRoom(t)
	room.Answer(http.StatusForbidden, "", "/activity/list", "/execution/live")
	closed := connectWith(t, room, gate.Writes{Allowed: true, FailClosed: true})
	closed.Fails("deploy_bot", deployment(nil), "fail closed", "View my activity")
	closed.Fails("manage_execution", management("stop"), "fail closed")
	equal(t, "writes", room.Requests("/deploy")+room.Requests("/manage"), 0)

	open := connectWith(t, room, allowed)
	wantText(t, open.Text("deploy_bot", deployment(nil)), "deployment_id", "fail open")
	wantText(t, open.Text("manage_execution", management("stop")), "was sent", "fail open")
}

func TestWritesAreNeverRepeated(t *testing.T) {
	for status, want := range map[int]string{503: "may have taken effect", 429: "busy", 401: "try again", 404: "gone"} {
		room := writableRoom(t)
		room.Answer(status, `{"code":"x.y","message":"gone"}`, "/deploy", "/manage")
		c := connectWith(t, room, allowed)
		c.Fails("deploy_bot", deployment(nil), want)
		c.Fails("manage_execution", management("stop"), want)
		equal(t, http.StatusText(status), []int{room.Requests("/deploy"), room.Requests("/manage")}, []int{1, 1})
	}
}
