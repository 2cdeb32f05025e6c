package tools_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/testenv"
)

type instance struct {
	ID       string `json:"instance_id"`
	Profile  string `json:"profile"`
	Source   string `json:"source_profile"`
	PageText string `json:"page_text"`
}

func (d driver) logIn() {
	d.t.Helper()
	d.do("navigate", args{"url": d.site.Handle("/login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "lasting", Value: "1", MaxAge: 3600})
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "2", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		fmt.Fprint(w, "Logged in")
	})})
	d.do("run_js", args{"script": `localStorage.token = "語"`})
}

func (d driver) isLoggedIn(want ...string) {
	d.t.Helper()
	d.do("navigate", args{"url": d.site.URL + "/echo"}, append(want, "lasting=1", "session=2")...)
	d.js("localStorage.token", "語")
}

func (d driver) spawn(given args) (instance, driver) {
	d.t.Helper()
	var spawned instance
	given["url"] = d.site.URL + "/echo"
	d.JSON("spawn_instance", given, &spawned)
	d.profile = spawned.ID
	return spawned, d
}

func (r *rig) clones() []string {
	found, _ := filepath.Glob(filepath.Join(r.dataDir, "*", "*__inst_*"))
	return found
}

func TestLoginsLastAndAreCloned(t *testing.T) {
	t.Parallel()
	first := newRig(t)
	d := first.drive(t, "127.0.0.1")
	d.logIn()
	d.js(`await new Promise(done => indexedDB.open("kept", 7).onsuccess = e => done(e.target.result.close())); sessionStorage.tab = "t"`, "t")

	spawned, clone := d.spawn(args{})
	if spawned.Source != "127.0.0.1" || spawned.Profile != "127.0.0.1__inst_"+spawned.ID || !strings.Contains(spawned.PageText, "session=2") {
		t.Errorf("spawned %+v", spawned)
	}
	clone.isLoggedIn("Instance: " + spawned.ID)
	clone.js(`sessionStorage.tab + (await indexedDB.databases())[0].version`, "t7")
	d.Text("instance_run_js", args{"instance_id": spawned.ID, "script": `document.cookie = "lasting=changed"; localStorage.token = "changed"`})
	d.isLoggedIn()
	if listed := d.Text("list_instances", nil); !strings.Contains(listed, spawned.ID) {
		t.Errorf("listed %s", listed)
	}
	for _, want := range []string{"closed instance_id=", "no such instance_id: "} {
		if got := d.Text("close_instance", args{"instance_id": spawned.ID}); got != want+spawned.ID {
			t.Errorf("close_instance = %q", got)
		}
	}
	clone.fails("get_text", nil, "no such instance_id")
	d.Fails("instance_get_text", args{"instance_id": "127.0.0.1"}, "no such instance_id")

	second := first.another(t)
	second.drive(t, "127.0.0.1").isLoggedIn("Another process holds this profile")
	second.close(t)
	first.close(t)
	if left := first.clones(); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}

	restarted := first.another(t).drive(t, "127.0.0.1")
	restarted.isLoggedIn()
	restarted.js("sessionStorage.tab", "t")
	if logins := len(d.site.Requests("/login")); logins != 1 {
		t.Errorf("the login page was requested %d times", logins)
	}
}

func TestCloneHasTheStorageOfASiteJustLeft(t *testing.T) {
	t.Parallel()
	d := newRig(t).drive(t, "127.0.0.1")
	d.site.Page("/home", "Home")
	d.open(`<button onclick="localStorage.token = 'new'; location = '{other}/home'">Log in</button>`)
	d.click("button", "Home")
	_, clone := d.spawn(args{})
	clone.js("localStorage.token", "new")
}

func TestInstancesExpireAndLeftoversGo(t *testing.T) {
	t.Parallel()
	// No server runs yet, since one would sweep the folder while it is being made.
	r := &rig{site: testsite.New(t), dataDir: t.TempDir()}
	if err := os.MkdirAll(filepath.Join(r.dataDir, "profiles", "old__inst_0123456789ab", "Default"), 0o700); err != nil {
		t.Fatal(err)
	}
	d := r.another(t).drive(t, "")
	d.Fails("spawn_instance", args{"url": d.site.URL, "ttl_seconds": 0}, "ttl_seconds")
	if spawned, _ := d.spawn(args{"ttl_seconds": 0.2, "clone_from_profile": "missing"}); spawned.PageText != "cookies: []" {
		t.Errorf("spawned %+v", spawned)
	}
	eventually(t, "the clones are gone", func() bool { return len(r.clones()) == 0 })
	if listed := d.Text("list_instances", nil); listed != "[]" {
		t.Errorf("listed %s", listed)
	}
}

