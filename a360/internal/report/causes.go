package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/shared/phrase"
)

// cause is the failures with one reason, in any bot.
type cause struct {
	Kind, Reason string
	Count        int
	Last         time.Time
	places       []string
}

// Places names the bots and lines, those with the most failures first.
func (c *cause) Places() []string { return index.FirstOf(c.places, 3) }

// varying matches what differs between two reports of one fault: numbers and object ids.
var varying = regexp.MustCompile(`@[\da-f]+|\d+`)

// causes joins the groups that give the same reason, and returns the most frequent first.
func (r *Report) causes() []*cause {
	var causes []*cause
	byReason := map[string]*cause{}
	for _, g := range r.Causes {
		d := g.Diagnosis
		reason := cmp.Or(d.Reason, d.Verdict)
		key := string(d.Kind) + varying.ReplaceAllString(reason, "")
		c := byReason[key]
		if c == nil {
			c = &cause{Kind: kindInWords(d.Kind), Reason: phrase.Compact(reason, 200)}
			byReason[key] = c
			causes = append(causes, c)
		}
		c.Count += g.Count
		if g.Last.After(c.Last) {
			c.Last = g.Last
		}
		place := d.Bot
		if d.Line > 0 {
			place += fmt.Sprint(", line ", d.Line)
		}
		if d.FileID != string(g.Latest.FileID) {
			place += " (run by " + g.Latest.FileName + ")"
		}
		if !slices.Contains(c.places, place) {
			c.places = append(c.places, place)
		}
	}
	slices.SortStableFunc(causes, func(a, b *cause) int { return b.Count - a.Count })
	return causes
}

// kindInWords is empty for a failure of no known kind.
func kindInWords(kind diagnose.Kind) string {
	switch kind {
	case diagnose.Unknown:
		return ""
	case diagnose.UIObject:
		return "screen"
	case diagnose.TypeOrKey:
		return "data"
	default:
		return strings.ReplaceAll(string(kind), "_", " ")
	}
}
