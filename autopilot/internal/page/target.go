package page

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
)

const (
	// An action waits absentLimit for its element to appear, and blockedLimit for
	// it to become usable. A longer wait is [Page.Wait]'s job.
	absentLimit  = 10 * time.Second
	blockedLimit = 4 * time.Second
	// MaxFound is the most elements that [Page.Find] lists for one frame.
	MaxFound = 200
)

var refPattern = regexp.MustCompile(`^\[?(?:@|ref=|aria-ref=)?(e\d+)\]?$`)

// Element is an element as it was when it was found.
type Element struct {
	// Ref is a target for this element alone, for as long as it is in the page.
	Ref string
	// Role and Name are as a snapshot shows them. Role is empty for plain content.
	Role, Name string
	// PlainName is the name without generated content, as the first release recorded it.
	PlainName string
	// Selector is unique in the element's frame: by test id, id or name if it can
	// be, else by position.
	Selector string
	// Within is the text of the row, list item or labelled group around it.
	Within string
	// Under is the last heading before it. NeedsHeading means that Within does
	// not tell it from a twin, and that this does.
	Under        string
	NeedsHeading bool
	// Twins counts the visible elements of its frame that have its role and name,
	// itself included, up to 10.
	Twins             int
	Visible, Password bool
	// Ticked is set for a checkbox, radio or switch, and for its label.
	Ticked *bool
	// LoginFields is set for the password of a login form, and counts that form's text fields.
	LoginFields int
	// InRow means that it is in a table's row or a list's item.
	InRow bool
	// Record is set for the element of an action, outside a replay.
	Record Record
	Frame  *Frame `json:"-"`
}

// String names the element for a reply, with the record that it is in.
func (e *Element) String() string {
	if record := e.RecordLabel(); record != "" {
		return fmt.Sprintf("%s in %q", e.name(), record)
	}
	return e.name()
}

func (e *Element) name() string {
	if e.Name == "" {
		return fmt.Sprintf("%s [ref=%s]", cmp.Or(e.Role, "element"), e.Ref)
	}
	return fmt.Sprintf("%s %q [ref=%s]", cmp.Or(e.Role, "element"), e.Frame.page.shorten(e.Name, 80), e.Ref)
}

// Eval is [Frame.Eval] with the element as the function's first argument.
func (e *Element) Eval(ctx context.Context, function string, result any, args ...any) error {
	return e.Frame.Eval(ctx, "(ref, ...args) => ("+function+"\n)(autopilot.element(ref), ...args)", result, append([]any{e.Ref}, args...)...)
}

// MarkSecret hides the element's value in snapshots and screenshots. From then
// on, screenshots also hide every field and text that the mask would change.
func (e *Element) MarkSecret(ctx context.Context) error {
	p := e.Frame.page
	p.update(func() { p.concealed = true })
	return e.Frame.Eval(ctx, "autopilot.methods.markSecret", nil, e.Ref)
}

// ByRole returns the target for the elements with a role and a whole name.
func ByRole(role, name string) string {
	quoted, _ := json.Marshal(name) // a string always encodes
	return fmt.Sprintf("role=%s[name=%s]", role, quoted)
}

// ByRoleWith returns the target for the elements with a role whose names hold a word's letters.
func ByRoleWith(role, word string) string {
	letters := strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	return fmt.Sprintf("role=%s[name=/.*%s/i]", role, strings.Join(letters, ".*"))
}

// canonical spells a ref as the script expects it.
func canonical(target string) (_ string, isRef bool) {
	target = strings.TrimSpace(target)
	if ref := refPattern.FindStringSubmatch(target); ref != nil {
		return "ref=" + ref[1], true
	}
	return target, false
}

// Find lists what a target matches now, in every frame, hidden or not, up to 200
// in each frame.
func (p *Page) Find(ctx context.Context, target string) ([]*Element, error) {
	return p.FindInRecord(ctx, target, nil)
}

// Find lists what a target matches now in this frame alone.
func (f *Frame) Find(ctx context.Context, target string) (found []*Element, err error) {
	err = f.page.doOn(ctx, f.session.tab, f.page.options.Timeout, func(ctx context.Context, _ *tab) (err error) {
		found, err = f.find(ctx, target, nil)
		return err
	})
	return found, err
}

func (f *Frame) find(ctx context.Context, target string, tests []CellTest) (found []*Element, err error) {
	spelled, _ := canonical(target)
	if err := f.call(ctx, "find", &found, spelled, MaxFound, tests); err != nil || len(found) == 0 {
		return nil, badTarget(target, err)
	}
	f.own(found...)
	return found, f.identify(ctx)
}

func (f *Frame) own(elements ...*Element) {
	for _, e := range elements {
		if e != nil {
			e.Frame, e.Visible = f, e.Visible && f.Visible
			e.Within, e.Under = f.page.shorten(e.Within, 80), f.page.shorten(e.Under, 80)
		}
	}
}

func badTarget(target string, err error) error {
	if reason, ok := errors.AsType[refusal](err); ok {
		return fmt.Errorf("bad target %.200q: %s; give a ref from snapshot, a CSS selector, or text=WORDS", target, string(reason))
	}
	return err
}

// matches is what a target could mean: the usable elements, if there are any.
type matches struct {
	Count    int
	Usable   bool
	Elements []*Element
}

