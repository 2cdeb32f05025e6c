package login

import (
	"context"
	"errors"
	"fmt"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/shared/gate"
)

// fill enters the item into a form, and returns the last field that it filled.
func (a *attempt) fill(ctx context.Context, f form) (last field, err error) {
	if err := a.guard.checkUnscripted(ctx, a.page); err != nil {
		return last, err
	}
	if f.Username != nil {
		last = *f.Username
		if err := a.enter(ctx, last, a.item.Username, a.PasswordMode); err != nil {
			return last, err
		}
		a.done(usernamePart)
		a.result.UsernameField = last.Name
	}
	if f.Password != nil {
		last = *f.Password
		if err := a.enterPassword(ctx, last); err != nil {
			return last, err
		}
		a.done(passwordPart)
		a.result.PasswordField = last.Name
	}
	if len(f.Code) > 0 {
		if last, err = a.enterCode(ctx, f.Code); err != nil {
			return last, err
		}
		a.done(codePart)
		a.result.CodeField = f.Code[0].Name
	}
	return last, nil
}

func (a *attempt) done(part string) {
	if !a.did(part) {
		a.result.FieldsFilled = append(a.result.FieldsFilled, part)
	}
}

func (a *attempt) enterPassword(ctx context.Context, into field) error {
	password, err := a.vault.Password(a.item)
	if err != nil {
		return err
	}
	if err := (&page.Element{Ref: into.Ref, Frame: into.frame}).MarkSecret(ctx); err != nil {
		return err
	}
	if err := a.guard.watch(ctx, into, password); err != nil {
		return err
	}
	return a.enter(ctx, into, password, a.PasswordMode)
}

// enterCode types, because rows of boxes tend to act on keys alone. It returns
// the last field.
func (a *attempt) enterCode(ctx context.Context, fields []*field) (field, error) {
	code, err := a.vault.Code(ctx, a.item)
	if err != nil {
		return field{}, err
	}
	if len(fields) == 1 {
		return *fields[0], a.enter(ctx, *fields[0], code, ByKeystroke)
	}
	if len(fields) != len(code) {
		return field{}, fmt.Errorf("the page has %d boxes for a code, and the codes of %s have %d characters; it may want one from elsewhere", len(fields), a.item, len(code))
	}
	for i := range code {
		err := a.enter(ctx, *fields[i], code[i:i+1], ByKeystroke)
		// Some pages draw the row anew after each character.
		if errors.Is(err, page.ErrStale) {
			if v, lookErr := a.look(ctx); lookErr == nil && len(v.Code) == len(code) {
				fields = v.Code
				err = a.enter(ctx, *fields[i], code[i:i+1], ByKeystroke)
			}
		}
		if err != nil {
			return field{}, fmt.Errorf("box %d of the code: %w", i+1, err)
		}
	}
	return *fields[len(fields)-1], nil
}

func (a *attempt) enter(ctx context.Context, into field, text, mode string) error {
	var value *string
	if mode == ByValue {
		value = &text
	}
	var obstacle string
	if err := into.call(ctx, "enter", &obstacle, value); err != nil {
		return err
	}
	if obstacle != "" {
		return refuseField("the field now", obstacle)
	}
	if mode == ByValue {
		return nil
	}
	// Keys go wherever the focus is, and a page can move it to another frame.
	for _, key := range text {
		var focused bool
		if err := into.call(ctx, "hasFocus", &focused); err != nil {
			return err
		}
		if !focused {
			return fmt.Errorf("%w: the page took the focus from the field, so typing stopped; try password_mode=value", gate.ErrRefused)
		}
		if _, err := a.page.Type(ctx, string(key)); err != nil {
			return err
		}
	}
	return nil
}

// submit sends the form of a field, unless the page has done so by itself, as
// many do on the last digit of a code.
func (a *attempt) submit(ctx context.Context, last field) error {
	var how struct {
		Sent   bool
		Button string
	}
	err := last.call(ctx, "prepareToSend", &how)
	switch {
	case errors.Is(err, page.ErrStale), err == nil && how.Sent:
		err = nil
	case err == nil && how.Button != "":
		_, err = a.page.Click(ctx, how.Button, "")
	case err == nil:
		err = a.page.Press(ctx, "Enter")
	}
	if err != nil {
		return fmt.Errorf("submit the form: %w", err)
	}
	a.result.Submitted = true
	return nil
}

// isGone reports whether the page has moved on from a field.
func (f field) isGone(ctx context.Context) bool {
	var faintness string
	return f.call(ctx, "faintness", &faintness) != nil || faintness != ""
}
