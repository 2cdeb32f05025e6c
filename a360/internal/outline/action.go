package outline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/mask"
)

// Argument is one setting of an action. Text is empty for a switch that is on, and
// Name for a condition, an iterator or a comment.
type Argument struct{ Name, Text string }

func (a Argument) String() string {
	if a.Name == "" || a.Text == "" {
		return a.Name + a.Text
	}
	return a.Name + "=" + a.Text
}

// Arguments returns all that an action is given, but empty values and switches that are off.
func (r *Reader) Arguments(a *bot.Action) []Argument {
	if a.IsNote() {
		if text := r.Note(a); text != "" {
			return []Argument{{Text: text}}
		}
		return nil
	}
	arguments := r.arguments(a, a.Attributes)
	if a.ReturnTo != nil && a.ReturnTo.Session.Text() != "" {
		arguments = append(arguments, Argument{Name: "session", Text: r.value(a, "session", a.ReturnTo.Session)})
	}
	return arguments
}

// Note is a comment's text or a step's title.
func (r *Reader) Note(a *bot.Action) string {
	return strings.TrimSpace(r.Prose(a.Arg("comment", "title").Text()))
}

// Results lists the variables that an action assigns, each after the name of what
// it gets where the action has several results.
func (r *Reader) Results(a *bot.Action) []string {
	var results []string
	add := func(name string, v *bot.Value) {
		switch target := v.Text(); {
		case target == "" || v.Session.Text() != "" || v == sessionOf(a):
		case name == "":
			results = append(results, target)
		default:
			results = append(results, name+": "+target)
		}
	}
	a.ReturnTo.Walk("", add)
	if len(a.Returns) > 0 {
		for _, name := range slices.Sorted(maps.Keys(a.Returns)) {
			returned := a.Returns[name]
			returned.Walk(name, add)
		}
	}
	a.EachAttribute(func(at *bot.Attribute) { at.ReturnTo.Walk("", add) })
	return results
}

func sessionOf(a *bot.Action) *bot.Value {
	if a.ReturnTo == nil {
		return nil
	}
	return a.ReturnTo.Session
}

// Action is an action's arguments and results as one text.
func (r *Reader) Action(a *bot.Action) string {
	text := join(r.Arguments(a))
	if results := r.Results(a); len(results) > 0 {
		text += " -> " + strings.Join(results, ", ")
	}
	return strings.TrimSpace(text)
}

func join(arguments []Argument) string {
	parts := make([]string, len(arguments))
	for i, argument := range arguments {
		parts[i] = argument.String()
	}
	return strings.Join(parts, " ")
}

func (r *Reader) arguments(a *bot.Action, attributes []bot.Attribute) []Argument {
	var arguments []Argument
	for i := range attributes {
		at := &attributes[i]
		v := at.Value
		if at.Group != nil && at.Group.Value != nil || v != nil && v.Condition+v.Iterator != "" {
			arguments = append(arguments, Argument{Text: r.terms(a, at)})
			continue
		}
		switch {
		case v == nil:
		case v.Type == "BOOLEAN" && v.Text() == "":
			if v.Boolean {
				arguments = append(arguments, Argument{Name: at.Name})
			}
		case v.BotFile != nil || bool(v.Self):
			arguments = append(arguments, r.call(a, at.Name, v)...)
		default:
			if text := r.value(a, at.Name, v); text != "" {
				arguments = append(arguments, Argument{Name: at.Name, Text: text})
			}
		}
		arguments = append(arguments, r.arguments(a, at.Attributes)...)
	}
	return arguments
}

// call gives the bot, and then each input as an argument of its own.
func (r *Reader) call(a *bot.Action, name string, v *bot.Value) []Argument {
	arguments := []Argument{{Name: name, Text: cmp.Or(r.scrub(v.BotFile.Path()), "this bot")}}
	if v.BotInput != nil {
		for _, entry := range v.BotInput.Dictionary {
			arguments = append(arguments, Argument{Name: entry.Key, Text: cmp.Or(r.value(a, entry.Key, entry.Value), `""`)})
		}
	}
	return arguments
}

// terms writes a condition or an iterator.
func (r *Reader) terms(a *bot.Action, first *bot.Attribute) string {
	var text strings.Builder
	for term := first; term != nil; term = term.Next {
		isGroup := term.Group != nil && term.Group.Value != nil
		if !isGroup && (term.Value == nil || term.Value.Condition+term.Value.Iterator == "") {
			continue
		}
		if text.Len() > 0 {
			text.WriteString(" " + cmp.Or(term.Operator, "AND") + " ")
		}
		if isGroup {
			text.WriteString("(" + r.terms(a, term.Group) + ")")
		} else {
			text.WriteString(r.term(a, term))
		}
	}
	return text.String()
}

