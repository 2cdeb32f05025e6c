package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/store"
)

// Limits in characters.
const (
	maxSummary = 500
	maxMessage = 2000
	// MaxResult is how much of one step's result is kept.
	MaxResult = 200_000
)

// Writer records one run. Its writes outlive the run's context, since a run
// that was cancelled or timed out must still be recorded.
type Writer struct {
	ledger *Ledger
	// alive is held until the run ends. The system frees it when a process
	// dies, which is how others tell a killed run from a slow one.
	alive *flock.Flock
	run   Run

	mu sync.Mutex
	// submits are by entry of the trace.
	submits map[int]Submit
}

// Begin records the start of a run, of which the caller gives Name, StartURL,
// Profile, FromStep and Digests.
func (l *Ledger) Begin(ctx context.Context, run Run) (*Writer, error) {
	ctx = context.WithoutCancel(ctx)
	// Opening creates the folder that the run's lock file goes in.
	if _, err := l.db.Open(ctx); err != nil {
		return nil, err
	}
	run.StartedAt, run.Status, run.LedgerPath = Now(), Running, l.Path()
	run.ID = newID(run.StartedAt)
	run.Name, run.StartURL = l.clean(run.Name, maxSummary), l.clean(run.StartURL, maxMessage)
	w := &Writer{ledger: l, alive: l.lock(run.ID), run: run, submits: map[int]Submit{}}
	if err := w.alive.Lock(); err != nil {
		return nil, fmt.Errorf("start the ledger of a run: %w", err)
	}
	err := l.db.Exec(ctx, "INSERT INTO runs (id, name, status, record) VALUES (?, ?, ?, ?)", run.ID, run.Name, Running, store.JSON(run))
	if err != nil {
		release(w.alive)
		return nil, err
	}
	return w, nil
}

// ID names the run.
func (w *Writer) ID() string { return w.run.ID }

// Step writes, or writes again, one entry of the trace.
func (w *Writer) Step(ctx context.Context, entry int, step Step, result string) error {
	clean := w.ledger.clean
	result = clean(result, MaxResult)
	step.ResultSummary = phrase.Clip(result, maxSummary)
	step.Action = clean(step.Action, maxSummary)
	step.Error, step.Repair = clean(step.Error, maxMessage), clean(step.Repair, maxMessage)
	step.URLBefore, step.URLAfter = clean(step.URLBefore, maxSummary), clean(step.URLAfter, maxSummary)
	return w.ledger.writeStep(context.WithoutCancel(ctx), w.run.ID, entry, step, result)
}

// Ending is how a run ended. All but Status is for a run that did not complete.
type Ending struct {
	Status     Status
	Error      string
	FailedStep *int
	Dump       *Dump
}

// End closes the run and prunes the ledger.
func (w *Writer) End(ctx context.Context, end Ending) error {
	ctx = context.WithoutCancel(ctx)
	end.Error = w.ledger.clean(end.Error, maxMessage)
	w.run.EndedAt = new(Now())
	w.run.Sent = slices.DeleteFunc(w.Submits(), func(s Submit) bool { return s.State == Refused })
	err := w.ledger.closeRun(ctx, w.run, end)
	if err == nil {
		err = w.ledger.prune(ctx)
	}
	if end.Status == Completed && len(w.run.Sent) > 0 {
		w.forgetSoon()
	} else {
		release(w.alive)
	}
	w.ledger.stopped.Delete(w.run.ID)
	return err
}

// clean masks before it cuts: half a secret would not be recognised.
func (l *Ledger) clean(text string, limit int) string { return phrase.Clip(l.mask(text), limit) }

func (l *Ledger) writeStep(ctx context.Context, id string, entry int, step Step, result string) error {
	return l.db.Exec(ctx, "INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?)", id, entry, store.JSON(step), result)
}

// closeRun leaves alone a run that is already closed.
func (l *Ledger) closeRun(ctx context.Context, run Run, end Ending) error {
	run.Status, run.Success = end.Status, end.Status == Completed
	run.FailedStep, run.FailureDump = end.FailedStep, end.Dump
	if end.Error != "" {
		run.Error = &end.Error
	}
	dump := ""
	if end.Dump != nil && end.Dump.Dir != "" {
		dump = filepath.Base(end.Dump.Dir)
	}
	return l.db.Exec(ctx, "UPDATE runs SET status = ?, dump = ?, record = ? WHERE id = ? AND status = ?",
		run.Status, dump, store.JSON(run), run.ID, Running)
}

func (l *Ledger) lock(id string) *flock.Flock {
	return flock.New(filepath.Join(filepath.Dir(l.Path()), id+".lock"))
}

// release ignores errors: the lock of a closed run is never looked at again.
func release(lock *flock.Flock) {
	_ = lock.Unlock()
	_ = os.Remove(lock.Path())
}

func (l *Ledger) closeKilled(ctx context.Context) error {
	open, err := records[Run](ctx, l.db, "SELECT record FROM runs WHERE status = ?", Running)
	if err != nil {
		return err
	}
	for _, run := range open {
		lock := l.lock(run.ID)
		if free, _ := lock.TryLock(); !free {
			continue
		}
		err := l.closeAsKilled(ctx, run)
		release(lock)
		if err != nil {
			return err
		}
	}
	return nil
}

// closeAsKilled dates the end of a run by its last sign of life.
func (l *Ledger) closeAsKilled(ctx context.Context, run Run) error {
	const cause = "killed: the process ended during the run"
	steps, err := l.trace(ctx, run.ID)
	if err != nil {
		return err
	}
	end := Ending{Status: Killed, Error: cause}
	if run.Sent, err = l.submitsOf(ctx, run.ID); err != nil {
		return err
	}
	if len(run.Sent) > 0 {
		end.Status = Unknown
	}
	run.EndedAt = &run.StartedAt
	for entry, step := range steps {
		run.EndedAt = new(cmp.Or(step.EndedAt, step.StartedAt))
		if step.Status != Running {
			continue
		}
		end.FailedStep = new(step.topLevel())
		step.Status, step.Error = Failed, cause
		if err := l.writeStep(ctx, run.ID, entry, step, ""); err != nil {
			return err
		}
	}
	return l.closeRun(ctx, run, end)
}

func (s Step) topLevel() int {
	first, _, _ := strings.Cut(s.Path, ".")
	if n, err := strconv.Atoi(first); err == nil {
		return n
	}
	return s.Step
}

// prune deletes the runs, and the dumps, that are past their number.
func (l *Ledger) prune(ctx context.Context) error {
	if err := l.closeKilled(ctx); err != nil {
		return err
	}
	const pastKeep = "status != ?1 AND id <= (SELECT id FROM runs ORDER BY id DESC LIMIT 1 OFFSET ?2)"
	dumps, err := store.Rows(ctx, l.db, store.Column[string], `SELECT dump FROM runs WHERE dump != '' AND (`+pastKeep+`
		OR id <= (SELECT id FROM runs WHERE dump != '' ORDER BY id DESC LIMIT 1 OFFSET ?3))`, Running, l.keep, maxDumps)
	for _, dump := range dumps {
		forgetErr := l.db.Exec(ctx, "UPDATE runs SET dump = '', record = json_set(record, '$.failure_dump.dir', '') WHERE dump = ?", dump)
		err = errors.Join(err, forgetErr, os.RemoveAll(filepath.Join(l.dumpsDir(), dump)))
	}
	if err == nil {
		err = l.db.Exec(ctx, "DELETE FROM runs WHERE "+pastKeep, Running, l.keep)
	}
	if err != nil {
		return fmt.Errorf("prune the ledger: %w", err)
	}
	return nil
}
