package playbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// doubt is how long a page gets to clear up a match that may only be passing:
// two candidates, or one that an earlier step knew by another selector.
const doubt = 1500 * time.Millisecond

// counter is the changing part of a name such as "Inbox (3)".
var counter = regexp.MustCompile(`\(\d+\)`)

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
	if l.Role == "" {
		return l.selector()
	}
	text := fmt.Sprintf("%s %q", l.Role, l.Name)
	if group := l.group(); group != "" {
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
		if _, err = act(target); !errors.Is(err, page.ErrStale) || attempt == attempts {
			return err
		}
	}
}

// locate waits for the one element that a locator means, and returns a target
// for it. A selector is trusted only if its element has the locator's role and
// name, since on a page that renumbers its ids it may now be another field.
func (r *replay) locate(ctx context.Context, l Locator) (string, error) {
	if l.Role == "" {
		return l.selector(), nil
	}
	start := time.Now()
	for {
		found, err := r.look(ctx, l)
		if err != nil {
			return "", err
		}
		waited := time.Since(start)
		patient := waited < min(doubt, r.patience)
		switch {
		case found.bySelector != nil:
			return r.use(found.bySelector, l), nil
		case len(found.byName) == 1 && (!patient || !r.usedOtherwise(found.byName[0], l)):
			r.noteRepair(l, found)
			return r.use(found.byName[0], l), nil
		case len(found.byName) > 1 && !patient:
			return "", ambiguous(l, found.byName)
		case len(found.byName) == 0 && waited >= r.patience:
			return "", fmt.Errorf("no %s appeared within %s%s", l, r.patience, found.instead(l))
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
			if used.Locator == l {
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
	if l.selector() != "" {
		if found.selected, err = r.page.Find(ctx, l.selector()); err != nil {
			return found, err
		}
		// As with the tools, a selector means the top document before any frame.
		if fitting := prefer(r.fitting(l, found.selected), inTopDocument); len(fitting) == 1 {
			found.bySelector = fitting[0]
			return found, nil
		}
	}
	byRole := page.ByRole(l.Role, l.Name)
	named, err := r.page.Find(ctx, byRole)
	if len(named) >= page.MaxFound && l.group() != "" {
		named, err = r.page.Find(ctx, l.inGroup(byRole))
	}
	found.byName = r.fitting(l, named)
	if len(named) == 0 && len(found.selected) == 1 {
		// With no element of the old name left, a new count is no new element.
		recounted := l
		recounted.Name = found.selected[0].Name
		if counter.ReplaceAllString(recounted.Name, "()") == counter.ReplaceAllString(l.Name, "()") {
			found.byName = r.fitting(recounted, found.selected)
		}
	}
	return found, err
}

// fitting keeps the elements that have a locator's role, name, group, heading and frame.
func (r *replay) fitting(l Locator, elements []*page.Element) []*page.Element {
	// File inputs, and the controls that a page draws its own face for, work unseen.
	mayBeHidden := r.current.is(takesHidden) || slices.Contains([]string{"checkbox", "radio", "switch", "combobox", "listbox"}, l.Role)
	plain := func(name string) string { return strings.Join(strings.Fields(name), " ") }
	fitting := slices.DeleteFunc(slices.Clone(elements), func(e *page.Element) bool {
		return e.Role != l.Role || !strings.EqualFold(plain(e.Name), plain(l.Name)) ||
			l.Within != "" && e.Within != l.Within ||
			l.WithinWords != "" && len(wordSpans(e.Within, l.WithinWords)) == 0 ||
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
	if l.selector() == "" {
		return
	}
	cause := "matches nothing"
	if len(found.selected) > 0 {
		cause = "now matches " + describe(found.selected[0])
	}
	r.repair = strings.TrimPrefix(fmt.Sprintf("%s; %s %s, so %s was found by role and name", r.repair, l.selector(), cause, l), "; ")
}

func (s sighting) instead(l Locator) string {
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
