package playbook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	maxSteps = 1000
	maxDepth = 10
)

// Position is the place of a step: its index, then its index in each branch
// that it is inside.
type Position []int

// String joins the indexes with dots, as in 2.0.
func (p Position) String() string {
	parts := make([]string, len(p))
	for i, index := range p {
		parts[i] = strconv.Itoa(index)
	}
	return strings.Join(parts, ".")
}

// UnmarshalJSON reads 2, "2" or "2.0".
func (p *Position) UnmarshalJSON(data []byte) error {
	*p = nil
	text := string(bytes.Trim(data, `"`))
	if text == "" {
		return nil
	}
	for part := range strings.SplitSeq(text, ".") {
		index, err := strconv.Atoi(part)
		if err != nil || index < 0 {
			return errors.New(`want a step's number from 0, or "2.1" for a step in a branch`)
		}
		*p = append(*p, index)
	}
	return nil
}

func (p Position) child(index int) Position { return append(slices.Clone(p), index) }

// SplitSteps reads a JSON array of steps, or a JSON string that holds one.
func SplitSteps(raw json.RawMessage) ([]json.RawMessage, error) {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		raw = json.RawMessage(text)
	}
	var steps []json.RawMessage
	if err := json.Unmarshal(raw, &steps); err != nil {
		return nil, fmt.Errorf("steps: %w", explainJSON(raw, err))
	}
	if len(steps) == 0 {
		return nil, errors.New("steps is empty; give at least one, or leave it out to save what was just done")
	}
	return steps, nil
}

// parser decodes steps, and gives each to inspect if that is set.
type parser struct {
	inspect func(at Position, step Step, raw json.RawMessage) error
	count   int
	// isFirstVersion is set for a file that was written before version 2 added its fields.
	isFirstVersion bool
}

func (p *parser) steps(raws []json.RawMessage, parent Position) ([]Step, error) {
	if p.count += len(raws); p.count > maxSteps {
		return nil, fmt.Errorf("a playbook has at most %d steps; split it", maxSteps)
	}
	if len(parent) > maxDepth {
		return nil, fmt.Errorf("step %s: branches nest at most %d deep", parent, maxDepth)
	}
	steps := make([]Step, len(raws))
	for i, raw := range raws {
		at := parent.child(i)
		if p.isFirstVersion {
			raw = withoutNotes(raw)
		}
		step, branch, err := decodeStep(raw)
		if err == nil && p.inspect != nil {
			err = p.inspect(at, step, raw)
		}
		if err != nil {
			return nil, fmt.Errorf("step %s (%.40s): %w", at, step.Action, err)
		}
		if step.Steps, err = p.steps(branch, at); err != nil {
			return nil, err
		}
		steps[i] = step
	}
	return steps, nil
}

// decodeStep reads only the fields that the step's action has a use for.
func decodeStep(raw json.RawMessage) (step Step, branch []json.RawMessage, err error) {
	var head struct{ Action string }
	if err := json.Unmarshal(raw, &head); err != nil {
		return Step{}, nil, explainJSON(raw, err)
	}
	if _, known := actionNamed(head.Action); !known && !hasPlaceholder(head.Action) {
		return Step{Action: head.Action}, nil, nil
	}
	read, _ := splitFields(head.Action, raw)
	if raw, err = json.Marshal(read); err != nil {
		return Step{}, nil, err
	}
	var whole struct {
		Step
		Branch []json.RawMessage `json:"steps"`
		Else   []json.RawMessage `json:"else"`
	}
	if err := json.Unmarshal(raw, &whole); err != nil {
		return whole.Step, nil, explainJSON(raw, err)
	}
	// The original project clicks the point, whatever else the step notes down.
	if whole.Action == "click" && whole.X != "" && whole.Y != "" {
		whole.Locator = Locator{}
	}
	whole.ElseSteps = len(whole.Else)
	return whole.Step, append(whole.Branch, whole.Else...), nil
}

// Needs lists the variables that a run must be given.
func (p Playbook) Needs() []string {
	steps, _, _ := p.parse() // a run reports what is wrong with them
	if p.Variables == nil {
		return variables(withoutLogin(steps))
	}
	forLogin := p.LoginNeeds()
	return slices.DeleteFunc(slices.Clone(p.Variables), func(name string) bool { return slices.Contains(forLogin, name) })
}

