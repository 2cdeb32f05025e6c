package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
)

// stage is a server process with a data folder, and the pages of testdata/playbooks.html.
type stage struct {
	*mcptest.Client
	t        testing.TB
	cmd      *exec.Cmd
	dataDir  string
	settings []string
	site     string
	// hung hears of each request to /never, which is not answered.
	hung chan struct{}
}

func newStage(t testing.TB, settings ...string) *stage {
	s := &stage{t: t, dataDir: t.TempDir(), hung: make(chan struct{}, 10)}
	s.settings = append([]string{"AUTOPILOT_DATA_DIR=" + s.dataDir, "CHROME_PATH=" + testenv.Browser(t)}, settings...)
	pages := template.Must(template.ParseFiles("testdata/playbooks.html"))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/never" {
			s.hung <- struct{}{}
			<-r.Context().Done()
		}
		if r.URL.Query().Has("public") {
			w.Header().Set("Content-Security-Policy", "treat-as-public-address")
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = pages.ExecuteTemplate(w, r.URL.Path[1:], r.URL.Query()) // an unknown page is empty
	}))
	t.Cleanup(site.Close)
	s.site = site.URL
	s.start()
	return s
}

func (s *stage) start() {
	s.cmd = command(s.t, s.settings)
	s.Client = mcptest.Start(s.t, s.cmd)
}

// sub runs a subtest on the same server.
func (s *stage) sub(name string, test func(*stage)) {
	s.t.(*testing.T).Run(name, func(t *testing.T) {
		inner := *s
		inner.t, inner.Client = t, s.For(t)
		test(&inner)
	})
}

// do calls a page tool on the site's profile, with names and values in turn.
func (s *stage) do(name string, pairs ...any) string {
	s.t.Helper()
	args := mcptest.Args{"profile": "127.0.0.1"}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i].(string)] = pairs[i+1]
	}
	return s.Text(name, args)
}

// refs returns the refs that a snapshot gives a role and name.
func (s *stage) refs(line string) []string {
	s.t.Helper()
	return s.refsIn(s.do("snapshot"), line)
}

func (s *stage) refsIn(outline, line string) (refs []string) {
	s.t.Helper()
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(line)+`.*?ref=(e\d+)`).FindAllStringSubmatch(outline, -1) {
		refs = append(refs, match[1])
	}
	if refs == nil {
		s.t.Fatalf("no %s in %s", line, outline)
	}
	return refs
}

func (s *stage) file(name string) string { return filepath.Join(s.dataDir, "playbooks", name+".json") }

