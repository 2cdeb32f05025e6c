package tools

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

// These tests hold the replies of a Control Room that once gave a confident wrong answer.

func triaged(c *mcptest.Client) (got triage) {
	c.JSON("triage_failures", args{}, &got)
	return got
}

func TestFailuresBelongToTheirEnd(t *testing.T) {
	for _, byStartOnly := range []bool{false, true} {
		room := roomtest.Start(t)
		long := failedAt("long", "Main (line 1)", 26*time.Hour)
		long.End = roomtest.Ago(time.Hour)
		room.AddRuns(long, failedAt("old", "Main (line 1)", 30*time.Hour), roomtest.Run("good", "COMPLETED", time.Hour),
			simulator.Run{ID: "undeployed", FileID: "1", Status: "DEPLOY_FAILED", Created: roomtest.Ago(2 * time.Hour)},
			simulator.Run{ID: "long ago", FileID: "1", Status: "DEPLOY_FAILED", Created: roomtest.Ago(3 * roomtest.Day)},
			simulator.Run{ID: "queued", FileID: "1", Status: "QUEUED", Created: roomtest.Ago(3 * time.Hour)})
		if byStartOnly {
			room.FilterRunsByStartOnly()
		}
		c := connect(t, room)
		for range 2 {
			wantText(t, triaged(c).Verdict, "2 of 4 runs failed")
			ids, _ := listIDs(c, args{"status": "failed", "since": "24h"})
			equal(t, "failed", ids, "long undeployed")
			copyToArchive(t, room)
		}
		ids, list := listIDs(connect(t, room), args{"since": "24h", "offset": 1, "limit": 1})
		equal(t, "second page", fmt.Sprint(ids, " of ", *list.Total), "undeployed of 3")
	}
}

func TestProcessStepsCountAndEditorRunsStandApart(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "File/deleteFiles", roomtest.Day))
	for _, activity := range []string{"TASK_BOT", "TASK_API", "BLM_EXPORT"} {
		run := failedAt(activity, "Main (line 1)", time.Hour)
		run.Activity = activity
		room.AddRuns(run)
	}
	copied, err := room.Estate().Copy(t.Context(), func(string, int) {})
	equal(t, "bots archived, and error", fmt.Sprint(copied.Versions, err), "1 <nil>")
	for _, initiation := range []string{"CREATOR", "DEBUG", "RECORDER"} {
		run := failedAt(initiation, "Main (line 1)", time.Hour)
		run.Initiation = initiation
		room.AddRuns(run)
	}
	got := triaged(connect(t, room))
	equal(t, "failures, runs and editor runs", []int{got.Failures, got.Runs, got.Editor}, []int{2, 2, 3})
}

func TestListThatEndsEarlyIsPartial(t *testing.T) {
	room := roomtest.Start(t)
	for i := range 30 {
		room.AddRuns(failedAt(strconv.Itoa(i), "Main (line 1)", time.Duration(i+2)*time.Minute))
	}
	for _, c := range []struct {
		sent, runs int
		archive    bool
	}{{sent: 10, runs: 10}, {sent: 0, runs: 0}, {sent: 0, runs: 30, archive: true}} {
		if c.archive {
			room.CutRunLists(30)
			copyToArchive(t, room)
		}
		room.CutRunLists(c.sent)
		got := triaged(connect(t, room))
		equal(t, "runs", got.Runs, c.runs)
		wantText(t, got.Verdict+got.Partial, "Only part was read", "ended early")
	}
}

func TestPrivateCopyIsNotDiagnosed(t *testing.T) {
	room := roomtest.Start(t)
	private := saved("15", "Delay/delay", roomtest.Day)
	private.Private = true
	room.AddBots(saved("1", "TaskBot/runTask calls=Child", roomtest.Day), private, saved("20", "File/deleteFiles", roomtest.Day))
	room.AddRuns(failedAt("a", "Main (line 1) > Child (line 1)", time.Hour), failedAt("b", "Main (line 1) > Child (line 1)", time.Hour))
	for _, id := range []string{"a", "b"} {
		d, place := diagnosed(connect(t, room), id)
		equal(t, "place", d.FileID+" "+place, "20 Child:1 File/deleteFiles high")
		room.Answer(http.StatusForbidden, "", "/dependencies")
	}
}

