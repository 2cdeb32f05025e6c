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
	habit := expect(t, command(nil, "review", filepath.Join(dir, "Slow"), "--format", "sarif"), 0, "Slow, line 1, 2: a fixed delay")
	if results := strings.Count(habit, `"ruleId"`); results != 1 {
		t.Errorf("one habit of one bot gave %d results", results)
	}
	expect(t, command(nil, "review", dir, "--format", "xml"), 2, "sarif")
	expect(t, command(nil, "review", filepath.Join(dir, "absent")), 1, "absent")
}

func TestReviewFailsOnlyOnNewFindings(t *testing.T) {
	const old = "Delay/delay\nDelay/delay\nDatabase/connect session=db\nDatabase/disconnect session=db\nDatabase/sqlQuery session=db\nEmail/emailConnect securedPassword=Tr0ub4dor\n"
	// Each checkout lies in another folder.
	checkout := func(outline string) string {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "Main"), bottest.JSON(outline), 0o600); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	written := filepath.Join(t.TempDir(), "baseline.json")
	expect(t, command(nil, "review", checkout(old), "--baseline", written), 1, "one was written")
	baselines := []string{written}
	for _, format := range []string{"json", "sarif"} {
		report := filepath.Join(t.TempDir(), format)
		if err := os.WriteFile(report, []byte(expect(t, command(nil, "review", checkout(old), "--format", format), 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		baselines = append(baselines, report)
	}
	for _, baseline := range baselines {
		expect(t, command(nil, "review", checkout("Comment/Comment\n"+old), "--baseline", baseline), 0, "No new findings", "0 new")
		worse := checkout("Email/emailConnect securedPassword=An0therOne\n" + old)
		expect(t, command(nil, "review", worse, "--baseline", baseline), 1, "1 error", "Main, line 1: securedPassword")
		expect(t, command(nil, "review", worse, "--baseline", baseline, "--skip", "unprotected-action, Plain-Text-Secret"), 0, "No new findings")
	}
	expect(t, command(nil, "review", checkout(old), "--skip", "plain-text-secret", "--skip", "closed-session"), 0, "0 errors")
	expect(t, command(nil, "review", checkout(old), "--skip", "secrets"), 2, "no rule secrets", "plain-text-secret")
}
