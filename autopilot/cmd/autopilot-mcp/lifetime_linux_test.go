package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
)

// household is a data folder, and a site that sets a session cookie at /login.
type household struct {
	t       *testing.T
	dataDir string
	site    *testsite.Site
}

func newHousehold(t *testing.T) household {
	testenv.Browser(t)
	h := household{t, t.TempDir(), testsite.New(t)}
	h.site.Handle("/login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "kept"})
		fmt.Fprint(w, "Logged in")
	})
	return h
}

func (h household) serve() (*exec.Cmd, *mcptest.Client) {
	cmd := command(h.t, []string{"AUTOPILOT_DATA_DIR=" + h.dataDir})
	return cmd, mcptest.Start(h.t, cmd)
}

// browsers lists the processes that use the test's data folder and whose command line holds part.
func (h household) browsers(part string) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		line, _ := os.ReadFile(path)
		if bytes.Contains(line, []byte("--user-data-dir="+h.dataDir)) && bytes.Contains(line, []byte(part)) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (h household) until(what string, holds func() bool) {
	h.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.t.Fatalf("still waiting until %s", what)
		}
	}
}

func (h household) untilSaved() {
	h.until("the cookie is saved", func() bool {
		state, _ := os.ReadFile(filepath.Join(h.dataDir, "profiles", "127.0.0.1", "autopilot-state.json"))
		return bytes.Contains(state, []byte("kept"))
	})
}

func (h household) isLoggedIn(client *mcptest.Client) {
	h.t.Helper()
	if reply := client.Text("navigate", mcptest.Args{"url": h.site.URL + "/echo"}); !strings.Contains(reply, "session=kept") || strings.Contains(reply, "clone") {
		h.t.Errorf("not logged in on the profile itself:\n%s", reply)
	}
}

func TestNoBrowserOutlivesTheServer(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	for i, end := range []func(*exec.Cmd, *mcptest.Client) error{
		func(cmd *exec.Cmd, client *mcptest.Client) error {
			client.Text("spawn_instance", mcptest.Args{"url": h.site.URL + "/echo"})
			return cmd.Process.Kill()
		},
		func(cmd *exec.Cmd, _ *mcptest.Client) error { return cmd.Process.Signal(syscall.SIGTERM) },
		func(_ *exec.Cmd, client *mcptest.Client) error { return client.Close() },
	} {
		cmd, client := h.serve()
		if i == 0 {
			client.Text("navigate", mcptest.Args{"url": h.site.URL + "/login"})
			h.untilSaved()
		}
		h.isLoggedIn(client)
		client.Text("run_js", mcptest.Args{"profile": "127.0.0.1", "script": "setTimeout(() => { navigator.sendBeacon('/looping'); for (;;); }, 500)"})
		h.until("the page loops", func() bool { return len(h.site.Requests("/looping")) > i })
		if len(h.browsers("")) == 0 {
			t.Fatal("no browser is seen while one runs")
		}
		if err := end(cmd, client); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); err != nil && i > 0 {
			t.Errorf("the server ended with %v", err)
		}
		h.until("no browser is left", func() bool { return len(h.browsers("")) == 0 })
	}
	if clones, _ := filepath.Glob(filepath.Join(h.dataDir, "*", "*__inst_*")); len(clones) > 0 {
		t.Errorf("left behind: %v", clones)
	}
}

func TestAKilledTabOrBrowserEndsTheCallAndIsReplaced(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	_, client := h.serve()
	client.Text("navigate", mcptest.Args{"url": h.site.URL + "/login"})
	h.untilSaved()
	for i, c := range []struct{ processes, want string }{{"--type=renderer", "crashed"}, {"--remote-debugging-pipe", "lost the browser"}} {
		ended := make(chan string)
		go func() {
			reply, err := client.Call(t.Context(), "run_js", mcptest.Args{"profile": "127.0.0.1", "script": "await fetch('/hang')"})
			ended <- fmt.Sprint(reply.IsError, " ", reply.Text(), err)
		}()
		h.until("the script runs", func() bool { return len(h.site.Requests("/hang")) > i })
		for _, pid := range h.browsers(c.processes) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // may have gone with its parent
		}
		if got := <-ended; !strings.HasPrefix(got, "true") || !strings.Contains(got, c.want) && !strings.Contains(got, "crashed") {
			t.Errorf("after killing %s: %s", c.processes, got)
		}
		h.isLoggedIn(client)
	}
}

func TestLoginByHand(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	display := exec.Command(testenv.Program(t, "Xvfb", "install xvfb"), "-displayfd", "1", "-nolisten", "tcp")
	numbers, _ := display.StdoutPipe()
	if err := display.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = display.Process.Signal(syscall.SIGTERM), display.Wait() }()
	number, _ := bufio.NewReader(numbers).ReadString('\n')

	// The page stands in for the person: it logs in, and closes the window when told to.
	done := make(chan struct{})
	h.site.Handle("/done", func(http.ResponseWriter, *http.Request) { <-done })
	h.site.Page("/window", `Hello<script>fetch("/login").then(() => open("/closer"))</script>`)
	h.site.Page("/closer", `<script>fetch("/done").then(() => { opener.close(); close() })</script>`)
	login := command(t, []string{"AUTOPILOT_DATA_DIR=" + h.dataDir, "DISPLAY=:" + strings.TrimSpace(number)}, "login", h.site.URL+"/window")
	login.Stderr = os.Stderr
	output, _ := login.StdoutPipe()
	if err := login.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(output)
	if prompt, _ := lines.ReadString('\n'); !strings.Contains(prompt, "close the window") || len(h.browsers("--headless")) > 0 {
		t.Errorf("no visible window: %q", prompt)
	}
	h.untilSaved()
	close(done)
	if rest, _ := io.ReadAll(lines); login.Wait() != nil || !strings.Contains(string(rest), "Saved in profile 127.0.0.1") {
		t.Fatalf("login ended with %s: %s", login.ProcessState, rest)
	}
	_, client := h.serve()
	h.isLoggedIn(client)
}
