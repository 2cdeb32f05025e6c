package tools

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/apisim"
	"example.com/rpa-mcp.git/blueprism/internal/estate"
	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

// estateRig is a server that reads a simulated estate.
type estateRig struct {
	*mcptest.Client
	api    *apisim.Server
	estate *apisim.Estate
}

func sampleNight(t testing.TB, options apisim.NightOptions) *apisim.Estate {
	t.Helper()
	options.Now = time.Now()
	night, err := apisim.Night(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return night
}

func newEstateRig(t testing.TB, simulated *apisim.Estate) estateRig {
	t.Helper()
	api, err := apisim.Start(func() (*apisim.Estate, error) { return simulated, nil })
	if err != nil {
		t.Fatal(err)
	}
	client, err := restapi.New(restapi.Settings{
		URL: api.APIURL + "/api/v7/", AuthURL: api.AuthURL, ClientID: apisim.ClientID, ClientSecret: api.ClientSecret, Timeout: time.Minute,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		client.Close()
		_ = api.Close()
	})
	s := &Server{Estate: &estate.Estate{API: client}}
	return estateRig{Client: mcptest.Connect(t, &tool.Server{Tools: slices.Concat(s.estateTools(), s.explainTools())}), api: api, estate: simulated}
}

func (r estateRig) health() (report HealthReport) {
	r.JSON("bp_health", mcptest.Args{}, &report)
	return report
}

func wantParts(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in: %s", part, text)
		}
	}
}

// callOf splits a problem's next call into a tool's name and arguments.
func callOf(next string) (name string, arguments mcptest.Args) {
	name, rest, _ := strings.Cut(next, " ")
	arguments = mcptest.Args{}
	for rest != "" {
		key, after, _ := strings.Cut(strings.TrimSpace(rest), "=")
		end := " "
		if quoted, is := strings.CutPrefix(after, `"`); is {
			after, end = quoted, `"`
		}
		arguments[key], rest, _ = strings.Cut(after, end)
	}
	return name, arguments
}

var plantedProblems = []string{
	"licence 1 concurrent sessions",
	"resource_missing 1 ROBOT-09",
	"hung 1 Payroll Changes / Save Case",
	"exception_jump 48 Refunds",
	"terminated 41 Invoice Posting / Save Failed",
	"terminated 28 Payroll Changes / Get Login",
	"terminated 22 Claims Intake / Reject Case",
	"terminated 17 Invoice Posting / Reject Case",
	"terminated 12 Claims Intake / Save Failed",
	"terminated 9 Invoice Posting / Save Failed",
	"terminated 7 Supplier Onboarding / Reject Case",
	"terminated 6 Payroll Changes / Save Failed",
	"terminated 4 Claims Intake / Reject Case",
	"terminated 3 Invoice Posting / Split Amount",
	"terminated 2 Payroll Changes / Read Amount",
	"terminated 1 Supplier Onboarding / Save Failed",
	"schedule_failed 1 Nightly Payroll",
	"all_items_failed 1 Supplier Onboarding",
	"backlog 150 Letters",
	"resource_offline 1 ROBOT-10",
	"pending 1 Supplier Onboarding",
	"orphaned_lock 1 Payroll",
}

func wantPlanted(t testing.TB, report HealthReport) {
	t.Helper()
	var got []string
	for _, p := range report.Problems {
		got = append(got, fmt.Sprintf("%s %d %s", p.Kind, p.Count, p.Subject))
	}
	if diff := cmp.Diff(plantedProblems, got); diff != "" || report.Verdict != health.Problems || report.NotChecked != nil {
		t.Errorf("%s, %q (-want +got):\n%s", report.Verdict, report.NotChecked, diff)
	}
}

func TestHealthFindsEveryPlantedProblemInTenThousandSessions(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{Size: 10_000}))
	for name, behaviour := range map[string]apisim.Behaviour{
		"as documented":             {},
		"filters and order ignored": {IgnoreFilters: true, IgnoreSort: true},
	} {
		r.api.Behave(behaviour)
		text := r.Text("bp_health", mcptest.Args{"since": "24h"})
		var report HealthReport
		decodeJSON(t, text, &report)
		wantPlanted(t, report)
		wantParts(t, report.Summary, "10000 sessions")
		if len(text) >= 6000 {
			t.Errorf("%s: the reply has %d bytes", name, len(text))
		}
		t.Logf("%s: %d bytes from %d requests", name, len(text), len(r.api.TakeRequests()))
	}
}

