package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image/jpeg"
	"os"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/demosite"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
	"example.com/rpa-mcp.git/shared/tool"
)

// rehearsalStage is a server with the demo site to rehearse on.
type rehearsalStage struct {
	*mcptest.Client
	t      *testing.T
	server *Server
	site   *demosite.Site
}

func newRehearsalStage(t *testing.T, chromePath string) rehearsalStage {
	t.Helper()
	t.Parallel()
	site, err := demosite.Start("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stateDir := t.TempDir()
	s := &Server{StateDir: stateDir, ChromePath: chromePath, Catalog: catalog.Builtin(), Artifacts: artifact.NewStore(stateDir)}
	t.Cleanup(func() {
		if err := errors.Join(s.Close(), site.Close()); err != nil {
			t.Error(err)
		}
	})
	return rehearsalStage{mcptest.Connect(t, &tool.Server{Tools: s.Tools()}), t, s, site}
}

// prepare returns the id of an example, with replacements made in its text.
func (s rehearsalStage) prepare(example string, replacements ...string) string {
	s.t.Helper()
	preparer := map[string]string{"queue/seed.json": "bp_prepare_queue_seed", "queue/consumer.json": "bp_prepare_queue_consumer"}[example]
	var result prepared
	s.JSON(cmp.Or(preparer, "bp_prepare"), exampleArguments(s.t, example, append(replacements, "http://"+demosite.DefaultAddress, s.site.URL)...), &result)
	return result.ArtifactID
}

func (s rehearsalStage) rehearse(arguments mcptest.Args) (report rehearsalReport, reply tool.Reply) {
	s.t.Helper()
	reply = s.Reply("bp_rehearse", arguments)
	if err := json.Unmarshal([]byte(reply.Text()), &report); err != nil || reply.IsError {
		s.t.Fatalf("%v: %s", err, reply.Text())
	}
	return report, reply
}

func (s rehearsalStage) wantSubmissions(want string) {
	s.t.Helper()
	if got := fmt.Sprint(s.site.Records().Submissions); got != "map["+want+"]" {
		s.t.Errorf("the site received %s, want %s", got, want)
	}
}

func TestRehearseThreeRoundsOfAShufflingForm(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	id := s.prepare("contacts.json")
	report, reply := s.rehearse(mcptest.Args{"artifactId": id})
	if report.Verdict != "passed" || len(report.Assertions) != 7 || report.output("Company") != `"Quoted" <Ltd>` ||
		!strings.Contains(report.Note, "no native proof") || report.Warnings != nil || len(reply.Blocks) != 1 {
		t.Errorf("got %s", reply.Text())
	}
	s.wantSubmissions("one@example.com:1 three@example.com:1 two@example.com:1")

	saved, err := os.ReadFile(report.LogFile)
	if err != nil {
		t.Fatal(err)
	}
	whole, wholeErr := sessionlog.ParseGetlog(string(saved), nil)
	shown, shownErr := sessionlog.ParseGetlog(report.Log, nil)
	if err := errors.Join(wholeErr, shownErr); err != nil {
		t.Fatal(err)
	}
	if left := len(whole.Rows) - len(shown.Rows); !strings.HasPrefix(report.More, fmt.Sprint(left, " earlier log rows")) {
		t.Errorf("%d rows were left out, but the reply says %q", left, report.More)
	}
}

func TestRehearseATable(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	if report, reply := s.rehearse(mcptest.Args{"artifactId": s.prepare("orders.json")}); report.Verdict != "passed" || report.Warnings != nil {
		t.Errorf("got %s", reply.Text())
	}
}

func TestRehearseFailures(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	wantScreenshot := func(reply tool.Reply) {
		t.Helper()
		if _, err := jpeg.Decode(bytes.NewReader(reply.Blocks[len(reply.Blocks)-1].Image)); err != nil {
			t.Errorf("no screenshot (%v): %s", err, reply.Text())
		}
	}
	report, reply := s.rehearse(mcptest.Args{"artifactId": s.prepare("request.json", "'Submit'", "'Send'", `"timeout": 5`, `"timeout": 1`)})
	if f := report.Failure; report.Verdict != "failed" || f == nil || f.Element != "Submit" || !strings.Contains(f.Selector, "'Send'") || !strings.HasSuffix(f.Definition, "Service Request") {
		t.Fatalf("a wrong selector: %s", reply.Text())
	}
	wantScreenshot(reply)
	s.wantSubmissions("")

	wrongResult := s.prepare("request.json", `"assertions": [`, `"assertions": [{"name": "Wrong", "expression": "[Confirmation]", "equals": "Done"},`)
	report, reply = s.rehearse(mcptest.Args{"artifactId": wrongResult, "inputs": mcptest.Args{"Reference": "demo-7"}})
	if report.Verdict != "failed" || report.Status != rehearsal.Completed || report.Assertions[0].Status != artifact.Failed || report.Assertions[1].Status != artifact.Passed {
		t.Errorf("a wrong result: %s", reply.Text())
	}
	wantScreenshot(reply)
	s.wantSubmissions("demo-7:1")
}

func TestRehearseKeepsPasswordsOut(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	s.server.RehearsalCredentials = rehearsal.Credentials{"BPDEV Demo Desk": {Username: demosite.Username, Password: demosite.Password}}
	id := s.prepare("sign-in.json")
	if report, reply := s.rehearse(mcptest.Args{"artifactId": id}); report.Verdict != "passed" || strings.Contains(reply.Text(), demosite.Password) {
		t.Errorf("got %s", reply.Text())
	}
	report, reply := s.rehearse(mcptest.Args{"artifactId": id, "credentials": mcptest.Args{"BPDEV Demo Desk": mcptest.Args{"username": "demo", "password": "Wrong username"}}})
	saved, err := os.ReadFile(report.LogFile)
	if err != nil || report.Failure.Detail != "******** or password" || strings.Contains(reply.Text()+string(saved), "Wrong username") {
		t.Errorf("a password that the page repeats: %v, %s", err, reply.Text())
	}
}

// The generator's tests take a consumer through its other endings, with its objects faked.
func TestRehearseQueue(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	report, reply := s.rehearse(mcptest.Args{"artifactId": s.prepare("queue/consumer.json"), "seedArtifactId": s.prepare("queue/seed.json")})
	const want = "CompletedWithExceptions NoAvailableItem 2/1/1: Completed Exception Exception Completed"
	if got := queueEnding(report); got != want || report.Verdict != "passed" || report.Queue.Locked > 0 || report.Warnings != nil {
		t.Errorf("got %s, want %s\n%s", got, want, reply.Text())
	}
	s.wantSubmissions("demo-1:1 demo-4:1 demo-lost-3:1 demo-reject-2:1")
}

func TestAQueueLastsFromOneRehearsalToTheNext(t *testing.T) {
	s := newRehearsalStage(t, "no-such-browser")
	var result prepared
	s.JSON("bp_prepare_queue_consumer", json.RawMessage(`{
		"objects": [{"name": "Idle", "windowTitle": "*", "actions": [{"name": "Nothing", "steps": [{"do": "attach"}]}]}],
		"consumer": {
			"name": "Three at a Time", "queueName": "BPDEV Requests", "maxItems": 3, "call": {"page": "Work"},
			"pages": [{"name": "Work", "steps": [{"do": "calculate", "expression": "1", "into": "One"}]}]
		},
		"expectedOutcome": "Stopped"
	}`), &result)
	wantEnding := func(verdict, want string) {
		t.Helper()
		report, reply := s.rehearse(mcptest.Args{"artifactId": result.ArtifactID})
		hinted := strings.Contains(fmt.Sprint(report.Warnings), "seedArtifactId")
		if got := queueEnding(report); got != want || string(report.Verdict) != verdict || hinted != strings.HasPrefix(want, "NoAvailableItem") {
			t.Errorf("got %s, want %s\n%s", got, want, reply.Text())
		}
	}
	wantEnding("failed", "NoAvailableItem NoAvailableItem 0/0/0:")
	if report, reply := s.rehearse(mcptest.Args{"artifactId": s.prepare("queue/seed.json")}); report.Verdict != "passed" || report.Queue.Pending != 4 {
		t.Fatalf("the seed: %s", reply.Text())
	}
	wantEnding("passed", "Stopped ItemLimit 3/0/0: Completed Completed Completed Pending")
	wantEnding("failed", "Completed NoAvailableItem 1/0/0: Completed Completed Completed Completed")
}

func (r rehearsalReport) output(name string) (text string) {
	_ = json.Unmarshal(r.Outputs[name], &text)
	return text
}

// queueEnding gives how a consumer ended, then the state of each item.
func queueEnding(report rehearsalReport) string {
	out := report.output
	ending := fmt.Sprintf("%s %s %s/%s/%s:", out("Outcome"), out("Stop Reason"), out("Completed"), out("Business Exceptions"), out("System Exceptions"))
	for _, item := range report.Queue.Items {
		ending += " " + string(item.State)
	}
	return ending
}

func TestRehearseRefusals(t *testing.T) {
	// With no browser, nothing can leave the machine, and a run that starts says so.
	s := newRehearsalStage(t, "no-such-browser")
	request, consumer, seed := s.prepare("request.json"), s.prepare("queue/consumer.json"), s.prepare("queue/seed.json", "BPDEV Requests", "BPDEV Other")
	remote := mcptest.Args{"artifactId": s.prepare("request.json", "http://"+demosite.DefaultAddress, "https://desk.invalid")}
	s.Fails("bp_rehearse", remote, "desk.invalid", "not on loopback", "BP_ALLOW_WRITES")
	s.Fails("bp_rehearse", mcptest.Args{"artifactId": "unknown"}, "bp_prepare")
	s.Fails("bp_rehearse", mcptest.Args{"artifactId": request, "inputs": mcptest.Args{"Reference": []int{1}, "Other": 1}}, "inputs.Reference must be", "inputs.Other is not")
	s.Fails("bp_rehearse", mcptest.Args{"artifactId": s.prepare("sign-in.json")}, "BPDEV Demo Desk", "BP_REHEARSAL_CREDENTIALS")
	s.Fails("bp_rehearse", mcptest.Args{"artifactId": request, "credentials": mcptest.Args{"A": "secret"}}, "credentials: want JSON")
	s.Fails("bp_rehearse", mcptest.Args{"artifactId": request, "seedArtifactId": seed}, "bp_prepare_queue_consumer")
	s.Fails("bp_rehearse", mcptest.Args{"artifactId": consumer, "seedArtifactId": seed}, "one queueName")
	s.server.AllowWrites = true
	s.Fails("bp_rehearse", remote, "CHROME_PATH")
}

func TestScanTools(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	s.Fails("scan_observe", mcptest.Args{}, "scan_open")
	var first, rest observation
	s.JSON("scan_open", mcptest.Args{"url": s.site.URL + "/contacts"}, &first)
	for _, field := range first.Elements[:7] {
		if field.XPath != "//label[normalize-space(.)='"+field.Label+"']/following-sibling::input" || field.Alternative != "" {
			t.Errorf("got %+v", field)
		}
	}
	if got := s.Text("scan_verify", mcptest.Args{"xpath": first.Elements[0].XPath}); !strings.HasPrefix(got, `{"accepted":true`) {
		t.Errorf("got %s", got)
	}
	s.JSON("scan_observe", mcptest.Args{"offset": 7}, &rest)
	if len(rest.Elements) != first.Total-7 || rest.Elements[0].Label != "Submit" {
		t.Errorf("got %+v", rest)
	}
	s.Text("scan_close", mcptest.Args{})
	s.Fails("scan_verify", mcptest.Args{"xpath": "//a"}, "scan_open")
	s.wantSubmissions("")
}
