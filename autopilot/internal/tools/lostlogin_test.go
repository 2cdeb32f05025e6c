package tools_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestSessionStorageSurvivesAnyExit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, c := range []struct {
		name, button string
		leave        func(d driver)
	}{
		{name: "a dialog", button: "confirm('Sure?')", leave: func(d driver) { d.click("button", "Dialog open") }},
		{name: "a busy script", button: "fetch('/busy').then(() => setTimeout(() => { for (;;); }, 400))", leave: func(d driver) {
			d.Reply("click", d.with(args{"target": "button"}))
		}},
		{name: "another origin", button: "location = '{other}/echo'", leave: func(d driver) { d.click("button", "localhost") }},
	} {
		d := r.drive(t, "127.0.0.1")
		d.open(`<button onclick="sessionStorage.token = '` + c.name + `'; localStorage.kept = 1; ` + c.button + `">Go</button>`)
		c.leave(d)
		r.close(t)
		r = r.another(t)
		d = r.drive(t, "127.0.0.1")
		d.open("Back")
		d.js("sessionStorage.token + localStorage.kept", c.name+"1")
	}
}

func TestAStandInTakesOverAFreedProfile(t *testing.T) {
	t.Parallel()
	holder := newRig(t)
	logIn := holder.site.Handle("/as", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: r.FormValue("name"), Value: r.FormValue("value")})
	})
	first := holder.drive(t, "work")
	first.do("navigate", args{"url": logIn + "?name=first&value=old"})
	standIn := holder.another(t)
	second := standIn.drive(t, "work")
	second.do("navigate", args{"url": logIn + "?name=second&value=1"}, "Another process holds")
	second.open(`<input>`)
	second.do("fill", args{"target": "input", "text": "half done"})
	first.do("navigate", args{"url": logIn + "?name=first&value=new"})
	holder.close(t)

	lacks(t, second.do("snapshot", nil, "half done"), "Another process holds")
	second.do("run_js", args{"script": `document.cookie = "third=1"`})
	lacks(t, second.do("navigate", args{"url": holder.site.URL + "/echo"}, "first=new", "second=1", "third=1"), "Another process holds")
	if clones := standIn.clones(); len(clones) > 0 {
		t.Errorf("clones are left: %q", clones)
	}
	standIn.close(t)
	standIn.another(t).drive(t, "work").do("navigate", args{"url": holder.site.URL + "/echo"}, "first=new", "second=1", "third=1")
}

// Where the file system keeps letter case apart, a hard link plays one that does not.
func TestNamesThatTheFileSystemTakesForOne(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.drive(t, "Work").logIn()
	locks := filepath.Join(r.dataDir, "locks")
	if err := os.Link(filepath.Join(locks, "Work.lock"), filepath.Join(locks, "work.lock")); err != nil && !os.IsExist(err) {
		t.Fatal(err)
	}
	r.drive(t, "work").isLoggedIn("Profile: Work")
}
