package edit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

const (
	defaultAttempts, mostAttempts = 3, 100
	// retryColor is the colour of the generator's blocks that catch exceptions.
	retryColor = "E5A57F"
)

func canFail(stage *model.Stage) bool {
	switch stage.Type {
	case model.Start, model.End, model.Recover, model.Resume, model.Exception, model.LoopEnd:
		return false
	}
	return stage.Runs() && !describe.Routes(stage)
}

// addRetry encloses some stages and a Recover in a new block:
//
//	stage ... Recover → Retry? → yes: Count → Resume → stage
//	                           → no:  on as the failure went before
//
// An exception during recovery leaves the page. So where another Recover caught the
// failure before, "no" joins that Recover's path, and only otherwise re-throws.
func (e *editor) addRetry(edit Edit) error {
	attempts, err := attemptsOf(edit.Value)
	if err != nil {
		return err
	}
	first, err := e.stage(edit, "a stage that does work", canFail)
	if err != nil {
		return err
	}
	work, err := e.workToRetry(first, edit.Through)
	if err != nil {
		return err
	}
	page, outer := first.Page, first.Page.Handler(first)
	if outer != nil && (outer.Attempts > 0 || outer.Exits()[0].To == nil) {
		return fmt.Errorf("stage: the Recover %.120q catches its failure, and has no link or a limit of its own, which a retry would pass by", outer.Name)
	}
	s, c, seed := styleOf(first), newCanvas(page), newSeed(first, "retry")
	counter := freeItemName(page, "Attempt")
	newStage := func(kind model.StageType, name string) *model.Stage {
		stage := &model.Stage{ID: newID(seed, string(kind)+name), Type: kind, Name: name}
		s.size(stage)
		return stage
	}
	catch, decide := newStage(model.Recover, "Recover"), newStage(model.Decision, "Retry?")
	count, resume := newStage(model.Calculation, "Count "+counter), newStage(model.Resume, "Resume")
	catch.OnSuccess, decide.OnTrue, count.OnSuccess, resume.OnSuccess = decide.ID, count.ID, resume.ID, first.ID
	decide.Expression = fmt.Sprintf(`[%s] < %d AND Lower(ExceptionType()) <> "business exception"`, counter, attempts)
	count.Assignments = []model.Assignment{{Expression: "[" + counter + "] + 1", Item: counter}}
	block := newStage(model.Block, "Retry "+first.Name)
	block.Font.Color = retryColor
	if !c.encloseInPlace(work, catch, block) {
		c.encloseElsewhere(work, catch, block)
		e.warn("%q was moved into its new block, since blocks cannot overlap each other or other stages", first.Name)
	}

	beside := func(stage, previous *model.Stage, next ...*model.Stage) {
		r := request{stages: []*model.Stage{stage}, near: previous, links: [][2]*model.Stage{{previous, stage}}}
		for _, to := range next {
			r.links = append(r.links, [2]*model.Stage{stage, to})
		}
		c.place(r)
	}
	if entries := linksFromOutside(first, work); comesAgain(first, work) && len(entries) > 0 {
		reset := newStage(model.Calculation, "Reset "+counter)
		reset.OnSuccess, reset.Assignments = first.ID, []model.Assignment{{Expression: "1", Item: counter}}
		for _, entry := range entries {
			e.relink(entry, reset.ID)
			c.unlink(entry.from, first)
		}
		beside(reset, entries[0].from, first)
	}
	c.place(request{stages: []*model.Stage{resume}, near: catch, links: [][2]*model.Stage{{resume, first}}})
	if outer != nil {
		decide.OnFalse = outer.OnSuccess
		beside(decide, catch, outer.Exits()[0].To)
	} else {
		beside(decide, catch)
	}
	beside(count, decide, resume)
	if outer == nil {
		rethrow := newStage(model.Exception, "Re-throw")
		rethrow.Throw, decide.OnFalse = &model.Throw{Rethrow: true}, rethrow.ID
		beside(rethrow, decide)
	}
	item := newStage(model.Data, counter)
	item.Item = &model.Item{DataType: "number", Initial: "1", Private: true, AlwaysInit: true}
	c.placeItem(s, item, decide)
	e.finish(c, s)
	if slices.ContainsFunc(work, func(stage *model.Stage) bool {
		return isCall(stage) || stage.Type == model.Navigate || stage.Type == model.Code
	}) {
		e.warn("a retry repeats what %q did before it failed; make sure that this cannot submit anything twice", first.Name)
	}
	return nil
}

