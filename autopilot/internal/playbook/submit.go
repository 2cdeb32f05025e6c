package playbook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// How long a page must have been still before what it has not done counts as not coming.
const (
	// afterAnswer lets it show an error that a script's answer, or a late one, holds.
	afterAnswer = 150 * time.Millisecond
	// afterObjection lets it send in spite of an error that it shows.
	afterObjection = 700 * time.Millisecond
	// afterDocument is for a form's answer, which is whole when it has loaded.
	afterDocument = 1500 * time.Millisecond
	// afterScript is for any other case.
	afterScript = 5 * time.Second
	// lateSubmit is how long a timer may take to send something, where no check says that it will.
	lateSubmit = 1500 * time.Millisecond
)

// attempt follows a step that acts on the page, until it is known what came of it.
// The ledger has its intent before its input, and its request when that leaves.
type attempt struct {
	step  Step
	at    Position
	entry int
	// observation is nil if the step sent no input.
	observation *page.Observation
	announced   bool

	// mu guards the rest, which the browser's events also change.
	mu      sync.Mutex
	submit  ledger.Submit
	settled bool
}

func (a *attempt) checks() Checks {
	if a.step.Checks == nil {
		return Checks{}
	}
	return *a.step.Checks
}

// isLogin reports whether the step only logs in, which may be repeated.
func (a *attempt) isLogin() bool { return a.step.IfLoggedOut || a.step.Action == "fill_login" }

// act runs a step that acts on the page, and checks what came of it.
func (r *replay) act(ctx context.Context, s Step, run runFunc) (Result, error) {
	a := &attempt{step: s, at: r.at, entry: r.entries - 1}
	a.submit = ledger.Submit{Step: r.at.String(), Action: s.Action}
	r.hasFilled = r.hasFilled || s.is(types|setsField)
	previous := r.attempt
	r.attempt = a
	if s.is(submits) {
		r.page.CatchUp(ctx) // what is there already is not this step's answer
	}
	r.page.Start(r.task(ctx))
	var result Result
	var err error
	if !s.isSet() {
		err = r.announce(ctx)
	}
	if err == nil {
		result, err = run(r, ctx, s)
	}
	if page.Refused(err) && r.current.entersVariable() {
		err = rejection("the page did not take the value", err.Error())
	}
	a.observation = r.page.Observation()
	if a.observation == nil {
		r.attempt = previous
		r.page.Start(r.task(ctx))
		return result, errors.Join(err, r.log.Withdraw(ctx, a.entry))
	}
	if err == nil && s.Checks != nil && *s.Checks != (Checks{}) {
		err = r.conclude(ctx, a, r.awaitChecks(ctx, a))
	}
	if err == nil {
		err = r.checkChanges(a)
	}
	// An action that ended in good order, and has sent nothing, is no submit so far.
	isCutShort := err != nil && (ctx.Err() != nil || page.Interrupted(err))
	if !isCutShort && a.state() == ledger.Intended && !a.isSettled() {
		a.mu.Lock()
		a.submit.State = ""
		a.mu.Unlock()
		err = errors.Join(err, r.log.Withdraw(ctx, a.entry))
	}
	return result, err
}

// entersVariable reports whether the step gives a variable's value to a field.
func (s Step) entersVariable() bool {
	return s.is(setsField|takesHidden) && slices.ContainsFunc(s.inputs(), func(input *string) bool { return hasPlaceholder(*input) })
}

func (a *attempt) state() ledger.SubmitState {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.submit.State
}

func (a *attempt) isSettled() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.settled
}

// task tells the page how to run the present step.
func (r *replay) task(ctx context.Context) page.Task {
	task := page.Task{Replay: true}
	a := r.attempt
	if a == nil {
		return task
	}
	task.OnSend = func(_ *page.Observation, send page.Send) { r.noteSend(ctx, a, send) }
	// The rest of the page is of no use to a run that ends or leaves it.
	isLeft := len(a.at) == 1 && (r.next == nil && r.Brief || r.next != nil && r.next.Action == "navigate")
	if checks := a.checks(); isLeft && checks.Message != "" {
		task.Enough = func(effect page.Effect) bool { return checks.unmet(effect) == "" }
	}
	return task
}

