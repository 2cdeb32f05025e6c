package tool

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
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
	Mask    func(string) string
	Log     *slog.Logger
	Prompts []Prompt

	queue *queue
}

func (s *Server) build() *server.MCPServer {
	if s.queue == nil {
		s.queue = &queue{}
	}
	built := server.NewMCPServer(s.Name, s.Version, server.WithToolCapabilities(false), server.WithInstructions(s.Instructions))
	for _, t := range s.Tools {
		built.AddTool(t.declaration(), func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ctx, leave := s.takePlace(ctx, t.Name)
			defer leave()
			ctx, flush := withProgress(ctx, req, s.mask)
			defer flush()
			reply, err := s.call(ctx, t, req.GetRawArguments())
			if err != nil {
				reply = Reply{Blocks: []Block{{Text: err.Error()}}, IsError: true}
			}
			return reply.bounded(s.mask).result(), nil
		})
	}
	for _, p := range s.Prompts {
		if p.isServedBy(s.Tools) {
			built.AddPrompt(p.declaration(), p.get)
		}
	}
	return built
}

func (t Tool) declaration() mcp.Tool {
	input, err := encode(t.args.schema())
	if err != nil {
		panic(fmt.Sprintf("tool: schema of %s: %v", t.Name, err))
	}
	declared := mcp.NewToolWithRawSchema(t.Name, t.Description, input)
	declared.Title = t.Title()
	// With no annotations MCP assumes a destructive tool, which covers the rest.
	if t.Effect == ReadOnly {
		declared.Annotations.ReadOnlyHint = new(true)
	}
	if t.Effect == Additive {
		declared.Annotations.DestructiveHint = new(false)
	}
	if t.offline {
		declared.Annotations.OpenWorldHint = new(false)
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
