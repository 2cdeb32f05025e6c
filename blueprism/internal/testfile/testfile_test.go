package testfile

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/testenv"
)

// runTemplate tests a copy of the vendor-template process, with replacements made in its XML.
func runTemplate(t *testing.T, replacements ...string) (Suite, *trial.Coverage) {
	t.Helper()
	original, err := os.ReadFile(testenv.Corpus(t, "blueprism", "corpus", "v7.5-template-create-orders.bpprocess"))
	if err != nil {
		t.Fatal(err)
	}
	edited := strings.NewReplacer(replacements...).Replace(string(original))
	if len(replacements) > 0 && edited == string(original) {
		t.Fatalf("the process has no %q", replacements[0])
	}
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata")), os.WriteFile(filepath.Join(dir, "template.bpprocess"), []byte(edited), 0o600)); err != nil {
		t.Fatal(err)
	}
	file, err := Load(filepath.Join(dir, "template.json"))
	if err != nil {
		t.Fatal(err)
	}
	runner := Runner{Setting: trial.Setting{Dir: t.TempDir()}}
	suite, err := runner.Run(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	return suite, &runner.Coverage
}

func TestTheVendorTemplatePassesEachPath(t *testing.T) {
	suite, coverage := runTemplate(t)
	for _, result := range suite.Results {
		if result.State != Passed {
			t.Error(result)
		}
	}
	// What is missed lies behind Recover stages whose blocks hold nothing that can throw.
	missed := map[string]int{}
	for _, page := range coverage.Pages() {
		if len(page.Missed) > 0 {
			missed[page.Page.Name] = len(page.Missed)
		}
	}
	if want := map[string]int{"Close Down": 2, "Work Step 3": 10}; !maps.Equal(missed, want) {
		t.Error(CoverageText(coverage))
	}
}

func TestASeededFaultFailsItsCase(t *testing.T) {
	for name, fault := range map[string][]string{
		"a sign-in is tried four times":                {"[Retry Count]&lt;[Retry Limit]", "[Retry Count]&lt;=[Retry Limit]"},
		"the same fault on item after item terminates": {"&gt;=[Consecutive Exception Limit]", "&gt;[Consecutive Exception Limit]"},
		"a stop request ends the run after one item":   {"IsStopRequested() OR ", ""},
		"every order of the spreadsheet is entered":    {`expr="[Item Data.Quantity]"`, `expr="[Item Data.Unit Price]"`},
	} {
		suite, _ := runTemplate(t, fault...)
		if !slices.ContainsFunc(suite.Results, func(r Result) bool { return r.Name == name && r.State == Failed }) {
			t.Errorf("with %q, the case %q does not fail", fault[1], name)
		}
	}
}

func TestAFaultyFileIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{}":                               "no cases",
		`{"cases":[{"expected":{}}]}`:      `unknown field "expected"`,
		"{\n\"path\":\"C:\\Orders\"}":      "line 2",
		"{\"cases\":[\n{\"inputs\":[1]}]}": "line 2: inputs cannot be a JSON array",
		"{\"cases\":[{},\n{\"expect\":{},\n\"expect\":{}}]}": `line 3: "expect" is given twice`,
		`{"cases":[{}]} {"cases":[{},{}]}`:                   "more after the end",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileFromWindowsStubsAFunctionThatWeLack(t *testing.T) {
	const process = `<process name="P">
<stage stageid="1" name="Start" type="Start"><onsuccess>2</onsuccess></stage>
<stage stageid="2" name="Read" type="Calculation"><onsuccess>3</onsuccess>
<calculation expression='LoadTextFile("C:\a.txt") &amp; GetIEVersionMajor()' stage="Seen"/></stage>
<stage stageid="3" name="End" type="End"/>
<stage stageid="4" name="Seen" type="Data"><datatype>text</datatype></stage></process>`
	const cases = `{"path":"data\\p.bpprocess","files":{"C:\\a.txt":"data\\a.txt"},"cases":[
{"stubs":{"GetIEVersionMajor()":{"value":11}},"expect":{"outputs":{"[Seen]":"IE11"}}},
{"stubs":{"GetIEVersionMinor()":{"value":0}}}]}`
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"data/p.bpprocess": {Data: []byte(process)},
		"data/a.txt":       {Data: []byte("IE")},
		"cases.json":       {Data: []byte(cases)},
	})
	if err != nil {
		t.Fatal(err)
	}
	file, err := Load(filepath.Join(dir, "cases.json"))
	if err != nil {
		t.Fatal(err)
	}
	runner := Runner{Setting: trial.Setting{Dir: t.TempDir()}}
	suite, err := runner.Run(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	if suite.Results[0].State != Passed || !strings.Contains(suite.Results[1].Summary, "no stage makes this call") {
		t.Errorf("got %v", suite.Results)
	}
}
