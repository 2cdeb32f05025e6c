package probe

import (
	"errors"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/shared/store"
	"example.com/rpa-mcp.git/shared/testenv"
)

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := store.WriteFile(path, content); err != nil {
		t.Fatal(err)
	}
	return path
}

// standIn is an installation whose libraries are testdata/standin.cs, and whose
// compiler is Mono's. It shows that the probe works, not that Blue Prism fits it.
func standIn(t *testing.T) string {
	t.Helper()
	mcs := testenv.Program(t, "mcs", "install Mono's C# compiler (Debian: mono-mcs)")
	compiler := filepath.Join(filepath.Dir(mcs), "..", "lib", "mono", "4.5", "mcs.exe")
	dir := t.TempDir()
	library := filepath.Join(dir, "AMI.dll")
	if output, err := exec.Command(mcs, "-target:library", "-out:"+library, "testdata/standin.cs").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	content, _ := os.ReadFile(library)
	for _, name := range []string{"AppMan", "StartUp", "AutomateProcessCore", "AutomateAppCore"} {
		write(t, filepath.Join(dir, "BluePrism."+name+".dll"), content)
	}
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "roslyn"), 0o700), os.Symlink(compiler, filepath.Join(dir, "roslyn", "csc.exe"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestProbe(t *testing.T) {
	install, saved := standIn(t), t.TempDir()
	probe := &Probe{AutomateC: filepath.Join(install, "AutomateC.exe"), StateDir: t.TempDir(), Settings: Settings{CatalogDir: saved}}
	installed, err := probe.Catalog(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	tracking := []catalog.Parameter{{Name: "trackingid", Type: "text"}}
	want := []catalog.ElementType{{ID: `Web"Sliderø`, DataType: "text", Evidence: catalog.Installed, Operations: []catalog.Operation{
		{ID: "WebClick", Kind: catalog.Navigate, Arguments: tracking, Evidence: catalog.Installed},
		{ID: "WebIsConnected", Kind: catalog.Read, Arguments: tracking, Returns: "flag", Evidence: catalog.Installed},
		{ID: "WebWrite", Kind: catalog.Write, Arguments: tracking, Evidence: catalog.Installed},
		{ID: "WebCheckExists", Kind: catalog.Wait, Arguments: tracking, Returns: "flag", Evidence: catalog.Installed},
	}}}
	if diff := cmp.Diff(want, installed.ElementTypes); diff != "" {
		t.Error(diff)
	}
	launch, _ := installed.Operation(catalog.BrowserLaunch, catalog.Root, catalog.Navigate, "Launch")
	_, attaches := installed.Operation(catalog.BrowserAttach, catalog.Root, catalog.Read, "IsConnected")
	if !installed.Complete || !attaches || len(launch.Outputs) != 1 || len(installed.Objects) == 0 {
		t.Errorf("got %+v", installed)
	}
	elsewhere, err := (&Probe{Settings: Settings{CatalogDir: saved}}).Catalog(t.Context())
	if diff := cmp.Diff(installed, elsewhere); err != nil || diff != "" {
		t.Errorf("from the saved folder: %v\n%s", err, diff)
	}

	check := func(name, expression string) (string, error) {
		return probe.Check(t.Context(), write(t, filepath.Join(saved, "p.bpprocess"), []byte(`<process name="P"><stage stageid="00000001-0000-4000-8000-000000000000" name="Start" type="Start"/>
			<stage stageid="00000002-0000-4000-8000-000000000000" name="`+name+`" type="Decision"><decision expression="`+html.EscapeString(expression)+`"/></stage></process>`)))
	}
	for _, c := range [][3]string{
		{"Fine", "[A] AND [B]", ""},
		{"Mixed Case", "[A] And [B]", "INVALID: expressions refused: 1 stage-index=1 (Mixed Case) expression-slot=0 code=INVALID_EXPRESSION"},
		{"No Flag", "12", "INVALID: expressions refused: 1 stage-index=1 (No Flag) expression-slot=0 code=INVALID_EXPRESSION"},
		{"Unloadable", "True", "INVALID: the stage cannot be loaded"},
	} {
		if objection, err := check(c[0], c[1]); err != nil || objection != c[2] {
			t.Errorf("%s: got %q, %v", c[0], objection, err)
		}
	}
	if err := os.Remove(filepath.Join(install, "BluePrism.StartUp.dll")); err != nil {
		t.Fatal(err)
	}
	if objection, err := check("Fine", "True"); objection != "" || err == nil || !strings.Contains(err.Error(), "UNAVAILABLE") {
		t.Errorf("a probe that cannot ask must not object: %q, %v", objection, err)
	}
}

func TestAbsentOrUnusable(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("AMI.dll", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, probe := range []*Probe{{}, {AutomateC: "AutomateC"}, {Settings: Settings{Path: "OFF", InstallDir: t.TempDir()}}} {
		if _, err := probe.Catalog(t.Context()); !errors.Is(err, ErrAbsent) {
			t.Errorf("got %v", err)
		}
	}
	for dump, want := range map[string]string{"{": "read the probe's", "{}": "no operations", `{"formatVersion": 2}`: "newer"} {
		if _, err := convert([]byte(dump)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", dump, err)
		}
	}
}
