package tool

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// Client calls tools over MCP, for demos, the call subcommand and tests.
type Client struct {
	mcp *client.Client
}

// Connect returns a client of the server inside this process.
func (s *Server) Connect(ctx context.Context) (*Client, error) {
	return Dial(ctx, transport.NewInProcessTransport(s.build()))
}

// Dial initializes a client over any transport. It speaks the protocol version
// that today's assistants do.
func Dial(ctx context.Context, over transport.Interface) (*Client, error) {
	c := client.NewClient(over, client.WithProtocolVersion(mcp.ProtocolVersion20251125))
	if err := c.Start(ctx); err != nil {
		return nil, fmt.Errorf("start MCP client: %w", err)
	}
	hello := mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "rpa-mcp", Version: "1"}}}
	if _, err := c.Initialize(ctx, hello); err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("initialize MCP client: %w", err)
	}
	return &Client{c}, nil
}

// Close ends the connection.
func (c *Client) Close() error { return c.mcp.Close() }

// Call runs a tool. The arguments are anything that encodes as a JSON object.
// A tool's failure is a reply with IsError; the error is for the protocol.
func (c *Client) Call(ctx context.Context, name string, arguments any) (Reply, error) {
	result, err := c.mcp.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}})
	if err != nil {
		return Reply{}, fmt.Errorf("call %s: %w", name, err)
	}
	reply := Reply{IsError: result.IsError}
	for _, content := range result.Content {
		switch content := content.(type) {
		case mcp.TextContent:
			reply.Blocks = append(reply.Blocks, Block{Text: content.Text})
		case mcp.ImageContent:
			image, err := base64.StdEncoding.DecodeString(content.Data)
			if err != nil {
				return Reply{}, fmt.Errorf("call %s: image: %w", name, err)
			}
			reply.Blocks = append(reply.Blocks, Block{Image: image, MIMEType: content.MIMEType})
		}
	}
	return reply, nil
}

// CallInto runs a tool and decodes its JSON text into result. A tool's failure
// is an error.
func (c *Client) CallInto(ctx context.Context, name string, arguments, result any) error {
	reply, err := c.Call(ctx, name, arguments)
	if err != nil {
		return err
	}
	if reply.IsError {
		return fmt.Errorf("%s: %s", name, reply.Text())
	}
	if err := json.Unmarshal([]byte(reply.Text()), result); err != nil {
		return fmt.Errorf("decode result of %s: %w", name, err)
	}
	return nil
}

// List returns the result of tools/list as the server sent it.
func (c *Client) List(ctx context.Context) (json.RawMessage, error) {
	request := transport.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId("list"), Method: string(mcp.MethodToolsList)}
	response, err := c.mcp.GetTransport().SendRequest(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("list tools: %w", err)
	}
	if response.Error != nil {
		return nil, fmt.Errorf("list tools: %s", response.Error.Message)
	}
	return response.Result, nil
}
