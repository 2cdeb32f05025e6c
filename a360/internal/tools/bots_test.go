package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
)

func TestBotActionsPageThroughEveryLine(t *testing.T) {
	room := roomtest.Start(t)
	long := saved("1", strings.Repeat("#Step/step\n\tEmail/emailConnect securedPassword=Tr0ub4dor\n", 500), time.Hour)
	room.AddBots(long)
	c := connect(t, room)
	var page botActions
	for next := 1; next <= 1000; {
		wantMore := page.More
		page = botActions{}
		c.JSON("get_bot_actions", args{"file_id": "1", "from_line": next}, &page)
		if next > 1 {
			wantText(t, wantMore, fmt.Sprint("from_line=", next))
		}
		for _, row := range page.Actions {
			if row.Line != next || row.Depth != (next+1)%2 || !row.Disabled || strings.Contains(row.Summary, "Tr0ub") {
				t.Fatalf("line %d is %+v", next, row)
			}
			next++
		}
	}
	content, _ := os.ReadFile(page.Path)
	equal(t, "last page", []any{page.TotalLines, page.More, string(content)}, []any{1000, "", string(long.Content)})
	c.Fails("get_bot_actions", args{"file_id": "1", "from_line": 1001}, "1000 lines")
	c.Fails("get_bot_actions", args{"file_id": "1", "from_line": 5, "to_line": 4}, "to_line")

	_ = room.Close()
	wantText(t, c.Text("get_bot_actions", args{"file_id": "1", "to_line": 1}), "archived version")
}

func TestDiffPagesThroughEveryChange(t *testing.T) {
	room := roomtest.Start(t)
	c := connect(t, room)
	room.AddBots(saved("1", "Delay/delay\npackage Delay 1", 2*time.Hour))
	wantText(t, c.Text("diff_bot", args{"file_id": "1"}), "no earlier version")
	room.AddBots(saved("1", strings.Repeat("Delay/delay\n", 1001)+"package Delay 2\nvar added", time.Hour))
	var packages, actions, variables int
	for page := (botDiff{More: "at first"}); page.More != ""; {
		page = botDiff{}
		c.JSON("diff_bot", args{"file_id": "1", "offset": packages + actions + variables}, &page)
		packages, actions, variables = packages+len(page.Packages), actions+len(page.Actions), variables+len(page.Variables)
	}
	equal(t, "changes", []int{packages, actions, variables}, []int{1, 1000, 1})
}

func TestReviewCoversSubBots(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "TaskBot/runTask calls=Child | absent=1", time.Hour), saved("2", "Email/emailConnect securedPassword=Tr0ub4dor", time.Hour))
	text := connect(t, room).Text("review_bot", args{"file_id": "1"})
	wantText(t, text, "First, in Child: a secret", "Child has no input")
	equal(t, "secret shown", strings.Contains(text, "Tr0ub"), false)
}

func TestReviewOfALongBotIsAPage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "Long.json")
	if err := os.WriteFile(path, bottest.JSON(strings.Repeat("Recorder/capture\nDelay/delay\n", 250)), 0o600); err != nil {
		t.Fatal(err)
	}
	room := roomtest.Start(t)
	room.Config = controlroom.Config{}
	c := connect(t, room)
	var all, one botReview
	c.JSON("review_bot", args{"path": path}, &all)
	c.JSON("review_bot", args{"path": path, "rule": "fixed-delay"}, &one)
	equal(t, "findings, warnings and lines shown", []int{len(all.Findings), all.Warnings, len(all.Findings[0].Lines), len(one.Findings[0].Lines)}, []int{2, 250, 8, 60})
	c.Fails("review_bot", args{}, "file_id or path")
	c.Fails("review_bot", args{"path": path + ".gone"}, "Long.json.gone")
}
