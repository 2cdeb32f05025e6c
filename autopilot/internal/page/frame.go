package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

// ErrStale means that an element or its document is no longer in the page.
var ErrStale = errors.New("no longer in the page")

const maxFrameDepth = 10

// Frame is one document of a tab. Once that document is replaced, its methods
// fail with [ErrStale].
type Frame struct {
	// Origin is the one that the browser enforces, or "null" if opaque. It, URL
	// and Visible are as of the last [Page.Frames] or [Page.Find].
	Origin, URL string
	Visible     bool
	// Parent is nil for the top frame.
	Parent *Frame

	page    *Page
	session *session
	id      string
	// owner is the ref, in the parent, of the element that shows the frame.
	owner string
	// world is our isolated world; library and document are objects in it.
	world             proto.RuntimeExecutionContextID
	library, document proto.RuntimeRemoteObjectID
	// pageDocument is the document as an object of the page's own world.
	pageDocument proto.RuntimeRemoteObjectID
	// phantoms counts the mentions of closed shadow roots that proved to be mere text.
	phantoms int
	// listening has the elements whose mouse listeners the script knows of.
	listening map[proto.DOMBackendNodeID]bool
	// embeds has the file of each PDF that it shows, by address.
	embeds map[string]string
	// seen is its last whole snapshot.
	seen *view
}

// refusal is the script's reason for not doing something.
type refusal string

func (r refusal) Error() string { return string(r) }

type scriptResult struct {
	Result           remoteValue
	ExceptionDetails *exception
}

// Frames lists the current tab's frames, each before those inside it. A frame
// that does not answer is left out.
func (p *Page) Frames(ctx context.Context) ([]*Frame, error) {
	return ask(ctx, p, p.framesOf)
}

// AllFrames is [Page.Frames] for every tab that answers.
func (p *Page) AllFrames(ctx context.Context) ([]*Frame, error) {
	return ask(ctx, p, func(ctx context.Context, current *tab) (all []*Frame, err error) {
		for _, t := range peek(p, func() []*tab { return slices.Clone(p.tabs) }) {
			if t != current && !p.responds(t.session, busyLimit) {
				continue
			}
			frames, err := p.framesOf(ctx, t)
			if err != nil && t.session.life.Err() == nil {
				return nil, err
			}
			all = append(all, frames...)
		}
		return all, nil
	})
}

func (p *Page) framesOf(ctx context.Context, t *tab) (frames []*Frame, err error) {
	err = p.onTop(ctx, t, func(top *Frame) error {
		frames = nil
		return top.walk(ctx, true, func(f *Frame) error {
			err := f.identify(ctx)
			if err == nil {
				frames = append(frames, f)
			}
			return err
		})
	})
	return frames, err
}

// Owner is the ref, in the parent, of the element that shows the frame.
func (f *Frame) Owner() string { return f.owner }

// Eval calls a JavaScript function in our isolated world of the frame, and
// decodes its value into result. There, autopilot.all(css) lists elements
// through shadow roots, and globalThis lasts as long as the document.
func (f *Frame) Eval(ctx context.Context, function string, result any, args ...any) error {
	return f.page.doOn(ctx, f.session.tab, f.page.options.Timeout, func(ctx context.Context, _ *tab) error {
		return f.run(ctx, "("+function+"\n)(...args)", result, args)
	})
}

// call runs one of the functions that the scripts expose.
func (f *Frame) call(ctx context.Context, method string, result any, args ...any) error {
	return f.run(ctx, "this.methods."+method+"(...args)", result, args)
}

func (f *Frame) run(ctx context.Context, expression string, result any, args []any) error {
	p := f.page
	value, err := f.invoke(ctx, "function(firstRef, args) { return this.run(firstRef, () => "+expression+") }",
		peek(p, func() int { return p.nextRef }), append([]any{}, args...))
	if err != nil {
		return err
	}
	var encoded string
	reply := struct {
		Value   any
		Refusal refusal
		NextRef int
	}{Value: result}
	if err := errors.Join(json.Unmarshal(value.Value, &encoded), json.Unmarshal([]byte(encoded), &reply)); err != nil {
		return fmt.Errorf("read the page's answer: %w", err)
	}
	p.mu.Lock()
	p.nextRef = max(p.nextRef, reply.NextRef)
	p.mu.Unlock()
	switch reply.Refusal {
	case "":
		return nil
	case "stale":
		return ErrStale
	}
	return reply.Refusal
}

