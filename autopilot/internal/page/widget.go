package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// widget is a list that a page draws itself. For each value it is opened, then
// searched or scrolled until the value is drawn, then clicked, and then asked
// what it holds. At the end it is closed. script/choice.js finds its parts.
type widget struct {
	page  *Page
	tab   *tab
	frame *Frame
	// sight is the latest look at it.
	sight struct {
		Open, Expanded bool
		// Item and Search are refs. Exact means that no better match can exist.
		Item, Search  string
		Exact, Chosen bool
		HasOthers     bool
	}
	values []string
	// hasOthers is set once a multiple list has been seen to hold more than the values.
	hasOthers bool
	searched  bool
	// erased is set once Backspace has been tried on the earlier choices.
	erased bool
}

type listState struct {
	Open, InDialog, More bool
	Shown, Kept, Sample  []string
	Typed, TypedBefore   string
}

func (w *widget) choose(ctx context.Context) error {
	for i, value := range w.values {
		err := w.pick(ctx, value)
		if reason, ok := errors.AsType[refusal](err); ok {
			if i > 0 {
				reason = refusal(fmt.Sprintf("%q was chosen, but %s", strings.Join(w.values[:i], ", "), reason))
			}
			return w.giveUp(ctx, reason)
		}
		if err != nil {
			return unlessInterrupted(err)
		}
	}
	err := w.dropTags(ctx)
	if err == nil {
		err = w.dropOthers(ctx)
	}
	if err == nil {
		_, err = w.close(ctx)
	}
	return unlessGone(err)
}

func (w *widget) look(ctx context.Context, value string) error {
	w.sight.Item, w.sight.Search = "", ""
	err := w.frame.call(ctx, "lookAtList", &w.sight, value, w.values)
	w.hasOthers = w.hasOthers || w.sight.HasOthers
	return err
}

func (w *widget) state(ctx context.Context) (state listState, err error) {
	err = w.frame.call(ctx, "listState", &state)
	return state, err
}

func (w *widget) pick(ctx context.Context, value string) error {
	for attempt := 1; ; attempt++ {
		if err := w.find(ctx, value); err != nil || w.sight.Chosen {
			return err
		}
		err := w.frame.call(ctx, "notePick", nil, w.sight.Item)
		if err == nil {
			err = w.page.clickRef(ctx, w.tab, w.sight.Item)
		}
		if err == nil {
			return w.confirm(ctx, value)
		}
		if !errors.Is(err, ErrStale) {
			return err
		}
		if attempt == maxAttempts {
			return refusal("its options kept changing under the pointer")
		}
	}
}

// find leaves the value's item drawn, unless it is chosen already.
func (w *widget) find(ctx context.Context, value string) error {
	if err := w.open(ctx, value); err != nil || w.sight.Exact || w.sight.Chosen {
		return err
	}
	searchable := w.sight.Search != ""
	if searchable {
		if err := w.search(ctx, value, value); err != nil || w.sight.Item != "" {
			return err
		}
	}
	if err := w.scroll(ctx, value); err != nil || w.sight.Item != "" {
		return err
	}
	// The list may search by something other than what it shows.
	if searchable && w.sight.Search != "" {
		if err := w.search(ctx, "", value); err != nil {
			return err
		}
		if err := w.scroll(ctx, value); err != nil {
			return err
		}
	}
	found, err := poll(ctx, openLimit, func() (bool, error) {
		err := w.look(ctx, value)
		return w.sight.Item != "", err
	})
	if found || err != nil {
		return err
	}
	return w.lacks(ctx, value)
}

func (w *widget) lacks(ctx context.Context, value string) error {
	state, err := w.state(ctx)
	if err != nil {
		return err
	}
	if len(state.Sample) == 0 {
		return errNoOptions
	}
	for i, label := range state.Sample {
		state.Sample[i] = strconv.Quote(w.page.shorten(label, 60))
	}
	if state.More {
		state.Sample = append(state.Sample, "…")
	}
	return refusal(fmt.Sprintf("it has no option %.200q; it showed %s", value, strings.Join(state.Sample, ", ")))
}

const errNoOptions = refusal("it showed no options when it was clicked; if it is a text field, use fill")

// open tries a click, the arrow button, and the key that opens a list. A list
// with a search field may show nothing until something is typed.
func (w *widget) open(ctx context.Context, value string) error {
	isOpen := func() (bool, error) {
		err := w.look(ctx, value)
		return w.sight.Open, err
	}
	if open, err := isOpen(); open || err != nil {
		return err
	}
	for _, way := range []string{"click", "click again", "arrow", "key"} {
		var parts struct {
			Control, Arrow string
			Closed         bool
		}
		err := w.frame.call(ctx, "listOpeners", &parts)
		switch {
		case err != nil:
		case way == "click", way == "click again" && parts.Closed:
			err = w.page.clickRef(ctx, w.tab, parts.Control)
		case way == "arrow" && parts.Arrow != "":
			err = w.page.clickRef(ctx, w.tab, parts.Arrow)
		case way == "key" && w.sight.Search == "":
			err = w.page.pressIn(ctx, w.tab, w.frame, "Alt+ArrowDown")
		default:
			continue
		}
		if err != nil {
			return err
		}
		open, err := poll(ctx, openLimit, isOpen)
		if !open && err == nil && w.sight.Expanded && w.sight.Search == "" {
			open, err = poll(ctx, searchLimit, isOpen)
		}
		if open || err != nil || w.sight.Expanded {
			return err
		}
	}
	return nil
}

