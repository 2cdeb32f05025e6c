package workbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// digitsOfExcel is how many digits of a number a cell keeps.
const digitsOfExcel = 15

// Set writes a value. Text that is a plain number becomes one, as in Excel. Any
// other text stays text, with a warning where Excel would change it.
func (s *Sheet) Set(at Address, value expr.Value) error {
	if err := s.touch(at, value.Encode() == ""); err != nil {
		return err
	}
	file, cell := s.book.file, at.String()
	switch value.Type() {
	case expr.Number:
		return file.SetCellFloat(s.name, cell, value.Float(), -1, 64)
	case expr.Flag:
		return file.SetCellBool(s.name, cell, value.Bool())
	case expr.Date, expr.DateTime:
		return s.setMoment(at, value.Moment())
	case expr.Collection, expr.Binary, expr.Image:
		return fmt.Errorf("a cell cannot hold a %s", value.Type())
	}
	return s.setText(at, value.Encode())
}

// Enter is like [Sheet.Set], but text that starts with = is a formula.
func (s *Sheet) Enter(at Address, text string) error {
	formula, isFormula := strings.CutPrefix(text, "=")
	if !isFormula || formula == "" || s.formatAt(at.String()) == textFormat {
		return s.Set(at, expr.TextOf(text))
	}
	if err := s.touch(at, false); err != nil {
		return err
	}
	return s.book.file.SetCellFormula(s.name, at.String(), formula)
}

// touch notes that a cell is about to be written. An emptied cell stays in the used range, as in Excel.
func (s *Sheet) touch(at Address, blank bool) error {
	if !at.Valid() {
		return fmt.Errorf("row %d, column %d lies outside the worksheet", at.Row, at.Column)
	}
	_, err := s.Used()
	s.book.changed = true
	if !blank {
		s.used = s.used.including(at)
	}
	return err
}

func (s *Sheet) setMoment(at Address, moment time.Time) error {
	cell := at.String()
	if moment.IsZero() {
		return s.book.file.SetCellDefault(s.name, cell, "")
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if s.book.date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	const secondsInDay = 86400
	seconds := moment.Unix() - epoch.Unix()
	err := s.book.file.SetCellFloat(s.name, cell, float64(seconds)/secondsInDay, -1, 64)
	if err != nil || s.formatAt(cell) != generalFormat {
		return err
	}
	if seconds%secondsInDay == 0 {
		return s.restyle(cell, restyling{number: shortDateFormat})
	}
	return s.restyle(cell, restyling{number: dateTimeFormat})
}

func (s *Sheet) setText(at Address, text string) error {
	file, cell, locale := s.book.file, at.String(), s.book.locale
	if literal, quoted := strings.CutPrefix(text, "'"); quoted {
		return file.SetCellStr(s.name, cell, literal)
	}
	if text == "" {
		return file.SetCellDefault(s.name, cell, "")
	}
	number, isNumber := locale.Formats().ParseDecimal(text)
	switch {
	case s.formatAt(cell) == textFormat:
	case isNumber && locale.Formats().FormatDecimal(number) == text && number.NumDigits() <= digitsOfExcel:
		return file.SetCellFloat(s.name, cell, number.InexactFloat64(), -1, 64)
	case isNumber:
		locale.Warn("text such as 007 or 1,000 was kept as text in the worksheet %s, where Excel would make it a number", s.name)
	case text[0] == '=':
		locale.Warn("text that starts with = was kept as text in the worksheet %s, where Excel would make it a formula", s.name)
	}
	return file.SetCellStr(s.name, cell, text)
}

func hasLeadingZero(text string) bool { return len(text) > 1 && text[0] == '0' && text[1] != '.' }

// restyling is a cell's style with another number format: one of Excel's own, or a code.
type restyling struct {
	style, number int
	code          string
}

// Format gives a cell a number format, such as 0.00 or @.
func (s *Sheet) Format(at Address, code string) error {
	return s.restyle(at.String(), restyling{code: cmp.Or(code, "General")})
}

func (s *Sheet) restyle(cell string, change restyling) (err error) {
	file := s.book.file
	change.style, err = file.GetCellStyle(s.name, cell)
	if err != nil {
		return err
	}
	id, known := s.book.styles[change]
	if !known {
		style, err := file.GetStyle(change.style)
		if err != nil {
			return err
		}
		style.NumFmt, style.CustomNumFmt, style.DecimalPlaces = change.number, nil, nil
		if change.code != "" {
			style.CustomNumFmt = &change.code
		}
		id, err = file.NewStyle(style)
		if err != nil {
			return err
		}
		s.book.styles[change] = id
	}
	return file.SetCellStyle(s.name, cell, cell, id)
}

// RemoveBlankRows closes up the rows that hold nothing.
func (s *Sheet) RemoveBlankRows() error {
	rows, err := s.book.file.GetRows(s.name, excelize.Options{RawCellValue: true})
	s.surveyed = false
	s.book.changed = true
	for i, cells := range slices.Backward(rows) {
		if err == nil && len(cells) == 0 {
			err = s.book.file.RemoveRow(s.name, i+1)
		}
	}
	return err
}
