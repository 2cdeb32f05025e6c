package model

import (
	"strings"
	"unicode"
)

// Fold gives the form in which names are compared when letter case and outer spaces must not count.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// SameName reports whether a name that someone typed means one in a file. It
// disregards letter case, spacing and control characters.
func SameName(a, b string) bool { return strings.EqualFold(looseName(a), looseName(b)) }

func looseName(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
