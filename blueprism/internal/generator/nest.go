package generator

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// No real export has a block inside a block, so a try or a retry inside another
// goes on an inner page, which its host calls. The host's items that it uses
// become global, since parameters would lose a loop's current row, and whatever
// was stored before an exception.

// inBlock returns steps that run where no further block can be drawn.
func (p *page) inBlock(steps []plan.Step) func() {
	return func() {
		p.blocked = true
		p.steps(steps)
		p.blocked = false
	}
}

// withBlock draws a step's block on this page if it can, and else on an inner one.
func (p *page) withBlock(name string, step *plan.Step, draw func(*page, string, *plan.Step)) {
	if !p.blocked {
		draw(p, name, step)
		return
	}
	pageName := p.pageNames.unused(cmp.Or(step.Name, plain(name), "Inner Block"))
	inner := p.subPage(pageName, "Has a page of its own because blocks cannot nest. It works on its caller's data.", p.origin)
	inner.host, inner.log = cmp.Or(p.host, p), p.log
	inner.host.inner = append(inner.host.inner, inner)
	maps.Copy(inner.localNames.taken, inner.host.localNames.taken)
	draw(inner, name, step)
	inner.finish()
	p.callShared(name, inner, nil, nil)
}

func (p *page) items() []*model.Stage { return slices.Concat(p.inputs, p.outputs, p.locals, p.globals) }

// shareItems makes global those of the page's items that its inner pages use.
func (p *page) shareItems() {
	used := map[string]bool{}
	for _, inner := range p.inner {
		own := map[string]bool{}
		for _, item := range inner.items() {
			own[item.Name] = true
		}
		inner.rewriteNames(func(name string) string {
			used[name] = used[name] || !own[name]
			return name
		})
	}
	for _, item := range p.items() {
		if item.Item == nil || !item.Item.Private || !used[item.Name] {
			continue
		}
		item.Item.Private = false
		p.lent = append(p.lent, item)
		if at := slices.Index(p.locals, item); at >= 0 {
			p.locals, p.globals = slices.Delete(p.locals, at, at+1), append(p.globals, item)
		}
	}
}

// separateLentItems renames each item that became global while another page has one of its name.
func (d *definition) separateLentItems() {
	taken, holders := newNames(), map[string]int{}
	for _, p := range d.pages {
		for _, item := range p.items() {
			taken.reserve(item.Name)
			holders[strings.ToLower(item.Name)]++
		}
	}
	for _, p := range d.pages {
		renamed := map[string]string{}
		for _, item := range p.lent {
			if holders[strings.ToLower(item.Name)] > 1 {
				renamed[item.Name] = taken.unused(item.Name + " (Shared)")
				item.Name = renamed[item.Name]
			}
		}
		if len(renamed) == 0 {
			continue
		}
		for _, user := range append([]*page{p}, p.inner...) {
			user.rewriteNames(func(name string) string { return cmp.Or(renamed[name], name) })
		}
	}
}

// rewriteNames passes the name of each data item that the page's stages use through a function.
func (p *page) rewriteNames(rewrite func(string) string) {
	for _, stage := range p.sheet.Stages {
		slot := func(value *string, kind model.Slot) {
			kind.Value = *value
			for _, span := range slices.Backward(slices.Collect(xref.ItemNames(stage, kind))) {
				name, _, _ := strings.Cut(span.Text, ".")
				if changed := rewrite(name); changed != name {
					*value = (*value)[:span.Start] + changed + (*value)[span.Start+len(name):]
				}
			}
		}
		eachSlot(stage, slot)
	}
}

// eachSlot visits the places where a generated stage may name a data item.
// [model.Stage.Slots] does the same for a stage that was parsed.
func eachSlot(stage *model.Stage, visit func(value *string, kind model.Slot)) {
	expression, item := model.Slot{}, model.Slot{NamesItem: true}
	step := func(s *model.Step) {
		visit(&s.Expression, expression)
		visit(&s.Item, item)
		for i := range s.Arguments {
			visit(&s.Arguments[i].Value, expression)
		}
		for i := range s.Parameters {
			visit(&s.Parameters[i].Expression, expression)
		}
	}
	visit(&stage.Expression, expression)
	visit(&stage.Timeout, expression)
	visit(&stage.LoopData, item)
	if stage.Throw != nil {
		visit(&stage.Throw.Detail, expression)
	}
	for i := range stage.Inputs {
		visit(&stage.Inputs[i].Expression, model.Slot{Role: model.RoleInput})
		visit(&stage.Inputs[i].Item, item)
	}
	for i := range stage.Outputs {
		visit(&stage.Outputs[i].Item, item)
	}
	for i := range stage.Assignments {
		visit(&stage.Assignments[i].Expression, expression)
		visit(&stage.Assignments[i].Item, item)
	}
	for i := range stage.Choices {
		visit(&stage.Choices[i].Expression, expression)
		step(&stage.Choices[i].Condition)
	}
	for i := range stage.Steps {
		step(&stage.Steps[i])
	}
}
