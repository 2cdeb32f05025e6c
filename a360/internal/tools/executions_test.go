package tools

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

func listIDs(c *mcptest.Client, arguments args) (ids string, list executionList) {
	c.JSON("list_executions", arguments, &list)
	for _, row := range list.Executions {
		ids += string(row.ID) + " "
	}
	return strings.TrimSpace(ids), list
}

func copyToArchive(t testing.TB, room *roomtest.Room) {
	t.Helper()
	if _, err := room.Estate().Copy(t.Context(), func(string, int) {}); err != nil {
		t.Fatal(err)
	}
}

func TestListExecutionsFilters(t *testing.T) {
	room := roomtest.Start(t)
	other := roomtest.Run("other", "RUN_FAILED", 5*time.Hour)
	other.FileID, other.FileName = "2", "Monthly Close"
	room.AddRuns(other, roomtest.Run("live", "UPDATE", time.Hour), roomtest.Run("late", "RUN_TIMED_OUT", 2*time.Hour),
		roomtest.Run("good", "COMPLETED", 3*time.Hour), roomtest.Run("old", "RUN_FAILED", 3*roomtest.Day))
	c := connect(t, room)
	for want, arguments := range map[string]args{
		"live late good other old": {},
		"late other old":           {"status": "Failed"},
		"other old":                {"status": "run_failed"},
		"live":                     {"status": "running"},
		"live good":                {"status": "active, completed"},
		"other":                    {"bot": "LY cl"},
		"late old":                 {"bot": "1", "status": "failed"},
		"good other":               {"since": "24h", "until": "2.5h"},
		"late good":                {"limit": 2, "offset": 1},
		"":                         {"bot": "nobody"},
	} {
		got, _ := listIDs(c, arguments)
		equal(t, fmt.Sprint(arguments), got, want)
	}
	_, list := listIDs(c, args{"status": "failed", "limit": 2})
	equal(t, "verdict", list.Verdict, "3 runs; showing 1 to 2. 1 more from offset=2.")
	c.Fails("list_executions", args{"status": "broken"}, "argument status", "RUN_FAILED")
	c.Fails("list_executions", args{"since": "last week"}, "argument since")
	c.Fails("list_executions", args{"offset": -1}, "argument offset")
}

func TestListExecutionsPagesThroughLargeResults(t *testing.T) {
	room := roomtest.Start(t)
	room.Generate(300, time.Now())
	c, seen := connect(t, room), map[string]bool{}
	for offset := 0; ; {
		arguments := args{"limit": 100000, "offset": offset}
		if size := len(c.Text("list_executions", arguments)); size > tool.MaxText {
			t.Fatalf("a page takes %d bytes", size)
		}
		ids, list := listIDs(c, arguments)
		for id := range strings.FieldsSeq(ids) {
			seen[id] = true
		}
		if offset = list.NextOffset; offset == 0 {
			break
		}
	}
	equal(t, "runs", len(seen), 300)
}

func TestListExecutionsContinuesInTheArchive(t *testing.T) {
	room := roomtest.Start(t)
	for _, days := range []int{1, 2, 100, 101, 102} {
		room.AddRuns(roomtest.Run(fmt.Sprint(days), "COMPLETED", time.Duration(days)*roomtest.Day))
	}
	copyToArchive(t, room)
	room.Expire(roomtest.Ago(90 * roomtest.Day))
	c := connect(t, room)

	for offset, want := range []string{"1 2", "2 100", "100 101", "101 102", "102", ""} {
		ids, list := listIDs(c, args{"limit": 2, "offset": offset})
		equal(t, "page", fmt.Sprint(ids, " of ", *list.Total), want+" of 5")
		equal(t, "says archive", list.Source != "", strings.Contains(want, "10"))
	}
	_, covered := listIDs(c, args{"since": "101.5d"})
	_, beyond := listIDs(c, args{"since": "200d"})
	equal(t, "warnings", []bool{covered.RetentionWarning != "", beyond.RetentionWarning != ""}, []bool{false, true})
	wantText(t, c.Text("get_execution", args{"execution_id": "100"}), `"original_expired":true`, "local archive")

	room.Close()
	ids, list := listIDs(c, args{})
	equal(t, "with the Control Room down", ids, "1 2 100 101 102")
	wantText(t, list.Partial, "only the local archive", "cannot reach")
}

func TestGetExecution(t *testing.T) {
	room := roomtest.Start(t)
	run := roomtest.Run("a/b?c", "RUN_FAILED", time.Hour)
	run.Message, run.Line = "There was a problem at line 3\n This may be due to: Server=db;Password=hunter2;\n To continue, edit the bot.", 3
	room.AddRuns(run)
	c := connect(t, room)

	var got executionDetail
	c.JSON("get_execution", args{"execution_id": " a/b?c\n"}, &got)
	equal(t, "verdict", got.Verdict, "Main failed.")
	equal(t, "message", got.Message, "There was a problem at line 3 This may be due to: Server=db;Password=…; To continue, edit the bot.")
	equal(t, "line and seconds", fmt.Sprint(got.CurrentLine, got.Seconds), "3 60")
	if text := c.Text("list_executions", args{}); strings.Contains(text, "hunter2") {
		t.Errorf("a secret is listed: %s", text)
	}
	for _, id := range []string{"nothing", "..", ".", "../list"} {
		c.Fails("get_execution", args{"execution_id": id}, "not found", "list_executions")
	}
	c.Fails("get_execution", args{"execution_id": " "}, "execution_id", "list_executions")
}
