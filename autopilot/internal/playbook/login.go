package playbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
)

// How long a page gets to show a login form before the profile is taken to be logged in.
const (
	// loginAfterRedirect is for a site that has sent the tab elsewhere.
	loginAfterRedirect = 500 * time.Millisecond
	loginInPlace       = 5 * time.Second
)

var (
	loginWords = regexp.MustCompile(`(?i)(log|sign)[ _-]?(in|on)\b|anmelden|einloggen|connexion|iniciar|entrar|accedi|inloggen`)
	userWords  = regexp.MustCompile(`(?i)user|e-?mail|login|account`)
)

// findLogin finds the last login among recorded steps, as steps[start:end].
func findLogin(steps []Step) (start, end int) {
	for i, step := range slices.Backward(steps) {
		fields := 0
		if on := step.recorded.on; on != nil && step.is(types) {
			fields = on.LoginFields
		}
		if step.Action != "fill_login" && fields == 0 {
			continue
		}
		start, end = loginStart(steps, i, fields), loginEnd(steps, i)
		// A password alone may confirm an action.
		hasName := step.Action == "fill_login" || slices.ContainsFunc(steps[start:i], func(s Step) bool { return s.is(types) })
		isCalledLogin := end > 0 && loginWords.MatchString(steps[end-1].Name+" "+step.recorded.urlBefore)
		if end > 0 && (hasName || isCalledLogin) {
			return start, end
		}
	}
	return 0, 0
}

// loginStart goes back from the password to the username, which may be on the page
// before, and to the link that led to the form.
func loginStart(steps []Step, password, fields int) int {
	start := password
	names := max(fields-1, 1)
	if fields == 0 {
		names = 0 // fill_login enters them all
	}
	for i := password - 1; i >= 0 && i >= password-6 && names > 0 && !steps[i].is(looksAround); i-- {
		isOnForm := steps[i].recorded.urlBefore == steps[password].recorded.urlBefore
		if steps[i].is(types) && (fields > 1 && isOnForm || fields == 1 && userWords.MatchString(steps[i].Name+steps[i].Target)) {
			start = i
			names--
		}
	}
	for start > 0 && steps[start-1].Action == "click" {
		before := steps[start-1]
		isFocus := before.recorded.on != nil && before.recorded.on.Role == "textbox"
		if !isFocus && !loginWords.MatchString(before.Name) {
			break
		}
		start--
	}
	return start
}

// loginEnd goes on from the password to the step that sends it, and past a one-time
// code. It is 0 if the form was not sent.
func loginEnd(steps []Step, password int) (end int) {
	if steps[password].Submit {
		end = password + 1
	}
	for i := password + 1; i < len(steps) && (end == 0 || steps[i].TOTP != "" || steps[i-1].TOTP != ""); i++ {
		step, effect := steps[i], steps[i].recorded.effect
		switch {
		case step.Action == "navigate":
			return end
		case step.TOTP != "":
			end = i + 1
		case effect.Pressed && step.Checked == nil && (len(effect.Sends) > 0 || !effect.AsksForLogin):
			end = i + 1
		}
	}
	return end
}

// markLogin makes the login among recorded steps one that a replay skips if it can.
func markLogin(steps []Step) (start, end int) {
	start, end = findLogin(steps)
	for i := start; i < end; i++ {
		steps[i].IfLoggedOut = true
	}
	if end == 0 {
		return 0, 0
	}
	if landing := withoutQuery(steps[end-1].recorded.effect.URL); landing != withoutQuery(steps[start].recorded.urlBefore) {
		steps[start].SkipAt = cmp.Or(landing, steps[start].SkipAt)
	}
	return start, end
}

// markFirstLogin does the same for a file of the first version, which says nothing of its
// forms. It knows only a playbook that starts by entering a user and {{password}}.
func markFirstLogin(steps []Step) {
	if len(steps) < 4 || steps[0].Action != "navigate" {
		return
	}
	user, password, send := steps[1], steps[2], steps[3]
	entersUser := user.Action == "fill" && userWords.MatchString(user.Name+user.selector())
	entersPassword := password.Action == "fill" && password.text() == "{{password}}"
	isCalledLogin := loginWords.MatchString(send.Name + send.selector() + " " + steps[0].URL)
	if entersUser && entersPassword && isCalledLogin && (send.Action == "click" || send.Action == "press_key") {
		for i := 1; i <= 3; i++ {
			steps[i].IfLoggedOut = true
		}
	}
}

func withoutLogin(steps []Step) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.IfLoggedOut })
}

// loginLength counts the login steps that steps begin with.
func loginLength(steps []Step) int {
	if n := slices.IndexFunc(steps, func(s Step) bool { return !s.IfLoggedOut }); n >= 0 {
		return n
	}
	return len(steps)
}

