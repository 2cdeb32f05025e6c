package vbo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
	"github.com/tidwall/gjson"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// The names and the value that the vendor's object gives a special meaning.
const (
	arrayField   = "JSON:Array"
	unnamedField = "JSON_Unnamed_Value"
	nullText     = "JSON:Null"
)

const maxJSONDepth = 64

func jsonActions() map[string]func(*call) (Values, error) {
	return map[string]func(*call) (Values, error){
		"Collection to JSON":                   collectionToJSON,
		"JSON to Collection":                   jsonToCollection(jsonReader{}),
		"JSON to Collection (skipping JArray)": jsonToCollection(jsonReader{flatten: true}),
		"JsonPath":                             jsonPathValue,
		"JsonPath - Return Collection":         jsonPathCollection,
	}
}

// What the vendor's JSON library accepts, though the standard does not: single
// quotes, a comment or a name without quotes, and a comma before a closing bracket.
var (
	lenientStart  = regexp.MustCompile(`^('|/[/*]|\w+\s*:)`)
	trailingComma = regexp.MustCompile(`,\s*[}\]]$`)
)

func parseJSON(text string) (gjson.Result, error) {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	if malformed && syntax.Offset > 1 && (lenientStart.MatchString(text[syntax.Offset-1:]) || trailingComma.MatchString(text[:syntax.Offset])) {
		return gjson.Result{}, fmt.Errorf("JSON that is not standard (%w): %w", err, errors.ErrUnsupported)
	}
	if err != nil {
		return gjson.Result{}, fmt.Errorf("the JSON is not valid: %w", err)
	}
	return gjson.Parse(text), nil
}

func jsonToCollection(reader jsonReader) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		document, err := parseJSON(c.text("json"))
		if err != nil {
			return nil, err
		}
		table, err := reader.table(document)
		return tableOutput("Result", table), err
	}
}

// jsonReader makes a row of an object. An array becomes a collection with the
// one field JSON:Array or, with flatten, with the fields of its objects.
type jsonReader struct {
	flatten bool
	depth   int
}

// isoDateTime is text that the vendor's JSON library turns into a datetime.
var isoDateTime = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

func (r jsonReader) value(node gjson.Result) (expr.Value, error) {
	switch node.Type {
	case gjson.True, gjson.False:
		return expr.FlagOf(node.Bool()), nil
	case gjson.Number:
		if number, exact := dotnet.US.ParseDecimal(node.Raw); exact {
			return expr.NumberOf(dotnet.Trim(number)), nil
		}
		number, err := dotnet.FromDouble(node.Float())
		return expr.NumberOf(number), err
	case gjson.JSON:
		table, err := r.table(node)
		return expr.TableOf(table), err
	case gjson.String, gjson.Null:
	}
	if isoDateTime.MatchString(node.Str) {
		if moment, err := expr.Decode(expr.DateTime, node.Str); err == nil {
			return moment, nil
		}
	}
	return expr.TextOf(node.Str), nil
}

func (r jsonReader) table(node gjson.Result) (*expr.Table, error) {
	r.depth++
	switch {
	case r.depth > maxJSONDepth:
		return nil, fmt.Errorf("the JSON is nested more than %d deep", maxJSONDepth)
	case node.IsArray() && !r.flatten:
		return r.wrapped(node.Array())
	case node.IsArray():
		return r.rows(node.Array())
	case !node.IsObject() && !r.flatten:
		return nil, errors.New("the JSON is neither an object nor an array")
	}
	table, err := r.rows([]gjson.Result{node})
	if err == nil {
		table.SingleRow = r.flatten
	}
	return table, err
}

// wrapped wants items of one type, and tells whole numbers from others.
func (r jsonReader) wrapped(items []gjson.Result) (*expr.Table, error) {
	isFraction := func(item gjson.Result) bool { return item.Type == gjson.Number && strings.ContainsAny(item.Raw, ".eE") }
	table := &expr.Table{}
	for i, item := range items {
		value, err := r.value(item)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			table.Fields = []expr.Field{{Name: arrayField, Type: value.Type()}}
		}
		if value.Type() != table.Fields[0].Type || isFraction(item) != isFraction(items[0]) {
			return nil, errors.New("data type mismatch in array")
		}
		table.Append(value)
	}
	return table, nil
}

// rows makes a row of each item, with a field for each name that any of them has.
func (r jsonReader) rows(items []gjson.Result) (*expr.Table, error) {
	var fields []expr.Field
	columns := map[string]int{}
	records := make([]map[int]expr.Value, len(items))
	add := func(record map[int]expr.Value, name string, node gjson.Result) error {
		column, known := columns[name]
		if !known {
			column = len(fields)
			columns[name] = column
			fields = append(fields, expr.Field{Name: name})
		}
		value, err := r.value(node)
		if err != nil || node.Type == gjson.Null {
			return err
		}
		if other := fields[column].Type; other != expr.Unknown && other != value.Type() {
			return fmt.Errorf("the values of %s have conflicting types: %s and %s", name, other, value.Type())
		}
		fields[column].Type = value.Type()
		record[column] = value
		return nil
	}
	for i, item := range items {
		records[i] = map[int]expr.Value{}
		var err error
		switch {
		case item.IsObject():
			item.ForEach(func(name, node gjson.Result) bool {
				err = add(records[i], name.Str, node)
				return err == nil
			})
		case item.Type != gjson.Null:
			err = add(records[i], unnamedField, item)
		}
		if err != nil {
			return nil, err
		}
	}
	return fill(fields, records), nil
}

