// Package architecture holds the workspace's imports to docs/architecture.md.
package architecture

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
)

const prefix = "example.com/rpa-mcp.git/"

// imports maps each package of the workspace to what its code, but not its tests,
// imports. Our own packages are named without the prefix and "internal".
type imports map[string][]string

func readImports(t *testing.T) imports {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "go", "install Go"), "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "work")
	cmd.Dir = testenv.Root(t)
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := imports{}
	for line := range strings.Lines(string(output)) {
		var names []string
		for name := range strings.FieldsSeq(line) {
			if own, ok := strings.CutPrefix(name, prefix); ok {
				name = strings.Replace(own, "/internal/", "/", 1)
			}
			names = append(names, name)
		}
		graph[names[0]] = names[1:]
	}
	return graph
}

// reach returns all that a package imports, directly or through our own packages.
func (g imports) reach(from string) map[string]bool {
	reached := map[string]bool{}
	pending := slices.Clone(g[from])
	for len(pending) > 0 {
		name := pending[0]
		pending = pending[1:]
		if !reached[name] {
			reached[name] = true
			pending = append(pending, g[name]...)
		}
	}
	return reached
}

func TestImportsGoOneWay(t *testing.T) {
	graph := readImports(t)
	for _, rule := range []struct{ packages, except, never, because string }{
		{packages: `^shared/`, never: `^(a360|blueprism|autopilot)/|go-rod|modernc|keyring`, because: "shared stays small"},
		{packages: `^a360/`, never: `^(blueprism|autopilot)/|keyring`, because: "a server stands alone"},
		{packages: `^blueprism/`, never: `^(a360|autopilot)/|keyring`, because: "a server stands alone"},
		{packages: `^autopilot/`, never: `^(a360|blueprism)/`, because: "a server stands alone"},
		{packages: `.`, except: `^shared/|/(cmd/.*|tools|tour|testsite)$`, never: `/tools$|^shared/(tool|cli)$|mcp-go`, because: "domain packages do not know MCP"},
		{packages: `.`, never: `^github.com/go-rod/rod$|rod/lib/launcher`, because: "they link leakless, which virus scanners flag"},
		{
			packages: `^(a360/(bot|review|outline)|blueprism/(xmltree|model|expr|xref|review|diff|search|plan|sessionlog))$`,
			never:    `^(net/http|os/exec|shared/chrome)$|modernc`, because: "analysis is functions over values",
		},
	} {
		packages, never := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.never)
		checked := 0
		for name := range graph {
			if !packages.MatchString(name) || rule.except != "" && regexp.MustCompile(rule.except).MatchString(name) {
				continue
			}
			checked++
			for reached := range graph.reach(name) {
				if never.MatchString(reached) {
					t.Errorf("%s may not depend on %s: %s", name, reached, rule.because)
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}

func TestReferenceDiagrams(t *testing.T) {
	graph := readImports(t)
	file := filepath.Join(testenv.Root(t), "docs", "architecture.md")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	sections := strings.Split(string(text), "\n## ")
	fence := regexp.MustCompile("(?s)```mermaid\n.*?```")
	for _, module := range []string{"shared", "a360", "blueprism", "autopilot"} {
		at := slices.IndexFunc(sections, func(section string) bool { return strings.HasPrefix(section, module+"\n") })
		if at < 0 {
			t.Fatalf("there is no section on %s", module)
		}
		for name := range graph {
			inside, ok := strings.CutPrefix(name, module+"/")
			top, _, _ := strings.Cut(inside, "/")
			if ok && top != "cmd" && top != "tools" && !strings.Contains(sections[at], "`"+top+"`") {
				t.Errorf("the section on %s does not name %s", module, top)
			}
		}
		sections[at] = fence.ReplaceAllLiteralString(sections[at], graph.diagram(module))
	}
	mcptest.Golden(t, file, strings.Join(sections, "\n## "))
}

// diagram draws the imports among a server's packages, but for those that a longer path implies.
func (g imports) diagram(server string) string {
	root := fmt.Sprintf("%s/cmd/%[1]s-mcp", server)
	label := func(name string) string {
		if name == root {
			return "cmd"
		}
		return path.Base(name)
	}
	isOutside := func(name string) bool { return !strings.HasPrefix(name, server+"/") }
	linked := slices.DeleteFunc(slices.Sorted(maps.Keys(g.reach(root))), isOutside)
	lines := []string{"```mermaid", "flowchart LR"}
	for _, from := range append([]string{root}, linked...) {
		var targets []string
		for _, to := range g[from] {
			isImplied := slices.ContainsFunc(g[from], func(other string) bool { return g.reach(other)[to] })
			if !isOutside(to) && !isImplied {
				targets = append(targets, label(to))
			}
		}
		if len(targets) > 0 {
			lines = append(lines, fmt.Sprintf("  %s --> %s", label(from), strings.Join(targets, " & ")))
		}
	}
	return strings.Join(append(lines, "```"), "\n")
}
