package playbook

import (
	"encoding/json"
	"maps"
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

// withoutNotes drops the members of a step that have the name of a field of version 2 but
// not its type. In an older file they are its author's notes.
func withoutNotes(step json.RawMessage) json.RawMessage {
	var head struct{ Action string }
	_ = json.Unmarshal(step, &head) // decodeStep reports what is wrong with it
	act, _ := actionNamed(head.Action)
	members, _ := splitFields(head.Action, step)
	first := strings.Fields(commonFields + act.fields)
	count := len(members)
	maps.DeleteFunc(members, func(key string, value json.RawMessage) bool {
		if slices.Contains(first, strings.ToLower(key)) || hasPlaceholder(head.Action) {
			return false
		}
		alone, _ := marshal(map[string]json.RawMessage{key: value}) // it was JSON a moment ago
		return json.Unmarshal(alone, new(Step)) != nil
	})
	if len(members) == count {
		return step
	}
	without, _ := marshal(members) // as above
	return without
}
