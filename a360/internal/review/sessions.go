package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/shared/phrase"
)

// session is a named connection, in lower case. Each package has its own names.
type session struct{ pkg, name string }

type sessionRole int

const (
	noSession sessionRole = iota
	opens
	uses
	closes
)

// sessionCommands gives the commands that open and close a package's sessions.
func sessionCommands(pkg string) (open, shut []string) {
	switch pkg {
	case "Excel_MS", "Excel":
		return []string{"OpenSpreadsheet", "CreateSpreadsheet"}, []string{"CloseSpreadsheet"}
	case "Database":
		return []string{"connect"}, []string{"disconnect"}
	case "CsvTxt":
		return []string{"OpenCSVTXT"}, []string{"CloseCsvTxt"}
	case "XML":
		return []string{"startSession"}, []string{"endSession"}
	case "Email":
		return []string{"emailConnect"}, []string{"closeEmail"}
	}
	return nil, nil
}

func sessionOf(a *bot.Action) (session, sessionRole) {
	pkg := a.Package
	if a.Is("Loop") {
		if iterator := a.Arg("iterator"); iterator != nil {
			pkg = iterator.Package
		}
	}
	open, shut := sessionCommands(pkg)
	if open == nil {
		return session{}, noSession
	}
	name, role := a.Arg("session", "sessionName").Text(), uses
	if a.Is(pkg, open...) || a.ReturnTo != nil && a.ReturnTo.Type == "SESSION" {
		name, role = cmp.Or(a.ReturnTo.Text(), name), opens
	} else if a.Is(pkg, shut...) {
		role = closes
	}
	if name == "" {
		return session{}, noSession
	}
	return session{pkg, strings.ToLower(name)}, role
}

// variable reports a session held in, or named by, a variable, which the rules
// cannot follow.
func (s session) variable() bool { return strings.Contains(s.name, "$") }

func (s session) describe(a *bot.Action) string {
	return fmt.Sprintf("%s session %q", s.pkg, phrase.Compact(cmp.Or(a.Arg("session", "sessionName").Text(), a.ReturnTo.Text()), 60))
}

func isClose(a *bot.Action) bool {
	_, role := sessionOf(a)
	return role == closes
}

// sessionFault says what is wrong with the session at an action, and whether it
// is so on every run. opened is false when nothing in this bot opens it earlier.
func (f *Flow) sessionFault(s session, a *bot.Action) (fault string, certain, opened bool) {
	for _, event := range before(f.sessions[s], lineOf, a) {
		switch always := alwaysBefore(event, a); {
		case excludes(event, a):
		case isClose(event) && always:
			return fmt.Sprintf("is already closed, at line %d", event.Line), true, true
		case isClose(event):
			fault = cmp.Or(fault, fmt.Sprintf("may be already closed, at line %d", event.Line))
		case fault == "" && !always:
			return fmt.Sprintf("is opened at line %d, which does not always run", event.Line), false, true
		default:
			return cmp.Or(fault, f.closedByLoop(s, event, a)), false, true
		}
	}
	if open := f.openedInEarlierRound(s, a); open != nil {
		return fmt.Sprintf("is open only if line %d ran in an earlier round of the loop", open.Line), false, true
	}
	return "is never opened before this line", true, false
}

// openedInEarlierRound returns an open that shares a loop with a use that the
// first round can pass over, or nil.
func (f *Flow) openedInEarlierRound(s session, use *bot.Action) *bot.Action {
	conditional := false
	for around := use.Parent; around != nil; around = around.Parent {
		conditional = conditional || around.Is("If") || around.Is("ErrorHandler", "catch")
		if !around.Is("Loop") && !around.Is("TriggerLoop") {
			continue
		}
		conditional = conditional || around.Is("TriggerLoop")
		for _, event := range before(f.sessions[s], lineOf, &bot.Action{Line: around.End + 1}) {
			if conditional && event.Line > around.Line && !isClose(event) {
				return event
			}
		}
		conditional = true // an inner loop may have no rounds
	}
	return nil
}

// closedByLoop finds a session that a loop closes in its first round.
func (f *Flow) closedByLoop(s session, open, a *bot.Action) string {
	loop := a.Within("Loop")
	at, _ := slices.BinarySearchFunc(f.sessions[s], a.Line, func(event *bot.Action, line int) int { return event.Line - line })
	if loop == nil || loop.Encloses(open) || at == len(f.sessions[s]) {
		return ""
	}
	if next := f.sessions[s][at]; isClose(next) && loop.Encloses(next) {
		return fmt.Sprintf("is already closed in the loop's second round, by line %d", next.Line)
	}
	return ""
}

func (f *Flow) missingSession(a *bot.Action, callers []Caller) string {
	s, role := sessionOf(a)
	if role != uses && role != closes {
		return ""
	}
	fault, _, opened := f.sessionFault(s, a)
	openedByCaller := slices.ContainsFunc(callers, func(c Caller) bool {
		_, certain, _ := c.Flow.sessionFault(s, c.Call)
		return !certain
	})
	if fault == "" || !opened && (s.variable() || openedByCaller) {
		return ""
	}
	if !opened {
		for _, earlier := range f.bot.Lines[:a.Line] {
			if other, role := sessionOf(earlier); earlier.Off && other == s && role == opens {
				return fmt.Sprintf("%s %s: line %d, which would, is disabled", s.describe(a), fault, earlier.Line)
			}
		}
	}
	return s.describe(a) + " " + fault
}
