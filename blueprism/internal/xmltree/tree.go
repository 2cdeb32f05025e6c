// Package xmltree reads XML into a tree that keeps every byte of the file, and
// writes it back. A [Draft] makes a changed copy, in which only the changed
// attributes, texts and elements differ.
package xmltree

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// The limits on one file.
const (
	MaxElements = 10_000_000
	MaxDepth    = 256
)

const byteOrderMark = "\uFEFF"

// Tree is one file. It never changes, so it is safe for concurrent use.
type Tree struct {
	Root *Node

	// wide is the encoding of a UTF-16 file, and nil for UTF-8.
	wide   encoding.Encoding
	marked bool
	// rest is the source after the root element.
	rest string
	// newline is the file's first line break.
	newline string
	size    int
}

// Parse reads UTF-8, or UTF-16 with a byte order mark. A malformed file's error is a [*SyntaxError].
func Parse(ctx context.Context, data []byte) (*Tree, error) {
	tree := &Tree{}
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		tree.wide = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		tree.wide = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("<\x00")), bytes.HasPrefix(data, []byte("\x00<")):
		return nil, &SyntaxError{Line: 1, Column: 1, Cause: "the text is UTF-16 with no byte order mark; export the file again or save it as UTF-8"}
	}
	var err error
	if tree.wide != nil {
		data, err = tree.wide.NewDecoder().Bytes(data)
		if err != nil {
			return nil, fmt.Errorf("decode UTF-16: %w", err)
		}
	}
	source, marked := strings.CutPrefix(string(data), byteOrderMark)
	tree.marked, tree.newline, tree.size = marked, firstLineBreak(source), len(data)
	tree.Root, tree.rest, err = readTree(ctx, source)
	if err != nil {
		return nil, err
	}
	return tree, nil
}

func firstLineBreak(source string) string {
	i := strings.IndexAny(source, "\r\n")
	if i < 0 || strings.HasPrefix(source[i:], crlf) {
		return crlf
	}
	return source[i : i+1]
}

// Bytes writes the tree in the encoding that it was read in.
func (t *Tree) Bytes() []byte {
	const roomToGrow = 1 << 14
	out := bytes.NewBuffer(make([]byte, 0, t.size+roomToGrow))
	if t.marked {
		out.WriteString(byteOrderMark)
	}
	t.Root.write(out)
	out.WriteString(t.rest)
	if t.wide == nil {
		return out.Bytes()
	}
	wide, _ := t.wide.NewEncoder().Bytes(out.Bytes()) // UTF-16 can spell any text.
	return wide
}

// Encode writes a built tree as Studio does: UTF-8 with a byte order mark, CRLF
// and two spaces of indentation. The prolog may be blank.
func Encode(prolog string, root *Node) []byte {
	out := bytes.NewBufferString(byteOrderMark + prolog)
	studio.spell(root, "", crlf).write(out)
	return out.Bytes()
}
