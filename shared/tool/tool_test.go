package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/client/transport"

	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

type paging struct {
	Limit int `json:"limit,omitempty" min:"1" max:"200"`
}

type orderArgs struct {
	ID    string   `json:"id" jsonschema:"From <list>" max:"8"`
	Kind  string   `json:"kind,omitempty" enum:"big,small"`
	Rush  *bool    `json:"rush,omitempty"`
	Price float64  `json:"price,omitempty"`
	Tags  []string `json:"tags,omitempty" max:"2"`
	Lines []struct {
		Count int `json:"count"`
	} `json:"lines,omitempty"`
	Steps json.RawMessage `json:"steps,omitempty" type:"array,string"`
	paging
}

func echo[T any](_ context.Context, in T) (T, error) { return in, nil }

func serve(t testing.TB, tools ...tool.Tool) *mcptest.Client {
	return mcptest.Connect(t, &tool.Server{
		Tools: tools, Log: slog.New(slog.DiscardHandler),
		Mask: func(s string) string { return strings.ReplaceAll(s, "hunter2", "***") },
	})
}

func TestList(t *testing.T) {
	serve(t,
		tool.Read("order", "Reads.", echo[orderArgs]),
		tool.Add("make", "Adds.", echo[struct{}]),
		tool.Act("poke", "Acts.", echo[paging]),
	).GoldenList("testdata/list.golden", 1000)
}

func TestArguments(t *testing.T) {
	c := serve(t, tool.Read("order", "", echo[orderArgs]))
	const full = `{"id":"<é>","kind":"big","rush":false,"price":1.5,"tags":["a"],"lines":[{"count":2}],"steps":[1],"limit":3}`
	if got := c.Text("order", json.RawMessage(full)); got != full {
		t.Errorf("got %s, want %s", got, full)
	}
	if got := c.Text("order", json.RawMessage(`{"id":"","kind":"","rush":null,"limit":2.0}`)); got != `{"id":"","limit":2}` {
		t.Errorf("unset values gave %s", got)
	}
	for args, want := range map[string]string{
		`{}`:                              "argument id: missing",
		`null`:                            "argument id: missing",
		`[]`:                              "arguments: want object, got array",
		`{"id":5}`:                        "argument id: want string, got number",
		`{"id":"123456789"}`:              "argument id: want at most 8 characters",
		`{"id":"a","ID":"b"}`:             "argument ID: unknown; the arguments are [id, kind,",
		`{"id":"a","kind":"x"}`:           "argument kind: want one of big, small",
		`{"id":"a","limit":"5"}`:          "argument limit: want integer, got string",
		`{"id":"a","limit":1.5}`:          "argument limit: want integer, got a fraction",
		`{"id":"a","limit":201}`:          "argument limit: want 1 to 200",
		`{"id":"a","limit":1e300}`:        "argument limit: the number is too large",
		`{"id":"a","tags":["a","b","c"]}`: "argument tags: want at most 2 items",
		`{"id":"a","lines":[{}]}`:         "argument lines[0].count: missing",
		`{"id":"a","steps":{}}`:           "argument steps: want array or string, got object",
		`{"kind":1}`:                      "argument id: missing; it is required\nargument kind: want string",
	} {
		c.Fails("order", json.RawMessage(args), want)
	}
	c.Fails("order", mcptest.Args{"id": "a", "kind": strings.Repeat("x", tool.MaxArguments)}, "argument kind: too large")
}

func TestWriteRunsOnlyPastItsGate(t *testing.T) {
	ran := 0
	gate := func(in paging) error {
		if in.Limit != 1 {
			return errors.New("refused")
		}
		return nil
	}
	c := serve(t, tool.Write("w", "", gate, func(context.Context, paging) (string, error) { ran++; return "done", nil }))
	c.Fails("w", nil, "refused")
	c.Text("w", paging{1})
	if ran != 1 {
		t.Errorf("the handler ran %d times, want 1", ran)
	}
}

func TestPanicIsAnErrorWithoutItsText(t *testing.T) {
	c := serve(t, tool.Read("boom", "", func(context.Context, struct{}) (string, error) { panic("private") }))
	for range 2 {
		if text := c.Fails("boom", nil, "internal error"); strings.Contains(text, "private") {
			t.Errorf("the panic reached the client: %s", text)
		}
	}
}

func TestDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		c := serve(t,
			tool.Read("polite", "", func(ctx context.Context, _ struct{}) (string, error) { <-ctx.Done(); return "", ctx.Err() }),
			tool.Read("stuck", "", func(context.Context, struct{}) (string, error) { <-release; return "", nil }).WithTimeout(time.Second),
		)
		c.Fails("polite", nil, "polite timed out after 1m0s")
		c.Fails("stuck", nil, "stuck timed out after 1s and may still take effect")
	})
}

