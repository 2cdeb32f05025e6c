package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
	"example.com/rpa-mcp.git/a360/internal/tools"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// asServer makes the test binary run as the real command.
const asServer = "A360_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
	}
	os.Exit(m.Run())
}

// command ignores the developer's own settings and proxy.
func command(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasPrefix(name, "A360_") || strings.HasSuffix(name, "_PROXY")
	})
	cmd.Env = slices.Concat(inherited, []string{asServer + "=1", "GORACE=atexit_sleep_ms=0"}, env)
	return cmd
}

// expect runs a command, and returns its output once it has the status and parts.
func expect(t *testing.T, cmd *exec.Cmd, status int, parts ...string) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Errorf("%v: %v, want status %d\n%s", cmd.Args[1:], err, status, output)
	}
	for _, part := range parts {
		if !bytes.Contains(output, []byte(part)) {
			t.Errorf("%v: want %q in:\n%s", cmd.Args[1:], part, output)
		}
	}
	return string(output)
}

func TestReference(t *testing.T) {
	mcptest.Golden(t, "../../../docs/a360/reference.md", app().Reference((&tools.Server{}).Package("full")))
}

func TestSettings(t *testing.T) {
	expect(t, command(nil, "--version"), 0, "a360-mcp ")
	expect(t, command([]string{"A360_API_KEY=a", "A360_PASSWORD=b"}), 2, "A360_API_KEY and A360_PASSWORD")
	expect(t, command([]string{"A360_TOOL_PACKAGE=all"}), 2, "A360_TOOL_PACKAGE", "ops")
	expect(t, command(nil, "--request-timeout", "0"), 2, "A360_REQUEST_TIMEOUT")
	expect(t, command(nil, "call", "list_executions"), 1, "A360_CONTROL_ROOM_URL", "--demo")
	expect(t, command(nil, "archive"), 1, "A360_CONTROL_ROOM_URL")
	if list, _ := mcptest.Start(t, command(nil)).List(t.Context()); bytes.Count(list, []byte("inputSchema")) != 3 {
		t.Errorf("the default package is not core: %s", list)
	}
}

func TestDemoLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	env := []string{"A360_STATE_DIR=" + dir, "TMPDIR=" + dir, "TMP=" + dir}
	expect(t, command(env, "demo"), 0, "simulated", "Load Supplier Rates failed at line 4 (Excel_MS/OpenSpreadsheet)", "no existence check", "closest change is UPLOAD_BOT")
	expect(t, command(env, "--demo", "call", "triage_failures"), 0, "RUNNER-03")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestStdioSessionIsLazyAndLogsOut(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	t.Run("session", func(t *testing.T) {
		c := mcptest.Start(t, command(room.Env()))
		if state, _ := os.ReadDir(room.StateDir); room.Requests("") > 0 || len(state) > 0 {
			t.Error("start-up touched the network or the disk")
		}
		if text := c.Text("list_executions", mcptest.Args{"status": "running"}); !strings.Contains(text, "Customer Sync") {
			t.Errorf("got %s", text)
		}
	})
	if got := room.Requests("/logout"); got != 1 {
		t.Errorf("%d logouts", got)
	}
}

func TestProxyVariable(t *testing.T) {
	room := roomtest.Start(t)
	target, _ := url.Parse(room.URL)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	env := append(room.Env(), "A360_CONTROL_ROOM_URL=http://control-room.invalid", "HTTP_PROXY="+proxy.URL)
	expect(t, command(env, "call", "list_executions"), 0, "0 runs")
}

func TestDoctor(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	reports := expect(t, command(room.Env(), "doctor"), 0, "ok    work items", "Ready.")
	room.Answer(http.StatusForbidden, `{"message":"svc_runner may not"}`, "/messages/list")
	reports += expect(t, command(room.Env(), "doctor"), 0, "warn  audit log", "View everyone's audit log actions")
	room.Answer(http.StatusForbidden, "", "/content")
	reports += expect(t, command(room.Env(), "doctor"), 1, "FAIL  bot content", "View content")
	room.Answer(http.StatusOK, `{"id":"x","status":4}`, "/activity/list")
	reports += expect(t, command(room.Env(), "doctor"), 0, "page is missing")
	reports += expect(t, command(append(room.Env(), "A360_API_KEY=wrong"), "doctor"), 1, "FAIL  login", "A360_API_KEY")
	room.Close()
	reports += expect(t, command(room.Env(), "doctor"), 1, "cannot reach")

	if value := regexp.MustCompile(`127\.0|svc_runner|RUNNER-|Invoice|Customer|` + simulator.APIKey).FindString(reports); value != "" {
		t.Errorf("a report holds the value %q", value)
	}
	if state, _ := os.ReadDir(room.StateDir); len(state) > 0 {
		t.Error("doctor wrote to the state folder")
	}
}

func TestArchiveKilledMidwayLosesAndRepeatsNothing(t *testing.T) {
	const runs, events = 2300, 900
	room := roomtest.Start(t)
	room.Generate(runs, time.Now())
	for i := range events {
		room.AddEvents(simulator.Event{Type: "EDIT_BOT", At: roomtest.Ago(time.Duration(i) * time.Minute)})
	}
	reader := mcptest.Start(t, command(room.Env(), "--tool-package", "ops"))
	total := func(name string) int {
		var list struct{ Total int }
		reader.JSON(name, mcptest.Args{"limit": 1}, &list)
		return list.Total
	}

	// Each pass hangs on a later request, while the server reads, and is killed there.
	for _, stop := range []struct {
		path  string
		after int
	}{{"/activity/list", 1}, {"/content", 2}, {"/messages/list", 1}} {
		reached, killed, at := make(chan struct{}), make(chan struct{}), room.Requests(stop.path)+stop.after+1
		room.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			hangs := strings.HasSuffix(r.URL.Path, stop.path) && room.Requests(stop.path) == at
			if hangs {
				close(reached)
				<-killed
			}
			return hangs
		})
		pass := command(room.Env(), "archive")
		if err := pass.Start(); err != nil {
			t.Fatal(err)
		}
		<-reached
		room.Intercept(nil)
		if got := total("list_executions"); got != runs {
			t.Errorf("during the copy the server counts %d runs", got)
		}
		_, _ = pass.Process.Kill(), pass.Wait()
		close(killed)
	}
	expect(t, command(room.Env(), "archive"), 0, "Added 0 executions, 500 audit events and 0 bot versions")

	room.Expire(time.Now().Add(time.Hour))
	if got, want := fmt.Sprint(total("list_executions"), total("list_audit_events")), fmt.Sprint(runs, events); got != want {
		t.Errorf("the archive holds %s runs and events, want %s", got, want)
	}
}
