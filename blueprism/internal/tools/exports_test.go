package tools

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/draw"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/outline"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

func connectExports(t *testing.T) *mcptest.Client {
	t.Helper()
	return mcptest.Connect(t, &tool.Server{Tools: (&Server{}).exportTools()})
}

func savedExport(t *testing.T, source string) string {
	t.Helper()
	return modeltest.Write(t, t.TempDir(), "export.xml", source)
}

func TestExportReplies(t *testing.T) {
	client, path := connectExports(t), savedExport(t, modeltest.Parcels)
	folder := t.TempDir()
	edited := modeltest.Write(t, folder, "new/parcels.bprelease", modeltest.Edit(t, `Trim([Code])`, `[Cod]`, `//button`, `/HTML/BODY/button`))
	modeltest.Write(t, folder, "cut.bpobject", "<process>")
	var got strings.Builder
	for _, call := range []struct {
		title, tool string
		args        mcptest.Args
	}{
		{"a file", "bp_outline", mcptest.Args{"path": path}},
		{"its calls", "bp_outline", mcptest.Args{"path": path, "format": "mermaid"}},
		{"a folder", "bp_outline", mcptest.Args{"path": folder}},
		{"a definition", "bp_outline", mcptest.Args{"path": path, "definition": "depot site"}},
		{"a page", "bp_outline", mcptest.Args{"path": path, "page": "Work Item"}},
		{"its diagram", "bp_outline", mcptest.Args{"path": path, "page": "Attach", "format": "mermaid"}},
		{"a clean file", "bp_review", mcptest.Args{"path": path}},
		{"a folder", "bp_review", mcptest.Args{"path": folder}},
		{"a rule off", "bp_review", mcptest.Args{"path": edited, "skip": []string{"unknown-data"}}},
		{"new ids", "bp_diff", mcptest.Args{"before": path, "after": savedExport(t, modeltest.NewIDs(modeltest.Parcels, 1))}},
		{"two edits", "bp_diff", mcptest.Args{"before": path, "after": edited}},
	} {
		fmt.Fprintf(&got, "# %s: %s\n%s\n\n", call.tool, call.title, client.Text(call.tool, call.args))
	}
	mcptest.Golden(t, "testdata/exports.golden", got.String())
	client.Fails("bp_diff", mcptest.Args{"before": path, "after": folder}, "cut.bpobject", "truncated")
}

func TestExportRefusalsSayWhatToDo(t *testing.T) {
	client, path := connectExports(t), savedExport(t, modeltest.Parcels)
	client.Fails("bp_outline", mcptest.Args{"path": path, "definition": "Depot"}, `there is no "Depot"`, "Depot Site")
	client.Fails("bp_outline", mcptest.Args{"path": path, "definition": "Depot Site", "page": "Search"}, `no page "Search"`, "Find")
	client.Fails("bp_outline", mcptest.Args{"path": savedExport(t, modeltest.ManyDefinitions(2)), "page": "Find"}, "name one of", "Depot Site 1")
	if text := client.Text("bp_outline", mcptest.Args{"path": path, "offset": 2}); !strings.Contains(text, "offset 2 is past the end") {
		t.Errorf("an offset past the end went unsaid: %s", text)
	}
	client.Fails("bp_review", mcptest.Args{"path": path, "skip": []string{"sleep"}}, "skip", "fixed-sleep")
	client.Fails("bp_review", mcptest.Args{"path": filepath.Join(t.TempDir(), "gone.xml")}, "gone.xml", "absolute path")
	client.Fails("bp_diff", mcptest.Args{"before": path, "after": savedExport(t, modeltest.Parcels[:900])}, "after", "line 11", "truncated")
}

func TestOutlineAndDiffShowNoSecretOrCode(t *testing.T) {
	client := connectExports(t)
	path := savedExport(t, modeltest.Edit(t,
		`<initialvalueenc></`, `<initialvalueenc>hunter2</`,
		`Trim([Code])`, `[Key] = &quot;hunter2&quot;`,
		`expr="[Key]"`, `expr="[Tries]"`, `<initialvalue>1<`, `<initialvalue>hunter2<`,
		`https://depot`, `https://me:hunter2@depot`,
		`<element name="Field">`, `<element name="Password">`, `expr="[Reference]"`, `expr="&quot;hunter2&quot;"`,
		`</collectioninfo>`, `</collectioninfo><initialvalue><row><field name="Code" type="password" encvalue="hunter2"/></row></initialvalue>`,
		`name="Queue" type="text" value="Parcel Enquiries"`, `name="Queue" type="password" value="hunter2"`,
		`result = word`, `result = "hunter2"`))
	text := client.Text("bp_outline", mcptest.Args{"path": path}) +
		client.Text("bp_outline", mcptest.Args{"path": path, "definition": "Depot Site"}) +
		client.Text("bp_review", mcptest.Args{"path": path}) +
		client.Text("bp_diff", mcptest.Args{"before": savedExport(t, modeltest.Parcels), "after": path})
	for _, page := range []string{"Main Page", "Work Item", "Find"} {
		text += client.Text("bp_outline", mcptest.Args{"path": path, "page": page})
	}
	if strings.Contains(text, "hunter2") || !strings.Contains(text, "***") {
		t.Error(text)
	}
}

