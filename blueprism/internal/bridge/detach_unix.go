//go:build unix

package bridge

import (
	"os/exec"
	"syscall"
)

// detach keeps a terminal's Ctrl-C from interrupting AutomateC halfway.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}
