package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// call fits "Object::Action", or either half alone. A page that its own definition
// calls goes by "Definition::Page", and a process by its name.
func (s *searcher) call(stage *model.Stage) string {
	switch stage.Type {
	case model.Action:
		object := describe.ObjectName(stage)
		callee := object + "::" + stage.Action
		if s.names(callee) || s.means(stage.Object+"::"+stage.Action) || s.means(object) || s.means(stage.Action) || s.means("::"+stage.Action) {
			return "calls " + callee
		}
	case model.SubSheet:
		page := stage.CalledPage()
		if page == nil || s.pattern != nil {
			return ""
		}
		qualified := s.names(page.Definition.Name + "::" + page.Name)
		switch {
		case qualified && page.Definition.Object && page.Published:
			s.elsewhere("%s calls the action as a page of its own object", stage.Place())
		case qualified, s.means(page.Name):
			return "calls the page " + page.Name
		}
	case model.Process:
		if page := s.Exports.Callee(stage); page != nil && s.names(page.Definition.Name) {
			return "calls the process " + page.Definition.Name
		}
	}
	return ""
}

func (s *searcher) findShipped(kind xref.ResourceKind) {
	for _, entry := range s.Shipped() {
		if entry.Kind == kind && s.names(entry.Name) {
			s.elsewhere("the release %q holds the %s %q", entry.Document.Release.Name, kind, entry.Name)
		}
	}
}

func (s *searcher) elsewhere(format string, args ...any) {
	s.result.Elsewhere = append(s.result.Elsewhere, fmt.Sprintf(format, args...))
}

func (s *searcher) resource(kind xref.ResourceKind, stage *model.Stage) string {
	for _, resource := range s.Resources(stage) {
		if resource.Kind != kind {
			continue
		}
		action := describe.ObjectName(stage) + "::" + stage.Action
		i := slices.IndexFunc(resource.Names, s.names)
		switch {
		case i >= 0 && strings.Contains(resource.Expression, "["):
			return fmt.Sprintf("%s on %q, through %s", action, resource.Names[i], secret.Scrub(resource.Expression))
		case i >= 0:
			return fmt.Sprintf("%s on %q", action, resource.Names[i])
		case s.means(resource.Expression):
			return action + " on " + secret.Scrub(resource.Expression)
		case resource.Open:
			s.result.Computed = append(s.result.Computed, stage)
		}
	}
	return ""
}

// findItems notes the data items that fit, or whose field does, and the stages that name them.
func (s *searcher) findItems(onlyVariables bool) {
	for _, def := range s.Exports.Definitions {
		for _, item := range def.Stages {
			if item.Item == nil || item.Page == nil || onlyVariables && !item.IsEnvironment() {
				continue
			}
			whole := s.names(item.Name)
			if !whole && !strings.HasPrefix(model.Fold(s.query), model.Fold(item.Name)+".") {
				continue
			}
			if whole {
				s.items[item] = "declares [" + item.Name + "], " + item.Item.DataType
			}
			for _, stage := range s.ItemUses(item) {
				s.noteUse(stage, item, whole)
			}
		}
	}
}

func (s *searcher) noteUse(stage, item *model.Stage, whole bool) {
	var uses []string
	if s.items[stage] != "" {
		uses = append(uses, s.items[stage])
	}
	for _, slot := range stage.Slots() {
		for span := range xref.ItemNames(stage, slot) {
			if xref.Item(stage.Page, span.Text) != item || !whole && !s.means(span.Text) {
				continue
			}
			verb := "reads"
			switch {
			case span.Literal:
				verb = "names"
			case slot.NamesItem && stage.Type != model.End && slot.Role != model.RoleLoop:
				verb = "stores in"
			}
			if use := verb + " [" + span.Text + "]"; !slices.Contains(uses, use) {
				uses = append(uses, use)
			}
		}
	}
	s.items[stage] = strings.Join(uses, ", ")
}

// findElements notes the elements that the query names or, if there are none, those whose selector holds it.
func (s *searcher) findElements() {
	s.eachElement(func(element *model.Element) bool {
		return s.names(element.Name) || s.means(element.Path()) || strings.EqualFold(element.ID, s.query)
	})
	if len(s.elements) == 0 {
		s.bySelector = true
		s.findSelectors()
	}
}

func (s *searcher) findSelectors() {
	s.eachElement(func(element *model.Element) bool {
		return slices.ContainsFunc(describe.Selector(element), func(p describe.Property) bool { return s.holds(p.Value) })
	})
}

func (s *searcher) eachElement(fits func(*model.Element) bool) {
	for _, def := range s.Exports.Definitions {
		if def.Application == nil {
			continue
		}
		for _, element := range def.Application.Elements {
			if !element.Group && fits(element) {
				s.elements[element] = fmt.Sprintf("%q", element.Path())
				s.elsewhere("the element %q of %q: %s", element.Path(), def.Name, describe.Line(describe.Selector(element)))
			}
		}
	}
}

// element fits a step on an element that was noted. With a query that is part of
// a selector, it also fits a step that passes it to a dynamic attribute.
func (s *searcher) element(stage *model.Stage) string {
	for step := range stage.Operations() {
		element := s.Exports.Application(stage.Page.Definition).Element(step.Element)
		if element == nil {
			continue
		}
		action := cmp.Or(step.Action, string(stage.Type))
		if name := s.elements[element]; name != "" {
			return action + " on " + name
		}
		for _, parameter := range step.Parameters {
			if s.bySelector && s.spells(stage.Page, parameter.Expression) {
				return fmt.Sprintf("%s on %q, with %s %s", action, element.Path(), parameter.Name, secret.Scrub(parameter.Expression))
			}
		}
	}
	return ""
}

// spells reports whether an expression holds the query: in a literal, or in the
// initial value or a calculation of an item that it names.
func (s *searcher) spells(page *model.Page, source string) bool {
	inLiteral := func(source string) bool { return s.holds(secret.Scrub(strings.ReplaceAll(source, `""`, `"`))) }
	for span := range xref.Spans(source) {
		item := xref.Item(page, span.Text)
		if span.Literal || item == nil || secret.Item(page, span.Text) {
			continue
		}
		calculated := slices.ContainsFunc(s.ItemWriters(item), func(writer *model.Stage) bool {
			return slices.ContainsFunc(writer.Assignments, func(a model.Assignment) bool { return a.Item == span.Text && inLiteral(a.Expression) })
		})
		if calculated || s.holds(secret.Scrub(item.Item.Initial)) {
			return true
		}
	}
	return inLiteral(source)
}

func (s *searcher) exception(stage *model.Stage) string {
	for _, use := range xref.ExceptionTypes(stage) {
		switch {
		case !s.names(use.Type):
		case use.Tested:
			return fmt.Sprintf("tests for %q", use.Type)
		default:
			return fmt.Sprintf("throws %q", use.Type)
		}
	}
	return ""
}
