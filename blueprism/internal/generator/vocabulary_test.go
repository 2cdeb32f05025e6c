package generator

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
	"example.com/rpa-mcp.git/shared/testenv"
)

// vocabulary collects each element under its parent, each attribute on its
// element, and each pair of children in their order. A stage goes by its type.
func vocabulary(node *xmltree.Node, parent string, into map[string]bool) {
	name := node.Name
	if name == "stage" {
		name = node.Attr("type") + " stage"
	}
	into[parent+" > "+name] = true
	for _, attr := range node.Attrs {
		into[name+" @"+attr.Name] = true
	}
	var before []string
	for _, child := range node.Children {
		for _, earlier := range before {
			// A release's entries are a set.
			if earlier != child.Name && name != "contents" {
				into[name+": "+earlier+" before "+child.Name] = true
			}
		}
		if !slices.Contains(before, child.Name) {
			before = append(before, child.Name)
		}
		vocabulary(child, name, into)
	}
}

func TestEmittedXMLOccursInRealExports(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "blueprism", "corpus"), "v7*"))
	seen := map[string]bool{}
	for _, path := range paths {
		document, err := model.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		vocabulary(document.Root, "file", seen)
	}
	emitted := map[string]bool{}
	for _, a := range samples(t, 5) {
		for _, file := range a.Files() {
			vocabulary(parse(t, *file).Root, "file", emitted)
		}
	}
	t.Logf("%d facts emitted; %d seen in %d exports", len(emitted), len(seen), len(paths))
	for _, fact := range slices.Sorted(maps.Keys(emitted)) {
		if !seen[fact] {
			t.Errorf("no real export has %s", fact)
		}
	}
}
