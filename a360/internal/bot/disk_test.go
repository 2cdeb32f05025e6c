package bot_test

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
)

var (
	caller = bottest.JSON("TaskBot/runTask calls=Lib/Write log v1.2")
	callee = bottest.JSON("Delay/delay")
)

func writeZip(t *testing.T, entries map[string][]byte) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range entries {
		w, err := archive.Create(name)
		if err == nil {
			_, err = w.Write(content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(writeFolder(t, map[string][]byte{"export.zip": packed.Bytes()}), "export.zip")
}

func writeFolder(t *testing.T, entries map[string][]byte) string {
	t.Helper()
	files, dir := fstest.MapFS{}, t.TempDir()
	for name, content := range entries {
		files[name] = &fstest.MapFile{Data: content}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLoadLinksCallsInEveryLayout(t *testing.T) {
	export := map[string][]byte{
		"manifest.json":                       []byte(`{"files":[]}`),
		"bot-command.jar":                     []byte("PK"),
		bottest.Folder + "Main":               caller,
		bottest.Folder + "Lib/Write log v1.2": callee,
	}
	backslashed := map[string][]byte{}
	for name, content := range export {
		backslashed[strings.ReplaceAll(name, "/", `\`)] = content
	}
	git := writeFolder(t, map[string][]byte{
		bottest.Folder + "bot_Main/content.json":               caller,
		bottest.Folder + "bot_Main/dependencies.json":          []byte(`{"path":"x"}`),
		bottest.Folder + "Lib/bot_Write log v1.2/content.json": callee,
		".git/objects/ab": callee,
	})
	for layout, path := range map[string]string{
		"zip":             writeZip(t, export),
		"backslash zip":   writeZip(t, backslashed),
		"unpacked export": writeFolder(t, export),
		"Git":             git,
		"one file of Git": filepath.Join(git, bottest.Folder, "bot_Main/content.json"),
		"loose files":     writeFolder(t, map[string][]byte{"Main.json": caller, "Write log v1.2.json": callee}),
	} {
		set, err := bot.Load(path)
		if err != nil || len(set.Files) != 2 {
			t.Fatalf("%s: %+v, %v", layout, set, err)
		}
		main := set.Named("Main")[0]
		if called := set.Callee(main, main.Bot.At(1)); called == nil || called.Name != "Write log v1.2" {
			t.Errorf("%s: Main calls %+v", layout, called)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	for _, c := range []struct{ path, want string }{
		{writeZip(t, map[string][]byte{"../outside": callee}), "climbs out"},
		{writeZip(t, map[string][]byte{`a\..\..\outside`: callee}), "climbs out"},
		{writeZip(t, map[string][]byte{`C:\outside`: callee}), "climbs out"},
		{writeZip(t, map[string][]byte{"/outside.jar": callee}), "climbs out"},
		{writeZip(t, map[string][]byte{"Big": make([]byte, bot.MaxBytes+1)}), "expands past the limit"},
		{filepath.Join(writeFolder(t, map[string][]byte{"cut.zip": []byte("PK\x03\x04")}), "cut.zip"), "damaged or truncated"},
		{t.TempDir(), "no bots"},
	} {
		if _, err := bot.Load(c.path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestLoadKeepsADamagedBotBesideGoodOnes(t *testing.T) {
	set, err := bot.Load(writeFolder(t, map[string][]byte{"bot_Cut/content.json": callee[:20], "Whole.json": callee}))
	if err != nil {
		t.Fatal(err)
	}
	if cut, whole := set.Named("Cut")[0], set.Named("Whole")[0]; !strings.Contains(cut.Problem, "truncated") || whole.Bot == nil {
		t.Errorf("got %+v and %+v", cut, whole)
	}
}

func TestLoadTellsDamagedBotsFromOtherFiles(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(callee)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{
		"manifest.json":                   []byte(`{"files":[{"path":"Automation Anywhere\\Bots\\Blank.pdf","contentType":"application/vnd.aa.taskbot"}]}`),
		bottest.Folder + "Good":           callee,
		bottest.Folder + "Wide":           wide,
		bottest.Folder + "Print.pdf":      callee,
		bottest.Folder + "Empty v1.2":     nil,
		bottest.Folder + "Blank.pdf":      nil,
		bottest.Folder + "Cut wide":       wide[:41],
		"loose/Cut.json":                  []byte(`{"nodes":[{"ui`),
		bottest.Folder + "tool.py":        []byte(`graph = {"nodes": []}`),
		bottest.Folder + "graph.json":     []byte(`{"nodes":[{"id":1}]}`),
		bottest.Folder + "commented.json": []byte(`{"nodes":[{"id":1}, // more`),
		bottest.Folder + "README":         []byte(`Each bot has "nodes".`),
		bottest.Folder + ".gitkeep":       nil,
		bottest.Folder + "empty.txt":      nil,
		bottest.Folder + "Ledger.xlsb":    make([]byte, bot.MaxBytes+1<<20),
	}
	for _, path := range []string{writeZip(t, files), writeFolder(t, files)} {
		set, err := bot.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		readable := map[string]bool{}
		for _, f := range set.Files {
			readable[f.Name] = f.Bot != nil
		}
		want := map[string]bool{"Good": true, "Wide": true, "Print.pdf": true, "Empty v1.2": false, "Blank.pdf": false, "Cut wide": false, "Cut": false}
		if !maps.Equal(readable, want) {
			t.Errorf("%s: got %v, want %v", path, readable, want)
		}
	}
}
