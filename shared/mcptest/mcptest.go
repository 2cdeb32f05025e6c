// Package mcptest calls tools from tests through a real MCP client.
package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/client/transport"

	"example.com/rpa-mcp.git/shared/tool"
)

var update = flag.Bool("update", false, "rewrite golden files")

// Args is the arguments of a call.
type Args = map[string]any

// Client fails its test on a protocol error. From other goroutines, use the
// embedded client's methods, which return errors.
type Client struct {
	*tool.Client
	t testing.TB
}

// Connect serves tools inside the test's process.
func Connect(t testing.TB, server *tool.Server) *Client {
	t.Helper()
	c, err := server.Connect(context.WithoutCancel(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return &Client{c, t}
}

// Start runs a server and talks to it over stdio. The caller keeps cmd, to read
// its stderr or signal it. When the test ends, its input is closed and it is awaited.
// If cmd.Stdout is set, it gets a copy of all that the server sends.
func Start(t testing.TB, cmd *exec.Cmd) *Client {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	transcript := io.Discard
	if cmd.Stdout != nil {
		transcript, cmd.Stdout = cmd.Stdout, nil
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = stdin.Close()
		_ = cmd.Wait() // the test may have killed or awaited it
	})
	c, err := tool.Dial(context.WithoutCancel(t.Context()), transport.NewIO(io.TeeReader(stdout, transcript), stdin, nil))
	if err != nil {
		t.Fatal(err)
	}
	return &Client{c, t}
}

// Reply calls a tool, which may fail.
func (c *Client) Reply(name string, arguments any) tool.Reply {
	c.t.Helper()
	reply, err := c.Call(c.t.Context(), name, arguments)
	if err != nil {
		c.t.Fatal(err)
	}
	return reply
}

// Text calls a tool that must succeed.
func (c *Client) Text(name string, arguments any) string {
	c.t.Helper()
	reply := c.Reply(name, arguments)
	if reply.IsError {
		c.t.Fatalf("%s failed: %s", name, reply.Text())
	}
	return reply.Text()
}

// JSON calls a tool that must succeed, and decodes its text into result.
func (c *Client) JSON(name string, arguments, result any) {
	c.t.Helper()
	if err := c.CallInto(c.t.Context(), name, arguments, result); err != nil {
		c.t.Fatal(err)
	}
}

// Fails calls a tool that must fail with a text that holds each of want.
func (c *Client) Fails(name string, arguments any, want ...string) string {
	c.t.Helper()
	reply := c.Reply(name, arguments)
	if !reply.IsError {
		c.t.Fatalf("%s succeeded, want an error: %s", name, reply.Text())
	}
	for _, part := range want {
		if !strings.Contains(reply.Text(), part) {
			c.t.Errorf("%s failed without %q: %s", name, part, reply.Text())
		}
	}
	return reply.Text()
}

// GoldenList compares tools/list with a golden file, and its compact JSON with
// a budget in bytes.
func (c *Client) GoldenList(path string, budget int) {
	c.t.Helper()
	list, err := c.List(c.t.Context())
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Logf("tools/list takes %d of %d bytes", len(list), budget)
	if len(list) > budget {
		c.t.Errorf("tools/list is %d bytes over its budget", len(list)-budget)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, list, "", "  "); err != nil {
		c.t.Fatal(err)
	}
	Golden(c.t, path, indented.String()+"\n")
}

// Golden compares got with a file, which only the -update flag writes.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; rerun with -update to write it", err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s is stale; rerun with -update if intended (-want +got):\n%s", path, diff)
	}
}

// For returns the same connection for a subtest to fail.
func (c *Client) For(t testing.TB) *Client { return &Client{c.Client, t} }
