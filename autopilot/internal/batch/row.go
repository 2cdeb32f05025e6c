package batch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
)

// answerGrace is how long an interrupted row that has been sent may wait for its answer.
const answerGrace = 10 * time.Second

func (w *worker) request(index int) playbook.Request {
	return playbook.Request{
		Name:      w.book.Name,
		Book:      &w.book,
		Vars:      w.input.vars(index),
		FromSheet: slices.Collect(maps.Keys(w.input.columnOf)),
		Profile:   w.profile,
		Brief:     true,
	}
}

// enter replays the playbook for a claimed row, and returns the row with its outcome.
func (w *worker) enter(ctx context.Context, index int, row ledger.Row) ledger.Row {
	// The batch has its own account of whatever it sent for this row before.
	resend := !row.SentAt.IsZero()
	row.Attempt = ledger.Attempt{Values: w.input.fingerprint(index), SentAt: row.SentAt}
	report, announced := w.replay(ctx, index, row, resend)
	if report.LoggedOut && report.Outcome == playbook.Failed && len(report.Sent) == 0 && announced {
		// The login expired while the form was open. The playbook's own steps may renew it.
		report, announced = w.replay(ctx, index, row, resend)
	}
	if slices.Contains(report.Notes, profile.StandInNotice) {
		w.note(profile.StandInNotice)
	}
	for _, repair := range report.Repairs {
		w.note("Repaired " + repair)
	}
	row.Extracted = extracted(report.Results)
	if announced || report.Repeat {
		row.SentAt = time.Now()
	}
	if report.Outcome == playbook.Completed && !report.EndedRefused {
		row.Status = ledger.RowDone
		return row
	}
	row.Message = report.Failure
	if !report.EndedRefused {
		row.Run = report.RunID
	}
	switch {
	case report.Outcome == playbook.Rejected || report.EndedRefused:
		row.Status, row.Message = ledger.RowRejected, cmp.Or(report.Said, report.Failure, "the site refused it")
		row.Partial = len(report.Sent) > 0
	case report.Outcome == playbook.Unknown || len(report.Sent) > 0:
		row.Status = ledger.RowUnknown
	case ctx.Err() != nil:
		row.Status, row.Message = ledger.RowPending, ""
	default:
		row.Status = ledger.RowFailed
	}
	for _, submit := range report.Sent {
		row.Message += " [" + submit.String() + "]"
	}
	return row
}

// replay marks the row unknown before anything is sent, and reports whether it did.
func (w *worker) replay(ctx context.Context, index int, row ledger.Row, resend bool) (playbook.Report, bool) {
	var mu sync.Mutex
	var announced, ended bool
	announce := func() error {
		mu.Lock()
		defer mu.Unlock()
		if ended {
			return nil
		}
		row.Status, row.SentAt, row.Message = ledger.RowUnknown, time.Now(), "the process ended while this row was being sent"
		err := w.claims.Hold(ctx, row)
		announced = announced || err == nil
		return err
	}
	isAnnounced := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return announced
	}
	request := w.request(index)
	request.Resend = resend
	request.BeforeSubmit = func(context.Context, playbook.Position) error { return announce() }
	request.OnSend = func(playbook.Position, page.Send) {
		if !isAnnounced() {
			_ = announce() // the request has left, and the row's last write reports the fault
		}
	}
	if !w.announces {
		if err := announce(); err != nil {
			return playbook.Report{Outcome: playbook.Failed, Failure: err.Error()}, false
		}
	}

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if isAnnounced() {
			time.AfterFunc(answerGrace, cancel)
		} else {
			cancel()
		}
	})()
	report := w.player.Run(running, request)
	mu.Lock()
	defer mu.Unlock()
	ended = true
	return report, announced
}

// extracted names what a replay read. A step in a loop gives a line for each round.
func extracted(results []playbook.Result) []ledger.Extracted {
	var values []ledger.Extracted
	for _, result := range results {
		if !slices.Contains([]string{playbook.TextResult, playbook.ScriptResult, playbook.TableResult}, result.Type) || result.Empty {
			continue
		}
		name := cmp.Or(result.Store, strings.TrimSpace(result.Description), fmt.Sprintf("step %s %s", result.At, result.Type))
		at := slices.IndexFunc(values, func(value ledger.Extracted) bool { return value.Name == name })
		if at < 0 {
			values = append(values, ledger.Extracted{Name: name, Value: result.Text})
		} else {
			values[at].Value += "\n" + result.Text
		}
	}
	return values
}

// settle looks an unknown row up. It becomes done if it is there, and pending if it
// surely is not. With patient, it waits out the time that the site may still be saving it.
func (w *worker) settle(ctx context.Context, index int, row ledger.Row, patient bool) ledger.Row {
	cause, _, _ := strings.Cut(row.Message, doubtMark)
	if row.Values != "" && row.Values != w.input.fingerprint(index) && !w.looksUpByKey() {
		row.Message = cause + doubtMark + "its values have changed since, so it cannot be looked up"
		return row
	}
	sure := row.SentAt.Add(w.settleTime)
	isEarly := time.Now().Before(sure)
	finding, report := w.player.LookUp(ctx, w.request(index))
	if finding == playbook.Absent && isEarly && patient && w.wait(time.Until(sure)) {
		isEarly = false
		finding, report = w.player.LookUp(ctx, w.request(index))
	}
	doubt := ""
	switch {
	case finding == playbook.Present:
		row.Status, row.Settled = ledger.RowDone, true
		row.Message = "found by already_done, after: " + cause
		row.Extracted = append(row.Extracted, extracted(report.Results)...)
		return row
	case finding == playbook.Unsure:
		doubt = "already_done failed: " + report.Failure
	case isEarly:
		doubt = "already_done does not find it, but the site may still be saving it"
	default:
		doubt = w.testLookup(ctx)
	}
	if doubt != "" {
		row.Message = cause + doubtMark + doubt
		return row
	}
	row.Status, row.Message = ledger.RowPending, ""
	return row
}

// doubtMark parts why a row is unknown from why the latest lookup did not settle it.
const doubtMark = " | Not settled: "

// looksUpByKey reports whether the lookup uses only cells of the key, which cannot have changed.
func (j *job) looksUpByKey() bool {
	return !slices.ContainsFunc(j.book.LookupNeeds(), func(name string) bool {
		column, inSheet := j.input.columnOf[name]
		return !inSheet || !slices.Contains(j.input.keyColumns, column)
	})
}

// testLookup says why a lookup that found nothing is not to be believed, or returns "".
func (w *worker) testLookup(ctx context.Context) string {
	w.mu.Lock()
	known := w.known
	w.mu.Unlock()
	if known < 0 {
		return ""
	}
	if finding, _ := w.player.LookUp(ctx, w.request(known)); finding != playbook.Present {
		return fmt.Sprintf("already_done does not find row %d either, which is done, so its steps may be wrong", w.input.Rows[known].Number)
	}
	return ""
}

// mayRepeat reports whether a row can be replayed from its first step. One that was
// rejected after an earlier step had been accepted can, only if a lookup finds no record.
func (w *worker) mayRepeat(ctx context.Context, index int, row ledger.Row) bool {
	if row.Status != ledger.RowRejected || !row.Partial {
		return true
	}
	if w.canLookUp {
		if finding, _ := w.player.LookUp(ctx, w.request(index)); finding == playbook.Absent && w.testLookup(ctx) == "" {
			return true
		}
	}
	w.note("A row that was rejected after an earlier step had been accepted is not retried. If it left no record, settle it as pending.")
	return false
}