// write puts a file in the store as a user would, with no version.
func (s *stage) write(name, path, steps string) {
	s.t.Helper()
	content := fmt.Sprintf(`{"start_url": %q, "steps": %s}`, s.site+path, strings.ReplaceAll(steps, "SITE", s.site))
	if err := os.MkdirAll(filepath.Dir(s.file(name)), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(s.file(name), []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// play runs a playbook that must succeed with a reply that holds each of want.
func (s *stage) play(name string, vars mcptest.Args, want ...string) string {
	s.t.Helper()
	return s.holds(s.Text("run_playbook", mcptest.Args{"name": name, "vars": vars}), want...)
}

func (s *stage) holds(text string, want ...string) string {
	s.t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			s.t.Errorf("no %q in:\n%s", part, text)
		}
	}
	return text
}

func (s *stage) lastRun(name string) (run ledger.Run) {
	s.t.Helper()
	var runs []ledger.Run
	s.JSON("playbook_run_list", mcptest.Args{"name": name, "limit": 1}, &runs)
	s.JSON("playbook_run_get", mcptest.Args{"run_id": runs[0].ID}, &run)
	return run
}

func (s *stage) wantLastRun(name string, status ledger.Status, failedStep int) ledger.Run {
	s.t.Helper()
	run := s.lastRun(name)
	if run.Status != status || run.Success || run.FailedStep == nil || *run.FailedStep != failedStep || run.EndedAt == nil {
		text, _ := json.Marshal(run)
		s.t.Errorf("want %s at step %d, got %s", status, failedStep, text)
	}
	return run
}

func TestWrittenPlaybooks(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.sub("every step of the original project", testOriginalSteps)
	s.sub("variables", testVariables)
	s.sub("assertions", testAssertions)
	s.sub("failure and resuming", testFailureAndResuming)
	s.sub("resuming in a branch and a popup", testResumingKeepsVariantAndTabs)
	s.sub("long results", testLongResults)
	s.sub("saving, listing and deleting", testSavingListingDeleting)
	s.sub("progress", testProgress)
	s.sub("cancelled", testCancelled)
}

func testOriginalSteps(s *stage) {
	s.write("old", "/late", `[
		{"action": "navigate"},
		{"action": "detect_variant", "variants": [{"name": "gone", "selector": "#x"}, {"name": "search", "selector": "input:visible"}]},
		{"action": "when_variant", "name": "gone", "steps": [{"action": "fail"}]},
		{"action": "when_variant", "name": "search", "steps": [{"action": "click", "x": 20, "y": 20, "target": "the search box"}]},
		{"action": "type", "text": "{{ what }} {{n}}"},
		{"action": "press_key"},
		{"action": "extract_text", "description": "hits"},
		{"action": "scroll"},
		{"action": "run_js", "script": "() => confirm('Sure?')"},
		{"action": "assert_js", "script": "gaps()[0] > 1900 && gaps()[1] > 900", "error": "a pause was cut short"},
		{"action": "run_js", "script": "scrollY", "description": "depth"},
		{"action": "teleport", "text": 5},
		{"action": "wait", "seconds": 0.01},
		{"action": "screenshot"}]`)
	reply := s.Reply("run_playbook", mcptest.Args{"name": "old", "vars": mcptest.Args{"what": "ink", "n": 2}})
	s.holds(reply.Text(), "completed", "[hits] ink 2\nFound ink 2", "[depth] 500", `dismissed confirm "Sure?"`, `unknown action "teleport"`)
	if last := len(reply.Blocks) - 1; !strings.HasPrefix(reply.Blocks[last].Text, "Run ledger: ") || reply.Blocks[last-1].MIMEType != "image/png" {
		s.t.Error("the reply does not end with the screenshot and the ledger")
	}
	var trace []string
	for _, step := range s.lastRun("old").Trace[:6] {
		trace = append(trace, fmt.Sprint(step.Step, step.Action, " ", step.ResultType))
	}
	s.holds(strings.Join(trace, ","), "0navigate ,1detect_variant variant,2when_variant variant,3when_variant ,0click ,4type ")
	s.holds(s.Text("list_playbooks", nil), `"steps":14`, `"success_count":1`, `"variables":["n","what"]`)
}

func testVariables(s *stage) {
	s.write("vars", "/form", `[{"action": "navigate", "wait_after": 0},
		{"action": "run_js", "script": "JSON.stringify(['{{v}}', \"{{v}}\", `+"`{{v}}`"+`, {{n}} + 1, typeof ran])"}]`)
	const value = "'+(ran=1)+'\"+(ran=1)+\"${ran=1}\\\n😀"
	want, _ := json.Marshal([]any{value, value, value, 3, "undefined"})
	s.play("vars", mcptest.Args{"v": value, "n": 2}, string(want))

	s.write("vars", "/form", `[{"action": "run_js", "script": "'{{v}}'"},
		{"action": "when_variant", "name": "skipped", "steps": [{"action": "type", "text": "{{w}}"}]}]`)
	s.play("vars", nil, "js] {{v}}")
	s.Fails("run_playbook", mcptest.Args{"name": "vars", "vars": mcptest.Args{"v": ""}}, "Step 1 (when_variant) failed: missing variable w")
}

func testAssertions(s *stage) {
	for expect, values := range map[string][]string{"falsy": {"undefined", "null", "false", "0", "-0", "0n", "''", "[]", "({})"}, "truthy": {"0.5", "'0'", "[0]", "document.body"}} {
		for _, value := range values {
			s.write("assert", "/", fmt.Sprintf(`[{"action": "assert_js", "script": %q, "expect": "{{expect}}"}]`, value))
			s.play("assert", mcptest.Args{"expect": expect}, "passed: "+expect)
		}
	}
	s.write("assert", "/", `[{"action": "assert_js", "script": "[]", "error": "no rows"}]`)
	s.Fails("run_playbook", mcptest.Args{"name": "assert"}, "Playbook FAILED: Step 0 (assert_js) failed: no rows")
}

func testFailureAndResuming(s *stage) {
	s.write("resume", "/form?button=a", `[
		{"action": "navigate", "wait_after": 0},
		{"action": "detect_variant", "variants": [{"name": "used", "selector": "#out:not(:empty)"}, {"name": "fresh", "selector": "#out"}]},
		{"action": "click", "target": "#a"},
		{"action": "assert_js", "script": "window.ready"},
		{"action": "when_variant", "name": "fresh", "steps": [
			{"action": "click", "role": "button", "name": "Save"}, {"action": "assert_js", "script": "ready > 1"}]},
		{"action": "run_js", "script": "'clicks: ' + out.textContent + '.'"}]`)
	s.Fails("run_playbook", mcptest.Args{"name": "resume"}, "Step 3 (assert_js) failed", "from_step=3", "Page text:\n[a]")
	dump := s.wantLastRun("resume", ledger.Failed, 3).FailureDump
	for name, want := range map[string]string{"page.html": `id="out">[a]`, "page.png": "PNG", "meta.json": `"action": "assert_js"`} {
		content, _ := os.ReadFile(filepath.Join(dump.Dir, name))
		s.holds(string(content), want)
	}

	s.do("run_js", "script", "ready = 1")
	s.Fails("run_playbook", mcptest.Args{"name": "resume", "from_step": 3}, "Step 4.1 (assert_js) failed", `from_step="4.1"`)
	s.wantLastRun("resume", ledger.Failed, 4)
	s.do("run_js", "script", "ready = 2")
	s.holds(s.Text("run_playbook", mcptest.Args{"name": "resume", "from_step": "4.1"}), "clicks: [a][a].")
	s.Fails("run_playbook", mcptest.Args{"name": "resume", "from_step": 6}, "there is no step 6")
}

func testResumingKeepsVariantAndTabs(s *stage) {
	s.write("deep", "/everything", `[
		{"action": "navigate", "wait_after": 0},
		{"action": "detect_variant", "variants": [{"name": "outer", "selector": "#out"}]},
		{"action": "when_variant", "name": "outer", "steps": [
			{"action": "detect_variant", "variants": [{"name": "inner", "selector": "#same"}]},
			{"action": "click", "role": "button", "name": "Terms"},
			{"action": "select_tab", "tab": 2},
			{"action": "fail"},
			{"action": "when_variant", "name": "inner", "steps": [{"action": "run_js", "script": "'in the branch'"}]}]},
		{"action": "fail"},
		{"action": "close_tab", "tab": 2, "seconds": 1},
		{"action": "select_tab", "tab": 1},
		{"action": "when_variant", "name": "inner", "steps": [{"action": "run_js", "script": "'back in ' + document.title"}]}]`)
	s.Fails("run_playbook", mcptest.Args{"name": "deep"}, "Step 2.3 (fail)")
	s.Fails("run_playbook", mcptest.Args{"name": "deep", "from_step": "2.4"}, "Step 3 (fail)", "in the branch")
	s.holds(s.Text("run_playbook", mcptest.Args{"name": "deep", "from_step": 4}), "back in Everything")
}

func testLongResults(s *stage) {
	s.write("long", "/", `[{"action": "run_js", "script": "'é'.repeat(10000) + 'END'"}, {"action": "run_js", "script": "'short'"}]`)
	reply := s.play("long", nil, "js] short", "Run ledger: ")
	var offset int
	if _, err := fmt.Sscanf(reply[strings.Index(reply, "entry=0 offset="):], "entry=0 offset=%d", &offset); err != nil {
		s.t.Fatal(err)
	}
	rest := s.Text("playbook_run_get", mcptest.Args{"run_id": s.lastRun("long").ID, "entry": 0, "offset": offset})
	if got := strings.Count(reply+rest, "é"); got != 10000 || !strings.HasSuffix(rest, "END") {
		s.t.Errorf("the reply and the rest have %d of 10000 characters", got)
	}

	s.write("many", "/", "["+strings.Repeat(`{"action": "run_js", "script": "'x'.repeat(900)"},`, 99)+`{"action": "fail"}]`)
	s.Fails("run_playbook", mcptest.Args{"name": "many"}, "Step 99", "earlier results", "Run ledger: ")
	var runs []ledger.Run
	s.JSON("playbook_run_list", mcptest.Args{"name": "many"}, &runs)
	s.holds(s.Text("playbook_run_get", mcptest.Args{"run_id": runs[0].ID}), "more steps; pass offset=")
	s.holds(s.Text("playbook_run_get", mcptest.Args{"run_id": runs[0].ID, "offset": 99}), `"step":99`)
}

func testSavingListingDeleting(s *stage) {
	save := func(steps any) mcptest.Args {
		return mcptest.Args{"name": "shop", "start_url": "https://shop.example/", "description": "Buy", "steps": steps}
	}
	s.Text("save_playbook", save(`[{"action": "wait"}]`))
	s.Text("save_playbook", save([]mcptest.Args{{"action": "wait"}, {"action": "back"}}))
	s.Fails("save_playbook", save(`[{"action": "wait"}, {"action": "click"}]`), "step 1 (click)")
	s.holds(s.Text("list_playbooks", mcptest.Args{"url_match": "shop.ex"}),
		`[{"name":"shop","start_url":"https://shop.example/","description":"Buy","steps":2,"success_count":0,"fail_count":0,"last_success":null}]`)
	s.write("broken", "/", "[")
	s.holds(s.Text("list_playbooks", nil), `"name":"shop"`, "not valid JSON")

	s.Text("delete_playbook", mcptest.Args{"name": "shop"})
	s.holds(s.Text("list_playbooks", mcptest.Args{"url_match": "shop.ex"}), "No playbooks found")
	s.Fails("delete_playbook", mcptest.Args{"name": "shop"}, "not found")
	s.Fails("delete_playbook", mcptest.Args{"name": "../playbooks/old"}, "not a plain file name")
	s.Fails("run_playbook", mcptest.Args{"name": "shop"}, "not found", "Run ledger: ")
	s.holds(s.Text("playbook_run_list", mcptest.Args{"name": "shop", "success": "false"}), `"success":false`, `"step_trace":[]`)
	s.holds(s.Text("playbook_run_list", mcptest.Args{"name": "shop", "success": true}), "[]")
	s.Fails("playbook_run_get", mcptest.Args{"run_id": "nope"}, `{"error":`)
}

// testProgress speaks the protocol itself, to see what comes before the result.
func testProgress(s *stage) {
	s.write("slow", "/", `[{"action": "wait", "seconds": 0.2}, {"action": "wait", "seconds": 0.2}]`)
	cmd := command(s.t, s.settings)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		s.t.Fatal(err)
	}
	fmt.Fprint(stdin, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_playbook","arguments":{"name":"slow","profile":"other"},"_meta":{"progressToken":7}}}
`)
	var beforeResult string
	for lines := bufio.NewScanner(stdout); lines.Scan() && !strings.Contains(lines.Text(), "Run ledger"); {
		beforeResult += lines.Text()
	}
	s.holds(beforeResult, `"message":"step 1: wait","progress":1,"progressToken":7,"total":2`)
	if err := errors.Join(stdin.Close(), cmd.Wait()); err != nil {
		s.t.Error(err)
	}
}

const stuckSteps = `[{"action": "wait", "seconds": 0}, {"action": "navigate", "url": "SITE/never"}]`

// runUntilStuck returns once a run is waiting for a page that never comes.
func (s *stage) runUntilStuck() {
	s.write("stuck", "/", stuckSteps)
	client := s.Client
	go func() { _, _ = client.Call(s.t.Context(), "run_playbook", mcptest.Args{"name": "stuck"}) }()
	select {
	case <-s.hung:
	case <-time.After(time.Minute):
		s.t.Fatal("the run did not reach its last step")
	}
}

func testCancelled(s *stage) {
	s.runUntilStuck()
	if err := s.cmd.Process.Signal(os.Interrupt); err != nil {
		s.t.Skip("cannot interrupt a process here:", err)
	}
	_ = s.cmd.Wait()
	s.start()
	s.wantLastRun("stuck", ledger.Cancelled, 1)
}

func TestKilledAndTimedOutRunsAreRecorded(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.runUntilStuck()
	if status := s.lastRun("stuck").Status; status != ledger.Running {
		t.Errorf("a live run is %s", status)
	}
	if err := s.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = s.cmd.Wait()
	s.settings = append(s.settings, "AUTOPILOT_PLAYBOOK_TIMEOUT_SECONDS=2")
	s.start()
	s.wantLastRun("stuck", ledger.Killed, 1)

	s.do("navigate", "url", s.site+"/form")
	s.Fails("run_playbook", mcptest.Args{"name": "stuck"}, "Step 1 (navigate) failed: the run timed out after 2 s")
	s.wantLastRun("stuck", ledger.TimedOut, 1)
	s.holds(s.do("navigate", "url", s.site+"/form?button=a"), "Save")
}

func TestRunCommand(t *testing.T) {
	t.Parallel()
	s := newStage(t, "PIN=4711")
	s.write("cron", "/form", `[{"action": "navigate", "wait_after": 0}, {"action": "run_js", "script": "'{{a}}'.repeat(9000) + {{b}}"}]`)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"run cron --var a=x=y --var-env b=PIN", 0, strings.Repeat("x=y", 9000) + "4711"},
		{"run --from-step 1 cron --var a=1", 1, "Step 1 (run_js) failed: missing variable b"},
		{"run nope", 1, "not found"},
		{"run cron --var a", 2, "NAME=VALUE"},
		{"run cron --var-env b=UNSET_HERE", 2, "set that variable"},
		{"run", 2, "name one playbook"},
	} {
		cmd := command(t, s.settings, strings.Fields(c.args)...)
		output, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != c.status || !strings.Contains(string(output), c.want) {
			t.Errorf("%s: status %d, want %d; output %.300s", c.args, got, c.status, output)
		}
	}

	s.do("navigate", "url", s.site+"/form")
	output, err := command(t, s.settings, "run", "cron", "--var", "a=", "--var", "b=1").Output()
	if err != nil {
		t.Errorf("a run beside a server that holds the profile: %v", err)
	}
	s.holds(string(output), "temporary clone")
}
