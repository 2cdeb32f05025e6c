package rehearsal

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func wantLog(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("log (-want +got):\n%s", diff)
	}
}

// The rows follow a real capture of a failed launch.
func TestLogHasTheNativeShape(t *testing.T) {
	cleanUp := page("clean", end())
	cleanUp.CleanUp = true
	object := &model.Definition{Name: "Site", Object: true, Pages: []*model.Page{page("init", end()), cleanUp, page("open",
		&model.Stage{Type: model.WaitStart, Name: "Wait", Group: "g", Timeout: "0"},
		&model.Stage{Type: model.WaitEnd, Name: "Time Out", Group: "g"},
		plain(model.Anchor),
		throw("Not Found", `"no page"`),
	)}}
	result, log := run(t, Session{}, process(page("main", action("Launch", "Site", "open"), end())), object)
	const failed = ",ERROR: System Exception : no page"
	wantLog(t, log, "Start,", "Launch,", "Start,", "End,", "Start,", "Wait,(1) Time Out", "Not Found"+failed, "Launch"+failed, "Start,", "End,")
	if f := result.Failure; result.Status != Failed || f.Stage.Name != "Not Found" || len(f.Callers) != 1 || f.Callers[0].Name != "Launch" {
		t.Errorf("got %s, %+v", result.Status, f)
	}
}

func TestLoggingLevelsAndPasswords(t *testing.T) {
	level := func(logging model.Logging, stage *model.Stage) *model.Stage {
		stage.Logging = logging
		return stage
	}
	start := &model.Stage{Type: model.Start, Inputs: []model.Parameter{{Name: "Secret", Type: "password", Item: "Secret"}}}
	_, log := run(t, Session{Inputs: Values{"Secret": expr.TextOf("hunter2")}}, process(page("main",
		start, data("Secret", "password", ""), data("Text", "text", ""),
		calculate("Copy", "Text", `"is " & [Secret]`),
		level(model.LogErrors, calculate("Quiet", "Text", "1")),
		level(model.LogNever, throw("Silent", `"a"`)),
		plain(model.Recover),
		level(model.LogErrors, throw("Loud", "[Secret]")),
	)))
	wantLog(t, log, "Start,", "Copy,********", "Recover,", "Loud,ERROR: System Exception : ********")
}

func TestARecoverPastItsAttempts(t *testing.T) {
	at := func(x float64, stage *model.Stage) *model.Stage {
		stage.Display = model.Display{X: x, Y: 10, W: 20, H: 20}
		return stage
	}
	definition := process(
		page("main",
			data("Seen", "text", ""), callPage("Work", "work"), end("Seen"),
			plain(model.Recover), calculate("Note", "Seen", `ExceptionStage() & ":" & ExceptionDetail()`),
			&model.Stage{Type: model.Resume, OnSuccess: "End"}),
		page("work",
			at(100, plain(model.Block)), at(110, throw("First", `"first"`)),
			at(110, &model.Stage{Type: model.Recover, Name: "Inner", Attempts: 1}), &model.Stage{Type: model.Resume, OnSuccess: "First"},
			&model.Stage{Type: model.Recover, Name: "Outer"}, throw("Never", `"never"`)),
	)
	result, log := run(t, Session{}, definition)
	const failed = ",ERROR: System Exception : first"
	wantLog(t, log, "Start,", "Work,", "Start,", "First"+failed, "Inner,", "Resume,", "First"+failed, "Work"+failed)
	if result.Status != Failed || result.Failure.Detail != "first" || !strings.Contains(result.Warnings[0], "'Inner'") {
		t.Errorf("the session must terminate: %+v", result)
	}

	bubbling := strings.Replace(string(model.EncodeDefinition(definition)), "</attempts>", "</attempts><bubbleException>True</bubbleException>", 1)
	document, err := model.Parse([]byte(bubbling))
	if err != nil {
		t.Fatal(err)
	}
	result, err = Run(t.Context(), Session{Definitions: document.Definitions, Process: definition.Name})
	if err != nil || result.Status != Completed || len(result.Handled) != 2 || result.Outputs.text("Seen") != "First:first" {
		t.Errorf("the exception must bubble: %+v, %v", result, err)
	}
}

