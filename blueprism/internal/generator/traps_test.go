package generator

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// These tests hold the generator to faults that others met on Blue Prism 7.5.1.

var sampled struct {
	sync.Once
	stages []*model.Stage
}

// sampleStages yields the samples' stages of the given types, and fails if there are none.
func sampleStages(t *testing.T, types ...model.StageType) iter.Seq[*model.Stage] {
	sampled.Do(func() {
		for _, a := range samples(t, 2) {
			for _, def := range definitions(t, a) {
				sampled.stages = append(sampled.stages, def.Stages...)
			}
		}
	})
	stages := slices.DeleteFunc(slices.Clone(sampled.stages), func(s *model.Stage) bool { return len(types) > 0 && !slices.Contains(types, s.Type) })
	if len(stages) == 0 {
		t.Fatalf("no sample has a stage of type %v", types)
	}
	return slices.Values(stages)
}

// wantRefused changes text in an example's JSON, and wants a fault at the path.
func wantRefused(t *testing.T, name, old, replacement, path, problem string) {
	t.Helper()
	kind, source := example(t, name)
	_, err := kind(bytes.Replace(encode(t, source), []byte(old), []byte(replacement), 1), options)
	faults, _ := errors.AsType[plan.Faults](err)
	if !slices.ContainsFunc(faults, func(f plan.Fault) bool { return f.Path == path && strings.Contains(f.Problem, problem) }) {
		t.Errorf("with %s: want %q at %s, got: %v", replacement, problem, path, err)
	}
}

func TestTrapLabelForXPath(t *testing.T) {
	wantRefused(t, "request.json", "//h1", "//input[@id=//label[.='Name']/@for]", "objects[0].elements[0].xpath", "following-sibling")
}

func TestTrapPublishedProcessesAreScarce(t *testing.T) {
	for name, a := range samples(t, 0) {
		processes := slices.DeleteFunc(parse(t, a.Release).Definitions, func(d *model.Definition) bool { return d.Object })
		if len(processes) != 1 || processes[0].Published {
			t.Errorf("%s: want one process, which an import does not publish; got %d", name, len(processes))
		}
	}
}

func TestTrapAddToQueue(t *testing.T) {
	stages := definitions(t, generateExample(t, "queue/seed.json"))[0].Stages
	add := stages[slices.IndexFunc(stages, func(s *model.Stage) bool { return s.Action == "Add To Queue" })]
	if size := add.Input("Batch Size"); size != "4" {
		t.Errorf("Batch Size is %q", size)
	}
	if !slices.Contains(add.Inputs, model.Parameter{Name: "SLA", Type: "timespan"}) {
		t.Errorf("SLA is not a blank timespan in %+v", add.Inputs)
	}
	wantRefused(t, "queue/seed.json", `"demo-4"`, `"DEMO-1"`, "items[3].CaseKey", "repeats the key of items[0]")
}

func TestTrapExpressionsThatImportButDoNotRun(t *testing.T) {
	for _, bad := range []string{`ExceptionText() = \"\"`, "True And True", "Not True", "Not(True)"} {
		wantRefused(t, "orders.json", "IsNumber([Orders.Column3])", bad, "harness.pages[0].steps[0].steps[0].if", "")
	}
	// Each of these occurs in real exports.
	seen := []string{"Chr", "ExceptionDetail", "ExceptionType", "FormatDate", "InStr", "IsNumber", "IsStopRequested", "Len", "Lower", "NewLine", "Replace", "ToNumber", "Trim", "Upper"}
	for stage := range sampleStages(t) {
		for _, source := range stage.Expressions() {
			parsed, err := expr.Parse(source)
			if err != nil {
				t.Fatalf("%s: %v", source, err)
			}
			for function := range parsed.Functions() {
				if !slices.Contains(seen, function) {
					t.Errorf("%q calls %s", stage.Name, function)
				}
			}
		}
	}
}

func checkIDsAreUnique(t *testing.T, release *model.Document) {
	t.Helper()
	taken := map[string]bool{}
	claim := func(id, owner string) {
		if len(id) != 36 || taken[id] {
			t.Errorf("%q has the id %q, which is malformed or taken", owner, id)
		}
		taken[id] = true
	}
	for _, def := range release.Definitions {
		claim(def.ID, def.Name)
		for _, page := range def.Pages[1:] {
			claim(page.ID, page.Name)
		}
		for _, stage := range def.Stages {
			claim(stage.ID, stage.Name)
			if stage.Type == model.WaitStart || stage.Type == model.LoopStart {
				claim(stage.Group, stage.Name)
			}
		}
		if def.Object {
			for _, element := range def.Application.Elements {
				claim(element.ID, element.Name)
			}
		}
	}
}

