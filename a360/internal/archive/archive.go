// Package archive keeps in SQLite what the Control Room will delete or
// overwrite: executions, audit events and the versions of bots.
package archive

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver

	"example.com/rpa-mcp.git/shared/store"
)

// Times are Unix milliseconds. A record is the JSON of a controlroom type, which
// uses the Control Room's own field names.
const schema1 = `
CREATE TABLE executions (
	id TEXT PRIMARY KEY,
	began INTEGER NOT NULL,
	status TEXT NOT NULL,
	file_id TEXT NOT NULL,
	lower_name TEXT NOT NULL,
	final INTEGER NOT NULL, -- 0 while the Control Room may still change the record
	record TEXT NOT NULL
);
CREATE INDEX executions_by_time ON executions (began, id);
CREATE INDEX executions_by_bot ON executions (file_id, began);
CREATE INDEX executions_unfinished ON executions (id) WHERE NOT final;

CREATE TABLE events (id TEXT PRIMARY KEY, at INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX events_by_time ON events (at, id);

CREATE TABLE contents (hash TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE versions (
	file_id TEXT NOT NULL,
	number INTEGER NOT NULL,
	hash TEXT NOT NULL REFERENCES contents,
	name TEXT NOT NULL,
	path TEXT NOT NULL,
	since INTEGER NOT NULL,
	dated INTEGER NOT NULL,
	last_seen INTEGER NOT NULL,
	PRIMARY KEY (file_id, number)
);

CREATE TABLE snapshots (execution_id TEXT PRIMARY KEY REFERENCES executions, files TEXT NOT NULL, complete INTEGER NOT NULL);

CREATE TABLE copied (log TEXT PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL, newest INTEGER NOT NULL);
-- Bots that ran, and have not been read since.
CREATE TABLE bots_due (file_id TEXT PRIMARY KEY, name TEXT NOT NULL);
`

// Archive is one account's store. Several goroutines and processes may share it.
type Archive struct {
	dir string
	// dirErr is why there is no folder to use.
	dirErr error

	mu sync.Mutex
	db *sql.DB
}

// New touches nothing; the first use opens or creates the database. stateDir
// overrides the user's data directory.
func New(stateDir, account string, getenv func(string) string) *Archive {
	dir, err := store.Dir(stateDir, "a360", getenv)
	return &Archive{dir: filepath.Join(dir, "snapshots", account), dirErr: err}
}

// Path is the database's file.
func (a *Archive) Path() (string, error) { return filepath.Join(a.dir, "archive.db"), a.dirErr }

// Close closes the database, if it was opened.
func (a *Archive) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.db == nil {
		return nil
	}
	return a.db.Close()
}

func (a *Archive) open(ctx context.Context) (*sql.DB, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.db != nil {
		return a.db, nil
	}
	path, err := a.Path()
	if err == nil {
		a.db, err = store.Open(ctx, path, schema1)
	}
	if err != nil {
		return nil, fmt.Errorf("the local archive is unusable (see A360_STATE_DIR): %w", err)
	}
	a.db.SetMaxOpenConns(4)
	return a.db, nil
}

// update runs change in one transaction.
func (a *Archive) update(ctx context.Context, change func(*sql.Tx) error) error {
	db, err := a.open(ctx)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err == nil {
		defer func() { _ = tx.Rollback() }()
		if err = change(tx); err == nil {
			err = tx.Commit()
		}
	}
	if err != nil {
		return fmt.Errorf("write to the local archive: %w", err)
	}
	return nil
}

// query returns every row, so that no connection is held while callers work.
// fields gives the places in a T for a row's columns.
func query[T any](ctx context.Context, a *Archive, fields func(*T) []any, statement string, args ...any) (all []T, err error) {
	db, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := db.QueryContext(ctx, statement, args...)
	if err == nil {
		defer rows.Close()
		for err == nil && rows.Next() {
			var row T
			err = rows.Scan(fields(&row)...)
			all = append(all, row)
		}
		if err == nil {
			err = rows.Err()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the local archive: %w", err)
	}
	return all, nil
}

// column is the fields of a row with one column.
func column[T any](value *T) []any { return []any{value} }

// millis scans a stored time.
type millis struct{ *time.Time }

func (m millis) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	*m.Time = time.UnixMilli(n).UTC()
	return nil
}
