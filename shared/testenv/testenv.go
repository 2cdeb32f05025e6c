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
	skip(t, advice)
}

// E2E skips a test that is too slow for every run, unless RPA_MCP_E2E is set.
func E2E(t testing.TB) {
	t.Helper()
	if os.Getenv("RPA_MCP_E2E") == "" {
		skip(t, "the long end-to-end tests run with task e2e")
	}
}

func skip(t testing.TB, advice string) {
	t.Helper()
	announce(advice)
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
// RPA_MCP_CORPUS, such as Corpus(t, "a360", "corpus"). Those files are not in the
// repository, so with no folder named the test always skips.
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("RPA_MCP_CORPUS")
	if root == "" {
		skip(t, "there are no real bots and exports: run task corpus, and set RPA_MCP_CORPUS to its folder")
	}
	path := filepath.Join(root, filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "RPA_MCP_CORPUS lacks "+filepath.Join(elem...)+": run task corpus")
	}
	return path
}

// Root returns the top folder of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir
		}
	}
	Missing(t, "this module is outside its workspace: run the tests in a clone of the repository")
	return ""
}

// Symlink makes a link, and reports whether it could. Windows may refuse to, and
// Wine claims success but makes none.
func Symlink(target, link string) bool {
	if os.Symlink(target, link) != nil {
		return false
	}
	_, err := os.Readlink(link)
	return err == nil
}
