package investigate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/mask"
)

// scoreMentioned is for a bot's name that stands in a log line. A name can also be an
// ordinary word, so it counts for less than the bot's own wording.
const scoreMentioned = 15

// Pasted is what a pasted message says, given an estate.
type Pasted struct {
	// Diagnosis rests on the words alone if Bot is nil.
	Diagnosis diagnose.Diagnosis
	Bot       *index.Bot
	// Why says how Bot was chosen. It is empty if the caller named it.
	Why string
	// Candidates are the bots that fit, the best first, if none could be chosen.
	Candidates []Candidate
	// Lines are those of Bot that fit, if the message gives none and several do.
	Lines []diagnose.Candidate
	// Stranger is true if the message names a bot, and the estate has none of that name.
	Stranger bool
}

// Candidate is a bot that a message may come from.
type Candidate struct {
	diagnose.Candidate
	Bot *index.Bot
}

// Message diagnoses a pasted message or log line. If name is empty, it works out the bot.
func Message(ctx context.Context, x *index.Index, text, name string) (Pasted, error) {
	text = unwrap(text)
	if name != "" || x.Given() != nil || len(x.Bots) == 1 {
		root, err := x.Find(name)
		if err != nil {
			return Pasted{}, err
		}
		return diagnoseIn(ctx, x, text, root)
	}
	mentioned := mentionedIn(x, text)
	candidates, err := judge(ctx, x, text, mentioned)
	if err != nil {
		return Pasted{}, err
	}
	named := slices.DeleteFunc(candidates, func(c Candidate) bool { return c.Score < diagnose.ScoreNamed })
	if len(named) > 0 {
		candidates = outermost(named)
	} else if candidates, err = judge(ctx, x, text, x.Bots); err != nil {
		return Pasted{}, err
	}
	stranger := len(named) == 0 && location.MatchString(text)
	tied := len(candidates) > 1 && candidates[0].Score == candidates[1].Score
	if len(candidates) == 0 || tied || stranger {
		result := Words(text)
		result.Candidates = candidates
		result.Stranger = stranger
		return result, nil
	}
	best := candidates[0]
	result, err := diagnoseIn(ctx, x, text, best.Bot)
	result.Why = best.Why
	if best.Score < scoreMentioned {
		result.doubt("the message names no bot, and this one only fits it best; give bot if you know it")
	}
	return result, err
}

// doubt lowers the confidence, and adds the reason.
func (p *Pasted) doubt(reason string) {
	d := &p.Diagnosis
	d.Confidence = "low"
	d.ConfidenceReason = strings.TrimPrefix(d.ConfidenceReason+"; "+reason, "; ")
}

// Words diagnoses a message without its bot.
func Words(text string) Pasted {
	unknown := &bot.File{Name: "The bot", Problem: "it is not known"}
	return Pasted{Diagnosis: diagnose.Message(unwrap(text), unknown, &bot.Set{})}
}

// unwrap takes the text out of a JSON string, or out of a run's record.
func unwrap(text string) string {
	text = strings.TrimSpace(text)
	var quoted string
	var run controlroom.Execution
	switch {
	case json.Unmarshal([]byte(text), &quoted) == nil:
		return quoted
	case json.Unmarshal([]byte(text), &run) == nil:
		return cmp.Or(run.Text(), text)
	}
	return text
}

// location matches the last place of a message that names its bots. Its group is the bot's name.
var location = regexp.MustCompile(`(?m)Location:\s*(?:.*[>\\/])?\s*(.+?)\s*\(line:? ?\d+\)`)

// diagnoseIn reads root, the bots below it, and those that the message names, which
// root may have chosen at run time.
func diagnoseIn(ctx context.Context, x *index.Index, text string, root *index.Bot) (Pasted, error) {
	mentioned := mentionedIn(x, text)
	bots := append([]*index.Bot{root}, root.Below()...)
	for _, b := range mentioned {
		if !slices.Contains(bots, b) {
			bots = append(bots, b)
		}
	}
	set, hadSecrets, err := loadWithoutSecrets(ctx, x, bots)
	if err != nil {
		return Pasted{}, err
	}
	// A bot's JSON holds no name, so a loose file may be saved under any.
	found := location.FindStringSubmatch(text)
	renamed := found != nil && len(mentioned) == 0 && !root.InRepository() && strings.Count(strings.ToLower(found[0]), "(line") == 1
	if renamed {
		set.Files[0].Name = found[1]
	}
	result := Pasted{Diagnosis: diagnose.Message(text, set.Files[0], set), Bot: root}
	places := diagnose.Places(text, set.Files[0])[set.Files[0]]
	if len(places) == 1 {
		result.Diagnosis = diagnose.Message(fmt.Sprintf("There was a problem at line %d\n%s", places[0].Line, text), set.Files[0], set)
		result.doubt("the message gives no line; this is the only one that fits it")
	} else {
		result.Lines = places
	}
	if renamed {
		result.Diagnosis.Notes = append(result.Diagnosis.Notes, "The file "+root.File.Name+" is taken to be the bot that the message names.")
	}
	if hadSecrets {
		result.maskPasswordLike()
	}
	return result, nil
}

