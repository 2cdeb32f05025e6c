package runner

import (
	"context"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/store"
)

// State is what became of a launch, and then of its session.
type State string

const (
	Starting State = "starting"
	// Rejected means that Blue Prism refused in words that prove that no session exists.
	Rejected State = "rejected"
	// Unknown means that a session may or may not exist.
	Unknown   State = "unknown"
	Running   State = "running"
	Completed State = "completed"
	Failed    State = "failed"
	Stopped   State = "stopped"
)

// Verification is what became of a run's business assertions.
type Verification string

const (
	NotRun           Verification = "not_run"
	Passed           Verification = "passed"
	AssertionsFailed Verification = "failed"
)

// Verdict is one word for a run: one of these, or else its [State].
type Verdict string

const (
	Success Verdict = "success"
	// WrongResult is a completed run with a failed or missing assertion.
	WrongResult Verdict = "assertions_failed"
	// Unverified is a completed run whose result cannot be vouched for.
	Unverified Verdict = "unverified"
)

// Run is the record of one request key.
type Run struct {
	ID, RequestKey, ArtifactID, Process string
	Target                              Target
	// Created and Reconciled are in RFC 3339.
	Created, Reconciled string
	State               State
	SessionID           string
	// Reason is why the launch was rejected or is unknown.
	Reason       string
	Verification Verification
	Assertions   []artifact.Result
	// Outputs is nil until the listener has given them.
	Outputs []Output
	Failure *sessionlog.Incident
	// Flag is a contradiction in what Blue Prism has said of the run.
	Flag     string
	Stop     StopState
	Evidence string

	inputsHash    string
	priorSessions []string
	logRows       int
	logHash       string
}

// Output is an output of a finished process.
type Output struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Withheld is the type of a value that is neither stored nor shown.
	Withheld string `json:"withheld,omitempty"`
}

// Verdict judges the run by what is stored.
func (r Run) Verdict() Verdict {
	switch {
	case r.State == Running && r.Reconciled != "":
		return Verdict(Unknown)
	case r.State != Completed:
		return Verdict(r.State)
	case r.Verification == AssertionsFailed:
		return WrongResult
	case r.Verification == Passed && r.Flag == "":
		return Success
	}
	return Unverified
}

// Unmet lists the assertions that failed or are missing.
func (r Run) Unmet() []artifact.Result {
	return slices.DeleteFunc(slices.Clone(r.Assertions), func(a artifact.Result) bool { return a.Status == artifact.Passed })
}

// Blocks reports whether the run forbids further writes.
func (r Run) Blocks() bool {
	return r.State != Rejected && r.Verdict() != Success && r.Reconciled == ""
}

// Active reports whether the run is known not to have ended.
func (r Run) Active() bool { return (r.State == Starting || r.State == Running) && r.Reconciled == "" }

// Next is the next action, if the run needs one.
func (r Run) Next() string {
	switch {
	case r.State == Rejected:
		return "no session was created; fix the cause, then call bp_start with a new requestKey"
	case !r.Blocks():
		return ""
	case r.Active():
		return "call bp_inspect with wait_seconds until it ends"
	case r.State == Unknown:
		return "the robot may have started, so do not start it again; " + r.askOperator()
	}
	return r.askOperator()
}

func (r Run) askOperator() string {
	return "ask an operator to check the business effect and run `blueprism-mcp reconcile " + r.ID + "`"
}

func runFields(r *Run) []any {
	return []any{
		&r.ID, &r.RequestKey, &r.ArtifactID, &r.Process, &r.Target.Connection, &r.Target.Resource, &r.Target.Port,
		&r.inputsHash, &r.Created, store.JSON(&r.priorSessions), &r.State, &r.SessionID, &r.Reason, &r.Verification,
		store.JSON(&r.Assertions), store.JSON(&r.Outputs), store.JSON(&r.Failure), &r.logRows, &r.logHash, &r.Flag, &r.Stop,
		&r.Evidence, &r.Reconciled,
	}
}

// runs selects the runs that the end of a query describes.
func (w *work) runs(ctx context.Context, clauses string, arguments ...any) ([]Run, error) {
	return store.Rows(ctx, w.db, runFields, `SELECT id, request_key, artifact_id, process, connection, resource, port,
		inputs_hash, created, prior_sessions, state, session_id, reason, verification,
		assertions, outputs, failure, log_rows, log_hash, flag, stop,
		evidence, reconciled FROM runs `+clauses, arguments...)
}

func (w *work) run(ctx context.Context, id string) (Run, error) {
	runs, err := w.runs(ctx, `WHERE id = ?`, id)
	if err != nil {
		return Run{}, err
	}
	if len(runs) == 0 {
		return Run{}, fmt.Errorf("no run has the id %.60q; bp_list_runs lists them", w.mask(id))
	}
	return runs[0], nil
}

func (w *work) blockers(ctx context.Context) ([]Run, error) {
	runs, err := w.runs(ctx, `WHERE reconciled = '' AND (verification <> ? OR flag <> '') ORDER BY rowid`, Passed)
	return slices.DeleteFunc(runs, func(r Run) bool { return !r.Blocks() }), err
}

// History is what this runner has done, newest first.
type History struct {
	// Runs is one page of the Total runs that match.
	Runs        []Run
	Total       int
	Blockers    []Run
	Deployments []Deployment
	Queues      []Queue
}

// History reads the records, and asks Blue Prism nothing. An empty requestKey
// matches every run.
func (r *Runner) History(ctx context.Context, requestKey string, offset, limit int) (history History, err error) {
	w, err := r.begin(ctx)
	if err != nil {
		return history, err
	}
	const matching = `WHERE ?1 = '' OR key_hash = ?2`
	counts, err := store.Rows(ctx, w.db, store.Column[int], `SELECT count(*) FROM runs `+matching, requestKey, digest(requestKey))
	if err != nil {
		return history, err
	}
	history.Total = counts[0]
	if history.Runs, err = w.runs(ctx, matching+` ORDER BY rowid DESC LIMIT ?3 OFFSET ?4`, requestKey, digest(requestKey), limit, offset); err != nil {
		return history, err
	}
	if history.Blockers, err = w.blockers(ctx); err != nil {
		return history, err
	}
	if history.Deployments, err = w.deployments(ctx, ""); err != nil {
		return history, err
	}
	history.Queues, err = w.queues(ctx, "")
	return history, err
}
