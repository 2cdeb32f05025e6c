package model

import (
	"cmp"
	"strconv"
)

// stageNode writes a stage's children in Studio's order.
func stageNode(s *Stage, pageID string) *Node {
	node := element("stage", "stageid", s.ID, "name", s.Name, "type", string(s.Type)).set("interval", s.Interval)
	node.add(
		optionalLeaf("subsheetid", pageID),
		loggingNode(s.Logging),
		list("preconditions", s.Preconditions, conditionNode),
		list("postconditions", s.Postconditions, conditionNode),
		optionalLeaf("narrative", s.Narrative),
		displayNode(s.Display),
		fontNode(s.Font),
		list("inputs", s.Inputs, func(p Parameter) *Node { return parameterNode("input", p, s.Type) }),
		list("outputs", s.Outputs, func(p Parameter) *Node { return parameterNode("output", p, s.Type) }),
		optionalLeaf("onsuccess", s.OnSuccess),
		optionalLeaf("groupid", s.Group),
	)
	return node.add(ownNodes(s)...)
}

// ownNodes returns the children that are particular to the stage's type.
func ownNodes(s *Stage) []*Node {
	switch s.Type {
	case Action:
		return []*Node{element("resource", "object", s.Object, "action", s.Action)}
	case SubSheet, Process:
		return []*Node{leaf("processid", s.Callee)}
	case Calculation:
		return nodes(s.Assignments, assignmentNode)
	case MultipleCalculation:
		return []*Node{element("steps").add(nodes(s.Assignments, assignmentNode)...)}
	case Decision:
		return []*Node{element("decision", "expression", s.Expression), optionalLeaf("ontrue", s.OnTrue), optionalLeaf("onfalse", s.OnFalse)}
	case Alert:
		return []*Node{element("alert", "expression", s.Expression)}
	case ChoiceStart:
		return []*Node{element("choices").add(nodes(s.Choices, choiceNode)...)}
	case WaitStart:
		return []*Node{element("choices").add(nodes(s.Choices, waitChoiceNode)...), leaf("timeout", s.Timeout)}
	case LoopStart:
		return []*Node{leaf("looptype", "ForEach"), leaf("loopdata", s.LoopData)}
	case Navigate, Read, Write:
		return nodes(s.Steps, func(step Step) *Node {
			return element("step").set("expr", step.Expression).set("stage", step.Item).add(stepNodes("action", step)...)
		})
	case Code:
		return []*Node{leaf("code", s.Code)}
	case Exception:
		return []*Node{throwNode(s.Throw)}
	case Recover:
		if s.Attempts > 0 {
			return []*Node{leaf("attempts", strconv.Itoa(s.Attempts))}
		}
	case Data, Collection:
		return itemNodes(s.Item)
	case ProcessInfo:
		return codeOptionNodes(s.CodeOptions)
	}
	return nil
}

func loggingNode(logging Logging) *Node {
	if logging == LogErrors {
		return element("loginhibit", "onsuccess", "true")
	}
	return marker("loginhibit", logging == LogNever)
}

func conditionNode(text string) *Node { return element("condition", "narrative", text) }

func displayNode(d Display) *Node {
	node := element("display", "x", number(d.X), "y", number(d.Y))
	if w, h := cmp.Or(d.W, DefaultWidth), cmp.Or(d.H, DefaultHeight); w != DefaultWidth || h != DefaultHeight {
		node.set("w", number(w)).set("h", number(h))
	}
	return node
}

func fontNode(f Font) *Node {
	if f == (Font{}) {
		return nil
	}
	return element("font", "family", cmp.Or(f.Family, "Segoe UI"), "size", cmp.Or(f.Size, "10"),
		"style", cmp.Or(f.Style, "Regular"), "color", cmp.Or(f.Color, "000000"))
}

func parameterNode(direction string, p Parameter, owner StageType) *Node {
	node := element(direction, "type", p.Type, "name", p.Name)
	if owner == Action || owner == SubSheet || owner == Process {
		node.set("friendlyname", p.Name) // 7.5.1 throws without it.
	}
	node.set("narrative", p.Narrative)
	last := Attr{"stage", p.Item}
	if direction == "input" && owner != Start {
		last = Attr{"expr", p.Expression}
	}
	node.Attrs = append(node.Attrs, last)
	return node
}

