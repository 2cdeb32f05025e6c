package playbook

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// Step is one action of a playbook. Which fields count depends on the action.
type Step struct {
	Action string `json:"action"`
	Locator
	// To is where drag drops.
	To *Locator `json:"to,omitempty"`

	URL       string   `json:"url,omitempty"`
	X         number   `json:"x,omitempty"`
	Y         number   `json:"y,omitempty"`
	Text      *string  `json:"text,omitempty"`
	Value     *string  `json:"value,omitempty"`
	Values    []string `json:"values,omitempty"`
	Key       string   `json:"key,omitempty"`
	Direction string   `json:"direction,omitempty"`
	Path      string   `json:"path,omitempty"`
	Tab       number   `json:"tab,omitempty"`
	Accept    *bool    `json:"accept,omitempty"`
	Gone      bool     `json:"gone,omitempty"`
	Query     string   `json:"query,omitempty"`
	FullPage  bool     `json:"full_page,omitempty"`
	Script    string   `json:"script,omitempty"`
	// Expect is "truthy" or absent for a truthy value; anything else means falsy.
	Expect expectation `json:"expect,omitempty"`
	Error  string      `json:"error,omitempty"`

	Modifiers []string `json:"modifiers,omitempty"`
	Edge      string   `json:"edge,omitempty"`
	ToX       number   `json:"to_x,omitempty"`
	ToY       number   `json:"to_y,omitempty"`
	// UntilShown is what a scroll goes on until.
	UntilShown string   `json:"until_shown,omitempty"`
	Paths      []string `json:"paths,omitempty"`

	Login
	// TOTP names a vault item whose current one-time code stands in for Text.
	TOTP string `json:"totp,omitempty"`

	// Checked makes a click set a checkbox, radio or switch to a state.
	Checked *bool `json:"checked,omitempty"`
	// Resend lets a reload send a form again.
	Resend bool `json:"resend,omitempty"`
	// Checks is what the step must bring about. Empty checks take any answer.
	Checks *Checks `json:"checks,omitempty"`
	// Unchecked lets the step leave filled fields holding something else.
	Unchecked bool `json:"unchecked,omitempty"`
	// IfLoggedOut marks a step of a login. Such steps in a row are skipped together.
	IfLoggedOut bool `json:"if_logged_out,omitempty"`
	// recorded is set while a recording becomes a playbook.
	recorded recorded

	Logic
	Extraction

	Variants      []Variant `json:"variants,omitempty"`
	FallbackError string    `json:"fallback_error,omitempty"`
	// Steps is the branch of if, of a loop, or of when_variant, which keeps its variant in Name.
	Steps []Step `json:"-"`

	Seconds     number `json:"seconds,omitempty"`
	WaitAfter   number `json:"wait_after,omitempty"`
	Description string `json:"description,omitempty"`
}

// Locator names an element by selector, by role and name, or by both.
type Locator struct {
	Target string `json:"target,omitempty"`
	// Selector is another name for Target, which press_key and attach_file use as tools.
	Selector string `json:"selector,omitempty"`
	Role     string `json:"role,omitempty"`
	Name     string `json:"name,omitempty"`
	// NameLike is a pattern in place of Name, for a name that holds a record's values.
	NameLike string `json:"name_like,omitempty"`
	// Record is what the row, card or form around the element must show.
	Record []Cell `json:"record,omitempty"`
	// Within is the label of the row or group that tells the element from its twins.
	Within string `json:"within,omitempty"`
	// WithinWords is a part of that label, for when the rest may differ.
	WithinWords string `json:"within_words,omitempty"`
	// Under is the heading above it, for twins whose groups read alike.
	Under string `json:"under,omitempty"`
	// Frame is the address, without its query, of the iframe that holds the element.
	Frame string `json:"frame,omitempty"`

	// wholeValues are tests for the values of the variables that WithinWords had.
	wholeValues []page.CellTest
}

// Cell is a value of a record. Text is a pattern for the whole of it, and Column a
// table's header, a field's label or a place in a card. With no Column, any cell will do.
type Cell struct {
	Column string `json:"column,omitempty"`
	Text   string `json:"text"`
	// AnyCase is for a value that is searched for in one letter case, and shown in another.
	AnyCase bool `json:"any_case,omitempty"`
}

// Login is the fields of fill_login.
type Login struct {
	VaultItem        string `json:"vault_item,omitempty"`
	Account          string `json:"account,omitempty"`
	UsernameSelector string `json:"username_selector,omitempty"`
	PasswordSelector string `json:"password_selector,omitempty"`
	PasswordMode     string `json:"password_mode,omitempty"`
	SkipUsername     bool   `json:"skip_username,omitempty"`
	Submit           bool   `json:"submit,omitempty"`
	// SkipAt is a page that shows the profile to be logged in already, without its query.
	SkipAt string `json:"skip_at,omitempty"`
}

