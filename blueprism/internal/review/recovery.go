package review

import (
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// retryHorizon bounds the stages that are followed in search of one retry loop,
// so that a page with many of them stays linear.
const retryHorizon = 100

func (c *checker) checkRecovery() {
	c.recovering = newStageSet(c.def)
	recovering := c.recovering
	var recovers []*model.Stage
	for _, page := range c.def.Pages {
		for _, stage := range c.flows[page] {
			if stage.Type == model.Recover {
				recovers = append(recovers, stage)
			}
		}
	}
	// A page that is called during recovery runs in recovery.
	c.walk(recovers, func(stage *model.Stage) []*model.Stage {
		recovering.add(stage)
		if stage.Type == model.Resume {
			return nil
		}
		if callee := stage.CalledPage(); callee != nil {
			return append(successors(stage), callee.Start)
		}
		return successors(stage)
	})
	judged, catches, normal := newStageSet(c.def), newStageSet(c.def), newStageSet(c.def)
	for _, page := range c.def.Pages {
		c.checkNormalFlow(page, recovering, judged)
		c.checkRecovers(page, catches, normal)
	}
}

// checkNormalFlow follows the paths on which no exception is in recovery.
func (c *checker) checkNormalFlow(page *model.Page, recovering, judged stageSet) {
	var roots, forks []*model.Stage
	if !recovering.has(page.Start) {
		roots = append(roots, page.Start)
	}
	for _, stage := range c.flows[page] {
		if stage.Type == model.Resume {
			roots = append(roots, successors(stage)...)
		}
	}
	certain, rejoined := true, recovering.has(page.Start)
	judge := func(stage *model.Stage) []*model.Stage {
		if judged.has(stage) {
			return nil
		}
		judged.add(stage)
		switch {
		case stage.Type == model.Recover:
			return nil
		case stage.Type == model.Resume:
			c.reportIf(certain, outsideRecovery, stage, "a path reaches this Resume with no exception to resume from")
			return nil
		case stage.Type == model.Exception && stage.Throw.Rethrow:
			c.reportIf(certain, outsideRecovery, stage, "a path reaches this re-throw with no exception in recovery%s", caughtAgain(stage))
		case !recovering.has(stage):
		case certain && (stage.Type == model.Decision || stage.Type == model.ChoiceStart):
			forks = append(forks, successors(stage)...)
			return nil
		case !rejoined && stage.Page == page && mayThrow(stage) && stage.Type != model.Exception:
			rejoined = true
			c.report(missingResume, stage, "both the normal flow and a Recover lead here, so a later exception would not be caught on this page")
		}
		// A page that recovery calls is judged only when the normal flow calls it too.
		if callee := stage.CalledPage(); callee != nil && recovering.has(callee.Start) {
			return append(successors(stage), callee.Start)
		}
		return successors(stage)
	}
	c.walk(roots, judge)
	// A test that both flows pass through may tell them apart again, by a flag.
	certain = false
	c.walk(forks, judge)
}

func caughtAgain(stage *model.Stage) string {
	if handler := stage.Page.Handler(stage); handler != nil {
		return ", and its failure goes to the Recover " + quoted(handler.Name)
	}
	return ""
}

func quoted(name string) string { return `"` + name + `"` }

// mayThrow reports whether a stage does something that fails in practice.
func mayThrow(stage *model.Stage) bool {
	switch stage.Type {
	case model.Action, model.SubSheet, model.Process, model.Code, model.Navigate, model.Read, model.Write, model.Exception:
		return true
	}
	return !stage.Type.Known()
}

// checkRecovers uses the geometry of blocks to see what each Recover catches. It adds the
// Recovers that have work to catches, and the stages that Start leads to to normal.
func (c *checker) checkRecovers(page *model.Page, catches, normal stageSet) {
	if !slices.ContainsFunc(page.Stages, isA(model.Recover)) {
		c.checkLostRecover(page)
		return
	}
	for _, stage := range c.flows[page] {
		// In the vendor's templates, a note in the flow stands for work to come.
		if stage.Type == model.Note || doesWork(stage) && stage.Type != model.Start && stage.Type != model.Recover && stage.Type != model.Resume {
			catches.add(page.Handler(stage))
		}
	}
	c.walk([]*model.Stage{page.Start}, func(stage *model.Stage) []*model.Stage {
		normal.add(stage)
		return successors(stage)
	})
	for _, stage := range page.Stages {
		if stage.Type != model.Recover {
			continue
		}
		scope := "the part of the page outside blocks"
		if stage.Block != nil {
			scope = "the block " + quoted(stage.Block.Name)
		}
		switch first := page.Handler(stage); {
		case first != stage:
			c.report(idleRecover, stage, "%s already has the Recover %q", scope, first.Name)
		case !catches.has(stage):
			c.report(idleRecover, stage, "nothing in %s can raise an exception", scope)
		case stage.Attempts == 0:
			c.checkRetry(stage, normal)
		}
	}
}

// checkLostRecover reports what is left of a recovery on a page that has no Recover.
// Nothing leads there, so it cannot fail, but the page's exceptions are no longer caught.
func (c *checker) checkLostRecover(page *model.Page) {
	for _, stage := range page.Stages {
		if !c.reached.has(stage) && (stage.Type == model.Resume || stage.Type == model.Exception && stage.Throw.Rethrow) {
			c.reportIf(false, outsideRecovery, stage, "the page has no Recover that could lead here")
		}
	}
}

// checkRetry looks for a way from a Recover back to the work that it protects, past no limit.
func (c *checker) checkRetry(handler *model.Stage, normal stageSet) {
	var resumed []*model.Stage
	c.followUnbounded(successors(handler), func(stage *model.Stage) bool {
		if stage.Type == model.Resume {
			resumed = append(resumed, successors(stage)...)
		}
		return stage.Type != model.Resume
	})
	var again *model.Stage
	c.followUnbounded(resumed, func(stage *model.Stage) bool {
		if again == nil && normal.has(stage) && mayThrow(stage) && stage.Page.Handler(stage) == handler {
			again = stage
		}
		return again == nil
	})
	if again != nil {
		c.report(unboundedRetry, handler, "a failure of %q is recovered and run again, with no limit", again.Name)
	}
}

// followUnbounded visits the stages that follow before anything could end a
// loop. Visit says whether to go on past its stage.
func (c *checker) followUnbounded(from []*model.Stage, visit func(*model.Stage) bool) {
	budget := retryHorizon
	c.walk(from, func(stage *model.Stage) []*model.Stage {
		if budget--; budget < 0 || c.bounds(stage) || !visit(stage) {
			return nil
		}
		return successors(stage)
	})
}

// bounds reports whether a stage can end a loop: it moves to other work, or tests something that changes.
func (c *checker) bounds(stage *model.Stage) bool {
	switch stage.Type {
	case model.LoopEnd:
		return true
	case model.Decision, model.ChoiceStart:
		return slices.ContainsFunc(stage.Expressions(), func(source string) bool { return c.changes(stage.Page, source) })
	}
	return takesItem(stage)
}

func (c *checker) changes(page *model.Page, source string) bool {
	e := c.parse(source)
	if e.err != nil {
		return true
	}
	for name := range e.Items() {
		if item, _ := page.Resolve(name); item == nil || c.written.has(item) {
			return true
		}
	}
	for function := range e.Functions() {
		if slices.Contains([]string{"Now", "Today", "LocalTime", "UTCTime", "IsStopRequested"}, function) {
			return true
		}
	}
	return false
}
