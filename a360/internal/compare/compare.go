// Package compare reports what a change to bots on disk amounts to, as for a pull
// request: what differs, which callers it reaches, and which findings are new.
package compare

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Result is the comparison of two paths.
type Result struct {
	// Bots holds those that differ.
	Bots      []Bot
	Unchanged int
	// Findings are the hits that only the new side has, and Fixed counts those that
	// only the old side has.
	Findings []review.Finding
	Fixed    int
	// Broken counts the calls to places that bots have left.
	Broken int
	// Set is the new side, which Findings are of.
	Set   *bot.Set
	Notes []string
}

// Bot is one bot that differs.
type Bot struct {
	Label string
	// Change is added, removed, changed, moved or unreadable.
	Change string
	Detail string
	bot.Difference
	// Callers are the bots above it, the nearest first. A direct one has its lines.
	Callers []string
}

// side is one of the two paths.
type side struct {
	set   *bot.Set
	index *index.Index
	// bots are those to compare. A single file also brings its sub-bots, which are not.
	bots   []*index.Bot
	single bool
}

// pair is one bot on both sides. Either may be nil.
type pair struct{ old, now *index.Bot }

// Paths compares two bot files, exports or folders. Either may be the null device,
// which Git gives for a file that one side lacks.
func Paths(ctx context.Context, oldPath, newPath string) (Result, error) {
	old, err := load(ctx, oldPath)
	if err != nil {
		return Result{}, err
	}
	now, err := load(ctx, newPath)
	if err != nil {
		return Result{}, err
	}
	pairs, err := pairUp(old, now)
	if err != nil {
		return Result{}, err
	}
	result := Result{Set: now.set}
	estate := now.index
	if now.single {
		if estate, err = estateAround(ctx, newPath); err != nil {
			return Result{}, err
		}
	}
	for _, p := range pairs {
		changed, differs := p.compare()
		if !differs {
			result.Unchanged++
			continue
		}
		sound, broken := p.calls(estate)
		changed.Callers = describeCallers(sound, broken)
		result.Broken += len(broken)
		result.Bots = append(result.Bots, changed)
	}
	result.compareFindings(old, now, pairs)
	switch {
	case len(result.Bots) == 0:
	case estate == nil:
		result.Notes = append(result.Notes, "callers are unknown for a lone file; compare the folders to see them")
	case len(estate.RunTimeCalls()) > 0:
		result.Notes = append(result.Notes, "there may be more callers, through "+phrase.Plural(len(estate.RunTimeCalls()), "call")+" whose bot is chosen at run time")
	}
	return result, ctx.Err()
}

func load(ctx context.Context, path string) (side, error) {
	s := side{set: &bot.Set{}}
	if path != os.DevNull && path != "/dev/null" {
		var err error
		if s.set, err = bot.Scan(ctx, path, nil); err != nil {
			return side{}, err
		}
	}
	s.index = index.FromSet(s.set, path)
	s.bots = s.index.Bots
	if given := s.index.Given(); given != nil {
		s.bots = []*index.Bot{given}
		s.single = true
	}
	return s, nil
}

// estateAround indexes the export or Git folder that a file lies in. It is nil if there is none.
func estateAround(ctx context.Context, path string) (*index.Index, error) {
	root := index.RepositoryOf(path)
	if root == "" {
		return nil, nil
	}
	return new(index.Cache).Index(ctx, nil, root, func(int, int, string) {})
}

// pairUp matches bots by path. What is left over is matched by name, and then by
// the ids of its actions, which survive a move or a new name.
func pairUp(old, now side) ([]pair, error) {
	switch {
	case old.single && now.single:
		return []pair{{old: old.bots[0], now: now.bots[0]}}, nil
	case old.single && len(now.bots) > 0:
		other, err := counterpart(old.bots[0], now.index)
		return []pair{{old: old.bots[0], now: other}}, err
	case now.single && len(old.bots) > 0:
		other, err := counterpart(now.bots[0], old.index)
		return []pair{{old: other, now: now.bots[0]}}, err
	}
	oldOf := map[*index.Bot]*index.Bot{}
	taken := map[*index.Bot]bool{}
	for _, key := range []func(*index.Bot) string{
		func(b *index.Bot) string { return bot.PathKey(b.Path) },
		func(b *index.Bot) string { return strings.ToLower(b.File.Name) },
		actionIDs,
	} {
		olds := groupBy(old.bots, key, taken)
		for k, nows := range groupBy(now.bots, key, taken) {
			if k != "" && len(nows) == 1 && len(olds[k]) == 1 {
				oldOf[nows[0]] = olds[k][0]
				taken[nows[0]] = true
				taken[olds[k][0]] = true
			}
		}
	}
	var pairs []pair
	for _, b := range now.bots {
		pairs = append(pairs, pair{old: oldOf[b], now: b})
	}
	for _, b := range old.bots {
		if !taken[b] {
			pairs = append(pairs, pair{old: b})
		}
	}
	return pairs, nil
}

func counterpart(b *index.Bot, other *index.Index) (*index.Bot, error) {
	if found := other.Matching(b.Path); len(found) == 1 {
		return found[0], nil
	}
	return other.Find(b.File.Name)
}

func groupBy(bots []*index.Bot, key func(*index.Bot) string, skip map[*index.Bot]bool) map[string][]*index.Bot {
	groups := map[string][]*index.Bot{}
	for _, b := range bots {
		if !skip[b] {
			k := key(b)
			groups[k] = append(groups[k], b)
		}
	}
	return groups
}

func actionIDs(b *index.Bot) string {
	var ids strings.Builder
	if b.File.Bot != nil {
		for _, a := range b.File.Bot.Lines {
			ids.WriteString(a.UID)
		}
	}
	return ids.String()
}

