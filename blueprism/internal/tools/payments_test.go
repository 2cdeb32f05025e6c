package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testapp"
	"example.com/rpa-mcp.git/shared/testenv"
)

func writeWorkbook(t *testing.T, rows ...[]any) string {
	t.Helper()
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "payments.xlsx")
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAWorkbookIsLoadedAndWorkedAgainstDjango(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	django := testapp.Django(t)
	s.server.RehearsalCredentials = rehearsal.Credentials{"BPDEV Payments": {Username: testapp.Username, Password: testapp.Password}}
	var example prepared
	s.JSON("bp_prepare_queue_consumer", exampleArguments(t, "queue/payments.json", "http://127.0.0.1:8000", django.URL), &example)

	due := time.Date(2027, time.April, 3, 0, 0, 0, 0, time.UTC)
	rows := [][]any{
		{"Number", "Payee", "Due", "Amount"},
		{"P-1", "Müller & Söhne", due, 1250.75},
		{},
		{"P-2", "", due, 10},
		{1003, `O'Neil "Ltd"`, due.AddDate(0, 1, 20), 7},
	}
	work := func(seeded, queued, completed, refused int) {
		t.Helper()
		report, reply := s.rehearse(mcptest.Args{
			"artifactId": example.ArtifactID, "locale": "de-DE",
			"files": mcptest.Args{`C:\Work\Payments.xlsx`: writeWorkbook(t, rows...)},
			"expect": mcptest.Args{"outputs": mcptest.Args{
				"Seeded": seeded, "Already Queued": queued, "Completed": completed, "Business Exceptions": refused, "System Exceptions": 0,
			}},
		})
		if report.Verdict != "passed" || strings.Contains(reply.Text(), testapp.Password) {
			t.Fatal(reply.Text())
		}
	}
	wantPayments := func(want string) {
		t.Helper()
		if got := strings.Join(django.SQL(t, "SELECT number, payee, due, amount FROM office_payment ORDER BY id"), "\n"); got != want {
			t.Errorf("the database has\n%s\nwant\n%s", got, want)
		}
	}
	const first = "P-1|Müller & Söhne|2027-04-03|1250.75\n1003|O'Neil \"Ltd\"|2027-05-23|7"
	work(3, 0, 2, 1)
	wantPayments(first)

	// Django would take each payment again, so only the queue keeps them single.
	rows = append(rows, []any{"P-4", "Later", due, 0.5})
	work(1, 3, 1, 0)
	wantPayments(first + "\nP-4|Later|2027-04-03|0.5")

	scan := mcptest.Args{"artifactId": example.ArtifactID, "url": django.URL + "/admin/office/payment/add/", "actions": []string{"Sign In"}}
	if text := s.Text("scan_sign_in", scan); !strings.Contains(text, "payee") {
		t.Errorf("the form behind the sign-in was not listed: %s", text)
	}
	s.server.RehearsalCredentials = rehearsal.Credentials{"BPDEV Payments": {Username: testapp.Username, Password: "not the password"}}
	s.Fails("scan_sign_in", scan, "refused the credential")
}

// sessionSite keeps its sign-in in session storage, and sends any other tab back to the start.
func sessionSite(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	if r.URL.Path == "/orders" {
		fmt.Fprint(w, `<script>if (sessionStorage.token !== '"</' + 'script>') location.replace('/')</script><input name="order">`)
		return
	}
	fmt.Fprint(w, `<button onclick="sessionStorage.token = '&quot;</script>'">Enter</button>`)
}

func TestASignInInSessionStorageCarriesOver(t *testing.T) {
	s := newRehearsalStage(t, testenv.Browser(t))
	site := httptest.NewServer(http.HandlerFunc(sessionSite))
	defer site.Close()
	var signIn prepared
	s.JSON("bp_prepare", json.RawMessage(`{"production": true,
		"objects": [{"name": "Site", "url": "`+site.URL+`", "elements": [{"name": "Enter", "type": "WebButton", "xpath": "//button"}], "actions": [
			{"name": "Launch", "steps": [{"do": "launch", "element": "Enter"}]},
			{"name": "Enter", "steps": [{"do": "click", "element": "Enter"}]},
			{"name": "Close", "steps": [{"do": "close"}]}]}],
		"harness": {"name": "P", "cleanup": {"object": "Site", "action": "Close"},
			"steps": [{"do": "call", "object": "Site", "action": "Launch"}, {"do": "call", "object": "Site", "action": "Enter"}]}}`), &signIn)
	const lost = "may not have held"
	scan := mcptest.Args{"artifactId": signIn.ArtifactID, "url": site.URL + "/orders?page=1"}
	if text := s.Text("scan_sign_in", scan); !strings.Contains(text, "//input[@name='order']") || strings.Contains(text, lost) {
		t.Errorf("signed in: %s", text)
	}
	scan["actions"] = []string{"Launch"}
	if text := s.Text("scan_sign_in", scan); !strings.Contains(text, lost) {
		t.Errorf("not signed in: %s", text)
	}
}

func TestASignInPassesTheRehearsalsGate(t *testing.T) {
	s := newRehearsalStage(t, filepath.Join(t.TempDir(), "no browser"))
	var remote prepared
	s.JSON("bp_prepare", exampleArguments(t, "sign-in.json", "127.0.0.1:8931", "desk.invalid"), &remote)
	s.Fails("scan_sign_in", mcptest.Args{"artifactId": remote.ArtifactID, "url": s.site.URL}, "BP_ALLOW_WRITES")
	local := s.prepare("sign-in.json")
	s.Fails("scan_sign_in", mcptest.Args{"artifactId": local, "url": "http://desk.invalid/"}, "BP_ALLOW_WRITES")
	s.Fails("scan_sign_in", mcptest.Args{"artifactId": local, "url": s.site.URL, "actions": []string{"Log On"}}, "Form / Sign In")
}
