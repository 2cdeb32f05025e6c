package tool

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// wire is a client that writes and reads raw lines.
type wire struct {
	t      *testing.T
	in     *io.PipeWriter
	out    *io.PipeReader
	lines  *bufio.Reader
	served chan error
}

func serveOnWire(t *testing.T, s *Server) *wire {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	w := &wire{t: t, in: in, out: out, lines: bufio.NewReader(out), served: make(chan error, 1)}
	go func() { w.served <- s.ServeStdio(t.Context(), serverIn, serverOut) }()
	t.Cleanup(func() {
		in.Close()
		out.Close()
	})
	w.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","clientInfo":{"name":"t","version":"1"},"capabilities":{}}}`)
	w.expect("serverInfo")
	return w
}

func (w *wire) send(line string) { fmt.Fprintln(w.in, line) }

func (w *wire) call(id int, name, arguments string) {
	w.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments))
}

func (w *wire) expect(parts ...string) {
	w.t.Helper()
	line, err := w.lines.ReadString('\n')
	for _, part := range parts {
		if !strings.Contains(line, part) {
			w.t.Fatalf("want %s in the next line, got %q, %v", part, line, err)
		}
	}
}

func waitingServer() *Server {
	return &Server{Tools: []Tool{
		Read("wait", "Waits.", func(ctx context.Context, _ struct{}) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		}),
		Read("hello", "Greets.", func(context.Context, struct{}) (string, error) { return "hello", nil }),
	}}
}

func TestCancelledCallGetsNoAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := serveOnWire(t, waitingServer())
		w.call(1, "wait", "{}")
		w.call(1, "hello", "{}")
		w.expect(`"id":1`, "already in use")
		w.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		synctest.Wait()
		w.call(1, "hello", "{}")
		w.expect(`"id":1`, "hello")
	})
}

func TestServerEndsThoughItsClientStoppedReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := serveOnWire(t, waitingServer())
		for id := range 50 {
			w.call(id+1, []string{"hello", "wait"}[id%2], "{}")
			w.send("not JSON")
		}
		w.in.Close()
		select {
		case err := <-w.served:
			if err != nil {
				t.Error(err)
			}
		case <-time.After(2 * time.Second):
			t.Error("the server outlived its input")
		}
	})
}

func TestOversizedLineIsRefusedByItsID(t *testing.T) {
	w := serveOnWire(t, waitingServer())
	large := `{"id":9,"text":"` + strings.Repeat("x", 10<<20) + `"}`
	w.call(7, "hello", large)
	w.expect(`"id":7`, "too large", "4194304")
	w.send(`{"method":"tools/call","params":{"name":"hello","arguments":` + large + `},"jsonrpc":"2.0","id":"last"}`)
	w.expect(`"id":"last"`, "too large")
	w.send(`{"method":"x","params":` + large + `}`)
	w.expect(`"id":null`, "too large")
	w.send("{")
	w.expect("-32700")
	w.call(8, "hello", "{}")
	w.expect(`"id":8`, "hello")
}

func TestCallsOnOneSubjectRunInTheOrderReceived(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type args struct {
			Subject string `json:"subject"`
			N       int    `json:"n"`
		}
		var mu sync.Mutex
		ran := map[string][]int{}
		step := Act("step", "Steps.", func(ctx context.Context, in args) (string, error) {
			time.Sleep(time.Duration(rand.New(rand.NewPCG(1, uint64(in.N))).IntN(100)) * time.Millisecond)
			if err := AwaitTurn(ctx, in.Subject); err != nil {
				return "", err
			}
			if in.Subject == "stuck" {
				<-ctx.Done()
			}
			mu.Lock()
			defer mu.Unlock()
			ran[in.Subject] = append(ran[in.Subject], in.N)
			return "done", nil
		}).InOrder()
		w := serveOnWire(t, &Server{Tools: []Tool{step}})
		w.call(1000, "step", `{"subject":"stuck","n":0}`)
		w.call(1001, "step", `{"n":"malformed"}`)
		w.expect("isError")
		for n := range 100 {
			w.call(n+1, "step", fmt.Sprintf(`{"subject":"%d","n":%d}`, n%2, n))
		}
		for range 100 {
			w.expect("done")
		}
		mu.Lock()
		defer mu.Unlock()
		if len(ran["0"]) != 50 || !slices.IsSorted(ran["0"]) || !slices.IsSorted(ran["1"]) || ran["stuck"] != nil {
			t.Errorf("the calls ran as %v", ran)
		}
	})
}

func TestPromptsAreOfferedWithTheirTools(t *testing.T) {
	s := waitingServer()
	s.Prompts = []Prompt{
		{Name: "greet", Text: "Call hello.", Needs: []string{"hello"}, Arguments: []PromptArgument{{Name: "who", Required: true}}},
		{Name: "absent", Needs: []string{"nothing"}},
	}
	w := serveOnWire(t, s)
	w.send(`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"greet","arguments":{"who":"a\nb"}}}`)
	w.expect(`Call hello.\nwho: \"a\\nb\"`)
	w.send(`{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"greet"}}`)
	w.expect("who: missing", `"code":-32602`)
	w.send(`{"jsonrpc":"2.0","id":3,"method":"prompts/get","params":{"name":"absent"}}`)
	w.expect("not found")
}
