package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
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
		b.recordOpenedList(s, in.Target, list, err)
		return tool.Reply{}, err
	}
	b.recordOn(s, playbook.Step{Action: "select_option", Value: &in.Value, Values: in.Also}, in.Target, list)
	return b.showChange(ctx, s, fmt.Sprintf("Selected %q in %s", strings.Join(values, ", "), list), before)
}

// recordOpenedList keeps a replay true to a failed choice that left its list open.
func (b *Browser) recordOpenedList(s *profile.Session, target string, list *page.Element, err error) {
	if errors.Is(err, page.ErrListLeftOpen) {
		b.recordOn(s, playbook.Step{Action: "click"}, target, list)
	}
}

type attachArgs struct {
	Selector string   `json:"selector" max:"2000"`
	Path     string   `json:"path,omitempty" path:"true" max:"4096"`
	Paths    []string `json:"paths,omitempty" path:"true" max:"100"`
}

func (b *Browser) attachFile(ctx context.Context, s *profile.Session, in attachArgs) (tool.Reply, error) {
	before, paths := s.URL(), in.Paths
	if in.Path != "" || len(paths) == 0 {
		paths = append([]string{in.Path}, paths...)
	}
	_, resolved, err := b.attach(ctx, s, in.Selector, paths)
	if err != nil {
		return tool.Reply{}, err
	}
	return b.showChange(ctx, s, fmt.Sprintf("Attached %s to %s", strings.Join(resolved, ", "), in.Selector), before)
}

func (b *Browser) attach(ctx context.Context, s *profile.Session, target string, paths []string) (field *page.Element, resolved []string, err error) {
	if resolved, err = b.Files.ResolveAll(paths); err != nil {
		return nil, nil, err
	}
	if field, err = s.Attach(ctx, target, resolved...); err != nil {
		return nil, nil, err
	}
	b.recordOn(s, playbook.Step{Action: "attach_file", Path: paths[0], Paths: paths[1:]}, target, field)
	return field, resolved, nil
}
