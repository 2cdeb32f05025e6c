package playbook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

var (
	hasDigit   = regexp.MustCompile(`\d`)
	digitWords = regexp.MustCompile(`[\p{Lu}\p{Ll}\d_-]*\d[\p{Lu}\p{Ll}\d_-]*`)
	// separator parts the values that one text lists, as in `INV-7 · Acme` or `Delete "INV-7"?`.
	separator = regexp.MustCompile(` [·•|–—/-] |[,;:] | ?[("“„«（「]|[)"”»）」、，：]`)
)

// bindRecords ties each recorded step to the record that its element was in, so that a
// replay acts on the record that the variables name, and never on one that is merely
// in the same place. It warns of a step that it could not tie.
func bindRecords(steps []Step, vars Vars) (warnings []string) {
	for i := range steps {
		step := &steps[i]
		if step.IfLoggedOut {
			continue
		}
		b := binder{vars: vars, earlier: usedIn(steps[:i], vars), later: usedIn(steps[i:], vars), setsField: step.is(setsField | types)}
		b.chosen = chosenOnPage(steps[:i], step.recorded.urlBefore)
		for n, e := range []*page.Element{step.recorded.on, step.recorded.onto} {
			if e == nil || !step.isSet() {
				continue
			}
			l := step.locators()[n]
			isTied := b.bind(l, e)
			if b.bindContext(l, e, b.untied(steps[:i+1]), len(step.recorded.effect.Sends) > 0) || isTied {
				continue
			}
			warnings = append(warnings, fmt.Sprintf("step %d acts in the row %q, which shows no variable's value, so a replay cannot check that it has the right one", i, e.RecordLabel()))
		}
	}
	return warnings
}

// usedIn names the variables whose values some steps enter or open, logins aside.
func usedIn(steps []Step, vars Vars) map[string]bool {
	used := map[string]bool{}
	for _, step := range steps {
		for name, value := range vars {
			isEntered := slices.ContainsFunc(step.inputs(), func(input *string) bool { return len(wordSpans(*input, value)) > 0 })
			isOpened := parameter{name, value}.inURL(step.URL) != step.URL && step.URL != value
			if (isEntered || isOpened) && !step.IfLoggedOut && !step.is(waits) {
				used[name] = true
			}
		}
	}
	return used
}

// chosenOnPage lists the values that steps have put into lists and editors at an address.
// Those draw a value themselves, and have confirmed it, so it names no record there.
func chosenOnPage(steps []Step, address string) (values []string) {
	for _, step := range steps {
		on := step.recorded.on
		isEditor := step.is(types) && on != nil && len(on.Record.Path) > 0 && !strings.HasPrefix(on.Record.Path[0], "input")
		if (step.Action == "select_option" || isEditor) && step.recorded.urlBefore == address {
			values = append(append(values, step.text()), step.Values...)
		}
	}
	return values
}

// binder ties the locators of one step.
type binder struct {
	vars Vars
	// earlier and later name the variables that are entered before the step, and by it or after it.
	earlier, later map[string]bool
	// chosen is the result of [chosenOnPage].
	chosen    []string
	setsField bool
}

// bind returns false for an element in a row that a variable may have picked, but that shows none.
func (b binder) bind(l *Locator, e *page.Element) bool {
	cells, level := b.keyCells(e)
	if len(cells) == 0 {
		cells, level = b.cellInAnotherCase(e)
	}
	if len(cells) > 0 {
		b.tie(l, e, cells, level)
		return true
	}
	if b.holdsValue(l.Within) && b.isStable(l.Target) {
		l.Within = "" // the group only repeats what was typed
	}
	own := slices.IndexFunc(e.Record.Cells, func(cell page.Cell) bool { return cell.Text == e.Name })
	first := slices.IndexFunc(e.Record.Cells, func(cell page.Cell) bool { return utf8.RuneCountInString(cell.Text) >= distinctLength })
	isUntied := e.Record.Repeated && e.InRow && first >= 0 && own != 0 && l.Within == "" && !b.setsField
	switch {
	case !isUntied || b.holdsValue(e.Name):
		return true
	case len(b.earlier) > 0 && e.Twins <= 1:
		if l.Name != "" && hasDigit.MatchString(l.Target) {
			l.Target = ""
		}
		return false
	case l.Role != "" || isPositional(l.Target):
		cell := e.Record.Cells[first]
		b.tie(l, e, []Cell{{Column: cell.Column, Text: escapePattern(cell.Text)}}, cell.Level)
	}
	return true
}

// isStable reports whether a selector names its element, as opposed to numbering it or naming its record.
func (b binder) isStable(selector string) bool {
	return selector != "" && !hasDigit.MatchString(selector) && !b.holdsValue(selector)
}

func isPositional(selector string) bool {
	return strings.Contains(selector, ":nth-") || strings.Contains(selector, "nth=")
}

func (b binder) holdsValue(text string) bool {
	for _, value := range b.vars {
		if len(wordSpans(text, value)) > 0 {
			return true
		}
	}
	return false
}

