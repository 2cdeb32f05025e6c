package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// MaxEdits is the limit on one call.
const MaxEdits = 500

// Edit is one change. Its Op decides which other keys it may have.
type Edit struct {
	Op         string `json:"op"`
	Definition string `json:"definition"`
	Page       string `json:"page"`
	Stage      string `json:"stage"`

	Value     Value           `json:"value"`
	Name      string          `json:"name"`
	To        string          `json:"to"`
	Index     int             `json:"index"`
	Element   string          `json:"element"`
	Attribute string          `json:"attribute"`
	Only      bool            `json:"only"`
	Branch    string          `json:"branch"`
	Through   string          `json:"through"`
	Steps     json.RawMessage `json:"steps"`
	Data      json.RawMessage `json:"data"`
}

// Value is a JSON string, number or boolean, {"expr": "..."}, or a collection's rows.
type Value struct {
	// Text spells a scalar or the expression. A boolean is True or False.
	Text string
	// Given is false when the edit has no value.
	Given bool
	// IsExpr says that it was given as {"expr": "..."}.
	IsExpr bool
	// Rows is not nil when it is an array.
	Rows []map[string]Value
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(source []byte) error {
	*v = Value{Given: true}
	switch source[0] {
	case 'n':
		v.Given = false
	case 't':
		v.Text = "True"
	case 'f':
		v.Text = "False"
	case '"':
		return json.Unmarshal(source, &v.Text)
	case '[':
		v.Rows = []map[string]Value{}
		return json.Unmarshal(source, &v.Rows)
	case '{':
		var object map[string]string
		err := json.Unmarshal(source, &object)
		v.Text, v.IsExpr = object["expr"]
		if err != nil || !v.IsExpr || len(object) > 1 {
			return errors.New(`value: want a string, number or boolean, or {"expr": "[Item]"}`)
		}
	default:
		v.Text = string(source)
	}
	return nil
}

// operation is one kind of edit.
type operation struct {
	name string
	// required and optional are its keys, besides op and those of the place.
	required, optional []string
	help               string
	apply              func(*editor, Edit) error
	// renames marks the edits after which a finding's message may have other names in it.
	renames bool
}

type keys = []string

var operations = []operation{
	{name: "set_timeout", required: keys{"stage", "value"}, apply: (*editor).setTimeout,
		help: "Sets a wait's timeout, or a call's Timeout input, to seconds or an expression"},
	{name: "set_expression", required: keys{"stage", "value"}, optional: keys{"name", "index"}, apply: (*editor).setExpression,
		help: "Replaces an expression. Where a stage has several, name (the item stored in, a choice, an element or an argument) or index picks one"},
	{name: "set_input", required: keys{"stage", "value"}, optional: keys{"name"}, apply: (*editor).setInput,
		help: `Passes an expression to the input of that name; text needs its quotes, and "" clears it`},
	{name: "set_initial_value", required: keys{"value"}, optional: keys{"name"}, apply: (*editor).setInitialValue,
		help: "Sets the value of the data item given as stage or name. A collection takes an array of rows"},
	{name: "set_logging", required: keys{"stage", "value"}, apply: (*editor).setLogging,
		help: "Sets logging to enabled, errors only or disabled"},
	{name: "set_selector", required: keys{"value"}, optional: keys{"element", "name", "attribute", "only"}, apply: (*editor).setSelector,
		help: "Sets what an element is matched by, for every stage that uses it. Give element, or a stage that uses it. " +
			"attribute defaults to the path in use; only=true stops matching by the others. For a dynamic attribute it sets what that stage passes"},
	{name: "rename_data", required: keys{"to"}, optional: keys{"name"}, apply: (*editor).renameData, renames: true,
		help: "Renames the data item or collection called name, and every reference. An environment variable is renamed in all the files"},
	{name: "rename_page", required: keys{"to"}, optional: keys{"name"}, apply: (*editor).renamePage, renames: true,
		help: "Renames the page or action given as page, and every call"},
	{name: "rename_element", required: keys{"to"}, optional: keys{"element", "name"}, apply: (*editor).renameElement, renames: true,
		help: "Renames the element given as element or name"},
	{name: "insert_steps", required: keys{"stage", "steps"}, optional: keys{"data", "branch"}, apply: (*editor).insertSteps,
		help: "Inserts plan steps after the stage, on the branch named if it has several. They see the page's data, and the pages, web elements and objects in the files"},
	{name: "remove_stage", required: keys{"stage"}, optional: keys{"branch"}, apply: (*editor).removeStage,
		help: "Removes a stage and links those before it to the one after. For a decision, choice or wait, branch names the way to keep"},
	{name: "add_retry", required: keys{"stage"}, optional: keys{"value", "through"}, apply: (*editor).addRetry,
		help: "Tries the stage, or all from it through a later one, up to value times (default 3). A Business Exception is not retried"},
	{name: "extract_variable", optional: keys{"name", "value", "to"}, apply: (*editor).extractVariable,
		help: "Turns the literal value into the environment variable called name: in one stage, or with no stage wherever the definition has it. " +
			"value may be left out for a data item, or a stage with one literal"},
}

var placeKeys = keys{"op", "definition", "page", "stage"}

// synonyms are other spellings of keys, which a caller may well try.
var synonyms = map[string]string{"input": "name", "after": "stage", "attempts": "value", "literal": "value", "variable": "name"}

func operationNamed(name string) (operation, error) {
	var names []string
	for _, op := range operations {
		if op.name == name {
			return op, nil
		}
		names = append(names, op.name)
	}
	return operation{}, fmt.Errorf("op: want one of %s", strings.Join(names, ", "))
}

// Decode reads the edits of one call, and names every one that is malformed.
func Decode(sources []json.RawMessage) ([]Edit, error) {
	if len(sources) == 0 || len(sources) > MaxEdits {
		return nil, fmt.Errorf("edits: want 1 to %d", MaxEdits)
	}
	const mostFaults = 20
	edits := make([]Edit, len(sources))
	var faults []error
	for i, source := range sources {
		if err := edits[i].decode(source); err != nil && len(faults) < mostFaults {
			faults = append(faults, fmt.Errorf("edits[%d]: %w", i, err))
		}
	}
	return edits, errors.Join(faults...)
}

func (e *Edit) decode(source json.RawMessage) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(source, &members); err != nil {
		return errors.New("want an object")
	}
	maps.DeleteFunc(members, func(_ string, value json.RawMessage) bool { return bytes.Equal(value, []byte("null")) })
	for synonym, key := range synonyms {
		if members[synonym] != nil && members[key] == nil {
			members[key] = members[synonym]
			delete(members, synonym)
		}
	}
	known, err := json.Marshal(members)
	if err != nil {
		return err
	}
	err = json.Unmarshal(known, e)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: a JSON %s is the wrong type", mistyped.Field, mistyped.Value)
	}
	if err != nil {
		return err
	}
	op, err := operationNamed(e.Op)
	if err != nil {
		return err
	}
	allowed := slices.Concat(placeKeys, op.required, op.optional)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains(allowed, key) {
			return fmt.Errorf("%.80s: unknown key; the form is %s", key, op.form())
		}
	}
	for _, key := range op.required {
		if members[key] == nil || key != "value" && string(members[key]) == `""` {
			return fmt.Errorf("%s: missing; the form is %s", key, op.form())
		}
	}
	if e.Value.Rows != nil && e.Op != "set_initial_value" {
		return errors.New("value: want a string, number or boolean")
	}
	return checkText(e.Value.Text + e.Name + e.To)
}

