package audit

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

var began = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func ranking(t *testing.T) *Ranking {
	bots := bottest.Set(t, "Finance/Invoices", "TaskBot/runTask calls=請求書", "請求書", "Rest/restGet uri=$@Host$\npackage Rest 3")
	bots.Files[1].Bot.Lines[0].Attributes = append(bots.Files[1].Bot.Lines[0].Attributes,
		bot.Attribute{Name: "password", Value: &bot.Value{Type: "CREDENTIAL", Credential: &bot.Credential{Locker: "Treasury", Name: "Login"}}})
	run := controlroom.Execution{FileID: "4711", FileName: "Invoices", DeviceName: "PC-1", UserName: `CORP\runner`, Start: controlroom.Time{Time: began}}
	return NewRanking(run, began.Add(10*time.Minute), bots)
}

func event(id, kind, object string, before time.Duration) controlroom.Event {
	return controlroom.Event{ID: controlroom.ID(id), Type: kind, Object: object, At: controlroom.Time{Time: began.Add(-before)}}
}

func TestOrder(t *testing.T) {
	refused, undated := event("refused", "DELETE_BOT", "Invoices", time.Minute), event("undated", "EDIT_BOT", "Invoices", 0)
	refused.Status, undated.At = "Unsuccessful", controlroom.Time{Unreadable: "?"}
	r := ranking(t)
	for _, e := range []controlroom.Event{
		undated, refused,
		event("later", "ROLLBACK", "Invoices", -11*time.Minute),
		event("no-change", "RUN_BOT_ENDED", "Invoices", time.Minute),
		event("other", "UPDATE_ROLE", "Admins", time.Minute),
		event("device", "UPDATE_DEVICE", "pc-1", time.Hour),
		event("sub-bot", "UPLOAD_BOT", "請求書", 2*time.Hour),
		event("bot-far", "UPLOAD_BOT", "Invoices", 23*time.Hour),
		event("bot-near", "UPLOAD_BOT", "Invoices", 3*time.Hour),
		event("bot-during", "EDIT_BOT", "Invoices", -time.Minute),
	} {
		r.Add(e)
	}
	ranked, withoutTime := r.Suspects()
	var got []string
	for _, s := range append(ranked, withoutTime...) {
		got = append(got, string(s.ID))
		if s.Why == "" || strings.Contains(s.Why, "cause") {
			t.Errorf("%s: why is %q", s.ID, s.Why)
		}
	}
	if diff := cmp.Diff(strings.Fields("bot-during bot-near bot-far sub-bot device other refused undated"), got); diff != "" || r.Later != 1 || len(withoutTime) != 1 {
		t.Errorf("%d later, %d undated (-want +got):\n%s", r.Later, len(withoutTime), diff)
	}
}

func TestWhatAnEventNames(t *testing.T) {
	for _, tc := range []struct{ kind, object, description, want string }{
		{"EDIT_BOT", `Automation Anywhere\Bots\Finance\INVOICES`, "", "the bot;"},
		{"EDIT_BOT", "", "Edited 'Invoices'.", "the bot;"},
		{"EDIT_BOT", "", "Edited file 4711", "file id"},
		{"EDIT_BOT", "", "Edited file 47110", "nothing"},
		{"UPLOAD_FILE", "Invoices Archive", "Edited Invoices Archive", "nothing"},
		{"EDIT_BOT", "Payroll", "Saved beside the invoices", "nothing"},
		{"IMPORT_BOT_FILES_API", "release.zip", "Imported Invoices", "the bot;"},
		{"EDIT_BOT", "", "Edited Invoices_v2", "nothing"},
		{"EDIT_BOT", "", "ボット請求書を編集", "sub-bot"},
		{"UPDATE_CREDENTIAL", "Login", "", "a credential"},
		{"EDIT_SETTINGS", "", "Changed login settings", "nothing"},
		{"UPDATE_LOCKER", "Treasury", "", "locker"},
		{"UPDATE_DEVICE", "PC-10", "Edited PC-10", "nothing"},
		{"DISABLE_USER", "runner", "", "run-as user"},
		{"UPDATE_ROLE", "Admins", `Edited by corp\runner`, "nothing"},
		{"RENAME_FOLDER", "Finance", "", "folder"},
		{"DISABLE_PACKAGE", "Rest", "", "package"},
		{"UPDATE_GLOBAL_VALUE", "Host", "", "global value"},
	} {
		r, e := ranking(t), event("", tc.kind, tc.object, time.Hour)
		e.Description = tc.description
		r.Add(e)
		if ranked, _ := r.Suspects(); !strings.Contains(ranked[0].Why, tc.want) {
			t.Errorf("%+v: got %q", tc, ranked[0].Why)
		}
	}
}

func TestIsChange(t *testing.T) {
	for want, kinds := range map[bool]string{
		true: `UPLOAD_BOT UPLOAD_FILE EDIT_BOT DELETE_BOT ROLLBACK CHECKOUT UNDO_CHECKOUT RENAME_FOLDER IMPORT_BOT_FILES_API ADD_MANUAL_DEPENDENCY UPDATE_CREDENTIAL
			DISABLE_USER RELEASE_LICENSE EDIT_SETTINGS DEACTIVATE_AUTOMATION AUTOMATION_MISFIRED POOL_UPDATED_SUCCESSFULLY CHECK_IN LOGIN_POLICY_CHANGED RUNNER_REGISTERED NOVELTY`,
		false: `LOGIN LOGOUT READ_CREDENTIAL DOWNLOAD_BOT RUN_AUTOMATION DEPLOYMENT_AUTOMATION BOT_RUNNER_SESSION RUN_BOT_ENDED RUN_BOT_STOPPED RUN_BOT_DISCONNECTED VIEW_REPORT`,
	} {
		for kind := range strings.FieldsSeq(kinds) {
			if IsChange(controlroom.Event{Type: kind}) != want {
				t.Errorf("IsChange(%s) = %v", kind, !want)
			}
		}
	}
}

func TestRecordsOfRunsAreNoChanges(t *testing.T) {
	const types = "SCHEDULE_BOT_ENDED SCHEDULE_BOT_RECONNECTED SCHEDULE_BOT_PAUSED SCHEDULE_BOT_RESUMED SCHEDULE_BOT_STOPPED SCHEDULE_BOT_DISCONNECTED " +
		"EXECUTE_AUTOMATION MOVE_TO_HISTORY BI_END_TASK SEND_EMAIL EMAIL_NOTIFICATION"
	for name := range strings.FieldsSeq(types) {
		if IsChange(controlroom.Event{Type: name, Description: "Updated"}) {
			t.Errorf("%s is taken for a change", name)
		}
	}
	for _, name := range []string{"SCHEDULE_BOT_UPDATED", "MOVE_FILE", "EMAIL_NOTIFICATION_SETTINGS_CHANGED"} {
		if !IsChange(controlroom.Event{Type: name}) {
			t.Errorf("%s is taken for no change", name)
		}
	}
}
