package sessionlog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func guid(n int) string { return fmt.Sprintf("%08x-0000-4000-8000-000000000000", n) }

func TestGetlogRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", ",", ", ", "\n", "ERROR: x", "é", `"`, "2026-01-31 09:00:00,"}
	text := func() (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s + "z"
	}
	for range 200 {
		var rows []Row
		names := map[string]string{}
		for i := range 1 + random.IntN(6) {
			rows = append(rows, Row{Time: time.Date(2026, 1, 31, 9, 0, i, 0, time.UTC), StageID: guid(i + 1), StageName: text(), Result: text()})
			names[guid(i+1)] = rows[i].StageName
		}
		log, err := ParseGetlog(Format(strings.ToUpper(guid(0xabc)), rows), func(id string) (string, bool) { return names[id], true })
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(&Log{SessionID: guid(0xabc), Rows: rows}, log); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestPastedGetlogReadsAlike(t *testing.T) {
	text := Format(guid(1), script(orders(t), lines("Start", timesOut)...))
	want, _ := Parse(text, nil, "")
	for name, pasted := range map[string]string{
		"no-break spaces": strings.ReplaceAll(text, " ", "\u00A0"),
		"indented":        "C:\\> automatec /getlog\n  " + strings.ReplaceAll(text, "\n", "\n  "),
		"old Mac lines":   strings.ReplaceAll(text, "\r\n", "\r"),
	} {
		got, err := Parse(pasted, nil, "")
		if diff := cmp.Diff(want, got); err != nil || diff != "" || len(want.Rows) != 6 {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

const viewerCSV = `StageID,StageName,Process,Result,Resource Start,Resource End
,Start,Pay,,31-01-2026 09:00:00,
,Add Up,Pay,"ERROR: Internal : no, not; this",31-01-2026 13:00:05,31-01-2026 13:00:06
`

func TestSavedFormsReadAlike(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(viewerCSV)
	lines := strings.SplitAfter(viewerCSV, "\n")
	want, err := Parse(viewerCSV, nil, "")
	if err != nil || len(want.Rows) != 2 || want.Rows[1].Viewer.End != time.Date(2026, 1, 31, 13, 0, 6, 0, time.UTC) {
		t.Fatalf("got %+v, %v", want, err)
	}
	for name, text := range map[string]string{
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(viewerCSV, "\n", "\r\n"),
		"UTF-16":       utf16,
		"semicolons":   strings.NewReplacer("no, not", "no, not", ",", ";").Replace(viewerCSV),
		"title":        "Session 12,,\n\n" + viewerCSV + ",,,,,\n",
		"headings":     strings.Replace(viewerCSV, "StageID,StageName", "stage id,STAGE_NAME", 1),
		"US dates":     strings.NewReplacer("31-01-2026 09:00:00", "1/31/2026 9:00:00 AM", "31-01-2026 13:00:05", "1/31/2026 1:00:05 PM", "31-01-2026", "1/31/2026").Replace(viewerCSV),
		"ISO dates":    strings.ReplaceAll(viewerCSV, "31-01-2026 ", "2026-01-31T"),
		"newest first": lines[0] + lines[2] + lines[1],
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "log.csv")
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			text, err := ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got, err := Parse(text, nil, "")
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
}

func TestAmbiguousDateIsSaid(t *testing.T) {
	text := strings.ReplaceAll(viewerCSV, "31-01", "03-04")
	for order, wantAt := range map[DateOrder]string{"": "13:00:05", DayFirst: "2026-04-03 13:00:05", MonthFirst: "2026-03-04 13:00:05"} {
		log, err := Parse(text, nil, order)
		if err != nil {
			t.Fatal(err)
		}
		got := Explain(log, NewIndex(nil), Options{})
		said := strings.Contains(strings.Join(got.Notes, " "), "03-04-2026 is ambiguous")
		if got.Failure.At != wantAt || said != (order == "") || *got.Timing.Seconds != 4*3600+6 {
			t.Errorf("order %q: at %q, %v s, notes %q", order, got.Failure.At, *got.Timing.Seconds, got.Notes)
		}
	}
	log, _ := Parse(strings.Replace(text, "03-04", "02-04", 1), nil, "")
	if got := Explain(log, NewIndex(nil), Options{}).Timing; got.Seconds != nil {
		t.Errorf("a day or a month passed, but the duration is given as %v s", *got.Seconds)
	}
}

func TestBadLogs(t *testing.T) {
	opening := Created(time.Date(2026, 1, 31, 9, 0, 0, 0, time.UTC))
	for text, want := range map[string]string{
		" \n":                                    "empty",
		"ERROR: Could not look up session.":      "not a session log",
		Format(guid(1), []Row{opening, opening}): "line 3 starts a second session",
		strings.Replace(viewerCSV, "31-01-2026 13:00:05", "01-31-2026 13:00:05", 1): "line 3: 01-31-2026 puts day and month the other way round",
		strings.Replace(viewerCSV, "09:00:00", "soon", 1):                           `line 2: "31-01-2026 soon" is not a date`,
		strings.ReplaceAll(viewerCSV, `"`, ""):                                      "line 3: 7 values under 6 headings",
	} {
		if _, err := Parse(text, nil, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	exports := orders(f)
	f.Add(viewerCSV)
	f.Add(Format(guid(1), script(exports, "Start", "Submit", "Fill/Start", "Fill/Wait=(2) Time Out", "Fill/Gone=ERROR: E : x", "Submit=ERROR: E : x", "Recover", "Re-throw=ERROR: E : x")))
	index := NewIndex(exports)
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Parse(text, index.Name, "")
		if err != nil {
			return
		}
		if failure := Explain(log, index, Options{}).Failure; failure != nil {
			if _, isError := log.Rows[failure.Row-1].Exception(); !isError {
				t.Errorf("the origin, row %d, is no ERROR row", failure.Row)
			}
		}
	})
}
