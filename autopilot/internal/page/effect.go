package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// An effect keeps its first maxSends requests and its latest maxMessages messages.
	maxSends    = 20
	maxMessages = 400
	// sendWindow is how long after an action a script's request is still taken to be its.
	sendWindow = 10 * time.Second
	// lookInterval is how old a look at the page may be and still count as fresh.
	lookInterval = 30 * time.Millisecond
)

// Effect is what has come of one action so far.
type Effect struct {
	// Pressed means that the action was a click, a key, a script or a dialog's
	// answer, any of which may submit something.
	Pressed bool
	// Busy means that it set a timer or an animation going, so more may come.
	Busy  bool
	Began time.Time
	// URL is where its tab has got to, and NewDocument says whether by loading one.
	URL         string
	NewDocument bool
	// Status is the HTTP status of that document, and Redirected says whether a redirect led to it.
	Status     int
	Redirected bool
	// Closed means that the element last clicked has gone, as with its dialog or its row.
	Closed bool
	Sends  []Send
	// Messages are the texts that appeared, oldest first.
	Messages []Message
	// AsksForLogin means that the page now shows a login form.
	AsksForLogin bool
	// Downloads counts the downloads that began. Transferring means that one is still going.
	Downloads    int
	Transferring bool
	// Changes are the filled fields that hold something else, formatting aside.
	Changes []FieldChange
	// Ticked is the state of the checkbox, radio or switch that the action worked.
	// If a key changed it, Tick is that element.
	Ticked *bool
	Tick   *Element
}

// Observation follows one action until the next begins.
type Observation struct {
	page *Page
	// The rest is guarded by the page's mutex.
	tab *tab
	// frame is the action's, if that is not the tab's top one.
	frame    *Frame
	effect   Effect
	sends    []*Send
	lookedAt time.Time
	// quiet is for going back or forward, where the answer to a form comes from the cache.
	quiet bool
	// reported counts the messages that have become events.
	reported int
}

// Effect is what the action has done up to now.
func (o *Observation) Effect() Effect {
	return peek(o.page, o.snapshot)
}

// snapshot needs p.mu.
func (o *Observation) snapshot() Effect {
	effect := o.effect
	effect.Messages = slices.Clone(effect.Messages)
	effect.Changes = slices.Clone(effect.Changes)
	effect.Transferring = effect.Downloads > 0 && len(o.page.downloads) > 0
	for _, send := range o.sends {
		effect.Sends = append(effect.Sends, *send)
	}
	return effect
}

// Task says how the operations that follow [Page.Start] are to be run.
type Task struct {
	// Replay leaves out of each [Element] what only a recording needs.
	Replay bool
	// OnSend, if set, hears of each [Send] as it leaves. It runs on the goroutine
	// that reads the browser's events, so it may not use the page.
	OnSend func(*Observation, Send)
	// Enough, if set, ends an action's wait for loads and requests once it holds.
	Enough func(Effect) bool
}

// Start begins a tool's call or a playbook's step. All the input until the next
// Start is one action.
func (p *Page) Start(task Task) {
	p.update(func() {
		p.task = task
		p.acted = false
	})
}

// Observation is that of the action since [Page.Start], or nil if there was none.
func (p *Page) Observation() *Observation {
	return peek(p, func() *Observation {
		if !p.acted {
			return nil
		}
		return p.observed
	})
}

// observe needs p.mu. It begins the observation of the present action, if that has none yet.
func (p *Page) observe(pressed bool) {
	if !p.acted {
		p.acted = true
		p.observed = &Observation{page: p, tab: p.current, effect: Effect{Began: time.Now()}}
		if p.current != nil {
			p.observed.effect.URL = p.current.url
		}
	}
	p.observed.effect.Pressed = p.observed.effect.Pressed || pressed
}

// observeScript begins an action that may prove to be only a read. The function that it
// returns then gives what comes later back to the action before.
func (p *Page) observeScript() (done func()) {
	var before *Observation
	p.update(func() {
		before = p.observed
		p.beginAction(true)
	})
	return func() {
		p.update(func() {
			script := p.observed
			if before.effect.Busy && len(script.sends) == 0 && !script.effect.NewDocument {
				before.effect.Messages = append(before.effect.Messages, script.effect.Messages...)
				before.reported = len(before.effect.Messages)
				p.observed = before
				p.acted = false
			}
		})
	}
}

// CatchUp gives the latest action the messages that have appeared since it returned.
// It gives up quickly on a page that does not answer.
func (p *Page) CatchUp(ctx context.Context) {
	isDue := peek(p, func() bool {
		o := p.observed
		// An answer may have come since the last look, however recent that is.
		return o.effect.Pressed && (len(o.sends) > 0 || time.Since(o.lookedAt) > lookInterval)
	})
	if isDue {
		p.Look(ctx)
	}
}

