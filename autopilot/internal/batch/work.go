package batch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
)

const (
	maxFailuresInARow = 3
	// cloneLife is longer than any batch. Clones are closed with it.
	cloneLife = 30 * 24 * time.Hour
	busyPoll  = 100 * time.Millisecond
)

// worker takes rows in turn on one profile or clone.
type worker struct {
	*job
	profile string
	// restUntil is when it may start its next replay.
	restUntil time.Time
}

// work runs the workers until no row is left or the job is stopped.
func (j *job) work(ctx context.Context) {
	j.tell(nil)
	first := &worker{job: j, profile: j.Profile}
	// The first row logs in, if that is needed, so that the clones start logged in.
	if !first.takeNext(ctx) {
		return
	}
	var clones sync.WaitGroup
	defer clones.Wait()
	for range min(j.Workers, len(j.queue)) - 1 {
		clones.Go(func() { j.workOnClone(ctx) })
	}
	for first.takeNext(ctx) {
	}
}

func (j *job) workOnClone(ctx context.Context) {
	profiles := j.player.Profiles
	clone, err := profiles.Spawn(ctx, j.Profile, cloneLife, func(context.Context, *profile.Session) error { return nil })
	if err != nil {
		j.note(fmt.Sprintf("a worker could not start, and the others took its rows: %v", err))
		return
	}
	w := &worker{job: j, profile: clone.ID}
	for w.takeNext(ctx) {
	}
	if err := profiles.CloseInstance(clone.ID); err != nil {
		j.note(fmt.Sprintf("a worker's clone could not be removed: %v", err))
	}
}

// takeNext works one row, and reports whether there may be more.
func (w *worker) takeNext(ctx context.Context) bool {
	index, last, found := w.next()
	if !found {
		return false
	}
	if err := w.take(ctx, index, last); err != nil {
		w.mu.Lock()
		w.fault = err
		w.mu.Unlock()
		w.stop(StopLedger)
	}
	return true
}

// next gives a row to work, and says whether this is the last time that it comes up.
func (j *job) next() (index int, last, found bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.open.Err() != nil:
		return 0, false, false
	case len(j.queue) > 0:
		index, j.queue = j.queue[0], j.queue[1:]
		return index, false, true
	case len(j.later) > 0:
		index, j.later = j.later[0], j.later[1:]
		return index, true, true
	}
	return 0, false, false
}

// take claims a row and brings it as far as it can. A row that has to be waited
// for is put off to the end, unless this is the last time. An error is the ledger's.
func (w *worker) take(ctx context.Context, index int, last bool) error {
	row, err := w.claims.Claim(ctx, w.ids[index])
	for err == nil && row.Busy && last && w.wait(busyPoll) {
		row, err = w.claims.Claim(ctx, w.ids[index])
	}
	if err != nil {
		return err
	}
	if row.Busy {
		w.putOff(index)
		return nil
	}
	if row.Status == ledger.RowUnknown && w.canLookUp {
		row = w.settle(ctx, index, row, last)
	}
	replayed := row.Status != ledger.RowUnknown && w.isDue(row) && w.mayRepeat(ctx, index, row) && w.mayStart()
	if replayed {
		row = w.enter(ctx, index, row)
		if row.Status == ledger.RowUnknown && w.canLookUp && ctx.Err() == nil {
			row = w.settle(ctx, index, row, false)
		}
		w.restUntil = time.Now().Add(w.Pause)
		w.count(index, row)
	}
	if err := w.claims.Release(ctx, row); err != nil {
		return err
	}
	switch {
	case w.canLookUp && !last && (row.Status == ledger.RowUnknown || row.Status == ledger.RowPending && replayed):
		w.putOff(index)
	case row.Status != ledger.RowPending:
		w.tell(&Problem{Row: w.input.Rows[index].Number, Key: row.Label, Status: row.Status, Message: row.Message, Run: row.Run})
	}
	return nil
}

// wait sleeps, and reports whether the job is still open after that.
func (j *job) wait(d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-j.open.Done():
		}
	}
	return j.open.Err() == nil
}

// mayStart serves the pause, and takes one of the replays that the limit allows.
func (w *worker) mayStart() bool {
	if w.atLimit() || !w.wait(time.Until(w.restUntil)) {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Limit > 0 && w.tried == w.Limit {
		return false
	}
	w.tried++
	return true
}

func (j *job) atLimit() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	reached := j.Limit > 0 && j.tried == j.Limit
	if reached {
		j.stop(StopLimit)
	}
	return reached
}

// count notes a replay's outcome. A rejection shows that the site and the playbook work.
func (j *job) count(index int, row ledger.Row) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if row.Status == ledger.RowDone && !row.Settled {
		j.known = index
	}
	if row.Status == ledger.RowDone || row.Status == ledger.RowRejected {
		j.failures = 0
		return
	}
	j.failures++
	if j.failures == maxFailuresInARow {
		j.stop(StopFailures)
	}
}

func (j *job) putOff(index int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.later = append(j.later, index)
}

// tell reports the end of a row, or with nil the start of the run.
func (j *job) tell(ended *Problem) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if ended != nil {
		j.progress.Finished++
		j.progress.Due = max(j.progress.Due, j.progress.Finished)
		j.progress.Last = *ended
	}
	if j.Progress != nil && !j.returned {
		j.Progress(j.progress)
	}
}

func (j *job) note(text string) {
	const maxNotes = 5
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.notes) < maxNotes && !slices.Contains(j.notes, text) {
		j.notes = append(j.notes, text)
	}
}
