package xmltree

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/rpa-mcp.git/shared/phrase"
)

// SyntaxError is a file that is not well-formed XML.
type SyntaxError struct {
	// Line and Column count from 1.
	Line, Column int
	Cause        string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// treeReader builds nodes from the tokens of one source.
type treeReader struct {
	source  string
	decoder *xml.Decoder
	masked  bool
	nodes   int
	// line is the line of the source at the offset counted.
	line, counted int

	root *Node
	open []openNode
	// taken is how much of the source belongs to nodes already.
	taken int
	// text is the character data since the last tag.
	text []byte
	// children holds those of all open nodes, each one's after its parent's.
	children []*Node

	nodeSlab  slab[Node]
	attrSlab  slab[Attr]
	childSlab slab[*Node]
}

// slab hands out small slices from large ones, which spares the collector
// millions of objects in a large release.
type slab[T any] []T

func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if len(*s) < n {
		*s = make([]T, max(n, 256))
	}
	taken := (*s)[:n:n]
	*s = (*s)[n:]
	return taken
}

type openNode struct {
	*Node
	name       xml.Name
	firstChild int
}

// readTree returns the root element and the source that follows it.
func readTree(ctx context.Context, source string) (root *Node, rest string, err error) {
	masked, standIns := maskControls(source)
	r := treeReader{source: source, decoder: xml.NewDecoder(strings.NewReader(masked)), masked: len(standIns) > 0, line: 1}
	r.decoder.Entity = standIns
	// The source is UTF-8 by now, whatever its declaration says.
	r.decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	const tokensBetweenChecks = 4096
	for tokens := 0; ; tokens++ {
		if tokens%tokensBetweenChecks == 0 && ctx.Err() != nil {
			return nil, "", ctx.Err()
		}
		from := int(r.decoder.InputOffset())
		token, err := r.decoder.RawToken()
		if err != nil {
			if err := r.finish(err); err != nil {
				return nil, "", err
			}
			return r.root, source[r.taken:], nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = r.start(token, r.lineAt(from))
		case xml.EndElement:
			err = r.end(token)
		case xml.CharData:
			err = r.characters(token, source[from:])
		case xml.Directive:
			err = errors.New("the file has a DOCTYPE or entity declaration, which no export has and which is never expanded")
		}
		if err != nil {
			return nil, "", r.errorAt(from, err.Error())
		}
	}
}

func (r *treeReader) start(token xml.StartElement, line int) error {
	r.nodes++
	switch {
	case len(r.open) == MaxDepth:
		return fmt.Errorf("elements nest more than %d deep", MaxDepth)
	case r.nodes > MaxElements:
		return fmt.Errorf("the file has more than %d elements", MaxElements)
	case len(r.open) == 0 && r.root != nil:
		return fmt.Errorf("<%s> follows the end of the export", token.Name.Local)
	}
	node := &r.nodeSlab.take(1)[0]
	*node = Node{Name: token.Name.Local, Attrs: r.attrSlab.take(len(token.Attr)), Line: line, head: r.take()}
	for i, attr := range token.Attr {
		node.Attrs[i] = Attr{Name: qualified(attr.Name), Value: r.unmask(attr.Value)}
	}
	if r.root == nil {
		r.root = node
	}
	r.children = append(r.children, node)
	r.open = append(r.open, openNode{Node: node, name: token.Name, firstChild: len(r.children)})
	return nil
}

func (r *treeReader) end(token xml.EndElement) error {
	if len(r.open) == 0 {
		return fmt.Errorf("</%s> closes nothing", qualified(token.Name))
	}
	node := r.open[len(r.open)-1]
	if node.name != token.Name {
		return fmt.Errorf("<%s> of line %d is closed by </%s>", qualified(node.name), node.Line, qualified(token.Name))
	}
	node.Children = r.childSlab.take(len(r.children) - node.firstChild)
	copy(node.Children, r.children[node.firstChild:])
	r.children = r.children[:node.firstChild]
	if len(node.Children) == 0 {
		node.Text = r.unmask(string(r.text))
	}
	node.tail = r.take()
	r.open = r.open[:len(r.open)-1]
	return nil
}

