// Package playbook stores, records and replays sequences of browser steps.
package playbook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errNewerFormat = errors.New("it was written by a newer release; upgrade the server")

// Playbook is the content of a playbook file.
type Playbook struct {
	Version     int    `json:"version,omitempty"`
	Name        string `json:"name"`
	StartURL    string `json:"start_url"`
	Description string `json:"description"`
	// Profile replaces the profile that StartURL picks.
	Profile string `json:"profile,omitempty"`
	// Variables, when present, are the only names that must have a value. Any
	// other placeholder may be text that was recorded as it was typed.
	Variables []string `json:"variables,omitzero"`
	// Steps stay as they were written, so that counting a run changes none.
	Steps []json.RawMessage `json:"steps"`
	// LoginSteps are run when the site asks for a login, and then Steps start again.
	LoginSteps []json.RawMessage `json:"login_steps,omitempty"`
	// AlreadyDone are steps that look for the record that a run would make.
	AlreadyDone []json.RawMessage `json:"already_done,omitempty"`
	History

	otherKeys map[string]json.RawMessage
}

// History is what a playbook keeps when it is saved again.
type History struct {
	Created      string  `json:"created,omitempty"`
	LastSuccess  *string `json:"last_success"`
	SuccessCount int     `json:"success_count"`
	FailCount    int     `json:"fail_count"`
}

func decode(content []byte) (Playbook, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(content) {
		return Playbook{}, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	var book Playbook
	var members map[string]json.RawMessage
	_ = json.Unmarshal(content, &members) // what is no object has none, and is refused below
	own, notes := content, takeNotes(members)
	if notes != nil {
		own, _ = marshal(members) // they were JSON a moment ago
	}
	err = json.Unmarshal(own, &book)
	if book.Version > newestVersion {
		return Playbook{}, fmt.Errorf("its format is version %d: %w", book.Version, errNewerFormat)
	}
	if err != nil {
		return Playbook{}, explainJSON(content, err)
	}
	if book.Steps == nil {
		return Playbook{}, errors.New(`it has no "steps" array`)
	}
	book.otherKeys = otherKeys(members)
	maps.Copy(book.otherKeys, notes)
	return book, nil
}

// addedKeys gives a value of the right type for each key that the original
// project does not read.
func addedKeys() map[string]any {
	return map[string]any{"version": new(int), "profile": new(string), "variables": new([]string), "already_done": new([]json.RawMessage), "login_steps": new([]json.RawMessage)}
}

// takeNotes takes out what an author of the original project's files noted
// under an added key, such as "version": "1.0". It is nil for any other file.
func takeNotes(members map[string]json.RawMessage) map[string]json.RawMessage {
	if members == nil || json.Unmarshal(members["version"], new(int)) == nil {
		return nil
	}
	notes := map[string]json.RawMessage{}
	for key, target := range addedKeys() {
		if value := members[key]; value != nil && json.Unmarshal(value, target) != nil {
			notes[key] = value
			delete(members, key)
		}
	}
	return notes
}

func (p Playbook) encode() ([]byte, error) {
	object, err := marshal(p)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(p.otherKeys)) {
		name, err := marshal(key)
		if err != nil {
			return nil, err
		}
		object = fmt.Appendf(object[:len(object)-1], ",%s:%s}", name, p.otherKeys[key])
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, object, "", "  ")
	return append(indented.Bytes(), '\n'), err
}

// marshal leaves < > and & readable, since selectors and scripts are full of them.
func marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(out.Bytes()), err
}

// otherKeys keeps only the members that Playbook has no field for.
func otherKeys(members map[string]json.RawMessage) map[string]json.RawMessage {
	known := map[string]bool{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Playbook]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known[name] = true
	}
	maps.DeleteFunc(members, func(key string, _ json.RawMessage) bool { return known[strings.ToLower(key)] })
	return members
}

// explainJSON words a decoding error for the author of the JSON.
func explainJSON(content []byte, err error) error {
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(content[:min(int(bad.Offset), len(content))], []byte("\n"))
		return fmt.Errorf("not valid JSON at line %d: %w", line, err)
	}
	bad, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	want := map[reflect.Kind]string{
		reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number",
		reflect.Slice: "an array", reflect.Struct: "an object",
	}[bad.Type.Kind()]
	field := bad.Field[strings.LastIndex(bad.Field, ".")+1:]
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s must be %s, not a JSON %s", field, want, bad.Value)))
}
