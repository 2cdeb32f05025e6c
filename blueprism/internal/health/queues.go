package health

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	// fewestExceptions is the least number of failed cases that can be a jump.
	fewestExceptions = 5
	// fewestEarlierCases is the least history that gives a usual rate of failure.
	fewestEarlierCases = 10
	// backlogGrowth is the least growth of a backlog, among cases that have waited backlogAge.
	backlogGrowth = 20
	backlogAge    = 30 * time.Minute
	// lockGrace allows for a session that started after the sessions were read.
	lockGrace = 2 * time.Minute
	// fewestItems is the least number of cases that can condemn a Completed session.
	fewestItems = 3
)

// Queue is a work queue with the attempts that were read from it.
type Queue struct {
	restapi.Queue
	// Attempts has those that changed within the period or during one of its
	// sessions, and those that are locked.
	Attempts []restapi.Item
	// Earlier is a sample of the attempts before those. It is needed only if
	// [Queue.MayHaveJumped].
	Earlier []restapi.Item
}

// Cases returns the last attempt of each case, the latest to change first.
func Cases(attempts []restapi.Item) []restapi.Item {
	var cases []restapi.Item
	for _, group := range groupBy(attempts, func(item restapi.Item) string { return item.ID }) {
		cases = append(cases, slices.MaxFunc(group, func(a, b restapi.Item) int {
			return cmp.Or(cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.Ident, b.Ident))
		}))
	}
	slices.SortStableFunc(cases, func(a, b restapi.Item) int { return b.Changed().Compare(a.Changed()) })
	return cases
}

// outcomes counts finished cases.
type outcomes struct{ failed, finished int }

func outcomesOf(cases []restapi.Item) outcomes {
	failed := len(where(cases, isExceptioned))
	return outcomes{failed: failed, finished: failed + len(where(cases, isCompleted))}
}

func (o outcomes) rate() float64 { return float64(o.failed) / float64(max(1, o.finished)) }

func isExceptioned(item restapi.Item) bool { return item.State == restapi.Exceptioned }
func isCompleted(item restapi.Item) bool   { return item.State == restapi.Completed }

// split divides the cases into those that changed since a time, and the others.
func (q Queue) split(since time.Time) (recent, earlier []restapi.Item) {
	for _, item := range Cases(slices.Concat(q.Attempts, q.Earlier)) {
		// Tagging an old case changes it, but does not finish it again.
		if cmp.Or(item.Exceptioned.Time, item.Completed.Time, item.Changed()).Before(since) {
			earlier = append(earlier, item)
		} else {
			recent = append(recent, item)
		}
	}
	return recent, earlier
}

// MayHaveJumped reports whether enough cases failed to be worth a look at the queue's history.
func (q Queue) MayHaveJumped(since time.Time) bool {
	recent, _ := q.split(since)
	now := outcomesOf(recent)
	return now.failed >= fewestExceptions && now.rate() >= 0.1
}

// jumped needs a rise that is both large and unlikely to be chance.
func jumped(now, before outcomes) bool {
	if now.failed < fewestExceptions {
		return false
	}
	if before.finished < fewestEarlierCases {
		return now.rate() >= 0.25
	}
	rise := now.rate() - before.rate()
	pooled := outcomes{failed: now.failed + before.failed, finished: now.finished + before.finished}.rate()
	standardError := math.Sqrt(pooled * (1 - pooled) * (1/float64(now.finished) + 1/float64(before.finished)))
	return rise >= 0.1 && rise >= min(before.rate(), 0.3) && rise >= 3*standardError
}

func (s Snapshot) queueProblems() []Problem {
	var problems []Problem
	for _, q := range s.Queues {
		recent, earlier := q.split(s.Since)
		problems = slices.Concat(problems, s.exceptionJump(q, recent, earlier), s.backlog(q, recent), s.orphanedLocks(q))
	}
	return problems
}

func (s Snapshot) exceptionJump(q Queue, recent, earlier []restapi.Item) []Problem {
	now, before := outcomesOf(recent), outcomesOf(earlier)
	if !jumped(now, before) {
		return nil
	}
	usual := "no history to compare"
	if before.finished >= fewestEarlierCases {
		usual = fmt.Sprintf("%.0f%% before", 100*before.rate())
	}
	return []Problem{{
		Kind:     ExceptionJump,
		Subject:  q.Name,
		Count:    now.failed,
		Evidence: fmt.Sprintf("%.0f%% of %d cases failed; %s", 100*now.rate(), now.finished, usual),
		Reason:   commonestReason(where(recent, isExceptioned)),
		Next:     fmt.Sprintf("bp_queue_items queue=%q state=Exceptioned since=%s", q.Name, stamp(s.Since)),
		severity: failing,
	}}
}