func TestNamesCannotLeaveTheDataFolder(t *testing.T) {
	t.Parallel()
	d := newRig(t).drive(t, "")
	for _, d.profile = range []string{"..", "../out", "/tmp/out", `a\b`, "C:x", ".hidden", "a\x00", "a__inst_x", strings.Repeat("a", 300)} {
		d.fails("get_url", nil, "bad profile name")
		d.Fails("spawn_instance", args{"url": d.site.URL, "clone_from_profile": d.profile}, "bad profile name")
	}
	if made, _ := os.ReadDir(d.dataDir); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestProfilesRunInParallel(t *testing.T) {
	t.Parallel()
	d := newRig(t).drive(t, "")
	var both, calls sync.WaitGroup
	both.Add(2)
	address := d.site.Handle("/meet", func(w http.ResponseWriter, _ *http.Request) {
		both.Done()
		both.Wait()
		fmt.Fprint(w, "Met")
	})
	for _, name := range []string{"a", "b"} {
		calls.Go(func() {
			if reply, err := d.Call(t.Context(), "navigate", args{"url": address, "profile": name}); err != nil || reply.IsError {
				t.Errorf("%s: %s, %v", name, reply.Text(), err)
			}
		})
	}
	calls.Wait()
}

func TestBrowsersCloseWhenIdleOrTooMany(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *profile.Config) { c.MaxBrowsers, c.Idle = 1, 2*time.Second })
	a, b := r.drive(t, "a"), r.drive(t, "b")
	a.logIn()
	a.isLoggedIn()
	b.open("Other")
	a.do("tabs", nil, "No tabs")
	a.fails("get_text", nil, "closed to save memory", "/echo")
	a.isLoggedIn()
	eventually(t, "the idle browser closes", func() bool { return strings.Contains(a.do("tabs", nil), "No tabs") })
}

func TestLooksLikeADesktopBrowser(t *testing.T) {
	t.Parallel()
	d := newRig(t).drive(t, "127.0.0.1")
	const report = `navigator.userAgentData.getHighEntropyValues(["fullVersionList"]).then(hints => navigator.userAgent + JSON.stringify(hints))`
	for path, script := range map[string]string{
		"/worker.js":  report + `.then(postMessage)`,
		"/shared.js":  `onconnect = e => ` + report + `.then(text => e.ports[0].postMessage(text))`,
		"/service.js": `onmessage = e => fetch("/echo").then(() => ` + report + `).then(text => e.source.postMessage(text))`,
	} {
		d.site.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, script)
		})
	}
	d.site.Page("/frame", `<script>`+report+`.then(text => document.body.append(text))</script>Frame`)
	d.open(`<iframe src={other}/frame></iframe><a href=/echo target=_blank>Popup</a><a href=/file download>File</a>`)
	d.click("text=File")
	d.click("text=Popup", "New tab")
	seen := []string{d.do("wait_for", args{"text": "fullVersionList"}), d.do("run_js", args{"script": report})}
	for _, start := range []string{
		`const port = new Worker("/worker.js")`, `const port = new SharedWorker("/shared.js").port`,
		`const port = navigator.serviceWorker; port.register("/service.js"); (await port.ready).active.postMessage(1)`,
	} {
		seen = append(seen, d.do("run_js", args{"script": start + "; return new Promise(done => port.onmessage = e => done(e.data))"}))
	}
	for _, text := range seen {
		if lacks(t, text, "Headless", `"brands":[]`, `"fullVersionList":[]`); !strings.Contains(text, " Chrome/") {
			t.Errorf("no Chrome in %s", text)
		}
	}
	for _, path := range []string{"/page", "/frame", "/echo", "/worker.js", "/shared.js", "/file", "/favicon.ico"} {
		for _, request := range d.site.Requests(path) {
			lacks(t, path+fmt.Sprint(request.Header), "Headless")
		}
	}
	d.js("[navigator.webdriver, screen.width, outerWidth]", "[false,1920,1280]")
}

func TestRemoteBrowser(t *testing.T) {
	t.Parallel()
	poolDir := t.TempDir()
	pool, err := chrome.Start(chrome.Options{Path: testenv.Browser(t), ProfileDir: poolDir, Args: []string{"--remote-debugging-port=0"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pool.Close() })
	var port string
	eventually(t, "the pool listens", func() (complete bool) {
		written, _ := os.ReadFile(filepath.Join(poolDir, "DevToolsActivePort"))
		port, _, complete = strings.Cut(string(written), "\n")
		return complete
	})
	remote := func(c *profile.Config) { c.ChromePath, c.RemoteURL = "no-local-browser", "http://127.0.0.1:"+port }

	first := newRig(t, remote)
	d := first.drive(t, "127.0.0.1")
	d.logIn()
	first.drive(t, "other").do("navigate", args{"url": d.site.URL + "/echo"}, "cookies: []")
	_, clone := d.spawn(args{})
	clone.isLoggedIn()
	clone.js(`document.cookie = "lasting=changed"`, "lasting=changed")
	d.isLoggedIn()
	lacks(t, d.do("tabs", nil), "Tab 2")

	file := filepath.Join(t.TempDir(), "a.txt")
	if err := os.WriteFile(file, []byte("content"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.site.Page("/frame", "Framed")
	d.open(`<input type=file><a href=/echo download=e.txt>Get</a><iframe src={other}/frame></iframe>`, "Framed")
	d.do("attach_file", args{"selector": "input", "path": file})
	d.js("document.querySelector('input').files[0].text()", "content")
	d.click("a", `"e.txt" not saved`)
	d.open(`<button onclick="window.field = document.createElement('input'); field.type = 'file';
		field.onchange = () => this.after('Got ' + field.files[0].size); field.click()">Upload</button>`)
	d.click("button", "asked for a file")
	d.do("attach_file", args{"selector": "button", "path": file})
	d.do("get_text", nil, "Got 7")

	first.close(t)
	restarted := first.another(t, remote).drive(t, "127.0.0.1")
	restarted.isLoggedIn()
	if err := pool.Close(); err != nil {
		t.Fatal(err)
	}
	restarted.fails("get_text", nil, "AUTOPILOT_CDP_URL")
}
