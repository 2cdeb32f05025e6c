package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Open opens or creates a SQLite database that several processes may share.
// The caller imports modernc.org/sqlite, which keeps it out of this module.
//
// migrations[i] is the SQL that takes the schema from version i to i+1. Append
// to the list; never change a released entry. A file from a newer version is
// refused untouched.
func Open(ctx context.Context, path string, migrations ...string) (*sql.DB, error) {
	return open(ctx, path, false, migrations)
}

func open(ctx context.Context, path string, skipFlush bool, migrations []string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	dsn := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(15000)&_pragma=foreign_keys(1)&_txlock=immediate",
	}
	if skipFlush {
		dsn.RawQuery += "&_pragma=synchronous(NORMAL)"
	}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	if err := prepare(ctx, db, path, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

func prepare(ctx context.Context, db *sql.DB, path string, migrations []string) error {
	version, err := schemaVersion(db.QueryRowContext(ctx, "PRAGMA user_version"), len(migrations))
	if err != nil || version == len(migrations) {
		return err
	}
	// SQLite creates the file readable by all, and gives its journal the same mode.
	if err := os.Chmod(path, 0o600); err != nil {
		return err
	}
	if err := enableWAL(ctx, db); err != nil {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		// Another process may have migrated while we waited for the lock.
		version, err := schemaVersion(tx.QueryRowContext(ctx, "PRAGMA user_version"), len(migrations))
		if err != nil {
			return err
		}
		for ; version < len(migrations); version++ {
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s\n; PRAGMA user_version = %d", migrations[version], version+1)); err != nil {
				return fmt.Errorf("migrate to schema version %d: %w", version+1, err)
			}
		}
		return nil
	})
}

func schemaVersion(row *sql.Row, newest int) (int, error) {
	var version int
	if err := row.Scan(&version); err != nil {
		return 0, err
	}
	if version > newest || version < 0 {
		return 0, fmt.Errorf("its schema version is %d, newer than the %d that this release knows; upgrade the server", version, newest)
	}
	return version, nil
}

// enableWAL retries because SQLite skips its busy timeout when two connections
// change the journal mode at once.
func enableWAL(ctx context.Context, db *sql.DB) error {
	const busy = 5
	for attempt := 0; ; attempt++ {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		var coded interface{ Code() int }
		if !errors.As(err, &coded) || coded.Code()&0xff != busy || attempt == 500 {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