func TestEachProblemsNextCallLeadsToIt(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{Size: 400}))
	r.api.Behave(apisim.Behaviour{IgnoreFilters: true, MaxPage: 100})
	report := r.health()
	wantPlanted(t, report)
	for _, p := range report.Problems {
		text := r.Text(callOf(p.Next))
		_, stage, _ := strings.Cut(p.Subject, " / ")
		switch p.Kind {
		case health.Terminated:
			wantParts(t, text, `"verdict":"failed"`, `"stage":"`+stage+`"`, `"row":`)
		case health.Hung:
			wantParts(t, text, "The session is Warning", stage)
		case health.ExceptionJump, health.Backlog, health.OrphanedLock, health.StuckPending:
			wantParts(t, text, fmt.Sprintf(`"total":%d,`, p.Count))
		case health.ScheduleFailed:
			wantParts(t, text, `"byStatus":{"Terminated":`)
		}
	}
	for _, request := range r.api.TakeRequests() {
		if !strings.HasPrefix(request, "GET ") && request != "POST /connect/token" {
			t.Errorf("the server sent %s", request)
		}
	}
}

func TestLongReasonsAreShortenedToFit(t *testing.T) {
	t.Parallel()
	night := sampleNight(t, apisim.NightOptions{})
	for _, session := range night.Sessions {
		if session.ExceptionMessage != nil {
			*session.ExceptionMessage += strings.Repeat(" and so on", 60) + " with Pwd=hunter22; the end"
		}
	}
	text := newEstateRig(t, night).Text("bp_health", mcptest.Args{})
	if len(text) >= 6000 || strings.Count(text, "Pwd=***; the end") != 12 {
		t.Errorf("%d bytes: %s", len(text), text)
	}
}

func TestWhatCannotBeReadIsNeverHealthy(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{Size: 300, Calm: true}))
	if report := r.health(); report.Verdict != health.Healthy {
		t.Fatalf("a calm night: %+v", report)
	}
	answer := func(suffix, body string) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, request *http.Request) bool {
			if strings.HasSuffix(request.URL.Path, suffix) {
				_, _ = io.WriteString(w, body)
				return true
			}
			return false
		}
	}
	for want, behaviour := range map[string]apisim.Behaviour{
		`ask for the permission "View Schedule"`:        {Lacks: []string{"View Schedule"}},
		`"Read Access to Queue Management"`:             {Lacks: []string{"Read Access to Queue Management"}},
		"sessions, and the locks on items: the account": {Lacks: []string{"View Process Definition"}},
		"7.1 or later":                   {Release: "7.0"},
		"7.2 or later":                   {Release: "7.1"},
		"repeated a paging token":        {RepeatToken: true, MaxPage: 50},
		"resources has an unexpected":    {Intercept: answer("/resources", `{"value": []}`)},
		"shape at items.":                {Intercept: answer("/workqueues", `{"items": [{"lockedItemCount": "1"}]}`)},
		"limits has an unexpected":       {Intercept: answer("/currentLimitsAndUsage", `{}`)},
		`items of ["Claims" "Invoices"]`: {Intercept: answer("/items", "<html>Sign in</html>")},
	} {
		r.api.Behave(behaviour)
		report := r.health()
		if report.Verdict != health.Unknown {
			t.Errorf("%s: got %+v", want, report)
		}
		wantParts(t, strings.Join(report.NotChecked, "\n"), want)
	}
}

func TestFiftyParallelCallsAcrossAnExpiryFetchOneToken(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{Calm: true}))
	r.Text("bp_sessions", mcptest.Args{})
	r.api.ExpireTokens()
	r.api.TakeRequests()
	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() {
			if err := r.CallInto(t.Context(), "bp_sessions", mcptest.Args{}, new(sessionList)); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if tokens := strings.Count(strings.Join(r.api.TakeRequests(), "\n"), "POST"); tokens != 1 {
		t.Errorf("%d tokens were fetched", tokens)
	}
}

func TestABusyAPIIsRetriedAndTheTokenStaysWithIt(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{Calm: true}))
	var requests atomic.Int32
	r.api.Behave(apisim.Behaviour{Intercept: func(w http.ResponseWriter, _ *http.Request) bool {
		busy := requests.Add(1) == 2
		if busy {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return busy
	}})
	r.Text("bp_sessions", mcptest.Args{})

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for setting, method := range map[string]string{"BP_API_URL": http.MethodGet, "BP_AUTH_URL": http.MethodPost} {
		r.api.ExpireTokens()
		r.api.Behave(apisim.Behaviour{Intercept: func(w http.ResponseWriter, request *http.Request) bool {
			if request.Method == method {
				http.Redirect(w, request, elsewhere.URL, http.StatusTemporaryRedirect)
			}
			return request.Method == method
		}})
		r.Fails("bp_sessions", mcptest.Args{}, "redirects", setting)
	}
}

