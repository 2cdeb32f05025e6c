// Package xref indexes who calls whom in some exports, and which stages use each
// action, queue, credential, environment variable, data item, element and exception type.
package xref

import (
	"maps"
	"slices"
	"sync"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/mask"
)

// Index is safe for concurrent use. Each part is gathered when it is first asked for.
type Index struct {
	Exports *model.Exports
	// Secrets masks the secrets that the exports store as values.
	Secrets func() *mask.Masker

	calls     func() *callGraph
	elements  func() map[*model.Element][]*model.Stage
	variables func() map[string]model.Variable
	// users and writers map each *model.Definition to its itemStages.
	users, writers sync.Map
}

// New returns the index of some exports.
func New(exports *model.Exports) *Index {
	x := &Index{Exports: exports}
	x.Secrets = sync.OnceValue(func() *mask.Masker { return secret.Known(exports) })
	x.calls = sync.OnceValue(x.gatherCalls)
	x.elements = sync.OnceValue(x.gatherElements)
	x.variables = sync.OnceValue(x.gatherVariables)
	return x
}

// Prose returns a note or a description with what may be a secret hidden.
func (x *Index) Prose(text string) string { return x.Secrets().Mask(secret.Prose(text)) }

type callGraph struct {
	pages map[*model.Page][]*model.Stage
	// definitions also has the calls to actions that the object lacks.
	definitions map[*model.Definition][]*model.Stage
	webAPIs     map[*model.WebAPI][]*model.Stage
}

func (x *Index) gatherCalls() *callGraph {
	graph := &callGraph{
		pages:       map[*model.Page][]*model.Stage{},
		definitions: map[*model.Definition][]*model.Stage{},
		webAPIs:     map[*model.WebAPI][]*model.Stage{},
	}
	for _, def := range x.Exports.Definitions {
		for _, stage := range def.Stages {
			if stage.Page == nil {
				continue
			}
			if page := stage.CalledPage(); page != nil {
				graph.pages[page] = append(graph.pages[page], stage)
			}
			if api := x.Exports.WebAPI(def, stage.Object); api != nil && stage.Type == model.Action {
				graph.webAPIs[api] = append(graph.webAPIs[api], stage)
			}
			for _, callee := range x.versionsCalled(stage) {
				graph.definitions[callee] = append(graph.definitions[callee], stage)
				page := callee.Pages[0]
				if stage.Type == model.Action {
					page = callee.Action(stage.Action)
				}
				if page != nil {
					graph.pages[page] = append(graph.pages[page], stage)
				}
			}
		}
	}
	return graph
}

// versionsCalled returns the definition that an Action or Process stage calls: the one in
// its own file, or else each version that other files hold, since any may be the one in use.
func (x *Index) versionsCalled(stage *model.Stage) []*model.Definition {
	from := stage.Page.Definition
	var callee *model.Definition
	switch stage.Type {
	case model.Action:
		callee = x.Exports.Object(from, stage.Object)
	case model.Process:
		callee = x.Exports.Process(from, stage.Callee)
	}
	switch {
	case callee == nil:
		return nil
	case x.Exports.Document(callee) == x.Exports.Document(from):
		return []*model.Definition{callee}
	}
	return slices.DeleteFunc(slices.Clone(x.Exports.Named(callee.Name)), func(def *model.Definition) bool { return def.Object != callee.Object })
}

// Callers returns the stages that call a page. Callers share the list.
func (x *Index) Callers(page *model.Page) []*model.Stage { return x.calls().pages[page] }

// DefinitionCallers returns the Action or Process stages that call a definition. Callers share the list.
func (x *Index) DefinitionCallers(def *model.Definition) []*model.Stage {
	return x.calls().definitions[def]
}

// WebAPICallers returns the stages that call a web API. Callers share the list.
func (x *Index) WebAPICallers(api *model.WebAPI) []*model.Stage { return x.calls().webAPIs[api] }

// PagesOf returns the pages whose runs depend on a stage: its own or, for a
// global data item that is in use, those that use it.
func (x *Index) PagesOf(stage *model.Stage) []*model.Page {
	if stage.Item == nil || stage.Item.Private || len(x.ItemUses(stage)) == 0 {
		return []*model.Page{stage.Page}
	}
	var pages []*model.Page
	for _, user := range x.ItemUses(stage) {
		pages = append(pages, user.Page)
	}
	return pages
}

