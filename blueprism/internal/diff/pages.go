package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func (c *comparer) pages(before, after *model.Definition) {
	pages := match(before.Pages, after.Pages)
	pages.pair(before.Pages[0], after.Pages[0])
	pages.by(func(p *model.Page) string { return p.ID + p.Name }).
		by(func(p *model.Page) string { return p.Name + "\n" + stageNames(p.Stages) }).
		by(func(p *model.Page) string { return p.Name }).
		by(func(p *model.Page) string { return p.ID }).
		byUnique(func(p *model.Page) string { return stageNames(p.Stages) })
	earlier, later := describe.New(c.before, before), describe.New(c.after, after)
	earlier.ElementAliases, earlier.PageAliases = c.elementAliases, map[*model.Page]string{}
	for was, is := range pages.forward {
		earlier.PageAliases[was] = is.Name
	}
	pages.each(func(was, is *model.Page) {
		page := cmp.Or(is, was)
		at := Change{Area: Logic, Definition: after.Name, Page: page.Name, What: "page"}
		at.Was, at.Is = Site{Definition: before, Page: was}, Site{Definition: after, Page: is}
		if c.addedOrRemoved(at, was != nil, is != nil, fmt.Sprintf("%d stages", len(page.Stages))) {
			return
		}
		c.renamed(at, was.Name, is.Name)
		if was.Published != is.Published {
			at.What = "published"
			c.add(at, Changed, strconv.FormatBool(was.Published), strconv.FormatBool(is.Published))
		}
		shared := slices.EqualFunc(was.Stages, is.Stages, func(a, b *model.Stage) bool { return a.Node == b.Node })
		if !shared {
			c.stages(at, match(nodes(earlier, was), nodes(later, is)))
		}
	})
}

// node is a stage that matters to a diff, with its ways on.
type node struct {
	*model.Stage
	properties []describe.Property
	routes     []route
	handler    *node
	// exposed says that a Recover could catch the stage's exceptions.
	exposed bool
	// secret says that the stage is a data item whose value is hidden.
	secret bool
}

type route struct {
	label string
	to    *node
}

func nodes(describer *describe.Describer, page *model.Page) []*node {
	flow := describe.NewFlow(page)
	stages := slices.Concat(flow.Stages, flow.Unreached)
	for _, stage := range page.Stages {
		if stage.Item != nil || stage.CodeOptions != nil {
			stages = append(stages, stage)
		}
	}
	list, byStage := make([]*node, len(stages)), make(map[*model.Stage]*node, len(stages))
	for i, stage := range stages {
		list[i] = &node{Stage: stage, properties: describer.Stage(stage), secret: describer.HoldsSecret(stage)}
		byStage[stage] = list[i]
	}
	for _, n := range list {
		for _, next := range flow.Next(n.Stage) {
			n.routes = append(n.routes, route{strings.TrimSpace("link " + next.Label), byStage[next.To]})
		}
		n.handler, n.exposed = byStage[flow.Handler(n.Stage)], flow.Catchable(n.Stage)
	}
	return list
}

// stage returns the stage of a node that may be nil.
func (n *node) stage() *model.Stage {
	if n == nil {
		return nil
	}
	return n.Stage
}

// title names the stage of a node, or returns none for nil.
func (n *node) title(none string) string {
	if n == nil {
		return none
	}
	return describe.Title(n.Stage)
}

// whereabouts follows a title, to tell the reader which of two namesakes is meant.
func (n *node) whereabouts() string {
	place := fmt.Sprintf(" at %g,%g", n.Display.X, n.Display.Y)
	if n.Block != nil {
		return fmt.Sprintf("%s in the block %q", place, n.Block.Name)
	}
	return place
}

func (n *node) name() string { return string(n.Type) + "\x00" + n.Name }

func (n *node) content() string { return string(n.Type) + "\x00" + fingerprint(n.properties) }

// surroundings tells apart namesakes, such as a page's Recover stages, by where they lie and lead.
func (n *node) surroundings() string {
	key := n.name() + n.content()
	if n.Block != nil {
		key += "\x00" + n.Block.Name
	}
	for _, r := range n.routes {
		if r.to != nil {
			key += "\x00" + r.to.name() + r.to.content()
		}
	}
	return key
}

func matchStages(m *matching[*node]) {
	// A generator may give an old id to a new stage, so a name counts for more.
	m.by(func(n *node) string { return n.name() + n.ID }).byUnique((*node).name).by(func(n *node) string { return string(n.Type) + n.ID })
	followRoutes(m, (*node).name)
	m.byUnique((*node).surroundings)
	followRoutes(m, (*node).name)
	m.by((*node).surroundings).by(func(n *node) string { return n.name() + n.content() }).by((*node).name)
	// What is left may have been renamed.
	followRoutes(m, (*node).content)
	m.byUnique((*node).content)
}

// followRoutes pairs the stages that paired stages lead to, where they have the same key.
func followRoutes(m *matching[*node], key func(*node) string) {
	pending := slices.DeleteFunc(slices.Clone(m.before), func(n *node) bool { return m.forward[n] == nil })
	try := func(was, is *node) {
		if was != nil && is != nil && m.free(was, is) && key(was) == key(is) {
			m.pair(was, is)
			pending = append(pending, was)
		}
	}
	for i := 0; i < len(pending); i++ {
		was, is := pending[i], m.forward[pending[i]]
		for k := range min(len(was.routes), len(is.routes)) {
			try(was.routes[k].to, is.routes[k].to)
		}
		try(was.handler, is.handler)
	}
}

func (c *comparer) stages(at Change, m *matching[*node]) {
	matchStages(m)
	m.each(func(was, is *node) {
		n := cmp.Or(is, was)
		at.Stage, at.What, at.Area = n.Name, string(n.Type)+" stage", Logic
		at.Was.Stage, at.Is.Stage = was.stage(), is.stage()
		if n.Item != nil {
			at.What, at.Area = "data item", Data
		}
		if c.addedOrRemoved(at, was != nil, is != nil, describe.Line(n.properties)) {
			return
		}
		c.renamed(at, was.Name, is.Name)
		if was.secret != is.secret {
			// What only one version marks as a secret is one in both.
			describe.Conceal(was.properties)
			describe.Conceal(is.properties)
		}
		c.properties(at, was.properties, is.properties, was.ID != is.ID)
		c.routes(at, m, was, is)
	})
}

func (c *comparer) routes(at Change, m *matching[*node], was, is *node) {
	compare := func(label string, from, to *node, none string) {
		if m.forward[from] == to && (from == nil) == (to == nil) {
			return
		}
		before, after := from.title(none), to.title(none)
		if before == after && from != nil && to != nil {
			before, after = before+from.whereabouts(), after+to.whereabouts()
		}
		at.What = label
		c.add(at, Changed, before, after)
	}
	earlier := make(map[string]*node, len(was.routes))
	for _, r := range was.routes {
		earlier[r.label] = r.to
	}
	for _, r := range is.routes {
		compare(r.label, earlier[r.label], r.to, "no link")
	}
	// Blocks are layout, but they decide which Recover catches a stage. A stage
	// that a changed link merely cut off, or brought in, has not moved.
	if was.exposed && is.exposed {
		compare(describe.OnError, was.handler, is.handler, "not caught on this page")
	}
}
