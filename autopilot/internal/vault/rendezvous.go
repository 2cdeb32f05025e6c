package vault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"example.com/rpa-mcp.git/shared/store"
)

const (
	stateVersion = 1
	lockPoll     = 10 * time.Millisecond
)

// A rendezvous is the folder in which processes share the vault's [state].
type rendezvous struct{ dir string }

// state is the content of bw-serve.json. It holds no secret.
type state struct {
	Version int `json:"version"`
	address
	TouchedAt    time.Time `json:"touched_at,omitzero"`
	SyncedAt     time.Time `json:"synced_at,omitzero"`
	SyncFailedAt time.Time `json:"sync_failed_at,omitzero"`
}

// An address says where a daemon is. The zero value is no daemon.
type address struct {
	Socket string `json:"socket,omitempty"`
	Port   int    `json:"port,omitempty"`
	// Dir is the daemon's private folder. Its owner holds a lock in there.
	Dir      string `json:"dir,omitempty"`
	PID      int    `json:"pid,omitempty"`
	OwnerPID int    `json:"owner_pid,omitempty"`
	// Appdata is the BITWARDENCLI_APPDATA_DIR, and so the account, that it serves.
	Appdata string `json:"appdata,omitempty"`
}

func (r rendezvous) statePath() string { return filepath.Join(r.dir, "bw-serve.json") }

// hold keeps other processes away from the state and the vault until release.
func (r rendezvous) hold(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w; set AUTOPILOT_BW_STATE_DIR to a folder that can be written", err)
	}
	lock := flock.New(filepath.Join(r.dir, "bw-serve.lock"))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("wait for another server's vault operation: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}

// read returns the zero state for a missing or damaged file, which is then replaced.
func (r rendezvous) read() (state, error) {
	data, err := os.ReadFile(r.statePath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return state{}, err
	}
	var s state
	err = json.Unmarshal(data, &s)
	if s.Version > stateVersion {
		return state{}, fmt.Errorf("%s is from a newer autopilot-mcp; upgrade this one", r.statePath())
	}
	if err != nil {
		return state{}, nil
	}
	return s, nil
}

func (r rendezvous) write(s state) error {
	s.Version = stateVersion
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return store.WriteFile(r.statePath(), data)
}