// keyCells finds the cells around an element that show variables' values, and the
// level of the nearest. A value that is yet to be entered is the record's key only if no other is.
func (b binder) keyCells(e *page.Element) (cells []Cell, level int) {
	var entered []Cell
	level = len(e.Record.Path)
	for _, name := range b.vars.longestFirst() {
		cell, pattern, found := b.cellOf(e, name)
		isBound := func(other Cell) bool { return other.Column == cell.Column }
		switch {
		case !found || slices.ContainsFunc(cells, isBound):
			continue
		case !b.later[name] || b.earlier[name]:
			cells = append(cells, Cell{Column: cell.Column, Text: pattern})
		case e.Record.Repeated && !b.setsField && entered == nil:
			entered = []Cell{{Column: cell.Column, Text: pattern}}
		default:
			continue
		}
		level = min(level, cell.Level)
	}
	if len(cells) == 0 {
		return entered, level
	}
	return cells, level
}

// cellOf finds the nearest cell that is a variable's value, or else one that has it among other words.
func (b binder) cellOf(e *page.Element, name string) (cell page.Cell, pattern string, found bool) {
	value := squeeze(b.vars[name])
	isShort := utf8.RuneCountInString(value) < distinctLength
	// A name or a heading is matched whole anyway. A link may have its like in another column.
	isInDataRow := e.Record.Repeated && e.InRow
	isNamed := e.Role != "" && e.Role != "link" && e.Name == value && !isInDataRow || e.NeedsHeading && e.Under == value
	isOutsideRows := !e.Record.Repeated && (isShort || slices.Contains(b.chosen, b.vars[name]))
	if isNamed || HoldsSecret(name) || isOutsideRows {
		return cell, "", false
	}
	var candidates []page.Cell
	seen := map[string]bool{}
	for _, cell := range e.Record.Cells {
		// A replay reads the nearest cell of a column, and a page may spell an echoed number in its own way.
		mayBeRespelled := cell.Echo && numberOrDate.MatchString(value) && strings.ContainsAny(value, ".,/-")
		if !seen[cell.Column] && !mayBeRespelled {
			candidates = append(candidates, cell)
		}
		seen[cell.Column] = true
	}
	isWhole := func(cell page.Cell) bool { return cell.Text == value }
	isPart := func(cell page.Cell) bool {
		return len(wordSpans(cell.Text, value)) > 0 && (!isShort || !b.later[name] && len(strings.Fields(cell.Text)) <= 2)
	}
	at := slices.IndexFunc(candidates, isWhole)
	part := slices.IndexFunc(candidates, isPart)
	if at < 0 || !e.Record.Repeated && part >= 0 && candidates[part].Level < candidates[at].Level {
		at = part
	}
	if at < 0 {
		return cell, "", false
	}
	return candidates[at], b.cellPattern(candidates[at].Text, name), true
}

// cellPattern keeps the words that touch a variable's value. Whatever lies past a
// separator belongs to the recorded record, and may be anything in another.
func (b binder) cellPattern(text, name string) string {
	at := wordSpans(text, squeeze(b.vars[name]))[0]
	before, after := text[:at.start], text[at.end:]
	var head, tail string
	if marks := separator.FindAllStringIndex(before, -1); marks != nil {
		head, before = "*", before[marks[len(marks)-1][0]:]
	}
	if mark := separator.FindStringIndex(after); mark != nil {
		tail, after = "*", after[:mark[1]]
	}
	around := pieces{{text: before}, {text: "{{" + name + "}}", done: true}, {text: after}}
	return head + around.withVariables(b.vars).String() + tail
}

// tie puts the record in a locator, and takes out what held only for the recorded one.
func (b binder) tie(l *Locator, e *page.Element, cells []Cell, level int) {
	l.Record = cells
	if e.Record.Repeated || b.holdsValue(l.Within) {
		l.Within = ""
	}
	if !e.Record.Repeated && (b.isStable(l.Target) || e.Twins > 1 && !isPositional(l.Target) || l.Name != "") {
		return
	}
	path := e.Record.Path
	if inCell := slices.IndexFunc(path, func(part string) bool { return strings.HasPrefix(part, "td:") || strings.HasPrefix(part, "th:") }); inCell >= 0 {
		level = inCell + 1
	} else if level == 0 && e.InRow {
		level = len(path)
	}
	path = slices.Clone(path[:min(max(level, 1), len(path))])
	slices.Reverse(path)
	l.Target = strings.Join(path, " > ")
	if !b.holdsValue(l.Under) {
		l.Under = ""
	}

	name := piecesOf(l.Name).withVariables(b.vars)
	plain := name.String()
	for _, cell := range e.Record.Cells {
		// A link's own text is a cell too. It is data if it is the only one of its name.
		if cell.Text != l.Name || e.Twins <= 1 && isData(cell.Text) {
			name = name.replaceWords(cell.Text, "*")
		}
	}
	switch like := name.replaceMatches(digitWords, "*").String(); {
	case like == "*":
		l.Role, l.Name = "", ""
	case like != plain:
		l.Name, l.NameLike = "", like
	case l.Name != "" && e.Twins <= 1:
		l.Target = ""
	}
}

// actionWord starts the name of a link that does something, as opposed to one that shows a value.
var actionWord = regexp.MustCompile(`(?i)^(edit|delete|remove|view|open|show|details|change|pay|approve|reject|cancel|close|download|print|select|copy|archive|release|send)\b`)

func isData(text string) bool { return !actionWord.MatchString(text) }
