package xmltree

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

func (n *Node) write(out *bytes.Buffer) {
	out.WriteString(n.head)
	for _, child := range n.Children {
		child.write(out)
	}
	out.WriteString(n.tail)
}

// style is how built nodes are laid out.
type style struct {
	// newline stands for each line break inside text. If it is blank, text is kept exactly.
	newline string
	// indent is added for each level.
	indent string
	// compact puts no white space between tags.
	compact bool
}

const crlf = "\r\n"

var studio = style{indent: "  "}

// spell returns a copy of a built node that has its source. Lead precedes the
// start tag, and margin the end tag of a node with children.
func (s style) spell(built *Node, lead, margin string) *Node {
	node := &Node{Name: built.Name, Attrs: built.Attrs, Text: built.Text}
	if _, local, prefixed := strings.Cut(built.Name, ":"); prefixed {
		node.Name = local
	}
	var tag strings.Builder
	tag.WriteString(lead + "<" + built.Name)
	for _, attr := range built.Attrs {
		tag.WriteString(" " + attr.Name + `="` + escapeAttr(attr.Value, '"', nil) + `"`)
	}
	if len(built.Children) == 0 && built.Text == "" {
		node.head = tag.String() + " />"
		return node
	}
	node.head = tag.String() + ">"
	inner := margin + s.indent
	if s.compact || len(built.Children) == 0 {
		margin, inner = "", ""
	}
	for _, child := range built.Children {
		node.Children = append(node.Children, s.spell(child, inner, inner))
	}
	node.tail = escapeText(built.Text, s.newline, nil) + margin + "</" + built.Name + ">"
	return node
}

// escapeAttr spells a value for the given quotes. See [escape].
func escapeAttr(value string, quote byte, habits map[rune]string) string {
	return escape(value, habits, func(r rune) string {
		switch {
		case r == '"' && quote == '"':
			return "&quot;"
		case r == '\'' && quote == '\'':
			return "&apos;"
		case r == '\n', r == '\t':
			return fmt.Sprintf("&#x%X;", r)
		}
		return ""
	})
}

// escapeText spells an element's content, with the file's own line break. See [escape].
func escapeText(text, newline string, habits map[rune]string) string {
	if newline != "" {
		text = strings.ReplaceAll(text, crlf, "\n")
	}
	return escape(text, habits, func(r rune) string {
		if r == '\n' {
			return cmp.Or(newline, "\n")
		}
		return ""
	})
}

// escape spells each character as habits or else special has it, and otherwise
// as Studio does. Unlike xml.EscapeText, it keeps control characters, as references.
func escape(text string, habits map[rune]string, special func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		spelling := habits[r]
		if spelling == "" {
			spelling = special(r)
		}
		switch {
		case spelling != "":
			out.WriteString(spelling)
		case r == '&':
			out.WriteString("&amp;")
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r < ' ' && r != '\t':
			fmt.Fprintf(&out, "&#x%X;", r)
		case r == 0xFFFE, r == 0xFFFF:
			out.WriteRune(utf8.RuneError) // XML has no way to spell these two.
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
