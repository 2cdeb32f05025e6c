// Package vbo is our own version of the vendor's standard business objects. An
// action behaves as the vendor's does, quirks included, or is unsupported.
package vbo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
)

// Values are parameters, by name.
type Values = map[string]expr.Value

// Exception is what an action throws with an Exception stage of its own.
type Exception struct{ Type, Detail string }

func (e *Exception) Error() string { return e.Type + ": " + e.Detail }

func throw(exceptionType, format string, args ...any) error {
	return &Exception{Type: exceptionType, Detail: fmt.Sprintf(format, args...)}
}

const (
	systemException = "System Exception"
	invalidInput    = "Invalid Input Parameter"
)

// Objects is the standard objects of one session. Every exported field is required.
type Objects struct {
	Locale *expr.Locale
	Files  *scratch.Folder
	Now    func() time.Time
	Sleep  func(context.Context, time.Duration) error

	// raiseFileFailures is set by File Management's Configure.
	raiseFileFailures bool
	excel             excel
	patterns          patternCache
}

// action must not change the tables that it is given.
type action func(ctx context.Context, c *call) (Values, error)

// plain adapts an action that cannot wait.
func plain(run func(c *call) (Values, error)) action {
	return func(_ context.Context, c *call) (Values, error) { return run(c) }
}

type implementation struct {
	signature catalog.Action
	run       action
	// splitsText says that the collections that it gives are made from its text inputs.
	splitsText bool
}

type actionKey struct{ object, action string }

func keyOf(object, action string) actionKey {
	return actionKey{object: fold(object), action: fold(action)}
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

var implementations = sync.OnceValue(func() map[actionKey]implementation {
	all := map[actionKey]implementation{}
	add := func(object, name string, run action) {
		standard, _ := catalog.Standard(object)
		signature, _ := standard.Action(name)
		all[keyOf(object, name)] = implementation{signature: signature, run: run, splitsText: object == catalog.Strings || object == catalog.JSON}
	}
	for object, actions := range map[string]map[string]func(*call) (Values, error){
		catalog.CollectionManipulation: collectionActions(),
		catalog.Strings:                stringActions(),
		catalog.DateAndTime:            dateActions(),
		catalog.JSON:                   jsonActions(),
		catalog.FileManagement:         fileActions(),
		catalog.Excel:                  excelActions(),
		catalog.General:                {"Generate Password": generatePassword},
	} {
		for name, run := range actions {
			add(object, name, plain(run))
		}
	}
	add(catalog.General, "Sleep", sleep)
	return all
})

// Has reports whether an action is built in. Letter case does not count.
func Has(object, action string) bool {
	_, found := implementations()[keyOf(object, action)]
	return found
}

// Call runs an action, and gives every output of its signature. A blank input is
// absent from in. The error is an [*Exception], wraps [errors.ErrUnsupported], or
// is the failure of a Code stage.
func (o *Objects) Call(ctx context.Context, object, name string, in Values) (Values, error) {
	found, known := implementations()[keyOf(object, name)]
	if !known {
		return nil, fmt.Errorf("the action %s of %s: %w", name, object, errors.ErrUnsupported)
	}
	c, err := o.prepare(found.signature, in)
	if err != nil {
		return nil, err
	}
	given, err := found.run(ctx, c)
	switch {
	case errors.As(err, new(*Exception)):
		return nil, err
	case errors.Is(err, errors.ErrUnsupported):
		return nil, fmt.Errorf("%s: %w", name, err)
	case err != nil:
		//nolint:staticcheck // worded as Blue Prism words it
		return nil, fmt.Errorf("Could not execute code stage because exception thrown by code stage: %w", err)
	}
	outputs := Values{}
	for _, output := range found.signature.Outputs {
		value, set := given[output.Name]
		switch {
		case !set:
			value = expr.Zero(expr.TypeNamed(output.Type))
		case c.secret && (value.Type() == expr.Text || found.splitsText):
			value = conceal(value)
		}
		outputs[output.Name] = value
	}
	return outputs, nil
}

// conceal makes passwords of the texts in a value, which keeps them out of logs and replies.
func conceal(value expr.Value) expr.Value {
	if value.Type() == expr.Text {
		return expr.PasswordOf(value.Encode())
	}
	table := value.Table()
	if table == nil {
		return value
	}
	concealed := expr.NewTable(table.Fields...)
	concealed.SingleRow = table.SingleRow
	for _, cells := range table.All() {
		row := make([]expr.Value, len(cells))
		for i, cell := range cells {
			row[i] = conceal(cell)
		}
		concealed.Append(row...)
	}
	return expr.TableOf(concealed)
}

// Close releases the workbooks that are still open.
func (o *Objects) Close() { o.excel.closeAll() }

// call is one call of an action.
type call struct {
	*Objects
	// inputs are keyed in lower case, and have the types of the signature.
	inputs Values
	// secret is set once a password was passed, or read from a cell, as ordinary text.
	secret bool
}

// prepare refuses an input that the signature lacks, as it belongs to another version of the action.
func (o *Objects) prepare(signature catalog.Action, in Values) (*call, error) {
	c := &call{Objects: o, inputs: Values{}}
	for name, value := range in {
		key := fold(name)
		i := slices.IndexFunc(signature.Inputs, func(p catalog.Parameter) bool { return strings.EqualFold(p.Name, key) })
		if i < 0 && key == "timeout" {
			continue
		}
		if i < 0 {
			return nil, fmt.Errorf("a version of %s that has the input %s: %w", signature.Name, name, errors.ErrUnsupported)
		}
		c.secret = c.secret || value.Type() == expr.Password && key != "password"
		var err error
		c.inputs[key], err = o.Locale.Cast(value, expr.TypeNamed(signature.Inputs[i].Type))
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", name, err)
		}
	}
	return c, nil
}

