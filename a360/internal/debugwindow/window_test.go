package debugwindow

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/rpa-mcp.git/shared/devtools"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		"https://CR.example.com:443/#/home": "https://cr.example.com",
		"http://cr.example.com:80":          "http://cr.example.com",
		"http://cr.example.com:443":         "http://cr.example.com:443",
		"http://%":                          "",
	} {
		if got := origin(address); got != want {
			t.Errorf("origin(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestRecorderFollowsRedirectsAndIgnoresOtherSites(t *testing.T) {
	r := &recorder{home: "https://cr"}
	for _, e := range [][2]string{
		{"Network.requestWillBeSent", `{"requestId":"1","timestamp":1,"documentURL":"https://cr/","request":{"method":"GET","url":"https://cr/a","headers":{"X-Authorization":"Bearer token-1"}}}`},
		{"Network.requestWillBeSent", `{"requestId":"1","timestamp":2,"documentURL":"https://cr/","request":{"method":"GET","url":"https://cr/b"},"redirectResponse":{"status":302}}`},
		{"Network.loadingFailed", `{"requestId":"1","timestamp":2.5,"errorText":"net::ERR_FAILED"}`},
		{"Runtime.consoleAPICalled", `{"type":"assert","args":[{"value":"rows"},{"type":"number","value":3}]}`},
		{"Runtime.consoleAPICalled", `{"args":"a shape that a later browser might send"}`},
		{"Page.frameNavigated", `{"frame":{"url":"https://sso/"}}`},
		{"Runtime.consoleAPICalled", `{"type":"log","args":[{"value":"elsewhere"}]}`},
		{"Network.requestWillBeSent", `{"requestId":"2","documentURL":"https://sso/","request":{"url":"https://sso/login"}}`},
	} {
		r.record(&devtools.Event{Method: e[0], Params: []byte(e[1])})
	}
	requests := []Request{
		{Method: "GET", URL: "https://cr/a", Status: 302, Milliseconds: 1000},
		{Method: "GET", URL: "https://cr/b", Error: "net::ERR_FAILED", Milliseconds: 500},
	}
	if diff := cmp.Diff(requests, r.requests.items, cmpopts.IgnoreUnexported(Request{})); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Message{{Level: "error", Text: "rows 3"}}, r.messages.items); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"token-1"}, r.secrets.items); diff != "" {
		t.Error(diff)
	}
}

func TestLongTextIsNotCutInsideAToken(t *testing.T) {
	if kept := keep(strings.Repeat("a ", maxKept/2-2) + "secret-token"); strings.Contains(kept, "sec") {
		t.Errorf("kept ends with %q", kept[len(kept)-10:])
	}
}

func TestAWindowThatAPersonClosesIsOpenedAgain(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<title>Home</title>")
	}))
	defer site.Close()
	w := &Window{ChromePath: testenv.Browser(t)}
	defer w.Close()
	open := func() {
		t.Helper()
		if page, err := w.Open(t.Context(), site.URL, "/"); err != nil || page.Title != "Home" {
			t.Fatalf("got %+v, %v", page, err)
		}
	}
	open()
	w.open.conn.Send(t.Context(), "", proto.TargetCloseTarget{TargetID: w.open.target})
	for deadline := time.Now().Add(time.Minute); w.IsOpen(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the closed tab was not noticed")
		}
	}
	if _, _, err := w.Console(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("the console of a closed window gave %v", err)
	}
	open()
}
