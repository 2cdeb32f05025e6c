// Package rehearsal interprets Blue Prism XML. It is a pre-flight, not a
// runtime: it stops at whatever it does not support, and what passes here is not
// proved to pass in Blue Prism.
//
// A session meets the outside world in four places: a [Desktop] for application
// steps, a clock, a scratch folder for files, and a [Hook] that can stand in for
// any call.
package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/desktop"
	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/blueprism/internal/standard"
	"example.com/rpa-mcp.git/blueprism/internal/vbo"
)

// maxKept bounds the handled exceptions and the warnings of a result.
const maxKept = 20

// Values are parameters, by name.
type Values map[string]expr.Value

// Object is a business object written in Go. A blank input is absent from in.
// An [*Exception] is thrown as it is, an error that wraps [errors.ErrUnsupported]
// ends the session, and any other is thrown with the type Internal.
type Object func(ctx context.Context, action string, in Values) (Values, error)

// Session is one run. It needs Definitions and Process, or Exports and Page.
type Session struct {
	// ID is generated if blank.
	ID          string
	Definitions []*model.Definition
	// Process is the name of the definition to run.
	Process string
	// Page is a process's first page, an action, or any other page of Exports.
	Exports *model.Exports
	Page    *model.Page
	// Inputs are cast to the types of the page's parameters.
	Inputs Values
	// Data is stored in the page's data items once it has started. Watched names
	// those whose last values join its outputs, as [Name].
	Data    Values
	Watched []string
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
	// Mask takes secrets out of a row's result, before that is clipped.
	Mask func(string) string
	Hook Hook
	// AutoStub gives empty outputs to application steps, and to any call that is
	// unsupported. A wait takes its first choice.
	AutoStub bool
	// Clock also gives the robot's zone.
	Clock *VirtualClock
	// Culture is nil for en-US, with a warning of each date that depends on it.
	Culture *dotnet.Culture
	// Files is nil when there are none, and none can be written.
	Files *scratch.Folder
	// Desktop is nil for real browsers, which are started with the Browser options.
	Desktop Desktop
	Browser browser.Options
	// MaxStages is 0 for the constant of that name.
	MaxStages int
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
	// AutoStubbed has the [Call.Target] of each call that got empty outputs.
	AutoStubbed []string
	// Stages counts the stages that ran, and Visited lists them once each, in no order.
	Stages  int
	Visited []*model.Stage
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

	// ends is set when no Recover stage can catch it.
	ends       Status
	screenshot []byte
}

func (e *Exception) Error() string { return e.Type + ": " + e.Detail }

func unsupported(format string, args ...any) error { return desktop.Unsupported(format, args...) }

// engine is the state of a running session.
type engine struct {
	Session
	exports *model.Exports
	started time.Time
	// stages counts those that have run. It was lastRun when a stage last ran,
	// and lastProgress when something last changed.
	stages, lastProgress int
	lastRun              map[*model.Stage]int
	// clockReads counts the readings since the last call or sleep.
	clockReads int
	// objects are in the order of first use.
	objects   []*instance
	parsed    map[string]*expr.Expr
	evaluator expr.Evaluator
	standard  vbo.Objects
	editions  map[*model.Definition]standard.Origin
	// locks has the token of each environment lock, by its name in lower case.
	locks  map[string]string
	doubts int
	// noBrowser is why no browser would start.
	noBrowser error
	result    Result
}

// Run runs a page to its end, and closes the applications that it leaves open.
// The error says why the session, or its browser, could not start.
func Run(ctx context.Context, session Session) (*Result, error) {
	if session.Page == nil {
		if err := session.findProcess(); err != nil {
			return nil, err
		}
	}
	e := newEngine(session)
	if err := e.checkInputs(); err != nil {
		return nil, err
	}
	defer e.Desktop.Close()
	defer e.standard.Close()
	e.write(sessionlog.Created(e.started))
	outputs, failure := e.runEntry(ctx)
	if e.noBrowser != nil && ctx.Err() == nil {
		return nil, e.noBrowser
	}
	if failure == nil || cmp.Or(failure.ends, Failed) == Failed {
		e.cleanUp(ctx)
	}
	return e.finish(ctx, outputs, failure), nil
}

func (s *Session) findProcess() error {
	s.Exports = model.NewExports(&model.Document{Definitions: s.Definitions})
	for _, definition := range s.Exports.Named(s.Process) {
		if !definition.Object {
			s.Page = definition.Pages[0]
			return nil
		}
	}
	return fmt.Errorf("there is no process %q", s.Process)
}

