package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/store"
)

// maxValueLength bounds a stored output or assertion value.
const maxValueLength = 2000

// states maps the words of /status and of Control Room. Any other, such as Archived, says nothing.
var states = map[string]State{
	"Pending": Running, "Running": Running, "Debugging": Running, "Stalled": Running, "StopRequested": Running,
	"Warning": Running, "Stopping": Running,
	"Completed": Completed, "Failed": Failed, "Terminated": Failed, "Stopped": Stopped,
}

// Inspect observes a run, first waiting up to wait for it to end. It calls
// waiting, if set, with the time that has passed.
func (r *Runner) Inspect(ctx context.Context, runID string, wait time.Duration, waiting func(time.Duration)) (Observation, error) {
	began := time.Now()
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		w, err := r.begin(ctx)
		if err != nil {
			return Observation{}, err
		}
		run, err := w.run(ctx, runID)
		if err != nil {
			return Observation{}, err
		}
		seen := w.askStatus(ctx, run)
		left := wait - time.Since(began)
		if left <= 0 || run.State != Starting && states[seen.Status] != Running {
			return w.finishObserving(ctx, seen)
		}
		if waiting != nil {
			waiting(time.Since(began))
		}
		select {
		case <-ctx.Done():
			return Observation{}, ctx.Err()
		case <-time.After(min(pause, left)):
		}
	}
}

func (w *work) observe(ctx context.Context, run Run) (Observation, error) {
	return w.finishObserving(ctx, w.askStatus(ctx, run))
}

func (w *work) askStatus(ctx context.Context, run Run) Observation {
	seen := Observation{Run: run}
	if run.SessionID == "" {
		return seen
	}
	if seen.statusErr = w.checkTarget(run); seen.statusErr == nil {
		seen.Status, seen.statusErr = w.Bridge.Status(ctx, run.SessionID)
	}
	return seen
}

// finishObserving reads the log after the status, so that an ended session's log
// is whole. It needs no lock: each of its updates holds whatever order two
// observers finish in.
func (w *work) finishObserving(ctx context.Context, seen Observation) (Observation, error) {
	state, understood := states[seen.Status]
	switch {
	case seen.SessionID == "":
		return seen, nil
	case seen.statusErr != nil:
		seen.Problems = []string{seen.statusErr.Error()}
		seen.lost = seen.State == Running && errors.Is(seen.statusErr, bridge.ErrNoSession)
		return seen, nil
	case !understood:
		seen.Status, seen.lost = w.mask(seen.Status), seen.State == Running
		seen.Problems = []string{"the status " + seen.Status + " does not say how the session went"}
		return seen, nil
	}
	if err := w.recordState(ctx, seen, state); err != nil {
		return seen, err
	}
	a, index, err := w.loadIndexed(seen.ArtifactID)
	if err != nil {
		seen.Problems = append(seen.Problems, err.Error())
	}
	if err := w.readLog(ctx, &seen, state, index); err != nil {
		return seen, err
	}
	if state == Failed && seen.Explanation.Failure == nil {
		seen.lastWords = w.askListener(ctx, seen.SessionID)
	}
	if a != nil && state == Completed && seen.Outputs == nil && (seen.State == Running || seen.State == Completed) {
		if err := w.verify(ctx, &seen, a); err != nil {
			return seen, err
		}
	}
	seen.Run, err = w.run(ctx, seen.ID)
	return seen, err
}

func (w *work) askListener(ctx context.Context, sessionID string) string {
	runtime, _ := w.Bridge.Runtime(ctx)
	for _, session := range runtime.Sessions {
		if session.ID == sessionID && session.Message != "" {
			return "The listener says: " + w.shown(session.Message)
		}
	}
	return "The listener gives no reason either."
}

func (w *work) recordState(ctx context.Context, seen Observation, state State) error {
	if seen.State != Running && seen.State != state {
		return w.db.Exec(ctx, `UPDATE runs SET flag = ? WHERE id = ?`, fmt.Sprintf("the session was %s, and later %s", seen.State, state), seen.ID)
	}
	return w.db.Exec(ctx, `UPDATE runs SET state = ? WHERE id = ? AND state = ?`, state, seen.ID, Running)
}

// loadIndexed returns a usable index even when it fails.
func (w *work) loadIndexed(artifactID string) (*artifact.Artifact, *sessionlog.Index, error) {
	a, err := w.Artifacts.Load(artifactID)
	if err != nil {
		return nil, sessionlog.NewIndex(nil), err
	}
	exports, err := a.Exports()
	return a, sessionlog.NewIndex(exports), err
}