func (c *call) value(name string) expr.Value { return c.inputs[strings.ToLower(name)] }

func (c *call) given(name string) bool { return c.value(name).Type() != expr.Unknown }

func (c *call) text(name string) string { return c.value(name).Encode() }

func (c *call) whole(name string) int { return c.value(name).Int() }

func (c *call) flag(name string) bool { return c.value(name).Bool() }

// flagOr gives a flag, or what a blank one means. The same goes for textOr and wholeOr.
func (c *call) flagOr(name string, blank bool) bool {
	if !c.given(name) {
		return blank
	}
	return c.flag(name)
}

func (c *call) textOr(name, blank string) string {
	if !c.given(name) {
		return blank
	}
	return c.text(name)
}

func (c *call) wholeOr(name string, blank int) int {
	if !c.given(name) {
		return blank
	}
	return c.whole(name)
}

// table returns a copy of a collection, which may be changed.
func (c *call) table(name string) *expr.Table {
	if !c.given(name) {
		return &expr.Table{}
	}
	return c.value(name).Table().Clone()
}

func textOutput(name, text string) Values { return Values{name: expr.TextOf(text)} }

func flagOutput(name string, flag bool) Values { return Values{name: expr.FlagOf(flag)} }

func tableOutput(name string, table *expr.Table) Values { return Values{name: expr.TableOf(table)} }

// listOf returns a collection of one text field.
func listOf(field string, texts []string) *expr.Table {
	table := expr.TextTable(field)
	for _, text := range texts {
		table.Append(expr.TextOf(text))
	}
	return table
}

// reported adds the outputs of an action that reports its failure, and does not
// throw it. What a rehearsal cannot do is still an error.
func reported(outputs Values, err error, message string) (Values, error) {
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, scratch.ErrFull) {
		return nil, err
	}
	if err != nil {
		return Values{"Success": expr.FlagOf(false), message: expr.TextOf(err.Error())}, nil
	}
	if outputs == nil {
		outputs = Values{}
	}
	outputs["Success"] = expr.FlagOf(true)
	return outputs, nil
}
