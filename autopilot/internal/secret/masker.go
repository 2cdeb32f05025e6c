// Package secret keeps the secrets that this process has handled out of the
// text that it writes.
package secret

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// Placeholder stands where a secret was. It needs no escaping in JSON.
	Placeholder = "[masked]"
	// MinLength is the fewest characters that are masked. Anything shorter
	// occurs in ordinary text, where masking it would only point it out.
	MinLength = 4
)

// Masker replaces known secrets, also in their URL, JSON, HTML and base64
// forms. The zero value is ready, and safe for concurrent use.
type Masker struct {
	mu    sync.RWMutex
	known map[string]bool
	forms []form
}

// Add makes secrets known for the life of the masker.
func (m *Masker) Add(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil {
		m.known = map[string]bool{}
	}
	for _, secret := range secrets {
		if m.known[secret] || utf8.RuneCountInString(strings.TrimSpace(secret)) < MinLength {
			continue
		}
		m.known[secret] = true
		m.forms = append(m.forms, formsOf(secret)...)
	}
}

// Mask returns text without the known secrets. Mask before cutting a text:
// a part of a secret is not recognised.
func (m *Masker) Mask(text string) string {
	spans := m.find(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	var masked strings.Builder
	done := 0
	for _, span := range spans {
		if span[0] >= done {
			masked.WriteString(text[done:span[0]])
			masked.WriteString(Placeholder)
		}
		done = max(done, span[1])
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// Contains reports whether text holds a known secret in any form.
func (m *Masker) Contains(text string) bool {
	return len(m.find(text)) > 0
}

func (m *Masker) find(text string) (spans [][]int) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, f := range m.forms {
		if strings.Contains(text, f.anchor) {
			spans = append(spans, f.pattern().FindAllStringIndex(text, -1)...)
		}
	}
	return spans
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
