// Package mask keeps secrets out of text. A [Masker] replaces the secrets that
// it has been given, in every spelling. [Find] and [Scrub] recognise others by
// their shape or their name.
package mask

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// Placeholder stands where a secret was, unless [New] is given another.
	// It needs no escaping in JSON.
	Placeholder = "[masked]"
	// MinLength is the fewest characters that [Masker.Add] accepts. Anything shorter
	// occurs in ordinary text, where masking it would only point it out.
	MinLength = 4
)

// Masker replaces known secrets, also in their URL, JSON, HTML, XML and base64
// spellings. The zero value is ready, and safe for concurrent use.
type Masker struct {
	placeholder string

	mu    sync.RWMutex
	known map[string]bool
	forms []form
}

// New returns a masker that writes placeholder in place of secrets. These are
// masked however short they are; blank ones are ignored.
func New(placeholder string, secrets ...string) *Masker {
	m := &Masker{placeholder: placeholder}
	m.add(secrets, 1)
	return m
}

// Add makes secrets of at least [MinLength] known for the life of the masker.
func (m *Masker) Add(secrets ...string) { m.add(secrets, MinLength) }

func (m *Masker) add(secrets []string, minLength int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil {
		m.known = map[string]bool{}
	}
	for _, secret := range secrets {
		if m.known[secret] || utf8.RuneCountInString(strings.TrimSpace(secret)) < minLength {
			continue
		}
		m.known[secret] = true
		m.forms = append(m.forms, formsOf(secret)...)
	}
}

// Mask returns text without the known secrets. Mask before cutting a text:
// a part of a secret is not recognised.
func (m *Masker) Mask(text string) string {
	return replace(text, m.find(text), cmp.Or(m.placeholder, Placeholder))
}

// replace writes one placeholder for each run of overlapping matches.
func replace(text string, matches []Match, placeholder string) string {
	if len(matches) == 0 {
		return text
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	var masked strings.Builder
	done := 0
	for _, match := range matches {
		if match.Start >= done {
			masked.WriteString(text[done:match.Start])
			masked.WriteString(placeholder)
		}
		done = max(done, match.End)
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// Contains reports whether text holds a known secret in any form.
func (m *Masker) Contains(text string) bool {
	return len(m.find(text)) > 0
}

func (m *Masker) find(text string) []Match {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var matches []Match
	for _, f := range m.forms {
		if !strings.Contains(text, f.anchor) {
			continue
		}
		for _, at := range f.pattern().FindAllStringIndex(text, -1) {
			matches = append(matches, Match{Start: at[0], End: at[1]})
		}
	}
	return matches
}

// Writer masks each write on its own, which suits a log handler: it writes a
// record at a time.
func (m *Masker) Writer(w io.Writer) io.Writer { return writer{m, w} }

type writer struct {
	masker *Masker
	to     io.Writer
}

func (w writer) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.to, w.masker.Mask(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
