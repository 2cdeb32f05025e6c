// Package roomtest connects tests to a simulated Control Room.
package roomtest

import (
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

// Room is a simulator that ends with its test.
type Room struct {
	*simulator.Room
	Config   controlroom.Config
	StateDir string
	t        testing.TB
}

// Start serves an empty Control Room.
func Start(t testing.TB) *Room {
	t.Helper()
	room, err := simulator.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = room.Close() })
	config := controlroom.Config{URL: room.URL, Username: simulator.Username, APIKey: simulator.APIKey, Timeout: time.Minute}
	return &Room{room, config, t.TempDir(), t}
}

// Estate opens a new view of the room and its state folder, as a restarted server has.
func (r *Room) Estate() *estate.Estate {
	r.t.Helper()
	e, err := estate.Open(r.Config, r.StateDir, os.Getenv, slog.New(slog.DiscardHandler))
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = e.Close() }) // a test may have taken the room down
	return e
}

// Env is the settings that point a server's process at the room.
func (r *Room) Env() []string {
	return []string{"A360_CONTROL_ROOM_URL=" + r.URL, "A360_USERNAME=" + r.Config.Username, "A360_API_KEY=" + r.Config.APIKey, "A360_STATE_DIR=" + r.StateDir}
}

// Answer replies to each request whose path ends in one of the suffixes, in
// place of the simulator and of any earlier Answer.
func (r *Room) Answer(status int, body string, suffixes ...string) {
	r.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		for _, suffix := range suffixes {
			if strings.HasSuffix(req.URL.Path, suffix) {
				w.WriteHeader(status)
				_, _ = io.WriteString(w, body)
				return true
			}
		}
		return false
	})
}

// Ago is a time in the past, in whole seconds.
func Ago(d time.Duration) time.Time { return time.Now().Add(-d).Truncate(time.Second).UTC() }

// Day is a unit for [Ago].
const Day = 24 * time.Hour

// Run is a run of bot 1, Main, that began some time ago and took a minute.
func Run(id, status string, age time.Duration) simulator.Run {
	return simulator.Run{ID: id, Status: status, FileID: "1", FileName: "Main", Start: Ago(age), End: Ago(age).Add(time.Minute), Device: "PC-1", User: "runner"}
}

// WantError fails the test unless err's text holds each of want.
func WantError(t testing.TB, err error, want ...string) {
	t.Helper()
	for _, part := range want {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
