package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/desktop"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Desktop is where the application steps of a session take place.
type Desktop interface {
	// Perform does a step, and returns what it read.
	Perform(ctx context.Context, op *desktop.Operation) (expr.Value, error)
	// Observe reads what a wait compares, which may not be known just now.
	Observe(ctx context.Context, op *desktop.Operation) (value expr.Value, known bool, err error)
	// Running reports whether an application is open. Time is real while one is.
	Running() bool
	// Capture returns a JPEG of the screen, or nil.
	Capture(ctx context.Context) []byte
	// Close ends the applications, and returns the last picture that was captured.
	Close() []byte
}

func (f *frame) prepare(step model.Step) (*desktop.Operation, error) {
	app := f.exports.Application(f.page.Definition)
	if app == nil && f.page.Definition.ParentObject != "" {
		return nil, unsupported("the application model of %s, which is not among the files", f.page.Definition.ParentObject)
	}
	op := &desktop.Operation{Action: step.Action, App: app, Element: app.Element(step.Element), Arguments: map[string]string{}}
	switch {
	case op.Element == nil:
		return nil, fmt.Errorf("the application model has no element %s", step.Element)
	case app.Type != catalog.BrowserLaunch && app.Type != catalog.BrowserAttach:
		return nil, unsupported("%s applications", app.Type)
	}
	for _, argument := range step.Arguments {
		if argument.Value == "" {
			continue
		}
		value, err := f.evaluate(argument.Value, expr.Text)
		if err != nil {
			return nil, err
		}
		op.Arguments[argument.Name] = value.Encode()
		op.Secret = op.Secret || argument.Name == "newtext" && value.Type() == expr.Password
	}
	if op.Element == app.Root {
		return op, nil
	}
	return op, f.resolveSelector(op, step)
}

func (f *frame) resolveSelector(op *desktop.Operation, step model.Step) error {
	f.element, f.selector = op.Element.Name, ""
	for _, attribute := range op.Element.Selector() {
		value, comparison := expr.TextOf(attribute.Value), attribute.Comparison
		if attribute.IsDynamic() {
			parameter, err := dynamicParameter(step, attribute.Name)
			if err == nil {
				value, err = f.evaluate(parameter.Expression, expr.Text)
			}
			if err != nil {
				return err
			}
			comparison = parameter.Comparison
		}
		switch {
		case comparison != "" && comparison != "Equal":
			return unsupported("matching %s by %s", attribute.Name, comparison)
		case attribute.Name == "wXPath":
			op.Selector.XPath = value.Encode()
		case attribute.Name == "wCssSelector":
			op.Selector.CSS = value.Encode()
		default:
			return unsupported("matching by %s", attribute.Name)
		}
		f.selector = value.String()
	}
	if op.Selector == (desktop.Selector{}) {
		return fmt.Errorf("the element %s has a blank selector", op.Element.Name)
	}
	return nil
}

func dynamicParameter(step model.Step, name string) (model.ElementParameter, error) {
	for _, parameter := range step.Parameters {
		if parameter.Name == name {
			return parameter, nil
		}
	}
	return model.ElementParameter{}, fmt.Errorf("the dynamic attribute %s has no parameter", name)
}

// operate runs the steps of a Navigate, Read or Write stage.
func (f *frame) operate(ctx context.Context) error {
	answer, err := f.answerApplicationStage()
	if err != nil {
		return err
	}
	if answer != nil {
		return f.apply(answer)
	}
	f.progress()
	for i, step := range f.stage.Steps {
		if err := f.operateStep(ctx, step); err != nil {
			//nolint:staticcheck // worded as Blue Prism words it
			return fmt.Errorf("Failed to perform step %d in %s Stage '%s' on page '%s' - %w", i+1, f.stage.Type, f.stage.Name, f.page.Name, err)
		}
		pause, err := f.seconds(f.stage.Interval)
		if err == nil {
			err = f.sleep(ctx, pause)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *frame) seconds(source string) (time.Duration, error) {
	const longest = 365 * 24 * time.Hour
	value, err := f.evaluate(cmp.Or(source, "0"), expr.Number)
	return time.Duration(min(value.Float(), longest.Seconds()) * float64(time.Second)), err
}

func (f *frame) operateStep(ctx context.Context, step model.Step) error {
	op, err := f.prepare(step)
	if err != nil {
		return err
	}
	if f.stage.Type == model.Write {
		written, err := f.evaluate(step.Expression, expr.Text)
		if err != nil {
			return err
		}
		op.Action = cmp.Or(op.Action, "WebWrite")
		op.Arguments["text"] = written.Encode()
		op.Secret = written.Type() == expr.Password
	}
	defer f.Clock.follow(time.Now())
	value, err := f.Desktop.Perform(ctx, op)
	if err == nil && f.stage.Type == model.Read {
		_, err = f.store(step.Item, value)
	}
	return err
}
