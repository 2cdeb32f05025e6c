package page

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
)

// Send is a request that may change something at a site: a document, fetch or XHR
// whose method is not GET, HEAD or OPTIONS. Its own body is never read.
type Send struct {
	// URL is masked, and has no query values.
	Method, URL string
	// Document means that it is a form's, and Foreign that it went to another site than the page's.
	Document, Foreign bool
	// Status is that of the first answer, before any redirect, or 0 if none has come.
	Status int
	// Failure is the browser's error, if the request ended with no answer.
	Failure string
	// Abandoned means that the page went on without waiting for the answer.
	Abandoned bool
	// Refused means that the answer was JSON that reports an error, and Complaint is its reason, masked.
	Refused   bool
	Complaint string

	// unread means that the answer's headers have come, and its JSON has not.
	unread bool
	// followsAnswer means that an earlier request of its action had been answered when it left.
	followsAnswer bool
	// reported is what the latest event said of it.
	reported string
}

// Unread reports whether the answer has begun, and may yet prove to be a refusal.
func (s Send) Unread() bool { return s.unread }

// Pending reports whether an answer may still come.
func (s Send) Pending() bool { return s.Status == 0 && s.Failure == "" && !s.Abandoned }

// NeverLeft reports whether the browser could not even connect.
func (s Send) NeverLeft() bool {
	return slices.ContainsFunc([]string{"CONNECTION_REFUSED", "NAME_NOT_RESOLVED", "INTERNET_DISCONNECTED", "ADDRESS_UNREACHABLE", "ERR_CERT_", "BLOCKED_BY_CLIENT"},
		func(cause string) bool { return strings.Contains(s.Failure, cause) })
}

// String says what was sent and how that ended.
func (s Send) String() string {
	request := s.Method + " " + s.URL
	switch {
	case s.Refused && s.Complaint != "":
		return fmt.Sprintf("%s, answered %d with the error %q", request, s.Status, s.Complaint)
	case s.Refused:
		return fmt.Sprintf("%s, answered %d with an error", request, s.Status)
	case s.Status != 0:
		return fmt.Sprintf("%s, answered %d", request, s.Status)
	case s.Failure != "":
		return fmt.Sprintf("%s, which failed with %s", request, s.Failure)
	}
	return request + ", with no answer"
}

// Submit picks the request that an action was for: a form's, or else the first to
// the page's own site, or else the first. If the page tried it again, it is the last try.
func (e Effect) Submit() (submit Send, found bool) {
	at := slices.IndexFunc(e.Sends, func(s Send) bool { return s.Document })
	own := slices.IndexFunc(e.Sends, func(s Send) bool { return !s.Foreign })
	// A page may save by script, and then post a form only to be redirected.
	isRedirection := at > 0 && e.Sends[at].followsAnswer && e.Sends[at].Status/100 == 3
	if at < 0 || isRedirection {
		at = max(0, own)
	}
	for _, send := range e.Sends[at:] {
		wasRefused := submit.Status >= http.StatusBadRequest || submit.Refused
		if !found || wasRefused && send.Method == submit.Method && send.URL == submit.URL {
			submit, found = send, true
		}
	}
	return submit, found
}

// noteSend needs p.mu. It returns nil for a request that is no [Send].
func (p *Page) noteSend(t *tab, event networkEvent) *Send {
	o, method := p.observed, event.Request.Method
	isRead := method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
	isOurs := t == o.tab || t.opener == o.tab || t == p.current
	if isRead || !isOurs || o.quiet && event.Type == "Document" || !slices.Contains([]string{"Document", "XHR", "Fetch"}, event.Type) {
		return nil
	}
	send := &Send{
		Method: method, URL: p.shorten(withoutValues(event.Request.URL), 500),
		Document: event.Type == "Document", Foreign: siteOf(event.Request.URL) != siteOf(t.url),
	}
	isUnrelated := len(o.sends) >= maxSends || time.Since(o.effect.Began) > sendWindow && !p.task.Replay
	if o.tab == nil || isUnrelated && !send.Document {
		return nil
	}
	send.followsAnswer = slices.ContainsFunc(o.sends, func(earlier *Send) bool { return !earlier.Foreign && earlier.Status != 0 })
	o.sends = append(o.sends, send)
	if listener := p.task.OnSend; listener != nil {
		leaving := *send
		p.afterEvent = func() { listener(o, leaving) }
	}
	if o.effect.Pressed || send.Document {
		p.unreported = append(p.unreported[max(0, len(p.unreported)-maxEvents):], o)
	}
	return send
}

func siteOf(address string) string {
	parsed, err := url.Parse(authority.FindString(address))
	if err != nil {
		return ""
	}
	host := parsed.Hostname()
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
		return site
	}
	return host
}

// sendEvents needs p.mu. It reports each action's submit when it has left, and again
// if its answer comes later.
func (p *Page) sendEvents() (events Events) {
	var pending []*Observation
	for _, o := range slices.Compact(p.unreported) {
		submit, _ := o.snapshot().Submit()
		if submit.Pending() || submit.unread {
			pending = append(pending, o)
		}
		text := "Sent " + submit.String() + "."
		switch {
		case submit.Foreign && !submit.Document && submit.Abandoned:
			continue // a tracker
		case submit.NeverLeft():
			text = "Could not send " + submit.String() + "."
		case submit.Status == 0 || submit.Status >= http.StatusInternalServerError:
			text += " Its outcome is unknown: look at the site before you repeat the action."
		}
		if o.sends[0].reported != text {
			o.sends[0].reported = text
			events = append(events, Event{Kind: Sent, Text: text})
		}
	}
	p.unreported = pending
	return events
}
