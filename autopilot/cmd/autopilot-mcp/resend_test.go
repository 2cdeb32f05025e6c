package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
)

// serveSlowly serves /slow, which saves at once but does not answer for a value that starts
// with "hang". The channel hears of each of those.
func (d desk) serveSlowly() <-chan struct{} {
	hung := make(chan struct{}, 100)
	d.Handle("/slow", func(w http.ResponseWriter, r *http.Request) {
		what := r.FormValue("what")
		d.saves.add(what)
		if strings.HasPrefix(what, "hang") {
			hung <- struct{}{}
			<-r.Context().Done()
		}
		http.Redirect(w, r, "/thanks", http.StatusSeeOther)
	})
	d.Page("/thanks", `<p role=status>Thank you</p>`)
	return hung
}

// recordSend records a form that goes to /slow at step 2, and a read after it.
func (d desk) recordSend() {
	d.record("send", "/post?to=/slow", values{"what": "first"}, func() {
		d.do("fill", "target", "[name=what]", "text", "first")
		d.do("click", "target", "text=Send")
		d.do("get_text")
	})
}

const unchecked = `[{"action": "navigate"}, {"action": "fill", "target": "[name=what]", "text": "{{what}}"},
	{"action": "click", "target": "button", "wait_after": "{{pause}}"}, {"action": "extract_text"}]`

func (d desk) wantUnknown(name string, state ledger.SubmitState) {
	d.t.Helper()
	run := d.lastRun(name)
	if run.Status != ledger.Unknown || len(run.Sent) != 1 || run.Sent[0].State != state || run.Sent[0].Request != "POST "+d.URL+"/slow" {
		d.t.Errorf("the ledger has %+v", run)
	}
}

func TestASubmitThatTimesOutIsNotRepeated(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.serveSlowly()
	d.recordSend()
	d.write("unchecked", "/post?to=/slow", unchecked)
	d.restart("BROWSER_TIMEOUT=4000")

	for _, name := range []string{"send", "unchecked"} {
		vars := values{"what": "hang", "pause": 0}
		reply := d.inTime("run_playbook", values{"name": name, "vars": vars})
		d.holds(reply, "Outcome: unknown", "sent POST "+d.URL+"/slow", "from_step=3", "resend=true")
		d.wantUnknown(name, ledger.Sent)
		d.saved("hang")
		d.refuses(name, vars, "nothing was done", "resend=true")
		d.Fails("run_playbook", values{"name": name, "from_step": 2}, "nothing was done")
		d.Text("run_playbook", values{"name": name, "from_step": 3})
		d.holds(d.inTime("run_playbook", values{"name": name, "vars": values{"what": "other", "pause": 0}}), "completed")
		d.saved("other")
	}
	d.inTime("navigate", values{"url": d.URL + "/post?to=/slow"})
	d.do("fill", "target", "[name=what]", "text", "hang")
	d.Fails("click", values{"profile": "127.0.0.1", "target": "button"}, "Sent POST "+d.URL+"/slow, with no answer. Its outcome is unknown")
	d.saved("hang")
}

// inTime repeats a call while a busy machine makes it time out before it has sent anything.
func (d desk) inTime(name string, arguments values) (reply string) {
	for range 10 {
		reply = d.Reply(name, arguments).Text()
		if !strings.Contains(reply, "timed out") || strings.Contains(reply, "Outcome: unknown") {
			break
		}
	}
	return reply
}

// restart ends the server in good order, and starts one with more settings.
func (s *stage) restart(settings ...string) {
	s.t.Helper()
	if err := s.Close(); err != nil {
		s.t.Fatal(err)
	}
	_ = s.cmd.Wait() // closing may have waited already
	s.settings = append(s.settings, settings...)
	s.start()
}

