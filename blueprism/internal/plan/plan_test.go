package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/rpa-mcp.git/blueprism/examples"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

var known = Installation{Catalog: catalog.Builtin()}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseJSON(text string) any { return must(jsonschema.UnmarshalJSON(strings.NewReader(text))) }

func exampleTree(name string) any { return parseJSON(string(must(examples.FS.ReadFile(name)))) }

// set replaces the node at a path, or appends it when the index is the array's length.
func set(tree any, path string, value any) any {
	if path = strings.TrimLeft(path, ".[]"); path == "" {
		return value
	}
	end := strings.IndexAny(path+".", ".[]")
	if list, ok := tree.([]any); ok {
		i := must(strconv.Atoi(path[:end]))
		if i == len(list) {
			list = append(list, nil)
		}
		list[i] = set(list[i], path[end:], value)
		return list
	}
	members := tree.(map[string]any)
	members[path[:end]] = set(members[path[:end]], path[end:], value)
	return members
}

func faultsOf(example string, tree any) Faults {
	source := must(json.Marshal(tree))
	var err error
	switch example {
	case seed:
		_, err = ReadSeed(source, known)
	case consumer:
		_, err = ReadQueueWork(source, known)
	default:
		_, err = ReadAutomation(source, known)
	}
	faults, _ := errors.AsType[Faults](err)
	return faults
}

const (
	request, orders, signIn = "request.json", "orders.json", "sign-in.json"
	seed, consumer          = "queue/seed.json", "queue/consumer.json"

	screen = "objects[1]"
	action = screen + ".actions[0]"
	// added is one past the last step of request.json's harness.
	added = "harness.steps[2]"
)

