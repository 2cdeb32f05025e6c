package outline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/phrase"
)

const longestLine = 1200

// numbering gives each stage of a flow its number, from 1.
type numbering struct {
	*describe.Flow
	all     []*model.Stage
	numbers map[*model.Stage]int
}

func number(page *model.Page) numbering {
	flow := describe.NewFlow(page)
	n := numbering{flow, slices.Concat(flow.Stages, flow.Unreached), map[*model.Stage]int{}}
	for i, stage := range n.all {
		n.numbers[stage] = i + 1
	}
	return n
}

// Text returns a page's stages as numbered lines in execution order, and then its data.
// A stage leads to the next line unless it says otherwise.
func Text(exports *model.Exports, page *model.Page) []string {
	describer, n := describe.New(exports, page.Definition), number(page)
	var lines []string
	for i, stage := range n.all {
		line := fmt.Sprintf("%d. %s", i+1, describe.Title(stage))
		if i >= len(n.Stages) {
			line += " (unreachable)"
		}
		properties := describer.Stage(stage)
		// A call is often named after its callee.
		if (stage.Type == model.Action || stage.Type == model.SubSheet) && properties[0].Value == stage.Name {
			properties = properties[1:]
		}
		if does := describe.Line(properties); does != "" {
			line += " | " + phrase.Line(does, longestLine)
		}
		if routes := n.routes(stage); routes != "" {
			line += " | " + phrase.Line(routes, longestLine)
		}
		lines = append(lines, line)
	}
	for _, stage := range page.Stages {
		if stage.Item != nil {
			lines = append(lines, phrase.Line("["+stage.Name+"] "+describe.Line(describer.Stage(stage)), longestLine))
		}
	}
	return lines
}

func (n numbering) routes(stage *model.Stage) string {
	var parts []string
	for _, route := range n.Next(stage) {
		to := strconv.Itoa(n.numbers[route.To])
		switch {
		case route.To == nil:
			to = "no link"
		case route.Label == "" && n.numbers[route.To] == n.numbers[stage]+1:
			continue
		}
		parts = append(parts, strings.TrimSpace(route.Label+" → "+to))
	}
	if handler := n.Handler(stage); handler != nil {
		parts = append(parts, fmt.Sprintf("%s → %d", describe.OnError, n.numbers[handler]))
	}
	return strings.Join(parts, ", ")
}

// MermaidHeader is the first line of a diagram, which its other lines follow.
const MermaidHeader = "flowchart TD"

// Mermaid returns the lines of a page's diagram, a stage and its exits in each,
// numbered as in [Text].
func Mermaid(page *model.Page) []string {
	n := number(page)
	lines := make([]string, len(n.all))
	for i, stage := range n.all {
		shape := "[%s]"
		switch stage.Type {
		case model.Start, model.End:
			shape = "([%s])"
		case model.Decision, model.ChoiceStart, model.WaitStart:
			shape = "{%s}"
		case model.SubSheet, model.Process, model.Action:
			shape = "[[%s]]"
		case model.Exception, model.Recover, model.Resume:
			shape = "{{%s}}"
		}
		parts := []string{fmt.Sprintf("s%d"+shape, i+1, label(fmt.Sprintf("%d. %s", i+1, stage.Name)))}
		for k, route := range n.Next(stage) {
			if k < len(stage.Choices) && stage.Choices[k].Name != "" {
				route.Label = stage.Choices[k].Name
			}
			if route.To != nil {
				parts = append(parts, fmt.Sprintf("s%d -->%s s%d", i+1, edgeLabel(route.Label), n.numbers[route.To]))
			}
		}
		if handler := n.Handler(stage); handler != nil {
			parts = append(parts, fmt.Sprintf("s%d -.->%s s%d", i+1, edgeLabel(describe.OnError), n.numbers[handler]))
		}
		lines[i] = strings.Join(parts, "\n")
	}
	return lines
}

// Graph gathers who calls whom, as lines of a diagram.
type Graph struct {
	Lines []string
	ids   map[string]int
}

// Add adds a caller and its calls.
func (g *Graph) Add(caller string, callees []string) {
	if len(callees) == 0 {
		g.Lines = append(g.Lines, g.node(caller))
	}
	for _, callee := range callees {
		g.Lines = append(g.Lines, g.node(caller)+" --> "+g.node(callee))
	}
}

func (g *Graph) node(name string) string {
	if id, known := g.ids[name]; known {
		return fmt.Sprintf("n%d", id)
	}
	if g.ids == nil {
		g.ids = map[string]int{}
	}
	g.ids[name] = len(g.ids) + 1
	return fmt.Sprintf("n%d[%s]", g.ids[name], label(name))
}

var mermaidEscapes = strings.NewReplacer(
	"#", "#35;", `"`, "#34;", "&", "#38;", "<", "#60;", ">", "#62;", "`", "#96;", "%", "#37;", "|", "#124;", `\`, "#92;", "$", "#36;")

// label quotes text so that Mermaid reads none of it as syntax, HTML or Markdown.
func label(text string) string { return `"` + mermaidEscapes.Replace(phrase.Line(text, 80)) + `"` }

func edgeLabel(text string) string {
	if text == "" {
		return ""
	}
	return "|" + label(text) + "|"
}
