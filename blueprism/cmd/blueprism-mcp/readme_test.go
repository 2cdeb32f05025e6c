package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/demosite"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/testenv"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// shownCommand matches a command that the README follows with its output.
var shownCommand = regexp.MustCompile("```sh\nblueprism-mcp (.+)\n```\n\n```text\n([^`]+)```")

// The README's output is matched line by line, where … stands for text that it leaves out.
func TestTheReadmeRepairsItsSample(t *testing.T) {
	settings := map[string]string{"CHROME_PATH": testenv.Browser(t), "BPDEV_DATA_DIR": t.TempDir()}
	site, err := demosite.Start("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer site.Close()
	onThisSite := strings.NewReplacer("http://"+demosite.DefaultAddress, site.URL)
	steps := shownCommand.FindAllStringSubmatch(onThisSite.Replace(readText(t, "../../README.md")), -1)
	if len(steps) != 6 {
		t.Fatalf("the README shows %d commands with their output, want 6", len(steps))
	}
	dir := t.TempDir()
	for _, name := range []string{"orders.bprelease", "fix.json", "orders.test.json"} {
		modeltest.Write(t, dir, name, onThisSite.Replace(readText(t, filepath.Join("../../examples/inherited", name))))
	}
	t.Chdir(dir)
	for _, step := range steps {
		command, shown := step[1], step[2]
		var out strings.Builder
		process := cli.Process{Getenv: func(name string) string { return settings[name] }, Stdout: &out, Stderr: &out}
		if status := app().Run(t.Context(), strings.Fields(command), process); status != 0 {
			t.Fatalf("%s exited %d:\n%s", command, status, &out)
		}
		// The call command leaves a failure's screenshot in the temporary folder.
		if _, image, saved := strings.Cut(out.String(), "\nImage: "); saved {
			_ = os.Remove(strings.TrimSpace(image))
		}
		for _, part := range strings.FieldsFunc(shown, func(r rune) bool { return r == '\n' || r == '…' }) {
			if !strings.Contains(filepath.ToSlash(out.String()), filepath.ToSlash(strings.TrimSpace(part))) {
				t.Errorf("%s does not print %s:\n%s", command, part, &out)
			}
		}
	}
}

func TestTheReadmeLinksEveryPage(t *testing.T) {
	readme := readText(t, "../../README.md")
	pages, err := os.ReadDir("../../../docs/blueprism")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		if filepath.Ext(page.Name()) == ".md" && !strings.Contains(readme, "(../docs/blueprism/"+page.Name()+")") {
			t.Errorf("the README does not link %s", page.Name())
		}
	}
}
