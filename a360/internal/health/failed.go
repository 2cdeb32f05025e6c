package health

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/shared/phrase"
)

func diagnoseCall(id controlroom.ID) string { return "diagnose_execution execution_id=" + string(id) }

// deviceToBlame returns the device whose present state explains a group, or nil.
func (c *check) deviceToBlame(g *diagnose.Group) *controlroom.Device {
	d := c.fleet.named(g.Latest.DeviceName)
	unexplained := g.Latest.Status == controlroom.DeployFailed && g.Diagnosis.Kind == diagnose.Unknown
	if isOut(d) && len(g.Devices()) == 1 && (g.Diagnosis.Kind == diagnose.Device || unexplained) {
		return d
	}
	return nil
}

// deviceFailures are the runs that a device's problem stands for.
type deviceFailures struct {
	runs   int
	bots   []string
	latest controlroom.ID
}

func (c *check) failuresOf(d *controlroom.Device) (f deviceFailures) {
	count := func(e controlroom.Execution, runs int) {
		f.runs += runs
		f.bots = append(f.bots, e.FileName)
		f.latest = cmp.Or(f.latest, e.ID)
	}
	for _, g := range c.groups {
		if c.deviceToBlame(g) == d {
			count(g.Latest, g.Count)
		}
	}
	for _, e := range c.lost {
		if c.fleet.named(e.DeviceName) == d {
			count(e, 1)
		}
	}
	return f
}

// groupBy sorts items by a key, and keeps the order in which the keys first come.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := index[k]; !known {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

func (c *check) findFailures() {
	own := slices.DeleteFunc(slices.Clone(c.groups), func(g *diagnose.Group) bool { return c.deviceToBlame(g) != nil })
	for _, alike := range diagnose.ByCause(own) {
		c.addFailure(alike)
	}
	lost := slices.DeleteFunc(slices.Clone(c.lost), func(e controlroom.Execution) bool { return isOut(c.fleet.named(e.DeviceName)) })
	for _, alike := range groupBy(lost, func(e controlroom.Execution) string { return e.DeviceName }) {
		c.add(Problem{
			Kind: Failed, Device: alike[0].DeviceName, Next: diagnoseCall(alike[0].ID), rank: failingRun, weight: len(alike),
			Evidence: phrase.Plural(len(alike), "run") + " lost contact with the device, so the outcome is unknown",
		}, botNames(alike)...)
	}
}

func botNames(runs []controlroom.Execution) (names []string) {
	for _, e := range runs {
		names = append(names, e.FileName)
	}
	return names
}

// addFailure reports the groups that share a cause. The first is the largest.
func (c *check) addFailure(groups []*diagnose.Group) {
	first := groups[0]
	d := first.Diagnosis
	p := Problem{Kind: Failed, Next: diagnoseCall(first.Latest.ID), rank: recoveredRun}
	bots := []string{d.Bot}
	for _, g := range groups {
		p.weight += g.Count
		bots = append(bots, g.Latest.FileName)
		if !g.LastGood.After(g.Last) || g.FollowsDevice {
			p.rank = failingRun
		}
	}
	elsewhere := func(g *diagnose.Group) bool { return !slices.Equal(g.Devices(), []string{first.Latest.DeviceName}) }
	if !slices.ContainsFunc(groups, elsewhere) && (first.FollowsDevice || d.Kind == diagnose.Device) {
		p.Device = first.Latest.DeviceName
	}
	p.Evidence = phrase.Plural(p.weight, "run")
	if p.rank == recoveredRun {
		p.Evidence += ", good since"
	}
	if d.Line > 0 {
		p.Evidence += fmt.Sprint(", line ", d.Line)
	}
	if d.Line > 0 && d.Confidence == "low" {
		p.Evidence += " (unsure)"
	}
	if d.Kind != diagnose.Unknown {
		p.Evidence += ", " + string(d.Kind)
	}
	p.Evidence += ": " + cmp.Or(d.Reason, first.Latest.Status.Outcome())
	c.add(p, bots...)
}
