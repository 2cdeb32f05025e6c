package playbook

import (
	"context"
	"image"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// DragStep returns the step for a drag, with its targets as they were given.
func DragStep(source, destination page.Spot) Step {
	step := Step{Action: "drag", Locator: Locator{Target: source.Target}, Edge: destination.Edge}
	if source.Point != nil {
		step.X, step.Y = numberOf(source.Point.X), numberOf(source.Point.Y)
	}
	if destination.Target != "" {
		step.To = &Locator{Target: destination.Target}
	}
	if destination.Point != nil {
		step.ToX, step.ToY = numberOf(destination.Point.X), numberOf(destination.Point.Y)
	}
	return step
}

func (s Step) hasBothEnds() bool {
	return s.hasElementOrPoint() && (s.To != nil && s.To.isSet() || s.ToX != "" && s.ToY != "")
}

func pointOf(x, y number) *image.Point {
	if x == "" || y == "" {
		return nil
	}
	return &image.Point{X: int(x.or(0)), Y: int(y.or(0))}
}

// onOptional is [replay.on] for a step that need not name an element.
func (r *replay) onOptional(ctx context.Context, s Step, act func(target string) (*page.Element, error)) error {
	if s.isSet() {
		return r.on(ctx, s, act)
	}
	_, err := act("")
	return err
}

func (r *replay) drag(ctx context.Context, s Step) error {
	return r.onOptional(ctx, s, func(from string) (_ *page.Element, err error) {
		destination := page.Spot{Point: pointOf(s.ToX, s.ToY), Edge: s.Edge}
		if s.To != nil {
			if destination.Target, err = r.locate(ctx, *s.To); err != nil {
				return nil, err
			}
		}
		dragged, _, err := r.page.Drag(ctx, page.Spot{Target: from, Point: pointOf(s.X, s.Y)}, destination)
		return dragged, err
	})
}

func (r *replay) scroll(ctx context.Context, s Step) error {
	return r.onOptional(ctx, s, func(target string) (*page.Element, error) {
		scrolled, _, err := r.page.Scroll(ctx, page.Scrolling{Direction: s.Direction, Target: target, Until: s.UntilShown})
		return scrolled, err
	})
}

func (r *replay) attach(ctx context.Context, s Step) error {
	paths := s.Paths
	if s.Path != "" {
		paths = append([]string{s.Path}, paths...)
	}
	resolved, err := r.Files.ResolveAll(paths)
	if err != nil {
		return err
	}
	return r.on(ctx, s, func(target string) (*page.Element, error) { return r.page.Attach(ctx, target, resolved...) })
}
