// Package runner deploys and starts artifacts on Blue Prism at most once, and
// judges what came of them.
//
// Every side effect is preceded by a committed record of the intent, and is made
// under a file lock that the operating system releases when its holder dies. So
// an intent that the next holder of the lock finds unfinished has an unknown
// outcome, and is never repeated.
//
// Text from Blue Prism or from a caller is masked before it is stored, so records
// are found by the hash of a request key or queue name.
package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver that package store opens

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/shared/store"
)

// DatabaseFile is the name of the records in the state folder.
const DatabaseFile = "runner.db"

const schemaV1 = `
CREATE TABLE deployments (
	artifact_id TEXT NOT NULL,
	connection  TEXT NOT NULL,
	process     TEXT NOT NULL,
	imports     TEXT NOT NULL, -- JSON, in the order of import
	publication TEXT NOT NULL,
	reason      TEXT NOT NULL,
	PRIMARY KEY (artifact_id, connection)
) STRICT;
CREATE TABLE runs (
	id             TEXT PRIMARY KEY,
	key_hash       TEXT NOT NULL UNIQUE,
	request_key    TEXT NOT NULL,
	artifact_id    TEXT NOT NULL,
	process        TEXT NOT NULL,
	connection     TEXT NOT NULL,
	resource       TEXT NOT NULL,
	port           INTEGER NOT NULL,
	inputs_hash    TEXT NOT NULL,
	created        TEXT NOT NULL,
	prior_sessions TEXT NOT NULL, -- JSON: what the listener listed before the launch
	state          TEXT NOT NULL,
	session_id     TEXT NOT NULL DEFAULT '',
	reason         TEXT NOT NULL DEFAULT '',
	verification   TEXT NOT NULL DEFAULT 'not_run',
	assertions     TEXT NOT NULL DEFAULT 'null', -- JSON
	outputs        TEXT NOT NULL DEFAULT 'null', -- JSON; null until they have been read
	failure        TEXT NOT NULL DEFAULT 'null', -- JSON
	log_rows       INTEGER NOT NULL DEFAULT 0,
	log_hash       TEXT NOT NULL DEFAULT '',
	flag           TEXT NOT NULL DEFAULT '',
	stop           TEXT NOT NULL DEFAULT '',
	evidence       TEXT NOT NULL DEFAULT '',
	reconciled     TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE TABLE queues (
	name_hash  TEXT NOT NULL,
	connection TEXT NOT NULL,
	name       TEXT NOT NULL,
	state      TEXT NOT NULL,
	queue_id   TEXT NOT NULL DEFAULT '',
	seed_run   TEXT NOT NULL DEFAULT '',
	PRIMARY KEY (name_hash, connection)
) STRICT;`

// Runner is safe for concurrent use, and several processes may share its folder.
type Runner struct {
	// Dir is the state folder. Nothing is created in it before the first call.
	Dir       string
	Bridge    *bridge.Client
	Artifacts *artifact.Store
	// Validate says why an artifact must not be deployed.
	Validate func(context.Context, *artifact.Artifact) error

	once    sync.Once
	records *store.DB
}

func (r *Runner) database() *store.DB {
	r.once.Do(func() {
		r.records = &store.DB{
			Name:       "the run database",
			Path:       func() (string, error) { return filepath.Join(r.Dir, DatabaseFile), nil },
			Setting:    "BPDEV_DATA_DIR",
			Migrations: []string{schemaV1},
		}
	})
	return r.records
}

// Close closes the database, if it was opened.
func (r *Runner) Close() error { return r.database().Close() }

// Target is where a run was launched.
type Target struct {
	Connection, Resource string
	Port                 int
}

func (t Target) String() string {
	place := fmt.Sprintf("BP_RESOURCE_NAME=%s BP_LISTENER_PORT=%d", t.Resource, t.Port)
	if t.Connection != "" {
		place += " BP_DB_CONNECTION=" + t.Connection
	}
	return place
}

// work is what one call uses.
type work struct {
	*Runner
	db     *store.DB
	target Target
	mask   func(string) string
}

// begin opens the records for reading. If nobody is writing, it first settles
// what a dead writer left behind.
func (r *Runner) begin(ctx context.Context) (*work, error) {
	w, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	lock := r.lock()
	if free, err := lock.TryLock(); err != nil || !free {
		return w, err
	}
	return w, errors.Join(w.abandonLaunches(ctx), lock.Unlock())
}

// exclusively runs write while no other call, in any process, writes to Blue Prism.
func exclusively[T any](ctx context.Context, r *Runner, write func(*work) (T, error)) (result T, err error) {
	if err := r.Bridge.Settings.Missing(); err != nil {
		return result, err
	}
	w, err := r.open(ctx)
	if err != nil {
		return result, err
	}
	lock := r.lock()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return result, fmt.Errorf("wait for another write to finish: %w; nothing was changed, so try again", err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if err := w.abandonLaunches(ctx); err != nil {
		return result, err
	}
	return write(w)
}

func (r *Runner) lock() *flock.Flock { return flock.New(filepath.Join(r.Dir, "runner.lock")) }

func (r *Runner) open(ctx context.Context) (*work, error) {
	db := r.database()
	if _, err := db.Open(ctx); err != nil {
		return nil, err
	}
	settings := r.Bridge.Settings
	target := Target{
		Connection: strings.ToLower(settings.DBConnection),
		Resource:   strings.ToUpper(settings.ResourceName),
		Port:       settings.ListenerPort,
	}
	return &work{Runner: r, db: db, target: target, mask: r.Bridge.Mask()}, nil
}

// abandonLaunches needs the lock, which proves that their launcher is gone.
func (w *work) abandonLaunches(ctx context.Context) error {
	return w.db.Exec(ctx, `UPDATE runs SET state = ?, reason = 'the server ended while it was launching' WHERE state = ?`, Unknown, Starting)
}

// ready refuses a write while an earlier run is unsettled or the runtime is not
// idle. It returns the sessions that the listener lists.
func (w *work) ready(ctx context.Context) ([]bridge.Session, error) {
	if err := w.checkUnblocked(ctx); err != nil {
		return nil, err
	}
	runtime, err := w.Bridge.Runtime(ctx)
	if err != nil {
		return nil, fmt.Errorf("check that the runtime is idle: %w", err)
	}
	if err := runtime.CheckIdle(); err != nil {
		return nil, fmt.Errorf("%w; nothing was changed, so try again when it has finished", err)
	}
	return runtime.Sessions, nil
}

// checkUnblocked looks again at runs that may have come good since they were
// last inspected.
func (w *work) checkUnblocked(ctx context.Context) error {
	runs, err := w.blockers(ctx)
	if err != nil {
		return err
	}
	for _, run := range runs {
		seen := Observation{Run: run}
		if run.State == Running || run.State == Completed && run.Verification == NotRun {
			if seen, err = w.observe(ctx, run); err != nil {
				return err
			}
		}
		if seen.Blocks() {
			why := append(seen.Problems, seen.Next())
			return fmt.Errorf("writes are blocked by run %s (%s): %s", seen.ID, seen.Verdict(), strings.Join(why, "; "))
		}
	}
	return nil
}
