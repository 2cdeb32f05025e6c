package profile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/shared/store"
)

const (
	stateVersion = 1
	// The state is saved saveDelay after a call, and every saveInterval for what
	// pages do by themselves.
	saveDelay    = 100 * time.Millisecond
	saveInterval = 2 * time.Second
	// A person may close the window at any moment after logging in.
	attendedInterval = 100 * time.Millisecond
)

// saved is the file that carries what a browser has only in memory: over a
// restart, over a kill, and to a clone in another process.
type saved struct {
	Version int `json:"version"`
	// Whole means that these are all the cookies, and newer than the browser's own files.
	Whole bool `json:"whole,omitempty"`
	page.State
}

// sessionOnly is the part that a browser forgets when it exits.
func (s saved) sessionOnly() (part saved) {
	part.Cookies = slices.DeleteFunc(slices.Clone(s.Cookies), func(c page.Cookie) bool { return !c.ForSession() })
	for _, storage := range s.Storage {
		if len(storage.Session) > 0 {
			part.Storage = append(part.Storage, page.Storage{Origin: storage.Origin, Session: storage.Session})
		}
	}
	return part
}

// stateFile keeps a remote browser's logins apart, since it has none of the folder's.
func (m *Manager) stateFile(dir string) string {
	if m.config.RemoteURL != "" {
		return filepath.Join(dir, "autopilot-remote.json")
	}
	return filepath.Join(dir, "autopilot-state.json")
}

func (m *Manager) load(dir string) (state saved, err error) {
	path := m.stateFile(dir)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	}
	if err != nil {
		return state, err
	}
	err = json.Unmarshal(data, &state)
	if state.Version > stateVersion {
		return state, fmt.Errorf("%s is from a newer autopilot-mcp; upgrade, or use another profile", path)
	}
	if err != nil {
		return state, fmt.Errorf("%s is damaged; delete it, which loses only session cookies", path)
	}
	return state, nil
}

// capture reads the state now. An origin's empty storage is worth recording only
// if it once had some. A remote browser keeps nothing, so there origins that are
// no longer open stay too.
func (b *browser) capture(ctx context.Context) (saved, error) {
	b.saving.Lock()
	defer b.saving.Unlock()
	state, err := b.page.State(ctx)
	if errors.Is(err, page.ErrWindowClosed) {
		return b.latest, nil
	}
	if err != nil {
		return saved{}, err
	}
	has := func(list []page.Storage, s page.Storage) bool {
		return slices.ContainsFunc(list, func(other page.Storage) bool { return other.Origin == s.Origin })
	}
	state.Storage = slices.DeleteFunc(state.Storage, func(s page.Storage) bool {
		return len(s.Local)+len(s.Session) == 0 && !has(b.latest.Storage, s)
	})
	for _, earlier := range b.latest.Storage {
		if !b.remote || len(earlier.Local) == 0 {
			continue
		}
		at := slices.IndexFunc(state.Storage, func(s page.Storage) bool { return s.Origin == earlier.Origin })
		if at < 0 {
			state.Storage = append(state.Storage, earlier)
		} else if state.Storage[at].SessionOnly {
			state.Storage[at].Local, state.Storage[at].SessionOnly = earlier.Local, false
		}
	}
	b.latest = saved{Whole: true, State: state}
	return b.latest, nil
}

func (b *browser) save(ctx context.Context) error {
	state, err := b.capture(ctx)
	if err != nil {
		return err
	}
	return b.write(state)
}

func (b *browser) write(state saved) error {
	state.Version = stateVersion
	data, err := json.Marshal(state)
	if err != nil || bytes.Equal(data, b.written) {
		return err
	}
	if err := store.WriteFile(b.file, data); err != nil {
		return fmt.Errorf("save the profile's cookies: %w", err)
	}
	b.written = data
	return nil
}

func writeState(file string, state saved) error {
	return (&browser{file: file}).write(state)
}

// touch asks for a save soon.
func (b *browser) touch() {
	select {
	case b.touched <- struct{}{}:
	default:
	}
}

func (b *browser) keepSaving(interval time.Duration, log *slog.Logger) {
	ctx, cancel := context.WithCancel(b.page.Life())
	stopped := make(chan struct{})
	b.stopSaving = func() { cancel(); <-stopped }
	go func() {
		defer close(stopped)
		// Saving takes a small share of the time, however much a site stores.
		for cost := time.Duration(0); ; {
			select {
			case <-b.touched:
			case <-time.After(max(interval, 20*cost)):
			case <-ctx.Done():
			}
			if !b.awaitLull(ctx) {
				return
			}
			started := time.Now()
			if err := b.save(ctx); err != nil && ctx.Err() == nil {
				log.Warn("saving a profile's state failed", "error", err)
			}
			cost = time.Since(started)
		}
	}()
}

// awaitLull keeps a save out of a quick run of calls, for a while.
func (b *browser) awaitLull(ctx context.Context) bool {
	for overdue := time.After(saveInterval / 2); ; {
		select {
		case <-b.touched:
		case <-time.After(saveDelay):
			return true
		case <-overdue:
			return true
		case <-ctx.Done():
			return false
		}
	}
}
