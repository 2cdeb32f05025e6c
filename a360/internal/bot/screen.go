package bot

import (
	"cmp"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	maxLabel = 60
	// maxCriterion sets a label apart from a captured page.
	maxCriterion = 400
)

// Element names the recorded control of one of the action's values, with its
// window, as in: HTML BUTTON "Save" in "Orders". It is safe to show.
func (a *Action) Element(v *Value) string {
	words := []string{v.Object.Technology, v.Object.Control, v.Object.label()}
	if window := a.Window(v.InWindow); window != "" {
		words = append(words, "in", window)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// label is the first criterion that can name the control, preferring those that
// the bot searches by. It never reads what a control held when it was recorded,
// nor page text that the bot does not search by.
func (o *UIObject) label() string {
	for _, choice := range []struct {
		keys    []string
		enabled Flag
		clean   func(string) string
	}{
		{keys: []string{"Name", "HTML InnerText", "HTML Title"}, enabled: true, clean: withoutGenerated},
		{keys: []string{"HTML Name", "HTML ID", "Object Id", "ID"}, enabled: true, clean: redact.Message},
		{keys: []string{"Name", "HTML Title"}, clean: withoutGenerated},
		{keys: []string{"HTML Name", "HTML ID", "Object Id"}, clean: redact.Message},
		{keys: []string{"DOMXPath", "Path"}, enabled: true, clean: redact.Message},
	} {
		for _, key := range choice.keys {
			criterion := o.Criteria[key]
			text := strings.TrimSpace(criterion.Value.Text())
			if criterion.Enabled == choice.enabled && text != "" && len(text) <= maxCriterion {
				return quote(choice.clean(text))
			}
		}
	}
	return ""
}

// Window names the window of one of the action's values: by its title, after
// the variable that holds it, if one does. It is safe to show.
func (a *Action) Window(v *Value) string {
	if v == nil {
		return ""
	}
	var variable string
	if refs := AppendRefs(nil, v.Text()); len(refs) > 0 {
		variable = "$" + refs[0].Name + "$"
	}
	window := a.RecordedWindow(v)
	if window == nil {
		return variable
	}
	return strings.TrimSpace(variable + " " + window.Label())
}

// RecordedWindow returns the window that a value holds, or that its variable starts
// with. It is nil if there is none.
func (a *Action) RecordedWindow(v *Value) *Window {
	if refs := AppendRefs(nil, v.Text()); len(refs) > 0 && a.bot != nil {
		if variable := a.bot.Variable(refs[0].Name); variable != nil && variable.Default != nil {
			return variable.Default.Window
		}
	}
	return v.Window
}

// Label is the window's title in quotes, or its preset, such as CURRENTLY_ACTIVE.
// It is safe to show.
func (w *Window) Label() string {
	if w.Preset != "" && w.Preset != "NONE" {
		return w.Preset
	}
	return quote(withoutGenerated(w.title()))
}

func (w *Window) title() string {
	var pattern strings.Builder
	w.Pattern.Walk("", func(_ string, v *Value) { pattern.WriteString(v.Text()) })
	return cmp.Or(w.Name, pattern.String())
}

// withoutGenerated masks the words that may be a key or a password. Unlike
// [redact.Prose], it keeps a label such as "Password".
func withoutGenerated(text string) string {
	words := strings.Fields(redact.Message(text))
	for i, word := range words {
		if mask.LooksGenerated(word) && !strings.Contains(word, "$") {
			words[i] = redact.Mask
		}
	}
	return strings.Join(words, " ")
}

func quote(label string) string {
	if label == "" {
		return ""
	}
	return `"` + phrase.Compact(label, maxLabel) + `"`
}
