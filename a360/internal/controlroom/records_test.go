package controlroom

import (
	"encoding/base64"
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTokenLife(t *testing.T) {
	for claims, want := range map[string]time.Duration{
		`{"iat":1000,"exp":2200}`: 1200 * time.Second,
		`{"exp":1060}`:            time.Minute,
		`{"iat":400,"exp":1600}`:  600 * time.Second,  // our clock is a little ahead
		`{"iat":100,"exp":700}`:   600 * time.Second,  // far ahead
		`{"iat":5000,"exp":6200}`: 1200 * time.Second, // behind
		`{"exp":1e300}`:           0,
		`{}`:                      0,
		`no`:                      0,
	} {
		token := "h." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".s"
		if got := tokenLife(token, time.Unix(1000, 0)); got != want {
			t.Errorf("%s: got %v, want %v", claims, got, want)
		}
	}
}

func TestExecutionToleratesOddFields(t *testing.T) {
	var got Execution
	err := decode([]byte(`{"id":"a","fileId":7,"currentLine":"12","totalLines":null,"error":"none","userName":5,"status":"UPDATE",
		"startDateTime":"2026-03-01T09:00:00.123456789+01:00","endDateTime":"1970-01-01T00:00:00Z","createdOn":"soon"}`), &got)
	want := Execution{ID: "a", FileID: "7", CurrentLine: 12, Status: Update, Start: Time{Time: time.Date(2026, 3, 1, 8, 0, 0, 123456789, time.UTC)}, Created: Time{Unreadable: "soon"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" || got.Created.String() != "soon" || !got.Ended().Equal(got.Began()) {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestExecutionText(t *testing.T) {
	for want, run := range map[string]Execution{
		"only here":            {Message: " only here\n"},
		"at line 1\n why":      {Message: "at line 1\n why", Error: RunError{Message: "at line 1\n", Details: "why"}},
		"at line 4\nno 'a', b": {Error: RunError{Message: "at line {0}", MessageValues: []ID{"4"}, Details: "no '%s', %s", DetailsValues: []ID{"a", "b"}}},
		"pwd=…":                {Message: "pwd=hunter2"},
	} {
		if got := run.Text(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// What is decoded must come back the same from the archive.
func FuzzExecution(f *testing.F) {
	f.Add(`{"id":1,"startDateTime":"2026-03-01T09:00:00Z","endDateTime":17,"error":{"message":"{0}","messageValues":[1,null,{}]}}`)
	f.Add(`{"startDateTime":"9999-12-31T23:59:59-23:00"}`)
	f.Fuzz(func(t *testing.T, reply string) {
		var run, again Execution
		if decode([]byte(reply), &run) != nil {
			return
		}
		stored, err := json.Marshal(run)
		if err != nil || json.Unmarshal(stored, &again) != nil || again.Text() != run.Text() || !again.Began().Equal(run.Began()) {
			t.Errorf("%v: stored as %s", err, stored)
		}
	})
}
