package userpath

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUnquote(t *testing.T) {
	for given, want := range map[string]string{
		`"C:\My Bots\a.zip"`: `C:\My Bots\a.zip`,
		` "a b" `:            "a b",
		`My Bots"`:           "My Bots",
		`a "b" c`:            `a "b" c`,
		`"a","b"`:            `"a","b"`,
		"":                   "",
	} {
		if got := Unquote(given); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func TestRepairCommandLine(t *testing.T) {
	got := RepairCommandLine([]string{"review", `size=5"`, `{"a":"b\\c"}`, `C:\My Bots" --format json`})
	want := []string{"review", `size=5"`, `{"a":"b\\c"}`, `C:\My Bots`, "--format", "json"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestExpand(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "[old] work")
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.bprelease", "b.bprelease", "c.txt"} {
		if err := os.WriteFile(in(name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := Expand([]string{in("*.bprelease"), in("*.zip"), in("c.txt")})
	if diff := cmp.Diff([]string{in("a.bprelease"), in("b.bprelease"), in("*.zip"), in("c.txt")}, got); diff != "" {
		t.Error(diff)
	}
}
