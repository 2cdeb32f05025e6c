package generator

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

func plusOne(item string) model.Assignment {
	return model.Assignment{Item: item, Expression: ref(item) + " + 1"}
}

// counter declares a number that no other loop of the page uses.
func (p *page) counter(want, description string) string {
	p.counters++
	if p.counters > 1 {
		want += " " + strconv.Itoa(p.counters)
	}
	return p.local(want, expr.Number, description)
}

func (p *page) count(name, item string) {
	p.calculate(name, item, plusOne(item).Expression)
}

// while puts the body to the right of the test, and the way back to the right of that.
func (p *page) while(name string, step *plan.Step) {
	passes, limit := p.counter("Passes", "How often the loop has run."), strconv.Itoa(step.Limit)
	p.calculate("Reset "+passes, passes, "0")
	head := p.loopHead()
	p.decide(name, step.If, func() {
		p.count("Count Pass", passes)
		p.decide("Too Many Passes?", ref(passes)+" > "+limit, func() {
			p.raise("Endless Loop", plan.SystemException, expr.Quote("The loop "+name+" was still going after "+limit+" passes"))
		}, nil)
		p.steps(step.Steps)
		p.linkBack(head, p.widest+1)
	}, nil)
}

func (p *page) try(name string, step *plan.Step) {
	p.guard(name, p.inBlock(step.Steps), nil, func() {
		if step.Type != "" {
			p.decide("Not a "+step.Type+"?", "Lower(ExceptionType()) <> "+expr.Quote(strings.ToLower(step.Type)), p.rethrow, nil)
		}
		if step.ExceptionType != "" {
			p.calculate("Keep Exception Type", step.ExceptionType, "ExceptionType()")
		}
		if step.ExceptionDetail != "" {
			p.calculate("Keep Exception Detail", step.ExceptionDetail, "ExceptionDetail()")
		}
		if step.Rethrow {
			p.inBlock(step.Catch)()
			p.rethrow()
			return
		}
		p.resume()
		p.steps(step.Catch)
	})
}

// retry repeats only after the types of exception that the vendor's template retries.
func (p *page) retry(name string, step *plan.Step) {
	attempt := p.counter("Attempt", "Which attempt this is.")
	p.calculate("First Attempt", attempt, "1")
	head := p.loopHead()
	p.guard(name, p.inBlock(step.Steps), nil, func() {
		const retryable = `((Lower(ExceptionType()) = "system exception") OR (Lower(ExceptionType()) = "internal"))`
		p.decide("Retry?", "("+ref(attempt)+" < "+strconv.Itoa(step.Attempts)+") AND "+retryable, nil, p.rethrow)
		p.resume()
		p.count("Count Attempt", attempt)
		p.steps(step.Between)
		p.linkBack(head, p.widest+1)
	})
}

// addRow fills a new row with expressions, by field name.
func (p *page) addRow(name, collection string, values bindings) {
	p.callInternal(name, catalog.Collections, "Add Row", bindings{"Collection Name": expr.Quote(collection)}, nil)
	var assignments []model.Assignment
	for _, field := range slices.Sorted(maps.Keys(values)) {
		assignments = append(assignments, model.Assignment{Item: collection + "." + field, Expression: values[field]})
	}
	if len(assignments) > 0 {
		p.calculateAll("Fill Row of "+collection, assignments...)
	}
}
