package trial

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// site is where a call is made: a stage, or else a function wherever it is used.
type site struct {
	stage    *model.Stage
	function string
}

func siteOf(call rehearsal.Call) site {
	if call.Function != "" {
		return site{function: call.Function}
	}
	return site{stage: call.Stage}
}

// namedSite is a site that a name stands for. Of two names for one site, that of the higher rank is the more exact.
type namedSite struct {
	site
	rank int
}

// targets finds the calls that a stub or an expectation names.
type targets struct {
	exports *model.Exports
	// byName is keyed by folded name.
	byName func() map[string][]namedSite
}

func newTargets(exports *model.Exports) targets {
	return targets{exports: exports, byName: sync.OnceValue(func() map[string][]namedSite {
		index := map[string][]namedSite{}
		for _, definition := range exports.Definitions {
			for _, stage := range definition.Stages {
				if stage.Page == nil || !rehearsal.Hooked(stage) {
					continue
				}
				for rank, name := range namesOf(exports, stage) {
					index[foldTarget(name)] = append(index[foldTarget(name)], namedSite{site: site{stage: stage}, rank: rank})
				}
			}
		}
		return index
	})}
}

// namesOf lists the names of a stage's call, the least exact first.
func namesOf(exports *model.Exports, stage *model.Stage) []string {
	target := rehearsal.Call{Stage: stage}.Target(exports)
	object, _, _ := strings.Cut(target, "::")
	page, definition := stage.Page.Name, stage.Page.Definition.Name
	names := []string{"", "", target, stage.Name, definition + "::" + stage.Name, page + "::" + stage.Name, definition + "::" + page + "::" + stage.Name}
	if stage.Type == model.Action {
		names[0] = object + "::*"
		names[1] = stage.Object + "::" + stage.Action
	}
	return names
}

func foldTarget(name string) string {
	parts := strings.Split(name, "::")
	for i, part := range parts {
		parts[i] = strings.ToLower(strings.Join(strings.Fields(part), " "))
	}
	return strings.Join(parts, "::")
}

func (t targets) find(name string) ([]namedSite, error) {
	if function, called := strings.CutSuffix(name, "()"); called && (expr.AsksSession(function) || t.callsUnknown(function)) {
		return []namedSite{{site: site{function: function}}}, nil
	}
	if sites := t.byName()[foldTarget(name)]; len(sites) > 0 && strings.TrimSpace(name) != "" {
		return sites, nil
	}
	return nil, fmt.Errorf("no stage makes this call; name it as Object::Action, by its stage's name, or as IsStopRequested(). The nearest are %q", t.nearest(name))
}

// callsUnknown reports whether an expression calls a function that the interpreter lacks.
func (t targets) callsUnknown(function string) bool {
	if expr.ResultOf(function) != expr.Unknown {
		return false
	}
	for _, definition := range t.exports.Definitions {
		for _, stage := range definition.Stages {
			for _, source := range stage.Expressions() {
				parsed, err := expr.Parse(source)
				if err == nil && slices.Contains(slices.Collect(parsed.Functions()), function) {
					return true
				}
			}
		}
	}
	return false
}

// nearest lists the targets that share the most words with a name.
func (t targets) nearest(name string) []string {
	const maxListed = 8
	words := strings.Fields(strings.NewReplacer(":", " ", ".", " ").Replace(foldTarget(name)))
	scores := map[string]int{}
	for _, definition := range t.exports.Definitions {
		for _, stage := range definition.Stages {
			if stage.Page == nil || !rehearsal.Hooked(stage) {
				continue
			}
			target := rehearsal.Call{Stage: stage}.Target(t.exports)
			lacking := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Contains(strings.ToLower(target), word) })
			scores[target] = len(lacking)
		}
	}
	names := slices.Sorted(maps.Keys(scores))
	slices.SortStableFunc(names, func(a, b string) int { return scores[a] - scores[b] })
	return names[:min(len(names), maxListed)]
}
