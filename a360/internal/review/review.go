package review

import (
	"cmp"
	"slices"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

// Severity ranks findings. An error must fail, or exposes a secret.
type Severity string

const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Rule is one check. Its ID is stable.
type Rule struct {
	ID       string
	Severity Severity
	Problem  string
	Fix      string
}

// Rules lists every rule, most serious first.
func Rules() []Rule {
	return []Rule{
		{"unreadable", Error, "the bot cannot be read", "Restore or export it again."},
		{"plain-text-secret", Error, "a secret is written in plain text", "Move it to the Credential Vault, and change it: it is in the bot's history."},
		{"undefined-variable", Error, "a variable is used but not declared", "Declare it, or correct its name."},
		{"unlisted-package", Error, "a package is used but not listed, so the bot does not compile", "Add the package on the bot's Packages page."},
		{"closed-session", Error, "a session is used after it is closed", "Move the close after the last use."},
		{"endless-loop", Error, "a loop cannot end", "Change its condition inside the loop, or add a Break with a limit."},
		{"sub-bot-input", Warning, "a call's inputs do not match the sub-bot's", "Open the call and map its inputs again."},
		{"unopened-session", Warning, "a session is used but not opened", "Open it first, or correct its name."},
		{"swallowed-error", Warning, "a catch does nothing with the error", "Log the message and line in it, or throw."},
		{"try-without-catch", Warning, "a try has no enabled catch", "Add a Catch; a Finally alone handles nothing."},
		{"continue-on-error", Warning, "a sub-bot call continues on error, so its failure goes unseen", "Turn that off, and call it inside a Try."},
		{"unprotected-action", Warning, "an action that can fail is outside any catch", "Put it in a Try whose Catch logs the message and line."},
		{"message-box", Warning, "a message box waits for a person, and hangs an unattended run", "Log the text, or let the box close by itself."},
		{"unclosed-session", Warning, "a session is opened and never closed", "Close it in a Finally."},
		{"unread-sub-bot", Warning, "a sub-bot could not be read, so it was not reviewed", "Check that it is still at that path, and that this account may view its content."},
		{"unchecked-path", Note, "a file is read with no existence check and no catch", "Test for it with If File exists first."},
		{"fixed-delay", Note, "a fixed delay stands in for a wait", "Wait for the window, object or file."},
		{"unused-variable", Note, "a variable is never used", "Delete it."},
	}
}

// Finding is every hit of one rule in one bot.
type Finding struct {
	Rule Rule
	File *bot.File
	Hits []Hit
}

// Hit is one place. Line is 0 for a variable or the whole bot.
type Hit struct {
	Line    int
	Subject string
}

// Review checks each bot of a set, and returns the findings by rank.
func Review(set *bot.Set) (findings []Finding) {
	e := estate{set: set, callers: map[*bot.File][]call{}, flows: map[*bot.File]*Flow{}, covered: map[*bot.File]bool{}, opened: map[session]bool{}, closed: map[session]bool{}}
	for _, file := range set.Files {
		e.index(file)
	}
	rules := Rules()
	for _, file := range set.Files {
		c := checker{estate: &e, file: file, flow: e.flows[file], hits: map[string][]Hit{}}
		c.check()
		for _, rule := range rules {
			if hits := c.hits[rule.ID]; len(hits) > 0 {
				findings = append(findings, Finding{rule, file, hits})
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(rules, a.Rule)-slices.Index(rules, b.Rule), len(b.Hits)-len(a.Hits))
	})
	return findings
}

// estate is what the rules know across bots.
type estate struct {
	set     *bot.Set
	flows   map[*bot.File]*Flow
	callers map[*bot.File][]call
	covered map[*bot.File]bool
	// opened and closed hold the sessions that any bot opens or closes.
	opened, closed map[session]bool
}

type call struct {
	file   *bot.File
	action *bot.Action
}

func (e *estate) index(file *bot.File) {
	if file.Bot == nil {
		return
	}
	e.flows[file] = NewFlow(file.Bot)
	for _, a := range file.Bot.Lines {
		if a.Off {
			continue
		}
		if callee := e.set.Callee(file, a); callee != nil && callee != file {
			e.callers[callee] = append(e.callers[callee], call{file, a})
		}
		s, role := sessionOf(a)
		e.opened[s] = e.opened[s] || role == opens
		e.closed[s] = e.closed[s] || role == closes
	}
}

// coveredByCallers reports a sub-bot whose every call lies under a catch.
func (e *estate) coveredByCallers(file *bot.File) bool {
	if covered, known := e.covered[file]; known {
		return covered
	}
	e.covered[file] = false // ends a cycle of calls
	e.covered[file] = len(e.callers[file]) > 0 && !slices.ContainsFunc(e.callers[file], func(c call) bool {
		return c.action.Catch() == nil && !e.coveredByCallers(c.file)
	})
	return e.covered[file]
}
