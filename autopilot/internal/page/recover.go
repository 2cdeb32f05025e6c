package page

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

const (
	// A page that has not answered in busyLimit is taken to hang. After a call has
	// already run out of time, stuckLimit is enough.
	busyLimit  = 1500 * time.Millisecond
	stuckLimit = 400 * time.Millisecond
	// frozenLimit is the same for the whole browser, which no page can keep busy.
	frozenLimit = 10 * time.Second
)

// probe is a trivial script that a session has been asked to run.
type probe struct {
	sent  time.Time
	reply *devtools.Pending
}

// responds reports whether a session runs a script within limit. One that has
// left an earlier probe unanswered for that long is not waited for again.
func (p *Page) responds(s *session, limit time.Duration) bool {
	pending := peek(p, func() *probe { return s.probe })
	if pending == nil || isClosed(pending.reply.Done()) {
		pending = &probe{time.Now(), p.conn.Send(s.life, s.id, proto.RuntimeEvaluate{Expression: "0"})}
		p.update(func() { s.probe = pending })
	}
	select {
	case <-pending.reply.Done():
		return s.life.Err() == nil
	case <-time.After(time.Until(pending.sent.Add(limit))):
		return false
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// free stops whatever holds a tab up, and says what that was.
func (p *Page) free(t *tab) string {
	finding := "the page did not get there in time; look at it with snapshot"
	if address, loading := p.stopLoading(t); loading {
		finding = fmt.Sprintf("%s did not finish loading, and was stopped; get_text shows what arrived", p.shorten(address, 500))
	}
	if peek(p, func() bool { return len(p.dialogs) > 0 }) {
		return finding
	}
	sessions := peek(p, func() []*session { return p.sessionsOf(t) })
	stopped := make(chan bool, len(sessions))
	for _, s := range sessions {
		go func() { stopped <- !peek(p, func() bool { return t.untouched }) && p.stopScript(s) }()
	}
	for range sessions {
		if <-stopped {
			p.update(func() { t.suspect = true })
			finding = "a script kept the page busy, and was stopped; if the page still hangs, navigate"
		}
	}
	return finding
}

// sessionsOf needs p.mu.
func (p *Page) sessionsOf(t *tab) (sessions []*session) {
	for _, s := range p.sessions {
		if s.tab == t && s.life.Err() == nil {
			sessions = append(sessions, s)
		}
	}
	return sessions
}

func (p *Page) stopLoading(t *tab) (address string, loading bool) {
	p.update(func() {
		address, loading = t.url, !t.hasDocument()
		if r := p.requests[t.fetching]; r != nil {
			address = r.url
			p.forgetRequest(t.fetching)
		}
		t.fetching, t.parsing = "", false
	})
	if loading {
		p.tell(t.session.id, proto.PageStopLoading{})
	}
	return address, loading
}

func (p *Page) stopScript(s *session) (stopped bool) {
	if p.responds(s, stuckLimit) {
		return false
	}
	ctx, cancel := context.WithTimeout(s.life, stuckLimit)
	defer cancel()
	// If this fails too, the next navigation replaces the tab.
	if p.conn.Call(ctx, s.id, proto.RuntimeTerminateExecution{}, nil) == nil {
		p.update(func() { s.probe = nil }) // it deserves a new wait
	}
	return true
}

func (p *Page) healthy(t *tab) bool {
	p.stopLoading(t)
	// A tab that has shown nothing cannot hang, though it may be slow to start.
	if peek(p, func() bool { return t.untouched && t.session.life.Err() == nil }) {
		return true
	}
	return !peek(p, func() bool { return t.suspect }) && p.responds(t.session, busyLimit)
}

// revive returns a current tab that is able to navigate. It keeps the tab, and
// so its session storage, if it can.
func (p *Page) revive(ctx context.Context) (*tab, error) {
	t, err := p.currentTab(ctx)
	if err != nil {
		return nil, err
	}
	if p.dismissDialogs(ctx) && (p.healthy(t) || p.blankOut(ctx, t)) {
		return t, nil
	}
	doomed := []*tab{t}
	for _, d := range p.openDialogs() {
		doomed = append(doomed, d.session.tab)
	}
	fresh, err := p.openTab(ctx)
	for _, t := range doomed {
		if err == nil {
			err = p.closeTab(ctx, t)
		}
	}
	p.Note(Restarted, "The tab had crashed or hung, and was replaced.")
	return fresh, err
}

func (p *Page) openDialogs() []*dialog {
	return peek(p, func() []*dialog { return slices.Clone(p.dialogs) })
}

// dismissDialogs fails on a page that asks again and again.
func (p *Page) dismissDialogs(ctx context.Context) bool {
	for range 5 {
		open := p.openDialogs()
		if len(open) == 0 {
			return true
		}
		if p.answer(ctx, open[0], false, "") == nil {
			p.Note(DialogClosed, "Dialog dismissed in order to navigate: "+open[0].String()+".")
		}
		p.responds(open[0].session, stuckLimit) // gives the next one time to open
	}
	return false
}

// blankOut leaves a page that has hung, and fails if a timer or an unload handler
// hangs it again.
func (p *Page) blankOut(ctx context.Context, t *tab) bool {
	ctx, cancel := devtools.Until(ctx, t.session.life)
	defer cancel()
	p.stopScript(t.session)
	if !p.responds(t.session, stuckLimit) {
		return false
	}
	ctx, cancel = context.WithTimeout(ctx, busyLimit)
	defer cancel()
	before := peek(p, func() int { return t.commits })
	return p.conn.Call(ctx, t.session.id, proto.PageNavigate{URL: blank}, nil) == nil &&
		p.await(ctx, func() bool { return t.commits != before }) == nil
}

// Alive reports whether the browser itself still answers, and has not lost its window.
func (p *Page) Alive() bool {
	ctx, cancel := context.WithTimeout(context.Background(), frozenLimit)
	defer cancel()
	return p.conn.Call(ctx, "", proto.BrowserGetVersion{}, nil) == nil && !p.windowClosed()
}
