package rehearsal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// instance is the data of a running process or object.
type instance struct {
	definition *model.Definition
	// values has the data items that have been used since their last reset.
	values map[*model.Stage]*expr.Value
	// objects has those that this instance has called; each caller gets its own.
	objects map[*model.Definition]*instance
}

func newInstance(definition *model.Definition) *instance {
	return &instance{definition, map[*model.Stage]*expr.Value{}, map[*model.Definition]*instance{}}
}

// reset forgets the items that start afresh whenever their page runs.
func (in *instance) reset(page *model.Page) {
	for _, stage := range page.Stages {
		if stage.Item != nil && stage.Item.AlwaysInit {
			delete(in.values, stage)
		}
	}
}

// place is a data item, or a field of a current row.
type place struct {
	value *expr.Value
	item  *model.Item
	// declared is the type, and for a defined collection the fields.
	declared model.Field
}

func (f *frame) find(name string) (place, error) {
	path := strings.Split(name, ".")
	stage := f.page.Item(path[0])
	if stage == nil {
		return place{}, fmt.Errorf("there is no data item [%s] on page '%s'", path[0], f.page.Name)
	}
	at := place{f.instance.values[stage], stage.Item, model.Field{Type: stage.Item.DataType, Fields: stage.Item.Fields}}
	if at.value == nil {
		value, err := f.initial(stage)
		if err != nil {
			return place{}, fmt.Errorf("the initial value of [%s]: %w", stage.Name, err)
		}
		at.value, f.instance.values[stage] = &value, &value
	}
	for i, field := range path[1:] {
		table, owner := at.value.Table(), strings.Join(path[:i+1], ".")
		if table == nil {
			return place{}, fmt.Errorf("[%s] is not a collection", owner)
		}
		row, err := currentRow(table, owner)
		if err != nil {
			return place{}, err
		}
		column := table.Column(field)
		if column < 0 {
			return place{}, fmt.Errorf("the collection %s has no field %s; it has %s", owner, field, fieldNames(table))
		}
		at.value = &row[column]
		at.declared = model.Field{Type: string(table.Fields[column].Type), Fields: subfields(at.declared.Fields, field)}
	}
	return at, nil
}

func currentRow(table *expr.Table, name string) ([]expr.Value, error) {
	if table.Current < 0 || table.Current >= len(table.Rows) {
		return nil, fmt.Errorf("the collection %s has no current row", name)
	}
	return table.Rows[table.Current], nil
}

