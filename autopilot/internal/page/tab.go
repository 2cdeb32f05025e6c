package page

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

// NewestTab stands for the id of the tab that opened last.
const NewestTab = -1

var (
	// ErrWindowClosed means that the last tab has gone, upon which a browser
	// deletes its session cookies.
	ErrWindowClosed = errors.New("the browser's window was closed")

	errTabClosed = errors.New("the tab was closed; call tabs or navigate")
	errCrashed   = errors.New("the tab crashed; navigate opens a new one")
)

// tab is a top-level page. Its fields are guarded by the page's mutex.
type tab struct {
	id        int
	session   *session
	opener    *tab
	announced bool
	url       string
	// commits counts the documents and in-page addresses that it has shown, and
	// aborts the documents that it asked for and will not show. Loads counts the
	// navigations begun in any of its frames.
	commits, aborts, loads int
	// fetching is the request for its next document; parsing lasts from that
	// document's arrival until DOMContentLoaded.
	fetching string
	parsing  bool
	// untouched lasts from our opening it until a page or a script is in it, and
	// suspect is set when one of its scripts had to be stopped.
	untouched, suspect bool
	// hushed dismisses the dialogs of a document that is being left.
	hushed bool
	// chooser is its document's latest request for a file, until that is met.
	chooser *chooser
	// posted is the form's request that its document is the answer to, if any, and
	// posting the same for the document that it is fetching.
	posted, posting string
	// texts are the messages that each frame's document has shown, by frame id.
	texts map[string]map[string]bool
	// sessionStorage is a copy of its session storage, by origin.
	sessionStorage map[string]map[string]string
	// framedPDFs are the addresses of the PDFs that its document's frames have loaded.
	framedPDFs []string
	// documents are the frames that have our script, by frame id.
	documents map[string]*Frame
	// asksForHTTPLogin means that the answer to its document was a demand for HTTP authentication.
	asksForHTTPLogin bool
}

// session is a tab, or a frame of it that runs in another process.
type session struct {
	id, frameID string
	tab         *tab
	ready       bool
	life        context.Context
	end         context.CancelCauseFunc
	probe       *probe
	// generation counts its own frame's documents.
	generation int
	// entering is held while one of its frames is given our script.
	entering chan struct{}
}

// TabInfo describes an open tab.
type TabInfo struct {
	ID         int
	URL, Title string
	Current    bool
}

