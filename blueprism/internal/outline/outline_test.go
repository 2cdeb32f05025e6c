package outline_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/outline"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/mcptest"
)

func TestTextAndMermaid(t *testing.T) {
	exports := modeltest.Exports(t, modeltest.Edit(t, `name="Complete"`, `name="&quot;]--> &lt;b>#1"`, `<onsuccess>id-w-resume</onsuccess>`, ``))
	var got []string
	for _, def := range exports.Definitions {
		for _, page := range def.Pages {
			got = append(got, "# "+page.Name)
			got = append(got, outline.Text(exports, page)...)
		}
	}
	got = append(got, "# Diagram")
	got = append(got, outline.Mermaid(exports.Definitions[0].Pages[0])...)
	mcptest.Golden(t, "testdata/parcels.golden", strings.Join(got, "\n")+"\n")
}

func TestUses(t *testing.T) {
	exports := modeltest.Exports(t, modeltest.Parcels)
	want := outline.Uses{
		Callees: []string{"Credentials", "Depot Site", "Work Queues"},
		Actions: []string{"Credentials::Get", "Depot Site::Find", "Work Queues::Get Next Item", "Work Queues::Mark Completed", "Work Queues::Mark Exception"},
		Pages:   []string{"Work Item"}, Queues: []string{"Parcel Enquiries"}, Credentials: []string{"Depot"}, Variables: []string{"Queue"},
	}
	if diff := cmp.Diff(want, outline.UsesOf(xref.New(exports), exports.Definitions[0].Pages...)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestQueueNamesThatOnlyARunCanTell(t *testing.T) {
	for want, edits := range map[string][]string{
		"[Queue]":                {`id="Queue" name="Queue"`, `id="Other" name="Other"`},
		"[Queue], initially Old": {`id="Queue" name="Queue"`, `id="Other" name="Other"`, `<initialvalue /><exposure>`, `<initialvalue>Old</initialvalue><exposure>`},
		"Fixed":                  {`<initialvalue /><exposure>Environment</exposure>`, `<initialvalue>Fixed</initialvalue>`},
		"[Item ID], initially A": {`expr="[Queue]"`, `expr="[Item ID]"`, `x="-300" y="45" /><datatype>text</datatype><initialvalue />`, `x="-300" y="45" /><datatype>text</datatype><initialvalue>A</initialvalue>`},
	} {
		exports := modeltest.Exports(t, modeltest.Edit(t, edits...))
		if got := outline.UsesOf(xref.New(exports), exports.Definitions[0].Pages...).Queues; !cmp.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
