// Package bot reads Automation 360 bot JSON into actions, numbered as the editor
// numbers them.
package bot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1" // as encoding/json, in half the time
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits, far above the largest bots met: 3.6 MB and 26 levels.
const (
	MaxBytes = 64 << 20
	maxDepth = 200
)

var (
	// ErrNotBot is valid JSON of another kind.
	ErrNotBot = errors.New(`the JSON is not a bot: it has no "nodes" list`)
	// ErrTooLarge is content over [MaxBytes].
	ErrTooLarge = fmt.Errorf("the bot is too large: the limit is %d MiB", MaxBytes>>20)
	errTooDeep  = fmt.Errorf("the bot is nested too deep: the limit is %d levels", maxDepth)
)

// Bot is a parsed bot. It holds no name: a bot's JSON has none.
type Bot struct {
	Nodes     []*Action  `json:"nodes"`
	Variables []Variable `json:"variables"`
	Packages  []Package  `json:"packages"`
	Triggers  []*Action  `json:"triggers"`
	// WorkItemTemplate is set on a bot that takes its work from a queue.
	WorkItemTemplate string `json:"workItemTemplateName"`
	Properties       struct {
		Timeout  Scalar `json:"timeout"`
		Priority Scalar `json:"automationPriority"`
	} `json:"properties"`
	// Lines is every action in the editor's order; line n is Lines[n-1].
	Lines []*Action `json:"-"`
}

// Variable is a declared variable.
type Variable struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Subtype     string `json:"subtype"`
	Description string `json:"description"`
	Input       Flag   `json:"input"`
	Output      Flag   `json:"output"`
	Default     *Value `json:"defaultValue"`
}

// Package is an action package that the bot lists.
type Package struct {
	Name    string `json:"name"`
	Version Scalar `json:"version"`
}

// Action is one line.
type Action struct {
	UID     string `json:"uid"`
	Package string `json:"packageName"`
	Command string `json:"commandName"`
	// Trigger stands in place of Command in one of [Bot.Triggers].
	Trigger    string           `json:"triggerName"`
	Disabled   Flag             `json:"disabled"`
	Attributes []Attribute      `json:"attributes"`
	Children   []*Action        `json:"children"`
	Branches   []*Action        `json:"branches"`
	ReturnTo   *Value           `json:"returnTo"`
	Returns    map[string]Value `json:"returns"`

	// Line is this action's; BodyEnd its last child's; End its last branch's.
	Line, BodyEnd, End int `json:"-"`
	Depth              int `json:"-"`
	// Parent of a branch, such as a catch, is the action that it belongs to.
	Parent   *Action `json:"-"`
	IsBranch bool    `json:"-"`
	// Off is true when the action or one around it is disabled.
	Off bool `json:"-"`

	// bot is nil for an action that was not parsed.
	bot *Bot
}

// Parse reads bot JSON, with or without a byte order mark.
func Parse(content []byte) (*Bot, error) {
	if len(content) > MaxBytes {
		return nil, ErrTooLarge
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, fmt.Errorf("the bot is not text: %w", err)
	}
	var b Bot
	// A value of an unexpected type is skipped and the rest still decoded:
	// packages are free to invent their own.
	var syntax *json.SyntaxError
	if err := json.Unmarshal(text, &b); errors.As(err, &syntax) {
		return nil, explain(syntax, len(text))
	}
	if b.Nodes == nil {
		return nil, ErrNotBot
	}
	if err := b.number(b.Nodes, nil, false); err != nil {
		return nil, err
	}
	b.Packages = withoutRepeats(b.Packages)
	b.Triggers = slices.DeleteFunc(b.Triggers, func(a *Action) bool { return a == nil })
	for _, trigger := range b.Triggers {
		trigger.Command = cmp.Or(trigger.Command, trigger.Trigger)
		trigger.Off = bool(trigger.Disabled)
		trigger.bot = &b
	}
	return &b, nil
}

// withoutRepeats mends a file that lists a package twice, as real ones do.
func withoutRepeats(packages []Package) []Package {
	seen := map[Package]bool{}
	return slices.DeleteFunc(packages, func(p Package) bool {
		repeated := seen[p]
		seen[p] = true
		return repeated
	})
}

