package sessionlog

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// noteVersion says where the log and the exports disagree. A change that leaves
// no mark in a log, such as a new selector, cannot be seen.
func (x *explainer) noteVersion() {
	var unknown, renamed int
	var difference string
	for i, s := range x.steps {
		if s.id == NoStage {
			continue
		}
		if difference == "" {
			difference = x.difference(i)
		}
		switch {
		case s.stage == nil:
			unknown++
		case s.name != "" && !sameName(s.stage.Name, s.name):
			renamed++
		}
	}
	if difference != "" {
		x.note("The export is not the version that ran: %s. Its pages and selectors may have changed too.", difference)
	}
	if unknown > 0 && len(x.index.exports.Definitions) == 0 {
		x.note("No exports were given, so selectors are unknown; pass the process and its objects as path.")
	} else if unknown > 0 {
		x.note("%d of %d rows name stages that are not in the exports, so their pages and selectors are unknown; give the process and every object that ran.", unknown, len(x.rows))
	}
	if renamed > 0 {
		x.note("%d rows name their stage differently from the exports, which may not be the version that ran.", renamed)
	}
}

// difference describes how a row contradicts the exports, or is empty.
func (x *explainer) difference(row int) string {
	s := x.steps[row]
	exported := s.definition != "" && len(x.index.exports.Named(s.definition)) > 0
	switch {
	case s.stage == nil && exported:
		return fmt.Sprintf("%s has no stage with the id of the logged %q", x.name(s.definition), x.name(s.name))
	case s.stage == nil, s.id == "":
		return ""
	case s.definition != "" && !namesDefinition(x.rows[row].Viewer, s.stage.Page.Definition.Name):
		return fmt.Sprintf("the logged %q ran in %s, and was matched in %s", x.name(s.name), x.name(s.definition), x.name(s.stage.Page.Definition.Name))
	}
	exception, failed := x.rows[row].Exception()
	if failed && s.certain && throwsOtherText(s.stage, exception) {
		return fmt.Sprintf("%s throws another message there", x.stagePlace(s.stage))
	}
	return ""
}

func namesDefinition(columns *ViewerColumns, name string) bool {
	return sameName(columns.Process, name) || sameName(columns.Object, name)
}

// throwsOtherText holds for an Exception stage whose fixed message is not the one that was logged.
func throwsOtherText(stage *model.Stage, logged Exception) bool {
	if stage.Throw == nil || stage.Throw.Rethrow || stage.Throw.Type != logged.Type {
		return false
	}
	detail, err := expr.Parse(stage.Throw.Detail)
	if err != nil {
		return false
	}
	value, constant := detail.Constant()
	return constant && !sameMessage(value.String(), logged.Detail)
}

// sameMessage allows for other white space, and for a text that was cut or added to.
func sameMessage(a, b string) bool {
	a = strings.Join(strings.Fields(a), " ")
	b = strings.Join(strings.Fields(b), " ")
	return strings.Contains(a, strings.TrimRight(b, ".…")) || strings.Contains(b, strings.TrimRight(a, ".…"))
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }
