package draw_test

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/draw"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
)

type picture struct {
	Stages []string `xml:"g>title"`
	Faults []string `xml:"circle>title"`
	Paths  []struct {
		D     string `xml:"d,attr"`
		Arrow string `xml:"marker-end,attr"`
	} `xml:"path"`
}

func drawn(t *testing.T, page *model.Page) (p picture) {
	t.Helper()
	if err := xml.Unmarshal(draw.Page(page), &p); err != nil {
		t.Fatalf("%s: %v", page.Name, err)
	}
	return p
}

func TestPage(t *testing.T) {
	source := modeltest.Edit(t, `name="Complete"`, `name="&lt;b>&amp;&#x1F;"`, `<onfalse>id-end</onfalse>`, ``)
	p := drawn(t, modeltest.Exports(t, source).Definitions[0].Pages[0])
	if !slices.Contains(p.Stages, "Action: <b>& ") {
		t.Errorf("the name did not stay text: %q", p.Stages)
	}
	// Start is centred at y=-90 and Get Next at y=-30, and both are 30 high.
	if len(p.Paths) != 9 || p.Paths[0].D != "M0.0 -75.0L0.0 -45.0" || p.Paths[0].Arrow == "" {
		t.Errorf("links: %v", p.Paths)
	}
	if got := strings.Join(p.Faults, ","); got != "no link" {
		t.Errorf("marked faults: %q", got)
	}
}

func TestCorpusShowsEveryStage(t *testing.T) {
	for _, def := range modeltest.Corpus(t).Definitions {
		for _, page := range def.Pages {
			shapes := slices.DeleteFunc(slices.Clone(page.Stages), func(s *model.Stage) bool { return s.Type == model.Block })
			if got := len(drawn(t, page).Stages); got != len(shapes) {
				t.Errorf("%s / %s: %d of %d stages", def.Name, page.Name, got, len(shapes))
			}
		}
	}
}
