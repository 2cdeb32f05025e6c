package manual

import (
	"fmt"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/shared/phrase"
)

// The drawing's measures, in pixels.
const (
	boxWidth  = 280
	boxHeight = 30
	rowHeight = 38
	columnGap = 100
	// maxBoxes bounds a column. The page lists all the calls in its flow.
	maxBoxes = 25
)

// graph is a bot between its callers, on the left, and the bots that it calls.
type graph struct {
	Width, Height int
	Boxes         []box
	// Arrows are SVG paths.
	Arrows []string
}

type box struct {
	link
	X, Y int
	// Class is self, or absent for a bot that has no page.
	Class string
}

// Label is as much of the text as fits the box.
func (b box) Label() string {
	const fits = 38
	width := 0
	for i, r := range []rune(b.Text) {
		width++
		if r >= 0x1100 { // where the wide East Asian scripts begin
			width++
		}
		if width > fits {
			return phrase.Clip(b.Text, i-1)
		}
	}
	return b.Text
}

// graphOf is nil for a bot that neither calls nor is called.
func (w *writer) graphOf(b *index.Bot) *graph {
	var callers, callees []box
	seen := map[box]bool{}
	for _, call := range b.Callers {
		if caller := (box{link: w.pages[call.From].link}); !seen[caller] {
			seen[caller] = true
			caller.Line = call.Line
			callers = append(callers, caller)
		}
	}
	clear(seen)
	for _, fact := range b.Facts.Of(index.SubBot) {
		callee := box{link: link{Text: bot.BaseName(fact.Text) + " (not here)"}, Class: "absent"}
		if fact.Dynamic {
			callee.Text = fmt.Sprint("Chosen at run time, on line ", fact.Line)
		} else if known := w.index.Callee(b, fact); known != nil {
			callee = box{link: w.pages[known].link}
		}
		if !fact.Disabled && !seen[callee] {
			seen[callee] = true
			callees = append(callees, callee)
		}
	}
	if len(callers)+len(callees) == 0 {
		return nil
	}
	return layOut(callers, []box{{link: link{Text: b.File.Name}, Class: "self"}}, callees)
}

// layOut centers the columns that are not empty, and joins each to the one before it.
func layOut(columns ...[]box) *graph {
	g := &graph{}
	for i, column := range columns {
		if left := len(column) - maxBoxes; left > 1 {
			columns[i] = append(column[:maxBoxes], box{link: link{Text: fmt.Sprintf("and %d more", left)}, Class: "absent"})
		}
		g.Height = max(g.Height, len(columns[i])*rowHeight)
	}
	var previous []box
	x := 1
	for _, column := range columns {
		if len(column) == 0 {
			continue
		}
		for i := range column {
			to := &column[i]
			to.X = x
			to.Y = (g.Height-len(column)*rowHeight)/2 + i*rowHeight + 1
			for _, from := range previous {
				startY, endY, middle := from.Y+boxHeight/2, to.Y+boxHeight/2, x-columnGap/2
				g.Arrows = append(g.Arrows, fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x-columnGap, startY, middle, startY, middle, endY, x-2, endY))
			}
		}
		g.Boxes = append(g.Boxes, column...)
		g.Width = x + boxWidth + 1
		previous = column
		x += boxWidth + columnGap
	}
	return g
}
