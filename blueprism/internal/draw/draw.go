// Package draw pictures a page as it is laid out, in SVG.
package draw

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"html/template"
	"math"
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	margin   = 30
	fontSize = 9
	// letterWidth is generous for the average letter of a sans-serif font.
	letterWidth = fontSize * 0.55
	lineHeight  = fontSize * 1.15
	ink         = "#1f2937"
	faultInk    = "#dc2626"
)

var hexColor = regexp.MustCompile(`^[0-9A-Fa-f]{6}$`)

type point struct{ x, y float64 }

// Mark says how a stage differs between two versions. It is blank for one that does not.
type Mark string

// The marks.
const (
	Added   Mark = "added"
	Changed Mark = "changed"
	Removed Mark = "removed"
)

var markInks = map[Mark]string{Added: "#16a34a", Changed: "#f59e0b", Removed: faultInk}

// Options adjust a picture that is part of an HTML page.
type Options struct {
	// Prose masks a note or a description. It is required.
	Prose func(string) string
	// Link gives the address that a stage leads to, or "". It may be nil, as may Mark.
	Link func(*model.Stage) string
	Mark func(*model.Stage) Mark
}

// canvas collects the elements of one picture.
type canvas struct {
	bytes.Buffer
	Options
}

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

// Page returns an SVG document. It shows names and notes, but no values or code.
func Page(page *model.Page) []byte { return picture(page, Options{Prose: secret.Prose}) }

// Inline is like [Page], for use inside HTML.
func Inline(page *model.Page, options Options) template.HTML {
	return template.HTML(picture(page, options)) //nolint:gosec // Every text in it is escaped.
}

func picture(page *model.Page, options Options) []byte {
	var area model.Rect
	for i, stage := range page.Stages {
		if i == 0 {
			area = stage.Bounds()
		}
		area = area.Union(stage.Bounds())
	}
	title := phrase.Line(page.Definition.Name, 80) + " / " + phrase.Line(page.Name, 80)
	left, top := area.Left-margin, area.Top-2*margin
	width := max(area.Right-area.Left+3*margin, float64(len([]rune(title)))*7.5+margin)
	height := area.Bottom - area.Top + 3*margin

	c := canvas{Options: options}
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="%.1f %.1f %.1f %.1f" width="%.0f" height="%.0f" font-family="Segoe UI, Helvetica, Arial, sans-serif" font-size="%d">`,
		left, top, width, height, width*1.5, height*1.5, fontSize)
	c.add(`<title>%s</title>`, escape(title))
	c.add(`<defs><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0L8 4L0 8z" fill="%s"/></marker></defs>`, ink)
	c.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="white"/>`, left, top, width, height)
	c.add(`<text x="%.1f" y="%.1f" font-size="12" font-weight="bold" fill="%s">%s</text>`, left+margin/2, top+margin*0.7, ink, escape(title))
	for _, stage := range page.Stages {
		if stage.Type == model.Block {
			c.block(stage)
		}
	}
	for _, stage := range page.Stages {
		c.links(stage)
	}
	for _, stage := range page.Stages {
		if stage.Type != model.Block {
			c.stage(stage)
		}
	}
	c.add(`</svg>`)
	return c.Bytes()
}

func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, phrase.Line(text, len(text))))
}

// color returns the colour that the author chose, if any.
func color(stage *model.Stage, usual string) string {
	if hexColor.MatchString(stage.Font.Color) && stage.Font.Color != "000000" {
		return "#" + stage.Font.Color
	}
	return usual
}

func centre(stage *model.Stage) point {
	r := stage.Bounds()
	return point{(r.Left + r.Right) / 2, (r.Top + r.Bottom) / 2}
}

func (c *canvas) block(stage *model.Stage) {
	r, tint := stage.Bounds(), color(stage, "#7FB2E5")
	c.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" fill-opacity="0.15" stroke="%[5]s"/>`, r.Left, r.Top, r.Right-r.Left, r.Bottom-r.Top, tint)
	c.add(`<text x="%.1f" y="%.1f" fill="#475569">%s</text>`, r.Left+3, r.Top+fontSize+1, escape(phrase.Line(stage.Name, max(8, int((r.Right-r.Left)/letterWidth)))))
}

