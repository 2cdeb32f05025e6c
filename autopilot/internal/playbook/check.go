package playbook

import (
	"errors"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/autopilot/internal/login"
	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// check says what a step of a known action lacks. It passes over the values
// that are still undecided, which before a run are those with a placeholder.
func (s Step) check(undecided func(string) bool) error {
	for _, field := range []struct {
		name  string
		value number
	}{{"x", s.X}, {"y", s.Y}, {"to_x", s.ToX}, {"to_y", s.ToY}, {"tab", s.Tab}, {"seconds", s.Seconds}, {"wait_after", s.WaitAfter}, {"times", s.Times}, {"max_rows", s.MaxRows}} {
		if _, err := field.value.parse(); err != nil && field.value != "" && !undecided(string(field.value)) {
			return fmt.Errorf("%s %w", field.name, err)
		}
	}
	if err := s.checkNames(); err != nil {
		return err
	}
	for _, l := range s.locators() {
		if page.IsRef(l.selector()) {
			return fmt.Errorf("%s is a ref, which lasts only as long as its page; give a selector, or role and name", l.selector())
		}
		if len(l.Record) > 0 && !l.isSet() || l.NameLike != "" && l.Role == "" {
			return errors.New("record needs a target or a role, and name_like needs a role")
		}
		if l.Role == "" && l.Within+l.WithinWords+l.Under != "" {
			return errors.New("within or under needs role and name")
		}
	}
	if s.Edge != "" && !slices.Contains([]string{"top", "bottom", "left", "right"}, s.Edge) {
		return errors.New("edge must be top, bottom, left or right")
	}
	if s.Action == "navigate" && s.URL != "" && !undecided(s.URL) {
		if _, _, err := page.ParseURL(s.URL); err != nil {
			return err
		}
	}
	if s.PasswordMode != "" && !undecided(s.PasswordMode) && !slices.Contains([]string{login.ByValue, login.ByKeystroke}, s.PasswordMode) {
		return fmt.Errorf("password_mode must be %s or %s", login.ByValue, login.ByKeystroke)
	}
	if act, _ := actionNamed(s.Action); act.complete != nil && !act.complete(s) {
		return errors.New("it needs " + act.needs)
	}
	return nil
}
