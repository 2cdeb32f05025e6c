// Package debugwindow watches the Control Room's own pages in a browser that a
// person drives. It sends no input to them, and shows nothing of other sites.
package debugwindow

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/shared/chrome"
)

// ErrClosed means that no window is open.
var ErrClosed = errors.New("no debug window is open")

// Window is at most one browser window, with a throwaway profile.
type Window struct {
	// ChromePath is the value of CHROME_PATH.
	ChromePath string
	// Visible is false where there is no display.
	Visible bool

	mu   sync.Mutex
	open *session
}

// Open shows a page of the Control Room at room, in the window that is open or
// a new one. address is a full URL or one relative to room.
func (w *Window) Open(ctx context.Context, room, address string) (Page, error) {
	home, err := url.Parse(room)
	if err != nil {
		return Page{}, fmt.Errorf("read the Control Room's URL: %w", err)
	}
	target, err := home.Parse(address)
	if err != nil || origin(target.String()) != origin(room) || target.User != nil {
		return Page{}, fmt.Errorf("the debug window shows only the Control Room's pages: give a path under %s", origin(room))
	}
	s, err := w.ensure(ctx, origin(room))
	if err != nil {
		return Page{}, err
	}
	if err := s.load(ctx, target.String()); err != nil {
		return Page{}, err
	}
	return s.describe(ctx)
}

func (w *Window) ensure(ctx context.Context, home string) (*session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open != nil && w.open.alive() {
		return w.open, nil
	}
	if err := w.closeLocked(); err != nil {
		return nil, err
	}
	process, err := chrome.Start(chrome.Options{Path: w.ChromePath, Visible: w.Visible, Args: []string{"about:blank"}})
	if err != nil {
		return nil, err
	}
	s, err := attach(ctx, process, home)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the window: %w", err), process.Close())
	}
	w.open = s
	return s, nil
}

func (w *Window) current() (*session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil || !w.open.alive() {
		return nil, ErrClosed
	}
	return w.open, nil
}

// IsOpen reports whether there is a window to inspect.
func (w *Window) IsOpen() bool {
	_, err := w.current()
	return err == nil
}

// Close ends the browser, if there is one, and deletes its profile.
func (w *Window) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.closeLocked()
}

func (w *Window) closeLocked() error {
	if w.open == nil {
		return nil
	}
	process := w.open.process
	w.open = nil
	process.Kill() // nothing in the profile is worth saving
	return process.Close()
}

// origin is a URL's scheme, host and port, spelled one way.
func origin(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usual)
}