func TestSessions(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{Size: 300}))
	for _, behaviour := range []apisim.Behaviour{{MaxPage: 40}, {IgnoreFilters: true, IgnoreSort: true}} {
		r.api.Behave(behaviour)
		for want, arguments := range map[int]mcptest.Args{
			70: {"status": "terminated", "process": "invoice posting", "since": "24h"},
			71: {"status": "Terminated", "process": "Invoice*", "limit": 100},
			1:  {"status": "Terminated", "until": "2d"},
			4:  {"status": "Pending, Running,Warning", "since": "1h"},
			0:  {"process": "Invoice"},
		} {
			var list sessionList
			r.JSON("bp_sessions", arguments, &list)
			if list.Total == nil || *list.Total != want {
				t.Errorf("%v: %s, want %d", arguments, list.Summary, want)
			}
		}
		var list sessionList
		r.JSON("bp_sessions", mcptest.Args{"limit": 5, "offset": 2}, &list)
		if third := r.estate.Sessions[len(r.estate.Sessions)-3]; len(list.Sessions) != 5 || list.Sessions[0].SessionID != third.SessionID {
			t.Errorf("got %+v", list)
		}
		wantParts(t, list.More, "offset=7")
	}
	r.api.Behave(apisim.Behaviour{MaxPage: 40})
	r.api.TakeRequests()
	wantParts(t, r.Text("bp_sessions", mcptest.Args{}), "At least 40 sessions")
	if requests := r.api.TakeRequests(); len(requests) != 1 {
		t.Errorf("the newest sessions took %q", requests)
	}
	r.Fails("bp_sessions", mcptest.Args{"status": "Failed"}, "status", "Terminated")
	r.Fails("bp_health", mcptest.Args{"since": "the other day"}, "since")
}

func TestAnOldLockIsListedWithoutNamingItsQueue(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{}))
	wantParts(t, r.Text("bp_queue_items", mcptest.Args{"state": "Locked"}), `"queue":"Payroll"`)
}

func TestQueueItems(t *testing.T) {
	t.Parallel()
	r := newEstateRig(t, sampleNight(t, apisim.NightOptions{}))
	items := func(arguments mcptest.Args) (list caseList) {
		r.JSON("bp_queue_items", arguments, &list)
		return list
	}
	for _, behaviour := range []apisim.Behaviour{{}, {IgnoreFilters: true, IgnoreSort: true}} {
		r.api.Behave(behaviour)
		// Sixty invoices failed twice, and then completed.
		if got := fmt.Sprint(items(mcptest.Args{"queue": "invoices"}).ByState); got != "map[Completed:160 Deferred:60 Locked:1 Pending:60]" {
			t.Errorf("got %s", got)
		}
		if list := items(mcptest.Args{"queue": "Invoices", "state": "Exceptioned"}); list.Total != 0 {
			t.Errorf("got %+v", list)
		}
		failed := items(mcptest.Args{"queue": "Suppliers", "state": "Exceptioned"})
		if failed.Total != 8 || len(failed.Reasons) != 1 || failed.Reasons[0].Cases != 8 || failed.Items[0].Attempts != 2 || failed.Items[0].Data != nil {
			t.Fatalf("got %+v", failed)
		}
		if list := items(mcptest.Args{"session_id": failed.Reasons[0].SessionID}); list.Total != 8 || list.ByQueue["Suppliers"] != 8 {
			t.Errorf("got %+v", list)
		}
		key := failed.Items[0].Key
		list := items(mcptest.Args{"key": strings.ToLower(key), "reason": "NO RECORD", "include_data": true})
		if want := map[string]string{"Amount": "42.5", "Login": "***", "Reference": key}; list.Total != 1 || !cmp.Equal(list.Items[0].Data, want) {
			t.Errorf("got %+v", list)
		}
	}
	r.Fails("bp_queue_items", mcptest.Args{"queue": "Invoice"}, "no queue", `"Invoices"`)
	r.api.Behave(apisim.Behaviour{Lacks: []string{"Read Access to Queue Management"}})
	r.Fails("bp_queue_items", mcptest.Args{"queue": "Invoices"}, "Read Access to Queue Management")
}

// BenchmarkHealth reports bp_health's time as a multiple of that of listing the same sessions.
func BenchmarkHealth(b *testing.B) {
	r := newEstateRig(b, sampleNight(b, apisim.NightOptions{Size: 10_000}))
	var checking, listing time.Duration
	for b.Loop() {
		began := time.Now()
		r.Text("bp_sessions", mcptest.Args{"since": "24h"})
		listing += time.Since(began)
		began = time.Now()
		r.Text("bp_health", mcptest.Args{})
		checking += time.Since(began)
	}
	b.ReportMetric(checking.Seconds()/listing.Seconds(), "x-listing")
}
