package playbook

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// distinctLength is the length from which a value is taken to mean the same
// wherever it appears. A typed "2" says nothing of the 2 in "Address line 2".
const distinctLength = 3

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// parameterise replaces the chosen values in recorded steps with placeholders.
func parameterise(steps []Step, chosen Vars) error {
	owners := map[string]string{}
	for _, name := range chosen.longestFirst() {
		value := chosen[name]
		switch {
		case !variableName.MatchString(name):
			return fmt.Errorf("vars: %.60q is not a variable's name; write {name: the value that was used}", name)
		case value == "":
			return fmt.Errorf("vars.%s is empty; give the value that was used", name)
		case owners[value] != "":
			return fmt.Errorf("vars.%s and vars.%s have the same value, so their steps cannot be told apart; do the task with different values", owners[value], name)
		case !(parameter{name, value}).replace(steps):
			return fmt.Errorf("vars.%s: no recorded step uses that value; give it exactly as it was typed or chosen", name)
		}
		owners[value] = name
	}
	return nil
}

type parameter struct{ name, value string }

func (p parameter) placeholder() string { return "{{" + p.name + "}}" }

// replace reports whether any step used the value.
func (p parameter) replace(steps []Step) bool {
	used := false
	isBound := slices.Contains(variables(steps), p.name)
	for i := range steps {
		for _, input := range steps[i].inputs() {
			if *input == p.value {
				*input, used = p.placeholder(), true
			}
		}
	}
	if used && utf8.RuneCountInString(p.value) < distinctLength {
		return true
	}
	typedWhole := used
	used = used || isBound
	set := func(field *string, text string) { used, *field = used || text != *field, text }
	for i := range steps {
		step := &steps[i]
		if !typedWhole || step.Action == "wait_for" {
			for _, input := range step.inputs() {
				set(input, p.inWords(*input, nil))
			}
		}
		set(&step.URL, p.inURL(step.URL))
		step.SkipAt = p.inURL(step.SkipAt)
		set(&step.Script, p.inWords(step.Script, scriptLiterals(step.Script)))
		// The label of the field that a value was typed into is not that value.
		if !step.is(setsField) || step.Within+step.Under != "" {
			for _, l := range step.locators() {
				used = p.inLocator(l, step.is(waits)) || used
			}
		}
	}
	return used
}

// checkSelectors fails on a selector that still has a variable's value, which a replay
// would use whatever it was given.
func checkSelectors(steps []Step, chosen Vars) error {
	for i, step := range steps {
		for _, l := range step.locators() {
			literal := placeholder.ReplaceAllString(l.Target, " ")
			for name, value := range chosen {
				isField := step.is(setsField) || l.Role != "" && l.Name != "" || l.Record != nil
				if !isField && hasDigit.MatchString(value) && utf8.RuneCountInString(value) >= distinctLength && len(wordSpans(literal, value)) > 0 {
					return fmt.Errorf("step %d (%s): its target %.200q has the value of %s where it cannot become a variable; do that step with a ref, or give steps", i, step.Action, l.Target, name)
				}
			}
		}
	}
	return nil
}

// inputs lists the fields that hold what a user typed, chose or awaited.
func (s *Step) inputs() []*string {
	inputs := []*string{s.Text, s.Value, &s.Path, &s.VaultItem, &s.Account}
	for i := range s.Values {
		inputs = append(inputs, &s.Values[i])
	}
	return slices.DeleteFunc(inputs, func(p *string) bool { return p == nil })
}

// inLocator drops the selector of an element that the value picks: it would
// find the one that was recorded, whatever the value.
func (p parameter) inLocator(l *Locator, onlyWaits bool) bool {
	before := *l
	if l.Role == "" {
		quoted := selectorLiterals(l.Target)
		if bareText.MatchString(l.Target) {
			quoted = spans{{strings.Index(l.Target, "="), len(l.Target)}}
		}
		// A bare text matches any longer one too, so it gets quotes.
		whole := regexp.MustCompile(`(^|>>\s*)text\s*=\s*` + regexp.QuoteMeta(p.value) + `(\s*>>|\s*$)`)
		if whole.MatchString(l.Target) && (!onlyWaits || strings.Contains(l.Target, ">>")) {
			l.Target = whole.ReplaceAllString(l.Target, `${1}text="`+p.placeholder()+`"${2}`)
		} else {
			l.Target = p.inWords(l.Target, append(spans{}, quoted...))
		}
		return l.Target != before.Target
	}
	l.Name, l.Under = p.inWords(l.Name, nil), p.inWords(l.Under, nil)
	if p.inWords(l.Within, nil) != l.Within {
		// The rest of the row, and its heading, belong to the recorded value.
		l.Within, l.WithinWords = "", p.placeholder()
		if l.Under == before.Under {
			l.Under = ""
		}
	}
	if l.Name == before.Name && l.Under == before.Under && l.Within == before.Within {
		return false
	}
	l.Target = ""
	return true
}

// inURL replaces whole path segments and query values, never the host.
func (p parameter) inURL(address string) string {
	if address == p.value {
		return p.placeholder()
	}
	return urlPart.ReplaceAllStringFunc(address, func(part string) string {
		unescape := url.PathUnescape
		if part[0] == '=' {
			unescape = url.QueryUnescape
		}
		if text, err := unescape(part[1:]); err != nil || text != p.value {
			return part
		}
		return part[:1] + "{{" + p.name + "|url}}"
	})
}

var urlPart = regexp.MustCompile(`//[^/?#]*|/[^/?#]*|[=#][^&#/]*`)

// inWords replaces the value where it is not part of a longer word or of a
// placeholder. If only is not nil, it replaces inside those spans alone.
func (p parameter) inWords(text string, only spans) string {
	var taken spans
	for _, m := range placeholder.FindAllStringIndex(text, -1) {
		taken = append(taken, span{m[0], m[1]})
	}
	var out strings.Builder
	done := 0
	for _, at := range wordSpans(text, p.value) {
		if !taken.hold(at.start) && (only == nil || only.hold(at.start) && only.hold(at.end-1)) {
			out.WriteString(text[done:at.start] + p.placeholder())
			done = at.end
		}
	}
	return out.String() + text[done:]
}

// wordSpans finds words in text where they do not run into a letter or digit.
func wordSpans(text, words string) spans {
	// Scripts that put no space between words have no case either.
	joins := func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsDigit(r) }
	first, _ := utf8.DecodeRuneInString(words)
	last, _ := utf8.DecodeLastRuneInString(words)
	var found spans
	for from := 0; words != ""; {
		i := strings.Index(text[from:], words)
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(words)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[from:])
		if runsIn := joins(before) && joins(first) || joins(last) && joins(after); !runsIn {
			found = append(found, span{start, from})
		}
	}
	return found
}