func newEngine(session Session) *engine {
	session.ID = cmp.Or(session.ID, uuid.NewString())
	e := &engine{
		Session:  session,
		exports:  session.Exports,
		started:  session.Clock.Now(),
		lastRun:  map[*model.Stage]int{},
		parsed:   map[string]*expr.Expr{},
		editions: map[*model.Definition]standard.Origin{},
		locks:    map[string]string{},
		result:   Result{SessionID: session.ID, Status: Completed},
	}
	if e.Desktop == nil {
		e.Desktop = desktop.NewBrowsers(session.Browser, e.warn)
	}
	if e.Files == nil {
		e.Files = &scratch.Folder{}
	}
	e.Files.Now = e.Clock.Now
	e.Files.Warn = e.warn
	e.evaluator.Locale = expr.Locale{Culture: e.Culture, Zone: e.started.Location(), Now: e.Clock.Now, Doubt: e.doubt}
	e.standard = vbo.Objects{Locale: &e.evaluator.Locale, Files: e.Files, Now: e.readClock, Sleep: e.sleep}
	return e
}

func (e *engine) checkInputs() error {
	start := e.Page.Start
	if start == nil {
		return fmt.Errorf("page %s of %s has no Start stage", e.Page.Name, e.Page.Definition.Name)
	}
	types := map[string]expr.Type{}
	names := []string{}
	for _, input := range start.Inputs {
		types[input.Name] = expr.TypeNamed(input.Type)
		names = append(names, input.Name)
	}
	for name, value := range e.Inputs {
		if _, known := types[name]; !known {
			return fmt.Errorf("the process has no input %q; its inputs are %q", name, names)
		}
		if _, err := e.convert(value, types[name]); err != nil {
			return fmt.Errorf("input %q: %w", name, err)
		}
	}
	return nil
}

// runEntry runs the session's page. An action runs as it does when it is called.
func (e *engine) runEntry(ctx context.Context) (Values, *Exception) {
	page, definition := e.Page, e.Page.Definition
	if !definition.Object || page == definition.Pages[0] {
		return e.runPage(ctx, nil, newInstance(definition), page, e.Inputs)
	}
	if builtIn := e.standardObject(definition.Name, page.Name, definition, page.Outputs()); builtIn != nil {
		f := &frame{engine: e, page: page, stage: page.Start}
		outputs, err := builtIn(ctx, page.Name, e.Inputs)
		if err == nil {
			return outputs, nil
		}
		if !e.AutoStub || !errors.Is(err, errors.ErrUnsupported) {
			return nil, f.raise(ctx, err)
		}
	}
	object, exception := e.initialise(ctx, nil, definition)
	if exception != nil {
		return nil, exception
	}
	return e.runPage(ctx, nil, object, page, e.Inputs)
}

// cleanUp runs the Clean Up page of each object that was used.
func (e *engine) cleanUp(ctx context.Context) {
	for _, object := range e.objects {
		for _, page := range object.definition.Pages {
			if !page.CleanUp || page == e.Page {
				continue
			}
			if _, failure := e.runPage(ctx, nil, object, page, nil); failure != nil {
				e.warn(fmt.Sprintf("Clean Up of %s failed: %s", object.definition.Name, failure.Detail))
			}
		}
	}
}

func (e *engine) finish(ctx context.Context, outputs Values, failure *Exception) *Result {
	if e.Desktop.Running() && (failure == nil || failure.ends == "") {
		e.warn("the process left its browser open")
		e.Desktop.Capture(ctx)
	}
	e.result.Screenshot = e.Desktop.Close()
	e.result.Outputs = outputs
	e.result.Failure = failure
	e.result.Stages = e.stages
	e.result.Visited = slices.Collect(maps.Keys(e.lastRun))
	if failure != nil {
		e.result.Status = cmp.Or(failure.ends, Failed)
		if failure.screenshot != nil {
			e.result.Screenshot = failure.screenshot
		}
	}
	return new(e.result)
}

func (e *engine) warn(text string) {
	if len(e.result.Warnings) < maxKept && !slices.Contains(e.result.Warnings, text) {
		e.result.Warnings = append(e.result.Warnings, text)
	}
}

// doubt keeps the first few warnings about casts, which come by the row.
func (e *engine) doubt(text string) {
	const maxDoubts = 4
	if e.doubts < maxDoubts && !slices.Contains(e.result.Warnings, text) {
		e.doubts++
		e.warn(text)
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
