package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/outline"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

// The bytes that one list of names may take, in a reply and in a row of it.
const (
	replyList   = 1500
	rowList     = 1000
	processList = 3000
)

type outlineArgs struct {
	Path       string `json:"path" path:"true" jsonschema:"Export file or folder"`
	Definition string `json:"definition,omitempty" jsonschema:"Process or object name"`
	Page       string `json:"page,omitempty"`
	Stage      string `json:"stage,omitempty"`
	Format     string `json:"format,omitempty" enum:"text,mermaid,full"`
	Offset     int    `json:"offset,omitempty" min:"0"`
}

// pager gives the page of a prepared reply that starts at an offset.
type pager func(offset int) any

func (s *Server) outlineExports(ctx context.Context, in outlineArgs) (any, error) {
	set, err := s.readExports(ctx, "path", in.Path)
	if err != nil {
		return nil, err
	}
	offset := in.Offset
	in.Offset = 0
	reply, err := loader.Remember(set, in, outliner{outlineArgs: in, set: set, index: set.Index()}.prepare)
	if err != nil {
		return nil, err
	}
	return reply(offset), nil
}

type outliner struct {
	outlineArgs
	set   *loader.Set
	index *xref.Index
}

func (o outliner) prepare() (pager, error) {
	if o.Stage != "" {
		stage, err := o.set.FindStage(o.Definition, o.Page, o.Stage, nil)
		if err != nil {
			return nil, err
		}
		return linePager(heading(stage.Page), outline.Whole(o.index, stage.Page, stage)), nil
	}
	if o.Definition == "" && o.Page == "" {
		return o.overview(), nil
	}
	if api := o.set.WebAPI(nil, o.Definition); api != nil && len(o.set.Named(o.Definition)) == 0 {
		return webAPIPager(o.index, api), nil
	}
	page, err := o.set.FindPage(o.Definition, o.Page)
	if err != nil {
		return nil, err
	}
	if o.Page == "" {
		return o.definition(page.Definition), nil
	}
	return o.page(page), nil
}

// resources is what the environment must provide.
type resources struct {
	Queues      []string `json:"queues,omitempty"`
	Credentials []string `json:"credentials,omitempty"`
	Variables   []string `json:"variables,omitempty"`
}

func resourcesOf(uses outline.Uses) resources {
	return resources{
		Queues:      model.ShortList(uses.Queues, replyList),
		Credentials: model.ShortList(uses.Credentials, replyList),
		Variables:   model.ShortList(uses.Variables, replyList),
	}
}

type overviewReply struct {
	outline.Totals
	Release     string                       `json:"release,omitempty"`
	Definitions columnar.Rows[definitionRow] `json:"definitions,omitempty"`
	resources
	UsedNotShipped []string `json:"usedNotShipped,omitempty"`
	ShippedNotUsed []string `json:"shippedNotUsed,omitempty"`
	// WebAPIs lists each action with its request.
	WebAPIs []string `json:"webApis,omitempty"`
	// Others are the entries of a release that hold no stages, such as schedules and web APIs.
	Others     []string `json:"others,omitempty"`
	Unreadable []string `json:"unreadable,omitempty"`
	More       string   `json:"more,omitempty"`
}

type definitionRow struct {
	Name    string   `json:"name"`
	Kind    string   `json:"kind"`
	File    string   `json:"file,omitempty"`
	SavedBy string   `json:"bpVersion,omitempty"`
	Pages   int      `json:"pages"`
	Stages  int      `json:"stages"`
	Calls   []string `json:"calls,omitempty"`
	// ModelFrom is the object whose application model this one borrows.
	ModelFrom string `json:"modelFrom,omitempty"`
}

func (o outliner) overview() pager {
	var graph outline.Graph
	rows := make([]definitionRow, len(o.set.Definitions))
	for i, def := range o.set.Definitions {
		calls := outline.UsesOf(o.index, def.Pages...).Callees
		if o.Format == "mermaid" {
			graph.Add(def.Name, calls)
		}
		rows[i] = definitionRow{
			Name: phrase.Line(def.Name, 300), Kind: def.Kind(), File: shortPath(o.Path, o.set.Document(def).Path),
			SavedBy: phrase.Line(def.BPVersion, 20), Pages: len(def.Pages), Stages: len(def.Stages),
			Calls: model.ShortList(calls, rowList), ModelFrom: phrase.Line(def.ParentObject, 300),
		}
	}
	if o.Format == "mermaid" {
		return diagramPager(graph.Lines, "calls")
	}
	whole := overviewReply{Totals: outline.Count(o.set.Definitions...), resources: resourcesOf(outline.Everything(o.index)), Unreadable: unreadableFiles(o.Path, o.set)}
	o.addReleases(&whole)
	return func(offset int) any {
		return tool.Page(rows, tool.Paging{Offset: offset, Noun: "definitions"}, func(rows []definitionRow, more string) overviewReply {
			reply := whole
			reply.Definitions, reply.More = rows, more
			return reply
		})
	}
}

