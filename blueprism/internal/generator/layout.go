package generator

import (
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// A flow runs down column 0 of a grid, with each branch in columns of its own to
// the right. Links are straight lines, so anchors turn the corners. The page's
// description and items fill a margin on the left. Centres fall on Studio's
// 15-point grid.
const (
	columnPitch = 180
	rowPitch    = 75
	top         = -180

	stageWidth, stageHeight = 150, 45
	terminalWidth           = 90
	anchorSize              = 10

	// blockHeading leaves room for a block's name above its first stage.
	blockHeading, blockFoot = 45, 30

	marginCentre, marginWidth = -390, 240
	infoHeight                = 120
	itemHeight, itemGap       = 30, 15
)

// Studio's colour for blocks, and a second for those that catch exceptions.
const dataBlockColor, recoveryBlockColor = "7FB2E5", "E5A57F"

// cursor is where the next stage goes.
type cursor struct {
	column, row int
	// exit is the link that the next stage fills. It is nil after an End or an Exception.
	exit *string
	// widest is the rightmost column that the current branch has used.
	widest int
}

func centre(column, row int) (x, y float64) {
	return float64(column * columnPitch), float64(top + row*rowPitch)
}

// place puts a stage in a cell, without linking it.
func (p *page) place(stage *model.Stage, column, row int) *model.Stage {
	p.register(stage)
	d := &stage.Display
	d.X, d.Y = centre(column, row)
	switch stage.Type {
	case model.Anchor:
		stage.Logging = model.LogNever
		d.W, d.H = anchorSize, anchorSize
	case model.Start, model.End, model.WaitEnd, model.Recover, model.Resume:
		d.W, d.H = terminalWidth, model.DefaultHeight
	default:
		d.W, d.H = stageWidth, stageHeight
	}
	p.widest = max(p.widest, column)
	return stage
}

// add puts a stage next in the flow.
func (p *page) add(stage *model.Stage) *model.Stage {
	p.place(stage, p.column, p.row)
	if p.exit != nil {
		*p.exit = stage.ID
	}
	p.exit, p.present = &stage.OnSuccess, nil
	p.row++
	return stage
}

// last adds a stage that has no exit.
func (p *page) last(stage *model.Stage) {
	p.add(stage)
	p.exit = nil
}

func (p *page) anchor(column, row int) *model.Stage {
	return p.place(&model.Stage{Type: model.Anchor, Name: "Anchor"}, column, row)
}

// branch builds a flow from a cell, and returns where it stopped.
func (p *page) branch(exit *string, column, row int, body func()) cursor {
	outer := p.cursor
	p.cursor, p.present = cursor{column: column, row: row, exit: exit, widest: column}, nil
	if body != nil {
		body()
	}
	stopped := p.cursor
	p.cursor = outer
	p.widest = max(p.widest, stopped.widest)
	return stopped
}

// join brings branches, given from left to right, back to the current column
// along a rail that lies below them all.
func (p *page) join(branches ...cursor) {
	for _, b := range branches {
		p.row = max(p.row, b.row)
	}
	p.exit, p.present = nil, nil
	var straight, rail *string
	for i := len(branches) - 1; i >= 0; i-- {
		switch b := branches[i]; {
		case b.exit == nil:
		case b.column == p.column:
			straight = b.exit
		default:
			corner := p.anchor(b.column, p.row)
			*b.exit = corner.ID
			if rail != nil {
				*rail = corner.ID
			}
			rail = &corner.OnSuccess
		}
	}
	p.exit = straight
	if rail != nil {
		*rail = p.add(&model.Stage{Type: model.Anchor, Name: "Anchor"}).ID
	}
}

// decide branches on a flag. With no "no" branch, "yes" is a detour to the right.
func (p *page) decide(name, condition string, yes, no func()) {
	stage := p.add(&model.Stage{Type: model.Decision, Name: name, Expression: condition})
	down, across := &stage.OnTrue, &stage.OnFalse
	if no == nil {
		down, across, yes, no = across, down, nil, yes
	}
	straight := p.branch(down, p.column, p.row, yes)
	p.join(straight, p.branch(across, straight.widest+1, p.row-1, no))
}

// await adds a wait whose choices drop from its line into branches of their own.
// The timeout, at the far end of the line, must end the flow.
func (p *page) await(name, timeout string, choices []model.Choice, chosen func(i int), timedOut func()) {
	stage := p.add(&model.Stage{Type: model.WaitStart, Name: name, Timeout: timeout, Choices: choices})
	stage.Group = id(stage.ID, "group")
	var branches []cursor
	column := p.column + 1
	for i := range choices {
		choices[i].Distance = float64((column - p.column) * columnPitch)
		branches = append(branches, p.branch(&choices[i].OnTrue, column, p.row, func() { chosen(i) }))
		column = branches[i].widest + 1
	}
	end := p.place(&model.Stage{Type: model.WaitEnd, Name: "Time Out", Group: stage.Group}, column, p.row-1)
	failed := p.branch(&end.OnSuccess, column, p.row, timedOut)
	// The rail may share the timeout's row, since it runs to the left of it.
	failed.row--
	p.join(append(branches, failed)...)
	p.row = max(p.row, failed.row+1)
}

func (p *page) forEach(name, collection string, body func()) {
	start := p.add(&model.Stage{Type: model.LoopStart, Name: name, LoopData: collection})
	start.Group = id(start.ID, "group")
	body()
	p.add(&model.Stage{Type: model.LoopEnd, Name: "Next Row of " + collection, Group: start.Group})
}

// repeat links the end of the body back to its head, up the left of column 0.
// Only an End or an Exception in the body leaves it.
func (p *page) repeat(body func()) {
	head := p.loopHead()
	body()
	p.linkBack(head, p.column-1)
}

// loopHead is an anchor that a later stage links back to.
type loopHead struct {
	id  string
	row int
}

func (p *page) loopHead() loopHead {
	row := p.row
	return loopHead{id: p.add(&model.Stage{Type: model.Anchor, Name: "Anchor"}).ID, row: row}
}

// linkBack ends the flow with a link that goes up a free column to a head.
func (p *page) linkBack(head loopHead, column int) {
	below, above := p.anchor(column, p.row), p.anchor(column, head.row)
	p.last(&model.Stage{Type: model.Anchor, Name: "Anchor", OnSuccess: below.ID})
	below.OnSuccess, above.OnSuccess = above.ID, head.id
}

// guard encloses the body and a Recover in a block. The stages of success and
// recovery lie outside it, so that their own exceptions are not caught again.
func (p *page) guard(name string, body, success, recovery func()) {
	firstRow := p.row
	inside := p.branch(p.exit, p.column, firstRow, body)
	catch := p.place(&model.Stage{Type: model.Recover, Name: "Recover"}, inside.widest+1, firstRow)

	left, first := centre(p.column, firstRow)
	right, last := centre(inside.widest+1, inside.row-1)
	p.block(name, recoveryBlockColor, model.Rect{
		Left: left - columnPitch/2, Top: first - blockHeading, Right: right + columnPitch/2, Bottom: last + blockFoot,
	})

	straight := p.branch(inside.exit, p.column, inside.row, success)
	p.join(straight, p.branch(&catch.OnSuccess, max(straight.widest, inside.widest+1)+1, firstRow, recovery))
}

func (p *page) block(name, color string, area model.Rect) {
	p.register(&model.Stage{
		Type: model.Block, Name: name, Font: model.Font{Color: color},
		Display: model.Display{X: area.Left, Y: area.Top, W: area.Right - area.Left, H: area.Bottom - area.Top},
	})
}

// layOutMargin stacks the page's description and its items, each kind in a block.
func (p *page) layOutMargin() {
	y := float64(top + blockHeading)
	p.info.Display = model.Display{X: marginCentre, Y: y, W: marginWidth, H: infoHeight}
	y += infoHeight/2 + blockFoot
	for _, group := range []struct {
		name  string
		items []*model.Stage
	}{{"Inputs", p.inputs}, {"Outputs", p.outputs}, {"Global Data", p.globals}, {"Local Data", p.locals}} {
		if len(group.items) == 0 {
			continue
		}
		area := model.Rect{Left: marginCentre - marginWidth/2, Top: y, Right: marginCentre + marginWidth/2}
		y += itemGap
		for _, item := range group.items {
			height := float64(itemHeight)
			if item.Type == model.Note {
				height *= 2
			}
			item.Display = model.Display{X: marginCentre, Y: y + itemGap + height/2, W: marginWidth - 2*itemGap, H: height}
			p.register(item)
			y += itemGap + height
		}
		area.Bottom = y + itemGap
		p.block(group.name, dataBlockColor, area)
		y = area.Bottom + blockFoot
	}
}
