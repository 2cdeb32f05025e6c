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
	// PerBot marks a habit, which code scanning should report once for each bot.
	PerBot bool
}

// Rules lists every rule, most serious first.
func Rules() []Rule {
	return []Rule{
		{
			ID: "unreadable", Severity: Error,
			Problem: "the bot cannot be read",
			Fix:     "Restore or export it again.",
		},
		{
			ID: "plain-text-secret", Severity: Error,
			Problem: "a secret is written in plain text",
			Fix:     "Move it to the Credential Vault, and change it: it is in the bot's history.",
		},
		{
			ID: "undefined-variable", Severity: Error,
			Problem: "a variable is used but not declared",
			Fix:     "Declare it, or correct its name.",
		},
		{
			ID: "unlisted-package", Severity: Error,
			Problem: "a package is used but not listed, so the bot does not compile",
			Fix:     "Add the package on the bot's Packages page.",
		},
		{
			ID: "closed-session", Severity: Error,
			Problem: "a session is used after it is closed",
			Fix:     "Move the close after the last use.",
		},
		{
			ID: "number-in-text", Severity: Error,
			Problem: "a Number variable stands bare inside text, so the bot does not start",
			Fix:     "Convert it where it is used, as in $n.Number:toString$.",
		},
		{
			ID: "session-version", Severity: Error,
			Problem: "a session is shared with a sub-bot that has another version of its package, which fails at run time",
			Fix:     "Choose the same version on the Packages page of both bots.",
		},
		{
			ID: "endless-loop", Severity: Error,
			Problem: "a loop cannot end",
			Fix:     "Change its condition inside the loop, or add a Break with a limit.",
		},
		{
			ID: "sub-bot-input", Severity: Warning,
			Problem: "a call's inputs do not match the sub-bot's",
			Fix:     "Open the call and map its inputs again.",
		},
		{
			ID: "unopened-session", Severity: Warning,
			Problem: "a session is used but not opened",
			Fix:     "Open it first, or correct its name.",
		},
		{
			ID: "swallowed-error", Severity: Warning,
			Problem: "a catch does nothing with the error",
			Fix:     "Log the message and line in it, or throw.",
		},
		{
			ID: "try-without-catch", Severity: Warning,
			Problem: "a try has no enabled catch",
			Fix:     "Add a Catch; a Finally alone handles nothing.",
		},
		{
			ID: "continue-on-error", Severity: Warning,
			Problem: "a sub-bot call continues on error, so its failure goes unseen",
			Fix:     "Turn that off, and call it inside a Try.",
		},
		{
			ID: "unprotected-action", Severity: Warning, PerBot: true,
			Problem: "an action that can fail is outside any catch",
			Fix:     "Put it in a Try whose Catch logs the message and line.",
		},
		{
			ID: "message-box", Severity: Warning, PerBot: true,
			Problem: "a message box waits for a person, and hangs an unattended run",
			Fix:     "Log the text, or let the box close by itself.",
		},
		{
			ID: "unclosed-session", Severity: Warning,
			Problem: "a session is opened and never closed",
			Fix:     "Close it in a Finally.",
		},
		{
			ID: "unread-sub-bot", Severity: Warning,
			Problem: "a sub-bot could not be read, so it was not reviewed",
			Fix:     "Check that it is still at that path, and that this account may view its content.",
		},
		{
			ID: "unchecked-path", Severity: Note, PerBot: true,
			Problem: "a file is read with no existence check and no catch",
			Fix:     "Test for it with If File exists first.",
		},
		{
			ID: "fixed-delay", Severity: Note, PerBot: true,
			Problem: "a fixed delay stands in for a wait",
			Fix:     "Wait for the window, object or file.",
		},
		{
			ID: "unused-variable", Severity: Note, PerBot: true,
			Problem: "a variable is never used",
			Fix:     "Delete it.",
		},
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
				findings = append(findings, Finding{Rule: rule, File: file, Hits: hits})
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
