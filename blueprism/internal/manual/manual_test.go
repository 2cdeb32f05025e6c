package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/manual"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/webpage/webpagetest"
)

// write returns the folder of a manual, and its files by name. Before may be nil.
func write(t *testing.T, exports, before *model.Exports) (string, map[string]string) {
	t.Helper()
	source := manual.Source{Title: "Sample", Index: xref.New(exports)}
	if before != nil {
		source.Before = xref.New(before)
	}
	var err error
	if source.Report, err = review.Run(exports, review.Options{Advice: true}); err != nil {
		t.Fatal(err)
	}
	built, err := manual.Build(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	folder, files := t.TempDir(), map[string]string{}
	if err := built.Write(folder); err != nil {
		t.Fatal(err)
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(data)
	}
	return folder, files
}

func TestManualInABrowser(t *testing.T) {
	const markup = `</svg><img src=x onerror=alert(1)>`
	escaped := strings.ReplaceAll(markup, "<", "&lt;")
	after := modeltest.Edit(t,
		`name="Complete"`, `name="`+escaped+`"`, `<name>Attach<`, `<name>`+escaped+`<`, `<element name="Go">`, `<element name="`+escaped+`">`,
		`Looks up each parcel.`, escaped, `[Tries] + 1`, `[Tries] + 2`, `name="Tidy" type="Code"`, `name="Pause" type="Alert"`)
	folder, files := write(t, modeltest.Exports(t, after), modeltest.Exports(t, modeltest.Parcels))
	browser := webpagetest.Start(t)
	for name := range files {
		if filepath.Ext(name) == ".html" {
			browser.Open(filepath.Join(folder, name))
			if browser.Eval(`document.images.length`) != "0" {
				t.Errorf("%s has markup from a name", name)
			}
		}
	}
	browser.Open(filepath.Join(folder, "index.html"))
	browser.Screenshot("blueprism-overview")
	if !strings.Contains(browser.Text(), markup) {
		t.Errorf("the description is not shown as text: %s", browser.Text())
	}
	if results := browser.Search("Form Shown"); !strings.Contains(results, "Find") {
		t.Errorf("the search gave %q", results)
	}
	browser.Open(filepath.Join(folder, "page-track-parcels-work-item.html"))
	browser.Screenshot("blueprism-page")
	marked := func(mark string) string {
		return browser.Eval(`[...document.querySelectorAll("svg g.` + mark + ` > title")].map(title => title.textContent).join()`)
	}
	if got := marked("changed"); got != "Calculation: Count (changed)" {
		t.Errorf("marked as changed: %s", got)
	}
	browser.Follow(`document.querySelector("svg a.call").dispatchEvent(new MouseEvent("click"))`)
	if got := browser.Eval(`document.querySelector("h1").textContent`) + ", " + marked("added") + ", " + marked("removed"); got != "Find, Alert: Pause (added), Code: Tidy (removed)" {
		t.Errorf("the call leads to %s", got)
	}
}

func TestNoPasswordIsInTheManual(t *testing.T) {
	withSecrets := func(password string) *model.Exports {
		return modeltest.Exports(t, modeltest.Edit(t,
			`<initialvalueenc></`, `<initialvalueenc>`+password+`a</`,
			`Tries three times.`, `Signs in with `+password+`a. The password is `+password+`b`,
			`expr="[Key]"`, `expr="&quot;`+password+`c&quot;"`,
			`No form`, `Server=db; Password = `+password+`d`,
			`https://depot`, `https://me:`+password+`e@depot`,
			`</collectioninfo>`, `</collectioninfo><initialvalue><row><field name="Code" type="password" encvalue="`+password+`f"/></row></initialvalue>`,
			`name="Queue" type="text" value="Parcel Enquiries"`, `name="Queue" type="password" value="`+password+`g"`,
			`result = word`, `result = "`+password+`h"`))
	}
	_, files := write(t, withSecrets("hunter2"), withSecrets("hunter3"))
	for name, content := range files {
		if found := regexp.MustCompile(`.{0,60}hunter.{0,9}`).FindString(content); found != "" {
			t.Errorf("%s has %s", name, found)
		}
	}
}

func TestEveryLinkInTheManualOfARealReleaseLeadsSomewhere(t *testing.T) {
	var documents []*model.Document
	for _, doc := range modeltest.Corpus(t).Documents {
		if name := filepath.Base(doc.Path); strings.HasPrefix(name, "v7.5") || strings.Contains(name, "webapi") {
			documents = append(documents, doc)
		}
	}
	_, files := write(t, model.NewExports(documents...), nil)
	links := 0
	for name, content := range files {
		for _, match := range regexp.MustCompile(`<a [^>]*href="([^"#]*)#?([^"]*)"`).FindAllStringSubmatch(content, -1) {
			links++
			target := content
			if match[1] != "" {
				target = files[match[1]]
			}
			if target == "" || match[2] != "" && !strings.Contains(target, `id="`+match[2]+`"`) {
				t.Errorf("%s: %s leads nowhere", name, match[0])
			}
		}
	}
	if links < 500 {
		t.Errorf("only %d links", links)
	}
}
