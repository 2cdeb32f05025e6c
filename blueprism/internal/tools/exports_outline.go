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

func (s *Server) outlineExports(_ context.Context, in outlineArgs) (any, error) {
	exports, err := readExports("path", in.Path)
	if err != nil {
		return nil, err
	}
	o := outliner{in, exports, outline.NewFinder(exports)}
	if in.Definition == "" && in.Page == "" {
		return o.overview()
	}
	def, err := o.findDefinition()
	if err != nil {
		return nil, err
	}
	if in.Page == "" {
		return o.definition(def)
	}
	page := def.PageNamed(o.Page)
	if page == nil {
		var names []string
		for _, page := range def.Pages {
			names = append(names, page.Name)
		}
		return nil, fmt.Errorf("page: %q has no page %q; choose from %q", phrase.Line(def.Name, 120), phrase.Line(in.Page, 120), shortList(names, 4000))
	}
	return o.page(page)
}

type outliner struct {
	outlineArgs
	exports *model.Exports
	finder  *outline.Finder
}

// findDefinition goes by name or id, or else takes the only definition that has the page.
func (o outliner) findDefinition() (*model.Definition, error) {
	keep := func(test func(*model.Definition) bool) []*model.Definition {
		return slices.DeleteFunc(slices.Clone(o.exports.Definitions), func(def *model.Definition) bool { return !test(def) })
	}
	found := o.exports.Definitions
	if o.Definition != "" {
		found = keep(func(def *model.Definition) bool {
			return model.SameName(def.Name, o.Definition) || strings.EqualFold(def.ID, o.Definition)
		})
	} else if len(found) > 1 {
		found = keep(func(def *model.Definition) bool { return def.PageNamed(o.Page) != nil })
	}
	if len(found) == 1 {
		return found[0], nil
	}
	problem := "name one of"
	switch {
	case len(found) == 0 && o.Definition == "":
		problem, found = fmt.Sprintf("none has a page %q; outline one of", phrase.Line(o.Page, 120)), o.exports.Definitions
	case len(found) == 0:
		problem, found = fmt.Sprintf("there is no %q; choose from", phrase.Line(o.Definition, 120)), o.exports.Definitions
	case o.Definition != "":
		var twins []string
		for _, def := range found {
			twins = append(twins, strings.TrimSpace(def.ID+" "+shortPath(o.Path, o.exports.Document(def).Path)))
		}
		return nil, fmt.Errorf("definition: several have that name; give one's id, or its file as the path: %q", shortList(twins, 4000))
	}
	var names []string
	for _, def := range found {
		names = append(names, def.Name)
	}
	return nil, fmt.Errorf("definition: %s %q", problem, shortList(names, 4000))
}

// resources is what the environment must provide.
type resources struct {
	Queues      []string `json:"queues,omitempty"`
	Credentials []string `json:"credentials,omitempty"`
	Variables   []string `json:"variables,omitempty"`
}

func resourcesOf(uses outline.Uses) resources {
	return resources{shortList(uses.Queues, replyList), shortList(uses.Credentials, replyList), shortList(uses.Variables, replyList)}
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
		calls := o.finder.Uses(def.Pages...).Callees
		graph.Add(def.Name, calls)
		rows[i] = definitionRow{
			phrase.Line(def.Name, 300), def.Kind(), shortPath(o.Path, o.exports.Document(def).Path), phrase.Line(def.BPVersion, 20),
			len(def.Pages), len(def.Stages), shortList(calls, rowList), phrase.Line(def.ParentObject, 300),
		}
	}
	if o.Format == "mermaid" {
		return o.diagram(graph.Lines, "calls")
	}
	reply := overviewReply{Totals: outline.Count(o.exports.Definitions...), resources: resourcesOf(o.finder.Everything())}
	for _, doc := range o.exports.Documents {
		if doc.Release == nil {
			continue
		}
		if len(o.exports.Documents) == 1 {
			reply.Release = phrase.Line(doc.Release.Name, 200)
		}
		for _, entry := range doc.Release.Others {
			reply.Others = append(reply.Others, entry.Name+" "+entry.Attr("name"))
		}
	}
	for _, file := range o.exports.Unreadable {
		reply.Unreadable = append(reply.Unreadable, shortPath(o.Path, file.Path))
	}
	reply.Others, reply.Unreadable = shortList(reply.Others, replyList), shortList(reply.Unreadable, replyList)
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
		uses := o.finder.Uses(page)
		calls := slices.Concat(uses.Pages, uses.Actions)
		graph.Add(page.Name, calls)
		row := pageRow{
			Name: phrase.Line(page.Name, 300), Published: def.Object && page.Published && !page.CleanUp, Stages: len(page.Stages),
			Outputs: shortList(outline.Signature(page.Outputs()), rowList), Calls: shortList(calls, rowList),
		}
		if page.Start != nil {
			row.Inputs = shortList(outline.Signature(page.Start.Inputs), rowList)
		}
		pages = append(pages, row)
	}
	if o.Format == "mermaid" {
		return o.diagram(graph.Lines, "calls")
	}
	reply := definitionReply{
		Name: phrase.Line(def.Name, 300), Totals: outline.Count(def), Description: prose(def.Narrative),
		CalledBy: shortList(o.finder.Callers(def), replyList), resources: resourcesOf(o.finder.Uses(def.Pages...)),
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
				phrase.Line(describe.ElementPath(element), 300), phrase.Line(element.Type, 40),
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
