package page

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// maxSliderKeys bounds the key presses that move a slider.
const maxSliderKeys = 1000

// Entry is the way in which [Page.Set] gave a field its value.
type Entry int

// The kinds of [Entry].
const (
	// Filled is as by [Page.Fill], and Selected as by [Page.Select].
	Filled Entry = iota
	Selected
	// NeedsFile means that nothing was done: the field is for [Page.Attach].
	NeedsFile
)

// ShortName is the element's name, masked and clipped for a reply.
func (e *Element) ShortName() string { return e.Frame.page.shorten(e.Name, 80) }

// Fill gives a field of any kind a value: text, true or false for a tick, the
// label of a radio button or an option, or a date. If the page makes something
// else of a plain field's text, an event says what.
func (p *Page) Fill(ctx context.Context, target, text string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "fill", func(e *Element) error { return p.fill(ctx, t, e, text) })
	})
}

// Set is [Page.Fill], except that in a field that suggests options as one types it
// chooses among those, and that it takes several values for a multiple list.
func (p *Page) Set(ctx context.Context, target string, values ...string) (field *Element, entry Entry, err error) {
	field, err = ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "fill", func(e *Element) (err error) {
			entry, err = p.set(ctx, t, e, values)
			return err
		})
	})
	return field, entry, err
}

func (p *Page) set(ctx context.Context, t *tab, e *Element, values []string) (Entry, error) {
	var kind string
	if err := e.Frame.call(ctx, "fieldKind", &kind, e.Ref); err != nil {
		return Filled, err
	}
	switch {
	case kind == "file":
		return NeedsFile, nil
	case kind == "list" || len(values) > 1:
		return Selected, p.choose(ctx, t, e, values)
	case kind == "suggestions" && values[0] != "":
		if err := p.choose(ctx, t, e, values); !errors.Is(err, errNoOptions) {
			return Selected, err
		}
	}
	return Filled, p.fillAs(ctx, t, e, kind, values[0])
}

func (p *Page) fill(ctx context.Context, t *tab, e *Element, text string) error {
	var kind string
	if err := e.Frame.call(ctx, "fieldKind", &kind, e.Ref); err != nil {
		return err
	}
	return p.fillAs(ctx, t, e, kind, text)
}

func (p *Page) fillAs(ctx context.Context, t *tab, e *Element, kind, text string) error {
	switch kind {
	case "frame":
		return p.fillFrame(ctx, t, e, text)
	case "editor":
		return p.fillEditor(ctx, t, e, text)
	case "tick":
		return p.tick(ctx, t, e, text)
	case "date":
		return p.fillDate(ctx, t, e, text)
	case "segments":
		return p.fillSegments(ctx, t, e, text)
	case "number":
		return p.fillNumber(ctx, t, e, text)
	case "list":
		return p.choose(ctx, t, e, []string{text})
	case "slider":
		return p.slide(ctx, t, e, text)
	case "cell":
		return p.editCell(ctx, t, e, func(field *Element) error { return p.fill(ctx, t, field, text) })
	}
	return p.fillText(ctx, t, e, text)
}

func (p *Page) fillText(ctx context.Context, t *tab, e *Element, text string) error {
	if e.Password {
		p.update(func() { p.concealed = true })
	}
	return p.edit(ctx, t, e, "prepareFill", text, replacing(text))
}

// fillNumber types key by key into a number field that takes text in no other way.
func (p *Page) fillNumber(ctx context.Context, t *tab, e *Element, text string) error {
	return p.editBy(ctx, t, e, "prepareFill", text, func(readiness) error {
		if err := p.input(ctx, t, replacing(text)...); err != nil {
			return err
		}
		var ignored bool
		if err := e.Frame.call(ctx, "ignoredText", &ignored); err != nil || !ignored {
			return err
		}
		return p.typeKeys(ctx, t, strings.Join(strings.Fields(text), ""))
	})
}

// replacing gives the events that put a text in place of the selection.
func replacing(text string) []proto.Request {
	if text == "" {
		return keyStroke(input.Delete)
	}
	return []proto.Request{proto.InputInsertText{Text: text}}
}

func selectAll() []proto.Request {
	events, _ := chordEvents("ControlOrMeta+A") // a chord that exists
	return events
}

// reachFrame fails if something covers the frame that an element is in.
func (e *Element) reachFrame(ctx context.Context) error {
	if e.Frame.Parent == nil {
		return nil
	}
	at, unseen := e.Frame.prepare(ctx, "pointOn", e.Ref)
	if unseen != nil {
		return nil //nolint:nilerr // the caller's own look at the element says why
	}
	_, err := e.Frame.toWindow(ctx, at)
	return err
}

