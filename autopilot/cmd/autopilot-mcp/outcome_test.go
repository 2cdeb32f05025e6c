package main

import (
	"fmt"
	"html/template"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
)

type values = mcptest.Args

// desk is a stage whose site has the pages of testdata/outcomes.html, and keeps what they save.
type desk struct {
	*stage
	*testsite.Site
	saves *saveLog
}

type saveLog struct {
	mu    sync.Mutex
	saved []string
}

func (l *saveLog) add(what string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.saved = append(l.saved, what)
}

func (l *saveLog) drain() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	saved := l.saved
	l.saved = nil
	return saved
}

// newDesk serves /save, which refuses whatever starts with "taken" or "broken".
func newDesk(t testing.TB, settings ...string) desk {
	d := desk{stage: newStage(t, settings...), Site: testsite.New(t), saves: new(saveLog)}
	d.site = d.URL
	for _, page := range template.Must(template.ParseFiles("testdata/outcomes.html")).Templates() {
		d.Handle("/"+page.Name(), func(w http.ResponseWriter, r *http.Request) {
			if err := page.Execute(w, r.URL.Query()); err != nil && r.Context().Err() == nil {
				t.Log(err)
			}
		})
	}
	d.Handle("/save", func(w http.ResponseWriter, r *http.Request) {
		switch what := r.FormValue("what"); {
		case strings.HasPrefix(what, "taken"):
			http.Error(w, "That address belongs to someone else", http.StatusConflict)
		case strings.HasPrefix(what, "broken"):
			http.Error(w, "Something broke", http.StatusInternalServerError)
		default:
			d.saves.add(what + r.FormValue("more"))
			fmt.Fprint(w, "Saved")
		}
	})
	return d
}

func (d desk) sub(name string, test func(desk)) {
	d.stage.sub(name, func(s *stage) {
		d.saves.drain()
		test(desk{stage: s, Site: d.Site, saves: d.saves})
	})
}

func (d desk) open(path string) string { return d.do("navigate", "url", d.URL+path) }

// saved checks what the site has saved since it was last asked.
func (d desk) saved(want ...string) {
	d.t.Helper()
	if got := d.saves.drain(); !slices.Equal(got, want) {
		d.t.Errorf("the site saved %q, want %q", got, want)
	}
}

// record saves a task that starts at a path. A step gives up soon on an element that is not there.
func (d desk) record(name, path string, vars values, task func()) string {
	d.t.Helper()
	d.open(path)
	task()
	reply := d.Text("save_playbook", values{"name": name, "start_url": d.URL + path, "vars": vars})
	d.edit(name, `"record":`, `"seconds": 2, "record":`)
	d.saves.drain()
	return reply
}

