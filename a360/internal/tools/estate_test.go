package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// offline serves the tools with no Control Room set.
func offline(t *testing.T) *mcptest.Client {
	room := roomtest.Start(t)
	room.Config = controlroom.Config{}
	return connect(t, room)
}

func TestFindBotsInAControlRoom(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "TaskBot/runTask calls=Child\nTaskBot/runTask calls=$sWhich$", time.Hour), saved("2", "Excel_MS/SetCell\npackage Excel_MS 5.1", time.Hour))
	room.AddSchedules(simulator.Schedule{ID: 1, Name: "Nightly", FileID: "1"}, simulator.Schedule{ID: 2, Name: "Old", FileID: "1", Status: "INACTIVE"})
	c := connect(t, room)
	var found foundBots
	c.JSON("find_bots", args{"kind": "package", "query": "excel"}, &found)
	equal(t, "total", found.Total, 1)
	equal(t, "versions", found.Versions, map[string]int{"Excel_MS 5.1": 1})
	equal(t, "hit", found.Hits[0], hitRow{Bot: "Child", Line: 1, Match: "Excel_MS 5.1", EntryBots: []string{"Main"}, Schedules: []string{"Nightly", "Old (inactive)"}, FileID: "2"})
	wantText(t, c.Text("find_bots", args{"kind": "sub_bot", "query": "Other"}), "0 of 2 bots matched, but the answer is unknown for 1 line", "$sWhich$")
	wantText(t, c.Text("get_bot_actions", args{"bot": "child"}), `"packages":["Excel_MS 5.1"]`, "json_path")
	offline(t).Fails("find_bots", args{}, "A360_CONTROL_ROOM_URL", "give path")
}

func TestFindBotsPagesThroughEveryHit(t *testing.T) {
	root := bottest.GitFolder(t, "A", strings.Repeat("Delay/delay\n", 130), "B", strings.Repeat("Delay/delay\n", 120))
	c := offline(t)
	seen := map[string]bool{}
	for page := (foundBots{More: "at first"}); page.More != ""; {
		page = foundBots{}
		c.JSON("find_bots", args{"path": root, "kind": "action", "query": "delay", "offset": len(seen)}, &page)
		equal(t, "total", page.Total, 2)
		for _, hit := range page.Hits {
			seen[fmt.Sprint(hit.Bot, hit.Line)] = true
		}
	}
	equal(t, "hits", len(seen), 250)
}

func TestBotActionsFromDisk(t *testing.T) {
	root := bottest.GitFolder(t, "Child", "Delay/delay", "Main", `
		Comment/Comment comment=Posts invoices
		Database/sqlQuery query=SELECT total FROM ledger
		Database/connect connectionURL=Server=db;Pwd=swordfish
		TaskBot/runTask calls=Child
		var region input`)
	c := offline(t)
	brief := c.Text("get_bot_actions", args{"path": root, "bot": "main"})
	wantText(t, brief, `{"bot":"Main","inputs":["region STRING"],"sub_bots":["Automation Anywhere/Bots/Child"]`, "taskbot=Child()")
	equal(t, "the default shows free text", strings.Contains(brief, "Posts") || strings.Contains(brief, "SELECT"), false)
	wantText(t, c.Text("get_bot_actions", args{"path": root, "bot": "Main", "detail": "full"}), "Posts invoices", "SELECT total FROM ledger", "Server=db;Pwd=…")
	wantText(t, c.Text("get_bot_actions", args{"path": filepath.Join(root, bottest.Folder, "bot_Main", "content.json")}), `"bot":"Main"`)
	c.Fails("get_bot_actions", args{"path": root}, "2 bots fit", "Child")
	c.Fails("get_bot_actions", args{"path": root, "bot": "Other"}, "find_bots")
	c.Fails("get_bot_actions", args{"path": root, "bot": "Main", "detail": "most"}, "want full")
}

func TestUIActionsNameTheirElementAndWindow(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	wantText(t, connect(t, room).Text("get_bot_actions", args{"file_id": "103"}), `HTML BUTTON \"submit\" in \"New order - Supplier Portal\"`)
	root := bottest.Export(t, bottest.CorpusBots(t))
	wantText(t, offline(t).Text("get_bot_actions", args{"path": root, "bot": "제품검색하기"}), `HTML TEXTBOX \"query\" in $window-2$ \"네이버쇼핑`)
}

func TestDiffOfPaths(t *testing.T) {
	const main = "TaskBot/runTask calls=Child\npackage TaskBot 1"
	old := bottest.GitFolder(t, "Main", main, "Child", "@a Database/sqlQuery query=SELECT 1\npackage Database 1")
	now := bottest.GitFolder(t, "Main", main, "Child", "@a Database/sqlQuery query=SELECT $missing$\npackage Database 2")
	c := offline(t)
	wantText(t, c.Text("diff_bot", args{"old_path": old, "path": now}),
		"1 bot changed, 1 bot unchanged. New findings: 1 error", `"callers":["Main line 1"]`, "undefined-variable", `"before":"query=SELECT 1"`, `"of":"package"`)
	c.Fails("diff_bot", args{"path": now}, "old_path")
}

