package generator

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

type object = map[string]any

func formula(source string) object { return object{"expr": source} }

// awkward is text that would be syntax in XML, an expression or an XPath.
var awkward = []string{
	"plain", `O'Brien`, `say "hi"`, `both ' and "`, `'`, `') or ('1'='1`, `" & [Text] & "`, `<b>&amp;</b>]]>`,
	"[Text]", "$Label", `back\slash`, "Société 日本 🙂", "-5", "{ENTER}",
}

// planner makes random valid plans that use every kind of step.
type planner struct {
	*rand.Rand
	// callees are the calls that the current page may make.
	callees []object
	loops   int
}

func pick[T any](r *planner, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r *planner) text() any {
	return pick[any](r, pick(r, awkward...), pick(r, awkward...)+"\r\n\x01", 12.5, formula("[Text]"), formula(`Upper([Text]) & "x"`))
}

func (r *planner) on(step object, elements ...string) object {
	switch step["element"] = pick(r, elements...); step["element"] {
	case "Field", "Any List", "Any Table", "Any Box":
		step["with"] = object{"Label": r.text()}
	case "Cell":
		step["with"] = object{"Value": r.text(), "XPath": r.text(), "Result": r.text()}
	}
	return step
}

var randomElements = []object{
	{"name": "Input", "type": "WebTextEdit", "xpath": `//input[@name='a "b" <c> $d']`},
	{"name": "Field", "type": "WebTextEdit", "xpath": "//label[.=$Label]/following-sibling::input"},
	{"name": "Cell", "type": "WebElement", "xpath": "//tr[td=$Value or th=$Value]/td[position()=$XPath][@title=$Result]"},
	{"name": "List", "type": "WebList", "xpath": "//select"},
	{"name": "Any List", "type": "WebList", "xpath": "//select[@name=$Label]"},
	{"name": "Table", "type": "WebTable", "xpath": "(//table)[last()]"},
	{"name": "Any Table", "type": "WebTable", "xpath": "//table[caption=$Label]"},
	{"name": "Box", "type": "WebCheckBox", "xpath": "//input[@type='checkbox']"},
	{"name": "Any Box", "type": "WebCheckBox", "xpath": "//input[@name=$Label]"},
}

func (r *planner) browserStep(depth int) object {
	anyElement := []string{"Input", "Field", "Cell"}
	switch r.IntN(13) {
	case 0:
		return r.on(object{"do": "write", "value": r.text()}, anyElement...)
	case 1:
		return r.on(object{"do": "write", "value": formula("[Secret]")}, anyElement...)
	case 2:
		return r.on(object{"do": "write", "value": r.IntN(2) == 0}, "Box", "Any Box")
	case 3:
		return r.on(object{"do": "read", "into": pick(r, "Text", "XPath", "Timeout Seconds"), "property": pick(r, "text", "value")}, anyElement...)
	case 4:
		return r.on(object{"do": "read", "into": "Text", "attribute": pick(r, awkward...)}, anyElement...)
	case 5:
		return r.on(object{"do": "click", "name": `Press "<it>", & go`, "description": "One\nTwo"}, anyElement...)
	case 6:
		return r.on(object{"do": "select", "value": r.text()}, "List", "Any List")
	case 7:
		return r.on(object{"do": "readTable", "into": "Connected"}, "Table", "Any Table")
	case 8:
		return r.on(object{"do": "navigate", "url": pick[any](r, "http://127.0.0.1:8931/a?b=c&d", formula("[Text]"))}, anyElement...)
	case 9:
		return object{"do": "attach"}
	case 10:
		return r.on(object{"do": "wait", "value": r.text(), "timeout": 1 + r.IntN(120)}, anyElement...)
	case 11:
		return r.on(object{"do": "wait", "absent": r.IntN(2) == 0}, anyElement...)
	}
	var outcomes []object
	for i := range 1 + r.IntN(3) {
		outcomes = append(outcomes, r.on(object{"steps": r.steps(r.IntN(3), depth+1, true, i > 0)}, anyElement...))
	}
	r.Shuffle(len(outcomes), func(i, j int) { outcomes[i], outcomes[j] = outcomes[j], outcomes[i] })
	return object{"do": "wait", "any": outcomes}
}

func (r *planner) logicStep(depth int, browser bool) object {
	switch kind := r.IntN(6); {
	case kind == 0:
		return object{"do": "credential", "credential": "Desk", "username": "Text", "password": "Secret"}
	case kind == 1 && len(r.callees) > 0:
		return r.call(pick(r, r.callees...))
	case kind == 2 && r.loops < 2:
		r.loops++
		defer func() { r.loops-- }()
		return object{"do": "loop", "collection": fmt.Sprint("Rows ", r.loops), "steps": append(r.steps(r.IntN(3), depth+1, browser, false), r.increment())}
	case kind <= 4:
		raising := r.IntN(2) == 0
		branches := []string{"then", "else"}
		r.Shuffle(2, func(i, j int) { branches[i], branches[j] = branches[j], branches[i] })
		return object{
			"do": "decide", "if": pick(r, "[Number] > 1", `[Text] = "é"`),
			branches[0]: append([]object{r.increment()}, r.steps(r.IntN(3), depth+1, browser, raising)...),
			branches[1]: r.steps(r.IntN(3), depth+1, browser, false),
		}
	}
	return r.increment()
}

