package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/rpa-mcp.git/shared/mcptest"
)

// stallBrowser stops the browser in the middle of a playbook whose next step is
// larger than the browser's pipe holds, and returns once that pipe is full. The
// channel is closed when the playbook's call has ended.
func (h household) stallBrowser(client *mcptest.Client) <-chan struct{} {
	h.t.Helper()
	const pipeSize = 64 << 10
	client.Text("save_playbook", mcptest.Args{"name": "large", "start_url": h.site.URL + "/echo", "steps": []mcptest.Args{
		{"action": "navigate"},
		{"action": "run_js", "script": "setTimeout(() => navigator.sendBeacon('/pausing'), 1000), 0"},
		{"action": "wait", "seconds": 4},
		{"action": "run_js", "script": "'" + strings.Repeat("x", 100<<10) + "'.length"},
	}})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = client.Call(h.t.Context(), "run_playbook", mcptest.Args{"name": "large"}) // it fails either way
	}()
	h.until("the playbook pauses", func() bool { return len(h.site.Requests("/pausing")) > 0 })
	helpers := h.browsers("--type=")
	browser := slices.DeleteFunc(h.browsers(""), func(pid int) bool { return slices.Contains(helpers, pid) })[0]
	if err := syscall.Kill(browser, syscall.SIGSTOP); err != nil {
		h.t.Fatal(err)
	}
	commands, err := os.Open(fmt.Sprintf("/proc/%d/fd/3", browser))
	if err != nil {
		h.t.Fatal(err)
	}
	defer commands.Close()
	h.until("the browser's pipe is full", func() bool {
		unread, _ := unix.IoctlGetInt(int(commands.Fd()), unix.TIOCINQ)
		return unread > pipeSize-os.Getpagesize()
	})
	return ended
}

func TestAStoppedBrowserIsReplaced(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	client := mcptest.Start(t, command(t, []string{"AUTOPILOT_DATA_DIR=" + h.dataDir, "BROWSER_TIMEOUT=8000"}))
	<-h.stallBrowser(client)
	if reply := client.Text("navigate", mcptest.Args{"url": h.site.URL + "/login"}); !strings.Contains(reply, "Logged in") {
		t.Errorf("after the stop, navigate gave:\n%s", reply)
	}
}

func TestAStoppedBrowserDoesNotKeepTheServerAlive(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	cmd, client := h.serve()
	h.stallBrowser(client)
	if err := client.Close(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	h.until("the server has exited", func() bool { return len(exited) > 0 })
	h.until("no browser is left", func() bool { return len(h.browsers("")) == 0 })
}

// The browser starts a renderer ahead of need, and what kills a tab may kill that one too.
func TestATabIsReplacedWhileTheSpareRendererDies(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	_, client := h.serve()
	client.Text("navigate", mcptest.Args{"url": h.site.URL + "/login"})
	var renderers []int
	h.until("there is a spare renderer", func() bool {
		renderers = nil
		for id := range 20 {
			renderers = append(renderers, h.browsers(fmt.Sprintf("--renderer-client-id=%d ", id))...)
		}
		return len(renderers) > 1
	})
	// A stopped process stands for one whose death the browser has yet to hear of.
	spare := renderers[len(renderers)-1]
	if err := syscall.Kill(spare, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	for _, pid := range renderers[:len(renderers)-1] {
		_ = syscall.Kill(pid, syscall.SIGKILL) // may have ended by itself
	}
	client.Fails("run_js", mcptest.Args{"profile": "127.0.0.1", "script": "1"}, "crashed")
	kill := time.AfterFunc(time.Second, func() { _ = syscall.Kill(spare, syscall.SIGKILL) })
	defer kill.Stop()
	h.isLoggedIn(client)
	if loads := len(h.site.Requests("/echo")); loads != 1 {
		t.Errorf("the page was requested %d times", loads)
	}
}
