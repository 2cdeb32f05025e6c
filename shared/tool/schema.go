package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// shape is the schema of one value. It is ours rather than a library's because
// every byte of it is sent on every turn: it lists only what a model needs, and
// [shape.decode] enforces the rest.
type shape struct {
	types       []string // empty allows anything
	description string
	enum        []string
	min, max    *float64
	items       *shape  // of an array
	itemType    string  // listed for an opaque array
	fields      []field // of a struct
	isPath      bool
	opaque      bool // decoded by encoding/json alone
}

type field struct {
	name     string
	required bool
	index    []int
	shape    *shape
}

// shapeOf panics on a type or tag that it cannot describe, which any test of
// the declaration shows.
func shapeOf(t reflect.Type, tag reflect.StructTag) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := &shape{
		description: tag.Get("jsonschema"),
		isPath:      tag.Get("path") != "",
		enum:        listTag(tag, "enum"),
		min:         numberTag(tag, "min"),
		max:         numberTag(tag, "max"),
	}
	if t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		s.types, s.opaque = listTag(tag, "type"), true
		s.itemType = cmp.Or(tag.Get("items"), "object")
		return s
	}
	switch t.Kind() {
	case reflect.String:
		s.types = []string{"string"}
	case reflect.Bool:
		s.types = []string{"boolean"}
	case reflect.Int, reflect.Int64:
		s.types = []string{"integer"}
	case reflect.Float64:
		s.types = []string{"number"}
	case reflect.Slice:
		s.types, s.items = []string{"array"}, shapeOf(t.Elem(), "")
		s.items.enum, s.enum = s.enum, nil
		s.items.isPath = s.isPath
		if s.items.opaque {
			s.items.types = listTag(tag, "type")
		}
	case reflect.Map:
		s.types, s.opaque = []string{"object"}, true
	case reflect.Struct:
		s.types, s.fields = []string{"object"}, fieldsOf(t, nil)
	default:
		panic(fmt.Sprintf("tool: no schema for %s", t))
	}
	return s
}

func fieldsOf(t reflect.Type, parent []int) []field {
	var fields []field
	for f := range t.Fields() {
		index := append(parent[:len(parent):len(parent)], f.Index...)
		name, option, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous || option == "inline":
			fields = append(fields, fieldsOf(f.Type, index)...)
		case !f.IsExported() || name == "-":
		case name == "":
			panic(fmt.Sprintf("tool: %s.%s has no json name", t, f.Name))
		default:
			fields = append(fields, field{name, option == "", index, shapeOf(f.Type, f.Tag)})
		}
	}
	return fields
}

func listTag(tag reflect.StructTag, key string) []string {
	return strings.FieldsFunc(tag.Get(key), func(r rune) bool { return r == ',' })
}

func numberTag(tag reflect.StructTag, key string) *float64 {
	text, ok := tag.Lookup(key)
	if !ok {
		return nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Sprintf("tool: tag %s: %v", key, err))
	}
	return &n
}

type schema struct {
	Type        string      `json:"type,omitempty"`
	Description string      `json:"description,omitempty"`
	Enum        []string    `json:"enum,omitempty"`
	Items       *schema     `json:"items,omitempty"`
	Properties  *properties `json:"properties,omitempty"`
	Required    []string    `json:"required,omitempty"`
}

func (s *shape) schema() *schema {
	out := &schema{Description: s.description, Enum: s.enum}
	if len(s.types) > 0 {
		out.Type = s.types[0]
	}
	// Some clients reject an array with no items, or an object with no properties.
	switch {
	case s.items != nil:
		out.Items = s.items.schema()
	case out.Type == "array":
		out.Items = &schema{Type: s.itemType}
	case !s.opaque && s.allows("object"):
		out.Properties = (*properties)(&s.fields)
	}
	for _, f := range s.fields {
		if f.required {
			out.Required = append(out.Required, f.name)
		}
	}
	return out
}

// properties keeps the order of declaration, which a map would lose.
type properties []field

func (p properties) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(p))
	for i, f := range p {
		value, err := encode(f.shape.schema())
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q:%s", f.name, value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}
