package playbook

import (
	"encoding/json"
	"slices"
	"strings"
)

// splitFields parts the members of a step into those that its action reads, and
// the rest. The original project ignores the rest, so its files may hold
// anything there, also under a name that another action has a use for.
func splitFields(action string, step json.RawMessage) (read, ignored map[string]json.RawMessage) {
	_ = json.Unmarshal(step, &read) // anything but an object has no members
	ignored = map[string]json.RawMessage{}
	if hasPlaceholder(action) {
		return read, ignored
	}
	fields := fieldsOf(action)
	for key, value := range read {
		if !slices.Contains(fields, strings.ToLower(key)) {
			ignored[key] = value
			delete(read, key)
		}
	}
	return read, ignored
}
