// Package phrase fits counts and outside text into the sentences of a reply.
//
// Mask a text before you cut it: half a secret is no longer recognised.
package phrase

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// Plural writes a count with its noun, as in "1 bot" and "2 bots".
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Clip keeps the first limit characters of text, and adds an ellipsis if it left any out.
func Clip(text string, limit int) string {
	kept := firstCharacters(text, limit)
	if len(kept) == len(text) {
		return text
	}
	return kept + ellipsis
}

// ClipCounted is [Clip], and also says how many characters it left out.
func ClipCounted(text string, limit int) string {
	left := utf8.RuneCountInString(text) - limit
	if left <= 0 {
		return text
	}
	return fmt.Sprintf("%s (%d more characters)", Clip(text, limit), left)
}

// ClipBytes is [Clip] with a limit in bytes.
func ClipBytes(text string, limit int) string {
	kept, left := FirstBytes(text, limit)
	if left == 0 {
		return text
	}
	return kept + ellipsis
}

// Line is [Clip] on one line: line ends and other control characters become spaces.
func Line(text string, limit int) string {
	text = strings.ReplaceAll(Clip(text, limit), "\r\n", " ")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Compact turns each run of white space into one space, and returns at most
// limit characters, the ellipsis included.
func Compact(text string, limit int) string {
	// Looking no further keeps the cost independent of the text's length.
	start, _ := FirstBytes(text, 16*limit)
	text = strings.Join(strings.Fields(start), " ")
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return Clip(text, limit-1)
}

// FirstBytes keeps at most limit bytes, cutting between characters, and counts
// the bytes that it leaves out.
func FirstBytes(text string, limit int) (kept string, left int) {
	if len(text) <= limit {
		return text, 0
	}
	end := max(0, limit)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], len(text) - end
}

func firstCharacters(text string, limit int) string {
	count := 0
	for offset := range text {
		if count >= limit {
			return text[:offset]
		}
		count++
	}
	return text
}
