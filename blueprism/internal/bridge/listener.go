package bridge

import (
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// maxListenerBytes bounds what one conversation reads.
const maxListenerBytes = 32 << 20

var (
	listedSession = regexp.MustCompile(`^ - (\w+) (` + guid + `)(?: - (.*))?\s*$`)
	totalLine     = regexp.MustCompile(`^Total running: *(\d+)\s*$`)
	outputsEnd    = regexp.MustCompile(`(?:</outputs>|<outputs\s*/>)\s*$`)
	// controlReference matches what .NET writes but XML 1.0 forbids.
	controlReference = regexp.MustCompile(`(?i)&#x(?:[0-8bcef]|1[0-9a-f]);`)
)

// Session is one line of the listener's status.
type Session struct {
	ID, State string
	// Message is unmasked. It is why a failed session failed.
	Message string
}

// Ended reports whether the session can do nothing more.
func (s Session) Ended() bool {
	return slices.Contains([]string{"COMPLETED", "FAILED", "STOPPED", "STARTFAILED"}, s.State)
}

// Runtime is what the listener says of itself. It forgets its sessions on restart.
type Runtime struct {
	Busy     bool
	Sessions []Session
	// Total is the listener's "Total running", which counts finished sessions too.
	Total int
}

// CheckIdle says why the runtime is not idle, if it is not.
func (r Runtime) CheckIdle() error {
	for _, session := range r.Sessions {
		if !session.Ended() {
			return fmt.Errorf("the runtime is not idle: session %s is %s", session.ID, session.State)
		}
	}
	if r.Busy {
		return errors.New("the runtime is not idle: it says that it is busy")
	}
	if r.Total != len(r.Sessions) {
		return fmt.Errorf("the runtime may not be idle: it counts %d sessions but lists %d", r.Total, len(r.Sessions))
	}
	return nil
}

// ListenerVersion returns the listener's description of itself.
func (c *Client) ListenerVersion(ctx context.Context) (string, error) {
	return converse(ctx, c, func(talk *conversation) (string, error) {
		line, err := talk.ask("version")
		if err == nil && !strings.HasPrefix(line, "AUTOMATE RESOURCE PC") {
			return "", talk.unexpected("version", line)
		}
		return c.Mask()(line), err
	})
}

// Runtime asks the listener what it is doing.
func (c *Client) Runtime(ctx context.Context) (Runtime, error) {
	return converse(ctx, c, func(talk *conversation) (Runtime, error) {
		busy, err := talk.ask("busy")
		if err != nil {
			return Runtime{}, err
		}
		if busy != "yes" && busy != "no" {
			return Runtime{}, talk.unexpected("busy", busy)
		}
		if err := talk.expect("status", "status", "RESOURCE UNIT"); err != nil {
			return Runtime{}, err
		}
		return talk.readSessions(Runtime{Busy: busy == "yes"})
	})
}

// CheckListenerLogin signs in to the listener, as reading outputs needs.
func (c *Client) CheckListenerLogin(ctx context.Context) error {
	_, err := converse(ctx, c, func(talk *conversation) (struct{}, error) { return struct{}{}, talk.signIn() })
	return err
}

// Outputs returns a finished session's outputs, unmasked. The failure wraps
// [ErrNoSession] once the listener has restarted.
func (c *Client) Outputs(ctx context.Context, sessionID string) ([]Parameter, error) {
	if !sessionlog.IsGUID(sessionID) {
		return nil, fmt.Errorf("%q is not a session id", sessionID)
	}
	return converse(ctx, c, func(talk *conversation) ([]Parameter, error) {
		if err := talk.signIn(); err != nil {
			return nil, err
		}
		line, err := talk.ask("outputs " + sessionID)
		if err != nil {
			return nil, err
		}
		if line == "SESSION NOT FOUND" {
			return nil, marked{errors.New("it no longer knows the session, as happens after a restart"), ErrNoSession}
		}
		line, found := strings.CutPrefix(line, "OUTPUTS:")
		if !found {
			return nil, talk.unexpected("outputs", line)
		}
		return talk.readOutputs(line)
	})
}

type conversation struct {
	settings Settings
	conn     net.Conn
	lines    *bufio.Reader
}

// converse gives each exchange its own connection, so that a restarted listener
// or a late reply cannot disturb the next one.
func converse[T any](ctx context.Context, c *Client, exchange func(*conversation) (T, error)) (result T, err error) {
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(c.Settings.ListenerPort))
	ctx, cancel := context.WithTimeoutCause(ctx, c.Settings.ListenerTimeout, fmt.Errorf("no answer in %s (BP_LISTENER_TIMEOUT)", c.Settings.ListenerTimeout))
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return result, fmt.Errorf("reach the listener: %w; start the runtime resource, or correct BP_LISTENER_PORT", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	result, err = exchange(&conversation{c.Settings, conn, bufio.NewReader(io.LimitReader(conn, maxListenerBytes))})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return result, fmt.Errorf("the listener on %s: %w", address, err)
	}
	return result, nil
}

// next returns the next line that the listener did not push unasked.
func (t *conversation) next() (string, error) {
	for {
		line, err := t.lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return "", fmt.Errorf("it hung up, or sent more than %d MB, before its reply was complete", maxListenerBytes>>20)
		}
		if err != nil {
			return "", err
		}
		if line = strings.TrimRight(line, "\r\n"); line != "" && !strings.HasPrefix(line, ">>") {
			return line, nil
		}
	}
}

func (t *conversation) ask(command string) (string, error) {
	if _, err := io.WriteString(t.conn, command+"\r\n"); err != nil {
		return "", err
	}
	line, err := t.next()
	return strings.TrimSpace(line), err
}

// expect names the command by its label, since the command may hold the password.
func (t *conversation) expect(label, command, want string) error {
	line, err := t.ask(command)
	if err == nil && line != want {
		return t.unexpected(label, line)
	}
	return err
}

func (t *conversation) unexpected(label, line string) error {
	return fmt.Errorf("it answered %s with %s", label, quote(line, t.settings.Password))
}

func (t *conversation) signIn() error {
	if t.settings.User == "" || t.settings.Password == "" {
		return errors.New("signing in to it needs BP_USER and BP_PASSWORD")
	}
	if err := t.expect("the user name", "user name "+t.settings.User, "USER SET"); err != nil {
		return err
	}
	return t.expect("the login", "password "+t.settings.Password, "USER AUTHENTICATED")
}

// readSessions skips a line that is not a session's, which continues a message.
func (t *conversation) readSessions(runtime Runtime) (Runtime, error) {
	for {
		line, err := t.next()
		if err != nil {
			return Runtime{}, err
		}
		if match := totalLine.FindStringSubmatch(line); match != nil {
			runtime.Total, err = strconv.Atoi(match[1])
			return runtime, err
		}
		if match := listedSession.FindStringSubmatch(line); match != nil {
			runtime.Sessions = append(runtime.Sessions, Session{ID: strings.ToLower(match[2]), State: match[1], Message: match[3]})
		}
	}
}

func (t *conversation) readOutputs(line string) ([]Parameter, error) {
	if line == "" {
		return nil, nil
	}
	lines := []string{line}
	for !outputsEnd.MatchString(line) {
		var err error
		if line, err = t.next(); err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	var document struct {
		Outputs []Parameter `xml:"output"`
	}
	text := controlReference.ReplaceAllLiteralString(strings.Join(lines, "\n"), "\uFFFD")
	if xml.Unmarshal([]byte(text), &document) != nil {
		// The parser's message can quote a password output.
		return nil, errors.New("its outputs are not well-formed XML")
	}
	return document.Outputs, nil
}
