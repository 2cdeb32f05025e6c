package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/store"
)

const (
	minEvidence, maxEvidence = 20, 2000
	maxCandidates            = 20
	// NoSession is an operator's finding that an unknown launch started nothing.
	NoSession = "none"
)

// Candidate is a session that an unknown launch may have started.
type Candidate struct {
	SessionID, Status string
	// Began is on the runtime's clock, and zero if the log could not be read.
	Began time.Time
	// Ours says that its log holds stages of the run's artifact.
	Ours bool
}

// Case is what an operator needs to know of a run.
type Case struct {
	Observation
	// Candidates is set for an unknown launch.
	Candidates []Candidate
	// Unlisted says that the sign-in could not list sessions, so that no candidates is no evidence.
	Unlisted bool
}

// Examine observes a run and, if its launch is unknown, looks for its session.
func (r *Runner) Examine(ctx context.Context, runID string) (Case, error) {
	w, err := r.begin(ctx)
	if err != nil {
		return Case{}, err
	}
	return w.examine(ctx, runID)
}

func (w *work) examine(ctx context.Context, runID string) (c Case, err error) {
	run, err := w.run(ctx, runID)
	if err != nil {
		return c, err
	}
	if err := w.checkTarget(run); err != nil {
		return c, err
	}
	if c.Observation, err = w.observe(ctx, run); err != nil || run.State != Unknown {
		return c, err
	}
	return c, w.findCandidates(ctx, &c)
}

// findCandidates asks the database too, because a restarted listener lists nothing.
func (w *work) findCandidates(ctx context.Context, c *Case) error {
	runtime, err := w.Bridge.Runtime(ctx)
	if err != nil {
		c.Problems = append(c.Problems, err.Error())
	}
	created, _ := time.Parse(time.RFC3339, c.Created)
	recent, err := w.Bridge.RecentIDs(ctx, time.Since(created)+time.Minute)
	if err != nil {
		c.Problems = append(c.Problems, "only the listener's sessions were searched: "+err.Error())
	}
	c.Unlisted = errors.Is(err, bridge.ErrNeedsUser)
	excluded, err := store.Rows(ctx, w.db, func(id *string) []any { return []any{id} }, `SELECT session_id FROM runs`)
	if err != nil {
		return err
	}
	excluded = append(excluded, c.priorSessions...)
	sessions := runtime.Sessions
	for _, id := range recent {
		sessions = append(sessions, bridge.Session{ID: id})
	}
	_, index, _ := w.loadIndexed(c.ArtifactID)
	for _, session := range sessions {
		if slices.Contains(excluded, session.ID) {
			continue
		}
		if len(c.Candidates) == maxCandidates {
			c.Problems = append(c.Problems, fmt.Sprintf("only the first %d sessions are shown; Control Room has the rest", maxCandidates))
			break
		}
		excluded = append(excluded, session.ID)
		if candidate, exists := w.describeSession(ctx, session, index); exists {
			c.Candidates = append(c.Candidates, candidate)
		}
	}
	return nil
}

func (w *work) describeSession(ctx context.Context, session bridge.Session, index *sessionlog.Index) (Candidate, bool) {
	status, err := w.Bridge.Status(ctx, session.ID)
	if errors.Is(err, bridge.ErrNoSession) && session.State == "" {
		return Candidate{}, false
	}
	candidate := Candidate{SessionID: session.ID, Status: w.mask(cmp.Or(status, session.State, "unknown"))}
	if log, err := w.Bridge.Log(ctx, session.ID, index.Name); err == nil && len(log.Rows) > 0 {
		candidate.Began = log.Rows[0].Time
		candidate.Ours = slices.ContainsFunc(log.Rows, func(row sessionlog.Row) bool {
			_, known := index.Name(row.StageID)
			return known
		})
	}
	return candidate, true
}

