package catalog_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestOperationsBelongToTheirTypes(t *testing.T) {
	c := catalog.Builtin()
	for _, tc := range []struct {
		application, elementType string
		kind                     catalog.Kind
		id                       string
		want                     bool
	}{
		{catalog.BrowserLaunch, catalog.Root, catalog.Read, "WebIsConnected", true},
		{catalog.BrowserLaunch, catalog.Root, catalog.Read, "IsConnected", false},
		{catalog.BrowserAttach, catalog.Root, catalog.Read, "IsConnected", true},
		{catalog.BrowserAttach, catalog.Root, catalog.Read, "WebIsConnected", false},
		{"Win32Launch", catalog.Root, catalog.Navigate, "Launch", false},
		{catalog.BrowserLaunch, "WebList", catalog.Navigate, "WebSelectListItem", true},
		{catalog.BrowserLaunch, "WebButton", catalog.Navigate, "WebSelectListItem", false},
		{catalog.BrowserLaunch, "WebListItem", catalog.Write, "WebWrite", false},
		{catalog.BrowserLaunch, "WebButton", catalog.Read, "WebClick", false},
	} {
		if _, got := c.Operation(tc.application, tc.elementType, tc.kind, tc.id); got != tc.want {
			t.Errorf("%+v: got %t", tc, got)
		}
	}
	if o, ok := c.Anywhere("WebCheckText"); !ok || o.Evidence != catalog.Guess || c.Complete {
		t.Errorf("a guess must be marked, and the table partial: %+v, %t", o, c.Complete)
	}
}

func TestEveryEntryIsWellFormed(t *testing.T) {
	c := catalog.Builtin()
	seen := map[string]bool{}
	check := func(name string, evidence catalog.Evidence, parameters ...catalog.Parameter) {
		if seen[name] || !slices.Contains([]catalog.Evidence{catalog.Seen, catalog.Vendor, catalog.Reported, catalog.Guess}, evidence) {
			t.Errorf("%s is listed twice, or has the evidence %q", name, evidence)
		}
		seen[name] = true
		for _, p := range parameters {
			if expr.TypeNamed(p.Type) == expr.Unknown {
				t.Errorf("%s: %s has the type %q", name, p.Name, p.Type)
			}
		}
	}
	types := slices.Clone(c.ElementTypes)
	for _, app := range c.Applications {
		app.Root.ID = app.ID
		types = append(types, app.Root)
	}
	for _, elementType := range types {
		check(elementType.ID, elementType.Evidence)
		for _, o := range elementType.Operations {
			check(elementType.ID+" "+string(o.Kind)+" "+o.ID, o.Evidence, slices.Concat(o.Arguments, o.Outputs)...)
			if (o.Kind == catalog.Read || o.Kind == catalog.Wait) != (o.Returns != "") {
				t.Errorf("%s returns %q", o.ID, o.Returns)
			}
		}
	}
	for _, a := range c.Attributes {
		check(a.Name, a.Evidence, catalog.Parameter{Name: a.Name, Type: a.Type})
	}
	for _, object := range c.Objects {
		for _, a := range object.Actions {
			check(object.Name+" "+a.Name, a.Evidence, slices.Concat(a.Inputs, a.Outputs)...)
		}
	}
	if len(c.Attributes) != 38 {
		t.Errorf("7.5.1 has 38 web attributes, not %d", len(c.Attributes))
	}
}

func TestRealExportsAgreeWithTheTable(t *testing.T) {
	c := catalog.Builtin()
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "blueprism", "corpus"), "v[67]*"))
	exports, err := loader.Load(t.Context(), paths...)
	if err != nil {
		t.Fatal(err)
	}
	agrees := map[string]bool{}
	for _, def := range exports.Definitions {
		app := exports.Application(def)
		web := app != nil && strings.HasPrefix(app.Type, "Browser")
		for _, stage := range def.Stages {
			if _, internal := c.Object(stage.Object); internal && stage.Action != "" {
				compareAction(c, stage, agrees)
			}
			if web {
				compareSteps(c, app, stage, agrees)
			}
		}
		if web {
			compareElements(c, app, agrees)
		}
	}
	t.Logf("%d distinct facts compared", len(agrees))
	if len(agrees) < 100 {
		t.Errorf("only %d facts were compared", len(agrees))
	}
	for _, fact := range slices.Sorted(maps.Keys(agrees)) {
		if !agrees[fact] {
			t.Errorf("the table lacks %s", fact)
		}
	}
}

// isWeb leaves out the desktop elements, such as its window, that a browser's model may also hold.
func isWeb(element *model.Element) bool {
	return element.Type == catalog.Root || strings.HasPrefix(element.Type, "Web")
}

func compareAction(c *catalog.Catalog, stage *model.Stage, agrees map[string]bool) {
	action, _ := c.Action(stage.Object, stage.Action)
	for _, p := range slices.Concat(stage.Inputs, stage.Outputs) {
		agrees[stage.Action+": "+p.Name+" "+p.Type] = slices.ContainsFunc(slices.Concat(action.Inputs, action.Outputs), func(known catalog.Parameter) bool {
			return known.Name == p.Name && known.Type == p.Type
		})
	}
}

func compareSteps(c *catalog.Catalog, app *model.Application, stage *model.Stage, agrees map[string]bool) {
	kind := catalog.Kind(strings.TrimSuffix(string(stage.Type), "Start"))
	for step := range stage.Operations() {
		// The table is for 7.5. One 6.10 export reads IsConnected on a BrowserLaunch model, which 7.5.1 rejects.
		outdated := step.Action == "IsConnected" && strings.HasPrefix(stage.Page.Definition.BPVersion, "6.")
		if outdated || !isWeb(app.Element(step.Element)) {
			continue
		}
		elementType := app.Element(step.Element).Type
		operation, found := c.Operation(app.Type, elementType, kind, step.Action)
		agrees[elementType+" "+step.Action] = found
		for _, argument := range step.Arguments {
			// Only 7.5.0 adds this to Launch and Detach.
			if argument.Name != "WindowTitlesCollection" {
				agrees[step.Action+": "+argument.Name] = slices.ContainsFunc(operation.Arguments, func(p catalog.Parameter) bool { return p.Name == argument.Name })
			}
		}
	}
}

func compareElements(c *catalog.Catalog, app *model.Application, agrees map[string]bool) {
	for _, element := range app.Elements {
		if !isWeb(element) {
			continue
		}
		known, _ := c.ElementType(app.Type, element.Type)
		agrees[element.Type+" holding "+element.DataType] = known.DataType == element.DataType
		for _, a := range element.Attributes {
			// Studio appends the match index, which is no web attribute.
			if !strings.EqualFold(a.Name, "matchindex") {
				agrees[a.Name+" "+a.DataType] = slices.Contains(c.Attributes, catalog.Attribute{Name: a.Name, Type: a.DataType, Evidence: catalog.Seen})
			}
		}
	}
}
