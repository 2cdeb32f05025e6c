package model_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

const oddProcess = `<?xml version='1.0' encoding='utf-16'?>
<!-- kept --><process bpversion = '6.4' name="A&#x1F;B&#1;" future="x"><?hint keep?>
	<unknown a="1">mixed<b/>text</unknown >
	<stage stageid="S" name="&#x20AC;&#xD;&#xA;" type="Code"><code><![CDATA[if a < b then "&#x1F;"]]></code></stage>
</process>
<!-- end -->
`

func TestEveryByteSurvives(t *testing.T) {
	for _, source := range []string{oddProcess, "\uFEFF" + strings.ReplaceAll(oddProcess, "\n", "\r\n"), modeltest.Parcels} {
		if diff := cmp.Diff(source, string(parse(t, source).Bytes())); diff != "" {
			t.Errorf("(-read +written):\n%s", diff)
		}
	}
}

func TestControlCharacterReferences(t *testing.T) {
	def := parse(t, oddProcess).Definitions[0]
	got := []string{def.Name, def.Stages[0].Name, def.Stages[0].Code}
	if diff := cmp.Diff([]string{"A\x1fB\x01", "€\r\n", `if a < b then "&#x1F;"`}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOtherWaysOfSavingReadTheSame(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(modeltest.Parcels)
	if err != nil {
		t.Fatal(err)
	}
	want := parse(t, modeltest.Parcels).Definitions
	for name, source := range map[string]string{
		"UTF-16":       wide,
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(modeltest.Parcels, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(modeltest.Parcels, "\n", "\r"),
		"indented":     "\n" + strings.ReplaceAll(modeltest.Parcels, "><", ">\n  <"),
		"other prefix": strings.ReplaceAll(modeltest.Parcels, "bpr", "ns0"),
	} {
		if diff := cmp.Diff(want, parse(t, source).Definitions, authored); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestBadFilesSayWhyAndWhere(t *testing.T) {
	for source, want := range map[string]string{
		"":                               "line 1, column 1: the file is empty",
		"\uFEFF \n":                      "line 2, column 1: the file is empty",
		`{"a": 1}`:                       "line 1, column 1: the file is not XML",
		"PK\x03\x04\xff":                 "line 1, column 1: the file is not XML",
		"<process>\n <stage>":            "line 2, column 9: the file is truncated: it ends inside <stage> of line 2",
		"<process>\n <stage name=\"a":    "line 2, column 16: the file is truncated",
		"<proc":                          "line 1, column 6: the file is truncated",
		"<process><a></b></process>":     "line 1, column 13: <a> of line 1 is closed by </b>",
		"<process><a>&x;</a></process>":  "line 1, column 16: invalid character entity &x;",
		"<process name='\xe9'/> ":        "the text is not UTF-8",
		"<process>\r<a>\r</b>":           "line 3, column 1: <a> of line 2",
		"<\x00p\x00":                     "UTF-16 with no byte order mark",
		"<process/><process/>":           "line 1, column 11: <process> follows the end",
		"<html><body/></html>":           "not a Blue Prism export: the root element is <html>",
		"<process id='bpmn'/>":           "not a Blue Prism export",
		strings.Repeat("<process>", 999): "elements nest more than 256 deep",
		`<!DOCTYPE process [<!ENTITY a "b">]><process bpversion="&a;"/>`: "line 1, column 1: the file has a DOCTYPE or entity declaration",
	} {
		if _, err := model.Parse([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	whole := strings.TrimSpace(modeltest.Parcels)
	for end := len(whole) - 1; end > 200; end -= 97 {
		_, err := model.Parse([]byte(whole[:end]))
		syntax, ok := errors.AsType[*xmltree.SyntaxError](err)
		if !ok || !strings.Contains(syntax.Cause, "truncated") || syntax.Line != 1+strings.Count(whole[:end], "\n") {
			t.Fatalf("cut at %d: %v", end, err)
		}
	}
}

func TestOversizedFileIsNotRead(t *testing.T) {
	path := modeltest.Write(t, t.TempDir(), "big.bprelease", "")
	if err := os.Truncate(path, model.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := model.Load(path); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(oddProcess))
	f.Add([]byte(modeltest.LongPage(1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := model.Parse(data)
		isUTF16 := len(data) > 0 && data[0] >= 0xFE
		if err != nil || isUTF16 {
			return
		}
		if !bytes.Equal(doc.Bytes(), data) {
			t.Errorf("written back as %q", doc.Bytes())
		}
	})
}
