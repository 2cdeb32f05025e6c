package bot

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	maxSummary = 160
	// maxNamingSummary leaves room for a bot's name, or for an element's and its window's.
	maxNamingSummary = 240
	maxLiteral       = 80
)

// A password typed into a bot looks like any other string, so literal text is
// shown only for the arguments listed here. Variable references always show.
var (
	placeArgument  = regexp.MustCompile(`(?i)^(\w*(path|folder|filename|sheet|sheetname|cell|celladdress)|file|session(name)?|macroName|pattern(Input)?|format)$`)
	optionArgument = regexp.MustCompile(`(?i)^(\w*(action|unit)|operator|logOption|fileAccessMode|browser)$`)
	proseArgument  = regexp.MustCompile(`^(title|message|logContent|content|key)$`)
	// Choices that only say which of the other arguments applies.
	noiseArgument = regexp.MustCompile(`(?i)(options?|type|mode|selection|help|encoding(value)?)$|^(typeOf|select|activeCell|scrollLines|varOrManual|runInBackground|appendTimestamp)`)

	optionValue  = regexp.MustCompile(`^[A-Za-z_]{1,30}$`)
	windowsPath  = regexp.MustCompile(`^([A-Za-z]:[\\/]|\\\\\w)`)
	pathPart     = regexp.MustCompile(`^(\\[\pL\d _.-]*)+$|^\.[a-z]{3,4}$`)
	siteOfURL    = regexp.MustCompile(`^(https?://)(?:[^/]*@)?([\w.-]+(?::\d+)?)(?:$|[/?#])`)
	refArguments = regexp.MustCompile(`(?s)\(.*\)`)
)

// Summary is a short, readable line of the action's arguments and results,
// free of blobs and of text that could be a secret.
func (a *Action) Summary() string {
	if a.Is("Comment") {
		return "" // authors park passwords in comments
	}
	sets := a.Sets()
	s := summarizer{action: a, guarded: a.touchesSecret(sets)}
	text := s.attributes(a.Attributes)
	if session := a.ReturnTo.sessionName(); session.Text() != "" {
		text += " session=" + s.value("session", session)
	}
	limit := maxSummary
	if _, isCall := a.Call(); isCall || a.Arg("uiObject") != nil {
		limit = maxNamingSummary
	}
	text = phrase.Compact(text, limit)
	if len(sets) > 0 {
		text += " -> " + phrase.Compact(strings.Join(sets, ", "), maxLiteral)
	}
	return strings.TrimSpace(text)
}

// touchesSecret reports whether the action names a variable or key that
// suggests one, as in comparing $password$ with a literal.
func (a *Action) touchesSecret(sets []string) bool {
	found := slices.ContainsFunc(sets, mask.MentionsSecret) || mask.MentionsSecret(a.Arg("key").Text())
	a.EachValue(func(_ string, v *Value) {
		found = found || mask.MentionsSecret(v.Variable) || mask.MentionsSecret(v.Expression[:min(len(v.Expression), 1000)])
	})
	return found
}

type summarizer struct {
	action *Action
	// guarded hides even prose and numbers.
	guarded bool
}

func (s summarizer) attributes(attributes []Attribute) string {
	var parts []string
	for i := range attributes {
		at := &attributes[i]
		switch v := at.Value; {
		case v == nil || len(parts) > 12:
		case v.Condition != "" || v.Iterator != "" || at.Group != nil:
			parts = append(parts, s.terms(at))
		case noiseArgument.MatchString(at.Name) && !optionArgument.MatchString(at.Name):
		case v.Type == "BOOLEAN" && v.Expression == "":
			if v.Boolean {
				parts = append(parts, at.Name)
			}
		default:
			if text := s.value(at.Name, v); text != "" {
				parts = append(parts, at.Name+"="+text)
			}
		}
	}
	return strings.Join(parts, " ")
}

// terms writes a condition or an iterator.
func (s summarizer) terms(at *Attribute) string {
	var b strings.Builder
	for term := at; term != nil && b.Len() < maxSummary; term = term.Next {
		if term != at {
			b.WriteString(" " + cmp.Or(term.Operator, "AND") + " ")
		}
		if term.Group != nil && term.Group.Value != nil {
			b.WriteString("(" + s.terms(term.Group) + ")")
		} else if v := term.Value; v != nil {
			b.WriteString(s.term(v, term.Attributes))
		}
	}
	return b.String()
}

