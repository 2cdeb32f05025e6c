package rehearsal

import (
	"cmp"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

func (f *frame) evaluate(source string, as expr.Type) (value expr.Value, err error) {
	parsed := f.parsed[source]
	if parsed == nil {
		parsed, err = expr.Parse(source)
		f.parsed[source] = parsed
	}
	if err == nil {
		value, err = f.evaluator.Eval(parsed, environment{f})
	}
	if err == nil {
		value, err = f.convert(value, as)
	}
	if err != nil {
		return expr.Value{}, fmt.Errorf("failed to evaluate expression '%.200s' - %w", source, err)
	}
	return value, nil
}

// environment is a frame as an [expr.Env].
type environment struct{ *frame }

func (e environment) Now() time.Time { return e.readClock() }

func (e environment) ReadFile(path string) ([]byte, error) { return e.Files.ReadFile(path) }

func (e environment) Session(function string) (expr.Value, error) {
	switch function {
	case "ExceptionType", "ExceptionDetail", "ExceptionStage":
		return e.describeException(function)
	}
	call := Call{Stage: e.stage, Function: function}
	answer := e.askHook(call)
	if answer == nil {
		value, err := e.askSession(function)
		if !e.autoStub(call, err) {
			return value, err
		}
		answer = &Answer{}
	}
	if answer.Exception != nil {
		return expr.Value{}, answer.Exception
	}
	result := answer.Outputs[FunctionResult]
	return e.convert(result, cmp.Or(expr.ResultOf(function), result.Type(), expr.Text))
}

func (e environment) askSession(function string) (expr.Value, error) {
	switch function {
	case "IsStopRequested":
		if e.StopRequested == nil {
			return expr.FlagOf(false), nil
		}
		e.progress()
		return expr.FlagOf(e.StopRequested()), nil
	case "GetSessionId":
		return expr.TextOf(e.ID), nil
	case "GetStartTime":
		return expr.DateTimeOf(e.started), nil
	case "GetResourceName", "GetUserName", "GetConnectionName":
		return expr.TextOf("rehearsal"), nil
	}
	return expr.Value{}, unsupported("the function %s", function)
}

func (e environment) describeException(function string) (expr.Value, error) {
	current := e.currentException()
	switch {
	case current == nil:
		return expr.Value{}, fmt.Errorf("%s works only between a Recover and a Resume", function)
	case function == "ExceptionType":
		return expr.TextOf(current.Type), nil
	case function == "ExceptionDetail":
		return expr.TextOf(current.Detail), nil
	}
	return expr.TextOf(current.Stage.Name), nil
}
