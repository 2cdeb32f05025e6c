package generator

import (
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func checkLayout(t *testing.T, page *model.Page) {
	t.Helper()
	where := page.Definition.Name + " / " + page.Name
	for i, a := range page.Stages {
		for _, b := range page.Stages[:i] {
			if a.Bounds().Overlaps(b.Bounds()) && !encloses(a, b) && !encloses(b, a) {
				t.Errorf("%s: %q overlaps %q", where, a.Name, b.Name)
			}
		}
		if a.Item != nil || a.Type == model.Note && a.OnSuccess == "" {
			if a.Block == nil || a.Block.Font.Color != dataBlockColor {
				t.Errorf("%s: %q is not in a data block", where, a.Name)
			}
			continue
		}
		if a.Runs() && a.Block != nil && page.Handler(a) == nil {
			t.Errorf("%s: %q is in the block %q, which has no Recover", where, a.Name, a.Block.Name)
		}
		if a.Type == model.Recover && a.Block == nil {
			t.Errorf("%s: a Recover outside any block would catch the whole page", where)
		}
		if rethrows := a.Throw != nil && a.Throw.Rethrow; (rethrows || a.Type == model.Resume) && a.Block != nil {
			t.Errorf("%s: %q is inside the block that it recovers from", where, a.Name)
		}
		checkLinks(t, where, a)
	}
}

func encloses(block, stage *model.Stage) bool {
	return block.Type == model.Block && stage.Type != model.Block && block.Bounds().Union(stage.Bounds()) == block.Bounds()
}

// checkLinks wants each drawn link level or upright, and clear of other stages.
func checkLinks(t *testing.T, where string, from *model.Stage) {
	t.Helper()
	for i, exit := range from.Exits() {
		if exit.Implied && from.Type != model.WaitStart {
			continue
		}
		x, y, to := from.Display.X, from.Display.Y, exit.To.Display
		if i < len(from.Choices) {
			x += from.Choices[i].Distance
		}
		if x != to.X && y != to.Y {
			t.Errorf("%s: the link from %q to %q slants", where, from.Name, exit.To.Name)
		}
		line := model.Rect{Left: min(x, to.X) - 1, Top: min(y, to.Y) - 1, Right: max(x, to.X) + 1, Bottom: max(y, to.Y) + 1}
		for _, other := range from.Page.Stages {
			if other != from && other != exit.To && other.Type != model.Block && other.Bounds().Overlaps(line) {
				t.Errorf("%s: the link from %q to %q crosses %q", where, from.Name, exit.To.Name, other.Name)
			}
		}
	}
}

func TestBlocksEncloseTheWorkAndNothingElse(t *testing.T) {
	for name, want := range map[string]map[string]string{
		"request.json": {"Launch": "Scenario", "Submit Request": "Scenario", "Record Accepted": "Scenario", "Log First Error": ""},
		"queue/consumer.json": {
			"Work Queue": "Work", "Submit Request": "Work One Item",
			"Get Next Item": "", "Mark Item As Completed": "", "Mark Item As Exception": "", "Start Up": "", "Release Item": "",
		},
	} {
		found := map[string]bool{}
		for _, stage := range parse(t, generateExample(t, name).Process.File).Definitions[0].Stages {
			block, listed := want[stage.Name]
			if !listed || !stage.Runs() {
				continue
			}
			found[stage.Name] = true
			if (stage.Block == nil) != (block == "") || stage.Block != nil && stage.Block.Name != block {
				t.Errorf("%s: %q should be in the block %q", name, stage.Name, block)
			}
		}
		if len(found) != len(want) {
			t.Errorf("%s: found only %v", name, found)
		}
	}
}
