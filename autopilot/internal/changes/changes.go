// Package changes compares two snapshots of a page.
package changes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/reorder"
)

const (
	// What went cannot be used any more, so it is told briefly.
	maxGone     = 6
	maxGoneText = 60
	maxValue    = 200
)

var (
	refMark = regexp.MustCompile(` ?\[ref=e\d+\]`)
	value   = regexp.MustCompile(` = "(?:[^"\\]|\\.)*"`)
	options = regexp.MustCompile(` options(: ".*| as above)$`)
)

// line is one line of a snapshot.
type line struct {
	depth int
	text  string
	// partner is the index of the same element's line in the other snapshot, or -1.
	partner int
}

// key identifies a line's element: by its first ref, or else by all that it says.
func (l line) key() string {
	if ref := refMark.FindString(l.text); ref != "" {
		return ref
	}
	return l.text
}

func parse(lines []string) []line {
	parsed := make([]line, len(lines))
	for i, text := range lines {
		depth := depthOf(text)
		parsed[i] = line{depth: depth, text: text[depth:], partner: -1}
	}
	return parsed
}

// Between lists what differs, a line for each. A line starts with "+" for what
// appeared, "~" for what changed, "^" for what moved and "-" for what went.
func Between(before, after string) []string {
	isBreak := func(r rune) bool { return r == '\n' }
	oldLines, newLines := strings.FieldsFunc(before, isBreak), strings.FieldsFunc(after, isBreak)
	start, end := commonEnds(oldLines, newLines)
	old := parse(oldLines[start : len(oldLines)-end])
	now := parse(newLines[start : len(newLines)-end])
	pair(old, now)
	inPlace := unmoved(now)

	var report []string
	var open []int // the depths of the reported lines that the next may be under
	for i, l := range now {
		for len(open) > 0 && open[len(open)-1] >= l.depth {
			open = open[:len(open)-1]
		}
		indent := strings.Repeat("  ", len(open))
		switch {
		case l.partner < 0:
			report = append(report, "+ "+indent+l.text)
		case old[l.partner].text != l.text:
			report = append(report, "~ "+indent+changed(old[l.partner].text, l.text))
		case !inPlace[i] && len(open) == 0:
			report = append(report, "^ "+l.text+" "+place(newLines[:start+i], l.depth))
		default:
			continue
		}
		open = append(open, l.depth)
	}
	return append(report, gone(old, now)...)
}

// place says where a line of some depth stands, after the lines above it.
func place(above []string, depth int) string {
	for _, text := range slices.Backward(above) {
		switch indent := depthOf(text); {
		case indent == depth:
			return "now follows " + brief(text)
		case indent < depth:
			return "is now first in " + brief(text)
		}
	}
	return "is now first"
}

// commonEnds counts the lines that are the same at the start, and at the end.
func commonEnds(a, b []string) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// pair sets the partners. Lines that read alike are paired in order.
func pair(old, now []line) {
	waiting := map[string][]int{}
	for i, l := range old {
		waiting[l.key()] = append(waiting[l.key()], i)
	}
	for i, l := range now {
		key := l.key()
		if queue := waiting[key]; len(queue) > 0 {
			now[i].partner = queue[0]
			old[queue[0]].partner = i
			waiting[key] = queue[1:]
		}
	}
}

// unmoved marks the longest run of paired lines that kept their order. A line
// that has a like elsewhere is never said to have moved.
func unmoved(now []line) []bool {
	inPlace := make([]bool, len(now))
	likes := map[string]int{}
	for _, l := range now {
		likes[l.text]++
	}
	var paired, oldPlaces []int
	for i, l := range now {
		if l.partner < 0 || likes[l.text] > 1 {
			inPlace[i] = true
			continue
		}
		paired = append(paired, i)
		oldPlaces = append(oldPlaces, l.partner)
	}
	for n, stayed := range reorder.Stayed(oldPlaces) {
		inPlace[paired[n]] = stayed
	}
	return inPlace
}

// changed shortens a line by what the reader knows: a list's options, and a long value.
func changed(before, after string) string {
	if options.FindString(before) == options.FindString(after) {
		after = options.ReplaceAllString(after, "")
	}
	return value.ReplaceAllStringFunc(after, func(text string) string { return phrase.Clip(text, maxValue) })
}

// gone lists what went, without what it held, and without what was only drawn anew.
func gone(old, now []line) []string {
	redrawn := map[string]int{}
	for _, l := range now {
		if l.partner < 0 {
			redrawn[withoutRefs(l.text)]++
		}
	}
	var report []string
	for i := 0; i < len(old); i++ {
		l := old[i]
		if l.partner >= 0 {
			continue
		}
		if text := withoutRefs(l.text); redrawn[text] > 0 {
			redrawn[text]--
			continue
		}
		text := brief(l.text)
		inside := i + 1
		for inside < len(old) && old[inside].depth > l.depth && old[inside].partner < 0 {
			inside++
		}
		if inside > i+1 {
			text += fmt.Sprintf(" (%s)", brief(old[i+1].text+strings.Repeat(" …", min(1, inside-i-2))))
		}
		report = append(report, "- "+text)
		i = inside - 1
	}
	if len(report) > maxGone {
		return append(slices.Clip(report[:maxGone/2]), fmt.Sprintf("- and %d more", len(report)-maxGone/2))
	}
	return report
}

func withoutRefs(text string) string { return refMark.ReplaceAllString(text, "") }

func brief(text string) string { return phrase.Clip(withoutRefs(strings.TrimSpace(text)), maxGoneText) }
