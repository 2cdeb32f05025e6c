package playbook

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// releasedStore is a copy of the playbooks that the first release saved.
func releasedStore(t *testing.T) Store {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	return NewStore(dir)
}

func TestReleasedPlaybooksOpenWhole(t *testing.T) {
	s := releasedStore(t)
	for name, needs := range map[string]string{"claim": "description", "branch": ""} {
		book, err := s.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := book.Check(func(string) bool { return false })
		if err != nil || strings.Contains(strings.Join(warnings, "\n"), "ignores") {
			t.Errorf("%s: %v, %q", name, err, warnings)
		}
		if got := strings.Join(book.Needs(), " "); got != needs {
			t.Errorf("%s needs %q, want %q", name, got, needs)
		}
		path, _ := s.Path(name)
		stored, _ := os.ReadFile(path)
		encoded, err := book.encode()
		if diff := cmp.Diff(strings.Fields(string(stored)), strings.Fields(string(encoded))); diff != "" || err != nil {
			t.Errorf("%s is not written back as it was: %v\n%s", name, err, diff)
		}
	}
}

func TestNewerPlaybookIsRefusedUntouched(t *testing.T) {
	s := releasedStore(t)
	book, err := s.Load("claim")
	if err != nil {
		t.Fatal(err)
	}
	path, _ := s.Path("claim")
	stored, _ := os.ReadFile(path)
	newer := bytes.Replace(stored, []byte(`"version": 1`), []byte(`"version": 999`), 1)
	if err := os.WriteFile(path, newer, 0o600); err != nil {
		t.Fatal(err)
	}
	_, loadErr := s.Load("claim")
	for _, err := range []error{loadErr, s.Save(book), s.Count("claim", true)} {
		if err == nil || !strings.Contains(err.Error(), "upgrade the server") {
			t.Errorf("got %v", err)
		}
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(after, newer) {
		t.Error("the file changed")
	}
}
