package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/simulator"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// asProgram makes the test binary behave as blueprism-mcp, and so as its AutomateC.
const asProgram = "TEST_AS_BLUEPRISM_MCP"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	// The demo and qualify mostly wait on a browser, and would hold a small machine's only slots.
	_ = flag.Set("test.parallel", fmt.Sprint(runtime.GOMAXPROCS(0)+2))
	os.Exit(m.Run())
}

type args = mcptest.Args

// lab is a simulated Blue Prism and a state folder, for real server processes.
type lab struct {
	*simulator.Installation
	t   testing.TB
	dir string
	env []string
}

func newLab(t testing.TB, options simulator.Options) *lab {
	t.Helper()
	options.User, options.Resource = "tester", "ROBOT-1"
	if options.Password == "" {
		options.Password = "correct horse"
	}
	installation, err := simulator.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = installation.Close() })
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	l := &lab{Installation: installation, t: t, dir: t.TempDir()}
	l.env = []string{
		installation.Env(), "BP_AUTOMATEC_PATH=" + self, "BP_USER=tester", "BP_PASSWORD=" + options.Password, "BP_RESOURCE_NAME=ROBOT-1",
		fmt.Sprint("BP_LISTENER_PORT=", installation.Port()), "BP_LISTENER_TIMEOUT=60", "BP_ALLOW_WRITES=1", "BPDEV_DATA_DIR=" + l.dir,
	}
	return l
}

// command leaves out the Blue Prism settings of whoever runs the tests.
func (l *lab) command(arguments ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self, arguments...)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "BP") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	// Under the race detector each exit, AutomateC's too, would otherwise take a second.
	cmd.Env = append(cmd.Env, asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	cmd.Dir, cmd.Env = l.dir, append(cmd.Env, l.env...)
	return cmd
}

// cli runs a command line, which must exit with a status and print each of want.
func (l *lab) cli(status int, arguments []string, want ...string) string {
	l.t.Helper()
	cmd := l.command(arguments...)
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		l.t.Fatalf("%q exited %d, want %d:\n%s", arguments, cmd.ProcessState.ExitCode(), status, output)
	}
	holds(l.t, string(output), want...)
	return string(output)
}

func holds(t testing.TB, text string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func (l *lab) wantCalls(action string, want int) {
	l.t.Helper()
	if got := len(l.Calls(action)); got != want {
		l.t.Errorf("AutomateC got %s %d times, want %d", action, got, want)
	}
}

// answer replaces the reply to an action, after performing it if asked to.
func (l *lab) answer(action string, performed bool, reply simulator.Reply) {
	l.Intercept(func(call simulator.Call, perform func() simulator.Reply) simulator.Reply {
		if !call.Has(action) {
			return perform()
		}
		if performed {
			perform()
		}
		return reply
	})
}

// server is a process of the real program, spoken to over stdio.
type server struct {
	*mcptest.Client
	t      testing.TB
	cmd    *exec.Cmd
	stderr *bytes.Buffer
}

func (l *lab) serve(env ...string) *server {
	l.t.Helper()
	cmd, stderr := l.command(), &bytes.Buffer{}
	cmd.Env, cmd.Stderr = append(cmd.Env, env...), stderr
	return &server{mcptest.Start(l.t, cmd), l.t, cmd, stderr}
}

// reply has the fields of several tools' results.
type reply struct {
	Verdict, State, Verification, Freshness, Launch, Stop string
	ArtifactID, RunID, SessionID, More                    string
	LogRows, NextCursor                                   int
	text                                                  string
}

func (s *server) call(name string, arguments args) reply {
	s.t.Helper()
	r := reply{text: s.Text(name, arguments)}
	if err := json.Unmarshal([]byte(r.text), &r); err != nil {
		s.t.Fatalf("%v in %s", err, r.text)
	}
	return r
}

// echoPlan needs no browser. It throws if Text starts with "throw", and otherwise asserts that Text is "ok".
const echoPlan = `{
	"objects": [{"name": "NAME Object", "url": "http://127.0.0.1/unused", "elements": [{"name": "Heading", "type": "WebText", "xpath": "//h1"}],
		"actions": [{"name": "Launch", "steps": [{"do": "launch", "element": "Heading"}]}, {"name": "Close", "steps": [{"do": "close"}]}]}],
	"harness": {"name": "NAME Process",
		"inputs": [{"name": "Text", "type": "text", "value": "ok"}],
		"steps": [{"do": "decide", "if": "StartsWith([Text], \"throw\")", "then": [{"do": "raise", "type": "Business Exception", "detail": {"expr": "[Text]"}}]}],
		"cleanup": {"object": "NAME Object", "action": "Close"},
		"assertions": [{"name": "Echo", "expression": "[Text]", "equals": "ok"}]}}`

func (s *server) prepare(name string) string {
	s.t.Helper()
	var prepared reply
	s.JSON("bp_prepare", json.RawMessage(strings.ReplaceAll(echoPlan, "NAME", name)), &prepared)
	return prepared.ArtifactID
}

func (s *server) prepareSeed(name string) string {
	s.t.Helper()
	return s.call("bp_prepare_queue_seed", args{"name": name, "queueName": "BPDEV Cases", "items": []string{"a", "b"}}).ArtifactID
}

func (s *server) deploy(artifactID string) string {
	s.t.Helper()
	s.call("bp_deploy", args{"artifactId": artifactID})
	return artifactID
}

func (s *server) start(artifactID, key, text string) reply {
	s.t.Helper()
	return s.call("bp_start", args{"artifactId": artifactID, "requestKey": key, "inputs": args{"Text": text}})
}

func (s *server) await(run reply) reply {
	s.t.Helper()
	return s.call("bp_inspect", args{"runId": run.RunID, "wait_seconds": 120})
}

// wantAxes checks the verdict, state, verification and freshness.
func (r reply) wantAxes(t testing.TB, want string) {
	t.Helper()
	if got := strings.Join([]string{r.Verdict, r.State, r.Verification, r.Freshness}, " "); got != want {
		t.Errorf("got %s, want %s:\n%s", got, want, r.text)
	}
}
