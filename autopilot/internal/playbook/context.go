package playbook

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// cellInAnotherCase finds the cell of a row that is a value that was searched for, letter case aside.
func (b binder) cellInAnotherCase(e *page.Element) (cells []Cell, level int) {
	for _, name := range b.vars.longestFirst() {
		value := squeeze(b.vars[name])
		at := slices.IndexFunc(e.Record.Cells, func(cell page.Cell) bool { return cell.Text != value && strings.EqualFold(cell.Text, value) })
		if at >= 0 && b.earlier[name] && !HoldsSecret(name) && !slices.Contains(b.chosen, b.vars[name]) {
			cell := e.Record.Cells[at]
			return []Cell{{Column: cell.Column, Text: "{{" + name + "}}", AnyCase: true}}, cell.Level
		}
	}
	return nil, 0
}

// untied names the variables that may pick a record, and that no step so far finds its element by.
func (b binder) untied(steps []Step) []string {
	return slices.DeleteFunc(b.vars.longestFirst(), func(name string) bool {
		value := squeeze(b.vars[name])
		isTied := slices.ContainsFunc(steps, func(s Step) bool {
			inRecord := slices.ContainsFunc(s.Record, func(cell Cell) bool { return strings.Contains(cell.Text, "{{"+name+"}}") })
			return inRecord || len(wordSpans(s.Name, value)) > 0 || len(wordSpans(s.Under, value)) > 0
		})
		mayBeRespelled := numberOrDate.MatchString(value) && strings.ContainsAny(value, ".,/-")
		return isTied || b.later[name] && !b.earlier[name] || HoldsSecret(name) || mayBeRespelled || utf8.RuneCountInString(value) < distinctLength
	})
}

// bindContext ties a locator to a value that its element's own record does not show, but the
// page around it does. It reports whether that is more than the echo of a search.
func (b binder) bindContext(l *Locator, e *page.Element, names []string, sends bool) bool {
	for _, name := range names {
		value := squeeze(b.vars[name])
		// A search for a part of a value is meant to find many rows.
		if at := slices.IndexFunc(e.Record.EveryRow, func(cell page.Cell) bool { return strings.EqualFold(cell.Text, value) }); at >= 0 {
			cell := e.Record.EveryRow[at]
			l.Record = append(l.Record, Cell{Column: cell.Column, Text: "{{" + name + "}}", AnyCase: cell.Text != value})
			return true
		}
		if slices.Contains(b.chosen, b.vars[name]) || !sends && !e.Record.Repeated && !e.InRow {
			continue
		}
		for i, cell := range e.Record.Context {
			isNearest := slices.IndexFunc(e.Record.Context, func(other page.Cell) bool { return other.Column == cell.Column }) == i
			if !isNearest || len(wordSpans(cell.Text, value)) == 0 || cell.Echo && cell.Text != value {
				continue
			}
			l.Record = append(l.Record, Cell{Column: cell.Column, Text: b.cellPattern(cell.Text, name)})
			if l.Name != "" && hasDigit.MatchString(l.Target) {
				l.Target = ""
			}
			return !cell.Echo
		}
	}
	return false
}
