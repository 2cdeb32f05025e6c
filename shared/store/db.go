package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"sync"
)

// DB is a SQLite database that is opened, as by [Open], on first use. Several
// goroutines and processes may share it. Set its fields before that first use.
type DB struct {
	// Name is what errors call the database, such as "the ledger".
	Name string
	// Path gives the file, or the reason that there is no place for one.
	Path func() (string, error)
	// Setting, if not empty, is the setting that moves the file. It is named
	// when the file cannot be opened.
	Setting string
	// Migrations are as for [Open].
	Migrations []string
	// MaxConns limits the open connections. Zero means no limit.
	MaxConns int
	// SkipFlush commits without waiting for the disk. Such a commit survives a
	// killed process, but perhaps not a power cut.
	SkipFlush bool

	mu     sync.Mutex
	opened *sql.DB
}

// Open returns the database. A failed attempt is made again by the next call.
func (d *DB) Open(ctx context.Context) (*sql.DB, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.opened != nil {
		return d.opened, nil
	}
	path, err := d.Path()
	if err != nil {
		return nil, d.unusable(err)
	}
	db, err := open(ctx, path, d.SkipFlush, d.Migrations)
	if err != nil {
		return nil, d.unusable(err)
	}
	db.SetMaxOpenConns(d.MaxConns)
	d.opened = db
	return db, nil
}

func (d *DB) unusable(err error) error {
	if d.Setting == "" {
		return fmt.Errorf("%s is unusable: %w", d.Name, err)
	}
	return fmt.Errorf("%s is unusable (see %s): %w", d.Name, d.Setting, err)
}

// Close closes the database, if it was opened.
func (d *DB) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.opened == nil {
		return nil
	}
	return d.opened.Close()
}

// Exec runs one statement that writes.
func (d *DB) Exec(ctx context.Context, statement string, args ...any) error {
	db, err := d.Open(ctx)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, statement, args...); err != nil {
		return fmt.Errorf("write to %s: %w", d.Name, err)
	}
	return nil
}

// Update commits all of change's statements or none. The transaction holds the
// write lock from its start, so what change reads stays true until the commit.
func (d *DB) Update(ctx context.Context, change func(*sql.Tx) error) error {
	db, err := d.Open(ctx)
	if err != nil {
		return err
	}
	if err := transact(ctx, db, change); err != nil {
		return fmt.Errorf("write to %s: %w", d.Name, err)
	}
	return nil
}

func transact(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Rows returns every row of a query, so that no connection is held while the
// caller works. fields gives the places in a T for a row's columns.
func Rows[T any](ctx context.Context, d *DB, fields func(*T) []any, query string, args ...any) ([]T, error) {
	db, err := d.Open(ctx)
	if err != nil {
		return nil, err
	}
	all, err := scanRows(ctx, db, fields, query, args)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", d.Name, err)
	}
	return all, nil
}

func scanRows[T any](ctx context.Context, db *sql.DB, fields func(*T) []any, query string, args []any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Column is the fields, for [Rows], of a row with one column.
func Column[T any](value *T) []any { return []any{value} }

// Record is the fields, for [Rows], of a row whose one column holds JSON.
func Record[T any](value *T) []any { return []any{JSON(value)} }

// JSON wraps a value that a column holds as JSON text. Pass the value to write
// it, and a pointer to scan it.
func JSON(value any) JSONColumn { return JSONColumn{value: value} }

// JSONColumn is what [JSON] returns.
type JSONColumn struct{ value any }

// Value implements [driver.Valuer].
func (j JSONColumn) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

// Scan implements [sql.Scanner].
func (j JSONColumn) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("JSON is stored as %T", column)
	}
	return json.Unmarshal([]byte(text), j.value)
}
