// Package manual writes linked HTML pages that document some exports for a
// reader who has no Blue Prism.
package manual

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"

	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/webpage"
)

var (
	//go:embed pages.html
	pagesSource string
	//go:embed style.css
	style string

	templates = template.Must(template.New("").Parse(pagesSource))
)

const (
	dependenciesFile = "dependencies.html"
	findingsFile     = "findings.html"
	changesFile      = "changes.html"
)

// Source is what a manual is made from.
type Source struct {
	Title  string
	Index  *xref.Index
	Report review.Report
	// Before is an earlier version to compare with, or nil.
	Before *xref.Index
}

// link is a text that leads to a file of the manual, unless that is blank.
type link struct{ Text, File string }

type builder struct {
	Source
	manual *webpage.Manual
	// definitionFiles and pageFiles hold the names of the files.
	definitionFiles map[*model.Definition]string
	pageFiles       map[*model.Page]string
	findings        *findings
	changes         *changes
}

// Build makes the pages of a manual.
func Build(ctx context.Context, source Source) (*webpage.Manual, error) {
	b := &builder{
		Source: source, definitionFiles: map[*model.Definition]string{}, pageFiles: map[*model.Page]string{},
		manual: &webpage.Manual{Title: source.Title, Menu: []webpage.Link{{Text: "Dependencies", File: dependenciesFile}, {Text: "Findings", File: findingsFile}}},
	}
	definitions := source.Index.Exports.Definitions
	for _, def := range definitions {
		b.definitionFiles[def] = b.manual.FileName(def.Kind(), def.Name)
		for _, page := range def.Pages {
			b.pageFiles[page] = b.manual.FileName("page", def.Name+" "+page.Name)
		}
	}
	var differences []diff.Change
	if source.Before != nil {
		var err error
		differences, err = diff.Compare(ctx, source.Before.Exports, source.Index.Exports)
		if err != nil {
			return nil, err
		}
		b.manual.Menu = append(b.manual.Menu, webpage.Link{Text: "Changes", File: changesFile})
	}
	b.findings, b.changes = b.sortFindings(), b.sortChanges(differences)

	pages := []pending{
		{file: webpage.Index, title: source.Title, template: "overview", data: b.overview()},
		{file: dependenciesFile, title: "Dependencies", template: "dependencies", data: b.dependencies()},
		{file: findingsFile, title: "Findings", subtitle: b.verdict(), template: "allFindings", data: b.findings},
	}
	if source.Before != nil {
		pages = append(pages, pending{file: changesFile, title: "Changes", subtitle: phrase.Plural(len(differences), "change"), template: "allChanges", data: b.changes})
	}
	if err := b.add(pages...); err != nil {
		return nil, err
	}
	for _, def := range definitions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := b.add(b.definitionPages(def)...); err != nil {
			return nil, err
		}
	}
	return b.manual, nil
}

// pending is a page that has yet to be rendered.
type pending struct {
	file, title, subtitle, template string
	data                            any
}

func (b *builder) add(pages ...pending) error {
	for _, p := range pages {
		body, err := webpage.Render(templates, p.template, p.data)
		if err != nil {
			return fmt.Errorf("render %s: %w", p.file, err)
		}
		b.manual.Pages = append(b.manual.Pages, webpage.Page{
			File: p.file, Title: phrase.Line(p.title, 300), Subtitle: phrase.Line(p.subtitle, 300), Body: body, Style: template.CSS(style),
		})
	}
	return nil
}

func (b *builder) verdict() string {
	return fmt.Sprintf("The review %s: %s, %s.", b.Report.Verdict(), phrase.Plural(b.Report.Errors, "error"), phrase.Plural(b.Report.Warnings, "warning"))
}

// hide masks the secrets that either version stores.
func (b *builder) hide(text string) string {
	if b.Before != nil {
		text = b.Before.Secrets().Mask(text)
	}
	return b.Index.Secrets().Mask(text)
}

func (b *builder) prose(text string) string { return b.hide(b.Index.Prose(text)) }

func (b *builder) definitionLink(def *model.Definition) link {
	return link{Text: def.Name, File: b.definitionFiles[def]}
}

func (b *builder) pageLink(page *model.Page) link {
	return link{Text: page.Name, File: b.pageFiles[page]}
}

func anchor(stage *model.Stage) string { return fmt.Sprint("s", stage.Index) }

func (b *builder) stageFile(stage *model.Stage) string {
	return b.pageFiles[stage.Page] + "#" + anchor(stage)
}

// pagesOf links once to each page that holds some of the stages.
func (b *builder) pagesOf(stages []*model.Stage) []link {
	var links []link
	seen := map[*model.Page]bool{}
	for _, stage := range stages {
		if !seen[stage.Page] {
			seen[stage.Page] = true
			links = append(links, link{Text: stage.Page.Definition.Name + " / " + stage.Page.Name, File: b.stageFile(stage)})
		}
	}
	return links
}
