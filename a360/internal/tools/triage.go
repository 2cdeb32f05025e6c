package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	groupsPerPage = 30
	devicesShown  = 4
)

type triageArgs struct {
	windowArgs
	Bot    string `json:"bot,omitempty" max:"500"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

type triage struct {
	Verdict  string `json:"verdict"`
	Failures int    `json:"failures"`
	Runs     int    `json:"runs"`
	Stopped  int    `json:"stopped,omitempty"`
	Lost     int    `json:"connection_lost,omitempty"`
	// Editor counts the runs that developers started, which are set apart.
	Editor int `json:"editor_runs,omitempty"`
	coverage
	Groups columnar.Rows[groupRow] `json:"groups,omitempty"`
	More   string                  `json:"more,omitempty"`
}

type groupRow struct {
	Bot  string `json:"bot"`
	Line int    `json:"line,omitempty"`
	// Via is the bot that was started, when the failure is in a sub-bot.
	Via         string   `json:"via,omitempty"`
	Count       int      `json:"count"`
	Verdict     string   `json:"verdict"`
	Pattern     string   `json:"pattern,omitempty"`
	First       string   `json:"first,omitempty"`
	Last        string   `json:"last,omitempty"`
	LastGood    string   `json:"last_good,omitempty"`
	Devices     []string `json:"devices,omitempty"`
	FileID      string   `json:"file_id,omitempty"`
	ExecutionID string   `json:"execution_id"`
}

func (s *Server) triageTool() tool.Tool {
	return tool.Read("triage_failures", "What broke and why (default: last 24h): failed runs grouped by bot, line and reason, marked new, intermittent or following a device.", s.triageFailures).WithTimeout(longJob)
}

func (s *Server) triageFailures(ctx context.Context, in triageArgs) (triage, error) {
	window, err := in.window(time.Now())
	if err != nil {
		return triage{}, err
	}
	if window.Since.IsZero() {
		window.Since = cmp.Or(window.Until, time.Now()).Add(-24 * time.Hour)
	}
	found, err := investigate.Failures(ctx, s.Estate, controlroom.Query{Window: window, Bot: strings.TrimSpace(in.Bot)}, progressOf(ctx))
	if err != nil {
		return triage{}, err
	}
	groups := found.Groups
	result := triage{Failures: found.Failures, Runs: found.Runs, Stopped: found.Stopped, Lost: found.Lost, Editor: found.Editor, coverage: describeCoverage(found.Coverage)}
	investigate.LookBack(ctx, s.Estate, tool.Window(groups, in.Offset, groupsPerPage), window.Since)
	result.Verdict = result.verdict(groups)
	paging := tool.Paging{Offset: in.Offset, Noun: "groups", MaxRows: groupsPerPage, More: moreRows}
	return tool.Page(groups, paging, func(shown []*diagnose.Group, more string) triage {
		page := result
		for _, g := range shown {
			page.Groups = append(page.Groups, rowOfGroup(g))
		}
		page.More = more
		return page
	}), nil
}

// progressOf sends a job's progress to the client that made the call.
func progressOf(ctx context.Context) investigate.Progress {
	return func(done, total int, what string) { tool.Progress(ctx, done, total, what) }
}

func (t triage) verdict(groups []*diagnose.Group) string {
	text := fmt.Sprintf("%d of %s failed", t.Failures, phrase.Plural(t.Runs, "run"))
	if t.Partial != "" {
		text = "Only part was read: " + text
	}
	if t.Unseen != "" {
		text = "This account cannot see other users' runs. Of its own, " + text
	}
	if len(groups) == 0 {
		return text + "."
	}
	text += fmt.Sprintf(", in %s.", phrase.Plural(len(groups), "group"))
	devices := diagnose.BadDevices(groups)
	for _, device := range devices[:min(len(devices), devicesShown)] {
		text += fmt.Sprintf(" Failures follow device %s across %d bots.", device.Name, device.Bots)
	}
	return text
}

func rowOfGroup(g *diagnose.Group) groupRow {
	d := g.Diagnosis
	row := groupRow{
		Bot: d.Bot, Line: d.Line, Count: g.Count, Verdict: phrase.Compact(strings.TrimPrefix(d.Verdict, d.Bot+" "), 160),
		Pattern: strings.Join(g.Patterns(), ", "), First: stamp(g.First), Last: stamp(g.Last), LastGood: stamp(g.LastGood),
		Devices: g.Devices(), FileID: d.FileID, ExecutionID: string(g.Latest.ID),
	}
	if d.FileID != string(g.Latest.FileID) {
		row.Via = g.Latest.FileName
	}
	if left := len(row.Devices) - devicesShown; left > 1 {
		row.Devices = append(row.Devices[:devicesShown], fmt.Sprintf("+%d more", left))
	}
	return row
}
