// Package redact takes secrets out of text from bots, runs and web pages.
package redact

import (
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/shared/mask"
)

// Mask stands for text that was left out.
const Mask = "…"

var word = regexp.MustCompile(`[^\s/\\]+`)

// Message masks what may be a secret and keeps the rest: the values of secret
// names, tokens, keys, and logins inside URLs.
func Message(text string) string { return mask.ScrubAll(text, Mask) }

// Prose is for text that an author typed. Beyond [Message], it drops a text
// that mentions a secret, and each word that looks generated.
func Prose(text string) string {
	if mask.MentionsSecret(text) {
		return Mask
	}
	return word.ReplaceAllStringFunc(Message(text), func(w string) string {
		if mask.LooksGenerated(strings.TrimRight(w, ".,;:")) {
			return Mask
		}
		return w
	})
}
