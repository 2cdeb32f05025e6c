package playbook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/login"
	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// check says what a step of a known action lacks. It passes over the values
// that are still undecided, which before a run are those with a placeholder.
func (s Step) check(undecided func(string) bool) error {
	for _, field := range []struct {
		name  string
		value number
	}{{"x", s.X}, {"y", s.Y}, {"tab", s.Tab}, {"seconds", s.Seconds}, {"wait_after", s.WaitAfter}} {
		if _, err := field.value.parse(); err != nil && field.value != "" && !undecided(string(field.value)) {
			return fmt.Errorf("%s %w", field.name, err)
		}
	}
	for _, l := range s.locators() {
		if page.IsRef(l.selector()) {
			return fmt.Errorf("%s is a ref, which lasts only as long as its page; give a selector, or role and name", l.selector())
		}
		if l.Role == "" && l.Within+l.WithinWords+l.Under != "" {
			return errors.New("within or under needs role and name")
		}
	}
	if s.Action == "navigate" && s.URL != "" && !undecided(s.URL) {
		if _, _, err := page.ParseURL(s.URL); err != nil {
			return err
		}
	}
	if s.PasswordMode != "" && !undecided(s.PasswordMode) && !slices.Contains([]string{login.ByValue, login.ByKeystroke}, s.PasswordMode) {
		return fmt.Errorf("password_mode must be %s or %s", login.ByValue, login.ByKeystroke)
	}
	if lacking := s.lacks(); lacking != "" {
		return errors.New("it needs " + lacking)
	}
	return nil
}

func (s Step) lacks() string {
	const target = "a target, or role and name"
	needs := func(ok bool, what string) string {
		if ok {
			return ""
		}
		return what
	}
	hasText := s.Text != nil || s.Value != nil || s.TOTP != ""
	switch s.Action {
	case "click", "double_click", "right_click":
		return needs(s.isSet() || s.X != "" && s.Y != "", target+", or x and y")
	case "hover":
		return needs(s.isSet(), target)
	case "drag":
		return needs(s.isSet() && s.To != nil && s.To.isSet(), target+`, and the same in "to"`)
	case "fill":
		return needs(s.isSet() && hasText, "text, and "+target)
	case "select_option":
		return needs(s.isSet() && (s.Value != nil || s.Values != nil), "value, and "+target)
	case "attach_file":
		return needs(s.isSet() && s.Path != "", "path, and "+target)
	case "type":
		return needs(hasText, "text")
	case "wait_for":
		return needs(s.isSet() || s.text() != "" || s.URL != "", "text, url or "+target)
	case "handle_dialog":
		return needs(s.Accept != nil, "accept, true or false")
	case "run_js", "assert_js":
		return needs(strings.TrimSpace(s.Script) != "", "script")
	case "detect_variant":
		incomplete := func(v Variant) bool { return v.Name == "" || v.Selector == "" }
		return needs(len(s.Variants) > 0 && !slices.ContainsFunc(s.Variants, incomplete), "variants, each with a name and a selector")
	case "when_variant":
		return needs(s.Name != "", "name")
	}
	return ""
}
