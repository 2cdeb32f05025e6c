package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func inEmptyHome(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Chdir(t.TempDir())
}

func TestDoctorReadsWhatConfigWrote(t *testing.T) {
	for _, c := range clients() {
		t.Run(c.name, func(t *testing.T) {
			inEmptyHome(t)
			if status, _, stderr := run(t, "k", "", "doctor", c.name); status != 1 || !strings.Contains(stderr, "has no entry") {
				t.Errorf("with no file: status %d, %s", status, stderr)
			}
			_, entry, _ := run(t, "k", "", "config", c.name, "--loud=treu")
			file := c.paths()[len(c.files)-1]
			writeFile(t, file, "\ufeff"+strings.ReplaceAll(entry, "\n", "\r\n"))
			key := "ok    key: set"
			if c.reference == "" {
				key = "FAIL  key" // the shell's key would not reach the server
			}
			for _, where := range []string{c.name, file} {
				_, stdout, stderr := run(t, "k", "", "doctor", where)
				for _, want := range []string{"entry: " + file, "ok    command", "warn  X_LOUD", key} {
					if !strings.Contains(stdout, want) {
						t.Errorf("doctor %s lacks %q:\n%s%s", where, want, stdout, stderr)
					}
				}
			}
		})
	}
}

func TestDoctorOnAHandWrittenFile(t *testing.T) {
	inEmptyHome(t)
	writeFile(t, "a.json", `{"servers": {"mine": { // comments and trailing commas are usual
		"command": "no-such-npx", "args": ["-y", "@rpa-mcp/x", "--loud=ye"], "env": {"X_KEY": "${input:key}"},}}}`)
	writeFile(t, "b.json", `{"servers": {"x": {"env": {"X_KEY": "hunter2\q"}}}}`)
	_, stdout, _ := run(t, "", "", "doctor", "a.json")
	for _, want := range []string{"FAIL  command", "warn  X_LOUD", "the client supplies key"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("want %q in:\n%s", want, stdout)
		}
	}
	if status, _, stderr := run(t, "", "", "doctor", "b.json"); status != 1 || !strings.Contains(stderr, "line 1") || strings.Contains(stderr, "hunter2") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestEntryHoldsWhatTheUserMustSupply(t *testing.T) {
	type config struct {
		URL     string `env:"X_URL" example:"https://x.example"`
		Key     string `env:"X_KEY" secret:"true" example:"key"`
		Tools   string `env:"X_TOOLS" config:"all"`
		Dir     string `env:"X_DIR" path:"directory"`
		EnvFile string `env:"X_ENV_FILE" path:"file"`
		Demo    bool   `env:"X_DEMO"`
	}
	inEmptyHome(t)
	writeFile(t, "x.env", "")
	here, _ := os.Getwd()
	app := App[config]{Name: "x", Prefix: "X_", Environment: func(getenv func(string) string) (func(string) string, error) {
		return func(name string) string {
			if getenv("X_ENV_FILE") != "" && (name == "X_KEY" || name == "X_URL") {
				return "from the file"
			}
			return getenv(name)
		}, nil
	}}
	for flags, want := range map[string]map[string]string{
		"--dir state":      {"X_URL": "https://x.example", "X_KEY": "${X_KEY}", "X_TOOLS": "all", "X_DIR": filepath.Join(here, "state")},
		"--demo":           {"X_DEMO": "true", "X_TOOLS": "all"},
		"--env-file x.env": {"X_ENV_FILE": filepath.Join(here, "x.env"), "X_TOOLS": "all"},
	} {
		var out, advice strings.Builder
		process := Process{Getenv: func(string) string { return "" }, Stdout: &out, Stderr: &advice}
		app.Run(context.Background(), strings.Fields("config claude-code "+flags), process)
		var file clientFile
		if err := json.Unmarshal([]byte(out.String()), &file); err != nil {
			t.Fatal(err, advice.String())
		}
		got, _ := json.Marshal(file.MCPServers["x"].Env)
		if wanted, _ := json.Marshal(want); string(got) != string(wanted) {
			t.Errorf("%s: got %s, want %s", flags, got, wanted)
		}
	}
}

func TestEntryUnderNpx(t *testing.T) {
	got := launchCommand("x", `C:\npm-cache\_npx\12ab\node_modules\@rpa-mcp\x-win32-x64\x-mcp.exe`, "windows")
	if !slices.Equal(got, []string{"cmd", "/c", "npx", "-y", "@rpa-mcp/x"}) {
		t.Errorf("got %q", got)
	}
}

func TestBundleManifest(t *testing.T) {
	_, manifest, _ := run(t, "hunter2", "", "config", "mcpb", "windows")
	mcptest.Golden(t, "testdata/manifest.golden", manifest)
}
