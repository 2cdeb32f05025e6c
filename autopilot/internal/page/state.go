package page

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

// State is what a running browser holds in memory and may not have written yet.
type State struct {
	Cookies []Cookie  `json:"cookies"`
	Storage []Storage `json:"storage,omitempty"`
	// Partial means that the browser has shown origins whose storage is not here.
	Partial bool `json:"partial,omitempty"`
}

// Cookie is in the form that the protocol both gives and takes.
type Cookie struct {
	Name         string          `json:"name"`
	Value        string          `json:"value"`
	Domain       string          `json:"domain"`
	Path         string          `json:"path"`
	Expires      float64         `json:"expires,omitempty"`
	HTTPOnly     bool            `json:"httpOnly,omitempty"`
	Secure       bool            `json:"secure,omitempty"`
	SameSite     string          `json:"sameSite,omitempty"`
	Priority     string          `json:"priority,omitempty"`
	SourceScheme string          `json:"sourceScheme,omitempty"`
	SourcePort   int             `json:"sourcePort,omitempty"`
	PartitionKey json.RawMessage `json:"partitionKey,omitempty"`
}

// ForSession reports whether a browser forgets the cookie when it exits.
func (c Cookie) ForSession() bool { return c.Expires <= 0 }

// Storage is one origin's local and session storage, as pairs of key and value.
type Storage struct {
	Origin  string      `json:"origin"`
	Local   [][2]string `json:"local,omitempty"`
	Session [][2]string `json:"session,omitempty"`
	// SessionOnly means that the local storage could not be read, and is to be left alone.
	SessionOnly bool `json:"session_only,omitempty"`
}

// State reads every cookie, and the storage of each open tab that answers at once.
// Of any other origin that a tab has shown, it gives the session storage.
func (p *Page) State(ctx context.Context) (state State, err error) {
	tabs := peek(p, func() []*tab {
		if len(p.dialogs) > 0 {
			return nil
		}
		// The current tab goes first, since its session storage is the one to keep.
		return slices.DeleteFunc(append([]*tab{p.current}, p.tabs...), func(t *tab) bool {
			return t == nil || !t.hasDocument() || !strings.HasPrefix(t.url, "http")
		})
	})
	soon, cancel := context.WithTimeout(ctx, stuckLimit)
	defer cancel()
	for _, t := range slices.Compact(tabs) {
		var storage *Storage
		if top, err := p.top(soon, t); err != nil || top.call(soon, "storage", &storage) != nil || storage == nil {
			continue
		}
		if !slices.ContainsFunc(state.Storage, func(s Storage) bool { return s.Origin == storage.Origin }) {
			state.Storage = append(state.Storage, *storage)
		}
	}
	state.Partial = peek(p, func() bool { return len(p.origins) > len(state.Storage) })
	state.Storage = peek(p, func() []Storage { return p.withCopiedStorage(state.Storage) })
	if err := p.conn.Call(ctx, "", proto.StorageGetCookies{BrowserContextID: p.context}, &state); err != nil {
		return state, fmt.Errorf("read cookies: %w", err)
	}
	if p.windowClosed() {
		return state, ErrWindowClosed
	}
	for i := range state.Cookies {
		state.Cookies[i].Expires = max(0, state.Cookies[i].Expires)
	}
	return state, nil
}

// maxCopiedOrigins bounds the origins whose session storage a tab keeps a copy of,
// since restoring each costs a visit.
const maxCopiedOrigins = 20

type storageEvent struct {
	StorageID struct {
		StorageKey     string
		IsLocalStorage bool
	}
	// Key is nil when the storage was cleared, and NewValue when the key was removed.
	Key, NewValue *string
}

// storageChanged keeps a copy of session storage, which cannot be read while a dialog
// is open, a script is busy, or the tab is on another origin.
func (p *Page) storageChanged(s *session, event storageEvent) {
	// The key of a frame's partitioned storage goes on after the origin.
	origin, isTop := strings.CutSuffix(event.StorageID.StorageKey, "/")
	if event.StorageID.IsLocalStorage || !isTop || s == nil {
		return
	}
	copies := s.tab.sessionStorage
	switch {
	case event.Key == nil:
		delete(copies, origin)
	case event.NewValue == nil:
		delete(copies[origin], *event.Key)
	case copies[origin] != nil:
		copies[origin][*event.Key] = *event.NewValue
	case len(copies) < maxCopiedOrigins:
		copies[origin] = map[string]string{*event.Key: *event.NewValue}
	}
}

