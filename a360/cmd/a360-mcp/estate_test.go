package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestShowServesAsGitsTextconv(t *testing.T) {
	program := testenv.Program(t, "git", "install Git")
	root := bottest.GitFolder(t, "Main", "Database/sqlQuery query=SELECT 1\nDelay/delay")
	form := bottest.WriteBot(t, root, bottest.Folder+"Form", []byte(`{"form":"old"}`))
	self := command(nil)
	git := func(args ...string) string {
		t.Helper()
		settings := []string{"-c", "diff.a360.textconv='" + filepath.ToSlash(self.Path) + "' show", "-c", "color.ui=never"}
		cmd := exec.Command(program, append(settings, args...)...)
		cmd.Dir, cmd.Env = root, self.Env
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(filepath.Join(root, ".gitattributes"), "content.json diff=a360\n")
	git("init")
	git("add", ".")
	bottest.WriteBot(t, root, bottest.Folder+"Main", bottest.JSON("Comment/Comment comment=Counts\nDatabase/sqlQuery query=SELECT 2\nDelay/delay"))
	write(form, `{"form":"newer"}`)
	diff := git("diff")
	for _, want := range []string{"\n+# Counts\n Database/sqlQuery\n-| query=SELECT 1\n+| query=SELECT 2\n Delay/delay\n", `+{"form":"newer"}`} {
		if !strings.Contains(diff, want) {
			t.Errorf("want %q in:\n%s", want, diff)
		}
	}
	expect(t, command(nil, "show", form), 1, "not a bot")
}

func TestDiffFailsOnlyOnWhatIsNew(t *testing.T) {
	const main = "TaskBot/runTask calls=Child\nDelay/delay delayTime=$undeclared$"
	old := bottest.GitFolder(t, "Main", main, "Child", "@a Comment/Comment comment=one\npackage Comment 1")
	edited := bottest.GitFolder(t, "Main", main, "Child", "@a Comment/Comment comment=two\npackage Comment 1")
	expect(t, command(nil, "diff", old, edited), 0, "No new findings", "callers affected: Main line 1", "    - one\n    + two\n")
	expect(t, command(nil, "diff", old, bottest.GitFolder(t, "Main", main)), 1, "1 call now broken")
	expect(t, command(nil, "diff", old), 2, "OLD NEW")
}

func TestPagesAreWritten(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	expect(t, command(nil, "document", bottest.GitFolder(t, "Main", "Delay/delay"), "--out", at("manual")), 0, "Documented 1 bot")
	for range 2 {
		expect(t, command(nil, "report", "--demo", "--since", "30d", "--out", at("month.html")), 0, "finished runs succeeded")
	}
	for name, want := range map[string]string{"manual/index.html": "Main", "month.html": "simulated Control Room", "month.csv": "\nInvoice Intake,101,"} {
		if content, err := os.ReadFile(at(name)); err != nil || !bytes.Contains(content, []byte(want)) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
	if err := os.WriteFile(at("mine.csv"), []byte("a,b"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, command(nil, "report", "--demo", "--out", at("mine.html")), 1, "would be replaced")
	expect(t, command(nil, "report", "--demo", "--since", "soon", "--out", at("x.html")), 2, "since")
	expect(t, command(nil, "report", "--out", at("x.html")), 1, "A360_CONTROL_ROOM_URL")
}
