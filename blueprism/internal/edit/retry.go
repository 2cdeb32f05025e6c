package edit

import (
	"errors"
	"fmt"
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
	work, err := workToRetry(first, edit.Through)
	if err != nil {
		return err
	}
	outer := first.Page.Handler(first)
	if outer != nil && (outer.Attempts > 0 || outer.Exits()[0].To == nil) {
		return fmt.Errorf("stage: the Recover %.120q catches its failure, and has no link or a limit of its own, which a retry would pass by", outer.Name)
	}
	r := retry{
		canvas: newCanvas(first.Page), style: styleOf(first), seed: newSeed(first, "retry"),
		first: first, counter: freeItemName(first.Page, "Attempt"),
	}
	catch, block := r.newStage(model.Recover, "Recover"), r.newStage(model.Block, "Retry")
	block.Font.Color = retryColor
	if !r.encloseInPlace(work, catch, block) {
		r.encloseElsewhere(work, catch, block)
		e.warn("%q was moved into its new block, since blocks cannot overlap each other or other stages", first.Name)
	}
	r.addRecovery(catch, outer, attempts)
	if entries := linksFromOutside(first, work); len(entries) > 0 && comesAgain(first, work) {
		reset := r.addReset(entries)
		for _, entry := range entries {
			e.relink(entry, reset.ID)
		}
	}
	item := r.newStage(model.Data, r.counter)
	item.Item = &model.Item{DataType: "number", Initial: "1", Private: true, AlwaysInit: true}
	r.placeItem(r.style, item, catch)
	e.finish(r.canvas, r.style)
	if slices.ContainsFunc(work, func(s *model.Stage) bool { return isCall(s) || s.Type == model.Navigate || s.Type == model.Code }) {
		e.warn("a retry repeats what %q did before it failed; make sure that this cannot submit anything twice", first.Name)
	}
	return nil
}

// retry builds the stages of one retry.
type retry struct {
	*canvas
	style style
	seed  string
	// first is the stage that each attempt begins with, and counter the data item that numbers the attempts.
	first   *model.Stage
	counter string
}

func (r retry) newStage(kind model.StageType, name string) *model.Stage {
	stage := &model.Stage{ID: newID(r.seed, string(kind)+name), Type: kind, Name: name}
	r.style.size(stage)
	return stage
}

// addRecovery adds the stages that follow the Recover, in a column. Outer is the Recover that caught the failure before, or nil.
func (r retry) addRecovery(catch, outer *model.Stage, attempts int) {
	decide, count, resume := r.newStage(model.Decision, "Retry?"), r.newStage(model.Calculation, "Count "+r.counter), r.newStage(model.Resume, "Resume")
	catch.OnSuccess, decide.OnTrue, count.OnSuccess, resume.OnSuccess = decide.ID, count.ID, resume.ID, r.first.ID
	decide.Expression = fmt.Sprintf(`[%s] < %d AND Lower(ExceptionType()) <> "business exception"`, r.counter, attempts)
	count.Assignments = []model.Assignment{{Expression: "[" + r.counter + "] + 1", Item: r.counter}}
	pitch := r.style.height + grid
	count.Display.Y, resume.Display.Y = -pitch, -2*pitch
	column := request{stages: []*model.Stage{decide, count, resume}, near: catch, links: [][2]*model.Stage{{catch, decide}, {resume, r.first}}}
	if outer != nil {
		decide.OnFalse = outer.OnSuccess
		column.links = append(column.links, [2]*model.Stage{decide, outer.Exits()[0].To})
	} else {
		rethrow := r.newStage(model.Exception, "Re-throw")
		rethrow.Throw, rethrow.Display.Y = &model.Throw{Rethrow: true}, pitch
		decide.OnFalse = rethrow.ID
		column.stages = append(column.stages, rethrow)
	}
	r.placeEitherWayUp(column)
}

// addReset adds the stage that starts the count afresh, for some links to the first stage to pass through.
func (r retry) addReset(entries []link) *model.Stage {
	reset := r.newStage(model.Calculation, "Reset "+r.counter)
	reset.OnSuccess, reset.Assignments = r.first.ID, []model.Assignment{{Expression: "1", Item: r.counter}}
	place := request{stages: []*model.Stage{reset}, near: r.first, links: [][2]*model.Stage{{reset, r.first}}}
	for _, entry := range entries {
		r.unlink(entry.from, r.first)
		place.links = append(place.links, [2]*model.Stage{entry.from, reset})
	}
	r.place(place)
	return reset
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
func workToRetry(first *model.Stage, through string) ([]*model.Stage, error) {
	page, last := first.Page, first
	if first.Type == model.LoopStart && first.Partner != nil {
		last = first.Partner
	}
	if through != "" {
		var err error
		last, err = page.FindStage(through, (*model.Stage).Runs)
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
