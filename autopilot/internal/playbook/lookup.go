package playbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// lookupPatience is how many seconds a deciding wait_for waits if it gives none.
const lookupPatience = 5

// errAbsent is wrapped when a playbook's already_done steps find no record.
var errAbsent = errors.New("already_done did not find the record")

// Finding is what a playbook's already_done steps say of a record.
type Finding int

const (
	// Unsure means that the steps failed; the report says why.
	Unsure Finding = iota
	Present
	Absent
)

// LookUp runs the already_done steps of request.Book in place of its own.
func (p *Player) LookUp(ctx context.Context, request Request) (Finding, Report) {
	request.isLookup = true
	// What an earlier run may have sent is the very reason to look.
	request.Resend = true
	report := p.Run(ctx, request)
	switch {
	case report.Outcome == Completed:
		return Present, report
	case report.isAbsent:
		return Absent, report
	}
	return Unsure, report
}

// CheckLookup refuses already_done steps that could not give an answer.
func (p Playbook) CheckLookup() error {
	_, err := p.lookupSteps()
	return err
}

// lookupSteps returns the already_done steps, with the one that decides turned
// into an if that reaches a fail step when there is no record.
func (p Playbook) lookupSteps() ([]Step, error) {
	steps, err := new(parser).steps(p.AlreadyDone, nil)
	if err != nil {
		return nil, fmt.Errorf("already_done: %w", err)
	}
	canFail := false
	walk(steps, func(s Step) { canFail = canFail || s.Action == "fail" })
	if canFail || len(steps) == 0 {
		return steps, nil
	}
	for _, deciders := range [][]string{{"wait_for", "assert_js"}, {"run_js"}} {
		for i, step := range slices.Backward(steps) {
			if slices.Contains(deciders, step.Action) {
				steps[i] = step.asQuestion()
				return steps, nil
			}
		}
	}
	return nil, errors.New("already_done needs a wait_for, assert_js or run_js step that holds only if the record is there")
}

func (s Step) asQuestion() Step {
	question := Step{Action: "if", Steps: []Step{{Action: "fail"}}, Logic: Logic{ElseSteps: 1}}
	if s.Action != "wait_for" {
		question.Script = s.Script
		question.Gone = s.Expect != "" && s.Expect != truthy
		return question
	}
	question.Locator, question.URL, question.Gone = s.Locator, s.URL, s.Gone
	question.Text = cmp.Or(s.Text, s.Value)
	question.Seconds = cmp.Or(s.Seconds, numberOf(lookupPatience))
	return question
}

// loadLookup returns the steps of a lookup. A login among the playbook's own steps
// becomes the one that the lookup turns to.
func (r *replay) loadLookup(own []Step) ([]Step, error) {
	for i, step := range slices.Backward(own) {
		if len(r.login) == 0 && (step.IfLoggedOut || step.Action == "fill_login" && step.Submit) {
			r.login = own[:i+1]
		}
	}
	return r.book.lookupSteps()
}

// absence is the error of a lookup's fail step. A page that could not show any
// record says nothing about this one.
func (r *replay) absence(ctx context.Context) error {
	if r.page.AsksForLogin(ctx) {
		return errLoggedOut
	}
	status, err := r.page.DocumentStatus(ctx)
	if err != nil {
		return err
	}
	if status >= http.StatusBadRequest && status != http.StatusNotFound && status != http.StatusGone {
		return fmt.Errorf("the page is an error, HTTP %d", status)
	}
	return errAbsent
}

// LookupNeeds lists the variables that the already_done steps use.
func (p Playbook) LookupNeeds() []string {
	lookup, _ := p.lookupSteps() // CheckLookup reports what is wrong with them
	return variables(lookup)
}

// RowNeeds lists the variables that a row must be given, for its steps and for its lookup.
func (p Playbook) RowNeeds() []string {
	needs := slices.Concat(p.Needs(), p.LookupNeeds())
	slices.Sort(needs)
	return slices.Compact(needs)
}

// Announces reports whether the playbook has a step before which a run calls
// [Request.BeforeSubmit]. Without one, any effect comes from opening an address.
func (p Playbook) Announces() bool {
	steps, _, _ := p.parse() // a run reports what is wrong with them
	announces := false
	walk(withoutLogin(steps), func(s Step) { announces = announces || s.is(submits) })
	return announces
}
