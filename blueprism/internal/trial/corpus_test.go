package trial

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/shared/testenv"
)

// entryPages lists a process's first page, or an object's published actions.
func entryPages(definition *model.Definition) (pages []*model.Page) {
	if !definition.Object {
		return definition.Pages[:1]
	}
	for _, page := range definition.Pages {
		if page.Published && !page.CleanUp {
			pages = append(pages, page)
		}
	}
	return pages
}

func TestAutoStubRunsTheWholeCorpus(t *testing.T) {
	for _, folder := range []string{"corpus", "vbos"} {
		t.Run(folder, func(t *testing.T) {
			files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "blueprism", folder), "*"))
			ends := map[rehearsal.Status]int{}
			for _, file := range files {
				if !loader.HasExportExtension(file) {
					continue
				}
				set, err := loader.Load(t.Context(), file)
				if err != nil {
					t.Fatal(err)
				}
				for _, definition := range set.Definitions {
					for _, page := range entryPages(definition) {
						ends[runStubbed(t, set.Exports, page)]++
					}
				}
			}
			t.Log(ends)
			if ends[rehearsal.Completed] < 80 {
				t.Errorf("too few completed: %v", ends)
			}
		})
	}
}

func runStubbed(t *testing.T, exports *model.Exports, page *model.Page) rehearsal.Status {
	name := page.Definition.Name + "::" + page.Name
	c := Case{Definition: page.Definition.Name, Page: page.ID, AutoStub: true, Clock: "2026-03-02T09:00:00Z"}
	o, err := Run(t.Context(), exports, c, Setting{Dir: t.TempDir()})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	namedLoop := o.Status == rehearsal.Stopped && strings.Contains(o.Summary, "an endless loop on page")
	exception := o.Status == rehearsal.Failed && o.Failure.Stage != nil
	if o.Status != rehearsal.Completed && !namedLoop && !exception {
		t.Errorf("%s: %s", name, o.Summary)
	} else if o.Failure != nil {
		t.Logf("%s: %s: %.200s", name, o.Failure.Type, o.Summary)
	}
	return o.Status
}