// labelledRoom has a run of version 3 of a bot. publish makes version 5 the latest.
func labelledRoom(t *testing.T) (room *roomtest.Room, publish func()) {
	room = roomtest.Start(t)
	main := saved("1", "File/deleteFiles", 9*roomtest.Day)
	main.Earlier, main.Production = [][]byte{nil, nil}, 3
	room.AddBots(main)
	run := failedAt("a", "Main (line 1)", time.Hour)
	run.Label = "PRODUCTION"
	room.AddRuns(run)
	return room, func() {
		main.Earlier = append(main.Earlier, main.Content, nil)
		main.Content, main.Modified = bottest.JSON("Folder/createFolder"), roomtest.Ago(2*roomtest.Day)
		room.AddBots(main)
	}
}

func TestLabelledRunIsDiagnosedFromTheArchive(t *testing.T) {
	room, publish := labelledRoom(t)
	copyToArchive(t, room)
	publish()
	d, place := diagnosed(connect(t, room), "a")
	equal(t, "place and version", fmt.Sprint(place, " ", d.Version), "Main:1 File/deleteFiles high 3")
}

func TestLabelledRunIsExportedOnlyWhenAllowed(t *testing.T) {
	room, publish := labelledRoom(t)
	publish()
	d, place := diagnosed(connect(t, room), "a")
	equal(t, "place", place, "Main:1 Folder/createFolder low")
	wantText(t, d.ConfidenceReason, "version 3", "version 5", "A360_EXPORT_VERSIONS")
	equal(t, "exports", room.Requests("/export/version"), 0)

	exporting := func() *mcptest.Client {
		s := &Server{Estate: room.Estate()}
		s.Estate.ExportVersions = true
		return mcptest.Connect(t, &tool.Server{Tools: s.Package("ops")})
	}
	room.Answer(http.StatusForbidden, "", "/export/version")
	refused := exporting()
	wantText(t, refused.Text("triage_failures", args{}), "low confidence")
	refused.Text("diagnose_execution", args{"execution_id": "a"})
	equal(t, "exports after a refusal", room.Requests("/export/version"), 1)

	room.Intercept(nil)
	_, place = diagnosed(exporting(), "a")
	equal(t, "place", place, "Main:1 File/deleteFiles high")
	wantText(t, exporting().Text("triage_failures", args{}), "File/deleteFiles")
	equal(t, "exports", room.Requests("/export/version"), 2)
}

func TestDiagnosisOfARunThatHangs(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "Delay/delay\nMessageBox/messageBox", 30*roomtest.Day))
	for day := range 6 {
		room.AddRuns(roomtest.Run(strconv.Itoa(day), "COMPLETED", time.Duration(day+1)*roomtest.Day))
	}
	c := connect(t, room)
	for age, want := range map[time.Duration]string{
		10 * time.Hour:  `"Main hangs at line 2 (MessageBox/messageBox): it has run for 10 h; usually 1 min."`,
		2 * time.Minute: "usually 1 min: there is no failure",
	} {
		room.AddRuns(simulator.Run{ID: "live", FileID: "1", FileName: "Main", Status: "UPDATE", Start: roomtest.Ago(age), Line: 2, Command: "messageBox"})
		wantText(t, c.Text("diagnose_execution", args{"execution_id": "live"}), want)
	}
}

func TestWrongKeyIsNotTriedOnEveryCall(t *testing.T) {
	room := roomtest.Start(t)
	room.Config.APIKey = "expired"
	c := connect(t, room)
	c.Fails("list_executions", args{}, "login failed")
	c.Fails("check_health", args{}, "login failed", "no login is tried for")
	c.Fails("triage_failures", args{}, "A360_API_KEY")
	equal(t, "logins", room.Requests("/authentication"), 1)
}

