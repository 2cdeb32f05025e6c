package main

import (
	"testing"

	"example.com/rpa-mcp.git/a360/internal/tools"
	"example.com/rpa-mcp.git/shared/releasetest"
	"example.com/rpa-mcp.git/shared/tool"
)

func TestReleasedInterfaceHolds(t *testing.T) {
	lists := map[string][]tool.Tool{}
	for _, name := range []string{"core", "bot_read", "log_read", "diagnose", "ops", "browser_read", "browser", "full"} {
		lists[name] = (&tools.Server{}).Package(name)
	}
	releasetest.Check(t, app(), lists)
}
