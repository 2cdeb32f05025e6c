package store

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Open and DB are tested in autopilot's package ledger, which links the SQLite driver.

func TestDir(t *testing.T) {
	home := t.TempDir()
	dir, err := Dir("", "x", func(name string) string { return map[string]string{"HOME": home, "LOCALAPPDATA": home}[name] })
	if err != nil || !strings.HasPrefix(dir, home) || !strings.HasSuffix(dir, filepath.Join("rpa-mcp", "x")) {
		t.Errorf("got %q, %v", dir, err)
	}
	empty := func(string) string { return "" }
	if dir, err := Dir(home, "x", empty); dir != home || err != nil {
		t.Errorf("override: got %q, %v", dir, err)
	}
	if _, err := Dir("", "x", empty); err == nil {
		t.Error("no home folder gave no error")
	}
}

func TestWriteFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	for _, text := range []string{"a long first text", "second"} {
		if err := WriteFile(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
	for _, p := range []string{path, filepath.Dir(path)} {
		if info, _ := os.Stat(p); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", p, info.Mode())
		}
	}
}
