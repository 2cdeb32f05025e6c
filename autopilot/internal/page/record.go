package page

import (
	"context"
	"strings"
)

// Record is what the page shows around an element: its row, card or form.
type Record struct {
	// Cells are the nearest first.
	Cells []Cell
	// Repeated means that it is a row or a card of a list.
	Repeated bool
	// Path is a selector for the element, and then for each element around it.
	Path []string
	// Context is what lies beyond the record, such as the heading of its section.
	Context []Cell
	// EveryRow is for the box that ticks a whole table: the cells in which all its rows agree.
	EveryRow []Cell
}

// Cell is one value of a [Record].
type Cell struct {
	// Column is a table's header, a field's label, or else the cell's place in its card.
	Column, Text string
	// Level counts the steps outward from the element to where the cell is. In a
	// table's row it is 0 for a whole cell, and 1 for a part of one.
	Level int
	// Echo means that a field near it has been edited, so it may only repeat that.
	Echo bool
}

// CellTest is a condition on the record around an element.
type CellTest struct {
	// Column is empty for a test that any cell may pass.
	Column string `json:"column"`
	// Pattern is a regular expression that means the same in Go and JavaScript.
	Pattern string `json:"pattern"`
	// Hint is a word that every text that passes holds.
	Hint    string `json:"hint"`
	AnyCase bool   `json:"anyCase"`
}

// FindInRecord is [Page.Find] for the elements whose record passes every test.
func (p *Page) FindInRecord(ctx context.Context, target string, tests []CellTest) ([]*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (found []*Element, err error) {
		err = p.onTop(ctx, t, func(top *Frame) error {
			found = nil
			return top.walk(ctx, true, func(f *Frame) error {
				more, err := f.find(ctx, target, tests)
				found = append(found, more...)
				return err
			})
		})
		return found, err
	})
}

// FindAtTop is [Page.FindInRecord] in the top document alone, and in the shadow roots
// that are known. It takes one exchange with the browser, and leaves the frame's URL unread.
func (p *Page) FindAtTop(ctx context.Context, target string, tests []CellTest) ([]*Element, error) {
	spelled, _ := canonical(target)
	return ask(ctx, p, func(ctx context.Context, t *tab) (found []*Element, err error) {
		err = p.onTop(ctx, t, func(top *Frame) error {
			err := top.call(ctx, "find", &found, spelled, MaxFound, tests)
			top.own(found...)
			return err
		})
		return found, badTarget(target, err)
	})
}

// RecordLabel is the first values of the row or card that the element is in, apart
// from its own name. It is empty for any other element.
func (e *Element) RecordLabel() string {
	const shown = 3
	if !e.Record.Repeated {
		return ""
	}
	var texts []string
	for _, cell := range e.Record.Cells {
		isNew := !strings.Contains(strings.Join(texts, " "), cell.Text)
		if len(texts) < shown && isNew && cell.Text != e.Name {
			texts = append(texts, cell.Text)
		}
	}
	return e.Frame.page.shorten(strings.Join(texts, " | "), 80)
}
