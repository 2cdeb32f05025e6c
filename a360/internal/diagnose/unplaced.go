package diagnose

import (
	"slices"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

// Places returns the lines of each bot that fit best a message that gives no line:
// those that hold a value that it quotes, or else those that can fail in that way.
// There are none for a message that has a line.
func Places(text string, files ...*bot.File) map[*bot.File][]Candidate {
	kinds := kindsByWords{}
	places := map[*bot.File][]Candidate{}
	for _, f := range files {
		places[f] = placesIn(text, f, kinds)
	}
	return places
}

func placesIn(text string, f *bot.File, kinds kindsByWords) []Candidate {
	index := flows{}
	run, m, _ := pastedRun(text, f, index)
	if f.Bot == nil || len(m.lines)+len(m.marks) > 0 {
		return nil
	}
	hasQuotes := quotedOrPath.MatchString(m.reason)
	canFail := map[string]bool{}
	var places []Candidate
	best := 1
	for _, a := range f.Bot.Lines {
		if a.Off || a.IsNote() {
			continue
		}
		if _, known := canFail[a.Name()]; !known {
			canFail[a.Name()] = kinds.fits(run, m, a)
		}
		c := Candidate{File: f, Line: a.Line, Action: a.Name()}
		if canFail[a.Name()] {
			c.Score, c.Why = ScoreActionFits, "the action can fail so"
		}
		if hasQuotes && index.holdsQuoted(f.Bot, a, m.reason) {
			c.Score, c.Why = c.Score+ScoreValue, "the action has the value quoted"
		}
		best = max(best, c.Score)
		places = append(places, c)
	}
	return slices.DeleteFunc(places, func(c Candidate) bool { return c.Score < best })
}
