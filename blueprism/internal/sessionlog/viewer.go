package sessionlog

import (
	"slices"
	"strings"

	"example.com/rpa-mcp.git/shared/csvtable"
)

func isViewerHeader(t *csvtable.Table) bool {
	return t.Has("result") && (t.Has("stagename") || t.Has("stageid"))
}

// readViewer reads the log viewer's CSV, in which a row may lack either time.
func readViewer(table *csvtable.Table, order DateOrder) (*Log, error) {
	log, dates := &Log{}, newCalendar(order)
	var stamps [][2]stamp
	err := table.Each(func(record csvtable.Record) error {
		row := viewerRow(record)
		if row.StageName == "" && row.Result == "" && !IsGUID(row.StageID) {
			return nil // a note under the table
		}
		start, err := dates.read(record.Cell("resourcestart", "resourcestarttime", "starttime", "start"))
		if err != nil {
			return err
		}
		end, err := dates.read(record.Cell("resourceend", "resourceendtime", "endtime", "end"))
		log.Rows, stamps = append(log.Rows, row), append(stamps, [2]stamp{start, end})
		return err
	})
	if err != nil {
		return nil, err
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

func viewerRow(record csvtable.Record) Row {
	return Row{
		StageID:   strings.ToLower(strings.Trim(record.Cell("stageid"), "{}")),
		StageName: record.Cell("stagename"),
		Result:    record.Cell("result"),
		Viewer: &ViewerColumns{
			StageType: record.Cell("stagetype"),
			Process:   record.Cell("process", "processname"),
			Page:      record.Cell("page", "pagename"),
			Object:    record.Cell("object", "objectname"),
			Action:    record.Cell("action", "actionname"),
		},
	}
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
