package generator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// definition builds one object or process.
type definition struct {
	*build
	model *model.Definition
	// app is nil for a process.
	app *application
	// first is Main Page or Initialise, which holds the global items.
	first *page
	pages []*page
	// pageNames and itemNames hold the plan's names, which generated ones must avoid.
	pageNames, itemNames *names
	// shared holds the generated pages, by the name that each wanted.
	shared map[string]*page
}

// names hands out names that differ, ignoring case, from each other and from the plan's.
type names struct {
	taken map[string]bool
	given map[string]string
}

func newNames() *names { return &names{taken: map[string]bool{}, given: map[string]string{}} }

func (n *names) reserve(name string) { n.taken[strings.ToLower(name)] = true }

// get returns the same name whenever it is asked for the same one.
func (n *names) get(want string) (name string, isNew bool) {
	if name, ok := n.given[want]; ok {
		return name, false
	}
	n.given[want] = n.unused(want)
	return n.given[want], true
}

// unused returns a new name each time.
func (n *names) unused(want string) string {
	name := want
	for i := 2; n.taken[strings.ToLower(name)]; i++ {
		name = fmt.Sprintf("%s %d", want, i)
	}
	n.reserve(name)
	return name
}

// newDefinition starts a definition whose pages will include those given.
func (b *build) newDefinition(name, description, path string, planned ...[]plan.Page) *definition {
	d := &definition{
		build:     b,
		model:     &model.Definition{ID: id(name), Name: name, Narrative: description},
		pageNames: newNames(), itemNames: newNames(), shared: map[string]*page{},
	}
	for _, studios := range []string{"Main Page", "Initialise", "Clean Up"} {
		d.pageNames.reserve(studios)
	}
	for _, p := range slices.Concat(planned...) {
		d.pageNames.reserve(p.Name)
		for _, item := range slices.Concat(p.Inputs, p.Outputs, p.Data) {
			d.itemNames.reserve(item.Name)
		}
	}
	for _, variable := range b.common.Environment {
		d.itemNames.reserve(variable.Name)
	}
	b.origins[d.model.ID] = path
	b.definitions = append(b.definitions, d.model)
	d.first = d.newPage(&model.Page{}, &model.Stage{Type: model.ProcessInfo, Name: "Process Information"}, path)
	return d
}

func (d *definition) pageID(name string) string { return id(d.model.Name, "page", name) }

func (d *definition) subPage(name, description, path string) *page {
	return d.newPage(&model.Page{ID: d.pageID(name), Name: name}, &model.Stage{Type: model.SubSheetInfo, Name: name, Narrative: description}, path)
}

// plannedPage builds a page of the plan, after whatever opening adds.
func (d *definition) plannedPage(planned *plan.Page, opening func(*page)) {
	p := d.subPage(planned.Name, planned.Description, planned.Path)
	p.declarePlanned(planned)
	if opening != nil {
		opening(p)
	}
	p.steps(planned.Steps)
	p.info.Narrative = cmp.Or(p.info.Narrative, summary(planned.Steps))
	p.finish()
}

// sharedPage returns a generated page, which is built when it is first asked for.
func (d *definition) sharedPage(want, description string, fill func(*page)) *page {
	if p, built := d.shared[want]; built {
		return p
	}
	name, _ := d.pageNames.get(want)
	p := d.subPage(name, description, d.first.origin)
	d.shared[want] = p
	fill(p)
	p.finish()
	return p
}

// global returns the name of an item that every page sees, declaring it on first use.
func (d *definition) global(want string, dataType expr.Type, initial, description string) string {
	name, isNew := d.itemNames.get(want)
	if isNew {
		stage := itemStage(plan.Item{Name: name, Type: dataType, Description: description, Value: &plan.Literal{Text: initial}})
		stage.Item.Private = false
		d.first.globals = append(d.first.globals, stage)
	}
	return name
}

// finish declares the environment variables that the definition reads, and ends its first page.
func (d *definition) finish() {
	read := map[string]bool{}
	if len(d.common.Environment) > 0 {
		read = d.itemsRead()
	}
	for _, result := range d.first.results {
		read[result.Item] = true
	}
	for _, variable := range d.common.Environment {
		if read[variable.Name] {
			stage := itemStage(plan.Item{Name: variable.Name, Type: variable.Type, Description: variable.Description, Value: &variable.Value})
			stage.Item.Private, stage.Item.Exposure = false, "Environment"
			d.first.globals = append(d.first.globals, stage)
		}
	}
	d.first.finish()
	d.separateLentItems()
}

// itemsRead finds the names that the expressions of all pages hold in brackets.
func (d *definition) itemsRead() map[string]bool {
	read := map[string]bool{}
	for _, sheet := range d.model.Pages {
		for _, stage := range sheet.Stages {
			for _, source := range stage.Expressions() {
				for span := range xref.Spans(source) {
					read[span.Text] = read[span.Text] || !span.Literal
				}
			}
		}
	}
	return read
}

func ref(item string) string { return "[" + item + "]" }

// bareItem undoes ref.
func bareItem(expression string) string { return strings.Trim(strings.TrimSpace(expression), "[]") }
