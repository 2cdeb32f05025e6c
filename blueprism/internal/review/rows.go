package review

import (
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// rowUse is what a stage does with a collection's current row.
type rowUse struct {
	// field is the first of its fields that the stage names, or "".
	field string
	// gives says that the stage may leave it with a current row, and takes that it leaves it with none.
	gives, takes bool
}

func rowUseOf(stage, collection *model.Stage) rowUse {
	var use rowUse
	for _, slot := range stage.Slots() {
		for span := range xref.ItemNames(stage, slot) {
			switch {
			case xref.Item(stage.Page, span.Text) != collection:
			case span.Literal:
				use.takes = strings.EqualFold(stage.Action, "Remove All Rows") && !strings.Contains(span.Text, ".")
				use.gives = !use.takes && !strings.HasPrefix(stage.Action, "Count")
			case strings.Contains(span.Text, "."):
				use.field = span.Text
			case slot.NamesItem && stage.Type != model.End:
				use.gives = true
			}
		}
	}
	return use
}

// checkCurrentRows reports the first use of a field that finds no current row:
// in a collection that never gets one, and on a straight way from where it has none.
func (c *checker) checkCurrentRows() {
	// An action that is given a computed name may fill any collection.
	computed := slices.ContainsFunc(c.def.Stages, func(s *model.Stage) bool {
		return strings.EqualFold(s.Object, catalog.Collections) && strings.Contains(s.Input("Collection Name"), "[")
	})
	for _, collection := range c.def.Stages {
		if collection.Type == model.Collection && collection.Page != nil && !collection.Item.SingleRow && !computed {
			c.checkCurrentRow(collection)
		}
	}
}

func (c *checker) checkCurrentRow(collection *model.Stage) {
	uses := map[*model.Stage]rowUse{}
	var firstField *model.Stage
	var emptiers []*model.Stage
	filled := len(collection.Item.Rows) > 0
	for _, stage := range c.index.ItemUses(collection) {
		use := rowUseOf(stage, collection)
		uses[stage] = use
		filled = filled || use.gives
		if firstField == nil && use.field != "" && c.reached.has(stage) {
			firstField = stage
		}
		if use.takes {
			emptiers = append(emptiers, stage)
		}
		if use.gives && stage.Type == model.LoopStart && stage.Partner != nil {
			emptiers = append(emptiers, stage.Partner)
		}
	}
	if firstField == nil {
		return
	}
	if !filled {
		c.report(noCurrentRow, firstField, "it uses [%s], but nothing ever gives %q a row", uses[firstField].field, collection.Name)
		return
	}
	item, start := collection.Item, collection.Page.Start
	if start != nil && item.Private && len(item.Rows) == 0 && !uses[start].gives && (item.AlwaysInit || collection.Page.ID == "") {
		emptiers = append(emptiers, start)
	}
	for _, from := range emptiers {
		if stage := firstFieldAfter(from, collection, uses); stage != nil && c.reached.has(from) {
			c.report(noCurrentRow, stage, "it uses [%s], but after %q the collection has no current row", uses[stage].field, from.Name)
		}
	}
}

// firstFieldAfter follows a stage's first exit, up to a branch or to what may give the collection a row.
func firstFieldAfter(from, collection *model.Stage, uses map[*model.Stage]rowUse) *model.Stage {
	stage := from.Exits()[0].To
	for range retryHorizon {
		switch {
		case stage == nil, uses[stage].gives:
			return nil
		case uses[stage].field != "":
			return stage
		case len(stage.Exits()) != 1, stage.Type == model.SubSheet && !collection.Item.Private:
			return nil
		}
		stage = stage.Exits()[0].To
	}
	return nil
}
