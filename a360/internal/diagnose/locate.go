package diagnose

import (
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// place is a line of a bot. Line 0 is an unknown one.
type place struct {
	file *bot.File
	line int
}

// action is nil when the bot cannot be read or has no such line.
func (p place) action() *bot.Action {
	if p.file == nil || p.file.Bot == nil {
		return nil
	}
	return p.file.Bot.At(p.line)
}

func (p place) isCall() bool {
	a := p.action()
	return a != nil && a.Is("TaskBot", "runTask")
}

func (p place) isThrow() bool {
	a := p.action()
	return a != nil && a.Is("ErrorHandler", "throw")
}

// location is where a run failed, by its own account.
type location struct {
	place
	// calls lead from the bot that was started to this one. A line of 0 is a
	// call that could not be told from others.
	calls []place
	// progress is the last line that the device reported, which can lag.
	progress place
	// byProgress is true when the message gave no line for this bot.
	byProgress bool
	// ambiguous is true when the message's line could be another bot's.
	ambiguous bool
	// rethrows are the throws that passed the error on, the last one first.
	rethrows []place
	// strayLine is a caught line, in a throw's text, that its try does not hold.
	strayLine int
}

// trace finds where a run's first error was, and returns that error's message.
func trace(run controlroom.Execution, m message, bots *bot.Set, index flows) (location, message) {
	at := locate(run, m, bots)
	if deny(run, at) != "" {
		return at, m
	}
	// A throw's own text can read like the Control Room's account of a place.
	reported := append(slices.Clone(at.calls), at.progress)
	isOwnThrow := func(p place) bool { return p.isThrow() && p.file == at.file && p != at.place }
	if i := slices.IndexFunc(reported, isOwnThrow); i >= 0 {
		atThrow := at
		atThrow.place, atThrow.calls = reported[i], reported[:i]
		inner := index.seeThrough(&atThrow, m, bots)
		if atThrow.place == at.place {
			return atThrow, inner
		}
	}
	m = index.seeThrough(&at, m, bots)
	return at, m
}

type locator struct {
	message
	bots *bot.Set
	root *bot.File
	// strangers stand for the bots that a run names but that were not found.
	strangers bot.Set
}

func locate(run controlroom.Execution, m message, bots *bot.Set) location {
	l := locator{message: m, bots: bots, root: bots.Files[0]}
	at := location{progress: place{l.root, max(0, int(run.CurrentLine))}}
	if name := bot.BaseName(run.CurrentBotName); name != "" && !strings.EqualFold(name, run.FileName) {
		at.progress.file = l.named(name)
	}
	if run.Status == controlroom.DeployFailed || m.uncompiled {
		at.progress.line = 0 // nothing ran
	}
	marked := l.marked(run, at.progress)
	if len(marked) > 0 {
		at.place = l.innermost(marked)
	} else {
		at.place, at.ambiguous = l.unnamed(at.progress)
	}
	// The message may stop at a call, and leave the rest to a further headline or to progress.
	for at.isCall() && len(marked) < 2*maxMarks {
		next := l.inside(at.place, marked, at.progress)
		if next.file == nil {
			break
		}
		marked, at.place = append(marked, at.place), next
	}
	if at.line == 0 {
		at.place = at.progress
	}
	at.byProgress = at.place == at.progress && !slices.Contains(marked, at.place) && !slices.Contains(m.lines, at.line)
	// Progress that rests on a call says where the bot was, and the message's other line can be the sub-bot's.
	if len(marked) == 0 && at.file == at.progress.file && at.place != at.progress && at.progress.isCall() {
		inCallee := place{file: l.callee(at.progress), line: at.line}
		if inCallee.action() != nil {
			at.ambiguous = at.ambiguous || at.action() != nil
			marked, at.place = []place{at.progress}, inCallee
		} else if inCallee.file == nil || inCallee.file.Bot == nil {
			at.ambiguous = true
		}
	}
	at.calls = l.callsTo(at.place, marked)
	return at
}

// named picks among bots of one name by the calls that the message points at.
func (l *locator) named(name string) *bot.File {
	if strings.EqualFold(name, l.root.Name) {
		return l.root
	}
	files := append(l.bots.Named(name), l.strangers.Named(name)...)
	if len(files) == 1 {
		return files[0]
	}
	lines := slices.Clone(l.lines)
	for _, k := range l.marks {
		lines = append(lines, k.line)
	}
	for _, caller := range l.bots.Files {
		for _, line := range lines {
			if callee := l.callee(place{caller, line}); slices.Contains(files, callee) {
				return callee
			}
		}
	}
	if known := l.strangers.Named(name); len(known) > 0 {
		return known[0]
	}
	stranger := &bot.File{Name: name, Problem: "it is not among the bots that " + l.root.Name + " is known to call"}
	if len(files) > 1 {
		stranger.Problem = "several of the bots called have that name"
	}
	l.strangers.Add(stranger)
	return stranger
}

// callee is nil unless p calls a bot that is named before run time.
func (l *locator) callee(p place) *bot.File {
	if !p.isCall() {
		return nil
	}
	return l.bots.Callee(p.file, p.action())
}

// marked returns the places that the message names, once each.
func (l *locator) marked(run controlroom.Execution, progress place) (places []place) {
	known := []string{run.FileName, bot.BaseName(run.CurrentBotName)}
	for _, f := range l.bots.Files {
		known = append(known, f.Name)
	}
	for _, k := range l.marks {
		name := k.name(known)
		// The root may have been renamed. If it calls nothing, its last line is its own under any name.
		alone := len(l.marks) == 1 && progress == place{l.root, k.line} && progress.action() != nil && l.callsIn(l.root) == nil
		if strings.EqualFold(name, run.FileName) || name != "" && alone && isCommand(progress.action(), run.Command) {
			name = l.root.Name
		}
		if name != "" && k.line > 0 {
			if p := (place{l.named(name), k.line}); !slices.Contains(places, p) {
				places = append(places, p)
			}
		}
	}
	return places
}

// innermost returns the marked place that leads to no other. Their order in the
// message is not documented, so it counts for nothing.
func (l *locator) innermost(marked []place) place {
	rank := func(p place) (score int) {
		for _, other := range marked {
			if other.file != p.file && len(l.route(p.file, other.file)) > 0 {
				score -= 4
			}
		}
		if p.isCall() {
			score -= 2
		}
		if p.file == l.root {
			score--
		}
		return score
	}
	return slices.MaxFunc(marked, func(a, b place) int { return rank(a) - rank(b) })
}

// unnamed decides whose line a bare "problem at line N" is.
func (l *locator) unnamed(progress place) (p place, ambiguous bool) {
	if len(l.lines) == 0 {
		return progress, false
	}
	for _, line := range l.lines {
		call := place{l.root, line}
		if call.isCall() && (len(l.lines) > 1 || progress.file != l.root && line != progress.line && l.leadsTo(call, progress.file)) {
			return call, false
		}
	}
	p = place{progress.file, l.lines[0]}
	if slices.Contains(l.lines, progress.line) {
		p = progress
	}
	return p, len(l.lines) > 1 || p.file != l.root && p != progress && place{l.root, p.line}.action() != nil
}

// leadsTo reports whether a call can end up in a bot. One chosen at run time can.
func (l *locator) leadsTo(call place, file *bot.File) bool {
	callee := l.callee(call)
	if callee == nil {
		target, _ := call.action().Call()
		return target.Path == "" || strings.EqualFold(bot.BaseName(target.Path), file.Name)
	}
	return callee == file || len(l.route(callee, file)) > 0
}

// inside returns the place within a call that the run reports, or the zero place.
func (l *locator) inside(call place, passed []place, progress place) place {
	lines := slices.DeleteFunc(slices.Clone(l.lines), func(line int) bool {
		return line == call.line || slices.ContainsFunc(passed, func(p place) bool { return p.line == line })
	})
	inCallee := progress.file != call.file && progress.line > 0 && l.leadsTo(call, progress.file) &&
		!slices.ContainsFunc(passed, func(p place) bool { return p.file == progress.file })
	callee := l.callee(call)
	switch {
	case inCallee && (len(lines) == 0 || len(lines) == 1 && lines[0] == progress.line):
		return progress
	case len(lines) == 0 || callee == nil:
		return place{}
	}
	further := slices.IndexFunc(lines, func(line int) bool { return place{callee, line}.isCall() })
	return place{callee, lines[max(0, further)]}
}

// route returns the bots on a shortest chain of calls, without the last, or nil.
func (l *locator) route(from, to *bot.File) (route []*bot.File) {
	caller := map[*bot.File]*bot.File{from: nil}
	for queue := []*bot.File{from}; len(queue) > 0 && caller[to] == nil; queue = queue[1:] {
		for _, call := range l.callsIn(queue[0]) {
			callee := l.callee(call)
			if _, seen := caller[callee]; callee != nil && !seen {
				caller[callee], queue = queue[0], append(queue, callee)
			}
		}
	}
	for f := caller[to]; f != nil; f = caller[f] {
		route = append(route, f)
	}
	slices.Reverse(route)
	return route
}

func (l *locator) callsIn(f *bot.File) (calls []place) {
	if f.Bot != nil {
		for _, a := range f.Bot.Lines {
			if !a.Off && a.Is("TaskBot", "runTask") {
				calls = append(calls, place{f, a.Line})
			}
		}
	}
	return calls
}

// callsTo follows the marked calls from the root, and the bots' own calls where
// the message is silent.
func (l *locator) callsTo(end place, marked []place) (calls []place) {
	marked = slices.DeleteFunc(slices.Clone(marked), func(p place) bool { return p == end })
	for file := l.root; ; {
		at := slices.IndexFunc(marked, func(p place) bool { return p.file == file })
		if at < 0 && file == end.file {
			return calls
		}
		if at >= 0 {
			call := marked[at]
			calls, marked = append(calls, call), slices.Delete(marked, at, at+1)
			if file = l.callee(call); file == nil || file != end.file && !l.leadsTo(call, end.file) {
				file = append(marked, end)[0].file
			}
			continue
		}
		route := append(l.route(file, end.file), end.file)
		next := route[min(1, len(route)-1)]
		calls, file = append(calls, l.onlyCall(file, next)), next
	}
}

// onlyCall returns the one line on which a bot can have called another, or line 0.
func (l *locator) onlyCall(caller, callee *bot.File) place {
	calls := slices.DeleteFunc(l.callsIn(caller), func(call place) bool { return l.callee(call) != callee })
	if len(calls) == 0 {
		calls = slices.DeleteFunc(l.callsIn(caller), func(call place) bool { return l.callee(call) != nil || !l.leadsTo(call, callee) })
	}
	if headlined := slices.IndexFunc(calls, func(call place) bool { return slices.Contains(l.lines, call.line) }); headlined >= 0 {
		return calls[headlined]
	}
	if len(calls) == 1 {
		return calls[0]
	}
	return place{file: caller}
}
