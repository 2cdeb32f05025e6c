package review

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

// checker applies the rules to one bot.
type checker struct {
	*estate
	file *bot.File
	flow *Flow
	hits map[string][]Hit
}

func (c *checker) hit(rule string, line int, subject string) {
	c.hits[rule] = append(c.hits[rule], Hit{Line: line, Subject: subject})
}

func (c *checker) check() {
	b := c.file.Bot
	if b == nil {
		if !c.unfetched(c.file) {
			c.hit("unreadable", 0, c.file.Problem)
		}
		return
	}
	if b.IsProcess() {
		return
	}
	for _, secret := range Secrets(b) {
		if !secret.Doubtful {
			c.hit("plain-text-secret", secret.Line, secret.Where)
		}
	}
	c.names()
	for _, a := range b.Lines {
		if a.Off || a.IsNote() {
			continue
		}
		c.errorHandling(a)
		c.pace(a)
		c.session(a)
		c.subBot(a)
		c.sessionVersions(a)
		c.numbersInText(a)
	}
}

// numbersInText finds "Count is $n$". A lone $n$ is left alone, since some
// arguments take any type.
func (c *checker) numbersInText(a *bot.Action) {
	var names []string
	a.EachValue(func(_ string, v *bot.Value) {
		if v.Type != "STRING" && v.Type != "FILE" {
			return
		}
		bot.Split(v.Expression, func(part string, isRef bool) {
			if !isRef || part == v.Expression {
				return
			}
			variable := c.flow.variables[strings.ToLower(strings.Trim(part, "$"))]
			if variable.Type == "NUMBER" && !slices.Contains(names, variable.Name) {
				names = append(names, variable.Name)
			}
		})
	})
	for _, name := range names {
		c.hit("number-in-text", a.Line, name)
	}
}

// names checks variables and packages.
func (c *checker) names() {
	b := c.file.Bot
	mentioned, listed := map[string]bool{}, map[string]bool{}
	for _, p := range b.Packages {
		listed[strings.ToLower(p.Name)] = true
	}
	reported := map[string]bool{}
	once := func(rule string, a *bot.Action, name string) {
		if key := rule + strings.ToLower(name); !a.Off && !reported[key] {
			reported[key] = true
			c.hit(rule, a.Line, name)
		}
	}
	for _, a := range slices.Concat(b.Lines, b.Triggers) {
		if a == nil {
			continue
		}
		refs := a.Reads()
		for _, name := range a.Sets() {
			refs = append(refs, bot.Ref{Name: name})
		}
		for _, ref := range append(refs, bot.Ref{Package: a.Package}) {
			key := strings.ToLower(ref.Name)
			if _, declared := c.flow.variables[key]; ref.IsVariable() && !declared && !a.IsNote() {
				once("undefined-variable", a, ref.Name)
			}
			mentioned[key] = mentioned[key] || ref.IsVariable()
			// Older files have no package list, and triggers have their own packages.
			if ref.Package != "" && len(listed) > 0 && a.Line > 0 && !listed[strings.ToLower(ref.Package)] {
				once("unlisted-package", a, ref.Package)
			}
		}
	}
	for _, v := range b.Variables {
		v.Default.Walk("", func(_ string, value *bot.Value) {
			for _, ref := range bot.AppendRefs(nil, value.Expression) {
				mentioned[strings.ToLower(ref.Name)] = true
			}
		})
	}
	for _, v := range b.Variables {
		// The editor adds these to every new bot.
		stock := v.Name == "prompt-assignment" || v.Name == "my-list-variable" || strings.HasPrefix(v.Name, "Sample")
		// Deleting an input or an output would break the bot's callers.
		if !mentioned[strings.ToLower(v.Name)] && !bool(v.Input) && !bool(v.Output) && !stock && v.Name != "" {
			c.hit("unused-variable", 0, v.Name)
		}
	}
}

// Risky reports an action that depends on something outside the bot.
func Risky(a *bot.Action) bool {
	if _, role := sessionOf(a); role != noSession {
		return role != closes
	}
	return IsUI(a) || launches(a) || a.Is("TaskBot", "runTask") && !ContinuesOnError(a) ||
		slices.ContainsFunc([]string{"File", "Folder", "Rest", "SOAP", "Email", "FTP", "PDF", "Python", "VBScript", "JavaScript", "DLL", "SAP", "Wait"},
			func(pkg string) bool { return a.Is(pkg) })
}