func attemptsOf(value Value) (int, error) {
	if !value.Given {
		return defaultAttempts, nil
	}
	attempts, err := strconv.Atoi(value.Text)
	if err != nil || attempts < 2 || attempts > mostAttempts {
		return 0, fmt.Errorf("value: want the number of attempts in all, from 2 to %d", mostAttempts)
	}
	return attempts, nil
}

// reachable returns the stages that links lead to from some, which are among them.
func reachable(from []*model.Stage, next func(*model.Stage) []*model.Stage) map[*model.Stage]bool {
	seen := map[*model.Stage]bool{}
	for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
		if stage := pending[0]; stage != nil && !seen[stage] {
			seen[stage] = true
			pending = append(pending, next(stage)...)
		}
	}
	return seen
}

func successors(stage *model.Stage) []*model.Stage {
	var next []*model.Stage
	for _, exit := range stage.Exits() {
		next = append(next, exit.To)
	}
	return next
}

// workToRetry returns the stages on the ways from first through a later stage,
// with the other halves of their waits and the Exceptions that only they lead to.
func (e *editor) workToRetry(first *model.Stage, through string) ([]*model.Stage, error) {
	page, last := first.Page, first
	if first.Type == model.LoopStart && first.Partner != nil {
		last = first.Partner
	}
	if through != "" {
		var err error
		last, err = model.NewExports(&model.Document{Definitions: []*model.Definition{page.Definition}}).
			FindStage("", cmp.Or(page.ID, page.Name), through, (*model.Stage).Runs)
		if err != nil {
			return nil, fmt.Errorf("through: %w", err)
		}
	}
	predecessors := map[*model.Stage][]*model.Stage{}
	for _, stage := range page.Stages {
		for _, next := range successors(stage) {
			predecessors[next] = append(predecessors[next], stage)
		}
	}
	upTo := func(end *model.Stage, next func(*model.Stage) []*model.Stage) func(*model.Stage) []*model.Stage {
		return func(stage *model.Stage) []*model.Stage {
			if stage == end {
				return nil
			}
			return next(stage)
		}
	}
	after := reachable([]*model.Stage{first}, upTo(last, successors))
	before := reachable([]*model.Stage{last}, upTo(first, func(s *model.Stage) []*model.Stage { return predecessors[s] }))
	if !after[last] {
		return nil, errors.New("through: no links lead there from the stage")
	}
	work := slices.DeleteFunc(slices.Clone(page.Stages), func(s *model.Stage) bool { return s == first || !after[s] || !before[s] })
	work = withThrows(slices.Insert(work, 0, first), predecessors)
	return work, checkRetryable(work, predecessors)
}

// withThrows adds the ends of waits and choices, and each straight line to an Exception that only the work leads to.
func withThrows(work []*model.Stage, predecessors map[*model.Stage][]*model.Stage) []*model.Stage {
	for _, stage := range work {
		if hasChoices(stage) && stage.Partner != nil && !slices.Contains(work, stage.Partner) {
			work = append(work, stage.Partner)
		}
	}
	for _, fork := range work {
		if len(fork.Exits()) < 2 && fork.Partner == nil {
			continue
		}
		for _, stage := range successors(fork) {
			var line []*model.Stage
			inside := func(s *model.Stage) bool { return slices.Contains(work, s) || slices.Contains(line, s) }
			for stage != nil && !inside(stage) && !slices.ContainsFunc(predecessors[stage], func(s *model.Stage) bool { return !inside(s) }) {
				line = append(line, stage)
				if stage.Type == model.Exception {
					work = append(work, line...)
				}
				if !describe.Routes(stage) {
					break
				}
				stage = stage.Exits()[0].To
			}
		}
	}
	return work
}

func checkRetryable(work []*model.Stage, predecessors map[*model.Stage][]*model.Stage) error {
	first := work[0]
	page := first.Page
	recovering := reachable(slices.DeleteFunc(slices.Clone(page.Stages), func(s *model.Stage) bool { return s.Type != model.Recover }),
		func(stage *model.Stage) []*model.Stage {
			if stage.Type == model.Resume {
				return nil
			}
			return successors(stage)
		})
	if recovering[first] {
		return errors.New("stage: it runs during recovery, where no Recover on the page can catch its failure; move it after the Resume, or to a page of its own")
	}
	for _, stage := range work[1:] {
		switch {
		case slices.ContainsFunc(predecessors[stage], func(s *model.Stage) bool { return !slices.Contains(work, s) }):
			return fmt.Errorf("through: other stages also lead to %.120q, and their failures would be retried from the wrong place", stage.Name)
		case stage.Partner != nil && !slices.Contains(work, stage.Partner):
			return fmt.Errorf("through: that takes in only half of the loop %.120q", stage.Name)
		case (canFail(stage) || stage.Type == model.Exception) && page.Handler(stage) != page.Handler(first):
			return fmt.Errorf("through: different Recover stages catch %.120q and %.120q", first.Name, stage.Name)
		}
	}
	if first.Type == model.WaitStart && !slices.ContainsFunc(work, isA(model.Exception)) && len(work) <= 2 {
		return errors.New("stage: the wait's timeout leads to no Exception of its own, so there is no failure to retry; give through, or use set_timeout")
	}
	return nil
}

