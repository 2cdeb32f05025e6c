package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

const (
	dragSteps = 10
	// hoverLimit replaces timerLimit, since menus wait to see whether the pointer stays.
	hoverLimit = time.Second
)

// Hover moves the pointer over an element.
func (p *Page) Hover(ctx context.Context, target string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "point", func(e *Element) error {
			at, err := p.aim(ctx, t, e, false)
			if err != nil {
				return err
			}
			if err := p.perform(ctx, t, e.Frame, hoverLimit, func() error { return p.input(ctx, t, moveTo(at.X, at.Y)) }); err != nil {
				return err
			}
			return unlessGone(e.Frame.call(ctx, "afterHover", nil))
		})
	})
}

// Spot is one end of a drag: an element, a point of the window, or a point
// measured from an element's top left corner.
type Spot struct {
	Target string       `json:"-"`
	Point  *image.Point `json:"offset,omitempty"`
	// Edge is "top", "bottom", "left" or "right" for that side of the element.
	Edge string `json:"edge,omitempty"`
}

// Drag drags from one spot to another, whether the page follows the mouse or uses
// the browser's drag and drop. It returns the elements of the spots that have one.
func (p *Page) Drag(ctx context.Context, source, destination Spot) (from, to *Element, err error) {
	if source.Target == "" && source.Point == nil || destination.Target == "" && destination.Point == nil {
		return nil, nil, errors.New("give target, or x and y, and also to, or to_x and to_y")
	}
	err = p.do(ctx, func(ctx context.Context, t *tab) (err error) {
		var start readiness
		if to, _, err = p.findSpot(ctx, t, destination); err != nil {
			return err
		}
		if from, start, err = p.findSpot(ctx, t, source); err != nil {
			return err
		}
		end := func() (readiness, error) { return destination.on(ctx, to, from) }
		return p.perform(ctx, t, nil, timerLimit, func() error { return p.drag(ctx, t, start, end) })
	})
	return from, to, err
}

// findSpot waits for a spot's element to be usable, and gives its place in the window.
func (p *Page) findSpot(ctx context.Context, t *tab, spot Spot) (e *Element, at readiness, err error) {
	if spot.Target == "" {
		var inView bool
		err := p.onTop(ctx, t, func(top *Frame) error { return top.call(ctx, "inView", &inView, spot.Point.X, spot.Point.Y) })
		if err == nil && !inView {
			err = fmt.Errorf("(%d, %d) is outside the viewport; scroll first, or give a target", spot.Point.X, spot.Point.Y)
		}
		return nil, readiness{X: float64(spot.Point.X), Y: float64(spot.Point.Y)}, err
	}
	e, err = p.withTarget(ctx, t, spot.Target, "point", func(e *Element) (err error) {
		if at, err = p.aim(ctx, t, e, false); err == nil && spot.Point != nil {
			at, err = spot.on(ctx, e, nil)
		}
		return err
	})
	return e, at, err
}

// on gives the place in the window of a spot whose element is e, for a drag of source.
func (s Spot) on(ctx context.Context, e, source *Element) (readiness, error) {
	if e == nil {
		return readiness{X: float64(s.Point.X), Y: float64(s.Point.Y)}, nil
	}
	request := struct {
		Spot
		Source string `json:"source,omitempty"`
	}{Spot: s}
	if source != nil {
		request.Source = source.Ref
	}
	at, err := e.Frame.prepare(ctx, "spotOn", e.Ref, request)
	if err != nil {
		return at, err
	}
	return e.Frame.toWindow(ctx, at)
}

func (p *Page) dragStarted(_ *session, event struct{ Data json.RawMessage }) { p.dragged = event.Data }

func dragEvent(kind string, at readiness, data json.RawMessage) proto.Request {
	return devtools.Command{Method: "Input.dispatchDragEvent", Params: struct {
		Type string          `json:"type"`
		X    float64         `json:"x"`
		Y    float64         `json:"y"`
		Data json.RawMessage `json:"data"`
	}{Type: kind, X: at.X, Y: at.Y, Data: data}}
}

func leftButton(kind proto.InputDispatchMouseEventType, at readiness) proto.InputDispatchMouseEvent {
	event := proto.InputDispatchMouseEvent{Type: kind, X: at.X, Y: at.Y, Button: proto.InputMouseButtonLeft, ClickCount: 1}
	if kind != proto.InputDispatchMouseEventTypeMouseReleased {
		event.Buttons, event.Force = new(1), 0.5
	}
	return event
}

// drag presses at start, moves in steps, and lets go. The browser hands over a
// drag and drop of its own, which then goes on as drag events. findEnd may
// scroll, so it is called only once the drag has begun.
func (p *Page) drag(ctx context.Context, t *tab, start readiness, findEnd func() (readiness, error)) error {
	p.update(func() { p.dragged = nil })
	defer p.tell(t.session.id, proto.InputSetInterceptDrags{})
	var data json.RawMessage
	move := func(at readiness) error {
		event := proto.Request(leftButton("mouseMoved", at))
		if data != nil {
			event = dragEvent("dragOver", at, data)
		} else if data = peek(p, func() json.RawMessage { return p.dragged }); data != nil {
			event = dragEvent("dragEnter", at, data)
		}
		if err := p.input(ctx, t, event); err != nil {
			return err
		}
		return p.onTop(ctx, t, func(top *Frame) error { return top.call(ctx, "nextFrame", nil) })
	}
	release := func(kind string, at readiness) error {
		if data != nil {
			return p.input(ctx, t, dragEvent(kind, at, data))
		}
		return p.input(ctx, t, leftButton("mouseReleased", at))
	}
	if err := p.input(ctx, t, proto.InputSetInterceptDrags{Enabled: true}, moveTo(start.X, start.Y), leftButton("mousePressed", start)); err != nil {
		return err
	}
	if err := move(readiness{X: start.X + 6, Y: start.Y}); err != nil {
		return err
	}
	end, err := findEnd()
	if err != nil {
		// The error is not wrapped, or perform would take a stale element for success.
		return errors.Join(errors.New("cannot drop: the destination "+err.Error()), release("dragCancel", start))
	}
	for step := 1.0; step <= dragSteps; step++ {
		share := step / dragSteps
		if err := move(readiness{X: start.X + (end.X-start.X)*share, Y: start.Y + (end.Y-start.Y)*share}); err != nil {
			return err
		}
	}
	// A list that is still making room ignores the pointer until it has.
	err = p.onTop(ctx, t, func(top *Frame) error { return top.call(ctx, "afterHover", nil) })
	if err == nil {
		err = move(end)
	}
	if err != nil {
		return err
	}
	return release("drop", end)
}
