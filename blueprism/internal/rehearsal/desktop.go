package rehearsal

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

const (
	// stepLimit bounds one step in the browser.
	stepLimit = time.Minute
	// graceLimit is how long a step waits for a page that is between documents,
	// and an attach for a title.
	graceLimit   = 5 * time.Second
	pollInterval = 50 * time.Millisecond
)

//go:embed steps.js
var script string

var (
	errNotConnected     = errors.New("not connected; launch or attach first")
	errAlreadyConnected = errors.New("already connected to an application")
)

// desktop is the browsers that a session has launched, and the application
// models that are attached to each.
type desktop struct {
	options  browser.Options
	warn     func(string)
	open     []*browser.Browser
	attached map[*model.Application]*browser.Browser
	// unavailable is why no browser would start.
	unavailable error
	// lastSeen is the latest screenshot.
	lastSeen []byte
	// secretShown is set once a password was written where it can be read.
	secretShown bool
}

// launch opens the address on a command line. Its switches are the robot's own,
// and are never passed on.
func (d *desktop) launch(ctx context.Context, app *model.Application, commandLine string) error {
	if d.attached[app] != nil {
		return errAlreadyConnected
	}
	b, err := browser.Start(ctx, d.options)
	if err != nil {
		d.unavailable = err
		return &Exception{ends: Stopped, Detail: err.Error()}
	}
	d.open, d.attached[app] = append(d.open, b), b
	tab, err := b.NewTab(ctx)
	if address := launchAddress(commandLine); err == nil && address != "" {
		err = navigate(ctx, tab, address)
	}
	return err
}

var commandLineWords = regexp.MustCompile(`(?:"[^"]*"|\S)+`)

func launchAddress(commandLine string) string {
	for _, word := range commandLineWords.FindAllString(commandLine, -1) {
		if word = strings.Trim(word, `"`); !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}

// navigate returns once the new document has been read.
func navigate(ctx context.Context, tab *browser.Tab, address string) error {
	if err := tab.Navigate(ctx, address); err != nil {
		return err
	}
	_, err := poll(ctx, graceLimit, func() (bool, error) {
		state, err := readState(ctx, tab)
		return err == nil && state.Parsed, nil
	})
	return err
}

// poll tries until done, a failure or the end of the time, and at least once after that end.
func poll(ctx context.Context, limit time.Duration, try func() (done bool, err error)) (bool, error) {
	for deadline := time.Now().Add(limit); ; {
		last := !time.Now().Before(deadline)
		if done, err := try(); done || err != nil || last {
			return done, cmp.Or(err, ctx.Err())
		}
		if err := browser.Pause(ctx, min(pollInterval, time.Until(deadline))); err != nil {
			return false, err
		}
	}
}

type pageState struct {
	Title  string `json:"title"`
	URL    string `json:"url"`
	Parsed bool   `json:"parsed"`
}

func readState(ctx context.Context, tab *browser.Tab) (state pageState, err error) {
	frames, _, err := tab.Frames(ctx)
	if err != nil {
		return state, err
	}
	return state, frames[0].Call(ctx, script, "state", &state)
}

// frontTab is the one opened last.
func frontTab(ctx context.Context, b *browser.Browser) (*browser.Tab, error) {
	tabs, err := b.Tabs(ctx)
	if err != nil || len(tabs) == 0 {
		return nil, cmp.Or(err, errors.New("the browser has no page"))
	}
	return tabs[len(tabs)-1], nil
}

// attach connects to the launched browser that has a page with the title.
func (d *desktop) attach(ctx context.Context, app *model.Application, title string) error {
	if d.attached[app] != nil {
		return errAlreadyConnected
	}
	if len(d.open) == 0 {
		return errors.New("no browser to attach to; a rehearsal sees only those that it launched")
	}
	pattern := wildcard(cmp.Or(title, "*"))
	var titles []string
	var early bool
	found, err := poll(ctx, graceLimit, func() (bool, error) {
		early = early || slices.ContainsFunc(titles, func(other string) bool { return other != "" })
		titles = nil
		for _, b := range d.open {
			tabs, _ := b.Tabs(ctx) // one that does not answer has no titles
			for _, tab := range tabs {
				state, err := readState(ctx, tab)
				titles = append(titles, state.Title)
				if err == nil && (pattern.MatchString(state.Title) || pattern.MatchString(state.Title+" - Google Chrome")) {
					d.attached[app] = b
					return true, nil
				}
			}
		}
		return false, nil
	})
	if err == nil && !found {
		err = fmt.Errorf("no window has the title %q; found %.160q", title, titles)
	}
	if found && early {
		d.warn(fmt.Sprintf("the window %q appeared only after the attach began, which Blue Prism does not wait for; end the action before it with a wait for that screen", title))
	}
	return err
}

func wildcard(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, ""))
	return regexp.MustCompile(`(?s)^` + strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(quoted) + `$`)
}

func (d *desktop) close(b *browser.Browser) error {
	for _, notice := range b.Notices() {
		d.warn(notice)
	}
	d.open = slices.DeleteFunc(d.open, func(other *browser.Browser) bool { return other == b })
	maps.DeleteFunc(d.attached, func(_ *model.Application, other *browser.Browser) bool { return other == b })
	return b.Close()
}

func (d *desktop) closeAll() {
	for len(d.open) > 0 {
		if err := d.close(d.open[0]); err != nil {
			d.warn("the browser's temporary profile remains: " + err.Error())
		}
	}
}

// capture takes a screenshot of the newest browser, if it can.
func (d *desktop) capture(ctx context.Context) []byte {
	if len(d.open) == 0 || d.secretShown {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*graceLimit)
	defer cancel()
	tab, err := frontTab(ctx, d.open[len(d.open)-1])
	if err != nil {
		return nil
	}
	shot, err := tab.Screenshot(ctx)
	if err == nil {
		d.lastSeen = shot
	}
	return shot
}
