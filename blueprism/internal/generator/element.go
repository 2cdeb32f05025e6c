package generator

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

const xpathAttribute = "wXPath"

func isDynamic(element *plan.Element) bool {
	return element.ExistingID == "" && len(element.Template.Uses) > 0
}

// located is an element, with the expression for its XPath if that is dynamic.
type located struct {
	*plan.Element
	xpath string
	// with fills the dynamic attributes of an existing element.
	with map[string]plan.Value
}

func (p *page) elementOperation(at located, kind catalog.Kind, action string, given bindings) model.Step {
	step := p.operation(at.Type, kind, action, given)
	step.Element = cmp.Or(at.ExistingID, p.elementID(at.Element))
	for _, name := range slices.Sorted(maps.Keys(at.with)) {
		step.Parameters = append(step.Parameters, model.ElementParameter{Name: name, Expression: at.with[name].Source})
	}
	if at.xpath != "" {
		step.Parameters = []model.ElementParameter{{Name: xpathAttribute, Expression: at.xpath}}
	}
	return step
}

// locate builds a dynamic element's XPath in a local item.
func (p *page) locate(target plan.Target, item string) located {
	element := target.Resolved
	if !isDynamic(element) {
		return located{Element: element, with: target.With}
	}
	shared := p.sharedPage("Locate "+element.Name, "Builds the XPath of "+element.Name+": "+element.XPath, func(p *page) {
		p.variableInputs(element)
		literals := bindings{}
		for _, variable := range element.Template.Variables() {
			literals[variable] = p.local(variable+" Literal", expr.Text, variable+" as an XPath string.")
			p.callShared("Quote "+variable, p.quotingPage(), bindings{"Text": ref(variable)}, bindings{"Literal": literals[variable]})
		}
		parts := []string{expr.Quote(element.Template.Text[0])}
		for i, variable := range element.Template.Uses {
			parts = append(parts, ref(literals[variable]), expr.Quote(element.Template.Text[i+1]))
		}
		p.calculate("Build XPath", p.output("XPath", p.fresh("XPath", expr.Text, "Finds the element.")), strings.Join(parts, " & "))
	})
	item = p.local(item, expr.Text, "Finds the element that is waited for.")
	p.callShared("Locate "+label(target), shared, sources(target.With), bindings{"XPath": item})
	return located{Element: element, xpath: ref(item)}
}

// variableInputs declares an element's variables as inputs, and returns the target that they pick out.
func (p *page) variableInputs(element *plan.Element) plan.Target {
	target := plan.Target{Element: element.Name, Resolved: element, With: map[string]plan.Value{}}
	for _, variable := range element.Template.Variables() {
		p.input(plan.Item{Name: variable, Type: expr.Text, Description: "The text that picks out the element."})
		target.With[variable] = plan.Value{Source: ref(variable)}
	}
	return target
}

// quotingPage keeps text from becoming XPath syntax. XPath has no escapes, so an
// apostrophe needs concat; other text gets the plain form, which has run natively.
func (d *definition) quotingPage() *page {
	return d.sharedPage("Quote XPath Text", "Writes any text as an XPath string, whatever quotes it holds.", func(p *page) {
		p.input(plan.Item{Name: "Text", Type: expr.Text, Description: "Any text."})
		literal := p.output("Literal", plan.Item{Name: "Literal", Type: expr.Text, Description: "The text as an XPath string."})
		p.decide("No Apostrophe?", `InStr([Text], "'") = 0`,
			func() { p.calculate("Quote", literal, `"'" & [Text] & "'"`) },
			func() {
				p.calculate("Quote in Parts", literal, `"concat('" & Replace([Text], "'", "',""'"",'") & "')"`)
			})
	})
}

func (p *page) wait(name string, outcomes []plan.Outcome, timeout string) {
	places := make([]located, len(outcomes))
	for i, outcome := range outcomes {
		item := "XPath"
		if len(outcomes) > 1 {
			item = "XPath of Outcome " + strconv.Itoa(i+1)
		}
		places[i] = p.locate(outcome.Target, item)
	}
	p.waitAt(name, places, outcomes, timeout)
}

