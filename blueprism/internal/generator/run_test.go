package generator

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/testenv"
)

// These tests run generated XML in the rehearsal's interpreter.

func run(t *testing.T, a *artifact.Artifact, session rehearsal.Session) *rehearsal.Result {
	t.Helper()
	session.Definitions, session.Process = definitions(t, a), a.Process.Name
	result, err := rehearsal.Run(t.Context(), session)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// wantPass runs a process, and judges it by its outputs alone and by its log alone.
func wantPass(t *testing.T, a *artifact.Artifact, session rehearsal.Session) {
	t.Helper()
	outputs, logged := map[string]string{}, map[string]string{}
	session.Log = func(row sessionlog.Row) { logged[row.StageID] = row.Result }
	result := run(t, a, session)
	if result.Status != rehearsal.Completed {
		t.Fatalf("%s: %v", result.Status, result.Failure)
	}
	for name, value := range result.Outputs {
		outputs[name] = value.Encode()
	}
	if results, passed := a.Verify(outputs, nil); !passed {
		t.Errorf("by the outputs: %+v", results)
	}
	if results, passed := a.Verify(nil, logged); !passed {
		t.Errorf("by the log: %+v", results)
	}
}

var idleObject = object{"name": "Idle", "windowTitle": "*", "actions": []object{{"name": "Nothing", "steps": []object{{"do": "attach"}}}}}

// tracedSteps returns random steps, and the marks that running them must leave.
// A branch that is not taken may raise.
func tracedSteps(r *rand.Rand, depth int) (steps []object, trace string) {
	for range 1 + r.IntN(3) {
		switch kind := r.IntN(4); {
		case kind == 0 || depth == 4:
			mark := fmt.Sprint(r.IntN(1000), " ")
			steps, trace = append(steps, object{"do": "calculate", "expression": `[Trace] & "` + mark + `"`, "into": "Trace"}), trace+mark
		case kind == 1:
			body, once := tracedSteps(r, depth+1)
			rows := fmt.Sprint("Rows ", depth)
			steps = append(steps, object{"do": "calculate", "expression": "[Two]", "into": rows}, object{"do": "loop", "collection": rows, "steps": body})
			trace += once + once
		default:
			taken, marks := tracedSteps(r, depth+1)
			other, _ := tracedSteps(r, depth+1)
			switch r.IntN(4) {
			case 0:
				taken, marks = nil, ""
			case 1:
				other = nil
			case 2:
				other = append(other, object{"do": "raise", "type": "System Exception", "detail": "wrong branch"})
			}
			step := object{"do": "decide", "if": "1 = 1", "then": taken, "else": other}
			if r.IntN(2) == 0 {
				step = object{"do": "decide", "if": "1 = 2", "then": other, "else": taken}
			}
			steps, trace = append(steps, step), trace+marks
		}
	}
	return steps, trace
}

func TestTheXMLFlowsAsThePlanSays(t *testing.T) {
	t.Parallel()
	for seed := range uint64(25) {
		steps, trace := tracedSteps(rand.New(rand.NewPCG(seed, 1)), 0)
		wantPass(t, generate(t, Automation, object{"objects": []object{idleObject}, "harness": object{
			"name": "Flow",
			"data": []object{
				{"name": "Trace", "type": "text"},
				{"name": "Two", "type": "collection", "fields": []object{{"name": "N", "type": "number"}}, "rows": []object{{"N": 1}, {"N": 2}}},
			},
			"steps":      append(steps, object{"do": "calculate", "expression": "[Two]", "into": "Copy"}),
			"assertions": []object{{"name": "Trace", "expression": "[Trace]", "equals": trace}},
		}}), rehearsal.Session{})
	}
}

func TestValuesSurviveTheirTripThroughXML(t *testing.T) {
	echo := object{
		"name": "Echo", "inputs": []object{{"name": "In", "type": "text"}}, "outputs": []object{{"name": "Out", "type": "text"}},
		"steps": []object{{"do": "calculate", "expression": "[In]", "into": "Out"}},
	}
	var data, steps, assertions []object
	for i, text := range append([]string{"", " ", " padded ", "a\r\nb\rc\n\td"}, awkward...) {
		initial, passed := fmt.Sprint("Initial ", i), fmt.Sprint("Passed ", i)
		data = append(data, object{"name": initial, "type": "text", "value": text})
		steps = append(steps, object{"do": "call", "page": "Echo", "inputs": object{"In": text + "\x00"}, "outputs": object{"Out": passed}})
		assertions = append(assertions,
			object{"name": initial, "expression": ref(initial), "equals": text}, object{"name": passed, "expression": ref(passed), "equals": text + "\x00"})
	}
	wantPass(t, generate(t, Automation, object{"objects": []object{idleObject}, "harness": object{
		"name": "Values", "data": data, "steps": steps, "pages": []object{echo}, "assertions": assertions,
	}}), rehearsal.Session{})
}

func TestFieldsReadBackWhatWasEnteredWhateverTheirLabels(t *testing.T) {
	t.Parallel()
	chrome := testenv.Browser(t)
	form := template.Must(template.New("").Parse(`<!doctype html><meta charset="utf-8"><title>Form</title><h1>Form</h1>
		<button onclick="setTimeout(() => { this.remove(); document.querySelector('textarea').value = 'done' }, 100)">Go</button><textarea></textarea>
		<input type=checkbox><select><option value=1>One<option value=2>Two</select>
		{{range $i, $label := .}}<p><label>{{$label}}</label><input title="{{$i}}">{{end}}`))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = form.Execute(w, awkward) }))
	defer site.Close()

	steps := []object{
		{"do": "launch", "element": "Go"}, {"do": "click", "element": "Go"},
		{"do": "wait", "element": "Go", "absent": true}, {"do": "wait", "element": "Note", "value": "done"},
		{"do": "write", "element": "Box", "value": true}, {"do": "read", "element": "Box", "into": "Ticked"},
		{"do": "select", "element": "List", "value": "Two"}, {"do": "read", "element": "List", "property": "selection", "into": "Chosen"},
	}
	var outputs, assertions []object
	taken := object{}
	expect := func(name, want string) {
		outputs, taken[name] = append(outputs, object{"name": name, "type": "text"}), name
		assertions = append(assertions, object{"name": name, "expression": ref(name), "equals": want})
	}
	expect("Ticked", "True")
	expect("Chosen", "Two")
	for i, label := range awkward {
		value, title, with := fmt.Sprint("Value ", i), fmt.Sprint("Title ", i), object{"Label": label}
		steps = append(steps,
			object{"do": "write", "element": "Field", "with": with, "value": label},
			object{"do": "read", "element": "Field", "with": with, "into": value},
			object{"do": "read", "element": "Field", "with": with, "attribute": "title", "into": title})
		expect(value, label)
		expect(title, fmt.Sprint(i))
	}
	wantPass(t, generate(t, Automation, object{
		"objects": []object{{
			"name": "Form", "url": site.URL, "timeout": 60,
			"elements": []object{
				{"name": "Go", "type": "WebButton", "xpath": "//button"},
				{"name": "Note", "type": "WebTextEdit", "xpath": "//textarea"},
				{"name": "Box", "type": "WebCheckBox", "xpath": "//input[@type='checkbox']"},
				{"name": "List", "type": "WebList", "xpath": "//select"},
				{"name": "Field", "type": "WebTextEdit", "xpath": "//label[normalize-space(.)=$Label]/following-sibling::input"},
			},
			"actions": []object{{"name": "Fill", "outputs": outputs, "steps": steps}, {"name": "Close", "steps": []object{{"do": "close"}}}},
		}},
		"harness": object{
			"name": "Labels", "steps": []object{{"do": "call", "object": "Form", "action": "Fill", "outputs": taken}},
			"cleanup": object{"object": "Form", "action": "Close"}, "assertions": assertions,
		},
	}), rehearsal.Session{Browser: browser.Options{Path: chrome, LoopbackOnly: true}})
}

