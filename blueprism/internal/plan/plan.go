// Package plan reads and checks the typed plans from which automations are
// generated. A plan that its Read functions return is complete and consistent,
// so the generator has nothing left to refuse.
//
// The struct tags drive both the decoder and the published schema:
//
//	json:"name,omitempty"  the key; required unless omitempty
//	help:"text"            the description
//	enum:"a,b"             the allowed strings
//	min:"1" max:"120"      the range of an integer, or the length of an array or string
//	default:"10"           the value of an integer that is left out
package plan

import "example.com/rpa-mcp.git/blueprism/internal/expr"

// Automation is the arguments of bp_prepare.
type Automation struct {
	Objects []Object `json:"objects,omitempty" max:"50" help:"A lifecycle object with a url, then one object per screen with a windowTitle"`
	Harness Harness  `json:"harness"`
	Common
}

// Common is what every kind of plan may have.
type Common struct {
	Exports     string     `json:"exports,omitempty" help:"A file or folder of exports whose objects the plan calls"`
	Environment []Variable `json:"environment,omitempty" max:"200" help:"Environment variables, which every page reads as [Name]"`
	Production  bool       `json:"production,omitempty" help:"No test stages, and little logging. Assertions become optional"`
}

// Variable is an environment variable.
type Variable struct {
	Name        string    `json:"name"`
	Type        expr.Type `json:"type" enum:"text,number,flag,date,datetime,time,timespan"`
	Value       Literal   `json:"value"`
	Description string    `json:"description,omitempty" max:"2000"`
}

// Object is a business object that drives a browser.
type Object struct {
	Name        string    `json:"name" help:"Unused in the environment: deployment never overwrites"`
	Description string    `json:"description,omitempty" max:"2000"`
	URL         string    `json:"url,omitempty" help:"Makes this a lifecycle object, whose launch step opens the address"`
	URLVariable string    `json:"urlVariable,omitempty" help:"Declares an environment variable that holds url"`
	Browser     string    `json:"browser,omitempty" enum:"chrome,edge" help:"Default: that of the first lifecycle object, else chrome"`
	BrowserPath string    `json:"browserPath,omitempty" help:"The executable on the robot, if not in its usual place"`
	WindowTitle string    `json:"windowTitle,omitempty" help:"The window to attach to; * is a wildcard. Required without url"`
	Timeout     int       `json:"timeout,omitempty" min:"1" max:"120" default:"10" help:"Seconds that each wait may take"`
	Elements    []Element `json:"elements,omitempty"`
	Actions     []Page    `json:"actions" min:"1" help:"Published pages. Each attaches first, unless it launches or only closes"`
	Pages       []Page    `json:"pages,omitempty" help:"Private pages, for the call step"`

	// Path is the object's place in the plan.
	Path string `json:"-"`
}

// Launches reports whether this is a lifecycle object.
func (o *Object) Launches() bool { return o.URL != "" }

// Element is a part of a web page.
type Element struct {
	Name  string `json:"name"`
	Type  string `json:"type" help:"A web element type from bp_catalog, such as WebTextEdit, WebButton, WebText, WebList or WebTable"`
	XPath string `json:"xpath" help:"Relative, starting with //. A $Variable is filled with text by each step's 'with'"`

	// Template is XPath split at its variables.
	Template Template `json:"-"`
	// ExistingID is the id of an element that an export already has. Its
	// template's variables are then the names of its dynamic attributes.
	ExistingID string `json:"-"`
}

// Page is an action of an object, or a page of an object or a process.
type Page struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty" max:"2000"`
	Inputs      []Item `json:"inputs,omitempty" max:"100" help:"One with a value is optional"`
	Outputs     []Item `json:"outputs,omitempty" max:"100"`
	// Data also gains the items that steps declare by storing into them.
	Data  []Item `json:"data,omitempty" help:"A page sees only its own inputs, outputs and data"`
	Steps []Step `json:"steps" min:"1"`

	// Path is the page's place in the plan.
	Path string `json:"-"`
	// Launches says that the page, or one that it calls, has a launch step.
	Launches bool `json:"-"`
	// HasBlocks says that the page has a try or a retry.
	HasBlocks bool `json:"-"`
}

// Harness is the process that exercises the objects and reports business results.
type Harness struct {
	Page
	Cleanup    *Call       `json:"cleanup,omitempty" help:"Runs last, after success and after failure. Required to close a browser that is launched"`
	Pages      []Page      `json:"pages,omitempty" help:"Further pages, for the call step"`
	Assertions []Assertion `json:"assertions,omitempty" help:"Evaluated after the steps. A run succeeds only if all hold. Required unless production, where each is one [Item]"`
}

// Assertion is a business result and the value that it must have.
type Assertion struct {
	Name       string  `json:"name" help:"Also the name of the process output that carries the value"`
	Expression string  `json:"expression" help:"Over the harness's items, such as [Status]"`
	Equals     Literal `json:"equals"`
}

// Item is a data item or a collection.
type Item struct {
	Name        string               `json:"name"`
	Type        expr.Type            `json:"type" enum:"text,number,flag,date,datetime,time,timespan,password,collection"`
	Description string               `json:"description,omitempty" max:"2000"`
	Value       *Literal             `json:"value,omitempty" help:"The initial value; never for a password. Write 2026-01-31, 2026-01-31T09:30:00Z, 09:30:00, 1.02:03:04"`
	Fields      []Field              `json:"fields,omitempty" max:"200" help:"Of a collection. Leave out to accept any"`
	Rows        []map[string]Literal `json:"rows,omitempty" help:"A collection's initial rows, by field name"`
}

// Optional reports whether an input has a value of its own to fall back on.
func (i Item) Optional() bool { return i.Value != nil || len(i.Rows) > 0 }