// search types a text into the list's search field, and waits for a value to show.
func (w *widget) search(ctx context.Context, text, value string) error {
	if err := w.typeSearch(ctx, text); err != nil {
		return err
	}
	limit := searchLimit
	if text == "" {
		limit = openLimit
	}
	_, err := poll(ctx, limit, func() (bool, error) {
		if err := w.page.settle(ctx, w.tab, w.frame, 0); err != nil {
			return false, err
		}
		err := w.look(ctx, value)
		return w.sight.Item != "", err
	})
	return err
}

// typeSearch ends with a real key, since some lists search only on those.
func (w *widget) typeSearch(ctx context.Context, text string) error {
	events := keyStroke(input.Backspace)
	if runes := []rune(strings.Join(strings.Fields(text), " ")); len(runes) > 0 {
		last := len(runes) - 1
		events = characterEvents(runes[last])
		if last > 0 {
			events = slices.Insert(events, 0, proto.Request(proto.InputInsertText{Text: string(runes[:last])}))
		}
	}
	var isEmpty bool
	if err := w.frame.run(ctx, `this.element(args[0]).value === ""`, &isEmpty, []any{w.sight.Search}); err != nil || isEmpty && text == "" {
		return err // Backspace in an empty field removes an earlier choice
	}
	if _, err := w.frame.prepare(ctx, "prepareSearch", w.sight.Search); err != nil {
		return refusal("its search field " + err.Error())
	}
	w.searched = true
	return w.page.perform(ctx, w.tab, w.frame, 0, func() error { return w.page.input(ctx, w.tab, events...) })
}

// scroll goes through the whole list, and through what it loads on reaching its end.
func (w *widget) scroll(ctx context.Context, value string) error {
	for fromTop := true; w.sight.Item == ""; fromTop = false {
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*searchLimit && !fromTop {
			return refusal(fmt.Sprintf("it is too long to scroll through in the time allowed, and %.200q was not met", value))
		}
		var moved bool
		err := w.page.perform(ctx, w.tab, w.frame, 0, func() error { return w.frame.call(ctx, "scrollList", &moved, value, fromTop) })
		if err == nil {
			err = w.look(ctx, value)
		}
		if err != nil || !moved {
			return err
		}
	}
	return nil
}

func (w *widget) confirm(ctx context.Context, value string) error {
	var outcome struct{ Verdict, Holds string }
	started := time.Now()
	_, err := poll(ctx, confirmLimit, func() (bool, error) {
		outcome.Holds = ""
		err := w.frame.call(ctx, "judgePick", &outcome)
		return outcome.Verdict == "taken" || outcome.Verdict == "unknown" && time.Since(started) > openLimit, err
	})
	holds := w.page.shorten(outcome.Holds, 200)
	switch {
	case err != nil:
		return unlessGone(err)
	case outcome.Verdict == "refused":
		return refusal(fmt.Sprintf("%.200q was clicked, but the page did not take it; the list shows %q", value, holds))
	case outcome.Verdict == "unknown":
		w.page.Note(Notice, fmt.Sprintf("%.200q was clicked, but the list does not show its choice, so that is not confirmed.", value))
	case holds != "":
		w.page.Note(Notice, fmt.Sprintf("The list now shows %q.", holds))
	}
	return nil
}

// dropTags removes the earlier choices that a multiple list shows with a button for that.
func (w *widget) dropTags(ctx context.Context) error {
	for previous := ""; ; {
		var tag struct{ Ref, Label string }
		if err := w.frame.call(ctx, "unwantedTag", &tag, w.values); err != nil || tag.Ref == "" || tag.Label == previous {
			return err
		}
		if err := w.page.clickRef(ctx, w.tab, tag.Ref); err != nil {
			return err
		}
		previous = tag.Label
	}
}

