// Package scanner finds the elements of a web page and XPaths that will find
// them again. It loads the page twice, in two tabs, and trusts only what both
// loads agree on. It never clicks or types, and reports no values, link targets,
// cookies or URL queries.
package scanner

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
)

const (
	// timeLimit bounds one operation, once the browser is up.
	timeLimit = 30 * time.Second
	// settleLimit is how long a page may keep changing before it is scanned as it is.
	settleLimit = 10 * time.Second
	// A page has settled after this long without a change, or after emptyQuiet
	// when it has no fields or buttons, as an application's shell has at first.
	quiet, emptyQuiet = 600 * time.Millisecond, 3 * time.Second
	// requestPatience is how long one request can keep a page from settling.
	requestPatience = 4 * time.Second
	pollInterval    = 100 * time.Millisecond
)

//go:embed scanner.js
var script string

// ErrNotOpen is the error of an operation that needs an open page.
var ErrNotOpen = errors.New("no page is open; call scan_open first")

// Scanner holds at most one open page. It is safe for concurrent use.
type Scanner struct {
	mu      sync.Mutex
	browser *browser.Browser
	// page is the load that is reported, and reload the one that checks it.
	page, reload *browser.Tab
	// frames maps the frame ids of the last observation to the browser's.
	frames      map[string]string
	framesNamed int
}

// Open replaces any open page with a new one, in a new profile, and observes it.
func (s *Scanner) Open(ctx context.Context, chromePath, address string) (*Observation, error) {
	if _, err := browser.ParseURL(address); err != nil {
		return nil, err
	}
	b, err := browser.Start(ctx, browser.Options{Path: chromePath})
	if err != nil {
		return nil, err
	}
	return s.OpenIn(ctx, b, address)
}

// OpenIn is [Scanner.Open] in a running browser, with its cookies and session
// storage. The scanner takes the browser over, even if it fails.
func (s *Scanner) OpenIn(ctx context.Context, b *browser.Browser, address string) (*Observation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.close(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	s.browser = b
	observation, err := within(ctx, func(ctx context.Context) (*Observation, error) {
		if err := s.load(ctx, address); err != nil {
			return nil, err
		}
		return s.observe(ctx, 0)
	})
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return observation, nil
}

// Observe lists the open page as it is now, from the element at offset.
func (s *Scanner) Observe(ctx context.Context, offset int) (*Observation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.browser == nil {
		return nil, ErrNotOpen
	}
	return within(ctx, func(ctx context.Context) (*Observation, error) { return s.observe(ctx, offset) })
}

// Close ends the browser, if one is open, and deletes its profile.
func (s *Scanner) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.close()
}

func (s *Scanner) close() error {
	if s.browser == nil {
		return nil
	}
	defer func() { s.browser, s.frames = nil, nil }()
	return s.browser.Close()
}

// within runs an operation under the time limit.
func within[T any](ctx context.Context, operation func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	result, err := operation(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("the page did not answer within %v; check that it loads in a browser, then call scan_open", timeLimit)
	}
	return result, err
}

func (s *Scanner) load(ctx context.Context, address string) error {
	earlier, err := s.earlierTab(ctx)
	if err != nil {
		return err
	}
	if s.page, err = s.openTab(ctx, address, earlier); err != nil {
		return err
	}
	if s.reload, err = s.openTab(ctx, address, earlier); err != nil {
		return fmt.Errorf("the page loaded once but not twice: %w", err)
	}
	return s.settle(ctx)
}

// earlierTab returns the tab in which a sign-in ended, once its answer has come, or else nil.
func (s *Scanner) earlierTab(ctx context.Context) (*browser.Tab, error) {
	tabs, err := s.browser.Tabs(ctx)
	if err != nil || len(tabs) == 0 {
		return nil, err
	}
	tab := tabs[len(tabs)-1]
	for start := time.Now(); time.Since(start) < settleLimit; {
		if err := browser.Pause(ctx, pollInterval); err != nil || !tab.Loading(requestPatience) {
			return tab, err
		}
	}
	return tab, nil
}

func (s *Scanner) openTab(ctx context.Context, address string, earlier *browser.Tab) (*browser.Tab, error) {
	tab, err := s.browser.NewTab(ctx)
	if err == nil && earlier != nil {
		err = tab.InheritSession(ctx, earlier)
	}
	if err != nil {
		return nil, err
	}
	return tab, tab.Navigate(ctx, address)
}

type activity struct {
	Loaded   bool `json:"loaded"`
	Controls int  `json:"controls"`
	Others   int  `json:"others"`
}

// settle waits until neither load is fetching or building anything.
func (s *Scanner) settle(ctx context.Context) error {
	var last activity
	changed := time.Now()
	for start := changed; time.Since(start) < settleLimit; {
		now := activity{Loaded: true}
		for _, tab := range []*browser.Tab{s.page, s.reload} {
			// A frame that fails to answer is navigating, so has not loaded.
			frames, _, err := tab.Frames(ctx)
			now.Loaded = now.Loaded && err == nil && !tab.Loading(requestPatience)
			for _, own := range browser.CallAll[activity](ctx, frames, script, "activity") {
				now = activity{now.Loaded && own.Value.Loaded, now.Controls + own.Value.Controls, now.Others + own.Value.Others}
			}
		}
		if now != last || !now.Loaded {
			last, changed = now, time.Now()
		}
		if still := time.Since(changed); still >= emptyQuiet || still >= quiet && now.Controls > 0 {
			break
		}
		if err := browser.Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
	return nil
}
