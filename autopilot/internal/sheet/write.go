package sheet

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/xuri/excelize/v2"

	"example.com/rpa-mcp.git/shared/csvtable"
	"example.com/rpa-mcp.git/shared/store"
)

// CheckName refuses a path that [Write] cannot tell a format from.
func CheckName(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".csv" && extension != ".xlsx" {
		return fmt.Errorf("%s must end in .csv or .xlsx", path)
	}
	return nil
}

// Write replaces a CSV or XLSX file whole. No value becomes a formula, and in
// XLSX each is a text cell, so that 007 keeps its zeros.
func Write(path string, columns []string, rows iter.Seq[[]string]) error {
	if err := CheckName(path); err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(path), ".csv") {
		var file csvtable.Writer
		file.Add(columns...)
		for row := range rows {
			file.Add(row...)
		}
		return store.WriteFile(path, file.Bytes())
	}
	content, err := encodeXLSX(columns, rows)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return store.WriteFile(path, content)
}

func encodeXLSX(columns []string, rows iter.Seq[[]string]) (_ []byte, err error) {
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
	add := func(cells []string, style int) error {
		values := make([]any, len(cells))
		for i, cell := range cells {
			values[i] = excelize.Cell{StyleID: style, Value: cell}
		}
		number++
		return stream.SetRow(fmt.Sprintf("A%d", number), values)
	}
	if err := add(columns, bold); err != nil {
		return nil, err
	}
	for row := range rows {
		if err := add(row, text); err != nil {
			return nil, err
		}
	}
	if err := stream.Flush(); err != nil {
		return nil, err
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}
