package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Verb is what a step does.
type Verb string

const (
	Launch     Verb = "launch"
	Attach     Verb = "attach"
	Close      Verb = "close"
	Navigate   Verb = "navigate"
	Wait       Verb = "wait"
	Write      Verb = "write"
	Read       Verb = "read"
	Click      Verb = "click"
	Select     Verb = "select"
	ReadTable  Verb = "readTable"
	Calculate  Verb = "calculate"
	Decide     Verb = "decide"
	Loop       Verb = "loop"
	CallPage   Verb = "call"
	Raise      Verb = "raise"
	Credential Verb = "credential"
	Press      Verb = "press"
	While      Verb = "while"
	Try        Verb = "try"
	Retry      Verb = "retry"
	AddRow     Verb = "addRow"
	SetStatus  Verb = "setStatus"
	Tag        Verb = "tag"
)

// The types of exception that a step may raise.
const (
	BusinessException = "Business Exception"
	SystemException   = "System Exception"
)

// Step is one step of a page. Its verb decides which other keys it may have.
type Step struct {
	Do          Verb   `json:"do"`
	Name        string `json:"name,omitempty" help:"Replaces the generated stage name"`
	Description string `json:"description,omitempty" max:"2000" help:"Shown as a note in the flow"`
	Log         string `json:"log,omitempty" enum:"enabled,errors,disabled" help:"The logging of its stages, in place of the usual"`

	Target
	Call
	Outputs    map[string]string `json:"outputs,omitempty" help:"The item that takes each output, by output name"`
	URL        *Value            `json:"url,omitempty"`
	Value      *Value            `json:"value,omitempty"`
	Absent     bool              `json:"absent,omitempty" help:"Wait for the element to go"`
	Any        []Outcome         `json:"any,omitempty" min:"1" max:"20" help:"In place of element: the first to appear has its steps run"`
	Timeout    int               `json:"timeout,omitempty" min:"1" max:"120" help:"Seconds, in place of the object's"`
	Property   string            `json:"property,omitempty" enum:"text,value,selection" help:"Default: value for inputs, check boxes, radios and lists, else text. selection is the text of a list's chosen item"`
	Attribute  string            `json:"attribute,omitempty" help:"An HTML attribute, in place of property"`
	Into       string            `json:"into,omitempty" help:"An item or Collection.Field. A new name declares an item"`
	Expression string            `json:"expression,omitempty"`
	If         string            `json:"if,omitempty" help:"An expression that yields a flag"`
	Then       []Step            `json:"then,omitempty"`
	Else       []Step            `json:"else,omitempty"`
	Collection string            `json:"collection,omitempty"`
	Steps      []Step            `json:"steps,omitempty" min:"1"`
	Type       string            `json:"type,omitempty" enum:"Business Exception,System Exception"`
	Detail     *Value            `json:"detail,omitempty"`
	Credential string            `json:"credential,omitempty" help:"Its name in Blue Prism"`
	Username   string            `json:"username,omitempty" help:"The item that takes the user name"`
	Password   string            `json:"password,omitempty" help:"The item that takes the password"`

	Keys            string           `json:"keys,omitempty" max:"2000" help:"Such as {ENTER}, {TAB 2} or ^a{DEL}"`
	Values          map[string]Value `json:"values,omitempty" help:"By field name"`
	Limit           int              `json:"limit,omitempty" min:"1" max:"1000000" default:"10000" help:"More passes raise a System Exception"`
	Attempts        int              `json:"attempts,omitempty" min:"2" max:"20" default:"3"`
	Between         []Step           `json:"between,omitempty" help:"Run before each further attempt"`
	Catch           []Step           `json:"catch,omitempty"`
	ExceptionType   string           `json:"exceptionType,omitempty" help:"The item that takes it"`
	ExceptionDetail string           `json:"exceptionDetail,omitempty" help:"The item that takes it"`
	Rethrow         bool             `json:"rethrow,omitempty" help:"Throw the exception again after catch"`

	// Path is the step's place in the plan.
	Path string `json:"-"`
}

// Target is an element, with the text for the variables of its XPath.
type Target struct {
	Element string           `json:"element,omitempty"`
	With    map[string]Value `json:"with,omitempty" help:"Text for each $Variable of the element's XPath"`

	Resolved *Element `json:"-"`
}

// Outcome is one of the things that a wait may see.
type Outcome struct {
	Target
	Value  *Value `json:"value,omitempty" help:"Wait for an input to hold this"`
	Absent bool   `json:"absent,omitempty"`
	Steps  []Step `json:"steps,omitempty"`
}

