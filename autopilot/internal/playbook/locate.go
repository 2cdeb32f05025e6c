package playbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// doubt is how long a page gets to clear up a match that may only be passing:
// two candidates, or one that an earlier step knew by another selector.
const doubt = 1500 * time.Millisecond

// recordPatience is how long a page that loads nothing gets to show a record.
const recordPatience = 5 * time.Second

// counter is the changing part of a name such as "Inbox (3)" or "Select all 269 invoices".
// A number after a noun, as in "Order 12 details", is no count.
var counter = regexp.MustCompile(`\(\d+\)|(?i:(?:^|\b(?:all|alle|tous|toutes|les|todos|todas|los|las|tutti|the|these|select|show|view|load|add|remove|delete|export|import|download|send|apply|approve) )` +
	`\d[\d.,]* \pL)`)

// withoutCounts is a name as a pattern that any other counts match too.
func withoutCounts(name string) string {
	return piecesOf(name).replace(func(text string) (found spans) {
		for _, m := range counter.FindAllStringIndex(text, -1) {
			digits := countDigits.FindStringIndex(text[m[0]:m[1]])
			found = append(found, span{m[0] + digits[0], m[0] + digits[1]})
		}
		return found
	}, "*").String()
}

var countDigits = regexp.MustCompile(`\d[\d.,]*`)

// cellTests are the conditions that a locator puts on its element's record.
func (l Locator) cellTests() []page.CellTest {
	tests := slices.Clone(l.wholeValues)
	for _, cell := range l.Record {
		test := cellTest(cell.Column, cell.Text)
		test.AnyCase = cell.AnyCase
		tests = append(tests, test)
	}
	return tests
}

// recordText is the values that a locator's record must show.
func (l Locator) recordText() string {
	var texts []string
	for _, cell := range l.Record {
		texts = append(texts, plainPattern(cell.Text))
	}
	return strings.Join(texts, " | ")
}

func (l Locator) group() string { return cmp.Or(l.Within, l.WithinWords) }

// inGroup narrows a target to the rows and items that have every word of the
// locator's group, for a page with more twins than one look can list.
func (l Locator) inGroup(target string) string {
	rows := ":is(tr, li, article, fieldset, [role=row], [role=listitem])"
	for word := range strings.FieldsSeq(strings.TrimSuffix(l.group(), "…")) {
		rows += `:has-text("` + selectorEscapes.Replace(word) + `")`
	}
	return rows + " >> " + target
}

func (l Locator) String() string {
	text := l.selector()
	if l.Role != "" {
		text = fmt.Sprintf("%s %q", l.Role, cmp.Or(l.Name, l.NameLike))
	}
	if group := cmp.Or(l.recordText(), l.group()); group != "" {
		text += fmt.Sprintf(" within %q", group)
	}
	if l.Under != "" {
		text += fmt.Sprintf(" under %q", l.Under)
	}
	return text
}

// on acts on a step's element, and looks again if the page redraws it first.
func (r *replay) on(ctx context.Context, s Step, act func(target string) (*page.Element, error)) error {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		r.repair = ""
		target, err := r.locate(ctx, s.Locator)
		if err != nil {
			return err
		}
		if err := r.announce(ctx); err != nil {
			return err
		}
		e, err := act(target)
		hasPressed := r.page.Observation() != nil && len(r.page.Observation().Effect().Sends) > 0
		if err == nil && e != nil {
			r.noteRecord(s.Locator, e)
		}
		if !errors.Is(err, page.ErrStale) || attempt == attempts || hasPressed {
			return err
		}
	}
}

// noteRecord names in the report the record that a step acted on, unless the step before did.
func (r *replay) noteRecord(l Locator, e *page.Element) {
	record := l.recordText()
	if record == "" && e.InRow && e.Within != e.Name && (e.Twins > 1 || l.group() != "") {
		record = e.Within
	}
	suffix := fmt.Sprintf(" acted on %q", record)
	if n := len(r.report.Records); record != "" && (n == 0 || !strings.HasSuffix(r.report.Records[n-1], suffix)) {
		r.report.Records = append(r.report.Records, "step "+r.at.String()+suffix)
	}
}

