package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/testenv"
)

// wire is a transport whose other end the test plays. Like a full pipe, it blocks
// each write until the test reads it.
type wire struct {
	commands, replies chan []byte
	closed            chan struct{}
}

func newWire(t *testing.T) *wire {
	w := &wire{commands: make(chan []byte), replies: make(chan []byte), closed: make(chan struct{})}
	t.Cleanup(func() { close(w.closed) })
	return w
}

func (w *wire) Send(message []byte) error {
	select {
	case w.commands <- message:
		return nil
	case <-w.closed:
		return io.ErrClosedPipe
	}
}

func (w *wire) Read() ([]byte, error) {
	select {
	case message, open := <-w.replies:
		if open {
			return message, nil
		}
	case <-w.closed:
	}
	return nil, io.EOF
}

func (w *wire) next(t *testing.T) (command outgoing) {
	t.Helper()
	if err := json.Unmarshal(<-w.commands, &command); err != nil {
		t.Fatal(err)
	}
	return command
}

func (w *wire) say(format string, values ...any) { w.replies <- fmt.Appendf(nil, format, values...) }

func TestCommandsAreWrittenInOrderAndMatchedToReplies(t *testing.T) {
	w := newWire(t)
	conn := Connect(w, nil)
	var pending []*Pending
	for i := range 100 {
		pending = append(pending, conn.Send(t.Context(), "tab", Command{Method: fmt.Sprint(i)}))
	}
	var ids []int
	for i := range pending {
		command := w.next(t)
		if command.Method != fmt.Sprint(i) || command.SessionID != "tab" {
			t.Fatalf("command %d is %+v", i, command)
		}
		ids = append(ids, command.ID)
	}
	for i := len(ids) - 1; i >= 0; i-- {
		w.say(`{"id":%d,"result":%d}`, ids[i], i)
	}
	for i, p := range pending {
		var got int
		if err := p.Wait(&got); err != nil || got != i {
			t.Errorf("command %d got %d, %v", i, got, err)
		}
	}
}

func TestAReplyWaitsForEarlierEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWire(t)
		var handled string
		conn := Connect(w, func(e *Event) {
			time.Sleep(time.Second)
			handled = e.SessionID + " " + e.Method + " " + string(e.Params)
		})
		p := conn.Send(t.Context(), "", Command{Method: "Page.navigate"})
		id := w.next(t).ID
		go func() {
			for _, noise := range []string{"", "pong", "[]", `{"id":999}`} {
				w.say("%s", noise)
			}
			w.say(`{"sessionId":"tab","method":"Page.frameNavigated","params":{"a":1}}`)
			w.say(`{"id":%d,"result":{}}`, id)
		}()
		if err := p.Wait(nil); err != nil || handled != `tab Page.frameNavigated {"a":1}` {
			t.Errorf("got %v, having handled %q", err, handled)
		}
	})
}

func TestABrowserThatDoesNotReadHoldsNoCallerPastItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWire(t)
		conn := Connect(w, nil)
		for _, method := range []string{"blocked", "expired"} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			began := time.Now()
			err := conn.Call(ctx, "", Command{Method: method}, nil)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
				t.Errorf("%s: %v after %s", method, err, time.Since(began))
			}
		}
		conn.Send(t.Context(), "", Command{Method: "fresh"})
		if got := w.next(t).Method + " " + w.next(t).Method; got != "blocked fresh" {
			t.Errorf("once it read again, the browser got: %s", got)
		}
	})
}

func TestALostBrowserEndsEveryCall(t *testing.T) {
	w := newWire(t)
	conn := Connect(w, nil)
	before := conn.Send(t.Context(), "", Command{Method: "before"})
	close(w.replies)
	<-conn.Life().Done()
	for _, err := range []error{before.Wait(nil), conn.Call(t.Context(), "", Command{Method: "after"}, nil)} {
		if !errors.Is(err, ErrClosed) || !errors.Is(err, io.EOF) || Refused(err) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCallRetriesOnlyATabBetweenProcesses(t *testing.T) {
	w := newWire(t)
	ended := make(chan error)
	go func() { ended <- Connect(w, nil).Call(t.Context(), "", Command{Method: "Page.reload"}, nil) }()
	w.say(`{"id":%d,"error":{"message":"Not attached to an active page"}}`, w.next(t).ID)
	w.say(`{"id":%d,"error":{"message":"No"}}`, w.next(t).ID)
	if err := <-ended; !Refused(err) || err.Error() != "Page.reload: No" {
		t.Errorf("got %v", err)
	}
}

func TestWithARealBrowser(t *testing.T) {
	browser, err := chrome.Start(chrome.Options{Path: testenv.Browser(t), Args: []string{"--no-startup-window"}})
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Close()
	client := Connect(browser, nil).Client(t.Context(), "")
	version, err := client.Call(client.GetContext(), "", "Browser.getVersion", nil)
	if err != nil || !strings.Contains(string(version), "protocolVersion") {
		t.Errorf("got %s, %v", version, err)
	}
	if _, err := client.Call(t.Context(), "", "No.such", nil); !Refused(err) {
		t.Errorf("an unknown method gave %v", err)
	}
}
