package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// MaxSignatures bounds the distinct failures that a [Tally] keeps apart.
const MaxSignatures = 5000

// Counts are the runs of a [Tally].
type Counts struct {
	Runs, Failures int
	// Stopped and Lost count runs that a person ended or whose device fell silent.
	Stopped, Lost int
	// Editor counts the runs that developers started from the editor, which are in no other count.
	Editor int
	// Ungrouped counts the failures past [MaxSignatures].
	Ungrouped int
}

// Tally sorts runs by how they failed. It keeps one run of each kind and a few
// bytes of each good run, so its memory hardly grows with their number.
type Tally struct {
	Counts
	// BotsOf gives the bots that a run used, as for [Diagnose].
	BotsOf func(controlroom.Execution) *bot.Set

	flows flows
	// rethrown marks the signatures that end at a throw which may pass on any line.
	rethrown   map[signature]bool
	signatures map[signature]*Group
	successes  map[controlroom.ID][]success
	devices    map[string]string
}

// signature is all that a run says about its failure. Several can prove to be
// one cause once the bots are read.
type signature struct {
	fileID controlroom.ID
	status controlroom.Status
	where  string
	reason string
}

type success struct {
	at     time.Time
	device string
}

// Group is the failures of one bot with one place and reason.
type Group struct {
	Count       int
	First, Last time.Time
	// Latest is the run that Diagnosis explains.
	Latest    controlroom.Execution
	Diagnosis Diagnosis
	// LastGood is the bot's latest completed run, or zero.
	LastGood time.Time
	// FollowsDevice marks a failure that other bots have on the same device alone.
	FollowsDevice bool

	reason    string
	devices   map[string]int
	successes []success
	// hasPast and failedBefore describe the runs before the window.
	hasPast, failedBefore bool
}

// Add counts one run. Runs may come in any order.
func (t *Tally) Add(run controlroom.Execution) {
	if !run.IsBot() {
		return
	}
	if run.FromEditor() {
		t.Editor++
		return
	}
	t.Runs++
	if t.signatures == nil {
		t.flows, t.rethrown = flows{}, map[signature]bool{}
		t.signatures, t.successes, t.devices = map[signature]*Group{}, map[controlroom.ID][]success{}, map[string]string{}
	}
	device := cmp.Or(t.devices[run.DeviceName], run.DeviceName)
	t.devices[device] = device
	switch {
	case run.Status == controlroom.Completed:
		t.successes[run.FileID] = append(t.successes[run.FileID], success{run.Began(), device})
	case run.Status == controlroom.Aborted:
		t.Stopped++
	case run.Status == controlroom.Unknown:
		t.Lost++
	case run.Status.Failed():
		t.addFailure(run)
	}
}

func (t *Tally) addFailure(run controlroom.Execution) {
	t.Failures++
	m := readMessage(run)
	where := fmt.Sprint(m.lines, run.CurrentBotName, run.CurrentLine)
	for _, k := range m.marks {
		where += fmt.Sprint(" ", k.line)
	}
	key := signature{fileID: run.FileID, status: run.Status, where: where + run.BotLabel, reason: generalize(run, m.reason)}
	key.where += t.caughtAt(key, run, m)
	g := &Group{Count: 1, First: run.Began(), Last: run.Began(), Latest: run, reason: key.reason, devices: map[string]int{run.DeviceName: 1}}
	switch known := t.signatures[key]; {
	case known != nil:
		known.merge(g)
	case len(t.signatures) < MaxSignatures:
		t.signatures[key] = g
	default:
		t.Ungrouped++
	}
}

// caughtAt tells apart the runs whose throw passed on different lines, as their
// signature holds no number. Only the first run of any other signature is traced.
func (t *Tally) caughtAt(key signature, run controlroom.Execution, m message) string {
	rethrown, known := t.rethrown[key]
	if known && !rethrown || !known && len(t.rethrown) >= MaxSignatures || !strings.ContainsAny(m.reason, "0123456789") {
		return ""
	}
	at, _ := trace(run, m, t.BotsOf(run), t.flows)
	t.rethrown[key] = rethrown || len(at.rethrows) > 0 || at.strayLine > 0
	if !t.rethrown[key] {
		return ""
	}
	return fmt.Sprint(" from ", at.file.Name, at.line)
}

func (g *Group) merge(other *Group) {
	g.Count += other.Count
	if other.First.Before(g.First) {
		g.First = other.First
	}
	if other.Last.After(g.Last) {
		g.Last, g.Latest = other.Last, other.Latest
	}
	for device, n := range other.devices {
		g.devices[device] += n
	}
}

