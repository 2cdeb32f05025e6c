// Package webpage writes pages for people: static HTML that opens from a file,
// makes no request, and prints well. A [Page] stands alone; a [Manual] is a folder
// of linked pages with a search.
//
// A page's body may use these classes of the common styles:
//
//	tiles                a row of figures: <div><b>97%</b><span>succeeded</span></div>
//	badge                a short label
//	good, warn, bad      the color of a badge, figure or text
//	muted, number, path  lesser text; a right-aligned cell; text that may break anywhere
//	note                 a boxed remark
//	facts                a dl in two columns
//	scroll               a box that scrolls a wide table or drawing
package webpage

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
)

var (
	//go:embed frame.html
	frameSource string
	//go:embed style.css
	commonStyle string
	//go:embed search.js
	searchScript string
)

// Page is one HTML file.
type Page struct {
	// File is the page's name in a manual, from [Manual.FileName]. The first
	// page of a manual is [Index].
	File string
	// Title heads the page, and Subtitle stands under it.
	Title, Subtitle string
	// Body follows the title. Make it with [Render].
	Body template.HTML
	// Style is added to the common styles.
	Style template.CSS
}

// Render runs a named template, for a [Page.Body].
func Render(templates *template.Template, name string, data any) (template.HTML, error) {
	var body strings.Builder
	if err := templates.ExecuteTemplate(&body, name, data); err != nil {
		return "", fmt.Errorf("render the page: %w", err)
	}
	return template.HTML(body.String()), nil // html/template has escaped it
}

// Bytes returns the page as a file that stands alone.
func (p Page) Bytes() ([]byte, error) { return frame{Page: p}.bytes(newFrameTemplate()) }

func newFrameTemplate() *template.Template {
	return template.Must(template.New("frame").Parse(frameSource))
}

// frame is the data of frame.html.
type frame struct {
	Page
	// Manual is nil for a page that stands alone.
	Manual *Manual
	// Search is set on a manual's index.
	Search []searchEntry
}

func (frame) CommonStyle() template.CSS { return template.CSS(commonStyle) }

func (frame) Script() template.JS { return template.JS(script()) }

// script has the line ends that a browser hashes, whatever Git checked out.
func script() string { return strings.ReplaceAll(searchScript, "\r\n", "\n") }

// Policy lets the page load nothing, and run no script but the search.
func (frame) Policy() string {
	hash := sha256.Sum256([]byte(script()))
	return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

func (f frame) bytes(t *template.Template) ([]byte, error) {
	var file bytes.Buffer
	if err := t.Execute(&file, f); err != nil {
		return nil, fmt.Errorf("render the page: %w", err)
	}
	return file.Bytes(), nil
}
