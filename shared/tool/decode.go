package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/rpa-mcp.git/shared/userpath"
)

// decode fills into from raw, and names every bad argument by its path. It
// never quotes a value, which may be a secret.
func (s *shape) decode(raw json.RawMessage, into reflect.Value, path string) error {
	if got := jsonType(raw); !s.accepts(got) {
		return badArgument(path, "want %s, got %s", strings.Join(s.types, " or "), got)
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch {
	case s.opaque:
		if err := json.Unmarshal(raw, into.Addr().Interface()); err != nil {
			return badArgument(path, "%v", err)
		}
		return nil
	case into.Kind() == reflect.Struct:
		return s.decodeObject(raw, into, path)
	case into.Kind() == reflect.Slice:
		return s.decodeArray(raw, into, path)
	case into.Kind() == reflect.String:
		return s.decodeString(raw, into, path)
	case into.Kind() == reflect.Bool:
		into.SetBool(raw[0] == 't')
		return nil
	}
	return s.decodeNumber(raw, into, path)
}

func (s *shape) decodeObject(raw json.RawMessage, into reflect.Value, path string) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(raw, &members); err != nil {
		return badArgument(path, "%v", err)
	}
	if path != "" {
		path += "."
	}
	var faults []error
	names := make([]string, len(s.fields))
	for i, f := range s.fields {
		names[i] = f.name
		value := members[f.name]
		delete(members, f.name)
		if jsonType(value) != "null" {
			faults = append(faults, f.shape.decode(value, into.FieldByIndex(f.index), path+f.name))
		} else if f.required {
			faults = append(faults, badArgument(path+f.name, "missing; it is required"))
		}
	}
	if len(members) > 0 {
		unknown := strings.Join(slices.Sorted(maps.Keys(members)), ", "+path)
		faults = append(faults, badArgument(fmt.Sprintf("%s%.200s", path, unknown), "unknown; the arguments are [%s]", strings.Join(names, ", ")))
	}
	return errors.Join(faults...)
}

func (s *shape) decodeArray(raw json.RawMessage, into reflect.Value, path string) error {
	var items []json.RawMessage
	if err := json.Unmarshal(raw, &items); err != nil {
		return badArgument(path, "%v", err)
	}
	if err := s.checkSize(float64(len(items)), path); err != nil {
		return err
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := s.items.decode(item, into.Index(i), fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) decodeString(raw json.RawMessage, into reflect.Value, path string) error {
	var text string
	if err := json.Unmarshal(raw, &text); err != nil {
		return badArgument(path, "%v", err)
	}
	// Callers pass "" for an optional choice that they leave unset.
	if len(s.enum) > 0 && text != "" && !slices.Contains(s.enum, text) {
		return badArgument(path, "want one of %s", strings.Join(s.enum, ", "))
	}
	if s.isPath {
		text = userpath.Unquote(text)
	}
	into.SetString(text)
	return s.checkSize(float64(utf8.RuneCountInString(text)), path)
}

func (s *shape) decodeNumber(raw json.RawMessage, into reflect.Value, path string) error {
	const largestExact = 1 << 53
	n, err := strconv.ParseFloat(string(raw), 64)
	switch {
	case err != nil || math.Abs(n) >= largestExact:
		return badArgument(path, "the number is too large")
	case into.CanFloat():
		into.SetFloat(n)
	case n != math.Trunc(n):
		return badArgument(path, "want integer, got a fraction")
	default:
		into.SetInt(int64(n))
	}
	return s.checkSize(n, path)
}

func (s *shape) checkSize(n float64, path string) error {
	if s.min != nil && n < *s.min || s.max != nil && n > *s.max {
		return badArgument(path, "want %s", s.limits())
	}
	return nil
}

func (s *shape) limits() string {
	unit := ""
	if s.allows("string") {
		unit = " characters"
	} else if s.allows("array") {
		unit = " items"
	}
	plain := func(n *float64) string { return strconv.FormatFloat(*n, 'f', -1, 64) }
	switch {
	case s.min != nil && s.max != nil:
		return plain(s.min) + " to " + plain(s.max) + unit
	case s.min != nil:
		return "at least " + plain(s.min) + unit
	case s.max != nil:
		return "at most " + plain(s.max) + unit
	}
	return ""
}

func (s *shape) allows(jsonType string) bool { return slices.Contains(s.types, jsonType) }

func (s *shape) accepts(got string) bool {
	return len(s.types) == 0 || s.allows(got) || got == "number" && s.allows("integer")
}

// jsonType reads the type of valid JSON from its first byte. Absent is null.
func jsonType(raw json.RawMessage) string {
	if len(raw) == 0 {
		return "null"
	}
	switch raw[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}

func badArgument(path, format string, args ...any) error {
	if path == "" {
		return fmt.Errorf("arguments: "+format, args...)
	}
	return fmt.Errorf("argument %s: %s", path, fmt.Sprintf(format, args...))
}
