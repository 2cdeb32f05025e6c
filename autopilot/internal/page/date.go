package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-rod/rod/lib/input"
)

// maxTurns is how many months a calendar is turned before a shorter way is tried.
const maxTurns = 24

// calendarStep is what to click next in a calendar: the day, if it is no months away.
type calendarStep struct {
	Ref        string
	MonthsAway int
	// YearField is the ref of a list or field that turns the calendar to a distant year at once.
	YearField string
	// TurnsYear means that the button turns a whole year.
	TurnsYear bool
}

// fillDate sets a date picker that a page draws itself, and closes a calendar
// that would go on covering the next fields.
func (p *Page) fillDate(ctx context.Context, t *tab, e *Element, text string) error {
	if err := p.enterDate(ctx, t, e, text); err != nil {
		return err
	}
	closed, err := poll(ctx, openLimit, func() (bool, error) {
		var open bool
		err := e.Frame.call(ctx, "calendarIsInTheWay", &open, e.Ref)
		return !open, err
	})
	if closed || err != nil {
		return unlessGone(err)
	}
	if err = e.Frame.call(ctx, "focus", nil, e.Ref); err == nil {
		err = p.pressIn(ctx, t, e.Frame, "Escape")
	}
	var mismatch *struct{ Holds string }
	if err == nil {
		err = e.Frame.call(ctx, "dateMismatch", &mismatch, e.Ref, text)
	}
	if mismatch != nil {
		return refusal(fmt.Sprintf("the page dropped the date when its calendar closed, and the field holds %q", p.shorten(mismatch.Holds, 100)))
	}
	return unlessGone(err)
}

// enterDate types a date, and ends the entry by leaving the field or else with
// Enter. An ISO date that cannot be typed is picked from the calendar.
func (p *Page) enterDate(ctx context.Context, t *tab, e *Element, text string) error {
	var plan struct {
		Typed, Before                string
		ReadOnly, IsISO, KnownFormat bool
	}
	if err := e.Frame.call(ctx, "planDate", &plan, e.Ref, text); err != nil {
		return err
	}
	var mismatch *struct{ Holds string }
	kept := func() (bool, error) {
		err := p.leaveField(ctx, t, e.Frame)
		if err == nil {
			err = e.Frame.call(ctx, "dateMismatch", &mismatch, e.Ref, text)
		}
		return mismatch == nil, err
	}
	for _, withEnter := range []bool{false, true} {
		if plan.ReadOnly {
			break
		}
		if err := p.edit(ctx, t, e, "prepareDate", plan.Typed, replacing(plan.Typed)); err != nil {
			return err
		}
		// A calendar that has not turned to the date has not understood it.
		if plan.IsISO && !plan.KnownFormat {
			var step *calendarStep
			if err := e.Frame.call(ctx, "calendarStep", &step, e.Ref, text); err != nil {
				return err
			}
			if step != nil && step.MonthsAway != 0 {
				break
			}
		}
		if withEnter {
			if err := p.endEntry(ctx, t, e); err != nil {
				return err
			}
		}
		if ok, err := kept(); ok || err != nil {
			return unlessGone(err)
		}
	}
	if !plan.IsISO {
		return p.dateNotTaken(mismatch.Holds)
	}
	failure := p.pickDate(ctx, t, e, text, !plan.ReadOnly)
	if failure == nil {
		if ok, err := kept(); ok || err != nil {
			return unlessGone(err)
		}
		failure = p.dateNotTaken(mismatch.Holds)
	}
	if _, refused := errors.AsType[refusal](failure); !refused || plan.ReadOnly {
		return failure
	}
	// What was typed on the way must not stay as the date.
	err := p.edit(ctx, t, e, "prepareDate", plan.Before, replacing(plan.Before))
	if err == nil {
		err = p.leaveField(ctx, t, e.Frame)
	}
	return cmp.Or(unlessGone(err), failure)
}

func (p *Page) dateNotTaken(held string) error {
	return refusal(fmt.Sprintf("the page did not take the date, and made it %q; give it as 2031-12-24, or as the field shows dates", p.shorten(held, 100)))
}

