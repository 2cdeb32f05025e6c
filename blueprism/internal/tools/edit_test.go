package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func editCall(path, output string, edits ...mcptest.Args) mcptest.Args {
	return mcptest.Args{"path": path, "output": output, "edits": edits}
}

var longerWait = mcptest.Args{"op": "set_timeout", "stage": "Form Shown", "value": 60}

func TestFindAndFixABrokenSelector(t *testing.T) {
	client, folder := connectExports(t), t.TempDir()
	broken := modeltest.Edit(t, `//button[@name='go']`, `/HTML/BODY/BUTTON[2]`)
	path, output := modeltest.Write(t, folder, "old.bprelease", broken), filepath.Join(folder, "new", "fixed.bprelease")
	var got strings.Builder
	show := func(name string, args mcptest.Args) {
		text := strings.ReplaceAll(client.Text(name, args), strings.ReplaceAll(output, `\`, `\\`), "OUTPUT")
		fmt.Fprintf(&got, "# %s\n%s\n\n", name, text)
	}
	show("bp_find", mcptest.Args{"path": path, "query": "BUTTON[2]", "kind": "element"})
	show("bp_find", mcptest.Args{"path": path, "query": "Depot::Find", "kind": "action"})
	show("bp_outline", mcptest.Args{"path": path, "stage": "Tidy"})
	show("bp_edit", editCall(path, output,
		mcptest.Args{"op": "set_selector", "element": "Go", "value": "//button[@id='go']"},
		mcptest.Args{"op": "add_retry", "stage": "Form Shown", "through": "Click"}))
	show("bp_outline", mcptest.Args{"path": output, "page": "Find"})
	mcptest.Golden(t, "testdata/edit.golden", got.String())
	if readText(t, path) != broken {
		t.Error("the input has changed")
	}
}

func TestEditReplacesNoFileAndWritesNoneWhenItFails(t *testing.T) {
	client, folder := connectExports(t), t.TempDir()
	path, taken := modeltest.Write(t, folder, "in.bprelease", modeltest.Parcels), modeltest.Write(t, folder, "taken.bprelease", "mine")
	output := filepath.Join(folder, "out.bprelease")
	client.Fails("bp_edit", editCall(path, folder+"/./in.bprelease", longerWait), "never written")
	client.Fails("bp_edit", editCall(folder, filepath.Join(folder, "copy"), longerWait), "taken.bprelease", "nothing was written")
	client.Fails("bp_edit", editCall(path, taken, longerWait), "exists")
	client.Fails("bp_edit", editCall(path, output, longerWait, mcptest.Args{"op": "remove_stage", "stage": "Limit"}), "nothing was written", "unknown-data")
	if entries, _ := os.ReadDir(folder); len(entries) != 2 || readText(t, taken) != "mine" || readText(t, path) != modeltest.Parcels {
		t.Errorf("the folder has changed: %v", entries)
	}
	// A call whose reply was lost can be repeated.
	for range 2 {
		client.Text("bp_edit", editCall(path, output, longerWait))
	}
}

func TestEditOfAFolderFollowsCallsAcrossFiles(t *testing.T) {
	client, folder := connectExports(t), t.TempDir()
	input, output := filepath.Join(folder, "in"), filepath.Join(folder, "out")
	sample := modeltest.Exports(t, modeltest.Parcels).Definitions
	process := string(model.EncodeDefinition(sample[0]))
	modeltest.Write(t, input, "process.bpprocess", process)
	modeltest.Write(t, input, "objects/site.bpobject", string(model.EncodeDefinition(sample[1])))
	modeltest.Write(t, input, "other.xml", modeltest.LongPage(1))
	rename := mcptest.Args{"op": "rename_page", "page": "Find", "to": "Search"}
	client.Fails("bp_edit", editCall(input, filepath.Join(input, "copy"), rename), "lies inside it")
	client.Fails("bp_edit", editCall(input, output+".bpobject", rename), "change 2 files")
	var reply editReply
	client.JSON("bp_edit", editCall(input, output, rename), &reply)
	if diff := cmp.Diff([]string{"objects/site.bpobject", "process.bpprocess"}, reply.Files); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if readText(t, filepath.Join(output, "process.bpprocess")) != strings.Replace(process, `action="Find"`, `action="Search"`, 1) ||
		readText(t, filepath.Join(output, "other.xml")) != modeltest.LongPage(1) {
		t.Error("want the call renamed, and the other file copied")
	}
}

func TestALongEditReplyLeadsToTheRest(t *testing.T) {
	client := connectExports(t)
	source := strings.ReplaceAll(modeltest.LongPage(200), "] + 1", "] + [Step]")
	path := savedExport(t, strings.Replace(source, "</process>", `<stage stageid="step" name="Step" type="Data"><datatype>number</datatype></stage></process>`, 1))
	text := client.Text("bp_edit", editCall(path, path+".new.xml", mcptest.Args{"op": "rename_data", "name": "Step", "to": "Increment"}))
	if len(text) > tool.MaxText || !strings.Contains(text, `"total":201`) || !strings.Contains(text, "call bp_diff") {
		t.Errorf("%d bytes: %.300s", len(text), text)
	}
}

func TestWebAPIsAreOutlinedAndCompared(t *testing.T) {
	client, path := connectExports(t), filepath.Join("..", "review", "testdata", "webapi.bprelease")
	changed := savedExport(t, strings.NewReplacer("test.example", "live.example", "GET", "DELETE").Replace(readText(t, path)))
	text := client.Text("bp_outline", mcptest.Args{"path": path, "definition": "rates api"}) + client.Text("bp_diff", mcptest.Args{"before": path, "after": changed})
	for _, want := range []string{"GET https://test.example.com/rates/[Code]", `"calledBy":["Rates"]`, "https://live.example.com", "DELETE /rates", `"processes":["Rates"]`} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in %s", want, text)
		}
	}
}

func TestALongExpressionCanBeReadWhole(t *testing.T) {
	client := connectExports(t)
	long := strings.Repeat("[Tries] + ", 3000) + "77"
	args := mcptest.Args{"path": savedExport(t, modeltest.Edit(t, "[Tries] + 1", long)), "stage": "Count"}
	var text strings.Builder
	for offset := range 10 {
		args["offset"] = offset + 1
		if lines := strings.Split(client.Text("bp_outline", args), "\n"); !strings.Contains(lines[1], "past the end") {
			text.WriteString(lines[1] + "\n")
		}
	}
	if !strings.Contains(strings.ReplaceAll(text.String(), "⏎\n    ", ""), long) {
		t.Error("the expression is cut")
	}
}
