package page

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// maxKeystrokes is the longest text that is typed key by key. A longer one goes in whole.
const maxKeystrokes = 2000

// namedKeys are those that are not named by their character.
var namedKeys = []input.Key{
	input.Enter, input.Tab, input.Escape, input.Backspace, input.Delete, input.Insert, input.Space,
	input.Home, input.End, input.PageUp, input.PageDown,
	input.ArrowLeft, input.ArrowUp, input.ArrowRight, input.ArrowDown,
	input.ShiftLeft, input.ControlLeft, input.AltLeft, input.MetaLeft,
	input.ShiftRight, input.ControlRight, input.AltRight, input.MetaRight,
	input.F1, input.F2, input.F3, input.F4, input.F5, input.F6, input.F7, input.F8, input.F9, input.F10, input.F11, input.F12,
	input.CapsLock, input.NumLock, input.ScrollLock, input.Pause, input.PrintScreen, input.ContextMenu,
	input.Numpad0, input.Numpad1, input.Numpad2, input.Numpad3, input.Numpad4,
	input.Numpad5, input.Numpad6, input.Numpad7, input.Numpad8, input.Numpad9,
	input.NumpadAdd, input.NumpadSubtract, input.NumpadMultiply, input.NumpadDivide, input.NumpadDecimal, input.NumpadEnter,
}

var keyAliases = map[string]string{
	"ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "return": "Enter", "esc": "Escape",
	"del": "Delete", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}

func onKeyboard(r rune) bool { return r >= ' ' && r <= '~' }

// keyNamed takes a character, or a key's name or code in any case.
func keyNamed(name string) (input.Key, bool) {
	if len(name) == 1 && onKeyboard(rune(name[0])) {
		return input.Key(name[0]), true
	}
	if alias, ok := keyAliases[strings.ToLower(name)]; ok {
		name = alias
	}
	if strings.EqualFold(name, "ControlOrMeta") {
		name = "Control"
		if runtime.GOOS == "darwin" {
			name = "Meta"
		}
	}
	for _, key := range namedKeys {
		if info := key.Info(); strings.EqualFold(info.Code, name) || strings.EqualFold(info.Key, name) {
			return key, true
		}
	}
	for key := input.Key(' '); key <= '~'; key++ {
		if _, unshifted := key.Shift(); unshifted && strings.EqualFold(key.Info().Code, name) {
			return key, true
		}
	}
	return 0, false
}

// chordEvents presses the keys of a chord such as "Control+A" in order, and
// releases them in reverse.
func chordEvents(chord string) ([]proto.Request, error) {
	if r, size := utf8.DecodeRuneInString(chord); size > 0 && size == len(chord) {
		return characterEvents(r), nil
	}
	names := strings.Split(chord, "+")
	if rest, ok := strings.CutSuffix(chord, "++"); ok {
		names = append(strings.Split(rest, "+"), "+")
	}
	keys, err := hold(names)
	return slices.Concat(keys.down, keys.up), err
}

// heldKeys is the events that press some keys and release them, and the
// modifiers that are in effect between the two.
type heldKeys struct {
	down, up  []proto.Request
	modifiers int
}

func holdModifiers(names []string) (heldKeys, error) {
	for _, name := range names {
		if key, ok := keyNamed(strings.TrimSpace(name)); !ok || key.Modifier() == 0 {
			return heldKeys{}, fmt.Errorf("unknown modifier %.40q; use Alt, Control, Meta, ControlOrMeta or Shift", name)
		}
	}
	return hold(names)
}

func hold(names []string) (heldKeys, error) {
	var down, up []proto.Request
	modifiers := 0
	for _, name := range names {
		key, ok := keyNamed(strings.TrimSpace(name))
		if !ok {
			return heldKeys{}, fmt.Errorf("unknown key %.40q; use a character, a name such as Enter, Tab or ArrowDown, or a chord such as Control+A", name)
		}
		if shifted, ok := key.Shift(); ok && modifiers&input.ModifierShift != 0 {
			key = shifted
		} else if key >= 'A' && key <= 'Z' && modifiers != 0 && modifiers&input.ModifierShift == 0 {
			key += 'a' - 'A' // as a keyboard sends Control+A
		}
		up = append(up, keyEvent(key, proto.InputDispatchKeyEventTypeKeyUp, modifiers))
		modifiers |= key.Modifier()
		down = append(down, keyEvent(key, proto.InputDispatchKeyEventTypeKeyDown, modifiers))
	}
	slices.Reverse(up)
	return heldKeys{down: down, up: up, modifiers: modifiers}, nil
}

