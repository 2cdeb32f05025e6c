package edit

import (
	"math"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// blockAround returns the area of a block for some work and its Recover.
func blockAround(work, catch model.Rect, margin float64) model.Rect {
	area := grown(work.Union(catch), margin)
	area.Top -= margin // The block's name goes there.
	return area
}

func boundsOf(stages []*model.Stage) model.Rect {
	area := stages[0].Bounds()
	for _, stage := range stages {
		area = area.Union(stage.Bounds())
	}
	return area
}

// catchBeside returns the place of a Recover to the right (1) or left (-1) of some work, level with its first stage.
func catchBeside(work []*model.Stage, side float64) model.Rect {
	area := boundsOf(work)
	x := area.Right + 2*grid + model.DefaultWidth/2
	if side < 0 {
		x = area.Left - 2*grid - model.DefaultWidth/2
	}
	catch := model.Stage{Display: model.Display{X: math.Round(x/grid) * grid, Y: work[0].Display.Y, W: model.DefaultWidth, H: model.DefaultHeight}}
	return catch.Bounds()
}

// encloseInPlace draws the block around the work where it lies, if that touches nothing else.
func (c *canvas) encloseInPlace(work []*model.Stage, catch, block *model.Stage) bool {
	for _, margin := range []float64{grid, grid / 3} {
		for _, side := range []float64{1, -1} {
			spot := catchBeside(work, side)
			area := blockAround(boundsOf(work), spot, margin)
			touches := func(other *model.Stage) bool {
				return !slices.Contains(work, other) && grown(c.areas[other], 1).Overlaps(area)
			}
			if !slices.ContainsFunc(c.stages, touches) {
				c.put(block, area)
				c.put(catch, spot)
				return true
			}
		}
	}
	return false
}

// encloseElsewhere moves the work, as it is arranged, to the nearest free space outside all blocks.
func (c *canvas) encloseElsewhere(work []*model.Stage, catch, block *model.Stage) {
	first, spot := work[0], catchBeside(work, 1)
	origin := centre(first.Bounds())
	area := shifted(blockAround(boundsOf(work), spot, grid), point{x: -origin.x, y: -origin.y})
	block.Display = model.Display{X: area.Left, Y: area.Top, W: area.Right - area.Left, H: area.Bottom - area.Top}
	r := request{stages: []*model.Stage{block}, near: first}
	for _, link := range c.links {
		if from, to := slices.Contains(work, link[0]), slices.Contains(work, link[1]); from && !to {
			r.links = append(r.links, [2]*model.Stage{block, link[1]})
		} else if to && !from {
			r.links = append(r.links, [2]*model.Stage{link[0], block})
		}
	}
	for _, stage := range work[1:] {
		c.lift(stage)
	}
	c.place(r)
	moved := point{x: c.areas[block].Left - area.Left - origin.x, y: c.areas[block].Top - area.Top - origin.y}
	for _, stage := range work {
		c.put(stage, shifted(stage.Bounds(), moved))
	}
	c.put(catch, shifted(spot, moved))
}
