package ledger

import (
	"bytes"
	"database/sql"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// releasedLedger is a copy of a ledger that the first release wrote.
func releasedLedger(t *testing.T) *Ledger {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	return newLedger(t, dir, 10)
}

func TestReleasedLedgerOpensWhole(t *testing.T) {
	l := releasedLedger(t)
	check(t, begin(t, l, "new").End(t.Context(), Ending{Status: Completed}))
	if got, want := len(strings.Fields(names(t, l, Filter{}))), 3; got != want {
		t.Fatalf("%d runs, want %d", got, want)
	}
	steps := func(run Run) (all []string) {
		for _, step := range run.Trace {
			all = append(all, step.Path+step.Action+":"+string(step.Status))
		}
		return all
	}
	claim, err := l.Get(t.Context(), "20261226T111534070037Z-1b1c2803")
	check(t, err)
	branch, err := l.Get(t.Context(), "20261226T111534550637Z-868bb68c")
	check(t, err)
	result, err := l.Result(t.Context(), branch.ID, 1)
	check(t, err)
	got := []any{claim.Success, steps(claim), branch.Status, *branch.Error, *branch.FailedStep, branch.FailureDump.HTMLBytes, steps(branch), result}
	want := []any{
		true, []string{"navigate:completed", "fill:completed", "select_option:completed", "click:completed"},
		Failed, "Step 3.0 (fail) failed: a sample failure", 3, 333,
		[]string{"navigate:completed", "run_js:completed", "detect_variant:completed", "when_variant:failed", "3.0fail:failed"}, "42",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNewerLedgerIsRefusedUntouched(t *testing.T) {
	l := releasedLedger(t)
	db, err := sql.Open("sqlite", l.Path())
	check(t, err)
	_, err = db.ExecContext(t.Context(), "PRAGMA user_version = 999")
	check(t, err)
	check(t, db.Close())
	before, err := os.ReadFile(l.Path())
	check(t, err)

	_, err = l.Begin(t.Context(), Run{Name: "new"})
	if err == nil || !strings.Contains(err.Error(), "upgrade the server") {
		t.Errorf("got %v", err)
	}
	after, err := os.ReadFile(l.Path())
	check(t, err)
	if !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}
