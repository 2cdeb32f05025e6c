package archive

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/store"
)

// Log is a kind of record that the Control Room deletes with age.
type Log string

const (
	Executions Log = "executions"
	Events     Log = "events"
)

// batch is how many records a scan holds at once.
const batch = 2000

// Execution returns a run whose record will change no more, or nil.
func (a *Archive) Execution(ctx context.Context, id string) (*controlroom.Execution, error) {
	runs, err := store.Rows(ctx, a.db, store.Record[controlroom.Execution], `SELECT record FROM executions WHERE id = ? AND final`, id)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], nil
}

// selection is rows of a log, with the column that holds their time.
type selection struct {
	log          Log
	time, filter string
	args         []any
}

func within(log Log, time string, w controlroom.Window) selection {
	until := int64(math.MaxInt64)
	if !w.Until.IsZero() {
		until = w.Until.UnixMilli()
	}
	return selection{log, time, time + " BETWEEN ? AND ?", []any{w.Since.UnixMilli(), until}}
}

func (s *selection) and(condition string, args ...any) {
	s.filter, s.args = s.filter+" AND "+condition, append(s.args, args...)
}

func selectRuns(q controlroom.Query) selection {
	s := within(Executions, "began", q.Window)
	s.and("final")
	if len(q.Statuses) > 0 {
		statuses := make([]any, len(q.Statuses))
		for i, status := range q.Statuses {
			statuses[i] = string(status)
		}
		s.and("status IN (?"+strings.Repeat(",?", len(statuses)-1)+")", statuses...)
	}
	if controlroom.IsNumeric(q.Bot) {
		s.and("file_id = ?", q.Bot)
	} else if q.Bot != "" {
		s.and("instr(lower_name, ?)", strings.ToLower(q.Bot))
	}
	return s
}

