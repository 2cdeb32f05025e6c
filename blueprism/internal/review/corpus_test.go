package review_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/review"
)

func TestCorpusHasNoErrors(t *testing.T) {
	corpus := modeltest.Corpus(t)
	sets := []*model.Exports{corpus}
	for _, doc := range corpus.Documents {
		sets = append(sets, model.NewExports(doc))
	}
	for _, exports := range sets {
		for _, f := range run(t, exports).Findings {
			if f.Severity == review.Error || f.Rule == "bad-expression" {
				t.Errorf("%+v", f)
			}
		}
	}
}

// A seeding is one kind of fault, and the rules that may catch it.
type seeding struct {
	rules []string
	// offer returns what puts the fault at a stage, or nil if it has no place there.
	offer func(s *model.Stage) func()
}

var seedings = map[string]seeding{
	"cut link": {[]string{"missing-link"}, func(s *model.Stage) func() {
		if s.OnSuccess+s.OnFalse == "" {
			return nil
		}
		return func() { s.OnSuccess, s.OnFalse = "", "" }
	}},
	"renamed data item": {[]string{"unknown-data", "hidden-data"}, func(s *model.Stage) func() {
		for _, source := range s.Expressions() {
			e, err := expr.Parse(source)
			if err != nil || s.Throw != nil && s.Throw.Rethrow {
				continue
			}
			for name := range e.Items() {
				if item, _ := s.Page.Resolve(name); item != nil {
					return func() { renameItems(s.Page.Definition, item.Name) }
				}
			}
		}
		return nil
	}},
	"broken expression": {[]string{"bad-expression"}, func(s *model.Stage) func() {
		switch {
		case s.Expression != "":
			return func() { s.Expression += " +" }
		case len(s.Assignments) > 0:
			return func() { s.Assignments[0].Expression += ")" }
		case len(s.Choices) > 0:
			return func() { s.Choices[0].Expression += `"` }
		case len(s.Inputs) > 0 && s.Type != model.Start:
			return func() { s.Inputs[0].Expression += "[" }
		}
		return nil
	}},
	"removed page": {[]string{"missing-page"}, func(s *model.Stage) func() {
		if s.CalledPage() == nil || s.CalledPage() == s.Page {
			return nil
		}
		def := s.Page.Definition
		return func() { def.Pages = slices.DeleteFunc(def.Pages, func(p *model.Page) bool { return p.ID == s.Callee }) }
	}},
	"removed element": {[]string{"missing-element"}, func(s *model.Stage) func() {
		for step := range s.Operations() {
			if element := s.Page.Definition.Application.Element(step.Element); element != nil && element.Parent != nil {
				return func() {
					element.Parent.Children = slices.DeleteFunc(element.Parent.Children, func(e *model.Element) bool { return e == element })
				}
			}
		}
		return nil
	}},
	"duplicated id": {[]string{"duplicate-id"}, func(s *model.Stage) func() {
		if s.Page.Info == nil {
			return nil
		}
		return func() { s.ID = s.Page.Info.ID }
	}},
}

func renameItems(def *model.Definition, name string) {
	for _, stage := range def.Stages {
		if stage.Item != nil && stage.Name == name {
			stage.Name += " renamed"
		}
	}
}

// markLive notes a page and those that it calls. A fault elsewhere is only a warning.
func markLive(page *model.Page, live map[*model.Page]bool) {
	if page == nil || live[page] {
		return
	}
	live[page] = true
	for _, stage := range page.Flow() {
		markLive(stage.CalledPage(), live)
	}
}

// Each definition of the corpus gets one fault of each kind, at a seeded place.
func TestSeededFaultsAreCaught(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	definitions := modeltest.Corpus(t).Definitions
	seeded := map[string]int{}
	for _, original := range definitions {
		source := string(model.EncodeDefinition(original))
		for _, kind := range slices.Sorted(maps.Keys(seedings)) {
			def := modeltest.Exports(t, source).Definitions[0]
			var faults []func()
			live := map[*model.Page]bool{}
			markLive(def.Pages[0], live)
			for _, page := range def.Pages {
				if page.Published {
					markLive(page, live)
				}
			}
			for _, page := range def.Pages {
				for _, stage := range page.Flow() {
					if fault := seedings[kind].offer(stage); fault != nil && live[page] {
						faults = append(faults, fault)
					}
				}
			}
			if len(faults) == 0 {
				continue
			}
			faults[random.IntN(len(faults))]()
			seeded[kind]++
			report := run(t, modeltest.Exports(t, string(model.EncodeDefinition(def))))
			if !slices.ContainsFunc(report.Findings[:report.Errors], func(f review.Finding) bool { return slices.Contains(seedings[kind].rules, f.Rule) }) {
				t.Errorf("%s in %s: no error of %s", kind, def.Name, strings.Join(seedings[kind].rules, " or "))
			}
		}
	}
	if t.Log(seeded); len(seeded) != len(seedings) {
		t.Errorf("some kinds of fault found no place: %v", seeded)
	}
}
