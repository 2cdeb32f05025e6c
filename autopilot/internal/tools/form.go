package tools

import (
	"context"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/tool"
)

type fillArgs struct {
	targetArgs
	textArgs
}

func (b *Browser) fill(ctx context.Context, s *profile.Session, in fillArgs) (tool.Reply, error) {
	before := s.URL()
	field, err := s.Fill(ctx, in.Target, in.Text)
	if err != nil {
		return tool.Reply{}, err
	}
	b.recordOn(s, playbook.Step{Action: "fill", Text: &in.Text}, in.Target, field)
	return b.showChange(ctx, s, fmt.Sprintf("Filled %s", field), before)
}

type selectArgs struct {
	targetArgs
	Value string   `json:"value"`
	Also  []string `json:"also,omitempty" jsonschema:"More values, for a multiple list" max:"1000"`
}

func (b *Browser) selectOption(ctx context.Context, s *profile.Session, in selectArgs) (tool.Reply, error) {
	before, values := s.URL(), append([]string{in.Value}, in.Also...)
	list, err := s.Select(ctx, in.Target, values...)
	if err != nil {
		return tool.Reply{}, err
	}
	b.recordOn(s, playbook.Step{Action: "select_option", Value: &in.Value, Values: in.Also}, in.Target, list)
	return b.showChange(ctx, s, fmt.Sprintf("Selected %q in %s", strings.Join(values, ", "), list), before)
}

type attachArgs struct {
	Selector string `json:"selector" max:"2000"`
	Path     string `json:"path" max:"4096"`
}

func (b *Browser) attachFile(ctx context.Context, s *profile.Session, in attachArgs) (tool.Reply, error) {
	path, err := b.Files.Resolve(in.Path)
	if err != nil {
		return tool.Reply{}, err
	}
	before := s.URL()
	field, err := s.Attach(ctx, in.Selector, path)
	if err != nil {
		return tool.Reply{}, err
	}
	b.recordOn(s, playbook.Step{Action: "attach_file", Path: in.Path}, in.Selector, field)
	return b.showChange(ctx, s, fmt.Sprintf("Attached %s to %s", path, in.Selector), before)
}
