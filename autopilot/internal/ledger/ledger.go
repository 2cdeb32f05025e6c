// Package ledger keeps a record of every playbook run in SQLite, with a dump of
// the page for a run that failed. Several processes may share one ledger.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	_ "modernc.org/sqlite" // the driver that store.Open uses

	"example.com/rpa-mcp.git/shared/store"
)

const schema = `
CREATE TABLE runs (
	id     TEXT PRIMARY KEY,
	name   TEXT NOT NULL,
	status TEXT NOT NULL,
	dump   TEXT NOT NULL DEFAULT '',
	record TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX runs_by_name ON runs (name, id);
CREATE INDEX runs_by_status ON runs (status);
CREATE TABLE steps (
	run    TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
	entry  INTEGER NOT NULL,
	record TEXT NOT NULL,
	result TEXT NOT NULL,
	PRIMARY KEY (run, entry)
);`

// Ledger opens its database on first use.
type Ledger struct {
	dir  string
	keep int
	mask func(string) string
	// db and flushed are the same file. A write to flushed waits for the disk.
	db, flushed *store.DB

	// stopped has the ids of the runs that have failed and not yet ended.
	stopped sync.Map
	// delivering waits for the completed runs whose submits are still on record.
	delivering sync.WaitGroup
	closing    context.Context
	close      context.CancelFunc
}

// New returns the ledger in a data folder. It holds the newest keep runs, and
// passes all text that it writes through mask.
func New(dataDir string, keep int, mask func(string) string) *Ledger {
	l := &Ledger{dir: dataDir, keep: keep, mask: mask}
	l.closing, l.close = context.WithCancel(context.Background())
	l.db, l.flushed = l.database(), l.database()
	// Each step is written as it starts, which is too often to wait for the disk.
	l.db.SkipFlush = true
	return l
}

func (l *Ledger) database() *store.DB {
	return &store.DB{
		Name:       "the ledger",
		Path:       func() (string, error) { return l.Path(), nil },
		Setting:    "AUTOPILOT_DATA_DIR",
		Migrations: []string{schema, submitSchema, batchSchema},
		MaxConns:   1,
	}
}

// Path is the database file.
func (l *Ledger) Path() string { return filepath.Join(l.dir, "playbook-runs", "ledger.db") }

// Close releases the database.
func (l *Ledger) Close() error {
	l.close()
	l.delivering.Wait()
	return errors.Join(l.db.Close(), l.flushed.Close())
}

// Filter chooses runs. Its zero fields choose all.
type Filter struct {
	Name    string
	Success *bool
}

// List returns up to limit runs without their traces, newest first.
func (l *Ledger) List(ctx context.Context, f Filter, limit, offset int) ([]Run, error) {
	if err := l.closeKilled(ctx); err != nil {
		return nil, err
	}
	return records[Run](ctx, l.db, `SELECT record FROM runs
		WHERE (?1 = '' OR name = ?1) AND (?2 IS NULL OR status != ?3 AND (status = ?4) = ?2)
		ORDER BY id DESC LIMIT ?5 OFFSET ?6`, f.Name, f.Success, Running, Completed, limit, offset)
}

// Get returns one run with its trace.
func (l *Ledger) Get(ctx context.Context, id string) (Run, error) {
	if err := l.closeKilled(ctx); err != nil {
		return Run{}, err
	}
	found, err := records[Run](ctx, l.db, "SELECT record FROM runs WHERE id = ?", id)
	if err != nil {
		return Run{}, err
	}
	if len(found) == 0 {
		return Run{}, fmt.Errorf("run %.100q not found; call playbook_run_list, which has the newest %d", id, l.keep)
	}
	found[0].Trace, err = l.trace(ctx, id)
	return found[0], err
}

// Result returns the whole result of one entry of a run's trace.
func (l *Ledger) Result(ctx context.Context, id string, entry int) (string, error) {
	results, err := store.Rows(ctx, l.db, store.Column[string], "SELECT result FROM steps WHERE run = ? AND entry = ?", id, entry)
	if err != nil {
		return "", err
	}
	if len(results) == 0 {
		return "", fmt.Errorf("run %.100q has no entry %d in its step_trace; entries count from 0", id, entry)
	}
	return results[0], nil
}

func (l *Ledger) trace(ctx context.Context, id string) ([]Step, error) {
	return records[Step](ctx, l.db, "SELECT record FROM steps WHERE run = ? ORDER BY entry", id)
}

// records decodes the one JSON column of a query. No rows give an empty list,
// not nil, which a reply would show as null.
func records[T any](ctx context.Context, db *store.DB, query string, args ...any) ([]T, error) {
	found, err := store.Rows(ctx, db, store.Record[T], query, args...)
	return append([]T{}, found...), err
}
