package login

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/vault"
	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/testenv"
)

// wordsByLanguage reads the model-written captions of the forms.
func wordsByLanguage(t *testing.T) map[string]map[string]string {
	file, err := os.Open("testdata/words.tsv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	languages := map[string]map[string]string{}
	for column, language := range rows[0][1:] {
		languages[language] = map[string]string{}
		for _, row := range rows[1:] {
			languages[language][row[0]] = row[column+1]
		}
	}
	return languages
}

func openBrowser(t *testing.T) *page.Page {
	browser, err := chrome.Start(chrome.Options{Path: testenv.Browser(t), Args: []string{"--no-startup-window"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = browser.Close() })
	p, err := page.Open(t.Context(), browser, page.Options{Timeout: time.Minute, Mask: func(text string) string { return text }, Downloads: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOnlyLoginFormsAreChosen(t *testing.T) {
	t.Parallel()
	languages := wordsByLanguage(t)
	forms := template.Must(template.ParseFiles("testdata/forms.html"))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = forms.ExecuteTemplate(w, r.FormValue("form"), languages[r.FormValue("language")]) // the icon's request names no form
	}))
	defer site.Close()
	a := &attempt{page: openBrowser(t), item: vault.Item{URIs: []vault.URI{{Text: site.URL}}}}

	tried := 0
	for _, form := range forms.Templates() {
		for language := range languages {
			if form.Name() == "forms.html" {
				continue
			}
			tried++
			if err := a.page.Navigate(t.Context(), site.URL+"/?form="+form.Name()+"&language="+language); err != nil {
				t.Fatal(err)
			}
			if fault := judgeChoice(t, a); fault != "" {
				t.Errorf("%s in %s: %s", form.Name(), language, fault)
			}
		}
	}
	if tried != 96 {
		t.Errorf("%d forms were tried", tried)
	}
}

func TestFormsInTheStylesOfRealSites(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/styles.txt")
	if err != nil {
		t.Fatal(err)
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, r.FormValue("markup"))
	}))
	defer site.Close()
	a := &attempt{page: openBrowser(t), item: vault.Item{URIs: []vault.URI{{Text: site.URL}}}}

	pages := strings.Split(string(text), "\n== ")[1:]
	for _, entry := range pages {
		header, markup, _ := strings.Cut(entry, "\n")
		name, path, _ := strings.Cut(strings.TrimSpace(header), " ")
		if err := a.page.Navigate(t.Context(), site.URL+path+"?markup="+url.QueryEscape(markup)); err != nil {
			t.Fatal(err)
		}
		if fault := judgeChoice(t, a); fault != "" {
			t.Errorf("%s: %s", name, fault)
		}
	}
	if len(pages) < 60 {
		t.Errorf("%d forms were tried", len(pages))
	}
}

// marksOf lists the parts of a login that the page has marked, in a fixed order.
func marksOf(t *testing.T, p *page.Page) string {
	frames, err := p.Frames(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	const script = `() => ["username", "password", "button"].filter(part => document.querySelector("[data-is=" + part + "]")).join(" ")`
	var marks string
	if err := frames[0].Eval(t.Context(), script, &marks); err != nil {
		t.Fatal(err)
	}
	return marks
}

// judgeChoice compares what would be filled and pressed with the page's own marks.
func judgeChoice(t *testing.T, a *attempt) (fault string) {
	want := marksOf(t, a.page)
	v, err := a.look(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	lead, _ := v.lead()
	if want == "" {
		if lead != nil || !strings.Contains(fmt.Sprint(v.objection), "no login form") {
			return fmt.Sprintf("not refused: %+v, %v", lead, v.objection)
		}
		return ""
	}
	if lead == nil {
		return fmt.Sprint("refused: ", v.objection)
	}
	var button struct{ Button string }
	if err := lead.call(t.Context(), "prepareToSend", &button); err != nil {
		t.Fatal(err)
	}
	var got string
	refs := []string{cmp.Or(v.Username, &field{}).Ref, cmp.Or(v.Password, &field{}).Ref, button.Button}
	err = lead.frame.Eval(t.Context(), `(...refs) => refs.filter(Boolean).map(ref => autopilot.element(ref).dataset.is ?? "other").join(" ")`, &got, refs[0], refs[1], refs[2])
	if err != nil || got != want {
		return fmt.Sprintf("chose %q, %v", got, err)
	}
	return ""
}
