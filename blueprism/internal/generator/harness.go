package generator

import (
	"cmp"
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// Automation generates the objects and the harness that exercises them.
func Automation(source []byte, options Options) (*artifact.Artifact, error) {
	automation, err := plan.ReadAutomation(source, options.installation())
	if err != nil {
		return nil, err
	}
	b, h := newBuild(artifact.Harness, options, automation.Common, automation.Objects), &automation.Harness
	d := b.newDefinition(h.Name, cmp.Or(h.Description, summary(h.Steps)), h.Path, []plan.Page{h.Page}, h.Pages)
	for i := range h.Pages {
		d.plannedPage(&h.Pages[i], nil)
	}
	for _, input := range h.Inputs {
		b.artifact.Inputs = append(b.artifact.Inputs, artifact.Input{Name: input.Name, Type: string(input.Type), Required: !input.Optional()})
	}

	work := func(p *page) {
		p.declarePlanned(&h.Page)
		p.steps(h.Steps)
		for _, assertion := range h.Assertions {
			p.report(assertion.Name, assertion.Equals.Type, assertion.Expression, &assertion.Equals.Text)
		}
	}
	main := d.first
	closeDown := func(p *page) { p.call(h.Cleanup.Callee.Name, h.Cleanup, nil) }
	switch {
	case h.Cleanup == nil:
		work(main)
	case h.HasBlocks:
		// Blocks cannot nest, so the steps get a page of their own.
		shared := d.sharedPage("Work", summary(h.Steps), work)
		main.closingAfter("Scenario", func() { main.delegate(shared, h.Inputs) }, closeDown)
	default:
		main.closingAfter("Scenario", func() { work(main) }, closeDown)
	}
	d.finish()
	return b.finish()
}

// delegate calls a page whose inputs and outputs are also the caller's.
func (p *page) delegate(callee *page, inputs []plan.Item) {
	given, taken := bindings{}, bindings{}
	for _, input := range inputs {
		given[input.Name] = ref(p.input(input))
	}
	for _, result := range callee.results {
		taken[result.Name] = p.output(result.Name, p.fresh(result.Name, expr.Type(result.Type), result.Narrative))
	}
	p.callShared(callee.sheet.Name, callee, given, taken)
}

// report makes a value an output of the process, and asserts it unless expected
// is nil. Only a Calculation leaves a value in the log, so each gets its own. A
// production process has no such stage, and there the expression is one item.
func (p *page) report(name string, dataType expr.Type, expression string, expected *string) {
	description := "A business result of the run."
	var stageID string
	if p.common.Production {
		p.results = append(p.results, model.Parameter{Name: name, Type: string(dataType), Narrative: description, Item: bareItem(expression)})
	} else {
		if expected != nil {
			description += " Expected: " + expr.Quote(*expected)
		}
		stageID = p.calculate("Record "+name, p.output(name, p.fresh("Actual "+name, dataType, description)), expression).ID
	}
	if expected != nil {
		p.artifact.Assertions = append(p.artifact.Assertions,
			artifact.Assertion{Name: name, Type: string(dataType), Expected: *expected, StageID: stageID})
	}
}

// reportCount reports a number item, and asserts it unless expected is nil.
func (p *page) reportCount(name, item string, expected *int) {
	var text *string
	if expected != nil {
		text = new(strconv.Itoa(*expected))
	}
	p.report(name, expr.Number, ref(item), text)
}

// closingAfter closes down after the work, on both paths. A failure is logged,
// closed down and thrown again with no Resume between, which could lead back
// into the same Recover.
func (p *page) closingAfter(name string, work func(), closeDown func(*page)) {
	p.guard(name, work, func() { closeDown(p) }, func() {
		p.calculate("Log First Error", p.local("First Error", expr.Text, "Why the run failed, whatever closing down then does."), exceptionSummary)
		quiet := p.sharedPage("Close Down After Failure", "Closes down without letting a second failure hide the first.", func(p *page) {
			p.guard("Close Down", func() { closeDown(p) }, nil, p.resume)
		})
		p.callShared(quiet.sheet.Name, quiet, nil, nil)
		p.rethrow()
	})
}

const exceptionSummary = `ExceptionType() & ": " & ExceptionDetail()`
