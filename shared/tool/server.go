package tool

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// grace is how long past its deadline a handler has to give its own account of
// what timed out, before the adapter answers for it.
const grace = 2 * time.Second

// Server offers tools over MCP. Only Tools is required.
type Server struct {
	Name, Version, Instructions string
	Tools                       []Tool
	// Mask rewrites all text on its way out: results, errors and progress.
	Mask func(string) string
	Log  *slog.Logger
}

// ServeStdio serves until in ends or ctx is cancelled, then waits for the calls
// in flight, which it cancels. A process can run only one at a time.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	stdio := server.NewStdioServer(s.build())
	stdio.SetErrorLogger(slog.NewLogLogger(s.log().Handler(), slog.LevelError))
	// With the default of five, a few slow calls would hold up all the others.
	server.WithWorkerPoolSize(100)(stdio)
	server.WithQueueSize(1000)(stdio)
	if err := stdio.Listen(ctx, in, out); err != nil && ctx.Err() == nil {
		return fmt.Errorf("serve stdio: %w", err)
	}
	return nil
}

func (s *Server) build() *server.MCPServer {
	built := server.NewMCPServer(s.Name, s.Version, server.WithToolCapabilities(false), server.WithInstructions(s.Instructions))
	for _, t := range s.Tools {
		built.AddTool(t.declaration(), func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ctx, flush := withProgress(ctx, req, s.mask)
			defer flush()
			reply, err := s.call(ctx, t, req.GetRawArguments())
			if err != nil {
				reply = Reply{Blocks: []Block{{Text: err.Error()}}, IsError: true}
			}
			return reply.bounded(s.mask).result(), nil
		})
	}
	return built
}

func (t Tool) declaration() mcp.Tool {
	input, err := encode(t.args.schema())
	if err != nil {
		panic(fmt.Sprintf("tool: schema of %s: %v", t.Name, err))
	}
	declared := mcp.NewToolWithRawSchema(t.Name, t.Description, input)
	// With no annotations MCP assumes a destructive tool, which covers the rest.
	if t.Effect == ReadOnly {
		declared.Annotations.ReadOnlyHint = new(true)
	}
	if t.Effect == Additive {
		declared.Annotations.DestructiveHint = new(false)
	}
	return declared
}

func (s *Server) call(ctx context.Context, t Tool, arguments any) (Reply, error) {
	raw, err := encode(arguments)
	if err != nil {
		return Reply{}, badArgument("", "%v", err)
	}
	if len(raw) > MaxArguments {
		return Reply{}, badArgument(largestMember(raw), "too large; a call takes at most %d bytes, and this one has %d", MaxArguments, len(raw))
	}
	if jsonType(raw) == "null" {
		raw = json.RawMessage("{}")
	}

	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	var reply Reply
	done := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				s.log().Error("tool panicked", "tool", t.Name, "panic", s.mask(fmt.Sprint(fault)), "stack", string(debug.Stack()))
				done <- fmt.Errorf("%s hit an internal error; the server is still running, and its log has the details to report", t.Name)
			}
		}()
		result, err := t.run(ctx, raw)
		if err == nil {
			reply, err = Encode(result)
		}
		done <- err
	}()

	select {
	case err := <-done:
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
			err = fmt.Errorf("%s timed out after %s: %w", t.Name, t.timeout, err)
		}
		return reply, err
	case <-time.After(t.timeout + grace):
		return Reply{}, fmt.Errorf("%s timed out after %s and may still take effect; check before you repeat it", t.Name, t.timeout)
	}
}

// largestMember names the argument to blame for an oversized call.
func largestMember(object json.RawMessage) string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // anything else has no member to blame
	largest := ""
	for name, value := range members {
		if len(value) > len(members[largest]) {
			largest = name
		}
	}
	return fmt.Sprintf("%.200s", largest)
}

func (r Reply) result() *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: r.IsError, Content: []mcp.Content{}}
	for _, b := range r.Blocks {
		if b.MIMEType == "" {
			result.Content = append(result.Content, mcp.NewTextContent(b.Text))
		} else {
			result.Content = append(result.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(b.Image), b.MIMEType))
		}
	}
	return result
}

func (s *Server) mask(text string) string {
	if s.Mask == nil {
		return text
	}
	return s.Mask(text)
}

func (s *Server) log() *slog.Logger { return cmp.Or(s.Log, slog.Default()) }
