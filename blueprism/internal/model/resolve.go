package model

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/shared/phrase"
)

// NameError is a name that someone typed, and that means nothing or several things.
type NameError struct {
	// Argument is such as "definition", "page" or "stage".
	Argument, Problem string
	Candidates        []string
	// Ambiguous says that the name fits each of the candidates.
	Ambiguous bool
}

func (e *NameError) Error() string {
	const budget = 4000
	return fmt.Sprintf("%s: %s %q", e.Argument, e.Problem, ShortList(e.Candidates, budget))
}

// ShortList clips names and keeps as many as fit in a number of bytes.
func ShortList(names []string, budget int) []string {
	var kept []string
	for i, name := range names {
		name = phrase.Line(name, 200)
		budget -= len(name) + len(`"",`)
		if budget < 0 {
			return append(kept, fmt.Sprintf("… and %d more", len(names)-i))
		}
		kept = append(kept, name)
	}
	return kept
}

// bestMatches returns the things that have the typed id, or else exactly that
// name, or else that name by [SameName].
func bestMatches[T any](things []T, typed string, identify func(T) (id, name string)) []T {
	var byID, exact, loose []T
	wanted := looseName(typed)
	for _, thing := range things {
		id, name := identify(thing)
		switch {
		case id != "" && strings.EqualFold(id, strings.TrimSpace(typed)):
			byID = append(byID, thing)
		case name == typed:
			exact = append(exact, thing)
		case len(exact) == 0 && strings.EqualFold(looseName(name), wanted):
			loose = append(loose, thing)
		}
	}
	switch {
	case len(byID) > 0:
		return byID
	case len(exact) > 0:
		return exact
	}
	return loose
}

func labels[T any](things []T, label func(T) string) []string {
	all := make([]string, len(things))
	for i, thing := range things {
		all[i] = label(thing)
	}
	return all
}

// notFound lists each of the names that would have been right once.
func notFound(argument, problem string, names []string) *NameError {
	seen := map[string]bool{}
	names = slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
	return &NameError{Argument: argument, Problem: problem + "; choose from", Candidates: names}
}

func definitionName(def *Definition) string { return def.Name }

// definitions returns those that a name or an id means. A blank one means all.
func (e *Exports) definitions(name string) ([]*Definition, error) {
	if name == "" {
		return e.Definitions, nil
	}
	found := bestMatches(e.Definitions, name, func(def *Definition) (string, string) { return def.ID, def.Name })
	if len(found) == 0 {
		return nil, notFound("definition", fmt.Sprintf("there is no %q", phrase.Line(name, 120)), labels(e.Definitions, definitionName))
	}
	if len(found) > 1 {
		twins := labels(found, func(def *Definition) string {
			return strings.TrimSpace(def.ID + " " + filepath.ToSlash(e.shortPath(def)))
		})
		return nil, &NameError{Argument: "definition", Problem: "several have that name; give one's id, or its file as the path:", Candidates: twins, Ambiguous: true}
	}
	return found, nil
}

// shortPath names a definition's file from the folder that holds all the documents.
func (e *Exports) shortPath(def *Definition) string {
	path := e.homes[def].Path
	folder, _ := filepath.Split(path)
	for _, doc := range e.Documents {
		for !strings.HasPrefix(doc.Path, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	return path[len(folder):]
}

// FindDefinition finds a process or object by name or id. The name may be blank
// when there is only one. Like the other Find methods, it disregards letter
// case and spacing unless that makes the name ambiguous, and its error is a [*NameError].
func (e *Exports) FindDefinition(name string) (*Definition, error) {
	found, err := e.definitions(name)
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, &NameError{Argument: "definition", Problem: "name one of", Candidates: labels(found, definitionName), Ambiguous: true}
	}
	return found[0], nil
}

// pages returns those that the names mean. A blank name means all.
func (e *Exports) pages(definition, page string) ([]*Page, error) {
	definitions, err := e.definitions(definition)
	if err != nil {
		return nil, err
	}
	var all []*Page
	for _, def := range definitions {
		all = append(all, def.Pages...)
	}
	if page == "" {
		return all, nil
	}
	found := bestMatches(all, page, func(p *Page) (string, string) { return p.ID, p.Name })
	switch {
	case len(found) > 0:
		return found, nil
	case len(definitions) == 1:
		problem := fmt.Sprintf("%q has no page %q", phrase.Line(definitions[0].Name, 120), phrase.Line(page, 120))
		return nil, notFound("page", problem, labels(all, func(p *Page) string { return p.Name }))
	}
	return nil, notFound("definition", fmt.Sprintf("none has a page %q", phrase.Line(page, 120)), labels(definitions, definitionName))
}

// FindPage finds a page or action by name or id. The definition may be blank
// when only one has that page. A blank page means the definition's first.
func (e *Exports) FindPage(definition, page string) (*Page, error) {
	if page == "" {
		def, err := e.FindDefinition(definition)
		if err != nil {
			return nil, err
		}
		return def.Pages[0], nil
	}
	found, err := e.pages(definition, page)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 1:
		return found[0], nil
	case found[0].Definition == found[len(found)-1].Definition:
		twins := labels(found, func(p *Page) string { return p.ID })
		return nil, &NameError{Argument: "page", Problem: "several have that name; give one's id:", Candidates: twins, Ambiguous: true}
	}
	owners := labels(found, func(p *Page) string { return p.Definition.Name })
	return nil, &NameError{Argument: "definition", Problem: "name one of", Candidates: owners, Ambiguous: true}
}

