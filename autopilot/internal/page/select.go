package page

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/input"
)

const (
	// A list has openLimit to answer each way of opening or closing it, and
	// searchLimit to show what was searched for. A choice has confirmLimit to show.
	openLimit    = 500 * time.Millisecond
	searchLimit  = 2 * time.Second
	confirmLimit = 1500 * time.Millisecond
	// maxAttempts bounds the repeats of a step under which a list was drawn anew.
	maxAttempts = 4
)

// ErrListLeftOpen marks a failure to choose after which the list could not be closed.
var ErrListLeftOpen = errors.New("the list is still open")

// Select chooses the options with the given labels or values, and no others.
// It fails unless each is matched whole, or if the list then shows something else.
func (p *Page) Select(ctx context.Context, target string, values ...string) (*Element, error) {
	if len(values) == 0 {
		return nil, errors.New("give the value or label of an option")
	}
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "select", func(e *Element) error { return p.choose(ctx, t, e, values) })
	})
}

func (p *Page) choose(ctx context.Context, t *tab, e *Element, values []string) error {
	var list struct{ Kind, Ref, Text string }
	if err := e.Frame.call(ctx, "listKind", &list, e.Ref, values); err != nil {
		return err
	}
	switch {
	case list.Kind == "native":
		return p.chooseNative(ctx, t, &Element{Ref: list.Ref, Frame: e.Frame}, values)
	case list.Kind == "datalist":
		return p.fillText(ctx, t, e, list.Text)
	case list.Kind == "cell":
		return p.editCell(ctx, t, e, func(field *Element) error { return p.choose(ctx, t, field, values) })
	case list.Kind == "radio" && len(values) > 1:
		return refusal("it takes one value")
	case list.Kind == "radio":
		return p.tick(ctx, t, e, values[0])
	}
	return p.chooseInWidget(ctx, t, e.Frame, list.Ref, values)
}

func (p *Page) chooseInWidget(ctx context.Context, t *tab, f *Frame, ref string, values []string) error {
	if _, err := f.prepare(ctx, "beginChoice", ref, values); err != nil {
		return err
	}
	w := &widget{page: p, tab: t, frame: f, values: values}
	return w.choose(ctx)
}

func (p *Page) chooseNative(ctx context.Context, t *tab, e *Element, values []string) error {
	if err := p.edit(ctx, t, e, "prepareSelect", values, keyStroke(input.ArrowDown)); err != nil {
		return err
	}
	var list struct {
		Kept, Reset   bool
		Holds, Widget string
		Labels        []string
	}
	err := e.Frame.call(ctx, "checkChoice", &list, e.Ref)
	if err == nil && list.Widget != "" {
		if err := p.chooseInWidget(ctx, t, e.Frame, list.Widget, list.Labels); err != nil {
			return err
		}
		err = e.Frame.call(ctx, "checkChoice", &list, e.Ref)
	}
	holds := p.shorten(list.Holds, 200)
	switch {
	case err != nil:
		return unlessGone(err)
	case list.Kept:
		return nil
	case list.Reset:
		p.Note(Notice, fmt.Sprintf("The page then set the list back to %q.", holds))
		return nil
	}
	return refusal(fmt.Sprintf("the page did not keep the choice; the list holds %q", holds))
}

// unlessGone takes a page that has moved on, or opened a dialog, as having taken what it was given.
func unlessGone(err error) error {
	if errors.Is(err, ErrStale) {
		return nil
	}
	return unlessInterrupted(err)
}

// poll calls check until it reports true or a limit has passed, and returns its last answer.
func poll(ctx context.Context, limit time.Duration, check func() (bool, error)) (bool, error) {
	for started := time.Now(); ; {
		met, err := check()
		if met || err != nil || time.Since(started) > limit || outOfTime(ctx) {
			return met, err
		}
		if err := pause(ctx, started); err != nil {
			return false, err
		}
	}
}

// clickRef clicks a part of a widget. What is in its way is final, since the
// whole action must not start again.
func (p *Page) clickRef(ctx context.Context, t *tab, ref string) error {
	_, err := p.click(ctx, t, ref, "point", "")
	if reason, ok := errors.AsType[obstacle](err); ok {
		return refusal("a part of it " + reason)
	}
	return err
}

func (p *Page) pressIn(ctx context.Context, t *tab, f *Frame, chord string) error {
	events, err := chordEvents(chord)
	if err == nil {
		err = f.call(ctx, "prepareKeys", nil)
	}
	if err != nil {
		return err
	}
	return p.perform(ctx, t, f, 0, func() error { return p.input(ctx, t, events...) })
}
