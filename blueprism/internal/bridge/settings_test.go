package bridge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadDotEnv(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	read := func(content string) (map[string]string, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return readDotEnv(path)
	}
	got, err := read("\uFEFFBP_A=C:\\new\\$HOME\r\n\r\n# BP_B=no\r\nanother program's line\r\n  bp_c = 'a \"b\" #c' # note\r\nexport BP_D=a#b #note\rBP_E=\n")
	if diff := cmp.Diff(map[string]string{"BP_A": `C:\new\$HOME`, "BP_C": `a "b" #c`, "BP_D": "a#b", "BP_E": ""}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := read("\nBP_PASSWORD: hunter2"); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	if _, err := read("# d\xe9v\nBP_PASSWORD=\xe9t\xe9"); err == nil || !strings.Contains(err.Error(), "line 2: the value is not UTF-8") {
		t.Errorf("an ANSI file: got %v", err)
	}
}

func TestEnvironmentWinsOverDotEnv(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte("BP_A=file\nBP_B=file\nBP_C=file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	getenv, err := WithDotEnv(func(name string) string {
		return map[string]string{"BP_ENV_FILE": path, "BP_A": "own", "BP_C": "${BP_C}"}[name]
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := getenv("BP_A") + " " + getenv("BP_B") + " " + getenv("BP_C"); got != "own file file" {
		t.Errorf("got %q", got)
	}
}