func TestTrapDuplicateIDs(t *testing.T) {
	var together model.Document
	for _, a := range samples(t, 0) {
		together.Definitions = append(together.Definitions, definitions(t, a)...)
	}
	checkIDsAreUnique(t, &together)
}

func TestTrapObjectsThatCrashOnStart(t *testing.T) {
	for _, def := range definitions(t, generateExample(t, "request.json"))[:2] {
		if root := def.Application.Root; root.Type != "Application" || root.BaseType != "Application" {
			t.Errorf("%s has the root %+v", def.Name, root)
		}
		if code := def.Pages[0].Info.CodeOptions; code == nil || len(code.References) != 4 || len(code.Imports) != 3 {
			t.Errorf("%s has the code options %+v", def.Name, code)
		}
		if count := len(def.Application.Root.Children[0].Attributes); count != 38 {
			t.Errorf("%s has an element with %d attributes", def.Name, count)
		}
	}
}

func TestTrapEveryArgumentIsWritten(t *testing.T) {
	want := map[string]string{
		"Launch":                 "Path CommandLineParams prelaunchbrowser ProcessMode",
		"AttachApplication":      "WindowTitlesCollection WindowTitle ProcessName ProcessID Username ChildIndex",
		"IsConnected":            "",
		"WebNavigateApplication": "newurl trackingid",
		"WebSelectListItem":      "itemindex itemtext itemvalue trackingid",
		"WebSendKeys":            "newtext interval trackingid",
		"WebGetAttribute":        "propname trackingid",
	}
	connection := map[string]string{"BrowserLaunch": "WebIsConnected", "BrowserAttach": "IsConnected"}
	for stage := range sampleStages(t, model.Navigate, model.Read, model.Write, model.WaitStart) {
		app := stage.Page.Definition.Application
		for step := range stage.Operations() {
			arguments, special := want[step.Action]
			if !special {
				arguments = "trackingid"
			}
			if got := argumentNames(step.Arguments); got != arguments {
				t.Errorf("%s has the arguments %q, want %q", step.Action, got, arguments)
			}
			if strings.HasSuffix(step.Action, "IsConnected") && step.Action != connection[app.Type] {
				t.Errorf("a %s model reads %s", app.Type, step.Action)
			}
		}
		if got := argumentNames(app.Parameters); app.Type == "BrowserLaunch" && got != "Path CommandLineParams prelaunchbrowser ProcessMode ExternalProcessTimeout" {
			t.Errorf("the model's parameters are %s", got)
		}
	}
}

func argumentNames(arguments []model.Argument) string {
	var names []string
	for _, argument := range arguments {
		names = append(names, argument.Name)
	}
	return strings.Join(names, " ")
}

func TestTrapActionParametersNeedFriendlyNames(t *testing.T) {
	for stage := range sampleStages(t, model.Action) {
		for _, list := range []string{"inputs", "outputs"} {
			for parameter := range stage.Node.Child(list).All(strings.TrimSuffix(list, "s")) {
				if parameter.Attr("friendlyname") == "" {
					t.Errorf("%q has none for %s", stage.Name, parameter.Attr("name"))
				}
			}
		}
	}
}

func TestTrapWaitEndComesFirst(t *testing.T) {
	for stage := range sampleStages(t, model.WaitStart) {
		if stage.Partner.Node.Line > stage.Node.Line {
			t.Errorf("%q is written before its end", stage.Name)
		}
	}
}