func explain(err *json.SyntaxError, size int) error {
	switch {
	case size == 0:
		return errors.New("the bot is empty, not JSON")
	case strings.Contains(err.Error(), "exceeded max depth"):
		return errTooDeep
	case strings.Contains(err.Error(), "unexpected end"):
		return fmt.Errorf("the bot is truncated: its JSON ends early, after %d bytes", size)
	}
	return fmt.Errorf("the bot is not valid JSON: %w at byte %d", err, err.Offset)
}

// number walks in the editor's order: an action, its children, its branches.
func (b *Bot) number(actions []*Action, parent *Action, branches bool) error {
	for _, a := range actions {
		if a == nil || a.Package == "" && a.Command == "" {
			return fmt.Errorf("the bot is damaged: line %d is not an action", len(b.Lines)+1)
		}
		b.Lines = append(b.Lines, a)
		a.bot = b
		a.Line = len(b.Lines)
		a.Parent = parent
		a.IsBranch = branches
		a.Off = bool(a.Disabled)
		if parent != nil {
			a.Depth = parent.Depth + 1
			a.Off = a.Off || parent.Off
		}
		if branches && !parent.IsBranch {
			a.Depth--
		}
		if a.Depth > maxDepth {
			return errTooDeep
		}
		if err := b.number(a.Children, a, false); err != nil {
			return err
		}
		a.BodyEnd = len(b.Lines)
		if err := b.number(a.Branches, a, true); err != nil {
			return err
		}
		a.End = len(b.Lines)
	}
	return nil
}

// At returns the action on a line, or nil.
func (b *Bot) At(line int) *Action {
	if line < 1 || line > len(b.Lines) {
		return nil
	}
	return b.Lines[line-1]
}

// Variable returns the variable with a name in any case, or nil.
func (b *Bot) Variable(name string) *Variable {
	for i := range b.Variables {
		if strings.EqualFold(b.Variables[i].Name, name) {
			return &b.Variables[i]
		}
	}
	return nil
}

// Body returns every action inside a, without its branches.
func (b *Bot) Body(a *Action) []*Action { return b.Lines[a.Line:a.BodyEnd] }

// IsProcess reports a process file, which has a bot's shape but other rules.
func (b *Bot) IsProcess() bool { return len(b.Lines) > 0 && b.Lines[0].Package == "HBCWorkflow" }

// Name is "Package/command".
func (a *Action) Name() string { return a.Package + "/" + a.Command }

// Is reports whether the action is of the package and, if any are given, one of
// the commands. Case varies between package versions, so it is ignored.
func (a *Action) Is(pkg string, commands ...string) bool {
	if !strings.EqualFold(a.Package, pkg) {
		return false
	}
	for _, command := range commands {
		if strings.EqualFold(a.Command, command) {
			return true
		}
	}
	return len(commands) == 0
}

// IsNote reports a comment or a step, which do nothing themselves.
func (a *Action) IsNote() bool { return a.Is("Comment") || a.Is("Step") }

// Encloses reports whether other is in a's body. Its branches are outside.
func (a *Action) Encloses(other *Action) bool { return a.Line < other.Line && other.Line <= a.BodyEnd }

// OwnCatch returns a try's enabled catch, or nil.
func (a *Action) OwnCatch() *Action {
	for _, branch := range a.Branches {
		if branch.Is("ErrorHandler", "catch") && !branch.Off {
			return branch
		}
	}
	return nil
}

// Catch returns the innermost enabled catch that covers the action, or nil. A
// try does not cover its own catch and finally.
func (a *Action) Catch() *Action {
	for try := a.Parent; try != nil; try = try.Parent {
		if catch := try.OwnCatch(); catch != nil && try.Encloses(a) {
			return catch
		}
	}
	return nil
}

// Within returns the action, or the innermost one whose body holds it, that
// [Action.Is] of the package and commands. It is nil if there is none.
func (a *Action) Within(pkg string, commands ...string) *Action {
	for around := a; around != nil; around = around.Parent {
		if around.Is(pkg, commands...) && (around == a || around.Encloses(a)) {
			return around
		}
	}
	return nil
}
