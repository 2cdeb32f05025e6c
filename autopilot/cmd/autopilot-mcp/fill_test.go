package main

import (
	"bytes"
	"maps"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/login"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// loginPage is a server's page on the login site.
type loginPage struct {
	vaultServer
	site    *loginSite
	profile string
}

func (f vaultFixture) startPage(t *testing.T, settings ...string) loginPage {
	return loginPage{f.start(t, settings...), f.site, "127.0.0.1"}
}

// args adds the profile to pairs of names and values.
func (p loginPage) args(pairs ...any) mcptest.Args {
	args := mcptest.Args{"profile": p.profile}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i].(string)] = pairs[i+1]
	}
	return args
}

// open takes a path on the site, or a whole address.
func (p loginPage) open(address string) {
	if strings.HasPrefix(address, "/") {
		address = p.site.own + address
	}
	p.Text("navigate", p.args("url", address))
}

func (p loginPage) loginArgs(more mcptest.Args) mcptest.Args {
	args := mcptest.Args{"url": p.site.own, "vault_item": "Plain"}
	if p.profile != "127.0.0.1" {
		args["profile"] = p.profile
	}
	maps.Copy(args, more)
	return args
}

func (p loginPage) fill(more mcptest.Args) (result login.Result) {
	p.JSON("fill_login", p.loginArgs(more), &result)
	return result
}

func (p loginPage) script(source string) string { return p.Text("run_js", p.args("script", source)) }

func framed(address, options string) string {
	return "/framed?src=" + url.QueryEscape(address) + options
}

func (f vaultFixture) testFill(t *testing.T) {
	f.site = newLoginSite(t) // the logins match it on any port
	p := f.startPage(t)
	p.profile = "fill"
	wantPosted := func(page string, want url.Values) {
		t.Helper()
		got := f.site.takePosted()
		if got.Has("totp") && isCurrentCode(got.Get("totp")) {
			got["totp"][0] = "current"
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s was sent (-want +got):\n%s", page, diff)
		}
	}
	with := func(name, value string) url.Values {
		return url.Values{"username": {shopUser}, "password": {shopPassword}, name: {value}}
	}
	both := with("username", shopUser)

	for _, c := range []struct {
		page   string
		args   mcptest.Args
		posted url.Values
		fields string
	}{
		{"/plain", nil, both, "username password"},
		{"/plain", mcptest.Args{"vault_item": "Shop"}, both, "username password"},
		{"/gated", nil, both, "username password"},
		{"/unlabelled", mcptest.Args{"vault_item": "Shop"}, url.Values{"a": {shopUser}, "password": {shopPassword}, "totp": {"current"}}, "username password totp"},
		{"/guarded", nil, both, "username password"},
		{"/crowded", nil, both, "username password"},
		{"/formless", nil, both, "username password"},
		{"/formless?link", nil, both, "username password"},
		{"/formless?slot", nil, both, "username password"},
		{"/redrawn", mcptest.Args{"vault_item": "Shop"}, with("totp", "current"), "username password totp"},
		{"/signup", nil, both, "username password"},
		{"/first", mcptest.Args{"vault_item": "Shop"}, with("totp", "current"), "username password totp"},
		{"/first", mcptest.Args{"vault_item": "Shop", "username_selector": "[type=email]", "password_selector": "[name=password]"}, with("totp", "current"), "username password totp"},
		{"/app", mcptest.Args{"vault_item": "Shop"}, with("totp", "current"), "username password totp"},
		{"/keys", mcptest.Args{"password_mode": "keystroke", "username_selector": "#a", "password_selector": "input:visible >> nth=1"}, with("keys", "35"), "username password"},
		{framed("/form", ""), nil, both, "username password"},
		{f.site.other + framed(f.site.own+"/form", ""), mcptest.Args{"password_mode": "keystroke"}, both, "username password"},
	} {
		p.open(c.page)
		args := mcptest.Args{"submit": true}
		maps.Copy(args, c.args)
		if got := p.fill(args); !got.Submitted || got.Note != "" || strings.Join(got.FieldsFilled, " ") != c.fields {
			t.Errorf("%s: %+v", c.page, got)
		}
		p.Text("wait_for", p.args("text", "Welcome"))
		wantPosted(c.page, c.posted)
	}

	p.open("/first")
	wantInText(t, p.fill(nil).Note, "submit=true")
	wantPosted("a form that was not submitted", url.Values{})
	wantInText(t, p.fill(mcptest.Args{"submit": true}).Note, "has no TOTP secret")
	wantPosted("/first with no TOTP secret", both)

	p.open("/again")
	wantInText(t, p.fill(mcptest.Args{"submit": true}).Note, "may have failed")
	wantPosted("a site that rejects the password", both)

	var instance struct {
		ID string `json:"instance_id"`
	}
	p.JSON("spawn_instance", p.args("url", f.site.own+"/form"), &instance)
	p.Text("instance_fill_login", mcptest.Args{"instance_id": instance.ID, "url": f.site.own, "vault_item": "Plain", "submit": true})
	wantPosted("an instance", both)
}

