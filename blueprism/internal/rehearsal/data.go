package rehearsal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// instance is the data of a running process or object.
type instance struct {
	definition *model.Definition
	// variables has the data items that have been used since their last reset.
	variables map[*model.Stage]*variable
	// objects has those that this instance has called; each caller gets its own.
	objects map[*model.Definition]*instance
}

func newInstance(definition *model.Definition) *instance {
	return &instance{definition: definition, variables: map[*model.Stage]*variable{}, objects: map[*model.Definition]*instance{}}
}

// reset forgets the items that start afresh whenever their page runs.
func (in *instance) reset(page *model.Page) {
	for _, stage := range page.Stages {
		if stage.Item != nil && stage.Item.AlwaysInit {
			delete(in.variables, stage)
		}
	}
}

// variable is a data item. It alone holds its table, and may change it.
type variable struct {
	value  expr.Value
	cursor cursor
}

// noRow is the row of a cursor after a loop.
const noRow = -1

// cursor is the current row of a collection, at first its first.
type cursor struct {
	row int
	// removed says that the current row is gone, and that a loop goes on at row.
	removed bool
	// nested has the cursors of the collections in the current row, by column.
	nested map[int]*cursor
}

func (c *cursor) moveTo(row int) { *c = cursor{row: row} }

func (c *cursor) check(table *expr.Table, name string) error {
	if c.removed || c.row == noRow || c.row >= table.Len() {
		return fmt.Errorf("the collection %s has no current row", name)
	}
	return nil
}

func (c *cursor) within(column int) *cursor {
	if c.nested == nil {
		c.nested = map[int]*cursor{}
	}
	if c.nested[column] == nil {
		c.nested[column] = &cursor{}
	}
	return c.nested[column]
}

// place is a data item, or a field of a current row.
type place struct {
	value expr.Value
	// cursor is nil for a field that is no collection.
	cursor *cursor
	stage  *model.Stage
	// declared is the type, and for a defined collection the fields.
	declared model.Field
	// variable is the data item, and path the cells that lead from it to a field.
	variable *variable
	path     []cell
}

type cell struct {
	table       *expr.Table
	row, column int
}

// set replaces the value. A table inside a row may be shared, so it is replaced too.
func (p *place) set(value expr.Value) {
	if len(p.path) == 0 {
		p.variable.value = value
		return
	}
	for _, at := range slices.Backward(p.path[1:]) {
		table := at.table.Clone()
		table.Set(at.row, at.column, value)
		value = expr.TableOf(table)
	}
	top := p.path[0]
	top.table.Set(top.row, top.column, value)
}

// edit changes the table of a collection.
func (p *place) edit(change func(*expr.Table)) {
	table := p.value.Table()
	if len(p.path) > 0 {
		table = table.Clone()
	}
	change(table)
	p.set(expr.TableOf(table))
}

func (f *frame) find(name string) (place, error) {
	itemName, fields, hasField := strings.Cut(name, ".")
	stage := f.page.Item(itemName)
	if stage == nil {
		return place{}, fmt.Errorf("there is no data item [%s] on page '%s'", itemName, f.page.Name)
	}
	v := f.instance.variables[stage]
	if v == nil {
		value, err := f.initial(stage)
		if err != nil {
			return place{}, fmt.Errorf("the initial value of [%s]: %w", stage.Name, err)
		}
		v = &variable{value: value}
		f.instance.variables[stage] = v
	}
	declared := model.Field{Type: stage.Item.DataType, Fields: stage.Item.Fields}
	at := place{value: v.value, cursor: &v.cursor, stage: stage, declared: declared, variable: v}
	for hasField {
		owner := name[:len(name)-len(fields)-1]
		var field string
		field, fields, hasField = strings.Cut(fields, ".")
		if err := at.enter(owner, field); err != nil {
			return place{}, err
		}
	}
	return at, nil
}

// enter moves from a collection, which is named owner, to a field of its current row.
func (p *place) enter(owner, field string) error {
	table := p.value.Table()
	if table == nil {
		return fmt.Errorf("[%s] is not a collection", owner)
	}
	if err := p.cursor.check(table, owner); err != nil {
		return err
	}
	column := columnOf(table, field)
	if column < 0 {
		return fmt.Errorf("the collection %s has no field %s; it has %s", owner, field, cmp.Or(strings.Join(table.Names(), ", "), "none"))
	}
	p.path = append(p.path, cell{table: table, row: p.cursor.row, column: column})
	p.value = table.Row(p.cursor.row)[column]
	p.declared = model.Field{Type: string(table.Fields[column].Type), Fields: subfields(p.declared.Fields, table.Fields[column].Name)}
	if p.value.Table() == nil {
		p.cursor = nil
	} else {
		p.cursor = p.cursor.within(column)
	}
	return nil
}

// columnOf finds a field whatever its letter case and outer spaces, or returns -1.
func columnOf(table *expr.Table, name string) int {
	if column := table.Column(name); column >= 0 {
		return column
	}
	return slices.IndexFunc(table.Fields, func(field expr.Field) bool { return model.Fold(field.Name) == model.Fold(name) })
}

func subfields(fields []model.Field, name string) []model.Field {
	if i := slices.IndexFunc(fields, func(f model.Field) bool { return f.Name == name }); i >= 0 {
		return fields[i].Fields
	}
	return nil
}

func (f *frame) findCollection(name string) (place, error) {
	at, err := f.find(name)
	if err == nil && at.value.Table() == nil {
		err = fmt.Errorf("[%s] is not a collection", name)
	}
	return at, err
}

// Item returns the value of a data item or field. Clone it to keep it.
func (f *frame) Item(name string) (expr.Value, error) {
	at, err := f.find(name)
	return at.value, err
}

// store sets a data item or field, and returns the value as it was stored.
func (f *frame) store(name string, value expr.Value) (expr.Value, error) {
	at, err := f.find(name)
	if err != nil {
		return expr.Value{}, err
	}
	if at.stage.IsEnvironment() {
		return expr.Value{}, fmt.Errorf("[%s] is an environment variable, and read-only", name)
	}
	value, err = f.conform(value, at.declared)
	if err != nil {
		return expr.Value{}, fmt.Errorf("store in [%s]: %w", name, err)
	}
	if table := value.Table(); table != nil {
		at.cursor.moveTo(0)
		if len(at.path) == 0 && len(at.declared.Fields) > 0 {
			setSingleRow(table, at.stage.Item.SingleRow)
		}
	}
	if !value.Equal(at.value) {
		f.progress()
	}
	at.set(value)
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
