package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/generator"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// link is an exit of a stage, as the XML holds it.
type link struct {
	from *model.Stage
	model.Exit
	// parent has the link as its child of this name, unless the exit is unlinked.
	parent *xmltree.Node
	name   string
}

// linksOf returns a stage's own links. A wait's timeout and a choice's "otherwise" are those of its other half.
func linksOf(stage *model.Stage) []link {
	var links []link
	choices := slices.Collect(stage.Node.Child("choices").All("choice"))
	for i, exit := range stage.Exits() {
		l := link{from: stage, Exit: exit, parent: stage.Node, name: "onsuccess"}
		switch {
		case exit.Implied:
			continue
		case i < len(choices):
			l.parent, l.name = choices[i], "ontrue"
		case stage.Type == model.Decision:
			l.name = []string{"ontrue", "onfalse"}[i]
		}
		links = append(links, l)
	}
	return links
}

// linksTo returns the links that lead to a stage.
func linksTo(stage *model.Stage) []link {
	var links []link
	for _, other := range stage.Page.Stages {
		if slices.ContainsFunc(other.Exits(), func(exit model.Exit) bool { return exit.To == stage }) {
			links = append(links, slices.DeleteFunc(linksOf(other), func(l link) bool { return l.To != stage })...)
		}
	}
	return links
}

// relink points a link at a stage's id, or removes it if that is blank.
func (e *editor) relink(l link, id string) {
	draft, node := e.draft(l.from.Page.Definition), l.parent.Child(l.name)
	switch {
	case node != nil && id == "":
		draft.Remove(l.parent, node)
	case node != nil:
		draft.SetText(node, id)
	case id != "":
		before := slices.Concat(layoutParts, []string{"inputs", "outputs", "decision", "name", "distance"})
		if l.name == "onfalse" {
			before = append(before, "ontrue")
		}
		draft.Insert(l.parent, lastChild(l.parent, before...), xmltree.Leaf(l.name, id))
	}
}

func hasChoices(stage *model.Stage) bool {
	return stage.Type == model.WaitStart || stage.Type == model.ChoiceStart
}

// branch finds the way on from a stage that an edit names. It may be left out when there is one, or for a wait with one choice.
func branch(stage *model.Stage, name string) (link, error) {
	links := linksOf(stage)
	if hasChoices(stage) && stage.Partner != nil {
		last := linksOf(stage.Partner)[0]
		last.Label = stage.Exits()[len(stage.Choices)].Label
		links = append(links, last)
	}
	if name == "" && (len(links) == 1 || stage.Type == model.WaitStart && len(stage.Choices) == 1) {
		return links[0], nil
	}
	if word := map[string]string{"true": model.ExitYes, "false": model.ExitNo}[model.Fold(name)]; word != "" && stage.Type == model.Decision {
		name = word
	}
	var labels []string
	var fitting []link
	for i, l := range links {
		numbered := fmt.Sprintf("when %d", i+1)
		if name != "" && (model.SameName(l.Label, name) || i < len(stage.Choices) && model.SameName(numbered, name)) {
			fitting = append(fitting, l)
		}
		if i < len(stage.Choices) && (l.Label == "" || slices.Contains(labels, l.Label)) {
			l.Label = numbered
		}
		labels = append(labels, l.Label)
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(links) == 1:
		return link{}, errors.New("branch: the stage has only one exit; leave branch out")
	}
	return link{}, &model.NameError{Argument: "branch", Problem: "name one of", Candidates: labels}
}

func (e *editor) insertSteps(edit Edit) error {
	stage, err := e.stage(edit, "a stage that has an exit", func(s *model.Stage) bool { return len(s.Exits()) > 0 })
	if err != nil {
		return err
	}
	way, err := branch(stage, edit.Branch)
	if err != nil {
		return err
	}
	source, err := json.Marshal(map[string]json.RawMessage{"steps": edit.Steps, "data": edit.Data})
	if err != nil {
		return err
	}
	fragment, err := generator.Steps(source, e.Exports, stage.Page, newSeed(stage, string(source)), e.catalog)
	if err != nil {
		return err
	}
	if err := checkFits(fragment, way.from); err != nil {
		return err
	}
	s, c := styleOf(stage), newCanvas(stage.Page)
	first := fragment.Flow[0]
	r := request{stages: fragment.Flow, near: way.from, links: [][2]*model.Stage{{way.from, first}}}
	// Blocks do not nest, so steps with a block of their own go outside the others.
	if !slices.ContainsFunc(fragment.Flow, isA(model.Block)) {
		r.block = way.from.Block
	}
	if fragment.Exit != nil {
		*fragment.Exit = way.ID
		if last := leaving(fragment); last != nil && way.To != nil {
			r.links = append(r.links, [2]*model.Stage{last, way.To})
		}
	}
	c.unlink(way.from, way.To)
	c.arrange(r, s)
	if !c.place(r) {
		return fmt.Errorf("stage: no room can be made in its block %.120q, which others overlap; tidy the page in Studio first", r.block.Name)
	}
	for _, item := range fragment.Items {
		c.placeItem(s, item, stage)
	}
	e.relink(way, first.ID)
	e.finish(c, s)
	return nil
}

