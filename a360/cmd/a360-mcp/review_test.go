package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/bottest"
)

func TestReviewCommand(t *testing.T) {
	dir := t.TempDir()
	for name, outline := range map[string]string{"Slow": "Delay/delay\nDelay/delay", "Leaky": "#Email/emailConnect securedPassword=Tr0ub4dor"} {
		if err := os.WriteFile(filepath.Join(dir, name), bottest.JSON(outline), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, command(nil, "review", filepath.Join(dir, "Slow")), 0, "note fixed-delay", "Slow, line 1, 2")
	for format, part := range map[string]string{"text": "Leaky, line 1: securedPassword", "json": `"errors": 1`, "sarif": `"ruleId": "plain-text-secret"`} {
		output := expect(t, command(nil, "review", dir, "--format", format), 1, part)
		if strings.Contains(output, "Tr0ub") || format != "text" && !json.Valid([]byte(output)) {
			t.Errorf("%s: %s", format, output)
		}
	}
	expect(t, command(nil, "review", dir, "--format", "xml"), 2, "sarif")
	expect(t, command(nil, "review", filepath.Join(dir, "absent")), 1, "absent")
}