func (f vaultFixture) testFillRefusals(t *testing.T) {
	p := f.startPage(t)
	p.profile = "refusals"
	p.Fails("fill_login", p.loginArgs(nil), "navigate to the login page")
	for _, c := range []struct {
		page string
		args mcptest.Args
		want string
	}{
		{"/form", mcptest.Args{"vault_item": ""}, "4 logins match"},
		{"/form", mcptest.Args{"vault_item": "", "account": "cy"}, "reprompt"},
		{"/form", mcptest.Args{"vault_item": "Secure"}, "is for https"},
		{f.site.other + "/form", nil, "origin " + f.site.other + " does not match"},
		{framed(f.site.other+"/form", ""), nil, "does not match"},
		{framed(f.site.other+"/form", ""), mcptest.Args{"password_selector": "[type=password]"}, "does not match"},
		{framed("/form", "&sandbox"), nil, "no web origin"},
		{framed("/form", "&faint"), mcptest.Args{"password_selector": "[type=password]"}, "hidden (transparent)"},
		{"/hidden", nil, "only a field that a person could type into"},
		{"/hidden", mcptest.Args{"password_selector": "input"}, "is hidden"},
		{"/thief", mcptest.Args{"password_mode": "keystroke"}, "took the focus"},
	} {
		p.open(c.page)
		p.Fails("fill_login", p.loginArgs(c.args), c.want)
		if c.page != "/thief" && strings.Contains(p.script("1"), "withheld") {
			t.Errorf("%s was given the password", c.page)
		}
	}
}

const (
	readPasswordScript = `[...document.querySelector("[name=password]").value].reverse().join("")`
	withheld           = "withheld"
)

func (f vaultFixture) testStandardGuard(t *testing.T) {
	p := f.startPage(t)
	p.open("/plain")
	p.fill(nil)
	wantInText(t, p.script(readPasswordScript), withheld)
	if text := p.Fails("run_js", p.args("script", "throw new Error("+readPasswordScript+")"), withheld); strings.Contains(text, "9Tj3vK") {
		t.Errorf("the error gave the password away: %s", text)
	}
	wantInText(t, f.audit(t), `"event":"run_js","outcome":"result withheld","url":"`+f.site.own+`/plain"`, "throw new Error")

	// A shown password must look exactly as it does with dots.
	picture := func() []byte {
		p.script("document.activeElement.blur()")
		return p.Reply("screenshot", p.args("target", "[name=password]")).Blocks[0].Image
	}
	dotted := picture()
	p.Text("click", p.args("target", "#show"))
	if shown := picture(); len(shown) == 0 || !bytes.Equal(shown, dotted) {
		t.Error("the screenshot shows the password")
	}
	p.Text("press_key", p.args("key", "Backspace", "selector", "[name=password]"))
	p.Text("snapshot", p.args()) // a part of the password is left for the byte scan to find

	p.script(`const field = document.forms[0].password; window.kept = field.value; field.value = ""; field.remove()`)
	wantInText(t, p.script("[...kept].reverse().join()"), withheld)
	p.Text("tabs", p.args("action", "new"))
	wantInText(t, p.script("1"), withheld)
	p.Text("tabs", p.args("action", "close"))

	for _, page := range []string{"/plain", "/spa"} {
		p.open(page)
		p.fill(nil)
		wantInText(t, p.script("go.click()"), withheld)
		if got := p.script("6 * 7"); got != "42" {
			t.Errorf("after the login on %s, a script gives %q", page, got)
		}
	}

	p.open("/plain")
	p.fill(nil)
	f.site.takePosted()
	f.breakAudit(t)
	p.Fails("run_js", p.args("script", "go.click()"), "audit record")
	if posted := f.site.takePosted(); len(posted) > 0 {
		t.Error("a script ran without its audit record")
	}
}

func (f vaultFixture) testStrictGuard(t *testing.T) {
	const strict = "AUTOPILOT_SECRET_GUARD=strict"
	p := f.startPage(t, strict)
	p.Fails("reveal_credentials", mcptest.Args{"vault_item": "Plain", "reason": "curious"}, strict)
	p.Fails("update_login", mcptest.Args{"id_or_url": "Plain", "url": f.site.other}, strict)

	p.open("/plain")
	p.script("1")
	p.Fails("fill_login", p.loginArgs(nil), strict, "a script has run")
	p.open("/plain")
	p.Fails("fill_login", p.loginArgs(mcptest.Args{"password_selector": "[name=username]"}), strict, "password field")
	p.fill(nil)
	f.site.takePosted()
	p.Fails("run_js", p.args("script", "go.click()"), strict)
	wantInText(t, f.audit(t), `"outcome":"refused"`)
	if posted := f.site.takePosted(); len(posted) > 0 {
		t.Error("a refused script ran")
	}
	p.Text("click", p.args("target", "#go"))
	if got := p.script("6 * 7"); got != "42" {
		t.Errorf("after the login, a script gives %q", got)
	}

	p.open("/spa")
	p.fill(mcptest.Args{"submit": true})
	p.Fails("run_js", p.args("script", "1"), strict)
}

// leakyProfile is where the browser itself keeps a password, in its history and
// cache, because the site has put it in an address.
const leakyProfile = "leaky"

// testLeakySite takes a password through success, failure and timeout, for the byte scan.
func (f vaultFixture) testLeakySite(t *testing.T) {
	p := f.startPage(t)
	p.profile = leakyProfile
	p.open("/leaky")
	wantInText(t, p.fill(mcptest.Args{"submit": true}).URL, "password=[masked]")
	for _, tool := range []string{"get_text", "get_url", "snapshot", "get_errors", "tabs"} {
		wantInText(t, p.Text(tool, p.args()), "[masked]")
	}
	wantInText(t, p.Text("click", p.args("target", "button")), "[masked]")
	wantInText(t, p.script("btoa(location.href).split('').reverse().join('')"), withheld)
	p.Fails("wait_for", p.args("text", "never shown", "timeout_seconds", 0.1), "timed out", "[masked]")
	p.Fails("click", p.args("target", "p, input"), "[masked]")
	p.Fails("navigate", p.args("url", "ftp://"+url.QueryEscape(shopPassword)))
}
