package generator

import (
	"errors"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// The distances between the columns and rows of a fragment.
const (
	ColumnPitch = columnPitch
	RowPitch    = rowPitch
)

// Fragment is the stages for some steps in an existing page.
type Fragment struct {
	// Flow starts with the stage that runs first, and is laid out around that. It may hold blocks.
	Flow []*model.Stage
	// Exit is the link by which the flow leaves, or nil if it always throws.
	Exit *string
	// Items are the new data items, which have no place yet.
	Items []*model.Stage
}

// Steps generates a fragment from the JSON of a [plan.Fragment]. The ids of its
// stages follow from the seed. A wrong plan's error is [plan.Faults].
func Steps(source []byte, exports *model.Exports, host *model.Page, seed string, known *catalog.Catalog) (*Fragment, error) {
	planned, err := plan.ReadFragment(source, exports, host, known)
	if err != nil {
		return nil, err
	}
	def := host.Definition
	d := newBuild("", Options{Catalog: known}, plan.Common{}, nil).newDefinition(seed, "", "")
	if planned.Object != nil {
		app := exports.Application(def)
		d.app = &application{Object: planned.Object, kind: app.Type, rootID: app.Root.ID}
	}
	p := d.first
	for _, stage := range def.Stages {
		if stage.Item != nil && host.Item(stage.Name) == stage {
			p.localNames.reserve(stage.Name)
			d.itemNames.reserve(stage.Name)
		}
	}
	// An earlier fragment, or the generator, may have declared the timeout already.
	if item := host.Item("Timeout Seconds"); item != nil && item.Item.DataType == "number" {
		d.itemNames.given[item.Name] = item.Name
	}
	for _, item := range planned.Data {
		d.itemNames.reserve(item.Name)
		p.declare(&p.locals, item)
	}
	p.steps(planned.Steps)
	p.setLogging()
	if len(d.model.Pages) > 1 {
		return nil, errors.New("one of the steps needs a page of its own, as attach does; call the definition's own page instead")
	}

	fragment := &Fragment{Flow: slices.Clone(p.sheet.Stages[2:]), Exit: p.exit} // The first two are the page's information and Start.
	for _, item := range slices.Concat(p.locals, p.globals) {
		if item.Item != nil {
			item.Item.Private = true
			p.register(item)
			fragment.Items = append(fragment.Items, item)
		}
	}
	pageIDs := map[string]string{}
	for _, page := range def.Pages {
		pageIDs[d.pageID(page.Name)] = page.ID
	}
	for _, stage := range fragment.Flow {
		if stage.Type == model.SubSheet {
			stage.Callee = pageIDs[stage.Callee]
		}
	}
	first := slices.IndexFunc(fragment.Flow, func(s *model.Stage) bool { return s.ID == p.start.OnSuccess })
	fragment.Flow[0], fragment.Flow[first] = fragment.Flow[first], fragment.Flow[0]
	return fragment, nil
}
