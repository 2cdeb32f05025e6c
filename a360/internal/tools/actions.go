package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

type botActionsArgs struct {
	FileID string `json:"file_id,omitempty" max:"1000"`
	Path   string `json:"path,omitempty" path:"true" max:"4096"`
	Bot    string `json:"bot,omitempty" max:"1000"`
	Detail string `json:"detail,omitempty" max:"20"`
	From   int    `json:"from_line,omitempty" min:"0"`
	To     int    `json:"to_line,omitempty" min:"0"`
}

type botActions struct {
	Bot string `json:"bot,omitempty"`
	outline.Overview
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

// botActionsTool is terse because core has no bytes to spare; the server's instructions explain its arguments.
func (s *Server) botActionsTool() tool.Tool {
	return tool.Read("get_bot_actions", "A bot's actions by line.", s.getBotActions).WithTitle("Bot").WithTimeout(longJob)
}

func (s *Server) getBotActions(ctx context.Context, in botActionsArgs) (botActions, error) {
	full := strings.EqualFold(in.Detail, "full")
	if !full && in.Detail != "" && !slices.Contains([]string{"brief", "summary", "default"}, strings.ToLower(in.Detail)) {
		return botActions{}, errors.New("argument detail: want full, or leave it out")
	}
	f, err := s.botToRead(ctx, in)
	if err != nil {
		return botActions{}, err
	}
	result := botActions{Bot: f.Name, TotalLines: len(f.Bot.Lines)}
	from, to := max(1, in.From), min(cmp.Or(in.To, result.TotalLines), result.TotalLines)
	switch {
	case in.To > 0 && in.To < from:
		return result, errors.New("argument to_line: it is before from_line")
	case from > max(1, result.TotalLines):
		return result, fmt.Errorf("argument from_line: the bot has %d lines", result.TotalLines)
	case from == 1:
		result.Overview = boundedOverview(f.Bot)
	}
	if f.Archived {
		result.Notes = append(result.Notes, "the bot cannot be read now; this is the archived version of "+f.Modified.UTC().Format(time.DateOnly))
	}
	if f.Hash != "" {
		if result.Path, err = s.Estate.Archive.Export(ctx, f.Hash); err != nil {
			result.Notes = append(result.Notes, "the JSON was not saved: "+err.Error())
		}
	}
	reader := outline.Read(f.Bot)
	summarize := reader.Summary
	if full {
		summarize = fullText(reader, from == to)
	}
	var rows []actionRow
	const mostThatFit = tool.MaxText / 16
	for _, a := range f.Bot.Lines[from-1 : min(to, from-1+mostThatFit)] {
		rows = append(rows, actionRow{Line: a.Line, Depth: a.Depth, Action: phrase.Compact(a.Name(), 120), Summary: summarize(a), Disabled: a.Off})
	}
	return tool.Fit(len(rows), tool.MaxText, func(n int) botActions {
		page := result
		page.Actions = rows[:n]
		if from+n <= to {
			page.More = fmt.Sprintf("%d more lines; continue with from_line=%d", to-from-n+1, from+n)
		}
		return page
	}), nil
}

// fullText cuts a long action, such as a script, unless it is the only one asked for.
func fullText(reader *outline.Reader, alone bool) func(*bot.Action) string {
	const amongOthers, byItself = 2000, tool.MaxText / 2
	return func(a *bot.Action) string {
		text := reader.Action(a)
		if alone {
			return phrase.ClipBytes(text, byItself)
		}
		kept, left := phrase.FirstBytes(text, amongOthers)
		if left > 0 {
			kept += fmt.Sprintf("… (%d more bytes; ask for this line alone)", left)
		}
		return kept
	}
}

// boundedOverview leaves most of a reply for the actions.
func boundedOverview(b *bot.Bot) outline.Overview {
	const maxBytes = tool.MaxText / 10
	o := outline.Describe(b)
	for _, list := range []*[]string{&o.Inputs, &o.Outputs, &o.Packages, &o.SubBots, &o.Credentials, &o.Triggers} {
		fit, size := 0, 0
		for i, item := range *list {
			(*list)[i] = phrase.Compact(item, 300)
			size += len((*list)[i])
			if size <= maxBytes {
				fit++
			}
		}
		*list = index.FirstOf(*list, fit)
	}
	return o
}

// botToRead finds a bot by its file id, or else by its name, on disk or in the Control Room.
func (s *Server) botToRead(ctx context.Context, in botActionsArgs) (*bot.File, error) {
	name := cmp.Or(in.Bot, in.FileID)
	switch {
	case in.Bot != "" && in.FileID != "":
		return nil, errors.New("give file_id or bot, not both")
	case in.Path == "" && name == "":
		return nil, errors.New("give file_id, bot (a name) or path (a bot's file, an export zip or a Git folder)")
	case in.Path == "" && (in.FileID != "" || controlroom.IsNumeric(name)):
		return s.Estate.Bots().FileOrLast(ctx, name)
	}
	x, err := s.index(ctx, in.Path)
	if err != nil {
		return nil, err
	}
	found, err := x.Find(name)
	if err != nil {
		return nil, err
	}
	set, err := x.Load(ctx, found)
	if err != nil {
		return nil, err
	}
	f := set.Files[0]
	if f.Bot == nil {
		return nil, fmt.Errorf("read %s: %s", f.Name, f.Problem)
	}
	return f, nil
}
