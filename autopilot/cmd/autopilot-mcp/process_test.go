package main

import (
	"os"
	"os/exec"
	"slices"
	"testing"
)

// asProgram makes the test binary run main in place of the tests.
const asProgram = "RPA_MCP_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// command runs the program as a process, with settings added to the environment.
func command(t testing.TB, settings []string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, args...)
	cmd.Env = slices.Concat(os.Environ(), []string{asProgram + "=1", "GORACE=atexit_sleep_ms=0"}, settings)
	return cmd
}
