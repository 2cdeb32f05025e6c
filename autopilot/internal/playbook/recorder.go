package playbook

import (
	"cmp"
	"image"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/mask"
)

const (
	maxRecordings = 100
	// A recording is shorter than a playbook may be, which leaves room for a first navigate.
	maxRecordedActions = maxSteps - 1
	maxRecordedBytes   = maxFileBytes
)

// Action is something that a tool did.
type Action struct {
	// Step has the targets as the caller gave them, refs included.
	Step
	// On and Onto are the elements that the step's two targets turned out to be.
	On, Onto *page.Element
	// Point is set for a click by position.
	Point *image.Point
	// Timeout is that of a wait, if one was given.
	Timeout time.Duration
	// TabID is the tab that was selected or closed.
	TabID int
}

// Recorder remembers, in memory only, what the tools did on each profile.
type Recorder struct {
	secrets *mask.Masker

	mu         sync.Mutex
	recordings map[string]*recording
	// code is the latest one-time code handed out, and codeItem its vault item.
	code, codeItem string
}

// recording is the actions on one profile or instance, oldest first.
type recording struct {
	// profile is where a replay finds the same logins.
	profile string
	entries []entry
	bytes   int
	// task is the number of entries that earlier tasks account for. It is negative
	// once the start of the present task has been dropped.
	task int
	// lastSaved is where the last playbook saved from this recording began.
	lastSaved int
}

type entry struct {
	step     Step
	on, onto *page.Element
	// observation is nil for an action that sent the page no input.
	observation           *page.Observation
	password              bool
	tabID                 int
	started, ended        time.Time
	urlBefore             string
	tabsBefore, tabsAfter page.OpenTabs
}

func (e entry) size() int { return len(e.step.text()) + len(e.step.Script) + len(e.step.URL) }

func (e entry) reads() bool { return e.step.is(reads) }

// opens is the address of a navigate, and otherwise empty.
func (e entry) opens() string {
	if e.step.Action != "navigate" {
		return ""
	}
	return e.step.URL
}

// NewRecorder returns a recorder that keeps the masker's secrets out of playbooks.
func NewRecorder(secrets *mask.Masker) *Recorder {
	return &Recorder{secrets: secrets, recordings: map[string]*recording{}}
}

// Record notes an action that has just succeeded.
func (r *Recorder) Record(s *profile.Session, a Action) {
	a = a.withTick(s.Observation())
	e := entry{
		step: a.durable(), password: a.On != nil && a.On.Password, tabID: a.TabID,
		on: a.On, onto: a.Onto, observation: s.Observation(),
		started: s.Began, ended: time.Now(), urlBefore: s.FirstURL, tabsBefore: s.FirstTabs, tabsAfter: s.OpenTabs(),
	}
	if page.IsRef(e.step.Target) {
		return // its element went before it could be described
	}
	if after := withoutQuery(s.URL()); a.Submit && after != withoutQuery(s.FirstURL) {
		e.step.SkipAt = after
	}
	r.add(cmp.Or(s.InstanceID, s.Name), s.Source, e)
}

// NoteCode tells the recorder of a one-time code, so that typing it is recorded
// as a request for a fresh one.
func (r *Recorder) NoteCode(code, vaultItem string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.code, r.codeItem = code, vaultItem
}

// EndTask keeps what has been done on a profile or instance out of the next playbook.
func (r *Recorder) EndTask(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if rec := r.recordings[name]; rec != nil {
		rec.task = len(rec.entries)
	}
}

func (r *Recorder) add(name, profile string, e entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.code != "" && e.step.text() == r.code && e.step.is(types) {
		e.step.Text, e.step.TOTP = nil, r.codeItem
	}
	rec := r.recordings[name]
	if rec == nil {
		if len(r.recordings) == maxRecordings {
			delete(r.recordings, r.byAge()[0])
		}
		rec = &recording{profile: profile}
		r.recordings[name] = rec
	}
	rec.entries, rec.bytes = append(rec.entries, e), rec.bytes+e.size()
	for len(rec.entries) > maxRecordedActions || rec.bytes > maxRecordedBytes {
		rec.bytes -= rec.entries[0].size()
		rec.entries, rec.task, rec.lastSaved = slices.Delete(rec.entries, 0, 1), rec.task-1, rec.lastSaved-1
	}
}

// byAge names the recordings, the longest unused first.
func (r *Recorder) byAge() []string {
	last := func(name string) time.Time {
		return r.recordings[name].entries[len(r.recordings[name].entries)-1].ended
	}
	return slices.SortedFunc(maps.Keys(r.recordings), func(a, b string) int { return last(a).Compare(last(b)) })
}

// withTick makes an action that worked a checkbox, radio or switch set its state, since
// on another record the same click could undo it.
func (a Action) withTick(observation *page.Observation) Action {
	if observation == nil {
		return a
	}
	effect := observation.Effect()
	switch {
	case a.Action == "press_key" && effect.Tick != nil:
		return Action{Step: Step{Action: "click", Locator: Locator{Target: effect.Tick.Ref}, Checked: effect.Ticked}, On: effect.Tick}
	case a.Action != "click" || a.On == nil || a.On.Ticked == nil:
	case a.On.Role == "radio":
		a.Checked = new(true)
	case effect.Ticked == nil || *effect.Ticked != *a.On.Ticked || a.On.Role == "checkbox" || a.On.Role == "switch":
		a.Checked = new(!*a.On.Ticked)
	}
	return a
}

// durable returns the step with targets that will find its elements on another day.
func (a Action) durable() Step {
	step := a.Step
	if a.Timeout > 0 {
		step.Seconds = numberOf(a.Timeout.Seconds())
	}
	// Keys go wherever the focus is, and a click on a canvas or a slider means its point.
	pointMatters := a.On != nil && a.Checked == nil && (a.On.Name == "" || a.On.Role == "slider" || a.On.Role == "clickable")
	if a.Point != nil && (a.On == nil || pointMatters) {
		step.X, step.Y = numberOf(a.Point.X), numberOf(a.Point.Y)
		return step
	}
	if a.Onto != nil {
		step.To = new(durableLocator(a.Onto, step.To.Target))
	}
	if a.On == nil || a.Point == nil && step.Target == "" {
		return step
	}
	step.Locator = durableLocator(a.On, step.Target)
	return step
}

func durableLocator(e *page.Element, given string) Locator {
	if page.IsRef(given) {
		given = ""
	}
	if e.Role == "" {
		return Locator{Target: cmp.Or(given, e.Selector)}
	}
	l := Locator{Target: e.Selector, Role: e.Role, Name: e.Name}
	if e.Frame.Parent != nil {
		l.Frame = cmp.Or(withoutQuery(e.Frame.URL), "about:blank")
	}
	if e.Twins > 1 {
		l.Within = e.Within
	}
	if e.NeedsHeading {
		l.Under = e.Under
	}
	// A position is a last resort: on a reordered page it finds a twin.
	if strings.Contains(e.Selector, ":nth-of-type(") {
		l.Target = ""
		if e.Twins > 1 || e.Name == "" {
			l.Target = cmp.Or(given, e.Selector)
		}
	}
	return l
}
