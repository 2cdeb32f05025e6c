// Package secret tells where an export holds a password or a key, so that a
// review can report it and nothing else repeats it.
package secret

import (
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Hidden stands in for a value.
const Hidden = "***"

var (
	// A name must end in the word: "Password XPath" and "Token URL" are no secrets.
	secretName = regexp.MustCompile(`(?i)(pass(word|wd|phrase|code|wort)|pwd|secret|token|authorization|(api|access|secret|private|subscription)[ _-]?key|contraseña|mot de passe|(^|[ _.-])(pass|pw|pin|senha))([ _-]?(value|text|field|box|input))?[ _-]?\d*\W*$`)
	// A value that starts with a bracket is a placeholder, and one that starts with a quote is joined on.
	setting     = regexp.MustCompile(`(?i)(\b(?:password|pwd|client_secret|api_?key|access_token)='?)[^\s;&"'{\[<][^\s;"']{2,}`)
	bearer      = regexp.MustCompile(`(?i)(\bbearer )[\w.~+/=-]{16,}`)
	urlPassword = regexp.MustCompile(`(://[^/\s:@"]+:)[^\s/?"{\[<][^\s/?"]*@`)
	jsonSecret  = regexp.MustCompile(`(?i)("(?:password|client_secret|api_?key|access_token)"+\s*:\s*"+)[^"\s&{\[<][^"]{3,}`)
	// wellKnown matches the keys of popular services, and JSON web tokens.
	wellKnown = regexp.MustCompile(`\b(?:sk-|AIza|AKIA|gh[pos]_|gsk_|xox[bp]-|eyJ)[\w.-]{16,}`)
	literal   = regexp.MustCompile(`\[[^\]]*\]|"(?:[^"]|"")*"?|[\pL\pN_]+\(?`)
)

// Named reports whether a data item, parameter, field or element of this type
// and name is meant for a secret.
func Named(dataType, name string) bool {
	if dataType == "password" {
		return true
	}
	const longestEnding = 32
	return (dataType == "text" || dataType == "") && secretName.MatchString(name[max(0, len(name)-longestEnding):])
}

// Embedded reports whether text, such as a connection string or a URL, spells out a secret.
func Embedded(text string) bool { return Scrub(text) != text }

// Scrub hides the secrets that [Embedded] finds.
func Scrub(text string) string {
	// Most text is short or plain, and is spared the patterns.
	if hasLongWord(text) {
		text = wellKnown.ReplaceAllLiteralString(text, Hidden)
	}
	if strings.Contains(text, `":`) {
		text = jsonSecret.ReplaceAllString(text, "${1}"+Hidden)
	}
	if slices.ContainsFunc([]string{"d=", "D=", "t=", "T=", "y=", "Y=", "n=", "N="}, func(hint string) bool { return strings.Contains(text, hint) }) {
		text = setting.ReplaceAllString(text, "${1}"+Hidden)
	}
	if strings.Contains(text, "earer ") {
		text = bearer.ReplaceAllString(text, "${1}"+Hidden)
	}
	if strings.Contains(text, "://") {
		text = urlPassword.ReplaceAllString(text, "${1}"+Hidden+"@")
	}
	return text
}

func hasLongWord(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if len(word) >= 19 {
			return true
		}
	}
	return false
}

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
