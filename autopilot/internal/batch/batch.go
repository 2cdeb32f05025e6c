// Package batch replays a playbook for each row of a sheet, at most once.
//
// The ledger knows a row by its playbook, its batch's name and its key, and not by
// its file. A worker claims a row, marks it unknown on the disk before anything is
// sent, and then records the outcome. So whenever the process dies, a row that may
// have reached the site is unknown, and only a lookup or a person changes that.
package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/sheet"
)

// Config is the settings of batches.
type Config struct {
	SettleTime time.Duration `env:"AUTOPILOT_SETTLE_SECONDS" default:"30" unit:"1s" help:"How long a site may still be saving a row. Until then, already_done not finding an unknown row is no reason to enter it again"`
}

// Runner works sheets.
type Runner struct {
	Config
	Player *playbook.Player
	// MaxWorkers is the number of browsers that may be alive at once.
	MaxWorkers int
	// CallBudget is the [Request.Budget] for a tool call, whose client gives up soon after.
	CallBudget time.Duration
}

// Request says which rows to work, and how.
type Request struct {
	// Batch names the playbook too.
	Batch ledger.Batch
	// Rows and Out are paths. Out and Sheet may be empty.
	Rows, Sheet, Out string
	// Key is a column, or several with commas between them. Empty means the whole row.
	Key string
	// Vars are the same for every row.
	Vars    playbook.Vars
	Profile string
	// Retry takes rejected and failed rows again.
	Retry bool
	// Limit, if not 0, is the most rows to replay.
	Limit   int
	Workers int
	// Pause is how long each worker rests between two rows.
	Pause time.Duration
	// Budget, if not 0, is when Run returns. A row that is under way then goes on by itself.
	Budget time.Duration
	// Progress, if set, hears of the start and of each row's end, one call at a time.
	Progress func(Progress)
}

// Progress is how far a run is.
type Progress struct {
	// Total is the sheet's rows. Of those, this run set out to work Due, and is through with Finished.
	Total, Due, Finished int
	// Last is the row that has just ended. Its Row is 0 at the start.
	Last Problem
}

// Stop is why a run ended early.
type Stop string

const (
	StopFailures    Stop = "three rows in a row failed"
	StopLimit       Stop = "the limit of rows was reached"
	StopBudget      Stop = "this call's time is used up"
	StopInterrupted Stop = "it was interrupted"
	StopLedger      Stop = "the ledger could not be written"
)

// job is one run of a sheet.
type job struct {
	Request
	player     *playbook.Player
	settleTime time.Duration
	book       playbook.Playbook
	// canLookUp means that the playbook has already_done steps. For announces, see [playbook.Playbook.Announces].
	canLookUp, announces bool
	input                *input
	// ids are the ledger's for the input's rows.
	ids        []int64
	doneBefore int
	claims     *ledger.RowWorker

	// open ends when no further row may be started, with the Stop as its cause.
	open context.Context
	stop context.CancelCauseFunc

	mu sync.Mutex
	// queue is the rows to work, and later those to come back to at its end.
	queue, later []int
	progress     Progress
	tried        int
	failures     int
	// known is a row that a replay is known to have entered, or -1.
	known int
	notes []string
	fault error
	// returned is set once Run has, after which no one hears of progress.
	returned bool
}

func (s Stop) Error() string { return string(s) }

// Run works the rows that are due, and reports how all the sheet's rows stand. An
// error with an empty summary means that the request was refused and nothing was done.
func (r *Runner) Run(ctx context.Context, request Request) (Summary, error) {
	started := time.Now()
	j, err := r.prepare(ctx, request)
	if err != nil {
		return Summary{}, fmt.Errorf("no row was entered: %w", err)
	}
	// The workers outlive a call whose budget is used up, but not one that is cancelled.
	working, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() {
		j.stop(StopInterrupted)
		interrupt()
	})()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		defer interrupt()
		defer j.claims.Close()
		j.work(working)
	}()
	var overdue <-chan time.Time
	if request.Budget > 0 {
		// The last fifth is for the rows under way.
		lastStart := time.AfterFunc(time.Until(started.Add(request.Budget*4/5)), func() { j.stop(StopBudget) })
		defer lastStart.Stop()
		overdue = time.After(time.Until(started.Add(request.Budget)))
	}
	select {
	case <-finished:
	case <-overdue:
		j.stop(StopBudget)
	}
	return j.report(context.WithoutCancel(ctx))
}

