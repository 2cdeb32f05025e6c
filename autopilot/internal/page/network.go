package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const (
	maxProblems = 200
	maxRequests = 5000
	// A small body comes with its headers, and a page that wants it reads it
	// within bodyGrace. The browser is slow to report the end of one that is left unread.
	smallBody = 32 << 10
	bodyGrace = 4 * time.Millisecond
)

// request is one that is in flight. No header or body is kept.
type request struct {
	session     *session
	method, url string
	status      int
	// frameID is set if it is for a frame's next document.
	frameID string
	// send is set if it may change something at the site.
	send *Send
}

type networkEvent struct {
	RequestID, FrameID, LoaderID, Type, ErrorText string
	Canceled                                      bool
	Request                                       struct{ Method, URL string }
	RedirectResponse                              struct{ Status int }
	Response                                      struct {
		Status   int
		MimeType string
		Headers  struct {
			Length    string `json:"content-length"`
			Challenge string `json:"www-authenticate"`
		}
	}
}

// watchNetwork has the browser keep only small bodies, for [Page.readAnswer].
func watchNetwork() proto.Request {
	return proto.NetworkEnable{MaxTotalBufferSize: new(8 * smallBody), MaxResourceBufferSize: new(smallBody), MaxPostDataSize: new(1)}
}

func (p *Page) requestSent(s *session, event networkEvent) {
	// A worker's script ends in the worker's session, which we do not hear.
	if !strings.HasPrefix(event.Request.URL, "http") || event.LoaderID == "" {
		return
	}
	if earlier := p.requests[event.RequestID]; earlier != nil && earlier.send != nil {
		earlier.send.Status = event.RedirectResponse.Status
	}
	if event.Type == "Document" && event.FrameID == s.tab.session.frameID {
		s.tab.fetching, s.tab.posting = event.RequestID, ""
		s.tab.asksForHTTPLogin = false
		if s.tab == p.observed.tab && event.RedirectResponse.Status != 0 {
			p.observed.effect.Redirected = true
		}
		if event.Request.Method != http.MethodGet {
			s.tab.posting = event.Request.Method + " " + p.shorten(withoutValues(event.Request.URL), 500)
		}
	} else if len(p.requests) >= maxRequests {
		return
	}
	r := &request{session: s, method: event.Request.Method, url: event.Request.URL, send: p.noteSend(s.tab, event)}
	if event.Type == "Document" {
		r.frameID = event.FrameID
	}
	p.requests[event.RequestID] = r
	if event.Type == "XHR" || event.Type == "Fetch" || event.Type == "Script" {
		p.expect(s, awaitedRequest(event.RequestID))
	}
}

func (p *Page) responseReceived(s *session, event networkEvent) {
	r := p.requests[event.RequestID]
	if r == nil {
		return
	}
	r.status = event.Response.Status
	noteFramedPDF(s.tab, r, event.Response.MimeType)
	if r.send != nil {
		r.send.Status = r.status
	}
	p.expectAnswer(r, event.Response.MimeType)
	if event.RequestID == s.tab.fetching && s.tab == p.observed.tab {
		p.observed.effect.Status = r.status
	}
	if r.status >= http.StatusBadRequest && !strings.HasSuffix(r.url, "/favicon.ico") {
		p.problem("request failed: %s %s: HTTP %d", r.method, withoutValues(r.url), r.status)
		// A feed often ends with a 404.
		if p.awaited[awaitedRequest(event.RequestID)] && r.status != http.StatusNotFound {
			p.failedFetches++
		}
		if event.RequestID == s.tab.fetching && s.tab == p.current {
			p.note(LoadFailed, "HTTP status: %d %s.", r.status, http.StatusText(r.status))
			p.noteDemandForLogin(s.tab, r.status, event.Response.Headers.Challenge)
		}
	}
	length, err := strconv.Atoi(event.Response.Headers.Length)
	small := err == nil && length < smallBody || r.status == http.StatusNoContent
	if event.Type == "Fetch" && small || event.Response.MimeType == "text/event-stream" {
		time.AfterFunc(bodyGrace, func() {
			p.update(func() { delete(p.awaited, awaitedRequest(event.RequestID)) })
		})
	}
}

