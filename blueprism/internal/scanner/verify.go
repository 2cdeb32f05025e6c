package scanner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
)

// MaxXPath bounds an XPath, in characters.
const MaxXPath = 2048

const (
	labelForWarning   = "joining a label by @for works in Chrome but has failed natively in Blue Prism, so bp_prepare refuses it"
	otherFrameWarning = "matches in another frame too, which Blue Prism may take as a second match"
)

// Verdict says whether an XPath is fit for a robot.
type Verdict struct {
	// Accepted needs exactly one match, visible, and the same one in the second load.
	Accepted bool `json:"accepted"`
	// Reason says why not, and what to do.
	Reason   string   `json:"reason,omitempty"`
	Matches  int      `json:"matches"`
	Visible  bool     `json:"visible"`
	Label    string   `json:"label,omitempty"`
	Type     string   `json:"type,omitempty"`
	Tag      string   `json:"tag,omitempty"`
	Note     string   `json:"note,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// match is what one XPath finds in one frame. The identity is set for a count of 1.
type match struct {
	Count int `json:"count"`
	identity
	frame *browser.Frame
}

// Verify checks an XPath in one frame of the last observation, or in all of them.
func (s *Scanner) Verify(ctx context.Context, xpath, frameID string) (*Verdict, error) {
	if length := utf8.RuneCountInString(xpath); length > MaxXPath || strings.TrimSpace(xpath) == "" {
		return nil, fmt.Errorf("the xpath must have 1 to %d characters, not %d", MaxXPath, length)
	}
	if strings.Contains(literals.ReplaceAllString(xpath, "''"), "$") {
		return nil, errors.New("only a plan fills in a $Variable; put real text, in quotes, in its place")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.browser == nil {
		return nil, ErrNotOpen
	}
	if frameID != "" && s.frames[frameID] == "" {
		return nil, fmt.Errorf("frameId %.40q is not of the last observation; call scan_observe for current ids, or leave it out", frameID)
	}
	return within(ctx, func(ctx context.Context) (*Verdict, error) { return s.verify(ctx, xpath, s.frames[frameID]) })
}

func (s *Scanner) verify(ctx context.Context, xpath, onlyFrame string) (*Verdict, error) {
	frames, found, err := matchTab(ctx, s.page, xpath)
	if err != nil {
		return nil, err
	}
	v := &Verdict{Warnings: warnings(ctx, frames[0], xpath)}
	if onlyFrame != "" {
		if len(found) > 1 {
			v.Warnings = append(v.Warnings, otherFrameWarning)
		}
		found = slices.DeleteFunc(found, func(m match) bool { return m.frame.ID != onlyFrame })
	}
	for _, m := range found {
		v.Matches += m.Count
	}
	switch {
	case v.Matches == 0:
		v.Reason = "nothing matches; take an XPath from scan_observe, or prove with bp_rehearse one that appears only after a click"
		return v, nil
	case v.Matches > 1:
		v.Reason = "several elements match, hidden ones counted; narrow it by a label or a section" + when(len(found) > 1, ", or give frameId")
		return v, nil
	}
	only := found[0]
	v.Label, v.Type, v.Tag, v.Note = only.Label, only.Type, only.Tag, strings.Join(only.Notes, "; ")
	if v.Visible = only.Visible && only.frame.Visible; !v.Visible {
		v.Reason = "the one match is hidden, or is in a hidden frame; choose a visible element"
		return v, nil
	}
	reloadFrames, again, err := matchTab(ctx, s.reload, xpath)
	if err != nil {
		return nil, err
	}
	same := sameness(ctx, frames, reloadFrames)
	v.Accepted = slices.ContainsFunc(again, func(m match) bool { return m.Count == 1 && same(only.identity, m.identity) })
	v.Reason = when(!v.Accepted, "after a reload it no longer finds this element; use a label, not an id or a position")
	return v, ctx.Err()
}

func matchTab(ctx context.Context, tab *browser.Tab, xpath string) ([]*browser.Frame, []match, error) {
	frames, _, err := tab.Frames(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := matchAll(ctx, frames, []string{xpath})
	return frames, found[xpath], err
}

// matchAll gives, for each XPath, what it finds in each frame where it finds anything.
func matchAll(ctx context.Context, frames []*browser.Frame, xpaths []string) (map[string][]match, error) {
	found := map[string][]match{}
	if len(xpaths) == 0 {
		return found, nil
	}
	xpaths = slices.Compact(slices.Sorted(slices.Values(xpaths)))
	for i, answer := range browser.CallAll[[]match](ctx, frames, script, "match", xpaths) {
		// An inner frame that does not answer, such as an advertisement's, is reloading.
		if err := answer.Err; err != nil && (i == 0 || errors.As(err, new(browser.ScriptError))) {
			return nil, err
		}
		for j, m := range answer.Value {
			if m.frame = answer.Frame; m.Count > 0 {
				found[xpaths[j]] = append(found[xpaths[j]], m)
			}
		}
	}
	return found, nil
}

// sameness returns a test of whether an element of the first load and one of the
// second are the same. Their labels may differ only when neither load has the
// other's, as with a sum to solve; otherwise the XPath has slid to a neighbour.
func sameness(ctx context.Context, frames, reloadFrames []*browser.Frame) func(first, second identity) bool {
	labels := func(frames []*browser.Frame) func() []string {
		return sync.OnceValue(func() (all []string) {
			for _, own := range browser.CallAll[[]string](ctx, frames, script, "labels") {
				all = append(all, own.Value...)
			}
			return all
		})
	}
	inFirst, inSecond := labels(frames), labels(reloadFrames)
	return func(first, second identity) bool {
		if first.Tag != second.Tag || first.Visible && !second.Visible {
			return false
		}
		return first.name() == second.name() || !slices.Contains(inSecond(), first.name()) && !slices.Contains(inFirst(), second.name())
	}
}

// name is spelled as the script's labels method spells it.
func (i identity) name() string { return i.Section + "\n" + i.Label }

var (
	literals     = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	positions    = regexp.MustCompile(`\[\s*\d+\s*\]|\b(position|last)\s*\(`)
	labelFor     = regexp.MustCompile(`/\s*(@|attribute::)for\b`)
	absolutePath = regexp.MustCompile(`^[\s(]*/[^/]`)
	idTests      = regexp.MustCompile(`@(?:id|name|for)\s*=\s*(?:'([^']*)'|"([^"]*)")`)
)

// warnings names the risks in an XPath's form.
func warnings(ctx context.Context, frame *browser.Frame, xpath string) []string {
	ids := []string{}
	for _, test := range idTests.FindAllStringSubmatch(xpath, -1) {
		ids = append(ids, test[1]+test[2])
	}
	var generated bool
	_ = frame.Call(ctx, script, "generated", &generated, ids) // advice only
	form := literals.ReplaceAllString(xpath, "''")
	return slices.DeleteFunc([]string{
		when(labelFor.MatchString(form), labelForWarning),
		when(absolutePath.MatchString(form), "an absolute path breaks when the layout changes, so bp_prepare refuses it"),
		when(positions.MatchString(form), "a position breaks when the order changes"),
		when(generated, "the id or name looks generated, and may change between sessions"),
	}, func(warning string) bool { return warning == "" })
}
