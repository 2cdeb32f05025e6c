package tools

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/debugwindow"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
	"example.com/rpa-mcp.git/shared/tool"
)

// Every secret holds "hush".
const controlRoomPage = `<title>Activity</title><button id="run" style="display:none">Run</button><script>
	localStorage.authToken = '"hush-stored"'
	console.log('cookies are', document.cookie, 'and', 'hush-stored', {token: 'hush-field', rows: 3})
	fetch('/v3/denied?access_token=hush-query&code=hush-grant&page=2', {headers: {'X-Authorization': 'hush-header'}})
		.then(() => { throw new Error('refused hush-header hush-hidden') })
</script>`

func windowClient(t *testing.T, url string, writes bool) *mcptest.Client {
	room := roomtest.Start(t)
	room.Config.URL = url
	s := &Server{Estate: room.Estate(), Writes: gate.Writes{Allowed: writes, Setting: "A360_ALLOW_WRITES"}}
	s.Window.ChromePath = testenv.Browser(t)
	t.Cleanup(func() { _ = s.Window.Close() })
	return mcptest.Connect(t, &tool.Server{Tools: s.Package("browser")})
}

// await repeats a call until its reply holds want, since a page's events come at their own pace.
func await(t *testing.T, c *mcptest.Client, name, want string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if text := c.Text(name, args{}); strings.Contains(text, want) {
			return text
		} else if time.Now().After(deadline) {
			t.Fatalf("no %q in %s", want, text)
		}
	}
}

func TestDebugWindow(t *testing.T) {
	var requests atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<script>console.error('hush-elsewhere')</script>`)
	}))
	defer elsewhere.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		requests.Add(1)
		switch req.URL.Path {
		case "/":
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: "hush-visible"})
			http.SetCookie(w, &http.Cookie{Name: "lb", Value: "hush-hidden", HttpOnly: true})
			fmt.Fprint(w, "<!doctype html>"+controlRoomPage)
		case "/flood":
			fmt.Fprint(w, `<script>for (let i = 0; i <= 2000; i++) console.log('row', i, 'x'.repeat(300))</script>`)
		case "/sso":
			http.Redirect(w, req, elsewhere.URL+"/?state=hush", http.StatusFound)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer site.Close()

	windowClient(t, site.URL, false).Fails("open_debug_window", args{"approve": true}, "A360_ALLOW_WRITES")
	c := windowClient(t, site.URL, true)
	c.Fails("open_debug_window", args{}, "approve")
	for _, url := range []string{elsewhere.URL, "file:///", "javascript:1", strings.TrimPrefix(elsewhere.URL, "http:")} {
		c.Fails("open_debug_window", args{"approve": true, "url": url}, "only the Control Room")
	}
	for _, name := range []string{"inspect_console", "inspect_network", "screenshot_debug"} {
		c.Fails(name, args{}, "open_debug_window")
	}
	equal(t, "requests before a window is allowed", requests.Load(), 0)

	wantText(t, c.Text("open_debug_window", args{"approve": true}), `"title":"Activity"`)
	shown := await(t, c, "inspect_console", "Error: refused") + c.Text("inspect_network", args{"errors_only": true, "contains": "DENIED"})
	wantText(t, shown, "cookies are sid=… and …", `rows: \"3\"`, `"status":403`, "page=2")

	var style debugwindow.Style
	c.JSON("get_computed_style", args{"selector": "#run"}, &style)
	equal(t, "display", style.Style["display"], "none")
	c.Fails("get_computed_style", args{"selector": `'); document.title = ('`}, "not valid CSS")
	c.Fails("get_computed_style", args{"selector": "#absent"}, "no element")
	if _, err := png.Decode(bytes.NewReader(c.Reply("screenshot_debug", args{}).Blocks[1].Image)); err != nil {
		t.Error(err)
	}

	shown += c.Text("open_debug_window", args{"approve": true, "url": "/sso"}) + c.Fails("screenshot_debug", args{}, "not the Control Room")
	if shown += c.Text("inspect_console", args{}) + c.Text("inspect_network", args{}); strings.Contains(shown, "hush") {
		t.Errorf("a secret is shown: %s", shown)
	}

	c.Text("open_debug_window", args{"approve": true, "url": "/flood"})
	wantText(t, await(t, c, "inspect_console", "row 2000"), "of 500", "were dropped")

	c.Fails("close_debug_window", args{}, "approve")
	c.Text("close_debug_window", args{"approve": true})
	c.Fails("inspect_console", args{}, "no debug window")
}
