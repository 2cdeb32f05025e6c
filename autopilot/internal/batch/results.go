package batch

import (
	"context"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/sheet"
)

// The results' own columns. An input column with one of their names gets inputPrefix.
const (
	statusColumn  = "status"
	messageColumn = "message"
	inputPrefix   = "input_"

	maxProblems = 20
)

// Summary is how a sheet's rows stand in the ledger after a run.
type Summary struct {
	Profile string
	Total   int
	Counts  map[ledger.RowStatus]int
	// Tried counts the rows that this run replayed, and DoneBefore those that were done when it began.
	Tried, DoneBefore int
	// Changed counts the done rows whose values are no longer those that were entered.
	Changed int
	// Problems are the first rows that need a person, the unknown ones first.
	Problems []Problem
	// Stopped says why the run ended before the sheet did.
	Stopped Stop
	// CanLookUp means that the playbook has already_done steps.
	CanLookUp bool
	// Out is the results' file, if it was written.
	Out   string
	Notes []string
}

// Problem is a row that was rejected, failed, is unknown or has changed.
type Problem struct {
	Row     int              `json:"row"`
	Key     string           `json:"key"`
	Status  ledger.RowStatus `json:"status"`
	Message string           `json:"message"`
	Run     string           `json:"run_id,omitempty"`
}

// Complete reports whether every row is done.
func (s Summary) Complete() bool { return s.Counts[ledger.RowDone] == s.Total }

// eachResult visits the sheet's rows as they are to be reported.
func (j *job) eachResult(ctx context.Context, visit func(index int, row ledger.Row, changed bool)) error {
	return j.player.Ledger.EachRow(ctx, j.ids, func(index int, row ledger.Row) error {
		changed := row.Status == ledger.RowDone && row.Values != "" && row.Values != j.input.fingerprint(index)
		if changed {
			row.Message = "done earlier with other values; these were not entered"
		}
		visit(index, row.AsReported(), changed)
		return nil
	})
}

// summarise counts the rows, and lists the names of what they extracted.
func (j *job) summarise(ctx context.Context) (s Summary, extracted []string, err error) {
	s = Summary{Profile: j.Profile, Total: len(j.ids), Counts: map[ledger.RowStatus]int{}, DoneBefore: j.doneBefore, CanLookUp: j.canLookUp}
	var unknown, others []Problem
	err = j.eachResult(ctx, func(index int, row ledger.Row, changed bool) {
		s.Counts[row.Status]++
		if changed {
			s.Changed++
		}
		for _, value := range row.Extracted {
			if !slices.Contains(extracted, value.Name) {
				extracted = append(extracted, value.Name)
			}
		}
		problem := Problem{Row: j.input.Rows[index].Number, Key: row.Label, Status: row.Status, Message: row.Message, Run: row.Run}
		switch {
		case row.Status == ledger.RowUnknown && len(unknown) < maxProblems:
			unknown = append(unknown, problem)
		case len(others) < maxProblems && (changed || row.Status == ledger.RowRejected || row.Status == ledger.RowFailed):
			others = append(others, problem)
		}
	})
	s.Problems = append(unknown, others...)
	s.Problems = s.Problems[:min(maxProblems, len(s.Problems))]
	return s, extracted, err
}

// writeResults writes the input's columns, each row's outcome and what it extracted.
func (j *job) writeResults(ctx context.Context, extracted []string) error {
	var columns []string
	for _, column := range j.input.Columns {
		if isResultColumn(column) {
			column = inputPrefix + column
		}
		columns = append(columns, column)
	}
	columns = append(columns, statusColumn, messageColumn)
	for _, name := range extracted {
		if slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) }) {
			name = "extracted_" + name
		}
		columns = append(columns, name)
	}
	return sheet.Write(j.Out, columns, func(add func(cells []string)) error {
		return j.eachResult(ctx, func(index int, row ledger.Row, _ bool) {
			values := make([]string, len(extracted))
			for _, value := range row.Extracted {
				// Another process may have added a name since they were listed.
				if at := slices.Index(extracted, value.Name); at >= 0 {
					values[at] = value.Value
				}
			}
			add(slices.Concat(j.input.Rows[index].Cells, []string{string(row.Status), row.Message}, values))
		})
	})
}

func isResultColumn(column string) bool {
	return strings.EqualFold(column, statusColumn) || strings.EqualFold(column, messageColumn)
}

// dropResults turns a results file back into the input that it was made from,
// since people correct the rejected rows there and run that file.
func dropResults(table *sheet.Table) {
	at := slices.Index(table.Columns, statusColumn)
	if at < 1 || at+1 == len(table.Columns) || table.Columns[at+1] != messageColumn {
		return
	}
	isOutcome := func(row sheet.Row) bool {
		return slices.Contains(ledger.RowStatuses(), ledger.RowStatus(row.Cells[at]))
	}
	isOther := func(row sheet.Row) bool { return row.Cells[at] != "" && !isOutcome(row) }
	if !slices.ContainsFunc(table.Rows, isOutcome) || slices.ContainsFunc(table.Rows, isOther) {
		return
	}
	table.Columns = table.Columns[:at]
	for i, column := range table.Columns {
		if name, ok := strings.CutPrefix(column, inputPrefix); ok && isResultColumn(name) {
			table.Columns[i] = name
		}
	}
	for i := range table.Rows {
		table.Rows[i].Cells = table.Rows[i].Cells[:at]
	}
}