// locate waits for the one element that a locator means, and returns a target
// for it. A selector is trusted only if its element has the locator's role and
// name, since on a page that renumbers its ids it may now be another field.
func (r *replay) locate(ctx context.Context, l Locator) (string, error) {
	if l.Role == "" && l.Record == nil {
		return l.selector(), nil
	}
	start := time.Now()
	lastLoad := start
	for {
		found, err := r.look(ctx, l)
		if err != nil {
			return "", err
		}
		waited := time.Since(start)
		patient := waited < min(doubt, r.patience)
		if r.page.Loading() {
			lastLoad = time.Now()
		}
		isAbsent := l.cellTests() != nil && r.current.Seconds == "" && time.Since(lastLoad) >= recordPatience
		switch {
		case found.bySelector != nil:
			return r.use(found.bySelector, l), nil
		case len(found.byName) == 1 && (!patient || !r.usedOtherwise(found.byName[0], l)):
			r.noteRepair(l, found)
			return r.use(found.byName[0], l), nil
		case len(found.byName) > 1 && !patient:
			return "", ambiguous(l, found.byName)
		case len(found.byName) > 0 || patient && waited < r.patience:
		case !r.current.IfLoggedOut && (r.canLogIn() || waited >= r.patience) && r.page.AsksForLogin(ctx):
			return "", fmt.Errorf("%w, and shows no %s", errLoggedOut, l)
		case waited >= r.patience || isAbsent:
			return "", fmt.Errorf("no %s appeared within %s%s", l, min(r.patience, waited.Truncate(100*time.Millisecond)), found.instead(l))
		}
		if err := sleep(ctx, pollAfter(waited)); err != nil {
			return "", fmt.Errorf("waiting for one %s%s: %w", l, found.instead(l), err)
		}
	}
}

// awaitElement waits for any element that fits a locator, or for none. An element
// that an earlier step used is gone even if its like has taken its place.
func (r *replay) awaitElement(ctx context.Context, l Locator, gone bool) error {
	failure := fmt.Sprintf("no %s appeared", l)
	if gone {
		failure = fmt.Sprintf("%s did not go", l)
		for _, used := range slices.Backward(r.used) {
			if reflect.DeepEqual(used.Locator, l) {
				return r.page.Wait(ctx, page.Condition{Target: used.ref, Gone: true, Timeout: r.patience})
			}
		}
	}
	var lookErr error
	err := r.until(ctx, failure, func() bool {
		var found sighting
		found, lookErr = r.look(ctx, l)
		return lookErr != nil || gone == (found.bySelector == nil && len(found.byName) == 0)
	})
	return errors.Join(err, lookErr)
}

// sighting is what one look at the page found for a locator.
type sighting struct {
	// bySelector is the selector's only element that fits the rest of the locator.
	bySelector *page.Element
	// selected is all that the selector matches, fitting or not.
	selected []*page.Element
	byName   []*page.Element
}

func (r *replay) look(ctx context.Context, l Locator) (found sighting, err error) {
	tests := l.cellTests()
	// Most steps find their element where it was recorded, and need no search of the frames.
	if l.selector() != "" && l.Frame == "" {
		if found.selected, err = r.page.FindAtTop(ctx, l.selector(), tests); err != nil {
			return found, err
		}
		if fitting := r.fitting(l, found.selected); len(fitting) == 1 && fitting[0].Visible && !r.isPosition(l, fitting[0]) {
			found.bySelector = fitting[0]
			return found, nil
		}
	}
	if l.selector() != "" {
		if found.selected, err = r.page.FindInRecord(ctx, l.selector(), tests); err != nil {
			return found, err
		}
		// As with the tools, a selector means the top document before any frame.
		fitting := prefer(r.fitting(l, found.selected), inTopDocument)
		if len(fitting) == 1 && !r.isPosition(l, fitting[0]) {
			found.bySelector = fitting[0]
			return found, nil
		}
		if l.Role == "" {
			found.byName = fitting
			return found, nil
		}
	}
	byRole := page.ByRole(l.Role, l.Name)
	if l.NameLike != "" {
		byRole = "role=" + l.Role
	}
	named, err := r.page.FindInRecord(ctx, byRole, tests)
	if len(named) >= page.MaxFound && l.group() != "" {
		named, err = r.page.FindInRecord(ctx, l.inGroup(byRole), tests)
	}
	found.byName = r.fitting(l, named)
	if err == nil && len(named) == 0 {
		found.byName, err = r.recounted(ctx, l, found.selected)
	}
	return found, err
}

// isPosition spots a selector such as #pay-0 that alone would choose among the like
// elements of different rows, in a run whose variables may have changed those rows.
func (r *replay) isPosition(l Locator, e *page.Element) bool {
	namesNoRecord := l.Role != "" && l.group() == "" && l.Under == "" && l.Record == nil
	isLiteral := hasDigit.MatchString(l.selector()) && !hasPlaceholder(r.current.selector())
	return namesNoRecord && isLiteral && len(r.values()) > 0 && e.InRow && e.Twins > 1 && e.Within != "" && !r.current.is(setsField)
}

// recounted finds the element whose name differs from the locator's only in a count,
// once none has the old name. A name that comes from a variable has no count.
func (r *replay) recounted(ctx context.Context, l Locator, selected []*page.Element) (found []*page.Element, err error) {
	if !counter.MatchString(l.Name) || hasPlaceholder(r.current.Name) {
		return nil, nil
	}
	l.Name, l.NameLike = "", withoutCounts(l.Name)
	if found = r.fitting(l, selected); len(found) == 1 {
		return found, nil
	}
	all, err := r.page.FindInRecord(ctx, page.ByRoleWith(l.Role, cellTest("", l.NameLike).Hint), l.cellTests())
	return slices.DeleteFunc(r.fitting(l, all), func(e *page.Element) bool { return e.InRow && l.cellTests() == nil }), err
}

