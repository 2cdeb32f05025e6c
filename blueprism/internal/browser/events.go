package browser

import (
	"fmt"
	"net/url"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

// networkEvent holds the few fields that we read of any Network event. rod's own
// types panic when a newer browser changes a field that we do not need.
type networkEvent struct {
	method    string
	RequestID string `json:"requestId"`
	FrameID   string `json:"frameId"`
	Type      string `json:"type"`
	Request   struct {
		URL string `json:"url"`
	} `json:"request"`
	Response struct {
		Status int `json:"status"`
	} `json:"response"`
}

// ProtoEvent implements [proto.Event].
func (e networkEvent) ProtoEvent() string { return e.method }

const (
	requestSent      = "Network.requestWillBeSent"
	responseReceived = "Network.responseReceived"
	loadingFinished  = "Network.loadingFinished"
	loadingFailed    = "Network.loadingFailed"
)

func (b *Browser) watch(events <-chan *rod.Message) {
	for message := range events {
		var dialog proto.PageJavascriptDialogOpening
		var detached proto.TargetDetachedFromTarget
		switch message.Method {
		case requestSent, responseReceived, loadingFinished, loadingFailed:
			event := networkEvent{method: message.Method}
			if tab := b.findTab(func(t *Tab) bool { return t.session == message.SessionID }); tab != nil && message.Load(&event) {
				tab.track(event)
			}
		case dialog.ProtoEvent():
			message.Load(&dialog)
			b.dismiss(message.SessionID, dialog.Type)
		case detached.ProtoEvent():
			message.Load(&detached)
			b.mu.Lock()
			delete(b.sessions, detached.TargetID)
			b.mu.Unlock()
		}
	}
}

func (b *Browser) dismiss(id proto.TargetSessionID, kind proto.PageDialogType) {
	b.notice(fmt.Sprintf("the page opened a dialog (%s), which was dismissed; Blue Prism's web steps cannot answer one", kind))
	leave := kind == proto.PageDialogTypeBeforeunload
	_ = proto.PageHandleJavaScriptDialog{Accept: leave}.Call(session{b.connection, id}) // the page has gone
}

func (b *Browser) noticeBlocked(address *url.URL) {
	b.notice("a request to " + address.Host + " was blocked; hosts beyond loopback need the write gate")
}

func (t *Tab) track(event networkEvent) {
	if address, err := ParseURL(event.Request.URL); err == nil && t.browser.options.LoopbackOnly && !IsLoopback(address) {
		t.browser.noticeBlocked(address)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch event.method {
	case requestSent:
		if t.pending == nil {
			t.pending = map[string]time.Time{}
		}
		t.pending[event.RequestID] = time.Now()
	case responseReceived:
		if event.Type != "Document" {
			return
		}
		// The end of another site's frame is reported to its own target.
		delete(t.pending, event.RequestID)
		if event.FrameID == string(t.target) {
			t.status = event.Response.Status
		}
	default:
		delete(t.pending, event.RequestID)
	}
}
