package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/standard"
	"example.com/rpa-mcp.git/blueprism/internal/vbo"
)

// standardObject returns our own version of a standard object's action, or nil
// if there is none or the copy in the files is to run instead. That copy, the
// definition, may be nil. Wanted are the outputs that the caller has.
func (e *engine) standardObject(name, action string, definition *model.Definition, wanted []model.Parameter) Object {
	if !vbo.Has(name, action) {
		return nil
	}
	if definition != nil && e.customised(definition) {
		page := definition.Action(action)
		if page == nil || !reachesCode(page, map[*model.Page]bool{}) {
			return nil
		}
	}
	return func(ctx context.Context, action string, in Values) (Values, error) {
		outputs, err := e.standard.Call(ctx, name, action, in)
		if thrown, ok := errors.AsType[*vbo.Exception](err); ok {
			return nil, &Exception{Type: thrown.Type, Detail: thrown.Detail}
		}
		if err != nil {
			return nil, err
		}
		return matchOutputs(outputs, wanted)
	}
}

// customised warns, once, of a copy of a standard object that is not the vendor's.
func (e *engine) customised(definition *model.Definition) bool {
	origin, judged := e.editions[definition]
	if !judged {
		origin = standard.Judge(definition)
		e.editions[definition] = origin
		if origin == standard.Customised {
			e.warn(fmt.Sprintf("the copy of %s in the files is customised; where its actions need Code, the standard behaviour ran instead", definition.Name))
		}
	}
	return origin == standard.Customised
}

func reachesCode(page *model.Page, seen map[*model.Page]bool) bool {
	if page == nil || seen[page] {
		return false
	}
	seen[page] = true
	for _, stage := range page.Stages {
		if stage.Type == model.Code || stage.Type == model.SubSheet && reachesCode(page.Definition.Page(stage.Callee), seen) {
			return true
		}
	}
	return false
}

// matchOutputs names outputs as the caller spells them. An output that the
// caller stores and we lack shows that it means another version of the action.
func matchOutputs(outputs Values, wanted []model.Parameter) (Values, error) {
	matched := Values{}
	for _, parameter := range wanted {
		for name, value := range outputs {
			if strings.EqualFold(name, strings.TrimSpace(parameter.Name)) {
				matched[parameter.Name] = value
			}
		}
		if _, found := matched[parameter.Name]; !found && parameter.Item != "" {
			return nil, unsupported("a version of this action that has the output %s", parameter.Name)
		}
	}
	return matched, nil
}
