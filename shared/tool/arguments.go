package tool

import "strings"

// Argument describes one top-level argument, for documentation and the command line.
type Argument struct {
	Name, Type, Description string
	Required                bool
	// Allowed is the list or range of values, or empty.
	Allowed string
}

// Values says which JSON values an argument takes. An empty field allows anything.
type Values struct {
	Types []string `json:"types,omitempty"`
	Enum  []string `json:"enum,omitempty"`
	Min   *float64 `json:"min,omitempty"`
	Max   *float64 `json:"max,omitempty"`
	Items *Values  `json:"items,omitempty"`
}

// Arguments lists the tool's arguments in the order of declaration.
func (t Tool) Arguments() []Argument {
	var args []Argument
	for _, f := range t.args.fields {
		allowed := f.shape.limits()
		if len(f.shape.enum) > 0 {
			allowed = strings.Join(f.shape.enum, ", ")
		}
		args = append(args, Argument{
			Name:        f.name,
			Type:        strings.Join(f.shape.types, " or "),
			Description: f.shape.description,
			Required:    f.required,
			Allowed:     allowed,
		})
	}
	return args
}

// Accepts says what an argument takes. It allows anything for a name that the tool lacks.
func (t Tool) Accepts(argument string) Values {
	for _, f := range t.args.fields {
		if f.name == argument {
			return f.shape.values()
		}
	}
	return Values{}
}

func (s *shape) values() Values {
	values := Values{Types: s.types, Enum: s.enum, Min: s.min, Max: s.max}
	if s.items != nil {
		values.Items = new(s.items.values())
	}
	return values
}