func TestLongExportRepliesArePagedWithoutLoss(t *testing.T) {
	client := connectExports(t)
	faulty := savedExport(t, strings.ReplaceAll(modeltest.LongPage(200), "] + 1", "] +"))
	nextOffset := regexp.MustCompile(`offset=(\d+)`)
	for _, c := range []struct {
		tool string
		args mcptest.Args
		row  string
	}{
		{"bp_review", mcptest.Args{"path": faulty}, "expected a value"},
		{"bp_outline", mcptest.Args{"path": faulty, "page": "Main Page"}, `Calculation "Count"`},
		{"bp_outline", mcptest.Args{"path": faulty, "page": "Main Page", "format": "mermaid"}, ". Count"},
		{"bp_diff", mcptest.Args{"before": faulty, "after": savedExport(t, modeltest.LongPage(200))}, "] + 1"},
	} {
		rows, replies := 0, 0
		for more := true; more; replies++ {
			text := client.Text(c.tool, c.args)
			if len(text) > tool.MaxText || text[0] == '{' && !json.Valid([]byte(text)) {
				t.Fatalf("%s: a reply of %d bytes is too long or cut", c.tool, len(text))
			}
			rows += strings.Count(text, c.row)
			match := nextOffset.FindStringSubmatch(text)
			if more = match != nil; more {
				c.args["offset"], _ = strconv.Atoi(match[1])
			}
		}
		if rows != 200 || replies < 2 {
			t.Errorf("%s: %d rows in %d replies", c.tool, rows, replies)
		}
	}
}

func TestOutlineOfEachCorpusFile(t *testing.T) {
	client := connectExports(t)
	for _, doc := range modeltest.Corpus(t).Documents {
		var got overviewReply
		client.JSON("bp_outline", mcptest.Args{"path": doc.Path}, &got)
		if diff := cmp.Diff(outline.Count(doc.Definitions...), got.Totals); diff != "" || len(got.Definitions) != len(doc.Definitions) {
			t.Errorf("%s: %d definitions (-want +got):\n%s", doc.Path, len(got.Definitions), diff)
		}
	}
}

// FuzzExports moves, drops and swaps the sample's elements, and gives the result to everything that reads one.
func FuzzExports(f *testing.F) {
	f.Add([]byte{0, 40, 0, 1, 90, 33, 2, 7, 200, 1, 150, 151})
	f.Add([]byte("every three bytes are one edit to the sample release"))
	f.Fuzz(func(t *testing.T, edits []byte) {
		original := modeltest.Exports(t, modeltest.Parcels)
		doc := modeltest.Exports(t, modeltest.Parcels).Documents[0]
		var parents []*xmltree.Node
		for pending := []*xmltree.Node{doc.Root}; len(pending) > 0; pending = pending[1:] {
			if node := pending[0]; len(node.Children) > 0 {
				parents, pending = append(parents, node), append(pending, node.Children...)
			}
		}
		pick := func(at, which byte) (*xmltree.Node, int) {
			parent := parents[int(at)%len(parents)]
			return parent, int(which) % len(parent.Children)
		}
		for ; len(edits) >= 3; edits = edits[3:] {
			to, i := pick(edits[1], edits[0]/3)
			from, k := pick(edits[2], edits[0]/5)
			switch {
			case edits[0]%3 == 0 && len(to.Children) > 1:
				to.Children = append(to.Children[:i:i], to.Children[i+1:]...)
			case len(from.Children[k].Children) == 0:
				to.Children[i] = from.Children[k]
			}
		}
		mutant, err := model.Parse(doc.Bytes())
		if err != nil {
			return
		}
		exports := model.NewExports(mutant)
		if _, err := review.Run(exports, review.Options{Advice: true}); err != nil {
			t.Fatal(err)
		}
		if changes, _ := diff.Compare(t.Context(), exports, modeltest.Exports(t, string(doc.Bytes()))); len(changes) > 0 {
			t.Errorf("it differs from itself: %+v", changes)
		}
		changes, _ := diff.Compare(t.Context(), original, exports)
		diff.ImpactOf(changes, xref.New(original), xref.New(exports))
		outline.Everything(xref.New(exports))
		for _, def := range exports.Definitions {
			for _, page := range def.Pages {
				outline.Text(exports, page)
				outline.Mermaid(page)
				draw.Page(page)
			}
		}
	})
}

func TestReviewUsesTheProbedCatalogue(t *testing.T) {
	folder := t.TempDir()
	const root = `{"id": "Application", "actions": [{"id": "Launch"}], "readActions": [{"id": "WebIsConnected"}]}`
	modeltest.Write(t, folder, "catalog.json", `{"formatVersion": 1, "browserAttachApplication": `+root+`, "webIdentifiers": [{"id": "wXPath", "dataType": "text"}],
		"browserElementTypes": [`+root+`, {"id": "WebButton", "actions": [{"id": "WebPress"}], "conditions": [{"id": "WebCheckExists"}]}]}`)
	server := &Server{}
	server.Probe.CatalogDir = folder
	client := mcptest.Connect(t, &tool.Server{Tools: server.exportTools()})
	if text := client.Text("bp_review", mcptest.Args{"path": savedExport(t, modeltest.Parcels)}); !strings.Contains(text, "WebClick is not a Navigate step") {
		t.Errorf("the installation has no WebClick, yet: %s", text)
	}
}
