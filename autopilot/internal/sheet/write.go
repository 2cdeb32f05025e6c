package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/xuri/excelize/v2"

	"example.com/rpa-mcp.git/shared/csvtable"
	"example.com/rpa-mcp.git/shared/store"
)

// CheckPath refuses a path that [Write] cannot tell a format from, or whose folder does not exist.
func CheckPath(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".csv" && extension != ".xlsx" {
		return fmt.Errorf("%s must end in .csv or .xlsx", path)
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("the folder of %s does not exist; create it, or choose another", path)
	}
	return nil
}

// Rows passes each row of a table to add.
type Rows func(add func(cells []string)) error

// RowsOf gives rows that are at hand.
func RowsOf(rows [][]string) Rows {
	return func(add func([]string)) error {
		for _, row := range rows {
			add(row)
		}
		return nil
	}
}

// Write replaces a CSV or XLSX file whole. No value becomes a formula, and in
// XLSX each is a text cell, so that 007 keeps its zeros.
func Write(path string, columns []string, rows Rows) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(path), ".csv") {
		var file csvtable.Writer
		file.Add(columns...)
		if err := rows(func(cells []string) { file.Add(cells...) }); err != nil {
			return err
		}
		return store.WriteFile(path, file.Bytes())
	}
	content, err := encodeXLSX(columns, rows)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return store.WriteFile(path, content)
}

func encodeXLSX(columns []string, rows Rows) (_ []byte, err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, err
	}
	// With the format "Text", a cell also stays text when a person edits it.
	const textFormat = 49
	text, err := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err != nil {
		return nil, err
	}
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return nil, err
	}
	if err := stream.SetColWidth(1, max(1, len(columns)), 18); err != nil {
		return nil, err
	}
	if err := stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return nil, err
	}
	number := 0
	var rowErr error
	add := func(cells []string, style int) {
		values := make([]any, len(cells))
		for i, cell := range cells {
			values[i] = excelize.Cell{StyleID: style, Value: cell}
		}
		number++
		rowErr = cmp.Or(rowErr, stream.SetRow(fmt.Sprintf("A%d", number), values))
	}
	add(columns, bold)
	if err := rows(func(cells []string) { add(cells, text) }); err != nil {
		return nil, err
	}
	if err := errors.Join(rowErr, stream.Flush()); err != nil {
		return nil, err
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}
