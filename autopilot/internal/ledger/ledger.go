// Package ledger keeps a record of every playbook run in SQLite, with a dump of
// the page for a run that failed. Several processes may share one ledger.
package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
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

	mu sync.Mutex
	db *sql.DB
}

// New returns the ledger in a data folder. It holds the newest keep runs, and
// passes all text that it writes through mask.
func New(dataDir string, keep int, mask func(string) string) *Ledger {
	return &Ledger{dir: dataDir, keep: keep, mask: mask}
}

// Path is the database file.
func (l *Ledger) Path() string { return filepath.Join(l.dir, "playbook-runs", "ledger.db") }

// Close releases the database.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		return nil
	}
	return l.db.Close()
}

func (l *Ledger) open(ctx context.Context) (*sql.DB, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db != nil {
		return l.db, nil
	}
	db, err := store.Open(ctx, l.Path(), schema)
	if err != nil {
		return nil, err
	}
	// Each step is written as it starts. NORMAL survives a killed process and
	// spares a disk flush per step; it is set per connection, so there is one.
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, "PRAGMA synchronous = NORMAL"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	l.db = db
	return db, nil
}

// Filter chooses runs. Its zero fields choose all.
type Filter struct {
	Name    string
	Success *bool
}

// List returns up to limit runs without their traces, newest first.
func (l *Ledger) List(ctx context.Context, f Filter, limit, offset int) ([]Run, error) {
	db, err := l.current(ctx)
	if err != nil {
		return nil, err
	}
	return records[Run](ctx, db, `SELECT record FROM runs
		WHERE (?1 = '' OR name = ?1) AND (?2 IS NULL OR status != ?3 AND (status = ?4) = ?2)
		ORDER BY id DESC LIMIT ?5 OFFSET ?6`, f.Name, f.Success, Running, Completed, limit, offset)
}

// Get returns one run with its trace.
func (l *Ledger) Get(ctx context.Context, id string) (Run, error) {
	db, err := l.current(ctx)
	if err != nil {
		return Run{}, err
	}
	found, err := records[Run](ctx, db, "SELECT record FROM runs WHERE id = ?", id)
	if err != nil {
		return Run{}, err
	}
	if len(found) == 0 {
		return Run{}, fmt.Errorf("run %.100q not found; call playbook_run_list, which has the newest %d", id, l.keep)
	}
	found[0].Trace, err = trace(ctx, db, id)
	return found[0], err
}

// Result returns the whole result of one entry of a run's trace.
func (l *Ledger) Result(ctx context.Context, id string, entry int) (string, error) {
	db, err := l.open(ctx)
	if err != nil {
		return "", err
	}
	var result string
	err = db.QueryRowContext(ctx, "SELECT result FROM steps WHERE run = ? AND entry = ?", id, entry).Scan(&result)
	if errors.Is(err, sql.ErrNoRows) {
		return "", fmt.Errorf("run %.100q has no entry %d in its step_trace; entries count from 0", id, entry)
	}
	return result, err
}

// current opens the database and closes the runs that were left open.
func (l *Ledger) current(ctx context.Context) (*sql.DB, error) {
	db, err := l.open(ctx)
	if err != nil {
		return nil, err
	}
	return db, l.closeKilled(ctx, db)
}

func trace(ctx context.Context, db *sql.DB, id string) ([]Step, error) {
	return records[Step](ctx, db, "SELECT record FROM steps WHERE run = ? ORDER BY entry", id)
}

// records decodes the one JSON column of a query.
func records[T any](ctx context.Context, db *sql.DB, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var text []byte
		var record T
		if err := rows.Scan(&text); err != nil {
			return nil, fmt.Errorf("read the ledger: %w", err)
		}
		if err := json.Unmarshal(text, &record); err != nil {
			return nil, fmt.Errorf("read the ledger: %w", err)
		}
		all = append(all, record)
	}
	return all, rows.Err()
}
