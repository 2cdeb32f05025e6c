package chrome

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
)

// Why a browser that is installed cannot be used. Each names its own fix.
var (
	ErrPolicy    = errors.New("the policy RemoteDebuggingAllowed forbids controlling this browser; ask its administrator to allow it, or set CHROME_PATH to a browser without that policy")
	ErrNoDisplay = errors.New("there is no display for a visible browser; run this on a desktop, or set DISPLAY")
)

// stderrLog keeps what explains a browser's exit: a known cause, and its last lines.
type stderrLog struct {
	mu    sync.Mutex
	end   []byte
	cause error
}

func (l *stderrLog) Write(p []byte) (int, error) {
	const keep = 4000
	l.mu.Lock()
	defer l.mu.Unlock()
	text := slices.Concat(l.end, p)
	switch {
	case bytes.Contains(text, []byte("remote debugging is disallowed")):
		l.cause = ErrPolicy
	case bytes.Contains(text, []byte("Missing X server")), bytes.Contains(text, []byte("cannot open display")):
		l.cause = ErrNoDisplay
	}
	l.end = text[max(0, len(text)-keep):]
	return len(p), nil
}

func (l *stderrLog) knownCause() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cause
}

// lastLines leaves out D-Bus and zygote messages, which a healthy browser writes too.
func (l *stderrLog) lastLines() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(l.end)), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return strings.Contains(line, ":dbus/") || strings.Contains(line, "zygote_linux.cc")
	})
	return strings.Join(lines[max(0, len(lines)-2):], " ")
}

// Fix is the next action after a browser failed to start, or empty if err names its own.
func Fix(err error) string {
	if errors.Is(err, ErrPolicy) || errors.Is(err, ErrNoDisplay) || errors.Is(err, ErrNotFound) {
		return ""
	}
	return "set CHROME_PATH to a working Chrome, Edge or Chromium"
}
