package review

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
)

func holdsSecret(dataType, name, value string) bool {
	return strings.TrimSpace(value) != "" && (secret.Named(dataType, name) || dataType == "text" && secret.Embedded(value))
}

func (r *run) checkReleaseSecrets(doc *model.Document) {
	if doc.Release == nil {
		return
	}
	for _, v := range doc.Release.Variables {
		if holdsSecret(v.Type, v.Name, v.Value) {
			r.add(plainSecret, Finding{File: doc.Path, Line: v.Line, Message: fmt.Sprintf("the environment variable %q holds a secret", v.Name)})
		}
	}
	for _, api := range doc.Release.WebAPIs {
		if describe.WebAPIHoldsSecret(api) {
			r.add(plainSecret, Finding{File: doc.Path, Line: api.Node.Line, Definition: api.Name, Message: "the web API's address, a header or a parameter spells out a secret"})
		}
	}
}

func (c *checker) checkSecrets(stage *model.Stage) {
	if item := stage.Item; item != nil {
		if holdsSecret(item.DataType, stage.Name, item.Initial) || c.carriers[stage] && item.Initial != "" {
			c.report(plainSecret, stage, "its initial value is a secret that anyone with the export can use")
		} else if field, found := secretField(item.Rows); found {
			c.report(plainSecret, stage, "its initial rows hold a secret in the field %q", field)
		}
		return
	}
	spelledOut := func(source string) bool {
		if !c.secrets[source] {
			return secret.Embedded(source)
		}
		e := c.parse(source)
		if e.err != nil {
			return false
		}
		value, constant := e.Constant()
		// Braces name a key, such as {ENTER}.
		return constant && strings.TrimSpace(value.Encode()) != "" && !strings.HasPrefix(value.Encode(), "{") || secret.Embedded(source)
	}
	if slices.ContainsFunc(stage.Expressions(), spelledOut) {
		c.report(plainSecret, stage, "an expression spells out a secret")
	}
}

func secretField(rows []model.Row) (string, bool) {
	for _, row := range rows {
		for _, cell := range row {
			if holdsSecret(cell.Type, cell.Name, cell.Value) {
				return cell.Name, true
			}
			if field, found := secretField(cell.Rows); found {
				return field, true
			}
		}
	}
	return "", false
}