// checkText refuses the characters that XML has no way to spell.
func checkText(text string) error {
	isForbidden := func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == '\uFFFE' || r == '\uFFFF'
	}
	if strings.ContainsFunc(text, isForbidden) {
		return errors.New("the text holds a control character, which a Blue Prism file cannot carry; an expression can spell one with Chr")
	}
	return nil
}

// form lists an operation's keys, such as "set_input(stage, value, name?)".
func (op operation) form() string {
	all := slices.Clone(op.required)
	for _, key := range op.optional {
		all = append(all, key+"?")
	}
	return op.name + "(" + strings.Join(all, ", ") + ")"
}

// Schema describes one edit. Steps and data are as in a plan.
func Schema() *plan.Schema {
	text := func(help string) *plan.Schema { return &plan.Schema{Type: "string", Description: help} }
	objects := func(help string) *plan.Schema {
		return &plan.Schema{Type: "array", Items: &plan.Schema{Type: "object"}, Description: help}
	}
	schema := &plan.Schema{Type: "object", Required: keys{"op"}, AdditionalProperties: false, Properties: map[string]*plan.Schema{
		"op":         {Type: "string"},
		"definition": text("A process or object, by name or id. Needed only to tell the place from others, as is page"),
		"page":       text("By name or id"),
		"stage":      text("By name or id"),
		"value":      {Description: `A string, number or boolean. For set_selector, {"expr": "..."} passes an expression to a dynamic attribute`},
		"name":       text(""),
		"to":         text("The new name"),
		"index":      {Type: "integer", Description: "Counts from 1"},
		"element":    text("By name, path or id"),
		"attribute":  text("Such as wXPath"),
		"only":       {Type: "boolean"},
		"branch":     text("yes, no, timeout, otherwise, or a choice's name"),
		"through":    text("The last stage to try again"),
		"steps":      objects("Steps as in a plan. A step's \"with\" fills an element's dynamic attributes by name"),
		"data":       objects("New items for the steps, as in a plan: {name, type, value?}"),
	}}
	for _, op := range operations {
		schema.Properties["op"].Enum = append(schema.Properties["op"].Enum, op.name)
		schema.OneOf = append(schema.OneOf, &plan.Schema{
			Description: op.form() + ": " + op.help,
			Properties:  map[string]*plan.Schema{"op": {Const: op.name}},
			Required:    op.required,
		})
	}
	return schema
}
