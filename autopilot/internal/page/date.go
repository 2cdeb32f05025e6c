package page

import (
	"context"
	"fmt"
)

// calendarStep is what to click next in a calendar: the day, if it is no months away.
type calendarStep struct {
	Ref        string
	MonthsAway int
}

// fillDate sets a date picker that a page draws itself. It types the date, and
// ends the entry by leaving the field or else with Enter. An ISO date that
// cannot be typed is picked from the calendar.
func (p *Page) fillDate(ctx context.Context, t *tab, e *Element, text string) error {
	var plan struct {
		Typed                        string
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
	if plan.IsISO {
		if err := p.pickDate(ctx, t, e, text); err != nil {
			return err
		}
		if ok, err := kept(); ok || err != nil {
			return unlessGone(err)
		}
	}
	return refusal(fmt.Sprintf("the page did not take the date, and the field holds %q; give it as 2031-12-24, or as the field shows dates", p.shorten(mismatch.Holds, 100)))
}

// pickDate turns a field's calendar to a date, and clicks the day. It does nothing if no calendar opens.
func (p *Page) pickDate(ctx context.Context, t *tab, e *Element, date string) error {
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
	for open && err == nil {
		if step.Ref == "" {
			return refusal("its calendar has no button that turns to that month")
		}
		away := step.MonthsAway
		if err := p.clickRef(ctx, t, step.Ref); err != nil || away == 0 {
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
