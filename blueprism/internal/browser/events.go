package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

// networkEvent holds the few fields that we read of any Network event. rod's own
// types fail to decode when a newer browser changes a field that we do not need.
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

const (
	requestSent      = "Network.requestWillBeSent"
	responseReceived = "Network.responseReceived"
	loadingFinished  = "Network.loadingFinished"
	loadingFailed    = "Network.loadingFailed"
)

func (b *Browser) handle(message *devtools.Event) {
	session := proto.TargetSessionID(message.SessionID)
	switch message.Method {
	case requestSent, responseReceived, loadingFinished, loadingFailed:
		event := networkEvent{method: message.Method}
		tab := b.findTab(func(t *Tab) bool { return t.session == session })
		if tab != nil && json.Unmarshal(message.Params, &event) == nil {
			tab.track(event)
		}
	case "Page.javascriptDialogOpening":
		var dialog struct{ Type proto.PageDialogType }
		if json.Unmarshal(message.Params, &dialog) == nil {
			b.dismiss(session, dialog.Type)
		}
	case "Target.detachedFromTarget":
		var detached struct{ TargetID proto.TargetTargetID }
		if json.Unmarshal(message.Params, &detached) == nil {
			b.mu.Lock()
			delete(b.sessions, detached.TargetID)
			b.mu.Unlock()
		}
	}
}

func (b *Browser) dismiss(id proto.TargetSessionID, kind proto.PageDialogType) {
	b.notice(fmt.Sprintf("the page opened a dialog (%s), which was dismissed; Blue Prism's web steps cannot answer one", kind))
	leave := kind == proto.PageDialogTypeBeforeunload
	// An event handler must not wait for the reply.
	b.connection.Send(context.Background(), string(id), proto.PageHandleJavaScriptDialog{Accept: leave})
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
