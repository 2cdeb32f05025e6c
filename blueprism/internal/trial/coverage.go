package trial

import (
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Coverage is the stages that some rehearsals ran. Its zero value is ready to use.
type Coverage struct {
	visited map[*model.Stage]bool
	entered map[*model.Definition]bool
}

// PageCoverage is the coverage of one page. Anchors and notes do not count.
type PageCoverage struct {
	Page   *model.Page
	Stages int
	Missed []*model.Stage
}

// Add counts the stages of one more rehearsal.
func (c *Coverage) Add(visited []*model.Stage) {
	if c.visited == nil {
		c.visited = map[*model.Stage]bool{}
		c.entered = map[*model.Definition]bool{}
	}
	for _, stage := range visited {
		c.visited[stage] = true
		c.entered[stage.Page.Definition] = true
	}
}

// Pages lists every page of each definition that was entered.
func (c *Coverage) Pages() (pages []PageCoverage) {
	definitions := slices.SortedFunc(maps.Keys(c.entered), func(a, b *model.Definition) int { return strings.Compare(a.Name, b.Name) })
	for _, definition := range definitions {
		for _, page := range definition.Pages {
			covered := PageCoverage{Page: page}
			for _, stage := range page.Stages {
				if !stage.Runs() || stage.Type == model.Anchor || stage.Type == model.Note {
					continue
				}
				covered.Stages++
				if !c.visited[stage] {
					covered.Missed = append(covered.Missed, stage)
				}
			}
			pages = append(pages, covered)
		}
	}
	return pages
}

// Count returns how many stages of those pages ran, and how many there are.
func (c *Coverage) Count() (ran, total int) {
	for _, page := range c.Pages() {
		total += page.Stages
		ran += page.Stages - len(page.Missed)
	}
	return ran, total
}
