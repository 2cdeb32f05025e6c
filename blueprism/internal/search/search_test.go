package search_test

import (
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/search"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

func find(t *testing.T, index *xref.Index, kind search.Kind, query string) search.Result {
	t.Helper()
	result, err := search.Find(t.Context(), index, kind, query)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestKinds(t *testing.T) {
	index := xref.New(modeltest.Exports(t, modeltest.Edit(t,
		`<initialvalueenc></`, `<initialvalueenc>hunter2</`,
		`Tries three times.`, `Uses hunter2.`,
		`Dim word = "found"`, `Dim pwd As String = "tiger99"`,
		`[Tries] &lt; [Limit]`, `[Tries] &lt; [Limit] AND Lower(ExceptionType()) = &quot;system exception&quot;`)))
	for _, c := range []struct {
		kind        search.Kind
		query, want string
	}{
		{search.Action, "depot site :: find", "Look Up"},
		{search.Action, "Work Queues::Mark *", "Complete, Fail Item"},
		{search.Action, "Blueprism.Automate.clsCredentialsActions::Get", "Get Login"},
		{search.Action, "Attach", "Attach"},
		{search.Action, "Depot Site::Fin", ""},
		{search.Credential, "Depot", "Get Login"},
		{search.Queue, "Parcel Enquiries", "Get Next"},
		{search.Variable, "Queue", "Get Next, Queue"},
		{search.Variable, "Limit", ""},
		{search.Data, "[Limit]", "Limit, Retry?"},
		{search.Data, "Parcel.Code", "Work Item"},
		{search.Element, "Go", "Form Shown, Click"},
		{search.Element, "@name='go'", "Form Shown, Click"},
		{search.Element, "@name='code'", "Type"},
		{search.Exception, "System Exception", "Retry?, No Form"},
		{search.Text, "no FORM", "No Form"},
		{search.Text, "result = word", "Tidy"},
		{search.Text, "//button", "Form Shown, Click"},
		{search.Text, "hunter2", ""},
		{search.Text, "tiger99", ""},
		{search.Text, "id-f-wait", ""},
	} {
		result := find(t, index, c.kind, c.query)
		var stages []string
		for _, hit := range result.Hits {
			stages = append(stages, hit.Stage.Name)
		}
		if got := strings.Join(stages, ", "); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.kind, c.query, got, c.want)
		}
		if affected := strings.Join(result.Processes, ", "); (affected == "Track Parcels") != (c.want != "") {
			t.Errorf("%s %s affects %q", c.kind, c.query, affected)
		}
	}
	if similar := find(t, index, search.Action, "Depot Site::Fin").Similar; similar[0] != "Depot Site::Find" {
		t.Errorf("similar names: %q", similar)
	}
}

func TestOnlyTheCallersOfTheActionAreAffected(t *testing.T) {
	index := xref.New(modeltest.Exports(t, modeltest.Edit(t, `action="Find"`, `action="Attach"`)))
	if got := find(t, index, search.Element, "Go").Processes; len(got) > 0 {
		t.Errorf("nothing calls Find, yet it affects %q", got)
	}
}

// The witness is a count of the XML's own references.
func TestCorpusCounts(t *testing.T) {
	for _, doc := range modeltest.Corpus(t).Documents {
		index := xref.New(model.NewExports(doc))
		calls, uses := map[string]int{}, map[string]map[*xmltree.Node]bool{}
		for _, stage := range doc.Root.Descendants("stage") {
			if resource := stage.Child("resource"); resource.Attr("action") != "" {
				calls[resource.Attr("object")+"::"+resource.Attr("action")]++
			}
			for _, element := range stage.Descendants("element") {
				id := element.Attr("id")
				if uses[id] == nil {
					uses[id] = map[*xmltree.Node]bool{}
				}
				uses[id][stage] = true
			}
		}
		for callee, want := range calls {
			if got := len(find(t, index, search.Action, callee).Hits); got != want {
				t.Errorf("%s: %d calls of %s, want %d", doc.Path, got, callee, want)
			}
		}
		for id, stages := range uses {
			if got := len(find(t, index, search.Element, id).Hits); got != len(stages) {
				t.Errorf("%s: %d uses of %s, want %d", doc.Path, got, id, len(stages))
			}
		}
	}
}
