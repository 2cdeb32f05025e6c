package review

import (
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func (r *run) checkDefinitionIDs(doc *model.Document) {
	first := map[string]*model.Definition{}
	for _, def := range doc.Definitions {
		other := first[def.ID]
		if other == nil || def.ID == "" {
			first[def.ID] = def
			continue
		}
		f := Finding{File: doc.Path, Line: def.Node.Line, Definition: def.Name,
			Message: fmt.Sprintf("its id %s is also that of the %s %q", def.ID, other.Kind(), other.Name)}
		if other.Name == def.Name {
			f.Severity, f.Message = Warning, "the release holds it twice"
		}
		r.add(duplicateID, f)
	}
}

func (c *checker) checkIDs() {
	for _, stage := range c.def.Stages {
		if other := c.def.Stage(stage.ID); other != stage {
			c.report(duplicateID, stage, "its id %s is also that of the %s stage %q", stage.ID, other.Type, other.Name)
		}
	}
	for _, page := range c.def.Pages[1:] {
		if other := c.def.Page(page.ID); other != page {
			c.add(duplicateID, c.atPage(page, fmt.Sprintf("its id %s is also that of the page %q", page.ID, other.Name)))
		}
	}
}

func (c *checker) atPage(page *model.Page, message string) Finding {
	line := c.def.Node.Line
	if len(page.Stages) > 0 {
		line = page.Stages[0].Node.Line
	}
	return Finding{File: c.file, Line: line, Definition: c.def.Name, Page: page.Name, Message: message}
}

// checkOrphans reports each page that is gone while its stages remain. A stray
// stage does no harm, but a Start shows that a whole page was lost.
func (c *checker) checkOrphans() {
	var ids []string
	orphans := map[string][]*model.Stage{}
	for _, stage := range c.def.Stages {
		if stage.Page == nil {
			id := stage.Node.ChildText("subsheetid")
			if orphans[id] == nil {
				ids = append(ids, id)
			}
			orphans[id] = append(orphans[id], stage)
			if stage.Item != nil && !stage.Item.Private {
				c.strayItems[stage.Name] = true
			}
		}
	}
	for _, id := range ids {
		stages := orphans[id]
		// The information box carries the name of its page.
		named := max(0, slices.IndexFunc(stages, isA(model.SubSheetInfo)))
		c.reportIf(slices.ContainsFunc(stages, isA(model.Start)), missingPage, stages[named],
			"the page %s does not exist, yet holds %d of the stages", id, len(stages))
	}
}

func isA(kind model.StageType) func(*model.Stage) bool {
	return func(stage *model.Stage) bool { return stage.Type == kind }
}

func (c *checker) checkPage(page *model.Page) {
	switch called := c.isAction(page) || len(c.callers[page]) > 0; {
	case page.ID != "" && c.def.Page(page.ID) != page:
		// Its twin has its stages.
	case page.Start == nil:
		f := c.atPage(page, "the page has no Start stage")
		f.Fix = "Make the page again"
		c.excuseIfDormant(&f, page)
		c.add(missingLink, f)
	case page.ID != "" && !page.CleanUp && !called && !onlyHoldsGlobals(page):
		c.add(unreachable, c.atPage(page, "no stage calls the page, and it is not a published action"))
	}
}

func onlyHoldsGlobals(page *model.Page) bool {
	return slices.ContainsFunc(page.Stages, func(s *model.Stage) bool { return s.Item != nil && !s.Item.Private }) &&
		!slices.ContainsFunc(page.Stages, func(s *model.Stage) bool { return doesWork(s) && s.Type != model.Start })
}

func (c *checker) isAction(page *model.Page) bool {
	return c.def.Object && page.Published && !page.CleanUp
}

func (c *checker) checkLinks(stage *model.Stage) {
	reached := c.reached.has(stage)
	for _, exit := range stage.Exits() {
		switch {
		case exit.Implied:
			if exit.To == nil {
				c.reportIf(reached, danglingLink, stage, "the other half of this %s is not on the page", stage.Type)
			}
		case exit.ID == "":
			// A stage that no run gets to is reported once, with its branch.
			if reached {
				c.reportIf(stage.Type.Known(), missingLink, stage, "%s has no link", exitName(stage, exit))
			}
		case exit.To == nil:
			c.reportDangling(stage, exit)
		case !exit.To.Runs():
			c.report(danglingLink, stage, "%s leads to the %s stage %q, which cannot run", exitName(stage, exit), exit.To.Type, exit.To.Name)
		}
	}
}

// checkDeadBranches reports each linked group of stages that nothing leads to, at its first stage.
func (c *checker) checkDeadBranches(page *model.Page) {
	dead := slices.DeleteFunc(slices.Clone(page.Stages), func(s *model.Stage) bool { return c.reached.has(s) || !s.Runs() })
	if page.Start == nil || len(dead) == 0 {
		return
	}
	neighbours, entered := map[*model.Stage][]*model.Stage{}, map[*model.Stage]bool{}
	for _, stage := range dead {
		for _, next := range successors(stage) {
			if next != nil && !c.reached.has(next) {
				neighbours[stage] = append(neighbours[stage], next)
				neighbours[next] = append(neighbours[next], stage)
				entered[next] = true
			}
		}
	}
	// The stages that nothing links to come first, so that a branch is walked from its head.
	heads := slices.DeleteFunc(slices.Clone(dead), func(s *model.Stage) bool { return entered[s] })
	done := map[*model.Stage]bool{}
	for _, head := range append(heads, dead...) {
		if done[head] {
			continue
		}
		var working []*model.Stage
		c.walk([]*model.Stage{head}, func(stage *model.Stage) []*model.Stage {
			done[stage] = true
			if doesWork(stage) {
				working = append(working, stage)
			}
			return neighbours[stage]
		})
		switch {
		case len(working) == 1:
			c.report(unreachable, working[0], "no path from Start or a Recover leads to this %s stage", working[0].Type)
		case len(working) > 1:
			c.report(unreachable, working[0], "no path from Start or a Recover leads to this branch of %d stages", len(working))
		}
	}
}

func (c *checker) reportDangling(stage *model.Stage, exit model.Exit) {
	where := fmt.Sprintf("the stage %s, which does not exist", exit.ID)
	if other := c.def.Stage(exit.ID); other != nil {
		where = fmt.Sprintf("%q, which is on another page", other.Name)
	}
	// A free-standing note may keep a link from the page that it was copied from.
	c.reportIf(c.reached.has(stage) || stage.Type != model.Note, danglingLink, stage, "%s leads to %s", exitName(stage, exit), where)
}

func exitName(stage *model.Stage, exit model.Exit) string {
	switch {
	case stage.Type == model.WaitEnd:
		return "the timeout"
	case stage.Type == model.ChoiceEnd:
		return `the "otherwise" branch`
	case exit.Label != "":
		return fmt.Sprintf("the %q branch", exit.Label)
	}
	return "the exit"
}

// doesWork leaves out the stages that only route or annotate the flow, and the second halves of pairs.
func doesWork(stage *model.Stage) bool {
	switch stage.Type {
	case model.Note, model.Anchor, model.ChoiceEnd, model.WaitEnd, model.LoopEnd, model.End:
		return false
	}
	return stage.Runs()
}
