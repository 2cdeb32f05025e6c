package runner

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/shared/store"
)

// Request asks for one run.
type Request struct {
	Artifact *artifact.Artifact
	// Key names the request for good: it launches at most once.
	Key    string
	Inputs []bridge.Parameter
}

// Start launches a deployed artifact, or returns the run that the key already
// has, and says which it did. An error means that nothing was launched.
func (r *Runner) Start(ctx context.Context, request Request) (run Run, repeated bool, err error) {
	if strings.TrimSpace(request.Key) == "" {
		return run, false, errors.New("requestKey is blank; choose a name for this one launch, and reuse it to ask again")
	}
	run, err = exclusively(ctx, r, func(w *work) (Run, error) {
		earlier, err := w.runs(ctx, `WHERE key_hash = ?`, digest(request.Key))
		if err != nil {
			return Run{}, err
		}
		if repeated = len(earlier) > 0; repeated {
			return earlier[0], w.checkSame(earlier[0], request)
		}
		return w.launch(ctx, request)
	})
	return run, repeated, err
}

func (w *work) checkSame(earlier Run, request Request) error {
	var other string
	switch {
	case earlier.ArtifactID != request.Artifact.ID:
		other = "another artifact, " + earlier.ArtifactID
	case earlier.Target != w.target:
		other = "another runtime, " + w.mask(earlier.Target.String())
	case earlier.inputsHash != inputsDigest(request.Inputs):
		other = "other inputs"
	default:
		return nil
	}
	return fmt.Errorf("conflict: this requestKey belongs to run %s, which has %s; nothing was launched, so inspect that run or choose a new key", earlier.ID, other)
}

func (w *work) launch(ctx context.Context, request Request) (Run, error) {
	a := request.Artifact
	d, begun, err := w.deployment(ctx, a.ID)
	switch {
	case err != nil:
		return Run{}, err
	case !begun:
		return Run{}, fmt.Errorf("artifact %s is not deployed; call bp_deploy first", a.ID)
	case d.State() != Deployed:
		return Run{}, fmt.Errorf("the deployment of artifact %s is %s; %s", a.ID, d.State(), d.Next())
	}
	if a.SeedsOnce() {
		if err := w.checkUnseeded(ctx, a.Queue.Name); err != nil {
			return Run{}, err
		}
	}
	prior, err := w.ready(ctx)
	if err != nil {
		return Run{}, err
	}
	// From the intent on, a cancelled call must still learn and record the outcome.
	ctx = context.WithoutCancel(ctx)
	id, err := w.reserve(ctx, request, prior)
	if err != nil {
		return Run{}, err
	}
	sessionID, failure := w.Bridge.Run(ctx, a.Process.Name, request.Inputs)
	recordErr := w.recordLaunch(ctx, id, a, sessionID, failure)
	run, err := w.run(ctx, id)
	if err := errors.Join(recordErr, err); err != nil {
		// An error would tell the caller that nothing was launched.
		return Run{ID: id, State: Unknown, SessionID: sessionID, Reason: err.Error()}, nil
	}
	return run, nil
}

// reserve takes the key, and a seed's queue, in one commit.
func (w *work) reserve(ctx context.Context, request Request, prior []bridge.Session) (string, error) {
	a, id := request.Artifact, "run-"+strings.ToLower(rand.Text()[:12])
	var priorIDs []string
	for _, session := range prior {
		priorIDs = append(priorIDs, session.ID)
	}
	return id, w.db.Update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO runs
			(id, key_hash, request_key, artifact_id, process, connection, resource, port, inputs_hash, created, prior_sessions, state)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			id, digest(request.Key), w.mask(request.Key), a.ID, w.mask(a.Process.Name), w.target.Connection, w.target.Resource,
			w.target.Port, inputsDigest(request.Inputs), now(), store.JSON(priorIDs), Starting)
		if err == nil && a.SeedsOnce() {
			_, err = tx.ExecContext(ctx, `UPDATE queues SET seed_run = ? WHERE name_hash = ? AND connection = ?`, id, queueKey(a.Queue.Name), w.target.Connection)
		}
		return err
	})
}

func (w *work) recordLaunch(ctx context.Context, id string, a *artifact.Artifact, sessionID string, failure error) error {
	state, reason := Running, ""
	if failure != nil {
		state, reason = Unknown, failure.Error()
	}
	if errors.Is(failure, bridge.ErrNoEffect) {
		state = Rejected
	}
	return w.db.Update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET state = ?, session_id = ?, reason = ? WHERE id = ?`, state, sessionID, reason, id)
		if err == nil && state == Rejected {
			_, err = tx.ExecContext(ctx, `UPDATE queues SET seed_run = '' WHERE seed_run = ?`, id)
		}
		if err == nil && errors.Is(failure, bridge.ErrUnpublished) {
			_, err = tx.ExecContext(ctx, `UPDATE deployments SET publication = ? WHERE artifact_id = ? AND connection = ?`, Withdrawn, a.ID, w.target.Connection)
		}
		return err
	})
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// inputsDigest leaves passwords out, because a short one can be guessed from its hash.
func inputsDigest(inputs []bridge.Parameter) string {
	var text strings.Builder
	for _, input := range inputs {
		if input.Type != "password" {
			fmt.Fprintf(&text, "%q=%q;", input.Name, input.Value)
		}
	}
	return digest(text.String())
}

// StopState is what became of a request to stop. None of its values is a stop.
type StopState string

const (
	StopAcknowledged StopState = "acknowledged"
	StopUnknown      StopState = "unknown"
)

// RequestStop asks a running session to stop. A request that may have arrived is
// not sent again.
func (r *Runner) RequestStop(ctx context.Context, runID string) (Run, error) {
	return exclusively(ctx, r, func(w *work) (Run, error) {
		run, err := w.run(ctx, runID)
		switch {
		case err != nil || run.Stop != "":
			return run, err
		case run.State == Unknown:
			return run, fmt.Errorf("run %s has no known session to stop; %s", run.ID, run.Next())
		case !run.Active():
			return run, fmt.Errorf("run %s is not running but %s; bp_inspect shows how it ended", run.ID, run.State)
		}
		if err := w.checkTarget(run); err != nil {
			return run, err
		}
		ctx := context.WithoutCancel(ctx)
		record := func(stop StopState) error {
			run.Stop = stop
			return w.db.Exec(ctx, `UPDATE runs SET stop = ? WHERE id = ?`, stop, run.ID)
		}
		if err := record(StopUnknown); err != nil {
			return run, err
		}
		switch failure := w.Bridge.RequestStop(ctx, run.SessionID); {
		case failure == nil:
			err = record(StopAcknowledged)
		case errors.Is(failure, bridge.ErrNoEffect):
			err = errors.Join(fmt.Errorf("%w; bp_inspect shows whether it has ended", failure), record(""))
		default:
			run.Reason = failure.Error()
		}
		return run, err
	})
}

func (w *work) checkTarget(run Run) error {
	if run.Target != w.target {
		return fmt.Errorf("run %s was launched on another runtime; use %s", run.ID, w.mask(run.Target.String()))
	}
	return nil
}
