package sessionlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// maxDepth bounds the calls that are followed, for logs whose End rows are missing.
const maxDepth = 64

var rethrowName = regexp.MustCompile(`(?i)\bre-? ?(throw|raise)`)

// frame is one run of a page.
type frame struct {
	// page is nil when it is not in the exports.
	page   *model.Page
	parent *frame
	depth  int
	// caller is the row that called the page, and last its latest row; -1 is none.
	caller, last int
	// certain says that no other page fits the frame's rows.
	certain bool
	// teardown marks what runs once the process is over, such as Clean Up.
	teardown   bool
	recovering *thrown
}

// step is a row, placed.
type step struct {
	*match
	// stage is nil when it is not in the exports.
	stage   *model.Stage
	frame   *frame
	certain bool
	// previous is the frame's row before this one, or -1.
	previous int
}

func (s step) stageType() model.StageType {
	if s.stage != nil {
		return s.stage.Type
	}
	return s.guessedType
}

func (s step) isCall() bool {
	return slices.Contains([]model.StageType{model.Action, model.SubSheet, model.Process}, s.stageType())
}

func (s step) mayCall() bool { return s.isCall() || s.stageType() == "" }

// thrown is one exception, from its origin through every stage that passed it on.
type thrown struct {
	Exception
	// origin and latest are its first and last ERROR rows.
	origin, latest int
	// via are the rows of the calls that it came out of, innermost first.
	via []int
	// caught is the first row after it was last caught, or -1.
	caught  int
	resumed bool
	// during is the exception that was being dealt with when this one arose.
	during *thrown
}

// trace follows calls and exceptions through a log in one pass. Any stage may be
// unlogged, so it resynchronises on every row that it can place.
type trace struct {
	index *Index
	rows  []Row
	steps []step
	votes map[*model.Definition]int

	top *frame
	// process is the frame of the main page, and ended says that it reached an End.
	process *frame
	ended   bool
	// begun says that a stage's row has been placed.
	begun bool

	errors []*thrown
	// byText and byPage hold the latest exception with a text, and to reach a page.
	byText map[Exception]*thrown
	byPage map[*model.Page]*thrown
	// byPageName does so for the pages that rows name, which need not be in the exports.
	byPageName map[pageName]*thrown
	// flying has not been caught yet; escaped was flying when a teardown began.
	flying, escaped *thrown
}

type pageName struct{ definition, page string }

func (s step) pageName() pageName { return pageName{definition: s.definition, page: s.page} }

func follow(log *Log, index *Index) *trace {
	rows := log.Rows
	t := &trace{index: index, rows: rows, steps: make([]step, len(rows)), top: &frame{caller: -1, last: -1}, begun: log.Partial}
	t.byText, t.byPage = map[Exception]*thrown{}, map[*model.Page]*thrown{}
	t.byPageName = map[pageName]*thrown{}
	var matches []*match
	matches, t.votes = index.matchAll(rows)
	for i, row := range rows {
		exception, failed := row.Exception()
		t.steps[i] = t.choose(matches[i], matches[min(i+1, len(rows)-1)])
		if row.StageID == NoStage && !failed {
			t.steps[i].frame, t.steps[i].previous = t.top, -1
			continue
		}
		// A logged value may itself start with "ERROR:", but no exception lacks a type.
		failed = failed && (exception.Type != "" || t.steps[i].stageType() != model.Calculation)
		t.enter(t.steps[i], failed)
		t.steps[i].frame, t.steps[i].previous = t.top, t.top.last
		if failed {
			t.fail(i, exception)
		} else {
			t.proceed(i)
		}
		t.top.last, t.begun = i, true
		if t.steps[i].stageType() == model.End && t.top.parent != nil && !failed {
			t.leave(i)
		}
	}
	return t
}

// leave closes the top frame at its End row.
func (t *trace) leave(i int) {
	// An unknown page that does nothing, with more to come, is an object's Initialise.
	previous := t.steps[i].previous
	empty := previous < 0 || t.steps[previous].stageType() == model.Start
	if t.top == t.process && t.top.page == nil && empty && i+1 < len(t.rows) {
		t.process = nil
	}
	t.ended = t.ended || t.top == t.process
	t.top = t.top.parent
}

// choose picks among a row's possible stages by the pages that are running, or
// for a Start by the row after it.
func (t *trace) choose(m, following *match) step {
	switch len(m.stages) {
	case 0:
		return step{match: m}
	case 1:
		return step{match: m, stage: m.stages[0], certain: true}
	}
	called := m.onPage[t.called(t.top)]
	starts := m.stages[0].Type == model.Start
	if starts && len(following.onPage) == 1 {
		if own := m.onPage[following.stages[0].Page]; len(own) == 1 {
			called = own
		}
	}
	if len(called) > 0 && (starts || len(m.onPage[t.top.page]) == 0) {
		return step{match: m, stage: called[0], certain: len(called) == 1}
	}
	for f := t.top; f != nil && !starts; f = f.parent {
		if here := m.onPage[f.page]; len(here) > 0 {
			stage, certain := t.successor(f, here)
			return step{match: m, stage: stage, certain: certain && f.certain}
		}
	}
	best, next := m.stages[0], m.stages[1]
	return step{match: m, stage: best, certain: m.id != "" && t.votes[best.Page.Definition] > t.votes[next.Page.Definition]}
}

