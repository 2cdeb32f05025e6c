package rehearsal

import (
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// initial returns the value that a data item starts with.
func (e *engine) initial(stage *model.Stage) (expr.Value, error) {
	item, dataType := stage.Item, expr.TypeNamed(stage.Item.DataType)
	if value, set := e.Environment[stage.Name]; set && stage.IsEnvironment() {
		return e.convert(value.Clone(), dataType)
	}
	switch dataType {
	case expr.Password:
		// An export obfuscates it.
		return expr.Zero(dataType), nil
	case expr.Collection:
		value, err := initialTable(item.Fields, item.Rows)
		if err == nil {
			setSingleRow(value.Table(), item.SingleRow)
		}
		return value, err
	}
	return expr.Decode(dataType, item.Initial)
}

// setSingleRow gives a single-row collection its row.
func setSingleRow(table *expr.Table, single bool) {
	table.SingleRow = single
	if single && table.Len() == 0 {
		table.Append(table.BlankRow()...)
	}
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
		row := table.BlankRow()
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
		table.Append(row...)
	}
	return expr.TableOf(table), nil
}

// convert casts a value. A password that serves as text stays a password, so
// that no log shows it.
func (e *engine) convert(value expr.Value, to expr.Type) (expr.Value, error) {
	if value.Type() == expr.Password && to == expr.Text {
		return value, nil
	}
	return e.evaluator.Cast(value, to)
}

// conform returns a copy of a value in the declared type. A defined collection
// refuses a field that it lacks.
func (e *engine) conform(value expr.Value, declared model.Field) (expr.Value, error) {
	value, err := e.convert(value, expr.TypeNamed(declared.Type))
	source := value.Table()
	if err != nil || source == nil || len(declared.Fields) == 0 {
		return value.Clone(), err
	}
	table := emptyTable(declared.Fields)
	nested := slices.ContainsFunc(declared.Fields, func(field model.Field) bool { return len(field.Fields) > 0 })
	if !nested && slices.Equal(table.Fields, source.Fields) {
		return value.Clone(), nil
	}
	columns := make([]int, len(source.Fields))
	for i, field := range source.Fields {
		columns[i] = columnOf(table, field.Name)
		if columns[i] < 0 && source.Len() > 0 {
			return expr.Value{}, fmt.Errorf("the collection's definition has no field %s", field.Name)
		}
	}
	for _, cells := range source.All() {
		row := table.BlankRow()
		for i, column := range columns {
			row[column], err = e.conform(cells[i], declared.Fields[column])
			if err != nil {
				return expr.Value{}, fmt.Errorf("field %s: %w", source.Fields[i].Name, err)
			}
		}
		table.Append(row...)
	}
	return expr.TableOf(table), nil
}
