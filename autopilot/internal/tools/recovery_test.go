package tools_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestRecovery(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	recovers := func(name string, wedge func(*testing.T, driver)) {
		r.run(t, name, func(t *testing.T, d driver) {
			wedge(t, d)
			d.open(`<button onclick="this.append(' again')">Works</button>`)
			d.click("button", "Works again")
		})
	}

	recovers("a click starts an endless loop", func(_ *testing.T, d driver) {
		d.open(`<button onclick="sessionStorage.kept = 1; for (;;);">Loop</button>`)
		d.givesUp("click", args{"target": "button"}, "timed out", "script")
		d.do("get_text", nil, "Loop")
		d.open("Next")
		d.js("sessionStorage.kept", "1")
	})
	recovers("a timer loops for ever, again and again", func(_ *testing.T, d driver) {
		d.givesUp("run_js", args{"script": "setInterval(() => { for (;;); }); await new Promise(() => {})"}, "timed out")
	})
	recovers("a page hangs between calls", func(_ *testing.T, d driver) {
		d.do("run_js", args{"script": `setTimeout(() => { const x = new XMLHttpRequest; x.open("GET", "/hang?sync", false); x.send() }, 200)`})
		eventually(d.t, "the page hangs", func() bool { return len(d.site.Requests("/hang")) > 0 })
	})
	recovers("a page loops while it loads", func(_ *testing.T, d driver) {
		d.givesUp("navigate", args{"url": d.site.Page("/loop", "<script>for (;;);</script>")}, "timed out")
	})
	recovers("a page loops when it is left", func(_ *testing.T, d driver) {
		d.open(`Sticky<script>onpagehide = () => { for (;;); }</script>`)
		d.givesUp("navigate", args{"url": d.site.URL + "/echo"}, "timed out")
	})
	recovers("a page asks without end", func(_ *testing.T, d driver) {
		d.do("run_js", args{"script": "for (;;) confirm('Again?')"}, "Again?")
	})
	recovers("a page asks while the next one loads", func(_ *testing.T, d driver) {
		d.open(`Old<script>onbeforeunload = () => void setInterval(() => confirm("Stay?"), 50)</script>`)
		slow := d.site.Handle("/slow", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(300 * time.Millisecond)
			fmt.Fprint(w, "Arrived")
		})
		d.do("navigate", args{"url": slow}, "Arrived")
		d.open(`<script>confirm("Mine?")</script>`, `Dialog open: confirm "Mine?"`)
	})
	recovers("a frame loops", func(_ *testing.T, d driver) {
		d.site.Page("/ad", "Ad<script>onmessage = () => { for (;;); }</script>")
		d.open(`Article<iframe src="{other}/ad"></iframe>`)
		d.do("run_js", args{"script": `frames[0].postMessage(1, "*")`})
		eventually(d.t, "the frame hangs", func() bool { return strings.Contains(d.do("get_text", nil, "Article"), "does not answer") })
	})
	recovers("a server never answers", func(_ *testing.T, d driver) {
		d.givesUp("navigate", args{"url": d.site.URL + "/hang"}, "timed out", "/hang did not finish loading")
	})
	recovers("a body never ends", func(_ *testing.T, d driver) {
		d.givesUp("navigate", args{"url": d.site.URL + "/endless"}, "timed out")
		d.do("snapshot", nil, "The first part")
	})
	recovers("a call is cancelled, and tabs answers meanwhile", func(t *testing.T, d driver) {
		before := len(d.site.Requests("/hang"))
		ctx, cancel := context.WithCancel(t.Context())
		var call sync.WaitGroup
		call.Go(func() { _, _ = d.Call(ctx, "navigate", args{"url": d.site.URL + "/hang"}) })
		eventually(t, "the request arrives", func() bool { return len(d.site.Requests("/hang")) > before })
		d.do("tabs", nil, "(current)")
		if d.site.Requests("/hang")[before].Context().Err() != nil {
			t.Error("tabs waited for the navigation")
		}
		cancel()
		call.Wait()
	})
}

func TestCallsOnOnePageQueue(t *testing.T) {
	t.Parallel()
	d := newRig(t).drive(t, "127.0.0.1")
	var calls sync.WaitGroup
	check := func(name string, given args, want string) {
		calls.Go(func() {
			if reply, err := d.Call(t.Context(), name, d.with(given)); err != nil || reply.IsError || !strings.HasSuffix(reply.Text(), want) {
				t.Errorf("%s gave %q, %v; want %q", name, reply.Text(), err, want)
			}
		})
	}
	for i := range 20 {
		text := fmt.Sprintf("Page %d.", i)
		check("navigate", args{"url": d.site.Page(fmt.Sprint("/", i), text)}, text)
		check("run_js", args{"script": fmt.Sprintf("%d * 2", i)}, fmt.Sprint(i*2))
	}
	calls.Wait()
}
