package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
	"example.com/rpa-mcp.git/shared/tool"
)

func declaredTools(t *testing.T, groups string) []tool.Tool {
	t.Helper()
	s, err := open(env{
		Config:  config{DataDir: t.TempDir(), Tools: groups},
		Process: cli.Process{Getenv: func(string) string { return "" }, Stderr: io.Discard},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.close(); err != nil {
			t.Error(err)
		}
	})
	return s.tools
}

func TestToolList(t *testing.T) {
	mcptest.Connect(t, &tool.Server{Tools: declaredTools(t, "all")}).GoldenList("testdata/tools.golden", 18_000)
}

func TestReference(t *testing.T) {
	mcptest.Golden(t, "../../../docs/autopilot/reference.md", app().Reference(declaredTools(t, "all")))
}

func TestToolGroups(t *testing.T) {
	var names []string
	for _, declared := range declaredTools(t, " Files,") {
		names = append(names, declared.Name)
	}
	if got := strings.Join(names, " "); got != "serve_local_file list_served_files unserve_local_file" {
		t.Errorf("the files group is %s", got)
	}
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		setting, command, want string
		status                 int
	}{
		{"AUTOPILOT_TOOLS=browser,nope", "call get_url", `AUTOPILOT_TOOLS: unknown group "nope"`, 2},
		{"BROWSER_TIMEOUT=0", "call get_url", "BROWSER_TIMEOUT", 2},
		{"AUTOPILOT_MAX_BROWSERS=0", "call get_url", "AUTOPILOT_MAX_BROWSERS", 2},
		{"AUTOPILOT_CDP_URL=pool", "call get_url", "AUTOPILOT_CDP_URL", 2},
		{"CHROME_PATH=" + filepath.Join(t.TempDir(), "none"), `call get_url {"profile":"a"}`, "CHROME_PATH", 1},
		{"CHROME_PATH=" + filepath.Join(t.TempDir(), "none"), "doctor", "FAIL  browser", 1},
		{"HEADLESS=true", "login file:///a", "http or https", 1},
		{"HEADLESS=true", "doctor", "ok    browser", 0},
		{"HEADLESS=true", "demo", "0042,Private jet to Nice,9400.00,rejected,A claim over 500.00 needs", 0},
	} {
		t.Run(c.command, func(t *testing.T) {
			if c.status == 0 {
				testenv.Browser(t)
			}
			cmd := command(t, []string{"AUTOPILOT_DATA_DIR=" + t.TempDir(), c.setting}, strings.Fields(c.command)...)
			output, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(output), c.want) {
				t.Errorf("want status %d and %q, got %s:\n%s", c.status, c.want, cmd.ProcessState, output)
			}
		})
	}
}
