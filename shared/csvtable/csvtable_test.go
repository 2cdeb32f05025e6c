package csvtable

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(text string) ([][]string, error) {
	table, found := Find(text, func(t *Table) bool { return t.Has("sku") })
	if !found {
		return nil, nil
	}
	var rows [][]string
	err := table.Each(func(r Record) error {
		rows = append(rows, slices.Clone(r.Cells()))
		return nil
	})
	return rows, err
}

func TestSavedFilesReadAlike(t *testing.T) {
	want := [][]string{{"SKU-1", "Name 1"}, {"007", "a, b"}}
	for name, text := range map[string]string{
		"plain":           "SKU,Name\nSKU-1,Name 1\n007,\"a, b\"\n",
		"semicolons":      "SKU;Name\r\nSKU-1;Name 1\r\n007;a, b\r\n",
		"title and gaps":  "Stock\n\nsku\tname\nSKU-1\tName 1\n\t\n007\ta, b",
		"repeated header": "SKU|Name\rSKU-1|Name 1\r\ufeffSKU|Name\r007|a, b\r",
	} {
		got, err := read(text)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestExtraValueNamesItsLine(t *testing.T) {
	_, err := read("Stock\nsku,name\n1,a, b\n")
	if err == nil || !strings.Contains(err.Error(), "line 3: 3 values under 2 headings") {
		t.Errorf("got %v", err)
	}
}

func TestWriterKeepsTextAsText(t *testing.T) {
	var w Writer
	w.Add("=1+1", "+49 30", "@SUM(A1)", "\t-cmd", "-12.50", "-", "007", `a "b", c`)
	if got, want := string(w.Bytes()), "'=1+1,'+49 30,'@SUM(A1),'\t-cmd,-12.50,-,007,\"a \"\"b\"\", c\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.Add("Müller")
	if !strings.HasPrefix(string(w.Bytes()), "\ufeff'=") {
		t.Error("a file with more than ASCII has no byte order mark")
	}
}

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"", "'", "=a", "'=a", "''-x", "'-1", " +1", "it's"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		escaped := Escape(cell)
		if startsFormula(escaped) || Unescape(escaped) != cell {
			t.Errorf("%q became %q and then %q", cell, escaped, Unescape(escaped))
		}
	})
}
