package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// Message diagnoses a pasted message or log line as a failure of root. The
// set supplies the bots that root calls.
func Message(text string, root *bot.File, set *bot.Set) Diagnosis {
	bots := withCallees(root, set)
	run, m, _ := pastedRun(text, root, flows{})
	return diagnose(run, m, bots)
}

// withCallees returns root, then the bots that it can reach. One that it chooses
// at run time may be any other.
func withCallees(root *bot.File, set *bot.Set) *bot.Set {
	bots := &bot.Set{}
	bots.Add(root)
	added := map[*bot.File]bool{root: true, nil: true}
	add := func(f *bot.File) {
		if !added[f] {
			added[f] = true
			bots.Add(f)
		}
	}
	for i := 0; i < len(bots.Files); i++ {
		if caller := bots.Files[i]; caller.Bot != nil {
			for _, a := range caller.Bot.Lines {
				add(set.Callee(caller, a))
			}
		}
	}
	for _, f := range set.Files {
		if bots.Named(f.Name) == nil {
			add(f)
		}
	}
	return bots
}

// pastedRun makes a run of a text. wording is how much of the text is the bot's
// own, when one of its throws or log lines wrote it.
func pastedRun(text string, f *bot.File, index flows) (run controlroom.Execution, m message, wording int) {
	run = controlroom.Execution{Status: controlroom.RunFailed, FileID: controlroom.ID(f.ID), FileName: f.Name, Message: text}
	m = readMessage(run)
	placed := len(m.lines) > 0 || slices.ContainsFunc(m.marks, func(k mark) bool { return k.name([]string{f.Name}) != "" })
	writer, line, inner, wording := index.writerOf(f, m)
	switch {
	case placed:
	case writer != nil && writer.Is("ErrorHandler", "throw"):
		m.lines = []int{writer.Line}
	case writer != nil:
		m = inner
		m.lines = []int{line}
	default:
		if line := mentionedLine(m.reason); line > 0 {
			m.lines, m.unsure = []int{line}, true
		}
	}
	return run, m, wording
}

func mentionedLine(text string) int {
	if found := anyLine.FindStringSubmatch(text); found != nil {
		return number(found[1])
	}
	if found := foreignLine.FindStringSubmatch(text); found != nil {
		return number(found[1] + found[2])
	}
	return 0
}

// writerOf finds the throw, or the log line of a caught error, whose own words
// make up the most of a message. line and inner are the caught error's.
func (f flows) writerOf(file *bot.File, m message) (writer *bot.Action, line int, inner message, wording int) {
	// Fewer fixed bytes than these, without a line to check, match by chance.
	const leastWording = 8
	if file.Bot == nil {
		return nil, 0, m, 0
	}
	for _, a := range file.Bot.Lines {
		isThrow := a.Is("ErrorHandler", "throw")
		if a.Off || !isThrow && (!a.Is("LogToFile") || a.Within("ErrorHandler", "catch", "finally") == nil) {
			continue
		}
		chain := []place{{file: file, line: a.Line}}
		t := f.templateOf(chain)
		if t.fixedLength() <= wording || t.catch == nil && (!isThrow || t.fixedLength() < leastWording) {
			continue
		}
		caught, caughtMessage, ok := t.reader().read(m)
		if ok && t.catch != nil {
			_, ok = t.origin(chain, caught)
		}
		if ok {
			writer, line, inner, wording = a, caught, caughtMessage, t.fixedLength()
		}
	}
	return writer, line, inner, wording
}

// Candidate is a bot that a pasted message may come from.
type Candidate struct {
	File   *bot.File
	Line   int
	Action string
	// Score adds up the evidence, which Why names.
	Score int
	Why   string
}

// The evidence for a [Candidate].
const (
	ScoreHasLine    = 1
	ScoreActionFits = 10
	ScoreWording    = 30
	ScoreValue      = 40
	ScoreNamed      = 100
)

// Candidates lists the bots that fit a pasted message, the best first. Each is
// judged on its own, so the set may be any part of an estate.
func Candidates(text string, set *bot.Set) (candidates []Candidate) {
	kinds := kindsByWords{}
	for _, f := range set.Files {
		if c := judge(text, f, kinds); c.Score > 0 {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return b.Score - a.Score })
	return candidates
}

func judge(text string, f *bot.File, kinds kindsByWords) Candidate {
	c := Candidate{File: f}
	var reasons []string
	count := func(score int, reason string) {
		c.Score += score
		reasons = append(reasons, reason)
	}
	index := flows{}
	run, m, wording := pastedRun(text, f, index)
	named := slices.IndexFunc(m.marks, func(k mark) bool { return strings.EqualFold(k.name([]string{f.Name}), f.Name) })
	if named >= 0 {
		count(ScoreNamed, "the message names it")
		m.lines = []int{m.marks[named].line}
	}
	if wording > 0 {
		count(ScoreWording, "it writes these words")
	}
	a := index.reportedAction(f, &m, &c)
	if a != nil {
		c.Action = a.Name()
		count(ScoreHasLine, "it has that line")
		if kinds.fits(run, m, a) {
			count(ScoreActionFits, "the action can fail so")
		}
		if index.holdsQuoted(f.Bot, a, m.reason) {
			count(ScoreValue, "the action has the value quoted")
		}
	}
	c.Why = strings.Join(reasons, "; ")
	return c
}

// reportedAction returns the action that the message means in one bot, or nil. It sets the
// candidate's line, and after a rethrow replaces the message with the first error's.
func (f flows) reportedAction(file *bot.File, m *message, c *Candidate) *bot.Action {
	if len(m.lines) == 0 {
		return nil
	}
	at := location{place: place{file: file, line: m.lines[0]}}
	*m = f.seeThrough(&at, *m, &bot.Set{})
	c.Line = at.line
	if a := at.action(); a != nil && !a.Off && !a.IsNote() {
		return a
	}
	return nil
}

// kindsByWords remembers the kind of each reason, which is the same for most bots.
type kindsByWords map[string]Kind

// fits reports whether the words alone give a kind that a rule expects of this action.
func (k kindsByWords) fits(run controlroom.Execution, m message, a *bot.Action) bool {
	kind, known := k[m.reason]
	if !known {
		kind = classify(run, m, "").kind
		k[m.reason] = kind
	}
	return kind != Unknown && slices.ContainsFunc(compiledRules(), func(r compiledRule) bool {
		return r.kind == kind && r.actions != nil && r.covers(actionName(a))
	})
}

var quotedOrPath = regexp.MustCompile(`['"“„«「]([^'"“”«»「」\n]{3,300})['"“”»」]|(?:[A-Za-z]:|\\)\\[^\s'"]+`)

// holdsQuoted reports whether an argument spells a value that the reason quotes.
// A secret is never compared, so that no guess at one is confirmed.
func (f flows) holdsQuoted(b *bot.Bot, a *bot.Action, reason string) (holds bool) {
	var quoted []string
	for _, found := range quotedOrPath.FindAllStringSubmatch(reason, maxMarks) {
		quoted = append(quoted, bot.PathKey(cmp.Or(found[1], found[0])))
	}
	a.EachValue(func(name string, v *bot.Value) {
		safe := v.Type == "FILE" || slices.Contains([]string{"filePath", "folderPath", "sourceFilePath", "key", "session", "sessionName", "sheetName"}, name)
		holds = holds || safe && slices.Contains(quoted, bot.PathKey(f.of(b).Spell(v, a)))
	})
	return holds
}