func (o outliner) addReleases(reply *overviewReply) {
	for _, release := range o.set.Releases {
		if len(o.set.Documents) == 1 {
			reply.Release = phrase.Line(release.Name, 200)
		}
		for _, api := range release.WebAPIs {
			reply.Others = append(reply.Others, "webapiservice "+api.Name)
			for _, action := range api.Actions {
				reply.WebAPIs = append(reply.WebAPIs, api.Name+"::"+action.Name+" "+describe.Request(api, action))
			}
		}
		for _, entry := range release.Others {
			reply.Others = append(reply.Others, entry.Name+" "+entry.Attr("name"))
		}
	}
	shipping := o.index.Shipping()
	for _, missing := range shipping.Missing {
		reply.UsedNotShipped = append(reply.UsedNotShipped, string(missing.Kind)+" "+missing.Name)
	}
	for _, unused := range shipping.Unused {
		reply.ShippedNotUsed = append(reply.ShippedNotUsed, string(unused.Kind)+" "+unused.Name)
	}
	for _, list := range []*[]string{&reply.Others, &reply.WebAPIs, &reply.UsedNotShipped, &reply.ShippedNotUsed} {
		*list = model.ShortList(*list, rowList)
	}
}

type webAPIReply struct {
	Name        string                      `json:"name"`
	Kind        string                      `json:"kind"`
	CalledBy    []string                    `json:"calledBy,omitempty"`
	Credentials []string                    `json:"credentials,omitempty"`
	Actions     columnar.Rows[webActionRow] `json:"actions,omitempty"`
	More        string                      `json:"more,omitempty"`
}

type webActionRow struct {
	Name     string   `json:"name"`
	Request  string   `json:"request"`
	Disabled bool     `json:"disabled,omitempty"`
	Inputs   []string `json:"inputs,omitempty"`
	Outputs  []string `json:"outputs,omitempty"`
}

func webAPIPager(index *xref.Index, api *model.WebAPI) pager {
	rows := make([]webActionRow, len(api.Actions))
	for i, action := range api.Actions {
		rows[i] = webActionRow{
			Name: phrase.Line(action.Name, 300), Request: phrase.Line(describe.Request(api, action), rowList), Disabled: !api.Enabled || !action.Enabled,
			Inputs: model.ShortList(describe.Signature(action.Inputs), rowList), Outputs: model.ShortList(describe.Signature(action.Outputs), rowList),
		}
	}
	calledBy := model.ShortList(outline.Owners(index.WebAPICallers(api)), replyList)
	return func(offset int) any {
		return tool.Page(rows, tool.Paging{Offset: offset, Noun: "actions"}, func(rows []webActionRow, more string) webAPIReply {
			return webAPIReply{
				Name: phrase.Line(api.Name, 300), Kind: "web API", CalledBy: calledBy,
				Credentials: model.ShortList(api.Credentials, replyList), Actions: rows, More: more,
			}
		})
	}
}

type definitionReply struct {
	Name string `json:"name"`
	outline.Totals
	Description string   `json:"description,omitempty"`
	CalledBy    []string `json:"calledBy,omitempty"`
	resources
	Application string                    `json:"application,omitempty"`
	ModelFrom   string                    `json:"modelFrom,omitempty"`
	PageList    columnar.Rows[pageRow]    `json:"pageList,omitempty"`
	Elements    columnar.Rows[elementRow] `json:"elements,omitempty"`
	More        string                    `json:"more,omitempty"`
}

type pageRow struct {
	Name      string   `json:"name"`
	Published bool     `json:"published,omitempty"`
	Stages    int      `json:"stages"`
	Inputs    []string `json:"inputs,omitempty"`
	Outputs   []string `json:"outputs,omitempty"`
	Calls     []string `json:"calls,omitempty"`
}

