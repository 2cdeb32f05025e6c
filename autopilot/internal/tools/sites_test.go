package tools_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestHabitsOfRealSites(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.run(t, "a widget beside a real list with the same option", func(_ *testing.T, d driver) {
		d.open(`<select><option>Ohio<option>Iowa</select><div id=state role=combobox onclick="list.hidden = false">Choose</div>
			<ul id=list role=listbox hidden><li role=option onclick="state.textContent = 'Chose Iowa'">Iowa</ul>`)
		d.do("select_option", args{"target": "#state", "value": "Iowa"})
		d.js("state.textContent", "Chose Iowa")
	})

	r.run(t, "a slow form in a frame", func(_ *testing.T, d driver) {
		d.site.Handle("/pay", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(2300 * time.Millisecond)
			fmt.Fprint(w, "Paid")
		})
		d.site.Page("/checkout", `<form method=post action=/pay><button>Pay</button></form>`)
		d.open(`<iframe src={other}/checkout></iframe>`)
		d.click("button", "Paid")
	})

	r.run(t, "a file input that is never put in the page", func(t *testing.T, d driver) {
		path := filepath.Join(t.TempDir(), "invoice.txt")
		if err := os.WriteFile(path, []byte("paid"), 0o600); err != nil {
			t.Fatal(err)
		}
		d.open(`<button id=pick onclick="window.field = document.createElement('input'); field.type = 'file';
			field.onchange = async () => this.after('Got ' + await field.files[0].text()); field.click()">Upload</button>`)
		attach := args{"selector": "#pick", "path": path}
		d.fails("attach_file", attach, "not a file input")
		d.click("#pick", "asked for a file")
		d.do("attach_file", attach)
		d.do("wait_for", args{"text": "Got paid"})
		d.fails("attach_file", attach, "not a file input")
	})

	r.run(t, "a slow login that redirects from a timer", func(_ *testing.T, d driver) {
		d.site.Handle("/login", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(2200 * time.Millisecond)
			fmt.Fprint(w, "ok")
		})
		d.site.Page("/home", "Welcome back")
		d.open(`<button onclick="fetch('/login', {method: 'POST'}).then(r => r.text()).then(() => setTimeout(() => location = '/home', 20))">Go</button>`)
		d.click("button", "Welcome back")
	})

	r.run(t, "a request that outlasts the click", func(_ *testing.T, d driver) {
		d.open(`<button onclick="fetch('/hang?token=abc')">Go</button>`)
		d.click("button", "Still waiting for GET "+d.site.URL+"/hang?token=…")
	})

	r.run(t, "sections drawn only once in view", func(t *testing.T, d driver) {
		lacks(t, d.open(`<style>section { content-visibility: auto; margin-top: 9000px }</style>Top
			<section><h2>Terms</h2><p>Pay <b>now</b><p hidden>Unseen<details><summary>More</summary>Folded</details></section><section>Last words</section>`,
			"Terms\nPay now\nMore\nLast words"), "Unseen", "Folded")
	})

	r.run(t, "apostrophes and arrows in a text", func(_ *testing.T, d driver) {
		d.open(`<button>Don't save</button><button>Next &gt;&gt;</button><button>Next</button>`)
		d.click("text=Don't save >> nth=0", `button "Don't save"`)
		d.click("text=Next >>", `button "Next >>"`)
	})

	r.run(t, "fields named like the form's own properties", func(_ *testing.T, d driver) {
		d.open(`<form><input name=nodeType><input name=firstChild><input name=parentNode><input name=nextSibling><input name=getAttribute></form><button>After</button>`)
		d.do("snapshot", nil, `["nodeType"]`, `["getAttribute"]`, `button "After"`)
		d.do("fill", args{"target": "[name=parentNode]", "text": "root"})
		d.js("document.forms[0].elements.parentNode.value", "root")
	})
}
