package changes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/changes"
)

func TestBetween(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"nothing", "text: a", "text: a", ""},
		{"text", "text: 1\ntext: end", "text: 2\ntext: end", "+ text: 2\n- text: 1"},
		{"state", `checkbox "A" [ref=e1]`, `checkbox "A" [ref=e1] [checked]`, `~ checkbox "A" [ref=e1] [checked]`},
		{"same options", `combobox [ref=e1] = "S" options: "S", "M"`, `combobox [ref=e1] = "M" options: "S", "M"`, `~ combobox [ref=e1] = "M"`},
		{"a subtree comes", "main", "main\n  menu\n    option [ref=e2]", "+ menu\n+   option [ref=e2]"},
		{"a subtree goes", "menu\n  option \"A\" [ref=e1]\n  option \"B\" [ref=e2]", "", `- menu (option "A" …)`},
		{"drawn anew", `button "Go" [ref=e1]`, `button "Go" [ref=e2]`, `+ button "Go" [ref=e2]`},
		{"moved", "list\n  item: a\n  item: b\n  item: c", "list\n  item: b\n  item: c\n  item: a", "^ item: a now follows item: c"},
		{"many go", "a\nb\nc\nd\ne\nf\ng", "", "- a\n- b\n- c\n- and 4 more"},
	} {
		if diff := cmp.Diff(c.want, strings.Join(changes.Between(c.before, c.after), "\n")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestEveryNewRefIsReported(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	snapshot := func() (lines []string) {
		for _, ref := range random.Perm(30)[:random.IntN(30)] {
			lines = append(lines, fmt.Sprintf("%sbutton [ref=e%d]", strings.Repeat("  ", random.IntN(3)), ref), "text: same")
		}
		return lines
	}
	for range 500 {
		before, after := strings.Join(snapshot(), "\n"), snapshot()
		report := changes.Between(before, strings.Join(after, "\n"))
		for _, line := range after {
			line = strings.TrimSpace(line)
			appeared := slices.ContainsFunc(report, func(said string) bool { return said[0] == '+' && strings.HasSuffix(said, line) })
			if line != "text: same" && appeared == strings.Contains(before, line) {
				t.Fatalf("%s is wrongly reported in %q, from:\n%s", line, report, before)
			}
		}
	}
}

func FuzzBetween(f *testing.F) {
	f.Add("list\n  item [ref=e1]\n  text: a", "list\n  text: a\n  item [ref=e1] = \"x\"")
	f.Fuzz(func(t *testing.T, before, after string) {
		changes.Between(before, after)
		if report := changes.Between(after, after); len(report) > 0 {
			t.Errorf("a page differs from itself: %q", report)
		}
	})
}

func TestFold(t *testing.T) {
	page := func(ref int, content string) string {
		var menu strings.Builder
		for i, name := range []string{"Home", "Orders", "Stock", "Help"} {
			fmt.Fprintf(&menu, "  link %q [ref=e%d] -> /%d\n", name, ref+i, i)
		}
		return fmt.Sprintf("navigation\n%smain\n  button \"Search\" [ref=e%d]\n  %s", &menu, ref+9, content)
	}
	want := "[4 links as on the last page]\nmain\n  button \"Search\" [ref=e29]\n  text: New"
	if diff := cmp.Diff(want, changes.Fold(page(10, "text: Old"), page(20, "text: New"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if next := page(20, "text: New"); changes.Fold("", next) != next {
		t.Error("a first page was folded")
	}
}

func TestFirstRows(t *testing.T) {
	table := func(rows int) string {
		return "table\n" + strings.Repeat("  row: "+strings.Repeat("x", 93)+"\n", rows) + "button"
	}
	if short := table(20); changes.FirstRows(short) != short {
		t.Error("a short table was cut")
	}
	want := strings.Replace(table(12), "button", "  [38 more rows; snapshot with a query finds one]\nbutton", 1)
	if diff := cmp.Diff(want, changes.FirstRows(table(50))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
