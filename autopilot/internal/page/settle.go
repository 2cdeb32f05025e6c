package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	// settleLimit bounds the wait for images, requests, popups and downloads, any
	// of which may never end. A document itself gets the whole timeout.
	settleLimit = 2 * time.Second
	// submitLimit replaces it while a click or a key has a form or a change on its way.
	submitLimit = 5 * time.Second
	// timerLimit bounds the wait for a timer that a click or a key set, and
	// laterTimerLimit for one that was set once their requests had been answered.
	timerLimit      = 300 * time.Millisecond
	laterTimerLimit = 120 * time.Millisecond
	// newDocument is passed in place of timerLimit after a navigation.
	newDocument time.Duration = -1
)

// awaited is something that an action set going.
type awaited struct{ kind, id string }

var (
	awaitedPopup    = awaited{kind: "popup"}
	awaitedDownload = awaited{kind: "download"}
	// awaitedLeave marks a navigation of ours, which no page may veto.
	awaitedLeave = awaited{kind: "leave"}
)

func awaitedLoad(frameID string) awaited  { return awaited{"load", frameID} }
func awaitedRequest(id string) awaited    { return awaited{"request", id} }
func awaitedTransfer(guid string) awaited { return awaited{"transfer", guid} }

// expect needs p.mu. What happens in other tabs holds nothing up.
func (p *Page) expect(s *session, thing awaited) {
	if s.tab == p.current {
		p.awaited[thing] = true
		p.expected++
	}
}

// beginAction needs p.mu. It forgets what earlier actions left unfinished.
func (p *Page) beginAction(pressed bool) {
	p.observe(pressed)
	clear(p.awaited)
	p.openedPDF = ""
	p.alerted, p.downloading = false, false
}

// missedError means that a press was withheld because something moved in front of its target.
type missedError struct{ cover sketch }

func (missedError) Error() string { return "the element moved away from the pointer" }

// lostClickError says why an element that was pressed got no click.
type lostClickError string

func (e lostClickError) Error() string { return string(e) }

// perform sends input to a frame, or to the tab's top one, and waits for what it causes.
func (p *Page) perform(ctx context.Context, t *tab, in *Frame, linger time.Duration, send func() error) error {
	p.update(func() {
		p.beginAction(linger > 0)
		if in != nil && in.Parent != nil {
			p.observed.frame = in
		}
	})
	// A frame that goes away under the input has plainly received it.
	if err := send(); err != nil && !errors.Is(err, ErrStale) {
		return unlessInterrupted(err)
	}
	return unlessInterrupted(p.settle(ctx, t, in, linger))
}

// unlessInterrupted takes a dialog or a closed tab as an action's effect, not its failure.
func unlessInterrupted(err error) error {
	if errors.Is(err, ErrDialog) || errors.Is(err, errTabClosed) {
		return nil
	}
	return err
}

// settle waits for what an action causes, and reports what the page says of it.
func (p *Page) settle(ctx context.Context, t *tab, in *Frame, linger time.Duration) error {
	err := p.awaitQuiet(ctx, t, in, linger)
	if err == nil {
		p.lookAtFrame(ctx)
	}
	p.update(p.reportMessages)
	return err
}

// hasEnough reports whether the task has seen all that it needs of the action.
func (p *Page) hasEnough() bool {
	task := peek(p, func() Task { return p.task })
	o := p.Observation()
	return task.Enough != nil && o != nil && task.Enough(o.Effect())
}