func (s *stage) edit(name, old, replacement string) {
	s.t.Helper()
	content, err := os.ReadFile(s.file(name))
	if err == nil {
		err = os.WriteFile(s.file(name), []byte(strings.ReplaceAll(string(content), old, replacement)), 0o600)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

// refuses runs a playbook that must fail, and save nothing.
func (d desk) refuses(name string, vars values, want ...string) string {
	d.t.Helper()
	reply := d.Fails("run_playbook", values{"name": name, "vars": vars}, want...)
	d.saved()
	return reply
}

func TestAnActionIsTiedToItsRecord(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for path, target := range map[string]string{"/search": "#pay-0", "/cards": "#pay-0", "/lines": "li button"} {
		d.sub("search, then act on "+path, func(d desk) {
			reply := d.record("pay", path, values{"n": "INV-137"}, func() {
				d.do("fill", "target", "#q", "text", "INV-137")
				d.do("click", "target", target)
			})
			d.holds(reply, "Check: step 2 acts where", "sends POST /save", `shows "Saved {{n}}"`)
			d.play("pay", values{"n": "INV-13"}, "step 2 acted on", "INV-13")
			d.saved("INV-13")
			d.refuses("pay", values{"n": "INV-20"}, "Step 2 (click)", "INV-20")
		})
	}
	d.sub("a whole cell of the same column", testWholeCells)
	d.sub("files of the first version", testFirstVersionRows)
	d.sub("a reused row", testReusedRow)
	d.sub("a value in a selector", testValueInSelector)
}

func testWholeCells(d desk) {
	d.record("delete", "/customers", values{"who": "Birch"}, func() {
		d.holds(d.do("click", "target", d.refs(`button "Delete"`)[0]), `] in "Birch".`)
	})
	d.edit("delete", `"seconds": 2`, `"seconds": 0.3`)
	for _, who := range []string{"Acme", "Dale", "PO-7", "Fir", "*", "elm", ""} {
		d.refuses("delete", values{"who": who}, "as the whole of Customer")
	}
	d.refuses("delete", values{"who": "Twin"}, "ambiguous")
	d.edit("delete", `"seconds": 0.3,`, "")
	for _, who := range []string{"Acme Holdings", "A*B (1)"} {
		d.play("delete", values{"who": who})
		d.saved(who)
	}
}

func testFirstVersionRows(d desk) {
	const byWords = `[{"action": "navigate"}, {"action": "click", "role": "button", "name": "Delete", "within_words": %q, "seconds": 0.3}]`
	d.write("old", "/customers", fmt.Sprintf(byWords, "{{who}}"))
	for _, who := range []string{"Acme", "Dale", "PO-7"} {
		d.refuses("old", values{"who": who}, "must be a whole cell")
	}
	d.play("old", values{"who": "Cedar"})
	d.write("old", "/customers", fmt.Sprintf(byWords, "Acme"))
	d.play("old", nil)
	d.saved("Cedar", "Acme Holdings")

	d.write("old", "/search", `[{"action": "navigate"}, {"action": "fill", "target": "#q", "text": "{{n}}"},
		{"action": "click", "target": "#pay-0", "role": "button", "name": "Pay", "seconds": 0.3}]`)
	d.refuses("old", values{"n": "INV-13"}, "ambiguous")
}

func testReusedRow(d desk) {
	d.open("/recycled")
	refs := d.refs(`button "Release"`)
	d.do("click", "target", refs[0])
	d.do("click", "target", refs[0]) // its status has changed, and its record has not
	d.do("click", "target", "text=Next")
	d.Fails("click", values{"profile": "127.0.0.1", "target": refs[1]}, "stale", "another record")
	d.holds(d.do("click", "target", d.refs(`button "Release"`)[1]), `in "PR-4`)
	d.saved("PR-1", "PR-1", "PR-4")
}

func testValueInSelector(d desk) {
	d.record("open", "/customers", values{"who": "Cedar"}, func() { d.do("click", "target", "role=row >> text=Cedar", "mode", "double") })
	d.play("open", values{"who": "Elm"})
	d.saved("Elm")
	d.refuses("open", values{"who": "Acme"}, "Acme")

	d.open("/customers")
	d.Fails("save_playbook", values{"name": "elsewhere", "profile": "127.0.0.1", "start_url": "https://shop.example/"}, "never opened")
}

func TestAnActionHasAnOutcome(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.sub("a refused form", testRefusedForm)
	d.sub("a tick", testTickIsAState)
	d.sub("a late save", testLateSave)
	d.sub("a changed value", testChangedValue)
	d.sub("an editor with its own model", testEditorWithAModel)
	d.sub("a click that could be lost", testClickArrives)
	d.sub("typing", testTypedValues)
	d.sub("a field in a group that shows a value", testGroupHoldsValue)
	d.sub("a hidden file input", testHiddenUpload)
	d.sub("a failed choice", testFailedChoice)
	d.sub("a count in a name", testCountInName)
}

func testRefusedForm(d desk) {
	d.open("/email")
	d.do("fill", "target", "#email", "text", "ann")
	d.holds(d.do("click", "target", "text=Save"), "The browser did not send the form: Email: ", "@")
	d.Fails("save_playbook", values{"name": "email", "start_url": d.URL + "/email"}, "refused when it was recorded")
	d.do("fill", "target", "#email", "text", "ann@example.test")
	d.holds(d.do("click", "target", "text=Save"), "Sent POST "+d.URL+"/save, answered 200.")
	d.Text("save_playbook", values{"name": "email", "start_url": d.URL + "/email", "vars": values{"email": "ann@example.test"}})
	d.saved("ann@example.test")
	d.write("unchecked", "/email", `[{"action": "navigate"}, {"action": "fill", "target": "#email", "text": "{{email}}"}, {"action": "click", "target": "button"}]`)

	for _, name := range []string{"email", "unchecked"} {
		d.refuses(name, values{"email": "bob"}, "Outcome: rejected", "the browser did not send the form: Email: ")
		d.refuses(name, values{"email": "taken@example.test"}, "Outcome: rejected", "That address belongs to someone else")
		if run := d.lastRun(name); run.Status != ledger.Rejected || run.Sent != nil {
			d.t.Errorf("the ledger has %+v", run)
		}
		d.refuses(name, values{"email": "taken@example.test"}, "Outcome: rejected")
		d.refuses(name, values{"email": "broken@example.test"}, "Outcome: unknown", "answered 500", "Something broke")
		d.play(name, values{"email": "bob@example.test"})
		d.saved("bob@example.test")
	}
}

func testTickIsAState(d desk) {
	for _, tick := range []func() string{
		func() string { return d.do("click", "target", "text=Urgent") },
		func() string { return d.do("press_key", "selector", "#urgent", "key", "Space") },
	} {
		d.record("urgent", "/urgent?id=B-1", values{"id": "B-1"}, func() {
			d.holds(tick(), "It is now checked.")
			d.do("click", "target", "text=Save")
		})
		d.play("urgent", values{"id": "B-2"})
		d.play("urgent", values{"id": "B-3"})
		d.saved("true", "true")
	}
}

func testLateSave(d desk) {
	d.holds(d.record("late", "/late", nil, func() { d.do("click", "target", "text=Save") }), "sends POST /save")
	if output, err := command(d.t, d.settings, "run", "late", "--profile", "other").CombinedOutput(); err != nil {
		d.t.Errorf("%v: %s", err, output)
	}
	d.saved("late")
}

func testChangedValue(d desk) {
	d.open("/amount")
	d.holds(d.do("fill", "target", "#amount", "text", "7000"), `the field "Amount" holds "5000.00"`)
	for _, path := range []string{"/amount", "/amount?timer"} {
		d.record("amount", path, values{"sum": "120"}, func() {
			d.do("fill", "target", "#amount", "text", "120")
			d.do("click", "target", "text=Save")
		})
		d.play("amount", values{"sum": "7.5"})
		d.saved("7.50")
		d.refuses("amount", values{"sum": "7000"}, `holds "5000.00", not "7000"`, "Outcome: rejected")
	}
}

func testEditorWithAModel(d desk) {
	d.record("note", "/editor", values{"text": "first"}, func() {
		d.do("fill", "target", "#body", "text", "first")
		d.do("click", "target", "text=Save")
	})
	d.play("note", values{"text": "one\ntwo"})
	d.saved("one/two")
}

func testClickArrives(d desk) {
	d.open("/shift")
	d.do("fill", "target", "#q", "text", "x")
	d.do("click", "target", "#send")
	d.do("click", "target", "#icon")
	d.do("fill", "target", "#lock", "text", "x")
	d.Fails("click", values{"profile": "127.0.0.1", "target": "#locked"}, "did not arrive")
	d.saved("sent", "icon")
}

func testTypedValues(d desk) {
	d.open("/post?to=/save")
	d.holds(d.do("type_text", "text", "abc"), "no field has the focus")
	d.do("click", "target", "[name=what]")
	d.holds(d.do("type_text", "text", "abc"), `Typed 3 characters into textbox "What"`)

	d.write("type", "/post?to=/save", `[{"action": "navigate"}, {"action": "type", "target": "[name=what]", "text": "{{a}}"},
		{"action": "type", "target": "[name=more]", "text": "{{b}}\n"}]`)
	d.play("type", values{"a": "one\r\n", "b": "two\nthree"})
	d.saved("onetwo three")
	d.refuses("type", values{"a": "one", "b": nil}, "variable b is null")
}

func testGroupHoldsValue(d desk) {
	d.record("group", "/group", values{"customer": "Acme"}, func() {
		d.do("fill", "target", "#customer", "text", "Acme")
		d.do("select_option", "target", "#to", "value", "B")
		d.do("click", "target", "text=Save")
	})
	d.play("group", values{"customer": "Birch"})
	d.saved("BirchAB")
}

// sampleFile writes a small file, and returns its path.
func sampleFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func testHiddenUpload(d desk) {
	first := sampleFile(d.t, "first.txt", "1")
	d.record("upload", "/upload", values{"file": first}, func() { d.do("attach_file", "selector", d.refs("button")[1], "path", first) })
	d.play("upload", values{"file": sampleFile(d.t, "second.txt", "2")})
	d.saved("second.txt")
}

func testFailedChoice(d desk) {
	d.record("choose", "/list", nil, func() {
		d.Fails("select_option", values{"profile": "127.0.0.1", "target": "#category", "value": "Hot"})
		if d.do("run_js", "script", "items.hidden") == "true" {
			d.do("click", "target", "#category")
		}
		d.do("click", "target", "text=Hotel")
		d.do("click", "target", "text=Save")
	})
	d.play("choose", nil)
	d.saved("Hotel")
}

func testCountInName(d desk) {
	d.record("all", "/count?n=269", nil, func() { d.do("click", "target", "text=Select all") })
	d.edit("all", "n=269", "n=270")
	d.play("all", nil, `is now called "Select all 270 invoices"`)
	d.saved("all")

	d.record("order", "/count?n=269", nil, func() { d.do("click", "target", "text=details") })
	d.edit("order", "n=269", "n=270")
	d.edit("order", `"click",`, `"click", "seconds": 0.3,`)
	d.refuses("order", nil, `no link "Order 269 details"`)
}

// serveLogin puts /private, a page that saves, behind the form at /signin. It returns
// the function that ends every session.
func (d desk) serveLogin() (logOut func()) {
	var sessions sync.Map
	isIn := func(r *http.Request) bool {
		_, known := sessions.Load(r.Header.Get("Cookie"))
		return known
	}
	d.Handle("/session", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("user") != "clerk" || r.FormValue("password") != "open sesame" {
			fmt.Fprint(w, `<!doctype html><p role=alert class=error>Wrong password</p>`)
			return
		}
		d.saves.add("login")
		cookie := http.Cookie{Name: "session", Value: fmt.Sprint(len(d.Requests("/session")))}
		sessions.Store(cookie.String(), true)
		http.SetCookie(w, &cookie)
		http.Redirect(w, r, "/private", http.StatusSeeOther)
	})
	d.Handle("/private", func(w http.ResponseWriter, r *http.Request) {
		if !isIn(r) {
			http.Redirect(w, r, "/signin", http.StatusSeeOther)
			return
		}
		fmt.Fprint(w, `<!doctype html><form method=post action=/save><input name=what aria-label=What><button>Send</button></form>`)
	})
	return sessions.Clear
}

func TestAPlaybookLogsInWhenItNeedsTo(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	logOut := d.serveLogin()
	task := func() {
		d.do("fill", "target", "[name=what]", "text", "first")
		d.do("click", "target", "text=Send")
	}
	d.record("inside", "/private", values{"what": "first"}, func() {
		d.do("fill", "target", "[name=user]", "text", "clerk")
		d.do("fill", "target", "[name=password]", "text", "open sesame")
		d.do("click", "target", "text=Sign in")
		task()
	})
	d.holds(d.record("before", "/private", values{"what": "first"}, task), "If it has to log in, it also needs: password")
	d.write("first version", "/private", `[{"action": "navigate"}, {"action": "fill", "target": "[name=user]", "text": "clerk"},
		{"action": "fill", "target": "[name=password]", "text": "{{password}}"}, {"action": "click", "role": "button", "name": "Sign in"},
		{"action": "fill", "target": "[name=what]", "text": "{{what}}"}, {"action": "click", "target": "button"}]`)

	for _, name := range []string{"inside", "before", "first version"} {
		d.play(name, values{"what": "in"})
		d.saved("in")
		logOut()
		d.refuses(name, values{"what": "out"}, "missing variable password")
		reply := d.refuses(name, values{"what": "out", "password": "not the one"}, "the login failed", "Wrong password")
		if strings.Contains(reply, "rejected") {
			t.Errorf("a wrong password is no fault of the values: %s", reply)
		}
		d.play(name, values{"what": "out", "password": "open sesame"})
		d.saved("login", "out")
	}
}
