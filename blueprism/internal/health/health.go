// Package health finds what is wrong with a Blue Prism estate, from a snapshot of
// its sessions, resources, schedules, queues and licence. It does no I/O.
package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Snapshot is what the API showed of the period from Since to Now.
type Snapshot struct {
	Since, Now time.Time
	// Sessions are those that were live within the period, newest first.
	Sessions []restapi.Session
	// AllSessions says that none is missing, so that one which is absent is not live.
	AllSessions  bool
	Resources    []restapi.Resource
	ScheduleRuns []restapi.ScheduleRun
	Queues       []Queue
	Licence      restapi.Licence
	// Gaps says what could not be read, and what to do about it.
	Gaps []string
}

// Verdict sums up a report.
type Verdict string

const (
	// Healthy means that everything was read, and nothing found.
	Healthy Verdict = "healthy"
	// Problems means that something was found, whether or not everything was read.
	Problems Verdict = "problems"
	// Unknown means that nothing was found, but something could not be read.
	Unknown Verdict = "unknown"
)

// Kind is a kind of problem.
type Kind string

// The kinds of problem.
const (
	Terminated      Kind = "terminated"
	Hung            Kind = "hung"
	StuckPending    Kind = "pending"
	ResourceMissing Kind = "resource_missing"
	ResourceOffline Kind = "resource_offline"
	ScheduleFailed  Kind = "schedule_failed"
	ExceptionJump   Kind = "exception_jump"
	Backlog         Kind = "backlog"
	OrphanedLock    Kind = "orphaned_lock"
	AllItemsFailed  Kind = "all_items_failed"
	LicenceLimit    Kind = "licence"
)

// severity orders problems, worst first.
type severity int

const (
	// blocking keeps other work from starting.
	blocking severity = iota
	// failing is work that went wrong.
	failing
	// waiting is work that is late, or capacity that is idle or used up.
	waiting
)

// Problem is one cause, with what shows it.
type Problem struct {
	Kind    Kind
	Subject string
	// Count is how many sessions, cases, runs or resources it affects.
	Count    int
	Evidence string
	// Reason is a message from the estate. It is neither masked nor cut.
	Reason string
	// Next is the call, or the action, to go on with.
	Next string

	severity severity
}

// Report is the analysis of a snapshot.
type Report struct {
	Verdict Verdict
	Summary string
	// Problems has the worst first.
	Problems []Problem
	Gaps     []string
}

// Analyse finds a snapshot's problems.
func Analyse(s Snapshot) Report {
	report := Report{Gaps: slices.Concat(s.Gaps, s.unknownStates(), s.undatedPending())}
	report.Problems = slices.Concat(
		s.licenceLimits(), s.absentResources(), s.hungSessions(), s.pendingSessions(), s.terminatedSessions(),
		s.failedSchedules(), s.sessionsWhoseItemsFailed(), s.queueProblems(),
	)
	slices.SortStableFunc(report.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.severity, b.severity), cmp.Compare(b.Count, a.Count))
	})
	switch {
	case len(report.Problems) > 0:
		report.Verdict = Problems
	case len(report.Gaps) > 0:
		report.Verdict = Unknown
	default:
		report.Verdict = Healthy
	}
	report.Summary = fmt.Sprintf("%s since %s, in %s, %s, %s and %s.",
		phrase.Plural(len(report.Problems), "problem"), stamp(s.Since), phrase.Plural(len(s.Sessions), "session"),
		phrase.Plural(len(s.Resources), "resource"), phrase.Plural(len(s.ScheduleRuns), "schedule run"), phrase.Plural(len(s.Queues), "queue"))
	if len(report.Gaps) > 0 {
		report.Summary += " Not everything could be checked."
	} else if len(s.Sessions) == 0 {
		report.Summary += " No session ran, or the account may see none."
	}
	return report
}

// unknownStates keeps a status that a later release adds from passing as healthy.
func (s Snapshot) unknownStates() []string {
	unknown := 0
	for _, session := range s.Sessions {
		if !slices.Contains(restapi.SessionStates, session.Status) {
			unknown++
		}
	}
	if unknown == 0 {
		return nil
	}
	return []string{phrase.Plural(unknown, "session") + " with an unknown status; bp_sessions lists them"}
}

// groupBy groups rows by a key, in the order of each key's first row.
func groupBy[T any](rows []T, key func(T) string) [][]T {
	var groups [][]T
	position := map[string]int{}
	for _, row := range rows {
		at, seen := position[key(row)]
		if !seen {
			at = len(groups)
			position[key(row)] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], row)
	}
	return groups
}

func where[T any](rows []T, keep func(T) bool) []T {
	var kept []T
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// someOf lists the first distinct names, and counts the others.
func someOf[T any](rows []T, most int, name func(T) string) string {
	var names []string
	for _, group := range groupBy(rows, name) {
		names = append(names, name(group[0]))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func explainCall(sessionID string) string { return "bp_explain_log session_id=" + sessionID }