func fill(fields []expr.Field, records []map[int]expr.Value) *expr.Table {
	for i, field := range fields {
		fields[i].Type = netType(field.Type)
	}
	table := expr.NewTable(fields...)
	for _, record := range records {
		row := table.BlankRow()
		for column, value := range record {
			row[column] = value
		}
		table.Append(row...)
	}
	return table
}

func collectionToJSON(c *call) (Values, error) {
	var w jsonWriter
	w.table(c.table("Data"))
	c.secret = w.secret
	return textOutput("JSON", w.String()), nil
}

// jsonWriter writes as the vendor's JSON library does: a number always has a fraction.
type jsonWriter struct {
	bytes.Buffer
	// secret is set once a password was written.
	secret bool
}

func (w *jsonWriter) table(table *expr.Table) {
	if table.SingleRow && table.Len() > 0 {
		w.object(table, table.Row(0))
		return
	}
	wrapped := slices.Index(table.Names(), arrayField)
	w.WriteByte('[')
	for i, row := range table.All() {
		if i > 0 {
			w.WriteByte(',')
		}
		if wrapped >= 0 {
			w.value(row[wrapped])
		} else {
			w.object(table, row)
		}
	}
	w.WriteByte(']')
}

func (w *jsonWriter) object(table *expr.Table, row []expr.Value) {
	w.WriteByte('{')
	for i, cell := range row {
		if i > 0 {
			w.WriteByte(',')
		}
		w.text(table.Fields[i].Name)
		w.WriteByte(':')
		w.value(cell)
	}
	w.WriteByte('}')
}

func (w *jsonWriter) value(value expr.Value) {
	switch value.Type() {
	case expr.Collection:
		w.table(value.Table())
	case expr.Number:
		number := value.Decimal()
		w.WriteString(number.StringFixed(max(-number.Exponent(), 1)))
	case expr.Flag:
		w.WriteString(strings.ToLower(value.Encode()))
	case expr.Date, expr.DateTime, expr.Time:
		w.text(value.Moment().Add(value.Duration()).Format(time.RFC3339Nano))
	case expr.TimeSpan:
		w.text(dotnet.FormatTimeSpan(value.Duration()))
	default:
		w.secret = w.secret || value.Type() == expr.Password
		if value.Encode() == nullText {
			w.WriteString("null")
			return
		}
		w.text(value.Encode())
	}
}

func (w *jsonWriter) text(text string) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any string can be encoded.
	w.Truncate(w.Len() - len("\n"))
}

const notFoundInJSON = "Unable to find value in supplied JSON."

// selectToken returns the one node that a path selects. The result does not exist if there are none or several.
func (c *call) selectToken() (gjson.Result, error) {
	node, err := parseJSON(c.text("Json"))
	if err != nil {
		return node, err
	}
	var document map[string]any
	if err := json.Unmarshal([]byte(node.Raw), &document); err != nil {
		return node, errors.New("the JSON is not an object")
	}
	source := strings.TrimSpace(c.text("JsonPath"))
	if !strings.HasPrefix(source, "$") {
		source = strings.Replace("$."+source, "$.[", "$[", 1)
	}
	path, err := jsonpath.Parse(source)
	if err != nil {
		return node, fmt.Errorf("a path that is not standard JSONPath (%w): %w", err, errors.ErrUnsupported)
	}
	found := path.SelectLocated(document)
	if len(found) != 1 {
		return gjson.Result{}, nil
	}
	// The decoded node has lost the order of its members, so it is found again in the text.
	for _, step := range found[0].Path {
		switch step := step.(type) {
		case spec.Name:
			node = node.Map()[string(step)]
		case spec.Index:
			node = node.Array()[step]
		}
	}
	return node, nil
}

// jsonPathValue gives a number only for a value that is all digits.
func jsonPathValue(c *call) (Values, error) {
	node, err := c.selectToken()
	if err != nil || !node.Exists() {
		return textOutput("ErrorMessage", notFoundInJSON), err
	}
	if node.Type == gjson.JSON || node.Type == gjson.Null || node.Raw == `""` {
		return nil, fmt.Errorf("cannot convert %.20s to a text or a number", node.Raw)
	}
	value, err := jsonReader{}.value(node)
	text := value.Encode()
	if value.Type() == expr.DateTime {
		text = value.Moment().Format("01/02/2006 15:04:05")
	}
	if number, ok := dotnet.US.ParseDecimal(text); ok && strings.Trim(text, "0123456789") == "" {
		return Values{"NumericResult": expr.NumberOf(number)}, err
	}
	return textOutput("TextResult", text), err
}

func jsonPathCollection(c *call) (Values, error) {
	node, err := c.selectToken()
	if err != nil || !node.Exists() {
		return textOutput("ErrorMessage", notFoundInJSON), err
	}
	table, err := jsonReader{}.table(node)
	return tableOutput("Result", table), err
}
