package model

import (
	"strings"

	"example.com/rpa-mcp.git/shared/phrase"
)

// Fold gives the form in which names are compared when letter case and outer spaces must not count.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// SameName reports whether a name that someone typed means one in a file. It
// disregards letter case, spacing and control characters.
func SameName(a, b string) bool {
	words := func(name string) string { return strings.Join(strings.Fields(phrase.Line(name, len(name))), " ") }
	return strings.EqualFold(words(a), words(b))
}
