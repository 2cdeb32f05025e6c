//go:build unix

package chrome

import (
	"os"
	"os/exec"
	"syscall"
)

// inherit passes the pipes as descriptors 3 and 4. The browser gets a process
// group of its own, so that Ctrl+C does not cut its saving short.
func inherit(cmd *exec.Cmd, commands, replies *os.File) error {
	cmd.ExtraFiles = []*os.File{commands, replies}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func kill(process *os.Process) {
	_ = syscall.Kill(-process.Pid, syscall.SIGKILL) // fails only when the group is gone
}
