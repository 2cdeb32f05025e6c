package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/phrase"
)

// frame is one run of a page.
type frame struct {
	*engine
	instance *instance
	page     *model.Page
	caller   *frame
	depth    int
	// steps counts the stages that this run of the page has run itself.
	steps int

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
		f.stage = next
		f.began = e.Clock.Now()
		var err error
		next, err = f.step(ctx)
		if err == nil {
			continue
		}
		exception := f.raise(ctx, err)
		if exception.ends != "" && exception.ends != Failed {
			return nil, exception
		}
		if f.stage.Logging != model.LogNever {
			f.writeRow(sessionlog.ErrorResult(exception.Type, exception.Detail))
		}
		next = f.catch(exception)
		if next == nil {
			return nil, exception
		}
	}
	return f.outputs, nil
}

// step runs the current stage and returns the next, or nil after an End.
func (f *frame) step(ctx context.Context) (*model.Stage, error) {
	if err := cmp.Or(ctx.Err(), f.count()); err != nil {
		return nil, err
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
	}
	if isCall(f.stage) {
		if err := f.call(ctx); err != nil {
			return nil, err
		}
		return f.follow(f.stage.OnSuccess)
	}
	result, err := f.perform(ctx)
	if err != nil {
		return nil, err
	}
	f.log(result)
	return f.follow(f.stage.OnSuccess)
}

// isCall is also true of a type that we do not know, such as Skill.
func isCall(stage *model.Stage) bool {
	switch stage.Type {
	case model.Action, model.SubSheet, model.Process, model.Code:
		return true
	}
	return !stage.Type.Known()
}

// perform does the work of a stage with one exit, and gives its result for the log.
func (f *frame) perform(ctx context.Context) (result string, err error) {
	switch stage := f.stage; stage.Type {
	case model.Note, model.Recover:
		return "", nil
	case model.Start:
		f.instance.reset(f.page)
		return "", cmp.Or(f.storeAll(stage.Inputs, f.inputs), f.presetData())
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
	return "", fmt.Errorf("a link leads to the %s stage '%s', which cannot run", f.stage.Type, f.stage.Name)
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
	if f.Log != nil {
		f.Log(sessionlog.Row{Time: f.began, StageID: f.stage.ID, StageName: f.stage.Name, Result: f.loggable(result)})
	}
}

// maxLogged bounds the result in a row of the log, in bytes.
const maxLogged = 2000

// loggable masks and clips a result. Only its start is masked, which is cut
// twice: the second cut drops any secret that the first split.
func (e *engine) loggable(result string) string {
	start, left := phrase.FirstBytes(result, 2*maxLogged)
	if e.Mask != nil && start != "" {
		start = e.Mask(start)
	}
	limit := maxLogged
	if left > 0 {
		limit = min(limit, max(len(start)-maxLogged, 0))
	}
	if len(start) <= limit {
		return start
	}
	start, _ = phrase.FirstBytes(start, limit)
	return start + "…"
}

func (f *frame) end() error {
	f.outputs = Values{}
	for _, output := range f.stage.Outputs {
		if output.Item == "" {
			continue
		}
		value, err := f.Item(output.Item)
		if err == nil {
			value, err = f.convert(value, expr.TypeNamed(output.Type))
		}
		if err != nil {
			return fmt.Errorf("output %s: %w", output.Name, err)
		}
		f.outputs[output.Name] = value.Clone()
	}
	f.log("")
	return f.outputWatched()
}

// isEntry reports whether this is the run of the session's own page.
func (f *frame) isEntry() bool { return f.caller == nil && f.page == f.Page }

func (f *frame) presetData() error {
	if !f.isEntry() {
		return nil
	}
	for name, value := range f.Data {
		if _, err := f.store(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (f *frame) outputWatched() error {
	if !f.isEntry() {
		return nil
	}
	for _, name := range f.Watched {
		value, err := f.Item(name)
		if err != nil {
			return err
		}
		f.outputs["["+name+"]"] = value.Clone()
	}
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
	at, err := f.findCollection(start.LoopData)
	if err != nil {
		return nil, err
	}
	row := at.cursor.row
	switch {
	case f.stage == start:
		row = 0
	case row == noRow:
		return nil, fmt.Errorf("the collection %s has no current row", start.LoopData)
	case !at.cursor.removed:
		row++
	}
	f.log("")
	if row < at.value.Table().Len() {
		f.progress()
		f.clockReads = 0
		at.cursor.moveTo(row)
		return f.follow(start.OnSuccess)
	}
	if at.value.Table().SingleRow {
		at.cursor.moveTo(0)
	} else {
		at.cursor.moveTo(noRow)
	}
	return f.follow(end.OnSuccess)
}