func isA(kind model.StageType) func(*model.Stage) bool {
	return func(stage *model.Stage) bool { return stage.Type == kind }
}

// checkFits refuses steps that would not work after a stage, although they are right in themselves.
func checkFits(fragment *generator.Fragment, after *model.Stage) error {
	def := after.Page.Definition
	if slices.ContainsFunc(fragment.Flow, isA(model.Recover)) && after.Page.Handler(after) != nil {
		return errors.New("steps: a Recover already catches failures here, and a second inside it would pass them by; insert the plain steps, then use add_retry")
	}
	if slices.ContainsFunc(fragment.Flow, usesElements) && !def.SavedSince(6, 9) {
		return fmt.Errorf("steps: the browser steps that can be written need Blue Prism 6.9, and this was saved by %.20s", def.BPVersion)
	}
	return nil
}

// leaving returns the stage that holds a fragment's exit.
func leaving(fragment *generator.Fragment) *model.Stage {
	for _, stage := range fragment.Flow {
		owns := fragment.Exit == &stage.OnSuccess || fragment.Exit == &stage.OnTrue || fragment.Exit == &stage.OnFalse
		for i := range stage.Choices {
			owns = owns || fragment.Exit == &stage.Choices[i].OnTrue
		}
		if owns {
			return stage
		}
	}
	return nil
}

// arrange brings a generated flow to the page's sizes, with its first stage at the origin. To spare
// other stages a move, it falls back on the smallest size, and on a row in place of a single column.
func (c *canvas) arrange(r request, usual style) {
	generated := make([]model.Stage, len(r.stages))
	for i, stage := range r.stages {
		generated[i] = *stage
		generated[i].Choices = slices.Clone(stage.Choices)
	}
	origin := generated[0].Display
	straight := !slices.ContainsFunc(generated, func(s model.Stage) bool { return s.Display.X != origin.X })
	rescale := func(s style, inRow bool) {
		across, down := (s.width+2*grid)/generator.ColumnPitch, (s.height+2*grid)/generator.RowPitch
		for i, stage := range r.stages {
			d := generated[i].Display
			x, y := d.X-origin.X, d.Y-origin.Y
			if inRow {
				x, y = y/generator.RowPitch*generator.ColumnPitch, 0
			}
			stage.Display = model.Display{X: math.Round(x * across), Y: math.Round(y * down), W: d.W, H: d.H}
			if stage.Type == model.Block {
				stage.Display.W, stage.Display.H = math.Round(d.W*across), math.Round(d.H*down)
			}
			s.size(stage)
			for k, choice := range generated[i].Choices {
				stage.Choices[k].Distance = math.Round(choice.Distance * across)
			}
		}
	}
	small := usual
	small.width, small.height = model.DefaultWidth, model.DefaultHeight
	for _, s := range []style{usual, small} {
		for _, inRow := range slices.Compact([]bool{false, straight}) {
			rescale(s, inRow)
			if r.block == nil {
				return
			}
			if _, cost := c.search(r); cost < impossible {
				return
			}
		}
	}
	rescale(usual, false)
}

func (e *editor) removeStage(edit Edit) error {
	removable := func(s *model.Stage) bool {
		return s.Type != model.Start && s.Type != model.ProcessInfo && s.Type != model.SubSheetInfo
	}
	stage, err := e.stage(edit, "a stage that a page can do without", removable)
	if err != nil {
		return err
	}
	if stage.Partner != nil && hasChoices(stage.Partner) {
		stage = stage.Partner
	}
	if stage.Partner != nil && !hasChoices(stage) {
		return e.removeLoop(stage)
	}
	next := ""
	if len(stage.Exits()) > 0 {
		way, err := branch(stage, edit.Branch)
		if err != nil {
			return err
		}
		if way.To == nil || way.To != stage && way.To != stage.Partner {
			next = way.ID
		}
	}
	e.remove(next, stage, stage.Partner)
	return nil
}

// removeLoop removes both halves of a loop, once nothing is left between them.
func (e *editor) removeLoop(half *model.Stage) error {
	start, end := half, half.Partner
	if half.Type == model.LoopEnd {
		start, end = end, start
	}
	if !strings.EqualFold(start.OnSuccess, end.ID) {
		return errors.New("stage: the loop has stages in it, which would lose their current row; remove them first")
	}
	e.remove(end.OnSuccess, start, end)
	return nil
}

// remove takes out the stages that are not nil, and points the links to them at next.
func (e *editor) remove(next string, stages ...*model.Stage) {
	for _, stage := range stages {
		if stage == nil {
			continue
		}
		for _, l := range linksTo(stage) {
			e.relink(l, next)
		}
		def := stage.Page.Definition
		e.draft(def).Remove(def.Node, stage.Node)
	}
}
