// Package chrome finds an installed browser and runs it with the DevTools
// protocol on a pipe. No port listens, and the browser exits when the pipe
// closes, so it cannot outlive this process, however that ends.
//
// A [Browser] is a transport for package devtools.
package chrome

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"example.com/rpa-mcp.git/shared/store"
)

// exitGrace is how long a browser may take to save its profile before it is killed.
const exitGrace = 10 * time.Second

// ErrExited is wrapped by the errors of a browser that is no longer running.
var ErrExited = errors.New("the browser exited")

// Options says how to run a browser. The zero value is a headless one with a
// throwaway profile.
type Options struct {
	// Path is the value of CHROME_PATH; see [Find].
	Path string
	// ProfileDir keeps cookies and storage. If empty, Close deletes them.
	ProfileDir string
	Visible    bool
	// Args follow the standard switches, and so override them. They may end
	// with a URL to open.
	Args []string
}

// Browser is a running browser and the connection to it.
type Browser struct {
	cmd     *exec.Cmd
	stderr  stderrLog
	tempDir string
	exited  chan struct{}

	sending  sync.Mutex
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
}

// Start runs a browser. It does not wait: commands queue until the browser is
// ready, and a failure to come up is the error of [Browser.Read].
func Start(options Options) (*Browser, error) {
	path, err := Find(options.Path)
	if err != nil {
		return nil, err
	}
	b := &Browser{exited: make(chan struct{})}
	if options.ProfileDir == "" {
		if b.tempDir, err = os.MkdirTemp("", "rpa-mcp-browser-"); err != nil {
			return nil, fmt.Errorf("make a browser profile: %w", err)
		}
		options.ProfileDir = b.tempDir
	}
	b.cmd = exec.Command(path, options.switches()...)
	b.cmd.Stderr = &b.stderr
	// The browser's helpers inherit its stderr and may linger.
	b.cmd.WaitDelay = time.Second
	if err := b.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", path, err), b.release())
	}
	go b.wait()
	return b, nil
}

func (o Options) switches() []string {
	switches := []string{
		"--remote-debugging-pipe",
		"--user-data-dir=" + o.ProfileDir,
		"--no-first-run",
		"--no-default-browser-check",
		"--disable-background-networking",
		"--disable-component-update",
		"--disable-default-apps",
		"--disable-sync",
		"--disable-breakpad",
		"--disable-dev-shm-usage",
		"--disable-background-timer-throttling",
		"--disable-backgrounding-occluded-windows",
		"--disable-renderer-backgrounding",
		"--hide-crash-restore-bubble",
		"--window-size=1280,800",
		// On Windows an elevated Chrome, or Edge under a compatibility layer, would
		// start a copy of itself, which does not get the pipes.
		"--do-not-de-elevate",
		"--edge-skip-compat-layer-relaunch",
	}
	if !o.Visible {
		switches = append(switches, "--headless")
	}
	if os.Geteuid() == 0 {
		switches = append(switches, "--no-sandbox") // the sandbox refuses to run as root
	}
	return append(switches, o.Args...)
}

func (b *Browser) start() error {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirCommands.Close()
	b.commands = commands
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirReplies.Close()
	b.replies, b.reader = replies, bufio.NewReaderSize(replies, 64<<10)
	if err := inherit(b.cmd, theirCommands, theirReplies); err != nil {
		return err
	}
	return b.cmd.Start()
}

func (b *Browser) wait() {
	_ = b.cmd.Wait() // the outcome is in ProcessState
	if !b.cmd.ProcessState.Success() {
		kill(b.cmd.Process) // a renderer stuck in a script would not notice
	}
	close(b.exited)
}

// Send writes one protocol message. It is safe for concurrent use.
func (b *Browser) Send(message []byte) error {
	b.sending.Lock()
	defer b.sending.Unlock()
	if _, err := b.commands.Write(append(message[:len(message):len(message)], 0)); err != nil {
		return b.exitError()
	}
	return nil
}

// Read returns the next protocol message. Only one goroutine may call it.
func (b *Browser) Read() ([]byte, error) {
	message, err := b.reader.ReadBytes(0)
	if err != nil {
		return nil, b.exitError()
	}
	return message[:len(message)-1], nil
}

// exitError explains a broken pipe with the browser's last words.
func (b *Browser) exitError() error {
	exited := true
	select {
	case <-b.exited:
	case <-time.After(200 * time.Millisecond):
		exited = false
	}
	if cause := b.stderr.knownCause(); cause != nil {
		return fmt.Errorf("%w: %w", ErrExited, cause)
	}
	if !exited {
		return ErrExited
	}
	if b.cmd.ProcessState.ExitCode() <= 0 {
		return fmt.Errorf("%w (%s)", ErrExited, b.cmd.ProcessState)
	}
	return fmt.Errorf("%w (%s): %s", ErrExited, b.cmd.ProcessState, b.stderr.lastLines())
}

// Exited is closed once the browser's process has ended, for any reason.
func (b *Browser) Exited() <-chan struct{} { return b.exited }

// ExitedCleanly reports whether the browser has ended after saving its profile.
func (b *Browser) ExitedCleanly() bool {
	select {
	case <-b.exited:
		return b.cmd.ProcessState.Success()
	default:
		return false
	}
}

// PID is the id of the browser's main process.
func (b *Browser) PID() int { return b.cmd.Process.Pid }

// Kill ends the browser at once. Its latest cookies are lost. Close must follow.
func (b *Browser) Kill() {
	select {
	case <-b.exited:
	default:
		kill(b.cmd.Process)
	}
}

// Close lets the browser save its profile and exit, and kills it if it will
// not. It may be called more than once.
func (b *Browser) Close() error {
	_ = b.commands.Close() // fails only when already closed
	if b.tempDir != "" {
		b.Kill() // nothing to save
	}
	select {
	case <-b.exited:
	case <-time.After(exitGrace):
		b.Kill()
		<-b.exited
	}
	return b.release()
}

func (b *Browser) release() error {
	_, _ = b.commands.Close(), b.replies.Close() // either may be nil or closed
	return store.RemoveAll(b.tempDir)
}
