package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

const (
	scrollStep = 500
	dragSteps  = 5
)

// Hover moves the pointer over an element.
func (p *Page) Hover(ctx context.Context, target string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "point", func(e *Element) error {
			at, err := p.aim(ctx, t, e, false)
			if err != nil {
				return err
			}
			return p.perform(ctx, t, e.Frame, timerLimit, func() error { return p.input(ctx, t, moveTo(at.X, at.Y)) })
		})
	})
}

// Drag drags one element onto another, whether the page follows the mouse or
// uses the browser's drag and drop.
func (p *Page) Drag(ctx context.Context, source, destination string) (from, to *Element, err error) {
	err = p.do(ctx, func(ctx context.Context, t *tab) (err error) {
		var at readiness
		aim := func(e *Element) (err error) {
			at, err = p.aim(ctx, t, e, false)
			return err
		}
		if to, err = p.withTarget(ctx, t, destination, "point", aim); err != nil {
			return err
		}
		if from, err = p.withTarget(ctx, t, source, "point", aim); err != nil {
			return err
		}
		return p.perform(ctx, t, to.Frame, timerLimit, func() error { return p.drag(ctx, t, at, to) })
	})
	return from, to, err
}

func (p *Page) dragStarted(_ *session, event struct{ Data json.RawMessage }) { p.dragged = event.Data }

func (p *Page) drag(ctx context.Context, t *tab, at readiness, to *Element) error {
	p.update(func() { p.dragged = nil })
	held := func(kind proto.InputDispatchMouseEventType, x, y float64) proto.InputDispatchMouseEvent {
		return proto.InputDispatchMouseEvent{Type: kind, X: x, Y: y, Button: proto.InputMouseButtonLeft, Buttons: new(1), ClickCount: 1}
	}
	dragEvent := func(kind string, x, y float64, data json.RawMessage) proto.Request {
		return devtools.Command{Method: "Input.dispatchDragEvent", Params: struct {
			Type string          `json:"type"`
			X    float64         `json:"x"`
			Y    float64         `json:"y"`
			Data json.RawMessage `json:"data"`
		}{kind, x, y, data}}
	}
	release := func(at readiness) error {
		return p.input(ctx, t, proto.InputDispatchMouseEvent{Type: "mouseReleased", X: at.X, Y: at.Y, Button: proto.InputMouseButtonLeft, ClickCount: 1})
	}
	defer p.tell(t.session.id, proto.InputSetInterceptDrags{})
	// The first short move starts the drag, before any scrolling to the destination.
	err := p.input(ctx, t, proto.InputSetInterceptDrags{Enabled: true}, moveTo(at.X, at.Y), held("mousePressed", at.X, at.Y), held("mouseMoved", at.X+6, at.Y+6))
	if err != nil {
		return err
	}
	end, err := to.Frame.prepare(ctx, "dropPoint", to.Ref)
	if err == nil {
		end, err = to.Frame.toWindow(ctx, end)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot drop: %s %s", to, err.Error()), release(at))
	}
	for step := 1.0; step <= dragSteps; step++ {
		if err := p.input(ctx, t, held("mouseMoved", at.X+(end.X-at.X)*step/dragSteps, at.Y+(end.Y-at.Y)*step/dragSteps)); err != nil {
			return err
		}
	}
	if data := peek(p, func() json.RawMessage { return p.dragged }); data != nil {
		for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
			if err := p.input(ctx, t, dragEvent(kind, end.X, end.Y, data)); err != nil {
				return err
			}
		}
		return nil
	}
	return release(end)
}

// Position is how far down a pane is scrolled, in pixels.
type Position struct {
	Moved    bool
	Top, Max int
}

// Scroll moves the page, or the pane that scrolls in its place, by 500 pixels.
// Any direction but "up", "left" and "right" is down.
func (p *Page) Scroll(ctx context.Context, direction string) (Position, error) {
	left, top := 0, scrollStep
	switch direction {
	case "up":
		top = -scrollStep
	case "left":
		left, top = -scrollStep, 0
	case "right":
		left, top = scrollStep, 0
	}
	return ask(ctx, p, func(ctx context.Context, t *tab) (Position, error) {
		var result struct {
			Position
			Frame string
			X, Y  float64
		}
		err := p.perform(ctx, t, nil, 0, func() error {
			f, err := p.top(ctx, t)
			for err == nil {
				result.Frame = ""
				if err := f.call(ctx, "scrollPage", &result, left, top); err != nil {
					return err
				}
				if result.Frame == "" && !result.Moved {
					// A map or a slide show has no scroll position, and listens for the wheel.
					return p.input(ctx, t, proto.InputDispatchMouseEvent{Type: "mouseWheel", X: result.X, Y: result.Y, DeltaX: float64(left), DeltaY: float64(top)})
				}
				if result.Frame == "" {
					return f.call(ctx, "nextFrame", nil)
				}
				f, err = f.child(ctx, result.Frame)
			}
			return err
		})
		return result.Position, err
	})
}