func fieldNames(table *expr.Table) string {
	names := make([]string, len(table.Fields))
	for i, field := range table.Fields {
		names[i] = field.Name
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func subfields(fields []model.Field, name string) []model.Field {
	if i := slices.IndexFunc(fields, func(f model.Field) bool { return f.Name == name }); i >= 0 {
		return fields[i].Fields
	}
	return nil
}

func (f *frame) initial(stage *model.Stage) (expr.Value, error) {
	item, dataType := stage.Item, expr.TypeNamed(stage.Item.DataType)
	if value, set := f.Environment[stage.Name]; set && item.Exposure == "Environment" {
		return convert(value, dataType)
	}
	switch dataType {
	case expr.Password:
		// An export obfuscates it.
		return expr.Zero(dataType), nil
	case expr.Collection:
		value, err := initialTable(item.Fields, item.Rows)
		if err == nil && item.SingleRow && len(item.Rows) == 0 {
			value.Table().AddRow()
		}
		return value, err
	}
	return expr.Decode(dataType, item.Initial)
}

func emptyTable(fields []model.Field) *expr.Table {
	table := &expr.Table{}
	for _, field := range fields {
		table.Fields = append(table.Fields, expr.Field{Name: field.Name, Type: expr.TypeNamed(field.Type)})
	}
	return table
}

func initialTable(fields []model.Field, rows []model.Row) (expr.Value, error) {
	if len(fields) == 0 && len(rows) > 0 {
		for _, cell := range rows[0] {
			fields = append(fields, model.Field{Name: cell.Name, Type: cell.Type})
		}
	}
	table := emptyTable(fields)
	for _, cells := range rows {
		row := table.AddRow()
		for _, cell := range cells {
			var err error
			switch column := table.Column(cell.Name); {
			case column < 0 || table.Fields[column].Type == expr.Password:
			case table.Fields[column].Type == expr.Collection:
				row[column], err = initialTable(fields[column].Fields, cell.Rows)
			default:
				row[column], err = expr.Decode(table.Fields[column].Type, cell.Value)
			}
			if err != nil {
				return expr.Value{}, fmt.Errorf("field %s: %w", cell.Name, err)
			}
		}
	}
	return expr.TableOf(table), nil
}

// convert casts a value. A password that serves as text stays a password, so
// that no log shows it.
func convert(value expr.Value, to expr.Type) (expr.Value, error) {
	if value.Type() == expr.Password && to == expr.Text {
		return value, nil
	}
	return value.Cast(to)
}

// conform returns a copy of a value in the declared type. A defined collection
// refuses a field that it lacks.
func conform(value expr.Value, declared model.Field) (expr.Value, error) {
	value, err := convert(value, expr.TypeNamed(declared.Type))
	source := value.Table()
	if err != nil || source == nil || len(declared.Fields) == 0 {
		return value.Clone(), err
	}
	table := emptyTable(declared.Fields)
	for _, cells := range source.Rows {
		row := table.AddRow()
		for i, field := range source.Fields {
			column := table.Column(field.Name)
			if column < 0 {
				return expr.Value{}, fmt.Errorf("the collection's definition has no field %s", field.Name)
			}
			if row[column], err = conform(cells[i], declared.Fields[column]); err != nil {
				return expr.Value{}, fmt.Errorf("field %s: %w", field.Name, err)
			}
		}
	}
	return expr.TableOf(table), nil
}

// store sets a data item or field, and returns the value as it was stored.
func (f *frame) store(name string, value expr.Value) (expr.Value, error) {
	at, err := f.find(name)
	if err != nil {
		return expr.Value{}, err
	}
	if at.item.Exposure == "Environment" {
		return expr.Value{}, fmt.Errorf("[%s] is an environment variable, and read-only", name)
	}
	if value, err = conform(value, at.declared); err != nil {
		return expr.Value{}, fmt.Errorf("store in [%s]: %w", name, err)
	}
	*at.value = value
	return value, nil
}

// storeAll stores each value whose parameter names a data item.
func (f *frame) storeAll(parameters []model.Parameter, values Values) error {
	for _, parameter := range parameters {
		if value, given := values[parameter.Name]; given && parameter.Item != "" {
			if _, err := f.store(parameter.Item, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *frame) table(name string) (*expr.Table, error) {
	value, err := f.Item(name)
	if err == nil && value.Table() == nil {
		err = fmt.Errorf("[%s] is not a collection", name)
	}
	return value.Table(), err
}

func (f *frame) evaluate(source string, as expr.Type) (value expr.Value, err error) {
	parsed := f.parsed[source]
	if parsed == nil {
		parsed, err = expr.Parse(source)
		f.parsed[source] = parsed
	}
	if err == nil {
		value, err = parsed.Eval(environment{f})
	}
	if err == nil {
		value, err = convert(value, as)
	}
	if err != nil {
		return expr.Value{}, fmt.Errorf("failed to evaluate expression '%.200s' - %w", source, err)
	}
	return value, nil
}

// Item returns the value of a data item or field.
func (f *frame) Item(name string) (expr.Value, error) {
	at, err := f.find(name)
	if err != nil {
		return expr.Value{}, err
	}
	return *at.value, nil
}

// environment is a frame as an [expr.Env].
type environment struct{ *frame }

func (e environment) Now() time.Time { return e.engine.Now() }

func (e environment) Session(function string) (expr.Value, error) {
	switch function {
	case "IsStopRequested":
		return expr.FlagOf(e.StopRequested != nil && e.StopRequested()), nil
	case "GetSessionId":
		return expr.TextOf(e.ID), nil
	case "GetStartTime":
		return expr.DateTimeOf(e.started), nil
	case "GetResourceName", "GetUserName", "GetConnectionName":
		return expr.TextOf("rehearsal"), nil
	case "ExceptionType", "ExceptionDetail", "ExceptionStage":
		current := e.currentException()
		if current == nil {
			return expr.Value{}, fmt.Errorf("%s works only between a Recover and a Resume", function)
		}
		parts := map[string]string{"ExceptionType": current.Type, "ExceptionDetail": current.Detail, "ExceptionStage": current.Stage.Name}
		return expr.TextOf(parts[function]), nil
	}
	return expr.Value{}, unsupported("the function %s", function)
}
