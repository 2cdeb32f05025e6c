// Package csvtable reads Blue Prism's CSV exports by column name, also after a
// spreadsheet has saved them with another separator or under a title.
package csvtable

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// headerSearchLines is how far below titles and notes a header may stand.
const headerSearchLines = 25

// Table is a CSV from its header row on. Columns are named by their letters in
// lower case, so that "Stage Name", "stage_name" and "StageName" are "stagename".
type Table struct {
	text      string
	separator rune
	// linesAbove counts the lines before the header.
	linesAbove int
	headings   []string
}

// Find returns the table under the first line that isHeader accepts.
func Find(text string, isHeader func(*Table) bool) (*Table, bool) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	offset, number := 0, 0
	for line := range strings.Lines(text) {
		if number == headerSearchLines {
			break
		}
		for _, separator := range ",;\t|" {
			table := &Table{text: text[offset:], separator: separator, linesAbove: number}
			cells, _ := table.reader(line).Read()
			table.headings = keys(cells)
			if isHeader(table) {
				return table, true
			}
		}
		offset += len(line)
		number++
	}
	return nil, false
}

func keys(cells []string) []string {
	keys := make([]string, len(cells))
	for i, cell := range cells {
		keys[i] = key(cell)
	}
	return keys
}

func key(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// Has reports whether the table has a column.
func (t *Table) Has(column string) bool { return slices.Contains(t.headings, column) }

// Record is one row. It is valid only during the call that received it.
type Record struct {
	table *Table
	cells []string
}

// Cell returns the trimmed value of the first of the columns that holds one.
func (r Record) Cell(columns ...string) string {
	for _, column := range columns {
		if i := slices.Index(r.table.headings, column); i >= 0 && i < len(r.cells) && isFilled(r.cells[i]) {
			return strings.TrimSpace(r.cells[i])
		}
	}
	return ""
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// Each visits the rows, apart from empty ones and repeats of the header. It adds
// the line number to an error.
func (t *Table) Each(visit func(Record) error) error {
	reader := t.reader(t.text)
	for {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("read the CSV: %w", err)
		case !slices.ContainsFunc(cells, isFilled) || t.isHeader(cells):
			continue
		case slices.ContainsFunc(cells[min(len(t.headings), len(cells)):], isFilled):
			err = fmt.Errorf("%d values under %d headings; put quotes around a value that holds %q", len(cells), len(t.headings), t.separator)
		default:
			err = visit(Record{t, cells})
		}
		if err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("line %d: %w", t.linesAbove+line, err)
		}
	}
}

func (t *Table) reader(text string) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = t.separator, -1, true
	reader.LazyQuotes, reader.TrimLeadingSpace = true, t.separator != '\t'
	return reader
}

func (t *Table) isHeader(cells []string) bool {
	return slices.EqualFunc(cells, t.headings, func(cell, heading string) bool { return key(cell) == heading })
}
