package estate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

func copyAll(t testing.TB, room *roomtest.Room) estate.Copied {
	return must(room.Estate().Copy(t.Context(), func(string, int) {}))
}

func statuses(t *testing.T, room *roomtest.Room) (all []string) {
	must(room.Estate().Executions(t.Context(), controlroom.Query{}, func(run controlroom.Execution, _ int) bool {
		all = append(all, fmt.Sprint(run.ID, ":", run.Status))
		return true
	}))
	return all
}

func TestCopyIsIncremental(t *testing.T) {
	room := roomtest.Start(t)
	room.Generate(2500, time.Now().Add(-time.Hour))
	room.AddEvents(simulator.Event{At: roomtest.Ago(day)}, simulator.Event{At: roomtest.Ago(time.Hour), Stamp: "?"})
	want(t, copyAll(t, room), "{2500 2 6 []}")

	read := 0
	again := must(room.Estate().Copy(t.Context(), func(_ string, n int) { read = max(read, n) }))
	want(t, []any{again, read < 50, room.Requests("/content")}, "[{0 0 0 []} true 6]")

	next := roomtest.Run("next", "COMPLETED", time.Minute)
	next.FileID = "103"
	room.AddRuns(next)
	put(room, "103", "Orders", "New/action", time.Hour)
	room.AddEvents(simulator.Event{At: roomtest.Ago(time.Minute)})
	want(t, copyAll(t, room), "{1 1 1 []}")

	room.Expire(time.Now())
	want(t, len(statuses(t, room)), "2501")
}

func TestCopyCatchesUpWithLateRuns(t *testing.T) {
	room := family(t)
	room.AddRuns(roomtest.Run("slow", "UPDATE", 3*day), roomtest.Run("lost", "UNKNOWN", 80*day))
	want(t, copyAll(t, room).Executions, "1")

	room.AddRuns(roomtest.Run("slow", "RUN_TIMED_OUT", 3*day))
	room.Expire(roomtest.Ago(70 * day))
	want(t, copyAll(t, room).Executions, "1")
	room.AddRuns(roomtest.Run("backdated", "COMPLETED", 2*day))
	want(t, copyAll(t, room).Executions, "1")

	room.Expire(time.Now())
	want(t, statuses(t, room), "[run:RUN_FAILED backdated:COMPLETED slow:RUN_TIMED_OUT lost:UNKNOWN]")
}

func TestCopyDoesWhatPermissionsAllow(t *testing.T) {
	room := family(t)
	room.Answer(http.StatusForbidden, "", "/messages/list", "/3/content")
	copied, err := room.Estate().Copy(t.Context(), func(string, int) {})
	roomtest.WantError(t, err, "copy audit events", "audit log actions")
	want(t, []any{copied.Executions, copied.Versions, strings.HasPrefix(fmt.Sprint(copied.Skipped), "[Child, called by Main")}, "[1 1 true]")

	room.Intercept(nil)
	want(t, copyAll(t, room), "{0 0 1 []}")
}

func TestFailureMidwayIsPartial(t *testing.T) {
	room := roomtest.Start(t)
	room.Generate(2100, time.Now())
	seen := must(room.Estate().Executions(t.Context(), controlroom.Query{}, func(controlroom.Execution, int) bool {
		room.Answer(http.StatusConflict, "", "/list")
		return true
	}))
	want(t, strings.HasPrefix(seen.Partial, "only the newest 2000 were read"), "true")
}

func TestLastGoodReachesIntoTheArchive(t *testing.T) {
	room := family(t)
	room.AddRuns(roomtest.Run("since", "COMPLETED", time.Hour), roomtest.Run("good", "COMPLETED", 100*day), roomtest.Run("earlier", "COMPLETED", 101*day))
	copyAll(t, room)
	want(t, must(room.Estate().LastGood(t.Context(), "1", roomtest.Ago(day))).ID, "good")
	room.Expire(roomtest.Ago(90 * day))
	want(t, must(room.Estate().LastGood(t.Context(), "1", roomtest.Ago(day))).ID, "good")
	want(t, must(room.Estate().LastGood(t.Context(), "2", roomtest.Ago(day))), "<nil>")
}

func BenchmarkCopy(b *testing.B) {
	for _, runs := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			room := roomtest.Start(b)
			room.Generate(runs, time.Now())
			for b.Loop() {
				room.StateDir = b.TempDir()
				if got := copyAll(b, room).Executions; got != runs {
					b.Fatalf("copied %d runs", got)
				}
			}
		})
	}
}
