package peers_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/peers"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
)

var rounds = flag.Int("rounds", 5, "how many fresh servers of each kind to measure")

const (
	repeats = 5
	form    = `<title>Form</title><h1>Small page</h1><p>Some text to read.</p><label>Name <input id=name></label>
		<button id=add onclick="count.textContent++">Add</button><p>Count: <span id=count>0</span></p>`
	readBack = `document.querySelector("#count").textContent + "/" + document.querySelector("#name").value`
)

type args = mcptest.Args

type call struct {
	tool string
	args args
}

// server says how each step is done with one product. Each uses the fewest calls that it can.
type server struct {
	name     string
	command  func(testing.TB) *exec.Cmd
	open     func(url string) call
	read     call // none if open already shows the text
	snapshot call
	ref      string // finds, in a snapshot, the ref of the %s
	click    func(ref string) call
	fill     func(ref, text string) call
	evaluate call
	close    call
}

func servers(kit peers.Kit) []server {
	const site = "127.0.0.1"
	playwright := func(name string, extra ...string) server {
		return server{
			name: name, command: func(b testing.TB) *exec.Cmd { return kit.Playwright(b, extra...) },
			open: func(url string) call { return call{"browser_navigate", args{"url": url}} },
			read: call{"browser_snapshot", args{}}, snapshot: call{"browser_snapshot", args{}}, ref: `%s.*ref=(\w+)`,
			click:    func(ref string) call { return call{"browser_click", args{"target": ref}} },
			fill:     func(ref, text string) call { return call{"browser_type", args{"target": ref, "text": text}} },
			evaluate: call{"browser_evaluate", args{"function": "() => " + readBack}},
		}
	}
	return []server{{
		name: "autopilot", command: kit.Autopilot,
		open:     func(url string) call { return call{"navigate", args{"url": url}} },
		snapshot: call{"snapshot", args{"profile": site}}, ref: `%s.*ref=(\w+)`,
		click:    func(ref string) call { return call{"click", args{"profile": site, "target": ref}} },
		fill:     func(ref, text string) call { return call{"fill", args{"profile": site, "target": ref, "text": text}} },
		evaluate: call{"run_js", args{"profile": site, "script": readBack}},
	}, playwright("playwright"), playwright("playwright, no settling", "--timeout-settle", "0"), {
		name: "chrome-devtools", command: kit.ChromeDevTools,
		open: func(url string) call { return call{"navigate_page", args{"pageId": 1, "url": url}} },
		read: call{"take_snapshot", args{"pageId": 1}}, snapshot: call{"take_snapshot", args{"pageId": 1}}, ref: `uid=(\w+) %s`,
		click:    func(ref string) call { return call{"click", args{"pageId": 1, "uid": ref}} },
		fill:     func(ref, text string) call { return call{"fill", args{"pageId": 1, "uid": ref, "value": text}} },
		evaluate: call{"evaluate_script", args{"pageId": 1, "function": "() => " + readBack}},
	}, {
		name: "agent-browser", command: kit.AgentBrowser,
		open: func(url string) call { return call{"agent_browser_open", args{"url": url}} },
		read: call{"agent_browser_get_text", args{"selector": "body"}}, snapshot: call{"agent_browser_snapshot", args{"interactive": false}}, ref: `%s.*ref=(\w+)`,
		click: func(ref string) call { return call{"agent_browser_click", args{"selector": "@" + ref}} },
		fill: func(ref, text string) call {
			return call{"agent_browser_fill", args{"selector": "@" + ref, "text": text}}
		},
		evaluate: call{"agent_browser_eval", args{"script": readBack}},
		close:    call{"agent_browser_close", args{}},
	}}
}

// measures are in milliseconds unless named otherwise. A target is a share of the best peer's figure.
var measures = []struct {
	name   string
	target float64
}{
	{"spawn to first text", 0.85}, {"open and read", 0.7}, {"click", 0.5}, {"fill", 0.5}, {"evaluate", 0.5},
	{"snapshot 2,000 rows", 0.25}, {"its reply, bytes", 0}, {"warm server RSS, MiB", 0}, {"its private part, MiB", 0}, {"tools/list, bytes", 0},
}