type elementRow struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Selector string `json:"selector,omitempty"`
}

func (o outliner) definition(def *model.Definition) pager {
	var graph outline.Graph
	var pages []pageRow
	for _, page := range def.Pages {
		uses := outline.UsesOf(o.index, page)
		calls := slices.Concat(uses.Pages, uses.Actions)
		graph.Add(page.Name, calls)
		row := pageRow{
			Name: phrase.Line(page.Name, 300), Published: def.Object && page.Published && !page.CleanUp, Stages: len(page.Stages),
			Outputs: model.ShortList(describe.Signature(page.Outputs()), rowList), Calls: model.ShortList(calls, rowList),
		}
		if page.Start != nil {
			row.Inputs = model.ShortList(describe.Signature(page.Start.Inputs), rowList)
		}
		pages = append(pages, row)
	}
	if o.Format == "mermaid" {
		return diagramPager(graph.Lines, "calls")
	}
	whole := definitionReply{
		Name: phrase.Line(def.Name, 300), Totals: outline.Count(def), Description: phrase.Line(o.index.Prose(def.Narrative), o.longest()),
		CalledBy: model.ShortList(outline.Owners(o.index.DefinitionCallers(def)), replyList), resources: resourcesOf(outline.UsesOf(o.index, def.Pages...)),
		Application: phrase.Line(describe.Line(describe.Application(def.Application)), rowList), ModelFrom: phrase.Line(def.ParentObject, 300),
	}
	elements := o.elementRows(def.Application)
	// One offset runs through the pages and then the elements.
	both := make([]struct{}, len(pages)+len(elements))
	return func(from int) any {
		return tool.Page(both, tool.Paging{Offset: from, Noun: "pages and elements"}, func(rows []struct{}, more string) definitionReply {
			reply := whole
			reply.PageList = tool.Window(pages, from, len(rows))
			reply.Elements = tool.Window(elements, max(from-len(pages), 0), len(rows)-len(reply.PageList))
			reply.More = more
			return reply
		})
	}
}

// longest is how many characters of a description or a selector's value are shown.
func (o outliner) longest() int {
	if o.Format == "full" {
		return 3000
	}
	return describe.LongestValue
}

func (o outliner) elementRows(app *model.Application) (rows []elementRow) {
	if app == nil {
		return nil
	}
	for _, element := range app.Elements[1:] {
		if !element.Group {
			selector := describe.LineWithin(describe.Selector(element), o.longest())
			rows = append(rows, elementRow{
				Name: phrase.Line(element.Path(), 300), Type: phrase.Line(element.Type, 40), Selector: phrase.Line(selector, max(rowList, o.longest())),
			})
		}
	}
	return rows
}

func heading(page *model.Page) string {
	return fmt.Sprintf(`Page "%s" of the %s "%s"`, phrase.Line(page.Name, 200), page.Definition.Kind(), phrase.Line(page.Definition.Name, 200))
}

func (o outliner) page(page *model.Page) pager {
	head := heading(page)
	if page.Info != nil && page.Info.Narrative != "" {
		head += ": " + phrase.Line(o.index.Prose(page.Info.Narrative), o.longest())
	}
	switch o.Format {
	case "mermaid":
		return diagramPager(outline.Mermaid(page), "stages")
	case "full":
		return linePager(head, outline.Whole(o.index, page))
	}
	lines := outline.Text(o.set.Exports, page)
	hasMore := slices.ContainsFunc(page.Stages, func(s *model.Stage) bool { return s.Type == model.Note || s.Type == model.Code })
	if hasMore || slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "…") }) {
		lines = append(lines, "For notes, code and whole expressions, add format=full or stage.")
	}
	return linePager(head, lines)
}

func linePager(head string, lines []string) pager {
	return func(offset int) any {
		return tool.Page(lines, tool.Paging{Offset: offset, Noun: "lines"}, func(lines []string, more string) string {
			return strings.TrimSpace(head + "\n" + strings.Join(lines, "\n") + "\n" + more)
		})
	}
}

func diagramPager(lines []string, noun string) pager {
	return func(offset int) any {
		return tool.Page(lines, tool.Paging{Offset: offset, Noun: noun}, func(lines []string, more string) string {
			text := outline.MermaidHeader + "\n" + strings.Join(lines, "\n")
			if more != "" {
				text += "\n%% " + more
			}
			return text
		})
	}
}