func (a *Archive) count(ctx context.Context, s selection) (int, error) {
	counts, err := store.Rows(ctx, a.db, store.Column[int], fmt.Sprintf(`SELECT count(*) FROM %s WHERE %s`, s.log, s.filter), s.args...)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// scan visits a page of a selection, newest first, until visit returns false.
func scan[T any](ctx context.Context, a *Archive, s selection, page controlroom.Page, visit func(T) bool) error {
	type row struct {
		time  int64
		id    string
		value T
	}
	fields := func(r *row) []any { return []any{&r.time, &r.id, store.JSON(&r.value)} }
	statement := fmt.Sprintf(`SELECT %[2]s, id, record FROM %[1]s WHERE %[3]s AND (%[2]s, id) < (?, ?) ORDER BY %[2]s DESC, id DESC LIMIT ? OFFSET ?`,
		s.log, s.time, s.filter)
	left, last := math.MaxInt, row{time: math.MaxInt64}
	if page.Limit > 0 {
		left = page.Limit
	}
	for skip := page.Offset; left > 0; skip, left = 0, left-batch {
		rows, err := store.Rows(ctx, a.db, fields, statement, append(s.args, last.time, last.id, min(left, batch), skip)...)
		for _, last = range rows {
			if !visit(last.value) {
				return nil
			}
		}
		if len(rows) < batch {
			return err
		}
		s.args[1] = last.time // the window's end, which bounds the index scan
	}
	return nil
}

// CountExecutions counts the final runs that a query selects, on all its pages.
func (a *Archive) CountExecutions(ctx context.Context, q controlroom.Query) (int, error) {
	return a.count(ctx, selectRuns(q))
}

// Executions visits the final runs that a query selects, newest first.
func (a *Archive) Executions(ctx context.Context, q controlroom.Query, visit func(controlroom.Execution) bool) error {
	return scan(ctx, a, selectRuns(q), q.Page, visit)
}

// CountEvents counts the events in a window.
func (a *Archive) CountEvents(ctx context.Context, w controlroom.Window) (int, error) {
	return a.count(ctx, within(Events, "at", w))
}

// Events visits the events in a window, newest first.
func (a *Archive) Events(ctx context.Context, w controlroom.Window, visit func(controlroom.Event) bool) error {
	return scan(ctx, a, within(Events, "at", w), controlroom.Page{}, visit)
}

// Progress is how much of a log has been copied. It is zero until the first copy.
type Progress struct {
	// Window is the span that is held without a gap.
	controlroom.Window
	// Newest is the time of the last row copied, by the Control Room's clock.
	Newest time.Time
}

// Copied returns a log's progress.
func (a *Archive) Copied(ctx context.Context, log Log) (Progress, error) {
	fields := func(p *Progress) []any { return []any{millis{&p.Since}, millis{&p.Until}, millis{&p.Newest}} }
	rows, err := store.Rows(ctx, a.db, fields, `SELECT since, until, newest FROM copied WHERE log = ?`, string(log))
	if len(rows) == 0 {
		return Progress{}, err
	}
	return rows[0], nil
}

// setCopied does nothing for zero progress.
func setCopied(ctx context.Context, tx *sql.Tx, log Log, p Progress) error {
	if p.Until.IsZero() {
		return nil
	}
	_, err := tx.ExecContext(ctx, `REPLACE INTO copied VALUES (?, ?, ?, ?)`, string(log), p.Since.UnixMilli(), p.Until.UnixMilli(), p.Newest.UnixMilli())
	return err
}

// CountHeld counts the runs in a window, unfinished ones too.
func (a *Archive) CountHeld(ctx context.Context, w controlroom.Window) (int, error) {
	return a.count(ctx, within(Executions, "began", w))
}

// AddExecutions stores runs, marks their bots as due and records the progress,
// all or nothing. It returns how many finished runs were new.
func (a *Archive) AddExecutions(ctx context.Context, runs []controlroom.Execution, copied Progress) (added int, err error) {
	err = a.db.Update(ctx, func(tx *sql.Tx) error {
		stored, err := putRuns(ctx, tx, runs...)
		if err != nil {
			return err
		}
		due := map[controlroom.ID]string{}
		for _, run := range stored {
			if run.Status.Finished() {
				added++
			}
			if run.IsBot() && run.FileID != "" {
				due[run.FileID] = run.FileName
			}
		}
		for id, name := range due {
			if _, err := tx.ExecContext(ctx, `REPLACE INTO bots_due VALUES (?, ?)`, string(id), name); err != nil {
				return err
			}
		}
		return setCopied(ctx, tx, Executions, copied)
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}

// putRuns leaves a final record as it is, and returns the runs that it wrote.
func putRuns(ctx context.Context, tx *sql.Tx, runs ...controlroom.Execution) ([]controlroom.Execution, error) {
	const upsert = `INSERT INTO executions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
		SET began = excluded.began, status = excluded.status, final = excluded.final, record = excluded.record WHERE NOT final`
	return insert(ctx, tx, upsert, runs, func(run controlroom.Execution, record string) []any {
		return []any{string(run.ID), run.Began().UnixMilli(), string(run.Status), string(run.FileID), strings.ToLower(run.FileName), run.Status.Finished(), record}
	})
}

// AddEvents stores events and records the progress, all or nothing. It returns
// how many were new. An event without a readable time is filed with the newest.
func (a *Archive) AddEvents(ctx context.Context, events []controlroom.Event, copied Progress) (int, error) {
	var stored []controlroom.Event
	err := a.db.Update(ctx, func(tx *sql.Tx) (err error) {
		stored, err = insert(ctx, tx, `INSERT OR IGNORE INTO events VALUES (?, ?, ?)`, events, func(e controlroom.Event, record string) []any {
			id, at := string(e.ID), e.At.Time
			if id == "" {
				id = fmt.Sprintf("%x", sha256.Sum256([]byte(record)))
			}
			if at.IsZero() {
				at = copied.Newest
			}
			return []any{id, at.UnixMilli(), record}
		})
		if err != nil {
			return err
		}
		return setCopied(ctx, tx, Events, copied)
	})
	if err != nil {
		return 0, err
	}
	return len(stored), nil
}

// insert runs a statement for each value, and returns those that changed a row.
func insert[T any](ctx context.Context, tx *sql.Tx, statement string, values []T, args func(value T, record string) []any) (changed []T, err error) {
	prepared, err := tx.PrepareContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer prepared.Close()
	for _, value := range values {
		record, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		result, err := prepared.ExecContext(ctx, args(value, string(record))...)
		if err != nil {
			return nil, err
		}
		if n, _ := result.RowsAffected(); n > 0 { // SQLite always knows
			changed = append(changed, value)
		}
	}
	return changed, nil
}

// Unfinished lists the runs that had not finished when they were last read.
func (a *Archive) Unfinished(ctx context.Context) ([]string, error) {
	return store.Rows(ctx, a.db, store.Column[string], `SELECT id FROM executions WHERE NOT final`)
}

// Abandon makes a run's last record final, once the Control Room has dropped it.
func (a *Archive) Abandon(ctx context.Context, id string) error {
	return a.db.Exec(ctx, `UPDATE executions SET final = 1 WHERE id = ?`, id)
}
