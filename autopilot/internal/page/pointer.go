package page

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

func moveTo(x, y float64) proto.InputDispatchMouseEvent {
	return proto.InputDispatchMouseEvent{Type: "mouseMoved", X: x, Y: y}
}

// clickEvents gives a plain click, or a "double", "triple" or "right" one, while some keys are held.
func clickEvents(x, y float64, mode string, keys heldKeys) []proto.Request {
	button, held, clicks := proto.InputMouseButtonLeft, 1, 1
	switch mode {
	case "double":
		clicks = 2
	case "triple":
		clicks = 3
	case "right":
		button, held = proto.InputMouseButtonRight, 2
	}
	events := []proto.Request{moveTo(x, y)}
	for n := 1; n <= clicks; n++ {
		events = append(events,
			proto.InputDispatchMouseEvent{Type: "mousePressed", X: x, Y: y, Button: button, Buttons: &held, ClickCount: n, Force: 0.5, Modifiers: keys.modifiers},
			proto.InputDispatchMouseEvent{Type: "mouseReleased", X: x, Y: y, Button: button, ClickCount: n, Modifiers: keys.modifiers})
	}
	return slices.Concat(keys.down, events, keys.up)
}

// input sends events together: a move on its own would wait for the next frame to be drawn.
func (p *Page) input(ctx context.Context, t *tab, events ...proto.Request) error {
	sent := make([]*devtools.Pending, len(events))
	for i, event := range events {
		sent[i] = p.conn.Send(ctx, t.session.id, event)
	}
	err := waitAll(sent...)
	if devtools.Refused(err) {
		return fmt.Errorf("%w (%w)", ErrStale, err)
	}
	return err
}

// aim finds the point in the window at which an element takes the pointer. With
// press, the element must be enabled, and a press that would miss it is withheld.
func (p *Page) aim(ctx context.Context, t *tab, e *Element, press bool) (readiness, error) {
	local, err := e.Frame.prepare(ctx, "preparePointer", e.Ref, press)
	if err != nil {
		return local, err
	}
	at, err := e.Frame.toWindow(ctx, local)
	if err != nil || peek(p, func() bool { return len(p.sessionsOf(t)) == 1 }) {
		return at, err
	}
	// Between processes, the browser routes input by what it last drew, which lags a scroll.
	if err := p.input(ctx, t, moveTo(at.X, at.Y)); err != nil {
		return at, err
	}
	var arrived bool
	if err := e.Frame.call(ctx, "pointerIsAt", &arrived, local.X, local.Y); err != nil || arrived {
		return at, err
	}
	return at, obstacle("is not reached by the pointer")
}

// Click clicks an element. The mode is empty, "double", "triple" or "right", and
// the modifiers are the names of keys to hold.
func (p *Page) Click(ctx context.Context, target, mode string, modifiers ...string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.click(ctx, t, target, "point", mode, modifiers...)
	})
}

func (p *Page) click(ctx context.Context, t *tab, target, purpose, mode string, modifiers ...string) (*Element, error) {
	keys, err := holdModifiers(modifiers)
	if err != nil {
		return nil, err
	}
	return p.withTarget(ctx, t, target, purpose, func(e *Element) error {
		at, err := p.aim(ctx, t, e, true)
		if err != nil {
			return err
		}
		err = p.perform(ctx, t, e.Frame, timerLimit, func() error { return p.input(ctx, t, clickEvents(at.X, at.Y, mode, keys)...) })
		if missed, ok := errors.AsType[missedError](err); ok {
			return obstacle("is covered by " + p.describeSketch(missed.cover))
		}
		if lost, ok := errors.AsType[lostClickError](err); ok {
			return fmt.Errorf("the click did not arrive: %s %w", e, lost)
		}
		return err
	})
}

// ClickAt clicks a point of the window, and returns the control there, if any.
func (p *Page) ClickAt(ctx context.Context, x, y int, mode string, modifiers ...string) (*Element, error) {
	keys, err := holdModifiers(modifiers)
	if err != nil {
		return nil, err
	}
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		var there struct {
			InView        bool
			Width, Height int
			Element       *Element
		}
		err := p.onTop(ctx, t, func(top *Frame) error {
			err := top.call(ctx, "elementAt", &there, x, y)
			top.own(there.Element)
			return err
		})
		if err != nil {
			return nil, err
		}
		if !there.InView {
			return nil, fmt.Errorf("(%d, %d) is outside the %dx%d viewport; scroll first, or give a target", x, y, there.Width, there.Height)
		}
		return there.Element, p.perform(ctx, t, nil, timerLimit, func() error {
			return p.input(ctx, t, clickEvents(float64(x), float64(y), mode, keys)...)
		})
	})
}
