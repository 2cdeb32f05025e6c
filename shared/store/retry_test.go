package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// holdBriefly keeps a new file open for a moment. Only on Windows does that get in the way.
func holdBriefly(t *testing.T, path string) {
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(200*time.Millisecond, func() { file.Close() })
}

func TestWriteFileWaitsForAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	holdBriefly(t, path)
	if err := WriteFile(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRemoveAllWaitsForAHelper(t *testing.T) {
	dir := t.TempDir()
	holdBriefly(t, filepath.Join(dir, "lockfile"))
	if err := RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder remains: %v", err)
	}
}
