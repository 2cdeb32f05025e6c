package playbook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// Result is what one step gave.
type Result struct {
	At Position
	// Entry is the step's index in the ledger's trace.
	Entry             int
	Type, Description string
	Text              string
	Image             page.Image
	// Store is the variable that took the result. Empty means that Text only says that there is none.
	Store string
	Empty bool
}

// stepError is the failure of one step.
type stepError struct {
	At     Position
	Action string
	Err    error
}

func (e *stepError) Error() string {
	return fmt.Sprintf("Step %s (%s) failed: %v", e.At, e.Action, e.Err)
}

func (e *stepError) Unwrap() error { return e.Err }

// replay is the state of one run on a page that it holds.
type replay struct {
	*Player
	Request
	book   Playbook
	page   *page.Page
	log    *ledger.Writer
	report *Report

	// resume is what is left of the position to start at.
	resume Position
	// current is the latest step to start, and at its position.
	current Step
	at      Position
	// patience is how long the current step waits for what it needs.
	patience time.Duration
	entries  int
	variant  string
	readyAt  time.Time
	tabs     tabOrder
	used     []usedElement
	// bound is the variables that steps have set, and fromPage the names of all that they can set.
	bound    Vars
	fromPage map[string]bool
	// repair is how the current step found an element that had moved.
	repair string

	// next is the step after the current one, or nil if that is the last of its list.
	next *Step
	// attempt is the latest step that acted on the page.
	attempt *attempt
	// hasChecks means that the playbook says which of its steps submit, as a recorded one does.
	hasChecks bool
	// hasFilled means that a step has entered or chosen a value.
	hasFilled bool
	// superseded are the submits of earlier runs that this one settles if it completes.
	superseded []ledger.Unsettled
	// login is the playbook's login steps, and renewed says that the run has turned to them.
	login   []Step
	renewed bool
	// skippedLogin means that the run has passed over a login among its steps.
	skippedLogin bool
	// opened is the address of the latest navigate step.
	opened string
}

func (r *replay) steps(ctx context.Context, steps []Step, parent Position) error {
	first := 0
	if len(r.resume) > 0 {
		first, r.resume = r.resume[0], r.resume[1:]
		r.recallVariant(ctx, steps[:first], parent)
	}
	for i := first; i < len(steps); i++ {
		if steps[i].IfLoggedOut && (i == 0 || !steps[i-1].IfLoggedOut) {
			skipped, err := r.skipLogin(ctx, steps[i:])
			if err != nil {
				return &stepError{At: parent.child(i), Action: steps[i].Action, Err: r.explain(ctx, err)}
			}
			if i += skipped; i == len(steps) {
				break
			}
		}
		r.next = nil
		if i+1 < len(steps) {
			r.next = &steps[i+1]
		}
		if parent == nil && r.Progress != nil {
			r.Progress(i, len(steps), fmt.Sprintf("step %d: %.40s", i, steps[i].Action))
		}
		if err := r.step(ctx, steps[i], parent.child(i)); err != nil {
			return err
		}
	}
	return nil
}

