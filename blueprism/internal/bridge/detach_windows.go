package bridge

import (
	"os/exec"
	"syscall"
)

// detach leaves AutomateC without a console, so that it writes in the ANSI code
// page and not the console's OEM one.
func detach(cmd *exec.Cmd) {
	const detachedProcess = 0x00000008
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: detachedProcess}
}
