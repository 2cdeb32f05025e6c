package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/xpath"
)

const maxXPath = 2048

var (
	// A string is matched first so that a $ inside one stays text.
	stringOrVariable = regexp.MustCompile(`'[^']*'|"[^"]*"|\$[A-Za-z][A-Za-z0-9_]*`)
	relativeStart    = regexp.MustCompile(`^[\s(]*\.?//`)
	labelForJoin     = regexp.MustCompile(`/\s*@for\b`)
	bareVariable     = regexp.MustCompile(`\[\s*\$\w+\s*\]`)
	// The library compiles these, which browsers lack.
	laterFunction = regexp.MustCompile(`\b(ends-with|lower-case|matches|replace|reverse|string-join)\s*\(`)
	notAnElement  = regexp.MustCompile(`/\s*(text\s*\(\s*\)|@[\w:*-]+)[\s)]*$`)
)

// Template is an XPath split at its variables: Text[0], Uses[0], Text[1], and so on.
type Template struct {
	Text, Uses []string
}

// Variables lists the distinct variables in order of first use.
func (t Template) Variables() []string {
	var names []string
	for _, name := range t.Uses {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// parseXPath returns the template even with an error, so that steps can be checked against it.
func parseXPath(source string) (Template, error) {
	if len([]rune(source)) > maxXPath {
		return Template{}, fmt.Errorf("is longer than %d characters", maxXPath)
	}
	var t Template
	from := 0
	for _, match := range stringOrVariable.FindAllStringIndex(source, -1) {
		if source[match[0]] == '$' {
			t.Text = append(t.Text, source[from:match[0]])
			t.Uses = append(t.Uses, source[match[0]+1:match[1]])
			from = match[1]
		}
	}
	t.Text = append(t.Text, source[from:])

	syntax := stringOrVariable.ReplaceAllStringFunc(source, func(token string) string {
		if token[0] == '$' {
			return token
		}
		return "''"
	})
	switch {
	case !relativeStart.MatchString(source):
		return t, errors.New("want a relative XPath that starts with //, such as scan_observe offers; an absolute path breaks when the page changes")
	case labelForJoin.MatchString(syntax):
		return t, errors.New("joining a label to its input through @for works in Chrome but has failed in Blue Prism; " +
			"use //label[normalize-space(.)='X']/following-sibling::input, or another form that scan_open offers")
	case bareVariable.MatchString(syntax):
		return t, errors.New("a variable is text, so [$Row] is always true; write [position()=$Row]")
	case laterFunction.MatchString(syntax):
		return t, fmt.Errorf("browsers have only XPath 1.0, which lacks %s(); use contains, starts-with, substring or translate", laterFunction.FindStringSubmatch(syntax)[1])
	case notAnElement.MatchString(syntax):
		return t, errors.New("selects text or an attribute; end at the element, and let a read step take its text or attribute")
	}
	// The library stops at the first token that it cannot use; the parentheses make that an error.
	if _, err := xpath.Compile("(" + strings.Join(t.Text, "''") + ")"); err != nil {
		return t, fmt.Errorf("not valid XPath 1.0: %.200s", err.Error())
	}
	return t, nil
}
