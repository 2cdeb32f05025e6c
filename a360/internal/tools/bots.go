package tools

import (
	"context"
	"errors"
	"slices"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
)

type reviewArgs struct {
	FileID string `json:"file_id,omitempty" max:"100"`
	Path   string `json:"path,omitempty" path:"true" max:"4096" jsonschema:"Bot JSON, export zip or Git folder"`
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