func (c *canvas) links(stage *model.Stage) {
	from := centre(stage)
	for i, exit := range stage.Exits() {
		switch {
		case exit.To == nil && (exit.ID != "" || stage.Type != model.Note) && i >= len(stage.Choices):
			c.add(`<circle cx="%.1f" cy="%.1f" r="3" fill="%s"><title>no link</title></circle>`, from.x+float64(8*i), stage.Bounds().Bottom+4, faultInk)
		case i < len(stage.Choices):
			c.branch(stage, stage.Choices[i], exit.To)
		case exit.To == nil:
		case !exit.Implied:
			c.arrow(border(stage, centre(exit.To)), exit.To, exit.Label)
		case stage.Type == model.ChoiceStart || stage.Type == model.WaitStart:
			to := centre(exit.To)
			c.add(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`, from.x, from.y, to.x, to.y, ink)
		}
	}
}

// branch draws a choice as a dot on the line from its stage to that stage's end.
func (c *canvas) branch(stage *model.Stage, choice model.Choice, to *model.Stage) {
	dot := centre(stage)
	vertical := true
	if stage.Partner != nil {
		end := centre(stage.Partner)
		vertical = math.Abs(end.y-dot.y) >= math.Abs(end.x-dot.x)
		dot = towards(dot, end, choice.Distance)
	}
	fill := faultInk
	if to != nil {
		fill = "white"
		c.arrow(dot, to, "")
	}
	c.add(`<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s" stroke="%s"/>`, dot.x, dot.y, fill, ink)
	if vertical {
		c.caption(point{dot.x + 6, dot.y - 4}, "start", phrase.Line(choice.Name, 28))
	} else {
		c.lines(point{dot.x, dot.y - 6 - lineHeight}, wrap(choice.Name, 16, 2), "#475569")
	}
}

func (c *canvas) arrow(from point, to *model.Stage, label string) {
	tip := border(to, from)
	c.add(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" marker-end="url(#arrow)"/>`, from.x, from.y, tip.x, tip.y, ink)
	if label == "" {
		return
	}
	at := towards(from, tip, 10)
	if math.Abs(tip.x-from.x) > math.Abs(tip.y-from.y) {
		c.caption(point{at.x, at.y - 3}, "middle", label)
	} else {
		c.caption(point{at.x + 4, at.y + 1}, "start", label)
	}
}

func (c *canvas) caption(at point, anchor, text string) {
	c.add(`<text x="%.1f" y="%.1f" text-anchor="%s" font-size="8" fill="#475569">%s</text>`, at.x, at.y, anchor, escape(text))
}

// towards returns the point at a distance along the way, and no farther than its end.
func towards(from, to point, distance float64) point {
	length := math.Hypot(to.x-from.x, to.y-from.y)
	if length == 0 {
		return from
	}
	share := max(0, min(distance/length, 1))
	return point{from.x + (to.x-from.x)*share, from.y + (to.y-from.y)*share}
}

// border returns where the line from a stage's centre to a point leaves its shape.
func border(stage *model.Stage, to point) point {
	from, r := centre(stage), stage.Bounds()
	across := math.Abs(to.x-from.x) / max((r.Right-r.Left)/2, 1)
	down := math.Abs(to.y-from.y) / max((r.Bottom-r.Top)/2, 1)
	reach := max(across, down, 1)
	if stage.Type == model.Decision {
		reach = max(across+down, 1)
	}
	return point{from.x + (to.x-from.x)/reach, from.y + (to.y-from.y)/reach}
}

func (c *canvas) stage(stage *model.Stage) {
	r, text := stage.Bounds(), stage.Name
	if c.Link != nil && c.Link(stage) != "" {
		address, class := c.Link(stage), "call"
		if strings.HasPrefix(address, "#") {
			class = "row"
		}
		c.add(`<a class="%s" href="%s">`, class, escape(address))
		defer c.add(`</a>`)
	}
	title := escape(string(stage.Type) + ": " + stage.Name)
	if c.Mark == nil || c.Mark(stage) == "" {
		c.add(`<g><title>%s</title>`, title)
	} else {
		mark := c.Mark(stage)
		c.add(`<g class="%s"><title>%s (%[1]s)</title>`, mark, title)
		c.add(`<path d="%s" fill="none" stroke="%s" stroke-width="7" stroke-linejoin="round"/>`, shape(stage.Type, r), markInks[mark])
	}
	c.add(`<path d="%s" fill="%s" stroke="%s" stroke-width="0.8"/>`, shape(stage.Type, r), fill(stage.Type), ink)
	switch stage.Type {
	case model.Anchor:
		text = ""
	case model.Note:
		text = cmp.Or(c.Prose(stage.Narrative), stage.Name)
	case model.ProcessInfo:
		text = stage.Page.Definition.Name + "\n" + c.Prose(stage.Page.Definition.Narrative)
	case model.SubSheetInfo:
		text = stage.Page.Name + "\n" + c.Prose(stage.Narrative)
	}
	// As in Studio, a name may spill out of a small shape.
	columns, rows := max(int((r.Right-r.Left)/letterWidth), 10), max(int((r.Bottom-r.Top)/lineHeight), 3)
	c.lines(centre(stage), wrap(text, columns, rows), color(stage, ink))
	c.add(`</g>`)
}

func (c *canvas) lines(middle point, lines []string, tint string) {
	for i, line := range lines {
		y := middle.y + (float64(i)-float64(len(lines)-1)/2)*lineHeight + fontSize*0.35
		c.add(`<text x="%.1f" y="%.1f" text-anchor="middle" fill="%s">%s</text>`, middle.x, y, tint, escape(line))
	}
}

// wrap breaks text into at most so many rows, and marks a cut.
func wrap(text string, columns, rows int) (lines []string) {
	for paragraph := range strings.Lines(strings.ReplaceAll(text, "::", ":: ")) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			word = phrase.Line(word, columns+4)
			if line != "" && len([]rune(line+word)) >= columns {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) > rows {
		lines = lines[:rows]
		lines[rows-1] += "…"
	}
	return lines
}
