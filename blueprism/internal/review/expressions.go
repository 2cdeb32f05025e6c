package review

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
)

// slot is a place in a stage that holds an expression or the name of a data item.
type slot struct {
	stage *model.Stage
	// role and name say which, such as "input" and "Queue Name".
	role, name string
	// lenient is set where a fault need not stop a run.
	lenient bool
	// local is set where Studio may have saved the author's own language.
	local bool
}

func (s slot) String() string {
	if s.name == "" {
		return "the " + s.role
	}
	return fmt.Sprintf("the %s %q", s.role, s.name)
}

var (
	loneWord     = regexp.MustCompile(`^\s*\pL+\s*$`)
	decimalComma = regexp.MustCompile(`(\d),(\d)`)
)

// isLocalForm reports whether an expression that does not parse may be right in its author's
// language: a wait's word for True, or one with decimal commas and semicolons between arguments.
func isLocalForm(at slot, source string) bool {
	if !at.local {
		return false
	}
	_, err := expr.Parse(strings.ReplaceAll(decimalComma.ReplaceAllString(source, "$1.$2"), ";", ","))
	return err == nil || at.role == expectedValue && loneWord.MatchString(source)
}

const expectedValue = "value of"

// checkData checks every expression of a stage, and every item that it stores in.
func (c *checker) checkData(stage *model.Stage) {
	c.checkParameters(stage)
	for _, a := range stage.Assignments {
		c.checkAssignment(stage, a)
	}
	for step := range stage.Operations() {
		c.checkStepData(stage, step)
	}
	c.expression(slot{stage: stage, role: "pause", local: true}, stage.Interval)
	switch stage.Type {
	case model.Decision:
		c.condition(slot{stage: stage, role: "decision"}, stage.Expression)
	case model.ChoiceStart:
		for _, choice := range stage.Choices {
			c.condition(slot{stage: stage, role: "choice", name: choice.Name}, choice.Expression)
		}
	case model.WaitStart:
		for _, choice := range stage.Choices {
			c.expression(slot{stage: stage, role: expectedValue, name: choice.Name, local: true}, choice.Expression)
		}
		c.value(slot{stage: stage, role: "timeout", local: true}, stage.Timeout, expr.Number)
	case model.Alert:
		c.expression(slot{stage: stage, role: "alert"}, stage.Expression)
	case model.Exception:
		c.expression(slot{stage: stage, role: "exception detail", lenient: stage.Throw.Rethrow}, stage.Throw.Detail)
	case model.LoopStart:
		c.checkLoop(stage)
	}
}

func (c *checker) checkParameters(stage *model.Stage) {
	for _, p := range stage.Inputs {
		at := slot{stage: stage, role: "input", name: p.Name}
		if stage.Type == model.Start {
			c.store(at, p.Item, expr.TypeNamed(p.Type))
		} else {
			c.value(at, p.Expression, expr.TypeNamed(p.Type))
		}
	}
	for _, p := range stage.Outputs {
		at := slot{stage: stage, role: "output", name: p.Name}
		switch {
		case stage.Type != model.End:
			c.store(at, p.Item, expr.TypeNamed(p.Type))
		case p.Item == "":
			c.report(incompleteStage, stage, "%s takes its value from no data item", at)
		default:
			c.fit(at, c.resolve(at, p.Item), expr.TypeNamed(p.Type))
		}
	}
}

func (c *checker) checkAssignment(stage *model.Stage, a model.Assignment) {
	at := slot{stage: stage, role: "calculation of", name: a.Item}
	switch {
	case a.Item == "":
		at.role = "calculation"
		c.report(incompleteStage, stage, "the calculation is stored nowhere")
	case a.Expression == "":
		c.report(incompleteStage, stage, "%s is blank", at)
	}
	c.store(at, a.Item, c.expression(at, a.Expression))
}

