package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/shared/mcptest"
)

func (f vaultFixture) testFormChoice(t *testing.T) {
	f.site = newLoginSite(t)
	p := f.startPage(t)
	p.profile = "choice"
	submit := mcptest.Args{"submit": true}
	posted := func(pairs ...string) url.Values {
		values := url.Values{}
		for i := 0; i < len(pairs); i += 2 {
			values.Set(pairs[i], pairs[i+1])
		}
		return values
	}
	for _, c := range []struct {
		page   string
		want   url.Values
		button string
	}{
		{"/signup-first", posted("email", shopUser, "password", shopPassword), "Log in"},
		{"/three-fields", posted("member_id", shopUser, "pin", shopPassword), "Log in"},
		{"/search-and-password", posted("password", shopPassword), "Log in"},
		{"/search-type", posted("user", shopUser, "password", shopPassword), "Sign in"},
		{"/password-or-otp", posted("user", shopUser, "password", shopPassword), "Sign in"},
		{"/shown-password", posted("user", shopUser, "password", shopPassword), "Sign in"},
		{"/other-button", posted("user", shopUser, "password", shopPassword, "b", "login"), "Einloggen"},
	} {
		p.open(c.page)
		got := p.fill(submit)
		p.Text("wait_for", p.args("text", "Welcome"))
		if diff := cmp.Diff(c.want, f.site.takePosted()); diff != "" || got.Button != c.button || !strings.Contains(got.PasswordField, "name=p") {
			t.Errorf("%s: %+v was sent (-want +got):\n%s", c.page, got, diff)
		}
	}

	for page, kind := range map[string]string{"/signup-only": "a sign-up form", "/change-password": "change or reset a password", "/newsletter": "a newsletter form"} {
		p.open(page)
		p.Fails("fill_login", p.loginArgs(submit), kind, "password_selector")
		wantInText(t, p.script(`[...document.querySelectorAll("input")].every(el => !el.value) && "all empty"`), "all empty")
	}
	p.open("/signup-only")
	p.fill(mcptest.Args{"submit": true, "username_selector": "[name=email]", "password_selector": "[name=new]"})
	p.Text("wait_for", p.args("text", "Welcome"))
	if diff := cmp.Diff(posted("email", shopUser, "new", shopPassword), f.site.takePosted()); diff != "" {
		t.Errorf("the named fields (-want +got):\n%s", diff)
	}
}

// basicAuthSite counts the requests that bring a login.
func basicAuthSite(t *testing.T, password, body string) (address string, logins *atomic.Int32) {
	logins = new(atomic.Int32)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, given, ok := r.BasicAuth()
		if ok && r.URL.Path != "/favicon.ico" {
			logins.Add(1)
		}
		if user != shopUser || given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="intranet", charset="UTF-8"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, body)
	}))
	t.Cleanup(site.Close)
	return site.URL, logins
}

func (f vaultFixture) testHTTPLogin(t *testing.T) {
	p := f.startPage(t)
	p.profile = "basic"
	other, otherLogins := basicAuthSite(t, "another password", "")
	intranet, _ := basicAuthSite(t, shopPassword, `<html>Staff only <iframe src="`+other+`"></iframe>`)

	wantInText(t, p.Text("navigate", p.args("url", intranet)), "HTTP authentication", "fill_login")
	if got := p.fill(nil); !got.Submitted {
		t.Errorf("got %+v", got)
	}
	wantInText(t, p.Text("navigate", p.args("url", intranet+"/next")), "Staff only")

	p.open(strings.Replace(other, "127.0.0.1", "localhost", 1))
	p.Fails("fill_login", p.loginArgs(nil), "does not match")
	if got := otherLogins.Load(); got != 0 {
		t.Errorf("another origin got the login %d times", got)
	}

	p.open(other)
	p.Fails("fill_login", p.loginArgs(nil), "refused the username and password")
	if got := otherLogins.Load(); got != 1 {
		t.Errorf("a wrong password was sent %d times", got)
	}
}
