package xmltree

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Draft collects changes to the nodes of a tree, and leaves the tree as it is.
// Its methods take the tree's own nodes, which do not show the changes.
type Draft struct {
	tree *Tree
	// copies holds the changed version of each node.
	copies map[*Node]*Node
}

// Draft starts a set of changes.
func (t *Tree) Draft() *Draft { return &Draft{tree: t, copies: map[*Node]*Node{}} }

// Tree returns the tree with the changes made. It shares every node that has
// not changed, and has no changed descendant, with the original.
func (d *Draft) Tree() *Tree {
	changed := *d.tree
	changed.Root = d.apply(d.tree.Root)
	return &changed
}

func (d *Draft) apply(original *Node) *Node {
	node := original
	if changed := d.copies[original]; changed != nil {
		node = changed
	}
	copied := false
	for i, child := range node.Children {
		changed := d.apply(child)
		if changed == child {
			continue
		}
		if !copied {
			node, copied = node.clone(), true
		}
		node.Children[i] = changed
	}
	return node
}

func (n *Node) clone() *Node {
	clone := *n
	clone.Attrs, clone.Children = slices.Clone(n.Attrs), slices.Clone(n.Children)
	return &clone
}

func (d *Draft) edit(original *Node) *Node {
	if d.copies[original] == nil {
		d.copies[original] = original.clone()
	}
	return d.copies[original]
}

// attribute matches one attribute of a well-formed start tag. Its groups are the name and the quoted value.
var attribute = regexp.MustCompile(`\s*([^\s=<>/"']+)\s*=\s*("[^"]*"|'[^']*')`)

// tagStart is where the start tag begins in head. No attribute can hold a bare "<".
func (n *Node) tagStart() int { return strings.LastIndexByte(n.head, '<') }

// attrSpans returns for each attribute, in order, the offsets in head of the groups of [attribute].
func (n *Node) attrSpans() [][]int {
	start := n.tagStart()
	spans := attribute.FindAllStringSubmatchIndex(n.head[start:], -1)
	for _, span := range spans {
		for i := range span {
			span[i] += start
		}
	}
	return spans
}

func (n *Node) attrIndex(name string) int {
	return slices.IndexFunc(n.Attrs, func(a Attr) bool { return a.Name == name })
}

// SetAttr changes an attribute, keeping its quotes, or adds it after the others.
func (d *Draft) SetAttr(original *Node, name, value string) {
	node := d.edit(original)
	i := node.attrIndex(name)
	switch {
	case i < 0:
		end := len(strings.TrimRight(node.head, "/> \t\r\n"))
		node.head = node.head[:end] + " " + name + `="` + escapeAttr(value, '"', nil) + `"` + node.head[end:]
		node.Attrs = append(node.Attrs, Attr{Name: name, Value: value})
	case node.Attrs[i].Value != value:
		span := node.attrSpans()[i]
		from, to := span[4]+1, span[5]-1
		node.head = node.head[:from] + escapeAttr(value, node.head[to], habitsOf(node.head[from:to])) + node.head[to:]
		node.Attrs[i].Value = value
	}
}

// RemoveAttr removes an attribute, if it is present.
func (d *Draft) RemoveAttr(original *Node, name string) {
	node := d.edit(original)
	if i := node.attrIndex(name); i >= 0 {
		span := node.attrSpans()[i]
		node.head = node.head[:span[0]] + node.head[span[1]:]
		node.Attrs = slices.Delete(node.Attrs, i, i+1)
	}
}

var reference = regexp.MustCompile(`&[#\w]+;`)

// habitsOf tells how some source spells the characters that have several spellings.
func habitsOf(source string) map[rune]string {
	habits := map[rune]string{}
	if strings.Contains(source, ">") && !strings.Contains(source, "<![CDATA[") {
		habits['>'] = ">"
	}
	spellings := reference.FindAllString(source, -1)
	slices.Sort(spellings)
	for _, spelling := range slices.Compact(spellings) {
		var decoded string
		// A reference to a control character does not decode, and has only one spelling in practice.
		if xml.Unmarshal([]byte("<a>"+spelling+"</a>"), &decoded) == nil {
			r, _ := utf8.DecodeRuneInString(decoded)
			habits[r] = spelling
		}
	}
	return habits
}

