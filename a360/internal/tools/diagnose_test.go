package tools

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// saved is a bot that was last saved some time ago. Bot 1 is Main, and any other is Child.
func saved(id, outline string, age time.Duration) simulator.Bot {
	name := "Child"
	if id == "1" {
		name = "Main"
	}
	return simulator.Bot{ID: id, Path: bottest.Folder + name, Content: bottest.JSON(outline), Modified: roomtest.Ago(age)}
}

func failedAt(id, where string, age time.Duration) simulator.Run {
	run := roomtest.Run(id, "RUN_FAILED", age)
	run.Message = "The file 'C:\\in\\" + id + ".txt' was not found.\nLocation: " + where
	return run
}

func diagnosed(c *mcptest.Client, id string) (d diagnosis, place string) {
	c.JSON("diagnose_execution", args{"execution_id": id}, &d)
	return d, fmt.Sprintf("%s:%d %s %s", d.Bot, d.Line, d.Action, d.Confidence)
}

func TestDiagnosisOutlivesTheControlRoom(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "TaskBot/runTask calls=Child", 200*roomtest.Day), saved("2", "Delay/delay\nFile/deleteFiles", 200*roomtest.Day))
	room.AddRuns(failedAt("old", "Main (line 1) > Child (line 2)", 100*roomtest.Day))
	c := connect(t, room)
	first, place := diagnosed(c, "old")
	equal(t, "place", place, "Child:2 File/deleteFiles high")

	requests := room.Requests("")
	diagnosed(c, "old")
	equal(t, "requests for a second diagnosis", room.Requests(""), requests)

	_ = room.Close()
	later, _ := diagnosed(connect(t, room), "old")
	equal(t, "verdict", later.Verdict, first.Verdict)
	equal(t, "original_expired", later.Expired, true)
}

func TestUnfinishedRunIsNotFrozen(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "File/deleteFiles", roomtest.Day))
	c := connect(t, room)
	room.AddRuns(roomtest.Run("a", "UPDATE", time.Hour))
	equal(t, "reply", c.Text("diagnose_execution", args{"execution_id": "a"}), `{"verdict":"Main is running (UPDATE): there is no failure to diagnose."}`)
	room.AddRuns(roomtest.Run("a", "UNKNOWN", time.Hour))
	wantText(t, c.Text("diagnose_execution", args{"execution_id": "a"}), "lost contact")
	room.AddRuns(failedAt("a", "Main (line 1)", time.Hour))
	_, place := diagnosed(c, "a")
	equal(t, "place", place, "Main:1 File/deleteFiles high")
}

func TestUnreadableBotIsTriedAgain(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "File/deleteFiles", roomtest.Day))
	room.AddRuns(failedAt("a", "Main (line 1)", time.Hour))
	c := connect(t, room)
	for body, cause := range map[string]string{`{"nodes":[{`: "truncated", "plain words": "not valid JSON", strings.Repeat("[", 20_000): "too deep"} {
		room.Answer(http.StatusOK, body, "/content")
		c.Fails("get_bot_actions", args{"file_id": "1"}, cause)
		d, place := diagnosed(c, "a")
		equal(t, "place", place, "Main:1  low")
		wantText(t, d.ConfidenceReason, cause)
	}
	room.Intercept(nil)
	_, place := diagnosed(c, "a")
	equal(t, "place", place, "Main:1 File/deleteFiles high")
}

func TestDiagnosisUsesTheVersionThatRan(t *testing.T) {
	room := roomtest.Start(t)
	room.AddRuns(roomtest.Run("good", "COMPLETED", 8*time.Hour), failedAt("bad", "Main (line 1)", 4*time.Hour), failedAt("unseen", "Main (line 1)", 20*time.Hour))
	c := connect(t, room)
	for _, version := range []simulator.Bot{
		saved("1", "@a File/deleteFiles filePath=file:///C:/good.txt", 10*time.Hour),
		saved("1", "@a File/deleteFiles filePath=file:///C:/bad.txt", 6*time.Hour),
		saved("1", "Delay/delay\n@a File/deleteFiles filePath=file:///C:/bad.txt", 2*time.Hour),
	} {
		room.AddBots(version)
		c.Text("get_bot_actions", args{"file_id": "1"})
	}
	d, place := diagnosed(c, "bad")
	equal(t, "place", place, "Main:1 File/deleteFiles high")
	wantText(t, fmt.Sprint(d.Changed, d.Notes), "This line was changed since the last good run", "C:/good.txt", "now line 2")

	d, _ = diagnosed(c, "unseen")
	wantText(t, d.Confidence+" "+d.ConfidenceReason, "low Main changed after the run")

	wantText(t, c.Text("diff_bot", args{"file_id": "1"}), "differs from version 2", "in 1 action,", `"change":"added"`)
	wantText(t, c.Text("diff_bot", args{"file_id": "1", "execution_id": "good"}), "differs from version 1", "in 2 actions")
	wantText(t, c.Text("diff_bot", args{"file_id": "1", "version": 3}), "the same actions")
	c.Fails("diff_bot", args{"file_id": "1", "version": 4}, "3 versions")
	c.Fails("diff_bot", args{"file_id": "1", "execution_id": "unseen"}, "no version of this bot from before")
}