// pickDate turns a field's calendar to a date, and clicks the day. It does nothing if no calendar opens.
func (p *Page) pickDate(ctx context.Context, t *tab, e *Element, date string, typable bool) error {
	var step *calendarStep
	isOpen := func() (bool, error) {
		step = nil
		err := e.Frame.call(ctx, "calendarStep", &step, e.Ref, date)
		return step != nil, err
	}
	var button string
	if err := e.Frame.call(ctx, "calendarButton", &button, e.Ref); err != nil {
		return err
	}
	open, err := isOpen()
	for _, opener := range []string{e.Ref, button} {
		if open || err != nil || opener == "" {
			break
		}
		if err = p.clickRef(ctx, t, opener); err == nil {
			open, err = poll(ctx, openLimit, isOpen)
		}
	}
	year := strings.TrimSpace(date)[:4]
	if open && err == nil && step.YearField != "" {
		if err = p.setYear(ctx, t, &Element{Ref: step.YearField, Frame: e.Frame}, year); err == nil {
			open, err = isOpen()
		}
	}
	// The first of January reads the same in either order, and a calendar follows what is typed.
	for _, newYear := range []string{"01/01/", "01.01.", "01-01-"} {
		if !open || err != nil || !typable || step.TurnsYear || max(step.MonthsAway, -step.MonthsAway) <= maxTurns {
			break
		}
		if err = p.retype(ctx, t, e, newYear+year); err == nil {
			open, err = isOpen()
		}
	}
	for open && err == nil {
		if step.Ref == "" {
			return refusal("its calendar has no button that turns to that month")
		}
		away := step.MonthsAway
		if away == 0 {
			return p.clickRef(ctx, t, step.Ref)
		}
		if err := p.turnCalendar(ctx, t, &Element{Ref: step.Ref, Frame: e.Frame}); err != nil {
			return err
		}
		open, err = poll(ctx, confirmLimit, func() (bool, error) {
			open, err := isOpen()
			return open && max(step.MonthsAway, -step.MonthsAway) < max(away, -away), err
		})
		if !open && err == nil {
			return refusal("its calendar does not turn to that month")
		}
	}
	return err
}

// turnCalendar clicks a calendar's button with no wait for the page's timers, since
// it may take hundreds of clicks and the caller sees the effect of each.
func (p *Page) turnCalendar(ctx context.Context, t *tab, button *Element) error {
	at, err := p.aim(ctx, t, button, true)
	if _, ok := errors.AsType[obstacle](err); ok {
		return p.clickRef(ctx, t, button.Ref)
	}
	if err != nil {
		return err
	}
	return p.perform(ctx, t, button.Frame, 0, func() error { return p.input(ctx, t, clickEvents(at.X, at.Y, "", heldKeys{})...) })
}

func (p *Page) setYear(ctx context.Context, t *tab, field *Element, year string) error {
	var kind string
	if err := field.Frame.call(ctx, "fieldKind", &kind, field.Ref); err != nil {
		return err
	}
	if kind == "list" {
		return p.edit(ctx, t, field, "prepareSelect", []string{year}, keyStroke(input.ArrowDown))
	}
	return p.retype(ctx, t, field, year)
}

// retype replaces the text of a picker's field key by key, since some listen only for keys.
func (p *Page) retype(ctx context.Context, t *tab, field *Element, text string) error {
	return p.editBy(ctx, t, field, "prepareDate", text, func(readiness) error { return p.typeKeys(ctx, t, text) })
}

// fillSegments types into a date field that has a spin button for each part. The
// year goes first and the day last, since they decide which days there are.
func (p *Page) fillSegments(ctx context.Context, t *tab, e *Element, text string) error {
	var segments []struct{ Ref, Text string }
	if err := e.Frame.call(ctx, "planSegments", &segments, e.Ref, text); err != nil {
		return err
	}
	if err := p.clickRef(ctx, t, segments[0].Ref); err != nil {
		return err
	}
	// As one action, or the page's complaints about half a date would be reported.
	err := p.perform(ctx, t, e.Frame, 0, func() error {
		for _, segment := range segments {
			err := e.Frame.call(ctx, "focusSegment", nil, segment.Ref)
			if err == nil && segment.Text == "" {
				err = p.input(ctx, t, keyStroke(input.Delete)...)
			}
			if err == nil {
				err = p.typeKeys(ctx, t, segment.Text)
			}
			if err != nil {
				return err
			}
		}
		return e.Frame.call(ctx, "leaveField", nil)
	})
	if err != nil {
		return err
	}
	for _, segment := range segments {
		var mismatch *struct{ Holds string }
		if err := e.Frame.call(ctx, "segmentMismatch", &mismatch, segment.Ref, segment.Text); err != nil {
			return unlessGone(err)
		}
		if mismatch != nil {
			return refusal(fmt.Sprintf("the page did not take %.20q, and that part holds %q", segment.Text, p.shorten(mismatch.Holds, 100)))
		}
	}
	return nil
}
