// Package workbook reads and writes spreadsheets as a robot does through Excel.
package workbook

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

const (
	// maxUnzipped bounds a workbook's parts, and MaxCells a range that is read or filled.
	maxUnzipped = 512 << 20
	MaxCells    = 5_000_000
)

// Book is an open workbook.
type Book struct {
	file   *excelize.File
	locale *expr.Locale
	// changed is set once a cell was written, which outdates the results of formulas.
	changed  bool
	date1904 bool
	sheets   map[string]*Sheet
	formats  map[int]formatKind
	styles   map[restyling]int
}

// New returns a workbook with the empty sheet Sheet1.
func New(locale *expr.Locale) *Book { return wrap(excelize.NewFile(), locale) }

func wrap(file *excelize.File, locale *expr.Locale) *Book {
	properties, _ := file.GetWorkbookProps() // Without them the defaults hold.
	return &Book{
		file:     file,
		locale:   locale,
		date1904: properties.Date1904 != nil && *properties.Date1904,
		sheets:   map[string]*Sheet{},
		formats:  map[int]formatKind{},
		styles:   map[restyling]int{},
	}
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func checkFormat(name string) error {
	switch extension(name) {
	case ".xlsx", ".xlsm", ".xltx", ".xltm", ".csv":
		return nil
	}
	return fmt.Errorf("the format of %s; save it as .xlsx or .csv: %w", name, errors.ErrUnsupported)
}

// Open reads the content of a file, whose name gives its format.
func Open(name string, content []byte, password string, locale *expr.Locale) (*Book, error) {
	if err := checkFormat(name); err != nil {
		return nil, err
	}
	if extension(name) == ".csv" {
		return openCSV(strings.TrimSuffix(name, path.Ext(name)), content, locale)
	}
	// Equal limits keep every part in memory, and none in a temporary file.
	file, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{Password: password, UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped})
	if err == nil && len(file.GetSheetList()) == 0 {
		err = errors.New("it has no worksheet")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the workbook %s: %w", name, err)
	}
	return wrap(file, locale), nil
}

// Bytes returns the content of a file of that name. A CSV file holds the active sheet.
func (b *Book) Bytes(name, password string) ([]byte, error) {
	if err := checkFormat(name); err != nil {
		return nil, err
	}
	var content bytes.Buffer
	if extension(name) == ".csv" {
		err := b.Active().writeCSV(&content)
		return content.Bytes(), err
	}
	if b.changed {
		// Without their old results, formulas are calculated when the file is opened.
		if err := b.file.UpdateLinkedValue(); err != nil {
			return nil, err
		}
	}
	b.file.Path = name
	err := b.file.Write(&content, excelize.Options{Password: password})
	return content.Bytes(), err
}

// Close releases the workbook.
func (b *Book) Close() { _ = b.file.Close() } // It has no temporary files that could remain.

// SheetNames lists the sheets in their order.
func (b *Book) SheetNames() []string { return b.file.GetSheetList() }

// Sheet finds a sheet by its exact name, or returns nil.
func (b *Book) Sheet(name string) *Sheet {
	if b.sheets[name] == nil && slices.Contains(b.SheetNames(), name) {
		b.sheets[name] = &Sheet{book: b, name: name, Cursor: Address{Column: 1, Row: 1}}
	}
	return b.sheets[name]
}

// Active returns the sheet that is in front.
func (b *Book) Active() *Sheet {
	names := b.SheetNames()
	return b.Sheet(names[min(b.file.GetActiveSheetIndex(), len(names)-1)])
}

// AddSheet puts a new sheet before the active one, and activates it.
func (b *Book) AddSheet(name string) (*Sheet, error) {
	if slices.ContainsFunc(b.SheetNames(), func(other string) bool { return strings.EqualFold(other, name) }) {
		return nil, fmt.Errorf("the name %s is already taken by a worksheet", name)
	}
	before := b.Active().name
	if _, err := b.file.NewSheet(name); err != nil {
		return nil, err
	}
	if err := b.file.MoveSheet(name, before); err != nil {
		return nil, err
	}
	sheet := b.Sheet(name)
	sheet.Activate()
	return sheet, nil
}

// Activate brings the sheet to the front.
func (s *Sheet) Activate() {
	if s.book.Active() != s {
		s.book.file.SetActiveSheet(slices.Index(s.book.SheetNames(), s.name))
	}
}

// Delete removes the sheet from its workbook.
func (s *Sheet) Delete() error {
	if len(s.book.SheetNames()) == 1 {
		return errors.New("a workbook must contain at least one visible worksheet")
	}
	delete(s.book.sheets, s.name)
	return s.book.file.DeleteSheet(s.name)
}
