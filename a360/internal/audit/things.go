package audit

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// thing is something that a run used. Audit rows hold no ids, so it is known by name.
type thing struct {
	// name is in lower case.
	name, role string
	rank       rank
	// kind is a word that an event's type must hold, for names too common to
	// mean anything elsewhere.
	kind string
	// objectOnly is for a user, whom descriptions also name as the actor.
	objectOnly bool
}

// thingsUsed lists each thing once, the closest first.
func thingsUsed(run controlroom.Execution, bots *bot.Set) (things []thing) {
	known := map[thing]bool{}
	add := func(t thing) {
		if t.name = strings.ToLower(strings.TrimSpace(t.name)); t.name != "" && !known[t] {
			things, known[t] = append(things, t), true
		}
	}
	used := func(name, role, kind string) { add(thing{name: name, role: role, rank: resource, kind: kind}) }

	add(thing{name: run.FileName, role: "the bot", rank: theBot})
	// A short id would match any count in a description.
	add(thing{name: string(run.FileID), role: "the bot's file id", rank: theBot, objectOnly: len(run.FileID) < 3})
	add(thing{name: run.CurrentBotName, role: "the sub-bot that the run was last in", rank: subBot})
	used(run.DeviceName, "the run's device", "")
	add(thing{name: run.UserName, role: "the run-as user", rank: resource, objectOnly: true})
	used(run.QueueName, "the run's queue", "QUEUE")
	used(run.AutomationName, "the run's schedule", "AUTOMATION")

	for i, f := range cmp.Or(bots, &bot.Set{}).Files {
		if i == 0 {
			add(thing{name: f.Name, role: "the bot", rank: theBot})
		} else {
			add(thing{name: f.Name, role: "a sub-bot that the bot calls", rank: subBot})
		}
		for folder := range strings.SplitSeq(bot.PathKey(f.Path), "/") {
			used(folder, "a folder of the run's bots", "FOLDER")
		}
		if f.Bot == nil {
			continue
		}
		for _, c := range f.Bot.Credentials() {
			used(c.Name, "a credential that the run's bots use", "CREDENTIAL")
			used(c.Locker, "the locker of a credential that the run's bots use", "LOCKER")
		}
		for _, p := range f.Bot.Packages {
			used(p.Name, "a package that the run's bots use", "PACKAGE")
		}
		for _, action := range f.Bot.Lines {
			for _, ref := range action.Reads() {
				if ref.Global && !action.Off {
					used(ref.Name, "a global value that the run's bots read", "GLOBAL")
				}
			}
		}
	}
	slices.SortStableFunc(things, func(a, b thing) int { return cmp.Compare(a.rank, b.rank) })
	return things
}

func (t thing) namedBy(e controlroom.Event) bool {
	if t.kind != "" && !strings.Contains(strings.ToUpper(e.Type+" "+e.Description), t.kind) {
		return false
	}
	object := strings.ToLower(strings.TrimSpace(e.Object))
	if object == t.name || bot.BaseName(object) == bot.BaseName(t.name) {
		return true
	}
	// An event on one bot is about that bot, whatever words its description shares with ours.
	if object != "" && t.rank < resource && !controlroom.IsNumeric(t.name) && strings.HasSuffix(strings.ToUpper(e.Type), "_BOT") {
		return false
	}
	// "Edited Invoices Archive" is about its object, not about a bot named Invoices.
	description := strings.ToLower(e.Description)
	if name := bot.BaseName(object); strings.Contains(name, t.name) {
		description = strings.ReplaceAll(description, name, " ")
	}
	return !t.objectOnly && hasWhole(description, t.name)
}

// hasWhole reports whether text holds name other than as a part of a longer one.
func hasWhole(text, name string) bool {
	// Scripts without letter case are written without spaces.
	joins := func(r rune) bool { return unicode.IsLower(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for from := 0; ; {
		at := strings.Index(text[from:], name)
		if at < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+at])
		from += at + len(name)
		if after, _ := utf8.DecodeRuneInString(text[from:]); !joins(before) && !joins(after) {
			return true
		}
	}
}