// Field is a column of a collection or a field of a queue item.
type Field struct {
	Name string    `json:"name"`
	Type expr.Type `json:"type" enum:"text,number,flag,date,datetime,time,timespan"`
}

// Literal is a JSON string, number or boolean. Once checked, it has the type of
// whatever receives it, and Text is written as in an export.
type Literal struct {
	Type expr.Type
	Text string
}

// Value is a literal, which is never evaluated, or {"expr": "..."}.
type Value struct {
	// Literal is nil for an expression.
	Literal *Literal
	// Source is the expression, which for a checked literal yields exactly it.
	Source string
	Type   expr.Type
}

// Call names an object's action or a page, with its inputs.
type Call struct {
	Object string           `json:"object,omitempty" help:"With action. The plan's, an exported or a standard one, Work Queues or Collections"`
	Action string           `json:"action,omitempty"`
	Page   string           `json:"page,omitempty" help:"One of this object's or process's pages"`
	Inputs map[string]Value `json:"inputs,omitempty" help:"By input name"`

	Callee *Page `json:"-"`
	// Class is how an Action stage names an object outside the plan.
	Class string `json:"-"`
	// Deployed says that such an object must already be in the installation.
	Deployed bool `json:"-"`
}

// Seed is the arguments of bp_prepare_queue_seed.
type Seed struct {
	Name string `json:"name" help:"Of the process"`
	Queue
	Items []QueueItem `json:"items,omitempty" min:"1" max:"1000" help:"Each has a unique key and the same fields. A bare string is a key"`
	Load  *Loader     `json:"load,omitempty" help:"In place of items"`
	Common
}

// Queue is a work queue.
type Queue struct {
	QueueName   string  `json:"queueName"`
	KeyField    string  `json:"keyField,omitempty" help:"Default: CaseKey"`
	Fields      []Field `json:"fields,omitempty" max:"200" help:"The items' fields besides the key. A seed's items imply text, number and flag fields"`
	MaxAttempts int     `json:"maxAttempts,omitempty" min:"1" max:"10" default:"1" help:"Above 1, an item is worked again after a system exception"`
}

// Loader fills a queue at run time.
type Loader struct {
	Data          []Item   `json:"data,omitempty"`
	Steps         []Step   `json:"steps" min:"1" help:"They fill the collection"`
	Collection    string   `json:"collection" help:"Has the queue's fields. Rows with a new key are added"`
	Status        string   `json:"status,omitempty" max:"255"`
	Tags          []string `json:"tags,omitempty" max:"20"`
	Priority      int      `json:"priority,omitempty" min:"0" max:"1000000"`
	ExpectedCount *int     `json:"expectedCount,omitempty" min:"0" max:"1000000" help:"Asserts how many are added"`

	// Page holds Data and Steps once they are checked.
	Page Page `json:"-"`
	// Drives says that the steps call one of the plan's objects.
	Drives bool `json:"-"`
	// TextFields are those of the queue's fields that the collection may hold as text.
	TextFields []string `json:"-"`
}

// QueueItem is the fields of one item, by name.
type QueueItem map[string]Literal

// QueueWork is the arguments of bp_prepare_queue_consumer.
type QueueWork struct {
	Objects         []Object `json:"objects,omitempty" max:"50"`
	Consumer        Consumer `json:"consumer"`
	ExpectedOutcome string   `json:"expectedOutcome,omitempty" enum:"Completed,CompletedWithExceptions,NoAvailableItem,Stopped" help:"Required unless production. NoAvailableItem: nothing was taken. Stopped: a limit or a stop request ended the run"`
	ExpectedCounts  Counts   `json:"expectedCounts,omitempty"`
	Common
}

// The names under which a consumer's call sees the current item.
const (
	ItemCollection = "Item"
	ItemID         = "Item ID"
	ItemStatus     = "Item Status"
	ItemAttempts   = "Item Attempts"
)

// Consumer is the process that works a queue.
type Consumer struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty" max:"2000"`
	Queue
	Load    *Loader `json:"load,omitempty" help:"Fills the queue first"`
	Call    Call    `json:"call" help:"Works one item, seen as [Item.Field], [Item ID], [Item Status] and [Item Attempts]. An input that is left out gets the field of its name"`
	Launch  *Call   `json:"launch,omitempty" help:"Runs before the first item, and again after a system exception"`
	Cleanup *Call   `json:"cleanup,omitempty" help:"Runs at the end, on failure, and after a system exception"`
	Pages   []Page  `json:"pages,omitempty"`

	MaxItems                        int `json:"maxItems,omitempty" min:"1" max:"1000000" default:"100" help:"A run ends after so many. Over 1000 needs production"`
	ConsecutiveSystemExceptionLimit int `json:"consecutiveSystemExceptionLimit,omitempty" min:"1" max:"100" default:"3"`

	TerminateAtLimit bool   `json:"terminateAtLimit,omitempty" help:"End Terminated at the system exception limit"`
	TagFilter        string `json:"tagFilter,omitempty" max:"2000" help:"Takes only these items, such as +Urgent;-Held"`
	TagExceptions    bool   `json:"tagExceptions,omitempty" help:"Tags a failed item Business Exception or System Exception"`

	// MarksItem says that a page has a setStatus or a tag step.
	MarksItem bool `json:"-"`
}

// Counts are the numbers of items that must end each way. Nil is not asserted.
type Counts struct {
	Completed          *int `json:"completed,omitempty" min:"0" max:"1000"`
	BusinessExceptions *int `json:"businessExceptions,omitempty" min:"0" max:"1000"`
	SystemExceptions   *int `json:"systemExceptions,omitempty" min:"0" max:"1000"`
}
