package chrome

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// ErrNotFound means that no browser is installed where [Find] looks.
var ErrNotFound = errors.New("no browser found; install Chrome, Edge or Chromium, or set CHROME_PATH")

// Find returns the browser to run: override, the value of CHROME_PATH, if it is
// set, else an installed Chrome, Edge or Chromium. It never downloads one.
func Find(override string) (string, error) {
	if override != "" {
		path, err := exec.LookPath(override)
		if err != nil {
			return "", fmt.Errorf("CHROME_PATH is not a program: %w", err)
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

func candidates() []string {
	switch runtime.GOOS {
	case "windows":
		return under(
			[]string{os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), os.Getenv("LocalAppData")},
			`Google\Chrome\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`,
			`Chromium\Application\chrome.exe`)
	case "darwin":
		return under(
			[]string{"/", os.Getenv("HOME")},
			"Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
			"Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
			"Applications/Chromium.app/Contents/MacOS/Chromium")
	}
	// Some MCP clients start servers with no PATH.
	names := []string{"google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser"}
	return append(names, under([]string{"/usr/bin", "/snap/bin"}, names...)...)
}

func under(roots []string, programs ...string) []string {
	var paths []string
	for _, program := range programs {
		for _, root := range roots {
			if root != "" {
				paths = append(paths, filepath.Join(root, program))
			}
		}
	}
	return paths
}
