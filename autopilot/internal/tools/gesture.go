package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/tool"
)

func (b *Browser) hover(ctx context.Context, s *profile.Session, in targetArgs) (tool.Reply, error) {
	hovered, err := s.Hover(ctx, in.Target)
	if err != nil {
		return tool.Reply{}, err
	}
	b.recordOn(s, playbook.Step{Action: "hover"}, in.Target, hovered)
	return b.showPage(ctx, s, fmt.Sprintf("Hovering over %s.", hovered))
}

type dragArgs struct {
	Target string `json:"target,omitempty" max:"2000"`
	To     string `json:"to,omitempty" max:"2000"`
	Edge   string `json:"edge,omitempty" enum:"top,bottom,left,right"`
	X      *int   `json:"x,omitempty"`
	Y      *int   `json:"y,omitempty"`
	ToX    *int   `json:"to_x,omitempty"`
	ToY    *int   `json:"to_y,omitempty"`
}

func (in dragArgs) spots() (source, destination page.Spot, err error) {
	if (in.X == nil) != (in.Y == nil) || (in.ToX == nil) != (in.ToY == nil) {
		return source, destination, errors.New("argument x, y, to_x or to_y: missing; a point needs both of its numbers")
	}
	if in.Edge != "" && (in.To == "" || in.ToX != nil) {
		return source, destination, errors.New("argument edge: give it with to, and without to_x and to_y")
	}
	source = page.Spot{Target: in.Target}
	if in.X != nil {
		source.Point = &image.Point{X: *in.X, Y: *in.Y}
	}
	destination = page.Spot{Target: in.To, Edge: in.Edge}
	if in.ToX != nil {
		destination.Point = &image.Point{X: *in.ToX, Y: *in.ToY}
	}
	return source, destination, nil
}

func (b *Browser) drag(ctx context.Context, s *profile.Session, in dragArgs) (tool.Reply, error) {
	source, destination, err := in.spots()
	if err != nil {
		return tool.Reply{}, err
	}
	from, to, err := s.Drag(ctx, source, destination)
	if err != nil {
		return tool.Reply{}, err
	}
	b.Recorder.Record(s, playbook.Action{Step: playbook.DragStep(source, destination), On: from, Onto: to})
	return b.showPage(ctx, s, fmt.Sprintf("Dragged %s to %s.", describeSpot(source, from), describeSpot(destination, to)))
}

func describeSpot(spot page.Spot, e *page.Element) string {
	switch {
	case e == nil:
		return fmt.Sprintf("(%d, %d)", spot.Point.X, spot.Point.Y)
	case spot.Point != nil:
		return fmt.Sprintf("(%d, %d) of %s", spot.Point.X, spot.Point.Y, e)
	case spot.Edge != "":
		return fmt.Sprintf("the %s edge of %s", spot.Edge, e)
	}
	return e.String()
}

type scrollArgs struct {
	Direction string `json:"direction,omitempty" jsonschema:"down (default), up, left or right" max:"100"`
	Target    string `json:"target,omitempty" max:"2000"`
	Until     string `json:"until,omitempty" max:"2000"`
}

func (b *Browser) scroll(ctx context.Context, s *profile.Session, in scrollArgs) (tool.Reply, error) {
	before := s.URL()
	how := page.Scrolling{Direction: strings.ToLower(in.Direction), Target: in.Target, Until: strings.TrimSpace(in.Until)}
	switch how.Direction {
	case "up", "left", "right":
	case "":
		if how.Target == "" {
			how.Direction = "down"
		}
	default:
		how.Direction = "down"
	}
	target, at, err := s.Scroll(ctx, how)
	if err != nil {
		return tool.Reply{}, err
	}
	b.recordOn(s, playbook.Step{Action: "scroll", Direction: how.Direction, UntilShown: how.Until}, in.Target, target)
	if how.Until != "" {
		return showSought(ctx, s, how.Until)
	}
	direction := cmp.Or(how.Direction, "down")
	done := fmt.Sprintf("Scrolled %s, to %d of %d px", direction, at.Top, at.Max)
	switch {
	case at.Revealed:
		done = fmt.Sprintf("Scrolled %s into view", target)
	case !at.Moved:
		done = "Scrolled " + direction + ", but the page goes no further"
	}
	return b.showChange(ctx, s, done, before)
}

// showSought gives the lines that a scroll was looking for, which a list of all
// that it changed might have no room for.
func showSought(ctx context.Context, s *profile.Session, sought string) (tool.Reply, error) {
	changes, err := s.Changes(ctx)
	if err != nil {
		return tool.Reply{}, err
	}
	found, err := s.SnapshotStart(ctx, sought, changesBudget)
	if err != nil {
		return tool.Reply{}, err
	}
	lines := append([]string{fmt.Sprintf("Scrolled until %.200q showed", sought)}, s.Events().Lines()...)
	lines = append(lines, excerpt(found, 0, changesBudget, changesBudget, "call snapshot with that query and"))
	if len(changes.Lines) > 1 {
		lines = append(lines, "[What is around it has changed too; snapshot shows it.]")
	}
	return tool.Encode(strings.Join(lines, "\n"))
}