// Variant is one form that a page can take.
type Variant struct {
	Name     string `json:"name"`
	Selector string `json:"selector"`
}

func (l Locator) selector() string { return cmp.Or(l.Target, l.Selector) }

func (l Locator) isSet() bool { return l.selector() != "" || l.Role != "" }

// texts yields each field that may hold placeholders.
func (s *Step) texts() iter.Seq2[*string, syntax] {
	plain := []*string{
		&s.Action, &s.URL, s.Text, s.Value, &s.Key, &s.Direction, &s.Path, &s.Query, &s.Error,
		&s.VaultItem, &s.Account, &s.PasswordMode, &s.SkipAt, &s.TOTP, &s.FallbackError, &s.Description,
		(*string)(&s.X), (*string)(&s.Y), (*string)(&s.Tab), (*string)(&s.Seconds), (*string)(&s.WaitAfter), (*string)(&s.Expect),
	}
	plain = append(plain, s.Equals, (*string)(&s.Times), (*string)(&s.MaxRows))
	selectors := []*string{&s.UsernameSelector, &s.PasswordSelector, &s.Next}
	var patterns, messages []*string
	if s.Checks != nil {
		messages = []*string{&s.Checks.Request, &s.Checks.LeadsTo, &s.Checks.Message, &s.Checks.Despite}
	}
	for _, l := range s.locators() {
		patterns = append(patterns, &l.NameLike)
		for i := range l.Record {
			patterns = append(patterns, &l.Record[i].Text)
		}
		plain, selectors = append(plain, &l.Role, &l.Name, &l.Within, &l.WithinWords, &l.Under, &l.Frame), append(selectors, &l.Target, &l.Selector)
	}
	for i := range s.Values {
		plain = append(plain, &s.Values[i])
	}
	plain = append(plain, &s.UntilShown, (*string)(&s.ToX), (*string)(&s.ToY))
	for i := range s.Paths {
		plain = append(plain, &s.Paths[i])
	}
	for i := range s.Variants {
		plain, selectors = append(plain, &s.Variants[i].Name), append(selectors, &s.Variants[i].Selector)
	}
	return func(yield func(*string, syntax) bool) {
		for language, fields := range [][]*string{plainText: plain, selectorText: selectors, scriptText: {&s.Script}, patternText: patterns, messageText: messages} {
			for _, field := range fields {
				if field != nil && !yield(field, syntax(language)) {
					return
				}
			}
		}
	}
}

func (s *Step) locators() []*Locator {
	if s.To == nil {
		return []*Locator{&s.Locator}
	}
	return []*Locator{&s.Locator, s.To}
}

// clone copies all that texts can reach.
func (s Step) clone() Step {
	s.To, s.Text, s.Value = copyOf(s.To), copyOf(s.Text), copyOf(s.Value)
	s.Equals, s.Checks = copyOf(s.Equals), copyOf(s.Checks)
	for _, l := range s.locators() {
		l.Record = slices.Clone(l.Record)
	}
	s.Values, s.Variants = slices.Clone(s.Values), slices.Clone(s.Variants)
	s.Paths = slices.Clone(s.Paths)
	return s
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func (s Step) text() string { return *cmp.Or(s.Text, s.Value, new("")) }

const truthy, falsy = "truthy", "falsy"

// expectation is empty only when it is absent: "", null and true are kept as written.
type expectation string

func (e *expectation) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(e)) != nil || *e == "" {
		*e = expectation(data)
	}
	return nil
}

// number is a JSON number, or a string such as "{{x}}" that will give one.
type number string

func numberOf[T int | float64](n T) number {
	return number(strconv.FormatFloat(float64(n), 'f', -1, 64))
}

func (n *number) UnmarshalJSON(data []byte) error {
	// Whatever is not a string is kept as written, for parse to judge.
	if json.Unmarshal(data, (*string)(n)) != nil {
		*n = number(data)
	}
	return nil
}

func (n number) MarshalJSON() ([]byte, error) {
	if value, err := n.parse(); err == nil {
		return json.Marshal(value)
	}
	return json.Marshal(string(n))
}

func (n number) parse() (float64, error) {
	const largest = 1e6
	value, err := strconv.ParseFloat(strings.TrimSpace(string(n)), 64)
	if err != nil || math.IsNaN(value) || value < 0 || value > largest {
		return 0, errors.New("must be a number from 0 to 1000000")
	}
	return value, nil
}

// or returns a checked number, or fallback if it is absent.
func (n number) or(fallback float64) float64 {
	if value, err := n.parse(); err == nil {
		return value
	}
	return fallback
}

func (n number) seconds(fallback time.Duration) time.Duration {
	return time.Duration(n.or(fallback.Seconds()) * float64(time.Second))
}
