package page

import (
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

//go:embed script/value.js
var valueScript string

const scriptObjects = "script"

// literal is the start of a script that means one thing as an expression and
// another as a statement.
var literal = regexp.MustCompile(`^\s*(\{|(async\s+)?function\b)`)

// Value is what a script gave.
type Value struct {
	// JSON is nil for undefined.
	JSON json.RawMessage
	// Withheld means that the guard let the script run, but not answer.
	Withheld bool
	// Truthy is known even so, for assertions. Here [] and {} are falsy too.
	Truthy bool
}

// String gives a string as it is, and any other value as JSON.
func (v Value) String() string {
	switch {
	case v.Withheld:
		return "OK (the script ran; its value is withheld while a filled secret is in the page)"
	case v.JSON == nil || string(v.JSON) == "null":
		return "OK (no return value)"
	}
	return v.text()
}

func (v Value) text() string {
	var text string
	if json.Unmarshal(v.JSON, &text) != nil {
		return string(v.JSON)
	}
	return text
}

// RunScript runs a caller's script in the page's own world. It is an expression,
// a function, which is called, or a body with return or await.
func (p *Page) RunScript(ctx context.Context, script string) (Value, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (value Value, err error) {
		withhold := false
		if p.options.Guard != nil {
			if withhold, err = p.options.Guard(ctx, p, script); err != nil {
				return value, err
			}
		}
		if p.options.FetchesFile != nil && p.options.FetchesFile(script) {
			defer p.allowLoopback(ctx)()
		}
		p.update(func() { p.withholding, t.untouched = withhold, false })
		defer p.update(func() { p.withholding = false })
		defer p.observeScript()()
		var settled bool
		if value.JSON, settled, err = p.evaluate(ctx, t, script); err == nil && !settled {
			err = p.settle(ctx, t, nil, 0)
		}
		err = unlessInterrupted(err)
		if thrown, ok := errors.AsType[*exception](err); ok && withhold {
			err = errors.New("the script threw an error, whose text is withheld while a filled secret is in the page")
		} else if ok {
			err = fmt.Errorf("the script threw: %s", p.shorten(thrown.Error(), 2000))
		}
		value.Truthy = !slices.Contains([]string{"", "null", "false", "0", `""`, "[]", "{}"}, string(value.JSON))
		if withhold {
			value.JSON, value.Withheld = nil, true
		}
		return value, err
	})
}

// evaluate tries each reading of a script until one compiles, so it runs once at most.
// Settled means that the script is known to have set nothing going.
func (p *Page) evaluate(ctx context.Context, t *tab, script string) (_ json.RawMessage, settled bool, err error) {
	// The block keeps declarations from clashing with the page's or with the next script's.
	readings := []string{"{" + script + "\n}", "(async () => {" + script + "\n})()"}
	if literal.MatchString(script) {
		readings = append([]string{"(" + strings.TrimRight(script, "; \t\r\n") + "\n)"}, readings...)
	}
	var value remoteValue
	for i, source := range readings {
		running := p.conn.Send(ctx, t.session.id, proto.RuntimeEvaluate{Expression: source, ReplMode: true, UserGesture: true, AwaitPromise: true, ObjectGroup: scriptObjects})
		// A script with no await has ended by the next command, which therefore need not wait for its reply.
		if settled = false; i == 0 && !strings.Contains(script, "await") {
			_, err := p.afterAction(ctx, t, nil, 0)
			settled = err == nil && peek(p, func() bool { return len(p.awaited) == 0 && t.hasDocument() })
		}
		value, err = p.valueOf(running)
		thrown, ok := errors.AsType[*exception](err)
		if !ok || thrown.Exception.ClassName != "SyntaxError" || strings.Contains(thrown.Exception.Description, "\n    at ") {
			break
		}
	}
	if err != nil || value.ObjectID != "" {
		defer p.tell(t.session.id, proto.RuntimeReleaseObjectGroup{ObjectGroup: scriptObjects})
	}
	if special := strings.TrimSuffix(value.UnserializableValue, "n"); special == "0" || special == "-0" {
		return json.RawMessage("0"), settled, nil // a number, so that it stays falsy
	} else if special != "" {
		return fmt.Appendf(nil, "%q", special), settled, nil
	}
	if err != nil || value.ObjectID == "" {
		return value.Value, settled, err
	}
	value, err = p.valueOf(p.conn.Send(ctx, t.session.id, functionCall{Function: valueScript, ObjectID: proto.RuntimeRemoteObjectID(value.ObjectID), AwaitPromise: true, UserGesture: true}))
	if err != nil || value.Type != "string" {
		return nil, false, err
	}
	return json.RawMessage(Value{JSON: value.Value}.text()), false, nil
}

// valueOf waits for a command in the page's world. A script that navigates loses its
// value, which is not an error.
func (p *Page) valueOf(running *devtools.Pending) (remoteValue, error) {
	var reply scriptResult
	err := running.Wait(&reply)
	switch {
	case devtools.Refused(err):
		p.Note(Notice, "The page navigated before the script gave a value.")
		return remoteValue{}, nil
	case reply.ExceptionDetails != nil:
		return remoteValue{}, reply.ExceptionDetails
	}
	return reply.Result, err
}
