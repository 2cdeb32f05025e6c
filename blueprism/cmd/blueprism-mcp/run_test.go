package main

import (
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/simulator"
	"example.com/rpa-mcp.git/shared/tool"
)

const evidence = "Checked the target application: nothing was submitted."

// deployed is a lab whose one artifact is ready to start.
func deployed(t testing.TB, options simulator.Options) (*lab, *server, string) {
	t.Helper()
	l := newLab(t, options)
	s := l.serve()
	return l, s, s.deploy(s.prepare("BPDEV A"))
}

func TestAKeyHasOneRun(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	other := s.deploy(s.prepare("BPDEV B"))
	run := s.start(id, "k", "ok")
	done := s.await(run)
	done.wantAxes(t, "success completed passed fresh")
	if !strings.HasPrefix(done.text, `{"verdict":`) {
		t.Errorf("the verdict is not first: %s", done.text)
	}
	restarted := l.serve()
	if again := restarted.start(id, "k", "ok"); again.RunID != run.RunID || again.State != "completed" || again.Launch != "started" {
		t.Errorf("got %s", again.text)
	}
	s.Fails("bp_start", args{"artifactId": other, "requestKey": "k"}, "another artifact", run.RunID)
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "k", "inputs": args{"Text": "else"}}, "other inputs")
	l.serve("BP_RESOURCE_NAME=ROBOT-2").Fails("bp_start", args{"artifactId": id, "requestKey": "k"}, "another runtime")
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "new", "inputs": args{"Txet": "ok"}}, "inputs.Txet")
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "new", "inputs": args{"Text": "\x01"}}, "control character")
	l.wantCalls("/run", 1)

	later := s.start(other, "later", "ok")
	holds(t, restarted.Text("bp_list_runs", args{"limit": 1}), `"total":2`, later.RunID, "1 older: pass cursor 1")
	holds(t, restarted.Text("bp_list_runs", args{"requestKey": "k"}), `"total":1`, run.RunID, `"verdict":"success"`)
}

func TestOnlyAVerifiedResultUnblocksWrites(t *testing.T) {
	t.Parallel()
	const tricky = "<a b=\"c\">&'\né→"
	for text, want := range map[string][]string{
		tricky:       {"assertions_failed completed failed fresh", `"status":"failed","expected":"ok","actual":"<a b=\"c\">&'\né→"`},
		"throw, é €": {"failed failed not_run fresh", `"failure":{"process":"BPDEV A Process"`, `"detail":"throw, é €","handled":false`},
	} {
		l, s, id := deployed(t, simulator.Options{})
		run := s.await(s.start(id, "1", text))
		run.wantAxes(t, want[0])
		holds(t, run.text, want[1:]...)
		for name, arguments := range map[string]args{
			"bp_start": {"artifactId": id, "requestKey": "2"}, "bp_deploy": {"artifactId": s.prepare("BPDEV B")},
			"bp_create_queue": {"name": "BPDEV Cases"}, "bp_unpublish": {"artifactId": id},
		} {
			s.Fails(name, arguments, "blocked by run "+run.RunID, "reconcile")
		}
		l.cli(1, []string{"call", "reconcile", "{}"})
		l.cli(0, []string{"reconcile"}, run.RunID, "--evidence")
		l.cli(1, []string{"reconcile", run.RunID, "--evidence", "fine"}, "20 to 2000")
		l.cli(0, []string{"reconcile", run.RunID, "--evidence", evidence}, "no longer blocks")
		s.await(run).wantAxes(t, want[0])
		s.start(id, "2", "ok")
	}
}

func TestTheListenerExplainsAFailureThatTheLogLacks(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	l.answer("/getlog", false, simulator.Reply{Text: "ERROR: Could not look up session."})
	run := s.await(s.start(id, "1", "throw it"))
	run.wantAxes(t, "failed failed not_run unavailable")
	holds(t, run.text, "The listener says: Business Exception : throw it")
}

