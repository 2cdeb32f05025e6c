package vbo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/workbook"
)

type sheetAction func(*call, *workbook.Sheet) (Values, error)

// onSheet finds the worksheet that a call names. A blank name means the active one.
func onSheet(createIfMissing bool, run sheetAction) func(*call) (Values, error) {
	return onBook(func(c *call, book *openBook) (Values, error) {
		name := c.text("Worksheet Name")
		if name == "" {
			return run(c, book.Active())
		}
		book.activate()
		sheet := book.Sheet(name)
		if sheet == nil && !createIfMissing {
			return nil, throw("Worksheet Not Found", "No worksheet was found with the name '%s' on the workbook '%s', which has %q", name, book.name, book.SheetNames())
		}
		if sheet == nil {
			var err error
			sheet, err = book.AddSheet(name)
			if err != nil {
				return nil, err
			}
		}
		return run(c, sheet)
	})
}

// onCell first makes the cell that a call names the active one.
func onCell(run sheetAction) func(*call) (Values, error) {
	return onSheet(false, func(c *call, sheet *workbook.Sheet) (Values, error) {
		cells, err := c.cells(sheet)
		if err != nil {
			return nil, err
		}
		sheet.Cursor = cells.From
		return run(c, sheet)
	})
}

// cells returns the range that a call names, or else the active cell.
func (c *call) cells(sheet *workbook.Sheet) (workbook.Range, error) {
	return workbook.ParseRange(cmp.Or(c.text("Cell Reference"), sheet.Cursor.String()))
}

func activateSheet(_ *call, sheet *workbook.Sheet) (Values, error) {
	sheet.Activate()
	return nil, nil
}

func sheetNames(_ *call, book *openBook) (Values, error) {
	return tableOutput("Worksheet Names", listOf("Name", book.SheetNames())), nil
}

func sheetExists(c *call, book *openBook) (Values, error) {
	return flagOutput("Worksheet Exists", book.Sheet(c.text("Worksheet Name")) != nil), nil
}

func sheetName(c *call, book *openBook) (Values, error) {
	names, position := book.SheetNames(), c.whole("Worksheet Position")
	if position < 1 || position > len(names) {
		return nil, throw("", "Failed to get worksheet name: there is no worksheet %d", position)
	}
	return textOutput("Worksheet", names[position-1]), nil
}

func sheetPosition(c *call, book *openBook) (Values, error) {
	i := slices.IndexFunc(book.SheetNames(), func(name string) bool { return strings.EqualFold(name, c.text("Worksheet")) })
	if i < 0 {
		return nil, throw("", "Failed to get worksheet position: there is no worksheet %s", c.text("Worksheet"))
	}
	return Values{"Position": expr.IntOf(i + 1)}, nil
}

func countRows(_ *call, sheet *workbook.Sheet) (Values, error) {
	used, err := sheet.Used()
	if err == nil && used.To.Row == 0 {
		err = errors.New("object variable or With block variable not set: the worksheet is empty")
	}
	return Values{"Number of rows": expr.IntOf(used.To.Row)}, err
}

func (c *call) fetchMethod() workbook.Method {
	switch method := fold(c.textOr("Fetch Data with Method", c.text("fetchDataWithMethod"))); {
	case method == "text" || c.flag("Use Clipboard"):
		return workbook.AsShown
	case method == "value2":
		return workbook.AsSerial
	}
	return workbook.AsValue
}

// readCells gives every field as text. One without a heading is named by prefix and its number.
func (c *call) readCells(sheet *workbook.Sheet, cells workbook.Range, header bool, prefix string, first int) (Values, error) {
	records, err := sheet.Read(cells, c.fetchMethod())
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		records = [][]string{{""}}
	}
	names := numberedNames(prefix, first, len(records[0]))
	if header {
		for i, heading := range records[0] {
			names[i] = cmp.Or(heading, names[i])
		}
		records = records[1:]
	}
	for _, record := range records {
		for i, text := range record {
			// The vendor's replaces the two characters in turn, which doubles a CRLF.
			record[i] = strings.ReplaceAll(strings.ReplaceAll(text, "\r", newline), "\n", newline)
		}
	}
	table, err := textGrid(names, records)
	return tableOutput("Data", table), err
}