func TestTextIsMaskedThenCut(t *testing.T) {
	c := serve(t,
		tool.Read("long", "", func(context.Context, struct{}) (string, error) { return strings.Repeat("hunter2é", 5000), nil }),
		tool.Read("fail", "", func(context.Context, struct{}) (string, error) { return "", errors.New("bad hunter2") }),
	)
	text := c.Text("long", nil)
	if len(text) > tool.MaxText || strings.Contains(text, "hun") || !utf8.ValidString(text) || !strings.Contains(text, "[cut: 9100 more bytes") {
		t.Errorf("got %d bytes ending %q", len(text), text[len(text)-80:])
	}
	c.Fails("fail", nil, "bad ***")
}

func TestAnUnmaskedReplyKeepsItsSecret(t *testing.T) {
	c := serve(t, tool.Read("reveal", "", func(context.Context, struct{}) (tool.Reply, error) {
		return tool.Reply{Blocks: []tool.Block{{Text: "hunter2"}}, Unmasked: true}, nil
	}))
	if got := c.Text("reveal", nil); got != "hunter2" {
		t.Errorf("got %q", got)
	}
}

func TestImages(t *testing.T) {
	image := tool.Block{Image: make([]byte, 4<<20), MIMEType: "image/png"}
	c := serve(t, tool.Read("shots", "", func(context.Context, struct{}) (tool.Reply, error) {
		return tool.Reply{Blocks: []tool.Block{image, image}}, nil
	}))
	reply := c.Reply("shots", nil)
	if len(reply.Blocks[0].Image) != 4<<20 || !strings.Contains(reply.Blocks[1].Text, "image left out") {
		t.Errorf("want the first image and a notice, got text %q", reply.Text())
	}
}

func TestFitTakesTheLongestPrefix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rows := make([]string, random.IntN(40))
		for i := range rows {
			rows[i] = strings.Repeat("x", random.IntN(30))
		}
		budget, want := 1+random.IntN(400), min(1, len(rows))
		for n := range len(rows) + 1 {
			if text, _ := json.Marshal(rows[:n]); len(text) <= budget {
				want = max(want, n)
			}
		}
		if got := tool.Fit(len(rows), budget, func(n int) []string { return rows[:n] }); len(got) != want {
			t.Fatalf("Fit(%q, %d) kept %d rows, want %d", rows, budget, len(got), want)
		}
	}
}

func TestHTTP(t *testing.T) {
	const token = "0123456789abcdef"
	server := &tool.Server{Tools: []tool.Tool{tool.Read("echo", "", echo[paging])}}
	web := httptest.NewServer(server.HTTPHandler(token, []string{"https://app.example"}))
	defer web.Close()
	for _, test := range []struct {
		authorization, origin string
		want                  int
	}{
		{"", "", 401},
		{"Bearer wrong", "", 401},
		{"Basic " + token, "", 401},
		{"Bearer " + token, "https://other.example", 403},
		{"Bearer " + token, "http://localhost.other.example", 403},
		{"Bearer " + token, "null", 403},
		{"Bearer " + token, "http://localhost:6274", 200},
		{"Bearer " + token, "https://app.example", 200},
	} {
		hello := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`
		req, _ := http.NewRequest(http.MethodPost, web.URL+tool.HTTPPath, strings.NewReader(hello))
		req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {test.authorization}, "Origin": {test.origin}}
		resp, err := web.Client().Do(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		if resp.StatusCode != test.want {
			t.Errorf("%+v: status %d", test, resp.StatusCode)
		}
	}
	over, err := transport.NewStreamableHTTP(web.URL+tool.HTTPPath, transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
	if err != nil {
		t.Fatal(err)
	}
	c, err := tool.Dial(t.Context(), over)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var got paging
	if err := c.CallInto(t.Context(), "echo", paging{7}, &got); err != nil || got.Limit != 7 {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"id":"a","lines":[{"count":1}],"steps":"x","limit":3}`)
	f.Add(`{"id":null,"tags":[null],"price":-0}`)
	server := &tool.Server{Tools: []tool.Tool{tool.Read("order", "", echo[orderArgs])}}
	f.Fuzz(func(t *testing.T, args string) {
		if !json.Valid([]byte(args)) {
			return
		}
		reply, err := mcptest.Connect(t, server).Call(t.Context(), "order", json.RawMessage(args))
		if err == nil && reply.IsError && !strings.HasPrefix(reply.Text(), "argument") {
			t.Errorf("%s: %s", args, reply.Text())
		}
	})
}

func ExampleHint() {
	fmt.Println(tool.Hint(errors.New("no such run"), "call list_executions"))
	// Output: no such run; call list_executions
}
