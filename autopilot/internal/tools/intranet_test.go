package tools_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/profile"
)

func TestPrivateAuthorityViewportAndLocale(t *testing.T) {
	t.Parallel()
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<html>asked in %s", r.Header.Get("Accept-Language"))
	}))
	defer site.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	trusting := newRig(t, func(c *profile.Config) {
		c.Site = profile.SiteConfig{CAFile: caFile, Viewport: "1600x900", Locale: "de_de"}
	})
	d := trusting.drive(t, "intranet")
	d.do("navigate", args{"url": site.URL}, "asked in de-DE,de")
	d.js("[innerWidth, innerHeight, navigator.language, (1234.5).toLocaleString()].join(' ')", "1600 900 de-DE 1.234,5")
	// The certificate does not list this name, and trusting its authority does not excuse that.
	d.fails("navigate", args{"url": strings.Replace(site.URL, "127.0.0.1", "localhost", 1)}, "for another name")
	trusting.close(t)

	// The trust ends with the setting.
	trusting.another(t).drive(t, "intranet").fails("navigate", args{"url": site.URL}, "AUTOPILOT_CA_FILE")
}

func TestProxy(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:gate:1")) {
			w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		fmt.Fprintf(w, "<html>proxied %s", r.URL)
	}))
	defer proxy.Close()
	through := func(login string) driver {
		return newRig(t, func(c *profile.Config) { c.Site = profile.SiteConfig{Proxy: proxy.URL, ProxyLogin: login} }).drive(t, "intranet")
	}
	wiki := args{"url": "http://wiki.corp.test/start"}
	d := through("ann:gate:1")
	d.do("navigate", wiki, "proxied http://wiki.corp.test/start")
	for _, login := range []string{"", "ann:wrong"} {
		refused := through(login)
		if text := refused.Reply("navigate", refused.with(wiki)).Text(); !strings.Contains(text, "AUTOPILOT_PROXY_LOGIN") {
			t.Errorf("with the login %q: %s", login, text)
		}
	}
	proxy.Close()
	d.fails("navigate", args{"url": "http://wiki.corp.test/other"}, "the proxy cannot be reached")
}
