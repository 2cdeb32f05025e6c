package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/search"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

type findArgs struct {
	Path   string `json:"path" path:"true"`
	Query  string `json:"query" max:"2000" jsonschema:"A name, Object::Action, or text"`
	Kind   string `json:"kind,omitempty" enum:"action,credential,queue,variable,data,element,exception,text"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

type findReply struct {
	Total     int                   `json:"total"`
	Processes []string              `json:"processes,omitempty"`
	Hits      columnar.Rows[hitRow] `json:"hits,omitempty"`
	Elsewhere []string              `json:"elsewhere,omitempty"`
	// Computed are the stages whose queue or credential is known only during a run.
	Computed   []string `json:"nameComputedAt,omitempty"`
	Searched   string   `json:"searched,omitempty"`
	Similar    []string `json:"similar,omitempty"`
	Unreadable []string `json:"unreadable,omitempty"`
	More       string   `json:"more,omitempty"`
}

type hitRow struct {
	Definition string `json:"definition"`
	Page       string `json:"page"`
	Stage      string `json:"stage"`
	// ID is given when the page has another stage of that name.
	ID    string `json:"id,omitempty"`
	Match string `json:"match"`
	File  string `json:"file,omitempty"`
}

type findKey struct{ kind, query string }

func (s *Server) find(ctx context.Context, in findArgs) (findReply, error) {
	set, err := s.readExports(ctx, "path", in.Path)
	if err != nil {
		return findReply{}, err
	}
	kind := cmp.Or(search.Kind(in.Kind), search.Text)
	reply, err := loader.Remember(set, findKey{kind: in.Kind, query: in.Query}, func() (findReply, error) {
		result, err := search.Find(ctx, set.Index(), kind, in.Query)
		return wholeFind(in.Path, set, kind, result), err
	})
	if err != nil {
		return findReply{}, err
	}
	return tool.Page(reply.Hits, tool.Paging{Offset: in.Offset, Noun: "stages"}, func(hits []hitRow, more string) findReply {
		reply.Hits, reply.More = hits, more
		return reply
	}), nil
}

func wholeFind(path string, set *loader.Set, kind search.Kind, result search.Result) findReply {
	reply := findReply{
		Total: len(result.Hits), Processes: model.ShortList(result.Processes, processList), Hits: hitRows(path, set, result.Hits),
		Elsewhere: model.ShortList(result.Elsewhere, replyList), Similar: model.ShortList(result.Similar, rowList), Unreadable: unreadableFiles(path, set),
	}
	var computed []string
	for _, stage := range result.Computed {
		computed = append(computed, stage.Place())
	}
	reply.Computed = model.ShortList(computed, replyList)
	if reply.Total == 0 {
		reply.Searched = fmt.Sprintf("%s in %s, as kind=%s", phrase.Plural(result.Searched, "stage"), phrase.Plural(len(set.Documents), "file"), kind)
		if kind == search.Text {
			reply.Searched += "; secrets are not searched"
		} else {
			reply.Searched += "; a name must fit whole, and * stands for any text"
		}
	}
	return reply
}

func hitRows(path string, set *loader.Set, hits []search.Hit) []hitRow {
	rows := make([]hitRow, len(hits))
	var page *model.Page
	var namesakes map[string]int
	var file string
	for i, hit := range hits {
		if hit.Stage.Page != page {
			page, namesakes = hit.Stage.Page, map[string]int{}
			file = shortPath(path, set.Document(page.Definition).Path)
			for _, stage := range page.Stages {
				namesakes[strings.TrimSpace(stage.Name)]++
			}
		}
		rows[i] = hitRow{
			Definition: phrase.Line(page.Definition.Name, 200), Page: phrase.Line(page.Name, 200), Stage: phrase.Line(hit.Stage.Name, 200),
			Match: phrase.Line(hit.Match, 300), File: file,
		}
		if namesakes[strings.TrimSpace(hit.Stage.Name)] > 1 || rows[i].Stage != hit.Stage.Name {
			rows[i].ID = phrase.Line(hit.Stage.ID, 80)
		}
	}
	return rows
}
