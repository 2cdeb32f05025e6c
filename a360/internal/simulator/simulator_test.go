package simulator

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
)

type reply struct {
	Status int
	Token  string
	Page   struct{ Total, TotalFilter int }
	List   []struct {
		Message string
		Error   struct{ Message *string }
	}
}

func post(t *testing.T, room *Room, token, path, body string) (r reply) {
	t.Helper()
	req, err := http.NewRequest(http.MethodPost, room.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("X-Authorization", token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(&r); err != nil {
		t.Fatal(err)
	}
	r.Status = resp.StatusCode
	return r
}

// The other tests prove little unless the simulator keeps these traps.
func TestTraps(t *testing.T) {
	room, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	defer room.Close()
	room.Generate(400, time.Now())
	room.AddEvents(make([]Event, 10_050)...)

	const account = `{"username":"` + Username + `","apiKey":"` + APIKey + `"`
	evicted := post(t, room, "", "/v2/authentication", account+"}").Token
	refreshed := post(t, room, "", "/v2/authentication", account+"}").Token
	token := post(t, room, refreshed, "/v2/authentication/token", "").Token

	const runs, events, completed = "/v3/activity/list", "/v1/audit/messages/list", `{"operator":"eq","field":"status","value":"COMPLETED"}`
	for _, tc := range []struct{ token, path, body, want string }{
		{"", "/v2/authentication", account + `,"password":"x"}`, "400 {0 0} 0"},
		{evicted, runs, "{}", "401 {0 0} 0"},
		{refreshed, runs, "{}", "401 {0 0} 0"},
		{token, runs, "{}", "200 {400 400} 200"},
		{token, runs, `{"filter":{"operator":"not","operands":[` + completed + `]}}`, "200 {400 100} 100"},
		{token, runs, `{"filter":{"operator":"in","field":"status"}}`, "400 {0 0} 0"},
		{token, runs, `{"filter":{"operator":"eq","field":"bot"}}`, "400 {0 0} 0"},
		{token, runs, `{"page":{"length":10001}}`, "400 {0 0} 0"},
		{token, events, `{"page":{"length":1000}}`, "200 {10050 10000} 400"},
	} {
		r := post(t, room, tc.token, tc.path, tc.body)
		if got := fmt.Sprint(r.Status, r.Page, len(r.List)); got != tc.want {
			t.Errorf("%s %s: got %s, want %s", tc.path, tc.body, got, tc.want)
		}
	}
	row := post(t, room, token, runs, `{"filter":{"operator":"eq","field":"status","value":"RUN_FAILED"}}`).List[0]
	if row.Message == "" || row.Error.Message == nil || *row.Error.Message != "" {
		t.Errorf("a failed row's text must be in message alone: %+v", row)
	}
}

func TestCausesAgreeWithTheBots(t *testing.T) {
	for _, c := range plantedCauses {
		b, err := bot.Parse(c.in.file(time.Time{}).Content)
		if err != nil || len(b.Lines) != c.in.lines || c.line > 0 && b.At(c.line).Command != c.command {
			t.Errorf("%s has no %s at line %d of %d: %v", c.in.name, c.command, c.line, c.in.lines, err)
		}
	}
}
