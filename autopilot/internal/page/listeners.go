package page

import (
	"context"
	"errors"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

const (
	// An element that listens for more kinds of event than this is a framework's
	// root, and takes them for everything inside it.
	maxOwnEventKinds = 20
	// maxListeners bounds the elements that one reading looks up. A reading of
	// only so many characters needs at most one for each listenerSpacing of them.
	maxListeners    = 5000
	listenerSpacing = 40
)

func isPress(event string) bool {
	switch event {
	case "click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup":
		return true
	}
	return false
}

// resolvePageDocument sets pageDocument. DOMDebugger.getEventListeners can crash
// the tab if it is given an object of an isolated world.
func (f *Frame) resolvePageDocument(ctx context.Context) error {
	if f.pageDocument != "" {
		return nil
	}
	var described struct{ Node domNode }
	if err := f.command(ctx, proto.DOMDescribeNode{ObjectID: f.document, Depth: new(0)}, &described); err != nil {
		return err
	}
	var resolved struct{ Object remoteValue }
	err := f.command(ctx, proto.DOMResolveNode{BackendNodeID: described.Node.BackendNodeID}, &resolved)
	f.pageDocument = proto.RuntimeRemoteObjectID(resolved.Object.ObjectID)
	return err
}

// pressListeners lists the nodes with a listener for the mouse, in the order of
// the document. It includes those of the frames that share its process.
func (f *Frame) pressListeners(ctx context.Context) ([]proto.DOMBackendNodeID, error) {
	if err := f.resolvePageDocument(ctx); err != nil {
		return nil, err
	}
	type listener struct {
		Type          string
		BackendNodeID proto.DOMBackendNodeID
	}
	var found struct{ Listeners []listener }
	err := f.command(ctx, proto.DOMDebuggerGetEventListeners{ObjectID: f.pageDocument, Depth: new(-1), Pierce: true}, &found)
	listeners := slices.Compact(found.Listeners)
	kinds := map[proto.DOMBackendNodeID]int{}
	for _, l := range listeners {
		kinds[l.BackendNodeID]++
	}
	var nodes []proto.DOMBackendNodeID
	for _, l := range listeners {
		if isPress(l.Type) && kinds[l.BackendNodeID] <= maxOwnEventKinds {
			nodes = append(nodes, l.BackendNodeID)
		}
	}
	return slices.Compact(nodes), err
}

// findListeners tells the script which elements have a listener for the mouse,
// which only the browser knows. It stops after the first limit of them.
func (f *Frame) findListeners(ctx context.Context, limit int) error {
	nodes, err := f.pressListeners(ctx)
	if err != nil {
		return err
	}
	nodes = nodes[:min(limit, len(nodes))]
	fresh := slices.DeleteFunc(slices.Clone(nodes), func(id proto.DOMBackendNodeID) bool { return f.listening[id] })
	if len(fresh) == 0 {
		return nil
	}
	foreign, err := f.listenersInFrames(ctx)
	if err != nil {
		return err
	}
	const group = "listeners"
	var lookups []*devtools.Pending
	for _, id := range fresh {
		if !foreign[id] {
			lookup := proto.DOMResolveNode{BackendNodeID: id, ExecutionContextID: f.world, ObjectGroup: group}
			lookups = append(lookups, f.page.conn.Send(ctx, f.session.id, lookup))
		}
	}
	defer f.page.tell(f.session.id, proto.RuntimeReleaseObjectGroup{ObjectGroup: group})
	var handles []any
	for _, lookup := range lookups {
		var resolved struct{ Object remoteValue }
		err := lookup.Wait(&resolved)
		if err != nil && !devtools.Refused(err) {
			return err
		}
		if resolved.Object.ObjectID != "" { // or the node has gone
			handles = append(handles, resolved.Object)
		}
	}
	if _, err := f.invoke(ctx, "function(...nodes) { this.methods.noteListeners(...nodes) }", handles...); err != nil {
		return err
	}
	f.listening = map[proto.DOMBackendNodeID]bool{}
	for _, id := range nodes {
		f.listening[id] = true
	}
	return nil
}

// listenersInFrames gives the nodes of pressListeners that belong to inner frames.
// A node that is first resolved in an outer frame keeps that frame's prototypes,
// and instanceof then fails on it in its own.
func (f *Frame) listenersInFrames(ctx context.Context) (map[proto.DOMBackendNodeID]bool, error) {
	var owners []struct{ Ref string }
	if err := f.call(ctx, "frames", &owners); err != nil {
		return nil, err
	}
	foreign := map[proto.DOMBackendNodeID]bool{}
	for _, owner := range owners {
		var nodes []proto.DOMBackendNodeID
		child, err := f.child(ctx, owner.Ref)
		if err == nil && child.session == f.session {
			nodes, err = child.pressListeners(ctx)
		}
		if err != nil && !errors.Is(err, ErrStale) {
			return nil, err
		}
		for _, id := range nodes {
			foreign[id] = true
		}
	}
	return foreign, nil
}
