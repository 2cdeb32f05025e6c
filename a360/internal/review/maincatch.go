package review

import (
	"slices"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

// MainCatch returns the catch that keeps an error in most of a bot's work from
// failing its run, or nil. doesNothing is true if it leaves no trace of the error either.
// A catch around a small part is taken to be meant, and a nil bot has none.
func MainCatch(b *bot.Bot) (catch *bot.Action, doesNothing bool) {
	if b == nil {
		return nil, false
	}
	// work[n] counts the actions that do something, up to line n.
	work := make([]int, len(b.Lines)+1)
	for _, a := range b.Lines {
		work[a.Line] = work[a.Line-1]
		if !a.Off && !a.IsNote() && !a.Is("ErrorHandler") && a.Within("ErrorHandler", "catch", "finally") == nil {
			work[a.Line]++
		}
	}
	isThrow := func(a *bot.Action) bool { return !a.Off && a.Is("ErrorHandler", "throw") }
	for _, try := range b.Lines {
		own, covered := try.OwnCatch(), work[try.BodyEnd]-work[try.Line]
		if own == nil || covered == 0 || 2*covered < work[len(b.Lines)] {
			continue
		}
		// Only a catch that does nothing is sure not to feed a later throw.
		if NewFlow(b).Swallows(own) {
			return own, true
		}
		if catch == nil && !slices.ContainsFunc(b.Lines[own.Line:], isThrow) {
			catch = own
		}
	}
	return catch, false
}
