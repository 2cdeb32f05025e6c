package trial

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// maxNesting bounds the collections within a collection that is given as JSON.
const maxNesting = 20

// valueReader makes Blue Prism values of JSON. Its errors quote no value, which may be a secret.
type valueReader struct {
	// locale reads dates. Without one they are read as an export writes them.
	locale *expr.Locale
	depth  int
}

// ValueOf reads JSON whose own types say what it is.
func ValueOf(raw json.RawMessage) (expr.Value, error) { return valueReader{}.read(raw, expr.Unknown) }

// read gives a value of the type. For Unknown, the JSON's own type decides.
func (r valueReader) read(raw json.RawMessage, t expr.Type) (expr.Value, error) {
	return r.value(gjson.ParseBytes(raw), t)
}

func typeOfJSON(node gjson.Result) expr.Type {
	switch node.Type {
	case gjson.String:
		return expr.Text
	case gjson.Number:
		return expr.Number
	case gjson.True, gjson.False:
		return expr.Flag
	case gjson.JSON:
		return expr.Collection
	case gjson.Null:
	}
	return expr.Unknown
}

func (r valueReader) value(node gjson.Result, t expr.Type) (value expr.Value, err error) {
	own := typeOfJSON(node)
	if t == expr.Unknown {
		t = own
	}
	// A number or a flag is its own text.
	text := node.Raw
	if own == expr.Text {
		text = node.Str
	}
	switch {
	case own == expr.Unknown:
		return expr.Zero(t), nil
	case t == expr.Collection && own == expr.Collection:
		return r.table(node)
	case t == expr.Collection:
		return value, errors.New("must be a collection: an array of objects")
	case own == expr.Collection:
		return value, fmt.Errorf("must be a %s", t)
	case t == expr.Number && own == expr.Number && strings.ContainsAny(text, "eE"):
		number, err := dotnet.FromDouble(node.Float())
		return expr.NumberOf(number), err
	case r.locale != nil && (t == expr.Date || t == expr.DateTime):
		value, err = r.locale.Cast(expr.TextOf(text), t)
	default:
		value, err = expr.Decode(t, text)
	}
	if err != nil {
		return value, fmt.Errorf("must be a %s", t)
	}
	return value, nil
}

// splitFieldName reads a key such as Due or Due:date.
func splitFieldName(key string) expr.Field {
	i := strings.LastIndexByte(key, ':')
	if t := expr.TypeNamed(key[i+1:]); i > 0 && t != expr.Unknown {
		return expr.Field{Name: key[:i], Type: t}
	}
	return expr.Field{Name: key}
}

// table reads an array of objects, or one object as a single-row collection.
func (r valueReader) table(node gjson.Result) (expr.Value, error) {
	r.depth++
	if r.depth > maxNesting {
		return expr.Value{}, fmt.Errorf("is nested more than %d deep", maxNesting)
	}
	records := []gjson.Result{node}
	if node.IsArray() {
		records = node.Array()
	}
	fields, columns, err := fieldsOf(records)
	if err != nil {
		return expr.Value{}, err
	}
	table := expr.NewTable(fields...)
	table.SingleRow = node.IsObject()
	for i, record := range records {
		row := table.BlankRow()
		for key, cell := range record.ForEach {
			column := columns[key.Str]
			row[column], err = r.value(cell, fields[column].Type)
			if err != nil {
				return expr.Value{}, fmt.Errorf("row %d: %s %w", i+1, key.Str, err)
			}
		}
		table.Append(row...)
	}
	return expr.TableOf(table), nil
}

// fieldsOf lists the fields of some records in the order of their first use, and
// the column of each key. A field whose values differ in type is text.
func fieldsOf(records []gjson.Result) (fields []expr.Field, columns map[string]int, err error) {
	columns = map[string]int{}
	declared := map[int]expr.Type{}
	for i, record := range records {
		if !record.IsObject() {
			return nil, nil, fmt.Errorf("must be a collection, and its row %d is not an object", i+1)
		}
		for key, cell := range record.ForEach {
			field := splitFieldName(key.Str)
			column, known := columns[field.Name]
			if !known {
				column = len(fields)
				fields = append(fields, expr.Field{Name: field.Name})
			}
			columns[field.Name], columns[key.Str] = column, column
			if field.Type != expr.Unknown {
				declared[column] = field.Type
			}
			fields[column].Type = commonType(fields[column].Type, typeOfJSON(cell))
		}
	}
	for i, field := range fields {
		fields[i].Type = cmp.Or(declared[i], field.Type, expr.Text)
	}
	return fields, columns, nil
}

func commonType(a, b expr.Type) expr.Type {
	if a == expr.Unknown || b == expr.Unknown || a == b {
		return cmp.Or(a, b)
	}
	return expr.Text
}

// Shown writes a value as JSON for a reader: a scalar as a string that has passed
// through show, and a collection as an array of up to maxRows objects. It also
// counts the rows that were left out.
func Shown(value expr.Value, maxRows int, show func(string) string) (raw json.RawMessage, left int) {
	table := value.Table()
	if table == nil {
		return quote(show(value.String())), 0
	}
	raw = append(raw, '[')
	for i, row := range table.All() {
		if i == maxRows {
			left += table.Len() - i
			break
		}
		if i > 0 {
			raw = append(raw, ',')
		}
		raw = append(raw, '{')
		for column, cell := range row {
			if column > 0 {
				raw = append(raw, ',')
			}
			shown, cut := Shown(cell, maxRows, show)
			left += cut
			raw = fmt.Appendf(raw, "%s:%s", quote(show(table.Fields[column].Name)), shown)
		}
		raw = append(raw, '}')
	}
	return append(raw, ']'), left
}

func quote(text string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any string can be encoded.
	return bytes.TrimSpace(quoted.Bytes())
}
