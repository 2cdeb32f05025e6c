package loader

import (
	"math/rand/v2"
	"slices"
	"sync"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// maxResults is how many results of [Remember] one set keeps.
const maxResults = 16

// Set is exports that were loaded together. Callers share it, and must not change it.
type Set struct {
	*model.Exports
	// Index returns the cross-references, which are gathered on first use.
	Index func() *xref.Index
	// Serial is a random number that tells the set from others.
	Serial uint64

	files map[string]*file
	bytes int64

	mu      sync.Mutex
	results []result
}

type result struct{ key, value any }

func newSet(files []*file) *Set {
	set := &Set{Serial: rand.Uint64(), files: make(map[string]*file, len(files))}
	var documents []*model.Document
	var unreadable []model.Unreadable
	for _, f := range files {
		set.files[f.path] = f
		switch {
		case f.err == nil:
			documents = append(documents, f.doc)
			if f.info != nil {
				set.bytes += f.info.Size()
			}
		case !f.foreign:
			unreadable = append(unreadable, model.Unreadable{Path: f.path, Err: f.err})
		}
	}
	set.Exports = model.NewExports(documents...)
	set.Unreadable = unreadable
	set.Index = sync.OnceValue(func() *xref.Index { return xref.New(set.Exports) })
	return set
}

// Remember returns what compute gave for the same set and key, so that the later
// pages of a reply cost little. The key must be comparable, and of a type that
// is used for one kind of result. Errors are not remembered.
func Remember[T any](set *Set, key any, compute func() (T, error)) (T, error) {
	if value, known := set.recall(key).(T); known {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		set.keep(key, value)
	}
	return value, err
}

func (s *Set) recall(key any) any {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.results {
		if r.key == key {
			return r.value
		}
	}
	return nil
}

func (s *Set) keep(key, value any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.results) == maxResults {
		s.results = slices.Delete(s.results, 0, 1)
	}
	s.results = append(s.results, result{key: key, value: value})
}
