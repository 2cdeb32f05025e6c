package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/audit"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	// auditLimitations goes with an empty result only, where silence could be misread.
	auditLimitations = "The audit log holds Control Room actions only. It shows nothing that changed on a device, in a file or in an application, " +
		"nor what a bot logged to a file, nor the branches and values of a run."
	// enoughEvents is where list_audit_events stops reading only to count.
	enoughEvents = 10_000
	// The most suspects shown, with and without a time.
	maxSuspects, maxUndated = 20, 10
)

func (s *Server) auditTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("list_audit_events", "Control Room audit log, newest first. user and action match any part.", s.listAuditEvents).WithTimeout(longJob),
		tool.Read("correlate_failure", "Changes made before a run, closest first. Suspects, not proof.", s.correlateFailure).WithTimeout(longJob),
	}
}

type listAuditArgs struct {
	User   string `json:"user,omitempty"`
	Action string `json:"action,omitempty"`
	windowArgs
	pageArgs
}

type eventList struct {
	listed
	Events      columnar.Rows[eventRow] `json:"events,omitempty"`
	Limitations string                  `json:"limitations,omitempty"`
}

type eventRow struct {
	Time        string `json:"time,omitempty"`
	Action      string `json:"action,omitempty"`
	Object      string `json:"object,omitempty"`
	User        string `json:"user,omitempty"`
	Description string `json:"description,omitempty"`
	// Status is left out when it is Successful.
	Status     string `json:"status,omitempty"`
	WhySuspect string `json:"why_suspect,omitempty"`
}

func eventRowOf(e controlroom.Event) eventRow {
	show := func(text string) string { return phrase.Compact(redact.Message(text), maxName) }
	row := eventRow{Time: show(e.At.String()), Action: show(e.Type), Object: show(e.Object), User: show(e.User), Description: show(e.Description)}
	if !strings.EqualFold(e.Status, "Successful") {
		row.Status = show(e.Status)
	}
	return row
}

func (s *Server) listAuditEvents(ctx context.Context, in listAuditArgs) (eventList, error) {
	window, err := in.window(time.Now())
	if err != nil {
		return eventList{}, err
	}
	var rows []eventRow
	page, read, matches, stopped := in.page(50), 0, 0, false
	seen, err := s.Estate.Events(ctx, window, func(e controlroom.Event) bool {
		read++
		tool.Progress(ctx, read, 0, "reading the audit log")
		if hasPart(e.User, in.User) && (hasPart(e.Type, in.Action) || hasPart(e.Description, in.Action)) {
			if matches++; matches > page.Offset && len(rows) < page.Limit {
				rows = append(rows, eventRowOf(e))
			}
		}
		stopped = read >= enoughEvents && (matches > page.Offset+page.Limit || window.Since.IsZero() && matches < read)
		return !stopped
	})
	if err != nil {
		return eventList{}, fmt.Errorf("list audit events: %w", err)
	}
	total := matches
	if stopped || seen.Partial != "" {
		total = controlroom.UnknownTotal
	}
	if stopped && len(rows) < page.Limit {
		seen.Partial = fmt.Sprintf("only the newest %d events were searched; give since to search a whole window", read)
	}
	return tool.Fit(len(rows), tool.MaxText, func(n int) eventList {
		list := eventList{listed: describePage("event", page, n, matches-page.Offset, total), Events: rows[:n]}
		if list.coverage = describeCoverage(seen); matches == 0 {
			list.Verdict, list.Limitations = emptyVerdict("matching events", list.coverage), auditLimitations
		}
		return list
	}), nil
}

// hasPart ignores case, and the difference between "update credential" and UPDATE_CREDENTIAL.
func hasPart(text, part string) bool {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", " ")) }
	return strings.Contains(plain(text), plain(strings.TrimSpace(part)))
}