// samples are by measure.
type samples map[string][]float64

func (s samples) median(measure string) float64 {
	sorted := slices.Sorted(slices.Values(s[measure]))
	return sorted[len(sorted)/2]
}

// session measures one fresh server, and checks the effect of every step.
func (s server) session(t testing.TB, into samples) {
	site := testsite.New(t)
	small, table := site.Page("/form", form), site.Page("/table", testsite.Table(2000))
	var client *mcptest.Client
	do := func(calls ...call) (reply string) {
		for _, c := range calls {
			if c.tool != "" {
				reply = client.Text(c.tool, c.args)
			}
		}
		return reply
	}
	timed := func(measure, want string, step func() string) string {
		started := time.Now()
		reply := step()
		into[measure] = append(into[measure], time.Since(started).Seconds()*1000)
		if !strings.Contains(reply, want) {
			t.Fatalf("%s, %s: no %q in %.500s", s.name, measure, want, reply)
		}
		return reply
	}
	cmd := s.command(t)
	defer func() {
		do(s.close)
		_ = client.Close() // ends its input
		_ = cmd.Wait()
	}()
	timed("spawn to first text", "Some text to read", func() string {
		client = mcptest.Start(t, cmd)
		return do(s.open(small), s.read)
	})
	time.Sleep(time.Second) // a new browser is busy for a while
	for i := range repeats {
		timed("open and read", "Some text to read", func() string { return do(s.open(fmt.Sprint(small, "?", i)), s.read) })
	}
	outline := do(s.snapshot)
	ref := func(element string) string {
		return regexp.MustCompile(fmt.Sprintf(s.ref, element)).FindStringSubmatch(outline)[1]
	}
	button, field := ref(`button "Add`), ref(`textbox "Name`)
	for i := range repeats {
		text := fmt.Sprintf("twenty characters %2d", i)
		timed("click", "", func() string { return do(s.click(button)) })
		timed("fill", "", func() string { return do(s.fill(field, text)) })
		timed("evaluate", fmt.Sprint(i+1, "/", text), func() string { return do(s.evaluate) })
	}
	into["warm server RSS, MiB"] = append(into["warm server RSS, MiB"], memoryMiB(t, cmd.Process.Pid, "VmRSS"))
	into["its private part, MiB"] = append(into["its private part, MiB"], memoryMiB(t, cmd.Process.Pid, "RssAnon"))
	do(s.open(table))
	reply := timed("snapshot 2,000 rows", "Order 20", func() string { return do(s.snapshot) })
	into["its reply, bytes"] = append(into["its reply, bytes"], float64(len(reply)))
	list, err := client.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	into["tools/list, bytes"] = []float64{float64(len(list))}
}

// memoryMiB reads one field of a process's status.
func memoryMiB(t testing.TB, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Fatal(err)
	}
	kib, _ := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kib / 1024
}

// BenchmarkPeers runs the servers in rotating order, and prints the medians.
func BenchmarkPeers(b *testing.B) {
	all := servers(peers.Installed(b))
	results := make([]samples, len(all))
	for i := range results {
		results[i] = samples{}
	}
	for round := range *rounds {
		for turn := range all {
			i := (round + turn) % len(all)
			all[i].session(b, results[i])
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	defer table.Flush()
	fmt.Fprint(table, "\nmedian ms\t")
	for _, s := range all {
		fmt.Fprint(table, s.name, "\t")
	}
	fmt.Fprintln(table, "ratio\ttarget\t\t")
	for _, m := range measures {
		fmt.Fprint(table, m.name, "\t")
		for _, result := range results {
			fmt.Fprintf(table, "%.1f\t", result.median(m.name))
		}
		if m.target > 0 {
			best := slices.MinFunc(results[1:], func(a, b samples) int { return cmp.Compare(a.median(m.name), b.median(m.name)) })
			ratio := results[0].median(m.name) / best.median(m.name)
			fmt.Fprintf(table, "%.2f\t%.2f\t%s\t", ratio, m.target, map[bool]string{true: "met", false: "MISSED"}[ratio <= m.target])
		}
		fmt.Fprintln(table)
	}
	b.ReportMetric(0, "ns/op")
}
