package playbook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

const (
	maxRepeats   = 1000
	maxLoopItems = 10_000

	conditionFields = elementFields + "text url script value equals gone "
	aCondition      = "one condition: script, value (with or without equals), or any of target, text and url"
)

// Logic is the fields of the steps that keep results, choose and loop.
type Logic struct {
	// Store names the variable that gets the step's result.
	Store string `json:"store,omitempty"`
	// Equals is what a condition compares Value with.
	Equals *string `json:"equals,omitempty"`
	// In is what for_each goes through, and As the variable for each item.
	In list   `json:"in,omitempty"`
	As string `json:"as,omitempty"`
	// Times bounds a repeat, and Until is the condition that ends it early.
	Times number `json:"times,omitempty"`
	Until *Step  `json:"until,omitempty"`

	// ElseSteps counts the last of Steps, which are the else branch of an if.
	// Sharing one list gives every step a position of its own.
	ElseSteps int `json:"-"`
}

// list is a variable's name, a placeholder, or a JSON array as it is written.
type list string

func (l *list) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(l)) != nil {
		*l = list(data)
	}
	return nil
}

// variable is the name of the variable that holds the list, or "" for an array.
func (l list) variable() string {
	name := strings.Trim(string(l), "{} ")
	if !variableName.MatchString(name) {
		return ""
	}
	return name
}

func (s Step) itemName() string { return cmp.Or(s.As, "item") }

func (s Step) hasCondition() bool {
	kinds := 0
	for _, given := range []bool{s.hasScript(), s.Value != nil, s.isSet() || s.Text != nil && *s.Text != "" || s.URL != ""} {
		if given {
			kinds++
		}
	}
	return kinds == 1 && (s.Equals == nil || s.Value != nil)
}

func (s Step) isBoundedRepeat() bool {
	return s.Times != "" && s.Times.or(0) <= maxRepeats && (s.Until == nil || s.Until.hasCondition())
}

func (l Logic) checkNames() error {
	for _, name := range []string{l.Store, l.As} {
		if name != "" && !variableName.MatchString(name) {
			return fmt.Errorf("%.60q cannot name a variable; use letters, digits and _, with no braces", name)
		}
	}
	return nil
}

// holds tests a step's condition, and waits for it if the step gives seconds.
func (r *replay) holds(ctx context.Context, s Step) (bool, error) {
	// A condition that waits for something to appear needs no pause before it.
	if s.Value == nil && (s.Seconds == "" || s.Gone) {
		if err := r.servePause(ctx); err != nil {
			return false, err
		}
	}
	deadline := time.Now().Add(s.Seconds.seconds(0))
	for {
		met, err := r.holdsNow(ctx, s)
		if met && s.Value == nil {
			r.readyAt = time.Time{}
		}
		if met || err != nil || !time.Now().Before(deadline) {
			return met, err
		}
		if err := sleep(ctx, 50*time.Millisecond); err != nil {
			return false, err
		}
	}
}

func (r *replay) holdsNow(ctx context.Context, s Step) (bool, error) {
	switch {
	case s.hasScript():
		value, err := r.page.RunScript(ctx, s.Script)
		return err == nil && value.Truthy != s.Gone, err
	case s.Equals != nil:
		return strings.EqualFold(strings.TrimSpace(*s.Value), strings.TrimSpace(*s.Equals)) != s.Gone, nil
	case s.Value != nil:
		isNo := slices.Contains([]string{"", "false", "no", "0", "null", "[]", "{}"}, strings.ToLower(strings.TrimSpace(*s.Value)))
		return isNo == s.Gone, nil
	}
	condition := page.Condition{Text: s.text(), Target: s.selector(), URL: s.URL, Gone: s.Gone}
	if s.Role != "" {
		found, err := r.look(ctx, s.Locator)
		if isThere := found.bySelector != nil || len(found.byName) > 0; err != nil || isThere == s.Gone {
			return false, err
		}
		condition.Target = ""
	}
	return r.page.Holds(ctx, condition)
}

// choose is the action if. A run that resumes inside it takes that branch again.
func (r *replay) choose(ctx context.Context, s Step) (Result, error) {
	at := r.at
	elseAt := len(s.Steps) - s.ElseSteps
	first, isThen := 0, false
	if len(r.resume) > 0 {
		first, r.resume = r.resume[0], r.resume[1:]
		isThen = first < elseAt
	} else {
		var err error
		if isThen, err = r.holds(ctx, s); err != nil {
			return Result{}, err
		}
	}
	end := elseAt
	if !isThen {
		first, end = max(first, elseAt), len(s.Steps)
	}
	for i := first; i < end; i++ {
		if err := r.step(ctx, s.Steps[i], at.child(i)); err != nil {
			return Result{}, err
		}
	}
	return Result{}, nil
}

var errResumeInLoop = errors.New("from_step cannot enter a loop, which would begin with its first round again; start before or after it")

func (r *replay) repeat(ctx context.Context, s Step) (Result, error) {
	if len(r.resume) > 0 {
		return Result{}, errResumeInLoop
	}
	at, times := r.at, int(s.Times.or(0))
	for round := 0; ; round++ {
		// A condition on what the steps store cannot be tested before their first round.
		if s.Until != nil && (round > 0 || r.values().lacks(s.Until.uses()) == nil) {
			until, err := r.fillIn(*s.Until)
			if err != nil {
				return Result{}, err
			}
			if met, err := r.holds(ctx, until); met || err != nil {
				return Result{}, err
			}
		}
		if round == times && s.Until != nil {
			return Result{}, fmt.Errorf("until did not hold after %d rounds", times)
		}
		if round == times {
			return Result{}, nil
		}
		if err := r.steps(ctx, s.Steps, at); err != nil {
			return Result{}, inRound(err, "round", round, times)
		}
	}
}

func (r *replay) forEach(ctx context.Context, s Step) (Result, error) {
	if len(r.resume) > 0 {
		return Result{}, errResumeInLoop
	}
	at := r.at
	items, err := r.itemsOf(s)
	if err != nil {
		return Result{}, err
	}
	for i, item := range items {
		for name, value := range item {
			r.bind(name, value)
		}
		if err := r.steps(ctx, s.Steps, at); err != nil {
			return Result{}, inRound(err, "item", i, len(items))
		}
	}
	return Result{}, nil
}

// inLoop reports whether a position is among the steps of a for_each or a repeat.
func inLoop(steps []Step, at Position) bool {
	if len(at) < 2 || at[0] >= len(steps) {
		return false
	}
	parent := steps[at[0]]
	return parent.Action == "for_each" || parent.Action == "repeat" || inLoop(parent.Steps, at[1:])
}

// inRound adds to a step's failure how far its loop had come.
func inRound(err error, noun string, index, count int) error {
	if failure, ok := errors.AsType[*stepError](err); ok {
		failure.Err = fmt.Errorf("%w (%s %d of %d; the %d before it were done)", failure.Err, noun, index+1, count, index)
	}
	return err
}