// emptyVerdict claims an absence only from a log that is known to be whole.
func emptyVerdict(what string, c coverage) string {
	if c.RetentionWarning != "" || c.Partial != "" {
		return "The audit log may be incomplete for this window, so no conclusion can be drawn."
	}
	return "No " + what + " are recorded in this window."
}

type correlateArgs struct {
	executionArgs
	LookbackHours float64 `json:"lookback_hours,omitempty" jsonschema:"Default 24" min:"0" max:"87600"`
}

type correlation struct {
	Verdict  string                  `json:"verdict"`
	Bot      string                  `json:"bot,omitempty"`
	Status   controlroom.Status      `json:"status"`
	Since    string                  `json:"since"`
	Until    string                  `json:"until"`
	Suspects columnar.Rows[eventRow] `json:"suspects,omitempty"`
	Notes    []string                `json:"notes,omitempty"`
	coverage
	Limitations string `json:"limitations,omitempty"`
}

func (s *Server) correlateFailure(ctx context.Context, in correlateArgs) (correlation, error) {
	run, err := s.execution(ctx, in.executionArgs)
	if err != nil {
		return correlation{}, err
	}
	if run.Began().IsZero() {
		return correlation{}, errors.New("the run has no readable time, so there is no window to search; call list_audit_events with since and until")
	}
	ended := run.Ended()
	if run.Status.Active() {
		ended = time.Now()
	}
	window := controlroom.Window{
		Since: run.Began().Add(-time.Duration(cmp.Or(in.LookbackHours, 24) * float64(time.Hour))),
		Until: ended.Add(5 * time.Minute),
	}
	out := correlation{
		Bot: phrase.Compact(run.FileName, maxName), Status: run.Status,
		Since: window.Since.UTC().Format(time.RFC3339), Until: window.Until.UTC().Format(time.RFC3339),
	}
	bots, _, err := s.Estate.Bots().Snapshot(ctx, run.Execution)
	if err != nil {
		out.Notes = append(out.Notes, fmt.Sprintf("The bot's sub-bots and credentials are unknown: %v", err))
	}
	ranking, read := audit.NewRanking(run.Execution, ended, bots), 0
	seen, err := s.Estate.Events(ctx, window, func(e controlroom.Event) bool {
		read++
		tool.Progress(ctx, read, 0, "reading the audit log")
		ranking.Add(e)
		return true
	})
	if err != nil {
		return correlation{}, fmt.Errorf("read the audit log: %w", err)
	}
	out.coverage = describeCoverage(seen)
	out.show(ranking)
	return out, nil
}

func (c *correlation) show(ranking *audit.Ranking) {
	ranked, undated := ranking.Suspects()
	for _, s := range slices.Concat(ranked[:min(len(ranked), maxSuspects)], undated[:min(len(undated), maxUndated)]) {
		row := eventRowOf(s.Event)
		row.WhySuspect = s.Why
		c.Suspects = append(c.Suspects, row)
	}
	switch {
	case len(ranked) > 0:
		first := c.Suspects[0]
		c.Verdict = fmt.Sprintf("The closest change is %s: it %s. This is a correlation, not proof.", strings.TrimSpace(first.Action+" "+first.Object), first.WhySuspect)
	case len(undated) > 0:
		c.Verdict = "Only changes with unreadable times are recorded, so none can be called the closest change."
	default:
		c.Verdict, c.Limitations = emptyVerdict("changes before the run's end", c.coverage), auditLimitations
	}
	if len(c.Suspects) > 0 && (c.RetentionWarning != "" || c.Partial != "") {
		c.Verdict += " The log may be incomplete, so no conclusion can be drawn about other changes."
	}
	if left := len(ranked) + len(undated) - len(c.Suspects); left > 0 {
		c.Notes = append(c.Notes, phrase.Plural(left, "lower-ranked change")+" left out; list_audit_events with this since and until shows all.")
	}
	if ranking.Later > 0 {
		c.Notes = append(c.Notes, phrase.Plural(ranking.Later, "change")+" after the run ended, and so not suspect.")
	}
}
