package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// Tab is one page of a browser.
type Tab struct {
	browser *Browser
	target  proto.TargetTargetID
	session proto.TargetSessionID

	mu      sync.Mutex
	status  int
	pending map[string]time.Time
}

// Navigate returns once the address has answered, which is before it has loaded.
func (t *Tab) Navigate(ctx context.Context, address string) error {
	parsed, err := ParseURL(address)
	if err != nil {
		return err
	}
	if t.browser.options.LoopbackOnly && !IsLoopback(parsed) {
		t.browser.noticeBlocked(parsed)
		return fmt.Errorf("%s is not on loopback", parsed.Host)
	}
	reply, err := proto.PageNavigate{URL: parsed.String()}.Call(t.browser.in(ctx, t.session))
	switch {
	case err != nil:
	case reply.ErrorText == "net::ERR_ABORTED":
		err = errors.New("it gave a download or no content, not a page")
	case reply.ErrorText != "":
		err = errors.New(reply.ErrorText)
	default:
		return nil
	}
	return fmt.Errorf("open %s: %w", Redact(parsed.String()), err)
}

// sessionScript reads and restores a tab's session storage, which no other tab shares.
const sessionScript = `{
  save: () => [location.origin, Object.entries(sessionStorage)],
  restore: ([origin, items]) => {
    if (location.origin !== origin || sessionStorage.length > 0) return;
    for (const [key, value] of items) sessionStorage.setItem(key, value);
  },
}`

// InheritSession starts the tab's pages with the session storage of another
// tab's page, as a duplicated tab does. Many sites keep a sign-in there.
func (t *Tab) InheritSession(ctx context.Context, from *Tab) error {
	var saved json.RawMessage
	main, err := from.browser.enter(ctx, from.session, proto.PageFrameID(from.target))
	if err == nil {
		err = main.Call(ctx, sessionScript, "save", &saved)
	}
	if _, noStorage := errors.AsType[ScriptError](err); noStorage {
		return nil // An error page has none.
	}
	if err != nil {
		return err
	}
	restore := proto.PageAddScriptToEvaluateOnNewDocument{Source: fmt.Sprintf("(%s).restore(%s)", sessionScript, saved)}
	_, err = restore.Call(t.browser.in(ctx, t.session))
	return err
}

// Status is the HTTP status of the page, or 0.
func (t *Tab) Status() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

// Loading reports whether a request is awaited. One that has taken longer than
// patience is taken for a long poll or a stream.
func (t *Tab) Loading(patience time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, sent := range t.pending {
		if time.Since(sent) < patience {
			return true
		}
	}
	return false
}

// Screenshot returns the viewport as a JPEG.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	shot, err := proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatJpeg, Quality: new(70)}.Call(t.browser.in(ctx, t.session))
	if err != nil {
		return nil, fmt.Errorf("take a screenshot: %w", err)
	}
	return shot.Data, nil
}

// Pause waits, unless ctx ends first.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}
