package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/simulator"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/shared/store"
	"example.com/rpa-mcp.git/shared/testenv"
)

func (l *lab) write(path, content string) string {
	l.t.Helper()
	path = filepath.Join(l.dir, path)
	if err := store.WriteFile(path, []byte(content)); err != nil {
		l.t.Fatal(err)
	}
	return path
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	doctor := []string{"doctor"}
	l.write("profile/Default/Extensions/other/1/manifest.json", `{"name": "Something Else"}`)
	l.env = append(l.env, "BP_ROBOT_PROFILE_DIR="+filepath.Join(l.dir, "profile"))
	l.cli(0, doctor, "ok    version: 7.5.1.18099", "ok    login", "ok    listener login", "ok    runtime: idle", "ok    robot profile", "warn  extension")
	l.write("profile/Default/Extensions/theirs/2/manifest.json", `{"name": "Blue Prism 7.5 Browser Extension", "version": "2"}`)
	l.cli(0, doctor, "ok    extension: Blue Prism 7.5 Browser Extension 2")

	sound := slices.Clip(l.env)
	for variable, want := range map[string]string{
		"BP_PASSWORD=wrong": "FAIL  login", "BP_RESOURCE_NAME=": "FAIL  settings",
		"BP_AUTOMATEC_PATH=" + filepath.Join(l.dir, "none"):    "FAIL  AutomateC",
		"BP_ROBOT_PROFILE_DIR=" + filepath.Join(l.dir, "none"): "FAIL  robot profile",
	} {
		l.env = append(sound, variable)
		l.cli(1, doctor, want, "fix: ")
	}
	for _, action := range sideEffects {
		l.wantCalls(action, 0)
	}
	l.env = []string{"BPDEV_DATA_DIR=" + l.dir}
	l.cli(0, doctor, "warn  settings")
}

func TestDotEnvFillsInAndTheEnvironmentWins(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{Password: `pa$s#w\ord`})
	l.env = append(l.env, "BP_PASSWORD=")
	l.write(".env", "\uFEFF# robot\r\nBP_USER=someone else\r\nexport BP_PASSWORD = \"pa$s#w\\ord\" # secret\r\nBP_DB_CONNECTION=Dev Box\r\n")
	l.cli(0, []string{"doctor"}, "ok    login")
	want := simulator.Call{"/user", "tester", `pa$s#w\ord`, "/dbconname", "Dev Box", "/listprocesses", "/locale", "en-US"}
	if got := l.Calls("/listprocesses")[0]; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSingleSignOnNeedsNoPassword(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	s := l.serve("BP_SSO=1", "BP_USER=", "BP_PASSWORD=")
	s.await(s.start(s.deploy(s.prepare("BPDEV A")), "k", "ok")).wantAxes(t, "success completed passed fresh")
	l.wantCalls("/user", 0)
}

func TestExplainLogOfARun(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	log := make(chan string, 1)
	l.Intercept(func(call simulator.Call, perform func() simulator.Reply) simulator.Reply {
		reply := perform()
		if call.Has("/getlog") {
			log <- reply.Text
		}
		return reply
	})
	s.await(s.start(id, "k", "throw, twice"))
	text, exports := <-log, filepath.Join(l.dir, "artifacts", id)
	for _, given := range []string{text, l.write("session.txt", text)} {
		holds(t, s.Text("bp_explain_log", args{"log": given, "path": exports}),
			`{"verdict":"failed"`, `"failure":{"process":"BPDEV A Process"`, `"type":"Business Exception","detail":"throw, twice","handled":false`)
	}
	holds(t, s.Text("bp_explain_log", args{"log": l.write("ansi.txt", strings.ReplaceAll(text, "twice", "deux fois \xe0"))}), `"verdict":"failed"`, "not UTF-8")
	s.Fails("bp_explain_log", args{"log": "missing.txt"}, "no file is named")
	s.Fails("bp_explain_log", args{"log": text, "path": "missing"}, "path: ")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	testenv.Browser(t)
	l := newLab(t, simulator.Options{})
	l.cli(0, []string{"demo"}, "SIMULATED", "passed: Completed", "success: Completed", "7 of 7", "4 items: 2 completed, 2 exception, 0 locked", "selector wXPath=//label",
		"23 problems", `Element "Submit": wXPath=//button`)
	l.wantCalls("/locale", 0)
}

func TestDemoWithoutABrowser(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	l.env = append(l.env, "CHROME_PATH="+filepath.Join(l.dir, "none"))
	l.cli(0, []string{"demo"}, "success", "4 pending", "install Chrome", "22 problems")
}

func TestQualify(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{ChromePath: testenv.Browser(t), PublishLimit: 1})
	report := func() (q qualification, text string) {
		content, _ := os.ReadFile(filepath.Join(l.dir, "report.json"))
		if err := json.Unmarshal(content, &q); err != nil {
			t.Fatal(err)
		}
		return q, string(content)
	}
	qualify := []string{"qualify", "--out", "report.json"}
	l.cli(1, append(qualify, "--allow-writes=false"), "BP_ALLOW_WRITES")
	l.wantCalls("/locale", 0)
	l.cli(0, qualify, "2 system exceptions in a row ended the run", "Wrote report.json")
	l.cli(0, []string{"reconcile"}, "No run blocks writes")
	if q, text := report(); !q.Passed || strings.Count(text, `"step": "export-queue"`) != 4 {
		t.Errorf("got %s", text)
	}

	l.answer("/import", false, simulator.Reply{Text: "Error: tester with correct horse may not import on robot-1 (ROBOT-1)", Exit: 1})
	l.cli(1, qualify, "FAIL bp_deploy")
	q, text := report()
	if q.Passed || !strings.Contains(text, "Error: *** with *** may not import on *** (***)") || strings.Contains(text, l.dir) {
		t.Errorf("got %s", text)
	}
}

func TestQualifyPausesAfterDeploying(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	l.cli(1, []string{"qualify", "--pause", "--out", "report.json"}, "Check it and its objects in Studio", "the input ended before Enter")
	l.wantCalls("/publish", 1)
	l.wantCalls("/run", 0)

	if err := waitForEnter(strings.NewReader("\n"), io.Discard)(t.Context(), "P"); err != nil {
		t.Errorf("after Enter: %v", err)
	}
}

func TestPrivateMaskSparesOtherWords(t *testing.T) {
	settings := bridge.Settings{User: `CORP\Ann`, Password: `p"w`, ResourceName: "Pc", DBConnection: "or"}
	hide := privateMask(&tools.Server{BluePrism: bridge.Client{Settings: settings}})
	const text, want = `Error: corp\ann "CORP\\Ann" p"w "p\"w" PC:8181 /resourcepc`, `Error: *** "***" *** "***" ***:8181 /resourcepc`
	if got := hide(text); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
