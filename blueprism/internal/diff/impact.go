package diff

import (
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// Site is where a change lies in one version. Only the most exact field that applies need be read.
type Site struct {
	Definition *model.Definition
	Page       *model.Page
	Stage      *model.Stage
	Element    *model.Element
}

// Impact is who depends on what has changed, by name.
type Impact struct {
	// Callers are the stages that use a changed element or entry of a release, or
	// lead to a changed page, nearest first, as "Definition / Page / Stage".
	Callers []string
	// Processes are those that have changed, or reach a change through their calls.
	Processes []string
}

// ImpactOf follows changes up the call chain: in the later version, and in the earlier for what was removed.
func ImpactOf(changes []Change, before, after *xref.Index) Impact {
	var was, is []Site
	var entries []string
	for _, change := range changes {
		switch {
		case change.Is.Definition != nil && change.Kind != Removed:
			is = append(is, change.Is)
		case change.Was.Definition != nil:
			was = append(was, change.Was)
		default:
			entries = append(entries, change.What)
		}
		// The callers of a renamed action may still use its old name.
		if change.Kind == Renamed && change.Was.Stage == nil && change.Was.Element == nil {
			was = append(was, change.Was)
		}
	}
	var impact Impact
	seen := map[string]bool{}
	for _, found := range []xref.Impact{reach(after, is, entries), reach(before, was, nil)} {
		for _, stage := range found.Callers {
			if place := stage.Place(); !seen[place] {
				seen[place] = true
				impact.Callers = append(impact.Callers, place)
			}
		}
		impact.Processes = append(impact.Processes, found.Processes...)
	}
	slices.Sort(impact.Processes)
	impact.Processes = slices.Compact(impact.Processes)
	return impact
}

func reach(index *xref.Index, sites []Site, entries []string) xref.Impact {
	var pages []*model.Page
	users := entryUsers(index, entries)
	for _, site := range sites {
		switch {
		case site.Stage != nil:
			pages = append(pages, index.PagesOf(site.Stage)...)
		case site.Page != nil:
			pages = append(pages, site.Page)
		case site.Element != nil:
			users = append(users, index.ElementUses(site.Element)...)
		default:
			pages = append(pages, site.Definition.Pages[0])
		}
	}
	for _, stage := range users {
		pages = append(pages, index.PagesOf(stage)...)
	}
	impact := index.Impact(pages...)
	impact.Callers = append(users, impact.Callers...)
	return impact
}

// entryUsers returns the stages that use the changed entries of a release, which are given as [Change.What] words them.
func entryUsers(index *xref.Index, entries []string) []*model.Stage {
	if len(entries) == 0 {
		return nil
	}
	changed := map[string]bool{}
	for _, entry := range entries {
		changed[model.Fold(entry)] = true
		// A web API's entries end in the name of a setting.
		if end := strings.LastIndex(entry, ": "); end > 0 {
			changed[model.Fold(entry[:end])] = true
		}
	}
	var users []*model.Stage
	for _, def := range index.Exports.Definitions {
		for _, stage := range def.Stages {
			var used []string
			if stage.Type == model.Action && stage.Page != nil {
				used = append(used, "web API "+stage.Object, "web API "+stage.Object+"::"+stage.Action)
			}
			for _, resource := range index.Resources(stage) {
				for _, name := range resource.Names {
					used = append(used, string(resource.Kind)+" "+name)
				}
			}
			if slices.ContainsFunc(used, func(name string) bool { return changed[model.Fold(name)] }) {
				users = append(users, stage)
			}
		}
	}
	return users
}
