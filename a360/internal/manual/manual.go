// Package manual writes the linked, searchable manual of an estate of bots.
package manual

import (
	"cmp"
	"context"
	_ "embed"
	"html/template"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/webpage"
)

var (
	//go:embed manual.html
	templates string
	//go:embed manual.css
	style template.CSS
)

const (
	systemsFile  = "systems.html"
	findingsFile = "findings.html"
)

// Write documents the bots at a path in a folder, and returns how many there are.
func Write(ctx context.Context, source, dir string) (int, error) {
	set, err := bot.Scan(ctx, source, nil)
	if err != nil {
		return 0, err
	}
	name := filepath.Base(source)
	if full, err := filepath.Abs(source); err == nil {
		name = filepath.Base(full)
	}
	w := writer{
		manual: &webpage.Manual{Title: "Bot manual", Menu: []webpage.Link{
			{Text: "Bots", File: webpage.Index}, {Text: "Systems and data", File: systemsFile}, {Text: "Findings", File: findingsFile},
		}},
		templates: template.Must(template.New("manual").Funcs(template.FuncMap{"plural": phrase.Plural}).Parse(templates)),
		index:     index.FromSet(set, source),
		pages:     map[*index.Bot]*botPage{},
	}
	for _, b := range w.index.Bots {
		w.pages[b] = &botPage{link: link{Text: b.Label, File: w.manual.FileName("bot", b.File.Name)}}
	}
	rules := w.addFindings(review.Review(set))
	for _, b := range w.index.Bots {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		page := w.describe(b)
		w.add(webpage.Page{File: page.File, Title: b.File.Name, Subtitle: b.Path}, "bot", page)
		// These are large, and no other page needs them.
		page.Flow = nil
		page.Variables = nil
		b.File.Bot = nil
	}
	w.add(webpage.Page{File: webpage.Index, Title: "Bot manual", Subtitle: "The Automation 360 bots in " + name}, "index", w.contents())
	w.add(webpage.Page{File: systemsFile, Title: "Systems and data", Subtitle: "What the bots depend on, and which bots a change would reach"}, "systems", w.systems())
	w.add(webpage.Page{File: findingsFile, Title: "Findings", Subtitle: "From a review of the bots' logic, the most serious first"}, "findings", rules)
	if w.err != nil {
		return 0, w.err
	}
	return len(w.index.Bots), w.manual.Write(dir)
}

type writer struct {
	manual    *webpage.Manual
	templates *template.Template
	index     *index.Index
	pages     map[*index.Bot]*botPage
	// err is the first failure to render a page.
	err error
}

// link leads to a bot's page, and to a line of it unless Line is 0. Without a File it is plain text.
type link struct {
	Text, File string
	Line       int
}

func (w *writer) add(page webpage.Page, name string, data any) {
	body, err := webpage.Render(w.templates, name, data)
	w.err = cmp.Or(w.err, err)
	page.Body = body
	page.Style = style
	w.manual.Pages = append(w.manual.Pages, page)
}

func (w *writer) links(bots []*index.Bot) []link {
	links := make([]link, len(bots))
	for i, b := range bots {
		links[i] = w.pages[b].link
	}
	return links
}

// finding is one rule's hits in one bot.
type finding struct {
	Rule review.Rule
	Bot  link
	Hits []review.Hit
}

// Class is the style of the finding's severity.
func (f finding) Class() string {
	return map[review.Severity]string{review.Error: "bad", review.Warning: "warn"}[f.Rule.Severity]
}

// addFindings gives each bot its findings, and returns them all by rule.
func (w *writer) addFindings(findings []review.Finding) [][]finding {
	var rules [][]finding
	for i, f := range findings {
		page := w.pages[w.index.Of(f.File)]
		shown := finding{Rule: f.Rule, Bot: page.link, Hits: f.Hits}
		page.Findings = append(page.Findings, shown)
		switch f.Rule.Severity {
		case review.Error:
			page.Errors += len(f.Hits)
		case review.Warning:
			page.Warnings += len(f.Hits)
		case review.Note:
		}
		if i == 0 || f.Rule.ID != findings[i-1].Rule.ID {
			rules = append(rules, nil)
		}
		rules[len(rules)-1] = append(rules[len(rules)-1], shown)
	}
	return rules
}

type contents struct {
	Bots, Entries, Lines, Errors, Warnings int
	RunTimeCalls                           int
	Folders                                []folder
}

type folder struct {
	Name string
	Bots []*botPage
}

func (w *writer) contents() contents {
	c := contents{Bots: len(w.index.Bots), RunTimeCalls: len(w.index.RunTimeCalls())}
	folders := map[string][]*botPage{}
	for _, b := range w.index.Bots {
		page := w.pages[b]
		c.Lines += page.Lines
		c.Errors += page.Errors
		c.Warnings += page.Warnings
		if page.IsEntry {
			c.Entries++
		}
		dir, _ := path.Split(strings.TrimPrefix(b.Path, "Automation Anywhere/Bots/"))
		dir = strings.TrimSuffix(dir, "/")
		folders[dir] = append(folders[dir], page)
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		c.Folders = append(c.Folders, folder{Name: name, Bots: folders[name]})
	}
	return c
}

// systems turns each bot's uses around: for each thing, the bots that use it.
func (w *writer) systems() []section {
	all := sections{}
	for _, b := range w.index.Bots {
		page := w.pages[b]
		for _, s := range slices.Concat(page.Systems, page.Data) {
			for _, u := range s.Uses {
				if !u.dynamic {
					all.add(s.Title, u.Name, link{Text: page.Text, File: page.File, Line: u.Places[0].Line})
				}
			}
		}
	}
	// Packages are by far the longest section.
	titles := slices.DeleteFunc(slices.Concat(systemTitles(), dataTitles()), func(title string) bool { return title == packages })
	return all.list(append(titles, packages))
}
