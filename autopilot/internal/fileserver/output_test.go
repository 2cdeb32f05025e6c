package fileserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/testenv"
)

func TestResolveOutput(t *testing.T) {
	root := t.TempDir()
	state := filepath.Join(root, "state")
	if err := os.Mkdir(state, 0o700); err != nil {
		t.Fatal(err)
	}
	policy := NewPolicy([]string{root}, func(string) string { return "" }, state)
	cases := map[string]string{
		filepath.Join(root, "new.csv"):        "",
		filepath.Join(state, "new.csv"):       "this server's logins and state",
		filepath.Join(t.TempDir(), "new.csv"): "outside AUTOPILOT_FILE_ROOTS",
		filepath.Join(root, "no", "new.csv"):  "does not exist",
		root:                                  "not a regular file",
	}
	link := filepath.Join(root, "link.csv")
	if testenv.Symlink(filepath.Join(state, "new.csv"), link) {
		cases[link] = "not found"
	}
	for path, want := range cases {
		_, err := policy.ResolveOutput(path)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
