package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"example.com/rpa-mcp.git/shared/store"
)

// Rows are never pruned. None has a status for being worked on: it has an owner,
// and is marked unknown before anything is sent, so a kill leaves it true.
const batchSchema = `
CREATE TABLE batch_rows (
	id          INTEGER PRIMARY KEY,
	playbook    TEXT NOT NULL COLLATE NOCASE,
	batch       TEXT NOT NULL,
	key_columns TEXT NOT NULL, -- JSON
	key_hash    TEXT NOT NULL,
	label       TEXT NOT NULL,
	status      TEXT NOT NULL DEFAULT 'pending',
	owner       TEXT NOT NULL DEFAULT '',
	record      TEXT NOT NULL DEFAULT '{}', -- JSON of an Attempt
	UNIQUE (playbook, batch, key_hash)
) STRICT;`

// RowStatus says what has become of one row of a sheet.
type RowStatus string

const (
	RowPending RowStatus = "pending"
	RowDone    RowStatus = "done"
	// RowRejected means that the site refused the row.
	RowRejected RowStatus = "rejected"
	// RowFailed means that the playbook stopped before it had sent anything.
	RowFailed RowStatus = "failed"
	// RowUnknown means that the row may have been entered.
	RowUnknown RowStatus = "unknown"
)

// RowStatuses lists every status, in the order in which they are reported.
func RowStatuses() []RowStatus {
	return []RowStatus{RowDone, RowRejected, RowFailed, RowUnknown, RowPending}
}

// Batch names a set of rows in which each key is entered at most once.
type Batch struct {
	Playbook string
	// Name is empty for the playbook's usual batch.
	Name string
}

// RowKey identifies a row within its batch.
type RowKey struct {
	// Columns are those that the key is made of.
	Columns []string
	Hash    string
	// Label is the key as a person reads and types it.
	Label string
}

// Attempt is what is known of the latest try at a row.
type Attempt struct {
	Message string `json:"message,omitempty"`
	// Values is a hash of the values that were entered.
	Values    string      `json:"values,omitempty"`
	Extracted []Extracted `json:"extracted,omitempty"`
	// SentAt is when the row was last known to be on its way to the site.
	SentAt time.Time `json:"sent_at,omitzero"`
	// Run is in the ledger's runs, until pruned, for a row that was not done.
	Run string `json:"run,omitempty"`
	// Partial means that an earlier step had been accepted when the row was rejected.
	Partial bool `json:"partial,omitempty"`
	// Settled means that a lookup or a person gave the status, and no replay.
	Settled bool `json:"settled,omitempty"`
}

// Extracted is one value that a row's replay read.
type Extracted struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Row is the ledger's record of one row.
type Row struct {
	ID     int64
	Batch  Batch
	Label  string
	Status RowStatus
	Attempt
	// Busy means that a live process is working on it.
	Busy bool

	owner string
}

// AsReported shows a row that is being entered as pending: it is marked unknown
// only in case its process dies.
func (r Row) AsReported() Row {
	if r.Busy && r.Status != RowDone {
		r.Status, r.Message = RowPending, "being entered now"
	}
	return r
}

const selectRows = `SELECT id, playbook, batch, label, status, owner, record FROM batch_rows `

func (r *Row) fields() []any {
	return []any{&r.ID, &r.Batch.Playbook, &r.Batch.Name, &r.Label, &r.Status, &r.owner, store.JSON(&r.Attempt)}
}

