package outline

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Whole returns the lines of some stages of a page with nothing cut: ids, every
// expression, notes, descriptions and the source of code, with secrets masked.
// They are numbered as in [Text]. With no stages given, it takes all that say something.
func Whole(index *xref.Index, page *model.Page, stages ...*model.Stage) []string {
	describer, n := describe.New(index.Exports, page.Definition), number(page)
	if len(stages) == 0 {
		stages = slices.Clone(n.all)
		for _, stage := range page.Stages {
			if n.numbers[stage] == 0 && (stage.Item != nil || stage.CodeOptions != nil || stage.Type == model.Note) {
				stages = append(stages, stage)
			}
		}
	}
	var lines []string
	for _, stage := range stages {
		title := describe.Title(stage) + " | id: " + phrase.Line(stage.ID, 80)
		if n.numbers[stage] > 0 {
			title = fmt.Sprintf("%d. %s", n.numbers[stage], title)
			if routes := n.routes(stage); routes != "" {
				title += " | " + phrase.Line(routes, longestLine)
			}
		}
		lines = append(lines, title)
		for _, p := range describer.Whole(stage, index.Secrets()) {
			lines = appendValue(lines, "  "+phrase.Line(p.Name, 300)+": ", p.Value)
		}
	}
	return lines
}

// appendValue adds a value's lines. One that is too long for a page is broken, and ends in a mark.
func appendValue(lines []string, prefix, value string) []string {
	const longest, broken = 4000, "⏎"
	if value == "" {
		return lines
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(value, "\r\n", "\n"), "\n") {
		for len(line) > longest {
			part, _ := phrase.FirstBytes(line, longest)
			lines = append(lines, prefix+part+broken)
			line, prefix = line[len(part):], "    "
		}
		lines = append(lines, prefix+line)
		prefix = "    "
	}
	return lines
}
