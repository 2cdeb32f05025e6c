package plan

import (
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// flag checks the condition of a decide or a while.
func (s *scope) flag(step *Step) {
	if got := s.expression(step.If, step.Path+".if"); got != expr.Flag && got != expr.Unknown {
		s.fault(step.Path+".if", "yields a %s; a decision needs a flag, such as the result of a comparison", got)
	}
}

func (s *scope) decide(step *Step) (continues bool) {
	s.flag(step)
	if len(step.Then)+len(step.Else) == 0 {
		s.fault(step.Path+".then", "give steps under then, else or both")
	}
	afterThen := s.steps(step.Then, step.Path+".then")
	afterElse := s.steps(step.Else, step.Path+".else")
	return afterThen || afterElse
}

func (s *scope) loop(step *Step) {
	path := step.Path + ".collection"
	switch item := s.collection(step.Collection, path); {
	case item == nil:
	case slices.Contains(s.looping, step.Collection):
		s.fault(path, "an outer loop is already over this collection, which has only one current row")
	default:
		item.read = true
	}
	s.looping = append(s.looping, step.Collection)
	if !s.steps(step.Steps, step.Path+".steps") {
		s.fault(step.Path+".steps", "every path raises, so the loop never reaches a second row; put the raise under a decide")
	}
	s.looping = s.looping[:len(s.looping)-1]
}

func (s *scope) while(step *Step) {
	s.flag(step)
	if !s.steps(step.Steps, step.Path+".steps") {
		s.fault(step.Path+".steps", "every path raises, so the loop never reaches a second pass; put the raise under a decide")
	}
}

// guarded checks steps on which no block can be drawn: those inside one, and those of a recovery.
func (s *scope) guarded(steps []Step, path string) (continues bool) {
	outer := s.inBlock
	s.inBlock = true
	continues = s.steps(steps, path)
	s.inBlock = outer
	return continues
}

// block checks the steps of a try or a retry.
func (s *scope) block(step *Step) (continues bool) {
	if s.existing {
		s.fault(step.Path+".do", "%s needs a block of its own: an existing page may already have one there, so add it in Studio", step.Do)
	}
	s.page.HasBlocks = true
	return s.guarded(step.Steps, step.Path+".steps")
}

func (s *scope) try(step *Step) (continues bool) {
	continues = s.block(step)
	if step.ExceptionType != "" {
		s.store(step.ExceptionType, Item{Type: expr.Text}, step.Path+".exceptionType")
	}
	if step.ExceptionDetail != "" {
		s.store(step.ExceptionDetail, Item{Type: expr.Text}, step.Path+".exceptionDetail")
	}
	path := step.Path + ".catch"
	if !step.Rethrow {
		continues = s.steps(step.Catch, path) || continues
	} else if !s.guarded(step.Catch, path) {
		s.fault(step.Path+".rethrow", "can never happen, because catch always raises")
	}
	// Inside another block it becomes a page, which must be able to end.
	if s.inBlock && !continues {
		s.fault(step.Path+".steps", "every path of this inner try raises; put the raise under a decide")
	}
	return continues
}

func (s *scope) retry(step *Step) {
	if !s.block(step) {
		s.fault(step.Path+".steps", "every path raises, so no attempt can succeed; put the raise under a decide")
	}
	if !s.steps(step.Between, step.Path+".between") {
		s.fault(step.Path+".between", "every path raises, so there is never a second attempt")
	}
}

func (s *scope) addRow(step *Step) {
	path := step.Path + ".collection"
	item := s.collection(step.Collection, path)
	switch {
	case item == nil:
		return
	case len(item.fields) == 0:
		s.fault(path, "a collection needs fields to take a row; declare them")
		return
	case slices.Contains(s.looping, step.Collection):
		s.fault(path, "a new row becomes the current one, so a loop's collection cannot take one inside that loop")
	}
	item.stored = true
	for _, name := range slices.Sorted(maps.Keys(step.Values)) {
		value, valuePath := step.Values[name], member(step.Path+".values", name)
		dataType, known := item.fields[name]
		if !known {
			s.choose(valuePath, maps.Keys(item.fields), "no such field")
			continue
		}
		s.value(&value, dataType, valuePath)
		if value.Literal == nil && strings.Contains(value.Source, "["+step.Collection+".") {
			s.fault(valuePath, "would read the new, blank row; calculate the value into an item first")
		}
		step.Values[name] = value
	}
}

// markItem checks a step that acts on a consumer's current item.
func (s *scope) markItem(step *Step) {
	if !s.worksQueue {
		s.fault(step.Path+".do", "%s acts on a queue's current item, so it belongs in one of consumer.pages", step.Do)
	}
	s.flow.marksItem = true
	path := step.Path + ".value"
	s.required(step.Value, expr.Text, path)
	if step.Value == nil || step.Value.Literal == nil {
		return
	}
	if step.Do == Tag {
		s.checkTag(step.Value.Literal.Text, path)
	} else if len([]rune(step.Value.Literal.Text)) > MaxKey {
		s.fault(path, "a status has at most %d characters", MaxKey)
	}
}

func (c *checker) checkTag(tag, path string) {
	tag = strings.TrimSpace(tag)
	if tag == "" || tag[0] == '+' || tag[0] == '-' || strings.Contains(tag, ";") {
		c.fault(path, "a tag cannot be blank, start with + or -, or hold ;")
	}
}
