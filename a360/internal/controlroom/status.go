package controlroom

import (
	"fmt"
	"slices"
	"strings"
)

// Status is the state of an execution.
type Status string

const (
	Queued       Status = "QUEUED"
	Pending      Status = "PENDING_EXECUTION"
	Deployed     Status = "DEPLOYED"
	Running      Status = "RUNNING"
	Update       Status = "UPDATE" // the ordinary value while a bot runs
	Paused       Status = "RUN_PAUSED"
	Completed    Status = "COMPLETED"
	RunFailed    Status = "RUN_FAILED"
	TimedOut     Status = "RUN_TIMED_OUT"
	DeployFailed Status = "DEPLOY_FAILED" // the bot never started
	Aborted      Status = "RUN_ABORTED"   // stopped by a user or by the platform
	Unknown      Status = "UNKNOWN"       // the device's connection was lost; the run may yet report
)

// FailedStatuses are the ways in which a run ends badly by itself.
func FailedStatuses() []Status { return []Status{RunFailed, TimedOut, DeployFailed} }

// ActiveStatuses are those of a run that waits or is under way.
func ActiveStatuses() []Status { return []Status{Queued, Pending, Deployed, Running, Update, Paused} }

// Failed reports one of [FailedStatuses].
func (s Status) Failed() bool { return slices.Contains(FailedStatuses(), s) }

// Active reports one of [ActiveStatuses].
func (s Status) Active() bool { return slices.Contains(ActiveStatuses(), s) }

// Waiting reports a run that has not started yet.
func (s Status) Waiting() bool { return s == Queued || s == Pending || s == Deployed }

// Finished reports whether the run's record will change no more.
func (s Status) Finished() bool { return s == Completed || s == Aborted || s.Failed() }

// Outcome is the status in words that follow a bot's name.
func (s Status) Outcome() string {
	switch s {
	case Completed:
		return "completed"
	case RunFailed:
		return "failed"
	case TimedOut:
		return "timed out"
	case DeployFailed:
		return "failed before it started"
	case Aborted:
		return "was stopped"
	case Paused:
		return "is paused"
	case Running, Update:
		return "is running"
	case Queued, Pending, Deployed:
		return "is waiting to start"
	case Unknown:
		return "has an unknown outcome: the connection to its device was lost"
	}
	return "has status " + string(s)
}

// ParseStatuses reads the Control Room's statuses and plain words for them,
// separated by commas.
func ParseStatuses(text string) (statuses []Status, err error) {
	type list = []Status
	known := slices.Concat(ActiveStatuses(), FailedStatuses(), list{Completed, Aborted, Unknown})
	words := map[string]list{
		"FAILED":    FailedStatuses(),
		"ACTIVE":    ActiveStatuses(),
		"RUNNING":   {Running, Update},
		"WAITING":   {Queued, Pending, Deployed},
		"PAUSED":    {Paused},
		"STOPPED":   {Aborted},
		"ABORTED":   {Aborted},
		"TIMED_OUT": {TimedOut},
	}
	for word := range strings.SplitSeq(strings.ToUpper(text), ",") {
		word = strings.Join(strings.Fields(word), "_")
		switch {
		case words[word] != nil:
			statuses = append(statuses, words[word]...)
		case slices.Contains(known, Status(word)):
			statuses = append(statuses, Status(word))
		case word != "" && word != "ALL":
			return nil, fmt.Errorf("want failed, running, waiting, active, paused, stopped, or any of %s", known)
		}
	}
	slices.Sort(statuses)
	return slices.Compact(statuses), nil
}
