package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
)

// TestLogic reads what each playbook did from the addresses that its site was asked for.
func TestLogic(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var visits []string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/visit" {
			mu.Lock()
			visits = append(visits, r.URL.Query().Get("v"))
			mu.Unlock()
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, `<h1>Orders "open"</h1><input id=total value=42><button onclick="n.textContent++">More</button><p id=n>0</p>
			<table><tr><th>Order no<th>State<tr><td>A&amp;1<td>Open<tr><td>B-2<td>Paid<tr><td>{{secret}}<td>open</table>`)
	}))
	t.Cleanup(site.Close)
	visit := func(value string) string {
		return `{"action": "navigate", "wait_after": 0, "url": "` + site.URL + `/visit?v=` + value + `"}`
	}
	const more = `{"action": "click", "target": "text=More", "wait_after": 0}`
	s := newStage(t)
	for _, c := range []struct {
		name, steps string
		vars        mcptest.Args
		want        string
		failure     string
	}{
		{
			name: "stored results",
			steps: `{"action": "extract_value", "target": "h1", "store": "title"}, {"action": "extract_value", "target": "#total", "store": "total"},
				{"action": "run_js", "script": "'{{title}}'.length + {{total}}", "store": "sum"}, {"action": "run_js", "script": "null", "store": "none"},` +
				visit("{{title|url}}={{sum}}{{none}}"),
			want: `Orders "open"=55`,
		},
		{
			name: "if and else",
			steps: `{"action": "if", "text": "Orders", "steps": [` + visit("text") + `], "else": [` + visit("wrong") + `]},
				{"action": "if", "target": "#absent", "steps": [` + visit("wrong") + `], "else": [` + visit("else") + `]},
				{"action": "if", "role": "button", "name": "More", "gone": true, "steps": [` + visit("wrong") + `]},
				{"action": "if", "text": "Orders", "else": [` + visit("wrong") + `]},
				{"action": "if", "script": "total.value > 40", "steps": [` + visit("script") + `]},
				{"action": "if", "value": "{{urgent}}", "steps": [` + visit("wrong") + `]}`,
			vars: mcptest.Args{"urgent": "FALSE"},
			want: "text else script",
		},
		{
			name: "for_each over a table",
			steps: `{"action": "extract_table", "store": "orders"}, {"action": "for_each", "in": "orders", "as": "row", "steps": [
				{"action": "if", "value": "{{row.state}}", "equals": "open", "steps": [` + visit("{{row.order_no|url}}") + `]}]}`,
			vars: mcptest.Args{"secret": "leaked"},
			want: "A&1 {{secret}}",
		},
		{
			name: "for_each over lists",
			steps: `{"action": "for_each", "in": "{{ids}}", "steps": [
				{"action": "for_each", "in": [{"n": 1}, {"n": "x"}], "as": "part", "steps": [` + visit("{{item}}{{part.n}}") + `]}]}`,
			vars: mcptest.Args{"ids": []string{"a", "b"}},
			want: "a1 ax b1 bx",
		},
		{
			name: "repeat",
			steps: `{"action": "repeat", "times": 2, "steps": [` + more + `]},
				{"action": "repeat", "times": 9, "until": {"value": "{{n}}", "equals": "5"}, "steps": [` + more + `, {"action": "extract_value", "target": "#n", "store": "n"}]},
				{"action": "repeat", "times": 9, "until": {"text": "Orders"}, "steps": [` + visit("wrong") + `]},` + visit("{{n}}"),
			want: "5",
		},
		{
			name:    "repeat is bounded",
			steps:   `{"action": "repeat", "times": 2, "until": {"text": "never"}, "steps": [` + visit("again") + `]}`,
			want:    "again again",
			failure: "until did not hold after 2 rounds",
		},
		{
			name: "a failure names its item",
			steps: `{"action": "for_each", "in": [1, 2, 3], "steps": [` + visit("{{item}}") + `,
				{"action": "assert_js", "script": "{{item}} < 2"}]}`,
			want:    "1 2",
			failure: "item 2 of 3; the 1 before it were done)\nOutcome: failed. A loop cannot be resumed",
		},
		{
			name:    "an unknown field does nothing",
			steps:   `{"action": "for_each", "in": [{"a": 1}, {"b": 2}], "steps": [` + visit("{{item.a}}") + `]}`,
			failure: `item 2: {{item.a}}: no column is named "a"`,
		},
		{
			name:    "a skipped store",
			steps:   `{"action": "if", "text": "never", "steps": [{"action": "run_js", "script": "1", "store": "id"}]},` + visit("{{id}}"),
			failure: "{{id}} has no value",
		},
		{
			name:    "a page's text is not code",
			steps:   `{"action": "extract_value", "target": "h1", "store": "title"}, {"action": "run_js", "script": "{{title}}"}`,
			failure: "would run as code",
		},
	} {
		s.sub(c.name, func(s *stage) {
			visits = nil
			steps := `[{"action": "navigate", "wait_after": 0},` + c.steps + `]`
			s.Text("save_playbook", mcptest.Args{"name": "logic", "start_url": site.URL, "steps": steps})
			run := mcptest.Args{"name": "logic", "vars": c.vars}
			if c.failure == "" {
				s.Text("run_playbook", run)
			} else {
				s.Fails("run_playbook", run, c.failure)
			}
			mu.Lock()
			defer mu.Unlock()
			if got := strings.Join(visits, " "); got != c.want {
				s.t.Errorf("visited %q, want %q", got, c.want)
			}
		})
	}
	for steps, want := range map[string]string{
		`[{"action": "repeat", "steps": []}]`:                     "it needs times",
		`[{"action": "repeat", "times": 1001}]`:                   "at most 1000",
		`[{"action": "if", "text": "a", "script": "1"}]`:          "one condition",
		`[{"action": "run_js", "script": "1", "store": "{{a}}"}]`: "cannot name a variable",
	} {
		s.Fails("save_playbook", mcptest.Args{"name": "bad", "start_url": site.URL, "steps": steps}, want)
	}
}
