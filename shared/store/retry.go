package store

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// patience is how long another process may keep hold of a file: a reader, a
// virus scanner, or a browser's helper that has yet to exit.
const patience = 3 * time.Second

// Rename is [os.Rename], and waits a moment for a file that is open elsewhere,
// which Windows will not move or replace.
func Rename(from, to string) error {
	return retry(func() error { return os.Rename(from, to) }, isHeld)
}

// RemoveAll is [os.RemoveAll], and waits a moment for a process that still
// holds the folder or writes into it.
func RemoveAll(path string) error {
	return retry(func() error { return os.RemoveAll(path) }, func(err error) bool {
		return isHeld(err) || errors.Is(err, os.ErrExist) // which is also "directory not empty"
	})
}

func retry(attempt func() error, mayPass func(error) bool) error {
	deadline := time.Now().Add(patience)
	for {
		err := attempt()
		if err == nil || !mayPass(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(25 * time.Millisecond)
	}
}

func isHeld(err error) bool {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	return runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation))
}
