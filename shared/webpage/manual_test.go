package webpage

import (
	"html/template"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/webpage/webpagetest"
)

const markup = `</script><img src=x onerror=alert(1)> & 請求`

func manualOf(t *testing.T, names ...string) *Manual {
	t.Helper()
	m := &Manual{Title: markup, Pages: []Page{{File: Index, Title: "Contents"}}}
	templates := template.Must(template.New("body").Parse(`<p>About <b>{{.}}</b></p><p>It posts invoices.</p>`))
	for _, name := range names {
		body, err := Render(templates, "body", name)
		if err != nil {
			t.Fatal(err)
		}
		m.Pages = append(m.Pages, Page{File: m.FileName("bot", name), Title: name, Body: body})
	}
	return m
}

func TestFileName(t *testing.T) {
	var m Manual
	for _, c := range [][2]string{
		{"Invoice Intake", "bot-invoice-intake.html"},
		{"INVOICE_intake", "bot-invoice-intake_2.html"},
		{"invoice intake 2", "bot-invoice-intake-2.html"},
		{`..\../<a>:#?%`, "bot-a.html"},
		{"", "bot-.html"},
		{strings.Repeat("請", 200), "bot-" + strings.Repeat("請", 25) + ".html"},
	} {
		if got := m.FileName("bot", c[0]); got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
	}
}

func TestWriteTouchesOnlyAManualsPages(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "bot-mine.html"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, m := range []*Manual{manualOf(t, "old", "kept"), manualOf(t, "kept")} {
		if err := m.Write(dir); err != nil {
			t.Fatal(err)
		}
	}
	if err := manualOf(t, "new", "mine").Write(dir); err == nil || !strings.Contains(err.Error(), "bot-mine.html") {
		t.Errorf("replacing another's file gave %v", err)
	}
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != "bot-kept.html bot-mine.html index.html" {
		t.Errorf("the folder holds %s", got)
	}
}

func TestInABrowser(t *testing.T) {
	dir := t.TempDir()
	if err := manualOf(t, markup, "Payroll").Write(dir); err != nil {
		t.Fatal(err)
	}
	browser := webpagetest.Start(t)
	browser.Open(filepath.Join(dir, Index))
	for query, want := range map[string]string{"INVOICES posts": "2 pages", "onerror": "About " + markup, "absent": "0 pages"} {
		if got := browser.Search(query); !strings.Contains(got, want) {
			t.Errorf("searching for %q shows %q, want %q", query, got, want)
		}
	}
	browser.Search("請求")
	browser.Follow("document.querySelector('#results a').click()")
	if got := browser.Eval("document.querySelector('h1').innerText"); got != markup {
		t.Errorf("the result leads to %q", got)
	}
	browser.Follow("(document.querySelector('#search').value = 'payroll', document.querySelector('form').submit())")
	if got := browser.Text(); !strings.Contains(got, "1 page\n") {
		t.Errorf("a search from another page shows %q", got)
	}
	if faults := browser.TakeFaults(); len(faults) > 0 {
		t.Error(faults)
	}

	// The browser must notice a page that is at fault.
	careless, err := Page{Body: `<img src="missing.png">`}.Bytes()
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "careless.html"), careless, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	browser.Open(filepath.Join(dir, "careless.html"))
	if len(browser.TakeFaults()) == 0 {
		t.Error("a request went unnoticed")
	}
}
