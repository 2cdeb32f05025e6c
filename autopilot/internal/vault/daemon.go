package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	daemonDirPrefix = "bw-serve-"
	ownerLockName   = "owner.lock"
	socketName      = "bw.sock"
	// probeTimeout is how long an idle daemon may be silent before it counts as hung.
	probeTimeout = 10 * time.Second
	startupPoll  = 50 * time.Millisecond
)

var errNoDaemon = errors.New("bw serve did not start")

// A daemon is a bw serve that this process owns.
type daemon struct {
	address
	process   *process
	ownership *flock.Flock
}

// connectDaemon adopts the daemon in the shared state, or replaces it.
func (v *Vault) connectDaemon(ctx context.Context, shared *state) (via transport, unlocked bool, err error) {
	if shared.hasOwner() {
		if shared.Appdata != appdata() {
			return nil, false, fmt.Errorf("%w: the one that is running has another BITWARDENCLI_APPDATA_DIR; give this server its own AUTOPILOT_BW_STATE_DIR", errNoDaemon)
		}
		client := v.client(shared.address)
		// A daemon that was logged out would not notice a new login.
		if status, err := client.probe(ctx); err == nil && status.Status != statusLoggedOut {
			return client, status.Status == statusUnlocked, nil
		}
		if ctx.Err() != nil {
			return nil, false, fmt.Errorf("ask bw serve for its status: %w", ctx.Err())
		}
	} else {
		shared.removeDir()
	}
	v.stopOwned()
	shared.address = address{}
	if err := v.startDaemon(ctx); err != nil {
		v.stopOwned()
		return nil, false, err
	}
	shared.address = v.owned.address
	return v.client(shared.address), false, nil
}

func (v *Vault) startDaemon(ctx context.Context) error {
	cmd, err := bwCommand()
	if err != nil {
		return err
	}
	at, binding, err := newBinding(v.meeting.dir)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoDaemon, err)
	}
	d := &daemon{address: at, ownership: at.ownerLock()}
	v.owned = d
	var stderr bytes.Buffer
	cmd.Args, cmd.Stderr = append(append(cmd.Args, "serve"), binding...), &stderr
	if err = d.ownership.Lock(); err == nil {
		d.process, err = startProcess(cmd)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errNoDaemon, err)
	}
	d.PID, d.OwnerPID, d.Appdata = cmd.Process.Pid, os.Getpid(), appdata()

	starting, cancel := context.WithTimeout(ctx, v.config.Startup)
	defer cancel()
	for client := v.client(d.address); ; {
		if _, err := client.probe(starting); err == nil {
			return nil
		}
		select {
		case <-time.After(startupPoll):
		case <-d.process.exited:
			err := failure(stderr.String(), d.process.err)
			if errors.Is(err, errLoggedOut) {
				return err
			}
			return fmt.Errorf("%w: %w", errNoDaemon, err)
		case <-starting.Done():
			if ctx.Err() != nil {
				return fmt.Errorf("start bw serve: %w", ctx.Err())
			}
			return fmt.Errorf("%w within %s; raise AUTOPILOT_BW_SERVE_STARTUP_SECONDS", errNoDaemon, v.config.Startup)
		}
	}
}

// withdraw removes the shared state if it names this process's daemon. The
// caller holds the rendezvous.
func (v *Vault) withdraw() {
	if shared, err := v.meeting.read(); err == nil && v.owned != nil && shared.address == v.owned.address {
		_ = os.Remove(v.meeting.statePath()) // a state left behind is found to be dead
	}
}

func (v *Vault) stopOwned() {
	if v.owned == nil {
		return
	}
	if v.owned.process != nil {
		v.owned.process.stop()
	}
	_ = v.owned.ownership.Close()
	v.owned.removeDir()
	v.owned = nil
}

func (a address) ownerLock() *flock.Flock { return flock.New(filepath.Join(a.Dir, ownerLockName)) }

// hasOwner reports whether the process that started the daemon still lives.
// Without it, whatever answers at the address is not to be given a password.
func (a address) hasOwner() bool {
	if !a.hasDir() {
		return false
	}
	lock := a.ownerLock()
	defer lock.Close()
	taken, err := lock.TryLock()
	return err == nil && !taken
}

func (a address) hasDir() bool { return strings.HasPrefix(filepath.Base(a.Dir), daemonDirPrefix) }

// removeDir removes only what a daemon leaves, as the path may come from a file.
func (a address) removeDir() {
	if a.hasDir() {
		for _, name := range []string{socketName, ownerLockName, ""} {
			_ = os.Remove(filepath.Join(a.Dir, name))
		}
	}
}

func appdata() string {
	dir := os.Getenv("BITWARDENCLI_APPDATA_DIR")
	if absolute, err := filepath.Abs(dir); err == nil && dir != "" {
		return absolute
	}
	return dir
}
