package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	linesEitherSide = 2
	maxNeighbour    = 80
	maxListed       = 5
)

// HiddenTry is a try whose own error the reported failure replaced.
type HiddenTry struct {
	TryLine int    `json:"try_line"`
	Note    string `json:"note"`
	// Suspects are the first actions in it that depend on something outside the bot.
	Suspects []string `json:"suspects,omitempty"`
	// Logs are where its catch records the error.
	Logs []string `json:"logs,omitempty"`
}

// explain adds what the bot's logic says about the action that failed.
func (d *Diagnosis) explain(run controlroom.Execution, at location, index flows) {
	b, a := at.file.Bot, d.failed
	flow := index.of(b)
	var callers []review.Caller
	for _, call := range at.calls {
		if call.isCall() {
			callers = append(callers, review.Caller{Flow: index.of(call.file.Bot), Call: call.action()})
		}
	}
	for _, near := range b.Lines[max(0, a.Line-1-linesEitherSide):min(len(b.Lines), a.Line+linesEitherSide)] {
		if near == a {
			d.Context = append(d.Context, "> "+a.Listing())
		} else {
			d.Context = append(d.Context, brief(near))
		}
	}
	d.Context = strings.Split(review.MaskSecrets(b, strings.Join(d.Context, "\n")), "\n")
	d.Missing = d.bearing(flow.Missing(a, callers...))
	origin := func(name string) string {
		text := flow.Origin(name, a)
		last := len(callers) - 1
		if text == review.FromCaller && last >= 0 && callers[last].Call == at.calls[len(at.calls)-1].action() {
			text += ", " + passed(name, callers[last])
		}
		return text
	}
	names := review.Variables(a)
	for _, name := range names[:min(len(names), maxListed)] {
		d.Variables = append(d.Variables, phrase.Compact(name, maxName)+": "+origin(name))
	}
	if d.passesOn() {
		d.Fix = d.fixFromLogs()
	} else {
		for _, name := range d.blamedVariables(flow) {
			source := origin(name)
			if setter := flow.LastSet(name, a); setter != nil {
				source = fmt.Sprint("set at line ", setter.Line)
			}
			d.Fix += fmt.Sprintf(" Check $%s$: %s.", phrase.Compact(name, maxName), source)
		}
	}
	if Applies(run) {
		d.Notes = notes(run, a, d.Hides != nil, len(at.rethrows) > 0)
	}
}

// bearing keeps the gaps that can explain this kind of failure. With no reason to go by, any can.
func (d *Diagnosis) bearing(gaps review.Gaps) (missing []string) {
	keep := func(gap string, kinds ...Kind) {
		if gap != "" && (slices.Contains(kinds, d.Kind) || d.Kind == Unknown && d.Reason == "") {
			missing = append(missing, gap)
		}
	}
	keep(gaps.Check, FileMissing)
	keep(gaps.Wait, UIObject)
	keep(gaps.Session, Session, Unknown, Database)
	return missing
}

