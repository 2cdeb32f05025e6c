package main

import (
	"testing"

	"example.com/rpa-mcp.git/shared/releasetest"
	"example.com/rpa-mcp.git/shared/tool"
)

func TestReleasedInterfaceHolds(t *testing.T) {
	lists := map[string][]tool.Tool{}
	for _, group := range []string{"all", "browser", "instances", "files", "vault", "playbooks"} {
		lists[group] = declaredTools(t, group)
	}
	releasetest.Check(t, app(), lists)
}
