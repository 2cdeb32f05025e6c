package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/shared/cli"
)

// offline runs a command line with no settings, and checks its exit status.
func offline(t *testing.T, status int, args ...string) string {
	t.Helper()
	var out strings.Builder
	if got := app().Run(t.Context(), args, cli.Process{Getenv: func(string) string { return "" }, Stdout: &out, Stderr: &out}); got != status {
		t.Fatalf("%q exited %d, want %d:\n%s", args, got, status, &out)
	}
	return out.String()
}

func TestReviewCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	modeltest.Write(t, ".", "good.xml", modeltest.Parcels)
	modeltest.Write(t, ".", "bad.xml", modeltest.Edit(t, `<onsuccess>id-f-throw</onsuccess>`, ``))

	want := `error missing-link. Fix: Link it to the next stage or an End.
  bad.xml
    line 66: Depot Site / Find / Time Out: the timeout has no link
warning unreachable. Fix: Link it or delete it.
  bad.xml
    line 68: Depot Site / Find / No Form: no path from Start or a Recover leads to this Exception stage

Review failed: 1 error, 1 warning.
`
	if diff := cmp.Diff(want, offline(t, 1, "review", "good.xml", "bad.xml")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := offline(t, 0, "review", "bad.xml", "--skip", "missing-link,unreachable"); got != "Review passed: 0 errors, 0 warnings.\n" {
		t.Errorf("with both rules off: %s", got)
	}

	var report struct {
		Errors, Warnings int
		Findings         []struct{ Rule string }
		Runs             []struct {
			Results []struct{ RuleID, Level string }
		}
	}
	for _, format := range []string{"json", "sarif"} {
		if err := json.Unmarshal([]byte(offline(t, 1, "review", "--format", format, ".")), &report); err != nil {
			t.Fatal(err)
		}
	}
	if first := report.Runs[0].Results[0]; report.Errors != 1 || report.Warnings != 1 || len(report.Findings) != 2 || first.RuleID != "missing-link" || first.Level != "error" {
		t.Errorf("got %+v", report)
	}

	offline(t, 1, "review", "gone.xml")
	offline(t, 2, "review")
	offline(t, 2, "review", "--format", "pdf", "good.xml")
	offline(t, 2, "review", "--skip", "links", "good.xml")
}

func TestDrawCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	modeltest.Write(t, ".", "parcels.xml", modeltest.Edit(t, `<name>Find<`, `<name>../Find: a?<`))
	paths := strings.Fields(offline(t, 0, "draw", "parcels.xml"))
	if want := filepath.Join("parcels-pages", "005-Depot-Site--Find-a.svg"); len(paths) != 5 || paths[4] != want {
		t.Fatalf("got %q, want 5 ending in %s", paths, want)
	}
	if picture, err := os.ReadFile(paths[4]); err != nil || !strings.Contains(string(picture), "Write: Type") {
		t.Errorf("%v: %s", err, picture)
	}
}

func TestReviewWithABaselineAndARulesFile(t *testing.T) {
	t.Chdir(t.TempDir())
	old := []string{`Trim([Code])`, `Trim([Cod])`, `name="Count"`, `name="Calc1"`}
	modeltest.Write(t, ".", "work.xml", modeltest.Edit(t, old...))
	modeltest.Write(t, ".", "rules.json", `{"severities": {"breakpoint": "error"}}`)
	for _, format := range []string{"json", "sarif"} {
		modeltest.Write(t, ".", format, offline(t, 1, "review", "--format", format, "work.xml"))
		if got := offline(t, 0, "review", "--baseline", format, "work.xml"); !strings.Contains(got, "0 new, 2 accepted") {
			t.Errorf("with a %s report as the baseline: %s", format, got)
		}
	}
	offline(t, 1, "review", "--baseline", "accepted.json", "work.xml")
	modeltest.Write(t, ".", "work.xml", modeltest.Edit(t, append(old, `<timeout>20</timeout>`, `<timeout>20</timeout><breakpoint/>`)...))
	offline(t, 0, "review", "--baseline", "accepted.json", "work.xml")
	if got := offline(t, 1, "review", "--baseline", "accepted.json", "--rules", "rules.json", "work.xml"); strings.Contains(got, "Cod") {
		t.Errorf("an accepted finding is shown: %s", got)
	}
}

func TestDocumentCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	modeltest.Write(t, ".", "old.xml", modeltest.Parcels)
	modeltest.Write(t, ".", "new.xml", modeltest.Edit(t, `<timeout>20<`, `<timeout>45<`))
	offline(t, 2, "document", "new.xml")
	offline(t, 0, "document", "new.xml", "--before", "old.xml", "--out", "manual")
	if page, err := os.ReadFile(filepath.Join("manual", "changes.html")); err != nil || !strings.Contains(string(page), ">45<") {
		t.Errorf("the changes lack the timeout: %v", err)
	}
}
