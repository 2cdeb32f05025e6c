package sessionlog

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// headerSearchLines is how far below titles and notes a CSV's header may stand.
const headerSearchLines = 25

// viewerTable is a log viewer's CSV, from its header row on.
type viewerTable struct {
	text      string
	separator rune
	// linesAbove counts the lines before the header.
	linesAbove int
	columns    map[string]int
	width      int
}

func findTable(text string) (*viewerTable, bool) {
	offset, number := 0, 0
	for line := range strings.Lines(text) {
		if _, _, isRow := rowStart(line); isRow || number == headerSearchLines {
			break
		}
		for _, separator := range ",;\t|" {
			table := &viewerTable{text: text[offset:], separator: separator, linesAbove: number}
			if table.readHeader(line) {
				return table, true
			}
		}
		offset += len(line)
		number++
	}
	return nil, false
}

func (t *viewerTable) readHeader(line string) bool {
	cells := strings.Split(line, string(t.separator))
	t.columns, t.width = map[string]int{}, len(cells)
	for i, cell := range slices.Backward(cells) {
		t.columns[columnKey(cell)] = i
	}
	return t.has("result") && (t.has("stagename") || t.has("stageid"))
}

// columnKey makes "Stage Name", "stage_name" and "StageName" one heading.
func columnKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func (t *viewerTable) has(column string) bool {
	_, found := t.columns[column]
	return found
}

// cell returns the record's value in the first of the columns that holds one.
func (t *viewerTable) cell(record []string, columns ...string) string {
	for _, column := range columns {
		if i, found := t.columns[column]; found && i < len(record) {
			if value := strings.TrimSpace(record[i]); value != "" {
				return value
			}
		}
	}
	return ""
}

func (t *viewerTable) read(order DateOrder) (*Log, error) {
	reader := csv.NewReader(strings.NewReader(t.text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = t.separator, -1, true
	reader.LazyQuotes, reader.TrimLeadingSpace = true, t.separator != '\t'
	log, dates := &Log{}, newCalendar(order)
	var stamps [][2]stamp
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("read the CSV: %w", err)
		}
		row := t.row(record)
		if !isStageRow(row) {
			continue
		}
		line, _ := reader.FieldPos(0)
		times, err := t.times(record, dates)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", t.linesAbove+line, err)
		}
		log.Rows, stamps = append(log.Rows, row), append(stamps, times)
	}
	for i, times := range stamps {
		row := &log.Rows[i]
		row.Time, row.Viewer.End = dates.time(times[0]), dates.time(times[1])
	}
	log.AmbiguousDate = dates.ambiguous()
	if isNewestFirst(log.Rows) {
		slices.Reverse(log.Rows)
	}
	return log, nil
}

func (t *viewerTable) row(record []string) Row {
	return Row{
		StageID:   strings.ToLower(strings.Trim(t.cell(record, "stageid"), "{}")),
		StageName: t.cell(record, "stagename"),
		Result:    t.cell(record, "result"),
		Viewer: &ViewerColumns{
			StageType: t.cell(record, "stagetype"),
			Process:   t.cell(record, "process", "processname"),
			Page:      t.cell(record, "page", "pagename"),
			Object:    t.cell(record, "object", "objectname"),
			Action:    t.cell(record, "action", "actionname"),
		},
	}
}

// isStageRow leaves out empty rows, notes under the table and a repeated header.
func isStageRow(row Row) bool {
	if columnKey(row.Result) == "result" && (columnKey(row.StageName) == "stagename" || columnKey(row.StageID) == "stageid") {
		return false
	}
	return row.StageName != "" || row.Result != "" || IsGUID(row.StageID)
}

// times reads a record's start and end, either of which may be missing.
func (t *viewerTable) times(record []string, dates *calendar) (times [2]stamp, err error) {
	if slices.ContainsFunc(record[min(t.width, len(record)):], func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
		return times, fmt.Errorf("%d values under %d headings; put quotes around a value that holds %q", len(record), t.width, t.separator)
	}
	if times[0], err = dates.read(t.cell(record, "resourcestart", "resourcestarttime", "starttime", "start")); err != nil {
		return times, err
	}
	times[1], err = dates.read(t.cell(record, "resourceend", "resourceendtime", "endtime", "end"))
	return times, err
}

// isNewestFirst recognises a table that was sorted the other way round.
func isNewestFirst(rows []Row) bool {
	var falls int
	var previous Row
	for _, row := range rows {
		if row.Time.IsZero() {
			continue
		}
		if !previous.Time.IsZero() && row.Time.After(previous.Time) {
			return false
		}
		if row.Time.Before(previous.Time) {
			falls++
		}
		previous = row
	}
	return falls > 0
}