// awaitQuiet alternates between letting the page run its queued tasks and waiting
// for the loads that those start, until a round starts none.
func (p *Page) awaitQuiet(ctx context.Context, t *tab, in *Frame, linger time.Duration) error {
	patience := min(settleLimit, p.options.Timeout/3)
	deadline := time.Now().Add(patience)
	byInput, extended := linger > 0, false
	commits := peek(p, func() int { return t.commits })
	for {
		if !peek(p, t.hasDocument) {
			started := time.Now()
			if err := p.await(ctx, t.hasDocument); err != nil {
				return err
			}
			deadline = deadline.Add(time.Since(started))
		}
		fresh := linger == newDocument || peek(p, func() bool { return t.commits != commits })
		wasStill := p.watchStillness()
		after, err := p.afterAction(ctx, t, in, linger)
		if err != nil && !errors.Is(err, ErrStale) {
			return err
		}
		if after.Missed != nil {
			return missedError{*after.Missed}
		}
		if after.Lost != "" && len(peek(p, func() []*Send { return p.observed.sends })) == 0 {
			return lostClickError(after.Lost)
		}
		in, linger = nil, min(linger, laterTimerLimit)
		quiet := func() bool { return len(p.awaited) == 0 || !t.hasDocument() }
		switch {
		case !peek(p, t.hasDocument):
		case p.hasEnough():
			return nil
		case time.Now().After(deadline):
			r := peek(p, p.unanswered)
			if r == nil || !byInput {
				return nil
			}
			if extended || r.method == http.MethodGet {
				p.Note(StillWaiting, fmt.Sprintf("Still waiting for %s %s; wait_for waits for its effect.", r.method, p.shorten(withoutValues(r.url), 200)))
				return nil
			}
			deadline, extended = deadline.Add(min(submitLimit, p.options.Timeout/2)-patience), true
		case !peek(p, quiet):
			soon, cancel := context.WithDeadline(ctx, deadline)
			_ = p.await(soon, quiet) // the next round meets any error again
			cancel()
		case err != nil || fresh && after.Blank:
			// A new document that shows nothing is an application still starting.
			if err := pause(ctx, deadline.Add(-patience)); err != nil {
				return err
			}
		case byInput && !wasStill():
			// An answer has come and gone during the round, perhaps after its look at the page.
		default:
			return nil
		}
	}
}

// watchStillness returns a test of whether nothing has been awaited, from now until it is called.
func (p *Page) watchStillness() func() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	wasQuiet, expected := len(p.awaited) == 0, p.expected
	return func() bool { return wasQuiet && peek(p, func() int { return p.expected }) == expected }
}

// unanswered needs p.mu. It returns a request that the action is waiting for,
// preferring one that sends something.
func (p *Page) unanswered() (found *request) {
	for id, r := range p.requests {
		waiting := p.awaited[awaitedRequest(id)] || r.status == 0 && p.awaited[awaitedLoad(r.frameID)]
		if waiting && (found == nil || r.method != http.MethodGet) {
			found = r
		}
	}
	return found
}

// aftermath is the script's account of an action.
type aftermath struct {
	Download, Blank, Busy, Filled bool
	Missed                        *sketch
	// Lost is why a click did not arrive.
	Lost    string
	Changed []FieldChange
	Ticked  *bool
	Tick    *Element
	View    messageView
}

func (p *Page) afterAction(ctx context.Context, t *tab, in *Frame, linger time.Duration) (after aftermath, err error) {
	if in == nil {
		if in, err = p.top(ctx, t); err != nil {
			return after, err
		}
	}
	err = in.call(ctx, "afterAction", &after, linger.Milliseconds())
	if err != nil {
		return after, err
	}
	in.own(after.Tick)
	p.update(func() {
		if after.Download {
			p.expectDownload()
		}
		effect := &p.observed.effect
		effect.Busy = effect.Busy || after.Busy
		if after.Ticked != nil {
			effect.Ticked, effect.Tick = after.Ticked, after.Tick
		}
		if after.Filled {
			p.filledIn = in
		}
		p.addChanges(after.Changed, after.Filled)
		p.addView(in, after.View)
	})
	return after, nil
}

// sketch is how the script describes an element that is in the way.
type sketch struct{ Tag, Text, Ref string }

func (p *Page) describeSketch(s sketch) string {
	text := fmt.Sprintf("<%s>", p.shorten(s.Tag, 80))
	if s.Text != "" {
		text += fmt.Sprintf(" %q", p.shorten(s.Text, 100))
	}
	return text + " [ref=" + s.Ref + "]"
}
