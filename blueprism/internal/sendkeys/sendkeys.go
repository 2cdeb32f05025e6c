// Package sendkeys reads the notation of Blue Prism's Send Keys steps, which is
// that of .NET: ^a{DEL} presses Control+A and then Delete.
package sendkeys

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Modifiers are the keys that are held down. The values are the DevTools protocol's.
type Modifiers int

// The modifier keys.
const (
	Alt     Modifiers = 1
	Control Modifiers = 2
	Shift   Modifiers = 8
)

// Press is one key going down and up.
type Press struct {
	// Key is the name that a page sees, such as Enter or a.
	Key string
	// Code is the Windows virtual-key code, or 0 when that depends on the keyboard.
	Code int
	// Text is what the key types, if anything.
	Text      string
	Modifiers Modifiers
}

// maxPresses bounds one text, with its repeats.
const maxPresses = 10_000

var modifiers = map[rune]Modifiers{'%': Alt, '^': Control, '+': Shift}

var named = namedKeys()

func namedKeys() map[string]Press {
	keys := map[string]Press{
		"ENTER":     {Key: "Enter", Code: 13, Text: "\r"},
		"TAB":       {Key: "Tab", Code: 9},
		"ESC":       {Key: "Escape", Code: 27},
		"BACKSPACE": {Key: "Backspace", Code: 8},
		"DELETE":    {Key: "Delete", Code: 46},
		"INSERT":    {Key: "Insert", Code: 45},
		"PGUP":      {Key: "PageUp", Code: 33},
		"PGDN":      {Key: "PageDown", Code: 34},
		"END":       {Key: "End", Code: 35},
		"HOME":      {Key: "Home", Code: 36},
		"LEFT":      {Key: "ArrowLeft", Code: 37},
		"UP":        {Key: "ArrowUp", Code: 38},
		"RIGHT":     {Key: "ArrowRight", Code: 39},
		"DOWN":      {Key: "ArrowDown", Code: 40},
	}
	for alias, name := range map[string]string{"BS": "BACKSPACE", "BKSP": "BACKSPACE", "DEL": "DELETE", "INS": "INSERT", "ESCAPE": "ESC"} {
		keys[alias] = keys[name]
	}
	const beforeF1 = 111
	for n := 1; n <= 12; n++ {
		name := "F" + strconv.Itoa(n)
		keys[name] = Press{Key: name, Code: beforeF1 + n}
	}
	return keys
}

// Parse lists the presses that a text stands for. Its errors never quote the
// text, which may be a password.
func Parse(text string) ([]Press, error) {
	var presses []Press
	// next holds for one key, and group until the closing parenthesis.
	var next, group Modifiers
	inGroup := false
	for rest := []rune(text); len(rest) > 0; {
		r := rest[0]
		rest = rest[1:]
		press, times := character(r), 1
		switch {
		case modifiers[r] != 0:
			next |= modifiers[r]
			continue
		case r == '(' && !inGroup:
			inGroup, group, next = true, next, 0
			continue
		case r == ')' && inGroup:
			inGroup, group = false, 0
			continue
		case r == '(' || r == ')' || r == '}':
			return nil, errors.New("a bracket has no partner; to type one, write {(}, {)} or {}}")
		case r == '~':
			press = named["ENTER"]
		case r == '{':
			var err error
			if press, times, rest, err = braced(rest); err != nil {
				return nil, err
			}
		}
		if times > maxPresses-len(presses) {
			return nil, fmt.Errorf("more than %d keys", maxPresses)
		}
		presses = append(presses, slices.Repeat([]Press{press.holding(next | group)}, times)...)
		next = 0
	}
	if inGroup || next != 0 {
		return nil, errors.New("the keys end inside a group, or with a modifier; to type one of + ^ % (, put it in braces")
	}
	return presses, nil
}

// braced reads what follows an opening brace: a key, perhaps a count, and the closing brace.
func braced(text []rune) (press Press, times int, rest []rune, err error) {
	// The first character may itself be a closing brace.
	end := slices.Index(text[min(1, len(text)):], '}') + 1
	if end == 0 {
		return press, 0, nil, errors.New("a { has no }; to type one, write {{}")
	}
	name, count, repeats := strings.Cut(string(text[:end]), " ")
	times = 1
	if repeats {
		if times, err = strconv.Atoi(count); err != nil || times < 0 {
			return press, 0, nil, errors.New("want a count after the key's name, as in {TAB 3}")
		}
	}
	press, known := named[strings.ToUpper(name)]
	if letters := []rune(name); len(letters) == 1 {
		press, known = character(letters[0]), true
	}
	if !known {
		return press, 0, nil, fmt.Errorf("a name in braces is none of %s", strings.Join(slices.Sorted(maps.Keys(named)), ", "))
	}
	return press, times, text[end+1:], nil
}

func character(r rune) Press {
	press := Press{Key: string(r), Text: string(r)}
	if r == ' ' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		press.Code = int(unicode.ToUpper(r))
	}
	return press
}

func (p Press) holding(held Modifiers) Press {
	p.Modifiers = held
	if held&Shift != 0 && p.Key == p.Text {
		p.Key = strings.ToUpper(p.Key)
		p.Text = p.Key
	}
	if held&(Control|Alt) != 0 {
		p.Text = ""
	}
	return p
}
