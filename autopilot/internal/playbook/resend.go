package playbook

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// digests stands for the values that the steps use. Secrets are left out: they do not
// tell one record from another, and a digest of one could be guessed at.
func (r *replay) digests(steps []Step) ledger.Digests {
	values := map[string]string{}
	for _, name := range variables(withoutLogin(steps)) {
		if value, given := r.Vars[name]; given && !HoldsSecret(name) {
			values[name] = value
		}
	}
	return ledger.DigestsOf(values)
}

// refuseRepeat stops a run that would send what an earlier one, with the same values,
// sent without reporting success.
func (r *replay) refuseRepeat(ctx context.Context, steps []Step) error {
	earlier, err := r.log.Unsettled(ctx)
	if err != nil {
		return err
	}
	var repeated []ledger.Unsettled
	for _, submit := range earlier {
		isRepeated := slices.Compare(r.From, positionOf(submit.Submit)) <= 0
		if isRepeated {
			repeated = append(repeated, submit)
		}
		// A submit in doubt that is skipped stays on record.
		if isRepeated || !submit.InDoubt() {
			r.superseded = append(r.superseded, submit)
		}
	}
	if len(repeated) == 0 || r.Resend {
		return nil
	}
	for _, submit := range repeated {
		r.report.Sent = append(r.report.Sent, submit.Submit)
	}
	r.report.Repeat = true
	r.report.ResumeAt = after(steps, positionOf(repeated[len(repeated)-1].Submit))
	cause := fmt.Errorf("nothing was done, because run %s had the same values and did not report success", repeated[0].RunID)
	return &verdict{outcome: Unknown, cause: cause}
}

func positionOf(submit ledger.Submit) (at Position) {
	_ = at.UnmarshalJSON([]byte(submit.Step)) // a position wrote it
	return at
}

// after is the position of the step that follows another, or nil after the last.
func after(steps []Step, at Position) Position {
	if len(at) == 0 || at[0] >= len(steps) {
		return nil
	}
	parent := steps[at[0]]
	elseAt := len(parent.Steps) - parent.ElseSteps
	// The first step of an else does not follow the last one before it.
	if inner := after(parent.Steps, at[1:]); inner != nil && (at[1] >= elseAt || inner[0] < elseAt) {
		return append(Position{at[0]}, inner...)
	}
	if at[0]+1 < len(steps) {
		return Position{at[0] + 1}
	}
	return nil
}

// account fills in a report's outcome, what was sent, and where it is safe to resume.
func (r *replay) account(ctx context.Context, steps []Step, err error) {
	report := r.report
	if report.Repeat {
		report.Outcome = Unknown
		return
	}
	report.Sent = slices.DeleteFunc(r.log.Submits(), func(s ledger.Submit) bool { return s.State == ledger.Refused })
	judged, isJudged := errors.AsType[*verdict](err)
	if isJudged {
		report.Said = judged.said
	}
	isPageLost := r.page != nil && r.page.Life().Err() != nil || errors.Is(err, page.ErrPageLost)
	isCutShort := ctx.Err() != nil || isPageLost
	switch {
	case err == nil:
		report.Outcome = Completed
		submits := r.log.Submits()
		report.EndedRefused = len(submits) > 0 && submits[len(submits)-1].State == ledger.Refused
		report.warn(r.log.Settle(ctx, r.superseded))
		return
	case slices.ContainsFunc(report.Sent, ledger.Submit.InDoubt) || isCutShort && len(report.Sent) > 0:
		report.Outcome = Unknown
	case isJudged:
		report.Outcome = judged.outcome
	default:
		report.Outcome = Failed
	}
	report.InLoop = inLoop(steps, report.FailedAt)
	report.LoggedOut = errors.Is(err, errLoggedOut)
	if !isPageLost || len(report.Sent) > 0 {
		report.ResumeAt = report.FailedAt
	}
	if n := len(report.Sent); n > 0 && slices.Compare(report.FailedAt, positionOf(report.Sent[n-1])) <= 0 {
		report.ResumeAt = after(steps, positionOf(report.Sent[n-1]))
	}
}
