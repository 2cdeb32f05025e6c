package operate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/shared/phrase"
)

// maxInputDepth bounds lists and dictionaries inside one input.
const maxInputDepth = 16

// declared is a bot's input variables. They are certain when they are those of the version that will run.
type declared struct {
	inputs  []bot.Variable
	certain bool
}

func declarations(ctx context.Context, bots *estate.Bots, fileID string, labelled bool) (d declared) {
	f, err := bots.ToRun(ctx, fileID, labelled)
	if err != nil {
		return d
	}
	d.certain = f.OtherVersion == ""
	for _, v := range f.Bot.Variables {
		if v.Input {
			d.inputs = append(d.inputs, v)
		}
	}
	return d
}

// typeInputs gives each input the name and the type that the bot declares. A
// misspelt one is refused, as the bot would run with its default.
func typeInputs(given map[string]json.RawMessage, d declared) (map[string]controlroom.Value, error) {
	typed := map[string]controlroom.Value{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		variable := bot.Variable{Name: name}
		at := slices.IndexFunc(d.inputs, func(v bot.Variable) bool { return strings.EqualFold(v.Name, name) })
		if at >= 0 {
			variable = d.inputs[at]
		} else if d.certain {
			return nil, fmt.Errorf("argument inputs.%s: the bot has no such input; %s", phrase.Line(name, 60), d.describe())
		}
		decoder := json.NewDecoder(bytes.NewReader(given[name]))
		decoder.UseNumber()
		var plain any
		err := decoder.Decode(&plain)
		if err == nil {
			typed[variable.Name], err = typeValue(plain, variable.Type, variable.Subtype, 0)
		}
		if err != nil {
			return nil, fmt.Errorf("argument inputs.%s: %w", phrase.Line(name, 60), err)
		}
	}
	return typed, nil
}

func (d declared) describe() string {
	var names []string
	for _, v := range d.inputs {
		names = append(names, v.Name)
	}
	if names == nil {
		return "it takes none"
	}
	return "it takes " + phrase.Line(strings.Join(names, ", "), 500)
}

// typeValue converts a JSON value to a variable's type, or to its own where any will do.
// Its errors never quote the value, which may be a secret.
func typeValue(plain any, want, itemType string, depth int) (controlroom.Value, error) {
	own, text := describeJSON(plain)
	if want == "" || want == "ANY" {
		want = own
	}
	v := controlroom.Value{Type: want}
	scalar := own == "STRING" || own == "NUMBER" || own == "BOOLEAN"
	switch {
	case own == "":
		return v, errors.New("null is no value; leave the input out to keep its default")
	case depth > maxInputDepth:
		return v, fmt.Errorf("it is nested too deep: the limit is %d levels", maxInputDepth)
	case want == "STRING" && scalar:
		v.String = text
	case want == "NUMBER" && isNumber(text):
		v.Number = controlroom.ID(strings.TrimSpace(text))
	case want == "BOOLEAN" && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		v.Boolean = json.RawMessage(strings.ToLower(text))
	case want == "LIST" && own == want:
		for _, item := range plain.([]any) {
			typed, err := typeValue(item, itemType, "", depth+1)
			if err != nil {
				return v, err
			}
			v.List = append(v.List, typed)
		}
	case want == "DICTIONARY" && own == want:
		entries := plain.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			typed, err := typeValue(entries[key], itemType, "", depth+1)
			if err != nil {
				return v, err
			}
			v.Dictionary = append(v.Dictionary, controlroom.Entry{Key: key, Value: typed})
		}
	case slices.Contains([]string{"STRING", "NUMBER", "BOOLEAN", "LIST", "DICTIONARY"}, want):
		return v, fmt.Errorf("the bot takes a %s here", strings.ToLower(want))
	default:
		return v, fmt.Errorf("the bot takes a %s here, and only strings, numbers, booleans, lists and dictionaries can be sent", strings.ToLower(want))
	}
	return v, nil
}

// describeJSON returns the variable type of a decoded value, and a scalar's text.
func describeJSON(plain any) (variableType, text string) {
	switch plain := plain.(type) {
	case string:
		return "STRING", plain
	case json.Number:
		return "NUMBER", plain.String()
	case bool:
		return "BOOLEAN", strconv.FormatBool(plain)
	case []any:
		return "LIST", ""
	case map[string]any:
		return "DICTIONARY", ""
	}
	return "", ""
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return err == nil && json.Valid([]byte(text))
}