func TestAResultThatCannotBeReadIsNoSuccess(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	l.answer("/getlog", false, simulator.Reply{Text: "ERROR: Could not look up session."})
	run := s.start(id, "1", "ok")
	l.RestartListener()
	s.await(run).wantAxes(t, "unverified completed not_run unavailable")
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "blocked", "unverified")

	l.Intercept(nil)
	fromLog := s.await(run)
	fromLog.wantAxes(t, "success completed passed fresh")
	holds(t, fromLog.text, `"source":"log"`, "restart")
}

func TestALogThatLosesLettersFailsNoAssertion(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	s := l.serve()
	var prepared reply
	s.JSON("bp_prepare", json.RawMessage(strings.NewReplacer("NAME", "BPDEV A", `"ok"`, `"Łódź"`).Replace(echoPlan)), &prepared)
	run := s.start(s.deploy(prepared.ArtifactID), "1", "Łódź")
	l.RestartListener()
	seen := s.await(run)
	seen.wantAxes(t, "unverified completed not_run fresh")
	holds(t, seen.text, `"status":"missing","expected":"Łódź","actual":"?ód?"`)
}

func TestALostSessionIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	defer l.Hold()()
	run := s.start(id, "1", "ok")
	l.RestartListener()
	l.answer("/status", false, simulator.Reply{Text: "Error: the database is away"})
	s.await(run).wantAxes(t, "running running not_run unavailable")
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "blocked", "the database is away")

	for _, text := range []string{"ERROR: No information found for that session", "Session: " + run.SessionID + "\nStatus:Archived"} {
		l.answer("/status", false, simulator.Reply{Text: text})
		seen := s.await(run)
		seen.wantAxes(t, "unknown running not_run unavailable")
		holds(t, seen.text, "no longer says", "reconcile "+run.RunID)
		s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "blocked", "reconcile "+run.RunID)
	}
	l.cli(0, []string{"reconcile", run.RunID, "--evidence", evidence}, "(unknown) no longer blocks")
}

func TestAMissingAssertionIsNoSuccess(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	s.call("bp_create_queue", args{"name": "BPDEV Cases"})
	s.deploy(s.prepareSeed("BPDEV Seed"))
	// Another process completes in its place, with other outputs.
	l.Intercept(func(call simulator.Call, perform func() simulator.Reply) simulator.Reply {
		if at := slices.Index(call, "/run"); at >= 0 {
			call[at+1] = "BPDEV Seed"
		}
		return perform()
	})
	run := s.await(s.call("bp_start", args{"artifactId": id, "requestKey": "1"}))
	run.wantAxes(t, "assertions_failed completed failed fresh")
	holds(t, run.text, `{"name":"Echo","status":"missing"`)
}

func TestOutputsAreStoredOnFirstRead(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	run := s.await(s.start(id, "1", "ok"))
	l.RestartListener()
	again := l.serve().await(run)
	again.wantAxes(t, "success completed passed fresh")
	holds(t, again.text, `"source":"outputs"`, `"outputs":[{"name":"Echo","value":"ok"}]`)

	for _, text := range []string{"ERROR: No information found for that session", "Session: " + run.SessionID + "\nStatus:Archived"} {
		l.answer("/status", false, simulator.Reply{Text: text})
		s.await(run).wantAxes(t, "unverified completed passed unavailable")
	}
}

func TestARewrittenLogFlagsTheRun(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	run := s.await(s.start(id, "1", "ok"))
	l.Intercept(func(_ simulator.Call, perform func() simulator.Reply) simulator.Reply {
		return simulator.Reply{Text: strings.Replace(perform().Text, "Created", "Forged", 1)}
	})
	seen := s.call("bp_inspect", args{"runId": run.RunID, "cursor": 3})
	seen.wantAxes(t, "unverified completed passed fresh")
	holds(t, seen.text, "Forged", "from its start")
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "blocked")
}

