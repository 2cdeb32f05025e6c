package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const maxUnzippedBytes = 1 << 30

func readXLSX(content []byte, sheetName string, wanted []string) (_ *Table, err error) {
	// Past UnzipXMLSizeLimit, a sheet is streamed from a temporary file.
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: 1 << 20})
	if err != nil {
		return nil, fmt.Errorf("it is not a whole .xlsx workbook: %w", err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	if err := plainFormats(book); err != nil {
		return nil, err
	}
	head, err := chooseSheet(book, sheetName, wanted)
	if err != nil {
		return nil, err
	}
	table := newTable(head.cells)
	err = eachRow(book, head.sheet, excelize.TotalRows, func(number int, cells []string) error {
		if number <= head.number {
			return nil
		}
		return table.add(number, cells)
	})
	if err != nil {
		return nil, err
	}
	if err := table.square(); err != nil {
		return nil, err
	}
	table.finishDates()
	found, err := findMarks(content)
	if err == nil && found.mergedDown {
		err = table.spreadMerged(book, head.sheet)
	}
	if err == nil && found.uncalculated {
		err = table.checkCalculated(book, head.sheet, wanted)
	}
	if err != nil {
		return nil, err
	}
	return table, nil
}

// header is the best header row of one sheet.
type header struct {
	sheet  string
	number int
	cells  []string
	fit    fit
}

func chooseSheet(book *excelize.File, name string, wanted []string) (header, error) {
	all := book.GetSheetList()
	candidates := slices.DeleteFunc(slices.Clone(all), func(sheet string) bool {
		if name != "" {
			return !strings.EqualFold(strings.TrimSpace(sheet), strings.TrimSpace(name))
		}
		visible, _ := book.GetSheetVisible(sheet) // the name is the workbook's own
		return !visible
	})
	if len(candidates) == 0 {
		return header{}, fmt.Errorf("it has no sheet %q; its sheets are %q", name, all)
	}
	var best header
	var complete []string
	for _, sheet := range candidates {
		head, err := findHeader(book, sheet, wanted)
		if err != nil {
			return header{}, err
		}
		if head.fit.beats(best.fit) {
			best = head
		}
		if head.cells != nil && head.fit.wanted == len(wanted) {
			complete = append(complete, sheet)
		}
	}
	if len(complete) > 1 {
		return header{}, fmt.Errorf("the sheets %q all have the columns; name one with --sheet, or sheet in a tool call", complete)
	}
	if best.cells == nil {
		return header{}, errEmpty
	}
	return best, nil
}

func findHeader(book *excelize.File, sheet string, wanted []string) (header, error) {
	var best header
	err := eachRow(book, sheet, headerSearchRows, func(number int, cells []string) error {
		if f := fitOf(cells, wanted); f.beats(best.fit) {
			best = header{sheet: sheet, number: number, cells: cells, fit: f}
		}
		return nil
	})
	return best, err
}

func eachRow(book *excelize.File, sheet string, last int, visit func(number int, cells []string) error) (err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for number := 1; number <= last && rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
		if err := visit(number, cells); err != nil {
			return err
		}
	}
	return rows.Error()
}

// timeMark stands between a date cell's date and time until [Table.finishDates].
// It is a private-use character, so no text cell is taken for a date.
const timeMark = "\ue000"

const (
	dateFormat     = "yyyy-mm-dd"
	dateTimeFormat = dateFormat + `"` + timeMark + `"hh:mm:ss`
)

// plainFormats changes the workbook's number formats, in memory, to give what a
// person would type into a form: dates as 2027-01-31, and numbers whole, with
// no currency or grouping. The row stream tells no cell's style, so this cannot
// be done cell by cell without loading the whole sheet.
func plainFormats(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	for i := range len(book.Styles.CellXfs.Xf) {
		style, err := book.GetStyle(i)
		if err != nil {
			return err
		}
		format, keep := plainFormat(style)
		if keep {
			continue
		}
		// No format has this id. "General" would turn a long number into 4.0E+12.
		id := new(math.MaxInt32)
		if format != "" {
			added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			if err != nil {
				return err
			}
			id = book.Styles.CellXfs.Xf[added].NumFmtID
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = id
	}
	return nil
}

// decoration is the parts of a format code that say nothing about its kind:
// quoted and escaped text, padding, colours and locales.
var decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general`)

// plainFormat returns the format to use in place of a style's, which is empty
// for a bare number, or else that the style's own is to be kept: a time, a
// percentage, or a code padded with zeros.
func plainFormat(style *excelize.Style) (format string, keep bool) {
	if style.CustomNumFmt == nil {
		// The ids are those of ECMA-376, section 18.8.30.
		switch id := style.NumFmt; {
		case id == 22:
			return dateTimeFormat, false
		case id >= 18 && id <= 21, id >= 45 && id <= 47, id == 9, id == 10:
			return "", true
		case id >= 32 && id <= 35:
			return "hh:mm:ss", false
		case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
			return dateFormat, false
		}
		return "", false
	}
	code := decoration.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), "")
	hasDate := strings.ContainsAny(code, "yd")
	hasTime := strings.ContainsAny(code, "hs")
	switch {
	case hasDate && hasTime:
		return dateTimeFormat, false
	case hasTime:
		return "", true
	case hasDate || strings.Contains(code, "m"):
		return dateFormat, false
	}
	padded := strings.Contains(code, "00") && !strings.ContainsAny(code, ".,")
	return "", padded || strings.Contains(code, "%")
}

// finishDates drops the time from a column in which every date is at midnight,
// since programs often export plain dates with a format that shows a time.
func (t *Table) finishDates() {
	for column := range t.Columns {
		timed := slices.ContainsFunc(t.Rows, func(row Row) bool {
			_, clock, isDate := strings.Cut(row.Cells[column], timeMark)
			return isDate && clock != "00:00:00"
		})
		for _, row := range t.Rows {
			date, clock, isDate := strings.Cut(row.Cells[column], timeMark)
			if isDate && timed {
				row.Cells[column] = date + " " + clock
			} else if isDate {
				row.Cells[column] = date
			}
		}
	}
}
