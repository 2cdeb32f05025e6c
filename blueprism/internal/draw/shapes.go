package draw

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// shape returns the path of a stage's outline, after the usual flowchart symbols.
func shape(kind model.StageType, r model.Rect) string {
	l, t, right, b := r.Left, r.Top, r.Right, r.Bottom
	x, y := (l+right)/2, (t+b)/2
	cut := min(7, (right-l)/4, (b-t)/4)
	box := polygon(l, t, right, t, right, b, l, b)
	switch kind {
	case model.Start, model.End, model.Anchor, model.WaitStart, model.WaitEnd:
		radius := min(right-l, b-t) / 2
		return fmt.Sprintf("M%.1f %.1fH%.1fA%.1f %.1f 0 0 1 %.1f %.1fH%.1fA%.1f %.1f 0 0 1 %.1f %.1fz",
			l+radius, t, right-radius, radius, (b-t)/2, right-radius, b, l+radius, radius, (b-t)/2, l+radius, t)
	case model.Decision, model.ChoiceStart, model.ChoiceEnd:
		return polygon(x, t, right, y, x, b, l, y)
	case model.Data, model.Collection:
		return polygon(l+cut, t, right, t, right-cut, b, l, b)
	case model.Calculation, model.MultipleCalculation:
		return polygon(l+cut, t, right-cut, t, right, y, right-cut, b, l+cut, b, l, y)
	case model.LoopStart, model.Recover:
		return polygon(l+cut, t, right-cut, t, right, t+cut, right, b, l, b, l, t+cut)
	case model.LoopEnd, model.Resume:
		return polygon(l, t, right, t, right, b-cut, right-cut, b, l+cut, b, l, b-cut)
	case model.Exception, model.Note:
		return polygon(l, t, right-cut, t, right, t+cut, right, b, l, b)
	case model.SubSheet, model.Process:
		return box + fmt.Sprintf("M%.1f %.1fV%.1fM%.1f %.1fV%.1f", l+3, t, b, right-3, t, b)
	}
	return box
}

// polygon takes x and y in turn.
func polygon(coordinates ...float64) string {
	var path strings.Builder
	path.WriteString("M")
	for _, value := range coordinates {
		fmt.Fprintf(&path, "%.1f ", value)
	}
	return path.String() + "z"
}

func fill(kind model.StageType) string {
	switch kind {
	case model.Start, model.End:
		return "#dcfce7"
	case model.Decision, model.ChoiceStart, model.ChoiceEnd, model.WaitStart, model.WaitEnd, model.LoopStart, model.LoopEnd:
		return "#fef3c7"
	case model.Navigate, model.Read, model.Write:
		return "#e0f2fe"
	case model.Exception, model.Recover, model.Resume:
		return "#fee2e2"
	case model.Data, model.Collection:
		return "#f1f5f9"
	case model.Note:
		return "#fffef0"
	}
	return "white"
}
