package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// serveRefusals answers 200 or 302 to everything. It refuses "taken" and says so, and "unsaid" without a word.
func (d desk) serveRefusals() {
	d.Handle("/json", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch what := r.FormValue("what"); what {
		case "taken":
			fmt.Fprint(w, `{"success": false, "message": "Varattu", "token": "not-for-a-reply"}`)
		case "unsaid":
			fmt.Fprint(w, `{}`)
		default:
			d.saves.add(what)
			fmt.Fprint(w, `{"id": 7}`)
		}
	})
	d.Handle("/remove", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("what") == "taken" {
			http.Redirect(w, r, "/links?no=1", http.StatusFound)
			return
		}
		d.saves.add(r.FormValue("what"))
		http.Redirect(w, r, "/links", http.StatusFound)
	})
}

func TestARefusalThatHTTPCallsASuccess(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.serveRefusals()
	for _, c := range []struct{ style, value, outcome, words string }{
		{"mute", "taken", "rejected", "Varattu"},
		{"emptied", "taken", "rejected", "Varattu"},
		{"hasty", "taken", "unknown", `with the error "Varattu"`},
		{"toast", "unsaid", "unknown", "Nimi on jo varattu"},
		{"warning", "unsaid", "unknown", "Nimi on jo varattu"},
		{"line", "unsaid", "unknown", "Ce nom existe déjà"},
	} {
		d.sub("on a page in the style "+c.style, func(d desk) {
			d.record(c.style, "/spa?"+c.style, values{"n": "Birch"}, func() {
				d.fill("#name", "Birch")
				d.click("button")
			})
			d.play(c.style, values{"n": "Elm"})
			d.saved("Elm")
			d.refuses(c.style, values{"n": c.value}, "Outcome: "+c.outcome, c.words)
		})
	}
	d.sub("by a plain click", testRefusedClick)
	d.sub("in a dialog that stays", func(d desk) {
		reply := d.record("ask", "/asking", values{"n": "Birch"}, func() {
			d.click("li button >> nth=0")
			d.click("#yes")
		})
		d.holds(reply, "makes its element go")
		d.play("ask", values{"n": "Elm"})
		d.saved("Elm")
		d.edit("ask", `"seconds": 2`, `"seconds": 3`)
		d.refuses("ask", values{"n": "unsaid"}, "Outcome: unknown", "still there")
	})
	d.sub("after a link that acts", func(d desk) {
		d.record("link", "/links", values{"n": "Birch"}, func() { d.click("a >> nth=0") })
		d.play("link", values{"n": "Elm"})
		d.saved("Elm")
		d.refuses("link", values{"n": "taken"}, "Outcome: rejected", "Asiakas on lukittu")
	})
}

func testRefusedClick(d desk) {
	d.open("/spa?reader")
	d.fill("#name", "taken")
	reply := d.holds(d.do("click", "target", "button"), `answered 200 with the error "Varattu"`)
	for _, unwanted := range []string{"not-for-a-reply", "Message shown"} {
		if strings.Contains(reply, unwanted) {
			d.t.Errorf("the reply has %q: %s", unwanted, reply)
		}
	}
	d.Fails("save_playbook", values{"name": "refused", "start_url": d.URL + "/spa?reader"}, "refused when it was recorded")
}