// The message alone must lead to the diagnosis that the whole run gives.
func TestAPastedMessageIsDiagnosedAsItsRunIs(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	c := connect(t, room)
	var failures executionList
	c.JSON("list_executions", args{"status": "failed"}, &failures)
	compared := 0
	for _, row := range failures.Executions {
		run, err := room.Estate().Execution(t.Context(), string(row.ID))
		if err != nil || !strings.Contains(run.Message, "at line") {
			continue
		}
		var want diagnose.Diagnosis
		c.JSON("diagnose_execution", args{"execution_id": row.ID}, &want)
		quoted, _ := json.Marshal(run.Message)
		for _, message := range []string{run.Message, strings.ReplaceAll(run.Message, "\n", "\r\n"), strings.Join(strings.Fields(run.Message), " "), string(quoted)} {
			arguments := args{"message": message}
			if !strings.Contains(message, "Location:") {
				arguments["bot"] = run.FileName
			}
			var got diagnose.Diagnosis
			c.JSON("diagnose_error", arguments, &got)
			facts := func(d diagnose.Diagnosis) []any {
				return []any{d.Verdict, d.Kind, d.Fix, d.Context, d.CallChain, d.Missing, d.Variables}
			}
			equal(t, message, facts(got), facts(want))
			compared++
		}
	}
	equal(t, "messages were compared", compared > 30, true)
}

func TestDiagnoseErrorWorksOutTheBot(t *testing.T) {
	root := bottest.GitFolder(t,
		"Config", "Delay/delay\nExcel_MS/OpenSpreadsheet filePath=file:///D:/config.xlsx",
		"Load Rates", "Delay/delay\nExcel_MS/OpenSpreadsheet filePath=file:///D:/rates.xlsx",
		"Main", "TaskBot/runTask calls=$sWhich$\nDelay/delay\nErrorHandler/throw message=Config is not up to date",
		"EU/Post", "TaskBot/runTask calls=Load Rates", "US/Post", "TaskBot/runTask calls=Config")
	c := offline(t)
	for message, want := range map[string][]string{
		`There was a problem at line 2` + "\n" + `The file 'D:\rates.xlsx' was not found.`: {"Load Rates failed at line 2", `"entry_bots":["Automation Anywhere/Bots/EU/Post"]`},
		"There was a problem at line 2\nThe file was not found.":                           {"2 of 5 bots fit", `"kind":"file_missing"`},
		"Config is not up to date": {"Main failed at line 3"},
		"2026-03-01 08:00:01 ERROR [Config] line 2: The file was not found.": {"Config failed at line 2"},
		"Not found.\nLocation: Post (line 1) > Config (line 2)":              {"Config failed at line 2", `{"bot":"Post","line":1}`},
		"Not found.\nLocation: Main (line 1) > Load Rates (line 2)":          {"Load Rates failed at line 2", `{"bot":"Main","line":1}`},
		"Not found.\nLocation: Post (line 1)":                                {"2 of 5 bots fit", "EU/Post", "US/Post"},
		"There was a problem at line 3\nLocation: Payroll (line 3)":          {"names a bot that is not among the 5 bots"},
		`The file 'D:\config.xlsx' was not found.`:                           {"Config failed at line 2", `"confidence":"low"`, "gives no line"},
		"Something broke": {"Nothing in the message points"},
	} {
		wantText(t, c.Text("diagnose_error", args{"path": root, "message": message}), want...)
	}
	wantText(t, c.Text("diagnose_error", args{"message": "The file was not found."}), "give path", "file_missing")
}

const botWithSecrets = `
	Database/connect connectionURL=Server=db;Pwd=swordfish
	Email/emailConnect password=Winter2031
	ErrorHandler/throw message=The ledger refused swordfish today
	Excel_MS/OpenSpreadsheet filePath=file:///D:/swordfish/a.xlsx`

func TestDiagnoseErrorTreatsARightGuessAsAWrongOne(t *testing.T) {
	root := bottest.GitFolder(t, "Main", botWithSecrets, "Other", "Delay/delay")
	c := offline(t)
	for _, message := range []string{
		"There was a problem at line 2\nRefused GUESS",
		"The ledger refused GUESS today",
		`The file 'D:\GUESS\a.xlsx' was not found.`,
	} {
		for right, wrong := range map[string]string{"swordfish": "porcupine", "Winter2031": "Summer2032"} {
			reply := func(guess string) string {
				text := c.Text("diagnose_error", args{"path": root, "message": strings.ReplaceAll(message, "GUESS", guess)})
				return strings.ReplaceAll(text, guess, "GUESS")
			}
			equal(t, message, reply(right), reply(wrong))
		}
	}
	wantText(t, c.Text("diagnose_error", args{"path": root, "message": "There was a problem at line 2\nRefused Winter2031"}), `"reason":"Refused …"`)
}

func TestASecretThatProseRepeatsIsNotShown(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", botWithSecrets, time.Hour))
	wantText(t, connect(t, room).Text("get_bot_actions", args{"file_id": "1"}), "The ledger refused … today")

	set, err := bot.Load(bottest.GitFolder(t, "Main", botWithSecrets))
	if err != nil {
		t.Fatal(err)
	}
	run := controlroom.Execution{Status: controlroom.RunFailed, FileName: "Main", Message: "There was a problem at line 2"}
	wantText(t, fmt.Sprint(diagnose.Diagnose(run, set).Context), "The ledger refused … today")
}

func TestDiagnoseErrorOnARealFailure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bot.json")
	if err := os.WriteFile(path, bottest.Corpus(t, "run_fails_line12.json"), 0o600); err != nil {
		t.Fatal(err)
	}
	const message = "There was a problem at line 12\nThe file path is not found: 'C:\\RosettaTest\\log.txt'.\nLocation: RR_01_Variables (line 12)"
	wantText(t, offline(t).Text("diagnose_error", args{"path": path, "message": message}), "RR_01_Variables failed at line 12 (LogToFile/logToFile)", "is taken to be")
}
