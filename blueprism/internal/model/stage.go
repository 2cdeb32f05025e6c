package model

import (
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// StageType is spelled as in an export. A file may hold types that are not listed here.
type StageType string

// The types of stage.
const (
	Start               StageType = "Start"
	End                 StageType = "End"
	Action              StageType = "Action"
	SubSheet            StageType = "SubSheet"
	Process             StageType = "Process"
	Calculation         StageType = "Calculation"
	MultipleCalculation StageType = "MultipleCalculation"
	Decision            StageType = "Decision"
	ChoiceStart         StageType = "ChoiceStart"
	ChoiceEnd           StageType = "ChoiceEnd"
	WaitStart           StageType = "WaitStart"
	WaitEnd             StageType = "WaitEnd"
	LoopStart           StageType = "LoopStart"
	LoopEnd             StageType = "LoopEnd"
	Navigate            StageType = "Navigate"
	Read                StageType = "Read"
	Write               StageType = "Write"
	Code                StageType = "Code"
	Exception           StageType = "Exception"
	Recover             StageType = "Recover"
	Resume              StageType = "Resume"
	Anchor              StageType = "Anchor"
	Alert               StageType = "Alert"
	Note                StageType = "Note"
	Data                StageType = "Data"
	Collection          StageType = "Collection"
	Block               StageType = "Block"
	SubSheetInfo        StageType = "SubSheetInfo"
	ProcessInfo         StageType = "ProcessInfo"
)

// Known reports whether the type is one of those above.
func (t StageType) Known() bool {
	switch t {
	case Start, End, Action, SubSheet, Process, Calculation, MultipleCalculation, Decision, ChoiceStart, ChoiceEnd,
		WaitStart, WaitEnd, LoopStart, LoopEnd, Navigate, Read, Write, Code, Exception, Recover, Resume,
		Anchor, Alert, Note, Data, Collection, Block, SubSheetInfo, ProcessInfo:
		return true
	}
	return false
}

// Logging says when a stage writes to the session log.
type Logging int

// The levels of logging.
const (
	LogAlways Logging = iota
	LogErrors
	LogNever
)

// Stage is one shape on a page. Each field names the types that have it.
// Ids are in lower case, and a missing link is "".
type Stage struct {
	ID, Name, Narrative string
	Type                StageType
	Logging             Logging
	Display             Display
	// Font is zero for Studio's default. Its colour is also a Block's.
	Font Font

	// OnSuccess is the usual exit. From a LoopStart it leads into the body; from
	// a ChoiceEnd it is "otherwise", and from a WaitEnd the timeout.
	OnSuccess string
	// OnTrue and OnFalse are a Decision's exits.
	OnTrue, OnFalse string
	// Group is shared by the start and the end of a choice, wait or loop.
	Group string

	// Inputs and Outputs belong to Start, End, Action, SubSheet, Process and Code.
	Inputs, Outputs []Parameter
	// Preconditions and Postconditions are a Start's prose.
	Preconditions, Postconditions []string
	// Object and Action name what an Action calls.
	Object, Action string
	// Callee is the id of the page that a SubSheet calls, or of a Process stage's process.
	Callee string

	// Expression is a Decision's or an Alert's.
	Expression string
	// Assignments has one entry in a Calculation, and any number in a MultipleCalculation.
	Assignments []Assignment
	// Choices belong to ChoiceStart and WaitStart. A wait with none is a sleep.
	Choices []Choice
	// Timeout is a WaitStart's expression, in seconds.
	Timeout string
	// LoopData is the collection of a LoopStart.
	LoopData string
	// Steps belong to Navigate, Read and Write. Interval is the expression for the pause after each.
	Steps    []Step
	Interval string
	// Throw is set for an Exception, Item for Data and Collection, and
	// CodeOptions for an object's ProcessInfo.
	Throw       *Throw
	Item        *Item
	CodeOptions *CodeOptions
	// Attempts is how often a Recover may catch, or 0 for no limit.
	Attempts int
	// Code is the source of a Code stage.
	Code string

	// Page, Block, Partner and Node are derived. Page is nil when the stage
	// names a page that does not exist, Block is the one that holds the stage's
	// centre, and Partner is the other stage of its Group.
	Page           *Page
	Block, Partner *Stage
	Node           *xmltree.Node
	// Breakpoint is derived.
	Breakpoint bool
	// Index is derived: the stage's place in [Definition.Stages].
	Index int

	exits []Exit
}

// Font is a stage's lettering. Color is RRGGBB.
type Font struct{ Family, Size, Style, Color string }

// Parameter is an input or an output.
type Parameter struct {
	Name, Type, Narrative string
	// Expression is what a caller passes to an input.
	Expression string
	// Item is the data item or Collection.Field that a Start's input or a call's
	// output is stored in, or that an End's output is read from.
	Item string
}

// Assignment stores an expression's value in a data item or Collection.Field.
type Assignment struct{ Expression, Item string }

// Choice is one branch of a choice or a wait.
type Choice struct {
	Name, OnTrue string
	// Expression is a choice's condition, or the value that a wait expects.
	Expression string
	// Distance places the branch along the line from the start to the end.
	Distance float64
	// Condition is what a wait reads, and Comparison how it is compared with
	// Expression, such as Equal.
	Condition  Step
	Comparison string
}

// Step is one operation on an element of the application.
type Step struct {
	// Element is the element's id, and Parameters the values of its dynamic attributes.
	Element    string
	Parameters []ElementParameter
	// Action is such as WebClick. It is blank in a Write on an element that is not a web one.
	Action string
	// Arguments hold expressions, and Outputs the names of data items.
	Arguments, Outputs []Argument
	// Expression is what a Write writes, and Item where a Read stores.
	Expression, Item string
}

// Argument returns the expression of an argument, or "".
func (s Step) Argument(name string) string { return argument(s.Arguments, name) }

// Argument is a named value.
type Argument struct{ Name, Value string }

func argument(arguments []Argument, name string) string {
	for _, a := range arguments {
		if a.Name == name {
			return a.Value
		}
	}
	return ""
}

// ElementParameter gives a dynamic attribute its value. Comparison is such as Equal.
type ElementParameter struct{ Name, Expression, DataType, Comparison string }

// Throw is what an Exception stage raises.
type Throw struct {
	// Type is plain text, and Detail an expression.
	Type, Detail string
	// Rethrow raises the exception that is being recovered from instead.
	Rethrow, ScreenCapture bool
}

// Item is a data item or a collection. Its name is the stage's.
type Item struct {
	DataType string
	// Initial is encoded as in the file. For a password it is the secret itself, obfuscated or not.
	Initial string
	// Exposure is blank, Environment, Session or Statistic.
	Exposure string
	// Private hides the item from other pages, and AlwaysInit resets it whenever its page runs.
	Private, AlwaysInit bool

	// Fields is empty for a collection whose fields only a run can tell.
	Fields    []Field
	SingleRow bool
	Rows      []Row
}

// Field follows a path such as Lines.Total, through the defined fields, whatever
// their letter case and outer spaces. A blank path gives the item itself. When the
// path cannot be followed, the result is the field at which it stops.
func (i *Item) Field(path string) (field Field, found bool) {
	field = Field{Type: i.DataType, Fields: i.Fields}
	for path != "" {
		next, rest, defined := field.first(path)
		if !defined {
			return field, false
		}
		field, path = next, rest
	}
	return field, true
}

// first finds the field that a path starts with, and returns the rest of the path.
func (f Field) first(path string) (field Field, rest string, found bool) {
	head, tail, _ := strings.Cut(path, ".")
	for _, field := range f.Fields {
		name := strings.TrimSpace(field.Name)
		if strings.EqualFold(name, strings.TrimSpace(path)) {
			return field, "", true
		}
		if strings.EqualFold(name, strings.TrimSpace(head)) {
			return field, tail, true
		}
	}
	return field, "", false
}

// Field is a column of a collection. It has Fields if it is a defined collection itself.
type Field struct {
	Name, Type string
	Fields     []Field
}

// Row is an initial row of a collection.
type Row []Cell

// Cell is a field's initial value, encoded like [Item.Initial], or its Rows.
type Cell struct {
	Name, Type, Value string
	Rows              []Row
}

// CodeOptions is how an object's Code stages are compiled.
type CodeOptions struct {
	References, Imports []string
	Language            string
	GlobalCode          string
}
