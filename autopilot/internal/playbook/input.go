package playbook

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// setTick clicks a checkbox, radio or switch, unless it is in the step's state already.
func (r *replay) setTick(ctx context.Context, s Step, click func(target string) (*page.Element, error)) error {
	isSet := func(target string) (done bool, err error) {
		found, err := r.page.Find(ctx, target)
		if len(found) > 1 {
			return false, fmt.Errorf("%s matches %d elements; give a narrower target", s.Locator, len(found))
		}
		return len(found) == 1 && found[0].Ticked != nil && *found[0].Ticked == *s.Checked, err
	}
	return r.on(ctx, s, func(target string) (*page.Element, error) {
		if !page.IsRef(target) {
			if err := r.awaitElement(ctx, s.Locator, false); err != nil {
				return nil, err
			}
		}
		if done, err := isSet(target); done || err != nil {
			return nil, err
		}
		box, err := click(target)
		if err != nil {
			return box, err
		}
		var lookErr error
		err = r.within(ctx, min(r.patience, afterScript), "the click did not change it", func() bool {
			var found []*page.Element
			found, lookErr = r.page.Find(ctx, box.Ref)
			// A page may redraw it, or ask for a confirmation first.
			return lookErr != nil || len(found) == 0 || found[0].Ticked == nil || *found[0].Ticked == *s.Checked
		})
		if errors.Is(lookErr, page.ErrDialog) {
			lookErr = nil
		}
		return box, errors.Join(err, lookErr)
	})
}

// typeWithValues types a step's text. A line break or a tab that the step itself has is
// a key, which may send a form or move on. One in a variable's value is only text, and is
// dropped at its end.
func (r *replay) typeWithValues(ctx context.Context, text string) (*page.Element, error) {
	const keys = "\r\n\t"
	template, values := r.current.text(), r.values()
	matches := placeholder.FindAllStringIndex(template, -1)
	if matches == nil || !strings.ContainsAny(text, keys) {
		return r.page.Type(ctx, text)
	}
	var field *page.Element
	from := 0
	for _, m := range append(matches, []int{len(template), len(template)}) {
		value, err := values.fill(template[m[0]:m[1]], plainText)
		if err != nil {
			return field, err
		}
		value = strings.TrimRight(value, keys)
		for _, part := range []struct {
			text   string
			isText bool
		}{{template[from:m[0]], false}, {value, strings.ContainsAny(value, keys)}} {
			switch {
			case part.isText:
				field, err = r.page.InsertText(ctx, part.text)
			case part.text != "":
				field, err = r.page.Type(ctx, part.text)
			}
			if err != nil {
				return field, err
			}
		}
		from = m[1]
	}
	return field, nil
}

// checkTyped fails when a variable's value was typed and no field has it.
func (r *replay) checkTyped(ctx context.Context, s Step, field *page.Element) error {
	isKeys := strings.ContainsAny(r.current.text(), "\r\n\t")
	if !r.hasChecks || s.Unchecked || isKeys || !hasPlaceholder(r.current.text()) {
		return nil
	}
	if field == nil {
		return errors.New("no field had the focus, so the keys went nowhere")
	}
	var kept *string
	const valueIfFocused = `(el) => el === autopilot.focused() && el.localName === "input" ? el.value : null`
	if err := field.Eval(ctx, valueIfFocused, &kept); err != nil || kept == nil {
		return ctx.Err() // the page has moved on with it
	}
	typed := squeeze(s.text())
	if strings.Contains(strings.ToLower(*kept), strings.ToLower(typed)) || page.SameValue(typed, *kept) {
		return nil
	}
	return r.changeError([]page.FieldChange{{Field: field.Name, Typed: typed, Kept: *kept, Secret: field.Password}})
}