func (p *page) waitAt(name string, places []located, outcomes []plan.Outcome, timeout string) {
	detail := `"Timed out after " & ` + timeout + ` & ` + expr.Quote(" s waiting for "+awaited(outcomes))
	choices := make([]model.Choice, len(outcomes))
	for i, outcome := range outcomes {
		condition, state, expected := "WebCheckExists", " exists", "True"
		if outcome.Absent {
			state, expected = " is gone", "False"
		} else if outcome.Value != nil {
			condition, state, expected = "WebCheckValue", " has the value", outcome.Value.Source
		}
		choices[i] = model.Choice{
			Name: label(outcome.Target) + state, Expression: expected,
			Condition: p.elementOperation(places[i], catalog.Wait, condition, nil),
		}
		if places[i].xpath != "" {
			detail += ` & "; XPath " & ` + places[i].xpath
		}
	}
	seen := func(i int) {
		if !outcomes[i].Absent && places[i].xpath == "" && len(places[i].with) == 0 {
			p.present = places[i].Element
		}
	}
	p.await(name, timeout, choices,
		func(i int) { seen(i); p.steps(outcomes[i].Steps) },
		func() { p.raise("Timed Out: "+awaited(outcomes), plan.SystemException, detail) })
	if len(outcomes) == 1 && len(outcomes[0].Steps) == 0 {
		seen(0)
	}
}

// awaited says what a wait is for, such as "Accepted or Rejected".
func awaited(outcomes []plan.Outcome) string {
	labels := make([]string, len(outcomes))
	for i, outcome := range outcomes {
		labels[i] = label(outcome.Target)
		if outcome.Absent {
			labels[i] += " to go"
		} else if outcome.Value != nil {
			labels[i] = "the value of " + labels[i]
		}
	}
	return strings.Join(labels, " or ")
}

// interact writes, reads, clicks or selects: in place for a fixed element, and
// through a page that all such steps share for a dynamic one.
func (p *page) interact(name string, step *plan.Step) {
	operand := expr.Quote(step.Attribute)
	if step.Value != nil {
		operand = step.Value.Source
	} else if step.Do == plan.Press {
		operand = expr.Quote(step.Keys)
	}
	if !isDynamic(step.Resolved) {
		p.act(name, step, step.Target, operand, step.Into)
		return
	}

	_, action := step.Operation()
	known, _ := p.Catalog.ElementType(p.app.kind, step.Resolved.Type)
	pageName, operandType, resultType := verb(step)+" "+step.Element, expr.Text, expr.Unknown
	switch {
	case step.Do == plan.Write && step.Value.Type == expr.Password:
		pageName, operandType = "Enter Password in "+step.Element, expr.Password
	case step.Do == plan.Write:
		operandType = expr.TypeNamed(known.DataType)
	case step.Do == plan.ReadTable:
		pageName, resultType = "Read Rows of "+step.Element, expr.Collection
	case step.Do == plan.Read:
		pageName, resultType = "Read "+strings.TrimPrefix(action, "WebGet")+" of "+step.Element, expr.Text
	}
	if step.Log != "" {
		pageName += " (log " + step.Log + ")"
	}
	shared := p.sharedPage(pageName, "Finds "+step.Element+" by the text given, waits for it, and acts on it once.", func(p *page) {
		p.log = step.Log
		target := p.variableInputs(step.Resolved)
		var operand, into string
		if step.Value != nil || step.Do == plan.Press {
			operand = ref(p.input(p.fresh("Value", operandType, "What to enter.")))
		} else if step.Attribute != "" {
			operand = ref(p.input(p.fresh("Attribute", operandType, "The HTML attribute to read.")))
		}
		if resultType != expr.Unknown {
			into = p.output("Result", p.fresh("Result", resultType, "What was read."))
		}
		p.act(verb(step)+" "+step.Element, step, target, operand, into)
	})

	given := sources(step.With)
	if inputs := shared.start.Inputs; len(inputs) > len(given) {
		given[inputs[len(inputs)-1].Name] = operand
	}
	p.callShared(name, shared, given, bindings{"Result": step.Into})
}

// act waits for the target, unless the stage before did, and then acts on it.
// The operand is the value to write, the keys to press, the item to select or the attribute to read.
func (p *page) act(name string, step *plan.Step, target plan.Target, operand, into string) {
	at := p.locate(target, "XPath")
	if p.present != at.Element {
		p.waitAt("Wait for "+at.Name, []located{at}, []plan.Outcome{{Target: target}}, p.timeout(step))
	}
	kind, action := step.Operation()
	operation := p.elementOperation(at, kind, action, bindings{"itemtext": operand, "propname": operand, "newtext": operand})
	operation.Item = into
	if kind == catalog.Write {
		operation.Expression = operand
	}
	p.add(&model.Stage{Type: model.StageType(kind), Name: name, Steps: []model.Step{operation}})
}
