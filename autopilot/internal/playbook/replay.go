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
}

func (r *replay) steps(ctx context.Context, steps []Step, parent Position) error {
	first := 0
	if len(r.resume) > 0 {
		first, r.resume = r.resume[0], r.resume[1:]
		r.recallVariant(ctx, steps[:first], parent)
	}
	for i := first; i < len(steps); i++ {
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
	result, err := act.run(r, ctx, s)
	if err != nil {
		return Result{}, err
	}
	result.Description = s.Description
	r.keep(s, &result)
	return result, r.pauseAfter(ctx, s)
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
	// The next step deals with an open dialog.
	for _, event := range r.page.Events().Without(page.DialogOpen) {
		r.report.Notes = append(r.report.Notes, fmt.Sprintf("step %s: %s", at, event.Text))
	}
}