// Each mistake must give exactly one fault, at or below the place that was changed.
func TestOneMistakeGivesOneFault(t *testing.T) {
	for _, c := range []struct{ example, path, value, wantPath, want string }{
		// Shape.
		{request, "objects[0].colour", `"red"`, "", "unknown key; allowed: actions, browser,"},
		{request, "objects[0].browser", `"firefox"`, "", "allowed: chrome, edge"},
		{request, screen + ".timeout", `"5"`, "", "whole number from 1 to 120"},
		{request, screen + ".timeout", `1e999`, "", "whole number"},
		{request, "harness.name", `null`, "", "missing"},
		{request, "harness.name", `" "`, "", "blank"},
		{request, "harness.description", `"a\u0001"`, "", "control character"},
		{request, "harness.description", strconv.Quote(strings.Repeat("x", 2001)), "", "longer than 2000"},
		{request, "harness.assertions", `[]`, "", "at least 1"},
		{request, "harness", `[]`, "", "want an object"},
		{request, action + ".steps[5].do", `"code"`, "", "allowed: addRow, attach, calculate, call, click,"},
		{request, action + ".steps[5].value", `1`, "", "unknown key; allowed: description, do, element, log, name, with"},
		{request, action + ".steps[3].value", `null`, "", "missing"},
		{request, action + ".steps[3].value", `{"expression":"1"}`, "", `{"expr"`},
		{request, action + ".steps[3].value", `"\uffff"`, "", "cannot carry"},

		// Names.
		{request, "harness.name", `"bpdev request - basic actions"`, "", "already taken"},
		{request, "harness.name", `"-x"`, "", "switch"},
		{request, screen + ".actions[1]", `{"name":"attach","steps":[{"do":"attach"}]}`, ".name", "reserved"},
		{request, screen + ".elements[6]", `{"name":"FIELD","type":"WebText","xpath":"//a"}`, ".name", "already taken"},
		{request, added, `{"do":"calculate","expression":"1","into":"a[0]"}`, ".into", "cannot hold"},
		{request, added, `{"do":"calculate","expression":"1","into":"reference"}`, ".into", "letter case"},

		// Objects and elements.
		{request, screen + ".windowTitle", `null`, "", "give url"},
		{request, "objects[0].url", `"file:///c:/x"`, "", "http://"},
		{request, "objects[0].url", `"http://127.0.0.1/ --no-sandbox"`, "", "spaces"},
		{request, "objects[0].url", `"http://me:pw@127.0.0.1/"`, "", "credential"},
		{orders, "objects[0].actions[1].steps[0].url", `"javascript:alert(1)"`, "", "http://"},
		{request, screen + ".elements[3].type", `"Application"`, "", "allowed: WebButton, WebCheckBox,"},
		{request, screen + ".elements[3].xpath", `"/html/body/button"`, "", "relative"},
		{request, screen + ".elements[3].xpath", `"form > button"`, "", "relative"},
		{request, screen + ".elements[3].xpath", `"//button[.='x'"`, "", "not valid XPath"},
		{request, screen + ".elements[3].xpath", `"//button]"`, "", "not valid XPath"},
		{request, screen + ".elements[0].xpath", `"//tr[$Label]"`, "", "position()"},
		{request, screen + ".elements[3].xpath", `"//button[ends-with(., 'x')]"`, "", "lacks ends-with()"},
		{request, screen + ".elements[3].xpath", `"//button/text()"`, "", "end at the element"},
		{request, screen + ".elements[3].xpath", `"(//button/@id)"`, "", "end at the element"},

		// Browser steps.
		{request, action + ".steps[5].element", `"Sbumit"`, "", "allowed: Confirmation, Field, Priority, Refusal, Submit, Urgent"},
		{request, action + ".steps[0].with", `{}`, ".Label", "uses $Label"},
		{request, action + ".steps[0].with.Row", `1`, "", "allowed: Label"},
		{request, action + ".steps[3].element", `"Submit"`, "", "allowed: WebList"},
		{request, action + ".steps[4].value", `"yes"`, "", "true or false"},
		{request, action + ".steps[5]", `{"do":"close"}`, ".do", "lifecycle"},
		{request, action + ".steps[5]", `{"do":"wait"}`, ".element", "no element"},
		{request, action + ".steps[5]", `{"do":"wait","element":"Submit","absent":true,"value":"x"}`, ".absent", "either"},
		{request, action + ".steps[5]", `{"do":"wait","element":"Submit","any":[{"element":"Submit"}]}`, ".any", "either"},
		{request, action + ".steps[5]", `{"do":"read","element":"Submit","into":"X","property":"text","attribute":"id"}`, ".attribute", "either"},
		{request, added, `{"do":"click","element":"Submit"}`, ".do", "a process cannot"},

		// Expressions and data.
		{request, action + ".steps[0].value.expr", `"[Key]"`, "", "allowed: Amount, CaseKey, Confirmation, Summary, Urgent"},
		{request, added, `{"do":"calculate","expression":"1 +","into":"N"}`, ".expression", "character"},
		{request, added, `{"do":"calculate","expression":"ExceptionDetail()","into":"N"}`, ".expression", "recovery"},
		{request, added, `{"do":"calculate","expression":"1","into":"Rows.N"}`, ".into", "no collection"},
		{request, added, `{"do":"decide","if":"[Reference]","then":[{"do":"calculate","expression":"1","into":"N"}]}`, ".if", "needs a flag"},
		{request, added, `{"do":"decide","if":"True"}`, ".then", "give steps"},
		{request, added, `{"do":"loop","collection":"Reference","steps":[{"do":"calculate","expression":"1","into":"N"}]}`, ".collection", "no collection"},
		{orders, "harness.pages[0].steps[0].steps[1]", `{"do":"calculate","expression":"[Orders]","into":"Orders"}`, ".into", "inside that loop"},
		{orders, "harness.steps[3].inputs.Orders", `{"expr":"1"}`, "", "where a collection is needed"},
		{request, "harness.data", `[{"name":"Idle","type":"text"}]`, "[0].name", "no step uses"},
		{request, "harness.outputs", `[{"name":"Idle","type":"text"}]`, "[0].name", "no step stores"},
		{request, "harness.data", `[{"name":"D","type":"date","value":"01/02/2026"}]`, "[0].value", "2026-01-31"},
		{request, "harness.data", `[{"name":"D","type":"date","value":"2026-02-30"}]`, "[0].value", "2026-01-31"},
		{request, "harness.data", `[{"name":"C","type":"collection","fields":[{"name":"A","type":"text"}],"rows":[{"A":"","B":1}]}]`, "[0].rows[0].B", "allowed: A"},
		{request, "harness.steps[1].inputs.Amount", `"1,5"`, "", "128.75"},
		{request, "harness.assertions[0].equals", `"accepted"`, "", "true or false"},
		{request, "harness.assertions[0].expression", `"Today()"`, "", "an assertion needs"},

		// Flow and calls.
		{request, action + ".steps[6].any[1].steps[2]", `{"do":"attach"}`, "", "can never run"},
		{request, "harness.steps", `[{"do":"calculate","expression":"[Reference]","into":"Confirmation"},{"do":"raise","type":"System Exception","detail":"x"}]`, "", "never end"},
		{request, "harness.steps[1].object", `"Nope"`, "", "allowed: BPDEV Request - Basic Actions, BPDEV Request - Service Request"},
		{request, "harness.steps[0].action", `"Open"`, "", "allowed: Close, Launch"},
		{request, "harness.steps[1].inputs.Title", `"x"`, "", "allowed: Amount, CaseKey, Summary, Urgent"},
		{request, "harness.steps[0]", `{"do":"call","object":"BPDEV Request - Service Request","action":"Submit Request","inputs":{"CaseKey":"","Amount":1}}`, ".inputs.Summary", "missing"},
		{request, "harness.steps[1].outputs.Status", `"S"`, "", "allowed: Confirmation"},
		{request, action + ".steps[5]", `{"do":"call","object":"BPDEV Request - Basic Actions","action":"Close"}`, ".page", "only its own pages"},
		{orders, "harness.pages[0].steps[1]", `{"do":"call","page":"Add Up","inputs":{"Orders":{"expr":"[Orders]"}}}`, "", "calling itself"},
		{request, screen + ".pages", `[{"name":"Spare","steps":[{"do":"attach"}]}]`, "[0]", "nothing calls"},
		{request, "harness.cleanup", `null`, "", "allowed: Close"},

		// Secrets.
		{signIn, "harness.steps[2].inputs.Password", `"hunter2"`, "", "credential step"},
		{signIn, "harness.steps[2].inputs.Password", `{"expr":"\"hunter\" & 2"}`, "", "credential step"},
		{signIn, action + ".steps[1].value", `"hunter2"`, "", "credential step"},
		{signIn, action + ".inputs[1].value", `"hunter2"`, "", "credential step"},
		{signIn, "harness.steps[2].inputs.Username", `{"expr":"[Password]"}`, "", "only be written to an element"},
		{signIn, "harness.assertions[0].expression", `"Left([Password], 3)"`, "", "passed on whole"},
		{signIn, "harness.assertions[0].expression", `"[Password]"`, "", "yields a password"},
		{signIn, "harness.outputs", `[{"name":"Password","type":"password"}]`, "[0].type", "in the clear"},
		{signIn, "harness.inputs", `[{"name":"Password","type":"password"}]`, "[0].type", "command line"},

		// Queues.
		{seed, "items", `[]`, "", "at least 1"},
		{seed, "items", "[" + strings.Repeat(`"k",`, 1000) + `"k"]`, "", "the limit is 1000"},
		{seed, "items[1].Amount", `"lots"`, "", "128.75"},
		{seed, "items[1].Colour", `"red"`, "", "allowed: Amount, CaseKey, Summary, Urgent"},
		{seed, "items", `[{"caseKey":"a"}]`, "[0].caseKey", "allowed: CaseKey"},
		{seed, "items[1].CaseKey", `" demo-1"`, "", "space"},
		{seed, "items[1].Summary", `{"expr":"1"}`, "", "want a string"},
		{seed, "items[1]", `"only-a-key"`, "", "lacks 3"},
		{consumer, "expectedOutcome", `"Done"`, "", "allowed: Completed, CompletedWithExceptions, NoAvailableItem, Stopped"},
		{consumer, "expectedCounts", `{"completed":101}`, "", "maxItems"},
		{consumer, "consumer.call.inputs", `{"Summary":{"expr":"[Item.Title]"}}`, ".Summary.expr", "Item.Amount, Item.CaseKey"},
		{consumer, "consumer.cleanup", `null`, "", "launches a browser"},
		{consumer, "consumer.fields[3]", `{"name":"CaseKey","type":"number"}`, "", "always CaseKey"},
	} {
		faults := faultsOf(c.example, set(exampleTree(c.example), c.path, parseJSON(c.value)))
		if len(faults) != 1 || faults[0].Path != c.path+c.wantPath || !strings.Contains(faults.Error(), c.want) || strings.Contains(faults.Error(), "hunter") {
			t.Errorf("%s = %.100s\nwant one fault, %s: ...%s\ngot  %v", c.path, c.value, c.path+c.wantPath, c.want, faults)
		}
	}
}

