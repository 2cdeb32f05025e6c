package describe

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/phrase"
)

// OnError labels the way to the Recover that catches a stage's exceptions.
const OnError = "on error"

// Route is a way on from a stage, to the next one that does something.
type Route struct {
	Label string
	// To is nil when the way ends in a missing or dangling link.
	To *model.Stage
}

// Routes reports whether a stage only passes the flow on.
func Routes(stage *model.Stage) bool {
	switch stage.Type {
	case model.Anchor, model.Note, model.WaitEnd, model.ChoiceEnd:
		return true
	}
	return false
}

// Flow is the logic of one page, without the stages that only pass the flow on.
type Flow struct {
	// Stages are those that can run, in reading order, and Unreached the others.
	Stages, Unreached []*model.Stage

	// targets remembers where each routing stage leads.
	targets map[*model.Stage]*model.Stage
	// normal holds the stages that run with no exception in recovery.
	normal map[*model.Stage]bool
}

// NewFlow reads a page.
func NewFlow(page *model.Page) *Flow {
	f := &Flow{targets: map[*model.Stage]*model.Stage{}, normal: map[*model.Stage]bool{}}
	reached := map[*model.Stage]bool{}
	pending := []*model.Stage{page.Start}
	for _, stage := range page.Flow() {
		reached[stage] = true
		if stage.Type == model.Resume {
			pending = append(pending, stage.Exits()[0].To)
		}
		if stage.Runs() && !Routes(stage) {
			f.Stages = append(f.Stages, stage)
		}
	}
	for _, stage := range page.Stages {
		if stage.Runs() && !Routes(stage) && !reached[stage] {
			f.Unreached = append(f.Unreached, stage)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if stage := pending[0]; stage != nil && !f.normal[stage] {
			f.normal[stage] = true
			for _, exit := range stage.Exits() {
				pending = append(pending, exit.To)
			}
		}
	}
	return f
}

// Next returns a stage's ways on. A choice's are labelled as its properties are.
func (f *Flow) Next(stage *model.Stage) []Route {
	var routes []Route
	for i, exit := range stage.Exits() {
		route := Route{exit.Label, f.target(exit.To)}
		switch {
		case i < len(stage.Choices):
			route.Label = numbered("when", i)
		case stage.Type == model.LoopStart && exit.Implied:
			continue // Its end shows where the flow goes after the loop.
		}
		routes = append(routes, route)
	}
	return routes
}

// Catchable reports whether a stage can raise an exception that its own page
// may catch. One that runs only during recovery cannot.
func (f *Flow) Catchable(stage *model.Stage) bool {
	return f.normal[stage] && stage.Type != model.Start && stage.Type != model.End && stage.Type != model.LoopEnd
}

// Handler returns the Recover on the page that catches the stage's exceptions, or nil.
func (f *Flow) Handler(stage *model.Stage) *model.Stage {
	if !f.Catchable(stage) {
		return nil
	}
	return stage.Page.Handler(stage)
}

func (f *Flow) target(stage *model.Stage) *model.Stage {
	var passed []*model.Stage
	for stage != nil && Routes(stage) {
		if target, known := f.targets[stage]; known {
			stage = target
			break
		}
		f.targets[stage] = nil // A circle of anchors leads nowhere.
		passed = append(passed, stage)
		stage = stage.Exits()[0].To
	}
	if stage != nil && !stage.Runs() {
		stage = nil
	}
	for _, router := range passed {
		f.targets[router] = stage
	}
	return stage
}

// TypeName is the word that a reader knows for a stage's type.
func TypeName(stage *model.Stage) string {
	switch stage.Type {
	case model.SubSheet:
		return "Page"
	case model.MultipleCalculation:
		return "Calculation"
	case model.ChoiceStart, model.WaitStart, model.LoopStart:
		return strings.TrimSuffix(string(stage.Type), "Start")
	}
	return phrase.Line(string(stage.Type), 40)
}

// Title names a stage by its type and name.
func Title(stage *model.Stage) string {
	kind := TypeName(stage)
	if stage.Name == kind {
		return kind
	}
	return fmt.Sprintf(`%s "%s"`, kind, phrase.Line(stage.Name, 120))
}
