package index

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Hit is a fact that a search found.
type Hit struct {
	Bot  *Bot
	Kind Kind
	*Fact
}

// Found is the result of a search.
type Found struct {
	// Hits are by kind, then bot, then line.
	Hits []Hit
	// Bots is how many bots have a hit.
	Bots int
	// Unknown holds the enabled lines that only a run can settle: for a queue, file
	// or address, those that take one from a variable; otherwise the calls whose bot
	// is chosen at run time.
	Unknown []Hit
	// Notes say what a search of this kind cannot see.
	Notes []string

	searched, disabled int
}

// query matches a part of a fact, or the whole of a name if it was given in quotes.
type query struct {
	key   string
	exact bool
}

func parseQuery(text string, kind Kind) query {
	text = strings.TrimSpace(text)
	q := query{key: fold(text)}
	if len(text) > 2 && text[0] == '"' && text[len(text)-1] == '"' {
		q = query{key: q.key[1 : len(q.key)-1], exact: kind != Text}
	}
	switch kind {
	case Package:
		q.key = strings.Replace(q.key, "@", " ", 1)
	case Global:
		q.key = strings.Trim(q.key, "$@")
	case Credential:
		q.key = strings.TrimPrefix(q.key, "vault:")
	case SubBot, File:
		q.key = strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(q.key, "repository:///"), "file:///"), "%20", " ")
	default:
	}
	return q
}

// matches takes a name to be whole between slashes, or before a package's version.
func (q query) matches(kind Kind, key string) bool {
	if !strings.Contains(key, q.key) {
		return false
	}
	return !q.exact || strings.Contains("/"+key+"/", "/"+q.key+"/") || kind == Package && strings.HasPrefix(key, q.key+" ")
}

// Search finds the facts of a kind that hold a text, in any case. An empty text
// matches all. An empty kind is every kind, or [Name] if the text is empty too.
func (x *Index) Search(kind Kind, text string) Found {
	kinds := []Kind{kind}
	switch {
	case kind == "" && strings.TrimSpace(text) == "":
		kinds = []Kind{Name}
	case kind == "":
		kinds = Kinds()
	}
	found := Found{searched: len(x.Bots)}
	for _, k := range kinds {
		found.Hits = append(found.Hits, x.search(k, parseQuery(text, k))...)
	}
	if len(kinds) > 1 {
		found.Hits = withoutRepeatedText(found.Hits)
	}
	bots := map[*Bot]bool{}
	for i, hit := range found.Hits {
		if i == 0 || hit.Bot != found.Hits[i-1].Bot {
			bots[hit.Bot] = true
		}
		if hit.Disabled {
			found.disabled++
		}
	}
	found.Bots = len(bots)
	if kind == Queue || kind == File || kind == URL {
		q := parseQuery(text, kind)
		found.Unknown = x.facts(kind, func(f *Fact) bool { return f.Dynamic && !f.Disabled && !q.matches(kind, f.key) })
	}
	calls := x.RunTimeCalls()
	switch {
	case len(calls) == 0 || len(found.Hits) == 0 && kind != SubBot:
	case len(found.Unknown) == 0:
		found.Unknown = calls
	default:
		found.Notes = append(found.Notes, "there may be more entry bots, through "+phrase.Plural(len(calls), "call")+" whose bot is chosen at run time")
	}
	switch {
	case kind == Queue:
		found.Notes = append(found.Notes, "a bot that a queue starts names only its work item template, so search for that too")
	case len(found.Hits) == 0 && (kind == Text || kind == ""):
		found.Notes = append(found.Notes, "secrets, and text typed on the screen, are never searched")
	}
	return found
}

// Verdict is the result in a sentence.
func (f Found) Verdict() string {
	text := fmt.Sprintf("%d of %s matched", f.Bots, phrase.Plural(f.searched, "bot"))
	if len(f.Hits) > f.Bots {
		text += fmt.Sprintf(", with %d hits", len(f.Hits))
	}
	if f.disabled > 0 {
		text += fmt.Sprintf(" (%d on disabled lines)", f.disabled)
	}
	if len(f.Hits) == 0 && len(f.Unknown) > 0 {
		text += ", but the answer is unknown for " + phrase.Plural(len(f.Unknown), "line")
	}
	return text + "."
}

