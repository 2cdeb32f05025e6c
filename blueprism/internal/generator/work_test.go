package generator

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
)

func rehearse(t *testing.T, bench *trial.Bench, a *artifact.Artifact, given string) *trial.Outcome {
	t.Helper()
	var c trial.Case
	if err := json.Unmarshal([]byte(given), &c); err != nil {
		t.Fatal(err)
	}
	outcome, err := bench.Rehearse(t.Context(), a, nil, c, trial.Setting{Dir: filepath.Join(t.TempDir(), "run")})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func wantPassed(t *testing.T, a *artifact.Artifact, given string) {
	t.Helper()
	if outcome := rehearse(t, &trial.Bench{}, a, given); outcome.Verdict != trial.Passed {
		t.Errorf("%s: %s; %+v", outcome.Verdict, outcome.Summary, outcome.Assertions)
	}
}

func mark(text string) object {
	return object{"do": "calculate", "expression": `[Trace] & "` + text + `"`, "into": "Trace"}
}

func raiseIf(condition, kind string) object {
	return object{"do": "decide", "if": condition, "then": []object{{"do": "raise", "type": kind, "detail": "failed"}}}
}

// controlSteps returns random loops and recoveries, and the marks that running them must leave.
func controlSteps(r *rand.Rand, depth int) (steps []object, trace string) {
	counter := fmt.Sprint("Count ", depth)
	reset := object{"do": "calculate", "expression": "0", "into": counter}
	count := object{"do": "calculate", "expression": ref(counter) + " + 1", "into": counter}
	for range 1 + r.IntN(2) {
		kind := r.IntN(5)
		if depth == 3 || kind == 0 {
			text := fmt.Sprint(r.IntN(1000), " ")
			steps, trace = append(steps, mark(text)), trace+text
			continue
		}
		body, once := controlSteps(r, depth+1)
		other, otherMarks := controlSteps(r, depth+1)
		switch kind {
		case 1:
			steps = append(steps, reset, object{"do": "while", "if": ref(counter) + " < 2", "steps": append(body, count)})
			trace += once + once
		case 2:
			steps = append(steps, object{"do": "decide", "if": "1 = 2", "then": body, "else": other})
			trace += otherMarks
		case 3:
			steps = append(steps, object{"do": "try", "steps": append(body, raiseIf("1 = 1", "Business Exception"), mark("never")), "catch": other})
			trace += once + otherMarks
		case 4:
			steps = append(steps, reset, object{"do": "retry", "steps": append(body, count, raiseIf(ref(counter)+" < 2", "System Exception")), "between": other})
			trace += once + otherMarks + once
		}
	}
	return steps, trace
}

func traced(steps []object, trace string) object {
	return object{"harness": object{
		"name": "Flow", "data": []object{{"name": "Trace", "type": "text"}}, "steps": steps,
		"assertions": []object{{"name": "Trace", "expression": "[Trace]", "equals": trace}},
	}}
}

func TestLoopsAndRecoveriesFlowAsThePlanSays(t *testing.T) {
	t.Parallel()
	for seed := range uint64(30) {
		a := generate(t, Automation, traced(controlSteps(rand.New(rand.NewPCG(seed, 2)), 0)))
		wantPass(t, a, rehearsal.Session{})
		for _, page := range definitions(t, a)[0].Pages {
			checkLayout(t, page)
		}
	}
}

func TestWhatEscapesALoopOrARecovery(t *testing.T) {
	t.Parallel()
	failing := func(kind string) []object { return []object{mark("x"), raiseIf("1 = 1", kind)} }
	for want, step := range map[string]object{
		"xxxx System Exception: failed":                                         {"do": "retry", "attempts": 4, "steps": failing("System Exception")},
		"x Business Exception: failed":                                          {"do": "retry", "steps": failing("Business Exception")},
		"x System Exception: failed":                                            {"do": "try", "type": "Business Exception", "steps": failing("System Exception"), "catch": []object{mark("c")}},
		"xc System Exception: failed":                                           {"do": "try", "rethrow": true, "steps": failing("System Exception"), "catch": []object{mark("c")}},
		"xxx System Exception: The loop Forever was still going after 3 passes": {"do": "while", "name": "Forever", "if": "1 = 1", "limit": 3, "steps": []object{mark("x")}},
	} {
		marks, failure, _ := strings.Cut(want, " ")
		var last string
		result := run(t, generate(t, Automation, traced([]object{step}, "")), rehearsal.Session{Log: func(row sessionlog.Row) {
			if row.StageName == "Set Trace" {
				last = row.Result
			}
		}})
		if result.Failure == nil || result.Failure.Error() != failure || last != marks {
			t.Errorf("got %q and %v, want %s", last, result.Failure, want)
		}
	}
}

func TestATryBesideACleanupGetsItsOwnPage(t *testing.T) {
	wantPassed(t, generate(t, Automation, json.RawMessage(`{"harness": {"name": "P",
		"inputs": [{"name": "Who", "type": "text", "value": "Ann"}],
		"pages": [{"name": "Tidy", "steps": [{"do": "calculate", "expression": "1", "into": "N"}]}], "cleanup": {"page": "Tidy"},
		"steps": [{"do": "try", "exceptionType": "Kind", "exceptionDetail": "Why",
			"steps": [{"do": "raise", "type": "Business Exception", "detail": {"expr": "[Who]"}}]}],
		"assertions": [{"name": "Caught", "expression": "[Kind] & \": \" & [Why]", "equals": "Business Exception: Bo"}]}}`)), `{"inputs": {"Who": "Bo"}}`)
}

// nestedPlan has inner blocks that use a loop's current row, add rows, and store before they
// fail. Both of its pages have items of the same names.
const nestedPlan = `{"harness": {"name": "P",
	"inputs": [{"name": "Trace", "type": "text", "value": ">"}],
	"data": [{"name": "Rows", "type": "collection", "fields": [{"name": "N", "type": "number"}], "rows": [{"N": 1}, {"N": 2}]}],
	"steps": [{"do": "try", "steps": [{"do": "loop", "collection": "Rows", "steps": [
		{"do": "retry", "steps": [{"do": "call", "page": "Work", "inputs": {"Trace": {"expr": "[Trace] & [Rows.N]"}}, "outputs": {"Result": "Trace"}}]}]}]}],
	"pages": [{"name": "Work", "inputs": [{"name": "Trace", "type": "text"}], "outputs": [{"name": "Result", "type": "text"}],
		"data": [{"name": "Rows", "type": "collection", "fields": [{"name": "Text", "type": "text"}]}],
		"steps": [
			{"do": "try", "exceptionDetail": "Why", "steps": [
				{"do": "try", "name": "Work", "rethrow": true,
					"steps": [{"do": "retry", "attempts": 2, "steps": [
						{"do": "addRow", "collection": "Rows", "values": {"Text": "[Rows]"}},
						{"do": "decide", "if": "[Trace] <> \"\"", "then": [{"do": "raise", "type": "System Exception", "detail": {"expr": "[Rows.Text]"}}]}]}],
					"catch": [{"do": "try", "exceptionDetail": "Second", "steps": [{"do": "raise", "type": "Business Exception", "detail": "!"}]}]}]},
			{"do": "call", "object": "Collections", "action": "Count Rows", "inputs": {"Collection Name": "Rows"}, "outputs": {"Count": "Count"}},
			{"do": "calculate", "expression": "[Trace] & [Why] & [Second] & [Count] & \" \"", "into": "Result"}]}],
	"assertions": [{"name": "Seen", "expression": "[Trace]", "equals": ">1[Rows]!2 2[Rows]!2 "}]}}`

func TestAnInnerBlockWorksOnItsPagesData(t *testing.T) {
	a := generate(t, Automation, json.RawMessage(nestedPlan))
	wantPassed(t, a, `{"inputs": {"Trace": ">"}}`)
	for _, page := range definitions(t, a)[0].Pages {
		checkLayout(t, page)
	}
}

func TestAPasswordGoesOnlyToATextInputForASecret(t *testing.T) {
	const source = `{"harness": {"name": "P", "assertions": [{"name": "User", "expression": "[User]", "equals": "u"}], "steps": [
		{"do": "credential", "credential": "API", "username": "User", "password": "Key"},
		{"do": "call", "object": "Utility - HTTP", "action": "HTTP Request", "inputs": {"Bearer Token": {"expr": "[Key]"}}}]}}`
	a := generate(t, Automation, json.RawMessage(source))
	for _, stage := range definitions(t, a)[0].Stages {
		if stage.Type == model.Action && stage.Logging != model.LogErrors {
			t.Errorf("%s logs the password", stage.Name)
		}
	}
	wantPassed(t, a, `{"credentials": {"API": {"username": "u", "password": "open sesame"}}, "stubs": {"HTTP Request": {"outputs": {}}},
		"expect": {"calls": {"HTTP Request": [{"Bearer Token": "open sesame"}]}}}`)
	if _, err := Automation([]byte(strings.Replace(source, "Bearer Token", "Body", 1)), options); err == nil || !strings.Contains(err.Error(), "a password can only") {
		t.Errorf("as a body: %v", err)
	}
}

func TestALoopOverAnArrayInParsedJSON(t *testing.T) {
	wantPassed(t, generate(t, Automation, json.RawMessage(`{"harness": {"name": "P", "data": [{"name": "Sum", "type": "number"}], "steps": [
		{"do": "call", "object": "Utility - JSON", "action": "JSON to Collection (skipping JArray)",
			"inputs": {"json": "{\"lines\": [{\"price\": 1.5}, {\"price\": 2}]}"}, "outputs": {"Result": "Order"}},
		{"do": "loop", "collection": "Order.lines", "steps": [{"do": "calculate", "expression": "[Sum] + [Order.lines.price]", "into": "Sum"}]}],
		"assertions": [{"name": "Total", "expression": "[Sum]", "equals": 3.5}]}}`)), `{}`)
}

func TestAChosenSleepOrLockIsAWarning(t *testing.T) {
	a, err := Automation([]byte(`{"harness": {"name": "P", "assertions": [{"name": "Taken", "expression": "[ID] <> \"\"", "equals": true}], "steps": [
		{"do": "call", "object": "Work Queues", "action": "Get Next Item", "inputs": {"Queue Name": "Q"}, "outputs": {"Item ID": "ID"}},
		{"do": "call", "object": "Utility - General", "action": "Sleep", "inputs": {"Sleep Time (Seconds)": 3600}},
		{"do": "decide", "if": "[ID] = \"\"", "then": [{"do": "raise", "type": "Business Exception", "detail": "None"}]},
		{"do": "decide", "if": "Now() < Today()", "then": [{"do": "raise", "type": "System Exception", "detail": "Early"}]},
		{"do": "call", "object": "Work Queues", "action": "Mark Completed", "inputs": {"Item ID": {"expr": "[ID]"}}}]}}`), options)
	if err != nil {
		t.Fatal(err)
	}
	wantPassed(t, a, `{"clock": "2027-01-04T09:00:00Z", "queues": {"Q": [{"Ref": "a"}]}}`)
	if report, err := Validate(a, options.Catalog); err != nil || report.Errors > 0 || report.Warnings != len(chosenRules) {
		t.Errorf("%+v, %v", report.Findings, err)
	}
}

const productionPlan = `{"production": true,
	"environment": [{"name": "Größe", "type": "number", "value": 2}],
	"harness": {"name": "Prüfung",
		"data": [{"name": "表", "type": "collection", "fields": [{"name": "名前", "type": "text"}]}],
		"steps": [
			{"do": "calculate", "expression": "0", "into": "N"},
			{"do": "while", "if": "[N] < [Größe]", "steps": [
				{"do": "calculate", "expression": "[N] + 1", "into": "N", "log": "disabled"},
				{"do": "addRow", "collection": "表", "values": {"名前": {"expr": "\"row \" & [N]"}}}]},
			{"do": "call", "object": "Utility - Collection Manipulation", "action": "Filter Collection",
				"inputs": {"Collection In": {"expr": "[表]"}, "Filter": "[名前] <> 'row 1'"}, "outputs": {"Collection Out": "Kept"}},
			{"do": "call", "object": "Collections", "action": "Count Rows", "inputs": {"Collection Name": "Kept"}, "outputs": {"Count": "Count"}}],
		"assertions": [{"name": "Kept Rows", "expression": "[Count]", "equals": 4}]}}`

func TestAProductionProcess(t *testing.T) {
	a := generate(t, Automation, json.RawMessage(productionPlan))
	wantPassed(t, a, `{"environment": {"Größe": 5}}`)
	if outcome := rehearse(t, &trial.Bench{}, a, `{}`); outcome.Verdict != trial.Failed || outcome.Assertions[0].Actual != "1" {
		t.Errorf("with the variable's own value: %s, %+v", outcome.Verdict, outcome.Assertions)
	}
	release := parse(t, a.Release).Release
	if v := release.Variables; len(v) != 1 || v[0].Name != "Größe" || v[0].Value != "2" || fmt.Sprint(a.Callees) != "[Utility - Collection Manipulation]" {
		t.Errorf("variables %+v, callees %v", v, a.Callees)
	}
	logging := map[string]model.Logging{}
	for _, stage := range release.Definitions[0].Stages {
		logging[stage.Name] = stage.Logging
		if strings.HasPrefix(stage.Name, "Record") || strings.HasPrefix(stage.Name, "Actual") {
			t.Errorf("has the test stage %q", stage.Name)
		}
	}
	if logging["Set N"] != model.LogNever || logging["Count Pass"] != model.LogErrors || logging["Filter Collection"] != model.LogAlways {
		t.Errorf("logging: %v", logging)
	}
}

func TestWrongUsesAreRefusedByName(t *testing.T) {
	for _, c := range [][3]string{
		{`"Filter Collection"`, `"Filter Colection"`, `has no action called "Filter Colection"`},
		{`"Filter":`, `"Where":`, "no such input; allowed: Collection In, Filter"},
		{`"Count Rows"`, `"Copy Rows"`, `no real export shows the parameters of "Copy Rows"`},
		{`"Collection Name": "Kept"`, `"Collection Name": "Lost"`, `no collection here is called "Lost"`},
		{`"Collections"`, `"Credentials"`, "with a credential step"},
		{`"Collections"`, `"Mine"`, "give its export in exports"},
		{`"into": "N"}`, `"into": "Größe"}`, "can only read"},
		{`[N] < [Größe]`, `[N] < 2`, `no step uses "Größe"`},
		{`"Prüfung"`, `"検査"`, "code page windows-1252"},
		{`"expression": "[Count]"`, `"expression": "[Count] + 1"`, "name one item"},
		{`{"名前": {`, `{"Name": {`, "no such field"},
		{`{"do": "calculate", "expression": "0", "into": "N"}`, `{"do": "try", "steps": [{"do": "try", "rethrow": true, "steps": [{"do": "raise", "type": "System Exception", "detail": "x"}]}]}`, "every path of this inner try raises"},
		{`{"do": "while"`, `{"do": "tag", "value": "A"}, {"do": "while"`, "belongs in one of consumer.pages"},
	} {
		if _, err := Automation([]byte(strings.Replace(productionPlan, c[0], c[1], 1)), options); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %s", c[1], err, c[2])
		}
	}
	utf8 := options
	utf8.CodePage = "utf-8"
	if _, err := Automation([]byte(strings.Replace(productionPlan, "Prüfung", "検査", 1)), utf8); err != nil {
		t.Error(err)
	}
}