// successor tells namesakes on one page apart by the stage that ran before.
func (t *trace) successor(f *frame, namesakes []*model.Stage) (*model.Stage, bool) {
	previous := t.stageAt(f.last)
	if len(namesakes) == 1 || previous == nil {
		return namesakes[0], len(namesakes) == 1
	}
	next := slices.DeleteFunc(slices.Clone(namesakes), func(s *model.Stage) bool { return !leadsTo(previous, s) })
	switch {
	case len(next) > 0:
		return next[0], len(next) == 1
	case slices.Contains(namesakes, previous):
		return previous, true
	}
	return namesakes[0], false
}

// leadsTo looks through the stages that do nothing and are not logged.
func leadsTo(from, to *model.Stage) bool {
	passive := []model.StageType{model.Anchor, model.Note, model.WaitEnd, model.ChoiceEnd}
	return slices.ContainsFunc(from.Exits(), func(exit model.Exit) bool {
		next := exit.To
		for hops := 0; hops < maxDepth && next != nil && next != to && slices.Contains(passive, next.Type); hops++ {
			next = next.Page.Definition.Stage(next.OnSuccess)
		}
		return next == to
	})
}

// calling reports whether a frame's latest row is a call that has not failed.
func (t *trace) calling(f *frame) bool {
	if f.last < 0 {
		return false
	}
	_, failed := t.rows[f.last].Exception()
	return !failed && t.steps[f.last].mayCall()
}

// called returns the page that a frame is calling, or nil.
func (t *trace) called(f *frame) *model.Page {
	if !t.calling(f) {
		return nil
	}
	return t.index.callee(t.steps[f.last].stage)
}

func (t *trace) stageAt(row int) *model.Stage {
	if row < 0 {
		return nil
	}
	return t.steps[row].stage
}

// enter makes a step's frame the top one.
func (t *trace) enter(s step, failed bool) {
	if s.stageType() == model.Start && !failed {
		t.push(s)
		return
	}
	for f := t.top; f != nil; f = f.parent {
		returns := failed && f.last >= 0 && t.steps[f.last].match == s.match
		if s.stage != nil && f.page == s.stage.Page || s.stage == nil && returns {
			t.top = f
			return
		}
	}
	if failed && s.isCall() && t.flying != nil && t.top.parent != nil {
		t.top = t.top.parent
	}
	if s.stage != nil || t.top.page != nil && s.id != NoStage {
		t.push(s)
	}
}

func (t *trace) push(s step) {
	f := &frame{parent: t.top, caller: -1, last: -1, certain: s.certain}
	if s.stage != nil && (s.certain || s.id != "") {
		f.page = s.stage.Page
	}
	// A page that starts again uncalled has lost its End row.
	if f.page != nil && t.called(t.top) != f.page {
		for earlier := t.top; earlier != nil; earlier = earlier.parent {
			if earlier.page == f.page {
				f.parent = earlier.parent
			}
		}
	}
	if f.parent.depth == maxDepth {
		f.parent = f.parent.parent
	}
	f.depth = f.parent.depth + 1
	if called := t.called(f.parent); t.calling(f.parent) && (called == f.page || called == nil || f.page == nil) {
		f.caller = f.parent.last
	}
	startsUnknown := f.page == nil && s.stageType() == model.Start
	f.teardown = t.ended || f.parent.teardown || f.page != nil && f.page.CleanUp || startsUnknown && (t.flying != nil || t.escaped != nil)
	if f.teardown {
		f.caller = -1
		if t.escaped == nil && !t.top.teardown {
			t.escaped, t.flying = t.flying, nil
		}
	}
	if t.process == nil && (f.page == nil && !t.begun || f.page != nil && isMain(f.page) && f.caller < 0) {
		t.process = f
	}
	t.top = f
}

func isMain(page *model.Page) bool { return page.ID == "" && !page.Definition.Object }

