package bridge

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Masked stands where a secret was.
const Masked = "***"

var entities = map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}

// Masker returns a function that hides the secrets in a text, whether they stand
// plain, XML-escaped, or with the question marks of a narrower code page.
func Masker(secrets ...string) func(string) string {
	var patterns []string
	for _, secret := range secrets {
		if secret != "" {
			patterns = append(patterns, spellings(secret))
		}
	}
	if patterns == nil {
		return func(text string) string { return text }
	}
	pattern := regexp.MustCompile(strings.Join(patterns, "|"))
	pattern.Longest()
	return func(text string) string { return pattern.ReplaceAllLiteralString(text, Masked) }
}

func spellings(secret string) string {
	var pattern strings.Builder
	for _, r := range secret {
		reference := fmt.Sprintf(`#0*%d|#(?i:x0*%[1]x)`, r)
		if entity, named := entities[r]; named {
			reference += "|" + entity
		}
		fmt.Fprintf(&pattern, `(?:%s|&(?:amp;)*(?:%s);`, regexp.QuoteMeta(string(r)), reference)
		if r > unicode.MaxASCII {
			pattern.WriteString(`|[?\x{FFFD}]`)
		}
		pattern.WriteString(")")
	}
	return pattern.String()
}
