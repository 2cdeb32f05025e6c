package playbook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// placeholder is {{name}}, or {{name|url}} for a value that is part of a URL.
// In a for_each, {{name.field}} is a part of the item.
var placeholder = regexp.MustCompile(`\{\{\s*([A-Za-z_][A-Za-z0-9_]*(?:\.[\p{L}\p{N}_]+)?)\s*(\|\s*url\s*)?\}\}`)

// Vars gives variables their values.
type Vars map[string]string

// nullValue stands for a JSON null, which is a value in a script and none anywhere else.
const nullValue = "\x00"

// UnmarshalJSON takes strings as they are, and other values as their JSON.
func (v *Vars) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil || values == nil {
		return err
	}
	*v = Vars{}
	for name, raw := range values {
		var text string
		if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
			var compact bytes.Buffer
			if err := json.Compact(&compact, raw); err != nil {
				return err
			}
			text = compact.String()
		}
		if string(raw) == "null" {
			text = nullValue
		}
		(*v)[name] = text
	}
	return nil
}

// syntax is the language of a step's field, which decides how a value is
// written into it.
type syntax int

const (
	plainText syntax = iota
	selectorText
	scriptText
	patternText
	messageText
)

// lacks names those of names that have no value.
func (v Vars) lacks(names []string) error {
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, ok := v[name]; return ok })
	if len(missing) > 0 {
		return fmt.Errorf("missing variable %s; pass it in vars", strings.Join(missing, ", "))
	}
	return nil
}

// refuseNull fails on a null that steps would enter, or find a record by.
func (v Vars) refuseNull(steps []Step) (err error) {
	walk(steps, func(s Step) {
		s.Script = ""
		for _, name := range s.uses() {
			if v[name] == nullValue && !s.is(branches) && s.Action != "" {
				err = fmt.Errorf(`variable %s is null; pass its text, or "" to leave a field empty`, name)
			}
		}
	})
	return err
}

// longestFirst names the variables so that "Ann" does not break up "Ann Lee".
func (v Vars) longestFirst() []string {
	return slices.SortedFunc(maps.Keys(v), func(a, b string) int { return cmp.Or(len(v[b])-len(v[a]), strings.Compare(a, b)) })
}

func (v Vars) values() (values []string) {
	for _, name := range v.longestFirst() {
		values = append(values, v[name])
	}
	return values
}

// wholeValues makes the tests for the variables in a within_words. Each value must be a
// whole cell, unless all the words together are one.
func (v Vars) wholeValues(words string) (tests []page.CellTest) {
	filled, _ := v.fill(words, plainText) // plain text never fails
	for _, match := range placeholder.FindAllStringSubmatch(words, -1) {
		if value, given := v[match[1]]; given {
			test := cellTest("", escapePattern(value))
			test.Pattern += "|" + cellTest("", escapePattern(filled)).Pattern
			tests = append(tests, test)
		}
	}
	return tests
}

// apply returns the step with its own placeholders filled in. Those of its
// branch, and any that has no value, stay as they are.
func (v Vars) apply(step Step) (Step, error) {
	step = step.clone()
	for _, l := range step.locators() {
		l.wholeValues = v.wholeValues(l.WithinWords)
	}
	for text, language := range step.texts() {
		filled, err := v.fill(*text, language)
		if err != nil {
			return Step{}, err
		}
		*text = filled
	}
	return step, nil
}

// fill makes one pass, so a placeholder inside a value stays text.
func (v Vars) fill(text string, language syntax) (string, error) {
	matches := placeholder.FindAllStringSubmatchIndex(text, -1)
	if len(matches) == 0 {
		return text, nil
	}
	var quoted spans
	escape := escapeScript
	switch language {
	case scriptText:
		quoted = quotedInScript(text)
	case selectorText:
		quoted, escape = selectorLiterals(text), selectorEscapes.Replace
	case patternText:
		quoted, escape = spans{{0, len(text)}}, escapePattern
	case messageText:
		quoted, escape = spans{{0, len(text)}}, escapeInMessage
	}
	var out strings.Builder
	done := 0
	for _, m := range matches {
		start, end, name, forURL := m[0], m[1], text[m[2]:m[3]], m[4] >= 0
		value, ok := v[name]
		if !ok {
			continue
		}
		if value == nullValue && language == scriptText {
			value = "null"
		} else if value == nullValue {
			value = ""
		}
		if forURL {
			value = escapeURL(value)
		}
		if quoted.hold(start) {
			if before := text[done:start]; (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1 {
				return "", fmt.Errorf("a backslash before {{%s}} would escape its value; double the backslash", name)
			}
			value = escape(value)
			// An empty regular expression would open a comment.
			if value == "" && language == scriptText && strings.HasSuffix(text[:start], "/") && !quoted.hold(start-2) {
				value = "(?:)"
			}
		}
		out.WriteString(text[done:start])
		out.WriteString(value)
		done = end
	}
	return out.String() + text[done:], nil
}

// quotedInScript finds the literals of a script that has placeholders.
func quotedInScript(script string) spans {
	return scriptLiterals(placeholder.ReplaceAllStringFunc(script, func(p string) string { return strings.Repeat("_", len(p)) }))
}

// escapeURL suits a path segment as well as a query value.
func escapeURL(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

var (
	selectorEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", " ", "\r", " ", "\f", " ")
	selectorString  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	bareText        = regexp.MustCompile(`^\s*text\s*=\s*[^"'\s]`)
)

// selectorLiterals finds a selector's quoted strings. In text=Don't there are none.
func selectorLiterals(selector string) spans {
	if bareText.MatchString(selector) {
		return nil
	}
	var found spans
	for _, m := range selectorString.FindAllStringIndex(selector, -1) {
		found = append(found, span{m[0], m[1]})
	}
	return found
}

type span struct{ start, end int }

// spans are in order and do not overlap.
type spans []span

func (s spans) hold(offset int) bool {
	i, _ := slices.BinarySearchFunc(s, offset, func(s span, offset int) int { return cmp.Compare(s.end-1, offset) })
	return i < len(s) && s[i].start <= offset
}
