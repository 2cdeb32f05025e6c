package health

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/restapi"
)

func groupSizes(messages ...string) string {
	var sizes []int
	for _, group := range GroupByReason(messages, func(message string) (string, string) { return "", message }) {
		sizes = append(sizes, len(group))
	}
	return fmt.Sprint(sizes)
}

func TestMessagesThatDifferOnlyByCaseShareAGroup(t *testing.T) {
	for _, pair := range [][]string{
		{"Invoice INV-1042 for £12.50 was refused", "Invoice INV-7 for £1,300.00 was refused"},
		{"No file at 03 March 2026 09:15 AM", "No file at 28 Feb 2026 11:59 PM"},
		{"Customer not found: Alder Tools", "Customer not found: Birch"},
		{"Customer 'birch and sons' isn't known", "Customer 'elm' isn't known"},
		{`Could not find C:\In Tray\a.pdf today`, `Could not find C:\In Tray\2026\b.pdf today`},
		{`Could not find C:\In\Daily Report a.xlsx`, `Could not find C:\In\Daily Report b.xlsx`},
		{"Could not open https://crm.example/case/ab", "Could not open https://crm.example/case/cd"},
		{"Customer Not Found: Alder", "Customer Not Found: Birch"},
		{"Mail to a@x.example bounced", "Mail to b@y.example bounced"},
		{"Bad JSON at line 1, column 5", "Bad JSON at line 3, column 7"},
		{"Could not process 'AB-1042'", "Could not process 'AB-1043'"},
	} {
		if got := groupSizes(pair...); got != "[2]" {
			t.Errorf("%q: got %s", pair, got)
		}
	}
}

func TestDifferentFaultsKeepApart(t *testing.T) {
	const engine = "Failed to perform step %d in Navigate Stage '%s' on page 'Sign In' - No elements match"
	for _, pair := range [][]string{
		{fmt.Sprintf(engine, 1, "Click"), fmt.Sprintf(engine, 2, "Click")},
		{fmt.Sprintf(engine, 1, "Click"), fmt.Sprintf(engine, 1, "Launch")},
		{"The server returned an error: (401) Unauthorized", "The server returned an error: (503) Unauthorized"},
		{"Refused with HTTP 403", "Refused with HTTP 500"},
		{"ORA-12541 from the database", "ORA-01017 from the database"},
		{"Invalid Password", "Invalid Username"},
		{"Account Locked: Alder", "Account Expired: Alder"},
		{"Login failed", "Save failed"},
		{"Order 1 is closed", "Order 2 is missing"},
	} {
		if got := groupSizes(pair...); got != "[1 1]" {
			t.Errorf("%q: got %s", pair, got)
		}
	}
	if got := groupSizes(append(slices.Repeat([]string{"No window 'Ledger'"}, 5), "No window 'Mail'")...); got != "[5 1]" {
		t.Errorf("a name that recurs is a cause, but got %s", got)
	}
}

func TestAWordThatChangesWithEachCaseIsAName(t *testing.T) {
	messages := slices.Repeat([]string{"no mailbox for user accounts"}, 6)
	for _, user := range []string{"alder", "birch", "cedar", "elm"} {
		messages = append(messages, "no mailbox for user "+user)
	}
	if got := groupSizes(messages...); got != "[6 4]" {
		t.Errorf("got %s, want the one that recurs, and the rest together", got)
	}
}

func TestAGroupOfSeveralWordingsSaysSo(t *testing.T) {
	var snapshot Snapshot
	for i, name := range []string{"Ledger", "Mail", "Sheet", "Portal", "Mail"} {
		message := fmt.Sprintf("Could not attach to '%s' after %d tries", name, i)
		snapshot.Sessions = append(snapshot.Sessions, restapi.Session{Status: restapi.Terminated, ExceptionMessage: message})
	}
	problems := Analyse(snapshot).Problems
	if len(problems) != 1 || !strings.HasPrefix(problems[0].Evidence, "1 of 4 variants") {
		t.Errorf("got %+v", problems)
	}
}

func FuzzGroupByReason(f *testing.F) {
	f.Add(`Cannot open "C:\a b\c.txt" at 09:15: [Item] isn't set`, "step 1")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got := groupSizes(a, b, a); got != "[3]" && got != "[2 1]" {
			t.Errorf("%q and %q: got %s", a, b, got)
		}
	})
}

func TestASteadyRateOfFailureRarelyLooksLikeAJump(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(cases int, rate float64) outcomes {
		drawn := outcomes{finished: cases}
		for range cases {
			if random.Float64() < rate {
				drawn.failed++
			}
		}
		return drawn
	}
	const trials = 2000
	var alarms, missed int
	for range trials {
		rate, cases := random.Float64()/2, 20+random.IntN(300)
		if jumped(draw(cases, rate), draw(1000, rate)) {
			alarms++
		}
		if !jumped(draw(cases, rate+0.5), draw(1000, rate)) {
			missed++
		}
	}
	if alarms > trials/200 || missed > trials/200 {
		t.Errorf("%d false alarms and %d missed jumps in %d trials", alarms, missed, trials)
	}
}

func TestRecordsWithLittleInThem(t *testing.T) {
	now := time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	ago := func(d time.Duration) restapi.Time { return restapi.Time{Time: now.Add(-d)} }
	lock := []Queue{{Attempts: []restapi.Item{{ID: "i", State: restapi.Locked, Locked: ago(time.Hour), Resource: "robot"}}}}
	running := restapi.Session{ID: "r", Number: 2, Status: restapi.Running, Resource: "ROBOT", Start: ago(time.Hour), StageStarted: ago(time.Minute)}
	for name, c := range map[string]struct {
		Snapshot
		want string
	}{
		"pending with no start, before a later session": {Snapshot{Sessions: []restapi.Session{running, {ID: "p", Number: 1, Status: restapi.Pending}}}, "problems [pending]"},
		"pending with no start, and the newest":         {Snapshot{Sessions: []restapi.Session{running, {ID: "p", Number: 3, Status: restapi.Pending}}}, "unknown []"},
		"a lock that names only a busy resource":        {Snapshot{AllSessions: true, Sessions: []restapi.Session{running}, Queues: lock}, "healthy []"},
		"a lock that names only an idle resource":       {Snapshot{AllSessions: true, Queues: lock}, "problems [orphaned_lock]"},
		"a lock when sessions are missing":              {Snapshot{Queues: lock, Gaps: []string{"sessions"}}, "unknown []"},
		"a status from a later release":                 {Snapshot{Sessions: []restapi.Session{{Status: "Crashed"}}}, "unknown []"},
	} {
		c.Now = now
		report := Analyse(c.Snapshot)
		kinds := []Kind{}
		for _, problem := range report.Problems {
			kinds = append(kinds, problem.Kind)
		}
		if got := fmt.Sprintf("%s %s", report.Verdict, kinds); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
