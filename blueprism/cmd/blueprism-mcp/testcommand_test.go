package main

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTestCommand(t *testing.T) {
	example := filepath.Join("..", "..", "examples", "test")
	holds(t, offline(t, 0, "test", filepath.Join(example, "post-invoices.test.json")), "ok    a missing spreadsheet", "Stage coverage: 18 of 18 (100%)", "3 passed, 0 failed")

	dir := t.TempDir()
	file, junit := filepath.Join(dir, "faulty.json"), filepath.Join(dir, "reports", "junit.xml")
	cases := "\ufeff" + `{"path":"post-invoices.bpprocess","locale":"en-GB","files":{"C:\\Finance\\Invoices.csv":"invoices.csv"},"cases":[
		{"name":"a <wrong> total","auto_stub":true,"expect":{"outputs":{"Total":1}}},
		{"name":"no stub"},
		{"name":"a misspelt stub","stubs":{"Ledger::Postt":{}}},
		{"name":"no exception","auto_stub":true,"expect":{"exception":{}}},
		{"name":"another locale","auto_stub":true,"locale":"en-US"},
		{"name":"sound","auto_stub":true}]}`
	if err := errors.Join(os.CopyFS(dir, os.DirFS(example)), os.WriteFile(file, []byte(cases), 0o600)); err != nil {
		t.Fatal(err)
	}
	holds(t, offline(t, 1, "test", file, "--junit", junit),
		`outputs.Total: expected "1", got "1130.49"`, "ERROR no stub", `The nearest are ["Ledger::Post"`, `"15/04/2027" is not a date`,
		"missed Posting Failed, Keep Reason", "1 passed, 5 failed")

	var report struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	content, err := os.ReadFile(junit)
	if err := errors.Join(err, xml.Unmarshal(content, &report)); err != nil {
		t.Fatal(err)
	}
	if first := report.Cases[0]; report.Tests != 6 || report.Failures != 3 || report.Errors != 2 || first.Name != "a <wrong> total" || !strings.Contains(first.Failure, "1130.49") {
		t.Errorf("got %s", content)
	}
}
