package chrome

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// inherit passes the pipes as handles, whose numbers go on the command line.
func inherit(cmd *exec.Cmd, commands, replies *os.File) error {
	handles := []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	cmd.Args = slices.Insert(cmd.Args, 1, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	return nil
}

// kill ends the main process. The helpers are in its job object and end with it.
func kill(process *os.Process) {
	_ = process.Kill() // fails only when the process is gone
}