func TestRethrowKeepsTheOriginThroughAFailedCleanUp(t *testing.T) {
	result, _ := run(t, Session{}, process(
		page("main", throw("Origin", `"first"`), plain(model.Recover), callPage("Close", "close"), throw("Again", "")),
		page("close", throw("Stuck", `"second"`), plain(model.Recover), plain(model.Resume), end()),
	))
	if result.Status != Failed || result.Failure.Stage.Name != "Origin" || result.Failure.Detail != "first" {
		t.Errorf("got %s, %+v", result.Status, result.Failure)
	}
}

func TestDataLastsUnlessItIsAlwaysInitialised(t *testing.T) {
	fresh, variable := data("Fresh", "number", "10"), data("Variable", "number", "1")
	fresh.Item.AlwaysInit, variable.Item.Exposure = true, "Environment"
	result, _ := run(t, Session{Environment: Values{"Variable": expr.TextOf("5")}}, process(
		page("main", variable, callPage("Once", "count"), callPage("Twice", "count"), end("Kept", "Fresh")),
		page("count", fresh, data("Kept", "number", "10"), calculate("A", "Kept", "[Kept] + [Variable]"), calculate("B", "Fresh", "[Fresh] + 1"), end()),
	))
	if got := result.Outputs.text("Kept") + " " + result.Outputs.text("Fresh"); got != "20 11" {
		t.Errorf("got %q, %v", got, result.Failure)
	}
}

func numbers(name string, values ...string) *model.Stage {
	var rows []model.Row
	for _, value := range values {
		rows = append(rows, model.Row{{Name: "N", Type: "number", Value: value}})
	}
	return collection(name, []model.Field{{Name: "N", Type: "number"}}, rows...)
}

func TestLoopsAndCollections(t *testing.T) {
	on := func(verb, name string) *model.Stage {
		stage := action(verb, catalog.Collections, verb, model.Parameter{Name: "Collection Name", Type: "text", Expression: expr.Quote(name)})
		stage.Outputs = []model.Parameter{{Name: "Count", Type: "number", Item: "Count"}}
		return stage
	}
	result, _ := run(t, Session{}, process(page("main",
		numbers("Rows", "1", "2", "2", "3"), numbers("Copy"), numbers("None"), data("Seen", "text", ""), data("Count", "number", ""),
		calculate("Save", "Copy", "[Rows]"),
		&model.Stage{Type: model.LoopStart, Group: "g", LoopData: "Rows"},
		calculate("Join", "Seen", "[Seen] & [Rows.N]"),
		&model.Stage{Type: model.Decision, Expression: "[Rows.N] = 2", OnTrue: "Remove Row", OnFalse: "Change"},
		calculate("Change", "Rows.N", "9"),
		&model.Stage{Type: model.Anchor, OnSuccess: "LoopEnd"},
		on("Remove Row", "Rows"),
		&model.Stage{Type: model.LoopEnd, Group: "g"},
		&model.Stage{Type: model.LoopStart, Name: "Empty", Group: "h", LoopData: "None"},
		throw("Never", `"never"`),
		&model.Stage{Type: model.LoopEnd, Name: "Empty End", Group: "h"},
		on("Add Row", "Rows"), on("Count Rows", "Rows"),
		calculate("Sum Up", "Seen", `[Seen] & " " & [Count] & " " & [Rows.N] & " " & [Copy.N]`),
		end("Seen"),
	)))
	if got := result.Outputs.text("Seen"); got != "1223 3 0 1" {
		t.Errorf("got %q, %v", got, result.Failure)
	}
}