// dropOthers clears the earlier choices of a multiple list, and reports any that it cannot.
func (w *widget) dropOthers(ctx context.Context) error {
	isWanted := func(label string) bool {
		return slices.ContainsFunc(w.values, func(value string) bool { return strings.EqualFold(value, label) })
	}
	for previous := ""; ; {
		state, err := w.state(ctx)
		if err != nil {
			return err
		}
		others := slices.DeleteFunc(state.Kept, isWanted)
		if len(others) == 0 && !w.hasOthers {
			return nil
		}
		if err := w.open(ctx, w.values[0]); err != nil {
			return err
		}
		if w.searched && w.sight.Search != "" {
			if err := w.typeSearch(ctx, ""); err != nil {
				return err
			}
		}
		var other struct {
			Ref, Label string
			IsLast     bool
		}
		if err := w.frame.call(ctx, "unwantedChoice", &other, w.values); err != nil {
			return err
		}
		if other.Ref == "" && len(others) > 0 && w.sight.Search != "" && !w.erased {
			if err := w.erase(ctx, others); err != nil {
				return err
			}
			continue
		}
		if other.Ref == "" || other.Label == previous {
			if held := cmp.Or(strings.Join(others, ", "), other.Label); held != "" {
				w.page.Note(Notice, fmt.Sprintf("The list also still holds %q.", w.page.shorten(held, 200)))
			}
			return nil
		}
		if err := w.page.clickRef(ctx, w.tab, other.Ref); err != nil {
			return err
		}
		previous, w.hasOthers = other.Label, !other.IsLast
	}
}

// erase presses Backspace in the empty search field, which removes the last choice,
// until some earlier ones have gone. It then chooses the values that went with them.
func (w *widget) erase(ctx context.Context, others []string) error {
	w.erased = true
	before, err := w.state(ctx)
	if err != nil {
		return err
	}
	isOther := func(label string) bool { return slices.Contains(others, label) }
	for went := true; went && slices.ContainsFunc(before.Shown, isOther); {
		if _, err := w.frame.prepare(ctx, "prepareSearch", w.sight.Search); err != nil {
			return err
		}
		if err := w.page.pressIn(ctx, w.tab, w.frame, "Backspace"); err != nil {
			return err
		}
		count := len(before.Shown)
		went, err = poll(ctx, openLimit, func() (_ bool, err error) {
			before, err = w.state(ctx)
			return len(before.Shown) < count, err
		})
		if err != nil {
			return err
		}
	}
	if err := w.frame.call(ctx, "forgetErased", nil); err != nil {
		return err
	}
	for _, value := range w.values {
		if err := w.pick(ctx, value); err != nil {
			return err
		}
	}
	return nil
}

// close reports whether the list is closed. Some apply their choices only then.
// Escape is kept from a dialog, which it could close too.
func (w *widget) close(ctx context.Context) (bool, error) {
	var state listState
	isClosed := func() (closed bool, err error) {
		state, err = w.state(ctx)
		return !state.Open, err
	}
	for _, way := range []string{"wait", "leave", "escape", "click"} {
		var err error
		switch {
		case way == "leave":
			err = w.page.leaveField(ctx, w.tab, w.frame)
		case way == "escape" && state.InDialog:
			continue
		case way == "escape":
			err = w.escape(ctx)
		case way == "click":
			err = w.clickControl(ctx)
		}
		if err != nil {
			return false, err
		}
		if closed, err := poll(ctx, openLimit, isClosed); closed || err != nil {
			return closed, err
		}
	}
	return false, nil
}

func (w *widget) escape(ctx context.Context) error {
	if err := w.frame.call(ctx, "focusList", nil); err != nil {
		return err
	}
	return w.page.pressIn(ctx, w.tab, w.frame, "Escape")
}

// clickControl does nothing if the open list covers its control.
func (w *widget) clickControl(ctx context.Context) error {
	var parts struct{ Control string }
	if err := w.frame.call(ctx, "listOpeners", &parts); err != nil {
		return err
	}
	at, err := w.page.aim(ctx, w.tab, &Element{Ref: parts.Control, Frame: w.frame}, false)
	if _, ok := errors.AsType[obstacle](err); ok {
		return nil
	}
	if err != nil {
		return err
	}
	return w.page.perform(ctx, w.tab, w.frame, 0, func() error { return w.page.input(ctx, w.tab, clickEvents(at.X, at.Y, "", heldKeys{})...) })
}

func (p *Page) leaveField(ctx context.Context, t *tab, f *Frame) error {
	return p.perform(ctx, t, f, 0, func() error { return f.call(ctx, "leaveField", nil) })
}

// giveUp puts the list back as it was found, as far as it can, and returns the reason.
func (w *widget) giveUp(ctx context.Context, reason refusal) error {
	state, err := w.state(ctx)
	if err == nil && w.searched && w.sight.Search != "" && state.Typed != state.TypedBefore {
		err = w.typeSearch(ctx, state.TypedBefore)
	}
	closed := false
	if err == nil {
		closed, err = w.close(ctx)
	}
	if closed || err != nil {
		return reason
	}
	// This is no refusal, which withTarget would unwrap.
	return fmt.Errorf("cannot use the list: %s; %w", reason.Error(), ErrListLeftOpen)
}
