package sheet

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/rpa-mcp.git/shared/csvtable"
)

var errEmpty = errors.New("it is empty; its first row should name the columns")

func readCSV(content []byte, wanted []string) (*Table, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, errors.New(`it is not UTF-8 text; save it as "CSV UTF-8" or as .xlsx`)
	}
	var source *csvtable.Table
	var best fit
	// No line is accepted, so that each is seen with each separator.
	csvtable.Find(text, func(candidate *csvtable.Table) bool {
		if f := fitOf(candidate.Header(), wanted); f.beats(best) {
			source, best = candidate, f
		}
		return false
	})
	if source == nil {
		return nil, errEmpty
	}
	table := newTable(source.Header())
	err = source.Each(func(record csvtable.Record) error {
		if err := record.CheckQuotes(); err != nil {
			return err
		}
		cells := record.Cells()
		for i, cell := range cells {
			cells[i] = csvtable.Unescape(cell)
		}
		return table.add(record.Line(), cells)
	})
	if err != nil {
		return nil, err
	}
	return table, table.square()
}
