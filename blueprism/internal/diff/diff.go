// Package diff finds what changed between two versions of some exports, in logic,
// selectors and data. Layout, notes, descriptions and ids make no difference.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Area is the side of an automation that a change touches.
type Area string

// The areas.
const (
	Logic    Area = "logic"
	Selector Area = "selector"
	Data     Area = "data"
)

// Kind says what happened.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
	Renamed Kind = "renamed"
)

// Change is one difference. Its names are those of the later version, where it has them.
type Change struct {
	Kind       Kind   `json:"change"`
	Area       Area   `json:"area"`
	Definition string `json:"definition,omitempty"`
	Page       string `json:"page,omitempty"`
	Stage      string `json:"stage,omitempty"`
	Element    string `json:"element,omitempty"`
	// What is the thing that was added, removed or renamed, or the property that changed.
	What   string `json:"what"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`

	// Was and Is locate the change in each version that has the thing. Both are zero for an entry of a release.
	Was Site `json:"-"`
	Is  Site `json:"-"`
}

const longestValue = 300

type comparer struct {
	before, after *model.Exports
	changes       []Change
	// elementAliases gives the later path of each earlier element.
	elementAliases map[*model.Element]string
}

// Compare lists the changes, definition by definition. It fails only when it is cancelled.
func Compare(ctx context.Context, before, after *model.Exports) ([]Change, error) {
	c := &comparer{before: before, after: after, elementAliases: map[*model.Element]string{}}
	definitions := matchDefinitions(before.Definitions, after.Definitions)
	// Models come first, because an object may use one that another lends.
	models := map[*model.Definition]*matching[*model.Element]{}
	for was, is := range definitions.forward {
		if was == is {
			continue
		}
		models[is] = matchElements(was.Application, is.Application)
		for element, partner := range models[is].forward {
			c.elementAliases[element] = partner.Path()
		}
	}
	definitions.each(func(was, is *model.Definition) {
		// An edit shares with its original the definitions that it left alone.
		if was == is || ctx.Err() != nil {
			return
		}
		def := cmp.Or(is, was)
		at := Change{Area: Logic, Definition: def.Name, What: def.Kind(), Was: Site{Definition: was}, Is: Site{Definition: is}}
		if c.addedOrRemoved(at, was != nil, is != nil, fmt.Sprintf("%d pages", len(def.Pages))) {
			return
		}
		c.renamed(at, was.Name, is.Name)
		c.properties(at, settings(was), settings(is), false)
		at.Area = Selector
		c.properties(at, describe.Application(was.Application), describe.Application(is.Application), false)
		c.elements(at, models[is])
		c.pages(was, is)
	})
	c.releases()
	return c.changes, ctx.Err()
}

func matchDefinitions(before, after []*model.Definition) *matching[*model.Definition] {
	m := match(before, after).
		by(func(d *model.Definition) string { return d.Kind() + d.ID + d.Name }).
		by(func(d *model.Definition) string { return d.Kind() + d.Name }).
		by(func(d *model.Definition) string { return d.ID }).
		byUnique(func(d *model.Definition) string { return d.Kind() + stageNames(d.Stages) })
	if len(before) == 1 && len(after) == 1 {
		m.by((*model.Definition).Kind)
	}
	return m
}

