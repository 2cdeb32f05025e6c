package tools

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

func change(kind, object string, age time.Duration) simulator.Event {
	return simulator.Event{Type: kind, Object: object, At: roomtest.Ago(age), User: "dana"}
}

func objects(rows []eventRow) (names []string) {
	for _, row := range rows {
		names = append(names, row.Object)
	}
	return names
}

func TestCorrelateFailureOnTheSample(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	c := connect(t, room)
	for bot, want := range map[string]string{"Invoice": "Load Supplier Rates", "Bank": "Bank Portal", "Sales": "RUNNER-03"} {
		id, _ := listIDs(c, args{"bot": bot, "status": "failed", "limit": 1})
		var got correlation
		c.JSON("correlate_failure", args{"execution_id": id}, &got)
		equal(t, bot, got.Suspects[0].Object, want)
		text := strings.ToLower(c.Text("correlate_failure", args{"execution_id": id}))
		if strings.Contains(text, "cause") || strings.Contains(text, "limitations") || !strings.Contains(text, "closest change") {
			t.Errorf("wrong wording: %s", text)
		}
	}
}

func TestCorrelateFailureReadsALongWindowWhole(t *testing.T) {
	room := roomtest.Start(t)
	room.AddRuns(roomtest.Run("run", "RUN_FAILED", time.Hour))
	for i := range 1000 {
		room.AddEvents(change("UPDATE_ROLE", fmt.Sprint("role ", i), 2*time.Hour+time.Duration(i)*time.Second))
	}
	undated := change("EDIT_BOT", "Main", 3*time.Hour)
	undated.Stamp = "Tuesday"
	room.AddEvents(undated, change("UPLOAD_BOT", "Main", 24*time.Hour), change("UPLOAD_BOT", "Main", 26*time.Hour), change("ROLLBACK", "Main", 57*time.Minute))

	var got correlation
	connect(t, room).JSON("correlate_failure", args{"execution_id": "run"}, &got)
	first, last := got.Suspects[0], got.Suspects[len(got.Suspects)-1]
	equal(t, "first", first.WhySuspect, "names the bot; 23 h before the run")
	equal(t, "second", got.Suspects[1].Object, "role 0")
	equal(t, "last", last.Time, "Tuesday")
	wantText(t, strings.Join(got.Notes, " "), "981 lower-ranked changes", "1 change after the run", "sub-bots and credentials are unknown")
}

func TestCorrelateFailureOnAnEmptyLog(t *testing.T) {
	room := roomtest.Start(t)
	room.AddRuns(roomtest.Run("recent", "RUN_FAILED", time.Hour), roomtest.Run("old", "RUN_FAILED", 100*roomtest.Day))
	room.AddEvents(change("LOGIN", "", 2*time.Hour))
	c := connect(t, room)

	var recent, old, far correlation
	c.JSON("correlate_failure", args{"execution_id": "recent"}, &recent)
	c.JSON("correlate_failure", args{"execution_id": "old"}, &old)
	c.JSON("correlate_failure", args{"execution_id": "recent", "lookback_hours": 24 * 95}, &far)
	equal(t, "recent", recent.Verdict+recent.RetentionWarning, "No changes before the run's end are recorded in this window.")
	for _, got := range []correlation{old, far} {
		wantText(t, got.Verdict+got.RetentionWarning+got.Limitations, "no conclusion can be drawn", "90 days", "Control Room actions only")
	}
	room.Answer(http.StatusForbidden, "", "/messages/list")
	c.Fails("correlate_failure", args{"execution_id": "recent"}, "403", "audit log actions")
}

func TestCorrelateFailureUsesTheArchive(t *testing.T) {
	room := roomtest.Start(t)
	room.AddRuns(roomtest.Run("old", "RUN_FAILED", 200*roomtest.Day))
	room.AddEvents(change("EDIT_BOT", "Main", 200*roomtest.Day+time.Hour), change("LOGIN", "", 210*roomtest.Day))
	copyToArchive(t, room)
	room.Expire(roomtest.Ago(90 * roomtest.Day))

	var got correlation
	connect(t, room).JSON("correlate_failure", args{"execution_id": "old"}, &got)
	equal(t, "suspects", objects(got.Suspects), []string{"Main"})
	equal(t, "source and warning", got.Source+got.RetentionWarning, "1 record read from the local archive")
}

func TestListAuditEvents(t *testing.T) {
	room := roomtest.Start(t)
	for i := range 900 {
		room.AddEvents(simulator.Event{Type: "LOGIN", Object: fmt.Sprint(i), User: "robot", At: roomtest.Ago(time.Hour + time.Duration(i)*time.Second)})
	}
	room.AddEvents(change("UPDATE_CREDENTIAL", "SAP", 5*time.Hour), change("EDIT_BOT", "Main", 3*roomtest.Day))
	c := connect(t, room)
	for want, arguments := range map[string]args{
		"2: [SAP Main]":  {"user": "DANA"},
		"1: [SAP]":       {"action": "update cred"},
		"1: [Main]":      {"until": "1d"},
		"901: [899 SAP]": {"since": "24h", "offset": 899},
		"902: [0 1]":     {"limit": 2},
		"0: []":          {"user": "dana", "action": "login"},
	} {
		var got eventList
		c.JSON("list_audit_events", arguments, &got)
		equal(t, fmt.Sprint(arguments), fmt.Sprint(*got.Total, ": ", objects(got.Events)), want)
		equal(t, "has limitations", got.Limitations != "", len(got.Events) == 0)
	}
	wantText(t, c.Text("list_audit_events", args{"since": "300d", "until": "200d"}), "retention_warning", "no conclusion can be drawn")
}
