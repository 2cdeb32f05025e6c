package changes

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	// minFolded is the fewest lines that are worth a note in their place.
	minFolded = 4
	// A table longer than longTable bytes is cut after about half as many,
	// or after minRows.
	longTable = 2400
	minRows   = 6
)

// takesInput matches the line of a field or a button, which is of no use without its new ref.
var takesInput = regexp.MustCompile(`\b(textbox|searchbox|combobox|listbox|option|checkbox|radio|switch|slider|spinbutton|button|clickable|iframe|alert|status|dialog)\b`)

// Fold shortens the snapshot of a new page by the menus, headers and footers that
// it shares with the page before it: runs of links and text that read the same.
func Fold(previous, next string) string {
	known := map[string]bool{}
	for text := range strings.Lines(withoutRefs(previous)) {
		known[strings.TrimSpace(text)] = true
	}
	isRepeat := func(text string) bool {
		return known[strings.TrimSpace(withoutRefs(text))] && !takesInput.MatchString(text)
	}
	lines := strings.Split(next, "\n")
	var folded []string
	for start := 0; start < len(lines); {
		end := start
		for end < len(lines) && isRepeat(lines[end]) {
			end++
		}
		// A line stays with what is under it.
		for end > start && end < len(lines) && depthOf(lines[end]) > depthOf(lines[end-1]) {
			end--
		}
		links := strings.Count(strings.Join(lines[start:end], "\n"), `link "`)
		if end-start < minFolded || links < minFolded {
			end = max(end, start+1)
			folded = append(folded, lines[start:end]...)
		} else {
			folded = append(folded, fmt.Sprintf("%s[%d links as on the last page]", lines[start][:depthOf(lines[start])], links))
		}
		start = end
	}
	return strings.Join(folded, "\n")
}

// FirstRows cuts each long table of a snapshot short, to leave room for what follows it.
func FirstRows(snapshot string) string {
	lines := strings.Split(snapshot, "\n")
	isRow := func(text string) bool {
		text = strings.TrimSpace(text)
		return strings.HasPrefix(text, "row:") || strings.HasPrefix(text, "row [")
	}
	var kept []string
	for start := 0; start < len(lines); {
		end, cut, size := start, start, 0
		for ; end < len(lines) && isRow(lines[end]); end++ {
			if size < longTable/2 || end-start < minRows {
				cut = end + 1
			}
			size += len(lines[end])
		}
		if size <= longTable || end-cut < minFolded {
			end = max(end, start+1)
			cut = end
		}
		kept = append(kept, lines[start:cut]...)
		if cut < end {
			kept = append(kept, fmt.Sprintf("%s[%d more rows; snapshot with a query finds one]", lines[start][:depthOf(lines[start])], end-cut))
		}
		start = end
	}
	return strings.Join(kept, "\n")
}

func depthOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }
