// Package desktop performs the application steps of a rehearsal in real browsers.
package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/sendkeys"
)

// Operation is a step or a wait's condition, with its expressions evaluated.
type Operation struct {
	// Action is such as WebClick.
	Action    string
	App       *model.Application
	Element   *model.Element
	Selector  Selector
	Arguments map[string]string
	// Secret says that the text which is written is a password.
	Secret bool
}

// Selector finds an element.
type Selector struct {
	XPath string `json:"xpath,omitempty"`
	CSS   string `json:"css,omitempty"`
}

// UnavailableError says why no browser would start.
type UnavailableError struct{ error }

func (e UnavailableError) Unwrap() error { return e.error }

// Unsupported returns an error that names what a rehearsal cannot do, and wraps
// [errors.ErrUnsupported].
func Unsupported(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf("rehearsal does not support "+format, args...))
}

type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }
func (unsupportedError) Unwrap() error   { return errors.ErrUnsupported }

// Perform does a step, and returns what it read.
func (d *Browsers) Perform(ctx context.Context, op *Operation) (value expr.Value, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	if op.Element == op.App.Root {
		value, err = d.onApplication(ctx, op)
	} else {
		value, err = d.onElement(ctx, op)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return value, fmt.Errorf("the page did not answer within %v", stepLimit)
	}
	return value, err
}

// Observe reads what a wait's condition compares. That is unknown while the page
// is changing, and for an element that is not there.
func (d *Browsers) Observe(ctx context.Context, op *Operation) (actual expr.Value, known bool, err error) {
	if op.Element == op.App.Root {
		actual, err = d.onApplication(ctx, op)
		return actual, err == nil, unlessPassing(err)
	}
	exists := op.Action == "WebCheckExists"
	home, err := d.locate(ctx, op)
	if err == nil {
		var reply answer
		reply, err = d.ask(ctx, home, op)
		actual = reply.value()
	}
	if exists && (err == nil || errors.Is(err, errNoMatch)) {
		return expr.FlagOf(err == nil), true, nil
	}
	return actual, err == nil, unlessPassing(err)
}

// unlessPassing drops an error that a wait sits out.
func unlessPassing(err error) error {
	if errors.Is(err, errNoMatch) || errors.Is(err, browser.ErrUnreachable) {
		return nil
	}
	return err
}

func (d *Browsers) onApplication(ctx context.Context, op *Operation) (none expr.Value, err error) {
	b := d.attached[op.App]
	setting := func(name string) string { return cmp.Or(op.Arguments[name], op.App.Parameter(name)) }
	switch op.Action {
	case "Launch":
		return none, d.launch(ctx, op.App, setting("CommandLineParams"))
	case "AttachApplication":
		return none, d.attach(ctx, op.App, setting("WindowTitle"))
	case "WebIsConnected", "IsConnected":
		return expr.FlagOf(b != nil), nil
	case "WebCloseApplication", "WebDetachApplication", "WebNavigateApplication", "WebGetDocumentURL", "SendKeys":
		if b == nil {
			return none, errNotConnected
		}
	default:
		return none, Unsupported("the step %s", op.Action)
	}
	switch op.Action {
	case "WebCloseApplication":
		d.Capture(ctx)
		d.close(b)
		return none, nil
	case "WebDetachApplication":
		delete(d.attached, op.App)
		return none, nil
	}
	tab, err := frontTab(ctx, b)
	if err != nil {
		return none, err
	}
	if op.Action == "WebNavigateApplication" {
		if err := d.checkAddress(op.Arguments["newurl"]); err != nil {
			return none, err
		}
		return none, navigate(ctx, tab, op.Arguments["newurl"])
	}
	if op.Action == "SendKeys" {
		frames, _, err := tab.Frames(ctx)
		if err != nil {
			return none, err
		}
		d.secretShown = d.secretShown || op.Secret
		return none, press(ctx, frames[0], op)
	}
	state, err := readState(ctx, tab)
	return expr.TextOf(state.URL), err
}

var errNoMatch = errors.New("no elements match the supplied query terms")

// locate finds the frame that holds the element, in any tab.
func (d *Browsers) locate(ctx context.Context, op *Operation) (*browser.Frame, error) {
	b := d.attached[op.App]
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
		for _, count := range browser.CallAll[int](ctx, frames, script, "count", op.Selector) {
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
		table.AppendText(cells)
	}
	return expr.TableOf(table)
}

func (d *Browsers) onElement(ctx context.Context, op *Operation) (none expr.Value, err error) {
	var home *browser.Frame
	// Only the search is repeated, never the step.
	_, _ = Poll(ctx, GraceLimit, func() (bool, error) { // its outcome is in err
		home, err = d.locate(ctx, op)
		return !errors.Is(err, browser.ErrUnreachable), nil
	})
	if err != nil {
		return none, err
	}
	reply, err := d.ask(ctx, home, op)
	if err == nil && op.Action == "WebSendKeys" {
		err = press(ctx, home, op)
	}
	if op.Secret && !reply.Masked {
		d.secretShown = true
		d.warn("a password was written to " + op.Element.Name + ", which shows it, so no later screenshot was taken")
	}
	return reply.value(), err
}

// press sends a step's keys to the element that has the focus.
func press(ctx context.Context, frame *browser.Frame, op *Operation) error {
	presses, err := sendkeys.Parse(op.Arguments["newtext"])
	if err != nil {
		return fmt.Errorf("read the keys to send: %w", err)
	}
	return frame.Press(ctx, presses)
}

// ask has the page perform an operation on its element.
func (d *Browsers) ask(ctx context.Context, home *browser.Frame, op *Operation) (reply answer, err error) {
	switch err := home.Call(ctx, script, "perform", &reply, op.Selector, op.Action, op.Arguments); {
	case err != nil:
		return reply, err
	case reply.Unsupported:
		return reply, Unsupported("the step %s", op.Action)
	case reply.Missing:
		return reply, errNoMatch
	case reply.Warning != "":
		d.warn(fmt.Sprintf("%s (%s): %s", op.Element.Name, cmp.Or(op.Selector.XPath, op.Selector.CSS), reply.Warning))
	}
	return reply, nil
}
