package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/outline"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

// The bytes that one list of names may take, in a reply and in a row of it.
const (
	replyList = 1500
	rowList   = 1000
)

type outlineArgs struct {
	Path       string `json:"path" jsonschema:"Export file or folder"`
	Definition string `json:"definition,omitempty" jsonschema:"Process or object name"`
	Page       string `json:"page,omitempty"`
	Format     string `json:"format,omitempty" enum:"text,mermaid"`
	Offset     int    `json:"offset,omitempty" min:"0"`
}

func (s *Server) outlineExports(ctx context.Context, in outlineArgs) (any, error) {
	set, err := s.readExports(ctx, "path", in.Path)
	if err != nil {
		return nil, err
	}
	o := outliner{outlineArgs: in, exports: set.Exports, index: set.Index()}
	if in.Definition == "" && in.Page == "" {
		return o.overview()
	}
	page, err := set.FindPage(in.Definition, in.Page)
	if err != nil {
		return nil, err
	}
	if in.Page == "" {
		return o.definition(page.Definition)
	}
	return o.page(page)
}

type outliner struct {
	outlineArgs
	exports *model.Exports
	index   *xref.Index
}

// resources is what the environment must provide.
type resources struct {
	Queues      []string `json:"queues,omitempty"`
	Credentials []string `json:"credentials,omitempty"`
	Variables   []string `json:"variables,omitempty"`
}

func resourcesOf(uses outline.Uses) resources {
	return resources{model.ShortList(uses.Queues, replyList), model.ShortList(uses.Credentials, replyList), model.ShortList(uses.Variables, replyList)}
}

type overviewReply struct {
	outline.Totals
	Release     string                       `json:"release,omitempty"`
	Definitions columnar.Rows[definitionRow] `json:"definitions,omitempty"`
	resources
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

func (o outliner) overview() (any, error) {
	var graph outline.Graph
	rows := make([]definitionRow, len(o.exports.Definitions))
	for i, def := range o.exports.Definitions {
		calls := outline.UsesOf(o.index, def.Pages...).Callees
		graph.Add(def.Name, calls)
		rows[i] = definitionRow{
			phrase.Line(def.Name, 300), def.Kind(), shortPath(o.Path, o.exports.Document(def).Path), phrase.Line(def.BPVersion, 20),
			len(def.Pages), len(def.Stages), model.ShortList(calls, rowList), phrase.Line(def.ParentObject, 300),
		}
	}
	if o.Format == "mermaid" {
		return o.diagram(graph.Lines, "calls")
	}
	reply := overviewReply{Totals: outline.Count(o.exports.Definitions...), resources: resourcesOf(outline.Everything(o.index))}
	for _, doc := range o.exports.Documents {
		if doc.Release == nil {
			continue
		}
		if len(o.exports.Documents) == 1 {
			reply.Release = phrase.Line(doc.Release.Name, 200)
		}
		for _, api := range doc.Release.WebAPIs {
			reply.Others = append(reply.Others, "webapiservice "+api.Name)
		}
		for _, entry := range doc.Release.Others {
			reply.Others = append(reply.Others, entry.Name+" "+entry.Attr("name"))
		}
	}
	for _, file := range o.exports.Unreadable {
		reply.Unreadable = append(reply.Unreadable, shortPath(o.Path, file.Path))
	}
	reply.Others, reply.Unreadable = model.ShortList(reply.Others, replyList), model.ShortList(reply.Unreadable, replyList)
	return tool.Page(rows, tool.Paging{Offset: o.Offset, Noun: "definitions"}, func(rows []definitionRow, more string) overviewReply {
		reply.Definitions, reply.More = rows, more
		return reply
	}), nil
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

func (o outliner) definition(def *model.Definition) (any, error) {
	var graph outline.Graph
	var pages []pageRow
	for _, page := range def.Pages {
		uses := outline.UsesOf(o.index, page)
		calls := slices.Concat(uses.Pages, uses.Actions)
		graph.Add(page.Name, calls)
		row := pageRow{
			Name: phrase.Line(page.Name, 300), Published: def.Object && page.Published && !page.CleanUp, Stages: len(page.Stages),
			Outputs: model.ShortList(outline.Signature(page.Outputs()), rowList), Calls: model.ShortList(calls, rowList),
		}
		if page.Start != nil {
			row.Inputs = model.ShortList(outline.Signature(page.Start.Inputs), rowList)
		}
		pages = append(pages, row)
	}
	if o.Format == "mermaid" {
		return o.diagram(graph.Lines, "calls")
	}
	reply := definitionReply{
		Name: phrase.Line(def.Name, 300), Totals: outline.Count(def), Description: prose(def.Narrative),
		CalledBy: model.ShortList(outline.Callers(o.index, def), replyList), resources: resourcesOf(outline.UsesOf(o.index, def.Pages...)),
		Application: phrase.Line(describe.Line(describe.Application(def.Application)), rowList), ModelFrom: phrase.Line(def.ParentObject, 300),
	}
	elements := elementRows(def.Application)
	// One offset runs through the pages and then the elements.
	return tool.Page(make([]struct{}, len(pages)+len(elements)), tool.Paging{Offset: o.Offset, Noun: "pages and elements"}, func(rows []struct{}, more string) definitionReply {
		from, to := o.Offset, o.Offset+len(rows)
		reply.PageList = pages[min(from, len(pages)):min(to, len(pages))]
		reply.Elements, reply.More = elements[max(from-len(pages), 0):max(to-len(pages), 0)], more
		return reply
	}), nil
}

func elementRows(app *model.Application) (rows []elementRow) {
	if app == nil {
		return nil
	}
	for _, element := range app.Elements[1:] {
		if !element.Group {
			rows = append(rows, elementRow{
				phrase.Line(element.Path(), 300), phrase.Line(element.Type, 40),
				phrase.Line(describe.Line(describe.Selector(element)), rowList),
			})
		}
	}
	return rows
}

func prose(text string) string { return phrase.Line(secret.Scrub(text), 400) }

func (o outliner) page(page *model.Page) (string, error) {
	if o.Format == "mermaid" {
		return o.diagram(outline.Mermaid(page), "stages")
	}
	head := fmt.Sprintf(`Page "%s" of the %s "%s"`, phrase.Line(page.Name, 200), page.Definition.Kind(), phrase.Line(page.Definition.Name, 200))
	if page.Info != nil && page.Info.Narrative != "" {
		head += ": " + prose(page.Info.Narrative)
	}
	return tool.Page(outline.Text(o.exports, page), tool.Paging{Offset: o.Offset, Noun: "lines"}, func(lines []string, more string) string {
		return strings.TrimSpace(head + "\n" + strings.Join(lines, "\n") + "\n" + more)
	}), nil
}

func (o outliner) diagram(lines []string, noun string) (string, error) {
	return tool.Page(lines, tool.Paging{Offset: o.Offset, Noun: noun}, func(lines []string, more string) string {
		text := outline.MermaidHeader + "\n" + strings.Join(lines, "\n")
		if more != "" {
			text += "\n%% " + more
		}
		return text
	}), nil
}
