// Package rehearsal interprets Blue Prism XML against a real browser. It is a
// pre-flight, not a runtime: it stops at whatever it does not support, and what
// passes here is not proved to pass in Blue Prism.
package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

const (
	// MaxStages bounds the stages of one session, which ends an endless loop.
	MaxStages = 1_000_000
	// MaxDepth bounds the nesting of calls.
	MaxDepth = 200
	// maxKept bounds the handled exceptions and the warnings of a result.
	maxKept = 20
)

// Values are parameters, by name.
type Values map[string]expr.Value

// Object is a business object written in Go. A blank input is absent from in.
// An [*Exception] is thrown as it is, an error that wraps [errors.ErrUnsupported]
// ends the session, and any other is thrown with the type Internal.
type Object func(ctx context.Context, action string, in Values) (Values, error)

// Session is one run of a process. Only Definitions and Process are required.
type Session struct {
	// ID is generated if blank.
	ID          string
	Definitions []*model.Definition
	// Process is the name of the definition to run.
	Process string
	// Inputs are cast to the types of the process's parameters.
	Inputs Values
	// Environment feeds the data items with that exposure. One that is absent
	// keeps the value that was exported.
	Environment Values
	// Objects are found by the name that Action stages use, before Definitions.
	// See [Queues.Call] and [Credentials.Call].
	Objects map[string]Object
	// StopRequested answers IsStopRequested().
	StopRequested func() bool
	// Log gets each row as it is written.
	Log func(sessionlog.Row)
	// Now replaces the clock of expressions and log rows, but not that of waits.
	Now     func() time.Time
	Browser browser.Options
}

// Status is how a session ended.
type Status string

const (
	// Completed reached an End, which says nothing of business success.
	Completed Status = "Completed"
	// Failed met an exception that nothing handled.
	Failed Status = "Failed"
	// Stopped was cut off, by its context or by a limit.
	Stopped Status = "Stopped"
	// Unsupported met something that a rehearsal cannot do.
	Unsupported Status = "Unsupported"
)

// Result is what became of a session.
type Result struct {
	SessionID string
	Status    Status
	// Outputs is set when the session completed, and Failure when it did not.
	Outputs Values
	Failure *Exception
	// Handled has the first exceptions that a Resume ended.
	Handled []*Exception
	// Warnings says where Blue Prism may behave otherwise.
	Warnings []string
	// Screenshot is a JPEG of the page when Failure arose, or else as last seen.
	Screenshot []byte
}

// Internal is the type of the exceptions that the engine itself throws.
const Internal = "Internal"

// Exception is a Blue Prism exception.
type Exception struct {
	Type, Detail string
	// Stage is where it first arose, and Callers are the calls that led there, outermost first.
	Stage   *model.Stage
	Callers []*model.Stage
	// Element and Selector are those that its page used last.
	Element, Selector string

	// ends is set when it is no exception of Blue Prism's, and cannot be recovered from.
	ends       Status
	screenshot []byte
}

func (e *Exception) Error() string { return e.Type + ": " + e.Detail }

func unsupported(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf("rehearsal does not support "+format, args...))
}

type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }
func (unsupportedError) Unwrap() error   { return errors.ErrUnsupported }

// engine is the state of a running session.
type engine struct {
	Session
	exports *model.Exports
	started time.Time
	stages  int
	// objects are in the order of first use.
	objects []*instance
	parsed  map[string]*expr.Expr
	// nextRow is where a loop goes on in a table whose current row was removed.
	nextRow map[*expr.Table]int
	desktop desktop
	result  Result
}

// Run runs a process to its end, and closes the browsers that it leaves open.
// The error says why the session, or its browser, could not start.
func Run(ctx context.Context, session Session) (*Result, error) {
	exports := model.NewExports(&model.Document{Definitions: session.Definitions})
	named := exports.Named(session.Process)
	i := slices.IndexFunc(named, func(d *model.Definition) bool { return !d.Object })
	if i < 0 {
		return nil, fmt.Errorf("there is no process %q", session.Process)
	}
	main := named[i].Pages[0]
	if err := checkInputs(main, session.Inputs); err != nil {
		return nil, err
	}
	session.ID = cmp.Or(session.ID, uuid.NewString())
	if session.Now == nil {
		session.Now = time.Now
	}
	e := &engine{
		Session: session, exports: exports, started: session.Now(),
		parsed: map[string]*expr.Expr{}, nextRow: map[*expr.Table]int{},
		result: Result{SessionID: session.ID, Status: Completed},
	}
	e.desktop = desktop{options: session.Browser, warn: e.warn, attached: map[*model.Application]*browser.Browser{}}
	defer e.desktop.closeAll()
	e.write(sessionlog.Created(e.started))
	outputs, failure := e.runPage(ctx, nil, newInstance(main.Definition), main, session.Inputs)
	if e.desktop.unavailable != nil && ctx.Err() == nil {
		return nil, e.desktop.unavailable
	}
	if failure == nil || failure.ends == "" {
		e.cleanUp(ctx)
	}
	return e.finish(ctx, outputs, failure), nil
}

func checkInputs(main *model.Page, inputs Values) error {
	if main.Start == nil {
		return fmt.Errorf("%s has no Start stage", main.Definition.Name)
	}
	types, names := map[string]expr.Type{}, []string{}
	for _, input := range main.Start.Inputs {
		types[input.Name], names = expr.TypeNamed(input.Type), append(names, input.Name)
	}
	for name, value := range inputs {
		if _, known := types[name]; !known {
			return fmt.Errorf("the process has no input %q; its inputs are %q", name, names)
		}
		if _, err := value.Cast(types[name]); err != nil {
			return fmt.Errorf("input %q: %w", name, err)
		}
	}
	return nil
}

// cleanUp runs the Clean Up page of each object that was used.
func (e *engine) cleanUp(ctx context.Context) {
	for _, object := range e.objects {
		for _, page := range object.definition.Pages {
			if !page.CleanUp {
				continue
			}
			if _, failure := e.runPage(ctx, nil, object, page, nil); failure != nil {
				e.warn(fmt.Sprintf("Clean Up of %s failed: %s", object.definition.Name, failure.Detail))
			}
		}
	}
}

func (e *engine) finish(ctx context.Context, outputs Values, failure *Exception) *Result {
	if len(e.desktop.open) > 0 && (failure == nil || failure.ends == "") {
		e.warn("the process left its browser open")
		e.desktop.capture(ctx)
	}
	e.desktop.closeAll()
	e.result.Outputs, e.result.Failure, e.result.Screenshot = outputs, failure, e.desktop.lastSeen
	if failure != nil {
		e.result.Status = cmp.Or(failure.ends, Failed)
		if failure.screenshot != nil {
			e.result.Screenshot = failure.screenshot
		}
	}
	return &e.result
}

func (e *engine) warn(text string) {
	if len(e.result.Warnings) < maxKept && !slices.Contains(e.result.Warnings, text) {
		e.result.Warnings = append(e.result.Warnings, text)
	}
}

func (e *engine) write(row sessionlog.Row) {
	if e.Log != nil {
		e.Log(row)
	}
}

func (v Values) text(name string) string { return v[name].Encode() }

// flag gives a flag input, or what a blank one means.
func (v Values) flag(name string, blank bool) bool {
	if value, given := v[name]; given {
		return value.Bool()
	}
	return blank
}
