package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

type botActionsArgs struct {
	FileID string `json:"file_id" min:"1" max:"100"`
	From   int    `json:"from_line,omitempty" min:"0"`
	To     int    `json:"to_line,omitempty" min:"0"`
}

type botActions struct {
	Bot        string                   `json:"bot,omitempty"`
	TotalLines int                      `json:"total_lines"`
	Actions    columnar.Rows[actionRow] `json:"actions,omitempty"`
	More       string                   `json:"more,omitempty"`
	Path       string                   `json:"json_path,omitempty"`
	Notes      []string                 `json:"notes,omitempty"`
}

type actionRow struct {
	Line     int    `json:"line"`
	Depth    int    `json:"depth"`
	Action   string `json:"action"`
	Summary  string `json:"summary,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

func (s *Server) botActionsTool() tool.Tool {
	return tool.Read("get_bot_actions", "A bot's actions by editor line.", s.getBotActions)
}

func (s *Server) getBotActions(ctx context.Context, in botActionsArgs) (botActions, error) {
	var result botActions
	f, err := s.Estate.Bots().FileOrLast(ctx, in.FileID)
	if err != nil {
		return result, err
	}
	if f.Archived {
		result.Notes = append(result.Notes, "the bot cannot be read now; this is the archived version of "+f.Modified.UTC().Format(time.DateOnly))
	}
	result.Bot, result.TotalLines = f.Name, len(f.Bot.Lines)
	from, to := max(1, in.From), min(cmp.Or(in.To, result.TotalLines), result.TotalLines)
	switch {
	case in.To > 0 && in.To < from:
		return result, errors.New("argument to_line: it is before from_line")
	case from > max(1, result.TotalLines):
		return result, fmt.Errorf("argument from_line: the bot has %d lines", result.TotalLines)
	}
	if result.Path, err = s.Estate.Archive.Export(ctx, f.Hash); err != nil {
		result.Notes = append(result.Notes, "the JSON was not saved: "+err.Error())
	}
	var rows []actionRow
	const mostThatFit = tool.MaxText / 16
	for _, a := range f.Bot.Lines[from-1 : min(to, from-1+mostThatFit)] {
		rows = append(rows, actionRow{a.Line, a.Depth, phrase.Compact(a.Name(), 120), a.Summary(), a.Off})
	}
	return tool.Fit(len(rows), tool.MaxText, func(n int) botActions {
		page := result
		if page.Actions = rows[:n]; from+n <= to {
			page.More = fmt.Sprintf("%d more lines; continue with from_line=%d", to-from-n+1, from+n)
		}
		return page
	}), nil
}

type reviewArgs struct {
	FileID string `json:"file_id,omitempty" max:"100"`
	Path   string `json:"path,omitempty" max:"4096" jsonschema:"Bot JSON, export zip or Git folder"`
	Rule   string `json:"rule,omitempty" max:"100" jsonschema:"Show more hits of this rule"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

type botReview struct {
	review.Summary
	Findings columnar.Rows[review.Row] `json:"findings,omitempty"`
	Fixes    map[string]string         `json:"fixes,omitempty"`
	More     string                    `json:"more,omitempty"`
}

func (s *Server) reviewTool() tool.Tool {
	return tool.Read("review_bot", "Ranked faults and risks in a bot and its sub-bots. Give file_id or path.", s.reviewBot).WithTimeout(longJob)
}

func (s *Server) reviewBot(ctx context.Context, in reviewArgs) (result botReview, err error) {
	var set *bot.Set
	switch {
	case (in.FileID == "") == (in.Path == ""):
		return result, errors.New("give either file_id or path")
	case in.Rule != "" && !slices.ContainsFunc(review.Rules(), func(r review.Rule) bool { return r.ID == in.Rule }):
		return result, errors.New("argument rule: unknown; give one from the findings")
	case in.Path != "":
		set, err = bot.Load(in.Path)
	default:
		set, err = s.Estate.Bots().Set(ctx, in.FileID)
	}
	if err != nil {
		return result, err
	}
	findings, hits, size := review.Review(set), 8, tool.MaxText/2
	summary := review.Summarize(set, findings)
	if in.Rule != "" {
		findings, hits, size = slices.DeleteFunc(findings, func(f review.Finding) bool { return f.Rule.ID != in.Rule }), 60, tool.MaxText
	}
	paging := tool.Paging{Offset: in.Offset, Noun: "findings", MaxBytes: size, More: moreRows}
	return tool.Page(findings, paging, func(shown []review.Finding, more string) botReview {
		page := botReview{Summary: summary, Fixes: map[string]string{}, More: more}
		for _, f := range shown {
			page.Findings = append(page.Findings, f.Row(set, hits))
			page.Fixes[f.Rule.ID] = f.Rule.Problem + ". " + f.Rule.Fix
		}
		return page
	}), nil
}

type diffArgs struct {
	FileID      string `json:"file_id" min:"1" max:"100"`
	Version     int    `json:"version,omitempty" min:"0" jsonschema:"Default: the last that differs"`
	ExecutionID string `json:"execution_id,omitempty" max:"200" jsonschema:"Or the version this run used"`
	Offset      int    `json:"offset,omitempty" min:"0"`
}

type botDiff struct {
	Verdict   string                    `json:"verdict"`
	Actions   columnar.Rows[bot.Change] `json:"actions,omitempty"`
	Variables columnar.Rows[bot.Change] `json:"variables,omitempty"`
	Packages  columnar.Rows[bot.Change] `json:"packages,omitempty"`
	More      string                    `json:"more,omitempty"`
	Versions  columnar.Rows[versionRow] `json:"versions,omitempty"`
}

type versionRow struct {
	Version int    `json:"version"`
	Since   string `json:"since"`
}

func (s *Server) diffTool() tool.Tool {
	return tool.Read("diff_bot", "What differs between a bot now and a version archived by an earlier read.", s.diffBot)
}

func (s *Server) diffBot(ctx context.Context, in diffArgs) (result botDiff, err error) {
	bots := s.Estate.Bots()
	now, err := bots.File(ctx, in.FileID)
	if err != nil {
		return result, err
	}
	versions, err := s.Estate.Archive.Versions(ctx, in.FileID)
	if err != nil {
		return result, err
	}
	const listed = 10
	for _, v := range versions[max(0, len(versions)-listed):] {
		result.Versions = append(result.Versions, versionRow{v.Number, stamp(v.Since)})
	}
	name := cmp.Or(now.Name, "The bot")
	v, err := s.versionToCompare(ctx, in, now, versions)
	if err != nil || v == nil {
		result.Verdict = name + " has no earlier version in the archive, so nothing can be compared. It is archived now; run a360-mcp archive regularly to keep later ones."
		return result, err
	}
	old, err := bots.Version(ctx, *v)
	if err != nil {
		return result, err
	}
	d := bot.Diff(old.Bot, now.Bot)
	result.Verdict = fmt.Sprintf("%s differs from version %d (%s) in %s, %s and %s.", name, v.Number, stamp(v.Since),
		phrase.Plural(len(d.Actions), "action"), phrase.Plural(len(d.Variables), "variable"), phrase.Plural(len(d.Packages), "package"))
	total := len(d.Packages) + len(d.Actions) + len(d.Variables)
	if total == 0 {
		result.Verdict = fmt.Sprintf("%s has the same actions, variables and packages as version %d (%s).", name, v.Number, stamp(v.Since))
	}
	// One offset runs through the packages, the actions and the variables.
	paging := tool.Paging{Offset: in.Offset, Noun: "changes", More: moreRows}
	return tool.Page(slices.Concat(d.Packages, d.Actions, d.Variables), paging, func(shown []bot.Change, more string) botDiff {
		page := result
		page.Packages = tool.Window(d.Packages, in.Offset, len(shown))
		shown = shown[len(page.Packages):]
		page.Actions = tool.Window(d.Actions, max(0, in.Offset-len(d.Packages)), len(shown))
		page.Variables = shown[len(page.Actions):]
		page.More = more
		return page
	}), nil
}

// versionToCompare returns nil when none was asked for and none differs.
func (s *Server) versionToCompare(ctx context.Context, in diffArgs, now *bot.File, versions []archive.Version) (*archive.Version, error) {
	switch {
	case in.Version > 0 && in.ExecutionID != "":
		return nil, errors.New("give version or execution_id, not both")
	case in.Version > len(versions):
		return nil, fmt.Errorf("argument version: the archive holds %s of this bot", phrase.Plural(len(versions), "version"))
	case in.Version > 0:
		return &versions[in.Version-1], nil
	case in.ExecutionID != "":
		run, err := s.Estate.Execution(ctx, in.ExecutionID)
		if err != nil {
			return nil, err
		}
		v, held := estate.VersionAt(versions, run.Began())
		if !held {
			return nil, errors.New("the archive holds no version of this bot from before that run; leave out execution_id to see those it has")
		}
		return &v, nil
	}
	for _, v := range slices.Backward(versions) {
		if v.Hash != now.Hash {
			return &v, nil
		}
	}
	return nil, nil
}
