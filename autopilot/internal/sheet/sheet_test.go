package sheet

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func cells(table *Table) [][]string {
	all := [][]string{table.Columns}
	for _, row := range table.Rows {
		all = append(all, row.Cells)
	}
	return all
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	want := [][]string{{"Number", "Due date", "Note"}, {"007", "2027-01-31", `5" disk, grün`}, {"8", "", ""}}
	for name, text := range map[string]string{
		"plain":          "Number,Due date,Note\n007,2027-01-31,\"5\"\" disk, grün\"\n8,,\n",
		"Excel, Germany": "\ufeffsep=;\r\nNumber;Due date;Note;\r\n007;2027-01-31;5\" disk, grün;\r\n;;;\r\n8\r\n",
		"title":          "Number\n\nJanuary, 2027, all, offices\nNumber\t Due  date\tNote\n007 \t2027-01-31\t5\" disk, grün\n\n8\t\t",
	} {
		table, err := parse([]byte(text), "", []string{"number", "due_date"})
		check(t, err)
		if diff := cmp.Diff(want, cells(table)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "it is empty",
		"number\nM\xfcller\n":        "CSV UTF-8",
		"number,a\n1,\"open\n2,b\n":  "line 2: a quote is not closed",
		"number,a\n1,\"A\" b\n2,c\n": "line 2: a quote is not closed",
		"number,a\n1,2,50\n":         "line 2: 3 values under 2 headings",
		"PK\x03\x04 cut short":       "not a whole .xlsx",
		"\xd0\xcf\x11\xe0":           ".xls workbook",
	} {
		if _, err := parse([]byte(text), "", []string{"number"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestColumn(t *testing.T) {
	table := &Table{Columns: []string{"Due Date", "line 1", "Line 2", "a b", "a_b", "x", "X"}}
	for name, want := range map[string]string{
		"due_date": "0 <nil>", "line2": "2 <nil>", "A_B": "4 <nil>", "x": "6 and 7 are both", "y": "no column", "_": "no column",
	} {
		index, err := table.Column(name)
		if got := fmt.Sprint(index, " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func workbook(t *testing.T, fill func(*excelize.File)) []byte {
	book := excelize.NewFile()
	fill(book)
	content, err := book.WriteToBuffer()
	check(t, err)
	return content.Bytes()
}

func TestXLSXCellsReadAsTheyWouldBeTyped(t *testing.T) {
	day := time.Date(2027, 1, 31, 0, 0, 0, 0, time.UTC)
	tenth := 0.1
	cases := []struct {
		value  any
		format any
		want   string
	}{
		{day, 14, "2027-01-31"},
		{day, 15, "2027-01-31"},
		{day, 31, "2027-01-31"},
		{day, "dd.mm.yyyy", "2027-01-31"},
		{day, `[$-407]d\.\ mmmm\ yyyy;@`, "2027-01-31"},
		{day, "yyyy-mm-dd h:mm:ss", "2027-01-31"},
		{day.Add(90 * time.Minute), 22, "2027-01-31 01:30:00"},
		{0.75, "hh:mm", "18:00"},
		{42, "00000", "00042"},
		{42, `"INV-"0000`, "INV-0042"},
		{"00042", 49, "00042"},
		{"31.01.2027", 14, "31.01.2027"},
		{1234.5, 4, "1234.5"},
		{-1234.125, `#,##0.00 "USD";[Red]\(#,##0.00\)`, "-1234.125"},
		{3, `0 "days"`, "3"},
		{4006381333931, 0, "4006381333931"},
		{tenth + 0.2, 0, "0.3"},
		{0.15, 9, "15%"},
		{true, 0, "TRUE"},
	}
	for _, date1904 := range []bool{false, true} {
		content := workbook(t, func(book *excelize.File) {
			check(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}))
			check(t, book.SetCellValue("Sheet1", "A1", "A title"))
			for i, c := range cases {
				column, _ := excelize.ColumnNumberToName(i + 1)
				check(t, book.SetCellValue("Sheet1", column+"3", column))
				check(t, book.SetCellValue("Sheet1", column+"5", c.value))
				style := &excelize.Style{Font: &excelize.Font{Italic: true}}
				if code, custom := c.format.(string); custom {
					style.CustomNumFmt = &code
				} else {
					style.NumFmt = c.format.(int)
				}
				id, err := book.NewStyle(style)
				check(t, err)
				check(t, book.SetCellStyle("Sheet1", column+"5", column+"5", id))
			}
		})
		table, err := parse(content, "", []string{"a"})
		check(t, err)
		if len(table.Rows) != 1 || table.Rows[0].Number != 5 {
			t.Fatalf("rows: %v", table.Rows)
		}
		for i, c := range cases {
			if got := table.Rows[0].Cells[i]; got != c.want {
				t.Errorf("%v as %v: got %q, want %q", c.value, c.format, got, c.want)
			}
		}
	}
}

func TestChoiceOfSheet(t *testing.T) {
	content := workbook(t, func(book *excelize.File) {
		check(t, book.SetCellValue("Sheet1", "A1", "Read me first"))
		for name, header := range map[string][]string{"Jan": {"number", "amount"}, "Feb": {"number"}} {
			_, err := book.NewSheet(name)
			check(t, err)
			check(t, book.SetSheetRow(name, "B2", &header))
			check(t, book.SetCellValue(name, "B3", name+"-1"))
		}
	})
	for _, c := range []struct{ sheet, wanted, want string }{
		{"", "number amount", "Jan-1"},
		{"feb", "number", "Feb-1"},
		{"", "number", "all have the columns"},
		{"Mar", "number", `no sheet "Mar"`},
	} {
		table, err := parse(content, c.sheet, strings.Fields(c.wanted))
		if got := fmt.Sprint(table, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"=", "+", "-", "@", "'", `"`, ",", ";", "0", "7", "a", "ü", "x\ny", "<b>&", "1E5", "2027-01-31"}
	want := [][]string{{"id", "=value"}}
	for i := range 300 {
		value := ""
		for range random.IntN(4) {
			value += pieces[random.IntN(len(pieces))]
		}
		want = append(want, []string{fmt.Sprintf("%04d", i), value})
	}
	for _, name := range []string{"out.csv", "out.XLSX"} {
		path := filepath.Join(t.TempDir(), name)
		check(t, Write(path, want[0], RowsOf(want[1:])))
		table, err := Read(path, "", []string{"id"})
		check(t, err)
		if diff := cmp.Diff(want[1:], cells(table)[1:]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2", "t\n\na;b\r\n\"1\n\";2", "\xff\xfea\x00", "PK\x03\x04"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		table, err := parse(content, "", []string{"a"})
		if err != nil {
			return
		}
		for _, row := range table.Rows {
			if len(row.Cells) != len(table.Columns) {
				t.Errorf("row %d has %d cells under %d columns", row.Number, len(row.Cells), len(table.Columns))
			}
		}
	})
}

func TestXLSXCellsThatOnlySeemEmpty(t *testing.T) {
	content := workbook(t, func(book *excelize.File) {
		for i, row := range [][]any{{"Customer", "Net", "Gross"}, {"Acme", 1}, {nil, 2}, {nil, 3}} {
			check(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
		}
		check(t, book.MergeCell("Sheet1", "A2", "A3"))
		check(t, book.SetCellFormula("Sheet1", "C3", "B3*2"))
	})
	table, err := parse(content, "", []string{"customer", "net"})
	check(t, err)
	if got, want := fmt.Sprint(table.Rows), "[{2 [Acme 1 ]} {3 [Acme 2 ]} {4 [ 3 ]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := parse(content, "", []string{"gross"}); !strings.Contains(fmt.Sprint(err), "C3 has a formula with no saved value") {
		t.Errorf("got %v", err)
	}
	for cell, want := range map[string]bool{
		`<c r="A1"><f>1+1</f><v /></c>`:          true,
		`<c r="A1"><f>1+1</f><v></v></c>`:        true,
		`<c r="A1"><f t="shared"/><v>2</v></c>`:  false,
		`<c r="A1" t="str"><f>""</f><v></v></c>`: false,
	} {
		var found marks
		check(t, found.search(strings.NewReader("<row>"+cell+"</row>")))
		if found.uncalculated != want {
			t.Errorf("%s: uncalculated is %t", cell, found.uncalculated)
		}
	}
}