// FindStage finds a stage by name or id. The definition and the page may be
// blank when they are not needed to tell it from others. Of several namesakes,
// only those that suit count, if any does. Suits may be nil.
func (e *Exports) FindStage(definition, page, stage string, suits func(*Stage) bool) (*Stage, error) {
	pages, err := e.pages(definition, page)
	if err != nil {
		return nil, err
	}
	return findStage(pages, stage, suits)
}

// FindStage is like [Exports.FindStage], on one page.
func (p *Page) FindStage(stage string, suits func(*Stage) bool) (*Stage, error) {
	return findStage([]*Page{p}, stage, suits)
}

func findStage(pages []*Page, stage string, suits func(*Stage) bool) (*Stage, error) {
	var all []*Stage
	for _, p := range pages {
		all = append(all, p.Stages...)
	}
	unsuited := func(s *Stage) bool { return suits != nil && !suits(s) }
	found := bestMatches(all, stage, func(s *Stage) (string, string) { return s.ID, s.Name })
	if suited := slices.DeleteFunc(slices.Clone(found), unsuited); len(suited) > 0 {
		found = suited
	}
	switch len(found) {
	case 0:
		names := labels(slices.DeleteFunc(all, unsuited), func(s *Stage) string { return s.Name })
		return nil, notFound("stage", fmt.Sprintf("there is no %q", phrase.Line(stage, 120)), names)
	case 1:
		return found[0], nil
	}
	twins := labels(found, func(s *Stage) string {
		return fmt.Sprintf("%s: %s on %s / %s at %.0f,%.0f", s.ID, s.Type, s.Page.Definition.Name, s.Page.Name, s.Display.X, s.Display.Y)
	})
	problem := fmt.Sprintf("%q is ambiguous; give the definition and page, or the id of one of", phrase.Line(stage, 120))
	return nil, &NameError{Argument: "stage", Problem: problem, Candidates: twins, Ambiguous: true}
}

// FindElement finds an element by name, path or id, and the object whose model holds it.
// The definition may be that object, one that borrows its model, or blank.
func (e *Exports) FindElement(definition, element string) (*Element, *Definition, error) {
	definitions, err := e.definitions(definition)
	if err != nil {
		return nil, nil, err
	}
	var all []*Element
	owners := map[*Element]*Definition{}
	for _, def := range definitions {
		owner := e.ModelOwner(def)
		if owner == nil || owner.Application == nil || owners[owner.Application.Root] != nil {
			continue
		}
		for _, candidate := range owner.Application.Elements {
			all = append(all, candidate)
			owners[candidate] = owner
		}
	}
	found := bestMatches(all, element, func(el *Element) (string, string) { return el.ID, el.Name })
	if len(found) == 0 {
		found = bestMatches(all, element, func(el *Element) (string, string) { return "", el.Path() })
	}
	if leaves := slices.DeleteFunc(slices.Clone(found), func(el *Element) bool { return el.Group }); len(leaves) > 0 {
		found = leaves
	}
	switch len(found) {
	case 0:
		return nil, nil, notFound("element", fmt.Sprintf("there is no %q", phrase.Line(element, 120)), labels(all, func(el *Element) string { return el.Name }))
	case 1:
		return found[0], owners[found[0]], nil
	}
	twins := labels(found, func(el *Element) string { return fmt.Sprintf("%s: %s in %s", el.ID, el.Path(), owners[el].Name) })
	problem := fmt.Sprintf("%q is ambiguous; give the definition, or the path or id of one of", phrase.Line(element, 120))
	return nil, nil, &NameError{Argument: "element", Problem: problem, Candidates: twins, Ambiguous: true}
}
