package xmltree

import (
	"iter"
	"strings"
)

// Node is an XML element. A parsed node remembers its source, and is written
// from that, so it is changed through a [Draft] and not through its fields.
type Node struct {
	// Name has no namespace prefix.
	Name     string
	Attrs    []Attr
	Children []*Node
	// Text is the content of an element that has no children.
	Text string
	// Line counts from 1 in the source.
	Line int

	// head runs from the previous tag through the start tag, and tail from the
	// last child through the end tag. A built node has neither, and a parsed
	// one that closes itself has no tail.
	head, tail string
}

// Attr is an attribute. Its name keeps any prefix.
type Attr struct{ Name, Value string }

// Attr returns the value of an attribute, or "". Like the other accessors, it
// accepts a nil node, so that calls can be chained.
func (n *Node) Attr(name string) string {
	value, _ := n.LookupAttr(name)
	return value
}

// LookupAttr returns the value of an attribute and whether it is present.
func (n *Node) LookupAttr(name string) (string, bool) {
	if n != nil {
		for _, attr := range n.Attrs {
			if attr.Name == name {
				return attr.Value, true
			}
		}
	}
	return "", false
}

// Child returns the first child of that name, or nil.
func (n *Node) Child(name string) *Node {
	for child := range n.All(name) {
		return child
	}
	return nil
}

// All yields the children of that name.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for _, child := range n.Children {
			if child.Name == name && !yield(child) {
				return
			}
		}
	}
}

// Descendants returns the elements of that name at any depth below the node.
func (n *Node) Descendants(name string) []*Node {
	if n == nil {
		return nil
	}
	var found []*Node
	for _, child := range n.Children {
		if child.Name == name {
			found = append(found, child)
		}
		found = append(found, child.Descendants(name)...)
	}
	return found
}

// ChildText returns the text of the first child of that name, without the
// white space around it.
func (n *Node) ChildText(name string) string {
	if child := n.Child(name); child != nil {
		return strings.TrimSpace(child.Text)
	}
	return ""
}

// Element builds a node from its name and the names and values of its attributes, in turn.
func Element(name string, attrs ...string) *Node {
	node := &Node{Name: name}
	for i := 0; i < len(attrs); i += 2 {
		node.Attrs = append(node.Attrs, Attr{Name: attrs[i], Value: attrs[i+1]})
	}
	return node
}

// Leaf builds a node that holds only text.
func Leaf(name, text string) *Node { return &Node{Name: name, Text: text} }

// With adds an attribute to a built node, unless the value is blank.
func (n *Node) With(name, value string) *Node {
	if value != "" {
		n.Attrs = append(n.Attrs, Attr{Name: name, Value: value})
	}
	return n
}

// Add appends to a built node the children that are not nil.
func (n *Node) Add(children ...*Node) *Node {
	for _, child := range children {
		if child != nil {
			n.Children = append(n.Children, child)
		}
	}
	return n
}
