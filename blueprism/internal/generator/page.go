package generator

import (
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// page builds one page: its items, and its flow in the order of execution.
type page struct {
	*definition
	cursor
	sheet       *model.Page
	info, start *model.Stage
	// results are what each End passes back.
	results                          []model.Parameter
	inputs, outputs, locals, globals []*model.Stage
	localNames                       *names
	// origin is the place in the plan that is being built.
	origin string
	// present is the fixed element that the last stage waited for, if it did.
	present *plan.Element
	// log is the logging that the current step asks for, and logs has that of each stage.
	log  string
	logs map[*model.Stage]string
	// counters is how many counters the page's loops and retries have.
	counters int

	// blocked says that the current step lies in a block, or in its recovery.
	blocked bool
	// host is set for an inner page, and inner lists those of a host at any depth.
	host  *page
	inner []*page
	// lent are the items that became global for the inner pages.
	lent []*model.Stage
}

func (d *definition) newPage(sheet *model.Page, info *model.Stage, origin string) *page {
	p := &page{definition: d, sheet: sheet, info: info, localNames: newNames(), origin: origin, logs: map[*model.Stage]string{}}
	for _, variable := range d.common.Environment {
		p.localNames.reserve(variable.Name)
	}
	d.model.Pages = append(d.model.Pages, sheet)
	d.pages = append(d.pages, p)
	p.register(info)
	p.start = p.add(&model.Stage{Type: model.Start, Name: "Start"})
	return p
}

func (p *page) register(stage *model.Stage) {
	stage.ID = id(p.model.Name, "stage", p.sheet.Name, strconv.Itoa(len(p.sheet.Stages)))
	p.sheet.Stages = append(p.sheet.Stages, stage)
	p.origins[stage.ID] = p.origin
	p.logs[stage] = p.log
}

func (p *page) end() {
	p.last(&model.Stage{Type: model.End, Name: "End", Outputs: p.results})
}

// finish ends the flow, if any is left open, and lays out the items.
func (p *page) finish() {
	if p.exit != nil {
		p.end()
	}
	p.setLogging()
	p.shareItems()
	p.layOutMargin()
}

func (p *page) declarePlanned(planned *plan.Page) {
	for _, item := range planned.Inputs {
		p.input(item)
	}
	for _, item := range planned.Outputs {
		p.output(item.Name, item)
	}
	for _, item := range planned.Data {
		p.declare(&p.locals, item)
	}
}

func (p *page) declare(group *[]*model.Stage, item plan.Item) {
	p.localNames.reserve(item.Name)
	stage := itemStage(item)
	*group = append(*group, stage)
	// No real export shows a description on either, so a note stands in. A
	// parameter's description is already on Start or End.
	if item.Type == expr.Collection || item.Type == expr.Password {
		stage.Narrative = ""
		if item.Description != "" && group == &p.locals {
			*group = append(*group, note(item.Name+": "+item.Description))
		}
	}
}

func note(text string) *model.Stage {
	return &model.Stage{Type: model.Note, Name: "Note", Narrative: text}
}

func (p *page) input(item plan.Item) string {
	p.declare(&p.inputs, item)
	p.start.Inputs = append(p.start.Inputs, parameter(item.Name, item))
	return item.Name
}

// output declares an item, and passes it back under the given name.
func (p *page) output(name string, item plan.Item) string {
	p.declare(&p.outputs, item)
	p.results = append(p.results, parameter(name, item))
	return item.Name
}

// fresh describes a generated item, under a name that the page's others do not have.
func (p *page) fresh(want string, dataType expr.Type, description string) plan.Item {
	name, _ := p.localNames.get(want)
	return plan.Item{Name: name, Type: dataType, Description: description}
}

// local returns the name of a generated item, declaring it on first use.
func (p *page) local(want string, dataType expr.Type, description string) string {
	name, isNew := p.localNames.get(want)
	if isNew {
		p.declare(&p.locals, plan.Item{Name: name, Type: dataType, Description: description})
	}
	return name
}

func parameter(name string, item plan.Item) model.Parameter {
	return model.Parameter{Name: name, Type: string(item.Type), Narrative: item.Description, Item: item.Name}
}

func itemStage(item plan.Item) *model.Stage {
	data := &model.Item{DataType: string(item.Type), Private: true, AlwaysInit: true}
	stage := &model.Stage{Type: model.Data, Name: item.Name, Narrative: item.Description, Item: data}
	if item.Type == expr.Collection {
		stage.Type = model.Collection
	}
	if item.Value != nil {
		data.Initial = item.Value.Text
	} else if item.Type == expr.Number || item.Type == expr.Flag {
		// Arithmetic and decisions are not known to work on a blank.
		data.Initial = expr.Zero(item.Type).Encode()
	}
	for _, f := range item.Fields {
		data.Fields = append(data.Fields, model.Field{Name: f.Name, Type: string(f.Type)})
	}
	for _, values := range item.Rows {
		row := make(model.Row, len(item.Fields))
		for i, f := range item.Fields {
			row[i] = model.Cell{Name: f.Name, Type: string(f.Type), Value: values[f.Name].Text}
		}
		data.Rows = append(data.Rows, row)
	}
	return stage
}

// bindings maps inputs to expressions, or outputs to items, by name.
type bindings = map[string]string

// bind lists every parameter of a callee, as Blue Prism wants, blank where unused.
func bind(stage *model.Stage, inputs, outputs []model.Parameter, given, taken bindings) *model.Stage {
	for _, input := range inputs {
		stage.Inputs = append(stage.Inputs, model.Parameter{Name: input.Name, Type: input.Type, Expression: given[input.Name]})
	}
	for _, output := range outputs {
		stage.Outputs = append(stage.Outputs, model.Parameter{Name: output.Name, Type: output.Type, Item: taken[output.Name]})
	}
	return stage
}

func (p *page) callShared(name string, callee *page, given, taken bindings) {
	stage := &model.Stage{Type: model.SubSheet, Name: name, Callee: callee.sheet.ID}
	p.add(bind(stage, callee.start.Inputs, callee.results, given, taken))
}

// callInternal calls an action of one of Blue Prism's own objects.
func (p *page) callInternal(name, class, action string, given, taken bindings) {
	known, _ := p.Catalog.Action(class, action)
	var inputs, outputs []model.Parameter
	for _, input := range known.Inputs {
		inputs = append(inputs, model.Parameter{Name: input.Name, Type: input.Type})
	}
	for _, output := range known.Outputs {
		outputs = append(outputs, model.Parameter{Name: output.Name, Type: output.Type})
	}
	p.add(bind(&model.Stage{Type: model.Action, Name: name, Object: class, Action: action}, inputs, outputs, given, taken))
}

func (p *page) calculate(name, item, expression string) *model.Stage {
	return p.add(&model.Stage{Type: model.Calculation, Name: name, Assignments: []model.Assignment{{Expression: expression, Item: item}}})
}

func (p *page) calculateAll(name string, assignments ...model.Assignment) {
	p.add(&model.Stage{Type: model.MultipleCalculation, Name: name, Assignments: assignments})
}

func (p *page) raise(name, exceptionType, detail string) {
	p.last(&model.Stage{Type: model.Exception, Name: name, Throw: &model.Throw{Type: exceptionType, Detail: detail}})
}

func (p *page) rethrow() {
	p.last(&model.Stage{Type: model.Exception, Name: "Re-throw", Throw: &model.Throw{Rethrow: true}})
}

func (p *page) resume() { p.add(&model.Stage{Type: model.Resume, Name: "Resume"}) }