// loadWithoutSecrets reads bots whole. The caller chooses the message, so a diagnosis
// that depended on a secret would say whether a guess at it was right.
func loadWithoutSecrets(ctx context.Context, x *index.Index, bots []*index.Bot) (_ *bot.Set, hadSecrets bool, _ error) {
	set, err := x.Load(ctx, bots...)
	if err != nil {
		return nil, false, err
	}
	for _, f := range set.Files {
		if f.Bot != nil && outline.RemoveSecrets(f.Bot) {
			hadSecrets = true
		}
	}
	return set, hadSecrets, nil
}

// maskPasswordLike keeps the reply from repeating a secret that the message quotes.
// It goes by shape alone, so it treats a right guess as it does a wrong one.
func (p *Pasted) maskPasswordLike() {
	d := &p.Diagnosis
	masker := mask.New(redact.Mask, outline.PasswordLike(d.Reason)...)
	if head, reason, found := strings.Cut(d.Verdict, ": "); found {
		d.Verdict = head + ": " + masker.Mask(reason)
	}
	d.Reason = masker.Mask(d.Reason)
}

// mentionedIn returns the bots whose names stand in a text as names.
func mentionedIn(x *index.Index, text string) []*index.Bot {
	text = strings.ToLower(text)
	return slices.DeleteFunc(slices.Clone(x.Bots), func(b *index.Bot) bool { return !mentions(text, strings.ToLower(b.File.Name)) })
}

// mentions takes a plain word for a name only where punctuation or "line" sets it
// apart, as in "[main]" or "in main (line 4)", and not in "the main window".
func mentions(text, name string) bool {
	isWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	plain := !strings.ContainsAny(name, " _-0123456789")
	for start := 0; name != ""; {
		at := strings.Index(text[start:], name)
		if at < 0 {
			break
		}
		before, after := text[:start+at], text[start+at+len(name):]
		start += at + len(name)
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		// A folder or a file of that name is not the bot.
		inPath := next == '\\' || next == '/' || next == '.' && strings.IndexFunc(after[1:], isWord) == 0
		if isWord(last) || isWord(next) || inPath {
			continue
		}
		after = strings.TrimLeft(after, " ")
		if !plain || strings.IndexFunc(after, isWord) != 0 || strings.HasPrefix(after, "line") {
			return true
		}
	}
	return false
}

// judge scores bots a few at a time, so that a large estate is never held whole.
func judge(ctx context.Context, x *index.Index, text string, bots []*index.Bot) ([]Candidate, error) {
	const batch = 50
	lower := strings.ToLower(text)
	var candidates []Candidate
	for some := range slices.Chunk(bots, batch) {
		set, _, err := loadWithoutSecrets(ctx, x, some)
		if err != nil {
			return nil, err
		}
		judged := map[*bot.File]diagnose.Candidate{}
		for _, c := range diagnose.Candidates(text, set) {
			judged[c.File] = c
		}
		places := diagnose.Places(text, set.Files...)
		for i, f := range set.Files {
			c := Candidate{Candidate: judged[f], Bot: some[i]}
			if c.Score == 0 && len(places[f]) > 0 {
				c.Candidate = places[f][0]
			}
			c.File = some[i].File // which does not hold the parsed bot
			if c.Score < diagnose.ScoreNamed && mentions(lower, strings.ToLower(f.Name)) {
				c.Score += scoreMentioned
				c.Why = strings.TrimSuffix("its name is in the text; "+c.Why, "; ")
			}
			if c.Score > 0 {
				candidates = append(candidates, c)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return b.Score - a.Score })
	return candidates, nil
}

// outermost keeps those of the named bots that a chain of calls can start with.
func outermost(named []Candidate) []Candidate {
	reached := map[*index.Bot]int{}
	for _, c := range named {
		names := map[string]bool{}
		for _, below := range c.Bot.Below() {
			if slices.ContainsFunc(named, func(other Candidate) bool { return other.Bot == below }) {
				names[below.File.Name] = true
			}
		}
		reached[c.Bot] = 2 * len(names)
		// The index cannot follow a call that is chosen at run time, but the named line is a call.
		if strings.EqualFold(c.Action, "TaskBot/runTask") {
			reached[c.Bot]++
		}
	}
	most := slices.Max(slices.Collect(maps.Values(reached)))
	return slices.DeleteFunc(slices.Clone(named), func(c Candidate) bool { return reached[c.Bot] < most })
}