func linksFromOutside(first *model.Stage, work []*model.Stage) []link {
	return slices.DeleteFunc(linksTo(first), func(l link) bool { return slices.Contains(work, l.from) })
}

// comesAgain reports whether a run can enter the work twice while its page runs once, so that the count must start afresh.
func comesAgain(first *model.Stage, work []*model.Stage) bool {
	onward := func(stage *model.Stage) []*model.Stage { return append(successors(stage), stage.Page.Handler(stage)) }
	var leaving []*model.Stage
	for _, stage := range work {
		leaving = append(leaving, slices.DeleteFunc(onward(stage), func(s *model.Stage) bool { return slices.Contains(work, s) })...)
	}
	return reachable(leaving, onward)[first]
}

// blockAround returns the area of a block for some stages and a Recover, which goes on one side of them.
func blockAround(work, catch model.Rect, margin float64) model.Rect {
	area := grown(work.Union(catch), margin)
	area.Top -= margin // The block's name goes there.
	return area
}

func boundsOf(stages []*model.Stage) model.Rect {
	area := stages[0].Bounds()
	for _, stage := range stages {
		area = area.Union(stage.Bounds())
	}
	return area
}

// catchBeside returns the place of a Recover to the right (1) or left (-1) of some work, level with its first stage.
func catchBeside(work []*model.Stage, side float64) model.Rect {
	area := boundsOf(work)
	x := area.Right + 2*grid + model.DefaultWidth/2
	if side < 0 {
		x = area.Left - 2*grid - model.DefaultWidth/2
	}
	catch := model.Stage{Display: model.Display{X: math.Round(x/grid) * grid, Y: work[0].Display.Y, W: model.DefaultWidth, H: model.DefaultHeight}}
	return catch.Bounds()
}

// encloseInPlace draws the block around the work where it lies, if that touches nothing else.
func (c *canvas) encloseInPlace(work []*model.Stage, catch, block *model.Stage) bool {
	for _, margin := range []float64{grid, grid / 3} {
		for _, side := range []float64{1, -1} {
			spot := catchBeside(work, side)
			area := blockAround(boundsOf(work), spot, margin)
			touches := func(other *model.Stage) bool {
				return !slices.Contains(work, other) && grown(c.areas[other], 1).Overlaps(area)
			}
			if !slices.ContainsFunc(c.stages, touches) {
				c.put(block, area)
				c.put(catch, spot)
				return true
			}
		}
	}
	return false
}

// encloseElsewhere moves the work, as it is arranged, to the nearest free space outside all blocks.
func (c *canvas) encloseElsewhere(work []*model.Stage, catch, block *model.Stage) {
	first, spot := work[0], catchBeside(work, 1)
	origin := centre(first.Bounds())
	area := shifted(blockAround(boundsOf(work), spot, grid), point{x: -origin.x, y: -origin.y})
	block.Display = model.Display{X: area.Left, Y: area.Top, W: area.Right - area.Left, H: area.Bottom - area.Top}
	r := request{stages: []*model.Stage{block}, near: first}
	for _, link := range c.links {
		if from, to := slices.Contains(work, link[0]), slices.Contains(work, link[1]); from && !to {
			r.links = append(r.links, [2]*model.Stage{block, link[1]})
		} else if to && !from {
			r.links = append(r.links, [2]*model.Stage{link[0], block})
		}
	}
	for _, stage := range work[1:] {
		c.lift(stage)
	}
	c.place(r)
	moved := point{x: c.areas[block].Left - area.Left - origin.x, y: c.areas[block].Top - area.Top - origin.y}
	for _, stage := range work {
		c.put(stage, shifted(stage.Bounds(), moved))
	}
	c.put(catch, shifted(spot, moved))
}
