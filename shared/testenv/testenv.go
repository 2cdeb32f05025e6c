// Package testenv finds what a test needs from the machine. A test skips when
// that is missing, unless RPA_MCP_REQUIRE_ALL is set, which makes it a failure.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run here. The advice says what to install.
func Missing(t testing.TB, advice string) {
	t.Helper()
	if os.Getenv("RPA_MCP_REQUIRE_ALL") != "" {
		t.Fatal(advice)
	}
	t.Skip(advice)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name, install string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH: "+install)
	}
	return path
}

// Corpus returns a path inside the folder of third-party files named by
// RPA_MCP_CORPUS, such as Corpus(t, "a360", "corpus").
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("RPA_MCP_CORPUS")
	path := filepath.Join(root, filepath.Join(elem...))
	if _, err := os.Stat(path); root == "" || err != nil {
		Missing(t, "set RPA_MCP_CORPUS to a folder that holds "+filepath.Join(elem...))
	}
	return path
}
