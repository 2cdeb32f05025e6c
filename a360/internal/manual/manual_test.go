package manual

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/shared/webpage/webpagetest"
)

// write documents a folder, checks that every link leads somewhere, and returns the pages by file.
func write(t *testing.T, source string) (dir string, pages map[string]string) {
	t.Helper()
	dir = t.TempDir()
	if _, err := Write(t.Context(), source, dir); err != nil {
		t.Fatal(err)
	}
	pages = map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		pages[entry.Name()] = string(content)
	}
	href := regexp.MustCompile(`<a [^>]*href="([^"#]*)#?([^"]*)"`)
	for name, page := range pages {
		for _, link := range href.FindAllStringSubmatch(page, -1) {
			file, _ := url.PathUnescape(link[1])
			if file == "" {
				file = name
			}
			if pages[file] == "" || link[2] != "" && !strings.Contains(pages[file], `id="`+link[2]+`"`) {
				t.Errorf("%s has a dead link: %s", name, link[0])
			}
		}
	}
	return dir, pages
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestNoPageShowsASecret(t *testing.T) {
	var bots []string
	for i, outline := range bottest.WithSecrets() {
		bots = append(bots, strings.Repeat("b", i+1), outline)
	}
	_, pages := write(t, bottest.GitFolder(t, bots...))
	for name, page := range pages {
		if strings.Contains(page, bottest.Secret) || strings.Contains(page, bottest.PlainSecret) {
			t.Errorf("%s shows a secret", name)
		}
	}
}

func TestInABrowser(t *testing.T) {
	// A zip can hold a name that Windows would refuse for a file.
	const markup = `=1+1 <img src=x onerror=alert(1)> "&`
	dir, _ := write(t, bottest.Export(t, map[string][]byte{
		bottest.Folder + "Finance/Main": bottest.JSON(`
			Comment/Comment comment=---- Posts invoices </script><script>alert(2)</script> ----
			TaskBot/runTask calls=` + markup + `
			TaskBot/runTask calls=$sWhich$
			Rest/restGet uri=https://erp.example.com/invoices?page=1
			var region input`),
		bottest.Folder + markup:   bottest.JSON("Database/sqlQuery query=SELECT total FROM ledger\nDatabase/connect connectionURL=Server=db01;Pwd=swordfish"),
		bottest.Folder + "Broken": []byte(`{"nodes":[{"ui`),
	}))
	browser := webpagetest.Start(t)
	browser.Open(filepath.Join(dir, "index.html"))
	wantText(t, browser.Text(), markup, "Posts invoices </script><script>alert(2)</script>", "It cannot be read", "a variable chooses the bot")
	wantText(t, browser.Search("from LEDGER"), "1 page", markup)
	browser.Follow("document.querySelector('#results a').click()")
	wantText(t, browser.Text(), markup, "Started by\nMain", "Databases\nServer=db01;Pwd=…", "SELECT total FROM ledger")
	browser.Follow("document.querySelector('.graph a').dispatchEvent(new MouseEvent('click'))")
	wantText(t, browser.Eval("document.querySelector(':target').innerText"), "runTask", markup)
	wantText(t, browser.Text(), "Purpose", "erp.example.com", "region input", "Chosen at run time, on line 3", "is used but not")
	for _, page := range []string{systemsFile, findingsFile} {
		browser.Open(filepath.Join(dir, page))
		wantText(t, browser.Text(), markup)
	}

	t.Run("real bots", func(t *testing.T) {
		dir, pages := write(t, bottest.Export(t, bottest.CorpusBots(t)))
		for name := range pages {
			browser.Open(filepath.Join(dir, name))
			if browser.Eval("document.documentElement.scrollWidth > innerWidth") != "false" {
				t.Errorf("%s is wider than the window", name)
			}
			browser.Screenshot("a360-manual-" + strings.TrimSuffix(name, ".html"))
		}
	})
}
