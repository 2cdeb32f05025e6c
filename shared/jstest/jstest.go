// Package jstest lints and type-checks embedded JavaScript in the form that a
// browser receives, with ESLint and TypeScript.
package jstest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/testenv"
)

// Check fails the test for each problem in a script, which is one expression.
// Globals are the names that another script has defined by then.
func Check(t testing.TB, expression string, globals ...string) {
	t.Helper()
	CheckProgram(t, "(\n"+expression+"\n)", globals...)
}

// CheckProgram is [Check] for statements.
func CheckProgram(t testing.TB, program string, globals ...string) {
	t.Helper()
	if found := problems(t, program, globals); found != "" {
		t.Errorf("the script has problems:\n%s", found)
	}
}

func problems(t testing.TB, program string, globals []string) string {
	t.Helper()
	node := testenv.Program(t, "node", "install Node.js")
	tools := filepath.Join(testenv.Root(t), ".ci", "js")
	if _, err := os.Stat(filepath.Join(tools, "node_modules")); err != nil {
		testenv.Missing(t, "ESLint and TypeScript are not installed: run npm --prefix .ci/js ci")
	}
	cmd := exec.Command(node, append([]string{filepath.Join(tools, "check.mjs")}, globals...)...)
	cmd.Stdin = strings.NewReader(program)
	output, err := cmd.CombinedOutput()
	if err != nil && len(output) == 0 {
		t.Fatal(err)
	}
	return string(output)
}
