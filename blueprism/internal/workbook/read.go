package workbook

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// Sheet is a worksheet.
type Sheet struct {
	// Cursor is the active cell.
	Cursor Address

	book *Book
	name string
	// used and merged hold once surveyed is set.
	surveyed bool
	used     Range
	merged   []Range
}

// Method says in which form a cell is read.
type Method int

const (
	// AsValue is Range.Value, which gives a date as a date.
	AsValue Method = iota
	// AsSerial is Range.Value2, which gives a date as a number.
	AsSerial
	// AsShown is Range.Text, which applies the cell's format.
	AsShown
)

// Used returns the range that holds the sheet's values and formulas.
func (s *Sheet) Used() (Range, error) {
	if s.surveyed {
		return s.used, nil
	}
	rows, rowsErr := s.book.file.GetRows(s.name, excelize.Options{RawCellValue: true})
	merges, mergesErr := s.book.file.GetMergeCells(s.name, true)
	s.used, s.merged = Range{}, nil
	for i, cells := range rows {
		// A row ends at its last value or formula.
		last := Address{Column: len(cells), Row: i + 1}
		if first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" }); first >= 0 {
			s.used = s.used.including(Address{Column: first + 1, Row: i + 1})
		}
		if last.Valid() {
			s.used = s.used.including(last)
		}
	}
	for _, merge := range merges {
		if area, err := ParseRange(merge.GetStartAxis() + ":" + merge.GetEndAxis()); err == nil {
			s.merged = append(s.merged, area)
		}
	}
	err := cmp.Or(rowsErr, mergesErr)
	s.surveyed = err == nil
	return s.used, err
}

// Read returns the cells of a range as text, row by row.
func (s *Sheet) Read(r Range, method Method) (rows [][]string, err error) {
	err = r.Each(func(at Address) error {
		if at.Column == r.From.Column {
			rows = append(rows, nil)
		}
		text, err := s.Get(at, method)
		rows[len(rows)-1] = append(rows[len(rows)-1], text)
		return err
	})
	return rows, err
}

// errorCodes are the numbers that a robot gets for a cell that shows an error.
var errorCodes = map[string]string{
	"#NULL!": "-2146826288", "#DIV/0!": "-2146826281", "#VALUE!": "-2146826273", "#REF!": "-2146826265",
	"#NAME?": "-2146826259", "#NUM!": "-2146826252", "#N/A": "-2146826246",
}

// Get returns a cell as the text that a Code stage makes of it.
func (s *Sheet) Get(at Address, method Method) (string, error) {
	used, err := s.Used()
	covered := slices.ContainsFunc(s.merged, func(area Range) bool { return area.contains(at) && area.From != at })
	if err != nil || covered || !used.contains(at) {
		return "", err
	}
	format := s.formatAt(at.String())
	dateOnly := method == AsShown && format == localDateFormat
	if dateOnly {
		method = AsValue
	}
	raw, cellType, err := s.content(at.String(), method)
	if err != nil || raw == "" || method == AsShown {
		return raw, err
	}
	number, notNumber := strconv.ParseFloat(raw, 64)
	switch {
	case cellType == excelize.CellTypeBool:
		return expr.FlagOf(raw == "1" || raw == "TRUE").Encode(), nil
	case cellType == excelize.CellTypeError:
		return cmp.Or(errorCodes[raw], raw), nil
	case cellType == excelize.CellTypeDate:
		moment, err := expr.Decode(expr.DateTime, raw)
		return s.dateText(moment.Moment()), err
	case notNumber != nil || cellType != excelize.CellTypeNumber && cellType != excelize.CellTypeUnset:
		return raw, nil
	}
	if method == AsValue && (format == dateFormat || format == localDateFormat) {
		if moment, err := excelize.ExcelDateToTime(number, s.book.date1904); err == nil {
			if dateOnly {
				moment = expr.DateOf(moment).Moment()
			}
			return s.dateText(moment.Round(time.Second)), nil
		}
	}
	return s.book.locale.Formats().FormatDouble(number), nil
}

// dateText leaves out a time of midnight, as CStr does.
func (s *Sheet) dateText(moment time.Time) string {
	pattern := "G"
	if moment.Equal(expr.DateOf(moment).Moment()) {
		pattern = "d"
	}
	text, _ := s.book.locale.Formats().FormatDateTime(moment, pattern) // Both patterns are valid.
	return text
}

// content returns what a cell holds. A formula is calculated if its saved result is missing or old.
func (s *Sheet) content(cell string, method Method) (string, excelize.CellType, error) {
	file := s.book.file
	options := excelize.Options{RawCellValue: method != AsShown}
	raw, valueErr := file.GetCellValue(s.name, cell, options)
	cellType, typeErr := file.GetCellType(s.name, cell)
	if err := cmp.Or(valueErr, typeErr); err != nil {
		return "", cellType, err
	}
	if raw != "" && !s.book.changed {
		return raw, cellType, nil
	}
	formula, err := file.GetCellFormula(s.name, cell)
	if formula == "" {
		return raw, cellType, err
	}
	return s.calculate(cell, options)
}

func (s *Sheet) calculate(cell string, options excelize.Options) (string, excelize.CellType, error) {
	result, err := s.book.file.CalcCellValue(s.name, cell, options)
	switch {
	case err != nil && strings.HasPrefix(err.Error(), "not support"):
		return "", 0, fmt.Errorf("calculating %s!%s (%w): %w", s.name, cell, err, errors.ErrUnsupported)
	case err != nil && errorCodes[err.Error()] != "":
		return err.Error(), excelize.CellTypeError, nil
	case errorCodes[result] != "":
		return result, excelize.CellTypeError, nil
	case result == "TRUE" || result == "FALSE":
		return result, excelize.CellTypeBool, nil
	case hasLeadingZero(result):
		return result, excelize.CellTypeFormula, err
	}
	return result, excelize.CellTypeUnset, err
}

// formatKind is what a cell's number format makes of its value.
type formatKind int

const (
	generalFormat formatKind = iota
	otherFormat
	dateFormat
	// localDateFormat is the one date format that follows the robot's locale.
	localDateFormat
	textFormat
)

// The numbers of some of Excel's own formats.
const (
	shortDateFormat = 14
	dateTimeFormat  = 22
	plainTextFormat = 49
)

// formatLiterals are the parts of a number format that stand for no value.
var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func (s *Sheet) formatAt(cell string) formatKind {
	id, _ := s.book.file.GetCellStyle(s.name, cell) // A cell without a style has the default one.
	kind, known := s.book.formats[id]
	if !known {
		if style, err := s.book.file.GetStyle(id); err == nil {
			kind = kindOf(style)
		}
		s.book.formats[id] = kind
	}
	return kind
}

// kindOf does not count a time of day as a date: Excel gives that as a number.
func kindOf(style *excelize.Style) formatKind {
	if style.CustomNumFmt != nil {
		code := strings.ToLower(formatLiterals.ReplaceAllString(*style.CustomNumFmt, ""))
		switch {
		case code == "general":
			return generalFormat
		case code == "@":
			return textFormat
		case strings.ContainsAny(code, "dy") || strings.Contains(code, "mmm"):
			return dateFormat
		}
		return otherFormat
	}
	switch style.NumFmt {
	case 0:
		return generalFormat
	case shortDateFormat:
		return localDateFormat
	case 15, 16, 17, dateTimeFormat:
		return dateFormat
	case plainTextFormat:
		return textFormat
	}
	return otherFormat
}
