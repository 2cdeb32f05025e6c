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
	maxNeighbour    = 100
	maxListed       = 5
)

// HiddenTry is a try whose own error the reported failure replaced.
type HiddenTry struct {
	TryLine int    `json:"try_line"`
	Note    string `json:"note"`
	// Suspects are the first actions in it that depend on something outside the bot.
	Suspects []string `json:"suspects,omitempty"`
}

// explain adds what the bot's logic says about the action that failed.
func (d *Diagnosis) explain(run controlroom.Execution, at location) {
	b, a := at.file.Bot, d.failed
	flow := review.NewFlow(b)
	var callers []review.Caller
	for _, call := range at.calls {
		if call.isCall() {
			callers = append(callers, review.Caller{Flow: review.NewFlow(call.file.Bot), Call: call.action()})
		}
	}
	for _, near := range b.Lines[max(0, a.Line-1-linesEitherSide):min(len(b.Lines), a.Line+linesEitherSide)] {
		if near == a {
			d.Context = append(d.Context, "> "+a.Listing())
		} else {
			d.Context = append(d.Context, brief(near))
		}
	}
	gaps := flow.Missing(a, callers...)
	d.Missing = slices.DeleteFunc([]string{gaps.Check, gaps.Wait, gaps.Session}, func(gap string) bool { return gap == "" })
	names := review.Variables(a)
	for _, name := range names[:min(len(names), maxListed)] {
		origin := flow.Origin(name, a)
		if last := len(callers) - 1; origin == review.FromCaller && last >= 0 && callers[last].Call == at.calls[len(at.calls)-1].action() {
			origin += ", " + passed(name, callers[last])
		}
		d.Variables = append(d.Variables, phrase.Compact(name, maxName)+": "+origin)
	}
	if d.Hides = hiddenTry(b, flow, a); d.Hides != nil && a.Is("ErrorHandler", "throw") && d.Kind == Unknown {
		d.Fix = fmt.Sprintf("Repair the action in the try at line %d. To learn which, put the catch's line number and message into the throw's text.", d.Hides.TryLine)
	}
	d.Notes = notes(run, a, d.Hides != nil)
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
	sources := review.Variables(&bot.Action{Attributes: []bot.Attribute{{Value: call.Inputs[at].Value}}})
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

func notes(run controlroom.Execution, a *bot.Action, hides bool) (notes []string) {
	if a.Is("ErrorHandler", "throw") && !hides {
		note := "The bot raised this itself"
		if test := a.Within("If"); test != nil {
			note += ", under line " + strings.Join(strings.Fields(brief(test)), " ")
		}
		notes = append(notes, note+".")
	}
	if catch := a.Catch(); catch != nil && run.Status == controlroom.RunFailed {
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
	if d.failed != nil && d.failed.UID != "" {
		if at := slices.IndexFunc(current.Lines, func(a *bot.Action) bool { return a.UID == d.failed.UID }); at >= 0 {
			note += fmt.Sprint(", and this action is now line ", at+1)
		} else {
			note += ", and this action is gone"
		}
	}
	d.Notes = append(d.Notes, note+".")
}
