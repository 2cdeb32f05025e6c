package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// frame is one run of a page.
type frame struct {
	*engine
	instance *instance
	page     *model.Page
	caller   *frame
	depth    int

	inputs, outputs Values
	// stage is the one that is running, and began is when it started.
	stage *model.Stage
	began time.Time
	// recovering is the exception between its Recover and a Resume.
	recovering *Exception
	caught     map[*model.Stage]int
	// element and selector are those used last.
	element, selector string
}

// runPage runs a page from its Start to an End, or to an exception that it does not handle.
func (e *engine) runPage(ctx context.Context, caller *frame, in *instance, page *model.Page, inputs Values) (Values, *Exception) {
	f := &frame{engine: e, instance: in, page: page, caller: caller, inputs: inputs}
	if caller != nil {
		f.depth = caller.depth + 1
	}
	if page.Start == nil {
		return nil, caller.raise(ctx, fmt.Errorf("page %s has no Start stage", page.Name))
	}
	for next := page.Start; next != nil; {
		f.stage, f.began = next, e.Now()
		var err error
		if next, err = f.step(ctx); err == nil {
			continue
		}
		exception := f.raise(ctx, err)
		if exception.ends != "" {
			return nil, exception
		}
		if f.stage.Logging != model.LogNever {
			f.writeRow(sessionlog.ErrorResult(exception.Type, exception.Detail))
		}
		if next = f.catch(exception); next == nil {
			return nil, exception
		}
	}
	return f.outputs, nil
}

// step runs the current stage and returns the next, or nil after an End.
func (f *frame) step(ctx context.Context) (*model.Stage, error) {
	f.stages++
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case f.stages > MaxStages:
		return nil, &Exception{ends: Stopped, Detail: fmt.Sprintf("more than %d stages ran; look for an endless loop", MaxStages)}
	case f.depth > MaxDepth:
		return nil, &Exception{ends: Stopped, Detail: fmt.Sprintf("calls are nested more than %d deep", MaxDepth)}
	}
	switch stage := f.stage; stage.Type {
	case model.Anchor, model.ChoiceEnd, model.WaitEnd:
		return f.follow(stage.OnSuccess)
	case model.End:
		return nil, f.end()
	case model.Decision:
		return f.decide()
	case model.ChoiceStart:
		return f.choose(f.firstTrueChoice())
	case model.WaitStart:
		return f.choose(f.wait(ctx))
	case model.LoopStart, model.LoopEnd:
		return f.loop()
	case model.Action, model.SubSheet, model.Process:
		if err := f.call(ctx); err != nil {
			return nil, err
		}
		return f.follow(stage.OnSuccess)
	}
	result, err := f.perform(ctx)
	if err != nil {
		return nil, err
	}
	f.log(result)
	return f.follow(f.stage.OnSuccess)
}

// perform does the work of a stage with one exit, and gives its result for the log.
func (f *frame) perform(ctx context.Context) (result string, err error) {
	switch stage := f.stage; stage.Type {
	case model.Note, model.Recover:
		return "", nil
	case model.Start:
		f.instance.reset(f.page)
		return "", f.storeAll(stage.Inputs, f.inputs)
	case model.Calculation, model.MultipleCalculation:
		return f.calculate()
	case model.Alert:
		message, err := f.evaluate(stage.Expression, expr.Text)
		return message.String(), err
	case model.Navigate, model.Read, model.Write:
		return "", f.operate(ctx)
	case model.Exception:
		return "", f.throw()
	case model.Resume:
		return "", f.resume()
	}
	return "", unsupported("%s stages", f.stage.Type)
}

func (f *frame) follow(link string) (*model.Stage, error) {
	next := f.page.Definition.Stage(link)
	if link == "" || next == nil || next.Page != f.page {
		return nil, fmt.Errorf("missing link from stage '%s' on page '%s'", f.stage.Name, f.page.Name)
	}
	return next, nil
}

func (f *frame) log(result string) {
	if f.stage.Logging == model.LogAlways {
		f.writeRow(result)
	}
}

func (f *frame) writeRow(result string) {
	f.write(sessionlog.Row{Time: f.began, StageID: f.stage.ID, StageName: f.stage.Name, Result: result})
}