func (r *treeReader) characters(token xml.CharData, raw string) error {
	if len(r.open) == 0 && strings.TrimSpace(string(token)) != "" {
		if r.root == nil {
			return errors.New("the file is not XML: it starts with text, not with an element")
		}
		return errors.New("text follows the end of the export")
	}
	if r.masked && strings.HasPrefix(raw, "<![CDATA[") {
		// References mean nothing here, so their masks are undone as text.
		token = []byte(maskedReference.ReplaceAllString(string(token), "&#$1"))
	}
	r.text = append(r.text, token...)
	return nil
}

// take returns the source that has been read since the last tag.
func (r *treeReader) take() string {
	from := r.taken
	r.taken = int(r.decoder.InputOffset())
	r.text = r.text[:0]
	return r.source[from:r.taken]
}

// finish explains why the decoder stopped, or returns nil after a whole document.
func (r *treeReader) finish(err error) error {
	offset := int(r.decoder.InputOffset())
	cause := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		cause = syntax.Msg
	}
	ended := errors.Is(err, io.EOF)
	switch {
	case ended && r.root == nil:
		cause = "the file is empty: it holds no element"
	case ended && len(r.open) == 0:
		return nil
	case len(r.open) > 0 && (ended || offset == len(r.source)):
		node := r.open[len(r.open)-1]
		cause = fmt.Sprintf("the file is truncated: it ends inside <%s> of line %d", qualified(node.name), node.Line)
	case offset == len(r.source) && strings.HasPrefix(cause, "unexpected EOF"):
		cause = "the file is truncated: it ends inside a tag"
	case r.root == nil && !strings.HasPrefix(strings.TrimSpace(r.source), "<"):
		offset, cause = 0, "the file is not XML: it does not start with an element"
	case cause == "invalid UTF-8":
		cause = "the text is not UTF-8, as exports are; export the file again or save it as UTF-8"
	}
	return r.errorAt(offset, cause)
}

func (r *treeReader) errorAt(offset int, cause string) error {
	before := r.source[:offset]
	line := before[strings.LastIndexAny(before, "\r\n")+1:]
	return &SyntaxError{Line: lineBreaks(before) + 1, Column: utf8.RuneCountInString(line) + 1, Cause: phrase.Line(cause, 300)}
}

// lineAt returns the line of a start tag. Offsets must not decrease from call to call.
func (r *treeReader) lineAt(offset int) int {
	r.line += lineBreaks(r.source[r.counted:offset])
	r.counted = offset
	return r.line
}

// lineBreaks counts CRLF, LF and a lone CR as one break each, as XML does.
func lineBreaks(text string) int {
	count := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		count += returns - strings.Count(text, "\r\n")
	}
	return count
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// Studio writes references to control characters, such as &#x1F;, which XML 1.0
// forbids and encoding/xml rejects. Each is read as an entity of the same length,
// &_x1F;, that stands for one of Unicode's 32 noncharacters.
const firstStandIn = '\uFDD0'

var (
	controlReference = regexp.MustCompile(`&#(x0*1?[0-9A-Fa-f]|0*(?:[12]?[0-9]|3[01]));`)
	maskedReference  = regexp.MustCompile(`&_(x?[0-9A-Fa-f]+;)`)
)

// maskControls returns the source with such references replaced, and the entities that replace them.
func maskControls(source string) (string, map[string]string) {
	standIns := map[string]string{}
	var masked []byte
	for _, match := range controlReference.FindAllStringSubmatchIndex(source, -1) {
		number := source[match[2]:match[3]]
		digits, base := number, 10
		if hex, ok := strings.CutPrefix(number, "x"); ok {
			digits, base = hex, 16
		}
		code, _ := strconv.ParseInt(digits, base, 32) // The pattern admits only 0 to 31.
		if code == '\t' || code == '\n' || code == '\r' {
			continue
		}
		if masked == nil {
			masked = []byte(source)
		}
		masked[match[0]+1] = '_'
		standIns["_"+number] = string(firstStandIn + rune(code))
	}
	if masked == nil {
		return source, nil
	}
	return string(masked), standIns
}

func (r *treeReader) unmask(text string) string {
	if !r.masked {
		return text
	}
	return strings.Map(func(c rune) rune {
		if c >= firstStandIn && c < firstStandIn+' ' {
			return c - firstStandIn
		}
		return c
	}, text)
}
