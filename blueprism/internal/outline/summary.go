// Package outline summarises exports: what they hold, who calls whom, and the
// flow of a page as text or as a diagram.
package outline

import (
	"maps"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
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

type names map[string]bool

func (n names) sorted() []string {
	delete(n, "")
	return slices.Sorted(maps.Keys(n))
}

// UsesOf searches pages.
func UsesOf(index *xref.Index, pages ...*model.Page) Uses {
	callees, actions, called := names{}, names{}, names{}
	resources := map[xref.ResourceKind]names{xref.Queue: {}, xref.Credential: {}, xref.Variable: {}}
	for _, page := range pages {
		for _, stage := range page.Stages {
			for _, resource := range index.Resources(stage) {
				for _, label := range resource.Labels() {
					resources[resource.Kind][label] = true
				}
			}
			switch {
			case stage.CalledPage() != nil:
				called[stage.CalledPage().Name] = true
			case stage.Type == model.Process:
				name := "process " + stage.Callee
				if callee := index.Exports.Process(page.Definition, stage.Callee); callee != nil {
					name = callee.Name
				}
				callees[name], actions[name] = true, true
			case stage.Type == model.Action && stage.Object != "":
				object := describe.ObjectName(stage)
				callees[object], actions[object+"::"+stage.Action] = true, true
			}
		}
	}
	return Uses{
		Callees: callees.sorted(), Actions: actions.sorted(), Pages: called.sorted(),
		Queues: resources[xref.Queue].sorted(), Credentials: resources[xref.Credential].sorted(), Variables: resources[xref.Variable].sorted(),
	}
}

// Everything is like UsesOf for all the exports, with what their releases declare.
func Everything(index *xref.Index) Uses {
	var pages []*model.Page
	for _, def := range index.Exports.Definitions {
		pages = append(pages, def.Pages...)
	}
	all := UsesOf(index, pages...)
	for _, release := range index.Exports.Releases {
		for _, queue := range release.Queues {
			all.Queues = append(all.Queues, queue.Name)
		}
		for _, credential := range release.Credentials {
			all.Credentials = append(all.Credentials, credential.Name)
		}
		for _, variable := range release.Variables {
			all.Variables = append(all.Variables, variable.Name)
		}
	}
	for _, list := range []*[]string{&all.Queues, &all.Credentials, &all.Variables} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return all
}

// Owners names the definitions that hold some stages.
func Owners(stages []*model.Stage) []string {
	owners := names{}
	for _, stage := range stages {
		owners[stage.Page.Definition.Name] = true
	}
	return owners.sorted()
}
