package rehearsal

import (
	"cmp"
	"context"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/desktop"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// wait returns the first of a Wait stage's choices to hold, or noChoice.
func (f *frame) wait(ctx context.Context) (int, error) {
	timeout, err := f.seconds(f.stage.Timeout)
	if err != nil {
		return noChoice, err
	}
	if len(f.stage.Choices) == 0 {
		return noChoice, f.sleep(ctx, timeout)
	}
	answer, err := f.answerApplicationStage()
	switch {
	case err != nil:
		return noChoice, err
	case answer == nil:
		f.progress()
		return f.watch(ctx, timeout)
	case answer.Exception != nil:
		return noChoice, answer.Exception
	case answer.Choice == TimedOut:
		return noChoice, f.sleep(ctx, timeout)
	}
	return answer.Choice, nil
}

// watch tests the choices on the desktop.
func (f *frame) watch(ctx context.Context, timeout time.Duration) (int, error) {
	chosen := noChoice
	deadline := time.Now().Add(timeout)
	err := f.poll(ctx, timeout, func() (bool, error) {
		// A page that is fetching its next document answers nothing until it has it.
		probe, cancel := context.WithTimeout(ctx, max(time.Until(deadline), desktop.GraceLimit))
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

// poll tries until done or out of time. With no application open nothing can
// change, so it tries once and sleeps.
func (f *frame) poll(ctx context.Context, timeout time.Duration, try func() (done bool, err error)) error {
	if f.Desktop.Running() {
		defer f.Clock.follow(time.Now())
		_, err := desktop.Poll(ctx, timeout, try)
		return err
	}
	done, err := try()
	if done || err != nil {
		return err
	}
	return f.sleep(ctx, timeout)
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
	actual, known, err := f.Desktop.Observe(ctx, op)
	if err != nil || !known {
		return false, err
	}
	switch comparison := cmp.Or(choice.Comparison, "Equal"); comparison {
	case "Equal", "NotEqual":
		equal := actual.Encode() == expected.Encode() || actual.Type() == expr.Flag && strings.EqualFold(actual.Encode(), expected.Encode())
		return equal == (comparison == "Equal"), nil
	case "Wildcard":
		return desktop.Wildcard(expected.Encode()).MatchString(actual.Encode()), nil
	default:
		return false, unsupported("waiting with the comparison %s", comparison)
	}
}
