package review

import (
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// stageSet is a set of one definition's stages. It never holds nil.
type stageSet []bool

func newStageSet(def *model.Definition) stageSet { return make(stageSet, len(def.Stages)) }

func (s stageSet) has(stage *model.Stage) bool { return stage != nil && s[stage.Index] }

func (s stageSet) add(stage *model.Stage) {
	if stage != nil {
		s[stage.Index] = true
	}
}

// pagesThat returns the pages that have a stage which passes the test, and those
// that call such a page, however indirectly.
func (c *checker) pagesThat(test func(*model.Stage) bool) map[*model.Page]bool {
	found := map[*model.Page]bool{}
	var pending []*model.Page
	for _, page := range c.def.Pages {
		if slices.ContainsFunc(c.flows[page], test) {
			found[page] = true
			pending = append(pending, page)
		}
	}
	for i := 0; i < len(pending); i++ {
		for _, caller := range c.callers[pending[i]] {
			if !found[caller.Page] {
				found[caller.Page] = true
				pending = append(pending, caller.Page)
			}
		}
	}
	return found
}

// walk visits each stage once, nearest first, starting with from. Visit returns
// the stages to go on to, where nil stands for a missing link. It may start
// another walk only on another page.
func (c *checker) walk(from []*model.Stage, visit func(*model.Stage) []*model.Stage) {
	c.walks++
	this := c.walks
	for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
		if stage := pending[0]; stage != nil && c.visits[stage.Index] != this {
			c.visits[stage.Index] = this
			pending = append(pending, visit(stage)...)
		}
	}
}

func successors(stage *model.Stage) []*model.Stage {
	exits := stage.Exits()
	next := make([]*model.Stage, len(exits))
	for i, exit := range exits {
		next[i] = exit.To
	}
	return next
}
