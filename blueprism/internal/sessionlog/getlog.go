package sessionlog

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const getlogHeader = "Log for session "

// Names gives the name of the stage with a lower-case id.
type Names func(stageID string) (name string, known bool)

// String is the row as /getlog prints it, without the line break.
func (r Row) String() string {
	return r.Time.Format(time.DateTime) + "," + r.StageID + "," + r.StageName + "," + r.Result
}

// Format writes a log as /getlog prints it.
func Format(sessionID string, rows []Row) string {
	var text strings.Builder
	text.WriteString(getlogHeader + sessionID + ":\r\n")
	for _, row := range rows {
		text.WriteString(row.String())
		text.WriteString("\r\n")
	}
	return text.String()
}

// ParseGetlog reads what /getlog prints. Nothing in it is quoted, so names, which
// may be nil, is what tells a comma in a stage's name from one in its result.
// Text before the first row, such as a shell's prompt, is skipped.
func ParseGetlog(text string, names Names) (*Log, error) {
	log := &Log{Rows: make([]Row, 0, strings.Count(text, "\n")/2)}
	// The last row's name and result run from tail to the next row.
	tail, offset, number := 0, 0, 0
	closeRow := func(end int) {
		if len(log.Rows) > 0 {
			log.Rows[len(log.Rows)-1].split(text[tail:end], names)
		}
	}
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		number++
		line = strings.TrimLeft(line, " \t")
		if id, isHeader := headerSession(line); isHeader && len(log.Rows) == 0 {
			log.SessionID = id
			continue
		}
		row, length, isRow := rowStart(line)
		if !isRow {
			continue
		}
		if len(log.Rows) > 0 && row.StageID == NoStage && strings.Contains(line, Created(row.Time).Result) {
			return nil, fmt.Errorf("line %d starts a second session's log; give one session at a time", number)
		}
		closeRow(start)
		log.Rows = append(log.Rows, row)
		tail = offset - len(line) + length
	}
	closeRow(len(text))
	if log.SessionID == "" && len(log.Rows) == 0 {
		return nil, errNotGetlog
	}
	return log, nil
}

var errNotGetlog = errors.New(`no "Log for session" header and no row such as "2026-01-31 09:00:00,<stage id>,<name>,<result>"`)

func headerSession(line string) (string, bool) {
	rest, found := strings.CutPrefix(line, getlogHeader)
	if !found {
		return "", false
	}
	id := strings.TrimRight(rest, ": \t\r\n")
	return strings.ToLower(id), IsGUID(id)
}

// rowStart reads the time and stage id that open a row, and their length.
func rowStart(line string) (row Row, length int, ok bool) {
	const idStart = len(time.DateTime) + 1
	const idEnd = idStart + len(NoStage)
	if len(line) <= idEnd || line[idStart-1] != ',' || line[idEnd] != ',' || !IsGUID(line[idStart:idEnd]) {
		return Row{}, 0, false
	}
	at, err := time.Parse(time.DateTime, line[:idStart-1])
	if err != nil {
		return Row{}, 0, false
	}
	return Row{Time: at, StageID: strings.ToLower(line[idStart:idEnd])}, idEnd + 1, true
}

// split divides "name,result", either of which may hold commas and line breaks.
func (r *Row) split(text string, names Names) {
	text = strings.TrimRight(unixLines(text), " \t\n")
	if names != nil {
		name, known := names(r.StageID)
		name = unixLines(name)
		if known && strings.HasPrefix(text, name) && strings.HasPrefix(text[len(name):], ",") {
			r.StageName, r.Result = name, text[len(name)+1:]
			return
		}
	}
	comma := likelySeparator(text)
	if comma < 0 {
		r.StageName = text
		return
	}
	r.StageName, r.Result = text[:comma], text[comma+1:]
}

// likelySeparator finds the comma after an unknown stage's name: the one before
// an error, else the first that no space follows, as one does in prose.
func likelySeparator(text string) int {
	if at := strings.Index(text, ","+errorPrefix); at >= 0 {
		return at
	}
	for at := range len(text) {
		if text[at] == ',' && !strings.HasPrefix(text[at+1:], " ") {
			return at
		}
	}
	return strings.IndexByte(text, ',')
}

func unixLines(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// IsGUID reports whether text has the 8-4-4-4-12 form of a stage or session id.
func IsGUID(text string) bool {
	if len(text) != len(NoStage) {
		return false
	}
	for i := range len(text) {
		c := text[i]
		isHex := '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F'
		if NoStage[i] == '-' && c != '-' || NoStage[i] != '-' && !isHex {
			return false
		}
	}
	return true
}