// Impact is what depends on some pages.
type Impact struct {
	// Callers are the stages that lead to one of the pages, however indirectly, nearest first.
	Callers []*model.Stage
	// Processes are the names of those that hold one of the pages or callers, sorted.
	Processes []string
}

// Impact follows the call chain upward from some pages. An object's Initialise
// and Clean Up pages run for every caller of the object.
func (x *Index) Impact(pages ...*model.Page) Impact {
	var impact Impact
	processes := map[string]bool{}
	seenPages, seenCallers := map[*model.Page]bool{}, map[*model.Stage]bool{}
	for pending := slices.Clone(pages); len(pending) > 0; pending = pending[1:] {
		page := pending[0]
		if seenPages[page] {
			continue
		}
		seenPages[page] = true
		def, callers := page.Definition, x.Callers(page)
		if !def.Object {
			processes[def.Name] = true
		} else if page.ID == "" || page.CleanUp {
			callers = x.DefinitionCallers(def)
		}
		for _, caller := range callers {
			if !seenCallers[caller] {
				seenCallers[caller] = true
				impact.Callers = append(impact.Callers, caller)
				pending = append(pending, caller.Page)
			}
		}
	}
	impact.Processes = slices.Sorted(maps.Keys(processes))
	return impact
}

func (x *Index) gatherElements() map[*model.Element][]*model.Stage {
	uses := map[*model.Element][]*model.Stage{}
	for _, def := range x.Exports.Definitions {
		app := x.Exports.Application(def)
		for _, stage := range def.Stages {
			for step := range stage.Operations() {
				if element := app.Element(step.Element); element != nil && stage.Page != nil {
					uses[element] = appendOnce(uses[element], stage)
				}
			}
		}
	}
	return uses
}

// appendOnce adds a stage, unless it was the last to be added.
func appendOnce(stages []*model.Stage, stage *model.Stage) []*model.Stage {
	if len(stages) > 0 && stages[len(stages)-1] == stage {
		return stages
	}
	return append(stages, stage)
}

// ElementUses returns the stages that act on an element or wait for it, in the
// objects that borrow its model too. Callers share the list.
func (x *Index) ElementUses(element *model.Element) []*model.Stage { return x.elements()[element] }

// itemStages lists some stages for each data item of a definition.
type itemStages map[*model.Stage][]*model.Stage

// stagesByItem returns, from a cache if it is there, the stages that give the name of each item of a definition.
func stagesByItem(cache *sync.Map, def *model.Definition, names func(*model.Stage) []string) itemStages {
	if known, ok := cache.Load(def); ok {
		return known.(itemStages)
	}
	found := itemStages{}
	for _, stage := range def.Stages {
		if stage.Page == nil || !stage.Runs() {
			continue
		}
		for _, name := range names(stage) {
			if item := Item(stage.Page, name); item != nil {
				found[item] = appendOnce(found[item], stage)
			}
		}
	}
	cache.Store(def, found)
	return found
}

func allItemNames(stage *model.Stage) []string {
	var names []string
	for _, slot := range stage.Slots() {
		for span := range ItemNames(stage, slot) {
			names = append(names, span.Text)
		}
	}
	return names
}

// ItemUses returns the stages that read a data item or store in it. Callers share the list.
func (x *Index) ItemUses(item *model.Stage) []*model.Stage {
	return stagesByItem(&x.users, item.Page.Definition, allItemNames)[item]
}

// ItemWriters returns the stages that store in a data item, or in a field of it. Callers share the list.
func (x *Index) ItemWriters(item *model.Stage) []*model.Stage {
	return stagesByItem(&x.writers, item.Page.Definition, (*model.Stage).Targets)[item]
}

func (x *Index) gatherVariables() map[string]model.Variable {
	variables := map[string]model.Variable{}
	for _, release := range x.Exports.Releases {
		for _, v := range release.Variables {
			variables[model.Fold(v.Name)] = v
		}
	}
	return variables
}

// Variable finds an environment variable that one of the releases holds.
func (x *Index) Variable(name string) (model.Variable, bool) {
	v, found := x.variables()[model.Fold(name)]
	return v, found
}
