package generator

import (
	"cmp"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// Automation generates the objects and the harness that exercises them.
func Automation(source []byte, options Options) (*artifact.Artifact, error) {
	automation, err := plan.ReadAutomation(source, options.Catalog)
	if err != nil {
		return nil, err
	}
	b, h := newBuild(artifact.Harness, options, automation.Objects), &automation.Harness
	d := b.newDefinition(h.Name, cmp.Or(h.Description, summary(h.Steps)), h.Path, []plan.Page{h.Page}, h.Pages)
	for i := range h.Pages {
		d.plannedPage(&h.Pages[i], nil)
	}
	for _, input := range h.Inputs {
		b.artifact.Inputs = append(b.artifact.Inputs, artifact.Input{Name: input.Name, Type: string(input.Type), Required: !input.Optional()})
	}

	main := d.first
	main.declarePlanned(&h.Page)
	work := func() {
		main.steps(h.Steps)
		for _, assertion := range h.Assertions {
			main.report(assertion.Name, assertion.Equals.Type, assertion.Expression, &assertion.Equals.Text)
		}
	}
	if h.Cleanup == nil {
		work()
	} else {
		main.closingAfter("Scenario", work, func(p *page) { p.call(h.Cleanup.Callee.Name, h.Cleanup, nil) })
	}
	main.finish()
	return b.finish()
}

// report makes a value an output of the process, and asserts it unless expected
// is nil. Only a Calculation leaves a value in the log, so each gets its own.
func (p *page) report(name string, dataType expr.Type, expression string, expected *string) {
	description := "A business result of the run."
	if expected != nil {
		description += " Expected: " + expr.Quote(*expected)
	}
	stage := p.calculate("Record "+name, p.output(name, p.fresh("Actual "+name, dataType, description)), expression)
	if expected != nil {
		p.artifact.Assertions = append(p.artifact.Assertions,
			artifact.Assertion{Name: name, Type: string(dataType), Expected: *expected, StageID: stage.ID})
	}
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
