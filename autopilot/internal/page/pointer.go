package page

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

func moveTo(x, y float64) proto.InputDispatchMouseEvent {
	return proto.InputDispatchMouseEvent{Type: "mouseMoved", X: x, Y: y}
}

// clickEvents gives a plain click, or a "double" or "right" one.
func clickEvents(x, y float64, mode string) []proto.Request {
	button, held, clicks := proto.InputMouseButtonLeft, 1, 1
	switch mode {
	case "double":
		clicks = 2
	case "right":
		button, held = proto.InputMouseButtonRight, 2
	}
	events := []proto.Request{moveTo(x, y)}
	for n := 1; n <= clicks; n++ {
		events = append(events,
			proto.InputDispatchMouseEvent{Type: "mousePressed", X: x, Y: y, Button: button, Buttons: &held, ClickCount: n, Force: 0.5},
			proto.InputDispatchMouseEvent{Type: "mouseReleased", X: x, Y: y, Button: button, ClickCount: n})
	}
	return events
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

// Click clicks an element. The mode is empty, "double" or "right".
func (p *Page) Click(ctx context.Context, target, mode string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) { return p.click(ctx, t, target, "point", mode) })
}

func (p *Page) click(ctx context.Context, t *tab, target, purpose, mode string) (*Element, error) {
	return p.withTarget(ctx, t, target, purpose, func(e *Element) error {
		at, err := p.aim(ctx, t, e, true)
		if err != nil {
			return err
		}
		err = p.perform(ctx, t, e.Frame, timerLimit, func() error { return p.input(ctx, t, clickEvents(at.X, at.Y, mode)...) })
		if missed, ok := errors.AsType[missedError](err); ok {
			return obstacle("is covered by " + p.describeSketch(missed.cover))
		}
		return err
	})
}

// ClickAt clicks a point of the window, and returns the control there, if any.
func (p *Page) ClickAt(ctx context.Context, x, y int, mode string) (*Element, error) {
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
			return p.input(ctx, t, clickEvents(float64(x), float64(y), mode)...)
		})
	})
}
