package model

import (
	"cmp"
	"math"
	"slices"
)

// The size of a stage whose export gives none.
const (
	DefaultWidth  = 60
	DefaultHeight = 30
)

// Display is a stage's place as the file gives it: X and Y are a Block's
// top-left corner, and any other stage's centre. Y grows downward.
type Display struct{ X, Y, W, H float64 }

// Rect is an area of a page.
type Rect struct{ Left, Top, Right, Bottom float64 }

// Bounds returns the area that the stage covers.
func (s *Stage) Bounds() Rect {
	d := s.Display
	if s.Type != Block {
		d.X, d.Y = d.X-d.W/2, d.Y-d.H/2
	}
	return Rect{min(d.X, d.X+d.W), min(d.Y, d.Y+d.H), max(d.X, d.X+d.W), max(d.Y, d.Y+d.H)}
}

// Contains reports whether a point is inside or on the edge.
func (r Rect) Contains(x, y float64) bool {
	return r.Left <= x && x <= r.Right && r.Top <= y && y <= r.Bottom
}

// Overlaps reports whether the two share more than an edge.
func (r Rect) Overlaps(other Rect) bool {
	return r.Left < other.Right && other.Left < r.Right && r.Top < other.Bottom && other.Top < r.Bottom
}

// Union returns the smallest area that holds both.
func (r Rect) Union(other Rect) Rect {
	return Rect{min(r.Left, other.Left), min(r.Top, other.Top), max(r.Right, other.Right), max(r.Bottom, other.Bottom)}
}

func (r Rect) area() float64 { return (r.Right - r.Left) * (r.Bottom - r.Top) }

// placeInBlocks gives each stage the smallest block that holds its centre.
// Blocks are filed in a grid, smallest first, so that a large page costs no more per stage.
func placeInBlocks(stages []*Stage) {
	const cellSize, maxCells = 512, 256
	cell := func(at float64) int { return int(math.Floor(at / cellSize)) }
	blocks := slices.DeleteFunc(slices.Clone(stages), func(s *Stage) bool { return s.Type != Block })
	slices.SortStableFunc(blocks, func(a, b *Stage) int { return cmp.Compare(a.Bounds().area(), b.Bounds().area()) })
	grid, filed := map[[2]int][]*Stage{}, map[Rect]bool{}
	var huge []*Stage
	for _, block := range blocks {
		r := block.Bounds()
		if filed[r] {
			continue
		}
		filed[r] = true
		if (cell(r.Right)-cell(r.Left)+1)*(cell(r.Bottom)-cell(r.Top)+1) > maxCells {
			huge = append(huge, block)
			continue
		}
		for x := cell(r.Left); x <= cell(r.Right); x++ {
			for y := cell(r.Top); y <= cell(r.Bottom); y++ {
				grid[[2]int{x, y}] = append(grid[[2]int{x, y}], block)
			}
		}
	}
	for _, stage := range stages {
		if x, y := stage.Display.X, stage.Display.Y; stage.Type != Block {
			stage.Block = cmp.Or(firstHolding(grid[[2]int{cell(x), cell(y)}], x, y), firstHolding(huge, x, y))
		}
	}
}

func firstHolding(blocks []*Stage, x, y float64) *Stage {
	for _, block := range blocks {
		if block.Bounds().Contains(x, y) {
			return block
		}
	}
	return nil
}
