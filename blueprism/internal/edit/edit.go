// Package edit changes existing exports. Each edit alters as few XML elements as
// it can, and every other byte of a file stays as it was.
//
// [Apply] runs the edits in order, each on the result of the one before, and then
// compares and reviews the two versions. It works in memory; [Result.Save] writes.
package edit

import (
	"context"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// Result is what some edits did.
type Result struct {
	Before, After *xref.Index
	Changes       []diff.Change
	// Gained and Lost are the findings that only one version has. They have no line.
	Gained, Lost []review.Finding
	// Warnings say what the caller should check, such as a name that is held in a text.
	Warnings []string
}

// Apply makes all the edits or, if one is wrong or they add an error, none. The catalogue may be nil.
func Apply(ctx context.Context, before *xref.Index, edits []Edit, known *catalog.Catalog) (*Result, error) {
	if known == nil {
		known = catalog.Builtin()
	}
	e := &editor{Index: before, catalog: known}
	renamed := false
	for i, edit := range edits {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		op, err := operationNamed(edit.Op)
		if err == nil {
			e.drafts = map[*model.Document]*xmltree.Draft{}
			err = op.apply(e, edit)
		}
		if err != nil {
			return nil, fmt.Errorf("edits[%d] (%.40s): %w", i, edit.Op, err)
		}
		e.commit()
		renamed = renamed || op.renames
	}
	result := &Result{Before: before, After: e.Index, Warnings: e.warnings}
	if err := result.compare(ctx, known, renamed); err != nil {
		return nil, err
	}
	return result, nil
}

// editor holds the version that the next edit applies to, and that edit's changes.
type editor struct {
	*xref.Index
	catalog  *catalog.Catalog
	drafts   map[*model.Document]*xmltree.Draft
	warnings []string
}

// draft returns the changes to the file that holds a definition.
func (e *editor) draft(def *model.Definition) *xmltree.Draft {
	return e.draftOf(e.Exports.Document(def))
}

func (e *editor) draftOf(doc *model.Document) *xmltree.Draft {
	if e.drafts[doc] == nil {
		e.drafts[doc] = doc.Draft()
	}
	return e.drafts[doc]
}

// commit makes the drafts the current version.
func (e *editor) commit() {
	documents := slices.Clone(e.Exports.Documents)
	for i, doc := range documents {
		if draft := e.drafts[doc]; draft != nil {
			documents[i] = doc.WithTree(draft.Tree())
		}
	}
	exports := model.NewExports(documents...)
	exports.Unreadable = e.Exports.Unreadable
	e.Index = xref.New(exports)
}

func (e *editor) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.warnings, text) {
		e.warnings = append(e.warnings, text)
	}
}

// stage finds an edit's stage, which must suit it. Needs says what does.
func (e *editor) stage(edit Edit, needs string, suits func(*model.Stage) bool) (*model.Stage, error) {
	stage, err := e.Exports.FindStage(edit.Definition, edit.Page, edit.Stage, suits)
	if err == nil && !suits(stage) {
		return nil, fmt.Errorf("stage: %.120q is of type %s, and this needs %s", stage.Name, stage.Type, needs)
	}
	return stage, err
}

// setSlot gives a slot of a stage a new value.
func (e *editor) setSlot(def *model.Definition, slot model.Slot, value string) {
	if len(slot.Attrs) == 0 {
		e.draft(def).SetText(slot.Node, value)
	}
	for _, name := range slot.Attrs {
		// A slot that is absent from the file stays so while it is blank.
		if value != slot.Node.Attr(name) {
			e.draft(def).SetAttr(slot.Node, name, value)
		}
	}
}