type callArgument struct {
	Value    any    `json:"value,omitzero"`
	ObjectID string `json:"objectId,omitempty"`
}

type functionCall struct {
	Function     string                          `json:"functionDeclaration"`
	ObjectID     proto.RuntimeRemoteObjectID     `json:"objectId,omitempty"`
	World        proto.RuntimeExecutionContextID `json:"executionContextId,omitempty"`
	Arguments    []callArgument                  `json:"arguments,omitempty"`
	AwaitPromise bool                            `json:"awaitPromise"`
	UserGesture  bool                            `json:"userGesture,omitempty"`
}

func (functionCall) ProtoReq() string { return "Runtime.callFunctionOn" }

// invoke calls a function on the library. An argument is a value, or an object of the frame's.
func (f *Frame) invoke(ctx context.Context, function string, args ...any) (remoteValue, error) {
	call := functionCall{Function: function, ObjectID: f.library, AwaitPromise: true}
	for _, arg := range args {
		if object, ok := arg.(remoteValue); ok {
			call.Arguments = append(call.Arguments, callArgument{ObjectID: object.ObjectID})
		} else {
			call.Arguments = append(call.Arguments, callArgument{Value: arg})
		}
	}
	return f.evaluate(ctx, call)
}

func (f *Frame) evaluate(ctx context.Context, command proto.Request) (remoteValue, error) {
	var reply scriptResult
	if err := f.command(ctx, command, &reply); err != nil {
		return remoteValue{}, err
	}
	if reply.ExceptionDetails != nil {
		return remoteValue{}, fmt.Errorf("read the page: %s", f.page.shorten(reply.ExceptionDetails.Error(), 500))
	}
	return reply.Result, nil
}

// command sends something that the browser refuses only when the document has gone.
func (f *Frame) command(ctx context.Context, command proto.Request, result any) error {
	ctx, cancel := devtools.Until(ctx, f.session.life)
	defer cancel()
	err := f.page.conn.Call(ctx, f.session.id, command, result)
	if !devtools.Refused(err) {
		return err
	}
	f.page.update(func() {
		if documents := f.session.tab.documents; documents[f.id] == f {
			delete(documents, f.id)
		}
	})
	return fmt.Errorf("%w (%w)", ErrStale, err)
}

func (f *Frame) identify(ctx context.Context) error {
	var identity struct{ Origin, URL string }
	err := f.call(ctx, "identity", &identity)
	f.Origin, f.URL = identity.Origin, identity.URL
	return err
}

// top returns the tab's document.
func (p *Page) top(ctx context.Context, t *tab) (*Frame, error) {
	return p.enter(ctx, &Frame{page: p, session: t.session, id: t.session.frameID, Visible: true})
}

