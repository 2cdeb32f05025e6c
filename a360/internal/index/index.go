package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/shared/phrase"
)

// repositoryRoot starts the path by which one bot calls another.
const repositoryRoot = "Automation Anywhere/"

// Index is an estate at one moment. It never changes, and is safe for concurrent use.
type Index struct {
	// Bots are in the order of their paths.
	Bots []*Bot
	// Notes say what could not be seen.
	Notes []string

	files  bot.Set
	byFile map[*bot.File]*Bot
	given  *Bot
	// dangling holds the calls to bots that are not here, by folded name.
	dangling map[string][]Hit
	// open starts reading the bots whole. The reader must be closed.
	open func() reader
}

type reader interface {
	Read(context.Context, *bot.File) (*bot.Bot, error)
	Close() error
}

// Bot is one bot of an index.
type Bot struct {
	File *bot.File
	// Label is the bot's name, or its path if another has that name.
	Label string
	// Path is the bot's place in the repository, or else in the folder that was read.
	Path string
	// Facts is nil if the bot cannot be read; File.Problem says why.
	Facts *Facts
	// Calls and Callers leave out disabled lines, and a bot's calls to itself.
	Calls, Callers []Call
	// Schedules names those that start the bot.
	Schedules []string

	nameKey, pathKey string
}

// Call is a line on which one bot runs another.
type Call struct {
	From, To *Bot
	Line     int
}

// FromSet indexes bots that are held whole. Root is the path that they were loaded from.
func FromSet(set *bot.Set, root string) *Index {
	var bots []*Bot
	shared := texts{}
	for _, f := range set.Files {
		b := &Bot{File: f}
		if f.Bot != nil {
			b.Facts = shared.extract(f.Bot)
		}
		bots = append(bots, b)
	}
	return build(bots, root, func() reader { return &bot.Rereader{} })
}

// build links bots that have only their File, Facts and Schedules.
func build(bots []*Bot, root string, open func() reader) *Index {
	x := &Index{Bots: bots, byFile: make(map[*bot.File]*Bot, len(bots)), dangling: map[string][]Hit{}, open: open}
	root = absolute(root)
	if len(bots) > 0 && root != "" && bots[0].File.Entry == "" && absolute(bots[0].File.Source) == root {
		x.given = bots[0]
	}
	for _, b := range bots {
		x.files.Add(b.File)
		x.byFile[b.File] = b
		b.Path = relativePath(b.File, root)
		b.nameKey = fold(b.File.Name)
		b.pathKey = fold(b.Path)
	}
	slices.SortStableFunc(bots, func(a, b *Bot) int { return cmp.Compare(a.pathKey, b.pathKey) })
	var unreadable []*Bot
	for _, b := range bots {
		b.Label = b.File.Name
		if len(x.files.Named(b.File.Name)) > 1 {
			b.Label = b.Path
		}
		if b.Facts == nil {
			unreadable = append(unreadable, b)
		}
		x.link(b)
	}
	if len(unreadable) > 0 {
		x.Notes = append(x.Notes, fmt.Sprintf("%s could not be read, so only the names were searched: %s. The first: %s",
			phrase.Plural(len(unreadable), "bot"), strings.Join(Labels(unreadable, 5), ", "), unreadable[0].File.Problem))
	}
	return x
}

func (x *Index) link(b *Bot) {
	calls := b.Facts.Of(SubBot)
	for i, fact := range calls {
		switch callee := x.Callee(b, fact); {
		case fact.Disabled || fact.Dynamic || callee == b:
		case callee == nil:
			name := bot.BaseName(fact.key)
			x.dangling[name] = append(x.dangling[name], Hit{Bot: b, Kind: SubBot, Fact: &calls[i]})
		default:
			call := Call{From: b, To: callee, Line: fact.Line}
			b.Calls = append(b.Calls, call)
			callee.Callers = append(callee.Callers, call)
		}
	}
}

