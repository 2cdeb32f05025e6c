package manual

import (
	"cmp"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/draw"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/outline"
	"example.com/rpa-mcp.git/shared/phrase"
)

type definitionView struct {
	Description     string
	Facts           []fact
	Pages           []pageRow
	Calls, CalledBy []link
	Elements        []elementRow
	Findings        []findingRow
	Changes         []changeRow
}

type pageRow struct {
	Link              link
	Action            bool
	Description, Mark string
	Inputs, Outputs   []string
}

type elementRow struct {
	Name, Type, Mark string
	Selector         []fact
	Users            []link
}

// definitionPages returns a definition's own page, and one for each of its pages.
func (b *builder) definitionPages(def *model.Definition) []pending {
	view := definitionView{
		Description: b.prose(def.Narrative), Facts: b.definitionFacts(def), Calls: b.calls(def), CalledBy: b.pagesOf(b.Index.DefinitionCallers(def)),
		Elements: b.elements(def.Application), Findings: b.findings.ofDefinition[def], Changes: b.changes.ofDefinition[def],
	}
	describer := describe.New(b.Index.Exports, def)
	var pages []pending
	for _, page := range def.Pages {
		body := b.page(describer, page)
		pages = append(pages, pending{file: b.pageFiles[page], title: page.Name, subtitle: body.Kind + " of the " + def.Kind() + " " + def.Name, template: "page", data: body})
		view.Pages = append(view.Pages, pageRow{
			Link: b.pageLink(page), Action: isAction(page), Description: phrase.Compact(body.Description, 240), Mark: string(b.changes.pageMark(page)),
			Inputs: describe.Signature(body.Inputs), Outputs: describe.Signature(body.Outputs),
		})
	}
	subtitle := "Process"
	if def.Object {
		subtitle = "Business object"
	}
	return append([]pending{{file: b.definitionFiles[def], title: def.Name, subtitle: subtitle, template: "definition", data: view}}, pages...)
}

func isAction(page *model.Page) bool {
	return page.Definition.Object && page.Published && !page.CleanUp
}

func (b *builder) definitionFacts(def *model.Definition) []fact {
	uses := outline.UsesOf(b.Index, def.Pages...)
	facts := []fact{
		{Name: "File", Value: filepath.Base(b.Index.Exports.Document(def).Path)},
		{Name: "Version", Value: def.Version},
		{Name: "Saved by Blue Prism", Value: def.BPVersion},
		{Name: "Run mode", Value: def.RunMode},
		{Name: "Model borrowed from", Value: def.ParentObject},
		{Name: "Queues", Value: b.hide(strings.Join(uses.Queues, ", "))},
		{Name: "Credentials", Value: b.hide(strings.Join(uses.Credentials, ", "))},
		{Name: "Environment variables", Value: strings.Join(uses.Variables, ", ")},
	}
	facts = append(facts, b.facts(describe.Application(def.Application))...)
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}

// facts words properties for a reader. Of the minor ones it keeps only logging that is not the usual.
func (b *builder) facts(properties []describe.Property) []fact {
	const longest = 4000
	var facts []fact
	for _, p := range properties {
		if !p.Minor || p.Name == "logging" && p.Value != "enabled" {
			facts = append(facts, fact{Name: p.Name, Value: phrase.ClipCounted(b.hide(p.Value), longest)})
		}
	}
	return facts
}

// calls lists each action, web API and process that a definition calls.
func (b *builder) calls(def *model.Definition) []link {
	var links []link
	for _, page := range def.Pages {
		for _, stage := range page.Stages {
			if stage.Type == model.Action || stage.Type == model.Process {
				links = append(links, b.calleeLink(stage))
			}
		}
	}
	slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.Text, b.Text) })
	return slices.Compact(links)
}

// calleeLink leads to the page that a stage calls or, for a callee outside the files, to the dependencies.
func (b *builder) calleeLink(stage *model.Stage) link {
	callee := b.Index.Exports.Callee(stage)
	l := link{Text: "process " + stage.Callee, File: cmp.Or(b.pageFiles[callee], dependenciesFile)}
	if stage.Type == model.Action {
		l.Text = describe.ObjectName(stage) + "::" + stage.Action
	} else if callee != nil {
		l.Text = callee.Definition.Name
	}
	return l
}

