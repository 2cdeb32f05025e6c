package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// marks are the features of a workbook that make a cell read as empty though a
// person sees a value. The row stream tells of neither, and asking for them loads
// the whole sheet, so the markup is searched for them first.
type marks struct {
	// mergedDown means that a cell is merged with those below it.
	mergedDown bool
	// uncalculated means that a formula has no saved value.
	uncalculated bool
}

var mergedRows = regexp.MustCompile(`^mergeCell ref="[A-Z]+(\d+):[A-Z]+(\d+)"`)

func findMarks(content []byte) (found marks, err error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return found, err
	}
	for _, file := range archive.File {
		if !strings.HasPrefix(file.Name, "xl/worksheets/") {
			continue
		}
		markup, err := file.Open()
		if err != nil {
			return found, err
		}
		if err := errors.Join(found.search(markup), markup.Close()); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (m *marks) search(markup io.Reader) error {
	tags := bufio.NewReader(markup)
	var isText, lacksValue bool
	for {
		tag, err := tags.ReadSlice('<')
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		case bytes.HasPrefix(tag, []byte("c ")):
			isText, lacksValue = bytes.Contains(tag, []byte(`t="str"`)), false
		case bytes.HasPrefix(tag, []byte("f>")), bytes.HasPrefix(tag, []byte("f ")):
			lacksValue = true
		case bytes.HasPrefix(tag, []byte("v")):
			// Only a text can be empty.
			lacksValue = lacksValue && !isText && bytes.HasSuffix(tag, []byte("><"))
		case bytes.HasPrefix(tag, []byte("/c>")):
			m.uncalculated = m.uncalculated || lacksValue
		case bytes.HasPrefix(tag, []byte("mergeCell ")):
			rows := mergedRows.FindSubmatch(tag)
			m.mergedDown = m.mergedDown || rows != nil && !bytes.Equal(rows[1], rows[2])
		}
	}
}

// spreadMerged gives the value of a cell that is merged downwards to each of its rows.
func (t *Table) spreadMerged(book *excelize.File, sheet string) error {
	ranges, err := book.GetMergeCells(sheet, true)
	if err != nil {
		return err
	}
	for _, merged := range ranges {
		column, top, err := excelize.CellNameToCoordinates(merged.GetStartAxis())
		if err != nil {
			return err
		}
		_, bottom, err := excelize.CellNameToCoordinates(merged.GetEndAxis())
		if err != nil {
			return err
		}
		first, found := slices.BinarySearchFunc(t.Rows, top, func(row Row, number int) int { return row.Number - number })
		if !found || column > len(t.Columns) {
			continue
		}
		for i := first + 1; i < len(t.Rows) && t.Rows[i].Number <= bottom; i++ {
			t.Rows[i].Cells[column-1] = t.Rows[first].Cells[column-1]
		}
	}
	return nil
}

// checkCalculated refuses an empty cell of a wanted column that has a formula.
func (t *Table) checkCalculated(book *excelize.File, sheet string, wanted []string) error {
	for _, name := range wanted {
		column, err := t.Column(name)
		if err != nil {
			continue // the caller reports a missing column
		}
		for _, row := range t.Rows {
			if row.Cells[column] != "" {
				continue
			}
			cell, err := excelize.CoordinatesToCellName(column+1, row.Number)
			if err != nil {
				return err
			}
			formula, err := book.GetCellFormula(sheet, cell)
			if err != nil {
				return err
			}
			if formula != "" {
				return fmt.Errorf("cell %s has a formula with no saved value; open the file in a spreadsheet, and save it", cell)
			}
		}
	}
	return nil
}
