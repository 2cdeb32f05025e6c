package main

import (
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
)

// newBank serves a site that asks for a username, a password and a one-time code
// on three pages, checks each, and only then shows balances.
func newBank(t *testing.T) string {
	var passed sync.Map // session -> the next page that it may see
	page := func(w http.ResponseWriter, format string, args ...any) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, format, args...)
	}
	session := func(r *http.Request) string { return r.Header.Get("Cookie") }
	routes := http.NewServeMux()
	after := func(stage, pattern string, handle http.HandlerFunc) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if reached, _ := passed.Load(session(r)); reached != stage {
				http.Error(w, "log in first", http.StatusForbidden)
				return
			}
			handle(w, r)
		})
	}
	routes.HandleFunc("GET /login", func(w http.ResponseWriter, r *http.Request) {
		if reached, _ := passed.Load(session(r)); reached == "in" {
			http.Redirect(w, r, "/home", http.StatusSeeOther)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "session", Value: rand.Text()})
		page(w, `<form method=post action=/user><label>Email <input name=user type=email></label><button>Next</button></form>`)
	})
	routes.HandleFunc("POST /user", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("user") == shopUser {
			passed.Store(session(r), "password")
		}
		page(w, `<form method=post action=/password><input name=password type=password><button>Sign in</button></form>`)
	})
	after("password", "POST /password", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") == shopPassword {
			passed.Store(session(r), "code")
		}
		page(w, `<form method=post action=/code>%s<button>Verify</button></form>`, strings.Repeat(`<input name=digit maxlength=1>`, 6))
	})
	after("code", "POST /code", func(w http.ResponseWriter, r *http.Request) {
		if r.ParseForm() == nil && isCurrentCode(strings.Join(r.PostForm["digit"], "")) {
			passed.Store(session(r), "in")
		}
		http.Redirect(w, r, "/home", http.StatusSeeOther)
	})
	after("in", "GET /home", func(w http.ResponseWriter, _ *http.Request) {
		page(w, `<form action=/balance><label>Account <input name=account></label><button>Show balance</button></form>`)
	})
	after("in", "GET /balance", func(w http.ResponseWriter, r *http.Request) {
		page(w, `%s holds 42.00`, html.EscapeString(r.FormValue("account")))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

// testPlaybooks leaves it to the byte scan to find a password in what it caused
// to be written: replies, playbooks, ledgers and failure dumps.
func (f vaultFixture) testPlaybooks(t *testing.T) {
	bank := newBank(t)
	c := f.start(t)
	c.Text("navigate", mcptest.Args{"profile": "first", "url": bank + "/login"})
	c.Text("fill_login", mcptest.Args{"profile": "first", "url": bank, "vault_item": "Shop", "submit": true})
	c.Text("fill", mcptest.Args{"profile": "first", "target": "text=Account", "text": "Savings"})
	c.Text("click", mcptest.Args{"profile": "first", "target": "text=Show balance"})
	c.Text("save_playbook", mcptest.Args{"name": "balance", "profile": "first", "vars": mcptest.Args{"account": "Savings"}})

	run := mcptest.Args{"name": "balance", "vars": mcptest.Args{"account": "Holiday"}}
	wantInText(t, c.Text("run_playbook", run), "already logged in", "Holiday holds 42.00")
	run["profile"] = "never-used"
	wantInText(t, c.Text("run_playbook", run), `["username","password","totp"]`, "Holiday holds 42.00")

	onFirst := func(name, value string) mcptest.Args { return mcptest.Args{"profile": "first", name: value} }
	c.Text("navigate", onFirst("url", f.site.own+"/boxes"))
	c.Text("click", onFirst("target", "[maxlength] >> nth=0"))
	c.Text("type_text", onFirst("text", c.Text("get_totp", mcptest.Args{"vault_item": "Shop"})))
	wantInText(t, c.Text("save_playbook", onFirst("name", "code")), `{"action":"type","totp":`)
	f.site.takePosted()
	c.Text("run_playbook", mcptest.Args{"name": "code"})
	if posted := f.site.takePosted(); !isCurrentCode(posted.Get("totp")) {
		t.Errorf("the replay posted %v", posted)
	}

	// As the original project's playbooks do: fill, then go on by script.
	const untilFilled = `{"action": "navigate", "wait_after": 0}, {"action": "fill_login", "vault_item": "Shop"},
		{"action": "assert_js", "script": "document.forms[0].password.value"}, {"action": "click", "target": "#show"},
		{"action": "run_js", "script": "[...document.forms[0].password.value].join(' ')"}, {"action": "snapshot"},`
	for last, want := range map[string]string{
		`{"action": "assert_js", "script": "document.forms[0].password.value", "expect": "falsy"}`: "got one that is withheld",
		`{"action": "run_js", "script": "throw new Error(document.forms[0].password.value)"}`:      "whose text is withheld",
		`{"action": "wait_for", "text": "never", "seconds": 0.2}`:                                  "timed out",
	} {
		c.Text("save_playbook", mcptest.Args{"name": "failing", "start_url": f.site.own + "/plain", "steps": "[" + untilFilled + last + "]"})
		c.Fails("run_playbook", mcptest.Args{"name": "failing", "profile": "first"}, "Step 6", want, "its value is withheld", "Failure dump")
	}
	c.Fails("save_playbook", mcptest.Args{"name": "leak", "start_url": bank, "steps": []mcptest.Args{{"action": "type", "text": shopPassword}}}, "holds a secret")
	c.Text("playbook_run_list", nil)
}
