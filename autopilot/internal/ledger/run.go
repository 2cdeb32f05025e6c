package ledger

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// Status says how a run or a step stands. A step is only ever running,
// completed or failed.
type Status string

const (
	Running   Status = "running"
	Completed Status = "completed"
	Failed    Status = "failed"
	TimedOut  Status = "timed_out"
	Cancelled Status = "cancelled"
	// Killed is a run whose process ended without closing it.
	Killed Status = "killed"
	// Rejected is a run whose values the site refused.
	Rejected Status = "rejected"
	// Unknown is a run that sent something and did not see what came of it, however it ended.
	Unknown Status = "unknown"
)

// Run is one execution of a playbook. Readers of the original project's ledgers
// expect its keys on every run, so those are null rather than absent.
type Run struct {
	ID         string  `json:"run_id"`
	Name       string  `json:"name"`
	Success    bool    `json:"success"`
	Status     Status  `json:"status"`
	Error      *string `json:"error"`
	FailedStep *int    `json:"failed_step"`
	// Sent lists the submits that the site did not refuse.
	Sent        []Submit   `json:"sent,omitempty"`
	Digests     Digests    `json:"-"`
	FromStep    string     `json:"from_step,omitempty"`
	StartURL    string     `json:"start_url"`
	Profile     string     `json:"profile"`
	StartedAt   time.Time  `json:"started_at"`
	EndedAt     *time.Time `json:"ended_at"`
	FailureDump *Dump      `json:"failure_dump"`
	Trace       []Step     `json:"step_trace,omitzero"`
	LedgerPath  string     `json:"ledger_path"`
}

// Step is one entry of a run's trace.
type Step struct {
	// Step counts from 0, and from 0 again inside a branch.
	Step int `json:"step"`
	// Path is set inside a branch: "2.0" is the first step of step 2's branch.
	Path          string    `json:"path,omitempty"`
	Action        string    `json:"action"`
	Status        Status    `json:"status"`
	Error         string    `json:"error,omitempty"`
	Repair        string    `json:"repair,omitempty"`
	ResultType    string    `json:"result_type,omitempty"`
	ResultSummary string    `json:"result_summary,omitempty"`
	StartedAt     time.Time `json:"started_at"`
	EndedAt       time.Time `json:"ended_at,omitzero"`
	URLBefore     string    `json:"url_before"`
	URLAfter      string    `json:"url_after"`
}

// Now is the present as the ledger writes it: in UTC, to the microsecond.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// newID sorts by time.
func newID(started time.Time) string {
	var random [4]byte
	rand.Read(random[:])
	return fmt.Sprintf("%sZ-%x", strings.Replace(started.Format("20060102T150405.000000"), ".", "", 1), random)
}
