package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// operation is a step or a wait condition, with its expressions evaluated.
type operation struct {
	model.Step
	app       *model.Application
	element   *model.Element
	selector  selector
	arguments map[string]string
}

type selector struct {
	XPath string `json:"xpath,omitempty"`
	CSS   string `json:"css,omitempty"`
}

func (f *frame) prepare(step model.Step) (*operation, error) {
	app := f.exports.Application(f.page.Definition)
	op := &operation{Step: step, app: app, element: app.Element(step.Element), arguments: map[string]string{}}
	switch {
	case op.element == nil:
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
		op.arguments[argument.Name] = value.Encode()
	}
	if op.element == app.Root {
		return op, nil
	}
	return op, f.resolveSelector(op)
}

func (f *frame) resolveSelector(op *operation) error {
	f.element, f.selector = op.element.Name, ""
	for _, attribute := range op.element.Selector() {
		value, comparison := expr.TextOf(attribute.Value), attribute.Comparison
		if attribute.IsDynamic() {
			parameter, err := dynamicParameter(op.Step, attribute.Name)
			if err == nil {
				value, err = f.evaluate(parameter.Expression, expr.Text)
			}
			if comparison = parameter.Comparison; err != nil {
				return err
			}
		}
		switch {
		case comparison != "" && comparison != "Equal":
			return unsupported("matching %s by %s", attribute.Name, comparison)
		case attribute.Name == "wXPath":
			op.selector.XPath = value.Encode()
		case attribute.Name == "wCssSelector":
			op.selector.CSS = value.Encode()
		default:
			return unsupported("matching by %s", attribute.Name)
		}
		f.selector = value.String()
	}
	if op.selector == (selector{}) {
		return fmt.Errorf("the element %s has a blank selector", op.element.Name)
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
	for i, step := range f.stage.Steps {
		if err := f.operateStep(ctx, step); err != nil {
			//nolint:staticcheck // worded as Blue Prism words it
			return fmt.Errorf("Failed to perform step %d in %s Stage '%s' on page '%s' - %w", i+1, f.stage.Type, f.stage.Name, f.page.Name, err)
		}
		pause, err := f.seconds(f.stage.Interval)
		if err == nil {
			err = browser.Pause(ctx, pause)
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
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	var value expr.Value
	if op.element == op.app.Root {
		value, err = f.desktop.onApplication(ctx, op)
	} else {
		value, err = f.onElement(ctx, op)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the page did not answer within %v", stepLimit)
	}
	if err == nil && f.stage.Type == model.Read {
		_, err = f.store(step.Item, value)
	}
	return err
}

func (d *desktop) onApplication(ctx context.Context, op *operation) (none expr.Value, err error) {
	b := d.attached[op.app]
	setting := func(name string) string { return cmp.Or(op.arguments[name], op.app.Parameter(name)) }
	switch op.Action {
	case "Launch":
		return none, d.launch(ctx, op.app, setting("CommandLineParams"))
	case "AttachApplication":
		return none, d.attach(ctx, op.app, setting("WindowTitle"))
	case "WebIsConnected", "IsConnected":
		return expr.FlagOf(b != nil), nil
	case "WebCloseApplication", "WebDetachApplication", "WebNavigateApplication", "WebGetDocumentURL":
		if b == nil {
			return none, errNotConnected
		}
	default:
		return none, unsupported("the step %s", op.Action)
	}
	switch op.Action {
	case "WebCloseApplication":
		d.capture(ctx)
		return none, d.close(b)
	case "WebDetachApplication":
		delete(d.attached, op.app)
		return none, nil
	}
	tab, err := frontTab(ctx, b)
	if err != nil {
		return none, err
	}
	if op.Action == "WebNavigateApplication" {
		return none, navigate(ctx, tab, op.arguments["newurl"])
	}
	state, err := readState(ctx, tab)
	return expr.TextOf(state.URL), err
}

var errNoMatch = errors.New("no elements match the supplied query terms")

// locate finds the frame that holds the element, in any tab.
func (d *desktop) locate(ctx context.Context, op *operation) (*browser.Frame, error) {
	b := d.attached[op.app]
	if b == nil {
		return nil, errNotConnected
	}
	tabs, err := b.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	var home *browser.Frame
	total, absent := 0, errNoMatch
	for _, tab := range tabs {
		frames, _, err := tab.Frames(ctx)
		if err != nil {
			absent = err
		}
		for _, count := range browser.CallAll[int](ctx, frames, script, "count", op.selector) {
			switch err := count.Err; {
			case errors.As(err, new(browser.ScriptError)):
				return nil, err
			case err != nil:
				absent = err
			case count.Value > 0:
				home, total = count.Frame, total+count.Value
			}
		}
	}
	switch {
	case total > 1:
		return nil, fmt.Errorf("more than one element matched the query terms (%d)", total)
	case total == 0:
		return nil, cmp.Or(ctx.Err(), absent)
	}
	return home, nil
}

// answer is what the script's perform method gives.
type answer struct {
	Unsupported bool       `json:"unsupported"`
	Missing     bool       `json:"missing"`
	Text        string     `json:"text"`
	Rows        [][]string `json:"rows"`
	Warning     string     `json:"warning"`
	// Masked says that the element is a password field.
	Masked bool `json:"masked"`
}

func (a answer) value() expr.Value {
	switch {
	case a.Masked:
		return expr.PasswordOf(a.Text)
	case a.Rows == nil:
		return expr.TextOf(a.Text)
	}
	table := &expr.Table{}
	for _, cells := range a.Rows {
		for len(table.Fields) < len(cells) {
			table.Fields = append(table.Fields, expr.Field{Name: fmt.Sprint("Column", len(table.Fields)+1), Type: expr.Text})
		}
	}
	for _, cells := range a.Rows {
		row := table.AddRow()
		for i, cell := range cells {
			row[i] = expr.TextOf(cell)
		}
	}
	return expr.TableOf(table)
}

func (f *frame) onElement(ctx context.Context, op *operation) (none expr.Value, err error) {
	var written expr.Value
	if f.stage.Type == model.Write {
		if written, err = f.evaluate(op.Expression, expr.Text); err != nil {
			return none, err
		}
		op.Action, op.arguments["text"] = cmp.Or(op.Action, "WebWrite"), written.Encode()
	}
	var home *browser.Frame
	// Only the search is repeated, never the step.
	_, _ = poll(ctx, graceLimit, func() (bool, error) { // its outcome is in err
		home, err = f.desktop.locate(ctx, op)
		return !errors.Is(err, browser.ErrUnreachable), nil
	})
	if err != nil {
		return none, err
	}
	reply, err := f.ask(ctx, home, op)
	if written.Type() == expr.Password && !reply.Masked {
		f.desktop.secretShown = true
		f.warn("a password was written to " + op.element.Name + ", which shows it, so no later screenshot was taken")
	}
	return reply.value(), err
}

// ask has the page perform an operation on its element.
func (f *frame) ask(ctx context.Context, home *browser.Frame, op *operation) (reply answer, err error) {
	switch err := home.Call(ctx, script, "perform", &reply, op.selector, op.Action, op.arguments); {
	case err != nil:
		return reply, err
	case reply.Unsupported:
		return reply, unsupported("the step %s", op.Action)
	case reply.Missing:
		return reply, errNoMatch
	case reply.Warning != "":
		f.warn(fmt.Sprintf("%s (%s): %s", op.element.Name, f.selector, reply.Warning))
	}
	return reply, nil
}
