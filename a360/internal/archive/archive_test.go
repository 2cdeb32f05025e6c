package archive

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func empty(t *testing.T) *Archive {
	a := New(t.TempDir(), "account", os.Getenv)
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// released is a copy of the archive that the first release made of the demo's sample:
// it ran archive, diagnosed the newest failure, and read one bot after an edit.
func released(t *testing.T) (a *Archive, path string) {
	t.Helper()
	a = empty(t)
	path = must(a.Path())
	if err := os.CopyFS(filepath.Dir(path), os.DirFS(filepath.Join("testdata", "v1"))); err != nil {
		t.Fatal(err)
	}
	return a, path
}

func TestAReleasedArchiveOpensWhole(t *testing.T) {
	const diagnosed = "58c96b22-7d34-4b53-ab41-55be8a4bb03f_51dbd2cb6e0e7753"
	a, _ := released(t)
	ctx := t.Context()

	statuses := map[controlroom.Status]int{}
	err := a.Executions(ctx, controlroom.Query{}, func(run controlroom.Execution) bool {
		statuses[run.Status]++
		return true
	})
	equal(t, "error", err, nil)
	equal(t, "runs", statuses, map[controlroom.Status]int{"COMPLETED": 40, "DEPLOY_FAILED": 2, "RUN_ABORTED": 1, "RUN_FAILED": 13, "RUN_TIMED_OUT": 1})
	equal(t, "unfinished runs", len(must(a.Unfinished(ctx))), 1)
	run := must(a.Execution(ctx, diagnosed))
	equal(t, "a run", fmt.Sprint(run.FileName, "|", run.CurrentBotName, "|", run.CurrentLine, "|", run.DeviceName, "|", run.End),
		"Invoice Intake|Load Supplier Rates|4|RUNNER-02|2026-12-26T10:35:54Z")
	equal(t, "its message is kept", strings.Contains(run.Text(), `'D:\Finance\Rates\rates-current.xlsx' was not found`), true)

	var changed []string
	err = a.Events(ctx, controlroom.Window{}, func(e controlroom.Event) bool {
		changed = append(changed, string(e.ID))
		return true
	})
	equal(t, "error", err, nil)
	equal(t, "events", changed, []string{"6", "5", "4", "3", "2", "1"})
	equal(t, "place in the runs", must(a.Copied(ctx, Executions)).Newest.UnixMilli(), 1798284540000)
	equal(t, "place in the events", must(a.Copied(ctx, Events)).Newest.UnixMilli(), 1798277700000)

	lines := map[string][]int{}
	for id := 101; id <= 106; id++ {
		for _, v := range must(a.Versions(ctx, fmt.Sprint(id))) {
			lines[v.Name] = append(lines[v.Name], len(must(a.Bot(ctx, v.Hash)).Lines))
			equal(t, "hash of "+v.Name, Hash(must(a.content(ctx, v.Hash))), v.Hash)
		}
	}
	equal(t, "lines of each version", lines, map[string][]int{
		"Invoice Intake": {10}, "Load Supplier Rates": {7}, "Portal Order Entry": {7}, "Bank Statement Download": {7}, "Daily Sales Report": {5}, "Customer Sync": {3, 3},
	})
	snapshot := must(a.Snapshot(ctx, diagnosed))
	root := snapshot.Bots.Files[0]
	equal(t, "the snapshot is complete", snapshot.Complete, true)
	equal(t, "the snapshot's sub-bot", snapshot.Bots.Callee(root, root.Bot.At(4)).Name, "Load Supplier Rates")
	equal(t, "the catalog, which is newer than the file", len(must(a.Catalog(ctx))), 0)
}

func TestANewerArchiveIsRefusedUntouched(t *testing.T) {
	a, path := released(t)
	db := must(sql.Open("sqlite", path))
	must(db.ExecContext(t.Context(), `PRAGMA user_version = 999`))
	equal(t, "closing", db.Close(), nil)
	before := must(os.ReadFile(path))

	_, readErr := a.Unfinished(t.Context())
	for _, err := range []error{readErr, a.AddToCatalog(t.Context(), Listed{FileID: "1"})} {
		if err == nil || !strings.Contains(err.Error(), "upgrade the server") {
			t.Errorf("got %v", err)
		}
	}
	equal(t, "closing", a.Close(), nil)
	equal(t, "the file is the same", bytes.Equal(must(os.ReadFile(path)), before), true)
}

func TestRunsArePagedInOrderAcrossBatches(t *testing.T) {
	a := empty(t)
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var runs []controlroom.Execution
	for i := range batch + 50 {
		// Many runs share a time, so a batch ends in the middle of one.
		began := controlroom.Time{Time: start.Add(time.Duration(i/7) * time.Second)}
		runs = append(runs, controlroom.Execution{ID: controlroom.ID(fmt.Sprintf("%05d", i)), Status: controlroom.Completed, Start: began})
	}
	equal(t, "added", must(a.AddExecutions(t.Context(), runs, Progress{})), len(runs))
	equal(t, "added again", must(a.AddExecutions(t.Context(), runs[:10], Progress{})), 0)
	next := len(runs) - 1 - 5
	err := a.Executions(t.Context(), controlroom.Query{Page: controlroom.Page{Offset: 5}}, func(run controlroom.Execution) bool {
		equal(t, "run", run.ID, runs[next].ID)
		next--
		return !t.Failed()
	})
	equal(t, "error", err, nil)
	equal(t, "runs left", next, -1)
}

func TestOnlyAnUnfinishedRunIsOverwritten(t *testing.T) {
	a := empty(t)
	for _, status := range []controlroom.Status{controlroom.Running, controlroom.RunFailed, controlroom.Completed} {
		must(a.AddExecutions(t.Context(), []controlroom.Execution{{ID: "a", Status: status}}, Progress{}))
	}
	equal(t, "status", must(a.Execution(t.Context(), "a")).Status, controlroom.RunFailed)
}

func TestAVersionIsAddedForEachChange(t *testing.T) {
	a := empty(t)
	now := time.Now()
	var numbers []int
	for i, content := range []string{"first", "first", "second", "first"} {
		f := &bot.File{ID: "7", Name: "Main", Path: `Automation Anywhere\Bots\Main`, Hash: Hash([]byte(content))}
		v, _, err := a.AddVersion(t.Context(), f, []byte(content), now.Add(time.Duration(i)*time.Hour))
		equal(t, "error", err, nil)
		numbers = append(numbers, v.Number)
	}
	equal(t, "versions", numbers, []int{1, 1, 2, 3})
	equal(t, "the bot at a path", must(a.FileAt(t.Context(), "automation anywhere/bots/main")), "7")
}
