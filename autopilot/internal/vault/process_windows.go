package vault

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startTethered starts cmd in a job that Windows ends when its handle closes,
// as it does when this process dies.
func startTethered(cmd *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	kill = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = startInJob(cmd, job)
	}
	if err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}

func startInJob(cmd *exec.Cmd, job windows.Handle) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return err
	}
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(cmd.Process.Pid))
	if err == nil {
		defer func() { _ = windows.CloseHandle(handle) }()
		err = windows.AssignProcessToJobObject(job, handle)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}

// newBinding makes a daemon's folder, and returns the arguments that make
// bw serve listen on a free loopback port. It reads port 0 as its well-known one.
func newBinding(stateDir string) (address, []string, error) {
	stateDir, err := filepath.Abs(stateDir)
	if err != nil {
		return address{}, nil, err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return address{}, nil, err
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	dir, err := os.MkdirTemp(stateDir, daemonDirPrefix)
	return address{Dir: dir, Port: port}, []string{"--hostname", "127.0.0.1", "--port", strconv.Itoa(port)}, err
}
