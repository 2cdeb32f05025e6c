package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/desktop"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
	"example.com/rpa-mcp.git/shared/phrase"
)

func (f *frame) throw() error {
	if f.stage.Throw.Rethrow {
		if current := f.currentException(); current != nil {
			return current
		}
		return errors.New("cannot re-throw outside recovery")
	}
	detail, err := f.evaluate(cmp.Or(f.stage.Throw.Detail, `""`), expr.Text)
	if err != nil {
		return err
	}
	return &Exception{Type: f.stage.Throw.Type, Detail: detail.String()}
}

func (f *frame) resume() error {
	if f.recovering == nil {
		return errors.New("cannot resume outside recovery")
	}
	if len(f.result.Handled) < maxKept {
		f.result.Handled = append(f.result.Handled, f.recovering)
	}
	f.recovering = nil
	return nil
}

// currentException is that of this page or, failing it, of a page of the same
// process or object that called this one while recovering.
func (f *frame) currentException() *Exception {
	for at := f; at != nil && at.instance == f.instance; at = at.caller {
		if at.recovering != nil {
			return at.recovering
		}
	}
	return nil
}

// raise makes an exception of a stage's error. One that has its origin keeps it.
// The frame may be nil.
func (f *frame) raise(ctx context.Context, err error) *Exception {
	exception := Exception{Type: Internal, Detail: err.Error()}
	switch thrown, ok := errors.AsType[*Exception](err); {
	case ok && thrown.Stage != nil:
		return thrown
	case ok:
		exception = *thrown
	case errors.As(err, new(desktop.UnavailableError)):
		f.noBrowser = err
		exception = *stopped("%v", err)
	case errors.Is(err, scratch.ErrFull):
		exception = *stopped("%v; look for an endless loop", err)
	case ctx.Err() != nil:
		exception = Exception{ends: Stopped, Detail: "the session was cut off: " + context.Cause(ctx).Error()}
	case errors.Is(err, errors.ErrUnsupported):
		exception = Exception{ends: Unsupported, Detail: err.Error()}
	}
	if f != nil {
		f.place(&exception)
		exception.screenshot = f.Desktop.Capture(ctx)
	}
	return &exception
}

// place makes the current stage the origin of an exception.
func (f *frame) place(exception *Exception) {
	exception.Stage = f.stage
	exception.Element = f.element
	exception.Selector = f.selector
	for at := f.caller; at != nil; at = at.caller {
		exception.Callers = append(exception.Callers, at.stage)
	}
	slices.Reverse(exception.Callers)
}

// catch returns the Recover stage for an exception, or nil when it leaves the
// page. A Recover that has used up its attempts terminates the session, unless
// it is set to let the exception bubble.
func (f *frame) catch(exception *Exception) *model.Stage {
	handler := f.page.Handler(f.stage)
	if handler == nil || f.recovering != nil || exception.ends != "" {
		return nil
	}
	if handler.Attempts > 0 && f.caught[handler] >= handler.Attempts {
		if !bubbles(handler) {
			exception.ends = Failed
			f.warn(fmt.Sprintf("the Recover stage '%s' on page '%s' passed its limit of %s, which terminates the session", handler.Name, f.page.Name, phrase.Plural(handler.Attempts, "attempt")))
		}
		return nil
	}
	if f.caught == nil {
		f.caught = map[*model.Stage]int{}
	}
	f.caught[handler]++
	f.recovering = exception
	return handler
}

func bubbles(handler *model.Stage) bool {
	setting := handler.Node.Child("bubbleException")
	return setting != nil && !strings.EqualFold(strings.TrimSpace(setting.Text), "false")
}
