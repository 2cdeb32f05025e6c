package page

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

// handle keeps the page's state in step with the browser. Events are read into
// small structs of our own, since rod's no longer fit all that browsers send.
func (p *Page) handle(event *devtools.Event) {
	apply := handlerFor(event.Method)
	if apply == nil {
		return
	}
	var after func()
	p.update(func() {
		if s := p.sessions[event.SessionID]; s != nil || event.SessionID == "" {
			apply(p, s, event.Params)
		}
		after, p.afterEvent = p.afterEvent, nil
	})
	if after != nil {
		after()
	}
}

// handler runs under the page's mutex. Its session is nil for the browser's own events.
type handler func(*Page, *session, json.RawMessage)

func decoding[Event any](apply func(*Page, *session, Event)) handler {
	return func(p *Page, s *session, params json.RawMessage) {
		var event Event
		if json.Unmarshal(params, &event) == nil {
			apply(p, s, event)
		}
	}
}

func handlerFor(method string) handler {
	switch method {
	case "Target.attachedToTarget":
		return decoding((*Page).attached)
	case "Target.detachedFromTarget":
		return decoding((*Page).detached)
	case "Inspector.targetCrashed":
		return decoding((*Page).crashed)
	case "Page.frameRequestedNavigation", "Page.frameStartedLoading":
		return decoding((*Page).loadStarted)
	case "Page.loadEventFired":
		return decoding((*Page).loaded)
	case "Page.frameStoppedLoading":
		return decoding((*Page).loadEnded)
	case "Page.frameDetached":
		return decoding((*Page).frameDetached)
	case "Page.frameNavigated":
		return decoding((*Page).navigated)
	case "Page.navigatedWithinDocument":
		return decoding((*Page).navigatedWithin)
	case "Page.domContentEventFired":
		return decoding((*Page).parsed)
	case "Page.windowOpen":
		return decoding((*Page).windowOpening)
	case "Page.fileChooserOpened":
		return decoding((*Page).chooserOpened)
	case "Page.javascriptDialogOpening":
		return decoding((*Page).dialogOpened)
	case "Page.javascriptDialogClosed":
		return decoding((*Page).dialogClosed)
	case "Input.dragIntercepted":
		return decoding((*Page).dragStarted)
	case "Fetch.requestPaused":
		return decoding((*Page).requestPaused)
	case "Fetch.authRequired":
		return decoding((*Page).authRequired)
	case "Network.requestWillBeSent":
		return decoding((*Page).requestSent)
	case "Network.responseReceived":
		return decoding((*Page).responseReceived)
	case "Network.loadingFinished", "Network.loadingFailed":
		return decoding((*Page).requestEnded)
	case "DOMStorage.domStorageItemAdded", "DOMStorage.domStorageItemUpdated", "DOMStorage.domStorageItemRemoved", "DOMStorage.domStorageItemsCleared":
		return decoding((*Page).storageChanged)
	case "Runtime.consoleAPICalled":
		return decoding((*Page).consoleCalled)
	case "Runtime.exceptionThrown":
		return decoding((*Page).exceptionThrown)
	case "Log.entryAdded":
		return decoding((*Page).browserLogged)
	case "Browser.downloadWillBegin":
		return decoding((*Page).downloadBegan)
	case "Browser.downloadProgress":
		return decoding((*Page).downloadProgressed)
	}
	return nil
}

// autoAttach holds each new target of the given kinds until it has been set up.
func autoAttach(kinds ...string) proto.Request {
	command := proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true}
	for _, kind := range kinds {
		command.Filter = append(command.Filter, &proto.TargetFilterEntry{Type: kind})
	}
	return command
}

// tell sends commands whose replies do not matter. It may block, so a handler
// runs it in a goroutine.
func (p *Page) tell(sessionID string, commands ...proto.Request) {
	ctx, cancel := context.WithTimeout(context.Background(), p.options.Timeout)
	var last *devtools.Pending
	for _, command := range commands {
		last = p.conn.Send(ctx, sessionID, command)
	}
	go func() {
		defer cancel()
		<-last.Done()
	}()
}

type targetEvent struct {
	SessionID  string
	TargetInfo struct{ TargetID, Type, OpenerID, BrowserContextID string }
}

func (p *Page) attached(parent *session, event targetEvent) {
	target, run := event.TargetInfo, proto.RuntimeRunIfWaitingForDebugger{}
	if p.options.Remote && target.BrowserContextID != string(p.context) {
		go func() {
			_ = p.conn.Call(p.Life(), event.SessionID, run, nil) // somebody else's, and perhaps gone
			p.tell("", proto.TargetDetachFromTarget{SessionID: proto.TargetSessionID(event.SessionID)})
		}()
		return
	}
	userAgent := p.userAgent
	if target.Type != "page" && target.Type != "iframe" {
		go p.tell(event.SessionID, append(workerIdentity(target.Type, userAgent), run)...)
		return
	}
	s := &session{id: event.SessionID, frameID: target.TargetID, entering: make(chan struct{}, 1)}
	s.life, s.end = context.WithCancelCause(context.Background())
	if parent != nil {
		s.tab = parent.tab
	} else {
		p.addTab(s, target.OpenerID)
	}
	p.sessions[s.id] = s
	go func() {
		setUp := []proto.Request{
			pageIdentity(userAgent, p.options.Site.languages()), proto.PageEnable{}, proto.RuntimeEnable{}, proto.LogEnable{}, proto.DOMStorageEnable{}, watchNetwork(),
			// A tab in the background would otherwise draw nothing and ignore input.
			proto.EmulationSetFocusEmulationEnabled{Enabled: true},
			proto.PageSetInterceptFileChooserDialog{Enabled: !p.options.Attended},
			autoAttach("iframe", "worker", "worklet"),
		}
		setUp = append(setUp, p.options.Site.emulation(target.Type == "page")...)
		if parent == nil {
			setUp = append(setUp, preloadLibrary())
		}
		p.tell(s.id, append(setUp, run)...)
		p.update(func() { s.ready = true })
	}()
}