// Enrol returns the id of each of count rows, and adds the new ones as pending.
//
// keyOf gives a row's key under some columns, or with nil under the present
// choice. It reports false if the sheet lacks one of them. A row that the batch
// knows under an earlier choice of key is thus recognised, and takes the new key.
func (l *Ledger) Enrol(ctx context.Context, b Batch, count int, keyOf func(row int, columns []string) (RowKey, bool)) ([]int64, error) {
	earlier, err := store.Rows(ctx, l.db, store.Record[[]string], `SELECT DISTINCT key_columns FROM batch_rows WHERE playbook = ? AND batch = ?`, b.Playbook, b.Name)
	if err != nil {
		return nil, err
	}
	// A context that can end costs each statement a goroutine.
	ctx = context.WithoutCancel(ctx)
	ids := make([]int64, count)
	// Short transactions leave room for another process that is working.
	const chunk = 1000
	for first := 0; first < count; first += chunk {
		err := l.db.Update(ctx, func(tx *sql.Tx) error {
			e, err := newEnrolment(ctx, tx, b)
			if err != nil {
				return err
			}
			for i := first; i < min(count, first+chunk); i++ {
				key, _ := keyOf(i, nil)
				key.Label = l.clean(key.Label, maxSummary)
				hashes := []string{key.Hash}
				for _, columns := range earlier {
					if slices.Equal(columns, key.Columns) {
						continue
					}
					if old, ok := keyOf(i, columns); ok {
						hashes = append(hashes, old.Hash)
					}
				}
				if ids[i], err = e.add(ctx, key, hashes); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// enrolment holds the statements that enrol rows. They end with their transaction.
type enrolment struct {
	batch               Batch
	find, rekey, insert *sql.Stmt
}

func newEnrolment(ctx context.Context, tx *sql.Tx, b Batch) (enrolment, error) {
	find, findErr := tx.PrepareContext(ctx, `SELECT id FROM batch_rows WHERE playbook = ? AND batch = ? AND key_hash = ?`)
	rekey, rekeyErr := tx.PrepareContext(ctx, `UPDATE batch_rows SET key_columns = ?, key_hash = ?, label = ? WHERE id = ?`)
	insert, insertErr := tx.PrepareContext(ctx, `INSERT INTO batch_rows (playbook, batch, key_columns, key_hash, label) VALUES (?, ?, ?, ?, ?)`)
	return enrolment{batch: b, find: find, rekey: rekey, insert: insert}, errors.Join(findErr, rekeyErr, insertErr)
}

// add looks for a row under each hash, of which the first is the key's own, and inserts it if it is new.
func (e enrolment) add(ctx context.Context, key RowKey, hashes []string) (id int64, err error) {
	for _, hash := range hashes {
		err := e.find.QueryRowContext(ctx, e.batch.Playbook, e.batch.Name, hash).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			continue
		}
		if err == nil && hash != key.Hash {
			_, err = e.rekey.ExecContext(ctx, store.JSON(key.Columns), key.Hash, key.Label, id)
		}
		return id, err
	}
	result, err := e.insert.ExecContext(ctx, e.batch.Playbook, e.batch.Name, store.JSON(key.Columns), key.Hash, key.Label)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// EachRow visits the rows with some ids, in the order of the ids.
func (l *Ledger) EachRow(ctx context.Context, ids []int64, visit func(index int, row Row) error) error {
	const chunk = 500
	for first := 0; first < len(ids); first += chunk {
		rows, err := l.rows(ctx, `JOIN (SELECT key AS place, value AS wanted FROM json_each(?)) ON id = wanted ORDER BY place`,
			store.JSON(ids[first:min(len(ids), first+chunk)]))
		if err != nil {
			return err
		}
		for i, row := range rows {
			if err := visit(first+i, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// BatchRows lists the rows of all of a playbook's batches, oldest first.
func (l *Ledger) BatchRows(ctx context.Context, playbook string) ([]Row, error) {
	return l.rows(ctx, `WHERE playbook = ? ORDER BY batch, id`, playbook)
}

func (l *Ledger) rows(ctx context.Context, clauses string, args ...any) ([]Row, error) {
	rows, err := store.Rows(ctx, l.db, (*Row).fields, selectRows+clauses, args...)
	for i := range rows {
		rows[i].Busy = l.isOwned(rows[i])
	}
	return rows, err
}

func (l *Ledger) isOwned(row Row) bool { return row.owner != "" && l.isAlive(row.owner) }

// Discard ends a run and removes it, for a row whose outcome its batch keeps.
// Thousands of those would otherwise push every other run out of the ledger.
func (w *Writer) Discard(ctx context.Context) error {
	defer release(w.alive)
	ctx = context.WithoutCancel(ctx)
	return w.ledger.db.Update(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM submits WHERE run = ?`, w.run.ID); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM runs WHERE id = ?`, w.run.ID)
		return err
	})
}

// SettleRow sets the status of the row with a label, as a person has found it to be.
func (l *Ledger) SettleRow(ctx context.Context, b Batch, label string, status RowStatus) (before Row, err error) {
	found, err := l.rows(ctx, `WHERE playbook = ? AND batch = ? AND label = ?`, b.Playbook, b.Name, label)
	if err != nil {
		return Row{}, err
	}
	if len(found) != 1 {
		return Row{}, fmt.Errorf("%d rows of this batch have the key %.100q; `autopilot-mcp rows %s` lists the keys", len(found), label, b.Playbook)
	}
	worker, err := l.NewRowWorker(ctx)
	if err != nil {
		return Row{}, err
	}
	defer worker.Close()
	before, err = worker.Claim(ctx, found[0].ID)
	if err != nil {
		return before, err
	}
	if before.Busy {
		return before, fmt.Errorf("row %.100q is being entered now; wait for that run to end", label)
	}
	row := before
	row.Status, row.Settled, row.Message = status, true, "settled by a person"
	return before, worker.Release(ctx, row)
}

// RowWorker claims rows, so that no other worker in any process takes them. Its
// writes outlive their context, since what was done must be recorded.
type RowWorker struct {
	ledger *Ledger
	id     string
	// alive is freed by the system when the process dies, and its claims with it.
	alive *flock.Flock
}

// NewRowWorker returns a worker, which the caller closes. It is safe for concurrent use on different rows.
func (l *Ledger) NewRowWorker(ctx context.Context) (*RowWorker, error) {
	// Opening creates the folder that the lock file goes in.
	if _, err := l.db.Open(ctx); err != nil {
		return nil, err
	}
	id := "rows-" + newID(Now())
	w := &RowWorker{ledger: l, id: id, alive: l.lock(id)}
	if err := w.alive.Lock(); err != nil {
		return nil, fmt.Errorf("start a batch: %w", err)
	}
	return w, nil
}

// Close gives up the worker's claims.
func (w *RowWorker) Close() { release(w.alive) }

// Claim takes a row and returns it as it stands, unless it is Busy.
func (w *RowWorker) Claim(ctx context.Context, id int64) (row Row, err error) {
	ctx = context.WithoutCancel(ctx)
	err = w.ledger.db.Update(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, selectRows+`WHERE id = ?`, id).Scan(row.fields()...); err != nil {
			return err
		}
		if row.Busy = w.ledger.isOwned(row); row.Busy {
			return nil
		}
		_, err := tx.ExecContext(ctx, `UPDATE batch_rows SET owner = ? WHERE id = ?`, w.id, id)
		return err
	})
	return row, err
}

// Hold writes a claimed row, keeps the claim, and returns once the row is on
// the disk, so that it also survives a power cut.
func (w *RowWorker) Hold(ctx context.Context, row Row) error {
	return w.write(ctx, w.ledger.flushed, row, w.id)
}

// Release writes a claimed row and gives it up.
func (w *RowWorker) Release(ctx context.Context, row Row) error {
	return w.write(ctx, w.ledger.db, row, "")
}

func (w *RowWorker) write(ctx context.Context, db *store.DB, row Row, owner string) error {
	// A spreadsheet's cell holds 32,767 characters.
	const maxValue = 32_000
	row.Message = w.ledger.clean(row.Message, maxMessage)
	row.Extracted = slices.Clone(row.Extracted)
	for i, extracted := range row.Extracted {
		row.Extracted[i].Value = w.ledger.clean(extracted.Value, maxValue)
	}
	return db.Exec(context.WithoutCancel(ctx), `UPDATE batch_rows SET status = ?, record = ?, owner = ? WHERE id = ? AND owner = ?`,
		row.Status, store.JSON(row.Attempt), owner, row.ID, w.id)
}
