package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
)

const (
	// hungAfter is how long a session may stay in one stage.
	hungAfter = 30 * time.Minute
	// pendingFor is how long a session may wait to be started.
	pendingFor = 15 * time.Minute
)

func (s Snapshot) terminatedSessions() []Problem {
	terminated := where(s.Sessions, func(session restapi.Session) bool { return session.Status == restapi.Terminated })
	slices.SortStableFunc(terminated, func(a, b restapi.Session) int { return b.LastSeen().Compare(a.LastSeen()) })
	groups := GroupByReason(terminated, func(session restapi.Session) (string, string) {
		return placeOf(session) + "\x00" + session.ExceptionType, cmp.Or(session.ExceptionMessage, session.TerminationReason)
	})
	var problems []Problem
	for _, group := range groups {
		newest := group[0]
		evidence := fmt.Sprintf("last %s ago, on %s", s.ago(newest.LastSeen()), resourcesOf(group))
		if variants := countVariants(group, Reason); variants > 1 {
			evidence = fmt.Sprintf("1 of %d variants; %s", variants, evidence)
		}
		problems = append(problems, Problem{
			Kind:     Terminated,
			Subject:  placeOf(newest),
			Count:    len(group),
			Evidence: evidence,
			Reason:   Reason(newest),
			Next:     explainCall(newest.ID),
			severity: failing,
		})
	}
	return problems
}

// Reason is why a session was terminated, as far as its record says.
func Reason(session restapi.Session) string {
	switch {
	case session.ExceptionMessage != "" && session.ExceptionType != "":
		return session.ExceptionType + ": " + session.ExceptionMessage
	case session.Status == restapi.Terminated && session.TerminationReason != "None":
		return cmp.Or(session.ExceptionMessage, session.ExceptionType, session.TerminationReason)
	}
	return cmp.Or(session.ExceptionMessage, session.ExceptionType)
}

// hungSessions takes Warning at its word: Blue Prism sets it on a session that
// has stayed in a stage for longer than the estate allows.
func (s Snapshot) hungSessions() []Problem {
	hung := where(s.Sessions, func(session restapi.Session) bool {
		working := session.Status == restapi.Running || session.Status == restapi.Stopping
		stalled := !session.StageStarted.IsZero() && s.Now.Sub(session.LastSeen()) >= hungAfter
		return session.Status == restapi.Warning || working && stalled
	})
	var problems []Problem
	for _, group := range groupBy(hung, placeOf) {
		longest := slices.MinFunc(group, func(a, b restapi.Session) int { return a.LastSeen().Compare(b.LastSeen()) })
		problems = append(problems, Problem{
			Kind:     Hung,
			Subject:  placeOf(longest),
			Count:    len(group),
			Evidence: fmt.Sprintf("%s, in this stage for %s, on %s", longest.Status, s.ago(longest.LastSeen()), resourcesOf(group)),
			Next:     explainCall(longest.ID),
			severity: blocking,
		})
	}
	return problems
}

func (s Snapshot) pendingSessions() []Problem {
	created := map[string]time.Time{}
	pending := where(s.Sessions, func(session restapi.Session) bool {
		if session.Status != restapi.Pending {
			return false
		}
		created[session.ID] = s.createdBy(session)
		return !created[session.ID].IsZero() && s.Now.Sub(created[session.ID]) >= pendingFor
	})
	var problems []Problem
	for _, group := range groupBy(pending, func(session restapi.Session) string { return session.Process }) {
		oldest := slices.MinFunc(group, func(a, b restapi.Session) int { return created[a.ID].Compare(created[b.ID]) })
		problems = append(problems, Problem{
			Kind:     StuckPending,
			Subject:  oldest.Process,
			Count:    len(group),
			Evidence: fmt.Sprintf("not started for %s, on %s", s.ago(created[oldest.ID]), resourcesOf(group)),
			Next:     fmt.Sprintf("bp_sessions status=Pending process=%q", oldest.Process),
			severity: waiting,
		})
	}
	return problems
}

// createdBy is the latest time at which a pending session can have been created.
// Without a time of its own, that is when a session with a higher number started.
// It is zero if none has.
func (s Snapshot) createdBy(pending restapi.Session) time.Time {
	if own := cmp.Or(pending.Start.Time, pending.StageStarted.Time); !own.IsZero() {
		return own
	}
	for _, other := range slices.Backward(s.Sessions) {
		if other.Number > pending.Number && !other.Start.IsZero() {
			return other.Start.Time
		}
	}
	return time.Time{}
}

// undatedPending keeps a session that may have been pending for days from passing as healthy.
func (s Snapshot) undatedPending() []string {
	undated := where(s.Sessions, func(session restapi.Session) bool {
		return session.Status == restapi.Pending && s.createdBy(session).IsZero()
	})
	if len(undated) == 0 {
		return nil
	}
	return []string{phrase.Plural(len(undated), "pending session") + " of unknown age; see bp_sessions status=Pending"}
}

func placeOf(session restapi.Session) string {
	return strings.TrimSuffix(session.Process+" / "+session.LatestStage, " / ")
}

func resourcesOf(sessions []restapi.Session) string {
	return someOf(sessions, 1, func(session restapi.Session) string { return session.Resource })
}

func (s Snapshot) ago(t time.Time) string {
	if t.IsZero() {
		return "an unknown time"
	}
	return timespan.Words(max(0, s.Now.Sub(t)))
}
