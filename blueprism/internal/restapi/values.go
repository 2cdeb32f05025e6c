package restapi

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/mask"
)

// Values are item data or parameters as text. A collection's cell is named like
// "Lines[2].Amount". Passwords are masked, and binaries and images left out.
type Values struct {
	Fields []Field
	// Passwords are the masked values, so that a caller can mask them in other text.
	Passwords []string
}

// Field is one of [Values].
type Field struct{ Name, Value string }

// ItemData reads the data of a case.
func (c *Client) ItemData(ctx context.Context, queueID, itemID string) (Values, error) {
	var reply struct {
		Data *struct {
			Rows []any `json:"rows"`
		} `json:"data"`
	}
	if err := c.get(ctx, itemEndpoint.at(queueID, itemID), nil, &reply); err != nil {
		return Values{}, err
	}
	switch {
	case reply.Data == nil:
		return Values{}, &Error{Problem: "the API gave the item without its data", Fix: itemEndpoint.ifMissing}
	case len(reply.Data.Rows) == 1:
		return readValues(reply.Data.Rows[0]), nil
	}
	return readValues(reply.Data.Rows), nil
}

// StartupParameters reads what a session was started with.
func (c *Client) StartupParameters(ctx context.Context, sessionID string) (Values, error) {
	var reply struct {
		Parameters any `json:"parameters"`
	}
	err := c.get(ctx, startupEndpoint.at(sessionID), nil, &reply)
	return readValues(reply.Parameters), err
}

// StageParameters reads a logged stage's values, named "inputs.NAME" and "outputs.NAME".
func (c *Client) StageParameters(ctx context.Context, sessionID string, row LogRow) (Values, error) {
	var reply any
	err := c.get(ctx, stageParametersEndpoint.at(sessionID, strconv.FormatInt(row.ID, 10)), nil, &reply)
	return readValues(reply), err
}

func readValues(decoded any) Values {
	var values Values
	values.add("", decoded)
	passwords := mask.New(secret.Hidden)
	passwords.Add(values.Passwords...)
	for i, field := range values.Fields {
		values.Fields[i].Value = secret.Scrub(passwords.Mask(field.Value))
	}
	return values
}

// add walks decoded JSON, since the API's schema and its examples nest a
// collection's rows differently.
func (v *Values) add(name string, node any) {
	switch node := node.(type) {
	case nil:
	case []any:
		for i, element := range node {
			v.add(fmt.Sprintf("%s[%d]", name, i+1), element)
		}
	case map[string]any:
		if valueType, typed := node["valueType"].(string); typed {
			v.addTyped(name, strings.ToLower(valueType), node["value"])
			return
		}
		if rows, isCollection := node["rows"].([]any); isCollection {
			v.add(name, rows)
			return
		}
		for _, field := range slices.Sorted(maps.Keys(node)) {
			v.add(strings.TrimPrefix(name+"."+field, "."), node[field])
		}
	default:
		// Nothing says that it is not a password.
		v.Fields = append(v.Fields, Field{Name: name, Value: "(untyped, not shown)"})
	}
}

func (v *Values) addTyped(name, valueType string, value any) {
	if valueType == "collection" {
		v.add(name, value)
		return
	}
	var text string
	if value != nil {
		text = fmt.Sprint(value)
	}
	switch {
	case valueType == "password", text != "" && valueType != "flag" && mask.IsSecretName(name):
		v.Passwords = append(v.Passwords, text)
		text = secret.Hidden
	case valueType == "binary", valueType == "image":
		text = "(" + valueType + ", not shown)"
	}
	v.Fields = append(v.Fields, Field{Name: name, Value: text})
}