// SetText replaces the content of an element that has no children. With blank
// text the element closes itself, as Studio writes it.
func (d *Draft) SetText(original *Node, text string) {
	node := d.edit(original)
	if node.Text == text {
		return
	}
	node.Text = text
	if text == "" {
		node.head, node.tail = strings.TrimSuffix(node.head, ">")+" />", ""
		return
	}
	node.open()
	end := strings.LastIndex(node.tail, "</")
	habits := habitsOf(node.tail[:end])
	if strings.Contains(text, "]]>") {
		delete(habits, '>')
	}
	node.tail = escapeText(text, d.tree.newline, habits) + node.tail[end:]
}

// open gives an end tag to an element that closes itself.
func (n *Node) open() {
	if n.tail != "" {
		return
	}
	name := n.head[n.tagStart()+1:]
	name = name[:strings.IndexAny(name, "/ \t\r\n")]
	n.head = strings.TrimRight(strings.TrimSuffix(n.head, "/>"), " \t\r\n") + ">"
	n.tail = "</" + name + ">"
}

// margin is the line break and indentation before the start tag, or "".
func (n *Node) margin() string {
	lead := n.head[:n.tagStart()]
	space := lead[len(strings.TrimRight(lead, " \t\r\n")):]
	i := strings.LastIndexAny(space, "\r\n")
	if i < 0 {
		return ""
	}
	if strings.HasSuffix(space[:i+1], "\r\n") {
		i--
	}
	return space[i:]
}

// Insert adds a built node to parent, after one of its children or, if that is nil,
// first. It takes the indentation of its neighbour, and is returned for use as the next after.
func (d *Draft) Insert(parent, after, built *Node) *Node {
	node := d.edit(parent)
	at := slices.Index(node.Children, after) + 1
	var layout style
	var margin string
	if len(node.Children) > 0 {
		neighbour := node.Children[max(at-1, 0)]
		margin, layout = neighbour.margin(), d.styleWithin(neighbour, node)
	} else {
		margin, layout = d.openForChildren(node)
	}
	child := layout.spell(built, margin, margin)
	node.Children = slices.Insert(node.Children, at, child)
	return child
}

// styleWithin reads the indentation from a node's first child, or else from the step between it and its parent.
func (d *Draft) styleWithin(node, parent *Node) style {
	outer, inner := parent.margin(), node.margin()
	if len(node.Children) > 0 {
		outer, inner = inner, node.Children[0].margin()
	}
	indent := strings.TrimPrefix(strings.TrimLeft(inner, "\r\n"), strings.TrimLeft(outer, "\r\n"))
	return style{newline: d.tree.newline, indent: indent, compact: inner == "" || node.margin() == ""}
}

// openForChildren prepares an element that has no children, and returns the margin and style of its first.
func (d *Draft) openForChildren(node *Node) (string, style) {
	node.open()
	margin := node.margin()
	node.Text, node.tail = "", margin+node.tail[strings.LastIndex(node.tail, "</"):]
	layout := style{newline: d.tree.newline, indent: studio.indent, compact: margin == ""}
	if layout.compact {
		return "", layout
	}
	return margin + layout.indent, layout
}

// Remove takes a child out of parent, with the white space before it. A comment before it stays.
func (d *Draft) Remove(parent, child *Node) {
	node := d.edit(parent)
	i := slices.Index(node.Children, child)
	if i < 0 {
		return
	}
	node.Children = slices.Delete(node.Children, i, i+1)
	kept := strings.TrimRight(child.head[:child.tagStart()], " \t\r\n")
	switch {
	case kept == "":
	case i < len(node.Children):
		next := d.edit(node.Children[i])
		next.head = kept + next.head
	default:
		node.tail = kept + node.tail
	}
}
