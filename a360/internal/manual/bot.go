package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/shared/phrase"
)

// botPage is all that the manual says of one bot.
type botPage struct {
	link
	Name, Problem string
	// Purpose is in the author's words, if the bot has any. Summary is worked out.
	Purpose, Summary        string
	IsEntry                 bool
	Lines, Errors, Warnings int
	Entries                 []link
	Triggers                []string
	Graph                   *graph
	Below                   []link
	Interface, Variables    []variable
	Systems, Data           []section
	Findings                []finding
	Flow                    []step
}

// Brief is the purpose for a list of bots.
func (p *botPage) Brief() string {
	if p.Purpose == "" {
		return p.Summary
	}
	if found := describing.FindStringSubmatch(p.Purpose); found != nil {
		return phrase.Compact(found[1], 200)
	}
	return phrase.Compact(p.Purpose, 200)
}

// describing matches the line of a header comment that says what the bot does.
var describing = regexp.MustCompile(`(?im)^[\w ]{0,12}(?:description|purpose|summary) *[:-] *(\S.*)`)

type variable struct{ Name, Type, Direction, Default, Description string }

// step is one line of the flow.
type step struct {
	Line, Depth int
	// Class is comment, step or control, or empty for any other action.
	Class, Name, Note string
	Disabled          bool
	Callee            *link
	Arguments         []outline.Argument
	Results           string
}

// describe fills in a bot's page.
func (w *writer) describe(b *index.Bot) *botPage {
	page := w.pages[b]
	page.Name = b.File.Name
	page.IsEntry = b.IsEntry()
	page.Entries = w.links(slices.DeleteFunc(b.Entries(), func(entry *index.Bot) bool { return entry == b }))
	page.Graph = w.graphOf(b)
	page.Below = w.links(b.Below())
	parsed := b.File.Bot
	if parsed == nil {
		page.Problem = b.File.Problem
		page.Summary = "It cannot be read."
		return page
	}
	reader := outline.Read(parsed)
	uses := usesOf(b, reader, page.File)
	page.Lines = len(parsed.Lines)
	page.Systems = uses.list(systemTitles())
	page.Data = uses.list(dataTitles())
	page.Purpose = purpose(parsed, reader)
	page.Summary = summary(b, uses)
	for _, trigger := range parsed.Triggers {
		if !trigger.Off {
			page.Triggers = append(page.Triggers, trigger.Name()+" "+reader.Action(trigger))
		}
	}
	for _, v := range parsed.Variables {
		row := variable{Name: v.Name, Type: strings.ToLower(v.Type), Direction: direction(v), Default: phrase.Clip(reader.Default(v), 300), Description: reader.Prose(v.Description)}
		if row.Direction == "" {
			page.Variables = append(page.Variables, row)
		} else {
			page.Interface = append(page.Interface, row)
		}
	}
	callees := map[int]*index.Bot{}
	for _, fact := range b.Facts.Of(index.SubBot) {
		callees[fact.Line] = w.index.Callee(b, fact)
	}
	for _, a := range parsed.Lines {
		page.Flow = append(page.Flow, w.stepOf(a, reader, callees[a.Line]))
	}
	return page
}

func direction(v bot.Variable) string {
	switch {
	case bool(v.Input && v.Output):
		return "input, output"
	case bool(v.Input):
		return "input"
	case bool(v.Output):
		return "output"
	}
	return ""
}

func (w *writer) stepOf(a *bot.Action, reader *outline.Reader, callee *index.Bot) step {
	const maxDepth, maxArgument = 24, 4000
	s := step{Line: a.Line, Depth: min(a.Depth, maxDepth), Name: a.Package + ": " + a.Command, Disabled: a.Off}
	switch {
	case a.IsNote():
		s.Class = strings.ToLower(a.Package)
		s.Note = phrase.Clip(reader.Note(a), maxArgument)
		return s
	case a.Is("If") || a.Is("ErrorHandler") || a.Is("Loop"):
		s.Class = "control"
		s.Name = strings.NewReplacer("loop.commands.start", "loop", "loop.commands.", "", "elseIf", "else if").Replace(a.Command)
	}
	for _, argument := range reader.Arguments(a) {
		if callee != nil && s.Callee == nil && (argument.Name == "taskbot" || argument.Name == "stepInput") {
			s.Callee = &w.pages[callee].link
			continue
		}
		argument.Text = phrase.Clip(argument.Text, maxArgument)
		s.Arguments = append(s.Arguments, argument)
	}
	s.Results = strings.Join(reader.Results(a), ", ")
	return s
}

// purpose is the comments that a bot opens with. Without any, it is the titles of
// its first steps.
func purpose(b *bot.Bot, reader *outline.Reader) string {
	const maxPurpose, maxSteps = 900, 6
	var comments, steps []string
	opening := true
	for _, a := range b.Lines {
		note := ""
		if a.IsNote() {
			note = strings.TrimFunc(reader.Note(a), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-=*#_~/", r) })
		}
		switch {
		case a.Is("Comment") && opening && note != "":
			comments = append(comments, note)
		case a.Is("Step") && note != "" && !a.Off:
			steps = append(steps, note)
		}
		opening = opening && (a.IsNote() || a.Off || a.Is("ErrorHandler", "try"))
	}
	if len(comments) == 0 && len(steps) > 0 {
		comments = []string{"Steps: " + strings.Join(index.FirstOf(steps, maxSteps), "; ")}
	}
	return phrase.Clip(strings.Join(comments, "\n"), maxPurpose)
}

// summary says what a bot works with.
func summary(b *index.Bot, uses sections) string {
	const mostNamed = 5
	plumbing := []string{"comment", "step", "if", "loop", "errorhandler", "string", "number", "boolean", "list", "dictionary", "delay", "taskbot", "system", "datetime"}
	var tools []string
	for _, a := range b.File.Bot.Lines {
		if !a.Off && !slices.Contains(plumbing, strings.ToLower(a.Package)) && !slices.Contains(tools, a.Package) {
			tools = append(tools, a.Package)
		}
	}
	var sentences []string
	if len(tools) > 0 {
		sentences = append(sentences, "Works with "+strings.Join(index.FirstOf(tools, mostNamed), ", ")+".")
	}
	for _, s := range uses.list([]string{sites}) {
		var hosts []string
		for _, u := range s.Uses {
			hosts = append(hosts, u.Name)
		}
		sentences = append(sentences, "Reaches "+strings.Join(index.FirstOf(hosts, mostNamed), ", ")+".")
	}
	if called := len(outline.Describe(b.File.Bot).SubBots); called > 0 {
		sentences = append(sentences, fmt.Sprintf("Runs %s.", phrase.Plural(called, "sub-bot")))
	}
	return strings.Join(sentences, " ")
}