func (p *Page) requestEnded(s *session, event networkEvent) {
	r, t := p.requests[event.RequestID], s.tab
	if r == nil {
		return
	}
	if r.send != nil && r.send.Status == 0 && !event.Canceled {
		r.send.Failure = event.ErrorText
	}
	p.forgetRequest(event.RequestID)
	if r.send != nil && r.send.unread {
		// The page has only now read it, so what it says of it is still to be seen.
		p.expect(s, awaitedRequest(event.RequestID))
		go p.readAnswer(s, event.RequestID, r.send)
	}
	failed := event.ErrorText != "" && !event.Canceled && r.status < http.StatusBadRequest
	if failed {
		p.problem("request failed: %s %s: %s", r.method, withoutValues(r.url), event.ErrorText)
	}
	if event.RequestID != t.fetching {
		return
	}
	if event.ErrorText == "" {
		t.committed(r.url) // a popup can commit before its process hears us
		return
	}
	if failed && t == p.current && !p.awaited[awaitedLeave] {
		p.note(LoadFailed, "The page failed to load: %s; %s.", event.ErrorText, adviceFor(event.ErrorText))
	}
	// Any other failure is followed by the browser's error page.
	if event.Canceled || event.ErrorText == "net::ERR_ABORTED" {
		t.fetching = ""
		t.aborts++
		if r.status == http.StatusOK {
			p.expectDownload()
		}
	}
}

// forgetRequest and forgetRequests need p.mu.
func (p *Page) forgetRequest(id string) {
	if r := p.requests[id]; r != nil && r.send != nil && r.send.Pending() {
		r.send.Abandoned = true
	}
	delete(p.requests, id)
	delete(p.awaited, awaitedRequest(id))
}

func (p *Page) forgetRequests(s *session) {
	for id, r := range p.requests {
		if r.session == s {
			p.forgetRequest(id)
		}
	}
}

var (
	anyURL     = regexp.MustCompile(`(?:https?|wss?)://[^\s'"]+`)
	userInfo   = regexp.MustCompile(`^([a-z]+://)[^/?#]*@`)
	queryValue = regexp.MustCompile(`([?&;#][^=&#?]*=)[^&#?]+`)
)

// withoutValues drops the parts of a text's URLs in which tokens travel.
func withoutValues(text string) string {
	return anyURL.ReplaceAllStringFunc(text, func(address string) string {
		return queryValue.ReplaceAllString(userInfo.ReplaceAllString(address, "$1"), "$1…")
	})
}

// remoteValue is the protocol's description of a script's value.
type remoteValue struct {
	Type, Subtype, ClassName, Description, ObjectID, UnserializableValue string
	Value                                                                json.RawMessage
}

func (v remoteValue) String() string {
	return cmp.Or(v.Description, Value{JSON: v.Value}.text(), v.Type)
}

type exception struct {
	Text      string
	Exception remoteValue
}

func (e *exception) Error() string { return cmp.Or(e.Exception.String(), e.Text) }

type consoleEvent struct {
	Type string
	Args []remoteValue
}

func (p *Page) consoleCalled(_ *session, event consoleEvent) {
	if event.Type != "error" && event.Type != "warning" && event.Type != "assert" {
		return
	}
	parts := make([]string, len(event.Args))
	for i, arg := range event.Args {
		parts[i] = arg.String()
	}
	p.problem("console %s: %s", event.Type, withoutValues(strings.Join(parts, " ")))
}

func (p *Page) exceptionThrown(_ *session, event struct{ ExceptionDetails exception }) {
	p.problem("uncaught: %s", withoutValues(event.ExceptionDetails.Error()))
}

type logEvent struct {
	Entry struct{ Source, Level, Text string }
}

func (p *Page) browserLogged(_ *session, event logEvent) {
	if entry := event.Entry; entry.Level == "error" && entry.Source != "network" {
		p.problem("browser: %s", withoutValues(entry.Text))
	}
}

// problem needs p.mu.
func (p *Page) problem(format string, args ...any) {
	if p.withholding {
		return
	}
	if len(p.problems) == maxProblems {
		p.problems = slices.Delete(p.problems, 0, 1)
	}
	line := p.shorten(fmt.Sprintf(format, args...), 500)
	p.problems = append(p.problems, strings.Join(strings.Fields(line), " "))
}

// Problems lists the latest console errors and warnings, uncaught exceptions
// and failed requests of all tabs, oldest first.
func (p *Page) Problems() []string {
	return peek(p, func() []string { return slices.Clone(p.problems) })
}