// Versions counts the bots on each package and version found. It is empty if there
// are too many to be a summary.
func (f Found) Versions() map[string]int {
	const most = 60
	counts := map[string]int{}
	for _, hit := range f.Hits {
		if hit.Kind == Package {
			counts[phrase.Compact(hit.Text, 80)]++
		}
	}
	if len(counts) > most {
		return nil
	}
	return counts
}

// RunTimeCalls lists the enabled calls whose bot is chosen at run time.
func (x *Index) RunTimeCalls() []Hit {
	return x.facts(SubBot, func(f *Fact) bool { return f.Dynamic && !f.Disabled })
}

func (x *Index) search(kind Kind, q query) []Hit {
	if kind != Name && kind != SubBot {
		return x.facts(kind, func(f *Fact) bool { return q.matches(kind, f.key) })
	}
	if kind == SubBot && strings.Contains(q.key, "$") {
		return x.facts(kind, func(f *Fact) bool { return q.matches(kind, f.key) })
	}
	// A bot is looked for by its name, and by its folders only if no name fits.
	hits := x.bots(kind, func(path string) bool { return q.matches(kind, bot.BaseName(path)) })
	if len(hits) == 0 {
		hits = x.bots(kind, func(path string) bool { return q.matches(kind, path) })
	}
	return hits
}

// bots finds the bots, or the calls to bots, whose folded path fits.
func (x *Index) bots(kind Kind, fits func(path string) bool) []Hit {
	var hits []Hit
	for _, b := range x.Bots {
		if kind == Name {
			if fits(b.pathKey) {
				hits = append(hits, Hit{Bot: b, Kind: Name, Fact: &Fact{Text: b.Path, Where: b.size()}})
			}
			continue
		}
		calls := b.Facts.Of(SubBot)
		for i := range calls {
			call := &calls[i]
			if !call.Dynamic && fits(call.key) || call.Text == Itself && fits(b.pathKey) {
				hits = append(hits, Hit{Bot: b, Kind: SubBot, Fact: call})
			}
		}
	}
	return hits
}

func (b *Bot) size() string {
	if b.Facts == nil {
		return "cannot be read"
	}
	return phrase.Plural(b.Facts.Lines, "line")
}

// facts finds those that fit. Of [Text], it gives only the first on each line.
func (x *Index) facts(kind Kind, fits func(*Fact) bool) []Hit {
	var hits []Hit
	for _, b := range x.Bots {
		facts := b.Facts.Of(kind)
		var last *Fact
		for i := range facts {
			fact := &facts[i]
			repeated := kind == Text && last != nil && last.Line == fact.Line && last.Where == fact.Where
			if !repeated && fits(fact) {
				hits = append(hits, Hit{Bot: b, Kind: kind, Fact: fact})
				last = fact
			}
		}
	}
	return hits
}

// withoutRepeatedText drops a text hit on a line that an earlier kind has found.
func withoutRepeatedText(hits []Hit) []Hit {
	type place struct {
		bot   *Bot
		line  int
		where string
	}
	seen := map[place]bool{}
	kept := hits[:0]
	for _, hit := range hits {
		at := place{bot: hit.Bot, line: hit.Line, where: hit.Where}
		if hit.Kind != Text {
			seen[at] = true
		} else if seen[at] {
			continue
		}
		kept = append(kept, hit)
	}
	return kept
}

// Excerpt is a hit's text in at most limit characters, from a little before the query.
func (h Hit) Excerpt(query string, limit int) string {
	text := []rune(h.Text)
	before, _, found := strings.Cut(h.key, parseQuery(query, h.Kind).key)
	if start := len([]rune(before)) - limit/3; found && start > 0 && len(text) > limit && start < len(text) {
		return phrase.Compact("…"+string(text[start:]), limit)
	}
	return phrase.Compact(h.Text, limit)
}
