package rehearsal

import (
	"context"
	"errors"
	"fmt"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// call runs a stage that has inputs and outputs: an Action, SubSheet, Process or Code.
func (f *frame) call(ctx context.Context) error {
	f.clockReads = 0
	inputs, err := f.evaluateInputs()
	if err != nil {
		return err
	}
	call := Call{Stage: f.stage, Inputs: inputs}
	answer := f.askHook(call)
	if answer == nil {
		outputs, err := f.dispatch(ctx, inputs)
		if err == nil {
			return f.storeAll(f.stage.Outputs, outputs)
		}
		if !f.autoStub(call, err) {
			return err
		}
		answer = &Answer{}
	}
	if answer.Exception == nil {
		f.log("")
	}
	return f.apply(answer)
}

func (f *frame) evaluateInputs() (Values, error) {
	inputs := Values{}
	for _, input := range f.stage.Inputs {
		if input.Expression == "" {
			continue
		}
		value, err := f.evaluate(input.Expression, expr.TypeNamed(input.Type))
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", input.Name, err)
		}
		inputs[input.Name] = value.Clone()
	}
	return inputs, nil
}

func (f *frame) dispatch(ctx context.Context, inputs Values) (Values, error) {
	if object := f.goObject(); object != nil {
		outputs, err := object(ctx, f.stage.Action, inputs)
		if err == nil {
			f.log("")
		}
		return outputs, err
	}
	page, err := f.callee()
	if err != nil {
		return nil, err
	}
	// The call's row comes before those of the page that it calls.
	f.log("")
	callee, exception := f.instanceFor(ctx, page)
	if exception != nil {
		return nil, exception
	}
	outputs, exception := f.runPage(ctx, f, callee, page, inputs)
	if exception != nil {
		return nil, exception
	}
	return outputs, nil
}

// goObject returns what runs the current Action stage in place of XML, or nil.
func (f *frame) goObject() Object {
	stage := f.stage
	if stage.Type != model.Action {
		return nil
	}
	name := stage.Object
	if internal, found := catalog.Internal(name); found {
		name = internal.Class
	}
	switch {
	case f.Objects[name] != nil:
		return f.Objects[name]
	case name == catalog.Collections:
		return f.collections
	case name == catalog.Locks:
		return f.lock
	}
	return f.standardObject(name, stage.Action, f.exports.Object(f.page.Definition, name), stage.Outputs)
}

func (f *frame) callee() (*model.Page, error) {
	stage, from := f.stage, f.page.Definition
	page := f.exports.Callee(stage)
	switch {
	case stage.Type == model.SubSheet && page == nil:
		return nil, fmt.Errorf("the page that '%s' calls does not exist", stage.Name)
	case stage.Type == model.Process && page == nil:
		return nil, unsupported("the process %s, which is not among the files", stage.Callee)
	case stage.Type == model.SubSheet || stage.Type == model.Process:
		return page, nil
	case stage.Type != model.Action:
		return nil, unsupported("%s stages", stage.Type)
	case stage.Object == "":
		return nil, errors.New("the stage names no business object")
	case f.exports.Object(from, stage.Object) != nil:
		if page == nil || !page.Published {
			return nil, fmt.Errorf("the business object %s does not support the action '%s'", stage.Object, stage.Action)
		}
		return page, nil
	case f.exports.WebAPI(from, stage.Object) != nil:
		return nil, unsupported("calling the web API %s", stage.Object)
	}
	if _, isStandard := catalog.Standard(stage.Object); isStandard {
		return nil, unsupported("the action %s of %s", stage.Action, stage.Object)
	}
	return nil, unsupported("the object %s, which is not among the files", stage.Object)
}

// instanceFor returns the data that a called page works on. An object is
// initialised when it is first used.
func (f *frame) instanceFor(ctx context.Context, page *model.Page) (*instance, *Exception) {
	definition := page.Definition
	switch f.stage.Type {
	case model.SubSheet:
		return f.instance, nil
	case model.Process:
		return newInstance(definition), nil
	}
	if object := f.instance.objects[definition]; object != nil {
		return object, nil
	}
	object, exception := f.initialise(ctx, f, definition)
	if exception == nil {
		f.instance.objects[definition] = object
	}
	return object, exception
}

// initialise runs an object's first page. The caller may be nil.
func (e *engine) initialise(ctx context.Context, caller *frame, definition *model.Definition) (*instance, *Exception) {
	object := newInstance(definition)
	_, exception := e.runPage(ctx, caller, object, definition.Pages[0], nil)
	if exception == nil {
		e.objects = append(e.objects, object)
	}
	return object, exception
}
