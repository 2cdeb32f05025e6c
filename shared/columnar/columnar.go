// Package columnar writes lists without repeating their keys on every row.
package columnar

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// maxPlain is the longest list that is written as an array of objects.
const maxPlain = 3

// Rows is a list of structs. Past three rows its JSON is {columns, data}: a
// column that no row has is left out, and a field that one row omits is null.
type Rows[T any] []T

type table struct {
	Columns []string            `json:"columns"`
	Data    [][]json.RawMessage `json:"data"`
}

// MarshalJSON implements [json.Marshaler].
func (r Rows[T]) MarshalJSON() ([]byte, error) {
	if len(r) <= maxPlain {
		return encode(append([]T{}, r...))
	}
	t := table{Columns: []string{}}
	cells := make([]map[string]json.RawMessage, len(r))
	for i, row := range r {
		var err error
		if cells[i], err = t.readRow(row); err != nil {
			return nil, err
		}
	}
	for _, byColumn := range cells {
		row := make([]json.RawMessage, len(t.Columns))
		for i, column := range t.Columns {
			row[i] = byColumn[column]
		}
		t.Data = append(t.Data, row)
	}
	return encode(t)
}

// readRow returns a row's cells. It adds each new column after the row's
// previous one, which keeps the struct's order when rows omit fields.
func (t *table) readRow(row any) (map[string]json.RawMessage, error) {
	object, err := encode(row)
	if err != nil {
		return nil, err
	}
	dec := json.NewDecoder(bytes.NewReader(object))
	if open, _ := dec.Token(); open != json.Delim('{') {
		return nil, fmt.Errorf("columnar: a row of type %T is not an object", row)
	}
	cells := map[string]json.RawMessage{}
	for next := 0; dec.More(); next++ {
		key, err := dec.Token()
		if err != nil {
			return nil, err
		}
		var cell json.RawMessage
		if err := dec.Decode(&cell); err != nil {
			return nil, err
		}
		column := key.(string)
		cells[column] = cell
		if at := slices.Index(t.Columns, column); at >= 0 {
			next = at
		} else {
			t.Columns = slices.Insert(t.Columns, next, column)
		}
	}
	return cells, nil
}

// UnmarshalJSON reads either form.
func (r *Rows[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*[]T)(r))
	}
	var t table
	if err := json.Unmarshal(data, &t); err != nil {
		return err
	}
	objects := make([]map[string]json.RawMessage, len(t.Data))
	for i, row := range t.Data {
		if len(row) != len(t.Columns) {
			return fmt.Errorf("columnar: row %d has %d cells for %d columns", i, len(row), len(t.Columns))
		}
		objects[i] = map[string]json.RawMessage{}
		for j, cell := range row {
			if string(cell) != "null" {
				objects[i][t.Columns[j]] = cell
			}
		}
	}
	plain, err := encode(objects)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, (*[]T)(r))
}

// encode leaves <, > and & alone, as escapes would cost the reader tokens.
func encode(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return buf.Bytes(), err
}