// Outcomes lists what a wait, launch or navigate step waits for.
func (s *Step) Outcomes() []Outcome {
	if len(s.Any) > 0 {
		return s.Any
	}
	return []Outcome{{Target: s.Target, Value: s.Value, Absent: s.Absent}}
}

// Form is the keys that a verb takes, besides do, name, description and log.
type Form struct {
	Do                 Verb
	Required, Optional []string
	// ObjectOnly steps drive the browser, which a process cannot.
	ObjectOnly bool
	Help       string
}

// Summary describes the step in a line, such as "click(element, with?): Clicks once".
func (f Form) Summary() string {
	keys := slices.Clone(f.Required)
	for _, key := range f.Optional {
		keys = append(keys, key+"?")
	}
	return fmt.Sprintf("%s(%s): %s", f.Do, strings.Join(keys, ", "), f.Help)
}

// Forms lists every kind of step.
func Forms() []Form { return slices.Clone(forms) }

type keys = []string

var keysOfEveryStep = keys{"name", "description", "log"}

var forms = []Form{
	{Launch, keys{"element"}, keys{"with", "timeout"}, true, "Opens the object's url unless already open, then waits for the element (60 s by default)"},
	{Attach, nil, nil, true, "Calls the shared Attach page, as every action already does first"},
	{Close, nil, nil, true, "Closes the browser if it is open"},
	{Navigate, keys{"url", "element"}, keys{"with", "timeout"}, true, "Goes to an address, then waits for the element"},
	{Wait, nil, keys{"element", "with", "value", "absent", "any", "timeout"}, true, "Waits for an element, its value, its absence, or any of several; a timeout raises a System Exception"},
	{Write, keys{"element", "value"}, keys{"with"}, true, "Fills an input, or sets a check box to a flag"},
	{Read, keys{"element", "into"}, keys{"with", "property", "attribute"}, true, "Reads text as the page shows it, a field's value, or a list's selection"},
	{Click, keys{"element"}, keys{"with"}, true, "Clicks once, and never again after a timeout"},
	{Select, keys{"element", "value"}, keys{"with"}, true, "Selects the item of a WebList that has this text"},
	{ReadTable, keys{"element", "into"}, keys{"with"}, true, "Reads a WebTable, heading row included, into a collection with text fields Column1, Column2, ..."},
	{Press, keys{"element", "keys"}, keys{"with"}, true, "Presses keys in an element"},
	{Calculate, keys{"expression", "into"}, nil, false, "Stores an expression's value"},
	{Decide, keys{"if"}, keys{"then", "else"}, false, "Branches"},
	{Loop, keys{"collection", "steps"}, nil, false, "Runs the steps for each row, seen as [Collection.Field]"},
	{While, keys{"if", "steps"}, keys{"limit"}, false, "Repeats the steps while the condition holds"},
	{Try, keys{"steps"}, keys{"catch", "type", "exceptionType", "exceptionDetail", "rethrow"}, false, "Catches an exception, or only one of this type, and runs catch"},
	{Retry, keys{"steps"}, keys{"attempts", "between"}, false, "Repeats the steps after a system exception; never put a submit in it"},
	{AddRow, keys{"collection", "values"}, nil, false, "Adds a row"},
	{SetStatus, keys{"value"}, nil, false, "Sets the status of a consumer's current item"},
	{Tag, keys{"value"}, nil, false, "Tags a consumer's current item"},
	{CallPage, nil, keys{"object", "action", "page", "inputs", "outputs"}, false, "Calls an object's action or a page"},
	{Raise, keys{"type", "detail"}, nil, false, "Throws an exception"},
	{Credential, keys{"credential"}, keys{"username", "password"}, false, "Gets a credential from Blue Prism's store"},
}

func formOf(verb Verb) (Form, bool) {
	i := slices.IndexFunc(forms, func(f Form) bool { return f.Do == verb })
	if i < 0 {
		return Form{}, false
	}
	return forms[i], true
}

// fields narrows a step's fields to this form's.
func (f Form) fields(all []field) []field {
	var own []field
	for _, candidate := range all {
		candidate.required = candidate.required || slices.Contains(f.Required, candidate.name)
		if candidate.required || slices.Contains(f.Optional, candidate.name) || slices.Contains(keysOfEveryStep, candidate.name) {
			own = append(own, candidate)
		}
	}
	return own
}
