package tool

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// MaxMessage is the bound on one line of standard input, in bytes. It leaves
	// the adapter room to name an argument that is over [MaxArguments].
	MaxMessage = 4 * MaxArguments
	// lastWrite is how long a client has to take a line once the server is ending.
	lastWrite = time.Second
	// idReach is how far from either end of an oversized line its id is sought.
	idReach = 512
)

// Clients put a request's id before or after its params, among members that are strings.
var (
	leadingID  = regexp.MustCompile(`^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*("[^"]*"|-?\d+)`)
	trailingID = regexp.MustCompile(`"id"\s*:\s*("[^"]*"|-?\d+)(?:\s*,\s*"\w+"\s*:\s*"[^"]*")*\s*\}\s*$`)
)

type inputLine struct {
	text []byte
	// A line that is tooLong has no text, and an id if one was found.
	tooLong bool
	id      mcp.RequestId
	err     error
}

// readLine holds at most MaxMessage bytes, however long the line is.
func readLine(reader *bufio.Reader) inputLine {
	var text []byte
	for {
		part, err := reader.ReadSlice('\n')
		if len(text)+len(part) > MaxMessage {
			return skipLine(reader, text, part, err)
		}
		text = append(text, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return inputLine{text: text, err: err}
		}
	}
}

// skipLine drops the rest of a line, of which start and then part have been read.
func skipLine(reader *bufio.Reader, start, part []byte, err error) inputLine {
	end := slices.Concat(start[len(start)-idReach:], part)
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = reader.ReadSlice('\n')
		end = append(append(end[:0], end[len(end)-idReach:]...), part...)
	}
	line := inputLine{tooLong: true, err: err}
	match := leadingID.FindSubmatch(start[:idReach])
	if match == nil {
		match = trailingID.FindSubmatch(end[len(end)-idReach:])
	}
	if match != nil {
		_ = json.Unmarshal(match[1], &line.id) // without one the refusal has a null id
	}
	return line
}

// lineWriter writes whole lines, one at a time. Once ending is closed, a line
// that the client does not take in time is dropped, and so is every later one.
type lineWriter struct {
	lines   chan []byte
	results chan error
	ending  <-chan struct{}

	// turn holds a token while a line is being written, and guards abandoned.
	turn      chan struct{}
	abandoned bool
}

func newLineWriter(out io.Writer, ending <-chan struct{}) *lineWriter {
	w := &lineWriter{lines: make(chan []byte), results: make(chan error, 1), ending: ending, turn: make(chan struct{}, 1)}
	// A write cannot be interrupted, so it has a goroutine that may be left behind.
	go func() {
		for line := range w.lines {
			_, err := out.Write(line)
			w.results <- err
		}
	}()
	return w
}

func (w *lineWriter) write(line []byte) error {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	if w.abandoned {
		return nil
	}
	w.lines <- append(line, '\n')
	select {
	case err := <-w.results:
		return err
	case <-w.ending:
	}
	select {
	case err := <-w.results:
		return err
	case <-time.After(lastWrite):
		w.abandoned = true
		return errors.New("the client has stopped reading")
	}
}

func (w *lineWriter) close() { close(w.lines) }
