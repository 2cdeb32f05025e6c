package describe

import (
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/mask"
)

// Whole is like [Describer.Stage], and adds the stage's prose and the source of its
// code. Known masks the secrets that the files store elsewhere.
func (d *Describer) Whole(stage *model.Stage, known *mask.Masker) []Property {
	list := d.Stage(stage)
	for i, p := range list {
		if p.Code {
			list[i].Value = secret.Code(stage, p.Exact)
		}
	}
	prose := func(name, text string) {
		if text = strings.TrimSpace(text); text != "" {
			list = append(list, Property{Name: name, Value: secret.Prose(text), Exact: text})
		}
	}
	if stage.Type == model.Note {
		prose("note", stage.Narrative)
	} else {
		prose("description", stage.Narrative)
	}
	prose("preconditions", strings.Join(stage.Preconditions, "\n"))
	prose("postconditions", strings.Join(stage.Postconditions, "\n"))
	for i := range list {
		list[i].Value = known.Mask(list[i].Value)
	}
	return list
}
