package workbook

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/expr"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// listSeparator is the one that Excel uses in a CSV file.
func listSeparator(locale *expr.Locale) rune {
	if locale.Formats().Decimal == "," {
		return ';'
	}
	return ','
}

var (
	// separatorLine is a first line that tells Excel the separator.
	separatorLine = regexp.MustCompile(`^sep=([^\r\n])\r?\n`)
	wholeDate     = regexp.MustCompile(`^\d{1,4}[-/.]\w{1,9}[-/.]\d{1,4}( |$)`)
	scientific    = regexp.MustCompile(`^-?\d+(\.\d+)?[eE][+-]\d{1,2}$`)
	lineEnds      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func openCSV(name string, content []byte, locale *expr.Locale) (*Book, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(content))
	if err != nil {
		return nil, err
	}
	separator := listSeparator(locale)
	if line := separatorLine.FindStringSubmatch(text); line != nil {
		separator, _ = utf8.DecodeRuneInString(line[1])
		text = text[len(line[0]):]
	}
	book := New(locale)
	// A name that is too long for a sheet leaves Sheet1.
	_ = book.file.SetSheetName("Sheet1", name)
	sheet := book.Active()
	records, err := ReadCSV(text, separator, locale)
	for row, record := range records {
		for column, field := range record {
			if err == nil && field != "" {
				err = sheet.Set(Address{Column: column + 1, Row: row + 1}, csvValue(field, locale))
			}
		}
	}
	return book, err
}

// csvValue recognises a date or a number, as Excel does when it opens a CSV file.
func csvValue(field string, locale *expr.Locale) expr.Value {
	text, culture := strings.TrimSpace(field), locale.Formats()
	if wholeDate.MatchString(text) {
		inUTC := *locale
		inUTC.Zone = time.UTC
		if moment, err := inUTC.Cast(expr.TextOf(text), expr.DateTime); err == nil {
			return moment
		}
	}
	if scientific.MatchString(text) && culture.Decimal == "." {
		return expr.NumberOf(decimal.RequireFromString(text))
	}
	number, isNumber := culture.ParseDecimal(text)
	whole, _, _ := strings.Cut(text, culture.Decimal)
	last := strings.LastIndex(whole, culture.Group)
	wellGrouped := last < 0 || len(whole)-last == len(",000")
	if isNumber && wellGrouped && !hasLeadingZero(whole) && number.NumDigits() <= digitsOfExcel {
		return expr.NumberOf(number)
	}
	return expr.TextOf(field)
}

// ReadCSV splits text at a fixed separator, as the robot's software does, and
// warns when the text seems to use another.
func ReadCSV(text string, separator rune, locale *expr.Locale) ([][]string, error) {
	reader := csv.NewReader(strings.NewReader(lineEnds.Replace(strings.TrimPrefix(text, "\ufeff"))))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	records, err := reader.ReadAll()
	if len(records) > 0 && len(records[0]) == 1 && strings.ContainsAny(records[0][0], ",;\t|") {
		locale.Warn("a CSV file was split at %q, as the robot would, and its first line has one field; it seems to use another separator", separator)
	}
	return records, err
}

func (s *Sheet) writeCSV(content *bytes.Buffer) error {
	used, err := s.Used()
	if err != nil {
		return err
	}
	used.From = Address{Column: 1, Row: 1}
	records, err := s.Read(used, AsShown)
	if err != nil {
		return err
	}
	writer := csv.NewWriter(content)
	writer.Comma = listSeparator(s.book.locale)
	writer.UseCRLF = true
	return writer.WriteAll(records)
}