func TestAPlanCallsAnExportedObject(t *testing.T) {
	doubler := &model.Definition{ID: id("Doubler"), Name: "Doubler", Object: true, Pages: []*model.Page{
		{Stages: []*model.Stage{{ID: id("a"), Type: model.Start, Name: "Start", OnSuccess: id("b")}, {ID: id("b"), Type: model.End, Name: "End"}}},
		{ID: id("page"), Name: "Double", Published: true, Stages: []*model.Stage{
			{ID: id("c"), Type: model.Start, Name: "Start", OnSuccess: id("d"), Inputs: []model.Parameter{{Name: "In", Type: "number", Item: "N"}}},
			{ID: id("d"), Type: model.Calculation, Name: "Double", OnSuccess: id("e"), Assignments: []model.Assignment{{Item: "N", Expression: "[N] * 2"}}},
			{ID: id("e"), Type: model.End, Name: "End", Outputs: []model.Parameter{{Name: "Out", Type: "number", Item: "N"}}},
			{ID: id("f"), Type: model.Data, Name: "N", Item: &model.Item{DataType: "number", Private: true}},
		}},
	}}
	with := options
	with.ExportsPath = filepath.Join(t.TempDir(), "doubler.bpobject")
	if err := os.WriteFile(with.ExportsPath, model.EncodeDefinition(doubler), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := loader.Load(t.Context(), with.ExportsPath)
	if err != nil {
		t.Fatal(err)
	}
	with.Exports = set.Exports
	const source = `{"harness": {"name": "P", "steps": [{"do": "call", "object": "Doubler", "action": "Double", "inputs": {"In": 21}, "outputs": {"Out": "N"}}],
		"assertions": [{"name": "Result", "expression": "[N]", "equals": 42}]}}`
	a, err := Automation([]byte(source), with)
	if err != nil {
		t.Fatal(err)
	}
	wantPassed(t, a, `{}`)
	if _, err := Automation([]byte(strings.Replace(source, `21`, `"many"`, 1)), with); err == nil || !strings.Contains(err.Error(), "inputs.In: want a number") {
		t.Errorf("got %v", err)
	}
}

func itemsOf(outcome *trial.Outcome) string {
	var items []string
	for _, item := range outcome.Queues[0].Items {
		items = append(items, fmt.Sprint(item.Key, " ", item.State, " ", item.Status, " ", item.Tags))
	}
	return strings.Join(items, "; ")
}

// flakyConsumer fails the item "flaky" once, "bad" for good, and "down" always.
const flakyConsumer = `{"production": true, "consumer": {"name": "C", "queueName": "Q", "keyField": "Ref",
	"maxAttempts": 2, "tagExceptions": true, "tagFilter": "-Held", "terminateAtLimit": true,
	"call": {"page": "Work", "inputs": {"Status": {"expr": "[Item Status]"}}},
	"pages": [{"name": "Work", "inputs": [{"name": "Ref", "type": "text"}, {"name": "Status", "type": "text"}], "steps": [
		{"do": "setStatus", "value": {"expr": "[Status] & \"+\""}},
		{"do": "decide", "if": "[Ref] = \"bad\"", "then": [{"do": "raise", "type": "Business Exception", "detail": "No"}]},
		{"do": "decide", "if": "StartsWith([Ref], \"down\") OR ([Ref] & [Status] = \"flaky\")", "then": [{"do": "raise", "type": "System Exception", "detail": "Site is down"}]},
		{"do": "tag", "value": "Done"}]}]}}`

func TestAConsumerRetriesTagsAndSetsStatuses(t *testing.T) {
	a := generate(t, QueueWork, json.RawMessage(flakyConsumer))
	outcome := rehearse(t, &trial.Bench{}, a, `{"queues": {"Q": {"items": [{"data": {"Ref": "flaky"}}, {"data": {"Ref": "bad"}}, {"data": {"Ref": "held"}, "tags": ["Held"]}]}}}`)
	const want = "flaky Exception + [System Exception]; bad Exception + [Business Exception]; held Pending  [Held]; flaky Completed ++ [System Exception Done]"
	if got := itemsOf(outcome); !strings.EqualFold(got, want) || outcome.Status != rehearsal.Completed {
		t.Errorf("%s\n got %s\nwant %s", outcome.Summary, got, want)
	}
}

func TestAnOutageEndsTerminatedOnlyWhenAskedTo(t *testing.T) {
	const outage = `{"queues": {"Q": [{"Ref": "down1"}, {"Ref": "down2"}, {"Ref": "down3"}, {"Ref": "down4"}, {"Ref": "down5"}]}}`
	outcome := rehearse(t, &trial.Bench{}, generate(t, QueueWork, json.RawMessage(flakyConsumer)), outage)
	if outcome.Status != rehearsal.Failed || outcome.Failure.Detail != "3 system exceptions in a row ended the run. The last: System Exception: Site is down" ||
		outcome.Queues[0].Count(rehearsal.ItemLocked) > 0 {
		t.Errorf("%s; %s", outcome.Summary, itemsOf(outcome))
	}
	released := strings.Replace(flakyConsumer, `, "terminateAtLimit": true`, "", 1)
	outcome = rehearse(t, &trial.Bench{}, generate(t, QueueWork, json.RawMessage(released)), outage)
	if outcome.Status != rehearsal.Completed || outcome.Outputs[artifact.OutputStopReason].String() != "SystemExceptionLimit" {
		t.Errorf("%s; %v", outcome.Summary, outcome.Outputs)
	}
}

func TestALoaderAddsEveryNewRowOrNone(t *testing.T) {
	a := generate(t, Seed, json.RawMessage(`{"name": "L", "queueName": "Q", "keyField": "Ref", "fields": [{"name": "Amount", "type": "number"}],
		"load": {"collection": "Rows", "status": "New", "tags": ["A", "B"],
			"steps": [{"do": "call", "object": "MS Excel VBO", "action": "Get Worksheet As Collection (Fast)", "outputs": {"Data": "Rows"}}]}}`))
	const old = "old Pending  []"
	for _, c := range []struct{ rows, items, failure string }{
		{`{"Ref": " a ", "Amount": "1.5"}, {"Ref": "", "Amount": " "}, {"Ref": "old", "Amount": "2"}`, old + "; a Pending New [A B]", ""},
		{`{"Ref": "old", "Amount": "2"}`, old, ""},
		{`{"Ref": "a", "Amount": "1"}, {"Ref": "", "Amount": "2"}`, old, "data row 2 has no Ref"},
		{`{"Ref": "` + strings.Repeat("k", 256) + `", "Amount": "1"}`, old, "data row 1 has a key of more than 255"},
		{`{"Ref": "a", "Amount": "1"}, {"Ref": "A", "Amount": "2"}`, old, "data row 2 repeats the key A"},
		{`{"Ref": "a", "Amount": "1"}, {"Ref": "b", "Amount": "lots"}`, old, "data row 2 does not fit"},
	} {
		outcome := rehearse(t, &trial.Bench{}, a, `{"queues": {"Q": [{"Ref": "old"}]},
			"stubs": {"MS Excel VBO::Get Worksheet As Collection (Fast)": {"outputs": {"Data": [`+c.rows+`]}}}}`)
		if got := itemsOf(outcome); !strings.EqualFold(got, c.items) || (outcome.Failure == nil) != (c.failure == "") || !strings.Contains(outcome.Summary, c.failure) {
			t.Errorf("%s: %s; %s", c.rows, outcome.Summary, got)
		}
	}
}

func TestAConsumerKeepsItsAttemptsOnAQueueThatASeedLeft(t *testing.T) {
	consumer := generate(t, QueueWork, json.RawMessage(flakyConsumer))
	for keyField, completed := range map[string]int{"Ref": 1, "Other": 0} {
		var bench trial.Bench
		rehearse(t, &bench, generate(t, Seed, object{"name": "S", "queueName": "Q", "keyField": keyField, "items": []object{{keyField: "flaky"}}}), `{}`)
		outcome := rehearse(t, &bench, consumer, `{}`)
		warned := strings.Contains(fmt.Sprint(outcome.Warnings), "another key field")
		if outcome.Queues[0].Count(rehearsal.ItemCompleted) != completed || warned != (completed == 0) {
			t.Errorf("with the key %s: %s; %q", keyField, itemsOf(outcome), outcome.Warnings)
		}
	}
}

func TestASeedMeetsItsConsumersVariablesCredentialsAndStubs(t *testing.T) {
	seed := generate(t, Seed, json.RawMessage(`{"name": "C", "queueName": "Q", "keyField": "Ref",
		"environment": [{"name": "Suffix", "type": "text", "value": ""}],
		"load": {"collection": "Rows", "data": [{"name": "Rows", "type": "collection", "fields": [{"name": "Ref", "type": "text"}]}], "steps": [
			{"do": "credential", "credential": "Desk", "username": "User"},
			{"do": "call", "object": "Utility - Environment", "action": "Get Clipboard", "outputs": {"Clipboard": "Copied"}},
			{"do": "addRow", "collection": "Rows", "values": {"Ref": {"expr": "[User] & [Copied] & [Suffix]"}}}]}}`))
	var c trial.Case
	if err := json.Unmarshal([]byte(`{"environment": {"Suffix": "c"}, "credentials": {"Desk": {"username": "a", "password": "open sesame"}},
		"stubs": {"Get Clipboard": {"outputs": {"Clipboard": "b"}}}}`), &c); err != nil {
		t.Fatal(err)
	}
	consumer := generate(t, QueueWork, json.RawMessage(flakyConsumer))
	outcome, err := new(trial.Bench).Rehearse(t.Context(), consumer, seed, c, trial.Setting{Dir: filepath.Join(t.TempDir(), "run")})
	if err != nil {
		t.Fatal(err)
	}
	if got := itemsOf(outcome); !strings.EqualFold(got, "abc Completed + [Done]") {
		t.Errorf("%s; %s", outcome.Summary, got)
	}
}

func TestTheProductionExampleDrawsNoAdvice(t *testing.T) {
	report, err := review.Run(model.NewExports(parse(t, generateExample(t, "queue/payments.json").Release)), review.Options{Advice: true})
	if err != nil || len(report.Findings) > 0 {
		t.Errorf("%+v, %v", report.Findings, err)
	}
}
