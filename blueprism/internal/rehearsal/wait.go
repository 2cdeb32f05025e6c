package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// wait returns the first of a Wait stage's choices to hold, or noChoice.
func (f *frame) wait(ctx context.Context) (int, error) {
	timeout, err := f.seconds(f.stage.Timeout)
	if err != nil {
		return noChoice, err
	}
	chosen, deadline := noChoice, time.Now().Add(timeout)
	_, err = poll(ctx, timeout, func() (bool, error) {
		// A page that is fetching its next document answers nothing until it has it.
		probe, cancel := context.WithTimeout(ctx, max(time.Until(deadline), graceLimit))
		defer cancel()
		for i, choice := range f.stage.Choices {
			holds, err := f.test(probe, choice)
			if holds {
				chosen = i
			}
			if holds || err != nil && probe.Err() == nil {
				return holds, err
			}
		}
		return false, nil
	})
	if chosen == noChoice && err == nil && len(f.stage.Choices) > 1 {
		// A timeout is put down to the first choice, which is the one hoped for.
		_, err = f.prepare(f.stage.Choices[0].Condition)
	}
	return chosen, err
}

func (f *frame) test(ctx context.Context, choice model.Choice) (bool, error) {
	op, err := f.prepare(choice.Condition)
	if err != nil {
		return false, err
	}
	expected, err := f.evaluate(choice.Expression, expr.Text)
	if err != nil {
		return false, err
	}
	actual, known, err := f.observe(ctx, op)
	if err != nil || !known {
		return false, err
	}
	switch comparison := cmp.Or(choice.Comparison, "Equal"); comparison {
	case "Equal", "NotEqual":
		equal := actual.Encode() == expected.Encode() || actual.Type() == expr.Flag && strings.EqualFold(actual.Encode(), expected.Encode())
		return equal == (comparison == "Equal"), nil
	case "Wildcard":
		return wildcard(expected.Encode()).MatchString(actual.Encode()), nil
	default:
		return false, unsupported("waiting with the comparison %s", comparison)
	}
}

// observe reads what a wait's condition compares. That is unknown while the page
// is changing, and for an element that is not there.
func (f *frame) observe(ctx context.Context, op *operation) (actual expr.Value, known bool, err error) {
	if op.element == op.app.Root {
		actual, err = f.desktop.onApplication(ctx, op)
		return actual, err == nil, unlessPassing(err)
	}
	exists := op.Action == "WebCheckExists"
	home, err := f.desktop.locate(ctx, op)
	if err == nil {
		var reply answer
		reply, err = f.ask(ctx, home, op)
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
