package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

// Overview is what a bot takes, gives and depends on. It holds only names.
type Overview struct {
	Inputs      []string `json:"inputs,omitempty"`
	Outputs     []string `json:"outputs,omitempty"`
	Packages    []string `json:"packages,omitempty"`
	SubBots     []string `json:"sub_bots,omitempty"`
	Credentials []string `json:"credentials,omitempty"`
	Triggers    []string `json:"triggers,omitempty"`
	// WorkItemTemplate is set on a bot that takes its work from a queue.
	WorkItemTemplate string `json:"work_item_template,omitempty"`
}

// Describe returns a bot's overview. Disabled actions do not count.
func Describe(b *bot.Bot) Overview {
	o := Overview{WorkItemTemplate: b.WorkItemTemplate}
	for _, v := range b.Variables {
		if v.Input {
			o.Inputs = append(o.Inputs, v.Name+" "+v.Type)
		}
		if v.Output {
			o.Outputs = append(o.Outputs, v.Name+" "+v.Type)
		}
	}
	for _, p := range b.Packages {
		o.Packages = append(o.Packages, strings.TrimSpace(p.Name+" "+string(p.Version)))
	}
	for _, a := range b.Lines {
		switch call, isCall := a.Call(); {
		case !isCall || a.Off:
		case call.Self:
			o.SubBots = append(o.SubBots, "itself")
		case call.Path == "":
			o.SubBots = append(o.SubBots, fmt.Sprintf("unknown: chosen at run time on line %d", a.Line))
		default:
			o.SubBots = append(o.SubBots, call.Path)
		}
	}
	for _, credential := range b.Credentials() {
		o.Credentials = append(o.Credentials, CredentialName(credential))
	}
	for _, trigger := range b.Triggers {
		if !trigger.Off {
			o.Triggers = append(o.Triggers, trigger.Name())
		}
	}
	slices.Sort(o.Packages)
	o.SubBots = slices.Compact(slices.Sorted(slices.Values(o.SubBots)))
	o.Credentials = slices.Compact(slices.Sorted(slices.Values(o.Credentials)))
	return o
}

// Default is a variable's first value.
func (r *Reader) Default(v bot.Variable) string {
	return r.value(nil, DefaultName(v), v.Default)
}

// DefaultName is the name to judge a variable's default by.
func DefaultName(v bot.Variable) string {
	if v.Type == "CREDENTIAL" {
		return "password"
	}
	return v.Name
}

// Listing is the whole bot as text that suits a line-by-line comparison. It has one
// argument to a line, and no line numbers, ids or order of variables, so that an
// edit changes only its own lines.
func (r *Reader) Listing() string {
	var out listing
	b := r.bot
	for _, p := range slices.SortedStableFunc(slices.Values(b.Packages), func(x, y bot.Package) int { return cmp.Compare(x.Name, y.Name) }) {
		out.add(0, "package "+p.Name+" "+string(p.Version))
	}
	for _, setting := range r.settings() {
		if setting.Text != "" {
			out.add(0, setting.Name+" "+setting.Text)
		}
	}
	out.endSection()
	for _, v := range slices.SortedStableFunc(slices.Values(b.Variables), func(x, y bot.Variable) int { return cmp.Compare(x.Name, y.Name) }) {
		out.add(0, "variable "+v.Name+" "+r.declaration(v))
		if v.Description != "" {
			out.add(2, "# "+r.Prose(v.Description))
		}
	}
	out.endSection()
	for _, a := range b.Lines {
		r.listAction(&out, a)
	}
	return out.String()
}

// declaration is a variable's type, direction and default.
func (r *Reader) declaration(v bot.Variable) string {
	text := v.Type
	if v.Subtype != "" && v.Subtype != "UNDEFINED" {
		text += " of " + v.Subtype
	}
	if v.Input {
		text += " input"
	}
	if v.Output {
		text += " output"
	}
	if value := r.Default(v); value != "" {
		text += " = " + value
	}
	return text
}

func (r *Reader) listAction(out *listing, a *bot.Action) {
	prefix := ""
	if a.Disabled {
		prefix = "(disabled) "
	}
	switch {
	case a.Is("Comment"):
		out.add(a.Depth, prefix+"# "+r.Note(a))
		return
	case a.Is("Step"):
		out.add(a.Depth, prefix+"Step: "+r.Note(a))
		return
	}
	heading := prefix + a.Name()
	if results := r.Results(a); len(results) > 0 {
		heading += " -> " + strings.Join(results, ", ")
	}
	out.add(a.Depth, heading)
	for _, argument := range r.Arguments(a) {
		out.add(a.Depth, "| "+argument.String())
	}
}

type listing struct{ strings.Builder }

// add indents each line of a text, and keeps control characters from a terminal.
func (l *listing) add(depth int, text string) {
	visible := func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}
	indent := strings.Repeat("    ", depth)
	margin := indent
	for line := range strings.Lines(text) {
		l.WriteString(strings.TrimRight(margin+strings.Map(visible, line), " ") + "\n")
		margin = indent + "|   "
	}
}

func (l *listing) endSection() {
	if l.Len() > 0 && !strings.HasSuffix(l.String(), "\n\n") {
		l.WriteString("\n")
	}
}
