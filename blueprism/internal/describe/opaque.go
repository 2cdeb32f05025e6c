package describe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

var guid = regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)

// Opaque stands for XML that has no typed view, such as a web API's configuration.
// It can be compared, apart from ids and indentation, but is never shown,
// because any part of it may be a secret or code.
func Opaque(name string, nodes ...*xmltree.Node) Property {
	var exact strings.Builder
	spell(&exact, nodes)
	return Property{Name: name, Value: "(not shown)", Exact: guid.ReplaceAllString(exact.String(), ""), Minor: true}
}

func spell(out *strings.Builder, nodes []*xmltree.Node) {
	for _, node := range nodes {
		attrs := slices.DeleteFunc(slices.Clone(node.Attrs), func(a xmltree.Attr) bool { return a.Name == "id" && isNumber(a.Value) })
		fmt.Fprintf(out, "<%s %q>%s", node.Name, attrs, strings.TrimSpace(node.Text))
		spell(out, node.Children)
		out.WriteString("</>")
	}
}

func isNumber(text string) bool { return strings.Trim(text, "-0123456789") == "" }

// ownParts returns the children of a stage's element apart from those that any stage may have.
func ownParts(stage *model.Stage) []*xmltree.Node {
	common := []string{"subsheetid", "loginhibit", "narrative", "font", "inputs", "outputs", "onsuccess", "breakpoint"}
	return slices.DeleteFunc(slices.Clone(stage.Node.Children), func(part *xmltree.Node) bool {
		return slices.Contains(common, part.Name) || strings.HasPrefix(part.Name, "display")
	})
}
