package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/apisim"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
)

func decodeJSON(t testing.TB, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
}

func sampleExports(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := apisim.WriteExports(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// terminatedIn returns a copy of the latest session of a process that failed at a stage.
func terminatedIn(t *testing.T, night *apisim.Estate, process, stage string) *apisim.Session {
	t.Helper()
	for _, session := range slices.Backward(night.Sessions) {
		if session.Status == "Terminated" && session.ProcessName == process && session.LatestStage == stage {
			copied := *session
			copied.Log = slices.Clone(session.Log)
			return &copied
		}
	}
	t.Fatalf("no session of %s failed at %s", process, stage)
	return nil
}

func isErrorRow(row apisim.LogRow) bool { return strings.HasPrefix(row.Result, "ERROR") }

func TestAFailureInAMillionRowsIsTracedToItsSelector(t *testing.T) {
	t.Parallel()
	night, exports := sampleNight(t, apisim.NightOptions{Browser: testenv.Browser(t)}), sampleExports(t)
	const stage = "Timed Out: Submit"
	for name, c := range map[string]struct {
		behaviour apisim.Behaviour
		// after is how many rows follow the failure's Recover.
		after int
	}{
		"at the end":             {},
		"with filters ignored":   {behaviour: apisim.Behaviour{IgnoreFilters: true}},
		"on short pages":         {behaviour: apisim.Behaviour{MaxPage: 20}},
		"before a long clean-up": {after: 5000},
	} {
		t.Run(name, func(t *testing.T) {
			session := terminatedIn(t, night, apisim.ServiceDesk, stage)
			session.Log[slices.IndexFunc(session.Log, func(row apisim.LogRow) bool { return row.StageType == "Decision" })].Repeats = 1_000_000
			session.Log[slices.IndexFunc(session.Log, func(row apisim.LogRow) bool { return row.StageType == "Recover" })].Repeats = c.after
			r := newEstateRig(t, &apisim.Estate{Sessions: []*apisim.Session{session}})
			r.api.Behave(c.behaviour)
			text := r.Text("bp_explain_log", mcptest.Args{"session_id": strings.ToUpper(session.SessionID), "path": exports})
			var got logExplanation
			decodeJSON(t, text, &got)
			row := 1_000_001 + slices.IndexFunc(session.Log, isErrorRow)
			if f := got.Failure; f == nil || f.Stage != stage || f.Row != row || len(f.Elements) != 1 || !strings.Contains(f.Elements[0].Selector, "'Send'") {
				t.Errorf("want row %d in %s", row, text)
			}
			if strings.Contains(text, "version that ran") {
				t.Errorf("the right export is doubted: %s", text)
			}
			requests := r.api.TakeRequests()
			if len(requests) > 10 {
				t.Errorf("it took %d requests", len(requests))
			}
			wantParts(t, r.Text("bp_explain_log", mcptest.Args{"session_id": session.SessionID}),
				`"failure":{"object":"Service Desk - Service Request"`, `"callChain":["Service Desk Requests / Main Page / Submit Request"]`)
			t.Logf("%d requests, %d rows", len(requests), got.Rows)
		})
	}
}

func TestExplainSession(t *testing.T) {
	t.Parallel()
	night, exports := sampleNight(t, apisim.NightOptions{}), sampleExports(t)
	const place = `"failure":{"process":"Claims Intake","page":"Check Case","stage":"Reject Case"`
	eachRow := func(edit func(*apisim.LogRow)) func(*apisim.Session) {
		return func(s *apisim.Session) {
			for i := range s.Log {
				edit(&s.Log[i])
			}
		}
	}
	for name, c := range map[string]struct {
		edit      func(*apisim.Session)
		behaviour apisim.Behaviour
		arguments mcptest.Args
		want      []string
		wantNot   string
	}{
		"with the exports": {want: []string{place, `"callChain":["Claims Intake / Main Page / Check Case"]`}, wantNot: `"notes"`},
		"without them":     {arguments: mcptest.Args{"path": ""}, want: []string{place, `"callChain"`}, wantNot: "version that ran"},
		"oldest first":     {behaviour: apisim.Behaviour{IgnoreSort: true, MaxPage: 3}, want: []string{place}, wantNot: "Parameters"},
		"another version": {
			edit: eachRow(func(row *apisim.LogRow) {
				if row.StageName == "Reject Case" {
					row.StageID = "11111111-2222-4333-8444-555555555555"
				}
			}),
			want: []string{place, "not the version that ran"},
		},
		"no stage ids": {edit: eachRow(func(row *apisim.LogRow) { row.StageID = "" }), want: []string{place, "matched by name"}},
		"errors only": {
			edit: func(s *apisim.Session) {
				s.Log = slices.DeleteFunc(s.Log, func(row apisim.LogRow) bool { return !isErrorRow(row) })
			},
			want: []string{place, "logging was off except for errors"},
		},
		"logging off": {edit: func(s *apisim.Session) { s.Log = nil }, want: []string{place, "logging was off", "session's record"}, wantNot: `"row"`},
		"only an earlier error is logged": {
			edit: func(s *apisim.Session) {
				s.Log = s.Log[:3]
				s.Log[1].Result = sessionlog.ErrorResult("Internal", "a passing fault")
			},
			want: []string{place, "session's record", "a passing fault"},
		},
		"no permission": {
			behaviour: apisim.Behaviour{Lacks: []string{"Audit - Process Logs"}},
			want:      []string{place, `"notChecked"`, "Audit - Process Logs"}, wantNot: "logging was off",
		},
		"an end that is out of reach": {
			edit:      func(s *apisim.Session) { s.Log[0].Repeats = 100 },
			behaviour: apisim.Behaviour{IgnoreSort: true, RepeatToken: true, MaxPage: 10},
			want:      []string{place, "repeated a paging token"}, wantNot: `"row"`,
		},
		"parameters": {
			edit: func(s *apisim.Session) {
				s.ExceptionMessage = new(*s.ExceptionMessage + " for " + apisim.SamplePassword)
			},
			arguments: mcptest.Args{"include_parameters": true},
			want:      []string{`"Portal Login":"***"`, `"Start: inputs.Portal Login":"***"`, " for ***"}, wantNot: apisim.SamplePassword,
		},
	} {
		t.Run(name, func(t *testing.T) {
			session := terminatedIn(t, night, apisim.Claims, "Reject Case")
			if c.edit != nil {
				c.edit(session)
			}
			r := newEstateRig(t, &apisim.Estate{Sessions: []*apisim.Session{session}})
			r.api.Behave(c.behaviour)
			arguments := mcptest.Args{"session_id": fmt.Sprint(session.SessionNumber), "path": exports}
			maps.Copy(arguments, c.arguments)
			text := r.Text("bp_explain_log", arguments)
			wantParts(t, text, c.want...)
			if c.wantNot != "" && strings.Contains(text, c.wantNot) {
				t.Errorf("want no %q in: %s", c.wantNot, text)
			}
		})
	}
	r := newEstateRig(t, night)
	r.Fails("bp_explain_log", mcptest.Args{"session_id": "../resources"}, "neither a UUID nor")
	r.Fails("bp_explain_log", mcptest.Args{"session_id": sessionlog.NoStage}, "did not find the session", "bp_sessions")
	r.Fails("bp_explain_log", mcptest.Args{"session_id": "7"}, "no session numbered 7")
	r.Fails("bp_explain_log", mcptest.Args{"session_id": "7", "log": "a.txt"}, "not both")
}
