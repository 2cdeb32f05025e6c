package model

import (
	"strings"
	"unicode"
)

// Clip makes text from a file fit for one line of a report: control characters
// become spaces, and what passes the limit, in characters, becomes an ellipsis.
func Clip(text string, limit int) string {
	count := 0
	for i := range text {
		if count++; count > limit {
			text = text[:i] + "…"
			break
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", " "))
}

// Fold gives the form in which names are compared when letter case and outer spaces must not count.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// SameName reports whether a name that someone typed means one in a file. It
// disregards letter case, spacing and control characters.
func SameName(a, b string) bool {
	words := func(name string) string { return strings.Join(strings.Fields(Clip(name, len(name))), " ") }
	return strings.EqualFold(words(a), words(b))
}
