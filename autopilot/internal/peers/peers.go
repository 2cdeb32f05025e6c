// Package peers starts autopilot and the other browser servers in the same way,
// so that benchmarks can run them side by side. task bench:autopilot installs them.
package peers

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/testenv"
)

// Kit is where the programs are.
type Kit struct{ modules, browser, autopilot string }

// Installed builds autopilot, or skips the benchmark if the peers are missing.
func Installed(b testing.TB) Kit {
	b.Helper()
	modules := os.Getenv("RPA_MCP_PEERS")
	if modules == "" || runtime.GOOS != "linux" {
		b.Skip("needs Linux and the peers; run task bench:autopilot")
	}
	dir := b.TempDir()
	kit := Kit{modules, filepath.Join(dir, "browser"), filepath.Join(dir, "autopilot-mcp")}
	// Every server gets the same browser, which can reach loopback only.
	wrapper := "#!/bin/sh\nexec '" + testenv.Browser(b) + `' --no-sandbox --disable-background-networking --disable-component-update \
		--disable-sync --no-first-run --disable-quic '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1' "$@"`
	if err := os.WriteFile(kit.browser, []byte(wrapper), 0o700); err != nil {
		b.Fatal(err)
	}
	build := exec.Command("go", "build", "-o", kit.autopilot, "example.com/rpa-mcp.git/autopilot/cmd/autopilot-mcp")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return kit
}

// Autopilot is our own server, as built.
func (k Kit) Autopilot(b testing.TB) *exec.Cmd {
	return fresh(b, exec.Command(k.autopilot), "CHROME_PATH="+k.browser)
}

// Playwright is Playwright MCP.
func (k Kit) Playwright(b testing.TB, extra ...string) *exec.Cmd {
	return fresh(b, k.node("@playwright/mcp/cli.js", append(extra,
		"--headless", "--isolated", "--no-sandbox", "--executable-path", k.browser, "--viewport-size", "1280x720")...))
}

// PlaywrightScript runs a Node.js script that uses playwright-core, with the browser in CHROME_PATH.
func (k Kit) PlaywrightScript(b testing.TB, script string, args ...string) *exec.Cmd {
	return fresh(b, exec.Command("node", append([]string{script}, args...)...), "NODE_PATH="+k.modules, "CHROME_PATH="+k.browser)
}

// ChromeDevTools is chrome-devtools-mcp.
func (k Kit) ChromeDevTools(b testing.TB) *exec.Cmd {
	return fresh(b, k.node("chrome-devtools-mcp/build/src/bin/chrome-devtools-mcp.js",
		"--headless", "--isolated", "--executablePath", k.browser, "--viewport", "1280x720", "--no-usage-statistics", "--no-performance-crux"),
		"CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1", "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1")
}

// AgentBrowser is agent-browser. Its daemon outlives it unless agent_browser_close is called.
func (k Kit) AgentBrowser(b testing.TB) *exec.Cmd {
	program := filepath.Join(k.modules, "agent-browser", "bin", "agent-browser-linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	if err := os.Chmod(program, 0o755); err != nil {
		b.Fatal(err)
	}
	cmd := fresh(b, exec.Command(program, "mcp"), "AGENT_BROWSER_NO_VERSION_CHECK=1", "AGENT_BROWSER_EXECUTABLE_PATH="+k.browser)
	cmd.Env = append(cmd.Env, "AGENT_BROWSER_SOCKET_DIR="+cmd.Dir)
	return cmd
}

func (k Kit) node(script string, args ...string) *exec.Cmd {
	return exec.Command("node", append([]string{filepath.Join(k.modules, script)}, args...)...)
}

// fresh gives a server an empty home, with a path short enough for a socket.
func fresh(b testing.TB, cmd *exec.Cmd, settings ...string) *exec.Cmd {
	home, err := os.MkdirTemp("", "peer")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = os.RemoveAll(home) }) // a peer's browser may still be writing
	cmd.Dir, cmd.Env = home, append(settings, "PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+home)
	return cmd
}
