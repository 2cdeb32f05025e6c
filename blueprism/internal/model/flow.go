package model

import (
	"iter"
	"slices"
	"strings"
)

// Exit is a way out of a stage.
type Exit struct {
	// Label is blank for the only exit, and otherwise one of the labels below
	// or the name of a choice.
	Label string
	// ID is the link, or blank when there is none.
	ID string
	// To is nil when the link is missing or leads to no stage of the page.
	To *Stage
	// Implied marks the step from a group's start to its end, or a loop's way
	// back, which the file holds as a shared group and not as a link.
	Implied bool
}

// The labels of exits.
const (
	ExitYes       = "yes"
	ExitNo        = "no"
	ExitOtherwise = "otherwise"
	ExitTimeout   = "timeout"
	ExitNoRows    = "no rows"
	ExitNextRow   = "next row"
)

// Runs reports whether the stage can be part of a flow.
func (s *Stage) Runs() bool {
	switch s.Type {
	case Data, Collection, Block, SubSheetInfo, ProcessInfo:
		return false
	}
	return true
}

// Exits lists every exit that a stage of this type has, linked or not, apart
// from exceptions. The list is derived, and shared between callers.
func (s *Stage) Exits() []Exit { return s.exits }

func (s *Stage) findExits() []Exit {
	switch {
	case !s.Runs(), s.Type == End, s.Type == Exception:
		return nil
	case s.Type == Decision:
		return []Exit{s.link(ExitYes, s.OnTrue), s.link(ExitNo, s.OnFalse)}
	case s.Type == LoopStart:
		return []Exit{s.link("", s.OnSuccess), s.toPartner(ExitNoRows)}
	case s.Type == LoopEnd:
		return []Exit{s.link("", s.OnSuccess), s.toPartner(ExitNextRow)}
	case s.Type == ChoiceStart, s.Type == WaitStart:
		exits := make([]Exit, 0, len(s.Choices)+1)
		for _, choice := range s.Choices {
			exits = append(exits, s.link(choice.Name, choice.OnTrue))
		}
		if s.Type == WaitStart {
			return append(exits, s.toPartner(ExitTimeout))
		}
		return append(exits, s.toPartner(ExitOtherwise))
	}
	return []Exit{s.link("", s.OnSuccess)}
}

func (s *Stage) link(label, id string) Exit {
	exit := Exit{Label: label, ID: id}
	if to := s.Page.Definition.Stage(id); id != "" && to != nil && to.Page == s.Page {
		exit.To = to
	}
	return exit
}

func (s *Stage) toPartner(label string) Exit {
	return Exit{Label: label, ID: s.Group, To: s.Partner, Implied: true}
}

// Flow returns the stages that can run, in reading order: from Start and then
// from each Recover, with each stage after those that lead to it, loops apart.
func (p *Page) Flow() []*Stage {
	type visit struct {
		stage *Stage
		exits []Exit
	}
	var flow []*Stage
	var path []visit
	seen := make(map[*Stage]bool, len(p.Stages))
	walk := func(root *Stage) {
		from := len(flow)
		seen[root] = true
		for path = append(path, visit{root, root.Exits()}); len(path) > 0; {
			top := &path[len(path)-1]
			if len(top.exits) == 0 {
				flow = append(flow, top.stage)
				path = path[:len(path)-1]
				continue
			}
			// The last exit is taken first, so that it is read last.
			next := top.exits[len(top.exits)-1].To
			top.exits = top.exits[:len(top.exits)-1]
			if next != nil && !seen[next] {
				seen[next] = true
				path = append(path, visit{next, next.Exits()})
			}
		}
		slices.Reverse(flow[from:])
	}
	if p.Start != nil {
		walk(p.Start)
	}
	for _, stage := range p.Stages {
		if stage.Type == Recover && !seen[stage] {
			walk(stage)
		}
	}
	return flow
}

// Operations yields the steps of a Navigate, Read or Write, or the conditions of a wait.
func (s *Stage) Operations() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for _, step := range s.Steps {
			if !yield(step) {
				return
			}
		}
		for _, choice := range s.Choices {
			if s.Type == WaitStart && !yield(choice.Condition) {
				return
			}
		}
	}
}

// CalledPage returns the page that a SubSheet stage calls, or nil.
func (s *Stage) CalledPage() *Page {
	if s.Type != SubSheet || s.Callee == "" {
		return nil
	}
	return s.Page.Definition.Page(s.Callee)
}

// CallsInternalObject reports whether the stage is an Action of an object that is
// part of Blue Prism, such as Work Queues.
func (s *Stage) CallsInternalObject() bool {
	const prefix = "blueprism.automate"
	return s.Type == Action && len(s.Object) > len(prefix) && strings.EqualFold(s.Object[:len(prefix)], prefix)
}

// Place names a stage that lies on a page, as "Definition / Page / Stage".
func (s *Stage) Place() string { return s.Page.Definition.Name + " / " + s.Page.Name + " / " + s.Name }

// IsEnvironment reports whether the stage is a data item that an environment variable of its name feeds.
func (s *Stage) IsEnvironment() bool { return s.Item != nil && s.Item.Exposure == "Environment" }

// Input returns the expression that a call passes to an input, or "".
func (s *Stage) Input(name string) string {
	for _, input := range s.Inputs {
		if strings.EqualFold(input.Name, name) {
			return input.Expression
		}
	}
	return ""
}

// Expressions returns each expression of the stage that is not blank.
func (s *Stage) Expressions() []string {
	var all []string
	add := func(source string) {
		if source != "" {
			all = append(all, source)
		}
	}
	add(s.Expression)
	for _, input := range s.Inputs {
		add(input.Expression)
	}
	for _, assignment := range s.Assignments {
		add(assignment.Expression)
	}
	for _, choice := range s.Choices {
		add(choice.Expression)
	}
	for step := range s.Operations() {
		add(step.Expression)
		for _, parameter := range step.Parameters {
			add(parameter.Expression)
		}
		for _, argument := range step.Arguments {
			add(argument.Value)
		}
	}
	add(s.Timeout)
	if s.Throw != nil {
		add(s.Throw.Detail)
	}
	return all
}

// Targets returns each data item or Collection.Field that the stage stores in.
func (s *Stage) Targets() []string {
	var all []string
	for _, input := range s.Inputs {
		all = append(all, input.Item)
	}
	for _, output := range s.Outputs {
		if s.Type != End {
			all = append(all, output.Item)
		}
	}
	for _, assignment := range s.Assignments {
		all = append(all, assignment.Item)
	}
	for _, step := range s.Steps {
		all = append(all, step.Item)
		for _, output := range step.Outputs {
			all = append(all, output.Value)
		}
	}
	return slices.DeleteFunc(all, func(name string) bool { return name == "" })
}
