package controlroom

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"example.com/rpa-mcp.git/shared/phrase"
)

// Value is the typed value of a bot's input or output variable.
type Value struct {
	Type   string `json:"type"`
	String string `json:"string,omitempty"`
	Number ID     `json:"number,omitempty"`
	// Boolean arrives with or without quotes.
	Boolean    json.RawMessage `json:"boolean,omitempty"`
	List       []Value         `json:"list,omitempty"`
	Dictionary []Entry         `json:"dictionary,omitempty"`
	Table      *struct {
		Rows []struct{} `json:"rows"`
	} `json:"table,omitempty"`
}

// Entry is one key of a dictionary [Value].
type Entry struct {
	Key   string `json:"key"`
	Value Value  `json:"value"`
}

// Output is one scalar among a run's output variables. Text may be a secret.
type Output struct {
	// Name is a path such as result{status} or errors[0].
	Name string
	Type string
	Text string
}

// outputsOf lists the scalars in a run's output variables, in order of name.
func outputsOf(values map[string]Value) (outputs []Output) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		outputs = values[name].appendScalars(outputs, name)
	}
	return outputs
}

func (v Value) appendScalars(outputs []Output, name string) []Output {
	// Each level lengthens the name, so a bound on it keeps deep nesting cheap.
	const longestName = 500
	text := cmp.Or(v.String, string(v.Number))
	switch {
	case len(name) > longestName:
		return outputs
	case len(v.List) > 0:
		for i, item := range v.List {
			outputs = item.appendScalars(outputs, name+"["+strconv.Itoa(i)+"]")
		}
		return outputs
	case len(v.Dictionary) > 0:
		for _, entry := range v.Dictionary {
			outputs = entry.Value.appendScalars(outputs, name+"{"+entry.Key+"}")
		}
		return outputs
	case v.Type == "TABLE" && v.Table != nil && len(v.Table.Rows) > 0:
		text = "a table of " + phrase.Plural(len(v.Table.Rows), "row")
	case v.Type == "BOOLEAN" && len(v.Boolean) > 0:
		text = cmp.Or(scalarText(v.Boolean), strconv.FormatBool(string(v.Boolean) == "true"))
	}
	return append(outputs, Output{Name: name, Type: v.Type, Text: text})
}
