package review

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

// sessionVersions reports a call that shares a session with a bot that pins
// another version of the session's package. Each version is loaded apart, so
// one cannot use the other's session.
func (c *checker) sessionVersions(a *bot.Action) {
	callee := c.set.Callee(c.file, a)
	if callee == nil || callee.Bot == nil || callee == c.file {
		return
	}
	for _, p := range callee.Bot.Packages {
		ours := versionOf(c.file.Bot, p.Name)
		if ours != "" && p.Version != "" && ours != p.Version && c.sharesSession(a, callee, p.Name) {
			c.hit("session-version", a.Line, fmt.Sprintf("%s is %s here and %s in %s", p.Name, ours, p.Version, callee.Name))
		}
	}
}

func versionOf(b *bot.Bot, pkg string) bot.Scalar {
	for _, p := range b.Packages {
		if strings.EqualFold(p.Name, pkg) {
			return p.Version
		}
	}
	return ""
}

// sharesSession reports whether a session of a package crosses a call: in an
// input or output variable, or under a name that one bot opens and the other only uses.
func (c *checker) sharesSession(call *bot.Action, callee *bot.File, pkg string) bool {
	ours, theirs := c.flow, c.flows[callee]
	target, _ := call.Call()
	for _, input := range target.Inputs {
		if input.Value != nil && theirs.holdsSession(input.Key, pkg) {
			return true
		}
	}
	for _, v := range callee.Bot.Variables {
		if bool(v.Output) && len(call.Sets()) > 0 && theirs.holdsSession(v.Name, pkg) {
			return true
		}
	}
	return theirs.borrows(ours, pkg) || ours.borrows(theirs, pkg)
}

// holdsSession reports a session variable that an action of the package takes or sets.
func (f *Flow) holdsSession(variable, pkg string) bool {
	key := strings.ToLower(variable)
	return f.variables[key].Type == "SESSION" && f.sessionUsers[session{pkg: pkg, name: "$" + key + "$"}]
}

// borrows reports a named session of a package that f uses, and only the lender opens.
func (f *Flow) borrows(lender *Flow, pkg string) bool {
	for s := range f.sessionUsers {
		if s.pkg == pkg && !s.variable() && !f.opens(s) && lender.opens(s) {
			return true
		}
	}
	return false
}

func (f *Flow) opens(s session) bool {
	return slices.ContainsFunc(f.sessions[s], func(a *bot.Action) bool { return !isClose(a) })
}

// noteSessionUse records the session that an action names, and each variable
// that it takes or sets, in any package.
func (f *Flow) noteSessionUse(a *bot.Action) {
	if s, role := sessionOf(a); role != noSession {
		f.sessionUsers[s] = true
	}
	if !f.hasSessionVariable {
		return
	}
	for _, name := range append(Variables(a), a.Sets()...) {
		key := strings.ToLower(name)
		if f.variables[key].Type == "SESSION" && !a.Is("TaskBot") {
			f.sessionUsers[session{pkg: a.Package, name: "$" + key + "$"}] = true
		}
	}
}
