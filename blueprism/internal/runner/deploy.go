package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/shared/store"
)

// Step is how far one import or publication has come.
type Step string

const (
	NotAttempted Step = "not_attempted"
	// Uncertain is recorded before each attempt, and stays unless the answer is clear.
	Uncertain Step = "unknown"
	Refused   Step = "failed"
	Imported  Step = "imported"
	Published Step = "published"
	Withdrawn Step = "unpublished"
)

// DeploymentState sums a deployment up.
type DeploymentState string

const (
	Deployed    DeploymentState = "deployed"
	Partial     DeploymentState = "partial"
	Unpublished DeploymentState = "unpublished"
)

// Deployment is the record of one artifact in one Blue Prism database.
type Deployment struct {
	ArtifactID, Process string
	Imports             []Import
	Publication         Step
	// Reason is what the last failed step said.
	Reason string
}

// Import is one definition of a deployment.
type Import struct {
	Name  string `json:"name"`
	State Step   `json:"state"`
}

// State is Deployed only when the process can be started.
func (d Deployment) State() DeploymentState {
	switch d.Publication {
	case Published:
		return Deployed
	case Withdrawn:
		return Unpublished
	}
	return Partial
}

// Next is the next action.
func (d Deployment) Next() string {
	switch {
	case d.Publication == Published:
		return "call bp_start with a requestKey of your choice"
	case d.Publication == Withdrawn:
		return "bp_deploy publishes it again"
	case d.allImported():
		return "everything is imported, and bp_deploy retries only the publication; if the licence's limit was reached, first free a slot with bp_unpublish (bp_list_runs shows ours)"
	case d.Imports[len(d.Imports)-1].State == Uncertain:
		return "call bp_deploy again: it imports nothing, but checks whether the last import arrived and then publishes; if it did not, prepare the plan under new names"
	}
	return "an import is never repeated: prepare the plan under new names and deploy that; only Studio can delete what was imported"
}

func (d Deployment) allImported() bool {
	return !slices.ContainsFunc(d.Imports, func(i Import) bool { return i.State != Imported })
}

// Deploy imports an artifact's objects and process, and publishes the process.
// An error means that this call changed nothing; a failure after the first
// import is a [Partial] deployment. A repeat retries only the publication.
func (r *Runner) Deploy(ctx context.Context, artifactID string) (Deployment, error) {
	return exclusively(ctx, r, func(w *work) (Deployment, error) {
		a, err := w.Artifacts.Load(artifactID)
		if err != nil {
			return Deployment{}, err
		}
		d, begun, err := w.deployment(ctx, a.ID)
		if err != nil || d.Publication == Published {
			return d, err
		}
		if err := w.Validate(ctx, a); err != nil {
			return d, err
		}
		if _, err := w.ready(ctx); err != nil {
			return d, err
		}
		names, err := w.Bridge.Names(ctx)
		if err != nil {
			return d, err
		}
		// Stopping halfway would waste the names, so a cancelled call carries on.
		ctx := context.WithoutCancel(ctx)
		if begun {
			err = w.confirmImports(ctx, &d, a, names)
		} else {
			d, err = w.importAll(ctx, a, names)
		}
		if err == nil && d.allImported() {
			err = w.attempt(ctx, &d, &d.Publication, Published, func() error { return w.Bridge.Publish(ctx, a.Process.Name) })
		}
		return d, err
	})
}

func (w *work) importAll(ctx context.Context, a *artifact.Artifact, existing []string) (Deployment, error) {
	d := Deployment{ArtifactID: a.ID, Process: w.mask(a.Process.Name), Publication: NotAttempted}
	var taken []string
	for _, definition := range a.Definitions() {
		d.Imports = append(d.Imports, Import{w.mask(definition.Name), NotAttempted})
		if hasName(existing, definition.Name) {
			taken = append(taken, fmt.Sprintf("%q", w.mask(definition.Name)))
		}
	}
	if taken != nil {
		return d, fmt.Errorf("a name already exists in Blue Prism and is never overwritten: %s; nothing was imported, so prepare the plan under new names, such as with a v2 suffix", strings.Join(taken, ", "))
	}
	for i, definition := range a.Definitions() {
		var failure error
		err := w.attempt(ctx, &d, &d.Imports[i].State, Imported, func() error {
			failure = w.Bridge.Import(ctx, definition.File.Path)
			return failure
		})
		if i == 0 && errors.Is(failure, bridge.ErrNoEffect) {
			return d, errors.Join(failure, w.db.Exec(ctx, `DELETE FROM deployments WHERE artifact_id = ? AND connection = ?`, a.ID, w.target.Connection))
		}
		if err != nil || failure != nil {
			return d, err
		}
	}
	return d, nil
}

