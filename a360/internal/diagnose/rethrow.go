package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/phrase"
)

// A catch can store an error's line and message in variables, and a throw or a
// log line can then write them into a text of its own. This file reads such a
// text backwards.

// maxHops bounds the assignments followed from a text to a catch, and the
// throws followed from a run's end to its first error.
const maxHops = 8

type role int

const (
	literal role = iota
	errorLine
	errorMessage
	anyValue
)

type part struct {
	role role
	text string
}

// template is the text that an action writes, in terms of a caught error.
type template struct {
	parts []part
	// catch gave the line, and depth is its bot's place in the chain of calls.
	catch *bot.Action
	depth int
}

// flows indexes each bot once.
type flows map[*bot.Bot]*review.Flow

func (f flows) of(b *bot.Bot) *review.Flow {
	if f[b] == nil {
		f[b] = review.NewFlow(b)
	}
	return f[b]
}

// templateOf returns what the last of a chain of places throws or logs.
func (f flows) templateOf(chain []place) template {
	var t template
	a := chain[len(chain)-1].action()
	t.expand(f, a.Arg("message", "logContent"), chain, 0)
	return t
}

// expand appends a value, as it stands at the end of the chain.
func (t *template) expand(f flows, value *bot.Value, chain []place, hops int) {
	const maxParts = 64
	if value != nil && value.Expression == "" && value.Variable == "" {
		t.parts = append(t.parts, part{role: literal, text: value.Text()})
		return
	}
	bot.Split(value.Text(), func(text string, isRef bool) {
		switch {
		case len(t.parts) > maxParts:
		case !isRef:
			t.parts = append(t.parts, part{role: literal, text: text})
		case hops == maxHops || !t.follow(f, text, chain, hops+1):
			t.parts = append(t.parts, part{role: anyValue})
		}
	})
}

// follow expands a $reference$ from where it was set, and reports whether it could.
func (t *template) follow(f flows, reference string, chain []place, hops int) bool {
	ref := bot.AppendRefs(nil, reference)[0]
	if !ref.IsVariable() {
		return false
	}
	depth := len(chain) - 1
	here := chain[depth]
	setter := lastSetter(f.of(here.file.Bot), ref.Name, reference, here.action())
	if setter == nil {
		input := inputAt(chain[:depth], ref.Name)
		if input != nil {
			t.expand(f, input, chain[:depth], hops)
		}
		return input != nil
	}
	atSetter := append(slices.Clone(chain[:depth]), place{file: here.file, line: setter.Line})
	switch {
	case setter.Is("ErrorHandler", "catch") && strings.EqualFold(setter.Returns["errorLineNumber"].Variable, ref.Name):
		t.parts = append(t.parts, part{role: errorLine})
		t.catch, t.depth = setter, depth
	case setter.Is("ErrorHandler", "catch"):
		t.parts = append(t.parts, part{role: errorMessage})
	case setter.Is("String", "assign", "trim", "replace"):
		t.expand(f, setter.Arg("sourceString"), atSetter, hops)
	case setter.Is("Number", "toString", "assignToNumber"):
		t.expand(f, setter.Arg("input"), atSetter, hops)
	case setter.Is("Dictionary", "put"):
		t.expand(f, cmp.Or(setter.Arg("stringVal"), setter.Arg("newValue")), atSetter, hops)
	default:
		return false
	}
	return true
}

// lastSetter is [review.Flow.LastSet], passing over what puts another key into a dictionary.
func lastSetter(flow *review.Flow, name, reference string, a *bot.Action) *bot.Action {
	setter := flow.LastSet(name, a)
	for setter != nil && setter.Is("Dictionary", "put") {
		key := setter.Arg("key").Text()
		if strings.Contains(reference, "{"+key+"}") || strings.Contains(reference, `{"`+key+`"}`) {
			break
		}
		setter = flow.LastSet(name, setter)
	}
	return setter
}

// inputAt returns what the last of some calls passes to an input, or nil.
func inputAt(calls []place, name string) *bot.Value {
	if len(calls) == 0 || !calls[len(calls)-1].isCall() {
		return nil
	}
	call, _ := calls[len(calls)-1].action().Call()
	for _, input := range call.Inputs {
		if strings.EqualFold(input.Key, name) {
			return input.Value
		}
	}
	return nil
}

// fixedLength counts the bytes of the template's own wording.
func (t template) fixedLength() (n int) {
	for _, p := range t.parts {
		n += len(strings.TrimSpace(p.text))
	}
	return n
}

// reader takes apart the texts that one template wrote.
type reader struct {
	template
	// patterns are tried in turn, from the strictest.
	patterns []*regexp.Regexp
}

