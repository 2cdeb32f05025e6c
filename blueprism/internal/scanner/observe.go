package scanner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
)

const (
	// MaxElements bounds one observation.
	MaxElements = 100
	// describeLimit is the time for building XPaths, after which an observation
	// is cut short. Checking them costs about as much again.
	describeLimit = 4 * time.Second
)

// Observation is a run of a page's elements: fields, then live regions and
// tables, then buttons, then links.
type Observation struct {
	URL, Title string
	// Total counts the page's elements, of which Elements starts at the offset asked for.
	Total    int
	Elements []Element
	// Truncated says that the page has more frames or nodes than are scanned.
	Truncated bool
	// Notes says what was not scanned, or may stand in a robot's way.
	Notes []string
}

// Element is something that a robot can fill, press or read.
type Element struct {
	Label string `json:"label,omitempty"`
	// Type is Blue Prism's element type.
	Type string `json:"type"`
	// Tag is the HTML tag, then its type or role.
	Tag string `json:"tag"`
	// XPath matches this element alone, in both loads. Note says why there is none.
	XPath       string `json:"xpath,omitempty"`
	Alternative string `json:"alternative,omitempty"`
	// FrameID is set on pages with frames.
	FrameID string `json:"frameId,omitempty"`
	Note    string `json:"note,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// listing is what the script's list method says of one frame.
type listing struct {
	Title       string   `json:"title"`
	URL         string   `json:"url"`
	Cut         bool     `json:"cut"`
	ShadowRoots int      `json:"shadowRoots"`
	Ranks       []int    `json:"ranks"`
	Order       []string `json:"order"`
}

// identity is what a person would know an element by.
type identity struct {
	Type    string   `json:"type"`
	Tag     string   `json:"tag"`
	Label   string   `json:"label"`
	Section string   `json:"section"`
	Visible bool     `json:"visible"`
	Notes   []string `json:"notes"`
}

type candidate struct {
	XPath string `json:"xpath"`
	// ByOrder marks one that may depend on where the element stands.
	ByOrder bool `json:"byOrder"`
	// Vague marks one that any new element of the kind would match too.
	Vague    bool `json:"vague"`
	LabelFor bool `json:"labelFor"`
	// Lengthy marks one that is sound but hard to read, and so no alternative.
	Lengthy bool `json:"lengthy"`
	// ambiguous marks one that matches in another frame too.
	ambiguous bool
}

type description struct {
	identity
	Candidates []candidate `json:"candidates"`
	frame      *browser.Frame
}

// A slot is one element of a frame's listing.
type slot struct {
	frame       *browser.Frame
	index, rank int
}

// survey is one load, listed.
type survey struct {
	frames []*browser.Frame
	main   listing
	slots  []slot
	// order has the fields' labels, in the page's order.
	order []string
	notes []string
	cut   bool
}

func surveyTab(ctx context.Context, tab *browser.Tab) (*survey, error) {
	frames, cut, err := tab.Frames(ctx)
	if err != nil {
		return nil, err
	}
	s := &survey{frames: frames, cut: cut}
	s.note(tab.Status() >= 400, fmt.Sprintf("the server answered HTTP %d", tab.Status()))
	s.note(cut, fmt.Sprintf("only %d frames were scanned; open a frame's own address to scan it", browser.MaxFrames))
	visible := slices.DeleteFunc(slices.Clone(frames), func(f *browser.Frame) bool { return !f.Visible })
	for i, answer := range browser.CallAll[listing](ctx, visible, script, "list") {
		frame, l, err := answer.Frame, answer.Value, answer.Err
		if i == 0 {
			if s.main = l; err != nil {
				return nil, err
			}
		}
		s.note(err != nil, "a frame was loading and was not scanned; call scan_observe")
		s.note(l.Cut, "only a frame's first 50,000 nodes were listed; scan_verify looks at all")
		s.note(l.ShadowRoots > 0, "controls inside shadow DOM are not listed, as XPath cannot reach them")
		s.cut = s.cut || l.Cut
		s.order = append(s.order, l.Order...)
		for index, rank := range l.Ranks {
			s.slots = append(s.slots, slot{frame, index, rank})
		}
	}
	slices.SortStableFunc(s.slots, func(a, b slot) int { return a.rank - b.rank })
	return s, ctx.Err()
}

func (s *survey) note(applies bool, text string) {
	if applies && !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

// surveyBoth lists both loads, giving the second, which started later, a moment
// to show what the first does.
func (s *Scanner) surveyBoth(ctx context.Context) (page, reload *survey, err error) {
	const catchUp = 1500 * time.Millisecond
	for start := time.Now(); ; {
		if page, err = surveyTab(ctx, s.page); err == nil {
			reload, err = surveyTab(ctx, s.reload)
		}
		if err == nil && len(reload.slots) >= len(page.slots) || time.Since(start) > catchUp {
			return page, reload, err
		}
		if err := browser.Pause(ctx, pollInterval); err != nil {
			return nil, nil, err
		}
	}
}

func (s *Scanner) observe(ctx context.Context, offset int) (*Observation, error) {
	page, reload, err := s.surveyBoth(ctx)
	if err != nil {
		return nil, err
	}
	offset = min(offset, len(page.slots))
	described, err := describe(ctx, page.slots[offset:min(offset+MaxElements, len(page.slots))])
	if err != nil {
		return nil, err
	}
	shuffled := isShuffled(page.order, reload.order)
	page.note(shuffled, "the fields change order between loads")
	page.note(len(page.slots) == 0, "nothing to automate has appeared; call scan_observe if the page is slow")
	if err := confirm(ctx, described, page.frames, reload.frames, shuffled); err != nil {
		return nil, err
	}
	observation := &Observation{
		URL:       fmt.Sprintf("%.160s", browser.Redact(page.main.URL)),
		Title:     page.main.Title,
		Total:     len(page.slots),
		Truncated: page.cut,
		Notes:     append(page.notes, s.browser.Notices()...),
	}
	frameIDs := s.nameFrames(page.frames)
	for _, d := range described {
		element := d.element()
		if len(page.frames) > 1 {
			element.FrameID = frameIDs[d.frame.ID]
		}
		observation.Elements = append(observation.Elements, element)
	}
	return observation, nil
}

// nameFrames gives out ids that no earlier observation used, so that a stale one
// is refused and not taken for another frame.
func (s *Scanner) nameFrames(frames []*browser.Frame) map[string]string {
	names := map[string]string{}
	s.frames = map[string]string{}
	for _, frame := range frames {
		s.framesNamed++
		names[frame.ID] = fmt.Sprint("frame", s.framesNamed)
		s.frames[names[frame.ID]] = frame.ID
	}
	return names
}

// isShuffled reports whether the labels that two loads share differ in order.
func isShuffled(first, second []string) bool {
	shared := func(labels, others []string) []string {
		return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !slices.Contains(others, label) })
	}
	first, second = shared(first, second), shared(second, first)
	return len(first) == len(second) && !slices.Equal(first, second)
}

// describe builds candidates for as many of the slots as time allows, in order.
func describe(ctx context.Context, slots []slot) ([]*description, error) {
	var all []*description
	for deadline := time.Now().Add(describeLimit); len(all) < len(slots) && time.Now().Before(deadline); {
		frame := slots[len(all)].frame
		var indexes []int
		for _, s := range slots[len(all):] {
			if s.frame != frame {
				break
			}
			indexes = append(indexes, s.index)
		}
		var described []*description
		if err := frame.Call(ctx, script, "describe", &described, indexes, time.Until(deadline).Milliseconds()); err != nil {
			return nil, fmt.Errorf("the page changed while it was scanned; call scan_observe: %w", err)
		}
		for _, d := range described {
			d.frame = frame
		}
		all = append(all, described...)
	}
	return all, nil
}

// confirm keeps the candidates that find the same element in the second load,
// best first.
func confirm(ctx context.Context, described []*description, frames, reloadFrames []*browser.Frame, shuffled bool) error {
	var xpaths []string
	for _, d := range described {
		// In a shuffled form, such a candidate agrees in two loads only by luck.
		d.Candidates = slices.DeleteFunc(d.Candidates, func(c candidate) bool { return c.ByOrder && shuffled })
		for _, c := range d.Candidates {
			xpaths = append(xpaths, c.XPath)
		}
	}
	again, err := matchAll(ctx, reloadFrames, xpaths)
	if err != nil {
		return err
	}
	same := sameness(ctx, frames, reloadFrames)
	for _, d := range described {
		var kept []candidate
		for _, c := range d.Candidates {
			found := again[c.XPath]
			if slices.ContainsFunc(found, func(m match) bool { return m.Count == 1 && same(d.identity, m.identity) }) {
				c.ambiguous = len(found) > 1
				kept = append(kept, c)
			}
		}
		slices.SortStableFunc(kept, func(a, b candidate) int { return a.risk() - b.risk() })
		// Any id of a shuffled field may have been dealt to it twice, so one is
		// offered only when nothing is better.
		if shuffled && len(kept) > 1 {
			kept = append(kept[:1], slices.DeleteFunc(kept[1:], func(c candidate) bool { return strings.Contains(c.XPath, "[@id=") })...)
		}
		d.Candidates = kept
	}
	return ctx.Err()
}

func (c candidate) risk() int {
	switch {
	case c.LabelFor:
		return 3
	case c.ambiguous:
		return 2
	case c.ByOrder || c.Vague:
		return 1
	}
	return 0
}

func (d *description) element() Element {
	e := Element{Label: d.Label, Type: d.Type, Tag: d.Tag}
	notes := d.Notes
	switch {
	case len(d.Candidates) == 0:
		notes = append(notes, "no XPath without a position finds it alone in both loads")
		if d.Section != "" {
			notes = append(notes, "under "+d.Section)
		}
	case !d.Visible:
		notes = append(notes, "hidden now; once shown it is "+d.Candidates[0].XPath)
	default:
		best := d.Candidates[0]
		e.XPath = best.XPath
		if len(d.Candidates) > 1 && d.Candidates[1].risk() == 0 && !d.Candidates[1].Lengthy {
			e.Alternative = d.Candidates[1].XPath
		}
		e.Warning = cmp.Or(when(best.LabelFor, labelForWarning), when(best.ambiguous, otherFrameWarning))
	}
	e.Note = strings.Join(notes, "; ")
	return e
}

func when(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}
