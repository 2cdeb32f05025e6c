// Package outline summarises exports: what they hold, who calls whom, and the
// flow of a page as text or as a diagram.
package outline

import (
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
)

// Totals counts definitions and their parts. Each first page counts as a page.
type Totals struct {
	Processes int `json:"processes"`
	Objects   int `json:"objects"`
	Pages     int `json:"pages"`
	Stages    int `json:"stages"`
}

// Count adds up definitions.
func Count(definitions ...*model.Definition) (t Totals) {
	for _, def := range definitions {
		if def.Object {
			t.Objects++
		} else {
			t.Processes++
		}
		t.Pages += len(def.Pages)
		t.Stages += len(def.Stages)
	}
	return t
}

// Uses is what some pages need from outside themselves. Each list is sorted. A
// queue or credential whose name only a run can tell is given as its expression.
type Uses struct {
	// Callees are objects and processes, Actions are "Object::Action", and Pages are of the same definition.
	Callees, Actions, Pages        []string
	Queues, Credentials, Variables []string
}

// Finder finds what the definitions of some exports use.
type Finder struct {
	exports *model.Exports
	// variables are the values of the releases' environment variables.
	variables map[string]string
	stored    map[*model.Definition]map[*model.Stage]bool
}

// NewFinder prepares to search the exports.
func NewFinder(exports *model.Exports) *Finder {
	f := &Finder{exports, map[string]string{}, map[*model.Definition]map[*model.Stage]bool{}}
	for _, doc := range exports.Documents {
		if doc.Release != nil {
			for _, v := range doc.Release.Variables {
				f.variables[v.Name] = describe.Value("", v.Type, v.Name, v.Value).Value
			}
		}
	}
	return f
}

type names map[string]bool

func (n names) sorted() []string {
	delete(n, "")
	return slices.Sorted(maps.Keys(n))
}

// Uses searches pages.
func (f *Finder) Uses(pages ...*model.Page) Uses {
	callees, actions, called, queues, credentials, variables := names{}, names{}, names{}, names{}, names{}, names{}
	for _, page := range pages {
		for _, stage := range page.Stages {
			switch {
			case stage.Item != nil && stage.Item.Exposure == "Environment":
				variables[stage.Name] = true
			case stage.CalledPage() != nil:
				called[stage.CalledPage().Name] = true
			case stage.Type == model.Process:
				name := "process " + stage.Callee
				if callee := f.exports.Process(page.Definition, stage.Callee); callee != nil {
					name = callee.Name
				}
				callees[name], actions[name] = true, true
			case stage.Type == model.Action && stage.Object != "":
				object := describe.ObjectName(stage)
				callees[object], actions[object+"::"+stage.Action] = true, true
				if stage.Object == catalog.WorkQueues {
					queues[f.name(stage, "Queue Name")] = true
				}
				if stage.Object == catalog.Credentials {
					credentials[f.name(stage, "Credentials Name")] = true
				}
			}
		}
	}
	return Uses{callees.sorted(), actions.sorted(), called.sorted(), queues.sorted(), credentials.sorted(), variables.sorted()}
}

// Everything is like Uses for all the exports, with what their releases declare.
func (f *Finder) Everything() Uses {
	var pages []*model.Page
	for _, def := range f.exports.Definitions {
		pages = append(pages, def.Pages...)
	}
	all := f.Uses(pages...)
	for _, doc := range f.exports.Documents {
		if doc.Release == nil {
			continue
		}
		for _, queue := range doc.Release.Queues {
			all.Queues = append(all.Queues, queue.Name)
		}
		for _, credential := range doc.Release.Credentials {
			all.Credentials = append(all.Credentials, credential.Name)
		}
	}
	all.Variables = slices.AppendSeq(all.Variables, maps.Keys(f.variables))
	for _, list := range []*[]string{&all.Queues, &all.Credentials, &all.Variables} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return all
}

// Callers names the definitions that call this one.
func (f *Finder) Callers(def *model.Definition) []string {
	callers := names{}
	for _, caller := range f.exports.Definitions {
		for _, stage := range caller.Stages {
			if stage.Type == model.Action && f.exports.Object(caller, stage.Object) == def ||
				stage.Type == model.Process && f.exports.Process(caller, stage.Callee) == def {
				callers[caller.Name] = true
			}
		}
	}
	return callers.sorted()
}

// name works out the text that a stage passes to an input.
func (f *Finder) name(stage *model.Stage, input string) string {
	source := strings.TrimSpace(stage.Input(input))
	e, err := expr.Parse(source)
	if err != nil {
		return ""
	}
	if value, constant := e.Constant(); constant {
		return value.String()
	}
	item := stage.Page.ItemIn(source)
	if item == nil {
		return secret.Scrub(source)
	}
	fromEnvironment := item.Item.Exposure == "Environment"
	switch initial := describe.Value("", item.Item.DataType, item.Name, item.Item.Initial).Value; {
	case fromEnvironment && f.variables[item.Name] != "":
		return f.variables[item.Name]
	case initial == "":
		return source
	case fromEnvironment || f.isStoredIn(item):
		return source + ", initially " + initial
	default:
		return initial
	}
}

// isStoredIn reports whether any stage can change a data item.
func (f *Finder) isStoredIn(item *model.Stage) bool {
	def := item.Page.Definition
	if f.stored[def] == nil {
		f.stored[def] = map[*model.Stage]bool{}
		for _, page := range def.Pages {
			for _, stage := range page.Stages {
				for _, name := range stage.Targets() {
					f.stored[def][page.Item(name)] = true
				}
			}
		}
	}
	return f.stored[def][item]
}

// Signature lists parameters as "Name type".
func Signature(parameters []model.Parameter) []string {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = p.Name + " " + p.Type
	}
	return list
}
