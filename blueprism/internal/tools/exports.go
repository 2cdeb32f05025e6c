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
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
)

func (s *Server) exportTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("bp_outline", "Totals, calls, queues, credentials and variables of Blue Prism exports. With definition: its pages and selectors. With page: its flow. With stage: its notes and code too.", s.outlineExports).WithTitle("Outline exports").Offline(),
		tool.Read("bp_find", "Find the stages that use something, and the processes affected.", s.find).WithTitle("Find uses").Offline(),
		tool.Read("bp_review", "Find what must fail (errors) and bad practice (warnings) in exports, each with its place and fix.", s.reviewExports).WithTitle("Review exports").Offline(),
		tool.Read("bp_diff", "What changed in logic, selectors and data between two exports, ignoring layout and ids, and the callers affected.", s.diffExports).WithTitle("Compare exports").Offline(),
		tool.Add("bp_edit", "Copy an export with edits (bp_capabilities topic=edit), all or none, changing nothing else. Gives the diff and the findings gained and lost.", s.edit).WithTitle("Edit export").Offline(),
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

func unreadableFiles(given string, set *loader.Set) []string {
	var files []string
	for _, file := range set.Unreadable {
		files = append(files, shortPath(given, file.Path))
	}
	return model.ShortList(files, rowList)
}

type diffArgs struct {
	Before string `json:"before" path:"true" jsonschema:"Export file or folder"`
	After  string `json:"after" path:"true"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

type diffReply struct {
	Verdict string                     `json:"verdict"`
	Total   int                        `json:"total"`
	Changes columnar.Rows[diff.Change] `json:"changes,omitempty"`
	// Callers and Processes are those that the changes of all pages affect.
	Callers   []string `json:"callers,omitempty"`
	Processes []string `json:"processes,omitempty"`
	More      string   `json:"more,omitempty"`
}

// diffKey names the earlier version by its serial number, so that a remembered diff does not keep it in memory.
type diffKey struct{ before uint64 }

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
	reply, err := loader.Remember(after, diffKey{before: before.Serial}, func() (diffReply, error) {
		changes, err := diff.Compare(ctx, before.Exports, after.Exports)
		return wholeDiff(changes, before.Index(), after.Index()), err
	})
	if err != nil {
		return diffReply{}, err
	}
	return tool.Page(reply.Changes, tool.Paging{Offset: in.Offset, Noun: "changes"}, func(rows []diff.Change, more string) diffReply {
		reply.Changes, reply.More = rows, more
		return reply
	}), nil
}

func wholeDiff(changes []diff.Change, before, after *xref.Index) diffReply {
	impact := diff.ImpactOf(changes, before, after)
	for i := range changes {
		changes[i].Was, changes[i].Is = diff.Site{}, diff.Site{}
	}
	return diffReply{
		Verdict: diffVerdict(changes), Total: len(changes), Changes: changes,
		Callers: model.ShortList(impact.Callers, replyList), Processes: model.ShortList(impact.Processes, processList),
	}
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