func (l Locator) isNamed(e *page.Element) bool {
	if l.NameLike != "" {
		return matchesPattern(l.NameLike, e.Name)
	}
	name := squeeze(l.Name)
	return strings.EqualFold(squeeze(e.Name), name) || strings.EqualFold(squeeze(e.PlainName), name)
}

// fitting keeps the elements that have a locator's role, name, group, heading and frame.
func (r *replay) fitting(l Locator, elements []*page.Element) []*page.Element {
	// File inputs, and the controls that a page draws its own face for, work unseen.
	mayBeHidden := r.current.is(takesHidden) || slices.Contains([]string{"checkbox", "radio", "switch", "combobox", "listbox"}, l.Role)
	fitting := slices.DeleteFunc(slices.Clone(elements), func(e *page.Element) bool {
		// A value that is a whole cell may lie past the end of a group's shortened text.
		isCut := l.wholeValues != nil && strings.HasSuffix(e.Within, "…")
		return l.Role != "" && (e.Role != l.Role || !l.isNamed(e)) ||
			l.Within != "" && e.Within != l.Within ||
			l.WithinWords != "" && !isCut && len(wordSpans(e.Within, l.WithinWords)) == 0 ||
			l.Under != "" && e.Under != l.Under ||
			l.Frame != "" && inTopDocument(e) ||
			!e.Visible && !mayBeHidden
	})
	fitting = prefer(fitting, func(e *page.Element) bool { return e.Visible })
	if l.Frame != "" {
		fitting = prefer(fitting, func(e *page.Element) bool { return withoutQuery(e.Frame.URL) == l.Frame })
	}
	return fitting
}

func inTopDocument(e *page.Element) bool { return e.Frame.Parent == nil }

// prefer keeps the elements that are better, if any are.
func prefer(elements []*page.Element, better func(*page.Element) bool) []*page.Element {
	if !slices.ContainsFunc(elements, better) {
		return elements
	}
	return slices.DeleteFunc(elements, func(e *page.Element) bool { return !better(e) })
}

func withoutQuery(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		return address[:end]
	}
	return address
}

// usedElement is an element, and the locator that a step found it by.
type usedElement struct {
	Locator
	ref string
}

func (r *replay) use(e *page.Element, l Locator) string {
	r.used = append(r.used, usedElement{l, e.Ref})
	return e.Ref
}

// usedOtherwise spots the Next button of a wizard's last page, still standing
// where the step wants that of the next.
func (r *replay) usedOtherwise(e *page.Element, l Locator) bool {
	return slices.ContainsFunc(r.used, func(used usedElement) bool { return used.ref == e.Ref && used.selector() != l.selector() })
}

func (r *replay) noteRepair(l Locator, found sighting) {
	if now := found.byName[0].Name; l.Name != "" && l.selector() == "" && !l.isNamed(found.byName[0]) {
		r.repair = fmt.Sprintf("%s is now called %q", l, now)
	}
	if l.selector() == "" || l.Role == "" || l.Record != nil {
		return
	}
	cause := "matches nothing"
	if len(found.selected) > 0 {
		cause = "now matches " + describe(found.selected[0])
	}
	r.repair = strings.TrimPrefix(fmt.Sprintf("%s; %s %s, so %s was found by role and name", r.repair, l.selector(), cause, l), "; ")
}

func (s sighting) instead(l Locator) string {
	if len(l.Record) > 0 {
		cell := l.Record[0]
		return fmt.Sprintf(" (it needs a record with %q as the whole of %s)", plainPattern(cell.Text), cmp.Or(cell.Column, "a cell"))
	}
	if len(l.wholeValues) > 0 {
		return " (a variable's value in within_words must be a whole cell)"
	}
	if len(s.selected) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s now matches %s; if that is the same element, edit the step)", l.selector(), describe(s.selected[0]))
}

func ambiguous(l Locator, candidates []*page.Element) error {
	const shown = 5
	var list []string
	for _, e := range candidates[:min(shown, len(candidates))] {
		list = append(list, cmp.Or(e.Within, e.Selector))
	}
	return fmt.Errorf("%s is ambiguous: %d candidates match (%s), and a replay does not choose; give the step a target, within or under that tells them apart",
		l, len(candidates), strings.Join(list, "; "))
}

func describe(e *page.Element) string {
	l := Locator{Target: e.Selector, Role: e.Role, Name: e.Name, Within: e.Within}
	if e.NeedsHeading {
		l.Under = e.Under
	}
	return l.String()
}