// backlog leaves out the cases that are deferred, or have only just arrived.
func (s Snapshot) backlog(q Queue, recent []restapi.Item) []Problem {
	arrived := len(where(recent, func(item restapi.Item) bool {
		deferred := item.State == restapi.Deferred || item.Deferred.After(s.Now)
		justArrived := item.State == restapi.Pending && s.Now.Sub(item.Loaded.Time) < backlogAge
		return !item.Loaded.Before(s.Since) && !deferred && !justArrived && item.State != restapi.Locked
	}))
	finished := outcomesOf(recent).finished
	growth := arrived - finished
	if growth < backlogGrowth || growth < arrived/5 {
		return nil
	}
	evidence := fmt.Sprintf("%d cases arrived and %d were finished; %d pending", arrived, finished, q.Pending)
	if q.Status == restapi.Paused {
		evidence += "; the queue is paused"
	}
	return []Problem{{
		Kind:     Backlog,
		Subject:  q.Name,
		Count:    growth,
		Evidence: evidence,
		Next:     fmt.Sprintf("bp_queue_items queue=%q state=Pending", q.Name),
		severity: waiting,
	}}
}

func (s Snapshot) orphanedLocks(q Queue) []Problem {
	if !s.AllSessions {
		return nil
	}
	live := where(s.Sessions, func(session restapi.Session) bool { return session.Status.Live() || session.End.After(s.Now) })
	orphans := where(Cases(q.Attempts), func(item restapi.Item) bool {
		holds := func(session restapi.Session) bool {
			if item.SessionID == "" {
				return strings.EqualFold(session.Resource, item.Resource)
			}
			return strings.EqualFold(session.ID, item.SessionID)
		}
		return item.State == restapi.Locked && s.Now.Sub(lockedAt(item)) >= lockGrace && !slices.ContainsFunc(live, holds)
	})
	if len(orphans) == 0 {
		return nil
	}
	keys := someOf(orphans, 3, func(item restapi.Item) string { return item.Key })
	return []Problem{{
		Kind:     OrphanedLock,
		Subject:  q.Name,
		Count:    len(orphans),
		Evidence: fmt.Sprintf("locked for up to %s by no live session: %s", s.ago(lockedAt(orphans[len(orphans)-1])), keys),
		Next:     fmt.Sprintf("bp_queue_items queue=%q state=Locked", q.Name),
		severity: waiting,
	}}
}

func lockedAt(item restapi.Item) time.Time { return cmp.Or(item.Locked.Time, item.Changed()) }

// sessionsWhoseItemsFailed passes over the cases that a later attempt completed.
func (s Snapshot) sessionsWhoseItemsFailed() []Problem {
	succeeded := map[string]bool{}
	failed := map[string][]restapi.Item{}
	for _, q := range s.Queues {
		completedCases := map[string]bool{}
		for _, item := range where(q.Attempts, isCompleted) {
			completedCases[item.ID] = true
			succeeded[strings.ToLower(item.SessionID)] = true
		}
		for _, item := range where(q.Attempts, isExceptioned) {
			if id := strings.ToLower(item.SessionID); !completedCases[item.ID] {
				failed[id] = append(failed[id], item)
			}
		}
	}
	casesOf := func(session restapi.Session) []restapi.Item { return Cases(failed[strings.ToLower(session.ID)]) }
	hollow := where(s.Sessions, func(session restapi.Session) bool {
		return session.Status == restapi.Completed && !succeeded[strings.ToLower(session.ID)] && len(casesOf(session)) >= fewestItems
	})
	var problems []Problem
	for _, group := range groupBy(hollow, func(session restapi.Session) string { return session.Process }) {
		cases := casesOf(group[0])
		problems = append(problems, Problem{
			Kind:     AllItemsFailed,
			Subject:  group[0].Process,
			Count:    len(group),
			Evidence: fmt.Sprintf("Completed %s ago, but all its %s failed", s.ago(group[0].LastSeen()), phrase.Plural(len(cases), "item")),
			Reason:   commonestReason(cases),
			Next:     explainCall(group[0].ID),
			severity: failing,
		})
	}
	return problems
}

// GroupItems groups failed cases by reason, the commonest first.
func GroupItems(cases []restapi.Item) [][]restapi.Item {
	return GroupByReason(where(cases, isExceptioned), func(item restapi.Item) (string, string) { return "", item.Reason })
}

func commonestReason(failed []restapi.Item) string { return GroupItems(failed)[0][0].Reason }
