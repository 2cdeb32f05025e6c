package review

import (
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// retryHorizon bounds the stages that are followed in search of one retry loop,
// so that a page with many of them stays linear.
const retryHorizon = 100

func (c *checker) checkRecovery() {
	recovering := map[*model.Stage]bool{}
	var recovers []*model.Stage
	for _, page := range c.def.Pages {
		for _, stage := range c.flows[page] {
			if stage.Type == model.Recover {
				recovers = append(recovers, stage)
			}
		}
	}
	// A page that is called during recovery runs in recovery.
	walk(recovers, func(stage *model.Stage) []*model.Stage {
		recovering[stage] = true
		if stage.Type == model.Resume {
			return nil
		}
		if callee := stage.CalledPage(); callee != nil {
			return append(successors(stage), callee.Start)
		}
		return successors(stage)
	})
	for _, page := range c.def.Pages {
		c.checkNormalFlow(page, recovering)
		c.checkRecovers(page)
	}
}

// checkNormalFlow follows the paths on which no exception is in recovery.
func (c *checker) checkNormalFlow(page *model.Page, recovering map[*model.Stage]bool) {
	var roots []*model.Stage
	if !recovering[page.Start] {
		roots = append(roots, page.Start)
	}
	for _, stage := range c.flows[page] {
		if stage.Type == model.Resume {
			roots = append(roots, successors(stage)...)
		}
	}
	// With no caller in sight, a page may be meant for use during recovery.
	certain := page.ID == "" || page.Published || len(c.callers[page]) > 0
	rejoined := recovering[page.Start]
	walk(roots, func(stage *model.Stage) []*model.Stage {
		switch {
		case stage.Type == model.Recover:
			return nil
		case stage.Type == model.Resume:
			c.reportIf(certain, outsideRecovery, stage, "a path reaches this Resume with no exception to resume from")
			return nil
		case stage.Type == model.Exception && stage.Throw.Rethrow:
			c.reportIf(certain, outsideRecovery, stage, "a path reaches this re-throw with no exception in recovery%s", caughtAgain(stage))
		case recovering[stage] && !rejoined && mayThrow(stage) && stage.Type != model.Exception:
			rejoined = true
			c.report(missingResume, stage, "both the normal flow and a Recover lead here, so a later exception would not be caught on this page")
		}
		return successors(stage)
	})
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

// checkRecovers uses the geometry of blocks to see what each Recover catches.
func (c *checker) checkRecovers(page *model.Page) {
	if !slices.ContainsFunc(page.Stages, isA(model.Recover)) {
		return
	}
	catches, normal := map[*model.Stage]bool{}, map[*model.Stage]bool{}
	for _, stage := range c.flows[page] {
		// In the vendor's templates, a note in the flow stands for work to come.
		if stage.Type == model.Note || doesWork(stage) && stage.Type != model.Start && stage.Type != model.Recover && stage.Type != model.Resume {
			catches[page.Handler(stage)] = true
		}
	}
	walk([]*model.Stage{page.Start}, func(stage *model.Stage) []*model.Stage {
		normal[stage] = true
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
		case !catches[stage]:
			c.report(idleRecover, stage, "nothing in %s can raise an exception", scope)
		case stage.Attempts == 0:
			c.checkRetry(stage, normal)
		}
	}
}

// checkRetry looks for a way from a Recover back to the work that it protects, past no limit.
func (c *checker) checkRetry(handler *model.Stage, normal map[*model.Stage]bool) {
	var resumed []*model.Stage
	c.followUnbounded(successors(handler), func(stage *model.Stage) bool {
		if stage.Type == model.Resume {
			resumed = append(resumed, successors(stage)...)
		}
		return stage.Type != model.Resume
	})
	var again *model.Stage
	c.followUnbounded(resumed, func(stage *model.Stage) bool {
		if again == nil && normal[stage] && mayThrow(stage) && stage.Page.Handler(stage) == handler {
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
	walk(from, func(stage *model.Stage) []*model.Stage {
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
		if item, _ := page.Resolve(name); item == nil || c.written[item] {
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
