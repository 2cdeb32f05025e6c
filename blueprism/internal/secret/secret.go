// Package secret tells where an export holds a password or a key, so that a
// review can report it and nothing else repeats it.
package secret

import (
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/mask"
)

// Hidden stands in for a value.
const Hidden = "***"

var literal = regexp.MustCompile(`\[[^\]]*\]|"(?:[^"]|"")*"?|[\pL\pN_]+\(?`)

// Named reports whether a data item, parameter, field or element of this type
// and name is meant for a secret.
func Named(dataType, name string) bool {
	return dataType == "password" || (dataType == "text" || dataType == "") && mask.IsSecretName(name)
}

// Embedded reports whether text, such as a connection string or a URL, spells out a secret.
func Embedded(text string) bool { return len(mask.Secrets(text)) > 0 }

// Scrub hides the secrets that [Embedded] finds.
func Scrub(text string) string { return mask.Scrub(text, Hidden) }

// Carriers returns the data items that are passed, whole, to where a secret
// belongs, whatever their own names. The application may be nil.
func Carriers(def *model.Definition, app *model.Application) map[*model.Stage]bool {
	carriers := map[*model.Stage]bool{}
	for _, page := range def.Pages {
		for _, stage := range page.Stages {
			for expression := range Destinations(stage, app, nil) {
				if item := page.ItemIn(expression); item != nil {
					carriers[item] = true
				}
			}
		}
	}
	return carriers
}

// Item reports whether a data item or Collection.Field, as a page names it, is meant for a secret.
func Item(page *model.Page, name string) bool {
	item, path := page.Resolve(name)
	if item == nil {
		return Named("", name)
	}
	if field, found := item.Item.Field(path); found {
		return Named(field.Type, name)
	}
	return Named("", name)
}

// Mentions reports whether an expression, even a malformed one, names an item
// that is meant for a secret. What it compares or joins with that may be one too.
func Mentions(page *model.Page, expression string) bool {
	for {
		_, after, found := strings.Cut(expression, "[")
		if !found {
			return false
		}
		var name string
		if name, expression, _ = strings.Cut(after, "]"); Item(page, name) {
			return true
		}
	}
}

// Destinations returns the set of a stage's expressions whose values go where a secret
// belongs, or into one of the [Carriers]. The application may be nil.
func Destinations(stage *model.Stage, app *model.Application, carriers map[*model.Stage]bool) map[string]bool {
	found := map[string]bool{}
	add := func(expression string) {
		if expression != "" {
			found[expression] = true
		}
	}
	for _, input := range stage.Inputs {
		if input.Expression != "" && Named(input.Type, input.Name) {
			add(input.Expression)
		}
	}
	for _, assignment := range stage.Assignments {
		if Item(stage.Page, assignment.Item) || carriers[stage.Page.Item(assignment.Item)] {
			add(assignment.Expression)
		}
	}
	for _, step := range stage.Steps {
		if Element(app.Element(step.Element)) {
			add(step.Expression)
			add(step.Argument("newtext"))
		}
	}
	for _, choice := range stage.Choices {
		if strings.HasPrefix(choice.Expression, `"`) && Element(app.Element(choice.Condition.Element)) {
			add(choice.Expression)
		}
	}
	return found
}

// Element reports whether an element, which may be nil, is a box for a secret.
func Element(element *model.Element) bool {
	if element == nil {
		return false
	}
	for _, attribute := range element.Attributes {
		if strings.HasSuffix(attribute.Name, "InputType") && strings.EqualFold(attribute.Value, "password") {
			return true
		}
	}
	return element.Type == "Password" || Named(element.DataType, element.Name)
}

// Mask hides every value that an expression spells out, even a malformed one,
// and keeps its data items and functions.
func Mask(expression string) string {
	return literal.ReplaceAllStringFunc(expression, func(token string) string {
		switch {
		case token[0] == '"' && token != `""`:
			return `"` + Hidden + `"`
		case token[0] == '[', token == `""`, strings.HasSuffix(token, "("):
			return token
		}
		switch strings.ToUpper(token) {
		case "AND", "OR", "TRUE", "FALSE", "0":
			return token
		}
		return Hidden
	})
}