// skipLogin counts the steps to pass over at the start of steps: those of a login, if
// the profile is logged in already.
func (r *replay) skipLogin(ctx context.Context, steps []Step) (int, error) {
	n := loginLength(steps)
	first, err := r.Vars.apply(steps[0])
	if err != nil {
		return 0, err
	}
	var next Step
	if n < len(steps) {
		if next, err = r.Vars.apply(steps[n]); err != nil {
			return 0, err
		}
	}
	if isIn, err := r.isLoggedIn(ctx, first, next); err != nil || !isIn {
		return 0, err
	}
	r.report.Notes = append(r.report.Notes, "Login skipped: already logged in.")
	r.skippedLogin = true
	r.readyAt = time.Time{}
	isElsewhere := first.SkipAt != "" && withoutQuery(r.page.URL()) != first.SkipAt
	if isElsewhere && n < len(steps) && next.Action != "navigate" && !r.isPresent(ctx, next) {
		r.page.Start(r.task(ctx))
		return n, r.page.Navigate(ctx, first.SkipAt)
	}
	return n, nil
}

// isLoggedIn waits for the page to show either the login's first element or what follows the login.
func (r *replay) isLoggedIn(ctx context.Context, first, next Step) (bool, error) {
	for start := time.Now(); ; {
		limit := loginInPlace
		if !sameAddress(withoutQuery(r.page.URL()), withoutQuery(r.opened)) {
			limit = loginAfterRedirect
		}
		switch {
		case r.page.AsksForLogin(ctx):
			return false, nil
		case first.SkipAt != "" && withoutQuery(r.page.URL()) == first.SkipAt:
			return true, nil
		case r.isPresent(ctx, first):
			return false, nil
		case r.isPresent(ctx, next):
			return true, nil
		case time.Since(start) >= limit && !r.page.Loading() || time.Since(start) >= r.page.Timeout():
			// fill_login knows more kinds of form, and waits for one itself.
			return first.isSet(), nil
		case !first.isSet() && time.Since(start) >= loginAfterRedirect:
			return false, nil
		}
		if err := sleep(ctx, pollAfter(time.Since(start))); err != nil {
			return false, err
		}
	}
}

// isPresent takes an element that cannot be looked for as absent. Its step reports why.
func (r *replay) isPresent(ctx context.Context, s Step) bool {
	if !s.isSet() {
		return false
	}
	found, err := r.look(ctx, s.Locator)
	return err == nil && (found.bySelector != nil || len(found.byName) > 0)
}

// checkLoggedIn fails a navigate that met a login, if the playbook has one to run and
// does not go on to it by itself.
func (r *replay) checkLoggedIn() error {
	observation := r.page.Observation()
	if len(r.login) == 0 || !r.canLogIn() || observation == nil {
		return nil
	}
	effect := observation.Effect()
	isRedirected := withoutQuery(effect.URL) != withoutQuery(r.opened)
	isAtLogin := isRedirected && withoutQuery(effect.URL) == withoutQuery(r.login[0].URL)
	// Some sites hide a private page behind "not found".
	isDenied := slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, effect.Status)
	if isRedirected && effect.AsksForLogin || isAtLogin || isDenied {
		return errLoggedOut
	}
	return nil
}

// mayRenew reports whether a run that met a login form can log in and start again.
func (r *replay) mayRenew(failure error) bool {
	hasSent := slices.ContainsFunc(r.log.Submits(), func(s ledger.Submit) bool { return s.State != ledger.Refused })
	return errors.Is(failure, errLoggedOut) && r.canLogIn() && !hasSent
}

// canLogIn reports whether the run has a login that it has not yet made.
func (r *replay) canLogIn() bool {
	return (len(r.login) > 0 || r.skippedLogin) && !r.renewed && len(r.From) == 0
}

// renewLogin runs the playbook's login steps, if it has them apart, and readies the run to start again.
func (r *replay) renewLogin(ctx context.Context) error {
	r.renewed = true
	r.attempt = nil
	login := r.login
	// The form that the site has led to may carry a token that the recorded address lacks.
	if len(login) > 1 && login[0].Action == "navigate" && r.page.AsksForLogin(ctx) && !loginWords.MatchString(login[1].Name) {
		login = login[1:]
	}
	err := r.steps(ctx, login, nil)
	if err == nil {
		err = r.settleAttempt(ctx, true)
	}
	if failure, ok := errors.AsType[*stepError](err); ok {
		return &stepError{At: Position{0}, Action: "login_steps", Err: fmt.Errorf("%w, and %s failed: %s", errLoggedOut, failure.Action, failure.Err.Error())}
	}
	r.report.Steps, r.report.Results, r.report.Records = 0, nil, nil
	r.report.Notes = append(r.report.Notes, "The site asked for a login, so the run logged in and started again.")
	return err
}
