package review

import (
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func (c *checker) checkWaits() {
	for _, page := range c.def.Pages {
		for _, stage := range c.flows[page] {
			switch {
			case isSleep(stage) && c.pacesLoop(stage):
			case stage.Type == model.Action && isSleep(stage):
				c.report(fixedSleep, stage, "it sleeps instead of waiting for something")
			case stage.Type != model.WaitStart || stage.Partner == nil:
			case len(stage.Choices) == 0:
				c.report(fixedSleep, stage, "the wait has no condition, so it always takes its whole timeout")
			default:
				c.checkTimeout(stage)
			}
		}
	}
}

func isSleep(stage *model.Stage) bool {
	return stage.Type == model.Action && strings.EqualFold(stage.Action, "Sleep") || stage.Type == model.WaitStart && len(stage.Choices) == 0
}

// pacesLoop reports whether a sleep lies in a loop that polls or retries up to a
// limit. A loop over rows or queue items does neither.
func (c *checker) pacesLoop(sleep *model.Stage) bool {
	follow := func(from []*model.Stage, visit func(*model.Stage)) {
		budget := retryHorizon
		c.walk(from, func(stage *model.Stage) []*model.Stage {
			budget--
			if budget < 0 || takesItem(stage) || stage.Type == model.LoopEnd {
				return nil
			}
			visit(stage)
			if mayThrow(stage) && !c.recovering.has(stage) {
				return append(successors(stage), stage.Page.Handler(stage))
			}
			return successors(stage)
		})
	}
	var limits []*model.Stage
	follow(successors(sleep), func(stage *model.Stage) {
		if c.isLimit(stage) {
			limits = append(limits, stage)
		}
	})
	returns := false
	follow(limits, func(stage *model.Stage) { returns = returns || stage == sleep })
	return returns
}

// isLimit reports whether a stage counts attempts: a Recover with a limit, or a test of the clock or of a number that changes.
func (c *checker) isLimit(stage *model.Stage) bool {
	if stage.Type != model.Decision && stage.Type != model.ChoiceStart {
		return stage.Attempts > 0
	}
	for _, source := range stage.Expressions() {
		e := c.parse(source)
		if e.err != nil {
			continue
		}
		for name := range e.Items() {
			item := stage.Page.Item(name)
			if c.written.has(item) && slices.Contains([]string{"number", "datetime", "time", "timespan"}, item.Item.DataType) {
				return true
			}
		}
		for function := range e.Functions() {
			if slices.Contains([]string{"Now", "LocalTime", "UTCTime"}, function) {
				return true
			}
		}
	}
	return false
}

func (c *checker) checkTimeout(wait *model.Stage) {
	loops := false
	c.followUnbounded(successors(wait.Partner), func(stage *model.Stage) bool {
		loops = loops || stage == wait
		// Another wait may end the loop, and is judged for itself.
		return !isConditionalWait(stage)
	})
	if loops {
		c.report(unboundedRetry, wait, "after a timeout it waits again, with no limit")
		return
	}
	next := pastAnchors(wait.Partner)
	if next == nil || endsInException(next) {
		return
	}
	merges := slices.ContainsFunc(wait.Exits(), func(e model.Exit) bool { return !e.Implied && pastAnchors(e.To) == next })
	// A branch of its own that records or tests something has dealt with the timeout.
	handles := slices.Contains([]model.StageType{model.Calculation, model.MultipleCalculation, model.Decision, model.ChoiceStart}, next.Type)
	if merges || !handles {
		c.report(timeoutContinues, wait, "after a timeout the flow carries on to %q", next.Name)
	}
}

func isConditionalWait(stage *model.Stage) bool {
	return stage.Type == model.WaitStart && len(stage.Choices) > 0
}

// pastAnchors returns the first stage from this one on that does something, or nil.
func pastAnchors(stage *model.Stage) *model.Stage {
	for range retryHorizon {
		if stage == nil || stage.Type != model.Anchor && stage.Type != model.Note && stage.Type != model.WaitEnd {
			return stage
		}
		stage = stage.Exits()[0].To
	}
	return nil
}

// endsInException reports whether a straight line of stages leads to an Exception.
func endsInException(stage *model.Stage) bool {
	for range retryHorizon {
		exits := stage.Exits()
		if len(exits) != 1 || exits[0].To == nil {
			break
		}
		stage = exits[0].To
	}
	return stage.Type == model.Exception
}

// checkActions checks that each action of an object attaches and waits before it uses an element.
func (c *checker) checkActions() {
	if c.app == nil {
		return
	}
	attaching, waiting := c.pagesThat(attaches), c.pagesThat(isConditionalWait)
	for _, stage := range c.firstUses(func(s *model.Stage) bool { return attaches(s) || attaching[s.CalledPage()] }, true) {
		c.report(noAttach, stage, "the action uses the application here, and has neither attached nor launched")
	}
	for _, stage := range c.firstUses(func(s *model.Stage) bool { return isConditionalWait(s) || waiting[s.CalledPage()] }, false) {
		c.report(noWait, stage, "the action uses an element here, and has not waited for one")
	}
}

// firstUses returns, for each action, the first stage that uses an element with no
// guard before it. That may be a call to a page that does so.
func (c *checker) firstUses(guard func(*model.Stage) bool, waitsCount bool) (found []*model.Stage) {
	first := map[*model.Page]*model.Stage{nil: nil}
	var search func(page *model.Page, depth int) *model.Stage
	search = func(page *model.Page, depth int) *model.Stage {
		if use, searched := first[page]; searched || depth > model.MaxCallDepth {
			return use
		}
		first[page] = nil
		c.walk([]*model.Stage{page.Start}, func(stage *model.Stage) []*model.Stage {
			if first[page] != nil {
				return nil
			}
			uses := c.usesElement(stage) && (waitsCount || stage.Type != model.WaitStart) && !attaches(stage)
			if uses || search(stage.CalledPage(), depth+1) != nil {
				first[page] = stage
			}
			if guard(stage) {
				return nil
			}
			return successors(stage)
		})
		return first[page]
	}
	for _, page := range c.def.Pages {
		if c.isAction(page) && search(page, 0) != nil {
			found = append(found, first[page])
		}
	}
	return found
}

// usesElement leaves out steps on the application itself, such as Launch.
func (c *checker) usesElement(stage *model.Stage) bool {
	for step := range stage.Operations() {
		if element := c.element(step); element != nil && element.Parent != nil {
			return true
		}
	}
	return false
}

// attaches reports whether a stage connects to the application, or asks whether it is connected.
func attaches(stage *model.Stage) bool {
	for step := range stage.Operations() {
		if step.Action == "Launch" || step.Action == "AttachApplication" || strings.HasSuffix(step.Action, "IsConnected") {
			return true
		}
	}
	return stage.Type == model.Action && strings.Contains(strings.ToLower(stage.Action), "attach")
}