func TestFaultsNameTheirStage(t *testing.T) {
	for says, test := range map[string]struct {
		stage  *model.Stage
		status Status
	}{
		"Code stages":              {plain(model.Code), Unsupported},
		"Skill stages":             {plain("Skill"), Unsupported},
		"the object Excel":         {action("", "Excel", "Open"), Unsupported},
		"action Get Report Data":   {action("", catalog.WorkQueues, "Get Report Data"), Unsupported},
		"the function GetClipboar": {calculate("", "N", "GetClipboard()"), Unsupported},
		"the function Mystery":     {calculate("", "N", "Mystery(1)"), Unsupported},
		"nested more than":         {callPage("", "self"), Stopped},
		"endless loop":             {&model.Stage{Type: model.Anchor, OnSuccess: "Faulty"}, Stopped},
		"missing link":             {&model.Stage{Type: model.Note, OnSuccess: "Nowhere"}, Failed},
		"does not exist":           {callPage("", "gone"), Failed},
		"no data item [Gone]":      {calculate("", "Gone", "1"), Failed},
		"is not a number":          {calculate("", "N", `"x"`), Failed},
		"no current row":           {calculate("", "N", "[None.N]"), Failed},
		"no field M; it has N":     {calculate("", "N", "[Rows.M]"), Failed},
		"has no field N":           {calculate("", "Other", "[Rows]"), Failed},
		"write AND":                {calculate("", "N", "True And True"), Failed},
		"between a Recover":        {calculate("", "N", "ExceptionType()"), Failed},
		"resume outside":           {plain(model.Resume), Failed},
		"re-throw outside":         {throw("", ""), Failed},
	} {
		t.Run(says, func(t *testing.T) {
			test.stage.Name = "Faulty"
			result, log := run(t, Session{Objects: map[string]Object{catalog.WorkQueues: new(Queues).Call}}, process(
				page("main", data("N", "number", ""), numbers("None"), numbers("Rows", "1"), collection("Other", []model.Field{{Name: "O", Type: "text"}}),
					test.stage, end(), plain(model.Recover), throw("Again", "")),
				page("self", &model.Stage{Type: model.Start, Name: "Faulty"}, callPage("Deeper", "self"), end()),
			))
			if result.Status != test.status || result.Failure.Stage.Name != "Faulty" || !strings.Contains(result.Failure.Detail, says) {
				t.Errorf("got %s, %+v", result.Status, result.Failure)
			}
			// What a rehearsal cannot do must not pass for an exception of the process.
			if recovered := strings.Contains(strings.Join(log, "\n"), "Recover,"); recovered != (test.status == Failed) {
				t.Errorf("recovered is %v", recovered)
			}
		})
	}
}

func TestCancellationStopsAWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	definition := process(page("main", action("Cancel", "Test", "Cancel"),
		&model.Stage{Type: model.WaitStart, Group: "g", Timeout: "3600"}, &model.Stage{Type: model.WaitEnd, Group: "g"}, end()))
	objects := map[string]Object{"Test": func(context.Context, string, Values) (Values, error) {
		time.AfterFunc(10*time.Millisecond, cancel)
		return nil, nil
	}}
	result, err := Run(ctx, Session{Definitions: parse(t, definition), Process: definition.Name, Objects: objects})
	if err != nil || result.Status != Stopped || result.Failure.Stage.Type != model.WaitStart {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestSessionThatCannotStart(t *testing.T) {
	start := &model.Stage{Type: model.Start, Inputs: []model.Parameter{{Name: "N", Type: "number"}}}
	definitions := parse(t, process(page("main", start, end())))
	for says, session := range map[string]Session{
		"no process":   {Process: "Other"},
		`no input "M"`: {Process: "Process", Inputs: Values{"M": expr.IntOf(1)}},
		"not a number": {Process: "Process", Inputs: Values{"N": expr.TextOf("x")}},
	} {
		session.Definitions = definitions
		if _, err := Run(t.Context(), session); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