// inRecovery reports whether a stage lies between a Recover and its Resume.
func inRecovery(stage *model.Stage) bool {
	pending := slices.DeleteFunc(slices.Clone(stage.Page.Stages), func(s *model.Stage) bool { return s.Type != model.Recover })
	seen := map[*model.Stage]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, exit := range pending[0].Exits() {
			if next := exit.To; next != nil && next.Type != model.Resume && !seen[next] {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	return seen[stage]
}

// proceed handles a row that is no error, which shows that any exception in
// flight was caught, whether or not its Recover is logged.
func (t *trace) proceed(i int) {
	if !t.top.teardown && t.escaped != nil {
		t.flying, t.escaped = t.escaped, nil
	}
	if t.flying != nil {
		t.flying.caught, t.top.recovering, t.flying = i, t.flying, nil
	}
	if f := t.top; t.steps[i].stageType() == model.Resume && f.recovering != nil {
		f.recovering.resumed, f.recovering = true, nil
	}
}

func (t *trace) fail(i int, exception Exception) {
	if !t.top.teardown && t.escaped != nil {
		t.flying, t.escaped = t.escaped, nil
	}
	e := t.passedOn(i, exception)
	if e != nil {
		e.via = append(e.via, i)
	} else if e = t.rethrown(i, exception); e == nil {
		if t.flying != nil {
			t.flying.caught = i
		}
		e = &thrown{Exception: exception, origin: i, during: t.beingRecovered()}
		t.errors = append(t.errors, e)
	}
	e.latest, e.caught, e.resumed = i, -1, false
	t.flying, t.byText[exception] = e, e
	if s := t.steps[i]; s.page != "" {
		t.byPageName[s.pageName()] = e
	}
	if stage := t.steps[i].stage; stage != nil {
		t.byPage[stage.Page] = e
	}
}

// passedOn returns the exception that row i repeats as the stage that called it.
func (t *trace) passedOn(i int, exception Exception) *thrown {
	s, e := t.steps[i], t.flying
	if e == nil && s.isCall() {
		// An unlogged re-throw leaves only this sign: it arose since the call began.
		e = t.byText[exception]
		if call := t.top.last; e == nil || e.resumed || call < 0 || t.steps[call].match != s.match || e.origin <= call {
			return nil
		}
		return e
	}
	if e == nil || !s.mayCall() || t.steps[e.origin].match == s.match || t.steps[e.latest].match == s.match {
		return nil
	}
	inner := t.steps[e.latest].stage
	if inner != nil && s.stage != nil {
		if t.index.callee(s.stage) == inner.Page {
			return e
		}
		if inner.Page == s.stage.Page {
			return nil
		}
	}
	if previous, _ := t.rows[e.latest].Exception(); previous != exception {
		return nil
	}
	return e
}

// rethrown returns the earlier exception that the stage of row i raises again.
func (t *trace) rethrown(i int, exception Exception) *thrown {
	s, recovering, same := t.steps[i], t.top.recovering, t.byText[exception]
	if recovering != nil && recovering.Exception == exception {
		same = recovering
	}
	if same != nil && t.steps[same.origin].match == s.match {
		return nil
	}
	switch {
	case s.stage == nil:
		// The same text, thrown from the page that it has just reached, is a re-throw.
		here := t.byPageName[s.pageName()]
		if here != nil && here.Exception == exception && !here.resumed && s.stageType() == model.Exception && t.steps[here.latest].match != s.match {
			return here
		}
		// A call has a row of its own before its error, and an Exception stage has none.
		throws := s.stageType() == model.Exception || s.stageType() == "" && s.previous >= 0 && t.steps[s.previous].match != s.match
		if same != nil && (rethrowName.MatchString(s.name) || same == recovering && throws) {
			return same
		}
	case s.stage.Throw == nil:
	case s.stage.Throw.Rethrow || strings.Contains(s.stage.Throw.Detail, "ExceptionDetail("):
		if here := t.byPage[s.stage.Page]; here != nil && here.Exception == exception {
			return here
		}
		return cmp.Or(same, t.byPage[s.stage.Page], recovering)
	case !strings.Contains(s.stage.Throw.Detail, `"`):
		// A detail that was saved in a data item, and is thrown after the Resume.
		if same != nil && t.steps[same.origin].stageType() != model.Exception {
			return same
		}
	}
	return nil
}

// beingRecovered needs a logged Resume to rule out that the recovery is over.
func (t *trace) beingRecovered() *thrown {
	if t.top.teardown {
		return t.escaped
	}
	for f := t.top; f != nil; f = f.parent {
		if e := f.recovering; e != nil && e.caught >= 0 && t.steps[e.caught].stageType() == model.Recover && logsResumes(f.page) {
			return e
		}
	}
	return nil
}

func logsResumes(page *model.Page) bool {
	return page == nil || !slices.ContainsFunc(page.Stages, func(s *model.Stage) bool { return s.Type == model.Resume && s.Logging != model.LogAlways })
}

// callers lists the rows of the calls that led to an exception, outermost first.
func (t *trace) callers(e *thrown) []int {
	var rows []int
	for f := t.steps[e.origin].frame; f != nil; f = f.parent {
		if f.caller >= 0 {
			rows = append(rows, f.caller)
		} else if f.page != nil && isMain(f.page) {
			break
		}
	}
	// ERROR rows are proof, and are written even where only errors are logged.
	if outermost := t.steps[e.latest].stage; len(e.via) >= len(rows) || outermost != nil && isMain(outermost.Page) && len(e.via) > 0 {
		rows = slices.Clone(e.via)
	}
	slices.Reverse(rows)
	return rows
}