// LoginNeeds lists the variables that a run uses only if it has to log in.
func (p Playbook) LoginNeeds() []string {
	steps, login, _ := p.parse() // a run reports what is wrong with them
	always := variables(withoutLogin(steps))
	return slices.DeleteFunc(variables(slices.Concat(steps, login)), func(name string) bool { return slices.Contains(always, name) })
}

// Unchecked warns of a playbook that was written by hand, and tests nothing after its last click or key.
func (p Playbook) Unchecked() (warnings []string) {
	steps, _, _ := p.parse() // Check reports what is wrong with them
	for i, step := range slices.Backward(steps) {
		if step.Checks != nil || step.is(tests|decides|branches) {
			break
		}
		if step.Action == "click" || step.Action == "press_key" {
			return []string{fmt.Sprintf("step %d (%s) has no check. If it saves something, add a wait_for step for its result", i, step.Action)}
		}
	}
	return nil
}

// parse decodes the steps and the login steps.
func (p Playbook) parse() (steps, login []Step, err error) {
	decoder := parser{isFirstVersion: p.Version <= firstVersion}
	if steps, err = decoder.steps(p.Steps, nil); err != nil {
		return nil, nil, err
	}
	if decoder.isFirstVersion {
		markFirstLogin(steps)
	}
	if login, err = new(parser).steps(p.LoginSteps, nil); err != nil {
		return nil, nil, fmt.Errorf("login_steps: %w", err)
	}
	for i := range login {
		login[i].IfLoggedOut = login[i].Action != "navigate"
	}
	return steps, login, nil
}

// Checks describes what a replay checks, a line for each step that has any.
func (p Playbook) Checks() (lines []string) {
	scan := parser{inspect: func(at Position, step Step, _ json.RawMessage) error {
		var parts []string
		for _, cell := range step.Record {
			parts = append(parts, fmt.Sprintf("acts where %s is %q", cmp.Or(cell.Column, "a cell"), cell.Text))
		}
		if step.Checks != nil && *step.Checks != (Checks{}) {
			parts = append(parts, step.Checks.String())
		}
		if len(parts) > 0 {
			lines = append(lines, fmt.Sprintf("step %s %s", at, strings.Join(parts, ", ")))
		}
		return nil
	}}
	_, _ = scan.steps(p.Steps, nil) // Check reports what is wrong with them
	return lines
}

// Check refuses a playbook that could not run, or that holds a ref or a secret,
// and names a step by its position. It warns of fields that a run would ignore.
func (p Playbook) Check(holdsSecret func(string) bool) (warnings []string, err error) {
	if _, err := p.ProfileName(); err != nil {
		return nil, err
	}
	if holdsSecret(p.StartURL) || holdsSecret(p.Description) {
		return nil, errors.New("start_url or description holds a secret; leave it out")
	}
	checker := parser{inspect: func(at Position, step Step, raw json.RawMessage) error {
		if _, known := actionNamed(step.Action); !known {
			return fmt.Errorf("unknown action; use one of %s", strings.Join(actionNames(), ", "))
		}
		_, unknown := splitFields(step.Action, raw)
		ignored := slices.Sorted(maps.Keys(unknown))
		if err := step.check(hasPlaceholder); err != nil {
			return err
		}
		if step.holds(holdsSecret) || holdsSecret(fmt.Sprintf("%s", unknown)) {
			return errors.New("it holds a secret; use a fill_login step or a {{variable}}")
		}
		if len(ignored) > 0 {
			warnings = append(warnings, fmt.Sprintf("step %s has fields that %s ignores: %.100s", at, step.Action, strings.Join(ignored, ", ")))
		}
		if expect := string(step.Expect); !slices.Contains([]string{"", truthy, falsy}, expect) && !hasPlaceholder(expect) {
			warnings = append(warnings, fmt.Sprintf(`step %s expects a falsy value, as for any expect but "truthy"`, at))
		}
		return nil
	}}
	if _, err := checker.steps(slices.Concat(p.Steps, p.LoginSteps), nil); err != nil {
		return nil, err
	}
	if _, err := checker.steps(p.AlreadyDone, nil); err != nil {
		return nil, fmt.Errorf("already_done: %w", err)
	}
	return warnings, p.CheckLookup()
}

func hasPlaceholder(text string) bool { return placeholder.MatchString(text) }

// holds reports whether any of a step's own values meets a test.
func (s Step) holds(test func(string) bool) bool {
	for text := range s.texts() {
		if text != &s.Action && test(placeholder.ReplaceAllString(*text, " ")) {
			return true
		}
	}
	return test(string(s.In)) || s.Until != nil && s.Until.holds(test)
}
