package csvtable

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Writer builds a CSV file in which no value is run as a formula by a
// spreadsheet. Its zero value is ready to use.
type Writer struct {
	buffer bytes.Buffer
	csv    *csv.Writer
}

// Add appends a row. Each value passes through [Escape].
func (w *Writer) Add(cells ...string) {
	if w.csv == nil {
		w.csv = csv.NewWriter(&w.buffer)
	}
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = Escape(cell)
	}
	_ = w.csv.Write(escaped) // a bytes.Buffer takes every write
	w.csv.Flush()
}

// Bytes returns the file. It starts with a byte order mark if it holds more than
// ASCII, because Excel would otherwise read it in the system's code page.
func (w *Writer) Bytes() []byte {
	text := w.buffer.Bytes()
	if !bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	return append([]byte("\ufeff"), text...)
}

var signedNumber = regexp.MustCompile(`^-[0-9][0-9.,]*$`)

// Escape puts an apostrophe before a value that a spreadsheet would take for a
// formula: one that starts with =, +, - or @. A negative number stays as it is.
func Escape(cell string) string {
	if startsFormula(strings.TrimLeft(cell, "'")) {
		return "'" + cell
	}
	return cell
}

// Unescape undoes [Escape].
func Unescape(cell string) string {
	if startsFormula(strings.TrimLeft(cell, "'")) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

func startsFormula(cell string) bool {
	cell = strings.TrimLeft(cell, " \t\r\n")
	return len(cell) > 1 && strings.ContainsRune("=+-@", rune(cell[0])) && !signedNumber.MatchString(cell)
}
