package browser

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/rpa-mcp.git/shared/testenv"
)

func TestAddresses(t *testing.T) {
	for _, test := range []struct {
		address, redacted string
		loopback          bool
	}{
		{"http://127.0.0.1:8931/a?b=c#d", "http://127.0.0.1:8931/a", true},
		{" HTTPS://LocalHost/a;jsessionid=1", "https://LocalHost/a", true},
		{"http://[::1]/", "http://[::1]/", true},
		{"http://app.localhost", "http://app.localhost", true},
		{"http://127.0.0.1.example.test/", "http://127.0.0.1.example.test/", false},
		{"http://localhost.example.test/", "http://localhost.example.test/", false},
		{"http://example.test/#@localhost", "http://example.test/", false},
	} {
		parsed, err := ParseURL(test.address)
		if err != nil || IsLoopback(parsed) != test.loopback || Redact(parsed.String()) != test.redacted {
			t.Errorf("%+v: got %v, %v", test, parsed, err)
		}
	}
}

// serveOffLoopback serves on this machine's own network address.
func serveOffLoopback(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			if listener, err := net.Listen("tcp", net.JoinHostPort(network.IP.String(), "0")); err == nil {
				server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
				server.Start()
				t.Cleanup(server.Close)
				return server.URL
			}
		}
	}
	t.Skip("this machine has no address but loopback")
	return ""
}

func TestLoopbackOnlyBlocksWhatAPageSends(t *testing.T) {
	var requests atomic.Int32
	outside := serveOffLoopback(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	inside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, outside, http.StatusFound)
			return
		}
		fmt.Fprintf(w, `<!doctype html><script>fetch(%q, {method: 'POST', mode: 'no-cors'}).finally(() => document.title = 'sent')</script>`, outside)
	}))
	defer inside.Close()

	for _, restricted := range []bool{true, false} {
		b, err := Start(t.Context(), Options{Path: testenv.Browser(t), LoopbackOnly: restricted})
		if err != nil {
			t.Fatal(err)
		}
		defer b.Close()
		tab, err := b.NewTab(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if err := tab.Navigate(t.Context(), inside.URL); err != nil {
			t.Fatal(err)
		}
		for title, start := "", time.Now(); title != "sent" || restricted && len(b.Notices()) == 0; time.Sleep(10 * time.Millisecond) {
			if frames, _, err := tab.Frames(t.Context()); err == nil {
				_ = frames[0].Call(t.Context(), "{title: () => document.title}", "title", &title)
			}
			if time.Since(start) > time.Minute {
				t.Fatalf("the title is %q and the notices %q", title, b.Notices())
			}
		}
		for _, address := range []string{inside.URL + "/away", outside} {
			if err := tab.Navigate(t.Context(), address); (err != nil) != restricted {
				t.Errorf("restricted %v, %s: %v", restricted, address, err)
			}
		}
		blocked := strings.Contains(fmt.Sprint(b.Notices()), "was blocked")
		if blocked != restricted || (requests.Load() == 0) != restricted {
			t.Errorf("restricted %v: %d requests arrived; notices %q", restricted, requests.Load(), b.Notices())
		}
	}
}