// announce comes just before a step's input. If the step may submit, it makes sure that
// the fields still hold what was filled in, and writes the intent to the ledger.
func (r *replay) announce(ctx context.Context) error {
	a := r.attempt
	if r.current.isPassive() || a.announced || !a.step.is(submits) && a.step.Checks == nil {
		return nil
	}
	a.announced = true
	isSubmit := a.checks() != Checks{}
	if !a.step.Unchecked && !a.step.is(types) && a.step.Action != "run_js" {
		leave := a.step.isSet() && (isSubmit || a.step.Role == "button" && !r.hasChecks)
		changes, err := r.page.ChangedFields(ctx, leave)
		if err != nil {
			return err
		}
		if len(changes) > 0 {
			return r.changeError(changes)
		}
	}
	// A recording knows which of its steps submit.
	if a.isLogin() || !isSubmit && r.hasChecks {
		return nil
	}
	if r.BeforeSubmit != nil {
		if err := r.BeforeSubmit(ctx, a.at); err != nil {
			return err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.submit.State != "" {
		return nil
	}
	a.submit.State = ledger.Intended
	return r.log.Submit(ctx, a.entry, a.submit)
}

// checkChanges fails a step after which a filled field holds something else.
func (r *replay) checkChanges(a *attempt) error {
	effect := a.observation.Effect()
	// In a playbook that was not recorded, a click may be meant to pick a suggestion.
	mayBeMeant := !r.hasChecks && !a.step.is(types) && len(effect.Sends) == 0
	if len(effect.Changes) == 0 || a.step.Unchecked || mayBeMeant {
		return nil
	}
	err := r.changeError(effect.Changes)
	if a.state() == ledger.Accepted || a.state() == ledger.Sent {
		return &verdict{outcome: Unknown, cause: errors.New("the form was sent, but " + err.Error())}
	}
	return err
}

func (r *replay) changeError(changes []page.FieldChange) error {
	var said []string
	for _, change := range changes {
		text := r.page.DescribeChange(change)
		if !change.Secret {
			text += fmt.Sprintf(", not %.200q", r.Secrets.Mask(change.Typed))
		}
		said = append(said, text)
	}
	return rejection("the page did not keep a value", strings.Join(said, "; "))
}

// noteSend runs on the goroutine of the browser's events, as a request leaves.
func (r *replay) noteSend(ctx context.Context, a *attempt, send page.Send) {
	_, _, expected := a.checks().submitIn(page.Effect{Sends: []page.Send{send}})
	isTracker := send.Foreign && r.hasChecks
	if a.isLogin() || !expected && !send.Document && (!a.step.is(submits) || isTracker) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.settled || a.submit.Request != "" && !expected && !send.Document {
		return
	}
	a.submit.State = ledger.Sent
	a.submit.Request = send.Method + " " + send.URL
	_ = r.log.Submit(ctx, a.entry, a.submit) // the intent stands, and the next write reports the fault
	if r.OnSend != nil {
		r.OnSend(a.at, send)
	}
}

// conclude writes what came of an attempt, given the error of its checks.
func (r *replay) conclude(ctx context.Context, a *attempt, failure error) error {
	judged, isJudged := errors.AsType[*verdict](failure)
	if a.isLogin() && isJudged {
		// No other values would fare better, and a batch must not try them all.
		return &verdict{outcome: Failed, cause: errors.New("the login failed: " + judged.cause.Error()), said: judged.said}
	}
	submit, sent, _ := a.checks().submitIn(a.observation.Effect())
	a.mu.Lock()
	defer a.mu.Unlock()
	a.settled = true
	if a.submit.State == "" {
		return failure
	}
	if sent {
		a.submit.Request, a.submit.Status = submit.Method+" "+submit.URL, submit.Status
	}
	switch {
	case failure == nil:
		a.submit.State = ledger.Accepted
	case !isJudged || judged.outcome == Unknown:
	case sent:
		a.submit.State = ledger.Refused
	default:
		return errors.Join(failure, r.log.Withdraw(ctx, a.entry))
	}
	return errors.Join(failure, r.log.Submit(ctx, a.entry, a.submit))
}

// stillness measures how long an action has brought nothing new.
type stillness struct {
	since time.Time
	state string
}

func (s *stillness) after(effect page.Effect, isBusy bool) time.Duration {
	state := fmt.Sprint(len(effect.Messages), effect.Sends, effect.URL, effect.Downloads)
	if isBusy || state != s.state {
		s.since, s.state = time.Now(), state
	}
	return time.Since(s.since)
}

// awaitChecks returns as soon as a step's checks pass, or it is plain that they will not.
func (r *replay) awaitChecks(ctx context.Context, a *attempt) error {
	checks, start := a.checks(), time.Now()
	var still stillness
	var shown []page.Message
	for isFirst := true; ; isFirst = false {
		effect := a.observation.Effect()
		submit, sent, _ := checks.submitIn(effect)
		isBusy := sent && submit.Pending() || submit.Unread() || effect.Transferring || r.page.Fetching()
		quiet := still.after(effect, isBusy)
		if quiet >= afterObjection && sent && !effect.NewDocument {
			// A page need not redraw a message that it shows already.
			effect.Messages = append(effect.Messages, keep(shown, func(m page.Message) bool {
				return len(news(effect)) == 0 && checks.Message != "" && matchesMessage(checks.Message, m.Text)
			})...)
		}
		unmet, refusal := checks.unmet(effect), checks.refusal(effect)
		isLate := time.Since(start) >= r.patience
		// Where no message confirms a script's request, silence counts only once it has lasted.
		restsOnSilence := sent && !submit.Document && checks.Message == "" && refusal == nil
		isSettled := !isBusy && (isFirst && !restsOnSilence || quiet >= afterAnswer)
		switch {
		case unmet == "" && refusal == nil && checks.isBounced(effect) && !a.isLogin() && checks.Message == "":
			return checks.mismatch(effect, unmet)
		case unmet == "" && refusal == nil && (isSettled || isLate || checks.Message != "" && !submit.Unread()):
			if doubt := checks.doubt(effect, r.values().values()); doubt != nil {
				return doubt
			}
			return nil
		case refusal != nil && (isLate || sent && isSettled || !sent && (quiet >= afterObjection || isStopped(effect))):
			return refusal
		case r.page.Dialog() != "":
			return checks.mismatch(withDialog(effect, r.page.Dialog()), unmet)
		case isLate || !isBusy && a.step.Seconds == "" && quiet >= stillLimit(effect, submit):
			return checks.mismatch(effect, unmet)
		}
		if err := sleep(ctx, pollAfter(time.Since(start))); err != nil {
			return fmt.Errorf("%s: %w", unmet, err)
		}
		if err := context.Cause(r.page.Life()); err != nil {
			return err
		}
		shown = r.page.Look(ctx)
	}
}

// isStopped reports whether the browser's validation ended an action for good.
func isStopped(effect page.Effect) bool {
	return !effect.Busy && slices.ContainsFunc(effect.Messages, ofKind(page.InvalidMessage))
}

func withDialog(effect page.Effect, dialog string) page.Effect {
	effect.Messages = append(effect.Messages, page.Message{Text: dialog, Kind: page.NoticeMessage})
	return effect
}

// stillLimit is how long a page that has not passed its checks may stay still.
func stillLimit(effect page.Effect, submit page.Send) time.Duration {
	n := len(effect.Messages)
	switch {
	case n > 0 && progressWords.MatchString(effect.Messages[n-1].Text):
		return time.Hour // it says that it is working
	case submit.Document || submit.Status != 0 && len(news(effect)) > 0:
		return afterDocument
	}
	return afterScript
}

// settleAttempt judges the latest action that has no checks, by what any page does when
// it refuses something. With isEnd, the page is about to be left, so it first waits for
// what the action may still send, and for the answer.
func (r *replay) settleAttempt(ctx context.Context, isEnd bool) error {
	a := r.attempt
	if a == nil || a.isSettled() {
		return nil
	}
	effect := a.observation.Effect()
	if !effect.Pressed && a.state() == "" {
		return nil
	}
	if isEnd {
		late := lateSubmit
		if r.hasChecks || a.step.Action == "run_js" {
			late = 0
		}
		if err := r.page.AwaitSubmit(ctx, late); err != nil {
			return &stepError{At: a.at, Action: a.step.Action, Err: r.explain(ctx, err)}
		}
	} else if a.state() == ledger.Sent {
		r.page.CatchUp(ctx)
	}
	effect = a.observation.Effect()
	failure, isOpen := a.judge(effect, isEnd, r.hasFilled)
	if isOpen {
		return nil
	}
	if err := r.conclude(ctx, a, failure); err != nil {
		return &stepError{At: a.at, Action: a.step.Action, Err: err}
	}
	return nil
}

// judge is open while nothing can be said yet. Until a run has filled a field, an error
// that appears with nothing sent is only something to read.
func (a *attempt) judge(effect page.Effect, isEnd, hasFilled bool) (failure error, isOpen bool) {
	submit, sent := effect.Submit()
	refusal := Checks{}.refusal(effect)
	isTracker := sent && submit.Foreign && !submit.Document
	lines := news(effect)
	switch {
	case a.step.Checks != nil || isTracker || sent && submit.Abandoned:
		return nil, false // empty checks say to take any answer
	case sent && submit.Pending() && isEnd:
		return &verdict{outcome: Unknown, cause: fmt.Errorf("it sent %s", submit)}, false
	case sent && submit.Pending() || submit.Unread() && !isEnd:
		return nil, true
	// Moving on from a field can bring up an error that a later step puts right.
	case refusal != nil && (sent || isEnd && hasFilled || slices.ContainsFunc(effect.Messages, ofKind(page.InvalidMessage))):
		return refusal, false
	case sent && submit.Status/100 == 2 && len(lines) <= fewLines && slices.ContainsFunc(lines, soundsLikeRefusal):
		return Checks{}.mismatch(effect, "the site may have refused it"), false
	}
	return nil, !sent
}

// blameAttempt gives the verdict on the action before a step that failed, if the page
// refused that action, or else the step's own error.
func (r *replay) blameAttempt(ctx context.Context, failure error) error {
	a := r.attempt
	if a == nil || a.isSettled() || ctx.Err() != nil || a.observation == nil {
		return failure
	}
	r.page.CatchUp(ctx)
	effect := a.observation.Effect()
	refusal := Checks{}.refusal(effect)
	isEarlierSubmit := effect.Pressed && !slices.Equal(a.at, r.at) && (r.hasFilled || len(effect.Sends) > 0)
	if refusal != nil && refusal.outcome != Unknown && isEarlierSubmit {
		return &stepError{At: a.at, Action: a.step.Action, Err: r.conclude(ctx, a, refusal)}
	}
	if a.state() != "" {
		r.report.Said = wordsOf(news(effect))
		_ = r.conclude(ctx, a, failure) // it returns the failure, which the caller has
	}
	return failure
}

// isRefused reports whether the site has answered the latest action, and plainly said no.
func (r *replay) isRefused() bool {
	a := r.attempt
	if a == nil || a.isSettled() || a.state() != ledger.Sent {
		return false
	}
	refusal := Checks{}.refusal(a.observation.Effect())
	return refusal != nil && refusal.outcome == Rejected
}

// trustAttempt leaves the latest action to the playbook's own test of its result.
func (r *replay) trustAttempt(ctx context.Context) error {
	a := r.attempt
	if a == nil || a.isSettled() || a.state() != ledger.Sent {
		return nil
	}
	effect := a.observation.Effect()
	if submit, _ := effect.Submit(); submit.Pending() {
		return nil
	}
	if refusal := (Checks{}).refusal(effect); refusal != nil && refusal.outcome == Rejected {
		r.report.Said = refusal.said
		_ = r.conclude(ctx, a, refusal) // the playbook goes on by its own rule
		return nil
	}
	return r.conclude(ctx, a, nil)
}