// stageNames is a likeness that survives renaming a definition or page and regenerating its ids.
func stageNames(stages []*model.Stage) string {
	var names []string
	for _, stage := range stages {
		if stage.Item != nil || stage.Runs() && !describe.Routes(stage) {
			names = append(names, stage.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

func property(name, value string) describe.Property {
	return describe.Property{Name: name, Value: value, Exact: value}
}

func settings(def *model.Definition) []describe.Property {
	return []describe.Property{property("run mode", def.RunMode), property("model borrowed from", def.ParentObject)}
}

func (c *comparer) add(at Change, kind Kind, before, after string) {
	at.Kind = kind
	at.Before, at.After = aroundDifference(before, after)
	for _, name := range []*string{&at.Definition, &at.Page, &at.Stage, &at.Element, &at.What} {
		*name = phrase.Line(*name, 200)
	}
	c.changes = append(c.changes, at)
}

// aroundDifference shortens two values, keeping the place where they first differ.
func aroundDifference(before, after string) (string, string) {
	const lead = 40
	a, b := []rune(before), []rune(after)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if max(len(a), len(b)) > longestValue && same > lead {
		before, after = "…"+string(a[same-lead:]), "…"+string(b[same-lead:])
	}
	return phrase.Line(before, longestValue), phrase.Line(after, longestValue)
}

// addedOrRemoved records a thing that only one version has, and reports whether it did.
func (c *comparer) addedOrRemoved(at Change, was, is bool, summary string) bool {
	switch {
	case !was:
		c.add(at, Added, "", summary)
	case !is:
		c.add(at, Removed, summary, "")
	}
	return was != is
}

func (c *comparer) renamed(at Change, was, is string) {
	if was != is {
		c.add(at, Renamed, was, is)
	}
}

// properties compares two lists by name. With newIDs, the id of something
// outside the files is taken to have been regenerated along with the rest.
func (c *comparer) properties(at Change, before, after []describe.Property, newIDs bool) {
	if slices.Equal(before, after) {
		return
	}
	match(pointers(before), pointers(after)).by(func(p *describe.Property) string { return p.Name }).each(func(was, is *describe.Property) {
		at.What = cmp.Or(is, was).Name
		if c.addedOrRemoved(at, was != nil, is != nil, cmp.Or(is, was).Value) || exact(*was) == exact(*is) || newIDs && was.Foreign && is.Foreign {
			return
		}
		if is.Code {
			at.What += fmt.Sprintf(", from line %d", firstChangedLine(exact(*was), exact(*is)))
		}
		c.add(at, Changed, was.Value, is.Value)
	})
}

// exact ignores line endings, which Git and editors rewrite.
func exact(p describe.Property) string { return strings.ReplaceAll(p.Exact, "\r\n", "\n") }

func firstChangedLine(before, after string) int {
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	return strings.Count(before[:same], "\n") + 1
}

func pointers[T any](values []T) []*T {
	list := make([]*T, len(values))
	for i := range values {
		list[i] = &values[i]
	}
	return list
}

// fingerprint is the same for the same properties, in any order.
func fingerprint(properties []describe.Property) string {
	parts := make([]string, len(properties))
	for i, p := range properties {
		if parts[i] = p.Name; !p.Foreign {
			parts[i] += "\x00" + exact(p)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\x00")
}

func matchElements(before, after *model.Application) *matching[*model.Element] {
	list := func(app *model.Application) []*model.Element {
		if app == nil {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(app.Elements), func(e *model.Element) bool { return e.Group })
	}
	selector := func(e *model.Element) string { return fingerprint(describe.Selector(e)) }
	return match(list(before), list(after)).
		by(func(e *model.Element) string { return e.ID + e.Name }).
		by(func(e *model.Element) string { return e.Path() + selector(e) }).
		by((*model.Element).Path).
		by(func(e *model.Element) string { return e.ID }).
		byUnique(func(e *model.Element) string { return e.Name }).
		byUnique(selector)
}

func (c *comparer) elements(at Change, m *matching[*model.Element]) {
	properties := func(e *model.Element) []describe.Property {
		return append([]describe.Property{property("type", e.Type)}, describe.Selector(e)...)
	}
	m.each(func(was, is *model.Element) {
		if was != nil && is != nil && was.Node == is.Node {
			return
		}
		element := cmp.Or(is, was)
		at.Element, at.What = element.Path(), "element"
		at.Was.Element, at.Is.Element = was, is
		if c.addedOrRemoved(at, was != nil, is != nil, describe.Line(properties(element))) {
			return
		}
		c.renamed(at, was.Name, is.Name)
		c.properties(at, properties(was), properties(is), false)
	})
}

// releases compares queues, variables, credentials, web APIs and the like, which a single definition's file cannot hold.
func (c *comparer) releases() {
	entries := func(exports *model.Exports) (list []describe.Property, found bool) {
		seen := map[describe.Property]bool{}
		add := func(p describe.Property) {
			if !seen[p] {
				seen[p], list = true, append(list, p)
			}
		}
		for _, doc := range exports.Documents {
			if doc.Release == nil {
				continue
			}
			found = true
			for _, q := range doc.Release.Queues {
				add(property("queue "+q.Name, "key field: "+q.KeyField+"; attempts: "+strconv.Itoa(max(q.MaxAttempts, 1))))
			}
			for _, v := range doc.Release.Variables {
				p := describe.Value("environment variable "+v.Name, v.Type, v.Name, v.Value)
				p.Value, p.Exact = v.Type+": "+p.Value, v.Type+": "+p.Exact
				add(p)
			}
			for _, credential := range doc.Release.Credentials {
				add(property("credential "+credential.Name, credential.Type))
			}
			for _, api := range doc.Release.WebAPIs {
				for _, p := range describe.WebAPI(api) {
					add(p)
				}
			}
			for _, entry := range doc.Release.Others {
				add(describe.Opaque(entry.Name+" "+entry.Attr("name"), entry.Children...))
			}
		}
		return list, found
	}
	before, wasRelease := entries(c.before)
	after, isRelease := entries(c.after)
	if wasRelease && isRelease {
		c.properties(Change{Area: Data}, before, after, false)
	}
}
