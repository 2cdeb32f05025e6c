// Package sessionlog reads and writes Blue Prism session logs, and explains them
// against the exports that ran.
package sessionlog

import (
	"strings"
	"time"
)

// NoStage is the stage id of a row that the session itself wrote.
const NoStage = "00000000-0000-0000-0000-000000000000"

const (
	errorPrefix    = "ERROR:"
	errorSeparator = " : "
)

// Row is one stage's entry in a session log.
type Row struct {
	// Number is the row's place in the whole log, or 0 if that is its place in [Log.Rows].
	Number int
	// Time is when the stage began, on the runtime's clock. A log names no zone,
	// so one that was read holds the clock's reading as if it were UTC.
	Time      time.Time
	StageID   string
	StageName string
	// Result is True or False for a Decision, the value for a Calculation,
	// "(n) choice" for a Wait, [ErrorResult] for a failure, and otherwise empty.
	Result string
	// Viewer holds the columns that the log viewer's CSV and the REST API add, or is nil.
	Viewer *ViewerColumns
}

// ViewerColumns is what the log viewer adds to a row. Any of it may be empty.
type ViewerColumns struct {
	End                                      time.Time
	StageType, Process, Page, Object, Action string
}

// inObject reports whether the row's stage is in the object that it names. The
// row of a process's Action stage may name the object that it calls.
func (v *ViewerColumns) inObject() bool {
	callsIt := v.StageType == "Action" && v.Process != "" && v.Page != "" && v.Page != v.Action
	return v.Object != "" && !callsIt
}

// Log is the rows of one session, oldest first.
type Log struct {
	// SessionID is in lower case, and empty when the log does not name it.
	SessionID string
	Rows      []Row
	// AmbiguousDate is a date, as written, that reads both day first and month
	// first, when no row settles it. The rows' times of day hold, but not their dates.
	AmbiguousDate string
	// Partial says that Rows has only the end of the log, after some earlier ERROR rows.
	Partial bool
}

// Exception is the content of an ERROR row.
type Exception struct {
	Type, Detail string
}

// Created is the row that opens every log.
func Created(at time.Time) Row {
	return Row{Time: at, StageID: NoStage, Result: "Created session log"}
}

// ErrorResult is the result of the stage that throws, and again of each stage
// that called it.
func ErrorResult(exceptionType, detail string) string {
	return errorPrefix + " " + exceptionType + errorSeparator + detail
}

// Exception reports whether the row is an ERROR row, and what was thrown.
func (r Row) Exception() (Exception, bool) {
	rest, failed := strings.CutPrefix(r.Result, errorPrefix)
	if !failed {
		return Exception{}, false
	}
	// The added space restores the separator of an empty detail that was trimmed.
	kind, detail, typed := strings.Cut(rest+" ", errorSeparator)
	if !typed {
		return Exception{Detail: strings.TrimSpace(rest)}, true
	}
	return Exception{Type: strings.TrimSpace(kind), Detail: strings.TrimSpace(detail)}, true
}