func readSheet(c *call, sheet *workbook.Sheet) (Values, error) {
	used, err := sheet.Used()
	if err != nil {
		return nil, err
	}
	return c.readCells(sheet, used, true, "Column", 1)
}

// readRange reads to the last used cell, unless it is given an end.
func readRange(c *call, sheet *workbook.Sheet) (Values, error) {
	used, err := sheet.Used()
	if err != nil {
		return nil, err
	}
	cells, err := workbook.ParseRange(c.text("StartCell") + ":" + cmp.Or(c.text("EndCell"), used.To.String(), "A1"))
	if err != nil {
		return nil, err
	}
	sheet.Activate()
	return c.readCells(sheet, cells, c.flagOr("Use Header", true), "Column ", 0)
}

func writeCollection(c *call, sheet *workbook.Sheet) (Values, error) {
	cells, err := workbook.ParseRange(c.text("Cell Reference"))
	if err != nil {
		return nil, err
	}
	sheet.Activate()
	table, at := c.table("Collection"), cells.From
	write := func(row []expr.Value) {
		for i, value := range row {
			if err == nil {
				err = sheet.Set(at.Offset(i, 0), value)
			}
		}
		at.Row++
	}
	if c.flag("Include Column Names") {
		write(textCells(table.Names()))
	}
	for _, row := range table.All() {
		write(row)
	}
	return nil, err
}

func activeCell(_ *call, sheet *workbook.Sheet) (Values, error) {
	return textOutput("Cell Reference", sheet.Cursor.String()), nil
}

func cellValue(method workbook.Method) sheetAction {
	return func(_ *call, sheet *workbook.Sheet) (Values, error) {
		text, err := sheet.Get(sheet.Cursor, method)
		return textOutput("Value", text), err
	}
}

func setCell(c *call, sheet *workbook.Sheet) (Values, error) {
	return nil, sheet.Enter(sheet.Cursor, c.text("Value"))
}

func formatCells(c *call, sheet *workbook.Sheet) (Values, error) {
	if reference := c.text("Cell Reference"); reference != "" && !strings.ContainsAny(reference, "0123456789") {
		return nil, fmt.Errorf("formatting whole columns: %w", errors.ErrUnsupported)
	}
	cells, err := c.cells(sheet)
	if err != nil {
		return nil, err
	}
	return nil, cells.Each(func(at workbook.Address) error { return sheet.Format(at, c.text("Cell Format")) })
}

// nextCell stays where it is at the edge of the sheet.
func nextCell(c *call, sheet *workbook.Sheet) (Values, error) {
	if next := sheet.Cursor.Offset(c.whole("Columns"), c.whole("Rows")); next.Valid() {
		sheet.Cursor = next
	}
	return activeCell(c, sheet)
}

var directions = map[byte]workbook.Address{'U': {Row: -1}, 'D': {Row: 1}, 'L': {Column: -1}, 'R': {Column: 1}}

func findEmptyCell(c *call, sheet *workbook.Sheet) (Values, error) {
	direction := strings.ToUpper(strings.TrimSpace(c.text("Direction"))) + " "
	step, known := directions[direction[0]]
	if !known {
		return nil, throw("Invalid Direction Parameter", "Direction: '%s' must start with U, D, L or R", c.text("Direction"))
	}
	return emptyCell(sheet, step, c.flag("Activate Cell?"))
}

func goToEmptyCell(direction byte) sheetAction {
	return func(_ *call, sheet *workbook.Sheet) (Values, error) {
		return emptyCell(sheet, directions[direction], true)
	}
}

// emptyCell gives a blank reference at the edge of the sheet.
func emptyCell(sheet *workbook.Sheet, step workbook.Address, activate bool) (Values, error) {
	for at := sheet.Cursor.Offset(step.Column, step.Row); at.Valid(); at = at.Offset(step.Column, step.Row) {
		text, err := sheet.Get(at, workbook.AsValue)
		if err != nil {
			return nil, err
		}
		if text != "" {
			continue
		}
		if activate {
			sheet.Cursor = at
		}
		return textOutput("Cell Reference", at.String()), nil
	}
	return nil, nil
}
