package peers_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/peers"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testapp"
)

// BenchmarkRows enters payments into Django, in turn with a hand-written
// playwright-core script that checks each save. Both are timed on a warm browser
// that is logged in. The target is 0.7 of the script's time for a row.
func BenchmarkRows(b *testing.B) {
	const rows = 40
	kit, app := peers.Installed(b), testapp.Django(b)
	ours := mcptest.Start(b, kit.Autopilot(b))
	testsite.RecordPayment(ours, app.URL, false)
	script, err := filepath.Abs(filepath.Join("testdata", "payments.cjs"))
	if err != nil {
		b.Fatal(err)
	}
	contenders := map[string]func([]testsite.Payment) time.Duration{
		"autopilot": func(payments []testsite.Payment) time.Duration {
			request := args{"name": "pay", "rows_file": testsite.WritePayments(b, payments), "key": "number"}
			started := time.Now()
			for !strings.Contains(ours.Text("run_playbook", request), `"pending":0`) {
			}
			return time.Since(started)
		},
		"playwright": func(payments []testsite.Payment) time.Duration {
			encoded, _ := json.Marshal(payments)
			output, err := kit.PlaywrightScript(b, script, app.URL, testapp.Username, testapp.Password, string(encoded)).CombinedOutput()
			elapsed, parseErr := time.ParseDuration(strings.TrimSpace(string(output)))
			if err != nil || parseErr != nil {
				b.Fatalf("%v: %s", err, output)
			}
			return elapsed
		},
	}
	times := samples{}
	for round := range *rounds {
		order := []string{"autopilot", "playwright"}
		if round%2 == 1 {
			slices.Reverse(order)
		}
		for _, name := range order {
			prefix := fmt.Sprintf("%.1s%d-", name, round)
			elapsed := contenders[name](testsite.Payments(prefix, rows))
			if stored := testsite.StoredPayments(b, app, prefix); len(stored) != rows {
				b.Fatalf("%s entered %d of %d rows", name, len(stored), rows)
			}
			times[name] = append(times[name], elapsed.Seconds()*1000/rows)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times.median("autopilot"), "autopilot-ms/row")
	b.ReportMetric(times.median("playwright"), "playwright-ms/row")
	b.ReportMetric(times.median("autopilot")/times.median("playwright"), "x-playwright")
}

// BenchmarkRowsMemory compares the server's peak RSS over 10,000 rows with that
// over 1,000, on a form that saves without loading a page.
func BenchmarkRowsMemory(b *testing.B) {
	kit := peers.Installed(b)
	var saves atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			saves.Add(1)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, `<input id=number><button onclick="fetch('/save', {method: 'POST', body: number.value})">Save</button>`)
	}))
	defer site.Close()
	peak := func(rows int) float64 {
		cmd := kit.Autopilot(b)
		c := mcptest.Start(b, cmd)
		c.Text("navigate", args{"url": site.URL})
		c.Text("save_playbook", args{"name": "pay", "start_url": site.URL, "steps": []args{
			{"action": "fill", "target": "#number", "text": "{{number}}"}, {"action": "click", "target": "button"},
		}})
		saves.Store(0)
		request := args{"name": "pay", "rows_file": testsite.WritePayments(b, testsite.Payments("M-", rows)), "out": filepath.Join(b.TempDir(), "out.csv")}
		for !strings.Contains(c.Text("run_playbook", request), `"pending":0`) {
		}
		if saves.Load() != int64(rows) {
			b.Fatalf("%d saves of %d rows", saves.Load(), rows)
		}
		return memoryMiB(b, cmd.Process.Pid, "VmHWM")
	}
	small, large := peak(1000), peak(10_000)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(small, "MiB-1000")
	b.ReportMetric(large, "MiB-10000")
	b.ReportMetric(large/small, "x-memory")
}
