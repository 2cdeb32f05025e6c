package edit

import (
	"math"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// surroundings is the part of a canvas that one search looks at.
type surroundings struct {
	request
	shape         model.Rect
	boxes, blocks []model.Rect
	segments      []segment
	// home is the area of the request's block, and outer those of the blocks around it.
	home  model.Rect
	outer []model.Rect
	// ends has for each link the placed end, and the other end relative to the origin.
	ends []segment
	// own are the areas of the request's stages, relative to the origin.
	own []model.Rect
}

func (c *canvas) around(r request, shape, window model.Rect) *surroundings {
	s := &surroundings{request: r, shape: shape, home: c.areas[r.block]}
	if r.block != nil {
		window = window.Union(s.home)
	}
	for _, stage := range c.stages {
		switch area := c.areas[stage]; {
		case stage == r.block, !area.Overlaps(window):
		case stage.Type != model.Block:
			s.boxes = append(s.boxes, area)
		case r.block != nil && holds(area, s.home):
			s.outer = append(s.outer, area)
		default:
			s.blocks = append(s.blocks, area)
		}
	}
	for _, link := range c.links {
		from, fromPlaced := c.areas[link[0]]
		to, toPlaced := c.areas[link[1]]
		if line := (segment{from: centre(from), to: centre(to)}); fromPlaced && toPlaced && line.crosses(window) {
			s.segments = append(s.segments, line)
		}
	}
	for _, link := range r.links {
		placed, own := link[0], link[1]
		if slices.Contains(r.stages, placed) {
			placed, own = own, placed
		}
		s.ends = append(s.ends, segment{from: centre(c.areas[placed]), to: centre(own.Bounds())})
	}
	for _, stage := range r.stages {
		if stage.Type != model.Block {
			s.own = append(s.own, stage.Bounds())
		}
	}
	return s
}

// search returns the origin that costs least, trying rings of grid points around the request's neighbour.
func (c *canvas) search(r request) (best point, least float64) {
	shape, near := boundsOf(r.stages), centre(c.areas[r.near])
	span := max(shape.Right-shape.Left, shape.Bottom-shape.Top)
	// A large shape is tried at fewer points, and farther out.
	step := grid * math.Ceil(max(span, 1)/(searchSteps*grid/3))
	s := c.around(r, shape, grown(shifted(shape, near), searchSteps*step+2*grid))
	least = impossible
	try := func(column, row int) {
		at := point{x: near.x + float64(column)*step, y: near.y + float64(row)*step}
		if cost := s.cost(at, near, least); cost < least {
			best, least = at, cost
		}
	}
	for ring, last := 0, searchSteps; ring <= last && float64(ring)*step < least; ring++ {
		// Of equal places the first wins: below, then right, left and above.
		for distance := range ring + 1 {
			for _, along := range []int{distance, -distance} {
				try(along, ring)
				try(ring, along)
				try(-ring, along)
				try(along, -ring)
			}
		}
		if least < impossible && (r.block == nil || holds(s.home, shifted(shape, best))) {
			last = min(last, ring+stepsForBetter)
		}
	}
	return best, least
}

// cost rates an origin. It is impossible where the stages cannot go, or would cost at least limit.
func (s *surroundings) cost(at, near point, limit float64) float64 {
	area := shifted(s.shape, at)
	if slices.ContainsFunc(s.boxes, grown(area, gap).Overlaps) {
		return impossible
	}
	cost := segment{from: near, to: at}.length()
	lines := make([]segment, 0, 4)
	for _, end := range s.ends {
		line := segment{from: end.from, to: point{x: at.x + end.to.x, y: at.y + end.to.y}}
		cost += line.length() / 2
		if line.from.x != line.to.x && line.from.y != line.to.y {
			cost += slantCost
		}
		lines = append(lines, line)
	}
	if cost >= limit {
		return impossible
	}
	for _, block := range s.blocks {
		if s.anyBlock {
			block.Top += grid // The top of a block is for its name.
		}
		inside := s.anyBlock && holds(block, area)
		if !inside && grown(area, grid).Overlaps(block) {
			return impossible
		}
	}
	if s.block != nil && !holds(s.home, area) {
		cost += growthCost
		if cost >= limit || !s.canGrow(s.home.Union(grown(area, grid))) {
			return impossible
		}
	}
	return cost + crossingCost*float64(s.crossings(at, lines))
}

// crossings counts the links that would pass through a stage, with the request at an origin and lines as its links.
func (s *surroundings) crossings(at point, lines []segment) int {
	count, area := 0, shifted(s.shape, at)
	for _, line := range s.segments {
		if line.crosses(area) {
			count++
		}
	}
	for _, line := range lines {
		for _, box := range s.boxes {
			if line.crosses(box) && !box.Contains(line.from.x, line.from.y) {
				count++
			}
		}
		for _, box := range s.own {
			box = shifted(box, at)
			if line.crosses(box) && !box.Contains(line.to.x, line.to.y) {
				count++
			}
		}
	}
	return count
}

// canGrow reports whether the request's block can take an area without touching anything more.
func (s *surroundings) canGrow(to model.Rect) bool {
	for _, box := range s.boxes {
		at := centre(box)
		if to.Overlaps(box) && !s.home.Contains(at.x, at.y) {
			return false
		}
	}
	return !slices.ContainsFunc(s.blocks, func(block model.Rect) bool { return to.Overlaps(block) && !holds(s.home, block) }) &&
		!slices.ContainsFunc(s.outer, func(block model.Rect) bool { return !holds(block, to) })
}
