// Package sheet reads and writes tables of text as CSV and XLSX files.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	maxFileBytes = 100 << 20
	// MaxRows is the most rows that a table may have.
	MaxRows = 200_000
	// headerSearchRows is how far below titles and notes a header may stand.
	headerSearchRows = 25
)

var errTooManyRows = fmt.Errorf("it has more than %d rows; split it", MaxRows)

// Table is the rows under a header. Values have no space around them.
type Table struct {
	Columns []string
	Rows    []Row
}

// Row has one cell for each column.
type Row struct {
	// Number is the row's number in a spreadsheet, or its line in a CSV file.
	Number int
	Cells  []string
}

// Read reads a CSV or XLSX file. Its header is the row, among the first, that
// names the most wanted columns; [Table.Column] tells which it lacks. With no
// sheetName, a workbook must have only one sheet with all of them.
func Read(path, sheetName string, wanted []string) (*Table, error) {
	table, err := readFile(path, sheetName, wanted)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return table, nil
}

func readFile(path, sheetName string, wanted []string) (*Table, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if info.Size() > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %d MB; split it", maxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return parse(content, sheetName, wanted)
}

func parse(content []byte, sheetName string, wanted []string) (*Table, error) {
	switch {
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return readXLSX(content, sheetName, wanted)
	case bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an .xls workbook, or one with a password; save it as .xlsx without a password")
	case sheetName != "":
		return nil, errors.New("it is a CSV file, which has no sheets; leave out the sheet")
	}
	return readCSV(content, wanted)
}

// Name gives the form in which column names are compared: "Due date", "DUE_DATE"
// and "dueDate" are all "duedate".
func Name(column string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, column)
}

// ErrNoColumn is wrapped when no column has a name.
var ErrNoColumn = errors.New("no column")

// Column returns the index of the column with a name. One that differs only in
// letter case goes before one that differs in spaces or punctuation too.
func (t *Table) Column(name string) (int, error) {
	var exact, loose []int
	for i, column := range t.Columns {
		if strings.EqualFold(column, name) {
			exact = append(exact, i)
		} else if Name(name) != "" && Name(column) == Name(name) {
			loose = append(loose, i)
		}
	}
	found := exact
	if len(found) == 0 {
		found = loose
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("%w is named %q", ErrNoColumn, name)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("columns %d and %d are both named %q; rename one", found[0]+1, found[1]+1, name)
}

// Heading lists the columns for a message.
func (t *Table) Heading() string { return phrase.Line(strings.Join(t.Columns, ", "), 500) }

// fit is how well a row would do as the header.
type fit struct{ wanted, filled int }

func fitOf(cells, wanted []string) fit {
	var f fit
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = Name(cell)
		if names[i] != "" {
			f.filled++
		}
	}
	for _, name := range wanted {
		if slices.Contains(names, Name(name)) {
			f.wanted++
		}
	}
	return f
}

func (f fit) beats(other fit) bool {
	if f.wanted != other.wanted {
		return f.wanted > other.wanted
	}
	return f.filled > other.filled
}

func newTable(header []string) *Table {
	t := &Table{}
	for _, cell := range header {
		t.Columns = append(t.Columns, strings.Join(strings.Fields(cell), " "))
	}
	return t
}

// add copies a row's cells, and passes over an empty row or a repeat of the
// header. A value to the right of the header gets a column with no name.
func (t *Table) add(number int, cells []string) error {
	row := Row{Number: number, Cells: make([]string, len(cells))}
	for i, cell := range cells {
		row.Cells[i] = strings.TrimSpace(cell)
	}
	row.Cells = trimEnd(row.Cells)
	if len(row.Cells) == 0 || slices.Equal(row.Cells, trimEnd(t.Columns)) {
		return nil
	}
	if len(t.Rows) == MaxRows {
		return errTooManyRows
	}
	t.Rows = append(t.Rows, row)
	return nil
}

// square gives the header and every row the same length.
func (t *Table) square() error {
	t.Columns = trimEnd(t.Columns)
	width := len(t.Columns)
	for _, row := range t.Rows {
		width = max(width, len(row.Cells))
	}
	const maxCells = 20_000_000
	if width*len(t.Rows) > maxCells {
		return fmt.Errorf("it has more than %d cells; split it", maxCells)
	}
	t.Columns = pad(t.Columns, width)
	for i := range t.Rows {
		t.Rows[i].Cells = pad(t.Rows[i].Cells, width)
	}
	return nil
}

func trimEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func pad(cells []string, width int) []string {
	return append(cells, make([]string, width-len(cells))...)
}
