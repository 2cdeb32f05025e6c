package desktop

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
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
	// GraceLimit is how long a step waits for a page that is between documents,
	// and an attach for a title.
	GraceLimit   = 5 * time.Second
	pollInterval = 50 * time.Millisecond
)

//go:embed steps.js
var script string

var (
	errNotConnected     = errors.New("not connected; launch or attach first")
	errAlreadyConnected = errors.New("already connected to an application")
)

// Browsers is a desktop that holds the browsers which a session has launched.
type Browsers struct {
	options browser.Options
	warn    func(string)
	open    []*browser.Browser
	// attached has the browser that each application model is connected to.
	attached map[*model.Application]*browser.Browser
	// lastSeen is the latest screenshot.
	lastSeen []byte
	// secretShown is set once a password was written where it can be read.
	secretShown bool
}

// NewBrowsers returns an empty desktop. Warn is told where Blue Prism may behave otherwise.
func NewBrowsers(options browser.Options, warn func(string)) *Browsers {
	return &Browsers{options: options, warn: warn, attached: map[*model.Application]*browser.Browser{}}
}

// Running reports whether a browser is open.
func (d *Browsers) Running() bool { return len(d.open) > 0 }

// launch opens the address on a command line. Its switches are the robot's own,
// and are never passed on.
func (d *Browsers) launch(ctx context.Context, app *model.Application, commandLine string) error {
	if d.attached[app] != nil {
		return errAlreadyConnected
	}
	address := launchAddress(commandLine)
	if err := d.checkAddress(address); err != nil {
		return err
	}
	b, err := browser.Start(ctx, d.options)
	if err != nil {
		return UnavailableError{err}
	}
	d.open = append(d.open, b)
	d.attached[app] = b
	tab, err := b.NewTab(ctx)
	if err != nil || address == "" {
		return err
	}
	return navigate(ctx, tab, address)
}

// checkAddress refuses an address that the browser would block, so that the
// process does not take the block for an outage.
func (d *Browsers) checkAddress(address string) error {
	parsed, err := browser.ParseURL(address)
	if err == nil && d.options.LoopbackOnly && !browser.IsLoopback(parsed) {
		return Unsupported("opening %s, which is not on loopback, without BP_ALLOW_WRITES", browser.Redact(address))
	}
	return nil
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
	_, err := Poll(ctx, GraceLimit, func() (bool, error) {
		state, err := readState(ctx, tab)
		return err == nil && state.Parsed, nil
	})
	return err
}

// Poll tries until done, a failure or the end of the time, and at least once after that end.
func Poll(ctx context.Context, limit time.Duration, try func() (done bool, err error)) (bool, error) {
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
func (d *Browsers) attach(ctx context.Context, app *model.Application, title string) error {
	if d.attached[app] != nil {
		return errAlreadyConnected
	}
	if len(d.open) == 0 {
		return errors.New("no browser to attach to; a rehearsal sees only those that it launched")
	}
	pattern := Wildcard(cmp.Or(title, "*"))
	var titles []string
	var early bool
	found, err := Poll(ctx, GraceLimit, func() (bool, error) {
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

// Wildcard compiles a pattern in which * is any text and ? any character.
func Wildcard(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, ""))
	return regexp.MustCompile(`(?s)^` + strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(quoted) + `$`)
}

// close ends a browser. A profile that will not go is no fault of the process.
func (d *Browsers) close(b *browser.Browser) {
	for _, notice := range b.Notices() {
		d.warn(notice)
	}
	d.open = slices.DeleteFunc(d.open, func(other *browser.Browser) bool { return other == b })
	maps.DeleteFunc(d.attached, func(_ *model.Application, other *browser.Browser) bool { return other == b })
	if err := closeWithRetries(b); err != nil {
		d.warn("the browser's temporary profile remains: " + err.Error())
	}
}

// closeWithRetries waits out a helper process or a virus scanner that still
// holds a file of the profile.
func closeWithRetries(b io.Closer) error {
	const patience = 2 * time.Second
	var last error
	_, _ = Poll(context.Background(), patience, func() (bool, error) { // The outcome is in last.
		last = b.Close()
		return last == nil, nil
	})
	return last
}

// Close ends every browser, and returns the last screenshot that was taken.
func (d *Browsers) Close() []byte {
	for len(d.open) > 0 {
		d.close(d.open[0])
	}
	return d.lastSeen
}

// Release hands over the browser that was launched last, or nil, and the caller must close it.
func (d *Browsers) Release() *browser.Browser {
	if len(d.open) == 0 {
		return nil
	}
	last := d.open[len(d.open)-1]
	d.open = d.open[:len(d.open)-1]
	return last
}

// Capture takes a screenshot of the newest browser, if it can.
func (d *Browsers) Capture(ctx context.Context) []byte {
	if len(d.open) == 0 || d.secretShown {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*GraceLimit)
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
