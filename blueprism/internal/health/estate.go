package health

import (
	"fmt"
	"slices"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/restapi"
)

const namedResources = 20

// absentResources reports those that are Missing, which should be online and do
// not answer, and those that are Offline, which were shut down.
func (s Snapshot) absentResources() []Problem {
	absent := where(s.Resources, func(r restapi.Resource) bool {
		return (r.Status == restapi.Missing || r.Status == restapi.Offline) && shouldBeOnline(r)
	})
	var problems []Problem
	for _, group := range groupBy(absent, func(r restapi.Resource) string { return string(r.Status) }) {
		problem := Problem{
			Kind:     ResourceOffline,
			Subject:  someOf(group, namedResources, func(r restapi.Resource) string { return r.Name }),
			Count:    len(group),
			Evidence: "Offline now",
			Next:     fmt.Sprintf("bp_sessions resource=%q", group[0].Name),
			severity: waiting,
		}
		if group[0].Status == restapi.Missing {
			problem.Kind = ResourceMissing
			problem.Evidence = "Missing now: it has stopped answering"
			problem.severity = blocking
		}
		problems = append(problems, problem)
	}
	return problems
}

// shouldBeOnline rules out what is retired, and a person's own computer.
func shouldBeOnline(r restapi.Resource) bool {
	exempt := []string{"Retired", "Desktop", "Local", "Private"}
	return r.Type != "Desktop" && !slices.ContainsFunc(r.Attributes, func(a string) bool { return slices.Contains(exempt, a) })
}

func (s Snapshot) failedSchedules() []Problem {
	failed := where(s.ScheduleRuns, func(run restapi.ScheduleRun) bool {
		return run.Status == restapi.Terminated || run.Status == restapi.PartExceptioned
	})
	var problems []Problem
	for _, group := range groupBy(failed, func(run restapi.ScheduleRun) string { return run.Schedule }) {
		newest := slices.MaxFunc(group, func(a, b restapi.ScheduleRun) int { return a.Start.Compare(b.Start.Time) })
		// A schedule's log names no session, so its sessions are found by time.
		next := "bp_sessions status=Terminated since=" + stamp(newest.Start.Time)
		if !newest.End.IsZero() {
			next += " until=" + stamp(newest.End.Add(time.Second))
		}
		problems = append(problems, Problem{
			Kind:     ScheduleFailed,
			Subject:  newest.Schedule,
			Count:    len(group),
			Evidence: fmt.Sprintf("%s, started %s ago", newest.Status, s.ago(newest.Start.Time)),
			Next:     next,
			severity: failing,
		})
	}
	return problems
}

func (s Snapshot) licenceLimits() []Problem {
	var problems []Problem
	check := func(subject string, used, limit *int, next string, level severity) {
		if used == nil || limit == nil || *used < *limit || *used == 0 {
			return
		}
		problems = append(problems, Problem{
			Kind:     LicenceLimit,
			Subject:  subject,
			Count:    1,
			Evidence: fmt.Sprintf("%d used of %d licensed", *used, *limit),
			Next:     next,
			severity: level,
		})
	}
	licence := s.Licence
	check("concurrent sessions", licence.SessionsUsed, licence.SessionsLimit, "bp_sessions status=Pending,Running,Warning,Stopping", blocking)
	check("published processes", licence.ProcessesUsed, licence.ProcessesLimit, "unpublish a process before publishing another", waiting)
	check("runtime resources", licence.ResourcesUsed, licence.ResourcesLimit, "retire a resource before adding another", waiting)
	return problems
}
