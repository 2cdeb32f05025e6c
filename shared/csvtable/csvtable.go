// Package csvtable reads a CSV file by column name, also after a spreadsheet has
// saved it with another separator or under a title, and writes CSV that is safe
// to open in a spreadsheet.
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
	// header is the header row as it is written, and headings is its column names.
	header, headings []string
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
			table.header, table.headings = cells, keys(cells)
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

// Header returns the header row as it is written.
func (t *Table) Header() []string { return t.header }

// Has reports whether the table has a column.
func (t *Table) Has(column string) bool { return slices.Contains(t.headings, column) }

// Record is one row. It is valid only during the call that received it.
type Record struct {
	table *Table
	cells []string
	line  int
	// source is the row as the file has it.
	source string
}

// Cells returns the row's values in the order of [Table.Header]. A row may have
// fewer than the header.
func (r Record) Cells() []string { return r.cells }

// Line is the line of the file on which the row starts, counted from 1.
func (r Record) Line() int { return r.line }

// CheckQuotes refuses a row in which a quote is opened and not properly closed.
// [Table.Each] reads past such a quote, and so may take later rows into a value.
func (r Record) CheckQuotes() error {
	if !slices.ContainsFunc(r.cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
		return nil
	}
	strict := r.table.reader(r.source)
	strict.LazyQuotes = false
	if _, err := strict.Read(); err != nil {
		return errors.New("a quote is not closed; put quotes around the whole value, and double each quote inside it")
	}
	return nil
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
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read the CSV: %w", err)
		}
		if !slices.ContainsFunc(cells, isFilled) || t.isHeader(cells) {
			continue
		}
		line, _ := reader.FieldPos(0)
		line += t.linesAbove
		if slices.ContainsFunc(cells[min(len(t.headings), len(cells)):], isFilled) {
			return fmt.Errorf("line %d: %d values under %d headings; put quotes around a value that holds %q", line, len(cells), len(t.headings), t.separator)
		}
		record := Record{table: t, cells: cells, line: line, source: t.text[start:reader.InputOffset()]}
		if err := visit(record); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (t *Table) reader(text string) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = t.separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = t.separator != '\t'
	return reader
}

// isHeader compares text, not column names: "SKU-1" is a value under "SKU".
func (t *Table) isHeader(cells []string) bool {
	return slices.EqualFunc(cells, t.header, func(cell, heading string) bool {
		return strings.EqualFold(trim(cell), trim(heading))
	})
}

// trim also drops a byte order mark, which a file pasted below another brings along.
func trim(cell string) string {
	return strings.Trim(strings.TrimSpace(cell), "\ufeff\"")
}