func TestAKilledRunIsNotRepeated(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	hung := d.serveSlowly()
	d.recordSend()
	run := values{"name": "send", "vars": values{"what": "hang"}}
	client := d.Client
	go func() { _, _ = client.Call(t.Context(), "run_playbook", run) }()
	<-hung
	if err := d.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = d.cmd.Wait() // it was killed
	d.start()
	d.saved("hang")
	if run := d.lastRun("send"); run.Status != ledger.Unknown || len(run.Sent) != 1 {
		t.Errorf("the ledger has %+v", run)
	}
	d.refuses("send", values{"what": " hang"}, "Outcome: unknown", "Step 2 (click)", "resend=true")

	d.Handle("/slow", func(w http.ResponseWriter, r *http.Request) {
		d.saves.add(r.FormValue("what"))
		http.Redirect(w, r, "/thanks", http.StatusSeeOther)
	})
	run["resend"] = true
	d.Text("run_playbook", run)
	d.play("send", values{"what": "hang"}) // the success has settled it
	d.saved("hang", "hang")

	d.write("unchecked", "/post?to=/slow", unchecked)
	d.restart("AUTOPILOT_PLAYBOOK_TIMEOUT_SECONDS=10")
	d.open("/thanks")
	d.Fails("run_playbook", values{"name": "unchecked", "vars": values{"what": "paused", "pause": 60}}, "Outcome: unknown", "from_step=3")
	d.wantUnknown("unchecked", ledger.Sent)
	d.saved("paused")
}

func TestNothingIsSentAgainByItself(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "AUTOPILOT_MAX_BROWSERS=1")
	onSite := func(pairs values) values {
		pairs["profile"] = "127.0.0.1"
		return pairs
	}
	d.open("/post?to=/save")
	d.do("fill", "target", "[name=what]", "text", "once")
	d.do("click", "target", "button")
	d.Fails("history", onSite(values{"action": "reload"}), "answer to POST", "resend=true")
	d.saved("once")
	d.holds(d.do("history", "action", "reload", "resend", true), "Sent POST")
	d.saved("once")

	d.open("/post?to=/save")
	d.do("fill", "target", "[name=what]", "text", "lost")
	loads := len(d.Requests("/post"))
	d.Text("navigate", values{"profile": "other", "url": "about:blank"})
	d.Fails("get_text", onSite(values{}), "closed to save memory", "/post")
	d.Fails("click", onSite(values{"target": "button"}), "nothing was done")
	if now := len(d.Requests("/post")); now != loads {
		t.Errorf("the page was loaded %d more times", now-loads)
	}
	d.saved()
	d.holds(d.do("history", "action", "reload"), "Send")
}

// The calls are written together, as a client does that does not wait for replies.
func TestCallsRunInTheOrderReceived(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const rounds = 20
	var requests strings.Builder
	var want []string
	fmt.Fprintln(&requests, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	calls := 0
	call := func(name string, arguments values) {
		calls++
		arguments["profile"] = "127.0.0.1"
		line, _ := json.Marshal(values{"jsonrpc": "2.0", "id": calls, "method": "tools/call", "params": values{"name": name, "arguments": arguments}})
		fmt.Fprintf(&requests, "%s\n", line)
	}
	for round := range rounds {
		call("navigate", values{"url": d.URL + "/post?to=/save"})
		call("fill", values{"target": "[name=what]", "text": fmt.Sprint(round)})
		call("fill", values{"target": "[name=more]", "text": "+"})
		call("click", values{"target": "button"})
		want = append(want, fmt.Sprint(round, "+"))
	}
	cmd := command(t, append(d.settings, "AUTOPILOT_TOOL_TIMEOUT_SECONDS="+fmt.Sprint((5*time.Minute).Seconds())))
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.WriteString(stdin, requests.String()) }() // a failure shows as missing replies
	for lines, left := bufio.NewScanner(stdout), calls+1; left > 0 && lines.Scan(); left-- {
		if strings.Contains(lines.Text(), `"isError":true`) {
			t.Error(lines.Text())
		}
	}
	if err := errors.Join(stdin.Close(), cmd.Wait()); err != nil {
		t.Error(err)
	}
	d.saved(want...)
}
