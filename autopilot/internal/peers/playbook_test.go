package peers_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/peers"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// orderWithPlaywright is the recorded playbook's ten steps. Targets by role
// spare it the snapshots that a model would need.
func orderWithPlaywright(url, customer string) []call {
	by := func(role, name string) string { return fmt.Sprintf("role=%s[name=%q]", role, name) }
	fill := func(name, text string) call {
		return call{"browser_type", args{"target": by("textbox", name), "text": text}}
	}
	return []call{
		{"browser_navigate", args{"url": url}},
		fill("Customer", customer), fill("Email", "ada@shop.example"), fill("Street", "1 Quay Lane"), fill("Notes", "Ring twice"),
		{"browser_select_option", args{"target": by("combobox", "Size"), "values": []string{"Large"}}},
		{"browser_click", args{"target": by("checkbox", "Gift")}},
		{"browser_click", args{"target": by("button", "Place order")}},
		{"browser_wait_for", args{"text": "Thank you, " + customer}},
		{"browser_snapshot", args{}},
	}
}

// BenchmarkPlaybook replays a recorded task, in turn with the same steps through
// Playwright MCP, on warm browsers. The target is 0.25 of Playwright's time.
func BenchmarkPlaybook(b *testing.B) {
	kit, site := peers.Installed(b), testsite.NewOrders(b)
	ours := mcptest.Start(b, kit.Autopilot(b))
	site.Record(b, ours)
	replay := func(_, customer string) []call {
		return []call{{"run_playbook", args{"name": "order", "vars": args{"customer": customer}}}}
	}
	contenders := []struct {
		name   string
		client *mcptest.Client
		calls  func(url, customer string) []call
	}{
		{"autopilot", ours, replay},
		{"playwright", mcptest.Start(b, kit.Playwright(b)), orderWithPlaywright},
		{"playwright-no-settling", mcptest.Start(b, kit.Playwright(b, "--timeout-settle", "0")), orderWithPlaywright},
	}
	times, orders := samples{}, 1
	for round := range 1 + *rounds*repeats {
		for turn := range contenders {
			c := contenders[(round+turn)%len(contenders)]
			orders++
			customer, started, reply := fmt.Sprint("Customer ", orders), time.Now(), ""
			for _, step := range c.calls(site.URL, customer) {
				reply = c.client.Text(step.tool, step.args)
			}
			// The first round starts the browsers.
			if round > 0 {
				times[c.name] = append(times[c.name], time.Since(started).Seconds()*1000)
			}
			site.WantOrder(b, orders, customer)
			if !strings.Contains(reply, "Thank you, "+customer) {
				b.Fatalf("%s did not return the result: %s", c.name, reply)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		b.ReportMetric(times.median(c.name), c.name+"-ms")
		if i > 0 {
			b.ReportMetric(times.median("autopilot")/times.median(c.name), "x-"+c.name)
		}
	}
}