// Groups returns the causes, the most frequent first. It stops at an error from progress.
func (t *Tally) Groups(progress func(done, total int) error) ([]*Group, error) {
	sorted := slices.SortedFunc(maps.Values(t.signatures), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.Latest.FileID, b.Latest.FileID), b.Last.Compare(a.Last), cmp.Compare(a.Latest.ID, b.Latest.ID))
	})
	var groups []*Group
	causes := map[signature]*Group{}
	for i, g := range sorted {
		if err := progress(i, len(sorted)); err != nil {
			return nil, err
		}
		at, m := trace(g.Latest, readMessage(g.Latest), t.BotsOf(g.Latest), t.flows)
		key := signature{fileID: g.Latest.FileID, status: g.Latest.Status, where: fmt.Sprint(at.file.Name, " ", at.line), reason: generalize(g.Latest, m.reason)}
		if known := causes[key]; known != nil {
			known.merge(g)
			continue
		}
		g.Diagnosis, g.successes = outline(g.Latest, m, at, t.flows), t.successes[g.Latest.FileID]
		for _, s := range g.successes {
			if s.at.After(g.LastGood) {
				g.LastGood = s.at
			}
		}
		causes[key], groups = g, append(groups, g)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return b.Count - a.Count })
	if len(t.devices) > 1 {
		markDevices(groups)
	}
	return groups, nil
}

// markDevices finds the bots that fail on one device only, and there either share
// a reason or work elsewhere.
func markDevices(groups []*Group) {
	type sign struct{ device, evidence string }
	suspects := map[sign][]*Group{}
	for _, g := range groups {
		device := g.Latest.DeviceName
		if len(g.devices) > 1 || device == "" {
			continue
		}
		suspects[sign{device, "reason " + g.reason}] = append(suspects[sign{device, "reason " + g.reason}], g)
		elsewhere := g.succeeded(func(s success) bool { return s.device != device && s.at.After(g.First) })
		if g.Count > 1 && elsewhere && !g.succeeded(func(s success) bool { return s.device == device && g.spans(s.at) }) {
			suspects[sign{device, "works elsewhere"}] = append(suspects[sign{device, "works elsewhere"}], g)
		}
	}
	for _, alike := range suspects {
		if slices.ContainsFunc(alike, func(g *Group) bool { return g.Latest.FileID != alike[0].Latest.FileID }) {
			for _, g := range alike {
				g.FollowsDevice = true
			}
		}
	}
}

func (g *Group) succeeded(when func(success) bool) bool {
	return slices.ContainsFunc(g.successes, when)
}

func (g *Group) spans(at time.Time) bool { return at.After(g.First) && at.Before(g.Last) }

// LookBack takes in runs of the group's bot from before the window.
func (g *Group) LookBack(earlier []controlroom.Execution) {
	for _, run := range earlier {
		g.hasPast = true
		if run.Status == controlroom.Completed && run.Began().After(g.LastGood) {
			g.LastGood = run.Began()
		}
		if run.Status == g.Latest.Status && !g.failedBefore {
			g.failedBefore = generalize(run, readMessage(run).reason) == g.reason
		}
	}
}

// Devices lists where the failures were, the most frequent first.
func (g *Group) Devices() []string {
	names := slices.SortedFunc(maps.Keys(g.devices), func(a, b string) int { return cmp.Or(g.devices[b]-g.devices[a], cmp.Compare(a, b)) })
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Patterns says how the failures lie in time and across devices.
func (g *Group) Patterns() (patterns []string) {
	intermittent := g.succeeded(func(s success) bool {
		return g.spans(s.at) && (!g.FollowsDevice || s.device == g.Latest.DeviceName)
	})
	workedFirst := g.succeeded(func(s success) bool { return s.at.Before(g.First) })
	switch {
	case g.failedBefore:
		patterns = append(patterns, "ongoing")
	// With no earlier runs, a good one ahead of an intermittent failure is chance.
	case g.hasPast || workedFirst && !intermittent:
		patterns = append(patterns, "new")
	}
	switch {
	case intermittent:
		patterns = append(patterns, "intermittent")
	case g.LastGood.After(g.Last) && !g.FollowsDevice:
		patterns = append(patterns, "recovered")
	}
	if g.FollowsDevice {
		patterns = append(patterns, "follows device")
	}
	return patterns
}

// BadDevice is a device that the failures of several bots follow.
type BadDevice struct {
	Name string
	Bots int
}

// BadDevices lists the devices that failures follow, in the groups' order.
func BadDevices(groups []*Group) (devices []BadDevice) {
	counted := map[[2]string]bool{}
	for _, g := range groups {
		name := g.Latest.DeviceName
		botOnDevice := [2]string{name, string(g.Latest.FileID)}
		if !g.FollowsDevice || counted[botOnDevice] {
			continue
		}
		counted[botOnDevice] = true
		if at := slices.IndexFunc(devices, func(d BadDevice) bool { return d.Name == name }); at >= 0 {
			devices[at].Bots++
		} else {
			devices = append(devices, BadDevice{Name: name, Bots: 1})
		}
	}
	return devices
}
