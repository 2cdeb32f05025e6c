// Package login fills a vault's logins into pages. It decides what may be
// filled where, and keeps scripts from reading it back.
package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/vault"
)

// The values of [Request.PasswordMode].
const (
	ByValue     = "value"
	ByKeystroke = "keystroke"
)

// The names in [Result.FieldsFilled].
const (
	usernamePart = "username"
	passwordPart = "password"
	codePart     = "totp"
)

const (
	poll = 40 * time.Millisecond
	// patience is the wait for a step that must come, unless the page's own timeout is shorter.
	patience = 15 * time.Second
	// grace is the wait for what may never come: a form to go, a code to be asked for.
	grace = 3 * time.Second
	// blockedLimit lets a form fade in, or a redirect arrive, before a refusal.
	blockedLimit = 2 * time.Second
)

// Request is the arguments of fill_login.
type Request struct {
	// URL chooses the login, unless VaultItem does. It is not opened.
	URL, VaultItem, Account            string
	UsernameSelector, PasswordSelector string
	PasswordMode                       string
	SkipUsername                       bool
	// Submit sends each step of the login and goes on to the next.
	Submit bool
}

// Result says what was filled. It holds no secret.
type Result struct {
	Filled       bool     `json:"filled"`
	ItemID       string   `json:"item_id"`
	ItemName     string   `json:"item_name"`
	FieldsFilled []string `json:"fields_filled"`
	PasswordMode string   `json:"password_mode"`
	// The fields that were filled, by label and name, and the button that sends them.
	UsernameField string `json:"username_field,omitempty"`
	PasswordField string `json:"password_field,omitempty"`
	CodeField     string `json:"code_field,omitempty"`
	Button        string `json:"button,omitempty"`
	Submitted     bool   `json:"submitted,omitempty"`
	// URL is where submitting led.
	URL string `json:"url,omitempty"`
	// Note says why the login may be incomplete.
	Note string `json:"note,omitempty"`
}

// Filler fills logins.
type Filler struct {
	Vault *vault.Vault
	Guard *Guard
}

// Fill fills the login form on a page that the caller holds, waiting for the
// form to appear. It sends the password at most once.
func (f *Filler) Fill(ctx context.Context, p *page.Page, r Request) (Result, error) {
	r.PasswordMode = cmp.Or(r.PasswordMode, ByValue)
	if r.PasswordMode != ByValue && r.PasswordMode != ByKeystroke {
		return Result{}, fmt.Errorf("password_mode must be %s or %s", ByValue, ByKeystroke)
	}
	if p.URL() == "about:blank" {
		return Result{}, errors.New("no page is open in this profile, and fill_login opens none; navigate to the login page first")
	}
	item, err := f.Vault.Find(ctx, vault.Ref{Item: r.VaultItem, URL: cmp.Or(r.URL, p.URL()), Account: r.Account})
	if err != nil {
		return Result{}, err
	}
	if err := item.Usable(); err != nil {
		return Result{}, err
	}
	a := &attempt{
		Request: r, vault: f.Vault, guard: f.Guard, page: p, item: item,
		result: Result{Filled: true, ItemID: item.ID, ItemName: item.Name, PasswordMode: r.PasswordMode},
	}
	run := a.run
	if a.needsHTTPLogin(ctx) {
		run = a.answerHTTP
	}
	if err := run(ctx); err != nil {
		if len(a.result.FieldsFilled) > 0 {
			err = fmt.Errorf("%w (already filled: %v)", err, a.result.FieldsFilled)
		}
		return Result{}, err
	}
	if a.result.Submitted {
		a.result.URL = p.URL()
	}
	return a.result, nil
}

// An attempt is one login, which only moves forward: username, password, code.
// So a form on the page behind the login is never taken for one of its steps.
type attempt struct {
	Request
	vault  *vault.Vault
	guard  *Guard
	page   *page.Page
	item   vault.Item
	result Result
}

func (a *attempt) did(part string) bool { return slices.Contains(a.result.FieldsFilled, part) }

func (a *attempt) run(ctx context.Context) error {
	for redraws := 0; ; {
		v, err := a.awaitForm(ctx)
		if err != nil {
			return err
		}
		last, err := a.fill(ctx, v.form)
		// Some pages draw their form anew once the username is in.
		if redraws++; errors.Is(err, page.ErrStale) && !a.did(passwordPart) && redraws < 4 {
			continue
		}
		if err != nil {
			return err
		}
		if a.passwordFollows(ctx) {
			continue
		}
		// The reply can do without the name, if the page has moved on by itself.
		_ = last.call(ctx, "buttonName", &a.result.Button)
		if !a.Submit {
			a.noteWhatIsLeft(v)
			return nil
		}
		if err := a.submit(ctx, last); err != nil {
			return err
		}
		if a.did(passwordPart) || a.did(codePart) {
			return a.finish(ctx, last)
		}
	}
}

// passwordFollows reports whether typing the username has opened a password field.
func (a *attempt) passwordFollows(ctx context.Context) bool {
	if a.did(passwordPart) || a.did(codePart) {
		return false
	}
	v, err := a.look(ctx) // the next step meets any error again
	return err == nil && a.wanted(v.form).Password != nil
}