// ContinuesOnError reports a call that hides its sub-bot's failure. The option
// belongs to repetition, and is left set on many calls that do not repeat.
func ContinuesOnError(a *bot.Action) bool {
	return a.Is("TaskBot", "runTask") && a.Enabled("continueOnError") && a.Arg("repeatOption").Text() != "DO_NOT_REPEAT"
}

// cleansUp reports a try that is there for its finally, with a catch inside or around it.
func (c *checker) cleansUp(try *bot.Action) bool {
	isFinally := func(a *bot.Action) bool { return !a.Off && a.Is("ErrorHandler", "finally") }
	isCatch := func(a *bot.Action) bool { return !a.Off && a.Is("ErrorHandler", "catch") }
	if !slices.ContainsFunc(try.Branches, isFinally) {
		return false
	}
	inHandler := try.Within("ErrorHandler", "catch", "finally") != nil
	return inHandler || try.Catch() != nil || slices.ContainsFunc(c.file.Bot.Body(try), isCatch) || c.coveredByCallers(c.file)
}

func (c *checker) errorHandling(a *bot.Action) {
	switch {
	case a.Is("ErrorHandler", "try"):
		if a.OwnCatch() == nil && !c.cleansUp(a) {
			c.hit("try-without-catch", a.Line, "")
		}
	case a.Is("ErrorHandler", "catch"):
		if c.flow.Swallows(a) {
			c.hit("swallowed-error", a.Line, "")
		}
	case ContinuesOnError(a):
		call, _ := a.Call()
		c.hit("continue-on-error", a.Line, bot.BaseName(call.Path))
	// What a handler itself does cannot be wrapped without end.
	case Risky(a) && a.Catch() == nil && a.Within("ErrorHandler", "catch", "finally") == nil && !c.coveredByCallers(c.file):
		c.hit("unprotected-action", a.Line, a.Name())
		if !writesFile(a) && c.flow.missingCheck(a) != "" {
			c.hit("unchecked-path", a.Line, a.Name())
		}
	}
}

func (c *checker) pace(a *bot.Action) {
	switch {
	case a.Is("MessageBox") && !a.Enabled("closeMsgBox") && !c.attended():
		c.hit("message-box", a.Line, "")
	case a.Is("Delay") && !c.polls(a):
		c.hit("fixed-delay", a.Line, "")
	case a.Is("Loop", "loop.commands.start") && a.Arg("loopType").Text() == "WHILE" && c.endless(a):
		c.hit("endless-loop", a.Line, "")
	}
}

// attended reports a bot that is plainly made for a person at the screen.
func (c *checker) attended() bool {
	return slices.ContainsFunc(c.file.Bot.Packages, func(p bot.Package) bool { return p.Name == "Forms" || p.Name == "Prompt" })
}

// polls reports a delay between the rounds of a While loop or of a retry.
func (c *checker) polls(delay *bot.Action) bool {
	loop := delay.Within("Loop")
	return loop != nil && (loop.Arg("loopType").Text() == "WHILE" && !c.endless(loop) || delay.Within("ErrorHandler", "catch") != nil)
}

// endless reports a While loop that tests only variables, none of which its body
// sets, and that nothing leaves.
func (c *checker) endless(loop *bot.Action) bool {
	outside := false
	loop.EachAttribute(func(at *bot.Attribute) {
		outside = outside || at.Value != nil && at.Value.Condition != "" && !strings.HasSuffix(at.Value.Condition, "Variable")
	})
	for _, ref := range loop.Reads() {
		setInside := ref.IsVariable() && firstInside(c.flow.setters[strings.ToLower(ref.Name)], loop) != nil
		outside = outside || ref.Package == "System" || ref.Package == "Clipboard" || setInside
	}
	if outside {
		return false
	}
	// A loop alone in a try is meant to end with an error, as when no next page is left.
	try := loop.Parent
	untilError := try != nil && try.OwnCatch() != nil && len(try.Children) == 1
	for _, a := range c.file.Bot.Body(loop) {
		breaks := a.Is("Loop", "loop.commands.break") && a.Parent.Within("Loop") == loop
		throws := a.Is("ErrorHandler", "throw") && (a.Catch() == nil || !loop.Encloses(a.Catch()))
		fails := untilError && Risky(a) && a.Catch() == try.OwnCatch()
		if !a.Off && (breaks || throws || fails || a.Is("TaskBot", "stopTask") || c.mutatesTested(loop, a)) {
			return false
		}
	}
	return true
}

