package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/mask/masktest"
	"example.com/rpa-mcp.git/shared/mcptest"
)

func TestAPageThatRepeatsAPasswordIsMasked(t *testing.T) {
	s := newStage(t)
	masktest.Check(t, masktest.Spellings(), mask.Placeholder, func(text string) string {
		literal, _ := json.Marshal(text)
		script, _ := json.Marshal("document.body.textContent = " + string(literal))
		s.write("echo", "/form", fmt.Sprintf(`[{"action": "navigate", "wait_after": 0}, {"action": "run_js", "script": %s}]`, script))
		return s.play("echo", mcptest.Args{"password": masktest.Password}) + s.do("get_text")
	})
}