// withCopiedStorage needs p.mu. It adds the origins that were not read.
func (p *Page) withCopiedStorage(read []Storage) []Storage {
	for _, t := range append([]*tab{p.current}, p.tabs...) {
		if t == nil {
			continue
		}
		for _, origin := range slices.Sorted(maps.Keys(t.sessionStorage)) {
			items := t.sessionStorage[origin]
			if len(items) == 0 || slices.ContainsFunc(read, func(s Storage) bool { return s.Origin == origin }) {
				continue
			}
			copied := Storage{Origin: origin, SessionOnly: true}
			for _, key := range slices.Sorted(maps.Keys(items)) {
				copied.Session = append(copied.Session, [2]string{key, items[key]})
			}
			read = append(read, copied)
		}
	}
	return read
}

// Restore gives a new browser a state. With replace, it first loses the cookies
// that it has, and the storage of the origins in the state.
func (p *Page) Restore(ctx context.Context, state State, replace bool) error {
	if replace {
		if err := p.conn.Call(ctx, "", proto.StorageClearCookies{BrowserContextID: p.context}, nil); err != nil {
			return fmt.Errorf("clear cookies: %w", err)
		}
	}
	if err := p.setCookies(ctx, state.Cookies); err != nil {
		return fmt.Errorf("restore cookies: %w", err)
	}
	if len(state.Storage) == 0 {
		return nil
	}
	t, err := p.currentTab(ctx)
	if err != nil {
		return err
	}
	return p.doOn(ctx, t, p.options.Timeout, func(ctx context.Context, t *tab) error {
		return p.restoreStorage(ctx, t, state.Storage, replace)
	})
}

// setCookies leaves out any cookie that the browser would refuse, since one
// makes it refuse them all.
func (p *Page) setCookies(ctx context.Context, cookies []Cookie) error {
	if len(cookies) == 0 {
		return nil
	}
	err := p.conn.Call(ctx, "", devtools.Command{Method: "Storage.setCookies", Params: struct {
		Cookies []Cookie                      `json:"cookies"`
		Context proto.BrowserBrowserContextID `json:"browserContextId,omitempty"`
	}{cookies, p.context}}, nil)
	if !devtools.Refused(err) {
		return err
	}
	if half := len(cookies) / 2; half > 0 {
		if err := p.setCookies(ctx, cookies[:half]); err != nil {
			return err
		}
		return p.setCookies(ctx, cookies[half:])
	}
	return nil
}

// restoreStorage visits each origin, with every request answered here by an
// empty page, because storage can be written only from a document of its own.
func (p *Page) restoreStorage(ctx context.Context, t *tab, storage []Storage, replace bool) error {
	send := func(commands ...proto.Request) (err error) {
		for _, command := range commands {
			err = cmp.Or(err, p.conn.Call(ctx, t.session.id, command, nil))
		}
		return err
	}
	visit := func(address string) error {
		before := peek(p, func() int { return t.commits })
		if err := send(proto.PageNavigate{URL: address}); err != nil {
			return err
		}
		return p.await(ctx, func() bool { return t.commits != before && t.hasDocument() })
	}
	p.update(func() { p.restoring = true })
	defer p.update(func() { p.restoring = false })
	if err := send(proto.NetworkSetBypassServiceWorker{Bypass: true}, proto.FetchEnable{}); err != nil {
		return err
	}
	for _, s := range storage {
		if err := visit(s.Origin + "/"); err != nil {
			return err
		}
		if err := p.onTop(ctx, t, func(top *Frame) error { return top.call(ctx, "restoreStorage", nil, s, replace && !s.SessionOnly) }); err != nil {
			// That must not lock anyone out of the profile; a lost browser fails the next step.
			p.Note(Notice, fmt.Sprintf("The latest storage of %s could not be restored: %v.", s.Origin, err))
		}
	}
	if err := visit(blank); err != nil {
		return err
	}
	return send(proto.FetchDisable{}, proto.NetworkSetBypassServiceWorker{}, proto.PageResetNavigationHistory{})
}

func (p *Page) answerBlank(s *session, id proto.FetchRequestID) {
	go p.tell(s.id, proto.FetchFulfillRequest{
		RequestID: id, ResponseCode: http.StatusOK, Body: []byte(`<link rel="icon" href="data:,">`),
		ResponseHeaders: []*proto.FetchHeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	})
}
