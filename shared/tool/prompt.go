package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Prompt is a job that a user can pick from the client's menu.
type Prompt struct {
	Name, Title, Description string
	// Text tells the assistant how to do the job. The values of the arguments
	// follow it, quoted, so that they stay values.
	Text      string
	Arguments []PromptArgument
	// Needs names the tools without which the prompt is not offered.
	Needs []string
}

// PromptArgument is something that the client asks the user for.
type PromptArgument struct {
	Name, Description string
	Required          bool
}

func (p Prompt) isServedBy(tools []Tool) bool {
	for _, name := range p.Needs {
		if !slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == name }) {
			return false
		}
	}
	return true
}

func (p Prompt) declaration() mcp.Prompt {
	declared := mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description}
	for _, a := range p.Arguments {
		declared.Arguments = append(declared.Arguments, mcp.PromptArgument{Name: a.Name, Description: a.Description, Required: a.Required})
	}
	return declared
}

func (p Prompt) get(_ context.Context, req mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := p.Text
	for _, a := range p.Arguments {
		value := strings.TrimSpace(req.Params.Arguments[a.Name])
		if value == "" && a.Required {
			return nil, server.NewHandlerError(invalidParams{badArgument(a.Name, "missing; it is required")})
		}
		if value != "" {
			text += fmt.Sprintf("\n%s: %q", a.Name, value)
		}
	}
	message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))
	return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{message}), nil
}

// invalidParams tells the client that the fault is in its request.
type invalidParams struct{ error }

func (e invalidParams) JSONRPCError() mcp.JSONRPCError {
	return mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_PARAMS, e.Error(), nil)
}
