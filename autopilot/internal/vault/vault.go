// Package vault reads and writes logins through Bitwarden's command-line
// program, bw. All servers on a machine share one unlocked bw serve.
package vault

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/masterkey"
	"example.com/rpa-mcp.git/shared/mask"
)

const (
	// attempts bounds how often an operation starts over on a fresh daemon or session.
	attempts = 3
	// retryPause spaces out attempts at what has just failed: a sync, or starting bw serve.
	retryPause = 5 * time.Minute
	// closeBudget is each step's share of the two seconds that clients allow for exiting.
	closeBudget = 700 * time.Millisecond
)

// A transport is one way to reach bw. Its methods return [errGone] or
// [errLocked] when connecting again would help.
type transport interface {
	name() string
	unlock(ctx context.Context, masterPassword string) error
	// sync fetches the vault if the cloud reports a change, or regardless with force.
	sync(ctx context.Context, force bool) error
	list(ctx context.Context) ([]json.RawMessage, error)
	// save creates an item if id is empty, and returns the item as stored.
	save(ctx context.Context, id string, item []byte) (json.RawMessage, error)
	trash(ctx context.Context, id string) error
}

// Vault is safe for concurrent use. Operations take turns, across processes too.
type Vault struct {
	config  Config
	keys    masterkey.Store
	secrets *mask.Masker
	log     *slog.Logger
	meeting rendezvous

	// turn is a mutex, over the fields below, that a caller can give up on.
	turn        chan struct{}
	owned       *daemon
	commands    commands
	serveErr    error
	serveFailed time.Time
	idle        *time.Timer
}

// New returns a vault that touches nothing until it is used. Each secret that
// it hands out or is given is added to secrets.
func New(config Config, dataDir string, secrets *mask.Masker, log *slog.Logger) *Vault {
	return &Vault{
		config: config, keys: masterkey.New(config.Keyring, dataDir), secrets: secrets, log: log,
		meeting:  rendezvous{cmp.Or(config.StateDir, dataDir)},
		turn:     make(chan struct{}, 1),
		commands: commands{timeout: config.Timeout, secrets: secrets},
	}
}

// A session is an unlocked transport, for the length of one operation.
type session struct {
	transport
	state *state
	// fresh means that a sync has just succeeded.
	fresh bool
	// syncErr is a sync that failed during this operation. It is not tried
	// again, because a failed sync can crash the daemon.
	syncErr error
}

// with runs an operation on the unlocked vault. It may run more than once.
func (v *Vault) with(ctx context.Context, operation func(*session) error) error {
	select {
	case v.turn <- struct{}{}:
		defer func() { <-v.turn }()
	case <-ctx.Done():
		return fmt.Errorf("wait for an earlier vault operation: %w", ctx.Err())
	}
	release, err := v.meeting.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	shared, err := v.meeting.read()
	if err != nil {
		return err
	}
	defer v.touch(&shared)
	s := &session{state: &shared}
	for range attempts {
		if err = v.open(ctx, s); err == nil {
			err = operation(s)
		}
		if !errors.Is(err, errGone) && !errors.Is(err, errLocked) {
			break
		}
	}
	return err
}

func (v *Vault) open(ctx context.Context, s *session) (err error) {
	var wasUnlocked bool
	if s.transport, wasUnlocked, err = v.connect(ctx, s.state); err != nil {
		return err
	}
	if !wasUnlocked {
		if err := v.unlock(ctx, s); err != nil {
			return err
		}
	}
	s.fresh = false
	stale := time.Since(s.state.SyncedAt) >= v.config.SyncTTL
	if time.Since(s.state.SyncFailedAt) < min(v.config.SyncTTL, retryPause) || wasUnlocked && !stale {
		return nil
	}
	// Forcing a sync now and then picks up a change that unequal clocks have hidden.
	return v.trySync(ctx, s, wasUnlocked)
}

// connect chooses the transport, and reports whether it is already unlocked.
func (v *Vault) connect(ctx context.Context, shared *state) (via transport, unlocked bool, err error) {
	if v.config.Transport == Serve || v.config.Transport == Auto && time.Since(v.serveFailed) >= retryPause {
		via, unlocked, err = v.connectDaemon(ctx, shared)
		v.serveErr = nil
		if v.config.Transport == Serve || !errors.Is(err, errNoDaemon) {
			return via, unlocked, err
		}
		v.serveErr, v.serveFailed = err, time.Now()
		v.log.Warn("using one bw command per operation", "reason", err)
	}
	return &v.commands, v.commands.sessionKey != "", nil
}

func (v *Vault) unlock(ctx context.Context, via transport) error {
	password, err := v.keys.Get(ctx)
	if err != nil {
		return err
	}
	v.secrets.Add(password)
	if err := via.unlock(ctx, password); err != nil {
		return fmt.Errorf("unlock the vault: %w", err)
	}
	return nil
}

// trySync syncs. Being offline is no error: the local copy still serves, and
// the session keeps the reason.
func (v *Vault) trySync(ctx context.Context, s *session, force bool) error {
	if s.syncErr != nil || s.fresh && !force {
		return nil
	}
	// A cloud that never answers must leave time for the operation itself.
	limited, cancel := context.WithTimeout(ctx, v.config.Timeout/2)
	defer cancel()
	switch err := s.sync(limited, force); {
	case err == nil:
		s.fresh, s.state.SyncedAt, s.state.SyncFailedAt = true, time.Now(), time.Time{}
	case ctx.Err() != nil, errors.Is(err, errGone), errors.Is(err, errLocked), errors.Is(err, errLoggedOut):
		return err
	default:
		s.syncErr, s.state.SyncFailedAt = err, time.Now()
		v.log.Warn("the vault did not sync", "error", err)
	}
	return nil
}

// touch restarts the idle window, for every process.
func (v *Vault) touch(shared *state) {
	shared.TouchedAt = time.Now()
	if err := v.meeting.write(*shared); err != nil {
		v.log.Warn("other servers cannot see this one's use of the vault", "error", err)
	}
	if v.idle == nil {
		v.idle = time.AfterFunc(v.config.Idle, v.lockIfIdle)
	} else {
		v.idle.Reset(v.config.Idle)
	}
}

func (v *Vault) lockIfIdle() {
	v.turn <- struct{}{}
	defer func() { <-v.turn }()
	release, err := v.meeting.hold(context.Background())
	if err == nil {
		defer release()
		shared, _ := v.meeting.read() // an unreadable state counts as idle
		if left := v.config.Idle - time.Since(shared.TouchedAt); left > 0 && left <= v.config.Idle {
			v.idle.Reset(left)
			return
		}
		v.withdraw()
	}
	v.lock()
}

// Close locks the vault and stops the daemon, if this process started it.
// Other processes start a new one when they next need it.
func (v *Vault) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeBudget)
	defer cancel()
	select {
	case v.turn <- struct{}{}:
		defer func() { <-v.turn }()
	case <-ctx.Done():
		return // the daemon ends with this process
	}
	if v.idle != nil {
		v.idle.Stop()
	}
	if v.owned != nil {
		// Another process may be in the middle of an operation.
		if release, err := v.meeting.hold(ctx); err == nil {
			defer release()
			v.withdraw()
		}
	}
	v.lock()
}

// lock ends this process's access. bw keeps no usable key on disk, so
// forgetting a session key locks the vault as well as a bw lock would.
func (v *Vault) lock() {
	v.commands.sessionKey = ""
	if v.owned != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closeBudget)
		defer cancel()
		_ = v.client(v.owned.address).lock(ctx) // stopping it locks it too
		v.stopOwned()
	}
}
