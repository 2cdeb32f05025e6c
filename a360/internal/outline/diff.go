package outline

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/shared/phrase"
)

// maxSide bounds the text before or after one change, in characters.
const maxSide = 300

// Diff is [bot.Diff] for a person. It shows the values that changed, with secrets
// masked, and adds the moved actions and the changes to triggers and settings.
func Diff(before, after *bot.Bot) bot.Difference {
	old, now := Read(before, after), Read(after, before)
	d := bot.Diff(before, after)
	for i := range d.Actions {
		c := &d.Actions[i]
		was, is := before.At(c.OldLine), after.At(c.Line)
		switch {
		case was == nil:
			c.After = phrase.Compact(now.Action(is), maxSide)
		case is == nil:
			c.Before = phrase.Compact(old.Action(was), maxSide)
		case c.Detail != "":
			c.Before, c.After = contrast(old.parts(was), now.parts(is))
		}
	}
	for i := range d.Variables {
		c := &d.Variables[i]
		c.Before, c.After = contrast(old.variableParts(c.Name), now.variableParts(c.Name))
		if c.Before != c.After {
			c.Detail = ""
		}
	}
	d.Actions = slices.Concat(diffSettings(old.settings(), now.settings()), d.Actions, bot.Moves(before, after))
	return d
}

func (r *Reader) parts(a *bot.Action) []string {
	var parts []string
	for _, argument := range r.Arguments(a) {
		parts = append(parts, argument.String())
	}
	if results := r.Results(a); len(results) > 0 {
		parts = append(parts, "-> "+strings.Join(results, ", "))
	}
	return parts
}

func (r *Reader) variableParts(name string) []string {
	v := r.bot.Variable(name)
	if v == nil {
		return nil
	}
	parts := []string{r.declaration(*v)}
	if v.Description != "" {
		parts = append(parts, "# "+r.Prose(v.Description))
	}
	return parts
}

// contrast writes the parts that only one side has, from a little before their first
// difference. If a masked secret is all that differs, both sides are empty.
func contrast(was, is []string) (before, after string) {
	only := func(parts, others []string) []rune {
		shared := map[string]bool{}
		for _, other := range others {
			shared[other] = true
		}
		return []rune(strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return shared[part] }), " "))
	}
	old, now := only(was, is), only(is, was)
	same := 0
	for same < min(len(old), len(now)) && old[same] == now[same] {
		same++
	}
	start, lead := 0, ""
	if same > maxSide/2 && max(len(old), len(now)) > maxSide {
		start, lead = same-maxSide/3, "…"
	}
	return phrase.Compact(lead+string(old[start:]), maxSide), phrase.Compact(lead+string(now[start:]), maxSide)
}

// settings is what a bot has beside its actions, variables and packages.
func (r *Reader) settings() []Argument {
	var triggers []string
	for _, trigger := range r.bot.Triggers {
		if !trigger.Off {
			triggers = append(triggers, trigger.Name()+" "+r.Action(trigger))
		}
	}
	return []Argument{
		{Name: "work item template", Text: r.bot.WorkItemTemplate},
		{Name: "timeout", Text: string(r.bot.Properties.Timeout)},
		{Name: "priority", Text: string(r.bot.Properties.Priority)},
		{Name: "triggers", Text: strings.Join(triggers, "; ")},
	}
}

func diffSettings(was, is []Argument) []bot.Change {
	var changes []bot.Change
	for i := range was {
		if was[i] != is[i] {
			before, after := contrast([]string{was[i].Text}, []string{is[i].Text})
			changes = append(changes, bot.Change{Change: "changed", Name: was[i].Name, Before: cmp.Or(before, "none"), After: cmp.Or(after, "none")})
		}
	}
	return changes
}