func (r *Reader) term(a *bot.Action, term *bot.Attribute) string {
	arguments := r.arguments(a, term.Attributes)
	take := func(name string) string {
		i := slices.IndexFunc(arguments, func(argument Argument) bool { return argument.Name == name })
		if i < 0 {
			return `""`
		}
		text := arguments[i].Text
		arguments = slices.Delete(arguments, i, i+1)
		return text
	}
	if comparison := (bot.Action{Attributes: term.Attributes}); comparison.Arg("variable") != nil && comparison.Arg("operator") != nil {
		words := []string{take("variable"), take("operator"), take("value")}
		return strings.TrimSpace(strings.Join(append(words, join(arguments)), " "))
	}
	name := cmp.Or(term.Value.Condition, term.Value.Iterator)
	return term.Value.Package + "." + name[strings.LastIndex(name, ".")+1:] + "(" + join(arguments) + ")"
}

// value writes a value of an action or, if a is nil, of a variable.
func (r *Reader) value(a *bot.Action, name string, v *bot.Value) string {
	switch {
	case v == nil:
		return ""
	case v.Credential != nil && v.Credential.Name != "":
		return "vault:" + CredentialName(*v.Credential)
	case a != nil && v.Type == "UIOBJECT" && v.Object != nil:
		return r.scrub(a.Element(v)) + r.criteria(v.Object)
	case a != nil && v.Type == "WINDOW":
		return r.scrub(a.Window(v))
	case v.Type == "WINDOW" && v.Window != nil:
		return r.scrub(v.Window.Label())
	case v.Session.Text() != "":
		return r.value(a, "session", v.Session)
	case v.Text() != "":
		return r.Text(a, name, v)
	case v.Type == "BOOLEAN":
		return fmt.Sprint(v.Boolean)
	case v.Form.Text() != "":
		return r.value(a, name, v.Form)
	case len(v.Variables) > 0:
		return strings.Join(v.Variables, ", ")
	case len(v.List)+len(v.Dictionary) > 0:
		return r.collection(a, name, v)
	}
	return r.Data(name, v)
}

// criteria lists what the bot finds a control by.
func (r *Reader) criteria(object *bot.UIObject) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(object.Criteria)) {
		if criterion := object.Criteria[key]; criterion.Enabled {
			parts = append(parts, key+"="+r.Criterion(key, criterion.Value))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " by {" + strings.Join(parts, ", ") + "}"
}

// Criterion is one thing that a control is found by. What a field held when it was
// recorded, and a captured page, are left out.
func (r *Reader) Criterion(key string, v *bot.Value) string {
	const longest = 400
	if text := v.Text(); len(text) <= longest && !strings.HasSuffix(key, "Value") {
		return r.Prose(text)
	}
	return redact.Mask
}

func (r *Reader) collection(a *bot.Action, name string, v *bot.Value) string {
	var items []string
	for _, item := range v.List {
		items = append(items, r.value(a, name, item))
	}
	for _, entry := range v.Dictionary {
		items = append(items, entry.Key+": "+r.value(a, EntryName(name, entry.Key), entry.Value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// EntryName is the name to judge a dictionary's entry by: its key, unless the whole
// dictionary is named as a secret.
func EntryName(dictionary, key string) string {
	if isSecretName(dictionary) {
		return dictionary
	}
	return key
}

// Data writes the rest of a value, such as a table's rows or a form's element. It
// is masked whole if any part is named as a secret, as a column may be.
func (r *Reader) Data(name string, v *bot.Value) string {
	var decoded any
	if len(v.Other) == 0 || json.Unmarshal(v.Other, &decoded) != nil {
		return ""
	}
	text := strings.Join(appendLeaves(nil, decoded), ", ")
	if text != "" && (isSecretName(name) || mask.MentionsSecret(text)) {
		return redact.Mask
	}
	return r.Prose(text)
}

// appendLeaves appends the texts and numbers in decoded JSON, without types and images.
func appendLeaves(leaves []string, decoded any) []string {
	const longest = 2000
	switch v := decoded.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if key != "type" {
				leaves = appendLeaves(leaves, v[key])
			}
		}
	case []any:
		for _, item := range v {
			leaves = appendLeaves(leaves, item)
		}
	case string:
		if v != "" && len(v) <= longest {
			leaves = append(leaves, v)
		}
	case float64:
		if v != 0 {
			leaves = append(leaves, fmt.Sprint(v))
		}
	}
	return leaves
}

// CredentialName is "locker/name/attribute".
func CredentialName(c bot.Credential) string { return c.Locker + "/" + c.Name + "/" + c.Attribute }
