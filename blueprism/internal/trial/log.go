package trial

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/store"
)

const (
	// tailRows is how many of a log's last rows are kept in memory.
	tailRows = 1000
	// maxLogBytes bounds the start of a log that is written as it comes. Of the rest, the file gets only the tail.
	maxLogBytes = 64 << 20
)

// Log is the session log of a rehearsal.
type Log struct {
	// File is blank if the log was not saved.
	File string
	// Rows counts them all, and Dropped those that the file lacks.
	Rows, Dropped int

	first sessionlog.Row
	// tail is a ring, in which row number n is at n % tailRows.
	tail []sessionlog.Row
	// results has the last result of the stages whose ids it was given.
	results map[string]*string

	draft   *os.File
	writer  *bufio.Writer
	bytes   int
	written int
	err     error
}

// open starts the file, which replaces any other only when it is closed.
func (l *Log) open(file, sessionID string) {
	l.File = file
	l.err = os.MkdirAll(filepath.Dir(file), 0o700)
	if l.err == nil {
		l.draft, l.err = os.CreateTemp(filepath.Dir(file), ".log-*")
	}
	if l.err == nil {
		l.writer = bufio.NewWriter(l.draft)
		_, l.err = l.writer.WriteString(sessionlog.Format(sessionID, nil))
	}
}

func (l *Log) add(row sessionlog.Row) {
	if l.Rows == 0 {
		l.first = row
	}
	if len(l.tail) < tailRows {
		l.tail = append(l.tail, row)
	}
	l.tail[l.Rows%tailRows] = row
	l.Rows++
	if _, watched := l.results[row.StageID]; watched {
		if _, failed := row.Exception(); !failed {
			l.results[row.StageID] = &row.Result
		}
	}
	if l.bytes < maxLogBytes {
		l.write(row)
	}
}

func (l *Log) write(row sessionlog.Row) {
	if l.writer == nil {
		return
	}
	// The writer keeps its first error for Flush.
	n, _ := l.writer.WriteString(row.String())
	_, _ = l.writer.WriteString("\r\n")
	l.bytes += n
	l.written++
}

func (l *Log) last(count int) []sessionlog.Row {
	oldest := l.Rows % max(len(l.tail), 1)
	rows := slices.Concat(l.tail[oldest:], l.tail[:oldest])
	return rows[len(rows)-min(count, len(rows)):]
}

// End returns the opening row, then up to count of the last rows.
func (l *Log) End(count int) []sessionlog.Row {
	return slices.Insert(l.last(min(count, l.Rows-1)), 0, l.first)
}

// close puts the file in its place.
func (l *Log) close() error {
	if l.draft != nil {
		for _, row := range l.last(l.Rows - l.written) {
			l.write(row)
		}
		l.Dropped = l.Rows - l.written
		l.err = errors.Join(l.writer.Flush(), l.draft.Close())
		if l.err == nil {
			l.err = store.Rename(l.draft.Name(), l.File)
		}
		_ = os.Remove(l.draft.Name()) // It is gone unless something failed.
	}
	if l.err != nil {
		l.File = ""
		return fmt.Errorf("the log was not saved: %w", l.err)
	}
	return nil
}
