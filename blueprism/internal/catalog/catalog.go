// Package catalog says which element types, attributes, steps and internal
// actions Blue Prism has, and how well each of them is known.
package catalog

import "slices"

// Evidence is how well a fact is known.
type Evidence string

const (
	// Installed facts were read from a Blue Prism installation.
	Installed Evidence = "installed"
	// Seen facts occur in real exports.
	Seen Evidence = "seen"
	// Vendor facts are in the vendor's documentation or published files.
	Vendor Evidence = "vendor"
	// Reported facts come from a project that ran them on 7.5.1.
	Reported Evidence = "reported"
	// Guess facts are inferred, and alone never prove a fault.
	Guess Evidence = "guess"
)

// Kind is the type of stage that holds an operation.
type Kind string

const (
	Navigate Kind = "Navigate"
	Read     Kind = "Read"
	Write    Kind = "Write"
	Wait     Kind = "Wait"
)

// The ids of browser application models, and the type of a model's root element.
const (
	BrowserLaunch = "BrowserLaunch"
	BrowserAttach = "BrowserAttach"
	Root          = "Application"
)

// Parameter is an argument, input or output. Type is a Blue Prism data type.
type Parameter struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Required marks an input of an internal action that fails when it is blank.
	Required bool `json:"required,omitempty"`
}

// Operation is a navigate, read or write step, or a wait condition.
type Operation struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Arguments must all be written, even when blank.
	Arguments []Parameter `json:"arguments,omitempty"`
	// ArgumentsUnknown says that Arguments cannot be relied on.
	ArgumentsUnknown bool        `json:"argumentsUnknown,omitempty"`
	Outputs          []Parameter `json:"outputs,omitempty"`
	// Returns is the data type of a read or a condition.
	Returns  string   `json:"returns,omitempty"`
	Evidence Evidence `json:"evidence"`
	// RanNatively says that a run on Blue Prism 7.5.1 has been reported.
	RanNatively bool `json:"ranNatively,omitempty"`
}

// ElementType is a type of web element, or the root of an application model.
type ElementType struct {
	ID         string      `json:"id"`
	DataType   string      `json:"dataType"`
	Evidence   Evidence    `json:"evidence"`
	Operations []Operation `json:"operations"`
}

// Operation finds a step or condition that the type offers.
func (t ElementType) Operation(kind Kind, id string) (Operation, bool) {
	return find(t.Operations, func(o Operation) bool { return o.Kind == kind && o.ID == id })
}

// Application is a kind of browser application model.
type Application struct {
	ID string `json:"id"`
	// Parameters are the model's own settings, in the order in which they are written.
	Parameters []string    `json:"parameters"`
	Root       ElementType `json:"root"`
}

// Attribute is a property by which a web element can be matched.
type Attribute struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Evidence Evidence `json:"evidence"`
}

// Action is an action of an internal or a standard business object. The
// parameters of one whose Evidence is [Guess] cannot be relied on.
type Action struct {
	Name     string      `json:"name"`
	Inputs   []Parameter `json:"inputs,omitempty"`
	Outputs  []Parameter `json:"outputs,omitempty"`
	Evidence Evidence    `json:"evidence"`
	// Note warns of a trap.
	Note string `json:"note,omitempty"`
}

// Object is an internal or a standard business object. A later version of Blue
// Prism may add to its actions.
type Object struct {
	// Class is the name that Action stages use.
	Class   string   `json:"class"`
	Name    string   `json:"name"`
	Actions []Action `json:"actions"`
}

// Action finds an action by name.
func (o Object) Action(name string) (Action, bool) {
	return find(o.Actions, func(a Action) bool { return a.Name == name })
}

// Catalog is one version's table. Build it once and do not change it.
type Catalog struct {
	// Source says where the table came from.
	Source string `json:"source"`
	// Complete says that a web type or operation that is absent does not exist.
	// That holds only for a table read from an installation.
	Complete     bool          `json:"complete"`
	Applications []Application `json:"applications"`
	ElementTypes []ElementType `json:"elementTypes"`
	Attributes   []Attribute   `json:"attributes"`
	Objects      []Object      `json:"objects"`
}

// Application finds a browser application model by its apptypeinfo id.
func (c *Catalog) Application(id string) (Application, bool) {
	return find(c.Applications, func(a Application) bool { return a.ID == id })
}

// ElementType finds a type of element in a model of the given application.
// [Root] gives that application's root.
func (c *Catalog) ElementType(application, id string) (ElementType, bool) {
	if id == Root {
		app, ok := c.Application(application)
		return app.Root, ok
	}
	return find(c.ElementTypes, func(t ElementType) bool { return t.ID == id })
}

// Operation finds a step or condition on a type of element.
func (c *Catalog) Operation(application, elementType string, kind Kind, id string) (Operation, bool) {
	t, _ := c.ElementType(application, elementType)
	return t.Operation(kind, id)
}

// Anywhere finds an operation by id alone, on whichever type offers it first.
// It tells a misplaced operation from one that the table does not know.
func (c *Catalog) Anywhere(id string) (Operation, bool) {
	types := slices.Clone(c.ElementTypes)
	for _, app := range c.Applications {
		types = append(types, app.Root)
	}
	for _, t := range types {
		if o, ok := find(t.Operations, func(o Operation) bool { return o.ID == id }); ok {
			return o, true
		}
	}
	return Operation{}, false
}

// Object finds an internal business object by class name.
func (c *Catalog) Object(class string) (Object, bool) {
	return find(c.Objects, func(o Object) bool { return o.Class == class })
}

// Action finds an action of an internal business object.
func (c *Catalog) Action(class, name string) (Action, bool) {
	object, _ := c.Object(class)
	return object.Action(name)
}

func find[T any](items []T, match func(T) bool) (T, bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	var none T
	return none, false
}
