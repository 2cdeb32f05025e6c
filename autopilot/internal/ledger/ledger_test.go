package ledger

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/shared/store"
)

const password = "hunter2-hunter2"

func newLedger(t *testing.T, dir string, keep int) *Ledger {
	l := New(dir, keep, strings.NewReplacer(password, "[masked]").Replace)
	t.Cleanup(func() { check(t, l.Close()) })
	return l
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, l *Ledger, name string) *Writer {
	t.Helper()
	w, err := l.Begin(t.Context(), Run{Name: name})
	check(t, err)
	return w
}

func names(t *testing.T, l *Ledger, f Filter) string {
	t.Helper()
	runs, err := l.List(t.Context(), f, 1000, 0)
	check(t, err)
	var all []string
	for _, run := range runs {
		all = append(all, run.Name+":"+string(run.Status))
	}
	return strings.Join(all, " ")
}

func TestListFilters(t *testing.T) {
	l := newLedger(t, t.TempDir(), 10)
	check(t, begin(t, l, "a").End(t.Context(), Ending{Status: Completed}))
	check(t, begin(t, l, "b").End(t.Context(), Ending{Status: TimedOut}))
	open := begin(t, l, "a")
	if !regexp.MustCompile(`^\d{8}T\d{12}Z-[0-9a-f]{8}$`).MatchString(open.ID()) {
		t.Errorf("run id %s", open.ID())
	}
	for want, f := range map[string]Filter{
		"a:running b:timed_out a:completed": {},
		"a:running a:completed":             {Name: "a"},
		"a:completed":                       {Success: new(true)},
		"b:timed_out":                       {Success: new(false)},
		"":                                  {Name: "' OR 1 --"},
	} {
		if got := names(t, l, f); got != want {
			t.Errorf("%+v: got %q, want %q", f, got, want)
		}
	}
	check(t, open.End(t.Context(), Ending{Status: Completed}))
}

func TestRunWithoutItsProcessIsKilled(t *testing.T) {
	dir := t.TempDir()
	w := begin(t, newLedger(t, dir, 10), "a")
	check(t, w.Step(t.Context(), 0, Step{Action: "navigate", Status: Completed, StartedAt: Now()}, ""))
	check(t, w.Step(t.Context(), 1, Step{Path: "1.0", Action: "wait", Status: Running, StartedAt: Now()}, ""))
	other := newLedger(t, dir, 10)
	if got := names(t, other, Filter{}); got != "a:running" {
		t.Fatalf("a live run is %s", got)
	}

	check(t, w.alive.Unlock())
	run, err := other.Get(t.Context(), w.ID())
	check(t, err)
	got := []any{run.Status, run.Success, *run.FailedStep, run.Trace[0].Status, run.Trace[1].Status, run.EndedAt != nil}
	if diff := cmp.Diff([]any{Killed, false, 1, Completed, Failed, true}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPruneKeepsNewestAndRunning(t *testing.T) {
	l := newLedger(t, t.TempDir(), 2)
	slow := begin(t, l, "slow")
	for _, name := range []string{"a", "a", "b", "c"} {
		w := begin(t, l, name)
		check(t, w.Step(t.Context(), 0, Step{}, "result"))
		dump, err := w.Dump(Dump{}, "<p>", []byte("png"))
		check(t, err)
		check(t, w.End(t.Context(), Ending{Status: Failed, Dump: dump}))
	}
	if got, want := names(t, l, Filter{}), "c:failed b:failed slow:running"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	dumps, err := os.ReadDir(l.dumpsDir())
	check(t, err)
	steps, err := store.Rows(t.Context(), l.db, store.Column[int], "SELECT entry FROM steps")
	check(t, err)
	if len(dumps) != 2 || len(steps) != 2 {
		t.Errorf("%d dumps and %d steps are left, want 2 of each", len(dumps), len(steps))
	}
	check(t, slow.End(t.Context(), Ending{Status: Completed}))
}

func TestDumpsAreFewerThanRuns(t *testing.T) {
	l := newLedger(t, t.TempDir(), 1000)
	for range maxDumps + 2 {
		w := begin(t, l, "a")
		dump, err := w.Dump(Dump{}, "<p>", nil)
		check(t, err)
		check(t, w.End(t.Context(), Ending{Status: Failed, Dump: dump}))
	}
	runs, err := l.List(t.Context(), Filter{}, 1000, 0)
	check(t, err)
	dumps, err := os.ReadDir(l.dumpsDir())
	check(t, err)
	if len(runs) != maxDumps+2 || len(dumps) != maxDumps || runs[maxDumps].FailureDump.Dir != "" || runs[0].FailureDump.Dir == "" {
		t.Errorf("%d runs, %d dumps, the first pruned one at %q", len(runs), len(dumps), runs[maxDumps].FailureDump.Dir)
	}
}

func TestNoSecretIsWritten(t *testing.T) {
	dir := t.TempDir()
	l := newLedger(t, dir, 10)
	w := begin(t, l, "a")
	acrossTheCut := strings.Repeat("x", maxSummary-8) + password
	check(t, w.Step(t.Context(), 0, Step{Error: password, Repair: password, URLBefore: password, URLAfter: acrossTheCut}, acrossTheCut))
	dump, err := w.Dump(Dump{Error: password, URL: password}, "<input value="+password+">", nil)
	check(t, err)
	check(t, w.End(t.Context(), Ending{Status: Failed, Error: password, Dump: dump}))
	check(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), password[:7]) {
			t.Errorf("%s holds the password", entry.Name())
		}
		return err
	}))
}

func TestLedgersShareAFile(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 4 {
		l := newLedger(t, dir, 100)
		writers.Go(func() {
			for range 10 {
				w, err := l.Begin(t.Context(), Run{Name: "a"})
				if err == nil {
					err = w.End(t.Context(), Ending{Status: Completed})
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if got := strings.Count(names(t, newLedger(t, dir, 100), Filter{}), "completed"); got != 40 {
		t.Errorf("%d runs completed, want 40", got)
	}
}