// Reconcile records an operator's evidence of what a run did, after which it
// blocks no more writes. For an unknown launch, sessionID is the session that it
// started, or [NoSession]; it may be empty when there is no candidate. If that
// session is still running, the run takes it over and goes on blocking.
func (r *Runner) Reconcile(ctx context.Context, runID, sessionID, evidence string) (Run, error) {
	evidence = strings.TrimSpace(evidence)
	if n := utf8.RuneCountInString(evidence); n < minEvidence || n > maxEvidence {
		return Run{}, fmt.Errorf("the evidence has %d characters; say in %d to %d what you checked and found", n, minEvidence, maxEvidence)
	}
	sessionID = strings.ToLower(sessionID)
	return exclusively(ctx, r, func(w *work) (Run, error) {
		c, err := w.examine(ctx, runID)
		switch {
		case err != nil:
			return c.Run, err
		case !c.Blocks():
			return c.Run, fmt.Errorf("run %s blocks nothing, so there is nothing to reconcile", c.ID)
		case c.State == Unknown && sessionlog.IsGUID(sessionID):
			if c.Observation, err = w.adopt(ctx, c.Run, sessionID); err == nil && states[c.Status] == Running {
				return c.Run, nil
			}
		case c.State == Unknown:
			err = c.checkNothingStarted(sessionID)
		case sessionID != "" && sessionID != c.SessionID:
			err = fmt.Errorf("run %s has the session %s; leave --session out", c.ID, c.SessionID)
		}
		if err == nil {
			err = w.checkEnded(ctx, c.Observation)
		}
		if err == nil {
			err = w.db.Exec(ctx, `UPDATE runs SET evidence = ?, reconciled = ? WHERE id = ?`, w.mask(evidence), now(), c.ID)
		}
		if err != nil {
			return c.Run, err
		}
		return w.run(ctx, c.ID)
	})
}

func (c Case) checkNothingStarted(sessionID string) error {
	switch {
	case sessionID == "" && len(c.Candidates) > 0:
		return fmt.Errorf("the launch may have started session %s; add --session with the right id, or --session %s", c.Candidates[0].SessionID, NoSession)
	case sessionID == "" && c.Unlisted:
		return fmt.Errorf("%w; then add --session with the right id, or --session %s", bridge.ErrNeedsUser, NoSession)
	case sessionID != "" && sessionID != NoSession:
		return fmt.Errorf("--session takes a session id or %q", NoSession)
	}
	return nil
}

func (w *work) adopt(ctx context.Context, run Run, sessionID string) (Observation, error) {
	owners, err := w.runs(ctx, `WHERE session_id = ?`, sessionID)
	switch {
	case err != nil:
		return Observation{}, err
	case len(owners) > 0:
		return Observation{}, fmt.Errorf("session %s belongs to run %s", sessionID, owners[0].ID)
	case slices.Contains(run.priorSessions, sessionID):
		return Observation{}, fmt.Errorf("session %s existed before the launch", sessionID)
	}
	run.State, run.SessionID = Running, sessionID
	seen := w.askStatus(ctx, run)
	if seen.statusErr != nil {
		return seen, seen.statusErr
	}
	if err := w.db.Exec(ctx, `UPDATE runs SET state = ?, session_id = ? WHERE id = ?`, run.State, sessionID, run.ID); err != nil {
		return seen, err
	}
	return w.finishObserving(ctx, seen)
}

// checkEnded takes Blue Prism's word if it has one. For a session that it has
// archived, lost or never named, an idle runtime is the proof.
func (w *work) checkEnded(ctx context.Context, seen Observation) error {
	switch {
	case states[seen.Status] == Running:
		return fmt.Errorf("session %s is still %s; wait for it, or stop it in Control Room, and then reconcile it", seen.SessionID, seen.Status)
	case seen.State != Running && seen.State != Unknown:
		return nil
	case seen.statusErr != nil && !errors.Is(seen.statusErr, bridge.ErrNoSession):
		return fmt.Errorf("cannot confirm that the session has ended: %w", seen.statusErr)
	}
	runtime, err := w.Bridge.Runtime(ctx)
	if err == nil {
		err = runtime.CheckIdle()
	}
	if err != nil {
		return fmt.Errorf("cannot confirm that nothing is running: %w", err)
	}
	return nil
}
