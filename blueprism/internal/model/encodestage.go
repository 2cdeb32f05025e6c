package model

import (
	"cmp"
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// StageNode builds a stage in the shape of 7.5, with its children in Studio's order.
func StageNode(s *Stage, pageID string) *xmltree.Node {
	node := xmltree.Element("stage", "stageid", s.ID, "name", s.Name, "type", string(s.Type)).With("interval", s.Interval)
	node.Add(
		optionalLeaf("subsheetid", pageID),
		loggingNode(s.Logging),
		list("preconditions", s.Preconditions, conditionNode),
		list("postconditions", s.Postconditions, conditionNode),
		optionalLeaf("narrative", s.Narrative),
		displayNode(s.Display),
		fontNode(s.Font),
		list("inputs", s.Inputs, func(p Parameter) *xmltree.Node { return parameterNode("input", p, s.Type) }),
		list("outputs", s.Outputs, func(p Parameter) *xmltree.Node { return parameterNode("output", p, s.Type) }),
		optionalLeaf("onsuccess", s.OnSuccess),
		optionalLeaf("groupid", s.Group),
	)
	return node.Add(ownNodes(s)...)
}

// ownNodes returns the children that are particular to the stage's type.
func ownNodes(s *Stage) []*xmltree.Node {
	switch s.Type {
	case Action:
		return []*xmltree.Node{xmltree.Element("resource", "object", s.Object, "action", s.Action)}
	case SubSheet, Process:
		return []*xmltree.Node{xmltree.Leaf("processid", s.Callee)}
	case Calculation:
		return nodes(s.Assignments, assignmentNode)
	case MultipleCalculation:
		return []*xmltree.Node{xmltree.Element("steps").Add(nodes(s.Assignments, assignmentNode)...)}
	case Decision:
		return []*xmltree.Node{xmltree.Element("decision", "expression", s.Expression), optionalLeaf("ontrue", s.OnTrue), optionalLeaf("onfalse", s.OnFalse)}
	case Alert:
		return []*xmltree.Node{xmltree.Element("alert", "expression", s.Expression)}
	case ChoiceStart:
		return []*xmltree.Node{xmltree.Element("choices").Add(nodes(s.Choices, choiceNode)...)}
	case WaitStart:
		return []*xmltree.Node{xmltree.Element("choices").Add(nodes(s.Choices, waitChoiceNode)...), xmltree.Leaf("timeout", s.Timeout)}
	case LoopStart:
		return []*xmltree.Node{xmltree.Leaf("looptype", "ForEach"), xmltree.Leaf("loopdata", s.LoopData)}
	case Navigate, Read, Write:
		return nodes(s.Steps, func(step Step) *xmltree.Node {
			return xmltree.Element("step").With("expr", step.Expression).With("stage", step.Item).Add(stepNodes("action", step)...)
		})
	case Code:
		return []*xmltree.Node{xmltree.Leaf("code", s.Code)}
	case Exception:
		return []*xmltree.Node{throwNode(s.Throw)}
	case Recover:
		if s.Attempts > 0 {
			return []*xmltree.Node{xmltree.Leaf("attempts", strconv.Itoa(s.Attempts))}
		}
	case Data, Collection:
		return itemNodes(s.Item)
	case ProcessInfo:
		return codeOptionNodes(s.CodeOptions)
	}
	return nil
}

func loggingNode(logging Logging) *xmltree.Node {
	if logging == LogErrors {
		return xmltree.Element("loginhibit", "onsuccess", "true")
	}
	return marker("loginhibit", logging == LogNever)
}

func conditionNode(text string) *xmltree.Node { return xmltree.Element("condition", "narrative", text) }

func displayNode(d Display) *xmltree.Node {
	node := xmltree.Element("display", "x", number(d.X), "y", number(d.Y))
	if w, h := cmp.Or(d.W, DefaultWidth), cmp.Or(d.H, DefaultHeight); w != DefaultWidth || h != DefaultHeight {
		node.With("w", number(w)).With("h", number(h))
	}
	return node
}

func fontNode(f Font) *xmltree.Node {
	if f == (Font{}) {
		return nil
	}
	return xmltree.Element("font", "family", cmp.Or(f.Family, "Segoe UI"), "size", cmp.Or(f.Size, "10"),
		"style", cmp.Or(f.Style, "Regular"), "color", cmp.Or(f.Color, "000000"))
}

func parameterNode(direction string, p Parameter, owner StageType) *xmltree.Node {
	node := xmltree.Element(direction, "type", p.Type, "name", p.Name)
	if owner == Action || owner == SubSheet || owner == Process {
		node.With("friendlyname", p.Name) // 7.5.1 throws without it.
	}
	node.With("narrative", p.Narrative)
	last := xmltree.Attr{Name: "stage", Value: p.Item}
	if direction == "input" && owner != Start {
		last = xmltree.Attr{Name: "expr", Value: p.Expression}
	}
	node.Attrs = append(node.Attrs, last)
	return node
}

func assignmentNode(a Assignment) *xmltree.Node {
	return xmltree.Element("calculation", "expression", a.Expression, "stage", a.Item)
}

func choiceNode(c Choice) *xmltree.Node {
	return xmltree.Element("choice", "expression", c.Expression).
		Add(xmltree.Leaf("name", c.Name), xmltree.Leaf("distance", number(c.Distance)), optionalLeaf("ontrue", c.OnTrue))
}

func waitChoiceNode(c Choice) *xmltree.Node {
	node := choiceNode(c)
	node.Attrs = append([]xmltree.Attr{{Name: "reply", Value: c.Expression}}, node.Attrs...)
	return node.Add(stepNodes("condition", c.Condition)...).Add(xmltree.Leaf("comparetype", cmp.Or(c.Comparison, "Equal")))
}

func stepNodes(actionName string, step Step) []*xmltree.Node {
	target := xmltree.Element("element", "id", step.Element).Add(nodes(step.Parameters, func(p ElementParameter) *xmltree.Node {
		return xmltree.Element("elementparameter").Add(xmltree.Leaf("name", p.Name), xmltree.Leaf("expression", p.Expression),
			xmltree.Leaf("datatype", cmp.Or(p.DataType, "text")), xmltree.Leaf("comparisontype", cmp.Or(p.Comparison, "Equal")))
	})...)
	if step.Action == "" {
		return []*xmltree.Node{target}
	}
	named := func(name string) func(Argument) *xmltree.Node {
		return func(a Argument) *xmltree.Node {
			return xmltree.Element(name).Add(xmltree.Leaf("id", a.Name), xmltree.Leaf("value", a.Value))
		}
	}
	return []*xmltree.Node{target, xmltree.Element(actionName).Add(
		xmltree.Leaf("id", step.Action), list("arguments", step.Arguments, named("argument")), list("outputs", step.Outputs, named("output")))}
}

func throwNode(t *Throw) *xmltree.Node {
	node := xmltree.Element("exception", "localized", "yes", "type", t.Type, "detail", t.Detail)
	if t.Rethrow {
		node.With("usecurrent", "yes")
	}
	if t.ScreenCapture {
		node.With("savescreencapture", "yes")
	}
	return node
}

func itemNodes(item *Item) []*xmltree.Node {
	kind := xmltree.Leaf("datatype", item.DataType)
	exposure := optionalLeaf("exposure", item.Exposure)
	private, alwaysInit := marker("private", item.Private), marker("alwaysinit", item.AlwaysInit)
	initial := xmltree.Leaf("initialvalue", item.Initial)
	switch {
	case item.DataType == "collection":
		var info, rows *xmltree.Node
		if len(item.Fields) > 0 {
			info = xmltree.Element("collectioninfo").Add(marker("singlerow", item.SingleRow)).Add(nodes(item.Fields, fieldNode)...)
		}
		if len(item.Rows) > 0 {
			rows = xmltree.Element("initialvalue").Add(marker("singlerow", item.SingleRow)).Add(nodes(item.Rows, RowNode)...)
		}
		return []*xmltree.Node{kind, exposure, private, alwaysInit, info, rows}
	case item.DataType == "password":
		initial = xmltree.Element("initialvalueenc") // A secret is never written.
	case item.DataType == "text" && item.Initial != "":
		initial.With("xml:space", "preserve")
	}
	return []*xmltree.Node{kind, initial, exposure, private, alwaysInit}
}

func fieldNode(f Field) *xmltree.Node {
	return xmltree.Element("field", "name", f.Name, "type", f.Type).Add(nodes(f.Fields, fieldNode)...)
}

// RowNode builds an initial row of a collection, without the value of any password.
func RowNode(row Row) *xmltree.Node {
	return xmltree.Element("row").Add(nodes(row, func(c Cell) *xmltree.Node {
		switch c.Type {
		case "collection":
			return xmltree.Element("field", "name", c.Name, "type", c.Type).Add(nodes(c.Rows, RowNode)...)
		case "password":
			c.Value = ""
		}
		return xmltree.Element("field", "name", c.Name, "type", c.Type, "value", c.Value)
	})...)
}

func codeOptionNodes(options *CodeOptions) []*xmltree.Node {
	if options == nil {
		return nil
	}
	return []*xmltree.Node{
		xmltree.Element("references").Add(nodes(options.References, func(name string) *xmltree.Node { return xmltree.Leaf("reference", name) })...),
		xmltree.Element("imports").Add(nodes(options.Imports, func(name string) *xmltree.Node { return xmltree.Leaf("import", name) })...),
		xmltree.Leaf("language", options.Language), xmltree.Element("pythondllpath"), xmltree.Element("pythonenvpath"),
		xmltree.Element("globalcode"), xmltree.Leaf("code", options.GlobalCode),
	}
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