// macCommands are the shortcuts that a Mac's menus handle, and a page never sees as edits.
var macCommands = map[input.Key]string{'a': "selectAll", 'c': "copy", 'v': "paste", 'x': "cut", 'z': "undo"}

func keyEvent(key input.Key, kind proto.InputDispatchKeyEventType, modifiers int) proto.Request {
	event := key.Encode(kind, modifiers)
	// rod names these two by their characters.
	if name, ok := map[string]string{"\r": "Enter", "\t": "Tab"}[event.Key]; ok {
		event.Key = name
	}
	if modifiers&^input.ModifierShift != 0 || event.Key == "Tab" {
		event.Text = ""
	}
	if command, ok := macCommands[key]; ok && runtime.GOOS == "darwin" && modifiers == input.ModifierMeta {
		event.Commands = []string{command}
	}
	return event
}

func characterEvents(r rune) []proto.Request {
	key := input.Key(r)
	switch {
	case r == '\n' || r == '\r':
		key = input.Enter
	case r == '\t':
		key = input.Tab
	case !onKeyboard(r):
		return []proto.Request{proto.InputInsertText{Text: string(r)}}
	}
	return keyStroke(key)
}

func keyStroke(key input.Key) []proto.Request {
	return []proto.Request{keyEvent(key, proto.InputDispatchKeyEventTypeKeyDown, 0), keyEvent(key, proto.InputDispatchKeyEventTypeKeyUp, 0)}
}

// Press sends a key or a chord, named as in Playwright, to the focused element.
func (p *Page) Press(ctx context.Context, chord string) error {
	events, err := chordEvents(chord)
	if err != nil {
		return err
	}
	return p.do(ctx, func(ctx context.Context, t *tab) error {
		f, _, err := p.focused(ctx, t)
		if err != nil {
			return err
		}
		return p.perform(ctx, t, f, timerLimit, func() error { return p.input(ctx, t, events...) })
	})
}

// Type sends a text key by key to the focused element, and returns that element
// if it is a control.
func (p *Page) Type(ctx context.Context, text string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		f, e, err := p.focused(ctx, t)
		if err != nil {
			return nil, err
		}
		return e, p.perform(ctx, t, f, 0, func() error {
			if utf8.RuneCountInString(text) > maxKeystrokes {
				return p.input(ctx, t, proto.InputInsertText{Text: text})
			}
			return p.typeKeys(ctx, t, strings.ReplaceAll(text, "\r\n", "\n"))
		})
	})
}

func (p *Page) typeKeys(ctx context.Context, t *tab, text string) error {
	for _, r := range text {
		if err := p.input(ctx, t, characterEvents(r)...); err != nil {
			return err
		}
	}
	return nil
}

// focused follows the focus down through frames.
func (p *Page) focused(ctx context.Context, t *tab) (in *Frame, control *Element, err error) {
	err = p.onTop(ctx, t, func(top *Frame) error {
		for in = top; ; {
			var focus struct {
				Frame   string
				Element *Element
			}
			if err := in.call(ctx, "focused", &focus); err != nil {
				return err
			}
			control = focus.Element
			in.own(control)
			if focus.Frame == "" {
				return nil
			}
			child, err := in.child(ctx, focus.Frame)
			if err != nil {
				return context.Cause(ctx) // the keys still go wherever the browser sends them
			}
			in = child
		}
	})
	return in, control, err
}

// Focus gives an element the keyboard.
func (p *Page) Focus(ctx context.Context, target string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "point", func(e *Element) error { return e.Frame.call(ctx, "focus", nil, e.Ref) })
	})
}