// locate prefers the top frame, and looks further only when that has nothing usable.
func (p *Page) locate(ctx context.Context, t *tab, target, purpose string) (best matches, err error) {
	spelled, isRef := canonical(target)
	withRecord := !peek(p, func() bool { return p.task.Replay })
	look := func(f *Frame) error {
		if best.Usable && best.Elements[0].Frame.Parent == nil {
			return nil
		}
		var here matches
		if err := f.call(ctx, "locate", &here, spelled, purpose, withRecord); err != nil {
			return badTarget(target, err)
		}
		f.own(here.Elements...)
		here.Usable = here.Usable && (f.Visible || purpose == "attach")
		switch {
		case here.Usable && !best.Usable:
			best = here
		case here.Usable == best.Usable:
			best.Count, best.Elements = best.Count+here.Count, append(best.Elements, here.Elements...)
		}
		return nil
	}
	err = p.onTop(ctx, t, func(top *Frame) error {
		best = matches{}
		if err := look(top); err != nil || best.Usable || isRef && best.Count > 0 {
			return err
		}
		best = matches{}
		return top.walk(ctx, isRef || purpose == "attach", look)
	})
	return best, err
}

// obstacle is a reason why an element cannot be used yet, such as "is disabled".
type obstacle string

func (o obstacle) Error() string { return string(o) }

// withTarget waits for a target to mean one element, and runs use on it until no
// [obstacle] is left.
func (p *Page) withTarget(ctx context.Context, t *tab, target, purpose string, use func(*Element) error) (*Element, error) {
	_, isRef := canonical(target)
	started := time.Now()
	var appeared time.Time
	for {
		found, err := p.locate(ctx, t, target, purpose)
		if err != nil {
			return nil, err
		}
		var failure error
		since, limit := started, absentLimit
		switch {
		case found.Count == 0 && isRef:
			return nil, fmt.Errorf("ref %s is stale: its element is %w, or its row now shows another record; take a new snapshot", target, ErrStale)
		case found.Count == 0:
			failure = fmt.Errorf("no element matches %.200q; take a snapshot, or wait longer with wait_for", target)
		case found.Count > 1 && found.Usable:
			return nil, ambiguous(target, found)
		case !found.Usable && !isRef && purpose != "select":
			failure = fmt.Errorf("%.200q matches only what is not visible, such as %s; open what holds it, or wait with wait_for", target, found.Elements[0])
		case found.Count > 1:
			return nil, ambiguous(target, found)
		default:
			e := found.Elements[0]
			failure = use(e)
			if reason, ok := errors.AsType[refusal](failure); ok {
				return e, fmt.Errorf("cannot use %s: %w", e, reason)
			}
			if _, ok := errors.AsType[obstacle](failure); !ok && !errors.Is(failure, ErrStale) {
				return e, failure
			}
			if appeared.IsZero() {
				appeared = time.Now()
			}
			since, limit = appeared, blockedLimit
			failure = fmt.Errorf("%s %w; nothing was done, so deal with that first", e, failure)
		}
		if time.Since(since) > limit || outOfTime(ctx) {
			return nil, failure
		}
		if err := pause(ctx, started); err != nil {
			return nil, err
		}
	}
}

// outOfTime reports whether another look might not finish, in which case the
// last finding makes a better error than a bare timeout.
func outOfTime(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) < 300*time.Millisecond
}

func ambiguous(target string, found matches) error {
	var list strings.Builder
	for _, e := range found.Elements[:min(5, len(found.Elements))] {
		fmt.Fprintf(&list, "\n  %s", e)
		if e.Within != "" {
			fmt.Fprintf(&list, " in %q", e.Within)
		}
		if e.NeedsHeading {
			fmt.Fprintf(&list, " under %q", e.Under)
		}
	}
	return fmt.Errorf("%.200q is ambiguous: it matches %d elements, so nothing was done; use a ref or a narrower target%s", target, found.Count, &list)
}

// readiness is the script's answer to a request to get an element ready.
type readiness struct {
	X, Y float64
	// Wait is what is in the way, and Cover the element that it speaks of.
	Wait  string
	Cover *sketch
	// LacksValue means that what is in the way is a list without the option that was asked for.
	LacksValue bool
	// Done means that no input is needed, and Editor that only keys can select its text.
	Done, Editor bool
}

// prepare calls one of the script's methods that answer with a [readiness].
func (f *Frame) prepare(ctx context.Context, method string, args ...any) (ready readiness, err error) {
	if err := f.call(ctx, method, &ready, args...); err != nil || ready.Wait == "" {
		return ready, err
	}
	if ready.Cover != nil {
		ready.Wait += " " + f.page.describeSketch(*ready.Cover)
	}
	if ready.LacksValue {
		return ready, lackedValue{obstacle(ready.Wait)}
	}
	return ready, obstacle(ready.Wait)
}

// lackedValue is an [obstacle] that another value would not meet.
type lackedValue struct{ obstacle }

func (l lackedValue) Unwrap() error { return l.obstacle }

// Refused reports whether an action failed because its element would not take what it
// was given, as opposed to not being found or reached.
func Refused(err error) bool {
	_, isRefusal := errors.AsType[refusal](err)
	_, isLacked := errors.AsType[lackedValue](err)
	return isRefusal || isLacked
}

// toWindow turns a point in the frame into one in the window, unless something
// covers the frame there.
func (f *Frame) toWindow(ctx context.Context, at readiness) (_ readiness, err error) {
	for ; f.Parent != nil && err == nil; f = f.Parent {
		at, err = f.Parent.prepare(ctx, "through", f.owner, at.X, at.Y)
	}
	return at, err
}
