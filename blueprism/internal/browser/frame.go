package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"
	"github.com/ysmood/gson"
)

// MaxFrames bounds the frames of one tab that are looked at.
const MaxFrames = 32

// ErrUnreachable is wrapped when a script cannot be run, as between two documents.
var ErrUnreachable = errors.New("the page did not answer")

// prelude is in scope in every script.
//
//go:embed prelude.js
var prelude string

// Function is what the browser receives for a script, which evaluates to an object of methods.
func Function(script string) string {
	return "function (method, ...values) {\n" + prelude + "\nconst methods =\n" + script + ";\nreturn methods[method](...values);\n}"
}

// Frame is one document of a tab. It is of no use once that frame navigates.
type Frame struct {
	ID string
	// Visible holds when the frame and all those around it are.
	Visible bool

	browser *Browser
	session proto.TargetSessionID
	world   proto.RuntimeExecutionContextID
}

// Frames returns the main frame and then up to [MaxFrames] in all, visible ones
// before their hidden siblings, and whether visible ones were left out.
func (t *Tab) Frames(ctx context.Context) (frames []*Frame, cut bool, err error) {
	main, err := t.browser.enter(ctx, t.session, proto.PageFrameID(t.target))
	if err != nil {
		return nil, false, err
	}
	main.Visible = true
	frames = []*Frame{main}
	for level := frames; len(level) > 0; frames = append(frames, level...) {
		// Entering a frame is mostly waiting, so those of one depth are entered at once.
		var entering sync.WaitGroup
		children := make([]*Frame, MaxFrames-len(frames))
		count := 0
		for _, inner := range CallAll[[]bool](ctx, level, "{frames: () => childFrames().map(isVisible)}", "frames") {
			if inner.Frame == main && inner.Err != nil {
				return nil, false, inner.Err
			}
			for index, visible := range inner.Value {
				if count == len(children) {
					cut = cut || visible
					break
				}
				slot := &children[count]
				count++
				entering.Go(func() {
					// A frame that cannot be entered is between two documents.
					if child, err := inner.Frame.child(ctx, index); err == nil {
						child.Visible, *slot = inner.Frame.Visible && visible, child
					}
				})
			}
		}
		entering.Wait()
		level = slices.DeleteFunc(children, func(child *Frame) bool { return child == nil })
	}
	return frames, cut, ctx.Err()
}

func (b *Browser) enter(ctx context.Context, id proto.TargetSessionID, frame proto.PageFrameID) (*Frame, error) {
	world, err := proto.PageCreateIsolatedWorld{FrameID: frame, WorldName: "blueprism-mcp"}.Call(b.in(ctx, id))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return &Frame{ID: string(frame), browser: b, session: id, world: world.ExecutionContextID}, nil
}

func (f *Frame) child(ctx context.Context, index int) (*Frame, error) {
	s := f.browser.in(ctx, f.session)
	element, err := f.call(ctx, "{frame: index => childFrames()[index]}", "frame", false, index)
	if err != nil {
		return nil, err
	}
	described, err := proto.DOMDescribeNode{ObjectID: element.ObjectID}.Call(s)
	if err := cmp.Or(err, proto.RuntimeReleaseObject{ObjectID: element.ObjectID}.Call(s)); err != nil {
		return nil, err
	}
	if described.Node.ContentDocument != nil {
		return f.browser.enter(ctx, f.session, described.Node.FrameID)
	}
	// A frame from another site runs in a process, and so a target, of its own.
	id, err := f.browser.attach(ctx, proto.TargetTargetID(described.Node.FrameID))
	if err != nil {
		return nil, err
	}
	return f.browser.enter(ctx, id, described.Node.FrameID)
}

// ScriptError is what a script threw, as opposed to a failure to run it.
type ScriptError string

func (e ScriptError) Error() string { return string(e) }

// Call runs a method of the object that the JavaScript expression script gives,
// and decodes its result. Arguments travel as values, never as source.
func (f *Frame) Call(ctx context.Context, script, method string, result any, arguments ...any) error {
	object, err := f.call(ctx, script, method, true, arguments...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(object.Value.JSON("", "")), result)
}

// Answer is what one frame made of a call.
type Answer[T any] struct {
	Frame *Frame
	Value T
	Err   error
}

// CallAll is [Frame.Call] on all the frames at once. The answers are in their order.
func CallAll[T any](ctx context.Context, frames []*Frame, script, method string, arguments ...any) []Answer[T] {
	answers := make([]Answer[T], len(frames))
	var calls sync.WaitGroup
	for i, frame := range frames {
		answer := &answers[i]
		calls.Go(func() { answer.Frame, answer.Err = frame, frame.Call(ctx, script, method, &answer.Value, arguments...) })
	}
	calls.Wait()
	return answers
}

func (f *Frame) call(ctx context.Context, script, method string, byValue bool, arguments ...any) (*proto.RuntimeRemoteObject, error) {
	request := proto.RuntimeCallFunctionOn{
		FunctionDeclaration: Function(script),
		ExecutionContextID:  f.world,
		Arguments:           []*proto.RuntimeCallArgument{{Value: gson.New(method)}},
		ReturnByValue:       byValue,
		UserGesture:         true,
	}
	for _, argument := range arguments {
		request.Arguments = append(request.Arguments, &proto.RuntimeCallArgument{Value: gson.New(argument)})
	}
	reply, err := request.Call(f.browser.in(ctx, f.session))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if thrown := reply.ExceptionDetails; thrown != nil && thrown.Exception != nil {
		message, _, _ := strings.Cut(thrown.Exception.Description, "\n")
		return nil, ScriptError(strings.TrimPrefix(message, "Error: "))
	}
	return reply.Result, nil
}
