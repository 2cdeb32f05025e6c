package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/edit"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

type editArgs struct {
	Path   string            `json:"path" path:"true"`
	Output string            `json:"output" path:"true" jsonschema:"A new file, or folder"`
	Edits  []json.RawMessage `json:"edits" type:"object"`
}

type editReply struct {
	Verdict string `json:"verdict"`
	Output  string `json:"output"`
	// Files are those of a folder that differ from the input.
	Files     []string                      `json:"changedFiles,omitempty"`
	Total     int                           `json:"total"`
	Changes   columnar.Rows[diff.Change]    `json:"changes,omitempty"`
	Gained    columnar.Rows[review.Finding] `json:"gained,omitempty"`
	Lost      columnar.Rows[review.Finding] `json:"lost,omitempty"`
	Warnings  []string                      `json:"warnings,omitempty"`
	Processes []string                      `json:"processes,omitempty"`
	More      string                        `json:"more,omitempty"`
}

func (s *Server) edit(ctx context.Context, in editArgs) (editReply, error) {
	if strings.TrimSpace(in.Output) == "" {
		return editReply{}, errors.New("output is blank; give the path of a new file")
	}
	edits, err := edit.Decode(in.Edits)
	if err != nil {
		return editReply{}, tool.Hint(err, "nothing was written; bp_capabilities with topic=edit gives the schema")
	}
	set, err := s.readExports(ctx, "path", in.Path)
	if err != nil {
		return editReply{}, err
	}
	// A reference in a file that cannot be read would be missed.
	if len(set.Unreadable) > 0 {
		return editReply{}, tool.Hint(set.Unreadable[0].Err, "nothing was written; export that file again, or edit a single file")
	}
	result, err := edit.Apply(ctx, set.Index(), edits, s.catalog(ctx))
	if err != nil {
		return editReply{}, fmt.Errorf("nothing was written: %w", err)
	}
	if err := result.Save(in.Path, in.Output); err != nil {
		return editReply{}, fmt.Errorf("nothing was written: output: %w", err)
	}
	return editReplyOf(in, result), nil
}

func editReplyOf(in editArgs, result *edit.Result) editReply {
	const findingBytes, mostWarnings, longestWarning = 3000, 8, 600
	whole := wholeDiff(result.Changes, result.Before, result.After)
	reply := editReply{
		Verdict: fmt.Sprintf("written; %s; findings gained %d, lost %d", whole.Verdict, len(result.Gained), len(result.Lost)),
		Output:  in.Output, Total: whole.Total, Processes: model.ShortList(whole.Processes, rowList),
	}
	if absolute, err := filepath.Abs(in.Output); err == nil {
		reply.Output = absolute
	}
	for _, doc := range result.Changed() {
		if name := shortPath(in.Path, doc.Path); name != "" {
			reply.Files = append(reply.Files, name)
		}
	}
	reply.Files = model.ShortList(reply.Files, rowList)
	fitting := func(findings []review.Finding) []review.Finding {
		for i := range findings {
			findings[i].File = shortPath(in.Path, findings[i].File)
		}
		return tool.Fit(len(findings), findingBytes, func(n int) []review.Finding { return findings[:n] })
	}
	reply.Gained, reply.Lost = fitting(result.Gained), fitting(result.Lost)
	for _, warning := range tool.Window(result.Warnings, 0, mostWarnings) {
		reply.Warnings = append(reply.Warnings, phrase.Line(warning, longestWarning))
	}
	if left := len(result.Warnings) - mostWarnings; left > 0 {
		reply.Warnings = append(reply.Warnings, fmt.Sprintf("… and %d more", left))
	}
	cut := ""
	if len(reply.Gained)+len(reply.Lost) < len(result.Gained)+len(result.Lost) {
		cut = "bp_review of the output gives all its findings. "
	}
	paging := tool.Paging{More: "%d more changes; call bp_diff on the input and the output with offset=%d"}
	return tool.Page(whole.Changes, paging, func(changes []diff.Change, more string) editReply {
		reply.Changes, reply.More = changes, strings.TrimSpace(cut+more)
		return reply
	})
}

type editGuide struct {
	Tool    string          `json:"tool"`
	Rules   []string        `json:"rules"`
	Schema  *plan.Schema    `json:"schema"`
	Steps   []string        `json:"steps"`
	Example json.RawMessage `json:"example"`
}

const editExample = `{"path":"orders.bprelease","output":"orders-2.bprelease","edits":[` +
	`{"op":"set_selector","definition":"Order Form","element":"Submit","value":"//button[@id='send']"},` +
	`{"op":"add_retry","definition":"Create Orders","page":"Enter Order","stage":"Open Form","value":3},` +
	`{"op":"insert_steps","page":"Enter Order","stage":"Start","steps":[{"do":"calculate","expression":"Trim([Code])","into":"Code"}]}]}`

func guideToEdits() editGuide {
	guide := editGuide{
		Tool: "bp_edit", Schema: edit.Schema(), Example: json.RawMessage(editExample),
		Rules: []string{
			"The schema is that of one of the edits. They apply in order, each to the result of the one before, and all apply or none does.",
			"The input is never written, and output must be new. With a folder as path, references in all its files are followed, and output is a folder.",
			"Edits that add an error are refused. No edit writes XML, Code or the value of a password item.",
		},
	}
	for _, form := range plan.Forms() {
		guide.Steps = append(guide.Steps, form.Summary())
	}
	return guide
}
