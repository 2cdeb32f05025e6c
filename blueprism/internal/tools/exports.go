package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
)

func (s *Server) exportTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("bp_outline", "Totals, calls, queues, credentials and variables of Blue Prism exports. With definition: its pages and selectors. With page: its flow.", s.outlineExports).WithTitle("Outline export").Offline(),
		tool.Read("bp_review", "Find what must fail (errors) and bad practice (warnings) in exports, each with its place and fix.", s.reviewExports).WithTitle("Review export").Offline(),
		tool.Read("bp_diff", "What changed in logic, selectors and data between two exports, ignoring layout and ids.", s.diffExports).WithTitle("Compare exports").Offline(),
	}
}

// readExports loads the file or folder that an argument names.
func (s *Server) readExports(ctx context.Context, argument, path string) (*loader.Set, error) {
	if strings.TrimSpace(path) == "" {
		return nil, fmt.Errorf("%s is blank; give the path of an export file or a folder", argument)
	}
	exports, err := s.exports.Load(ctx, path)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, fs.ErrNotExist):
		return nil, tool.Hint(fmt.Errorf("%s: %w", argument, err), "give the absolute path of an export file or a folder on the server's machine")
	case err != nil:
		return nil, tool.Hint(fmt.Errorf("%s: %w", argument, err), "give a whole .bprelease, .bpprocess, .bpobject or .xml file as Blue Prism exported it")
	}
	return exports, nil
}

// shortPath names a file from the folder that was given. A file that was given itself needs no name.
func shortPath(given, file string) string {
	relative, err := filepath.Rel(given, file)
	if err != nil {
		return file
	}
	if relative == "." {
		return ""
	}
	return filepath.ToSlash(relative)
}

type reviewArgs struct {
	Path   string   `json:"path" jsonschema:"Export file or folder"`
	Skip   []string `json:"skip,omitempty" jsonschema:"Rules to switch off"`
	Offset int      `json:"offset,omitempty" min:"0"`
}

type reviewReply struct {
	Verdict  string `json:"verdict"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
	// Rules counts the findings of all pages by rule.
	Rules        map[string]int                `json:"rules,omitempty"`
	Findings     columnar.Rows[review.Finding] `json:"findings,omitempty"`
	Dependencies []string                      `json:"dependencies,omitempty"`
	More         string                        `json:"more,omitempty"`
}

func (s *Server) reviewExports(ctx context.Context, in reviewArgs) (reviewReply, error) {
	exports, err := s.readExports(ctx, "path", in.Path)
	if err != nil {
		return reviewReply{}, err
	}
	report, err := review.Run(exports.Exports, review.Options{Catalog: s.Catalog, Skip: in.Skip})
	if err != nil {
		return reviewReply{}, fmt.Errorf("skip: %w", err)
	}
	reply := reviewReply{
		Verdict: report.Verdict(), Errors: report.Errors, Warnings: report.Warnings,
		Rules: map[string]int{}, Dependencies: model.ShortList(report.Dependencies, 1500),
	}
	for i, finding := range report.Findings {
		reply.Rules[finding.Rule]++
		report.Findings[i].File = shortPath(in.Path, finding.File)
	}
	return tool.Page(report.Findings, tool.Paging{Offset: in.Offset, Noun: "findings"}, func(findings []review.Finding, more string) reviewReply {
		reply.Findings, reply.More = findings, more
		return reply
	}), nil
}

type diffArgs struct {
	Before string `json:"before" jsonschema:"Export file or folder"`
	After  string `json:"after"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

type diffReply struct {
	Verdict string                     `json:"verdict"`
	Total   int                        `json:"total"`
	Changes columnar.Rows[diff.Change] `json:"changes,omitempty"`
	More    string                     `json:"more,omitempty"`
}

func (s *Server) diffExports(ctx context.Context, in diffArgs) (diffReply, error) {
	before, err := s.readExports(ctx, "before", in.Before)
	if err != nil {
		return diffReply{}, err
	}
	after, err := s.readExports(ctx, "after", in.After)
	if err != nil {
		return diffReply{}, err
	}
	// What a broken file holds would pass for added or removed.
	if broken := slices.Concat(before.Unreadable, after.Unreadable); len(broken) > 0 {
		return diffReply{}, tool.Hint(broken[0].Err, "export that file again, or compare single files")
	}
	changes := diff.Compare(before.Exports, after.Exports)
	verdict := diffVerdict(changes)
	return tool.Page(changes, tool.Paging{Offset: in.Offset, Noun: "changes"}, func(rows []diff.Change, more string) diffReply {
		return diffReply{verdict, len(changes), rows, more}
	}), nil
}

func diffVerdict(changes []diff.Change) string {
	if len(changes) == 0 {
		return "no changes in logic, selectors or data"
	}
	counts := map[diff.Area]int{}
	for _, change := range changes {
		counts[change.Area]++
	}
	var parts []string
	for _, area := range []diff.Area{diff.Logic, diff.Selector, diff.Data} {
		if counts[area] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", area, counts[area]))
		}
	}
	return "changed: " + strings.Join(parts, ", ")
}
