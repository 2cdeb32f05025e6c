package batch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
)

func readText(t *testing.T, text, key string) (*input, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readInput(path, "", key, []string{"number", "due_date"}, nil)
}

func TestRowsThatAreRefused(t *testing.T) {
	const header = "Number,Due date,Amount\n"
	for rows, want := range map[string]string{
		"1,x,5\nTotal,,5\n":                "row 3 is a total",
		"Total,2027-01-31,5\n":             "",
		"1,x,5\n1,x,5\n":                   "row 3 repeats row 2",
		"1,x,5\n1,x,6\n":                   "",
		",dd/mm/yy,EUR\nA1,31/01/27,5\n":   "row 2 gives units",
		"(code),,[kg]\nA1,x,5\n":           "row 2 gives units",
		"Ann,soon,\nBo,31/01/27,5\n":       "",
		"A1,x,5\nExported on 31 January\n": "row 3 is a note",
		"A1,x,5\nA2\n":                     "",
		"1,x,#REF!\n":                      "",
		strings.Repeat("1,x\n", 9):         "and 3 more",
	} {
		_, err := readText(t, header+rows, "")
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", rows, err, want)
		}
	}
}

// However the file is rearranged, and whichever key is chosen, a row keeps its place in the ledger.
func TestRowsKeepTheirIdentity(t *testing.T) {
	records := ledger.New(t.TempDir(), 1, func(text string) string { return text })
	t.Cleanup(func() { _ = records.Close() })
	random := rand.New(rand.NewPCG(3, 4))
	idOf, numberOf := map[string]int64{}, map[int64]string{}
	for round := range 30 {
		order := random.Perm(3)
		line := func(cells ...string) string {
			return cells[order[0]] + ";" + cells[order[1]] + ";" + cells[order[2]] + "\n"
		}
		text := line("number", "due_date", "Note")
		if round%2 == 1 {
			text = line("NUMBER", "Due Date", "note")
		}
		for _, n := range random.Perm(10 + round) {
			text += line(fmt.Sprint("N", n), fmt.Sprint("day ", n%3), "")
		}
		in, err := readText(t, text, []string{"", "number", "due_date, number"}[random.IntN(3)])
		if err != nil {
			t.Fatal(err)
		}
		ids, err := records.Enrol(t.Context(), ledger.Batch{Playbook: "pay"}, len(in.Rows), in.keyOf)
		if err != nil {
			t.Fatal(err)
		}
		for i, id := range ids {
			number := in.Rows[i].Cells[slices.Index(order, 0)]
			if idOf[number] == 0 && numberOf[id] == "" {
				idOf[number], numberOf[id] = id, number
			}
			if idOf[number] != id {
				t.Fatalf("round %d: %s has id %d, and had %d", round, number, id, idOf[number])
			}
		}
	}
}