// wanted drops the fields that the item has nothing for, or that are done.
func (a *attempt) wanted(f form) form {
	if !a.item.HasPassword() || a.did(passwordPart) {
		f.Password = nil
	}
	if !a.item.HasTOTP() || a.did(codePart) {
		f.Code = nil
	}
	askedAgain := f.Password != nil && f.Username != nil && f.Username.Empty
	if a.SkipUsername || a.item.Username == "" || len(a.result.FieldsFilled) > 0 && !askedAgain {
		f.Username = nil
	}
	return f
}

// awaitForm waits for a step that has something to fill.
func (a *attempt) awaitForm(ctx context.Context) (view, error) {
	start := time.Now()
	var blockedSince time.Time
	for {
		v, err := a.look(ctx)
		if err != nil {
			return v, err
		}
		blocked, absent := a.whyNot(v)
		switch {
		case blocked == nil && absent == nil:
			v.form = a.wanted(v.form)
			return v, nil
		case blocked == nil:
			blockedSince = time.Time{}
		case blockedSince.IsZero():
			blockedSince = time.Now()
		// After the username, a hidden password field is only waiting for the site.
		case time.Since(blockedSince) >= blockedLimit && (!a.did(usernamePart) || v.misplaced):
			return v, blocked
		}
		if time.Since(start) >= min(patience, a.page.Timeout()) {
			return v, cmp.Or(blocked, absent)
		}
		if err := pause(ctx); err != nil {
			return v, fmt.Errorf("%w: %w", err, cmp.Or(blocked, absent))
		}
	}
}

// whyNot says why a view cannot be filled: something there may not be, or
// something is not there. Both are nil if it can.
func (a *attempt) whyNot(v view) (blocked, absent error) {
	want := a.wanted(v.form)
	switch {
	case v.Password != nil && !a.item.HasPassword():
		return fmt.Errorf("%s has no password; add one with update_login", a.item), nil
	case a.UsernameSelector != "" && !a.SkipUsername && v.Username == nil && !a.did(usernamePart):
		return v.objection, errors.New("username_selector matches no field; check it with snapshot, or leave it out")
	case want.Password != nil:
		return nil, nil
	case v.misplaced:
		return v.objection, nil
	case len(want.Code) > 0:
		return nil, nil
	case len(v.Code) > 0:
		return a.lacksTOTP(), nil
	case a.PasswordSelector != "" && (!a.Submit || want.Username == nil):
		return v.objection, errors.New("password_selector matches no field; check it with snapshot, or pass submit=true if the site asks for the username first")
	case want.Username != nil:
		return nil, nil
	case a.did(usernamePart):
		return v.objection, fmt.Errorf("no password field followed the username on %s; read the page to see what the site said", a.page.URL())
	}
	return v.objection, fmt.Errorf("no login form on %s; navigate to the login page first, or name the fields with username_selector and password_selector", a.page.URL())
}

func (a *attempt) lacksTOTP() error {
	return fmt.Errorf("the page asks for a one-time code, and %s has no TOTP secret; get the code another way and type it", a.item)
}

func (a *attempt) noteWhatIsLeft(v view) {
	if !a.did(passwordPart) && !a.did(codePart) {
		a.result.Note = "no password field can be filled yet; if the site asks for the username first, call again with submit=true"
		if v.objection != nil {
			a.result.Note += " (" + v.objection.Error() + ")"
		}
	}
}

// finish follows a sent form: it gives the one-time code if the site asks for
// it, and notes a login that seems to have stalled.
func (a *attempt) finish(ctx context.Context, sent field) error {
	codeMayFollow := a.item.HasTOTP() && !a.did(codePart)
	wait, afterGone := grace, time.Duration(0)
	if codeMayFollow {
		wait, afterGone = min(patience, a.page.Timeout()), grace
	}
	start := time.Now()
	deadline, gone := start.Add(wait), false
	for {
		if !gone && sent.isGone(ctx) {
			deadline, gone = time.Now().Add(afterGone), true
		}
		v, err := a.look(ctx)
		if err != nil {
			// A dialog, or a popup that closes itself, does not undo the login.
			a.result.Note = "the form was sent, but the page after it could not be read: " + err.Error()
			return ctx.Err()
		}
		if code := a.wanted(v.form).Code; len(code) > 0 {
			last, err := a.fill(ctx, form{Code: code})
			if err == nil {
				err = a.submit(ctx, last)
			}
			if err != nil {
				return err
			}
			return a.finish(ctx, last)
		}
		if v.loading && codeMayFollow && gone && time.Since(start) < wait {
			deadline = time.Now().Add(afterGone)
		}
		if !time.Now().Before(deadline) || len(v.Code) > 0 && !a.item.HasTOTP() {
			a.noteStall(v)
			return nil
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func (a *attempt) noteStall(v view) {
	switch {
	case len(v.Code) > 0 && !a.item.HasTOTP():
		a.result.Note = a.lacksTOTP().Error()
	case len(v.Code) > 0 || v.Password != nil:
		a.result.Note = "the page still asks for a password or code, so the login may have failed; read the page before trying again"
	}
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(poll):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
