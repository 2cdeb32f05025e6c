package ledger

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/shared/store"
)

// These tests are of store.DB. They are here because the module shared links no SQLite driver.

const (
	notesV1 = `CREATE TABLE notes (text TEXT NOT NULL)`
	notesV2 = `ALTER TABLE notes ADD COLUMN tags TEXT NOT NULL DEFAULT '["old"]'`
)

func notes(t *testing.T, path string, migrations ...string) *store.DB {
	db := &store.DB{Name: "the notes", Path: func() (string, error) { return path, nil }, Migrations: migrations}
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

// savedNotes returns a closed file with one note.
func savedNotes(t *testing.T, migrations ...string) string {
	path := filepath.Join(t.TempDir(), "notes.db")
	db := notes(t, path, migrations...)
	check(t, db.Exec(t.Context(), `INSERT INTO notes (text) VALUES ('kept')`))
	check(t, db.Close())
	return path
}

func TestStoreMigratesOnceAmongSeveralOpeners(t *testing.T) {
	path := savedNotes(t, notesV1)
	var openers sync.WaitGroup
	for range 4 {
		db := notes(t, path, notesV1, notesV2)
		openers.Go(func() {
			got, err := store.Rows(t.Context(), db, store.Record[[]string], `SELECT tags FROM notes WHERE text = 'kept'`)
			if diff := cmp.Diff([][]string{{"old"}}, got); diff != "" || err != nil {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
	openers.Wait()
}

func TestStoreUndoesAFailedMigration(t *testing.T) {
	path := savedNotes(t, notesV1)
	_, err := notes(t, path, notesV1, `DELETE FROM notes`, `NOT SQL`).Open(t.Context())
	if err == nil || !strings.Contains(err.Error(), "migrate to schema version 3") {
		t.Fatalf("got %v", err)
	}
	got, err := store.Rows(t.Context(), notes(t, path, notesV1), store.Column[string], `SELECT text FROM notes`)
	if len(got) != 1 || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestStoreRefusesANewerFileUntouched(t *testing.T) {
	path := savedNotes(t, notesV1, notesV2)
	before, err := os.ReadFile(path)
	check(t, err)
	err = notes(t, path, notesV1).Exec(t.Context(), `DELETE FROM notes`)
	if err == nil || !strings.Contains(err.Error(), "upgrade the server") {
		t.Errorf("got %v", err)
	}
	after, err := os.ReadFile(path)
	check(t, err)
	if !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestStoreUpdateIsAllOrNothing(t *testing.T) {
	db := notes(t, savedNotes(t, notesV1), notesV1)
	failure := errors.New("changed my mind")
	err := db.Update(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.ExecContext(t.Context(), `DELETE FROM notes`)
		check(t, err)
		return failure
	})
	got, _ := store.Rows(t.Context(), db, store.Column[string], `SELECT text FROM notes`)
	if !errors.Is(err, failure) || len(got) != 1 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestStoreCreatesNothingBeforeFirstUse(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	check(t, notes(t, filepath.Join(dir, "notes.db"), notesV1).Close())
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was created")
	}
}
