package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/outline"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/phrase"
)

type overview struct {
	outline.Totals
	Report      review.Report
	Changes     *changes
	Releases    []fact
	Definitions []definitionRow
}

// fact is a labelled value.
type fact struct{ Name, Value string }

type definitionRow struct {
	Link                    link
	Kind, Description, Mark string
	Pages, Errors, Warnings int
}

func (b *builder) overview() overview {
	exports := b.Index.Exports
	o := overview{Totals: outline.Count(exports.Definitions...), Report: b.Report}
	if b.Before != nil {
		o.Changes = b.changes
	}
	for _, release := range exports.Releases {
		about := b.prose(release.Notes)
		if !release.Created.IsZero() {
			about = fmt.Sprintf("Exported on %s. %s", release.Created.Format(time.DateOnly), about)
		}
		o.Releases = append(o.Releases, fact{Name: "Release " + release.Name, Value: about})
	}
	for _, def := range exports.Definitions {
		row := definitionRow{
			Link: b.definitionLink(def), Kind: def.Kind(), Description: phrase.Compact(b.prose(def.Narrative), 240),
			Mark: string(b.changes.definitionMarks[def]), Pages: len(def.Pages),
		}
		for _, f := range b.findings.ofDefinition[def] {
			if f.Severity == review.Error {
				row.Errors++
			} else {
				row.Warnings++
			}
		}
		o.Definitions = append(o.Definitions, row)
	}
	// Processes come first.
	slices.SortStableFunc(o.Definitions, func(a, b definitionRow) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(model.Fold(a.Link.Text), model.Fold(b.Link.Text)))
	})
	return o
}

type dependencySection struct {
	Title string
	Rows  []dependencyRow
}

type dependencyRow struct {
	Name string
	// Shipped says that a release holds it, and Details are what that says of it.
	Shipped, Internal bool
	Details           []string
	Users             []link

	stages []*model.Stage
}

// dependencyTable gathers rows by their folded names.
type dependencyTable map[string]*dependencyRow

func (t dependencyTable) row(name string) *dependencyRow {
	if t[model.Fold(name)] == nil {
		t[model.Fold(name)] = &dependencyRow{Name: name}
	}
	return t[model.Fold(name)]
}

func (t dependencyTable) ship(name string, details ...string) {
	row := t.row(name)
	row.Shipped, row.Details = true, details
}

func (t dependencyTable) use(name string, stage *model.Stage) {
	row := t.row(name)
	row.stages = append(row.stages, stage)
}

func (b *builder) dependencies() []dependencySection {
	exports := b.Index.Exports
	callees, apis := dependencyTable{}, dependencyTable{}
	resources := map[xref.ResourceKind]dependencyTable{xref.Queue: {}, xref.Credential: {}, xref.Variable: {}}
	for _, release := range exports.Releases {
		for _, queue := range release.Queues {
			resources[xref.Queue].ship(queue.Name, "Key field: "+cmp.Or(queue.KeyField, "none"), phrase.Plural(max(queue.MaxAttempts, 1), "attempt"))
		}
		for _, credential := range release.Credentials {
			resources[xref.Credential].ship(credential.Name, credential.Type)
		}
		for _, v := range release.Variables {
			resources[xref.Variable].ship(v.Name, v.Type+": "+b.hide(describe.Value("", v.Type, v.Name, v.Value).Value), b.prose(v.Description))
		}
		for _, api := range release.WebAPIs {
			var requests []string
			for _, action := range api.Actions {
				requests = append(requests, action.Name+": "+b.hide(describe.Request(api, action)))
			}
			apis.ship(api.Name, requests...)
			apis.row(api.Name).stages = b.Index.WebAPICallers(api)
		}
	}
	for _, def := range exports.Definitions {
		for _, page := range def.Pages {
			for _, stage := range page.Stages {
				for _, resource := range b.Index.Resources(stage) {
					for _, label := range resource.Labels() {
						resources[resource.Kind].use(b.hide(label), stage)
					}
				}
				if name := outsideCallee(exports, stage); name != "" {
					callees.use(name, stage)
					callees.row(name).Internal = stage.CallsInternalObject()
				}
			}
		}
	}
	return []dependencySection{
		b.section("Objects and processes outside these files", callees), b.section("Web APIs", apis), b.section("Queues", resources[xref.Queue]),
		b.section("Credentials", resources[xref.Credential]), b.section("Environment variables", resources[xref.Variable]),
	}
}

// outsideCallee names what a stage calls if the exports do not hold it, and is otherwise blank.
func outsideCallee(exports *model.Exports, stage *model.Stage) string {
	def := stage.Page.Definition
	switch {
	case stage.Type == model.Action && exports.Object(def, stage.Object) == nil && exports.WebAPI(def, stage.Object) == nil:
		return describe.ObjectName(stage)
	case stage.Type == model.Process && exports.Callee(stage) == nil:
		return "process " + stage.Callee
	}
	return ""
}

func (b *builder) section(title string, table dependencyTable) dependencySection {
	section := dependencySection{Title: title}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		row := table[key]
		row.Users = b.pagesOf(row.stages)
		section.Rows = append(section.Rows, *row)
	}
	return section
}