func TestARejectedLaunchBlocksNothing(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	l.answer("/run", false, simulator.Reply{Text: "Error: can not run process 'BPDEV A Process' because it has not been published."})
	run := s.start(id, "1", "ok")
	l.Intercept(nil)
	if again := s.start(id, "1", "ok"); run.State != "rejected" || again.RunID != run.RunID || again.State != "rejected" {
		t.Errorf("got %s, then %s", run.text, again.text)
	}
	s.await(s.start(s.deploy(id), "2", "ok")).wantAxes(t, "success completed passed fresh")
	l.wantCalls("/publish", 2)
	l.wantCalls("/run", 2)
}

func TestAnUnknownLaunchIsReconciledWithItsSession(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	earlier := s.await(s.start(id, "earlier", "ok"))
	release, session := l.Hold(), make(chan string, 1)
	l.Intercept(func(_ simulator.Call, perform func() simulator.Reply) simulator.Reply {
		_, id, _ := strings.Cut(perform().Text, "Session: ")
		session <- id
		l.Intercept(nil)
		return simulator.Reply{Text: "Error: the connection was closed", Exit: 1}
	})
	run := s.start(id, "1", "ok")
	started := <-session
	if again := s.start(id, "1", "ok"); run.State != "unknown" || again.RunID != run.RunID || again.State != "unknown" {
		t.Fatalf("got %s, then %s", run.text, again.text)
	}
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "blocked", "may have started")
	s.Fails("bp_request_stop", args{"runId": run.RunID}, "no known session")
	reconcile := []string{"reconcile", run.RunID, "--evidence", evidence}
	l.cli(1, reconcile, "may have started session "+started)
	l.cli(1, append(reconcile, "--session", "none"), "not idle")
	l.cli(1, append(reconcile, "--session", earlier.SessionID), "belongs to run "+earlier.RunID)

	l.RestartListener()
	if shown := l.cli(0, reconcile[:2], "Candidate session "+started+": Running"); strings.Contains(shown, earlier.SessionID) {
		t.Errorf("an earlier run's session is a candidate:\n%s", shown)
	}
	l.cli(0, append(reconcile, "--session", strings.ToUpper(started)), "still running")
	l.cli(1, reconcile, "still Running")
	release()
	s.await(run).wantAxes(t, "success completed passed fresh")
	l.wantCalls("/run", 2)
}

func TestAnUnknownLaunchThatStartedNothing(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	l.answer("/run", false, simulator.Reply{})
	run := s.start(id, "1", "ok")
	l.Intercept(nil)
	s.await(run).wantAxes(t, "unknown unknown not_run unavailable")
	l.cli(0, []string{"reconcile", run.RunID}, "No candidate")
	l.cli(0, []string{"reconcile", run.RunID, "--evidence", evidence}, "no longer blocks")
	if again := s.start(id, "1", "ok"); again.RunID != run.RunID {
		t.Errorf("the key was freed: %s", again.text)
	}
	s.start(id, "2", "ok")
	l.wantCalls("/run", 2)
}

func TestAnAcknowledgementIsNotAStop(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	release := l.Hold()
	run := s.start(id, "1", "ok")
	for range 2 {
		if stop := s.call("bp_request_stop", args{"runId": run.RunID}); stop.Stop != "acknowledged" {
			t.Errorf("got %s", stop.text)
		}
	}
	l.wantCalls("/requeststop", 1)
	s.call("bp_inspect", args{"runId": run.RunID, "wait_seconds": 1}).wantAxes(t, "running running not_run fresh")
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "blocked", "bp_inspect")

	l.answer("/status", false, simulator.Reply{Text: "Session: " + run.SessionID + "\nStatus:Stopped"})
	release()
	s.await(run).wantAxes(t, "stopped stopped not_run fresh")
	s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "blocked", "reconcile")
}