func assignmentNode(a Assignment) *Node {
	return element("calculation", "expression", a.Expression, "stage", a.Item)
}

func choiceNode(c Choice) *Node {
	return element("choice", "expression", c.Expression).
		add(leaf("name", c.Name), leaf("distance", number(c.Distance)), optionalLeaf("ontrue", c.OnTrue))
}

func waitChoiceNode(c Choice) *Node {
	node := choiceNode(c)
	node.Attrs = append([]Attr{{"reply", c.Expression}}, node.Attrs...)
	return node.add(stepNodes("condition", c.Condition)...).add(leaf("comparetype", cmp.Or(c.Comparison, "Equal")))
}

func stepNodes(actionName string, step Step) []*Node {
	target := element("element", "id", step.Element).add(nodes(step.Parameters, func(p ElementParameter) *Node {
		return element("elementparameter").add(leaf("name", p.Name), leaf("expression", p.Expression),
			leaf("datatype", cmp.Or(p.DataType, "text")), leaf("comparisontype", cmp.Or(p.Comparison, "Equal")))
	})...)
	if step.Action == "" {
		return []*Node{target}
	}
	named := func(name string) func(Argument) *Node {
		return func(a Argument) *Node { return element(name).add(leaf("id", a.Name), leaf("value", a.Value)) }
	}
	return []*Node{target, element(actionName).add(
		leaf("id", step.Action), list("arguments", step.Arguments, named("argument")), list("outputs", step.Outputs, named("output")))}
}

func throwNode(t *Throw) *Node {
	node := element("exception", "localized", "yes", "type", t.Type, "detail", t.Detail)
	if t.Rethrow {
		node.set("usecurrent", "yes")
	}
	if t.ScreenCapture {
		node.set("savescreencapture", "yes")
	}
	return node
}

func itemNodes(item *Item) []*Node {
	kind := leaf("datatype", item.DataType)
	exposure := optionalLeaf("exposure", item.Exposure)
	private, alwaysInit := marker("private", item.Private), marker("alwaysinit", item.AlwaysInit)
	initial := leaf("initialvalue", item.Initial)
	switch {
	case item.DataType == "collection":
		var info, rows *Node
		if len(item.Fields) > 0 {
			info = element("collectioninfo").add(marker("singlerow", item.SingleRow)).add(nodes(item.Fields, fieldNode)...)
		}
		if len(item.Rows) > 0 {
			rows = element("initialvalue").add(marker("singlerow", item.SingleRow)).add(nodes(item.Rows, rowNode)...)
		}
		return []*Node{kind, exposure, private, alwaysInit, info, rows}
	case item.DataType == "password":
		initial = element("initialvalueenc") // A secret is never written.
	case item.DataType == "text" && item.Initial != "":
		initial.set("xml:space", "preserve")
	}
	return []*Node{kind, initial, exposure, private, alwaysInit}
}

func fieldNode(f Field) *Node {
	return element("field", "name", f.Name, "type", f.Type).add(nodes(f.Fields, fieldNode)...)
}

func rowNode(row Row) *Node {
	return element("row").add(nodes(row, func(c Cell) *Node {
		switch c.Type {
		case "collection":
			return element("field", "name", c.Name, "type", c.Type).add(nodes(c.Rows, rowNode)...)
		case "password":
			c.Value = ""
		}
		return element("field", "name", c.Name, "type", c.Type, "value", c.Value)
	})...)
}

func codeOptionNodes(options *CodeOptions) []*Node {
	if options == nil {
		return nil
	}
	return []*Node{
		element("references").add(nodes(options.References, func(name string) *Node { return leaf("reference", name) })...),
		element("imports").add(nodes(options.Imports, func(name string) *Node { return leaf("import", name) })...),
		leaf("language", options.Language), element("pythondllpath"), element("pythonenvpath"),
		element("globalcode"), leaf("code", options.GlobalCode),
	}
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
