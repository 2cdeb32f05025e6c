package standard_test

import (
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/standard"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestJudge(t *testing.T) {
	set, err := loader.Load(t.Context(), testenv.Corpus(t, "blueprism", "vbos"))
	if err != nil {
		t.Fatal(err)
	}
	for _, def := range set.Definitions {
		if got := standard.Judge(def); got != standard.Unchanged {
			t.Errorf("%s is judged %d", def.Name, got)
		}
	}
	source := string(set.Document(set.Named("Utility - General")[0]).Bytes())
	changed := strings.Replace(source, `type="Code"`, `type="Calculation"`, 1)
	older := strings.Replace(changed, `bpversion="7.4`, `bpversion="6.4`, 1)
	for name, c := range map[string]struct {
		source string
		want   standard.Origin
	}{
		"new ids":                 {modeltest.NewIDs(source, 1), standard.Unchanged},
		"a changed stage":         {changed, standard.Customised},
		"another edition":         {older, standard.Assumed},
		"an action of the team's": {strings.Replace(older, "<name>Sleep<", "<name>Doze<", 1), standard.Customised},
		"another name":            {strings.Replace(source, "Utility - General", "Ours", 1), standard.Foreign},
	} {
		if got := standard.Judge(modeltest.Exports(t, c.source).Definitions[0]); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