const queueName = "BPDEV Requests"

// queueRun runs the example consumer with its objects faked. An item whose key
// starts with "business" or "system" fails in that way.
type queueRun struct {
	*testing.T
	queues   *rehearsal.Queues
	consumer object
	// calls lists the actions that ran, and failing those that throw.
	calls, failing []string
}

func newQueueRun(t *testing.T, keys ...string) *queueRun {
	q := &queueRun{T: t, queues: new(rehearsal.Queues)}
	_, q.consumer = example(t, "queue/consumer.json")
	q.queues.Create(queueName, artifact.KeyField, 3)
	if len(keys) > 0 {
		wantPass(t, q.seed(keys...), q.session())
	}
	q.calls = nil
	return q
}

func (q *queueRun) seed(keys ...string) *artifact.Artifact {
	var items []object
	for _, key := range keys {
		items = append(items, object{"CaseKey": key, "Summary": "s", "Amount": 1.5, "Urgent": true})
	}
	return generate(q, Seed, object{"name": "Seed", "queueName": queueName, "items": items})
}

func (q *queueRun) session() rehearsal.Session {
	traced := func(next rehearsal.Object) rehearsal.Object {
		return func(ctx context.Context, action string, in rehearsal.Values) (rehearsal.Values, error) {
			q.calls = append(q.calls, action)
			if i := slices.Index(q.failing, action); i >= 0 {
				q.failing = slices.Delete(q.failing, i, i+1)
				return nil, errors.New(action + " broke")
			}
			return next(ctx, action, in)
		}
	}
	application := traced(func(_ context.Context, _ string, in rehearsal.Values) (rehearsal.Values, error) {
		switch key := in["CaseKey"].Encode(); {
		case strings.HasPrefix(key, "business"):
			return nil, &rehearsal.Exception{Type: "Business Exception", Detail: "refused"}
		case strings.HasPrefix(key, "system"):
			return nil, errors.New("no answer")
		}
		return nil, nil
	})
	return rehearsal.Session{
		Objects: map[string]rehearsal.Object{
			catalog.WorkQueues: traced(q.queues.Call), "BPDEV Queue - Basic Actions": application, "BPDEV Queue - Service Request": application,
			"BPDEV Request - Basic Actions": application, "BPDEV Request - Service Request": application,
		},
		StopRequested: func() bool {
			return slices.ContainsFunc(q.queues.Items(queueName), func(i rehearsal.Item) bool { return i.Key == "stop" && i.State != rehearsal.ItemPending })
		},
	}
}

