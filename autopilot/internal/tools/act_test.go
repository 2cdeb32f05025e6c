package tools_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/shared/testenv"
)

// logging is a script that keeps the events of some kinds, and marks any that are not trusted.
func logging(kinds string) string {
	return `<script>var log = []; for (const kind of "` + kinds + `".split(" "))
		addEventListener(kind, e => log.push((e.isTrusted ? "" : "fake ") + kind + ":" + (e.key ?? e.target.id)), true)</script>`
}

func TestTargets(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.run(t, "forms of target", func(t *testing.T, d driver) {
		d.open(logging("click") + `<h1>Save</h1><button id=a>Save</button><button id=b class=x>Save draft</button><button class=x hidden>Old</button>
			<ul><li>Tea <a id=c href=#>Add</a><li>Milk, 1 > 0 <a id=d href=#>Add</a></ul><button id=e aria-label="Close" style="padding:9px"></button>
			<x-y id=host><template shadowrootmode=open><p><button id=f>Deep</button></template></x-y><input id=g type=submit value="It's done"><i id="1:a">i</i>`)
		for target, want := range map[string]string{
			"text=save": "a", `text="Save"`: "a", "text=draft": "b", "text=/^Save d/": "b", "text=Close": "e", "text=It's done": "g",
			".x": "b", "button.x:visible": "b", `li:has-text("milk, 1 > 0") a`: "d", "li:has-text('Tea') > a": "c", `button:text-is("Save")`: "a",
			`li:has(a:text("Add")):not(:has-text("Tea")) a`: "d", "li >> nth=0 >> text=Add": "c", "#none, h1 + button": "a", `#\31 \:a`: "1:a",
			`role=button[name="Save draft"]`: "b", "//li[2]/a": "d", "xpath=//button[1]": "a", "#host button": "host", "@" + d.ref(`"Close"`): "e",
		} {
			d.click(target)
			d.js("log.pop() // "+target, "click:"+want)
		}
		d.fails("click", args{"target": "text=Add"}, "ambiguous", "2 elements", `in "Tea Add"`)
		d.fails("click", args{"target": "a[["}, "not a valid selector")
		d.fails("click", args{"x": 5}, "both x and y")
		d.fails("click", args{"x": 5, "y": 5000}, "outside")
		d.js("log", "[]")
	})

	r.run(t, "frames and shadow roots", func(t *testing.T, d driver) {
		widget := func(name string) string {
			return fmt.Sprintf(`<input aria-label="%s field"><button onclick="this.after('%[1]s got ' + this.previousSibling.value + event.isTrusted)">%[1]s button</button>`, name)
		}
		d.site.Page("/same", widget("same"))
		d.site.Page("/nested", `<div style="height:400px"></div>`+widget("nested"))
		d.site.Page("/cross", widget("cross")+`<div style="height:300px"></div><iframe src="`+d.site.URL+`/nested"></iframe>`)
		d.open(`<iframe src=/same style="border:9px solid;padding:20px"></iframe><div><template shadowrootmode=open>`+widget("open")+`</template></div>
			<div id=c><b>slotted</b></div><script>c.attachShadow({mode: "closed"}).innerHTML = `+"`<slot></slot>"+widget("closed")+"`"+`</script>
			<div style="height:3000px"></div><iframe src="{other}/cross" width=500></iframe>`,
			"same button", "cross button", "nested button", "open button", "closed button", "slotted")
		for _, name := range []string{"nested", "same", "cross", "open", "closed"} {
			d.do("fill", args{"target": d.ref(`"` + name + ` field"`), "text": "é"})
			d.do("type_text", args{"text": "!"})
			d.click("text="+name+" button", name+" got é!true")
		}
	})

	r.run(t, "waits for an element to come, stop and clear", func(t *testing.T, d driver) {
		d.open(logging("click") + `<div id=veil style="position:fixed;inset:0"></div><script>
			setTimeout(() => document.body.insertAdjacentHTML("beforeend", "<button id=b disabled>Late</button>"), 200);
			setTimeout(() => b.disabled = false, 300);
			setTimeout(() => { veil.remove(); b.animate({translate: ["900px 0", "0 0"]}, 200) }, 400)</script>Loading`)
		d.click("#b")
		d.js("log", `["click:b"]`)
	})

	r.run(t, "gets past sticky bars, panes and styled boxes", func(t *testing.T, d driver) {
		d.open(`<style>html { scroll-behavior: smooth }</style><div style="position:fixed;inset:0 0 40% 0;background:#ccc;z-index:1"></div><div style="height:2000px"></div>
			<div style="height:60px;overflow:auto"><div style="height:500px"></div><input id=a type=checkbox></div>
			<input id=b type=checkbox style="display:none"><label for=b>Styled</label>
			<label style="position:relative"><input id=c type=checkbox><span style="position:absolute;inset:0"></span></label><div style="height:2000px"></div>`)
		for _, id := range []string{"a", "b", "c"} {
			d.click("#" + id)
			d.js(id+".checked", "true")
		}
	})

	r.run(t, "components with slots", func(t *testing.T, d driver) {
		d.open(`<x-box id=box><template shadowrootmode=open><label><input type=checkbox style="opacity:0;position:absolute"><span><slot></slot></span></label></template>Agree</x-box>
			<x-go id=go><template shadowrootmode=open><button disabled><slot></slot></button></template>Go</x-go>`)
		d.click("text=Agree", `checkbox "Agree"`)
		d.js("box.shadowRoot.querySelector('input').checked", "true")
		d.givesUp("click", args{"target": "#go"}, "disabled")
	})

	r.run(t, "hover, double, right and point", func(t *testing.T, d driver) {
		d.open(logging("dblclick contextmenu") + `<style>#sub { display: none } @media (hover: hover) { #menu:hover #sub { display: block } }</style>
			<button id=b style="position:fixed;left:300px;top:0;height:50px" onclick="this.append('!')">Hit</button><div id=menu>Menu<p id=sub>Inside</div>`)
		d.do("hover", args{"target": "text=Menu"}, "Inside")
		d.do("click", args{"x": 310, "y": 20}, "Clicked (310, 20). Current URL: ", "Hit!")
		d.do("click", args{"target": "#b", "mode": "double"})
		d.do("click", args{"target": "#b", "mode": "right"})
		d.js("log", `["dblclick:b","contextmenu:b"]`)
	})

	r.run(t, "drag", func(t *testing.T, d driver) {
		d.open(`<p id=a draggable=true ondragstart="event.dataTransfer.setData('text', 'cargo')">A</p><p id=b onmousedown="window.held = 'mouse'; return false">B</p>
			<div style="height:1500px"></div><p id=bin ondragover="return false" ondrop="this.append(event.dataTransfer.getData('text')); return false" onmouseup="this.append(window.held ?? '')">Bin:`)
		d.do("drag", args{"target": "#a", "to": "#bin"}, "Bin:cargo")
		d.do("drag", args{"target": "#b", "to": "#bin"}, "Bin:cargomouse")
	})

	r.run(t, "scroll", func(t *testing.T, d driver) {
		d.open(`<div style="height:3000px">Tall</div>`)
		d.do("scroll", args{"direction": "sideways"}, "down")
		d.js("scrollY", "500")
		d.do("scroll", args{"direction": "up"})
		d.do("scroll", args{"direction": "up"}, "no further")
		d.open(`<div id=pane style="height:100px;width:200px;overflow:auto"><div style="height:3000px">Tall</div></div>`)
		d.do("scroll", nil)
		d.js("pane.scrollTop", "500")
		d.open(`<div style="height:500px" onwheel="this.append(event.deltaY)">Map </div>`)
		d.do("scroll", nil)
		d.do("wait_for", args{"text": "Map 500"})
	})

	r.run(t, "what is in the way is named", func(t *testing.T, d driver) {
		d.site.Page("/inner", `<button id=framed onclick="fetch('/pressed')">Framed</button>`)
		d.open(logging("click input") + `<button id=off disabled>Off</button><p hidden id=unseen>x</p><select id=list><option>Red</select>
		<button id=trap onmousemove="pop.hidden = false">Trap</button><div id=pop hidden style="position:fixed;inset:0">Offer</div>
		<div style="position:relative"><button id=under>Pay</button><input id=field><iframe src=/inner></iframe><div id=cookies style="position:absolute;inset:0">We use cookies</div></div>`)
		d.givesUp("click", args{"target": "#under"}, `button "Pay"`, `covered by <div#cookies> "We use cookies"`)
		d.givesUp("click", args{"target": "#framed"}, "covered by <div#cookies>")
		d.givesUp("fill", args{"target": "#field", "text": "x"}, "covered by <div#cookies>")
		d.givesUp("click", args{"target": "#off"}, "disabled")
		d.givesUp("click", args{"target": "#unseen"}, "not visible")
		d.givesUp("click", args{"target": "#none"}, "no element matches")
		d.givesUp("select_option", args{"target": "#list", "value": "Blue"}, `no option "Blue"`, `"Red"`)
		d.givesUp("fill", args{"target": "#off", "text": "x"}, "not an editable")
		d.givesUp("click", args{"target": "#trap"}, "covered by <div#pop>")
		d.js(`log.filter(entry => entry != "click:pop" && entry != "click:")`, "[]")
		if len(d.site.Requests("/pressed")) > 0 {
			t.Error("the covered frame was clicked")
		}
	})
}

