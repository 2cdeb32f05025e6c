package playbook

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const oldFile = `{
  "start_url": "https://shop.example/",
  "description": "Bücher",
  "owner": {"team": "ops"},
  "steps": [{"action": "run_js", "script": "a < b && c", "note": 1.50}],
  "created": "2024-01-02", "last_success": null, "success_count": 3, "fail_count": 1
}`

func storeWith(t *testing.T, content string) Store {
	s := NewStore(t.TempDir())
	must(t, os.MkdirAll(s.dir, 0o700))
	must(t, os.WriteFile(filepath.Join(s.dir, "old.json"), []byte(content), 0o600))
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestLoadFilesAsEditorsSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(oldFile)
	must(t, err)
	for name, content := range map[string]string{"BOM and CRLF": "\ufeff" + strings.ReplaceAll(oldFile, "\n", "\r\n"), "UTF-16": utf16} {
		book, err := storeWith(t, content).Load("old")
		if err != nil || book.Name != "old" || book.Description != "Bücher" || len(book.Steps) != 1 {
			t.Errorf("%s: %+v, %v", name, book, err)
		}
	}
	for content, want := range map[string]string{
		strings.Replace(oldFile, "ü", "\xfc", 1):  "save it as UTF-8",
		strings.Replace(oldFile, `},`, `},,`, 1):  "not valid JSON at line 4",
		`{"steps": {}}`:                           "steps must be an array, not a JSON object",
		`{"start_url": "https://shop.example/"}`:  `no "steps"`,
		`{"version": 3, "steps": "another kind"}`: "upgrade the server",
	} {
		_, err := storeWith(t, content).Load("old")
		wantError(t, err, want)
	}
}

func TestNotesUnderAddedKeysAreKept(t *testing.T) {
	s := storeWith(t, `{"version": "1.0", "variables": {"q": "what to find"}, "profile": ["a"],`+oldFile[1:])
	must(t, s.Count("old", true))
	book, err := s.Load("old")
	must(t, err)
	if book.Variables != nil || book.SuccessCount != 4 || string(book.otherKeys["version"]) != `"1.0"` || len(book.otherKeys) != 4 {
		t.Errorf("got %+v", book)
	}
	must(t, s.Save(Playbook{Name: "old", Variables: []string{"q"}, Steps: book.Steps}))
	if book, err = s.Load("old"); err != nil || book.Version != 1 || len(book.Variables) != 1 || len(book.otherKeys) != 1 {
		t.Errorf("saved again: %+v, %v", book, err)
	}
	_, err = storeWith(t, `{"version": 1, "variables": "q", "steps": []}`).Load("old")
	wantError(t, err, "variables must be an array")
}

func TestCountingLosesNothing(t *testing.T) {
	s := storeWith(t, oldFile)
	var runs sync.WaitGroup
	for i := range 10 {
		runs.Go(func() {
			if err := s.Count("old", i > 1); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	content, err := os.ReadFile(filepath.Join(s.dir, "old.json"))
	must(t, err)
	for _, want := range []string{`"success_count": 11`, `"fail_count": 3`, `"team": "ops"`, `"a < b && c"`, `"note": 1.50`, `"last_success": "2`} {
		if !strings.Contains(string(content), want) {
			t.Errorf("no %s in %s", want, content)
		}
	}
}

func TestSaveKeepsHistoryAndNewerFiles(t *testing.T) {
	replacement := Playbook{Name: "old", Steps: []json.RawMessage{[]byte(`{"action":"wait"}`), []byte(`{"action":"wait"}`)}}
	s := storeWith(t, oldFile)
	must(t, s.Save(replacement))
	book, err := s.Load("old")
	if err != nil || book.History != (History{Created: "2024-01-02", SuccessCount: 3, FailCount: 1}) || len(book.Steps) != 2 || book.Version != 1 {
		t.Errorf("got %+v, %v", book, err)
	}
	wantError(t, storeWith(t, `{"version": 3}`).Save(replacement), "newer release")

	must(t, s.Delete("old"))
	must(t, s.Count("old", true))
	if err := s.Delete("old"); !errors.Is(err, ErrNotFound) {
		t.Errorf("counting a deleted playbook brought it back: %v", err)
	}
}

func TestNamesStayInTheFolder(t *testing.T) {
	s := NewStore(t.TempDir())
	for _, name := range []string{"", " ", "..", "../x", `..\x`, "/etc/x", "a/b", ".hidden", "a\x00", "a\nb", "a:b", "NUL", "a.", strings.Repeat("x", 201)} {
		wantError(t, s.Save(Playbook{Name: name}), "playbook name")
	}
	for _, name := range []string{"shop.example order", "請求書", "a..b"} {
		must(t, s.Save(Playbook{Name: name}))
	}
}
