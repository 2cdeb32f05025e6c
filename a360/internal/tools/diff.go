package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/compare"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

type diffArgs struct {
	FileID      string `json:"file_id,omitempty" max:"100"`
	Version     int    `json:"version,omitempty" min:"0" jsonschema:"Default: the last that differs"`
	ExecutionID string `json:"execution_id,omitempty" max:"200" jsonschema:"Or the version this run used"`
	OldPath     string `json:"old_path,omitempty" path:"true" max:"4096"`
	Path        string `json:"path,omitempty" path:"true" max:"4096"`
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
	return tool.Read("diff_bot", "What differs between a bot (file_id) and an archived version, or between files or folders (old_path, path).", s.diff).WithTimeout(longJob)
}

func (s *Server) diff(ctx context.Context, in diffArgs) (any, error) {
	onDisk := in.OldPath != "" || in.Path != ""
	switch {
	case onDisk && (in.FileID != "" || in.Version > 0 || in.ExecutionID != ""):
		return nil, errors.New("old_path and path compare bots on disk; leave out file_id, version and execution_id")
	case in.OldPath != "" && in.Path != "":
		return diffPaths(ctx, in)
	case in.FileID == "":
		return nil, errors.New("give file_id, or both old_path and path (the new side)")
	}
	return s.diffVersions(ctx, in)
}

func (s *Server) diffVersions(ctx context.Context, in diffArgs) (result botDiff, err error) {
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
		result.Versions = append(result.Versions, versionRow{Version: v.Number, Since: stamp(v.Since)})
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
	d := outline.Diff(old.Bot, now.Bot)
	result.Verdict = fmt.Sprintf("%s differs from version %d (%s) in %s, %s and %s.", name, v.Number, stamp(v.Since),
		phrase.Plural(len(d.Actions), "action"), phrase.Plural(len(d.Variables), "variable"), phrase.Plural(len(d.Packages), "package"))
	if d.Count() == 0 {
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

type pathsDiff struct {
	Verdict  string                    `json:"verdict"`
	Bots     columnar.Rows[changedBot] `json:"bots,omitempty"`
	Findings columnar.Rows[review.Row] `json:"new_findings,omitempty"`
	Changes  columnar.Rows[changeRow]  `json:"changes,omitempty"`
	More     string                    `json:"more,omitempty"`
	Notes    []string                  `json:"notes,omitempty"`
}

type changedBot struct {
	Bot     string   `json:"bot"`
	Change  string   `json:"change"`
	Changes int      `json:"changes,omitempty"`
	Detail  string   `json:"detail,omitempty"`
	Callers []string `json:"callers,omitempty"`
}

type changeRow struct {
	Bot string `json:"bot"`
	// Of is package or variable. It is empty for an action.
	Of string `json:"of,omitempty"`
	bot.Change
}

func diffPaths(ctx context.Context, in diffArgs) (pathsDiff, error) {
	const callersShown, hitsShown = 20, 8
	compared, err := compare.Paths(ctx, in.OldPath, in.Path)
	if err != nil {
		return pathsDiff{}, err
	}
	// One offset runs through the bots, the findings and the changes. Each row adds itself to a page.
	var bots, findings, changes []func(*pathsDiff)
	for _, b := range compared.Bots {
		row := changedBot{Bot: b.Label, Change: b.Change, Changes: b.Count(), Detail: b.Detail, Callers: index.FirstOf(b.Callers, callersShown)}
		bots = append(bots, func(page *pathsDiff) { page.Bots = append(page.Bots, row) })
		add := func(of string, list []bot.Change) {
			for _, c := range list {
				changes = append(changes, func(page *pathsDiff) { page.Changes = append(page.Changes, changeRow{Bot: b.Label, Of: of, Change: c}) })
			}
		}
		add("package", b.Packages)
		add("", b.Actions)
		add("variable", b.Variables)
	}
	for _, f := range compared.Findings {
		findings = append(findings, func(page *pathsDiff) { page.Findings = append(page.Findings, f.Row(compared.Set, hitsShown)) })
	}
	verdict := compared.Verdict()
	return tool.Page(slices.Concat(bots, findings, changes), tool.Paging{Offset: in.Offset, Noun: "rows"}, func(shown []func(*pathsDiff), more string) pathsDiff {
		page := pathsDiff{Verdict: verdict, More: more, Notes: compared.Notes}
		for _, addRow := range shown {
			addRow(&page)
		}
		return page
	}), nil
}