// enter gives a new frame our script, or returns the frame that already has it.
func (p *Page) enter(ctx context.Context, f *Frame) (*Frame, error) {
	s := f.session
	select {
	case s.entering <- struct{}{}:
		defer func() { <-s.entering }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	documents := s.tab.documents
	if known := peek(p, func() *Frame { return documents[f.id] }); known != nil && known.session == s {
		return known, nil
	}
	generation := peek(p, func() int { return s.generation })
	var world proto.PageCreateIsolatedWorldResult
	if err := f.command(ctx, proto.PageCreateIsolatedWorld{FrameID: proto.PageFrameID(f.id), WorldName: worldName}, &world); err != nil {
		return nil, err
	}
	f.world = world.ExecutionContextID
	f.embeds = map[string]string{}
	document := p.conn.Send(ctx, f.session.id, functionCall{Function: "() => document", World: f.world})
	library, err := f.evaluate(ctx, functionCall{World: f.world, Function: usePreloaded})
	if err == nil && library.ObjectID == "" {
		library, err = f.evaluate(ctx, functionCall{World: f.world, Function: librarySource()})
	}
	if err != nil {
		return nil, err
	}
	var found scriptResult
	_ = document.Wait(&found) // fails only with the library
	f.library, f.document = proto.RuntimeRemoteObjectID(library.ObjectID), proto.RuntimeRemoteObjectID(found.Result.ObjectID)
	p.mu.Lock()
	defer p.mu.Unlock()
	// In a new process, the world's number could be that of the page's own.
	if s.generation != generation {
		return nil, ErrStale
	}
	documents[f.id] = f
	return f, nil
}

// enterEarly gives a new document our script while it is still loading.
func (p *Page) enterEarly(t *tab) {
	ctx, cancel := context.WithTimeout(t.session.life, p.options.Timeout)
	defer cancel()
	_, _ = p.top(ctx, t) // whoever needs the document tries again
}

// onTop runs a reading of the tab again if the tab navigates under it.
func (p *Page) onTop(ctx context.Context, t *tab, read func(top *Frame) error) error {
	for started := time.Now(); ; {
		top, err := p.top(ctx, t)
		if err == nil {
			err = read(top)
		}
		if !errors.Is(err, ErrStale) {
			return err
		}
		if err := pause(ctx, started); err != nil {
			return err
		}
		if err := p.await(ctx, t.hasDocument); err != nil {
			return err
		}
	}
}

// object returns a handle to an element, and the function that releases it.
func (f *Frame) object(ctx context.Context, ref string) (proto.RuntimeRemoteObjectID, func(), error) {
	value, err := f.invoke(ctx, "function(ref) { return this.deref(ref) }", ref)
	if err == nil && value.ObjectID == "" {
		err = ErrStale
	}
	id := proto.RuntimeRemoteObjectID(value.ObjectID)
	return id, func() { f.page.tell(f.session.id, proto.RuntimeReleaseObject{ObjectID: id}) }, err
}

// child returns the frame that an iframe element shows. One that hangs, or is
// nested too deep, counts as stale.
func (f *Frame) child(ctx context.Context, ref string) (*Frame, error) {
	depth := 0
	for above := f; above != nil; above = above.Parent {
		depth++
	}
	if depth > maxFrameDepth {
		return nil, ErrStale
	}
	owner, release, err := f.object(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer release()
	var described struct{ Node struct{ FrameID string } }
	if err := f.command(ctx, proto.DOMDescribeNode{ObjectID: owner}, &described); err != nil {
		return nil, err
	}
	p := f.page
	child := &Frame{page: p, session: f.session, id: described.Node.FrameID, Parent: f, owner: ref, Visible: f.Visible}
	p.update(func() {
		for _, s := range p.sessions {
			if s.frameID == child.id {
				child.session = s
			}
		}
	})
	if child.id == "" || child.session != f.session && !p.responds(child.session, busyLimit) {
		return nil, ErrStale
	}
	return p.enter(ctx, child)
}

// walk visits a frame and then those inside it, skipping any that go stale.
func (f *Frame) walk(ctx context.Context, hiddenToo bool, visit func(*Frame) error) error {
	if _, err := f.uncover(ctx, f.markup(ctx)); err != nil {
		return err
	}
	if err := visit(f); err != nil {
		return err
	}
	var owners []struct {
		Ref     string
		Visible bool
	}
	if err := f.call(ctx, "frames", &owners); err != nil {
		return err
	}
	for _, owner := range owners {
		if !owner.Visible && !hiddenToo {
			continue
		}
		child, err := f.child(ctx, owner.Ref)
		if err == nil {
			child.Visible = f.Visible && owner.Visible
			err = child.walk(ctx, hiddenToo, visit)
		}
		if err != nil && !errors.Is(err, ErrStale) {
			return err
		}
	}
	return nil
}
