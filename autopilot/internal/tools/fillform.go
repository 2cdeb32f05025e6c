package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/tool"
)

type formField struct {
	Target string     `json:"target" max:"2000"`
	Value  fieldValue `json:"value" type:"string,boolean,number,array"`
	Also   []string   `json:"also,omitempty" max:"1000"`
}

// fieldValue is one text or more. A number, true and false stand for their spelling.
type fieldValue []string

func (v *fieldValue) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		text := string(data)
		_ = json.Unmarshal(data, &text) // changes only a string
		*v = fieldValue{text}
		return nil
	}
	if json.Unmarshal(data, (*[]string)(v)) != nil || len(*v) == 0 {
		return errors.New("want a string, or an array of at least one")
	}
	return nil
}

type fillFormArgs struct {
	Fields []formField `json:"fields" min:"1" max:"200"`
}

// fillForm goes on after a field that fails, so that one reply names every
// fault. It stops once the page is no longer the form.
func (b *Browser) fillForm(ctx context.Context, s *profile.Session, in fillFormArgs) (tool.Reply, error) {
	before := s.URL()
	var lines []string
	set := 0
	for i, field := range in.Fields {
		if reason := interruption(ctx, s, before); reason != "" {
			lines = append(lines, fmt.Sprintf("%d to %d: not tried, since %s", i+1, len(in.Fields), reason))
			break
		}
		element, err := b.setField(ctx, s, field)
		if err != nil {
			lines = append(lines, fmt.Sprintf("%d failed: %v", i+1, err))
			continue
		}
		set++
		lines = append(lines, fmt.Sprintf("%d set: %s", i+1, fieldName(element)))
		for _, event := range s.Events().Without(page.DialogOpen).Lines() {
			lines = append(lines, "  "+event)
		}
	}
	report := fmt.Sprintf("Set %d of %d fields.\n%s", set, len(in.Fields), strings.Join(lines, "\n"))
	if set == len(in.Fields) {
		return b.showChange(ctx, s, report, before)
	}
	changes, _ := s.Changes(ctx) // the fields' own faults say more
	return tool.Reply{}, errors.New(report + changeList(changes, ""))
}

// fieldName is short, since the list of changes has each field's role, ref and value.
func fieldName(e *page.Element) string {
	switch {
	case e.Role == "radio":
		return "radio group"
	case e.Name == "":
		return e.String()
	}
	return e.ShortName()
}

// interruption says why no more fields of the form at an address can be set.
func interruption(ctx context.Context, s *profile.Session, address string) string {
	path := func(address string) string { return address[:strings.IndexAny(address+"?", "?#")] }
	switch {
	case ctx.Err() != nil:
		return "the time ran out"
	case s.Dialog() != "":
		return "a dialog opened"
	case path(s.URL()) != path(address):
		return "the page went to another address"
	}
	return ""
}

// setField records what it does as the tool for that kind of field would.
func (b *Browser) setField(ctx context.Context, s *profile.Session, field formField) (*page.Element, error) {
	values := slices.Concat(field.Value, field.Also)
	element, entry, err := s.Set(ctx, field.Target, values...)
	if err != nil {
		b.recordOpenedList(s, field.Target, element, err)
		return nil, err
	}
	switch entry {
	case page.NeedsFile:
		element, _, err = b.attach(ctx, s, field.Target, values)
	case page.Selected:
		b.recordOn(s, playbook.Step{Action: "select_option", Value: &values[0], Values: values[1:]}, field.Target, element)
	case page.Filled:
		b.recordOn(s, playbook.Step{Action: "fill", Text: &values[0]}, field.Target, element)
	}
	return element, err
}