func TestThePasswordIsNowhere(t *testing.T) {
	t.Parallel()
	for _, password := range []string{"Session", "Completed", `p<&>"'é\w`} {
		t.Run(password, func(t *testing.T) {
			l, s, id := deployed(t, simulator.Options{Password: password})
			seen := s.await(s.start(id, "fine", "ok"))
			seen.wantAxes(t, "success completed passed fresh")
			var all []string
			l.answer("/run", false, simulator.Reply{Text: "Error: failed to create session - " + password + " " + html.EscapeString(password)})
			all = append(all, s.start(id, "refused "+password, "ok").text)
			l.Intercept(nil)
			for _, text := range []string{"is " + password, "throw " + password} {
				run := s.start(id, text, text)
				all = append(all, run.text, s.await(run).text, l.cli(0, []string{"reconcile"}))
				all = append(all, l.cli(0, []string{"reconcile", run.RunID, "--evidence", evidence + password}), s.await(run).text)
			}
			all = append(all, s.Text("bp_list_runs", args{}), l.cli(0, []string{"doctor"}))
			holds(t, strings.Join(all, "\n"), `"actual":"is ***"`, `"detail":"throw ***"`, "session - *** ***")
			_, _ = s.cmd.Process.Kill(), s.cmd.Wait()
			all = append(all, s.stderr.String())
			_ = filepath.WalkDir(l.dir, func(path string, _ fs.DirEntry, _ error) error {
				if content, _ := os.ReadFile(path); strings.Contains(filepath.Base(path), "runner") {
					all = append(all, string(content))
				}
				return nil
			})
			for _, text := range all {
				// Our own sentences are not Blue Prism's or the caller's, and start as they please.
				text = strings.ReplaceAll(text, `"summary":"Completed`, "")
				text = strings.ReplaceAll(text, "\n  Completed, but", "")
				for _, form := range []string{password, html.EscapeString(password), `'é\\w`} {
					if at := strings.Index(text, form); at >= 0 {
						t.Errorf("%q is in %q", form, text[max(0, at-80):min(len(text), at+80)])
					}
				}
			}
		})
	}
}

// longLog makes every /getlog answer with many rows, some of them huge.
func (l *lab) longLog(rows int) {
	var log strings.Builder
	for i := range rows {
		result := fmt.Sprint("value ", i)
		if i%1000 == 1 {
			result = fmt.Sprint("ERROR: System Exception : ", i, strings.Repeat(" long", 1000))
		}
		fmt.Fprintf(&log, "\n2026-01-31 09:00:00,%08x-0000-4000-8000-000000000000,Step,%s", 1+i%50, result)
	}
	l.Intercept(func(call simulator.Call, perform func() simulator.Reply) simulator.Reply {
		if call.Has("/getlog") {
			return simulator.Reply{Text: "Log for session " + call.Value("/getlog") + ":" + log.String()}
		}
		return perform()
	})
}

func TestALongLogIsPaged(t *testing.T) {
	t.Parallel()
	l, s, id := deployed(t, simulator.Options{})
	l.longLog(100_000)
	run := s.await(s.start(id, "1", "ok"))
	if run.LogRows != 100_000 || run.NextCursor == 0 || len(run.text) > tool.MaxText {
		t.Errorf("%d rows, next cursor %d, %d bytes", run.LogRows, run.NextCursor, len(run.text))
	}
	last := s.call("bp_inspect", args{"runId": run.RunID, "cursor": 99_998, "limit": 200})
	holds(t, last.text, `"log":[{"at":"2026-01-31 09:00:00","stage":"Step","result":"value 99998"}`, "value 99999")
	if last.More != "" {
		t.Errorf("after the last row: %s", last.More)
	}
}

func BenchmarkInspect(b *testing.B) {
	for _, rows := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			l, s, id := deployed(b, simulator.Options{})
			l.longLog(rows)
			run := s.await(s.start(id, "1", "ok"))
			for b.Loop() {
				run = s.await(run)
			}
			b.ReportMetric(float64(len(run.text)), "reply-bytes")
		})
	}
}
