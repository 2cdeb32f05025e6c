package scratch

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// staysInside writes to a path, which must be refused or read back from within the folder.
func staysInside(t *testing.T, parent, path string) {
	t.Helper()
	folder := &Folder{Dir: filepath.Join(parent, "robot")}
	if folder.WriteFile(path, []byte("x")) == nil {
		if content, err := folder.ReadFile(strings.ReplaceAll(path, "/", `\`)); err != nil || string(content) != "x" {
			t.Errorf("%q reads back as %q, %v", path, content, err)
		}
	}
	if err := errors.Join(os.RemoveAll(folder.Dir), os.Remove(parent), os.Mkdir(parent, 0o700)); err != nil {
		t.Fatalf("%q left something outside the folder: %v", path, err)
	}
}

func TestNoPathLeadsOutside(t *testing.T) {
	r, parent := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	parts := []string{"..", "..", `\`, `\`, "/", "C:", `\\`, ".", " ", "a", "é", "NUL", "*", "\x00"}
	for range 300 {
		var path string
		for range 1 + r.IntN(9) {
			path += parts[r.IntN(len(parts))]
		}
		staysInside(t, parent, path+"f")
	}
}

func FuzzPath(f *testing.F) {
	f.Add(`C:\..\f`)
	f.Fuzz(func(t *testing.T, path string) { staysInside(t, t.TempDir(), path) })
}

func TestFilesAreCopiedIn(t *testing.T) {
	local := t.TempDir()
	original := filepath.Join(local, "May", "Orders.csv")
	if err := errors.Join(os.Mkdir(filepath.Dir(original), 0o700), os.WriteFile(original, []byte("one"), 0o600)); err != nil {
		t.Fatal(err)
	}
	var warnings []string
	folder := &Folder{Dir: t.TempDir(), Warn: func(text string) { warnings = append(warnings, text) }}
	err := errors.Join(
		folder.CopyIn(`\\host\share\In`, local),
		folder.CopyIn(`D:\Only.csv`, original),
		folder.AppendFile(`\\HOST\share\in\may\orders.CSV`, []byte(" two")),
		folder.WriteFile(`D:\New\Out.txt`, nil),
	)
	if err != nil {
		t.Fatal(err)
	}
	written := folder.Written()
	changed, _ := os.ReadFile(folder.LocalPath(written[1]))
	kept, _ := os.ReadFile(original)
	if len(written) != 2 || written[1].Path() != `\\host\share\In\May\Orders.csv` || string(changed) != "one two" || string(kept) != "one" {
		t.Errorf("wrote %v: %q, and the original holds %q", written, changed, kept)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `D:\New`) {
		t.Errorf("warnings: %q", warnings)
	}
	if _, err := folder.ReadFile(original); err == nil {
		t.Error("a local file was read by its own path")
	}
	if err := folder.CopyIn(`C:\x`, filepath.Join(local, "gone")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}