func (f *frame) end() error {
	f.outputs = Values{}
	for _, output := range f.stage.Outputs {
		if output.Item == "" {
			continue
		}
		value, err := f.Item(output.Item)
		if err == nil {
			value, err = convert(value, expr.TypeNamed(output.Type))
		}
		if err != nil {
			return fmt.Errorf("output %s: %w", output.Name, err)
		}
		f.outputs[output.Name] = value.Clone()
	}
	f.log("")
	return nil
}

func (f *frame) calculate() (result string, err error) {
	for _, assignment := range f.stage.Assignments {
		value, err := f.evaluate(assignment.Expression, expr.Unknown)
		if err == nil {
			value, err = f.store(assignment.Item, value)
		}
		if err != nil {
			return "", err
		}
		if f.stage.Type == model.Calculation {
			result = value.String()
		}
	}
	return result, nil
}

func (f *frame) decide() (*model.Stage, error) {
	holds, err := f.evaluate(f.stage.Expression, expr.Flag)
	if err != nil {
		return nil, err
	}
	f.log(holds.String())
	if holds.Bool() {
		return f.follow(f.stage.OnTrue)
	}
	return f.follow(f.stage.OnFalse)
}

// noChoice means "otherwise", or a wait's timeout.
const noChoice = -1

func (f *frame) firstTrueChoice() (int, error) {
	for i, choice := range f.stage.Choices {
		if holds, err := f.evaluate(choice.Expression, expr.Flag); err != nil || holds.Bool() {
			return i, err
		}
	}
	return noChoice, nil
}

func (f *frame) choose(index int, err error) (*model.Stage, error) {
	switch stage := f.stage; {
	case err != nil:
		return nil, err
	case index != noChoice:
		f.log(fmt.Sprintf("(%d) %s", index+1, stage.Choices[index].Name))
		return f.follow(stage.Choices[index].OnTrue)
	case stage.Partner != nil:
		f.log(fmt.Sprintf("(%d) %s", len(stage.Choices)+1, stage.Partner.Name))
		return stage.Partner, nil
	}
	return nil, f.missingPartner()
}

func (f *frame) missingPartner() error {
	return fmt.Errorf("stage '%s' on page '%s' has lost the other stage of its pair", f.stage.Name, f.page.Name)
}

func (f *frame) loop() (*model.Stage, error) {
	start, end := f.stage, f.stage.Partner
	if end == nil {
		return nil, f.missingPartner()
	}
	if start.Type == model.LoopEnd {
		start, end = end, start
	}
	table, err := f.table(start.LoopData)
	if err != nil {
		return nil, err
	}
	row, removed := f.nextRow[table]
	delete(f.nextRow, table)
	switch {
	case f.stage == start:
		row = 0
	case !removed && table.Current >= 0:
		row = table.Current + 1
	case !removed:
		return nil, fmt.Errorf("the collection %s has no current row", start.LoopData)
	}
	f.log("")
	if table.Current = row; row < len(table.Rows) {
		return f.follow(start.OnSuccess)
	}
	table.Current = -1
	return f.follow(end.OnSuccess)
}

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
	case ctx.Err() != nil:
		exception = Exception{ends: Stopped, Detail: "the session was cut off: " + context.Cause(ctx).Error()}
	case errors.Is(err, errors.ErrUnsupported):
		exception = Exception{ends: Unsupported, Detail: err.Error()}
	}
	if f != nil {
		exception.Stage, exception.Element, exception.Selector = f.stage, f.element, f.selector
		for at := f.caller; at != nil; at = at.caller {
			exception.Callers = append(exception.Callers, at.stage)
		}
		slices.Reverse(exception.Callers)
		exception.screenshot = f.desktop.capture(ctx)
	}
	return &exception
}

// catch returns the Recover stage for an exception, or nil when it leaves the page.
func (f *frame) catch(exception *Exception) *model.Stage {
	handler := f.page.Handler(f.stage)
	if handler == nil || f.recovering != nil || handler.Attempts > 0 && f.caught[handler] >= handler.Attempts {
		return nil
	}
	if f.caught == nil {
		f.caught = map[*model.Stage]int{}
	}
	f.caught[handler]++
	f.recovering = exception
	return handler
}
