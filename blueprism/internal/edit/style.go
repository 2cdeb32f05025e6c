package edit

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// style is how the Studio that saved a page wrote stages, and how its author sized them.
type style struct {
	page *model.Page
	// spelledOut is the form before 6.6: geometry in four elements, and a narrative and a font on every stage.
	spelledOut bool
	font       model.Font
	// width and height are those of the page's usual stage.
	width, height float64
}

// styleOf reads the style from a stage and its page.
func styleOf(stage *model.Stage) style {
	s := style{page: stage.Page, spelledOut: stage.Node.Child("displayx") != nil, font: stage.Font}
	if s.font != (model.Font{}) {
		s.font.Style, s.font.Color = "", ""
	}
	var widths, heights []float64
	for _, other := range stage.Page.Stages {
		if isCall(other) || len(other.Steps)+len(other.Assignments) > 0 || other.Type == model.Decision {
			widths, heights = append(widths, other.Display.W), append(heights, other.Display.H)
		}
	}
	// The smallest size has no room for the names that new stages get.
	s.width, s.height = min(max(median(widths), 90), 180), min(max(median(heights), model.DefaultHeight), 60)
	return s
}

func median(sizes []float64) float64 {
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return math.Ceil(sizes[len(sizes)/2]/(2*grid)) * 2 * grid
}

// size gives a new stage the page's usual size for its type.
func (s style) size(stage *model.Stage) {
	switch stage.Type {
	case model.Anchor, model.Block:
	case model.Recover, model.Resume, model.WaitEnd:
		stage.Display.W, stage.Display.H = model.DefaultWidth, model.DefaultHeight
	case model.Data, model.Collection:
		stage.Display.W, stage.Display.H = 120, model.DefaultHeight
	default:
		stage.Display.W, stage.Display.H = s.width, s.height
	}
}

// addedInputs are the inputs of internal actions that a version of Blue Prism added.
var addedInputs = map[string][2]int{"Batch Size": {6, 7}, "SLA": {7, 4}, "SLA Deadline": {7, 4}, "Sort Order": {7, 4}}

// node builds a new stage of the page, with only what the file's version has.
func (s style) node(stage *model.Stage) *xmltree.Node {
	def := s.page.Definition
	shaped := *stage
	if shaped.Type != model.Block || s.spelledOut {
		shaped.Font.Family, shaped.Font.Size = s.font.Family, s.font.Size
	}
	if s.spelledOut && shaped.Font == (model.Font{}) {
		shaped.Font.Color = "000000"
	}
	shaped.Inputs = slices.DeleteFunc(slices.Clone(stage.Inputs), func(p model.Parameter) bool {
		since, added := addedInputs[p.Name]
		return added && stage.CallsInternalObject() && p.Expression == "" && !def.SavedSince(since[0], since[1])
	})
	node := model.StageNode(&shaped, s.page.ID)
	if s.spelledOut {
		spellOut(node, shaped.Display)
	}
	if !def.SavedSince(6, 5) {
		dropAttr("friendlyname", slices.Concat(node.Descendants("input"), node.Descendants("output")))
		dropAttr("localized", node.Descendants("exception"))
	}
	if stage.Type == model.WaitStart && !def.SavedSince(7, 4) {
		dropAttr("expression", node.Descendants("choice"))
	} else if stage.Type == model.WaitStart && !def.SavedSince(7, 5) {
		dropAttr("reply", node.Descendants("choice"))
	}
	return node
}

func dropAttr(name string, built []*xmltree.Node) {
	for _, node := range built {
		node.Attrs = slices.DeleteFunc(node.Attrs, func(a xmltree.Attr) bool { return a.Name == name })
	}
}

func spellOut(built *xmltree.Node, d model.Display) {
	var parts []*xmltree.Node
	if built.Child("narrative") == nil {
		parts = append(parts, xmltree.Element("narrative"))
	}
	parts = append(parts,
		xmltree.Leaf("displayx", number(d.X)), xmltree.Leaf("displayy", number(d.Y)),
		xmltree.Leaf("displaywidth", number(d.W)), xmltree.Leaf("displayheight", number(d.H)))
	at := slices.Index(built.Children, built.Child("display"))
	built.Children = slices.Replace(built.Children, at, at+1, parts...)
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// addStages writes new stages after the last of their page.
func (e *editor) addStages(s style, stages ...*model.Stage) {
	def := s.page.Definition
	after := s.page.Stages[len(s.page.Stages)-1].Node
	for _, stage := range model.EndsFirst(stages) {
		after = e.draft(def).Insert(def.Node, after, s.node(stage))
	}
}

// setDisplay moves or resizes an existing stage, writing only the measures that change.
func (e *editor) setDisplay(stage *model.Stage, to model.Display) {
	draft, from := e.draft(stage.Page.Definition), stage.Display
	display := stage.Node.Child("display")
	if display == nil && stage.Node.Child("displayx") == nil {
		draft.Insert(stage.Node, lastChild(stage.Node, "subsheetid", "loginhibit", "narrative"), model.StageNode(&model.Stage{Display: to}, "").Child("display"))
		return
	}
	for _, measure := range []struct {
		attr, element string
		from, to      float64
	}{
		{attr: "x", element: "displayx", from: from.X, to: to.X},
		{attr: "y", element: "displayy", from: from.Y, to: to.Y},
		{attr: "w", element: "displaywidth", from: from.W, to: to.W},
		{attr: "h", element: "displayheight", from: from.H, to: to.H},
	} {
		switch part := stage.Node.Child(measure.element); {
		case measure.from == measure.to:
		case display != nil:
			draft.SetAttr(display, measure.attr, number(measure.to))
		case part != nil:
			draft.SetText(part, number(measure.to))
		}
	}
}

// newSeed returns a text from which ids that the definition does not have can be derived.
// The same edit of the same file always gives the same bytes.
func newSeed(near *model.Stage, purpose string) string {
	def := near.Page.Definition
	ids := make([]string, len(def.Stages))
	for i, stage := range def.Stages {
		ids[i] = stage.ID
	}
	return newID(fmt.Sprint(def.ID, def.Name, near.ID, purpose, ids), "seed")
}

func newID(seed, name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("blueprism-mcp edit\x00"+seed+"\x00"+name)).String()
}

// freeItemName returns the name, or it with a number, that a new item on a page can have.
func freeItemName(page *model.Page, want string) string {
	name := want
	for i := 2; namesake(page, true, name, nil) != nil; i++ {
		name = fmt.Sprintf("%s %d", want, i)
	}
	return name
}