// relativePath spells a path with forward slashes, and without the folder that was read.
func relativePath(f *bot.File, root string) string {
	path := strings.ReplaceAll(cmp.Or(f.Path, f.Name), `\`, "/")
	if root == "" || f.Entry != "" || strings.HasPrefix(path, repositoryRoot) {
		return path
	}
	if inside, ok := strings.CutPrefix(path, root+"/"); ok {
		return inside
	}
	return f.Name
}

// Callee returns the bot that a [SubBot] fact of caller names, or nil.
func (x *Index) Callee(caller *Bot, fact Fact) *Bot {
	switch {
	case fact.Dynamic:
		return nil
	case fact.Text == Itself:
		return caller
	}
	return x.byFile[x.files.Called(fact.Text)]
}

// Of returns the bot of a file that [FromSet] was given.
func (x *Index) Of(f *bot.File) *Bot { return x.byFile[f] }

// At returns the bot whose file has a path, or nil.
func (x *Index) At(path string) *Bot { return x.byFile[x.files.ByPath(path)] }

// InRepository reports whether the bot's Path is the one by which others call it.
func (b *Bot) InRepository() bool { return strings.HasPrefix(b.Path, repositoryRoot) }

// CallsToMissing returns the enabled calls to a bot of another index that this one lacks.
func (x *Index) CallsToMissing(missing *Bot) []Call {
	var calls []Call
	for _, call := range x.dangling[missing.nameKey] {
		if !missing.InRepository() || call.key == missing.pathKey {
			calls = append(calls, Call{From: call.Bot, Line: call.Line})
		}
	}
	return calls
}

// Labels names up to limit bots, and counts the rest.
func Labels(bots []*Bot, limit int) []string {
	labels := make([]string, len(bots))
	for i, b := range bots {
		labels[i] = b.Label
	}
	return FirstOf(labels, limit)
}

// FirstOf keeps up to limit texts, and counts the rest in a last one.
func FirstOf(texts []string, limit int) []string {
	if len(texts) <= limit+1 {
		return texts
	}
	return append(slices.Clip(texts[:limit]), fmt.Sprintf("+%d more", len(texts)-limit))
}

// Above returns the bots that call b, directly or not, the nearest first.
func (b *Bot) Above() []*Bot {
	return reach(b, func(b *Bot) []Call { return b.Callers })[1:]
}

// Below returns the bots that b calls, directly or not, the nearest first.
func (b *Bot) Below() []*Bot {
	return reach(b, func(b *Bot) []Call { return b.Calls })[1:]
}

// reach returns start, and then each bot that the calls lead to.
func reach(start *Bot, calls func(*Bot) []Call) []*Bot {
	found := []*Bot{start}
	seen := map[*Bot]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, call := range calls(found[i]) {
			for _, end := range [...]*Bot{call.From, call.To} {
				if !seen[end] {
					seen[end] = true
					found = append(found, end)
				}
			}
		}
	}
	return found
}

// IsEntry reports a bot that a run can start with: no bot is known to call it, or
// it has a schedule or a trigger.
func (b *Bot) IsEntry() bool {
	return len(b.Callers) == 0 || len(b.Schedules) > 0 || b.Facts != nil && b.Facts.HasTrigger
}

// Entries returns the entry bots whose runs can reach b, which may be one itself.
// Where bots only call each other in a circle, any of them may be started.
func (b *Bot) Entries() []*Bot {
	all := append([]*Bot{b}, b.Above()...)
	if !slices.ContainsFunc(all, (*Bot).IsEntry) {
		return all
	}
	return slices.DeleteFunc(all, func(b *Bot) bool { return !b.IsEntry() })
}

// SchedulesAbove names the schedules whose runs can reach b.
func (b *Bot) SchedulesAbove() []string {
	names := slices.Clone(b.Schedules)
	for _, above := range b.Above() {
		names = append(names, above.Schedules...)
	}
	return names
}

// Find returns the one bot that a person means by a file id, a path, the end of a
// path, a name or a part of a name. An empty name is enough where there is one bot,
// or one that was given as a file.
func (x *Index) Find(name string) (*Bot, error) {
	found := x.Matching(name)
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0:
		return nil, fmt.Errorf("none of the %s is named %q; find_bots lists them", phrase.Plural(len(x.Bots), "bot"), phrase.Compact(name, 200))
	}
	var paths []string
	for _, b := range found {
		if b.File.ID != "" {
			paths = append(paths, fmt.Sprintf("%s (file_id %s)", b.Path, b.File.ID))
		} else {
			paths = append(paths, b.Path)
		}
	}
	return nil, fmt.Errorf("%d bots fit; give one of these as bot: %s", len(found), strings.Join(FirstOf(paths, 20), "; "))
}

// Matching returns the bots that fit a name best, as for [Index.Find].
func (x *Index) Matching(name string) []*Bot {
	key := strings.Trim(fold(strings.TrimSpace(name)), `/"`)
	if key == "" {
		if first := x.Given(); first != nil {
			return []*Bot{first}
		}
		return x.Bots
	}
	for _, fits := range []func(*Bot) bool{
		func(b *Bot) bool { return b.File.ID == key || b.pathKey == key },
		func(b *Bot) bool { return b.nameKey == key || strings.HasSuffix(b.pathKey, "/"+key) },
		func(b *Bot) bool { return b.nameKey == strings.TrimSuffix(strings.TrimPrefix(key, "bot_"), ".json") },
		func(b *Bot) bool { return strings.Contains(b.nameKey, key) },
	} {
		if found := slices.DeleteFunc(slices.Clone(x.Bots), func(b *Bot) bool { return !fits(b) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// Given returns the bot whose own file was the path that was read, or nil.
func (x *Index) Given() *Bot { return x.given }

// Load reads bots whole, in the order given. One that cannot be read is a file with a Problem.
func (x *Index) Load(ctx context.Context, bots ...*Bot) (*bot.Set, error) {
	r := x.open()
	defer r.Close()
	set := &bot.Set{}
	for _, b := range bots {
		f := *b.File
		if f.Bot == nil && b.Facts != nil {
			var err error
			if f.Bot, err = r.Read(ctx, b.File); err != nil {
				f.Problem = err.Error()
			}
		}
		set.Add(&f)
	}
	return set, ctx.Err()
}