func (p pair) compare() (b Bot, differs bool) {
	switch {
	case p.now == nil:
		return Bot{Label: p.old.Label, Change: "removed"}, true
	case p.now.File.Bot == nil:
		return Bot{Label: p.now.Label, Change: "unreadable", Detail: p.now.File.Problem}, true
	case p.old == nil:
		return Bot{Label: p.now.Label, Change: "added", Difference: outline.Diff(&bot.Bot{}, p.now.File.Bot)}, true
	case p.old.File.Bot == nil:
		return Bot{Label: p.now.Label, Change: "unreadable", Detail: "the old version: " + p.old.File.Problem}, true
	}
	b = Bot{Label: p.now.Label, Change: "changed", Difference: outline.Diff(p.old.File.Bot, p.now.File.Bot)}
	if p.moved() {
		b.Change = "moved"
		b.Detail = "from " + p.old.Path
	}
	return b, b.Count() > 0 || p.moved()
}

// moved compares only places in a repository: two loose files differ in name anyway.
func (p pair) moved() bool {
	return p.old != nil && p.now != nil && p.old.InRepository() && p.now.InRepository() && bot.PathKey(p.old.Path) != bot.PathKey(p.now.Path)
}

// calls returns the new estate's calls to the bot, and those to a place that it has left.
func (p pair) calls(estate *index.Index) (sound, broken []index.Call) {
	if estate == nil {
		return nil, nil
	}
	if p.now != nil {
		if b := estate.At(p.now.File.Path); b != nil {
			sound = b.Callers
		}
	}
	if p.now == nil || p.moved() {
		broken = estate.CallsToMissing(p.old)
	}
	return sound, broken
}

func describeCallers(sound, broken []index.Call) []string {
	calls := slices.Concat(sound, broken)
	var callers []string
	listed := map[*index.Bot]bool{}
	for i, call := range calls {
		text := fmt.Sprintf("%s line %d", call.From.Label, call.Line)
		if i >= len(sound) {
			text += " (now broken)"
		}
		callers = append(callers, text)
		listed[call.From] = true
	}
	for _, call := range calls {
		for _, above := range call.From.Above() {
			if !listed[above] && above != call.To {
				listed[above] = true
				callers = append(callers, above.Label+" (indirectly)")
			}
		}
	}
	return callers
}

// compareFindings reviews both sides whole, since a change to one bot can cause a
// finding in its caller.
func (r *Result) compareFindings(old, now side, pairs []pair) {
	// Each old bot takes its new place, so that its findings keep their identity.
	oldFiles, newFiles := map[*bot.File]*bot.File{}, map[*bot.File]bool{}
	for _, p := range pairs {
		switch {
		case p.old == nil:
			newFiles[p.now.File] = true
		case p.now == nil:
			oldFiles[p.old.File] = p.old.File
		default:
			newFiles[p.now.File] = true
			oldFiles[p.old.File] = &bot.File{Name: p.now.File.Name, Path: p.now.File.Path, Bot: p.old.File.Bot}
		}
	}
	before := map[string]int{}
	for _, f := range review.Review(old.context(now)) {
		if f.File = oldFiles[f.File]; f.File != nil {
			for _, hit := range f.Hits {
				before[f.Fingerprint(hit)]++
				r.Fixed++
			}
		}
	}
	for _, f := range review.Review(now.context(old)) {
		if !newFiles[f.File] {
			continue
		}
		f.Hits = slices.DeleteFunc(f.Hits, func(hit review.Hit) bool {
			fingerprint := f.Fingerprint(hit)
			if before[fingerprint] == 0 {
				return false
			}
			before[fingerprint]--
			r.Fixed--
			return true
		})
		if len(f.Hits) > 0 {
			r.Findings = append(r.Findings, f)
		}
	}
}

// context is the bots to review. A lone file, such as Git's copy of an old version,
// borrows the other side's sub-bots, so that their absence is no difference.
func (s side) context(other side) *bot.Set {
	if !s.single || len(s.set.Files) > 1 || len(other.bots) == 0 {
		return s.set
	}
	set := &bot.Set{}
	set.Add(s.set.Files[0])
	for _, f := range other.set.Files {
		if !other.single || f != other.bots[0].File {
			set.Add(f)
		}
	}
	return set
}

// Summary counts the new findings.
func (r Result) Summary() review.Summary { return review.Summarize(r.Set, r.Findings) }

// Verdict is the comparison in a sentence or two.
func (r Result) Verdict() string {
	if len(r.Bots) == 0 && len(r.Findings) == 0 {
		return fmt.Sprintf("No differences in %s.", phrase.Plural(r.Unchanged, "bot"))
	}
	counts := map[string]int{}
	for _, b := range r.Bots {
		counts[b.Change]++
	}
	counts["unchanged"] = r.Unchanged
	var parts []string
	for _, change := range []string{"changed", "added", "removed", "moved", "unreadable", "unchanged"} {
		if counts[change] > 0 {
			parts = append(parts, phrase.Plural(counts[change], "bot")+" "+change)
		}
	}
	findings := "No new findings"
	if s := r.Summary(); len(r.Findings) > 0 {
		findings = fmt.Sprintf("New findings: %s, %s and %s", phrase.Plural(s.Errors, "error"), phrase.Plural(s.Warnings, "warning"), phrase.Plural(s.Notes, "note"))
	}
	if r.Fixed > 0 {
		findings += fmt.Sprintf("; %d gone", r.Fixed)
	}
	if r.Broken > 0 {
		findings = phrase.Plural(r.Broken, "call") + " now broken. " + findings
	}
	return strings.Join(parts, ", ") + ". " + findings + "."
}
