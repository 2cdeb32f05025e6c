package edit

import (
	"math"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// New stages go into free space near the stages that they link to, so that no
// other stage has to change. A block decides which Recover catches a stage, so a
// place must also lie in the right block. When a block has no room it grows, and
// when it cannot grow, the stages below and beside are moved to open a gap.
const (
	// grid is the pitch of Studio's grid.
	grid = 15.0
	// gap is the least space around a new stage, which leaves room for a link's arrow.
	gap = 14.0
	// searchSteps is how many grid steps from its neighbour a place is looked for.
	searchSteps = 48
	// stepsForBetter is how much farther the search goes once it has a place.
	stepsForBetter = 8
	// mostRounds is how often a gap is widened before a block counts as hopeless.
	mostRounds = 4

	// These costs are in points of link length.
	crossingCost = 150.0
	slantCost    = 25.0
	growthCost   = 400.0
	impossible   = math.MaxFloat64
)

type point struct{ x, y float64 }

func centre(r model.Rect) point { return point{x: (r.Left + r.Right) / 2, y: (r.Top + r.Bottom) / 2} }

func shifted(r model.Rect, by point) model.Rect {
	return model.Rect{Left: r.Left + by.x, Top: r.Top + by.y, Right: r.Right + by.x, Bottom: r.Bottom + by.y}
}

func grown(r model.Rect, by float64) model.Rect {
	return model.Rect{Left: r.Left - by, Top: r.Top - by, Right: r.Right + by, Bottom: r.Bottom + by}
}

func holds(outer, inner model.Rect) bool { return outer.Union(inner) == outer }

// segment is a straight link.
type segment struct{ from, to point }

func (s segment) length() float64 {
	across, down := s.to.x-s.from.x, s.to.y-s.from.y
	return math.Sqrt(across*across + down*down)
}

func (s segment) bounds() model.Rect {
	return model.Rect{Left: min(s.from.x, s.to.x), Top: min(s.from.y, s.to.y), Right: max(s.from.x, s.to.x), Bottom: max(s.from.y, s.to.y)}
}

// crosses reports whether the segment passes through an area: its bounds meet the
// area, and the area's corners do not all lie on one side of it.
func (s segment) crosses(r model.Rect) bool {
	if !grown(s.bounds(), 0.5).Overlaps(r) {
		return false
	}
	side := func(x, y float64) float64 { return (s.to.x-s.from.x)*(y-s.from.y) - (s.to.y-s.from.y)*(x-s.from.x) }
	a, b, c, d := side(r.Left, r.Top), side(r.Right, r.Top), side(r.Left, r.Bottom), side(r.Right, r.Bottom)
	return min(a, b, c, d) < 0 && max(a, b, c, d) > 0
}

// canvas is the geometry of a page while an edit changes it.
type canvas struct {
	// stages are the page's and the new ones, and areas says where each now lies.
	stages []*model.Stage
	areas  map[*model.Stage]model.Rect
	links  [][2]*model.Stage
	// shifted counts the times that stages were moved to make room.
	shifted int
}

func newCanvas(page *model.Page) *canvas {
	c := &canvas{areas: make(map[*model.Stage]model.Rect, len(page.Stages))}
	for _, stage := range page.Stages {
		c.put(stage, stage.Bounds())
		for _, exit := range stage.Exits() {
			if exit.To != nil && (!exit.Implied || stage.Type == model.WaitStart || stage.Type == model.ChoiceStart) {
				c.link(stage, exit.To)
			}
		}
	}
	return c
}

func (c *canvas) put(stage *model.Stage, area model.Rect) {
	if _, known := c.areas[stage]; !known {
		c.stages = append(c.stages, stage)
	}
	c.areas[stage] = area
}

// lift takes a stage off the canvas, so that it can be placed anew.
func (c *canvas) lift(stage *model.Stage) {
	c.stages = slices.DeleteFunc(c.stages, func(other *model.Stage) bool { return other == stage })
	delete(c.areas, stage)
}

func (c *canvas) link(from, to *model.Stage) { c.links = append(c.links, [2]*model.Stage{from, to}) }

func (c *canvas) unlink(from, to *model.Stage) {
	c.links = slices.DeleteFunc(c.links, func(link [2]*model.Stage) bool { return link == [2]*model.Stage{from, to} })
}

// display returns a stage's place as a file gives it.
func (c *canvas) display(stage *model.Stage) model.Display {
	r := c.areas[stage]
	if stage.Type == model.Block {
		return model.Display{X: r.Left, Y: r.Top, W: r.Right - r.Left, H: r.Bottom - r.Top}
	}
	at := centre(r)
	return model.Display{X: at.x, Y: at.y, W: stage.Display.W, H: stage.Display.H}
}

// request asks for a place for some stages, whose displays are relative to one origin.
type request struct {
	stages []*model.Stage
	// near is the placed stage that the search starts from.
	near *model.Stage
	// links each join a placed stage and one of the stages, in either order.
	links [][2]*model.Stage
	// block is the one that they must lie in. With nil they must lie in none, unless anyBlock is set.
	block    *model.Stage
	anyBlock bool
}

// place finds room for a request's stages, making it if need be, and puts them there.
// Only a request for a block can fail.
func (c *canvas) place(r request) bool {
	shape := boundsOf(r.stages)
	at, cost := c.search(r)
	for round := 1.0; cost == impossible && r.block != nil && round <= mostRounds; round++ {
		room := point{y: snap(round * (shape.Bottom - shape.Top + 3*gap))}
		if block := c.areas[r.block]; round > 1 || shape.Right-shape.Left+2*gap > block.Right-block.Left {
			room.x = snap(round * (shape.Right - shape.Left + 3*gap))
		}
		c.makeRoom(centre(c.areas[r.near]), room)
		at, cost = c.search(r)
	}
	if cost == impossible && r.block != nil {
		return false
	}
	if cost == impossible {
		at = point{x: snap(c.extent().Right + 2*gap - shape.Left), y: snap(centre(c.areas[r.near]).y)}
	}
	if r.block != nil && !holds(c.areas[r.block], shifted(shape, at)) {
		c.areas[r.block] = c.areas[r.block].Union(grown(shifted(shape, at), grid))
	}
	for _, stage := range r.stages {
		c.put(stage, shifted(stage.Bounds(), at))
	}
	c.links = append(c.links, r.links...)
	return true
}

// placeEitherWayUp is like place, and turns the stages upside down if that costs less.
func (c *canvas) placeEitherWayUp(r request) {
	flip := func() {
		for _, stage := range r.stages {
			stage.Display.Y = -stage.Display.Y
		}
	}
	_, upright := c.search(r)
	flip()
	if _, flipped := c.search(r); flipped >= upright {
		flip()
	}
	c.place(r)
}

func snap(length float64) float64 { return math.Ceil(length/grid) * grid }

func (c *canvas) extent() model.Rect {
	all := c.areas[c.stages[0]]
	for _, stage := range c.stages {
		all = all.Union(c.areas[stage])
	}
	return all
}

// makeRoom moves what lies below and to the right of a point. A block that spans the point stretches, so each keeps its stages.
func (c *canvas) makeRoom(at, by point) {
	past := func(position, line, distance float64) float64 {
		if position > line {
			return distance
		}
		return 0
	}
	for _, stage := range c.stages {
		r := c.areas[stage]
		if stage.Type != model.Block {
			c.areas[stage] = shifted(r, point{x: past(centre(r).x, at.x, by.x), y: past(centre(r).y, at.y, by.y)})
			continue
		}
		// An edge that runs through the point moves too, so that the gap is inside the block.
		const onEdge = 0.01
		c.areas[stage] = model.Rect{
			Left: r.Left + past(r.Left, at.x, by.x), Right: r.Right + past(r.Right+onEdge, at.x, by.x),
			Top: r.Top + past(r.Top, at.y, by.y), Bottom: r.Bottom + past(r.Bottom+onEdge, at.y, by.y),
		}
	}
	c.shifted++
}

// finish gives the new stages their displays and writes them, and writes the places of the others that have changed.
func (e *editor) finish(c *canvas, s style) {
	var added []*model.Stage
	for _, stage := range c.stages {
		switch {
		case stage.Node == nil:
			stage.Display = c.display(stage)
			added = append(added, stage)
		case c.areas[stage] != stage.Bounds():
			e.setDisplay(stage, c.display(stage))
		}
	}
	if c.shifted > 0 {
		e.warn("a block on the page %q had no room, so the stages beyond the new ones were moved; each is still in its block", s.page.Name)
	}
	e.addStages(s, added...)
}

// placeItem puts a new data item near the page's last, or else near a stage.
func (c *canvas) placeItem(s style, item, near *model.Stage) {
	for _, stage := range c.stages {
		if stage.Item != nil {
			near = stage
		}
	}
	s.size(item)
	c.place(request{stages: []*model.Stage{item}, near: near, anyBlock: true})
}
