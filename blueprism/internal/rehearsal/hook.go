package rehearsal

import (
	"errors"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// FunctionResult is the name of the one output of a function.
const FunctionResult = "Result"

// Call is a stage that reaches beyond its page, or a function that asks about
// the session or the machine.
type Call struct {
	Stage *model.Stage
	// Function is set when an expression of the stage calls one.
	Function string
	// Inputs are the stage's. Those of a Write are what it writes, by element.
	Inputs Values
}

// Answer stands in for a call.
type Answer struct {
	// Outputs that are left out are empty. Those of a Read are named by data item.
	Outputs   Values
	Exception *Exception
	// Choice is the index of the choice that a wait takes, or [TimedOut].
	Choice int
}

// TimedOut is the choice of a wait that runs out of time.
const TimedOut = noChoice

// Hook sees each call before it runs. It returns nil to let it run.
type Hook func(Call) *Answer

// Hooked reports whether a stage is a [Call].
func Hooked(stage *model.Stage) bool {
	switch stage.Type {
	case model.Navigate, model.Read, model.Write:
		return true
	case model.WaitStart:
		return len(stage.Choices) > 0
	}
	return isCall(stage)
}

// Target names what is called: Object::Action, Process::Page, a process,
// Object::Page::Stage or Function().
func (c Call) Target(exports *model.Exports) string {
	stage := c.Stage
	if c.Function != "" {
		return c.Function + "()"
	}
	callee := exports.Callee(stage)
	switch {
	case stage.Type == model.Action:
		if internal, found := catalog.Internal(stage.Object); found {
			return internal.Name + "::" + stage.Action
		}
		return stage.Object + "::" + stage.Action
	case stage.Type == model.SubSheet && callee != nil:
		return callee.Definition.Name + "::" + callee.Name
	case stage.Type == model.Process && callee != nil:
		return callee.Definition.Name
	}
	return stage.Page.Definition.Name + "::" + stage.Page.Name + "::" + stage.Name
}

func (f *frame) askHook(call Call) *Answer {
	if f.Hook == nil {
		return nil
	}
	return f.Hook(call)
}

// autoStub reports whether a call that failed with err gets empty outputs instead.
func (f *frame) autoStub(call Call, err error) bool {
	if !f.AutoStub || !errors.Is(err, errors.ErrUnsupported) {
		return false
	}
	if target := call.Target(f.exports); !slices.Contains(f.result.AutoStubbed, target) {
		f.result.AutoStubbed = append(f.result.AutoStubbed, target)
	}
	return true
}

// apply gives the current stage the outputs of an answer.
func (f *frame) apply(answer *Answer) error {
	if answer.Exception != nil {
		return answer.Exception
	}
	for _, output := range OutputsOf(f.stage) {
		if output.Item == "" {
			continue
		}
		// A blank value is stored as the empty value of the item's type.
		if _, err := f.store(output.Item, answer.Outputs[output.Name]); err != nil {
			return err
		}
	}
	return nil
}

// OutputsOf lists what an [Answer] can give a stage.
func OutputsOf(stage *model.Stage) []model.Parameter {
	if stage.Type != model.Read {
		return stage.Outputs
	}
	var outputs []model.Parameter
	for _, step := range stage.Steps {
		output := model.Parameter{Name: step.Item, Item: step.Item}
		if item := stage.Page.Item(step.Item); item != nil {
			output.Type = item.Item.DataType
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// answerApplicationStage returns what stands in for a Navigate, Read, Write or
// Wait stage, or nil if it is to run on the desktop.
func (f *frame) answerApplicationStage() (*Answer, error) {
	if f.Hook == nil && !f.AutoStub {
		return nil, nil
	}
	call := Call{Stage: f.stage, Inputs: Values{}}
	for i, step := range f.stage.Steps {
		if f.stage.Type != model.Write || step.Expression == "" {
			continue
		}
		value, err := f.evaluate(step.Expression, expr.Unknown)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprint("step ", i+1)
		if element := f.exports.Application(f.page.Definition).Element(step.Element); element != nil {
			name = element.Name
		}
		call.Inputs[name] = value.Clone()
	}
	answer := f.askHook(call)
	if answer == nil && f.autoStub(call, errors.ErrUnsupported) {
		answer = &Answer{}
	}
	return answer, nil
}