func (p *Page) detached(_ *session, event targetEvent) {
	s := p.sessions[event.SessionID]
	if s == nil {
		return
	}
	if s == s.tab.session {
		p.removeTab(s.tab)
		return
	}
	s.end(ErrStale)
	delete(p.sessions, s.id)
	p.forgetRequests(s)
}

func (p *Page) crashed(s *session, _ struct{}) {
	p.closeDialogs(func(d *dialog) bool { return d.session == s })
	if s == s.tab.session {
		s.end(errCrashed)
	} else {
		s.end(ErrStale)
	}
}

type frameEvent struct {
	FrameID, URL, Disposition, Reason string
}

func (p *Page) loadStarted(s *session, event frameEvent) {
	switch event.Disposition {
	case "", "currentTab":
		s.tab.loads++
		p.expect(s, awaitedLoad(event.FrameID))
	case "newTab", "newWindow":
		p.windowOpening(s, event)
	}
}

func (p *Page) loadEnded(s *session, event frameEvent) {
	// A popup for a blob that stays blank is a download, of which Network says nothing.
	if p.awaited[awaitedLoad(event.FrameID)] && s.tab.url == blank && strings.HasPrefix(p.popupURL, "blob:") {
		p.expectDownload()
	}
	delete(p.awaited, awaitedLoad(event.FrameID))
	if event.FrameID == s.tab.session.frameID {
		s.tab.parsing = false
	}
}

// loaded comes sooner than the end of loading, which waits for the browser's own window.
func (p *Page) loaded(s *session, _ struct{}) { delete(p.awaited, awaitedLoad(s.frameID)) }

func (p *Page) frameDetached(s *session, event frameEvent) {
	delete(s.tab.documents, event.FrameID)
	delete(s.tab.texts, event.FrameID)
	if event.Reason != "swap" {
		delete(p.awaited, awaitedLoad(event.FrameID))
	}
}

type navigatedEvent struct {
	Frame struct{ ID, LoaderID, URL, URLFragment, UnreachableURL, SecurityOrigin string }
	Type  string
}

func (p *Page) navigated(s *session, event navigatedEvent) {
	t, frame := s.tab, event.Frame
	delete(t.documents, frame.ID)
	if strings.HasPrefix(frame.SecurityOrigin, "http") {
		p.origins[frame.SecurityOrigin] = true
	}
	if frame.ID == s.frameID {
		s.generation++
	}
	if frame.ID != t.session.frameID {
		return
	}
	t.committed(cmp.Or(frame.UnreachableURL, frame.URL+frame.URLFragment, blank))
	t.posted, t.posting = t.posting, ""
	if t == p.observed.tab {
		p.observed.effect.URL = t.url
		p.observed.effect.NewDocument = true
	}
	t.parsing = event.Type != "BackForwardCacheRestore" && t.url != blank
	// The old document's requests end with no event.
	for id, r := range p.requests {
		if r.session.tab == t && id != frame.LoaderID {
			p.forgetRequest(id)
		}
	}
	if t == p.current {
		go p.enterEarly(t)
		for thing := range p.awaited {
			isTab := func(t *tab) bool { return t.session.frameID == thing.id }
			if thing.kind == "load" && !slices.ContainsFunc(p.tabs, isTab) {
				delete(p.awaited, thing)
			}
		}
	}
}

func (t *tab) committed(address string) {
	clear(t.documents)
	t.framedPDFs = nil
	t.url, t.fetching, t.suspect, t.hushed, t.chooser = address, "", false, false, nil
	t.untouched = t.untouched && address == blank
	t.commits++
}

func (p *Page) navigatedWithin(s *session, event frameEvent) {
	t := s.tab
	if event.FrameID == t.session.frameID {
		t.url = event.URL
		t.commits++
		if t == p.observed.tab {
			p.observed.effect.URL = t.url
		}
	}
}

func (p *Page) parsed(s *session, _ struct{}) {
	if s == s.tab.session {
		s.tab.parsing = false
	}
}

func (p *Page) windowOpening(s *session, event frameEvent) {
	p.expect(s, awaitedPopup)
	p.popupURL = cmp.Or(event.URL, blank)
}

func (p *Page) chooserOpened(s *session, asking chooser) {
	asking.session, s.tab.chooser = s, &asking
	p.note(FileRequested, "The page asked for a file; give it one with attach_file, on its input[type=file] or on what was clicked.")
}
