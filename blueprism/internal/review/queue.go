package review

import (
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func isQueueAction(stage *model.Stage, actions ...string) bool {
	return stage.Type == model.Action && strings.EqualFold(stage.Object, catalog.WorkQueues) && slices.Contains(actions, stage.Action)
}

func takesItem(stage *model.Stage) bool {
	return isQueueAction(stage, "Get Next Item", "Get Item By ID")
}

func (c *checker) releasesItem(stage *model.Stage) bool {
	return isQueueAction(stage, "Mark Completed", "Mark Exception", "Defer", "Unlock Item", "Delete Item") && !c.keepsLocked(stage)
}

// keepsLocked reports whether a Mark Exception may make a retry of the item that stays locked.
func (c *checker) keepsLocked(stage *model.Stage) bool {
	return isQueueAction(stage, "Mark Exception") && c.isAlways(stage.Input("Keep Locked"), true) && !c.isAlways(stage.Input("Retry"), false)
}

// isAlways reports whether an expression is a constant flag of that value.
func (c *checker) isAlways(source string, want bool) bool {
	e := c.parse(source)
	if e.err != nil {
		return false
	}
	value, constant := e.Constant()
	if !constant {
		return false
	}
	flag, err := value.Cast(expr.Flag)
	return err == nil && flag.Bool() == want
}

// outputItem returns the item that a call stores an output in, or "".
func outputItem(stage *model.Stage, name string) string {
	for _, output := range stage.Outputs {
		if strings.EqualFold(output.Name, name) {
			return output.Item
		}
	}
	return ""
}

// checkQueueLocks follows each item from the stage that takes it. An object is
// passed over, because it takes items for its caller.
func (c *checker) checkQueueLocks() {
	if c.def.Object {
		return
	}
	releasing := c.pagesThat(c.releasesItem)
	// What one item's walk has seen, the next need not.
	seen := newStageSet(c.def)
	for _, page := range c.def.Pages {
		for _, stage := range c.flows[page] {
			if takesItem(stage) {
				c.followItem(stage, releasing, seen)
			}
			if c.keepsLocked(stage) && outputItem(stage, "New Item ID") == "" {
				c.report(lockedItem, stage, "Keep Locked leaves the retry locked, and its New Item ID is stored nowhere, so the item can stay locked")
			}
		}
	}
}

func (c *checker) followItem(take *model.Stage, releasing map[*model.Page]bool, seen stageSet) {
	page := take.Page
	id := outputItem(take, "Item ID")
	// On a called page, it may be the caller that marks the item.
	final := page.ID == "" || len(releasing) == 0
	var leak string
	c.walk(successors(take), func(stage *model.Stage) []*model.Stage {
		if leak != "" || seen.has(stage) || c.releasesItem(stage) {
			return nil
		}
		if stage.Type != model.End && !takesItem(stage) {
			seen.add(stage)
		}
		next, handler := c.withItem(stage, id), page.Handler(stage)
		risky := mayThrow(stage) && !stage.CallsInternalObject()
		switch {
		case releasing[stage.CalledPage()] || c.handsOver(stage, id):
			return nil
		case c.keepsLocked(stage) && outputItem(stage, "New Item ID") == "":
			return nil // It has a finding of its own.
		case stage == take:
			leak = "the next item can be taken while this one is still locked"
		case takesItem(stage):
			return nil
		case stage.Type == model.End && final:
			leak = "the flow can reach " + quoted(stage.Name) + " with the item still locked"
		case risky && c.recovering.has(stage) && stage.Type != model.Exception && final:
			leak = quoted(stage.Name) + " runs during recovery, where no Recover catches its failure, which would leave the item locked"
		case risky && handler == nil && final:
			leak = "no Recover catches a failure of " + quoted(stage.Name) + ", which would leave the item locked"
		case risky:
			next = append(next, handler)
		}
		return next
	})
	if leak != "" {
		c.report(lockedItem, take, "%s", leak)
	}
}

// handsOver reports whether a call passes the item's id to an object or process, which may mark it.
func (c *checker) handsOver(stage *model.Stage, id string) bool {
	outside := stage.Type == model.Process || stage.Type == model.Action && !stage.CallsInternalObject()
	return outside && slices.ContainsFunc(stage.Inputs, func(p model.Parameter) bool { return strings.TrimSpace(p.Expression) == "["+id+"]" })
}

// withItem returns where a stage can lead while the item's id is not blank.
func (c *checker) withItem(stage *model.Stage, id string) []*model.Stage {
	next := successors(stage)
	if stage.Type != model.Decision && stage.Type != model.ChoiceStart {
		return next
	}
	conditions := stage.Expressions()
	if len(conditions) != len(next)-1 {
		return nil
	}
	var open []*model.Stage
	for i, source := range conditions {
		e := c.parse(source)
		if e.err != nil {
			return nil
		}
		value, err := e.Eval(holding(id))
		switch {
		case err == nil && value.Bool():
			return append(open, next[i])
		case err == nil:
		case slices.Contains(slices.Collect(e.Items()), id):
			// It tests the id along with something else, so which way an item goes is unknown.
			return open
		default:
			open = append(open, next[i])
		}
	}
	return append(open, next[len(next)-1])
}

// holding is a session of which all that is known is that this data item holds an id.
type holding string

var errUnknown = errors.New("unknown")

func (h holding) Item(name string) (expr.Value, error) {
	if name != string(h) {
		return expr.Value{}, errUnknown
	}
	return expr.TextOf("6f1d3c52-0b7e-4a19-9c44-2e8a5d7b1f30"), nil
}

func (holding) Now() time.Time { return time.Time{} }

func (holding) Session(string) (expr.Value, error) { return expr.Value{}, errUnknown }