// blamedVariables returns the few variables of the failing action that this kind of failure turns on.
func (d *Diagnosis) blamedVariables(flow *review.Flow) []string {
	const most = 2
	a := d.failed
	if a.Is("TaskBot") {
		return nil // the fault is somewhere in the sub-bot
	}
	var values []*bot.Value
	switch d.Kind {
	case Device, Package, Stopped, Timeout:
		return nil
	case FileMissing, FileLocked, AccessDenied:
		values = []*bot.Value{review.PathOf(a), a.Arg("destinationPath", "destinationFolderPath")}
	case Session:
		values = []*bot.Value{a.Arg("session", "sessionName")}
	case UIObject:
		values = []*bot.Value{a.Arg("uiObject", "window", "windowValue")}
	case Network:
		values = []*bot.Value{a.Arg("uri", "connectionURL", "server", "serverHost", "host")}
	}
	names := review.Variables(a)
	if slices.ContainsFunc(values, func(v *bot.Value) bool { return v != nil }) {
		names = variablesIn(values...)
	}
	// A variable that the reason names comes first, then one that the bot sets.
	weight := func(name string) int {
		switch {
		case strings.Contains(d.Reason, "'"+name+"'"):
			return 2
		case flow.LastSet(name, a) != nil:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(names, func(x, y string) int { return weight(y) - weight(x) })
	return names[:min(len(names), most)]
}

func variablesIn(values ...*bot.Value) []string {
	var a bot.Action
	for _, v := range values {
		a.Attributes = append(a.Attributes, bot.Attribute{Value: v})
	}
	return review.Variables(&a)
}

// fixFromLogs is the fix for a throw that does not say which line failed first.
func (d *Diagnosis) fixFromLogs() string {
	fix := fmt.Sprintf("Repair the action in the try at line %d. To learn which, put the catch's line number and message into the throw's text.", d.Hides.TryLine)
	if len(d.Hides.Logs) > 0 {
		fix = fmt.Sprintf("Read the first error on the device, in %s. To see it here, put the catch's line number and message into the throw's text.", strings.Join(d.Hides.Logs, " or "))
	}
	if d.Kind != Unknown {
		fix += " " + d.Fix
	}
	return fix
}

// brief is a listing cut short, with its indentation and state kept.
func brief(a *bot.Action) string {
	text := []rune(a.Listing())
	if len(text) <= maxNeighbour {
		return string(text)
	}
	if a.Off {
		return string(text[:maxNeighbour]) + redact.Mask + " (disabled)"
	}
	return string(text[:maxNeighbour]) + redact.Mask
}

// passed says what a call gives to an input of its sub-bot.
func passed(name string, caller review.Caller) string {
	call, _ := caller.Call.Call()
	at := slices.IndexFunc(call.Inputs, func(input bot.Entry) bool { return strings.EqualFold(input.Key, name) })
	if at < 0 || call.Inputs[at].Value == nil {
		return fmt.Sprintf("which the caller's line %d does not pass", caller.Call.Line)
	}
	text := fmt.Sprint("passed by the caller's line ", caller.Call.Line)
	sources := variablesIn(call.Inputs[at].Value)
	if len(sources) > 0 {
		text += fmt.Sprintf(" from %s, there %s", phrase.Compact(sources[0], maxName), caller.Flow.Origin(sources[0], caller.Call))
	}
	return text
}

func hiddenTry(b *bot.Bot, flow *review.Flow, a *bot.Action) *HiddenTry {
	handler, how := a.Within("ErrorHandler", "catch", "finally"), "This line is in the catch"
	if handler == nil && a.Is("ErrorHandler", "throw") {
		handler, how = catchBehind(flow, a), "This throw depends on the catch"
	}
	if handler == nil || handler.Parent == nil {
		return nil
	}
	try := handler.Parent
	hidden := &HiddenTry{TryLine: try.Line}
	if catch := try.OwnCatch(); catch != nil && a.Is("ErrorHandler", "throw") {
		hidden.Logs = logsOf(b, flow, catch)
	}
	hidden.Note = fmt.Sprintf("%s of the try at line %d, so the first error came from lines %d-%d.", how, try.Line, try.Line+1, try.BodyEnd)
	if handler.Is("ErrorHandler", "finally") {
		hidden.Note = fmt.Sprintf("This line is in the finally of the try at line %d, and may hide an error from lines %d-%d.", try.Line, try.Line+1, try.BodyEnd)
	}
	for _, inner := range b.Body(try) {
		if !inner.Off && (review.Risky(inner) || inner.Is("ErrorHandler", "throw")) && len(hidden.Suspects) < maxListed {
			hidden.Suspects = append(hidden.Suspects, fmt.Sprint(inner.Line, " ", inner.Name()))
		}
	}
	return hidden
}

// catchBehind returns the catch that sets what a throw, or an If around it, reads.
func catchBehind(flow *review.Flow, throw *bot.Action) *bot.Action {
	for reader := throw; reader != nil; reader = reader.Parent {
		if reader != throw && !reader.Is("If") {
			continue
		}
		for _, name := range review.Variables(reader) {
			if setter := flow.LastSet(name, throw); setter != nil && setter.Within("ErrorHandler", "catch") != nil {
				return setter.Within("ErrorHandler", "catch")
			}
		}
	}
	return nil
}

func notes(run controlroom.Execution, a *bot.Action, hides, rethrown bool) (notes []string) {
	if a.Is("ErrorHandler", "throw") && !hides {
		note := "The bot raised this itself"
		if test := a.Within("If"); test != nil {
			note += ", under line " + strings.Join(strings.Fields(brief(test)), " ")
		}
		notes = append(notes, note+".")
	}
	if catch := a.Catch(); catch != nil && !rethrown && run.Status == controlroom.RunFailed {
		notes = append(notes, fmt.Sprintf("The try at line %d covers this line, yet the run failed: see whether its catch at line %d, or a finally, throws or fails.", catch.Parent.Line, catch.Line))
	}
	if _, isCall := a.Call(); isCall {
		notes = append(notes, "The run gives no line inside the sub-bot, so either the call itself or any action in it failed.")
	}
	return notes
}

// CompareWithGood says what differs from the version of the bot that last ran well.
func (d *Diagnosis) CompareWithGood(good *bot.Bot, ran time.Time) {
	if d.failed == nil {
		return
	}
	difference := bot.Diff(good, d.File.Bot)
	since := " since the last good run (" + ran.UTC().Format(minute) + ")"
	var parts []string
	if at := slices.IndexFunc(difference.Actions, func(c bot.Change) bool { return c.Line == d.Line }); at >= 0 {
		c := difference.Actions[at]
		parts = append(parts, "This line was "+c.Change+since)
		if c.Before != "" && c.Before != c.After {
			parts = append(parts, "before, it had "+c.Before)
		}
	} else if n := len(difference.Actions) + len(difference.Variables); n > 0 {
		parts = append(parts, "This line is the same"+since, fmt.Sprintf("diff_bot shows %s elsewhere", phrase.Plural(n, "difference")))
	}
	for _, c := range difference.Packages {
		if d.failed.Is(c.Name) && c.Change == "changed" {
			parts = append(parts, fmt.Sprintf("package %s went from %s to %s%s", c.Name, c.Before, c.After, since))
		}
	}
	d.Changed = strings.Join(parts, "; ")
}

// CompareWithCurrent says, of a diagnosis made on an archived version, where the
// action is in the bot as it is now.
func (d *Diagnosis) CompareWithCurrent(current *bot.Bot) {
	note := "Lines are those of the archived version that ran; the bot has changed since"
	if d.Version > 0 {
		note = fmt.Sprintf("Lines are those of version %d, which has the PRODUCTION label; the latest version differs", d.Version)
	}
	if d.failed != nil && d.failed.UID != "" {
		if at := slices.IndexFunc(current.Lines, func(a *bot.Action) bool { return a.UID == d.failed.UID }); at >= 0 {
			note += fmt.Sprint(", and this action is now line ", at+1)
		} else {
			note += ", and this action is gone"
		}
	}
	d.Notes = append(d.Notes, note+".")
}
