package model

import (
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// Application is an application model.
type Application struct {
	// Type is such as BrowserLaunch, or blank when the object drives no application.
	Type string
	// Parameters are plain text, not expressions.
	Parameters []Argument
	Root       *Element
	// Elements is derived: the root and all below it, parents first.
	Elements []*Element

	elements map[string]*Element
}

// Element is a part of an application, or a group of them.
type Element struct {
	ID, Name                 string
	Type, BaseType, DataType string
	// Group marks a mere folder, which has no type.
	Group      bool
	Attributes []Attribute
	Children   []*Element

	// Parent and Node are derived.
	Parent *Element
	Node   *xmltree.Node
}

// Dynamic is the comparison of an attribute whose value each step supplies.
const Dynamic = "dynamic"

// Attribute is a property by which an element can be matched.
type Attribute struct {
	Name, DataType, Value string
	// Comparison is blank for equality, [Dynamic], or such as Wildcard.
	Comparison string
	// InUse says that the attribute takes part in matching.
	InUse bool
}

// IsDynamic reports whether every use of the element must supply the attribute.
func (a Attribute) IsDynamic() bool { return a.InUse && strings.EqualFold(a.Comparison, Dynamic) }

// Element finds an element by id, or returns nil. The application may be nil.
func (a *Application) Element(id string) *Element {
	if a == nil {
		return nil
	}
	return a.elements[id]
}

// Parameter returns the value of a parameter such as Path, or "".
func (a *Application) Parameter(name string) string { return argument(a.Parameters, name) }

// Path names an element and its parents, below the root.
func (e *Element) Path() string {
	switch {
	case e.Parent == nil:
		return "(root)"
	case e.Parent.Parent == nil:
		return e.Name
	}
	return e.Parent.Path() + " / " + e.Name
}

// Selector returns the attributes that take part in matching.
func (e *Element) Selector() []Attribute {
	var used []Attribute
	for _, attribute := range e.Attributes {
		if attribute.InUse {
			used = append(used, attribute)
		}
	}
	return used
}

func readApplication(node *xmltree.Node) *Application {
	root := node.Child("element")
	if root == nil {
		return nil
	}
	info := node.Child("apptypeinfo")
	app := &Application{Type: info.ChildText("id"), elements: map[string]*Element{}}
	for parameter := range info.Child("parameters").All("parameter") {
		app.Parameters = append(app.Parameters, Argument{parameter.ChildText("name"), parameter.ChildText("value")})
	}
	app.Root = app.readElement(root, nil)
	return app
}

func (a *Application) readElement(node *xmltree.Node, parent *Element) *Element {
	element := &Element{
		ID:       identifier(node.ChildText("id")),
		Name:     node.Attr("name"),
		Type:     node.ChildText("type"),
		BaseType: node.ChildText("basetype"),
		DataType: node.ChildText("datatype"),
		Group:    node.Name == "group",
		Parent:   parent,
		Node:     node,
	}
	a.Elements = append(a.Elements, element)
	keepFirst(a.elements, element.ID, element)
	for attribute := range node.Child("attributes").All("attribute") {
		value := attribute.Child("ProcessValue")
		element.Attributes = append(element.Attributes, Attribute{
			Name:       attribute.Attr("name"),
			DataType:   value.Attr("datatype"),
			Value:      value.Attr("value"),
			Comparison: attribute.Attr("comparisontype"),
			InUse:      isTrue(attribute.Attr("inuse")),
		})
	}
	for _, child := range node.Children {
		// Elements, groups, regions and their containers all have an id.
		if child.Child("id") != nil {
			element.Children = append(element.Children, a.readElement(child, element))
		}
	}
	return element
}
