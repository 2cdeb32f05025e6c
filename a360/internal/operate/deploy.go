package operate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/timespan"
)

// listingLag is how long a deployment that no list shows keeps its bot from another.
const listingLag = 10 * time.Minute

// Deployer starts bots. Its zero value is ready, and it is safe for concurrent use.
type Deployer struct {
	// mu is held for a whole deployment, as two at once would each find the bot idle.
	mu sync.Mutex
}

// Request asks for a bot to run once for each user.
type Request struct {
	FileID       int64
	RunAs, Pools []int64
	// Labelled asks for the version with the production label, and not the latest.
	Labelled bool
	// Inputs are JSON values, by the names of the bot's input variables.
	Inputs map[string]json.RawMessage
}

// Deployed is a deployment that the Control Room accepted.
type Deployed struct {
	ID string
	// Version is the number of the version that will run, or 0 if that is unknown.
	Version int
	// Executions is empty until the Control Room lists them.
	Executions []controlroom.ID
	Warning    string
}

// Deploy starts a bot, unless it is running, was just deployed, or would run
// code that is later than its labelled version.
func (d *Deployer) Deploy(ctx context.Context, e *estate.Estate, writes gate.Writes, r Request) (Deployed, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := e.Room.Login(ctx); err != nil {
		return Deployed{}, err
	}
	fileID, bots := strconv.FormatInt(r.FileID, 10), e.Bots()
	entry, versionErr := bots.Entry(ctx, fileID)
	busy, busyErr := busyObjection(ctx, e.Room, fileID)
	warning, err := writes.Guard(cmp.Or(busy, versionObjection(entry, r.Labelled)), errors.Join(busyErr, versionErr))
	if err != nil {
		return Deployed{}, err
	}
	out := Deployed{Version: int(entry.Latest), Warning: warning}
	deployment := controlroom.Deployment{FileID: r.FileID, RunAs: r.RunAs, Pools: r.Pools}
	if r.Labelled {
		deployment.Label, out.Version = controlroom.Production, int(entry.Production)
	}
	if len(r.Inputs) > 0 {
		declared := declarations(ctx, bots, fileID, r.Labelled)
		if !declared.certain {
			out.Warning = join(out.Warning, "the version that will run could not be read, so the names of the inputs were not checked")
		}
		if deployment.Inputs, err = typeInputs(r.Inputs, declared); err != nil {
			return Deployed{}, err
		}
	}

	warning, err = writes.Guard(claim(ctx, e, fileID))
	if err != nil {
		return Deployed{}, err
	}
	out.Warning = join(out.Warning, warning)
	out.ID, err = e.Room.Deploy(ctx, deployment)
	settle(context.WithoutCancel(ctx), e, fileID, out.ID, err)
	if err != nil {
		return Deployed{}, fmt.Errorf("deploy bot %d: %w", r.FileID, err)
	}
	// The deployment stands whether or not its runs can be listed yet.
	runs, _ := e.Room.RunsOf(ctx, out.ID)
	for _, run := range runs {
		out.Executions = append(out.Executions, run.ID)
	}
	return out, nil
}

func join(a, b string) string { return strings.Trim(a+"; "+b, "; ") }

// busyObjection refuses a bot that has a live run.
func busyObjection(ctx context.Context, room *controlroom.Client, fileID string) (string, error) {
	active, err := room.FirstExecution(ctx, controlroom.Query{Bot: fileID, Statuses: controlroom.ActiveStatuses()})
	if active != nil {
		return fmt.Sprintf("this bot is already running or waiting to (execution %s, %s); wait for it, or stop it with manage_execution", active.ID, active.Status), nil
	}
	if err != nil {
		return "", err
	}
	access, err := room.Access(ctx)
	if err == nil && !access.SeesOthersRuns() {
		err = errors.New(controlroom.OthersRunsUnseen)
	}
	return "", err
}

func versionObjection(entry controlroom.File, labelled bool) string {
	switch {
	case !labelled && entry.Production > 0 && entry.Latest > entry.Production:
		return fmt.Sprintf("version %d would run, which is later than version %d, the one labelled PRODUCTION; pass label=PRODUCTION, or have version %[1]d labelled in the Control Room first",
			entry.Latest, entry.Production)
	case labelled && entry.Production <= 0 && entry.Latest > 0:
		return fmt.Sprintf("no version of this bot is labelled PRODUCTION; leave out label to run the latest, version %d", entry.Latest)
	}
	return ""
}

// claim notes the deployment in the archive, which every process of this account
// shares. It objects while an earlier one is missing from the Control Room's list.
func claim(ctx context.Context, e *estate.Estate, fileID string) (objection string, err error) {
	now := time.Now()
	earlier, err := e.Archive.ClaimDeployment(ctx, fileID, now.Add(-listingLag), now)
	if earlier != nil && hasEnded(ctx, e.Room, *earlier) {
		if err := e.Archive.DropDeployment(ctx, *earlier); err != nil {
			return "", err
		}
		earlier, err = e.Archive.ClaimDeployment(ctx, fileID, now.Add(-listingLag), now)
	}
	if earlier == nil {
		return "", err
	}
	ago, wait := timespan.Words(now.Sub(earlier.At)), timespan.Words(earlier.At.Add(listingLag).Sub(now))
	if earlier.ID == "" {
		return fmt.Sprintf("a deployment of this bot %s ago got no answer, and may have started it; check with list_executions bot=%s, or wait %s", ago, fileID, wait), nil
	}
	return fmt.Sprintf("this bot was already deployed %s ago, and that run is not yet listed as ended; follow it with get_execution execution_id=%s", ago, earlier.ID), nil
}

// hasEnded reports whether a deployment's runs are listed, and are all over.
func hasEnded(ctx context.Context, room *controlroom.Client, d archive.Deployment) bool {
	if d.ID == "" {
		return false
	}
	runs, _ := room.RunsOf(ctx, d.ID) // in doubt, it has not
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(run controlroom.Execution) bool { return run.Status.Active() })
}

// settle keeps the claim of a deployment that may run, and drops that of one that was refused.
func settle(ctx context.Context, e *estate.Estate, fileID, id string, deployErr error) {
	var err error
	switch {
	case deployErr == nil:
		err = e.Archive.ConfirmDeployment(ctx, fileID, id)
	case !errors.Is(deployErr, controlroom.ErrUnconfirmed):
		err = e.Archive.DropDeployment(ctx, archive.Deployment{FileID: fileID})
	}
	if err != nil {
		e.Log.Warn("a deployment was not recorded", "error", err)
	}
}