// mutatesTested reports an action that is handed a tested table, list or
// dictionary itself, and so may change it.
func (c *checker) mutatesTested(loop, a *bot.Action) (mutates bool) {
	a.EachValue(func(_ string, v *bot.Value) {
		mutates = mutates || v.Variable != "" && slices.ContainsFunc(Variables(loop), func(name string) bool { return strings.EqualFold(name, v.Variable) })
	})
	return mutates
}

func (c *checker) session(a *bot.Action) {
	s, role := sessionOf(a)
	if role == noSession || s.variable() {
		return
	}
	if role == opens {
		// A global session, or one that leaves the bot, is another bot's to close.
		shared := a.ReturnTo != nil && a.ReturnTo.SessionTarget == "GLOBAL" || len(c.callers[c.file]) > 0 && c.closed[s]
		events := c.flow.sessions[s]
		if last := events[len(events)-1]; a == last && !shared && !c.closedEarlierInLoop(events) {
			c.hit("unclosed-session", a.Line, s.describe(a))
		}
		return
	}
	fault, certain, opened := c.flow.sessionFault(s, a)
	switch {
	case !certain || role == closes && a.Within("ErrorHandler", "catch", "finally") != nil:
	case opened && !c.mayBeOpenOrSkipped(s, a, role):
		c.hit("closed-session", a.Line, s.describe(a)+" "+fault)
	case !opened && (len(c.flow.sessions[s]) > 0 && !isClose(c.flow.sessions[s][0]) || !c.opened[s]) && !c.opensByVariable(s):
		c.hit("unopened-session", a.Line, s.describe(a))
	}
}

// mayBeOpenOrSkipped reports a use after a close that need not fail the run.
func (c *checker) mayBeOpenOrSkipped(s session, use *bot.Action, role sessionRole) bool {
	// A handler also runs when the try ends before its close.
	if use.Within("ErrorHandler", "catch", "finally") != nil || c.opensByVariable(s) {
		return true
	}
	// A second close, to be safe, has an If or a try of its own.
	if around := use.Parent; role == closes && around != nil && (around.Is("If") || around.OwnCatch() != nil && len(around.Children) == 1) {
		return true
	}
	// A sub-bot since the close may have opened it again.
	for _, earlier := range before(c.file.Bot.Lines, lineOf, use) {
		if other, role := sessionOf(earlier); other == s && role == closes && !earlier.Off {
			break
		}
		if callee := c.flows[c.set.Callee(c.file, earlier)]; callee != nil && !earlier.Off && callee.opens(s) {
			return true
		}
	}
	return false
}

// closedEarlierInLoop reports a session that a loop closes and then opens again.
func (c *checker) closedEarlierInLoop(events []*bot.Action) bool {
	if len(events) < 2 {
		return false
	}
	previous, loop := events[len(events)-2], events[len(events)-1].Within("Loop")
	return loop != nil && isClose(previous) && loop.Encloses(previous)
}

func (c *checker) opensByVariable(s session) bool {
	for other := range c.flow.sessions {
		if other.pkg == s.pkg && other.variable() {
			return true
		}
	}
	return false
}

// unfetched reports a sub-bot that the Control Room did not give. It may well be sound.
func (c *checker) unfetched(f *bot.File) bool {
	return f.Bot == nil && f.Source == "" && f != c.set.Files[0]
}

func (c *checker) subBot(a *bot.Action) {
	callee := c.set.Callee(c.file, a)
	if callee != nil && c.unfetched(callee) {
		c.hit("unread-sub-bot", a.Line, callee.Name+": "+callee.Problem)
	}
	if callee == nil || callee.Bot == nil {
		return
	}
	call, _ := a.Call()
	for _, input := range call.Inputs {
		v, declared := c.flows[callee].variables[strings.ToLower(input.Key)]
		switch {
		case !declared || !bool(v.Input):
			c.hit("sub-bot-input", a.Line, fmt.Sprintf("%s has no input %s", callee.Name, strconv.Quote(input.Key)))
		case input.Value != nil && mismatched(input.Value.Type, v.Type):
			c.hit("sub-bot-input", a.Line, fmt.Sprintf("%s takes %s as %s, not %s", callee.Name, input.Key, v.Type, input.Value.Type))
		}
	}
}

func mismatched(given, wanted string) bool {
	plain := []string{"STRING", "NUMBER", "BOOLEAN", "LIST", "DICTIONARY", "TABLE", "RECORD", "DATETIME"}
	return given != wanted && slices.Contains(plain, given) && slices.Contains(plain, wanted)
}
