package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// announced holds the advice that this test binary has already given.
var announced sync.Map

// announce says that tests were skipped, where the user will see it: go test
// hides all that a passing package prints, and shows only "ok".
func announce(advice string) {
	if _, repeated := announced.LoadOrStore(advice, true); repeated {
		return
	}
	out, err := openNotices()
	if err != nil {
		return // go test -v still shows each skip
	}
	defer out.Close()
	name, _, _ := strings.Cut(filepath.Base(os.Args[0]), ".")
	fmt.Fprintf(out, "SKIPPED tests in %s: %s\n", name, advice)
}

// openNotices opens the file named by RPA_MCP_SKIP_LOG, or else the go command's
// standard error or terminal.
func openNotices() (*os.File, error) {
	if path := os.Getenv("RPA_MCP_SKIP_LOG"); path != "" {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	}
	if runtime.GOOS == "windows" {
		return os.OpenFile("CONOUT$", os.O_WRONLY, 0)
	}
	// In a plain file, the go command would write over our line.
	parentStderr := fmt.Sprintf("/proc/%d/fd/2", os.Getppid())
	if info, err := os.Stat(parentStderr); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0 {
		return os.OpenFile(parentStderr, os.O_WRONLY, 0)
	}
	return os.OpenFile("/dev/tty", os.O_WRONLY, 0)
}
