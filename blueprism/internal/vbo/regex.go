package vbo

import (
	"errors"
	"time"

	"github.com/dlclark/regexp2/v2"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

type patternKey struct {
	pattern string
	options regexp2.RegexOptions
}

// patternCache keeps recent patterns compiled.
type patternCache map[patternKey]*regexp2.Regexp

// compile reads a pattern in .NET's dialect.
func (o *Objects) compile(pattern string, options regexp2.RegexOptions) (*regexp2.Regexp, error) {
	const maxPatterns, matchLimit = 64, 10 * time.Second
	key := patternKey{pattern: pattern, options: options}
	if compiled := o.patterns[key]; compiled != nil {
		return compiled, nil
	}
	compiled, err := regexp2.Compile(pattern, options)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = matchLimit
	if o.patterns == nil || len(o.patterns) == maxPatterns {
		o.patterns = patternCache{}
	}
	o.patterns[key] = compiled
	return compiled, nil
}

// match returns nil if there is no match.
func (o *Objects) match(pattern string, options regexp2.RegexOptions, text string) (*regexp2.Match, error) {
	compiled, err := o.compile(pattern, options)
	if err != nil {
		return nil, err
	}
	return compiled.FindStringMatch(text)
}

// firstMatch returns the whole match and its groups, or nil.
func (o *Objects) firstMatch(pattern, text string) ([]string, error) {
	match, err := o.match(pattern, regexp2.None, text)
	if match == nil {
		return nil, err
	}
	return groupTexts(match), nil
}

func groupTexts(match *regexp2.Match) (texts []string) {
	for _, group := range match.Groups() {
		texts = append(texts, group.String())
	}
	return texts
}

func testRegex(c *call) (Values, error) {
	match, err := c.match(c.text("Regex Pattern"), regexp2.Singleline, c.text("Target String"))
	return flagOutput("Matched?", match != nil), err
}

func extractValues(c *call) (Values, error) {
	match, err := c.match(c.text("Regex Pattern"), regexp2.Singleline, c.text("Target String"))
	if err != nil {
		return nil, err
	}
	wanted := c.table("Named Values")
	nameColumn := wanted.Column("Name")
	if nameColumn < 0 && wanted.Len() > 0 {
		return nil, errors.New("the collection Named Values needs the fields Name and Value")
	}
	values := expr.TextTable("Name", "Value")
	for _, row := range wanted.All() {
		name, text := row[nameColumn].Encode(), ""
		if match != nil && match.GroupByName(name) != nil {
			text = match.GroupByName(name).String()
		}
		values.Append(expr.TextOf(name), expr.TextOf(text))
	}
	return tableOutput("Named Values", values), nil
}

func extractAllMatches(c *call) (Values, error) {
	options := regexp2.None
	for input, option := range map[string]regexp2.RegexOptions{
		"Singleline": regexp2.Singleline, "Ignore Case": regexp2.IgnoreCase, "Explicit Capture": regexp2.ExplicitCapture,
	} {
		if c.flag(input) {
			options |= option
		}
	}
	compiled, err := c.compile(c.text("Regex Pattern"), options)
	if err != nil {
		return nil, err
	}
	names := []string{"Full Match"}
	match, err := compiled.FindStringMatch(c.text("Text To Perform Search On"))
	if match != nil {
		names = append(names, compiled.GetGroupNames()[1:]...)
	}
	matches := expr.TextTable(names...)
	for match != nil {
		matches.AppendText(groupTexts(match))
		match, err = compiled.FindNextMatch(match)
	}
	return Values{"Regex Matches": expr.TableOf(matches), "Success": expr.FlagOf(matches.Len() > 0)}, err
}

// replaceRegex heeds Start Position only together with Max Count.
func replaceRegex(c *call) (Values, error) {
	count, start := c.wholeOr("Max Count", -1), c.whole("Start Position")
	if count < -1 || start < 0 {
		return nil, throw(invalidInput, "Max Count must be at least -1, and Start Position at least 0.")
	}
	if count <= 0 {
		count, start = -1, 0
	}
	compiled, err := c.compile(c.text("Pattern"), regexp2.None)
	if err != nil {
		return nil, err
	}
	characters := []rune(c.text("Input Data"))
	if start > len(characters) {
		return nil, errors.New("the start position lies beyond the input")
	}
	text, err := compiled.Replace(c.text("Input Data"), c.text("Replacement Data"), len(string(characters[:start])), count)
	return textOutput("Output Data", text), err
}
