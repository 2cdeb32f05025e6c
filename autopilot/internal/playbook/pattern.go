package playbook

import (
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// A pattern is a whole text in which * stands for anything, {n} for a number other
// than zero, and a backslash makes the next character plain.
const anyCount = "{n}"

var (
	patternEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `{`, `\{`)
	patternToken   = regexp.MustCompile(`(?s)\\.|\*|\{n\}|[^\\*{]+|.`)
	// numberOrDate is a value that a site may spell in its own way.
	numberOrDate = regexp.MustCompile(`^[-+]?\d[\d.,/: -]*$`)
)

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// escapePattern writes a value so that it means itself.
func escapePattern(value string) string { return patternEscapes.Replace(squeeze(value)) }

// escapeInMessage lets a site repeat a number or a date in any spelling.
func escapeInMessage(value string) string {
	if value = squeeze(value); value == "" || numberOrDate.MatchString(value) {
		return "*"
	}
	return escapePattern(value)
}

// patternSource is a pattern as a regular expression that Go and JavaScript read
// alike. Quote does the same for its plain parts.
func patternSource(pattern string, quote func(string) string) string {
	var source strings.Builder
	for _, token := range patternToken.FindAllString(pattern, -1) {
		switch {
		case token == "*":
			source.WriteString(".*")
		case token == anyCount:
			source.WriteString(`[\d.,]*[1-9][\d.,]*`)
		case len(token) > 1 && token[0] == '\\':
			source.WriteString(regexp.QuoteMeta(token[1:]))
		default:
			source.WriteString(quote(token))
		}
	}
	return "^" + source.String() + "$"
}

// matchesPattern compares in any letter case.
func matchesPattern(pattern, text string) bool {
	matched, _ := regexp.MatchString("(?is)"+patternSource(pattern, regexp.QuoteMeta), squeeze(text)) // it is all quoted
	return matched
}

var (
	verbOfNumber = regexp.MustCompile(`(?i)\b(was|were|is|are|has|have|wurde|wurden)\b`)
	wordEnding   = regexp.MustCompile(`(?i)(\pL{3}?)(?:ies|es|en|s|e|n|y)?(\PL|$)`)
)

// matchesMessage also lets a count change the number of the words around it, as in
// "1 invoice was" and "3 invoices were". No wildcard stands for a "not".
func matchesMessage(pattern, text string) bool {
	if strings.Contains(pattern, "*") && !negation.MatchString(pattern) && negation.MatchString(withoutQuotations(text)) {
		return false
	}
	if !strings.Contains(pattern, anyCount) {
		return matchesPattern(pattern, text)
	}
	singular := func(text string) string {
		return wordEnding.ReplaceAllString(verbOfNumber.ReplaceAllString(text, "be"), "$1$2")
	}
	return matchesPattern(pattern, text) || matchesPattern(singular(pattern), singular(text))
}

// plainPattern shows a pattern to a reader.
func plainPattern(pattern string) string {
	return patternToken.ReplaceAllStringFunc(pattern, func(token string) string {
		if len(token) > 1 && token[0] == '\\' {
			return token[1:]
		}
		return token
	})
}

// cellTest is for a cell that a pattern matches whole, in the same letter case.
func cellTest(column, pattern string) page.CellTest {
	test := page.CellTest{Column: column, Pattern: patternSource(pattern, regexp.QuoteMeta)}
	for _, token := range patternToken.FindAllString(pattern, -1) {
		for word := range strings.FieldsSeq(token) {
			if !strings.ContainsAny(word, `\*{`) && len(word) > len(test.Hint) {
				test.Hint = word
			}
		}
	}
	return test
}

// piece is a part of a text on its way to being a pattern.
type piece struct {
	text string
	// done means that text is pattern already.
	done bool
}

// pieces generalises a text, one rule after another.
type pieces []piece

func piecesOf(text string) pieces { return pieces{{text: squeeze(text)}} }

// replace puts pattern in place of the spans that find gives, in what is still plain text.
func (p pieces) replace(find func(string) spans, pattern string) pieces {
	var out pieces
	for _, part := range p {
		from := 0
		if !part.done {
			for _, at := range find(part.text) {
				out = append(out, piece{text: part.text[from:at.start]}, piece{text: pattern, done: true})
				from = at.end
			}
		}
		out = append(out, piece{text: part.text[from:], done: part.done})
	}
	return out
}

// replaceWords is replace for some words where they stand alone.
func (p pieces) replaceWords(words, pattern string) pieces {
	return p.replace(func(text string) spans { return wordSpans(text, squeeze(words)) }, pattern)
}

// replaceMatches is replace for the matches of an expression, or of its last group.
func (p pieces) replaceMatches(expression *regexp.Regexp, pattern string) pieces {
	return p.replace(func(text string) (found spans) {
		for _, m := range expression.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, span{m[len(m)-2], m[len(m)-1]})
		}
		return found
	}, pattern)
}

// withVariables puts placeholders in place of the variables' values.
func (p pieces) withVariables(vars Vars) pieces {
	for _, name := range vars.longestFirst() {
		p = p.replaceWords(vars[name], "{{"+name+"}}")
	}
	return p
}

var adjacentWildcards = regexp.MustCompile(`(^|[^\\])\*(?:[ ,.:/-]*\*)+`)

func (p pieces) String() string {
	var pattern strings.Builder
	for _, part := range p {
		if part.done {
			pattern.WriteString(part.text)
		} else {
			pattern.WriteString(patternEscapes.Replace(part.text))
		}
	}
	return adjacentWildcards.ReplaceAllString(pattern.String(), "$1*")
}
