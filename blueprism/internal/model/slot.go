package model

import (
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// Role says what a slot is for.
type Role string

// The roles of slots.
const (
	RoleInput       Role = "input"
	RoleOutput      Role = "output"
	RoleDecision    Role = "decision"
	RoleAlert       Role = "alert"
	RoleCalculation Role = "calculation"
	RoleChoice      Role = "choice"
	RoleTimeout     Role = "timeout"
	RolePause       Role = "pause"
	RoleLoop        Role = "loop"
	RoleDetail      Role = "detail"
	RoleWrite       Role = "write"
	RoleRead        Role = "read"
	RoleParameter   Role = "element parameter"
	RoleArgument    Role = "argument"
)

// Slot is a place in a stage's XML that holds an expression, or the name of a data item.
type Slot struct {
	Role Role
	// Name tells it from others of its role: a parameter's name, or the item that a calculation stores in.
	Name string
	// Value may be blank.
	Value string
	// NamesItem says that Value is a data item or Collection.Field, and not an expression.
	NamesItem bool
	// Element is the id of the element that the slot's step or condition is about.
	Element string

	// Node holds the value, in each of Attrs or, if there are none, as its text.
	// A wait's choice may hold its value twice.
	Node  *xmltree.Node
	Attrs []string
}

// Label names the slot, such as "input Queue Name".
func (s Slot) Label() string { return strings.TrimSpace(string(s.Role) + " " + s.Name) }

// Slots lists all of a parsed stage's slots, in the file's order.
func (s *Stage) Slots() []Slot {
	var list slotList
	if s.Type == Navigate || s.Interval != "" {
		list.attr(Slot{Role: RolePause}, s.Node, "interval")
	}
	for _, part := range s.Node.Children {
		switch part.Name {
		case "inputs":
			for input := range part.All("input") {
				if s.Type == Start {
					list.attr(Slot{Role: RoleInput, Name: input.Attr("name"), NamesItem: true}, input, "stage")
				} else {
					list.attr(Slot{Role: RoleInput, Name: input.Attr("name")}, input, "expr")
				}
			}
		case "outputs":
			for output := range part.All("output") {
				list.attr(Slot{Role: RoleOutput, Name: output.Attr("name"), NamesItem: true}, output, "stage", "fromStage")
			}
		case "decision", "alert":
			list.attr(Slot{Role: Role(part.Name)}, part, "expression")
		case "calculation":
			list.calculation(part)
		case "steps":
			for calculation := range part.All("calculation") {
				list.calculation(calculation)
			}
		case "choices":
			for choice := range part.All("choice") {
				list.attr(Slot{Role: RoleChoice, Name: choice.ChildText("name")}, choice, "expression", "reply")
				list.operation(choice, choice.Child("condition"))
			}
		case "timeout":
			list.text(Slot{Role: RoleTimeout}, part)
		case "loopdata":
			list.text(Slot{Role: RoleLoop, NamesItem: true}, part)
		case "exception":
			list.attr(Slot{Role: RoleDetail}, part, "detail")
		case "step":
			list.step(s.Type, part)
		}
	}
	return list
}

type slotList []Slot

// attr adds a slot that lies in those of the attributes that are present, or else in the first.
func (l *slotList) attr(slot Slot, node *xmltree.Node, names ...string) {
	slot.Node = node
	for _, name := range names {
		value, present := node.LookupAttr(name)
		if !present {
			continue
		}
		slot.Attrs = append(slot.Attrs, name)
		if slot.Value == "" {
			slot.Value = unlessBlank(value)
		}
	}
	if slot.Attrs == nil {
		slot.Attrs = slices.Clone(names[:1])
	}
	*l = append(*l, slot)
}

// text adds a slot that is an element's text, unless the element is missing.
func (l *slotList) text(slot Slot, node *xmltree.Node) {
	if node != nil {
		slot.Node, slot.Value = node, unlessBlank(node.Text)
		*l = append(*l, slot)
	}
}

func (l *slotList) calculation(node *xmltree.Node) {
	l.attr(Slot{Role: RoleCalculation, Name: node.Attr("stage")}, node, "expression")
	l.attr(Slot{Role: RoleCalculation, NamesItem: true}, node, "stage")
}

func (l *slotList) step(kind StageType, node *xmltree.Node) {
	element := identifier(node.Child("element").Attr("id"))
	if kind == Write || node.Attr("expr") != "" {
		l.attr(Slot{Role: RoleWrite, Element: element}, node, "expr")
	}
	if kind == Read || node.Attr("stage") != "" {
		l.attr(Slot{Role: RoleRead, Element: element, NamesItem: true}, node, "stage")
	}
	l.operation(node, node.Child("action"))
}

func (l *slotList) operation(node, action *xmltree.Node) {
	element := identifier(node.Child("element").Attr("id"))
	for parameter := range node.Child("element").All("elementparameter") {
		l.text(Slot{Role: RoleParameter, Name: parameter.ChildText("name"), Element: element}, parameter.Child("expression"))
	}
	for argument := range action.Child("arguments").All("argument") {
		l.text(Slot{Role: RoleArgument, Name: argument.ChildText("id"), Element: element}, argument.Child("value"))
	}
	for output := range action.Child("outputs").All("output") {
		l.text(Slot{Role: RoleOutput, Name: output.ChildText("id"), Element: element, NamesItem: true}, output.Child("value"))
	}
}
