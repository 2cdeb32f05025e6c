package login

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/shared/gate"
)

var (
	//go:embed words.js
	wordsScript string
	//go:embed purpose.js
	purposeScript string
	//go:embed form.js
	fieldsScript string

	// formScript runs in the isolated world, where the page can neither see it nor change what it calls.
	formScript = "function (method, ...args) {\n" + wordsScript + purposeScript + fieldsScript + "}"
)

// A field is an input in one document. It cannot come to mean another.
type field struct {
	Ref string
	// Name is its label and its name in the markup.
	Name string
	// X and Y are its centre in its frame.
	X, Y  float64
	Empty bool

	frame *page.Frame
}

func (f field) call(ctx context.Context, method string, result any, args ...any) error {
	return f.frame.Eval(ctx, formScript, result, append([]any{method, f.Ref}, args...)...)
}

// A form is the fields of one frame that may be filled.
type form struct {
	Username, Password *field
	// Code is one field, or a box for each character.
	Code []*field
}

// lead returns the field that says most about the form, and how much. The form is empty at 0.
func (f form) lead() (*field, int) {
	switch {
	case f.Password != nil:
		return f.Password, 3
	case len(f.Code) > 0:
		return f.Code[0], 2
	case f.Username != nil:
		return f.Username, 1
	}
	return nil, 0
}

// A view is what the page offers at one moment.
type view struct {
	form
	// objection is why a field that is there may not be filled.
	objection error
	// misplaced means that the page asks for the password in a frame that may not have it.
	misplaced bool
	// loading means that the page shows only that it is waiting for something.
	loading bool
}

// look finds the best form among the frames that the item may be filled into.
func (a *attempt) look(ctx context.Context) (view, error) {
	var v view
	chosen, err := a.choose(ctx, &v, "password_selector", a.PasswordSelector)
	if err != nil {
		return v, err
	}
	usernameSelector := a.UsernameSelector
	if a.SkipUsername {
		usernameSelector = ""
	}
	username, err := a.choose(ctx, &v, "username_selector", usernameSelector)
	if err != nil {
		return v, err
	}
	frames, err := a.page.Frames(ctx)
	if err != nil {
		return v, err
	}
	for _, frame := range frames {
		if err := a.survey(ctx, &v, frame, chosen, username); err != nil && !errors.Is(err, page.ErrStale) {
			return v, err
		}
	}
	if usernameSelector != "" {
		v.Username = username
	}
	return v, nil
}

// refIn is the ref of a field that is in a frame, or else empty.
func (f *field) refIn(frame *page.Frame) string {
	if f == nil || f.frame != frame {
		return ""
	}
	return f.Ref
}

// survey adds a frame's form to v. Password and username are the caller's choices, if any.
func (a *attempt) survey(ctx context.Context, v *view, frame *page.Frame, password, username *field) error {
	var found struct {
		form
		// Obstacle is why the password field cannot be typed into, and Refused
		// the kind of form that is there in place of a login.
		Obstacle, Refused string
		Loading           bool
	}
	if err := frame.Eval(ctx, formScript, &found, "survey", a.PasswordSelector != "", password.refIn(frame), username.refIn(frame)); err != nil {
		return err
	}
	v.loading = v.loading || found.Loading && frame.Parent == nil
	for _, f := range append(found.Code, found.Username, found.Password) {
		if f != nil {
			f.frame = frame
		}
	}
	lead, rank := found.lead()
	if lead == nil && found.Obstacle == "" && found.Refused == "" {
		return nil
	}
	if err := a.permits(frame); err != nil {
		v.misplaced = v.misplaced || found.Password != nil && frame.Visible
		v.objection = cmp.Or(v.objection, err)
		return nil
	}
	if found.Obstacle != "" {
		v.objection = cmp.Or(v.objection, refuseField("the password field", found.Obstacle))
	}
	if found.Refused != "" && !found.Loading {
		v.objection = cmp.Or(v.objection, refuseForm(found.Refused))
	}
	if _, bestRank := v.lead(); rank <= bestRank {
		return nil
	}
	obstacle, err := frameObstacle(ctx, *lead)
	if err == nil && obstacle == "" {
		v.form = found.form
	} else if err == nil {
		v.objection = cmp.Or(v.objection, refuseField("the form's frame", obstacle))
	}
	return err
}

// choose returns the first match of a caller's selector that may be filled. It
// leaves its objection to the others in v.
func (a *attempt) choose(ctx context.Context, v *view, argument, selector string) (*field, error) {
	if selector == "" {
		return nil, nil
	}
	matches, err := a.page.Find(ctx, selector)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", argument, err)
	}
	for _, match := range matches {
		f, err := a.inspect(ctx, match, argument)
		switch {
		case err == nil:
			return f, nil
		case errors.Is(err, gate.ErrRefused):
			v.objection = cmp.Or(v.objection, err)
		case !errors.Is(err, page.ErrStale):
			return nil, err
		}
	}
	return nil, nil
}

func (a *attempt) inspect(ctx context.Context, match *page.Element, argument string) (*field, error) {
	if err := a.permits(match.Frame); err != nil {
		return nil, err
	}
	seen := struct {
		Field       field
		Obstacle    string
		ForPassword bool
	}{Field: field{Ref: match.Ref, frame: match.Frame}}
	err := seen.Field.call(ctx, "inspect", &seen)
	if err == nil && seen.Obstacle == "" {
		seen.Obstacle, err = frameObstacle(ctx, seen.Field)
	}
	switch {
	case err != nil:
		return nil, err
	case seen.Obstacle != "":
		return nil, refuseField("the field of "+argument, seen.Obstacle)
	case argument == "password_selector" && a.guard.strict && !seen.ForPassword:
		return nil, refuseStrictly("a password goes only into a password field", "correct password_selector")
	}
	return &seen.Field, nil
}

// permits judges a frame by its true origin. Its address adds the path, except
// in a sandboxed frame, or a blank one that has inherited its origin.
func (a *attempt) permits(frame *page.Frame) error {
	if strings.HasPrefix(frame.URL, frame.Origin+"/") {
		return a.item.Permits(frame.URL)
	}
	return a.item.Permits(frame.Origin)
}

// frameObstacle says why the frames around a field hide it, or is empty.
func frameObstacle(ctx context.Context, f field) (string, error) {
	for f.frame.Parent != nil {
		outer := field{Ref: f.frame.Owner(), frame: f.frame.Parent}
		var seen struct {
			X, Y     float64
			Obstacle string
		}
		if err := outer.call(ctx, "lookThrough", &seen, f.X, f.Y); err != nil || seen.Obstacle != "" {
			return seen.Obstacle, err
		}
		outer.X, outer.Y = seen.X, seen.Y
		f = outer
	}
	return "", nil
}

func refuseField(which, obstacle string) error {
	return fmt.Errorf("%w: %s %s, and only a field that a person could type into is filled; bring it into view, then call again", gate.ErrRefused, which, obstacle)
}

func refuseForm(kind string) error {
	return fmt.Errorf("%w: the page has %s and no login form; open the login page, or, to fill this form all the same, name its fields with username_selector and password_selector", gate.ErrRefused, kind)
}
