package tools

import (
	"context"
	"fmt"
	"strings"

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
	targetArgs
	To string `json:"to" max:"2000"`
}

func (b *Browser) drag(ctx context.Context, s *profile.Session, in dragArgs) (tool.Reply, error) {
	from, to, err := s.Drag(ctx, in.Target, in.To)
	if err != nil {
		return tool.Reply{}, err
	}
	b.recordDrag(s, in, from, to)
	return b.showPage(ctx, s, fmt.Sprintf("Dragged %s to %s.", from, to))
}

type scrollArgs struct {
	Direction string `json:"direction,omitempty" jsonschema:"down (default), up, left or right" max:"100"`
}

func (b *Browser) scroll(ctx context.Context, s *profile.Session, in scrollArgs) (tool.Reply, error) {
	before, direction := s.URL(), strings.ToLower(in.Direction)
	if direction != "up" && direction != "left" && direction != "right" {
		direction = "down"
	}
	at, err := s.Scroll(ctx, direction)
	if err != nil {
		return tool.Reply{}, err
	}
	b.record(s, playbook.Step{Action: "scroll", Direction: direction})
	if !at.Moved {
		return b.showChange(ctx, s, "Scrolled "+direction+", but the page goes no further", before)
	}
	return b.showChange(ctx, s, fmt.Sprintf("Scrolled %s, to %d of %d px", direction, at.Top, at.Max), before)
}
