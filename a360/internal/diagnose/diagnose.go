// Package diagnose maps a failed run onto the bots that it ran, and sorts many
// failed runs into their causes.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	maxReason = 300
	maxName   = 120

	prescription = "Put it in a Try. In the Catch, assign the line number and the exception message to variables, " +
		"log both to a file on a server, take a screen capture, then Throw so that the run still fails."
)

// Diagnosis is why a run failed. Action is empty when the line cannot be placed.
type Diagnosis struct {
	Verdict string `json:"verdict"`
	Bot     string `json:"bot"`
	Line    int    `json:"line,omitempty"`
	Action  string `json:"action,omitempty"`
	// Protected is true when an enabled catch in Bot covers the line.
	Protected        bool   `json:"protected"`
	Confidence       string `json:"confidence"`
	ConfidenceReason string `json:"confidence_reason,omitempty"`
	Reason           string `json:"reason,omitempty"`
	Kind             Kind   `json:"kind,omitempty"`

	Context []string `json:"context,omitempty"`
	// Rethrown names the throws that passed the error on, when Line is the first error's.
	Rethrown  string              `json:"rethrown,omitempty"`
	CallChain columnar.Rows[Step] `json:"call_chain,omitempty"`
	Hides     *HiddenTry          `json:"hides,omitempty"`
	Missing   []string            `json:"missing,omitempty"`
	Variables []string            `json:"variables,omitempty"`
	Changed   string              `json:"changed,omitempty"`

	Fix          string   `json:"fix,omitempty"`
	Prescription string   `json:"prescription,omitempty"`
	Notes        []string `json:"notes,omitempty"`
	FileID       string   `json:"file_id,omitempty"`
	// Version is the Control Room's number of the bot that was read, for a labelled run.
	Version int `json:"version,omitempty"`

	// File is the bot that Bot names.
	File   *bot.File `json:"-"`
	failed *bot.Action
}

// Step is one bot on the way to the failure.
type Step struct {
	Bot  string `json:"bot"`
	Line int    `json:"line,omitempty"`
	// Handling says what a caller does with its sub-bot's error.
	Handling string `json:"handling,omitempty"`
}

// Applies reports whether a run ended in a way that [Diagnose] explains.
func Applies(run controlroom.Execution) bool {
	return run.Status.Failed() || run.Status == controlroom.Aborted || run.Status == controlroom.Unknown
}

// Diagnose explains a run. The first of bots is the one that was started; any of
// them may be unreadable.
func Diagnose(run controlroom.Execution, bots *bot.Set) Diagnosis {
	return diagnose(run, readMessage(run), bots)
}

func diagnose(run controlroom.Execution, reported message, bots *bot.Set) Diagnosis {
	index := flows{}
	at, m := trace(run, reported, bots, index)
	d := outline(run, m, at, index)
	if len(at.calls) > 0 {
		d.CallChain = callChain(at)
	}
	if d.failed != nil {
		d.explain(run, at, index)
	}
	if run.Labelled() {
		d.Version = at.file.Version
	}
	started := run.Status != controlroom.DeployFailed && !m.uncompiled
	if started && d.Kind != Stopped && !d.Protected && !d.passesOn() && (d.failed != nil || hasNoCatch(at.file.Bot)) {
		d.Prescription = "No catch covers the failure. " + prescription
	}
	return d
}

