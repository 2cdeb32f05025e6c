package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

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

// Tab is one page of a browser.
type Tab struct {
	browser *Browser
	target  proto.TargetTargetID
	session proto.TargetSessionID

	mu      sync.Mutex
	status  int
	pending map[string]time.Time
}

// Navigate returns once the address has answered, which is before it has loaded.
func (t *Tab) Navigate(ctx context.Context, address string) error {
	parsed, err := ParseURL(address)
	if err != nil {
		return err
	}
	if t.browser.options.LoopbackOnly && !IsLoopback(parsed) {
		t.browser.noticeBlocked(parsed)
		return fmt.Errorf("%s is not on loopback", parsed.Host)
	}
	reply, err := proto.PageNavigate{URL: parsed.String()}.Call(t.browser.in(ctx, t.session))
	switch {
	case err != nil:
	case reply.ErrorText == "net::ERR_ABORTED":
		err = errors.New("it gave a download or no content, not a page")
	case reply.ErrorText != "":
		err = errors.New(reply.ErrorText)
	default:
		return nil
	}
	return fmt.Errorf("open %s: %w", Redact(parsed.String()), err)
}

// Status is the HTTP status of the page, or 0.
func (t *Tab) Status() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

// Loading reports whether a request is awaited. One that has taken longer than
// patience is taken for a long poll or a stream.
func (t *Tab) Loading(patience time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, sent := range t.pending {
		if time.Since(sent) < patience {
			return true
		}
	}
	return false
}

// Screenshot returns the viewport as a JPEG.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	shot, err := proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatJpeg, Quality: new(70)}.Call(t.browser.in(ctx, t.session))
	if err != nil {
		return nil, fmt.Errorf("take a screenshot: %w", err)
	}
	return shot.Data, nil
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
	for i := 0; i < len(frames); i++ {
		var visible []bool
		if err := frames[i].Call(ctx, "{frames: () => childFrames().map(isVisible)}", "frames", &visible); err != nil && i == 0 {
			return nil, false, err
		}
		for index, shown := range visible {
			if len(frames) == MaxFrames {
				cut = cut || shown
				break
			}
			// A frame that cannot be entered is between two documents.
			if child, err := frames[i].child(ctx, index); err == nil {
				child.Visible = frames[i].Visible && shown
				frames = append(frames, child)
			}
		}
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
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal([]byte(object.Value.JSON("", "")), result)
}

func (f *Frame) call(ctx context.Context, script, method string, byValue bool, arguments ...any) (*proto.RuntimeRemoteObject, error) {
	request := proto.RuntimeCallFunctionOn{
		FunctionDeclaration: "function (method, ...values) {\n" + prelude + "\nconst methods =\n" + script + ";\nreturn methods[method](...values);\n}",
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

// Pause waits, unless ctx ends first.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}
