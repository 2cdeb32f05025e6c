package sarif

import (
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
)

func TestWrite(t *testing.T) {
	var out strings.Builder
	err := Write(&out, "x-mcp", []Rule{{"sleep", "A fixed wait"}}, []Finding{
		{Rule: "sleep", Level: "warning", Message: "waits <5 s>", File: "my bots/a#1.json", Line: 3, Place: "Main/Wait"},
		{Rule: "sleep", Level: "error", Message: "no place", File: "b.json"},
	})
	if err != nil {
		t.Fatal(err)
	}
	mcptest.Golden(t, "testdata/findings.golden", out.String())
}
