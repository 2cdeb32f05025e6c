package main

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/sheet"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testapp"
	"example.com/rpa-mcp.git/shared/testenv"
)

// The moments, around one save, at which a killer strikes.
const (
	beforeTheSiteHasIt = iota
	beforeTheAnswer
	whileTheSiteWorks
	someTimeLater
	moments
)

// killer stands between the browser and Django, and kills the program at a chosen save.
type killer struct {
	django http.Handler

	mu sync.Mutex
	// saves counts down to the save at whose moment process dies.
	saves, moment int
	delay         time.Duration
	process       *os.Process
}

func (k *killer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	k.mu.Lock()
	due := false
	if r.Method == http.MethodPost && r.URL.Path == testsite.PaymentForm {
		k.saves--
		due = k.saves == 0
	}
	moment, delay, process := k.moment, k.delay, k.process
	k.mu.Unlock()
	if !due {
		k.django.ServeHTTP(w, r)
		return
	}
	kill := func() { _ = process.Kill() } // it may have ended
	switch moment {
	case beforeTheSiteHasIt:
		kill()
	case beforeTheAnswer:
		k.django.ServeHTTP(httptest.NewRecorder(), r)
		kill()
	case whileTheSiteWorks:
		time.AfterFunc(delay/50, kill)
		k.django.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
	case someTimeLater:
		time.AfterFunc(delay, kill)
		k.django.ServeHTTP(w, r)
	}
}

func TestRowsSurviveKills(t *testing.T) {
	t.Parallel()
	t.Run("with already_done", func(t *testing.T) { testKills(t, 16, 2, 4, true) })
	t.Run("1,000 rows with already_done", func(t *testing.T) {
		testenv.E2E(t)
		t.Parallel()
		testKills(t, 1000, 30, 20, true)
	})
	t.Run("1,000 rows without", func(t *testing.T) {
		testenv.E2E(t)
		t.Parallel()
		testKills(t, 1000, 30, 20, false)
	})
}

// testKills works count rows, of which Django refuses some, and compares the
// results file with Django's database.
func testKills(t *testing.T, count, refused, kills int, withLookup bool) {
	settings := []string{"AUTOPILOT_DATA_DIR=" + t.TempDir(), "CHROME_PATH=" + testenv.Browser(t), "AUTOPILOT_SETTLE_SECONDS=3", "PASSWORD=" + testapp.Password}
	app := testapp.Django(t)
	address, _ := url.Parse(app.URL)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	k := &killer{django: proxy}
	site := httptest.NewServer(k)
	t.Cleanup(site.Close)
	t.Run("record", func(t *testing.T) {
		testsite.RecordPayment(mcptest.Start(t, command(t, settings)), site.URL, withLookup)
	})

	random := rand.New(rand.NewPCG(uint64(count), uint64(kills)))
	rows := testsite.Payments("P-", count)
	for _, i := range random.Perm(count)[:refused] {
		rows[i].Due = "2027-02-30"
	}
	out := filepath.Join(t.TempDir(), "results.csv")
	arguments := func() []string {
		// Each run gets the file in another order.
		shuffled := slices.Clone(rows)
		random.Shuffle(count, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		return []string{"run", "pay", "--rows", testsite.WritePayments(t, shuffled), "--key", "number", "--out", out, "--var-env", "password=PASSWORD"}
	}
	for round := range kills {
		cmd := command(t, settings, arguments()...)
		var output strings.Builder
		cmd.Stdout, cmd.WaitDelay = &output, time.Second
		k.mu.Lock()
		k.saves, k.moment = 1+random.IntN(count/kills-1), round%moments
		k.delay = time.Duration(random.IntN(300)) * time.Millisecond
		err := cmd.Start()
		k.process = cmd.Process
		k.mu.Unlock()
		if err != nil {
			t.Fatal(err)
		}
		if _ = cmd.Wait(); output.Len() > 0 {
			t.Fatalf("run %d ended before it was killed:\n%s", round, &output)
		}
	}
	// The last run has to log in again.
	app.SQL(t, "DELETE FROM django_session")
	last := command(t, settings, arguments()...)
	output, _ := last.CombinedOutput()
	if last.ProcessState.ExitCode() != 1 {
		t.Errorf("%s:\n%s", last.ProcessState, output)
	}

	stored := testsite.StoredPayments(t, app, "P-")
	if unique := slices.Compact(slices.Clone(stored)); len(unique) != len(stored) {
		t.Errorf("%d payments were entered twice", len(stored)-len(unique))
	}
	results, err := sheet.Read(out, "", []string{"status"})
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, row := range results.Rows {
		payment, status, message := strings.Join(row.Cells[:4], "|"), row.Cells[4], row.Cells[5]
		counts[status]++
		if entered := slices.Contains(stored, payment); status != "unknown" && entered != (status == "done") {
			t.Errorf("%s is %s (%s), and in the database: %t", payment, status, message, entered)
		}
		if status == "rejected" && !strings.Contains(message, "Enter a valid date") {
			t.Errorf("%s was rejected with %q", payment, message)
		}
	}
	t.Logf("%v; %d in the database", counts, len(stored))
	if !withLookup {
		if counts["unknown"] == 0 || counts["unknown"] > kills || counts["done"]+counts["rejected"]+counts["unknown"] != count {
			t.Errorf("after %d kills: %v", kills, counts)
		}
		return
	}
	if diff := cmp.Diff(map[string]int{"done": count - refused, "rejected": refused}, counts); diff != "" || len(stored) != count-refused {
		t.Errorf("%d payments\n%s\n%s", len(stored), diff, output)
	}
}
