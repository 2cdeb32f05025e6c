package login

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/vault"
)

func TestAFormIsPreferredToTheDemandThatCameWithIt(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", "Negotiate")
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, "<html>No ticket")
		if r.URL.Path == "/form" {
			fmt.Fprint(w, "<form><input name=user><input type=password><button>Log in</button></form>")
		}
	}))
	defer site.Close()
	a := &attempt{page: openBrowser(t), item: vault.Item{URIs: []vault.URI{{Text: site.URL}}}}
	for path, want := range map[string]bool{"/form": false, "/bare": true} {
		if err := a.page.Navigate(t.Context(), site.URL+path); err != nil {
			t.Fatal(err)
		}
		if got := a.needsHTTPLogin(t.Context()); got != want || !a.page.AsksForHTTPLogin() {
			t.Errorf("%s: needs HTTP authentication = %t; asks for it = %t", path, got, a.page.AsksForHTTPLogin())
		}
	}
}
