package main

import (
	"log/slog"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

func declaredTools(t *testing.T) []tool.Tool {
	t.Helper()
	service, err := open(t.Context(), cli.Env[config]{
		Config:  config{DataDir: t.TempDir(), API: restapi.Settings{URL: "https://api.invalid"}},
		Process: cli.Process{Getenv: func(string) string { return "" }},
		Log:     slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := service.Close(); err != nil {
			t.Error(err)
		}
	})
	return service.Tools
}

func TestToolList(t *testing.T) {
	mcptest.Connect(t, &tool.Server{Tools: declaredTools(t)}).GoldenList("testdata/tools.golden", 14_000)
}

func TestReference(t *testing.T) {
	mcptest.Golden(t, "../../../docs/blueprism/reference.md", app().Reference(declaredTools(t)))
}