// edit has the script get a field ready, and then sends the input, if any is needed.
func (p *Page) edit(ctx context.Context, t *tab, e *Element, method string, value any, events []proto.Request) error {
	return p.editBy(ctx, t, e, method, value, func(ready readiness) error {
		if ready.Editor {
			events = append(selectAll(), events...)
		}
		return p.input(ctx, t, events...)
	})
}

// editBy is edit with a function that sends the input.
func (p *Page) editBy(ctx context.Context, t *tab, e *Element, method string, value any, send func(readiness) error) error {
	if err := e.reachFrame(ctx); err != nil {
		return err
	}
	var unready error
	err := p.perform(ctx, t, e.Frame, 0, func() error {
		ready, err := e.Frame.prepare(ctx, method, e.Ref, value)
		if errors.Is(err, ErrStale) {
			unready = err
		}
		if err != nil || ready.Done {
			return err
		}
		return send(ready)
	})
	return errors.Join(unready, err)
}

func (p *Page) fillFrame(ctx context.Context, t *tab, e *Element, text string) error {
	child, err := e.Frame.child(ctx, e.Ref)
	if err != nil {
		return err
	}
	var editor *Element
	if err := child.call(ctx, "editableBody", &editor); err != nil {
		return err
	}
	child.own(editor)
	return p.fill(ctx, t, editor, text)
}

// tick brings a check box, a switch or a group of radio buttons to a state.
func (p *Page) tick(ctx context.Context, t *tab, e *Element, value string) error {
	var want struct {
		Ref string
		On  bool
	}
	if err := e.Frame.call(ctx, "tickFor", &want, e.Ref, value); err != nil {
		return err
	}
	var state *bool // nil is mixed
	isSet := func() (bool, error) {
		err := e.Frame.call(ctx, "isTicked", &state, want.Ref)
		return state != nil && *state == want.On, err
	}
	if set, err := isSet(); set || err != nil {
		return err
	}
	clicks := 1
	if state == nil {
		clicks = 2
	}
	for range clicks {
		if err := p.clickRef(ctx, t, want.Ref); err != nil {
			return err
		}
		if set, err := poll(ctx, confirmLimit, isSet); set || err != nil {
			return unlessGone(err)
		}
	}
	return refusal("it was clicked, but the page did not keep the change")
}

// slide moves a slider that a page draws itself, with the arrow keys.
func (p *Page) slide(ctx context.Context, t *tab, e *Element, text string) error {
	want, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return refusal("it is a slider; give a number")
	}
	now, gap := 0.0, math.Inf(1)
	for range maxSliderKeys {
		if err := e.Frame.call(ctx, "sliderValue", &now, e.Ref); err != nil || now == want {
			return err
		}
		if math.Abs(want-now) >= gap {
			break
		}
		gap = math.Abs(want - now)
		key := "ArrowRight"
		if want < now {
			key = "ArrowLeft"
		}
		if err := p.pressIn(ctx, t, e.Frame, key); err != nil {
			return err
		}
	}
	return refusal(fmt.Sprintf("it does not stop at %g, and now holds %g", want, now))
}

// editCell opens the editor of a grid's cell, has set give it a value, and ends the edit.
func (p *Page) editCell(ctx context.Context, t *tab, cell *Element, set func(field *Element) error) error {
	var field *Element
	isEditing := func() (bool, error) {
		field = nil
		err := cell.Frame.call(ctx, "cellEditor", &field, cell.Ref)
		cell.Frame.own(field)
		return field != nil, err
	}
	alwaysEditing, err := isEditing()
	if err != nil {
		return err
	}
	if alwaysEditing {
		return set(field)
	}
	if err := cell.Frame.call(ctx, "beginCellEdit", nil, cell.Ref); err != nil {
		return err
	}
	if _, err := p.click(ctx, t, cell.Ref, "point", "double"); err != nil {
		return err
	}
	editing, err := poll(ctx, confirmLimit, isEditing)
	if err != nil {
		return err
	}
	if !editing {
		return refusal("a double click opened no editor in it")
	}
	failure := set(field)
	if editing, err := isEditing(); !editing || err != nil {
		return errors.Join(failure, unlessGone(err))
	}
	if failure != nil {
		return errors.Join(failure, p.pressIn(ctx, t, cell.Frame, "Escape"))
	}
	return unlessGone(p.endEntry(ctx, t, field))
}

// endEntry presses Enter in a field, and keeps that from sending its form.
func (p *Page) endEntry(ctx context.Context, t *tab, field *Element) error {
	if err := field.Frame.call(ctx, "focus", nil, field.Ref); err != nil {
		return err
	}
	if err := field.Frame.call(ctx, "holdSubmit", nil); err != nil {
		return err
	}
	return p.pressIn(ctx, t, field.Frame, "Enter")
}