func TestDeploymentThatIsNotListedYetIsNotRepeated(t *testing.T) {
	room := writableRoom(t)
	catchUp := room.LagListing()
	var first writeResult
	connectWith(t, room, allowed).JSON("deploy_bot", deployment(nil), &first)
	restarted := connectWith(t, room, allowed)
	for range 2 {
		restarted.Fails("deploy_bot", deployment(nil), "already deployed", first.DeploymentID)
	}
	restarted.Fails("get_execution", args{"execution_id": first.DeploymentID}, "no run of it yet")
	equal(t, "deployments", room.Requests("/deploy"), 1)

	catchUp()
	wantText(t, restarted.Text("get_execution", args{"execution_id": first.DeploymentID}), "waiting to start")
	for _, user := range []string{"_21", "_22"} {
		restarted.Text("manage_execution", args{"execution_id": first.DeploymentID + user, "action": "stop", "approve": true})
	}
	room.Answer(http.StatusBadRequest, "", "/deploy")
	restarted.Fails("deploy_bot", deployment(nil), "HTTP 400")
	room.Answer(http.StatusGatewayTimeout, "", "/deploy")
	restarted.Fails("deploy_bot", deployment(nil), "may have taken effect")
	restarted.Fails("deploy_bot", deployment(nil), "got no answer")
	equal(t, "deployments", room.Requests("/deploy"), 3)
}

func TestDeploySaysWhichVersionRuns(t *testing.T) {
	room := roomtest.Start(t)
	ahead := saved("1", "Delay/delay", roomtest.Day)
	ahead.Earlier, ahead.Production = make([][]byte, 4), 3
	room.AddBots(ahead, saved("2", "Delay/delay\nvar sName input\nvar nRows NUMBER input\nvar dExtra DICTIONARY input\nvar sOwn", roomtest.Day))
	var sent string
	room.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if strings.HasSuffix(req.URL.Path, "/deploy") {
			body, _ := io.ReadAll(req.Body)
			sent, req.Body = string(body), io.NopCloser(bytes.NewReader(body))
		}
		return false
	})
	c := connectWith(t, room, allowed)
	c.Fails("deploy_bot", deployment(args{"file_id": "1"}), "version 5", "version 3", "label=PRODUCTION")
	c.Fails("deploy_bot", deployment(args{"file_id": "1", "label": "beta"}), "argument label")
	c.Fails("deploy_bot", deployment(args{"file_id": "2", "label": "PRODUCTION"}), "no version of this bot is labelled")
	c.Fails("deploy_bot", deployment(args{"file_id": "2", "inputs": args{"sOwn": "x"}}), "inputs.sOwn", "it takes sName, nRows")
	c.Fails("deploy_bot", deployment(args{"file_id": "2", "inputs": args{"nRows": "many"}}), "inputs.nRows", "number")
	equal(t, "deployments", room.Requests("/deploy"), 0)

	wantText(t, c.Text("deploy_bot", deployment(args{"file_id": "1", "label": "production", "pool_ids": []any{7}})), "will run version 3, the one labelled")
	equal(t, "request", sent, `{"botId":1,"botLabel":"PRODUCTION","unattendedRequest":{"runAsUserIds":[21,22],"poolIds":[7],"deviceUsageType":"RUN_ON_POOL_DEVICES"}}`)
	inputs := args{"sname": 42, "nRows": "12", "dExtra": args{"dry": true}}
	wantText(t, c.Text("deploy_bot", deployment(args{"file_id": "2", "inputs": inputs})), "will run version 1, the latest")
	wantText(t, sent, `"sName":{"type":"STRING","string":"42"}`, `"nRows":{"type":"NUMBER","number":"12"}`, `[{"key":"dry","value":{"type":"BOOLEAN","boolean":true}}]`)
}