func (b *builder) elements(app *model.Application) []elementRow {
	if app == nil {
		return nil
	}
	var rows []elementRow
	for _, element := range app.Elements[1:] {
		if !element.Group {
			rows = append(rows, elementRow{
				Name: element.Path(), Type: element.Type, Mark: string(b.changes.elementMarks[element]),
				Selector: b.facts(describe.Selector(element)), Users: b.pagesOf(b.Index.ElementUses(element)),
			})
		}
	}
	return rows
}

type pageView struct {
	Owner             link
	Kind, Description string
	Conditions        []fact
	Inputs, Outputs   []model.Parameter
	CalledBy          []link
	// Diagram is the page, and Earlier its earlier version if that has stages which were removed.
	Diagram, Earlier template.HTML
	Mark             string
	Stages, Items    []stageRow
	Notes            []stageRow
	Findings         []findingRow
	Changes          []changeRow
}

type stageRow struct {
	Anchor, Type, Description, Mark string
	Link                            link
	Unreachable                     bool
	Facts                           []fact
	Next                            []route
}

type route struct {
	Label string
	To    link
}

func (b *builder) page(describer *describe.Describer, page *model.Page) pageView {
	view := pageView{
		Owner: b.definitionLink(page.Definition), Kind: "Page", Outputs: b.parameters(page.Outputs()), CalledBy: b.pagesOf(b.Index.Callers(page)),
		Mark: string(b.changes.pageMark(page)), Findings: b.findings.ofPage[page], Changes: b.changes.ofPage[page],
	}
	if isAction(page) {
		view.Kind = "Action"
	}
	if page.Info != nil {
		view.Description = b.prose(page.Info.Narrative)
	}
	if start := page.Start; start != nil {
		view.Inputs = b.parameters(start.Inputs)
		view.Conditions = slices.DeleteFunc([]fact{
			{Name: "Before", Value: b.prose(strings.Join(start.Preconditions, "\n"))},
			{Name: "After", Value: b.prose(strings.Join(start.Postconditions, "\n"))},
		}, func(f fact) bool { return strings.TrimSpace(f.Value) == "" })
	}
	view.Diagram = draw.Inline(page, draw.Options{Prose: b.prose, Link: b.diagramLink, Mark: b.changes.ofStage})
	if earlier := b.changes.earlier[page]; earlier != nil {
		view.Earlier = draw.Inline(earlier, draw.Options{Prose: b.prose, Mark: b.changes.ofStage})
	}
	flow := describe.NewFlow(page)
	for i, stage := range slices.Concat(flow.Stages, flow.Unreached) {
		row := b.stageRow(describer, stage)
		row.Unreachable, row.Next = i >= len(flow.Stages), routes(flow, stage)
		view.Stages = append(view.Stages, row)
	}
	for _, stage := range page.Stages {
		switch {
		case stage.Item != nil:
			view.Items = append(view.Items, b.stageRow(describer, stage))
		case stage.Type == model.Note && stage.Narrative != "":
			view.Notes = append(view.Notes, b.stageRow(describer, stage))
		}
	}
	return view
}

func (b *builder) parameters(declared []model.Parameter) []model.Parameter {
	shown := slices.Clone(declared)
	for i := range shown {
		shown[i].Narrative = b.prose(shown[i].Narrative)
	}
	return shown
}

// diagramLink leads from a call to its callee's page, and from any other stage to its row.
func (b *builder) diagramLink(stage *model.Stage) string {
	if file := b.pageFiles[b.Index.Exports.Callee(stage)]; file != "" {
		return file
	}
	if stage.Item != nil || stage.Runs() && !describe.Routes(stage) {
		return "#" + anchor(stage)
	}
	return ""
}

func (b *builder) stageRow(describer *describe.Describer, stage *model.Stage) stageRow {
	return stageRow{
		Anchor: anchor(stage), Type: describe.TypeName(stage), Description: b.prose(stage.Narrative), Mark: string(b.changes.ofStage(stage)),
		Link:  link{Text: stage.Name, File: b.pageFiles[b.Index.Exports.Callee(stage)]},
		Facts: b.facts(describer.Stage(stage)),
	}
}

func routes(flow *describe.Flow, stage *model.Stage) []route {
	ways := flow.Next(stage)
	if handler := flow.Handler(stage); handler != nil {
		ways = append(ways, describe.Route{Label: describe.OnError, To: handler})
	}
	routes := make([]route, len(ways))
	for i, way := range ways {
		routes[i] = route{Label: way.Label, To: link{Text: "no link"}}
		if way.To != nil {
			routes[i].To = link{Text: way.To.Name, File: "#" + anchor(way.To)}
		}
	}
	return routes
}
