package ledger

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/shared/store"
)

// submitSchema holds the submits that a later run could repeat by mistake. They are
// not pruned with their runs.
const submitSchema = `
CREATE TABLE submits (
	run    TEXT NOT NULL,
	entry  INTEGER NOT NULL,
	name   TEXT NOT NULL,
	digests TEXT NOT NULL,
	record TEXT NOT NULL,
	PRIMARY KEY (run, entry)
) WITHOUT ROWID;
CREATE INDEX submits_by_name ON submits (name);`

// deliveryTime is how long the submits of a completed run stay on record. A process
// that is killed within it may not have told its caller of the success.
const deliveryTime = 250 * time.Millisecond

// SubmitState says how much is known of a [Submit].
type SubmitState string

const (
	// Intended is written before the step's input, so its request may have left.
	Intended SubmitState = "intended"
	// Sent has left, and what the site made of it is not known.
	Sent SubmitState = "sent"
	// Accepted brought the answer that was expected.
	Accepted SubmitState = "accepted"
	// Refused changed nothing.
	Refused SubmitState = "refused"
)

// Submit is a step that may change something at a site.
type Submit struct {
	// Step is its position, such as "3" or "2.1".
	Step   string      `json:"step"`
	Action string      `json:"action"`
	State  SubmitState `json:"state"`
	// Request is a method and an address, and Status that of its answer.
	Request string `json:"request,omitempty"`
	Status  int    `json:"status,omitempty"`
}

// InDoubt reports whether nobody knows if the submit took effect.
func (s Submit) InDoubt() bool { return s.State == Intended || s.State == Sent }

// String says what the step did, as far as that is known.
func (s Submit) String() string {
	step := fmt.Sprintf("step %s (%s)", s.Step, s.Action)
	switch {
	case s.Request == "" && s.State == Accepted:
		return step + " took effect"
	case s.Request == "":
		return step + " may have sent its request"
	case s.State == Accepted:
		return fmt.Sprintf("%s sent %s, which was accepted", step, s.Request)
	case s.Status != 0:
		return fmt.Sprintf("%s sent %s, which was answered %d", step, s.Request, s.Status)
	}
	return fmt.Sprintf("%s sent %s, and no answer was seen", step, s.Request)
}

// Digests stands for a run's variables, whose values the ledger does not keep.
type Digests map[string]string

// DigestsOf ignores the space around a value.
func DigestsOf(values map[string]string) Digests {
	digests := Digests{}
	for name, value := range values {
		digests[name] = fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.TrimSpace(value))))
	}
	return digests
}

// agree ignores a variable that only one has, since a resumed run may be given fewer.
func (d Digests) agree(other Digests) bool {
	for name, digest := range d {
		if theirs, ok := other[name]; ok && theirs != digest {
			return false
		}
	}
	return true
}

// Submit writes, or writes again, what the step at an entry of the trace sends.
// It may be called from any goroutine.
func (w *Writer) Submit(ctx context.Context, entry int, submit Submit) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	submit.Request = w.ledger.clean(submit.Request, maxSummary)
	w.submits[entry] = submit
	if submit.State == Refused {
		return w.deleteSubmit(ctx, entry)
	}
	return w.ledger.db.Exec(context.WithoutCancel(ctx), "INSERT OR REPLACE INTO submits VALUES (?, ?, ?, ?, ?)",
		w.run.ID, entry, w.run.Name, store.JSON(w.run.Digests), store.JSON(submit))
}

// Withdraw forgets the submit of a step that proved to send nothing.
func (w *Writer) Withdraw(ctx context.Context, entry int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, written := w.submits[entry]; !written {
		return nil
	}
	delete(w.submits, entry)
	return w.deleteSubmit(ctx, entry)
}

func (w *Writer) deleteSubmit(ctx context.Context, entry int) error {
	return w.ledger.db.Exec(context.WithoutCancel(ctx), "DELETE FROM submits WHERE run = ? AND entry = ?", w.run.ID, entry)
}

// Submits lists the run's submits in the order of their steps.
func (w *Writer) Submits() []Submit {
	w.mu.Lock()
	defer w.mu.Unlock()
	var submits []Submit
	for _, entry := range slices.Sorted(maps.Keys(w.submits)) {
		submits = append(submits, w.submits[entry])
	}
	return submits
}

// Unsettled is a submit of an earlier run that did not report success.
type Unsettled struct {
	Submit
	RunID string
	entry int
}

// Unsettled lists the submits that earlier runs of this playbook made with the same
// values. A run that is still going answers for its own.
func (w *Writer) Unsettled(ctx context.Context) ([]Unsettled, error) {
	type row struct {
		Unsettled
		digests Digests
	}
	fields := func(r *row) []any { return []any{&r.RunID, &r.entry, store.JSON(&r.digests), store.JSON(&r.Submit)} }
	rows, err := store.Rows(ctx, w.ledger.db, fields, "SELECT run, entry, digests, record FROM submits WHERE name = ? ORDER BY run, entry", w.run.Name)
	var found []Unsettled
	for _, r := range rows {
		if r.digests.agree(w.run.Digests) && !w.ledger.isAlive(r.RunID) {
			found = append(found, r.Unsettled)
		}
	}
	return found, err
}

// Settle forgets submits of earlier runs, which then hold up no other.
func (w *Writer) Settle(ctx context.Context, settled []Unsettled) error {
	for _, submit := range settled {
		err := w.ledger.db.Exec(context.WithoutCancel(ctx), "DELETE FROM submits WHERE run = ? AND entry = ?", submit.RunID, submit.entry)
		if err != nil {
			return err
		}
	}
	return nil
}

// Stop says that the run has failed, ahead of [Writer.End], so that its submits hold up
// a run that gets its profile meanwhile.
func (w *Writer) Stop() { w.ledger.stopped.Store(w.run.ID, true) }

func (l *Ledger) isAlive(id string) bool {
	if _, stopped := l.stopped.Load(id); stopped {
		return false
	}
	lock := l.lock(id)
	free, _ := lock.TryLock() // a lock that cannot be tried counts as held
	if free {
		release(lock)
	}
	return !free
}

// forgetSoon drops a completed run's submits after deliveryTime, or when the ledger closes.
func (w *Writer) forgetSoon() {
	l := w.ledger
	l.delivering.Go(func() {
		select {
		case <-time.After(deliveryTime):
		case <-l.closing.Done():
		}
		// If this fails, the next run with the same values needs resend, and says so.
		_ = l.db.Exec(context.Background(), "DELETE FROM submits WHERE run = ?", w.run.ID)
		release(w.alive)
	})
}

func (l *Ledger) submitsOf(ctx context.Context, id string) ([]Submit, error) {
	return records[Submit](ctx, l.db, "SELECT record FROM submits WHERE run = ? ORDER BY entry", id)
}
