package manual

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/draw"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/shared/phrase"
)

type findingRow struct {
	review.Finding
	Where link
}

// findings are a review's, by where they lie.
type findings struct {
	All          []findingRow
	LeftOut      []string
	ofDefinition map[*model.Definition][]findingRow
	ofPage       map[*model.Page][]findingRow
}

func (b *builder) sortFindings() *findings {
	// A finding has its names clipped.
	const clipped = 200
	type key struct{ file, name string }
	definitions := map[key]*model.Definition{}
	for _, def := range b.Index.Exports.Definitions {
		definitions[key{file: b.Index.Exports.Document(def).Path, name: phrase.Line(def.Name, clipped)}] = def
	}
	sorted := &findings{LeftOut: b.Report.LeftOut, ofDefinition: map[*model.Definition][]findingRow{}, ofPage: map[*model.Page][]findingRow{}}
	for _, f := range b.Report.Findings {
		f.Message = b.hide(f.Message)
		row := findingRow{Finding: f, Where: link{Text: cmp.Or(f.Place(), filepath.Base(f.File))}}
		if def := definitions[key{file: f.File, name: f.Definition}]; def != nil {
			row.Where.File = b.definitionFiles[def]
			page := def.PageNamed(f.Page)
			if stage := def.Stage(f.StageID); f.StageID != "" && stage != nil && stage.Page != nil {
				page, row.Where.File = stage.Page, b.stageFile(stage)
			} else if page != nil {
				row.Where.File = b.pageFiles[page]
			}
			sorted.ofPage[page] = append(sorted.ofPage[page], row)
			sorted.ofDefinition[def] = append(sorted.ofDefinition[def], row)
		}
		sorted.All = append(sorted.All, row)
	}
	return sorted
}

type changeRow struct {
	diff.Change
	Where link
}

// changes are a diff's, by where they lie in the later version.
type changes struct {
	All       []changeRow
	Processes []string

	ofDefinition    map[*model.Definition][]changeRow
	ofPage          map[*model.Page][]changeRow
	definitionMarks map[*model.Definition]draw.Mark
	pageMarks       map[*model.Page]draw.Mark
	elementMarks    map[*model.Element]draw.Mark
	// stageMarks has stages of both versions: those that were removed are the earlier's.
	stageMarks map[*model.Stage]draw.Mark
	// earlier holds the earlier version of each page that has lost stages.
	earlier map[*model.Page]*model.Page
}

func (b *builder) sortChanges(all []diff.Change) *changes {
	c := &changes{
		ofDefinition: map[*model.Definition][]changeRow{}, ofPage: map[*model.Page][]changeRow{},
		definitionMarks: map[*model.Definition]draw.Mark{}, pageMarks: map[*model.Page]draw.Mark{}, elementMarks: map[*model.Element]draw.Mark{},
		stageMarks: map[*model.Stage]draw.Mark{}, earlier: map[*model.Page]*model.Page{},
	}
	if b.Before != nil {
		c.Processes = diff.ImpactOf(all, b.Before, b.Index).Processes
	}
	for _, change := range all {
		change.Before, change.After = b.hide(change.Before), b.hide(change.After)
		names := slices.DeleteFunc([]string{change.Definition, change.Page, change.Stage, change.Element}, func(name string) bool { return name == "" })
		row := changeRow{Change: change, Where: link{Text: cmp.Or(strings.Join(names, " / "), "The release")}}
		is := change.Is
		row.Where.File = cmp.Or(b.pageFiles[is.Page], b.definitionFiles[is.Definition])
		if is.Stage != nil {
			row.Where.File = b.stageFile(is.Stage)
		}
		c.All = append(c.All, row)
		c.ofDefinition[is.Definition] = append(c.ofDefinition[is.Definition], row)
		c.ofPage[is.Page] = append(c.ofPage[is.Page], row)
		c.mark(change)
		// A stage that uses a changed selector behaves differently, although its own XML is the same.
		if is.Element != nil && change.Kind != diff.Renamed {
			for _, stage := range b.Index.ElementUses(is.Element) {
				c.stageMarks[stage] = cmp.Or(c.stageMarks[stage], draw.Changed)
				c.pageMarks[stage.Page] = cmp.Or(c.pageMarks[stage.Page], draw.Changed)
			}
			for _, page := range uniquePages(b.Index.ElementUses(is.Element)) {
				c.ofPage[page] = append(c.ofPage[page], row)
			}
		}
	}
	return c
}

func uniquePages(stages []*model.Stage) []*model.Page {
	var pages []*model.Page
	for _, stage := range stages {
		if !slices.Contains(pages, stage.Page) {
			pages = append(pages, stage.Page)
		}
	}
	return pages
}

// mark notes a change on each thing that holds it. A thing is added if only the later version has it.
func (c *changes) mark(change diff.Change) {
	was, is := change.Was, change.Is
	markOf := func(existed bool) draw.Mark {
		if existed {
			return draw.Changed
		}
		return draw.Added
	}
	if is.Definition != nil {
		c.definitionMarks[is.Definition] = markOf(was.Definition != nil)
	}
	if is.Page != nil {
		c.pageMarks[is.Page] = markOf(was.Page != nil)
	}
	if is.Element != nil {
		c.elementMarks[is.Element] = markOf(was.Element != nil)
	}
	switch {
	case is.Stage != nil:
		c.stageMarks[is.Stage] = markOf(was.Stage != nil)
	case was.Stage != nil:
		c.stageMarks[was.Stage], c.earlier[is.Page] = draw.Removed, was.Page
	}
}

// ofStage returns a stage's mark. All the stages of a new page or definition are new.
func (c *changes) ofStage(stage *model.Stage) draw.Mark {
	if c.pageMark(stage.Page) == draw.Added && stage.Type != model.Block {
		return draw.Added
	}
	return c.stageMarks[stage]
}

func (c *changes) pageMark(page *model.Page) draw.Mark {
	if c.definitionMarks[page.Definition] == draw.Added {
		return draw.Added
	}
	return c.pageMarks[page]
}
