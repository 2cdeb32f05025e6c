package expr

import (
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/btree"
)

// Field is a column of a collection.
type Field struct {
	Name string
	Type Type
}

// Table is the content of a collection. Its zero value is empty.
//
// Copies share their rows until one is changed, so passing a collection costs
// the same whatever its size. Therefore Fields, a row and a table within a row
// are never changed in place, but replaced.
type Table struct {
	Fields []Field
	// SingleRow marks a collection that is defined as one record.
	SingleRow bool

	// rows are keyed by a serial number, which keeps their order.
	rows   btree.Map[int, []Value]
	serial int
}

// NewTable returns a table without rows.
func NewTable(fields ...Field) *Table { return &Table{Fields: fields} }

// TextTable returns a table of text fields, without rows.
func TextTable(names ...string) *Table {
	table := &Table{}
	for _, name := range names {
		table.Fields = append(table.Fields, Field{Name: name, Type: Text})
	}
	return table
}

// Column returns the index of the named field, or -1. An exact match wins over
// one in another letter case.
func (t *Table) Column(name string) int {
	if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Names returns the names of the fields.
func (t *Table) Names() []string {
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = field.Name
	}
	return names
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows.Len() }

// Row returns the row at an index from 0, or nil if there is none.
func (t *Table) Row(index int) []Value {
	_, row, _ := t.rows.GetAt(index)
	return row
}

// All yields each row with its index.
func (t *Table) All() iter.Seq2[int, []Value] {
	return func(yield func(int, []Value) bool) {
		index := -1
		t.rows.Scan(func(_ int, row []Value) bool {
			index++
			return yield(index, row)
		})
	}
}

// BlankRow returns a row of empty values, which is not yet in the table.
func (t *Table) BlankRow() []Value {
	row := make([]Value, len(t.Fields))
	for i, field := range t.Fields {
		row[i] = Zero(field.Type)
	}
	return row
}

// Append adds a row, which has one value for each field.
func (t *Table) Append(row ...Value) {
	t.serial++
	t.rows.Set(t.serial, row)
}

// AppendText adds a row to a table of text fields. A short row is padded.
func (t *Table) AppendText(texts []string) {
	row := t.BlankRow()
	for i, text := range texts {
		row[i] = TextOf(text)
	}
	t.Append(row...)
}

// Set replaces one value of an existing row.
func (t *Table) Set(index, column int, value Value) {
	serial, row, _ := t.rows.GetAt(index)
	row = slices.Clone(row)
	row[column] = value
	t.rows.Set(serial, row)
}

// Delete removes a row.
func (t *Table) Delete(index int) { t.rows.DeleteAt(index) }

// Clear removes every row.
func (t *Table) Clear() { t.rows = btree.Map[int, []Value]{} }

// Clone returns a table that can be changed without changing t.
func (t *Table) Clone() *Table {
	return &Table{Fields: t.Fields, SingleRow: t.SingleRow, rows: *t.rows.Copy(), serial: t.serial}
}
