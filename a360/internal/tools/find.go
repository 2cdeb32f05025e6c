package tools

import (
	"context"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	hitsPerPage = 100
	maxMatch    = 200
	// namesShown bounds the entry bots and the schedules of a hit.
	namesShown   = 8
	unknownShown = 10
)

type findArgs struct {
	Query  string `json:"query,omitempty" max:"1000" jsonschema:"A part, or a whole name in quotes; empty for all"`
	Kind   string `json:"kind,omitempty" enum:"name,package,sub_bot,credential,global,queue,action,file,url,text"`
	Path   string `json:"path,omitempty" path:"true" max:"4096" jsonschema:"Bot, export zip or Git folder; default: the Control Room"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

type foundBots struct {
	Verdict string `json:"verdict"`
	Total   int    `json:"total"`
	// Versions counts the bots on each version of the packages found.
	Versions map[string]int        `json:"versions,omitempty"`
	Hits     columnar.Rows[hitRow] `json:"hits,omitempty"`
	More     string                `json:"more,omitempty"`
	Unknown  *unknownHits          `json:"unknown,omitempty"`
	Notes    []string              `json:"notes,omitempty"`
}

type hitRow struct {
	Bot       string   `json:"bot"`
	Line      int      `json:"line,omitempty"`
	Kind      string   `json:"kind,omitempty"`
	Match     string   `json:"match"`
	Detail    string   `json:"detail,omitempty"`
	Disabled  bool     `json:"disabled,omitempty"`
	EntryBots []string `json:"entry_bots,omitempty"`
	Schedules []string `json:"schedules,omitempty"`
	FileID    string   `json:"file_id,omitempty"`
}

// unknownHits are lines that may be hits, or may lead to one, at run time.
type unknownHits struct {
	Count int                   `json:"count"`
	Why   string                `json:"why"`
	First columnar.Rows[hitRow] `json:"first"`
}

func (s *Server) findTool() tool.Tool {
	return tool.Read("find_bots", "List or search all bots: which use a package, sub-bot, credential and so on, with the entry bots and schedules above them.", s.findBots).WithTimeout(longJob)
}

// index returns the index of a path, or of the Control Room if that is empty.
func (s *Server) index(ctx context.Context, path string) (*index.Index, error) {
	return s.indexes.Index(ctx, s.Estate, path, func(done, total int, what string) { tool.Progress(ctx, done, total, what) })
}

func (s *Server) findBots(ctx context.Context, in findArgs) (foundBots, error) {
	x, err := s.index(ctx, in.Path)
	if err != nil {
		return foundBots{}, err
	}
	kind := index.Kind(in.Kind)
	found := x.Search(kind, in.Query)
	result := foundBots{
		Verdict:  found.Verdict(),
		Total:    found.Bots,
		Versions: found.Versions(),
		Unknown:  describeUnknown(found, kind),
		Notes:    slices.Concat(x.Notes, found.Notes),
	}
	var rows []hitRow
	above := map[*index.Bot]hitRow{}
	for _, hit := range tool.Window(found.Hits, in.Offset, hitsPerPage) {
		if _, known := above[hit.Bot]; !known {
			above[hit.Bot] = hitRow{EntryBots: index.Labels(hit.Bot.Entries(), namesShown), Schedules: index.FirstOf(hit.Bot.SchedulesAbove(), namesShown)}
		}
		row := rowOfHit(hit, in.Query)
		row.EntryBots = above[hit.Bot].EntryBots
		row.Schedules = above[hit.Bot].Schedules
		if kind == "" && in.Query != "" {
			row.Kind = string(hit.Kind)
		}
		rows = append(rows, row)
	}
	paging := tool.Paging{Offset: in.Offset, Noun: "hits", MaxRows: hitsPerPage}
	return tool.Page(found.Hits, paging, func(shown []index.Hit, more string) foundBots {
		page := result
		page.Hits = rows[:len(shown)]
		page.More = more
		return page
	}), nil
}

func rowOfHit(hit index.Hit, query string) hitRow {
	return hitRow{
		Bot:      phrase.Compact(hit.Bot.Label, 300),
		Line:     hit.Line,
		Match:    hit.Excerpt(query, maxMatch),
		Detail:   phrase.Compact(hit.Where, maxMatch),
		Disabled: hit.Disabled,
		FileID:   hit.Bot.File.ID,
	}
}

func describeUnknown(found index.Found, kind index.Kind) *unknownHits {
	if len(found.Unknown) == 0 {
		return nil
	}
	unknown := &unknownHits{Count: len(found.Unknown), Why: "these calls choose their bot at run time, so any bot may have more callers than are shown"}
	if found.Unknown[0].Kind != index.SubBot {
		unknown.Why = fmt.Sprintf("these lines take their %s from a variable, so they may match at run time", kind)
	}
	if len(found.Unknown) > unknownShown {
		unknown.Why += fmt.Sprintf("; query=$ kind=%s lists them all", found.Unknown[0].Kind)
	}
	for _, hit := range tool.Window(found.Unknown, 0, unknownShown) {
		unknown.First = append(unknown.First, rowOfHit(hit, ""))
	}
	return unknown
}
