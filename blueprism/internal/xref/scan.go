package xref

import (
	"iter"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Span is a part of an expression, from Start up to End.
type Span struct {
	// Text is a name without its brackets, or a text literal's value.
	Text       string
	Start, End int
	// Literal tells a text literal, whose span has its quotes, from a name, whose span has no brackets.
	Literal bool
}

// Spans yields the bracketed names and the text literals of an expression, even a malformed one.
func Spans(source string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for at := 0; ; {
			next := strings.IndexAny(source[at:], `["`)
			if next < 0 {
				return
			}
			span, closed := spanAt(source, at+next)
			if !closed || !yield(span) {
				return
			}
			at = span.End
		}
	}
}

func spanAt(source string, start int) (span Span, closed bool) {
	if source[start] == '[' {
		name, _, closed := strings.Cut(source[start+1:], "]")
		return Span{Text: name, Start: start + 1, End: start + 1 + len(name)}, closed
	}
	for end := start + 1; end < len(source); end++ {
		switch {
		case source[end] != '"':
		case strings.HasPrefix(source[end:], `""`):
			end++
		default:
			return Span{Text: strings.ReplaceAll(source[start+1:end], `""`, `"`), Start: start, End: end + 1, Literal: true}, true
		}
	}
	return Span{}, false
}

// ItemNames yields the spans of a slot's value that name a data item or Collection.Field.
// That includes the text literal by which a Collections action names its collection,
// whose span is marked Literal and here leaves out the quotes.
func ItemNames(stage *model.Stage, slot model.Slot) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		if slot.NamesItem {
			if slot.Value != "" {
				yield(Span{Text: slot.Value, End: len(slot.Value)})
			}
			return
		}
		takesName := slot.Role == model.RoleInput && strings.EqualFold(stage.Object, catalog.Collections)
		for span := range Spans(slot.Value) {
			if span.Literal {
				if !takesName || span.End-span.Start != len(strings.TrimSpace(slot.Value)) {
					continue
				}
				span.Start, span.End = span.Start+1, span.End-1
			}
			if !yield(span) {
				return
			}
		}
	}
}

// Item finds the data item that a name on a page means, or returns nil. Unlike
// [model.Page.Resolve], it falls back on an item whose name differs only in
// letter case or outer spaces.
func Item(page *model.Page, name string) *model.Stage {
	if item, _ := page.Resolve(name); item != nil {
		return item
	}
	head, _, _ := strings.Cut(name, ".")
	return page.ItemLike(head)
}
