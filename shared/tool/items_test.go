package tool_test

import (
	"context"
	"encoding/json"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

func TestTypeTagAppliesToRawItems(t *testing.T) {
	type args struct {
		IDs []json.RawMessage `json:"ids" type:"string,integer"`
	}
	echo := tool.Read("echo", "Echoes.", func(_ context.Context, in args) (args, error) { return in, nil })
	c := mcptest.Connect(t, &tool.Server{Tools: []tool.Tool{echo}})
	if got, want := c.Text("echo", mcptest.Args{"ids": []any{"1", 2}}), `{"ids":["1",2]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	c.Fails("echo", mcptest.Args{"ids": []any{1, true}}, "ids[1]", "string or integer")
}

func TestPathsLoseTheirQuotes(t *testing.T) {
	type args struct {
		Paths []string `json:"paths" path:"true"`
		Text  string   `json:"text"`
	}
	echo := tool.Read("echo", "Echoes.", func(_ context.Context, in args) (string, error) { return in.Paths[0] + in.Text, nil })
	c := mcptest.Connect(t, &tool.Server{Tools: []tool.Tool{echo}})
	if got := c.Text("echo", args{Paths: []string{`"C:\My Bots"`}, Text: `"a"`}); got != `C:\My Bots"a"` {
		t.Errorf("got %s", got)
	}
}
