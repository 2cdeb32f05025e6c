package page

import (
	"context"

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

// findListeners tells the script which elements have a listener for the mouse,
// which only the browser knows. It stops after the first limit of them.
func (f *Frame) findListeners(ctx context.Context, limit int) error {
	const group = "listeners"
	if err := f.resolvePageDocument(ctx); err != nil {
		return err
	}
	var found struct {
		Listeners []struct {
			Type          string
			BackendNodeID proto.DOMBackendNodeID
		}
	}
	err := f.command(ctx, proto.DOMDebuggerGetEventListeners{ObjectID: f.pageDocument, Depth: new(-1), Pierce: true}, &found)
	if err != nil {
		return err
	}
	kinds := map[proto.DOMBackendNodeID]int{}
	for i, listener := range found.Listeners {
		if i == 0 || listener != found.Listeners[i-1] {
			kinds[listener.BackendNodeID]++
		}
	}
	var lookups []*devtools.Pending
	met := map[proto.DOMBackendNodeID]bool{}
	for _, listener := range found.Listeners {
		id := listener.BackendNodeID
		if !isPress(listener.Type) || kinds[id] > maxOwnEventKinds || len(met) >= limit || met[id] {
			continue
		}
		met[id] = true
		if !f.listening[id] {
			lookup := proto.DOMResolveNode{BackendNodeID: id, ExecutionContextID: f.world, ObjectGroup: group}
			lookups = append(lookups, f.page.conn.Send(ctx, f.session.id, lookup))
		}
	}
	if len(lookups) == 0 {
		return nil
	}
	defer f.page.tell(f.session.id, proto.RuntimeReleaseObjectGroup{ObjectGroup: group})
	var nodes []any
	for _, lookup := range lookups {
		var resolved struct{ Object remoteValue }
		err := lookup.Wait(&resolved)
		if err != nil && !devtools.Refused(err) {
			return err
		}
		// A node may have gone, or be in a frame of another origin.
		if resolved.Object.ObjectID != "" {
			nodes = append(nodes, resolved.Object)
		}
	}
	if _, err := f.invoke(ctx, "function(...nodes) { this.methods.noteListeners(...nodes) }", nodes...); err != nil {
		return err
	}
	f.listening = met
	return nil
}