func (s summarizer) term(v *Value, arguments []Attribute) string {
	comparison := Action{Attributes: arguments}
	if left, operator := comparison.Arg("variable"), comparison.Arg("operator"); left != nil && operator != nil {
		return s.value("content", left) + " " + s.value("operator", operator) + " " + cmp.Or(s.value("content", comparison.Arg("value")), `""`)
	}
	name := cmp.Or(v.Condition, v.Iterator)
	return name[strings.LastIndex(name, ".")+1:] + "(" + s.attributes(arguments) + ")"
}

func (s summarizer) value(name string, v *Value) string {
	switch {
	case v == nil:
		return ""
	case v.Credential != nil && v.Credential.Name != "":
		return fmt.Sprintf("vault:%s/%s/%s", v.Credential.Locker, v.Credential.Name, v.Credential.Attribute)
	case v.Type == "TASKBOT":
		return s.call(v)
	case v.Type == "UIOBJECT" && v.Object != nil:
		return s.action.Element(v)
	case v.Type == "WINDOW":
		return s.action.Window(v)
	case v.Variable != "":
		return v.Text()
	case v.Session.Text() != "":
		return s.value("session", v.Session)
	case v.Expression != "":
		return s.expression(name, v)
	case v.Type == "BOOLEAN":
		return fmt.Sprint(v.Boolean)
	case v.Type == "NUMBER" && v.Number != "":
		if s.guarded || mask.MentionsSecret(name) {
			return redact.Mask
		}
		return string(v.Number)
	case v.String != "":
		return s.literal(name, v, v.Path())
	case len(v.List)+len(v.Dictionary) > 0:
		return fmt.Sprintf("[%d items]", len(v.List)+len(v.Dictionary))
	}
	return ""
}

func (s summarizer) call(v *Value) string {
	text := cmp.Or(s.value("file", v.BotFile), "this bot")
	if v.BotFile != nil && v.BotFile.Expression == "" {
		text = BaseName(text)
	}
	if v.BotInput == nil {
		return text + "()"
	}
	var inputs, names []string
	for _, entry := range v.BotInput.Dictionary {
		inputs = append(inputs, entry.Key+"="+summarizer{action: s.action, guarded: true}.value("", entry.Value))
		names = append(names, entry.Key)
	}
	// Give as much about the inputs as fits whole.
	for _, list := range [][]string{inputs, names} {
		if call := text + "(" + strings.Join(list, ", ") + ")"; len(call) <= maxSummary {
			return call
		}
	}
	return text + "(" + phrase.Plural(len(names), "input") + ")"
}

func (s summarizer) expression(name string, v *Value) string {
	var b strings.Builder
	Split(v.Path(), func(part string, isRef bool) {
		switch {
		case b.Len() > maxSummary:
		case isRef:
			b.WriteString(refArguments.ReplaceAllLiteralString(part, "("+redact.Mask+")"))
		case strings.Trim(part, " +-*/\\") == "":
			b.WriteString(part)
		default:
			b.WriteString(s.literal(name, v, part))
		}
	})
	return b.String()
}

func (s summarizer) literal(name string, v *Value, text string) string {
	text = text[:min(len(text), 8*maxLiteral)]
	typed := name == "stringToType" || name == "value" && s.action.Is("Recorder")
	switch site := siteOfURL.FindStringSubmatch(text); {
	case text == "":
		return ""
	case mask.MentionsSecret(name) || v.Type == "CREDENTIAL" || typed:
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return text
	case site != nil:
		return site[1] + site[2] + "/" + redact.Mask // the rest can hold a key
	case v.Type == "FILE" || placeArgument.MatchString(name):
		return redact.Message(text)
	case optionArgument.MatchString(name) && optionValue.MatchString(text):
		return text
	case s.guarded:
	case windowsPath.MatchString(text) && !strings.ContainsAny(text, " \n"), v.Expression != "" && pathPart.MatchString(text):
		return redact.Message(text)
	case proseArgument.MatchString(name) && !s.action.Is("Rest") && (name != "key" || s.action.Is("Dictionary") || s.action.Is("If")):
		return redact.Prose(text)
	}
	return redact.Mask
}

// Listing is the action as one indented line of text.
func (a *Action) Listing() string {
	text := fmt.Sprintf("%d %s%s %s", a.Line, strings.Repeat(" ", min(a.Depth, 20)), a.Name(), a.Summary())
	if text = strings.TrimSpace(text); a.Off {
		return text + " (disabled)"
	}
	return text
}
