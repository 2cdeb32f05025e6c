// Package archive keeps in SQLite what the Control Room will delete or
// overwrite: executions, audit events and the versions of bots.
package archive

import (
	"fmt"
	"path/filepath"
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
	db  *store.DB
}

// New touches nothing; the first use opens or creates the database. stateDir
// overrides the user's data directory.
func New(stateDir, account string, getenv func(string) string) *Archive {
	state, err := store.Dir(stateDir, "a360", getenv)
	dir := filepath.Join(state, "snapshots", account)
	return &Archive{dir: dir, db: &store.DB{
		Name:       "the local archive",
		Path:       func() (string, error) { return filepath.Join(dir, "archive.db"), err },
		Setting:    "A360_STATE_DIR",
		Migrations: []string{schema1, catalogSchema, releasesSchema},
		MaxConns:   4,
	}}
}

// Path is the database's file.
func (a *Archive) Path() (string, error) { return a.db.Path() }

// Close closes the database, if it was opened.
func (a *Archive) Close() error { return a.db.Close() }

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