func TestAllFaultsComeAtOnce(t *testing.T) {
	mistakes := map[string]any{
		"objects[0].timeout":               0,
		action + ".steps[0].do":            "type",
		action + ".steps[5].element":       "Send",
		screen + ".elements[1].xpath":      "select",
		"harness.steps[1].inputs.Amount":   true,
		"harness.assertions[0].expression": "[Nothing]",
	}
	tree := exampleTree(request)
	for path, value := range mistakes {
		set(tree, path, value)
	}
	for _, fault := range faultsOf(request, tree) {
		if _, made := mistakes[fault.Path]; !made {
			t.Errorf("unexpected: %v", fault)
		}
		delete(mistakes, fault.Path)
	}
	if len(mistakes) > 0 {
		t.Errorf("not reported: %v", mistakes)
	}
}

// paths yields the path of every node below a tree.
func paths(tree any, path string) (all []string) {
	switch tree := tree.(type) {
	case map[string]any:
		for key, child := range tree {
			all = slices.Concat(all, []string{member(path, key)}, paths(child, member(path, key)))
		}
	case []any:
		for i, child := range tree {
			all = slices.Concat(all, []string{index(path, i)}, paths(child, index(path, i)))
		}
	}
	return all
}

func TestAWrongTypeAnywhereIsNamed(t *testing.T) {
	for _, example := range []string{orders, signIn, seed, consumer} {
		for _, path := range paths(exampleTree(example), "") {
			faults := faultsOf(example, set(exampleTree(example), path, []any{[]any{}}))
			if !slices.ContainsFunc(faults, func(f Fault) bool { return strings.HasPrefix(f.Path, path) }) {
				t.Errorf("%s: a wrong %s gives %v", example, path, faults)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	step := `{"do":"calculate","expression":"1","into":"N"}`
	for want, steps := range map[string]string{
		"nested more than 32":   strings.Repeat(`{"do":"decide","if":"True","then":[`, 500) + step + strings.Repeat("]}", 500),
		"more than 10000 steps": strings.Repeat(step+",", MaxSteps) + step,
	} {
		faults := faultsOf(request, set(exampleTree(request), added, parseJSON(`{"do":"decide","if":"True","then":[`+steps+"]}")))
		if len(faults) != 1 || !strings.Contains(faults[0].Problem, want) {
			t.Errorf("want %s, got %.300v", want, faults)
		}
	}
}

func TestTextThatIsNotJSON(t *testing.T) {
	if _, err := ReadSeed([]byte(`{"name":`), known); err == nil || !strings.Contains(err.Error(), "not a JSON object") {
		t.Errorf("got %v", err)
	}
}

func TestSeedFieldsAreTyped(t *testing.T) {
	got := must(ReadSeed([]byte(`{"name":"S","queueName":"Q","fields":[{"name":"Due","type":"date"},{"name":"At","type":"datetime"}],"items":[
		{"CaseKey":1007,"Due":"2026-01-31","At":"2026-01-31T09:30:00+01:00","Paid":true,"Amount":1.50},
		{"CaseKey":"b","Due":"","At":"2026-01-31 09:30:00Z","Paid":"false","Amount":"-2"}]}`), known))
	var rows []string
	for _, item := range got.Items {
		for _, f := range got.Fields {
			rows = append(rows, fmt.Sprintf("%s %s %s", f.Name, f.Type, item[f.Name].Text))
		}
	}
	want := []string{
		"CaseKey text 1007", "Due date 2026/01/31", "At datetime 2026-01-31 08:30:00Z", "Amount number 1.5", "Paid flag True",
		"CaseKey text b", "Due date ", "At datetime 2026-01-31 09:30:00Z", "Amount number -2", "Paid flag False",
	}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Error(diff)
	}
}

func TestConsumerDefaults(t *testing.T) {
	tree := set(set(exampleTree(consumer), "consumer.maxItems", nil), "consumer.consecutiveSystemExceptionLimit", nil)
	c := must(ReadQueueWork(must(json.Marshal(tree)), known)).Consumer
	if c.MaxItems != 100 || c.ConsecutiveSystemExceptionLimit != 3 {
		t.Errorf("the limits are %d and %d", c.MaxItems, c.ConsecutiveSystemExceptionLimit)
	}
	if got := c.Call.Inputs["Amount"]; got.Source != "[Item.Amount]" || got.Type != expr.Number {
		t.Errorf("Amount is bound to %+v", got)
	}
}

func TestVariablesInsideXPathStringsStayText(t *testing.T) {
	got := must(parseXPath(`//a[@x='$No' or .=$Yes or @y="/@for [$No]"][@z=$Yes]`))
	want := Template{Text: []string{`//a[@x='$No' or .=`, ` or @y="/@for [$No]"][@z=`, `]`}, Uses: []string{"Yes", "Yes"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestExamplesAndMistakesAgreeWithTheSchema(t *testing.T) {
	compile := func(schema *Schema) *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("plan.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(schema)))))); err != nil {
			t.Fatal(err)
		}
		return must(compiler.Compile("plan.json"))
	}
	schemas := map[string]*jsonschema.Schema{seed: compile(SchemaOf[Seed]()), consumer: compile(SchemaOf[QueueWork]())}
	for _, name := range must(fs.Glob(examples.FS, "*.json")) {
		schemas[name] = compile(SchemaOf[Automation]())
	}
	for name, schema := range schemas {
		if err := schema.Validate(exampleTree(name)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for path, value := range map[string]string{
		action + ".steps[5]": `{"do":"click"}`, action + ".steps[5].do": `"code"`, screen + ".timeout": "121", "harness.extra": "1",
	} {
		if schemas[request].Validate(set(exampleTree(request), path, parseJSON(value))) == nil {
			t.Errorf("the schema accepts %s = %s", path, value)
		}
	}
}
