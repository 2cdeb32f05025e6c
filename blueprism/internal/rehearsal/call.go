package rehearsal

import (
	"context"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// call runs an Action, SubSheet or Process stage.
func (f *frame) call(ctx context.Context) error {
	inputs := Values{}
	for _, input := range f.stage.Inputs {
		if input.Expression == "" {
			continue
		}
		value, err := f.evaluate(input.Expression, expr.TypeNamed(input.Type))
		if err != nil {
			return fmt.Errorf("input %s: %w", input.Name, err)
		}
		inputs[input.Name] = value.Clone()
	}
	outputs, err := f.dispatch(ctx, inputs)
	if err != nil {
		return err
	}
	return f.storeAll(f.stage.Outputs, outputs)
}

func (f *frame) dispatch(ctx context.Context, inputs Values) (Values, error) {
	stage := f.stage
	object := f.Objects[stage.Object]
	if stage.Object == catalog.Collections {
		object = f.collections
	}
	if object != nil {
		outputs, err := object(ctx, stage.Action, inputs)
		if err == nil {
			f.log("")
		}
		return outputs, err
	}
	// The call's row comes before those of the page that it calls.
	f.log("")
	callee, page, err := f.callee(ctx)
	if err != nil {
		return nil, err
	}
	outputs, exception := f.runPage(ctx, f, callee, page, inputs)
	if exception != nil {
		return nil, exception
	}
	return outputs, nil
}

func (f *frame) callee(ctx context.Context) (*instance, *model.Page, error) {
	stage, from := f.stage, f.page.Definition
	switch stage.Type {
	case model.SubSheet:
		if page := from.Page(stage.Callee); page != nil {
			return f.instance, page, nil
		}
		return nil, nil, fmt.Errorf("the page that '%s' calls does not exist", stage.Name)
	case model.Process:
		if process := f.exports.Process(from, stage.Callee); process != nil {
			return newInstance(process), process.Pages[0], nil
		}
		return nil, nil, unsupported("the process %s, which is not among the files", stage.Callee)
	}
	definition := f.exports.Object(from, stage.Object)
	if definition == nil {
		return nil, nil, unsupported("the object %s, which is not among the files", stage.Object)
	}
	action := definition.PageNamed(stage.Action)
	if action == nil || !action.Published {
		return nil, nil, fmt.Errorf("the business object %s does not support the action '%s'", stage.Object, stage.Action)
	}
	object := f.instance.objects[definition]
	if object == nil {
		object = newInstance(definition)
		if _, exception := f.runPage(ctx, f, object, definition.Pages[0], nil); exception != nil {
			return nil, nil, exception
		}
		f.instance.objects[definition], f.objects = object, append(f.objects, object)
	}
	return object, action, nil
}

// collections is the internal object that works on the caller's collections, by name.
func (f *frame) collections(_ context.Context, action string, in Values) (Values, error) {
	name := in.text("Collection Name")
	table, err := f.table(name)
	if err != nil {
		return nil, err
	}
	switch action {
	case "Count Rows":
		return Values{"Count": expr.IntOf(len(table.Rows))}, nil
	case "Count Columns":
		return Values{"Count": expr.IntOf(len(table.Fields))}, nil
	case "Add Row":
		table.AddRow()
		table.Current = len(table.Rows) - 1
	case "Remove Row":
		if _, err := currentRow(table, name); err != nil {
			return nil, err
		}
		table.Rows = slices.Delete(table.Rows, table.Current, table.Current+1)
		f.nextRow[table], table.Current = table.Current, -1
	case "Remove All Rows":
		table.Rows = nil
	default:
		return nil, unsupported("the Collections action %s", action)
	}
	return nil, nil
}
