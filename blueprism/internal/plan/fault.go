package plan

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/shared/phrase"
)

// These bound the work and the text that a very wrong plan can cause.
const (
	maxFaultsWithAllowed = 200
	maxAllowed           = 40
)

// Fault is one thing wrong with a plan.
type Fault struct {
	// Path is the place in the JSON, such as objects[0].actions[1].steps[2].element.
	Path    string   `json:"path"`
	Problem string   `json:"problem"`
	Allowed []string `json:"allowed,omitempty"`
}

// Faults is the error of a wrong plan.
type Faults []Fault

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fault.Path + ": " + fault.Problem
		if len(fault.Allowed) > 0 {
			lines[i] += "; allowed: " + strings.Join(fault.Allowed, ", ")
		}
	}
	return strings.Join(lines, "\n")
}

// report collects faults, leaving out those that only follow from an earlier one.
type report struct {
	faults Faults
	// unreadable holds the paths that did not decode, and so were left blank.
	unreadable map[string]bool
	// raised counts the faults, those left out too.
	raised int
}

func (r *report) fault(path, format string, args ...any) {
	r.choose(path, nil, format, args...)
}

// choose reports a fault with the values that would be right.
func (r *report) choose(path string, allowed iter.Seq[string], format string, args ...any) {
	r.raised++
	for parent := path; parent != ""; parent = parent[:max(strings.LastIndexAny(parent, ".["), 0)] {
		if r.unreadable[parent] {
			return
		}
	}
	fault := Fault{Path: path, Problem: fmt.Sprintf(format, args...)}
	if allowed != nil && len(r.faults) < maxFaultsWithAllowed {
		fault.Allowed = slices.Sorted(allowed)
		if more := len(fault.Allowed) - maxAllowed; more > 0 {
			fault.Allowed = append(fault.Allowed[:maxAllowed], fmt.Sprintf("and %d more", more))
		}
	}
	r.faults = append(r.faults, fault)
}

func member(path, key string) string {
	key = phrase.ClipBytes(key, maxName)
	if path == "" {
		return key
	}
	return path + "." + key
}

func index(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }
