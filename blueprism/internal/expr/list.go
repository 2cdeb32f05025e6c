package expr

import "strings"

// listIndex speeds up a loop that keeps a list in a text, and asks whether each
// new entry is in it: InStr([List], ";" & [Key] & ";") before it adds to the end.
// Without an index, such a loop costs the square of its rows.
type listIndex struct {
	text      string
	separator string
	// searches counts those in a row of this text, or of a longer one that starts with it.
	searches int
	// entries has what stands between the separators of text[:indexed].
	entries map[string]bool
	indexed int
}

// lacks reports whether part is sure not to be in text. False means that only a search can tell.
func (l *listIndex) lacks(text, part string) bool {
	// An index pays only for a long text that is searched many times.
	const shortest, fewestSearches = 4096, 32
	if len(text) < shortest || part == "" {
		return false
	}
	separator := part[:1]
	entry, _, enclosed := strings.Cut(part[1:], separator)
	if !enclosed {
		return false
	}
	// Strings that share their memory compare without being read.
	if separator != l.separator || !strings.HasPrefix(text, l.text) {
		*l = listIndex{separator: separator, entries: map[string]bool{}}
	}
	l.text = text
	l.searches++
	if l.searches < fewestSearches {
		return false
	}
	for {
		next, _, whole := strings.Cut(text[l.indexed:], separator)
		if !whole {
			return !l.entries[entry]
		}
		l.entries[next] = true
		l.indexed += len(next) + len(separator)
	}
}