func (c *checker) checkStepData(stage *model.Stage, step model.Step) {
	c.expression(slot{stage: stage, role: "value to write"}, step.Expression)
	for _, p := range step.Parameters {
		c.expression(slot{stage: stage, role: "element parameter", name: p.Name}, p.Expression)
	}
	for _, a := range step.Arguments {
		c.expression(slot{stage: stage, role: "argument", name: a.Name}, a.Value)
	}
	for _, output := range step.Outputs {
		c.store(slot{stage: stage, role: "output", name: output.Name}, output.Value, expr.Unknown)
	}
	if stage.Type == model.Read && step.Item == "" {
		c.report(incompleteStage, stage, "what %s reads is stored nowhere", step.Action)
	}
	c.store(slot{stage: stage, role: "read"}, step.Item, expr.Unknown)
}

func (c *checker) checkLoop(stage *model.Stage) {
	if stage.LoopData == "" {
		c.report(incompleteStage, stage, "the loop has no collection")
		return
	}
	at := slot{stage: stage, role: "loop"}
	c.fit(at, c.resolve(at, stage.LoopData), expr.Collection)
}

// expression checks one that may be blank, and returns its type.
func (c *checker) expression(at slot, source string) expr.Type {
	if source == "" {
		return expr.Unknown
	}
	e := c.parse(source)
	if e.err != nil {
		c.keepItemsOf(at.stage.Page, source)
		if fault, ok := errors.AsType[*expr.Error](e.err); ok {
			c.reportIf(!at.lenient && !isLocalForm(at, source), badExpression, at.stage, "%s", c.explain(at, source, fault))
		}
		return expr.Unknown
	}
	for text := range e.Texts() {
		c.quote(text)
	}
	var seen map[string]expr.Type
	result, problems := e.Check(func(name string) (expr.Type, bool) {
		t, reported := seen[name]
		if !reported {
			if t = c.resolve(at, name); t == expr.Unknown {
				if seen == nil {
					seen = map[string]expr.Type{}
				}
				seen[name] = t
			}
		}
		return t, true
	})
	for _, problem := range problems[:min(len(problems), 3)] {
		id := badExpression
		if problem.Cause == expr.BadType && !problem.Certain {
			id = typeMismatch
		}
		c.reportIf(problem.Certain && !at.lenient, id, at.stage, "%s", c.explain(at, source, &problem.Error))
	}
	return result
}

// explain words a fault, without quoting an expression that may be a secret.
func (c *checker) explain(at slot, source string, fault *expr.Error) string {
	if c.secrets[source] || secret.Mentions(at.stage.Page, source) {
		return fmt.Sprintf("%s is faulty at character %d; it is not shown, because it may hold a secret", at, fault.Position)
	}
	return fmt.Sprintf("%s, %s", at, secret.Scrub(fault.Error()))
}

// keepItemsOf counts the items that a broken expression seems to name as used.
func (c *checker) keepItemsOf(page *model.Page, source string) {
	for name := range strings.FieldsFuncSeq(source, func(r rune) bool { return r == '[' || r == ']' || r == '.' }) {
		c.used.add(page.Item(name))
	}
}

func (c *checker) value(at slot, source string, want expr.Type) {
	c.fit(at, c.expression(at, source), want)
}

func (c *checker) fit(at slot, got, want expr.Type) {
	if expr.Casts(got, want) != expr.Fits {
		c.report(typeMismatch, at.stage, "%s needs %s, not %s", at, want, got)
	}
}

// condition checks an expression that must give a flag.
func (c *checker) condition(at slot, source string) {
	if source == "" {
		c.reportIf(c.reached.has(at.stage), badExpression, at.stage, "%s is blank", at)
		return
	}
	got := c.expression(at, source)
	if got == expr.Flag || got == expr.Unknown {
		return
	}
	e := c.parse(source)
	// The results of functions are assumed, and text may spell a flag.
	certain := len(slices.Collect(e.Functions())) == 0
	if got == expr.Text {
		value, constant := e.Constant()
		_, err := value.Cast(expr.Flag)
		certain = constant && err != nil
	}
	c.reportIf(certain, badExpression, at.stage, "%s gives %s, not a flag", at, got)
}
