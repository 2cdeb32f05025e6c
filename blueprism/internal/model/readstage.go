package model

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

func readStage(node *xmltree.Node) *Stage {
	s := &Stage{
		ID:       identifier(node.Attr("stageid")),
		Name:     node.Attr("name"),
		Type:     StageType(node.Attr("type")),
		Interval: expressionAttr(node, "interval"),
		Display:  Display{W: DefaultWidth, H: DefaultHeight},
		Node:     node,
	}
	for _, child := range node.Children {
		s.readPart(child)
	}
	switch s.Type {
	case Data, Collection:
		s.Item = readItem(node)
		if s.Type == Collection {
			s.Item.DataType = "collection"
		}
	case Exception:
		s.Throw = readThrow(node.Child("exception"))
	case Code:
		s.Code = node.ChildText("code")
	case ProcessInfo:
		s.CodeOptions = readCodeOptions(node)
	}
	return s
}

func (s *Stage) readPart(part *xmltree.Node) {
	text := strings.TrimSpace(part.Text)
	switch part.Name {
	case "narrative":
		s.Narrative = text
	case "loginhibit":
		s.Logging = LogNever
		if isTrue(part.Attr("onsuccess")) {
			s.Logging = LogErrors
		}
	case "breakpoint":
		s.Breakpoint = true
	case "display":
		s.Display = Display{
			measure(part.Attr("x"), 0), measure(part.Attr("y"), 0),
			measure(part.Attr("w"), DefaultWidth), measure(part.Attr("h"), DefaultHeight),
		}
	case "displayx":
		s.Display.X = measure(text, 0)
	case "displayy":
		s.Display.Y = measure(text, 0)
	case "displaywidth":
		s.Display.W = measure(text, DefaultWidth)
	case "displayheight":
		s.Display.H = measure(text, DefaultHeight)
	case "font":
		s.Font = Font{part.Attr("family"), part.Attr("size"), part.Attr("style"), part.Attr("color")}
	case "onsuccess":
		s.OnSuccess = identifier(text)
	case "ontrue":
		s.OnTrue = identifier(text)
	case "onfalse":
		s.OnFalse = identifier(text)
	case "groupid":
		s.Group = identifier(text)
	case "inputs":
		s.Inputs = readAll(part, "input", readParameter)
	case "outputs":
		s.Outputs = readAll(part, "output", readParameter)
	case "preconditions":
		s.Preconditions = readAll(part, "condition", readNarrative)
	case "postconditions":
		s.Postconditions = readAll(part, "condition", readNarrative)
	case "resource":
		s.Object, s.Action = part.Attr("object"), part.Attr("action")
	case "processid":
		s.Callee = identifier(text)
	case "decision", "alert":
		s.Expression = expressionAttr(part, "expression")
	case "calculation":
		s.Assignments = append(s.Assignments, readAssignment(part))
	case "steps":
		s.Assignments = readAll(part, "calculation", readAssignment)
	case "choices":
		s.Choices = readAll(part, "choice", readChoice)
	case "timeout":
		s.Timeout = text
	case "loopdata":
		s.LoopData = unlessBlank(part.Text)
	case "step":
		step := readStep(part, part.Child("action"))
		step.Expression, step.Item = expressionAttr(part, "expr"), unlessBlank(part.Attr("stage"))
		s.Steps = append(s.Steps, step)
	case "attempts":
		s.Attempts = whole(text)
	}
}

func readAll[T any](parent *xmltree.Node, name string, read func(*xmltree.Node) T) (all []T) {
	for child := range parent.All(name) {
		if all == nil {
			all = make([]T, 0, len(parent.Children))
		}
		all = append(all, read(child))
	}
	return all
}

func readNarrative(node *xmltree.Node) string { return node.Attr("narrative") }

func readText(node *xmltree.Node) string { return strings.TrimSpace(node.Text) }