// step runs one step between two writes to the ledger, so that the ledger of a
// killed run shows where it was.
func (r *replay) step(ctx context.Context, s Step, at Position) error {
	entry := r.entries
	r.entries++
	trace := ledger.Step{Step: at[len(at)-1], Action: s.Action, Status: ledger.Running, StartedAt: ledger.Now(), URLBefore: r.page.URL()}
	if len(at) > 1 {
		trace.Path = at.String()
	}
	if err := r.log.Step(ctx, entry, trace, ""); err != nil {
		return &stepError{at, s.Action, err}
	}

	r.current, r.at = s, at
	result, err := r.perform(ctx, s)
	trace.Status, trace.EndedAt, trace.URLAfter = ledger.Completed, ledger.Now(), r.page.URL()
	trace.Repair, r.repair = r.repair, ""
	if trace.Repair != "" {
		r.report.Repairs = append(r.report.Repairs, fmt.Sprintf("step %s (%s): %s", at, s.Action, trace.Repair))
	}
	if _, isPlaced := errors.AsType[*stepError](err); err != nil && !isPlaced {
		err = r.blameAttempt(ctx, err)
	}
	r.noteEvents(at)
	if err != nil {
		err = r.explain(ctx, err)
		result, trace.Status, trace.Error = Result{}, ledger.Failed, err.Error()
		if _, inBranch := errors.AsType[*stepError](err); !inBranch {
			err = &stepError{at, s.Action, err}
		}
	} else {
		r.report.Steps++
	}
	if result.Type != "" {
		result.At, result.Entry, trace.ResultType = at, entry, result.Type
		r.report.Results = append(r.report.Results, result)
	}
	r.report.warn(r.log.Step(ctx, entry, trace, result.Text))
	return err
}

func (r *replay) perform(ctx context.Context, s Step) (Result, error) {
	if r.Vars != nil && r.book.Variables == nil {
		if err := r.values().lacks(variables([]Step{s})); err != nil {
			return Result{}, err
		}
	}
	if s.IfLoggedOut && r.book.Variables != nil {
		if err := r.values().lacks(r.declared(s.uses())); err != nil {
			return Result{}, fmt.Errorf("the profile is not logged in: %w", err)
		}
	}
	s, err := r.fillIn(s)
	if err != nil {
		return Result{}, err
	}
	act, known := actionNamed(s.Action)
	if !known {
		return Result{Type: warningResult, Text: fmt.Sprintf("unknown action %.60q was skipped", s.Action)}, nil
	}
	if err := s.check(func(string) bool { return false }); err != nil {
		return Result{}, err
	}
	r.patience = s.Seconds.seconds(r.page.Timeout())
	if err := r.prepare(ctx, s); err != nil {
		return Result{}, err
	}
	result, err := r.run(ctx, s, act.run)
	if err != nil {
		return Result{}, err
	}
	result.Description = s.Description
	r.keep(s, &result)
	return result, r.pauseAfter(ctx, s)
}

// run performs a step in its relation to the action before it, whose outcome may still be open.
func (r *replay) run(ctx context.Context, s Step, run runFunc) (result Result, err error) {
	switch {
	// A comparison of values does not look at what the page answered.
	case s.is(decides) && s.Value == nil:
		err = r.trustAttempt(ctx)
	case !s.isPassive():
		err = r.settleAttempt(ctx, s.is(leaves))
	}
	if err != nil {
		return Result{}, err
	}
	if !s.isPassive() {
		return r.act(ctx, s, run)
	}
	r.page.Start(r.task(ctx))
	if result, err = run(r, ctx, s); err == nil && s.is(tests) {
		err = r.trustAttempt(ctx)
	}
	return result, err
}

// prepare brings the page to where a step can start.
func (r *replay) prepare(ctx context.Context, s Step) error {
	if s.is(branches) {
		return ctx.Err()
	}
	if !s.waitsOnState() {
		if err := r.servePause(ctx); err != nil {
			return err
		}
	}
	// The original project dismisses every dialog, and its playbooks go on past them.
	if dialog := r.page.Dialog(); dialog != "" && !s.is(keepsDialog) {
		r.report.Notes = append(r.report.Notes, fmt.Sprintf("step %s: dismissed %s, which no handle_dialog step answers", r.at, dialog))
		return r.page.AnswerDialog(ctx, false, "")
	}
	return ctx.Err()
}

func (r *replay) noteEvents(at Position) {
	r.tabs.see(r.page.OpenTabs())
	// The next step deals with an open dialog, and the report has its own account of what was sent.
	for _, event := range r.page.Events().Without(page.DialogOpen, page.Sent) {
		r.report.Notes = append(r.report.Notes, fmt.Sprintf("step %s: %s", at, event.Text))
	}
}
