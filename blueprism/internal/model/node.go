package model

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// Node is an XML element. A parsed node remembers its source, so that comments,
// spacing and spelling are written back as they were; of its fields, only a
// change to Children alters what is written.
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
	// last child through the end tag. A built node has neither.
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

// ChildText returns the text of the first child of that name, without the
// white space around it.
func (n *Node) ChildText(name string) string {
	if child := n.Child(name); child != nil {
		return strings.TrimSpace(child.Text)
	}
	return ""
}

// write appends the node. A built node is indented as Studio does it.
func (n *Node) write(out *bytes.Buffer, depth int) {
	if n.head != "" {
		out.WriteString(n.head)
		for _, child := range n.Children {
			child.write(out, depth+1)
		}
		out.WriteString(n.tail)
		return
	}
	if depth > 0 {
		newLine(out, depth)
	}
	out.WriteString("<" + n.Name)
	for _, attr := range n.Attrs {
		out.WriteString(" " + attr.Name + `="`)
		escape(out, attr.Value, true)
		out.WriteByte('"')
	}
	if len(n.Children) == 0 && n.Text == "" {
		out.WriteString(" />")
		return
	}
	out.WriteByte('>')
	escape(out, n.Text, false)
	for _, child := range n.Children {
		child.write(out, depth+1)
	}
	if len(n.Children) > 0 {
		newLine(out, depth)
	}
	out.WriteString("</" + n.Name + ">")
}

func newLine(out *bytes.Buffer, depth int) {
	out.WriteString("\r\n")
	for range depth {
		out.WriteString("  ")
	}
}

// escape spells text as Studio does. Unlike xml.EscapeText, it keeps control
// characters, as references.
func escape(out *bytes.Buffer, text string, inAttribute bool) {
	for _, r := range text {
		switch {
		case r == '&':
			out.WriteString("&amp;")
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '"' && inAttribute:
			out.WriteString("&quot;")
		case r < ' ' && (inAttribute || r != '\n' && r != '\t'):
			fmt.Fprintf(out, "&#x%X;", r)
		case r == 0xFFFE, r == 0xFFFF:
			out.WriteRune(utf8.RuneError) // XML has no way to spell these two.
		default:
			out.WriteRune(r)
		}
	}
}