// prepare checks all that can be checked before the first row, and enrols the rows.
func (r *Runner) prepare(ctx context.Context, request Request) (_ *job, err error) {
	j := &job{Request: request, player: r.Player, settleTime: r.SettleTime, known: -1}
	if j.Workers > r.MaxWorkers {
		return nil, fmt.Errorf("%d workers need more browsers than the %d of AUTOPILOT_MAX_BROWSERS", j.Workers, r.MaxWorkers)
	}
	if j.book, err = r.Player.Store.Load(j.Batch.Playbook); err != nil {
		return nil, err
	}
	if err := j.book.CheckLookup(); err != nil {
		return nil, err
	}
	j.canLookUp, j.announces = len(j.book.AlreadyDone) > 0, j.book.Announces()
	if j.Profile == "" {
		if j.Profile, err = j.book.ProfileName(); err != nil {
			return nil, err
		}
	}
	if err := checkOut(j.Out, j.Rows); err != nil {
		return nil, err
	}
	if j.input, err = readInput(j.Rows, j.Sheet, j.Key, j.book.RowNeeds(), j.Vars); err != nil {
		return nil, err
	}
	records := r.Player.Ledger
	if j.ids, err = records.Enrol(ctx, j.Batch, len(j.input.Rows), j.input.keyOf); err != nil {
		return nil, err
	}
	var unknown []int
	err = records.EachRow(ctx, j.ids, func(index int, row ledger.Row) error {
		if row.Status == ledger.RowDone {
			j.doneBefore++
		}
		if row.Status == ledger.RowDone && !row.Settled && row.Values == j.input.fingerprint(index) {
			j.known = index
		}
		if row.Status == ledger.RowUnknown && j.isDue(row) {
			unknown = append(unknown, index)
		} else if row.Busy || j.isDue(row) {
			j.queue = append(j.queue, index)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Unknown rows go first, so that a run that is cut short has still settled them.
	j.queue = append(unknown, j.queue...)
	j.progress = Progress{Total: len(j.ids), Due: len(j.queue)}
	if j.Limit > 0 {
		j.progress.Due = min(j.Limit, j.progress.Due)
	}
	if j.claims, err = records.NewRowWorker(ctx); err != nil {
		return nil, err
	}
	j.open, j.stop = context.WithCancelCause(context.Background())
	return j, nil
}

func checkOut(out, rows string) error {
	if out == "" {
		return nil
	}
	if err := sheet.CheckPath(out); err != nil {
		return fmt.Errorf("out: %w", err)
	}
	existing, err := os.Stat(out)
	if err != nil {
		return nil
	}
	if source, err := os.Stat(rows); err == nil && os.SameFile(existing, source) {
		return errors.New("out is the file that the rows are read from, which it would replace; choose another")
	}
	return nil
}

func (j *job) isDue(row ledger.Row) bool {
	switch row.Status {
	case ledger.RowPending:
		return true
	case ledger.RowRejected, ledger.RowFailed:
		return j.Retry
	case ledger.RowUnknown:
		return j.canLookUp
	}
	return false
}

func (j *job) report(ctx context.Context) (Summary, error) {
	summary, extracted, err := j.summarise(ctx)
	j.mu.Lock()
	j.returned = true
	summary.Tried, summary.Notes = j.tried, slices.Clone(j.notes)
	fault := j.fault
	j.mu.Unlock()
	if summary.Tried > 0 {
		// A batch counts as one run in the playbook's history.
		if err := j.player.Store.Count(j.book.Name, summary.Counts[ledger.RowFailed]+summary.Counts[ledger.RowUnknown] == 0); err != nil {
			summary.Notes = append(summary.Notes, "warning: "+err.Error())
		}
	}
	if !summary.Complete() {
		summary.Stopped, _ = errors.AsType[Stop](context.Cause(j.open))
	}
	if err == nil && j.Out != "" {
		if err = j.writeResults(ctx, extracted); err != nil {
			err = fmt.Errorf("the results are in the ledger, but not in their file: %w; close it if it is open, and run the same again", err)
		} else {
			summary.Out = j.Out
		}
	}
	return summary, errors.Join(fault, err)
}
