package bot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Change is one difference between two versions of a bot.
type Change struct {
	// Change is added, removed, changed, moved, enabled or disabled.
	Change string `json:"change"`
	// Line is in the newer version and OldLine in the older.
	Line    int    `json:"line,omitempty"`
	OldLine int    `json:"old_line,omitempty"`
	Name    string `json:"name"`
	Before  string `json:"before,omitempty"`
	After   string `json:"after,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// Difference is what differs between two versions. It shows no secret.
type Difference struct {
	Actions, Variables, Packages []Change
}

// Count is the number of changes.
func (d Difference) Count() int { return len(d.Actions) + len(d.Variables) + len(d.Packages) }

// Diff pairs actions by uid, so that a line which only moved is no change.
func Diff(before, after *Bot) Difference {
	return Difference{
		Actions: diffActions(before, after),
		Variables: diffNamed(before.Variables, after.Variables,
			func(v Variable) string { return v.Name }, describeVariable, sameVariable),
		Packages: diffNamed(before.Packages, after.Packages,
			func(p Package) string { return p.Name },
			func(p Package) string { return string(p.Version) },
			func(a, b Package) bool { return a.Version == b.Version }),
	}
}

// identities keys each action by its uid, or by its name where a file has none,
// numbering repeats.
func identities(b *Bot) []string {
	seen, keys := map[string]int{}, make([]string, len(b.Lines))
	for i, a := range b.Lines {
		key := cmp.Or(a.UID, a.Name())
		seen[key]++
		keys[i] = fmt.Sprint(key, "#", seen[key])
	}
	return keys
}

func diffActions(before, after *Bot) (changes []Change) {
	older := map[string]*Action{}
	for i, key := range identities(before) {
		older[key] = before.Lines[i]
	}
	for i, key := range identities(after) {
		a, old := after.Lines[i], older[key]
		delete(older, key)
		if old == nil {
			changes = append(changes, Change{Change: "added", Line: a.Line, Name: a.Name(), After: a.Summary()})
		} else if c, differs := compare(old, a); differs {
			changes = append(changes, c)
		}
	}
	for _, old := range slices.SortedFunc(maps.Values(older), func(a, b *Action) int { return a.Line - b.Line }) {
		changes = append(changes, Change{Change: "removed", OldLine: old.Line, Name: old.Name(), Before: old.Summary()})
	}
	return changes
}

func compare(old, a *Action) (Change, bool) {
	c := Change{Change: "changed", Line: a.Line, OldLine: old.Line, Name: a.Name()}
	was, is := old.arguments(), a.arguments()
	var names []string
	for name := range is {
		if was[name] != is[name] {
			names = append(names, name)
		}
	}
	for name := range was {
		if _, kept := is[name]; !kept {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		slices.Sort(names)
		c.Before, c.After, c.Detail = old.Summary(), a.Summary(), "differs in "+strings.Join(names[:min(len(names), 8)], ", ")
	}
	if old.Disabled != a.Disabled {
		c.Change = map[Flag]string{true: "disabled", false: "enabled"}[a.Disabled]
	}
	return c, len(names) > 0 || old.Disabled != a.Disabled
}

// arguments flattens the action for comparison. Empty values leave no trace, so
// that a file which pads its keys equals one that does not.
func (a *Action) arguments() map[string]string {
	flat := map[string]string{"command": a.Name()}
	add := func(name, text string) {
		if text != "" {
			flat[name] += text + "\x00"
		}
	}
	a.EachAttribute(func(at *Attribute) {
		add(cmp.Or(at.Name, "condition"), strings.TrimPrefix(at.Operator, "NONE")+at.Value.fingerprint())
	})
	add("result", a.ReturnTo.fingerprint()+strings.Join(a.Sets(), ","))
	return flat
}

func (v *Value) fingerprint() string {
	var b strings.Builder
	v.Walk("", func(name string, v *Value) {
		text := v.Text() + v.Condition + v.Iterator + strings.Join(v.Variables, ",")
		if v.Boolean || v.Self {
			text += "true"
		}
		if v.Credential != nil {
			text += v.Credential.Locker + v.Credential.Name + v.Credential.Attribute
		}
		if v.Window != nil {
			text += v.Window.title() + v.Window.Preset
		}
		var other any
		if json.Unmarshal(v.Other, &other) == nil {
			text += flatten(other)
		}
		if text != "" {
			b.WriteString(name + "=" + text + "\x00")
		}
	})
	return b.String()
}

// flatten spells decoded JSON one way, without its types and empty values.
func flatten(decoded any) string {
	var b strings.Builder
	add := func(key, inner any) {
		if text := flatten(inner); text != "" && key != "type" {
			fmt.Fprintf(&b, "%v(%s)", key, text)
		}
	}
	switch v := decoded.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			add(key, v[key])
		}
	case []any:
		for i, item := range v {
			add(i, item)
		}
	default:
		if v != nil && v != false && v != 0.0 {
			fmt.Fprint(&b, v)
		}
	}
	return b.String()
}

func describeVariable(v Variable) string {
	text := v.Type
	if v.Input {
		text += " input"
	}
	if v.Output {
		text += " output"
	}
	return text
}

func sameVariable(a, b Variable) bool {
	was, is := a.Default.fingerprint(), b.Default.fingerprint()
	a.Default, b.Default = nil, nil
	return was == is && reflect.DeepEqual(a, b)
}

func diffNamed[T any](before, after []T, name, describe func(T) string, same func(a, b T) bool) (changes []Change) {
	// A name that is declared twice is paired by its turn.
	keysOf := func(items []T) []string {
		seen, keys := map[string]int{}, make([]string, len(items))
		for i, item := range items {
			key := strings.ToLower(name(item))
			seen[key]++
			keys[i] = fmt.Sprint(key, " #", seen[key])
		}
		return keys
	}
	older := map[string]T{}
	for i, key := range keysOf(before) {
		older[key] = before[i]
	}
	for i, key := range keysOf(after) {
		item := after[i]
		old, existed := older[key]
		delete(older, key)
		if !existed {
			changes = append(changes, Change{Change: "added", Name: name(item), After: describe(item)})
		} else if !same(old, item) {
			c := Change{Change: "changed", Name: name(item), Before: describe(old), After: describe(item)}
			if c.Before == c.After {
				c.Before, c.After, c.Detail = "", "", "differs in its default value, subtype or description"
			}
			changes = append(changes, c)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(older)) {
		changes = append(changes, Change{Change: "removed", Name: name(older[key]), Before: describe(older[key])})
	}
	return changes
}