// outline fills in what every diagnosis has, with or without a line.
func outline(run controlroom.Execution, m message, at location, index flows) Diagnosis {
	d := Diagnosis{Bot: phrase.Compact(at.file.Name, maxName), Line: at.line, FileID: at.file.ID, File: at.file, Confidence: "high"}
	d.Reason = phrase.Compact(withoutSecrets(m.reason, slices.Concat(at.calls, at.rethrows, []place{at.place})), maxReason)
	d.Rethrown = describeRethrows(at)

	var doubts []string
	d.failed, doubts = confirm(run, at)
	action, line := reportedAction(run, at), "the failing action"
	if d.failed != nil {
		d.Action, d.Protected = d.failed.Name(), d.failed.Catch() != nil
		d.Hides = hiddenTry(at.file.Bot, index.of(at.file.Bot), d.failed)
		action, line = actionName(d.failed), fmt.Sprint("line ", d.Line)
	}
	if d.passesOn() {
		action = "" // the words are those of an unknown action, and not the bot's own
	}
	decided := classify(run, m, action)
	d.Kind = decided.kind
	switch {
	case d.passesOn():
		line = "the action that failed first"
		doubts = append(doubts, fmt.Sprintf("this throw only passes on an error from the try at line %d", d.Hides.TryLine))
	case run.Status == controlroom.DeployFailed && at.line == 0 && d.Kind != Unknown:
		doubts = nil // a bot that never started has no line to miss
	case m.unsure:
		doubts = append(doubts, "the text only mentions this line, which may be a file's or another bot's")
	}
	if len(doubts) > 0 {
		d.Confidence, d.ConfidenceReason = "low", phrase.Compact(strings.Join(doubts, "; "), 2*maxReason)
	}
	d.Fix = strings.ReplaceAll(decided.fix, "{line}", line)
	d.Verdict = d.verdict(run, m)
	return d
}

// passesOn reports a throw that stands for an earlier error, whose line is unknown.
func (d *Diagnosis) passesOn() bool { return d.Hides != nil && d.failed.Is("ErrorHandler", "throw") }

func describeRethrows(at location) string {
	var places []string
	for _, throw := range slices.Backward(at.rethrows) {
		text := fmt.Sprint("line ", throw.line)
		if throw.file != at.file {
			text += " of " + phrase.Compact(throw.file.Name, maxName)
		}
		places = append(places, text)
	}
	if places == nil {
		return ""
	}
	return "by the throw at " + strings.Join(places, ", then ")
}

func (d *Diagnosis) verdict(run controlroom.Execution, m message) string {
	text := d.Bot + " " + cmp.Or(map[controlroom.Status]string{
		controlroom.TimedOut:     "timed out",
		controlroom.DeployFailed: "never started",
		controlroom.Aborted:      "was stopped",
		controlroom.Unknown:      "lost contact",
	}[run.Status], "failed")
	if m.uncompiled {
		text = d.Bot + " did not compile"
	}
	switch {
	case d.failed != nil:
		text += fmt.Sprintf(" at line %d (%s)", d.Line, d.Action)
	case d.Line > 0:
		text += fmt.Sprintf(" at line %d, which cannot be placed", d.Line)
	case d.Kind == Device && run.DeviceName != "":
		text += " on " + phrase.Compact(run.DeviceName, maxName)
	}
	if d.Reason != "" {
		text += ": " + strings.TrimSuffix(phrase.Compact(firstSentence(d.Reason), 140), ".")
	}
	if d.failed != nil && d.Confidence == "low" {
		text += " (low confidence)"
	}
	return text + "."
}

func firstSentence(text string) string {
	// A very short first sentence, such as "Error.", says nothing alone.
	const least = 25
	if end := strings.Index(text[min(len(text), least):], ". "); end >= 0 {
		return text[:least+end]
	}
	return text
}

// withoutSecrets masks the bots' plain-text secrets, which an error can quote.
func withoutSecrets(text string, chain []place) string {
	for _, p := range chain {
		if p.file.Bot != nil {
			text = review.MaskSecrets(p.file.Bot, text)
		}
	}
	return text
}

func hasNoCatch(b *bot.Bot) bool {
	return b != nil && !slices.ContainsFunc(b.Lines, func(a *bot.Action) bool { return !a.Off && a.Is("ErrorHandler", "catch") })
}

func callChain(at location) (steps []Step) {
	for _, call := range at.calls {
		step := Step{Bot: phrase.Compact(call.file.Name, maxName), Line: call.line}
		switch a := call.action(); {
		case call.line == 0:
			step.Handling = "the run does not say which of its calls this was"
		case !call.isCall():
		case review.ContinuesOnError(a):
			step.Handling = "continues on error"
		case a.Catch() != nil:
			step.Handling = fmt.Sprint("catch at line ", a.Catch().Line)
		}
		steps = append(steps, step)
	}
	return append(steps, Step{Bot: phrase.Compact(at.file.Name, maxName), Line: at.line})
}