func TestForms(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.run(t, "a login form", func(t *testing.T, d driver) {
		d.site.Page("/in", "Welcome")
		d.open(`<form method=post action=/in><label>User <input name=user value=old></label><input name=pass type=password>
			<select name=role><option value=r>Reader<option value=w>Writer</select><label><input type=checkbox name=keep>Keep</label></form><script>document.forms[0].append(document.createElement("button"))</script>`)
		d.do("fill", args{"target": "text=User", "text": "田中 😀"})
		lacks(t, d.do("fill", args{"target": "[name=pass]", "text": "hunter2"})+d.do("snapshot", nil), "hunter2")
		d.do("select_option", args{"target": "select", "value": "writer"})
		d.click("text=Keep")
		d.do("press_key", args{"key": "Enter", "selector": "[name=pass]"}, "Enter", "[name=pass]", d.site.URL+"/in", "Welcome")
		if got := d.site.Requests("/in")[0].PostForm.Encode(); got != "keep=on&pass=hunter2&role=w&user=%E7%94%B0%E4%B8%AD+%F0%9F%98%80" {
			t.Errorf("the server got %s", got)
		}
	})

	r.run(t, "every kind of field", func(t *testing.T, d driver) {
		d.open(logging("input") + `<textarea id=area>old</textarea><div id=rich contenteditable><p>old <b>rich</b><p>text</div><input id=mail type=email value=a@b.c>
			<input id=count type=number value=1><input id=day type=date><input id=short maxlength=3><input id=full value=old><iframe srcdoc="<body id=editor contenteditable>old"></iframe>`)
		for id, text := range map[string]string{"area": "one\ntwo", "rich": "新しい 👩‍👩‍👧", "mail": "x@y.z", "count": "12.5", "full": ""} {
			lacks(t, d.do("fill", args{"target": "#" + id, "text": text}), "changed")
			d.js(id+".value ?? "+id+".innerText.trim()", text)
		}
		d.js(`log.some(entry => entry.startsWith("fake"))`, "false")
		d.do("fill", args{"target": "#day", "text": "2031-02-03"})
		d.js("day.value", "2031-02-03")
		d.fails("fill", args{"target": "#day", "text": "3 Feb"}, "2031-12-24")
		d.fails("fill", args{"target": "#count", "text": "many"}, "number")
		d.do("fill", args{"target": "#short", "text": "abcdef"}, `holds "abc"`)
		d.do("fill", args{"target": "#editor", "text": "new"})
		d.js("frames[0].document.body.innerText", "new")
	})

	r.run(t, "an editor that keeps its own text", func(t *testing.T, d driver) {
		d.open(`<div id=editor><input hidden><textarea onkeydown="window.all = event.key == 'a'"
			oninput="code.innerText = (window.all ? '' : code.innerText) + this.value; this.value = ''"></textarea><pre id=code>old</pre></div>`)
		d.do("fill", args{"target": "#editor", "text": "new"})
		d.js("code.innerText", "new")
	})

	r.run(t, "React", func(t *testing.T, d driver) {
		for _, name := range []string{"react", "react-dom"} {
			file := filepath.Join("..", "..", "..", ".ci", "node", "node_modules", name, "umd", name+".production.min.js")
			if _, err := os.Stat(file); err != nil {
				testenv.Missing(t, "React is missing; run npm --prefix .ci/node ci")
			}
			d.site.Handle("/"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
		}
		d.open(`<div id=app></div><script src=/react></script><script src=/react-dom></script><script>
			const h = React.createElement;
			ReactDOM.createRoot(app).render(h(() => {
				const [state, set] = React.useState({text: "old", day: "", pick: "a", on: false});
				const bind = (id, prop = "value") => ({id, [prop]: state[id], onChange: e => set({...state, [id]: e.target[prop]})});
				return [h("input", bind("text")), h("input", {type: "date", ...bind("day")}), h("input", {type: "checkbox", ...bind("on", "checked")}),
					h("select", bind("pick"), h("option", null, "a"), h("option", null, "b"), h("option", null, "c")), h("p", null, Object.values(state).join())];
			}))</script>`, "old,,a,false")
		d.do("fill", args{"target": "#text", "text": "東京 🎌"})
		d.do("fill", args{"target": "#day", "text": "2031-02-03"})
		d.do("select_option", args{"target": "#pick", "value": "c"})
		d.click("#on", "東京 🎌,2031-02-03,c,true")
	})

	r.run(t, "lists", func(t *testing.T, d driver) {
		d.open(logging("change") + `<select id=one><option>A<optgroup label=G><option disabled>B<option>C</optgroup><option>D</select><select id=many multiple><option selected>A<option>B<option>C</select>
			<select id=deaf onkeydown="return false"><option>A<option>B<option>C</select>
			<button id=own role=combobox aria-expanded=false onclick="list.hidden = false">Pick</button><ul id=list hidden onclick="own.innerText = event.target.innerText"><li role=option>Fig<li role=option>Plum</ul>`)
		for _, value := range []string{"C", "A", "D", "D"} {
			d.do("select_option", args{"target": "#one", "value": value})
			d.js("one.value + log.splice(0).length", value+"1")
		}
		d.do("select_option", args{"target": "#many", "value": "B", "also": []string{"C"}})
		d.js("[...many.selectedOptions].map(o => o.value)", `["B","C"]`)
		d.do("select_option", args{"target": "#deaf", "value": "C"})
		d.js("deaf.value", "C")
		d.do("select_option", args{"target": "#own", "value": "Plum"})
		d.js("own.innerText", "Plum")
	})

	r.run(t, "keys", func(t *testing.T, d driver) {
		d.open(`<input id=a autofocus><input id=b>` + logging("keydown"))
		d.click("#a")
		d.do("type_text", args{"text": "Hé😀"}, "Typed 3 characters")
		d.js("a.value", "Hé😀")
		for _, key := range []string{"ControlOrMeta+A", "Backspace", "Shift+KeyX", "+", "Space", "Tab", "Escape"} {
			d.do("press_key", args{"key": key})
		}
		d.js("a.value + document.activeElement.id + log.slice(-2)", "X+ bkeydown:Tab,keydown:Escape")
		d.fails("press_key", args{"key": "Control+Banana"}, `unknown key "Banana"`)
		d.open(strings.Repeat(`<input maxlength=1 oninput="this.nextSibling.focus?.()">`, 6) + "Code")
		d.click("input >> nth=0")
		d.do("type_text", args{"text": "492817"})
		d.js(`[...document.querySelectorAll("input")].map(box => box.value).join("|")`, "4|9|2|8|1|7")
	})

	r.run(t, "uploads", func(t *testing.T, d driver) {
		file, private := filepath.Join(t.TempDir(), "résumé.txt"), filepath.Join(d.dataDir, "private.txt")
		for _, path := range []string{file, private} {
			if err := os.WriteFile(path, []byte("content"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		d.open(`<label>Choose<input type=file hidden onchange="window.got = this.files[0]"></label><p>Text`)
		d.click("text=Choose", "attach_file")
		d.fails("attach_file", args{"selector": "input", "path": private})
		d.fails("attach_file", args{"selector": "p", "path": file}, "not a file input")
		d.do("attach_file", args{"selector": "input[type=file]", "path": file})
		d.js("got.name + await got.text()", "résumé.txtcontent")
	})
}

func TestRepliesSayWhatAnActionCaused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.site.Handle("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(200 * time.Millisecond)
		fmt.Fprint(w, "Slow answer")
	})

	r.run(t, "navigation", func(t *testing.T, d driver) {
		for _, html := range []string{
			`<a id=go href=/slow>Go</a>`, `<a id=go href={other}/slow>Go</a>`, `<form action=/slow><button id=go>Go</button></form>`,
			`<button id=go onclick="setTimeout(() => location = '/slow', 50)">Go</button>`,
			`<button id=go onclick="fetch('/slow').then(() => location = '/slow')">Go</button>`,
			`<button id=go onclick="fetch('/slow').then(r => r.text()).then(text => { history.pushState(0, '', '/slow'); this.after(text) })">Go</button>`,
		} {
			d.open(html)
			d.click("#go", "/slow", "Slow answer")
			if !strings.Contains(html, "setTimeout") {
				d.open(html)
				d.do("run_js", args{"script": "go.click()"}, "/slow")
			}
		}
		d.open(`<a href="{other}/slow" target=f>Go</a><iframe name=f></iframe>`)
		d.click("a", "Slow answer")
		d.do("run_js", args{"script": "f.location = '/echo'"})
		d.do("history", args{"action": "back"}, "Go", "Slow answer")
		d.open(`<script>location.replace("/slow")</script>`, "Slow answer")
		d.open(`<script>setTimeout(() => document.body.append("Started"), 100)</script><body>`, "Started")
		d.open(`<img src=/hang>Still readable`, "Still readable")
		d.do("navigate", args{"url": d.site.URL + "/absent"}, "HTTP status: 404")
		for _, address := range []string{"file:///etc/hosts", "javascript:1", "chrome://version", "data:text/html,x", "view-source:" + d.site.URL, " "} {
			d.fails("navigate", args{"url": address}, "http or https")
		}
		d.do("navigate", args{"url": "about:blank"}, "Current URL: about:blank")
	})

	r.run(t, "history", func(t *testing.T, d driver) {
		d.open(`<a href=#part>Part</a> <a href=/slow>First</a>`)
		d.click("text=Part", "#part")
		lacks(t, d.do("history", args{"action": "back"}), "#part")
		d.click("text=First")
		d.do("history", args{"action": "back"}, "First")
		d.do("history", args{"action": "forward"}, "Slow answer")
		d.fails("history", args{"action": "forward"}, "no page")
		before := len(d.site.Requests("/slow"))
		d.do("history", args{"action": "reload"}, "Slow answer")
		if len(d.site.Requests("/slow")) != before+1 {
			t.Error("reload made no request")
		}
	})

	r.run(t, "wait_for", func(t *testing.T, d driver) {
		d.open(`<p id=busy>Loading</p><script>setTimeout(() => busy.outerHTML = "<b>All  <i>done</i></b>", 400); setTimeout(() => location = "/slow?n=1", 1500)</script>`)
		d.do("wait_for", args{"text": "all done"})
		d.do("wait_for", args{"target": "#busy", "gone": true})
		d.do("wait_for", args{"url": "**/slow?n=*"}, "Slow answer")
		d.fails("wait_for", args{"text": "never", "timeout_seconds": 0.2}, `"never" did not appear`)
		d.fails("wait_for", nil, "give text")
	})

	r.run(t, "dialogs", func(t *testing.T, d driver) {
		d.open(`<button id=a onclick="alert('Hello'); this.after('after alert')">A</button><button id=c onclick="this.after('said ' + confirm('Sure?'))">C</button>
			<button id=p onclick="this.after('named ' + prompt('Name?'))">P</button><button id=t onclick="setTimeout(() => this.after('late ' + confirm('Later?')), 600)">T</button>`)
		d.click("#a", `alert "Hello"`, "after alert")
		d.click("#c", `confirm "Sure?"`, "handle_dialog")
		d.fails("get_text", nil, `confirm "Sure?"`)
		d.do("handle_dialog", args{"accept": false}, "said false")
		d.click("#p", "prompt")
		d.do("handle_dialog", args{"accept": true, "text": "Ada"}, "named Ada")
		d.click("#t")
		d.fails("wait_for", args{"text": "late true"}, `confirm "Later?"`)
		d.do("handle_dialog", args{"accept": true}, "late true")
		d.do("run_js", args{"script": "confirm('From a script')"}, "From a script")
		d.open(`<a href=/slow>Leave</a><script>onbeforeunload = e => e.preventDefault()</script>`, "dismissed", "Leave")
		d.click("a", "beforeunload")
		d.do("handle_dialog", args{"accept": false}, "Leave")
		d.click("a", "beforeunload")
		d.do("handle_dialog", args{"accept": true}, "Slow answer")
		d.open(`<p>Dirty</p><script>onbeforeunload = e => e.preventDefault()</script>`)
		d.click("p")
		d.open(`<script>document.write("loaded " + confirm("While loading"))</script>`, "While loading")
		d.do("handle_dialog", args{"accept": true}, "loaded true")
	})

	r.run(t, "popups", func(t *testing.T, d driver) {
		d.site.Page("/popup", `<title>Sign in</title><button onclick="opener.document.body.append('signed in'); window.close()">Allow</button>`)
		d.open(`<button onclick="window.open('/popup', '', 'width=300')">Open</button><a href={other}/slow target=_blank>Link</a>`)
		d.do("run_js", args{"script": "document.cookie = 'session=kept'"})
		d.click("button", "New tab 2: "+d.site.URL+"/popup")
		d.do("tabs", nil, "(current)\nTab 2", `"Sign in"`)
		d.do("tabs", args{"action": "select", "tab": 2}, "Allow")
		d.click("button")
		d.do("wait_for", args{"text": "signed in"})
		d.click("a", "New tab 3: "+d.site.Other+"/slow")
		d.click("button", "New tab 4")
		d.picture(nil)
		d.do("tabs", args{"action": "close", "tab": 3})
		d.do("tabs", args{"action": "close", "tab": 4})
		d.fails("tabs", args{"action": "select", "tab": 3}, "no tab 3")
		d.do("tabs", args{"action": "close"}, "about:blank")
		d.do("navigate", args{"url": d.site.URL + "/echo"}, "session=kept")
	})

	r.run(t, "downloads", func(t *testing.T, d driver) {
		d.site.Handle("/report", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="../../report.csv"`)
			fmt.Fprint(w, "a,b")
		})
		d.open(`<a id=plain href=/report>1</a> <a id=named href=/report download>2</a> <a id=tab href=/report target=_blank>3</a>
			<button onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'made-report.csv'}).click()">4</button>`)
		replies := []string{d.click("#plain"), d.click("#named"), d.click("#tab"), d.click("button"),
			d.do("run_js", args{"script": "named.click()"}), d.do("navigate", args{"url": d.site.URL + "/report"})}
		seen := map[string]bool{}
		for _, reply := range replies {
			match := regexp.MustCompile(`Download saved: (.*report.*\.csv) \(3 bytes\)`).FindStringSubmatch(reply)
			if match == nil {
				t.Errorf("no download in:\n%s", reply)
				continue
			}
			content, err := os.ReadFile(match[1])
			if string(content) != "a,b" || seen[match[1]] || filepath.Dir(match[1]) != filepath.Join(d.dataDir, "downloads", "127.0.0.1") {
				t.Errorf("%s holds %q, %v", match[1], content, err)
			}
			seen[match[1]] = true
		}
		d.open(`<input id=file type=file>`)
		d.do("attach_file", args{"selector": "#file", "path": filepath.Join(d.dataDir, "downloads", "127.0.0.1", "made-report.csv")})
		d.js("file.files[0].text()", "a,b")
	})
}