func TestTrapRecoverCloseRethrow(t *testing.T) {
	main := definitions(t, generateExample(t, "request.json"))[2].Pages[0]
	follow := func(stage *model.Stage) (names []string) {
		for ; len(stage.Exits()) > 0; stage = stage.Exits()[0].To {
			names = append(names, stage.Name)
		}
		return append(names, stage.Name)
	}
	got := [][]string{follow(main.Start), follow(main.Handler(main.Start.Exits()[0].To))}
	want := [][]string{
		{"Start", "Launch", "Submit Request", "Record Accepted", "Close", "End"},
		{"Recover", "Log First Error", "Close Down After Failure", "Re-throw"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	wantRefused(t, "request.json", `"cleanup":{"action":"Close"`, `"cleanup":{"action":"Launch"`, "harness.cleanup", "close step")
}

func TestTrapANewProfileLaunchesSlowly(t *testing.T) {
	_, source := example(t, "request.json")
	a, err := Automation(encode(t, source), Options{Catalog: options.Catalog, ProfileDir: `C:\Robot Data\profile\`})
	if err != nil {
		t.Fatal(err)
	}
	lifecycle := definitions(t, a)[0]
	if got := lifecycle.Application.Parameter("CommandLineParams"); got != `http://127.0.0.1:8931/requests --user-data-dir="C:\Robot Data\profile"` {
		t.Errorf("the command line is %s", got)
	}
	launch := lifecycle.Action("Launch")
	wait := launch.Stages[slices.IndexFunc(launch.Stages, func(s *model.Stage) bool { return s.Type == model.WaitStart })]
	if seconds := launch.Item(strings.Trim(wait.Timeout, "[]")).Item.Initial; seconds != "60" {
		t.Errorf("the first wait takes %s s", seconds)
	}
	if CheckProfileDir(`C:\x" --no-sandbox "`) == nil {
		t.Error("a folder with a quote was accepted")
	}
}

// A click whose answer is lost may have been received, so nothing may lead back to it.
func TestTrapASubmitIsNeverRepeated(t *testing.T) {
	for stage := range sampleStages(t, model.WaitEnd, model.Action, model.Recover) {
		switch {
		case stage.Type == model.WaitEnd && stage.Exits()[0].To.Type != model.Exception:
			t.Errorf("a timeout carries on to %q", stage.Exits()[0].To.Name)
		case stage.Type == model.Recover && stage.Page.Definition.Object:
			t.Errorf("the object %q recovers", stage.Page.Definition.Name)
		case stage.Name == "Mark System Exception" && stage.Page.Definition.Name == "BPDEV Payments":
			// The one example that asks for retries.
		case stage.Action == "Mark Exception" && (stage.Input("Retry") != "False" || stage.Input("Keep Locked") != "False"):
			t.Errorf("%q has the inputs %+v", stage.Name, stage.Inputs)
		case stage.Action == "Unlock Item" || stage.Action == "Defer":
			t.Errorf("%q offers an item again", stage.Name)
		}
	}
}

func TestTrapABlankItemIDIsNotAnEmptyQueue(t *testing.T) {
	q := newQueueRun(t, "held by another robot")
	if _, err := q.queues.Call(t.Context(), "Get Next Item", rehearsal.Values{"Queue Name": expr.TextOf(queueName)}); err != nil {
		t.Fatal(err)
	}
	if got := q.run(); got != "NoAvailableItem NoAvailableItem 0/0/0; Locked" {
		t.Errorf("got %s", got)
	}
}

func TestTrapTextIsReadAsStyled(t *testing.T) {
	a := generateExample(t, "sign-in.json")
	results, passed := a.Verify(map[string]string{"Greeting": "SIGNED IN AS DEMO"}, nil)
	if passed || results[0].Status != artifact.Failed || !strings.Contains(results[0].Note, "letter case") {
		t.Errorf("got %+v", results)
	}
}

// The attribute acts by its presence, and the capture cannot be fetched anyway.
func TestTrapNoScreenCapture(t *testing.T) {
	for stage := range sampleStages(t, model.Exception) {
		if _, present := stage.Node.Child("exception").LookupAttr("savescreencapture"); present {
			t.Errorf("%q captures the screen", stage.Name)
		}
	}
}

func TestTrapImportOfAFileThatOpensWithAComment(t *testing.T) {
	for _, def := range generateExample(t, "request.json").Definitions() {
		if !bytes.HasPrefix(def.File.Content, []byte("\uFEFF<process ")) {
			t.Errorf("%s opens with %.20q", def.File.Name, def.File.Content)
		}
	}
}

func TestTrapLimitsOfTheRuntime(t *testing.T) {
	wantRefused(t, "request.json", `"timeout":5`, `"timeout":121`, "objects[1].timeout", "1 to 120")
	wantRefused(t, "request.json", "BPDEV Request - Harness", "BPDEV Запрос", "harness.name", "code page")
	wantRefused(t, "queue/seed.json", "BPDEV Requests", "/deletequeue", "queueName", "switch")
	wantRefused(t, "queue/consumer.json", `"maxItems":100`, `"maxItems":1001`, "consumer.maxItems", "1 to 1000")
	wantRefused(t, "queue/consumer.json", `Limit":3`, `Limit":101`, "consumer.consecutiveSystemExceptionLimit", "1 to 100")
}
