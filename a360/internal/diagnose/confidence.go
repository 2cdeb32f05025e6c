package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/phrase"
)

const minute = "2006-01-02 15:04 UTC"

// confirm checks a location against the bots. It returns the action that failed,
// or nil when naming one would be a guess, and every reason to doubt it.
func confirm(run controlroom.Execution, at location) (*bot.Action, []string) {
	a, doubts := at.action(), []string(nil)
	if denial := deny(run, at); denial != "" {
		a, doubts = nil, []string{denial}
	}
	return a, slices.Concat(doubts, driftDoubts(run, at), reportDoubts(run, at))
}

// deny says why the reported line cannot be the action that is there now.
func deny(run controlroom.Execution, at location) string {
	a := at.action()
	switch {
	case at.line == 0:
		return "the run reports no line"
	case at.file.Bot == nil:
		return fmt.Sprintf("%s cannot be read: %s", at.file.Name, at.file.Problem)
	case a == nil:
		return fmt.Sprintf("line %d is out of range: %s has %d lines", at.line, at.file.Name, len(at.file.Bot.Lines))
	}
	// Progress can lag behind the failure, or stay on the call of a sub-bot.
	agrees := func(p place) bool { return p.action() != nil && isCommand(p.action(), run.Command) }
	if run.Command == "" || agrees(at.place) || agrees(at.progress) || slices.ContainsFunc(slices.Concat(at.calls, at.rethrows), agrees) {
		return ""
	}
	denial := fmt.Sprintf("the run reports the command %s, but line %d is now %s", phrase.Compact(run.Command, 60), at.line, a.Name())
	if near := nearest(at.file.Bot, at.line, run.Command); near > 0 {
		denial += fmt.Sprintf(" (the nearest such command is on line %d)", near)
	}
	return denial
}

func isCommand(a *bot.Action, command string) bool {
	return strings.EqualFold(a.Command, command) || strings.EqualFold(a.Name(), command)
}

func nearest(b *bot.Bot, line int, command string) int {
	for distance := range len(b.Lines) {
		for _, a := range []*bot.Action{b.At(line + distance), b.At(line - distance)} {
			if a != nil && isCommand(a, command) {
				return a.Line
			}
		}
	}
	return 0
}

// driftDoubts lists the signs that the bots are not the ones that ran.
func driftDoubts(run controlroom.Execution, at location) (doubts []string) {
	if at.file.Bot == nil || at.line == 0 {
		return nil
	}
	chain := slices.Concat(at.calls, at.rethrows, []place{at.place})
	counted := func(p place) bool { return p.file.Bot != nil && len(p.file.Bot.Lines) == int(run.TotalLines) }
	if current := at.progress.file; run.TotalLines > 0 && current.Bot != nil && !counted(at.progress) && !slices.ContainsFunc(chain, counted) {
		doubts = append(doubts, fmt.Sprintf("the run's totalLines is %d, but %s now has %d lines", run.TotalLines, current.Name, len(current.Bot.Lines)))
	}
	for _, p := range chain {
		if p.file.OtherVersion != "" {
			doubts = append(doubts, p.file.OtherVersion)
		} else if !run.Began().IsZero() && p.file.Modified.After(run.Began()) {
			doubts = append(doubts, fmt.Sprintf("%s changed after the run, on %s", p.file.Name, p.file.Modified.UTC().Format(minute)))
		}
	}
	for _, call := range at.calls {
		if call.line > 0 && call.file.Bot != nil && !call.isCall() {
			doubts = append(doubts, fmt.Sprintf("line %d of %s is not a call now", call.line, call.file.Name))
		}
	}
	if a := at.action(); a != nil && (a.Off || a.Is("Comment")) {
		doubts = append(doubts, fmt.Sprintf("line %d is disabled or a comment, so it cannot have run as it is now", at.line))
	}
	return slices.Compact(doubts)
}

// reportDoubts lists the ways in which the run's own account is weak.
func reportDoubts(run controlroom.Execution, at location) []string {
	const lags = "the line is the last that the device reported, which can lag"
	switch other := foreignHeadline(run); {
	case at.line == 0:
	case at.strayLine > 0:
		return []string{fmt.Sprintf("the throw passes on an error from line %d, which is not in its try; it may be a sub-bot's line", at.strayLine)}
	case at.ambiguous:
		return []string{"the message does not say which bot its line is in"}
	case !at.byProgress || other == at.line:
	case run.Status == controlroom.Unknown:
		return []string{lags + ", and the connection was lost"}
	case other > 0:
		return []string{fmt.Sprintf("%s, and the message may mean line %d", lags, other)}
	case run.Command == "" && run.TotalLines == 0:
		return []string{lags + ", and nothing confirms it"}
	}
	return nil
}