// Look is [Page.CatchUp] after any action. It returns every message that the page
// shows, new or not, or none if the page cannot be read now.
func (p *Page) Look(ctx context.Context) []Message {
	o := peek(p, func() *Observation { return p.observed })
	canLook := peek(p, func() bool {
		return o.tab != nil && o.tab == p.current && o.tab.hasDocument() && !o.tab.suspect && len(p.dialogs) == 0
	})
	if !canLook {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, busyLimit)
	defer cancel()
	var shown []Message
	if top, err := p.top(ctx, o.tab); err == nil {
		shown = p.lookAt(ctx, top)
	}
	shown = append(shown, p.lookAtFrame(ctx)...)
	p.update(p.reportMessages)
	return shown
}

// lookAtFrame reads the frame that the action was in, whichever document it now has.
func (p *Page) lookAtFrame(ctx context.Context) []Message {
	old := peek(p, func() *Frame { return p.observed.frame })
	if old == nil {
		return nil
	}
	f, err := p.enter(ctx, &Frame{page: p, session: old.session, id: old.id, Parent: old.Parent, owner: old.owner, Visible: true})
	if err != nil {
		return nil // the frame has gone, and says nothing
	}
	return p.lookAt(ctx, f)
}

// lookAt does not fail: the look after it sees what it missed.
func (p *Page) lookAt(ctx context.Context, f *Frame) []Message {
	var seen messageView
	if f.call(ctx, "newMessages", &seen, true) != nil {
		return nil
	}
	p.update(func() { p.addView(f, seen) })
	return seen.Messages
}

// AsksForLogin reports whether the page shows a login form.
func (p *Page) AsksForLogin(ctx context.Context) bool {
	if p.AsksForHTTPLogin() {
		return true
	}
	asks, _ := ask(ctx, p, func(ctx context.Context, t *tab) (asks bool, err error) {
		err = p.onTop(ctx, t, func(top *Frame) error { return top.call(ctx, "asksForLogin", &asks) })
		return asks, err
	}) // a page that cannot be read shows none
	return asks
}

// AwaitSubmit waits for the answer to what the latest action sent, and looks at what the
// page then says. If the action has only set a timer going, it first waits for that to
// send something, until late after the action began.
func (p *Page) AwaitSubmit(ctx context.Context, late time.Duration) error {
	o := peek(p, func() *Observation { return p.observed })
	effect := o.Effect()
	hasWaited := false
	waitFor := func(limit time.Duration, met func() bool) {
		hasWaited = hasWaited || limit > 0 && !peek(p, met)
		soon, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		_ = p.await(soon, met) // the caller reads what there is
	}
	if effect.Pressed && effect.Busy && !effect.NewDocument && p.Dialog() == "" {
		waitFor(time.Until(effect.Began.Add(late)), func() bool { return len(o.sends) > 0 })
	}
	waitFor(p.options.Timeout, func() bool {
		submit, sent := o.snapshot().Submit()
		isTracker := submit.Foreign && !submit.Document
		return !sent || isTracker || len(p.dialogs) > 0 || !submit.Pending() && !submit.unread && o.tab.hasDocument()
	})
	if hasWaited {
		waitFor(laterTimerLimit, func() bool { return false })
	}
	p.CatchUp(ctx)
	return cmp.Or(context.Cause(ctx), context.Cause(p.Life()))
}

// Fetching reports whether the current tab waits for a document.
func (p *Page) Fetching() bool {
	return peek(p, func() bool { return p.current != nil && !p.current.hasDocument() })
}

// Loading reports whether the current tab waits for a document, or for data that it asked for.
func (p *Page) Loading() bool {
	return peek(p, func() bool { return p.current != nil && (!p.current.hasDocument() || p.unanswered() != nil) })
}

// FieldChange is a filled field that holds something other than its text.
type FieldChange struct {
	// Field is its label, if it has one.
	Field, Typed, Kept string
	Secret             bool
}

// DescribeChange words a change for a reply.
func (p *Page) DescribeChange(change FieldChange) string {
	field := "the field"
	if change.Field != "" {
		field = fmt.Sprintf("the field %q", p.shorten(change.Field, 80))
	}
	if change.Secret {
		return field + " holds something else"
	}
	return fmt.Sprintf("%s holds %q", field, p.shorten(change.Kept, 200))
}

// addChanges needs p.mu.
func (p *Page) addChanges(changes []FieldChange, isFill bool) {
	for _, change := range changes {
		isFormatting := SameValue(change.Typed, change.Kept)
		if !isFormatting {
			p.observed.effect.Changes = append(p.observed.effect.Changes, change)
		}
		if isFill || !isFormatting {
			p.note(ValueChanged, "The page changed the text: %s.", p.DescribeChange(change))
		}
	}
}

// ChangedFields lists the filled fields that have since come to hold something else,
// formatting aside. With leave, it first takes the focus from the last of them.
func (p *Page) ChangedFields(ctx context.Context, leave bool) ([]FieldChange, error) {
	f := peek(p, func() *Frame { return p.filledIn })
	if f == nil || p.Dialog() != "" {
		return nil, nil
	}
	var changes []FieldChange
	err := f.Eval(ctx, "autopilot.methods.checkFields", &changes, leave)
	if errors.Is(err, ErrStale) || errors.Is(err, errTabClosed) {
		p.update(func() { p.filledIn = nil })
		return nil, nil
	}
	return slices.DeleteFunc(changes, func(change FieldChange) bool { return SameValue(change.Typed, change.Kept) }), err
}
