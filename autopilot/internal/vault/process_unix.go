//go:build unix

package vault

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// maxSocketPath is macOS's limit, which is the lowest.
const maxSocketPath = 103

// startTethered starts cmd in the process group of a shell that waits on a pipe
// from this process. However that pipe closes, the shell kills the group.
func startTethered(cmd *exec.Cmd) (kill func(), err error) {
	watcher := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0")
	watcher.Env = []string{}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	tether, err := watcher.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watcher.Start(); err != nil {
		return nil, err
	}
	kill = func() {
		// The group's id cannot be reused before its leader has been waited for.
		_ = syscall.Kill(-watcher.Process.Pid, syscall.SIGKILL)
		_ = tether.Close()
		_ = watcher.Wait() // killed, as intended
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: watcher.Process.Pid}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}

// newBinding makes a daemon's folder, which only this user can enter, and
// returns the arguments that make bw serve listen on a socket in it.
func newBinding(stateDir string) (address, []string, error) {
	stateDir, err := filepath.Abs(stateDir)
	if err != nil {
		return address{}, nil, err
	}
	parent := "/tmp"
	for _, preferred := range []string{os.TempDir(), stateDir} {
		if len(filepath.Join(preferred, daemonDirPrefix+"0123456789", socketName)) <= maxSocketPath {
			parent = preferred
		}
	}
	dir, err := os.MkdirTemp(parent, daemonDirPrefix)
	socket := filepath.Join(dir, socketName)
	return address{Dir: dir, Socket: socket}, []string{"--hostname", "unix://" + socket}, err
}
