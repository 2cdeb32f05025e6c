// Package webpagetest opens pages from files in a real browser.
package webpagetest

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/devtools"
	"example.com/rpa-mcp.git/shared/testenv"
)

type params = map[string]any

// Browser is one tab. Its test fails if a page logs anything, throws,
// opens a dialog, or requests anything but a page from a file.
type Browser struct {
	t       testing.TB
	conn    *devtools.Conn
	session string

	mu     sync.Mutex
	faults []string
	loads  int
}

// Start runs a browser until the test ends, or skips the test if there is none.
func Start(t testing.TB) *Browser {
	t.Helper()
	process, err := chrome.Start(chrome.Options{Path: testenv.Browser(t), Args: []string{"--no-startup-window", "--hide-scrollbars"}})
	if err != nil {
		t.Fatal(err)
	}
	b := &Browser{t: t}
	t.Cleanup(func() {
		_ = process.Close() // its profile is temporary
		for _, fault := range b.TakeFaults() {
			t.Errorf("in the browser: %s", fault)
		}
	})
	b.conn = devtools.Connect(process, b.handle)
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		b.call(domain+".enable", nil, nil)
	}
	return b
}

func (b *Browser) handle(e *devtools.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var event struct {
		Type    string
		Request struct{ URL string }
	}
	_ = json.Unmarshal(e.Params, &event) // most events have neither field
	isFault := false
	switch e.Method {
	case "Page.loadEventFired":
		b.loads++
	case "Page.javascriptDialogOpening":
		b.conn.Send(b.t.Context(), e.SessionID, devtools.Command{Method: "Page.handleJavaScriptDialog", Params: params{"accept": false}})
		isFault = true
	case "Runtime.exceptionThrown", "Log.entryAdded", "Runtime.consoleAPICalled":
		isFault = true
	case "Network.requestWillBeSent":
		isPage := event.Type == "Document" && strings.HasPrefix(event.Request.URL, "file:")
		isFault = !isPage && !strings.HasPrefix(event.Request.URL, "data:")
	}
	if isFault {
		b.faults = append(b.faults, e.Method+" "+string(e.Params))
	}
}

// TakeFaults returns the faults so far, which then no longer fail the test.
func (b *Browser) TakeFaults() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults := b.faults
	b.faults = nil
	return faults
}

func (b *Browser) call(method string, parameters params, result any) {
	b.t.Helper()
	if err := b.conn.Call(b.t.Context(), b.session, devtools.Command{Method: method, Params: parameters}, result); err != nil {
		b.t.Fatal(err)
	}
}

// Open loads a file, given by its absolute path.
func (b *Browser) Open(path string) {
	b.t.Helper()
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	b.load(func() {
		var reply struct{ ErrorText string }
		b.call("Page.navigate", params{"url": address.String()}, &reply)
		if reply.ErrorText != "" {
			b.t.Fatalf("open %s: %s", path, reply.ErrorText)
		}
	})
}

// Follow runs a script that leads to another page, and waits for that to load.
func (b *Browser) Follow(script string) {
	b.t.Helper()
	b.load(func() { b.Eval(script) })
}

func (b *Browser) load(start func()) {
	b.t.Helper()
	loads := func() int {
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.loads
	}
	before := loads()
	start()
	for deadline := time.Now().Add(time.Minute); loads() == before; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatal("the page did not load")
		}
	}
}

// Eval returns the value of a JavaScript expression as a string.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value, Description string }
		ExceptionDetails *struct{}
	}
	b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, reply.Result.Description)
	}
	return reply.Result.Value
}

// Text returns the text that the page shows.
func (b *Browser) Text() string {
	b.t.Helper()
	return b.Eval("document.body.innerText")
}

// Search types into the search of a manual's index, and returns the results' text.
func (b *Browser) Search(query string) string {
	b.t.Helper()
	b.Eval("(document.querySelector('#search').focus(), document.querySelector('#search').select())")
	b.call("Input.insertText", params{"text": query}, nil)
	return b.Eval("document.querySelector('#results').innerText")
}

// Screenshot saves the page as name.png in the folder that RPA_MCP_SCREENSHOTS
// names. It does nothing if that is not set.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	dir := os.Getenv("RPA_MCP_SCREENSHOTS")
	if dir == "" {
		return
	}
	const maxHeight = 4000
	var layout struct {
		CSSContentSize struct{ Width, Height float64 }
	}
	b.call("Page.getLayoutMetrics", nil, &layout)
	clip := params{"x": 0, "y": 0, "width": layout.CSSContentSize.Width, "height": min(layout.CSSContentSize.Height, maxHeight), "scale": 1}
	var shot struct{ Data []byte }
	b.call("Page.captureScreenshot", params{"captureBeyondViewport": true, "clip": clip}, &shot)
	if err := os.WriteFile(filepath.Join(dir, name+".png"), shot.Data, 0o600); err != nil {
		b.t.Fatal(err)
	}
}
