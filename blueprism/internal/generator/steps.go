package generator

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

func (p *page) steps(steps []plan.Step) {
	origin, log := p.origin, p.log
	for i := range steps {
		p.origin, p.log = steps[i].Path, cmp.Or(steps[i].Log, log)
		p.step(&steps[i])
	}
	p.origin, p.log = origin, log
}

// body defers some steps, and is nil if there are none.
func (p *page) body(steps []plan.Step) func() {
	if len(steps) == 0 {
		return nil
	}
	return func() { p.steps(steps) }
}

func (p *page) step(step *plan.Step) {
	if step.Description != "" {
		p.add(note(step.Description))
	}
	name := title(step)
	switch step.Do {
	case plan.Calculate:
		p.calculate(name, step.Into, step.Expression)
	case plan.Decide:
		p.decide(name, step.If, p.body(step.Then), p.body(step.Else))
	case plan.Loop:
		p.forEach(name, step.Collection, p.body(step.Steps))
	case plan.While:
		p.while(name, step)
	case plan.Try:
		p.withBlock(name, step, (*page).try)
	case plan.Retry:
		p.withBlock(name, step, (*page).retry)
	case plan.AddRow:
		p.addRow(name, step.Collection, sources(step.Values))
	case plan.SetStatus:
		p.callInternal(name, catalog.WorkQueues, "Update Status", bindings{"Item ID": ref(p.currentItem()), "Status": step.Value.Source}, nil)
	case plan.Tag:
		p.callInternal(name, catalog.WorkQueues, "Tag Item", bindings{"Item ID": ref(p.currentItem()), "Tag": step.Value.Source}, nil)
	case plan.CallPage:
		p.call(name, &step.Call, step.Outputs)
	case plan.Raise:
		p.raise(name, step.Type, step.Detail.Source)
	case plan.Credential:
		p.credentials[step.Credential] = true
		p.callInternal(name, catalog.Credentials, "Get",
			bindings{"Credentials Name": expr.Quote(step.Credential)}, bindings{"Username": step.Username, "Password": step.Password})
	case plan.Launch:
		p.launch(name, step)
	case plan.Attach:
		p.attach(name)
	case plan.Close:
		p.closeBrowser(name)
	case plan.Navigate:
		p.navigate(name, step)
	case plan.Wait:
		p.wait(name, step.Outcomes(), p.timeout(step))
	default:
		p.interact(name, step)
	}
}

func (p *page) call(name string, call *plan.Call, taken bindings) {
	stage := &model.Stage{Type: model.Action, Name: name, Object: cmp.Or(call.Class, call.Object), Action: call.Action}
	if call.Deployed {
		p.callees[call.Object] = true
	}
	if call.Page != "" {
		stage.Type, stage.Callee = model.SubSheet, p.pageID(call.Page)
	} else {
		stage.Narrative = call.Callee.Description
	}
	p.add(bind(stage, parameters(call.Callee.Inputs), parameters(call.Callee.Outputs), sources(call.Inputs), taken))
}

func parameters(items []plan.Item) []model.Parameter {
	all := make([]model.Parameter, len(items))
	for i, item := range items {
		all[i] = parameter(item.Name, item)
	}
	return all
}

func sources(values map[string]plan.Value) bindings {
	given := bindings{}
	for name, value := range values {
		given[name] = value.Source
	}
	return given
}

// title names a step's stage. It never shows a value that is written, which may be personal.
func title(step *plan.Step) string {
	if step.Name != "" {
		return step.Name
	}
	switch step.Do {
	case plan.Launch:
		return "Launch Browser"
	case plan.Attach:
		return "Attach"
	case plan.Close:
		return "Close Browser"
	case plan.Navigate:
		return "Go to " + label(step.Target)
	case plan.Wait:
		return "Wait for " + awaited(step.Outcomes())
	case plan.Calculate:
		return "Set " + step.Into
	case plan.Try:
		return "Try " + title(&step.Steps[0])
	case plan.Retry:
		return "Retry " + title(&step.Steps[0])
	case plan.AddRow:
		return "Add Row to " + step.Collection
	case plan.SetStatus:
		return "Update Status"
	case plan.Tag:
		return "Tag Item"
	case plan.Decide, plan.While:
		return cmp.Or(plain(strings.NewReplacer("[", "", "]", "").Replace(step.If)), "Condition Holds") + "?"
	case plan.Loop:
		return "For Each Row of " + step.Collection
	case plan.CallPage:
		return step.Callee.Name
	case plan.Raise:
		return step.Type
	case plan.Credential:
		return "Get Credential " + step.Credential
	}
	return verb(step) + " " + label(step.Target)
}

func verb(step *plan.Step) string {
	switch step.Do {
	case plan.Write:
		return "Write"
	case plan.Click:
		return "Click"
	case plan.Press:
		return "Press Keys in"
	case plan.Select:
		return "Select in"
	}
	return "Read"
}

// label names an element, with the literal text that picks it out.
func label(target plan.Target) string {
	var picks []string
	for _, variable := range slices.Sorted(maps.Keys(target.With)) {
		if literal := target.With[variable].Literal; literal != nil && plain(literal.Text) != "" {
			picks = append(picks, plain(literal.Text))
		}
	}
	if len(picks) == 0 {
		return target.Element
	}
	return target.Element + " (" + strings.Join(picks, " / ") + ")"
}

// plain returns text that suits a stage name, being short and ASCII, or else "".
func plain(text string) string {
	const longest = 60
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > longest || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ""
	}
	return text
}

// summary describes a page that the plan does not, by its first steps.
func summary(steps []plan.Step) string {
	const most = 6
	var titles []string
	for i := range min(len(steps), most) {
		titles = append(titles, title(&steps[i]))
	}
	if len(steps) > most {
		titles = append(titles, "and more")
	}
	return strings.Join(titles, "; ") + "."
}
