package bridge

import (
	"bufio"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/shared/testenv"
)

// listening returns a client of a listener that answers by a command's first word.
// It hangs up after a reply with no line break, and ignores a command with none.
func listening(t *testing.T, replies map[string]string) *Client {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for commands := bufio.NewScanner(conn); commands.Scan(); {
			reply, answers := replies[strings.Fields(commands.Text())[0]]
			if _, _ = io.WriteString(conn, reply); answers && !strings.HasSuffix(reply, "\n") {
				return
			}
		}
	}()
	return &Client{Settings: Settings{User: "tester", Password: "USER", ListenerPort: listener.Addr().(*net.TCPAddr).Port, ListenerTimeout: time.Minute}}
}

func TestRealStatusIsIdle(t *testing.T) {
	capture, err := os.ReadFile(testenv.Corpus(t, "blueprism", "samples", "listener-status.txt"))
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := listening(t, map[string]string{"busy": "no\r\n", "status": string(capture)}).Runtime(t.Context())
	if err != nil || runtime.CheckIdle() != nil || runtime.Total != 2 {
		t.Fatalf("got %+v, %v", runtime, err)
	}
	if s := runtime.Sessions; s[0].State != "FAILED" || !strings.HasPrefix(s[0].Message, "System Exception : ") || s[1].State != "COMPLETED" {
		t.Errorf("got %+v", s)
	}
}

func TestIdleness(t *testing.T) {
	for name, c := range map[string]struct{ busy, sessions, want string }{
		"empty":             {"no", "Total running: 0\r\n", ""},
		"pushed lines":      {">>STATUS Running:1\r\nno", " - STOPPED ID\r\n>> - RUNNING ID\r\nTotal running: 1\r\n", ""},
		"a detail of lines": {"no", " - FAILED ID - System Exception : one\r\ntwo\r\n\r\nTotal running: 1\r\n", ""},
		"busy":              {"yes", "Total running: 0\r\n", "busy"},
		"pending":           {"no", " - PENDING ID\r\nTotal running: 1\r\n", "is PENDING"},
		"a new state":       {"no", " - UNKNOWN ID\r\nTotal running: 1\r\n", "is UNKNOWN"},
		"an unlisted one":   {"no", " - COMPLETED ID\r\nTotal running: 2\r\n", "counts 2"},
		"cut off":           {"no", " - COMPLETED ID", "hung up"},
		"not a listener":    {"HTTP/1.1 400", "", "answered busy with"},
	} {
		runtime, err := listening(t, map[string]string{
			"busy": c.busy + "\r\n", "status": "RESOURCE UNIT\r\n" + strings.ReplaceAll(c.sessions, "ID", sessionID),
		}).Runtime(t.Context())
		if err == nil {
			err = runtime.CheckIdle()
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	silent := listening(t, nil)
	silent.Settings.ListenerTimeout = 200 * time.Millisecond
	if _, err := silent.Runtime(t.Context()); err == nil || !strings.Contains(err.Error(), "time") && !strings.Contains(err.Error(), "BP_LISTENER_TIMEOUT") {
		t.Errorf("a silent listener: %v", err)
	}
}

func TestOutputs(t *testing.T) {
	ask := func(login, outputs string) ([]Parameter, error) {
		return listening(t, map[string]string{"user": "USER SET\r\n", "password": login + "\r\n", "outputs": outputs + "\r\n"}).Outputs(t.Context(), sessionID)
	}
	got, err := ask("USER AUTHENTICATED", "OUTPUTS:<outputs><output name=\"A\" type=\"text\" value=\"é&lt;&#xA;&#x1F;\" />\r\n>>STATUS\r\n<output name=\"B\" type=\"number\" /></outputs>")
	if diff := cmp.Diff([]Parameter{{"A", "text", "é<\n\uFFFD"}, {"B", "number", ""}}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := ask("USER AUTHENTICATED", "SESSION NOT FOUND"); !errors.Is(err, ErrNoSession) {
		t.Errorf("after a restart: %v", err)
	}
	if _, err := ask("INVALID COMMAND password USER", ""); err == nil || !strings.Contains(err.Error(), "password ***") {
		t.Errorf("a refused login: %v", err)
	}
}
