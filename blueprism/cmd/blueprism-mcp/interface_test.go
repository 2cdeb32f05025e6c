package main

import (
	"testing"

	"example.com/rpa-mcp.git/shared/releasetest"
	"example.com/rpa-mcp.git/shared/tool"
)

func TestReleasedInterfaceHolds(t *testing.T) {
	lists := map[string][]tool.Tool{"all": declaredTools(t)}
	releasetest.Check(t, app(), lists)
}