func (t template) reader() reader {
	const number = `(?P<line>\d{1,7})(?:[.,]0+)?`
	var pieces []string
	lineAt := -1
	for i, p := range t.parts {
		piece := `.*?`
		switch {
		case p.role == literal:
			piece = `\s*` + strings.Join(strings.Fields(regexp.QuoteMeta(phrase.Clip(p.text, 500))), `\s*`) + `\s*`
		case p.role == errorLine && lineAt < 0:
			piece, lineAt = number, i
		case p.role == errorMessage:
			piece = `(?P<message>.*)`
		}
		pieces = append(pieces, piece)
	}
	whole := strings.Join(pieces, "")
	sources := []string{`^` + whole}
	if t.fixedLength() > 0 {
		sources = append(sources, whole)
	}
	// Masking or a condition may have changed the rest, so the word before the number must do.
	if lineAt > 0 && strings.ContainsFunc(t.parts[lineAt-1].text, unicode.IsLetter) {
		sources = append(sources, pieces[lineAt-1]+number)
	}
	r := reader{template: t}
	for _, source := range sources {
		if pattern, err := regexp.Compile(`(?is)` + source); err == nil {
			r.patterns = append(r.patterns, pattern)
		}
	}
	return r
}

// read returns the caught error's line, or 0, and its message. ok is false for
// a text that the template did not write.
func (r reader) read(m message) (line int, inner message, ok bool) {
	for _, pattern := range r.patterns {
		for _, text := range []string{m.reason, m.afterHeadline} {
			found := pattern.FindStringSubmatch(text)
			if found == nil {
				continue
			}
			inner = m
			if at := pattern.SubexpIndex("message"); at >= 0 && strings.TrimSpace(found[at]) != "" {
				inner = readText(found[at])
			}
			if at := pattern.SubexpIndex("line"); at >= 0 {
				line = number(found[at])
			}
			return line, inner, true
		}
	}
	return 0, m, false
}

// origin returns the place of a caught line, if that can be where the error came from.
func (t template) origin(chain []place, line int) (place, bool) {
	p := place{file: chain[t.depth].file, line: line}
	a := p.action()
	if a == nil || a.Off || a.IsNote() {
		return p, false
	}
	// Outside the catch, several catches may fill the same variables.
	if t.catch.Encloses(chain[t.depth].action()) {
		return p, t.catch.Parent.Encloses(a)
	}
	return p, a.Catch() != nil
}

// seeThrough moves a location from a throw to the error that the throw passed
// on, as far as the message says, and returns that error's message.
func (f flows) seeThrough(at *location, m message, bots *bot.Set) message {
	for range maxHops {
		chain := append(slices.Clone(at.calls), at.place)
		if at.isCall() && len(at.rethrows) > 0 {
			chain = append(chain, f.throwIn(bots.Callee(at.file, at.action()), chain, m))
		}
		throw := chain[len(chain)-1]
		if !throw.isThrow() {
			break
		}
		t := f.templateOf(chain)
		if t.catch == nil {
			break
		}
		line, inner, _ := t.reader().read(m)
		origin, ok := t.origin(chain, line)
		if !ok {
			at.strayLine = line
			break
		}
		at.rethrows = append(at.rethrows, throw)
		at.place, at.calls, m = origin, chain[:t.depth], inner
		at.ambiguous, at.byProgress = false, false
	}
	return m
}

// throwIn returns the one throw of a sub-bot that wrote a line into a message, or the zero place.
func (f flows) throwIn(callee *bot.File, calls []place, m message) (found place) {
	if callee == nil || callee.Bot == nil {
		return place{}
	}
	for _, a := range callee.Bot.Lines {
		throw := place{file: callee, line: a.Line}
		if a.Off || !throw.isThrow() || a.Catch() != nil {
			continue
		}
		chain := append(slices.Clone(calls), throw)
		t := f.templateOf(chain)
		if t.catch == nil || t.fixedLength() == 0 {
			continue
		}
		line, _, _ := t.reader().read(m)
		if _, ok := t.origin(chain, line); ok {
			found = throw
		}
	}
	return found
}

// logsOf says where a catch records the error.
func logsOf(b *bot.Bot, flow *review.Flow, catch *bot.Action) (logs []string) {
	for _, a := range b.Body(catch) {
		log := ""
		if call, isCall := a.Call(); isCall && call.Path != "" {
			log = "the log of the sub-bot " + bot.BaseName(call.Path)
		} else if a.Is("LogToFile") {
			log = flow.Spell(a.Arg("filePath"), a)
		}
		log = phrase.Compact(redact.Message(log), maxName)
		if !a.Off && log != "" && !slices.ContainsFunc(logs, func(known string) bool { return strings.HasPrefix(known, log+" (") }) {
			logs = append(logs, fmt.Sprintf("%s (line %d)", log, a.Line))
		}
	}
	return logs[:min(len(logs), 2)]
}
