package xref_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// FuzzSpans wants the scanner to find the texts that the parser does, and as many names.
func FuzzSpans(f *testing.F) {
	for _, source := range []string{`[A] & "say ""[B]""" & [C.D]`, `""""`, `"" & [`, `Len("]") + ["]`} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		var texts []string
		names := 0
		for span := range xref.Spans(source) {
			if span.Literal {
				texts = append(texts, span.Text)
			} else {
				names++
			}
		}
		parsed, err := expr.Parse(source)
		if err == nil && (!slices.Equal(texts, slices.Collect(parsed.Texts())) || names != len(slices.Collect(parsed.Items()))) {
			t.Errorf("found %q and %d names", texts, names)
		}
	})
}

func TestACredentialsNameIsFollowedThroughACall(t *testing.T) {
	exports := modeltest.Exports(t, modeltest.Edit(t, `expr="&quot;Depot&quot;"`, `expr="[Code]"`, `[Parcel.Code]`, `&quot;Yard&quot;`))
	stage, err := exports.FindStage("", "", "Get Login", nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []xref.Resource{{Kind: xref.Credential, Expression: "[Code]", Names: []string{"Yard"}}}
	if diff := cmp.Diff(want, xref.New(exports).Resources(stage)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
