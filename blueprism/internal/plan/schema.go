package plan

import (
	"math"
	"reflect"
	"slices"
)

// Schema is a JSON Schema.
type Schema struct {
	Ref                  string             `json:"$ref,omitempty"`
	Description          string             `json:"description,omitempty"`
	Type                 any                `json:"type,omitempty"`
	Const                string             `json:"const,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Default              int                `json:"default,omitempty"`
	Minimum              *int               `json:"minimum,omitempty"`
	Maximum              int                `json:"maximum,omitempty"`
	MinItems             int                `json:"minItems,omitempty"`
	MaxItems             int                `json:"maxItems,omitempty"`
	Items                *Schema            `json:"items,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*Schema `json:"properties,omitempty"`
	AdditionalProperties any                `json:"additionalProperties,omitempty"`
	OneOf                []*Schema          `json:"oneOf,omitempty"`
	Defs                 definitions        `json:"$defs,omitempty"`
}

// SchemaOf describes a kind of plan, from the same tags that decode it.
func SchemaOf[T Automation | Seed | QueueWork | Fragment]() *Schema {
	defs := definitions{}
	schema := defs.object(fieldsOf(reflect.TypeFor[T]()))
	schema.Defs = defs
	return schema
}

type definitions map[string]*Schema

func (d definitions) object(fields []field) *Schema {
	schema := &Schema{Type: "object", Properties: map[string]*Schema{}, AdditionalProperties: false}
	for _, f := range fields {
		property := d.of(f.goType)
		property.Description, property.Enum, property.Default = f.help, f.enum, f.initial
		switch property.Type {
		case "integer":
			property.Minimum, property.Maximum = &f.min, f.max
		case "array":
			property.MinItems = f.min
			if f.max != math.MaxInt {
				property.MaxItems = f.max
			}
		}
		schema.Properties[f.name] = property
		if f.required {
			schema.Required = append(schema.Required, f.name)
		}
	}
	return schema
}

func (d definitions) of(t reflect.Type) *Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return d.of(t.Elem())
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Int:
		return &Schema{Type: "integer"}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.Slice:
		return &Schema{Type: "array", Items: d.of(t.Elem())}
	case reflect.Map:
		schema := &Schema{Type: "object", AdditionalProperties: d.of(t.Elem())}
		if t == reflect.TypeFor[QueueItem]() {
			schema.Type = []string{"object", "string"}
		}
		return schema
	}
	if _, started := d[t.Name()]; !started {
		d[t.Name()] = nil // steps hold steps
		d[t.Name()] = d.define(t)
	}
	return &Schema{Ref: "#/$defs/" + t.Name()}
}

func (d definitions) define(t reflect.Type) *Schema {
	switch t {
	case reflect.TypeFor[Literal]():
		return &Schema{Type: []string{"string", "number", "boolean"}}
	case reflect.TypeFor[Value]():
		return &Schema{
			Description: "A literal, taken exactly as it is, or a Blue Prism expression",
			OneOf: []*Schema{
				d.of(reflect.TypeFor[Literal]()),
				d.object([]field{{name: "expr", required: true, goType: reflect.TypeFor[string]()}}),
			},
		}
	case reflect.TypeFor[Step]():
		return d.step(fieldsOf(t))
	}
	return d.object(fieldsOf(t))
}

// step describes each key once, then says which keys each verb needs.
func (d definitions) step(fields []field) *Schema {
	schema := d.object(fields)
	schema.Description = "bp_capabilities with no topic gives each verb's meaning and optional keys"
	for _, form := range forms {
		schema.OneOf = append(schema.OneOf, &Schema{
			Properties: map[string]*Schema{"do": {Const: string(form.Do)}},
			Required:   slices.Clone(form.Required),
		})
	}
	return schema
}
