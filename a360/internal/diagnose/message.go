package diagnose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// Bounds on a run's text, which can hold a stack trace or a whole web page.
const (
	maxText  = 16 << 10
	maxMarks = 32
)

var (
	headline = regexp.MustCompile(`(?i)(?:there was a |^)problem at line (?:number )?(\d{1,7})\b[.:]?`)
	// Parsers, scripts and databases say "error at line" of their own lines, so it
	// counts only as a message's opening, and not before a column or an Oracle code.
	opening = regexp.MustCompile(`(?i)^(?:an )?error(?: occurred)? at line (\d{1,7})\b(,? col|:\s+ORA-)?`)
	markEnd = regexp.MustCompile(`(?i)\(line:? ?(\d{1,7})\)`)
	anyLine = regexp.MustCompile(`(?i)\bline(?: number)?:? ?(\d{1,7})\b`)
	// In several languages a spreadsheet's row is also a "line", so this only casts doubt.
	foreignLine = regexp.MustCompile(`(?i)(?:zeile|ligne|línea|linha|riga|linea|regel|linje|wiersz[u]?|строк[ае]|السطر|行) ?(\d{1,7})|(\d{1,7}) ?(?:行|행|줄|번째 줄)`)
	markBreak   = regexp.MustCompile(`^.*(?:[:>,;→|(\\/]| - |\b(?:in|at|from|by) )`)
)

// message is a run's text, taken apart.
type message struct {
	// lines are the numbers of each "problem at line N", which names no bot.
	lines []int
	marks []mark
	// reason is the text without its stock sentences.
	reason string
	// uncompiled marks a bot that was refused before it ran.
	uncompiled bool
	// afterHeadline is the text as it came, from the end of its first headline.
	afterHeadline string
	// unsure marks lines that were only mentioned in pasted prose.
	unsure bool
}

// mark is a "Name (line N)". Where the name starts is unknown: before is all
// the text since the last mark or line break.
type mark struct {
	before string
	line   int
	// located marks one that follows "Location:", and so surely names a bot.
	located bool
}

func readMessage(run controlroom.Execution) message {
	const refused = "deployment.compilation.failed"
	text := run.Text()
	m := readText(text)
	m.uncompiled = run.Error.Code == refused || strings.Contains(text, refused)
	if m.uncompiled && len(m.lines) == 0 {
		if found := anyLine.FindStringSubmatch(text); found != nil {
			m.lines = []int{number(found[1])}
		}
	}
	return m
}

func readText(text string) message {
	text = text[:min(len(text), maxText)]
	m := message{afterHeadline: text}
	if first, rest, _ := strings.Cut(text, "\n"); rest != "" && headline.MatchString(first) {
		m.afterHeadline = rest
	}
	if found := opening.FindStringSubmatch(text); found != nil && found[2] == "" {
		text = "problem at line " + found[1] + text[len(found[0]):]
	}
	var reasons []string
	for line := range strings.Lines(text) {
		if reason := m.readLine(strings.TrimSpace(line)); reason != "" && len(reasons) < maxMarks && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	m.reason = strings.Join(reasons, " ")
	return m
}

// readLine notes the places on a line of text, and returns what else it says.
func (m *message) readLine(line string) string {
	if strings.Contains(line, "ine") {
		for _, found := range headline.FindAllStringSubmatch(line, maxMarks) {
			if n := number(found[1]); n > 0 && len(m.lines) < maxMarks && !slices.Contains(m.lines, n) {
				m.lines = append(m.lines, n)
			}
		}
		line = headline.ReplaceAllString(line, "")
		start := 0
		for _, at := range markEnd.FindAllStringSubmatchIndex(line, maxMarks-len(m.marks)) {
			m.marks = append(m.marks, mark{strings.TrimRight(line[start:at[0]], ` '"`), number(line[at[2]:at[3]]), strings.Contains(line[:at[0]], "Location:")})
			start = at[1]
		}
	}
	for _, closing := range []string{"Location:", "Code: ba.", "Code: bot.", "Code: deployment.", "To continue, edit the bot", "If you continue to see this message"} {
		line, _, _ = strings.Cut(line, closing)
	}
	for _, preamble := range []string{"This may be due to the following reason:", "This may be due to the following reasons:"} {
		line = strings.Replace(line, preamble, "", 1)
	}
	return strings.TrimSpace(line)
}

// name returns the longest of the known names that ends the mark's text. Failing
// that it is the mark's own name if it surely has one, and otherwise empty.
func (k mark) name(known []string) (name string) {
	before := strings.ToLower(k.before)
	for _, candidate := range known {
		rest, ends := strings.CutSuffix(before, strings.ToLower(candidate))
		// After "Location:" only a separator may precede a name; in prose, a space may.
		whole := lastName(rest) == "" || !k.located && strings.HasSuffix(rest, " ")
		if ends && whole && len(candidate) > len(name) {
			name = candidate
		}
	}
	if name == "" && k.located {
		return lastName(k.before)
	}
	return name
}

// lastName returns what follows the last separator.
func lastName(text string) string { return strings.Trim(markBreak.ReplaceAllString(text, ""), ` '"`) }

// foreignHeadline returns the line that a translated first sentence seems to name, or 0.
func foreignHeadline(run controlroom.Execution) int {
	first, _, more := strings.Cut(run.Text(), "\n")
	if found := foreignLine.FindStringSubmatch(first); more && found != nil {
		return number(found[1] + found[2])
	}
	return 0
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns allow only a few digits
	return n
}
