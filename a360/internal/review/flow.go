// Package review holds the rules about a bot's logic. They serve both a review
// before any failure and the diagnosis of one.
package review

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

// lookBack bounds how many earlier candidates a question weighs, which keeps a
// review linear in the size of the bot.
const lookBack = 32

// Flow answers what happens upstream of an action. It sees enabled actions only.
type Flow struct {
	bot       *bot.Bot
	variables map[string]bot.Variable
	setters   map[string][]*bot.Action
	// read is filled on first use.
	read   map[string]bool
	checks map[string][]pathCheck
	// sessions holds the actions that open or close each session.
	sessions map[session][]*bot.Action
	// sessionUsers holds every session that an action names.
	sessionUsers       map[session]bool
	hasSessionVariable bool
}

// NewFlow indexes a bot in one pass.
func NewFlow(b *bot.Bot) *Flow {
	f := &Flow{
		bot: b, variables: map[string]bot.Variable{}, setters: map[string][]*bot.Action{}, checks: map[string][]pathCheck{},
		sessions: map[session][]*bot.Action{}, sessionUsers: map[session]bool{},
	}
	for _, v := range b.Variables {
		f.variables[strings.ToLower(v.Name)] = v
		f.hasSessionVariable = f.hasSessionVariable || v.Type == "SESSION"
	}
	for _, a := range b.Lines {
		if a.Off || a.IsNote() {
			continue
		}
		for _, name := range a.Sets() {
			name = strings.ToLower(name)
			f.setters[name] = append(f.setters[name], a)
		}
		f.indexPaths(a)
		f.noteSessionUse(a)
		if s, role := sessionOf(a); role == opens || role == closes {
			f.sessions[s] = append(f.sessions[s], a)
		}
	}
	return f
}

// before returns the last few of the actions, sorted by line, that precede a,
// nearest first.
func before[T any](sorted []T, line func(T) int, a *bot.Action) []T {
	end := sort.Search(len(sorted), func(i int) bool { return line(sorted[i]) >= a.Line })
	nearest := slices.Clone(sorted[max(0, end-lookBack):end])
	slices.Reverse(nearest)
	return nearest
}

func lineOf(a *bot.Action) int { return a.Line }

// alwaysBefore reports whether a run that reaches a has passed through earlier.
func alwaysBefore(earlier, a *bot.Action) bool {
	for inner, around := earlier, earlier.Parent; around != nil; inner, around = around, around.Parent {
		if around.Encloses(a) && !inner.IsBranch {
			return true
		}
		// A step, a try and its finally run whatever happens.
		unconditional := around.Is("Step") || around.Is("ErrorHandler", "try", "finally") || inner.IsBranch
		if !unconditional {
			return false
		}
	}
	return true
}

// excludes reports whether the two lie in different arms of one If.
func excludes(earlier, a *bot.Action) bool {
	for arm := earlier.Parent; arm != nil; arm = arm.Parent {
		whole := arm
		if arm.IsBranch {
			whole = arm.Parent
		}
		if arm.Is("If") && arm.Encloses(earlier) && !arm.Encloses(a) && whole.Line < a.Line && a.Line <= whole.End {
			return true
		}
	}
	return false
}

// LastSet returns the nearest action before a that assigns a variable, or nil.
func (f *Flow) LastSet(name string, a *bot.Action) *bot.Action {
	for _, setter := range before(f.setters[strings.ToLower(name)], lineOf, a) {
		if !excludes(setter, a) {
			return setter
		}
	}
	return nil
}

// firstInside returns the first of some actions, sorted by line, that is in a's body, or nil.
func firstInside(sorted []*bot.Action, a *bot.Action) *bot.Action {
	at := sort.Search(len(sorted), func(i int) bool { return sorted[i].Line > a.Line })
	if at == len(sorted) || !a.Encloses(sorted[at]) {
		return nil
	}
	return sorted[at]
}

// Variables lists the bot's variables that an action reads, once each.
func Variables(a *bot.Action) (names []string) {
	seen := map[string]bool{}
	for _, ref := range a.Reads() {
		if key := strings.ToLower(ref.Name); ref.IsVariable() && !seen[key] {
			seen[key], names = true, append(names, ref.Name)
		}
	}
	return names
}

// FromCaller is the [Flow.Origin] of an input that the bot has not changed.
const FromCaller = "an input of the bot"

// Origin says where the value that a variable has at an action comes from.
func (f *Flow) Origin(name string, a *bot.Action) string {
	if setter := f.LastSet(name, a); setter != nil {
		text := fmt.Sprintf("last set at line %d (%s)", setter.Line, setter.Name())
		if !alwaysBefore(setter, a) {
			text += ", which does not always run"
		}
		return text
	}
	v, declared := f.variables[strings.ToLower(name)]
	switch later := f.setters[strings.ToLower(name)]; {
	case !declared:
		return "not declared"
	case bool(v.Input):
		return FromCaller
	case v.Default != nil && v.Default.Credential != nil && v.Default.Credential.Name != "":
		return fmt.Sprintf("from credential %s in locker %s", v.Default.Credential.Name, v.Default.Credential.Locker)
	case len(later) > 0:
		return fmt.Sprintf("not set before this line, so it has its default; set at line %d", later[0].Line)
	}
	return "never set, so it has its default"
}

// Gaps is what should have come before an action and does not. Each is empty
// or a sentence.
type Gaps struct {
	// Check is for a path that may not exist, Wait for a window or an object
	// that may not be there yet, and Session for one that may not be open.
	Check, Wait, Session string
}

// Missing finds the gaps before an action. callers are the calls that led to
// this bot, which may have opened its session.
func (f *Flow) Missing(a *bot.Action, callers ...Caller) Gaps {
	return Gaps{Check: f.missingCheck(a), Wait: f.missingWait(a), Session: f.missingSession(a, callers)}
}

// Swallows reports a catch that does nothing, and whose variables nothing reads.
func (f *Flow) Swallows(catch *bot.Action) bool {
	acts := slices.ContainsFunc(f.bot.Body(catch), func(a *bot.Action) bool { return !a.Off && !a.IsNote() && !a.Is("Delay") })
	keeps := slices.ContainsFunc(catch.Sets(), func(name string) bool {
		name = strings.ToLower(name)
		return bool(f.variables[name].Output) || f.isRead(name)
	})
	return !acts && !keeps
}

func (f *Flow) isRead(lowerName string) bool {
	if f.read == nil {
		f.read = map[string]bool{}
		for _, a := range f.bot.Lines {
			if a.Off {
				continue
			}
			for _, name := range Variables(a) {
				f.read[strings.ToLower(name)] = true
			}
		}
	}
	return f.read[lowerName]
}

// Caller is a call in another bot.
type Caller struct {
	Flow *Flow
	Call *bot.Action
}

// IsUI reports whether an action works on a window or a control.
func IsUI(a *bot.Action) bool {
	return slices.ContainsFunc([]string{"Recorder", "Keystrokes", "Mouse", "Window", "ImageRecognition", "OCR", "AISense"},
		func(pkg string) bool { return a.Is(pkg) })
}

func launches(a *bot.Action) bool {
	return a.Is("Application") || a.Is("File", "openFile") || a.Is("Browser", "openbrowser", "launchWebsite")
}

func waits(a *bot.Action) bool {
	onScreen, conditional := false, false
	a.EachAttribute(func(at *bot.Attribute) {
		if v := at.Value; v != nil && v.Condition != "" {
			conditional = true
			onScreen = onScreen || IsUI(&bot.Action{Package: v.Package})
		}
	})
	return onScreen || a.Is("Wait") && !conditional
}

// missingWait looks back to the last action that changed the screen.
func (f *Flow) missingWait(a *bot.Action) string {
	if !IsUI(a) {
		return ""
	}
	gap := "no wait for the window or object before this UI action"
	delay := ""
	for _, earlier := range before(f.bot.Lines, lineOf, a) {
		switch {
		case earlier.Off || excludes(earlier, a):
		case waits(earlier):
			return ""
		case earlier.Is("Delay"):
			delay = fmt.Sprintf("; line %d is only a fixed delay", earlier.Line)
		case launches(earlier) || IsUI(earlier) && changesScreen(earlier):
			return fmt.Sprintf("%s, since line %d (%s)%s", gap, earlier.Line, earlier.Name(), delay)
		}
	}
	return gap + delay
}

// changesScreen tells a click or a key from filling in or reading a field.
func changesScreen(a *bot.Action) bool {
	clicks := a.Is("Keystrokes") || a.Is("Mouse")
	a.EachValue(func(name string, v *bot.Value) {
		clicks = clicks || strings.HasSuffix(name, "Action") && strings.Contains(v.String, "CLICK")
	})
	return clicks
}