// confirmImports settles an uncertain import: its name was free before.
func (w *work) confirmImports(ctx context.Context, d *Deployment, a *artifact.Artifact, existing []string) error {
	for i, definition := range a.Definitions() {
		switch step := &d.Imports[i]; {
		case step.State != Uncertain:
		case hasName(existing, definition.Name):
			step.State = Imported
		default:
			d.Reason = fmt.Sprintf("the import of %q has not arrived: Blue Prism does not list it", step.Name)
		}
	}
	return w.saveDeployment(ctx, d)
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// attempt records the intent, acts, and records the outcome in step. Its own
// error is only ever one of storage.
func (w *work) attempt(ctx context.Context, d *Deployment, step *Step, done Step, act func() error) error {
	*step, d.Reason = Uncertain, "the server ended during a step"
	if err := w.saveDeployment(ctx, d); err != nil {
		return err
	}
	switch err := act(); {
	case err == nil:
		*step, d.Reason = done, ""
	case errors.Is(err, bridge.ErrUnconfirmed):
		d.Reason = err.Error()
	default:
		*step, d.Reason = Refused, err.Error()
	}
	return w.saveDeployment(ctx, d)
}

// Unpublish frees the licence slot of a process that this runner published.
func (r *Runner) Unpublish(ctx context.Context, artifactID string) (Deployment, error) {
	return exclusively(ctx, r, func(w *work) (Deployment, error) {
		d, _, err := w.deployment(ctx, artifactID)
		if err != nil || d.Publication == Withdrawn {
			return d, err
		}
		if d.Publication != Published && d.Publication != Uncertain {
			return d, fmt.Errorf("this server has not published artifact %.40q, and unpublishes only its own; bp_list_runs shows them", w.mask(artifactID))
		}
		a, err := w.Artifacts.Load(artifactID)
		if err != nil {
			return d, err
		}
		if err := w.checkUnblocked(ctx); err != nil {
			return d, err
		}
		ctx, before := context.WithoutCancel(ctx), d
		err = w.attempt(ctx, &d, &d.Publication, Withdrawn, func() error { return w.Bridge.Unpublish(ctx, a.Process.Name) })
		switch {
		case err != nil || d.Publication == Withdrawn:
			return d, err
		case d.Publication == Refused:
			err = w.saveDeployment(ctx, &before)
		}
		return d, errors.Join(fmt.Errorf("%s; it is safe to call bp_unpublish again", d.Reason), err)
	})
}

// deployments selects one artifact's deployment, or all for an empty id.
func (w *work) deployments(ctx context.Context, artifactID string) ([]Deployment, error) {
	fields := func(d *Deployment) []any {
		return []any{&d.ArtifactID, &d.Process, store.JSON(&d.Imports), &d.Publication, &d.Reason}
	}
	return store.Rows(ctx, w.db, fields, `SELECT artifact_id, process, imports, publication, reason FROM deployments
		WHERE connection = ?1 AND ?2 IN ('', artifact_id) ORDER BY rowid DESC`, w.target.Connection, artifactID)
}

func (w *work) deployment(ctx context.Context, artifactID string) (d Deployment, found bool, err error) {
	all, err := w.deployments(ctx, artifactID)
	if len(all) == 0 || artifactID == "" {
		return Deployment{}, false, err
	}
	return all[0], true, nil
}

func (w *work) saveDeployment(ctx context.Context, d *Deployment) error {
	return w.db.Exec(ctx, `INSERT OR REPLACE INTO deployments VALUES (?, ?, ?, ?, ?, ?)`,
		d.ArtifactID, w.target.Connection, d.Process, store.JSON(d.Imports), d.Publication, d.Reason)
}
