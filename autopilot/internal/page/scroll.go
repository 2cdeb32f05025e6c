package page

import (
	"context"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const (
	scrollStep = 500
	// moreLimit is how long the end of a list is watched for more rows.
	moreLimit = time.Second
)

// Scrolling says what to scroll, and how far.
type Scrolling struct {
	// Direction is "up", "left" or "right", and otherwise down. If it is empty, a
	// target that is out of view is only brought into view.
	Direction string
	// Target is a pane, or something in one. Without it, the page scrolls, or the
	// pane that does so in its place.
	Target string
	// Until is a text or a target to go on until. Without it, the step is 500 pixels.
	Until string
}

// Position is where a scroll ended.
type Position struct {
	// Revealed means that the target was brought into view.
	Moved, Revealed bool
	// Top and Max are in pixels.
	Top, Max int
}

// scrollRequest is the script's Scrolling.
type scrollRequest struct {
	Ref     string `json:"ref,omitempty"`
	Left    int    `json:"left"`
	Top     int    `json:"top"`
	Seeking bool   `json:"seeking"`
	Reveals bool   `json:"reveals"`
}

// Scroll moves a pane or the page, and returns the target's element, if there is one.
func (p *Page) Scroll(ctx context.Context, how Scrolling) (target *Element, at Position, err error) {
	request := scrollRequest{Seeking: how.Until != "", Reveals: how.Direction == "" && how.Until == ""}
	switch how.Direction {
	case "up":
		request.Top = -scrollStep
	case "left":
		request.Left = -scrollStep
	case "right":
		request.Left = scrollStep
	default:
		request.Top = scrollStep
	}
	err = p.do(ctx, func(ctx context.Context, t *tab) error {
		f, err := p.top(ctx, t)
		if err == nil && how.Target != "" {
			target, err = p.withTarget(ctx, t, how.Target, "point", func(e *Element) error {
				f = e.Frame
				return f.call(ctx, "paneFor", &request.Ref, e.Ref, request)
			})
		}
		if err != nil {
			return err
		}
		if how.Until != "" {
			at, err = p.scrollUntil(ctx, t, f, request, how.Until)
			return err
		}
		at, err = p.scrollOnce(ctx, t, f, request)
		return err
	})
	return target, at, err
}

// scrollOnce follows the scroll down through frames.
func (p *Page) scrollOnce(ctx context.Context, t *tab, f *Frame, request scrollRequest) (Position, error) {
	var result struct {
		Position
		Frame string
		X, Y  float64
	}
	err := p.perform(ctx, t, nil, 0, func() (err error) {
		for err == nil {
			result.Frame = ""
			if err := f.call(ctx, "scrollOnce", &result, request); err != nil || result.Moved {
				return err
			}
			if result.Frame == "" {
				// A map or a slide show has no scroll position, and listens for the wheel.
				wheel := proto.InputDispatchMouseEvent{Type: "mouseWheel", X: result.X, Y: result.Y, DeltaX: float64(request.Left), DeltaY: float64(request.Top)}
				if result.X == 0 && request.Ref != "" {
					return nil
				}
				return p.input(ctx, t, wheel)
			}
			request.Ref = ""
			f, err = f.child(ctx, result.Frame)
		}
		return err
	})
	return result.Position, err
}

func (p *Page) scrollUntil(ctx context.Context, t *tab, f *Frame, request scrollRequest, until string) (Position, error) {
	sought, _ := canonical(until)
	var at Position
	var shown bool
	isShown := func() (bool, error) {
		err := f.call(ctx, "showSought", &shown, sought, request.Ref)
		return shown, badTarget(until, err)
	}
	for {
		progressed, err := poll(ctx, moreLimit, func() (bool, error) {
			if found, err := isShown(); found || err != nil {
				return true, err
			}
			now, err := p.scrollOnce(ctx, t, f, request)
			if now.Moved {
				at = now
			}
			return now.Moved, err
		})
		deadline, _ := ctx.Deadline()
		switch {
		case err != nil || shown:
			return at, err
		case !progressed:
			return at, fmt.Errorf("scrolled to the end, and %.200q did not show; it may lie in the other direction", until)
		case time.Until(deadline) < 2*moreLimit:
			return at, fmt.Errorf("scrolled to %d of %d px in the time allowed, and %.200q did not show; call scroll again to go on", at.Top, at.Max, until)
		}
	}
}