// run returns how the session ended, then the state of each item.
func (q *queueRun) run() string {
	result := run(q.T, generate(q, QueueWork, q.consumer), q.session())
	out := result.Outputs
	ending := fmt.Sprintf("%s %s %s/%s/%s;", out["Outcome"], out["Stop Reason"], out["Completed"], out["Business Exceptions"], out["System Exceptions"])
	if result.Failure != nil {
		ending = fmt.Sprintf("%s at %s;", result.Status, result.Failure.Stage.Name)
	}
	for _, item := range q.queues.Items(queueName) {
		ending += " " + string(item.State)
	}
	return ending
}

func TestConsumerEndings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keys, failing string
		maxItems      int
		want          string
	}{
		"all completed": {keys: "a b", want: "Completed NoAvailableItem 2/0/0; Completed Completed"},
		"mixed":         {keys: "a business system b", want: "CompletedWithExceptions NoAvailableItem 2/1/1; Completed Exception Exception Completed"},
		"empty":         {want: "NoAvailableItem NoAvailableItem 0/0/0;"},
		"item limit":    {keys: "a business b", maxItems: 2, want: "Stopped ItemLimit 1/1/0; Completed Exception Pending"},
		"system limit":  {keys: "system1 system2 system3 a", want: "Failed at System Exception Limit; Exception Exception Exception Pending"},
		"streak broken": {
			keys: "system1 system2 business system3 system4 a system5",
			want: "CompletedWithExceptions NoAvailableItem 1/1/5; Exception Exception Exception Exception Exception Completed Exception",
		},
		"stop request":          {keys: "stop a", want: "Stopped StopRequested 1/0/0; Completed Pending"},
		"failed launch":         {keys: "a", failing: "Launch", want: "Failed at Launch; Pending"},
		"failed completion":     {keys: "a b", failing: "Mark Completed", want: "Failed at Mark Completed; Exception Pending"},
		"failed exception":      {keys: "business b", failing: "Mark Exception", want: "Failed at Mark Exception; Exception Pending"},
		"failed last clean-up":  {keys: "a", failing: "Close", want: "Failed at Close; Completed"},
		"failed early clean-up": {keys: "system a", failing: "Close", want: "Failed at Close; Exception Pending"},
	} {
		t.Run(name, func(t *testing.T) {
			q := newQueueRun(t, strings.Fields(c.keys)...)
			q.failing = []string{c.failing}
			if c.maxItems > 0 {
				q.consumer["consumer"].(object)["maxItems"] = c.maxItems
				delete(q.consumer, "expectedCounts")
			}
			if got := q.run(); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if last := q.calls[len(q.calls)-1]; last != "Close" {
				t.Errorf("the last action was %s", last)
			}
		})
	}
}

func TestEachItemIsFinalisedBeforeTheNextAndASystemExceptionRestarts(t *testing.T) {
	q := newQueueRun(t, "business", "system", "a")
	q.run()
	want := []string{
		"Launch", "Get Next Item", "Submit Request", "Mark Exception",
		"Get Next Item", "Submit Request", "Mark Exception", "Close",
		"Launch", "Get Next Item", "Submit Request", "Mark Completed",
		"Get Next Item", "Close",
	}
	if diff := cmp.Diff(want, q.calls); diff != "" {
		t.Error(diff)
	}
	if reason := q.queues.Items(queueName)[0].Reason; reason != "Business Exception: refused" {
		t.Errorf("the reason is %q", reason)
	}
}

func TestASeedAddsNothingIfAnyKeyIsQueued(t *testing.T) {
	q := newQueueRun(t, "a")
	result := run(t, q.seed("b", "a"), q.session())
	if result.Failure == nil || !strings.Contains(result.Failure.Detail, "already has the key a") || len(q.queues.Items(queueName)) != 1 {
		t.Errorf("got %v, and %d items", result.Failure, len(q.queues.Items(queueName)))
	}
}

func TestAFailingCleanUpDoesNotHideTheFirstError(t *testing.T) {
	q := newQueueRun(t)
	q.failing = []string{"Submit Request", "Close"}
	result := run(t, generateExample(t, "request.json"), q.session())
	if result.Failure == nil || !strings.Contains(result.Failure.Detail, "Submit Request broke") || !slices.Contains(q.calls, "Close") {
		t.Errorf("got %v after %v", result.Failure, q.calls)
	}
}
