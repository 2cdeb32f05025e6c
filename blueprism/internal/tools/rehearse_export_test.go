package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
	"example.com/rpa-mcp.git/shared/tool"
)

var exampleTests = filepath.Join("..", "..", "examples", "test")

func TestRehearseAnExport(t *testing.T) {
	s := newRehearsalStage(t, "no-such-browser")
	arguments := mcptest.Args{
		"path":   exampleTests,
		"locale": "en-GB",
		"files":  mcptest.Args{`C:\Finance\Invoices.csv`: filepath.Join(exampleTests, "invoices.csv")},
		"queues": mcptest.Args{"Invoices": []mcptest.Args{{"Number": "OLD-1", "Amount": 5, "Due:date": "2027-01-02"}}},
	}
	report, reply := s.rehearse(arguments)
	if report.Verdict != "unsupported" || report.Failure.Stage != "Post Invoice" {
		t.Errorf("with no stub: %s", reply.Text())
	}
	arguments["auto_stub"] = true
	report, reply = s.rehearse(arguments)
	if report.Verdict != "unverified" || report.output("Total") != "1135.49" || fmt.Sprint(report.AutoStubbed) != "[Ledger::Post]" || report.Queues[0].Completed != 4 {
		t.Errorf("with auto_stub: %s", reply.Text())
	}
	arguments["stubs"] = mcptest.Args{"Post Invoice": []mcptest.Args{{"exception": mcptest.Args{"detail": "closed"}}, {}}}
	arguments["expect"] = mcptest.Args{"outputs": mcptest.Args{"Total": 1130.49}}
	report, reply = s.rehearse(arguments)
	if report.Verdict != "passed" || report.Queues[0].Items[0].Reason != "closed" || !strings.Contains(reply.Text(), `{"Amount":"5","Due":"2027/01/02","Number":"OLD-1"}`) {
		t.Errorf("with a stub: %s", reply.Text())
	}
	explained := s.Text("bp_explain_log", mcptest.Args{"log": report.LogFile, "path": exampleTests})
	if !strings.Contains(explained, "Post Invoice") {
		t.Errorf("the log, explained: %s", explained)
	}
}

func TestRehearseAnExportRefusals(t *testing.T) {
	s := newRehearsalStage(t, "no-such-browser")
	s.Fails("bp_rehearse", mcptest.Args{}, "either artifactId")
	for argument, want := range map[string]string{
		`"page":"Gone"`:                                     "Main Page",
		`"inputs":{"Minimum":"ten"}`:                        "inputs.Minimum must be a number",
		`"environment":{"File":"x"}`:                        "Invoice File",
		`"locale":"xx"`:                                     "en-US, en-GB, de-DE",
		`"clock":"noon"`:                                    "clock: want",
		`"files":{"C:\\a":"gone.csv"}`:                      "gone.csv",
		`"queues":{"Invoices":{"item":[]}}`:                 `unknown field "item"`,
		`"queues":{"Invoices":[1]}`:                         "item 1: its data must be one object",
		`"stubs":{"Ledger::Post":{"Receipt":"1"}}`:          `want {"outputs"`,
		`"stubs":{"Ledger::Post":{"outputs":{"Slip":"1"}}}`: `which has ["Receipt"]`,
		`"stubs":{"Ledger::Post":{"choice":"timeout"}}`:     "no Wait stage",
		`"expect":{"calls":{"Ledger::Get":0}}`:              "no stage makes this call",
		`"expect":{"output":{}}`:                            `unknown field "output"`,
	} {
		path, _ := json.Marshal(exampleTests)
		s.Fails("bp_rehearse", json.RawMessage(fmt.Sprintf(`{"path":%s,%s}`, path, argument)), want)
	}
}

func TestRehearseAnActionOfAStandardObject(t *testing.T) {
	folder := testenv.Corpus(t, "blueprism", "vbos")
	s := newRehearsalStage(t, "no-such-browser")
	var rows []mcptest.Args
	for n := range 500 {
		rows = append(rows, mcptest.Args{"N": n})
	}
	report, reply := s.rehearse(mcptest.Args{"path": folder, "page": "Sort Collection", "inputs": mcptest.Args{"Collection": rows, "Sort Field": "N", "Ascending Order": false}})
	var whole struct {
		Sorted []struct{ N string } `json:"Sorted Collection"`
	}
	saved, err := os.ReadFile(report.OutputsFile)
	if err != nil || json.Unmarshal(saved, &whole) != nil || len(whole.Sorted) != 500 || report.Warnings != nil ||
		!strings.HasPrefix(string(report.Outputs["Sorted Collection"]), `[{"N":"499"},`) || len(reply.Text()) > tool.MaxText {
		t.Errorf("%v: %s", err, reply.Text())
	}
	report, reply = s.rehearse(mcptest.Args{
		"path": folder, "page": "Write Text File", "inputs": mcptest.Args{"File Name": `..\..\Note.txt`, "Text": "done"},
		"expect": mcptest.Args{"files": mcptest.Args{`C:\Note.txt`: mcptest.Args{"text": "done"}, `C:\Other.txt`: mcptest.Args{"exists": false}}},
	})
	if report.Verdict != "passed" || len(report.Files) != 1 || !strings.HasPrefix(report.Files[0].Local, s.server.StateDir) {
		t.Errorf("got %s", reply.Text())
	}
}