func (*planner) increment() object {
	return object{"do": "calculate", "expression": "[Number] + 1", "into": "Number"}
}

func (r *planner) call(callee object) object {
	step := object{"do": "call", "inputs": object{"Text": r.text()}, "outputs": object{"Number": "Number"}}
	for key, value := range callee {
		step[key] = value
	}
	return step
}

func (r *planner) steps(count, depth int, browser, mayRaise bool) []object {
	steps := []object{}
	for i := 0; i < count && depth < 4; i++ {
		if browser && r.IntN(2) == 0 {
			steps = append(steps, r.browserStep(depth))
		} else {
			steps = append(steps, r.logicStep(depth, browser))
		}
	}
	if mayRaise && r.IntN(2) == 0 {
		steps = append(steps, object{"do": "raise", "type": pick(r, "Business Exception", "System Exception"), "detail": r.text()})
	}
	return steps
}

// page calls all of the callees, and uses all of its items, as a valid page must.
func (r *planner) page(name string, browser bool, callees ...object) object {
	r.callees = callees
	fields := []object{{"name": "When", "type": "date"}, {"name": "Note", "type": "text"}}
	rows := []object{{"When": "2026-01-31", "Note": pick(r, awkward...)}}
	steps := []object{{"do": "credential", "credential": "Desk", "password": "Secret"}}
	for _, callee := range callees {
		steps = append(steps, r.call(callee))
	}
	return object{
		"name":    name,
		"inputs":  []object{{"name": "Text", "type": "text", "value": pick(r, awkward...), "description": pick(r, awkward...)}},
		"outputs": []object{{"name": "Number", "type": "number"}},
		"data":    []object{{"name": "Rows 1", "type": "collection", "description": "Some rows.", "fields": fields, "rows": rows}},
		"steps": slices.Concat(steps, []object{{"do": "calculate", "expression": "[Rows 1]", "into": "Rows 2"}},
			r.steps(r.IntN(7), 0, browser, false), []object{{"do": "calculate", "expression": "Len([Text])", "into": "Number"}}),
	}
}

// randomPlans returns an automation and a queue consumer. Their names invite clashes with generated ones.
func randomPlans(seed uint64) (automation, consumer object) {
	r := &planner{Rand: rand.New(rand.NewPCG(seed, 0))}
	lifecycle := object{
		"name": `App <"&'>`, "url": "http://127.0.0.1:8931/?a=1&b=2", "browser": pick(r, "chrome", "edge"), "elements": randomElements,
		"actions": []object{
			{"name": "Launch", "steps": []object{pick(r, object{"do": "launch", "element": "Input"}, object{"do": "launch", "element": "Field", "with": object{"Label": "'"}})}},
			{"name": "Close", "steps": []object{{"do": "close"}}},
			r.page("Go", true),
		},
	}
	objects, actions := []object{lifecycle}, []object{{"object": lifecycle["name"], "action": "Go"}}
	for i := range r.IntN(3) {
		name := fmt.Sprint("Screen/", i)
		objects = append(objects, object{
			"name": name, "windowTitle": pick(r, awkward...), "elements": randomElements,
			"actions": []object{r.page("Write Field", true, object{"page": "Quote XPath Text"})},
			"pages":   []object{r.page("Quote XPath Text", true)},
		})
		actions = append(actions, object{"object": name, "action": "Write Field"})
	}
	launch, cleanup := object{"object": lifecycle["name"], "action": "Launch"}, object{"object": lifecycle["name"], "action": "Close"}
	pages := []object{r.page(pick(r, "Work", "Work Queue", "Close Down After Failure"), false, actions...)}
	work := object{"page": pages[0]["name"]}

	harness := r.page("Harness", false, work)
	harness["pages"] = pages
	harness["assertions"] = []object{{"name": "Text", "expression": "[Text]", "equals": pick(r, awkward...)}, {"name": "Few", "expression": "[Number] < 9", "equals": true}}
	process := object{"name": "Consumer", "queueName": "Q & A", "fields": []object{{"name": "Text", "type": "text"}}, "call": work, "pages": pages}
	if r.IntN(4) > 0 {
		harness["cleanup"], process["cleanup"] = cleanup, cleanup
		if r.IntN(4) > 0 {
			process["launch"] = launch
		}
	}
	return object{"objects": objects, "harness": harness}, object{"objects": objects, "consumer": process, "expectedOutcome": "Completed"}
}