func readParameter(node *xmltree.Node) Parameter {
	return Parameter{
		Name:       node.Attr("name"),
		Type:       node.Attr("type"),
		Narrative:  node.Attr("narrative"),
		Expression: expressionAttr(node, "expr"),
		Item:       unlessBlank(cmp.Or(node.Attr("stage"), node.Attr("fromStage"))),
	}
}

func readAssignment(node *xmltree.Node) Assignment {
	return Assignment{expressionAttr(node, "expression"), unlessBlank(node.Attr("stage"))}
}

func readChoice(node *xmltree.Node) Choice {
	return Choice{
		Name:       node.ChildText("name"),
		OnTrue:     identifier(node.ChildText("ontrue")),
		Expression: cmp.Or(expressionAttr(node, "expression"), expressionAttr(node, "reply")),
		Distance:   measure(node.ChildText("distance"), 0),
		Condition:  readStep(node, node.Child("condition")),
		Comparison: node.ChildText("comparetype"),
	}
}

func readStep(node, action *xmltree.Node) Step {
	element := node.Child("element")
	return Step{
		Element: identifier(element.Attr("id")),
		Parameters: readAll(element, "elementparameter", func(p *xmltree.Node) ElementParameter {
			return ElementParameter{p.ChildText("name"), p.ChildText("expression"), p.ChildText("datatype"), p.ChildText("comparisontype")}
		}),
		Action:    action.ChildText("id"),
		Arguments: readAll(action.Child("arguments"), "argument", readArgument),
		Outputs:   readAll(action.Child("outputs"), "output", readArgument),
	}
}

func readArgument(node *xmltree.Node) Argument {
	return Argument{node.ChildText("id"), node.ChildText("value")}
}

func readThrow(node *xmltree.Node) *Throw {
	_, capture := node.LookupAttr("savescreencapture")
	current := strings.ToLower(node.Attr("usecurrent"))
	return &Throw{
		Type:          node.Attr("type"),
		Detail:        expressionAttr(node, "detail"),
		Rethrow:       current == "yes" || current == "true",
		ScreenCapture: capture,
	}
}

func readItem(stage *xmltree.Node) *Item {
	info, initial := stage.Child("collectioninfo"), stage.Child("initialvalue")
	item := &Item{
		DataType:   stage.ChildText("datatype"),
		Initial:    cmp.Or(stage.ChildText("initialvalueenc"), stage.ChildText("initialvalue")),
		Exposure:   stage.ChildText("exposure"),
		Private:    stage.Child("private") != nil,
		AlwaysInit: stage.Child("alwaysinit") != nil,
		Fields:     readAll(info, "field", readField),
		SingleRow:  info.Child("singlerow") != nil,
		Rows:       readAll(initial, "row", readRow),
	}
	if initial.Attr("xml:space") == "preserve" {
		item.Initial = initial.Text
	}
	return item
}

func readField(node *xmltree.Node) Field {
	return Field{node.Attr("name"), node.Attr("type"), readAll(node, "field", readField)}
}

func readRow(node *xmltree.Node) Row {
	return readAll(node, "field", func(cell *xmltree.Node) Cell {
		return Cell{cell.Attr("name"), cell.Attr("type"), cmp.Or(cell.Attr("value"), cell.Attr("encvalue")), readAll(cell, "row", readRow)}
	})
}

func readCodeOptions(stage *xmltree.Node) *CodeOptions {
	if stage.Child("language") == nil {
		return nil
	}
	return &CodeOptions{
		References: readAll(stage.Child("references"), "reference", readText),
		Imports:    readAll(stage.Child("imports"), "import", readText),
		Language:   stage.ChildText("language"),
		GlobalCode: strings.TrimSpace(stage.ChildText("globalcode") + "\n" + stage.ChildText("code")),
	}
}

func expressionAttr(node *xmltree.Node, name string) string { return unlessBlank(node.Attr(name)) }

func unlessBlank(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

// measure reads a coordinate, which some locales write with a decimal comma.
func measure(text string, absent float64) float64 {
	const farthest = 1e9
	if text == "" {
		return absent
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.IsNaN(value) {
		return absent
	}
	return max(-farthest, min(value, farthest))
}
