package page

import (
	"bytes"
	"context"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

type domNode struct {
	BackendNodeID         proto.DOMBackendNodeID
	ShadowRootType        string
	Children, ShadowRoots []domNode
}

func (n domNode) closedRoots(found []proto.DOMBackendNodeID) []proto.DOMBackendNodeID {
	if n.ShadowRootType == "closed" {
		found = append(found, n.BackendNodeID)
	}
	for _, nodes := range [][]domNode{n.ShadowRoots, n.Children} {
		for _, node := range nodes {
			found = node.closedRoots(found)
		}
	}
	return found
}

// markup asks for the document's markup, shadow roots included.
func (f *Frame) markup(ctx context.Context) *devtools.Pending {
	ctx, cancel := devtools.Until(ctx, f.session.life)
	pending := f.page.conn.Send(ctx, f.session.id, devtools.Command{Method: "DOM.getOuterHTML", Params: struct {
		ObjectID proto.RuntimeRemoteObjectID `json:"objectId"`
		Shadow   bool                        `json:"includeShadowDOM"`
	}{f.document, true}})
	go func() {
		<-pending.Done()
		cancel()
	}()
	return pending
}

// uncover hands the script any closed shadow roots that it does not know, and
// reports whether there were some. Listing the tree is slow, so the markup, which
// the browser writes quickly, is searched first.
func (f *Frame) uncover(ctx context.Context, asked *devtools.Pending) (bool, error) {
	markup, err := asked.Raw()
	if devtools.Refused(err) {
		return false, nil // the document has gone, which the next call finds
	}
	mentions := bytes.Count(markup, []byte(`<template shadowrootmode=\"closed\"`))
	if err != nil || mentions == 0 {
		return false, err
	}
	var known int
	if err := f.call(ctx, "closedRootCount", &known); err != nil || known+f.phantoms == mentions {
		return false, err
	}
	var tree struct{ Node domNode }
	err = f.page.conn.Call(ctx, f.session.id, proto.DOMDescribeNode{ObjectID: f.document, Depth: new(-1), Pierce: true}, &tree)
	if err != nil && !devtools.Refused(err) { // a very deep tree is refused
		return false, err
	}
	var roots []any
	for _, id := range tree.Node.closedRoots(nil) {
		var resolved struct{ Object remoteValue }
		if err := f.command(ctx, proto.DOMResolveNode{BackendNodeID: id, ExecutionContextID: f.world}, &resolved); err != nil {
			return false, err
		}
		roots = append(roots, resolved.Object)
	}
	f.phantoms = mentions - len(roots)
	_, err = f.invoke(ctx, "function(...roots) { this.adopt(roots) }", roots...)
	return true, err
}