// Tabs lists the open tabs. It needs nothing from their pages, so it answers
// even while one hangs.
func (p *Page) Tabs(ctx context.Context) ([]TabInfo, error) {
	var targets proto.TargetGetTargetsResult
	if err := p.conn.Call(ctx, "", proto.TargetGetTargets{}, &targets); err != nil {
		return nil, err
	}
	titles := map[string]string{}
	for _, target := range targets.TargetInfos {
		titles[string(target.TargetID)] = target.Title
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var tabs []TabInfo
	for _, t := range p.tabs {
		tabs = append(tabs, TabInfo{t.id, p.shorten(t.url, 500), p.shorten(titles[t.session.frameID], 100), t == p.current})
	}
	return tabs, nil
}

// SelectTab makes a tab the current one, and waits for its document.
func (p *Page) SelectTab(ctx context.Context, id int) error {
	t, err := p.tabByID(id)
	if err != nil {
		return err
	}
	p.update(func() { p.current, t.announced = t, true })
	if err := p.conn.Call(ctx, "", proto.TargetActivateTarget{TargetID: t.target()}, nil); err != nil {
		return err
	}
	return p.do(ctx, func(ctx context.Context, t *tab) error { return p.await(ctx, t.hasDocument) })
}

// CloseTab closes a tab, or the current one for an id of 0. The last tab leaves a blank one.
func (p *Page) CloseTab(ctx context.Context, id int) error {
	t, err := p.tabByID(id)
	if err != nil {
		return err
	}
	if len(p.OpenTabs().IDs) == 1 {
		if err := p.NewTab(ctx); err != nil {
			return err
		}
	}
	return p.closeTab(ctx, t)
}

func (p *Page) windowClosed() bool {
	return peek(p, func() bool { return p.lastTab > 0 && len(p.tabs) == 0 })
}

// NewTab opens a blank tab and makes it the current one.
func (p *Page) NewTab(ctx context.Context) error {
	p.update(func() { p.options.Lost = nil })
	_, err := p.openTab(ctx)
	return err
}

// AwaitLastTab leaves the browser to a person, and returns once they have closed it.
func (p *Page) AwaitLastTab(ctx context.Context) error {
	if t := peek(p, func() *tab { return p.current }); t != nil {
		p.tell(t.session.id, proto.PageResetNavigationHistory{}) // or Back leads to a blank page
	}
	err := p.await(ctx, func() bool { return len(p.tabs) == 0 })
	if errors.Is(err, devtools.ErrClosed) {
		return nil
	}
	return err
}

func (t *tab) target() proto.TargetTargetID { return proto.TargetTargetID(t.session.frameID) }

func (t *tab) hasDocument() bool { return t.fetching == "" && !t.parsing }

func (p *Page) tabByID(id int) (*tab, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range slices.Backward(p.tabs) {
		if t.id == id || id == NewestTab || id == 0 && t == p.current {
			return t, nil
		}
	}
	return nil, fmt.Errorf("there is no tab %d; call tabs for the list", id)
}

func (p *Page) currentTab(ctx context.Context) (*tab, error) {
	if t := peek(p, func() *tab { return p.current }); t != nil {
		return t, p.await(ctx, func() bool { return t.session.ready })
	}
	return p.openTab(ctx)
}

// openTab tries twice, because a new tab gets a process that the browser started ahead
// of need, and whatever killed another tab may have killed that too.
func (p *Page) openTab(ctx context.Context) (*tab, error) {
	first, err := p.createTab(ctx)
	if first == nil || !errors.Is(err, errCrashed) {
		return first, err
	}
	second, err := p.createTab(ctx)
	if err != nil {
		return nil, err
	}
	return second, p.closeTab(ctx, first)
}

// createTab returns the tab also with the error of its crash.
func (p *Page) createTab(ctx context.Context) (*tab, error) {
	var created proto.TargetCreateTargetResult
	if err := p.conn.Call(ctx, "", proto.TargetCreateTarget{URL: blank, BrowserContextID: p.context}, &created); err != nil {
		return nil, fmt.Errorf("open a tab: %w", err)
	}
	var opened *tab
	err := p.await(ctx, func() bool {
		at := slices.IndexFunc(p.tabs, func(t *tab) bool { return t.target() == created.TargetID && t.session.ready })
		if at >= 0 {
			opened = p.tabs[at]
			p.current, opened.announced, opened.untouched = opened, true, true
		}
		return at >= 0
	})
	if err != nil {
		return nil, err
	}
	// Until its process has answered once, a navigation's events could be lost.
	ctx, cancel := devtools.Until(ctx, opened.session.life)
	defer cancel()
	return opened, p.conn.Call(ctx, opened.session.id, proto.RuntimeEvaluate{Expression: "0"}, nil)
}

// closeTab forgets the tab at once, since one that hangs is slow to go.
func (p *Page) closeTab(ctx context.Context, t *tab) error {
	p.update(func() {
		t.announced = false // the caller knows
		p.removeTab(t)
	})
	if err := p.conn.Call(ctx, "", proto.TargetCloseTarget{TargetID: t.target()}, nil); !devtools.Refused(err) {
		return err
	}
	return nil // it had closed itself
}

// addTab needs p.mu.
func (p *Page) addTab(s *session, openerID string) {
	p.lastTab++
	s.tab = &tab{
		id: p.lastTab, session: s, url: blank,
		documents: map[string]*Frame{}, texts: map[string]map[string]bool{}, sessionStorage: map[string]map[string]string{},
	}
	for _, t := range p.tabs {
		if t.session.frameID == openerID {
			s.tab.opener = t
		}
	}
	p.tabs = append(p.tabs, s.tab)
	if p.awaited[awaitedPopup] && p.popupURL != blank {
		p.awaited[awaitedLoad(s.frameID)] = true
	}
	delete(p.awaited, awaitedPopup)
}

// removeTab needs p.mu. Closing the current tab returns to the one that opened it.
func (p *Page) removeTab(t *tab) {
	if !slices.Contains(p.tabs, t) {
		return
	}
	p.tabs = slices.DeleteFunc(p.tabs, func(other *tab) bool { return other == t })
	p.closeDialogs(func(d *dialog) bool { return d.session.tab == t })
	for id, s := range p.sessions {
		if s.tab == t {
			s.end(errTabClosed)
			delete(p.sessions, id)
			p.forgetRequests(s)
			delete(p.awaited, awaitedLoad(s.frameID))
		}
	}
	if t.announced {
		p.note(TabClosed, "Tab %d closed.", t.id)
	}
	if p.current != t {
		return
	}
	p.current = nil
	if slices.Contains(p.tabs, t.opener) {
		p.current = t.opener
	} else if len(p.tabs) > 0 {
		p.current = p.tabs[len(p.tabs)-1]
	}
	if p.current != nil {
		p.note(TabClosed, "Tab %d is now current.", p.current.id)
	}
}