func (w *work) readLog(ctx context.Context, seen *Observation, state State, index *sessionlog.Index) error {
	log, err := w.Bridge.Log(ctx, seen.SessionID, index.Name)
	if err != nil {
		seen.Problems = append(seen.Problems, err.Error())
		return nil
	}
	ending := map[State]sessionlog.Ending{Completed: sessionlog.Completed, Failed: sessionlog.Failed, Running: sessionlog.Unfinished, Stopped: sessionlog.Unfinished}[state]
	seen.Fresh, seen.Rows = true, log.Rows
	seen.Explanation = sessionlog.Explain(log, index, sessionlog.Options{Ending: ending, Mask: w.mask})

	prefixHash, wholeHash := hashRows(log.Rows, seen.logRows)
	if seen.LogRewritten = seen.logRows > 0 && prefixHash != seen.logHash; seen.LogRewritten {
		return w.db.Exec(ctx, `UPDATE runs SET log_rows = ?, log_hash = ?, flag = 'rows of its log changed after they were read' WHERE id = ?`, len(log.Rows), wholeHash, seen.ID)
	}
	return w.db.Exec(ctx, `UPDATE runs SET log_rows = ?1, log_hash = ?2, failure = ?3 WHERE id = ?4 AND log_rows <= ?1`,
		len(log.Rows), wholeHash, store.JSON(seen.Explanation.Failure), seen.ID)
}

// hashRows hashes the first rows and all rows in one pass. The first hash is
// empty when there are fewer rows than that.
func hashRows(rows []sessionlog.Row, first int) (prefix, whole string) {
	hash := sha256.New()
	for i, row := range rows {
		_, _ = io.WriteString(hash, row.String()+"\x00")
		if i+1 == first {
			prefix = fmt.Sprintf("%x", hash.Sum(nil))
		}
	}
	return prefix, fmt.Sprintf("%x", hash.Sum(nil))
}

// verify judges the assertions before anything is masked. Outputs are final. If
// the listener cannot give them, the values in the log stand in until it can.
func (w *work) verify(ctx context.Context, seen *Observation, a *artifact.Artifact) error {
	var outputs []Output
	byName, byStage := map[string]string{}, map[string]string{}
	parameters, err := w.Bridge.Outputs(ctx, seen.SessionID)
	if err == nil {
		outputs = []Output{}
	} else {
		seen.Problems = append(seen.Problems, "the outputs were not read: "+err.Error())
		if !seen.Fresh {
			return nil
		}
		for _, row := range seen.Rows {
			byStage[row.StageID] = row.Result
		}
	}
	for _, p := range parameters {
		output := Output{Name: w.shown(p.Name)}
		if slices.Contains([]string{"password", "collection", "binary", "image"}, strings.ToLower(p.Type)) {
			output.Withheld = strings.ToLower(p.Type)
		} else {
			byName[p.Name], output.Value = p.Value, w.shown(p.Value)
		}
		outputs = append(outputs, output)
	}
	results, passed := a.Verify(byName, byStage)
	verification := NotRun
	for i, result := range results {
		if result.Status == artifact.Failed && outputs == nil && !survivesLog(result.Expected) {
			results[i].Status, results[i].Note = artifact.Missing, "the log cannot hold the expected text exactly, so it proves no difference"
		} else if result.Status == artifact.Failed || result.Status == artifact.Missing && outputs != nil {
			verification = AssertionsFailed
		}
		results[i].Name, results[i].Expected, results[i].Actual = w.shown(result.Name), w.shown(result.Expected), w.shown(result.Actual)
	}
	if passed {
		verification = Passed
	}
	// Outputs may be readable only once, so a cancelled call still stores them.
	return w.db.Exec(context.WithoutCancel(ctx), `UPDATE runs SET verification = ?, assertions = ?, outputs = ? WHERE id = ? AND outputs = 'null'`,
		verification, store.JSON(results), store.JSON(outputs), seen.ID)
}

// survivesLog reports whether a value comes out of /getlog as it went in, whatever
// the code page.
func survivesLog(value string) bool {
	return value == strings.TrimRight(value, " \t\n") && !strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII || r == '\r' })
}

// shown masks before it cuts, so that no part of a secret is left.
func (w *work) shown(value string) string { return phrase.ClipCounted(w.mask(value), maxValueLength) }
