package estate_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

const day = roomtest.Day

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func put(room *roomtest.Room, id, path, outline string, age time.Duration) {
	room.AddBots(simulator.Bot{ID: id, Path: bottest.Folder + path, Content: bottest.JSON(outline), Modified: roomtest.Ago(age)})
}

// family is Main, which calls Child, which calls Main again, and a failed run of it.
func family(t *testing.T) *roomtest.Room {
	room := roomtest.Start(t)
	put(room, "1", "Main", "TaskBot/runTask calls=Sub Dir/Child\n#TaskBot/runTask calls=Retired", 200*day)
	put(room, "2", "Elsewhere/Child", "Other/action", 200*day)
	put(room, "3", "Sub Dir/Child", "TaskBot/runTask calls=Main", 200*day)
	room.AddRuns(roomtest.Run("run", "RUN_FAILED", day))
	return room
}

// outline shows each bot as id:name:lines, with * when archived and ! when unread.
func outline(set *bot.Set) string {
	var parts []string
	for _, f := range set.Files {
		switch {
		case f.Bot == nil:
			parts = append(parts, f.Name+"!")
		case f.Archived:
			parts = append(parts, fmt.Sprintf("%s:%s:%d*", f.ID, f.Name, len(f.Bot.Lines)))
		default:
			parts = append(parts, fmt.Sprintf("%s:%s:%d", f.ID, f.Name, len(f.Bot.Lines)))
		}
	}
	return strings.Join(parts, " ")
}

// snapshot reads a run's bots as a newly started server does.
func snapshot(t *testing.T, room *roomtest.Room, id string) (estate.Run, string) {
	t.Helper()
	e := room.Estate()
	run := must(e.Execution(t.Context(), id))
	set, warning, err := e.Bots().Snapshot(t.Context(), run.Execution)
	if err != nil || warning != "" {
		t.Fatal(err, warning)
	}
	return run, outline(set)
}

func countRows(t *testing.T, room *roomtest.Room, table string) (n int) {
	t.Helper()
	db := must(sql.Open("sqlite", must(room.Estate().Archive.Path())))
	defer db.Close()
	if err := db.QueryRow("SELECT count(*) FROM " + table).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestSubBotsAreFoundByAnyEndpointThatWorks(t *testing.T) {
	for missing, bots := range map[string]string{
		"/nothing":                 "1:Main:2 3:Child:1",
		"/dependencies":            "1:Main:2 3:Child:1",
		"/file/list":               "1:Main:2 3:Child:1",
		"/file/list /dependencies": "1::2 Child!",
		"/3/content":               "1:Main:2 Child!",
	} {
		room := family(t)
		room.Answer(http.StatusForbidden, "", strings.Fields(missing)...)
		reader := room.Estate().Bots()
		must(reader.Set(t.Context(), "1"))
		want(t, outline(must(reader.Set(t.Context(), "1"))), bots)
		want(t, room.Requests("/1/content"), "1")
	}
}

func TestBotChosenAtRunTimeJoinsTheSet(t *testing.T) {
	room := family(t)
	put(room, "4", "Plugins/Chosen", "Some/action", 200*day)
	run := roomtest.Run("run", "RUN_FAILED", day)
	run.CurrentBot = "Chosen"
	room.AddRuns(run)
	_, bots := snapshot(t, room, "run")
	want(t, bots, "1:Main:2 3:Child:1 4:Chosen:1")
}

func TestSnapshotOutlivesTheControlRoom(t *testing.T) {
	room := family(t)
	room.AddRuns(roomtest.Run("old", "RUN_FAILED", 91*day))
	first, _ := snapshot(t, room, "old")
	snapshot(t, room, "run")
	put(room, "3", "Sub Dir/Child", "A/a\nB/b", 0)
	requests := room.Requests("")

	old, _ := snapshot(t, room, "old")
	recent, bots := snapshot(t, room, "run")
	want(t, bots, "1:Main:2 3:Child:1")
	want(t, []bool{first.Expired, old.Expired, recent.Expired, recent.Stored}, "[false true false true]")
	want(t, room.Requests("")-requests, "0")

	room.Config.Username = "someone else"
	_, err := room.Estate().Execution(t.Context(), "run")
	roomtest.WantError(t, err, "login failed")
}

func TestUnfinishedRunIsNeverFrozen(t *testing.T) {
	for _, status := range []string{"UPDATE", "UNKNOWN"} {
		room := family(t)
		room.AddRuns(roomtest.Run("run", status, day))
		snapshot(t, room, "run")
		copyAll(t, room)
		room.AddRuns(roomtest.Run("run", "COMPLETED", day))
		want(t, must(room.Estate().Execution(t.Context(), "run")).Status, "COMPLETED")
	}
}

func TestIncompleteSnapshotIsKeptUntilABetterOne(t *testing.T) {
	room := family(t)
	for _, step := range [][2]string{{"/3/content", "1:Main:2 Child!"}, {"/content", "1:Main:2 Child!"}, {"/nothing", "1:Main:2 3:Child:1"}} {
		room.Answer(http.StatusForbidden, "", step[0])
		_, bots := snapshot(t, room, "run")
		want(t, bots, step[1])
	}
}

func TestRunGetsTheVersionThatRan(t *testing.T) {
	room := family(t)
	must(room.Estate().Bots().Set(t.Context(), "1"))
	put(room, "3", "Sub Dir/Child", "A/a\nB/b\nC/c", 2*time.Hour)
	room.AddRuns(roomtest.Run("after", "RUN_FAILED", time.Hour), roomtest.Run("orphan", "RUN_FAILED", 2*day))

	_, before := snapshot(t, room, "run")
	_, after := snapshot(t, room, "after")
	room.RemoveBot("1")
	room.RemoveBot("3")
	_, deleted := snapshot(t, room, "orphan")
	want(t, []string{before, after, deleted}, "[1:Main:2 3:Child:1* 1:Main:2 3:Child:3 1:Main:2* 3:Child:1*]")
}

func TestFirstSightOfABotIsNoChange(t *testing.T) {
	room := family(t)
	room.Answer(http.StatusNotFound, "", "/file/list", "/files/list", "/dependencies")
	e := room.Estate()
	run := must(e.Execution(t.Context(), "run")).Execution
	must(e.Bots().File(t.Context(), "1"))
	room.RemoveBot("1")
	f := must(e.Bots().Ran(t.Context(), run)).Files[0]
	want(t, []any{f.Name, f.Archived, f.Modified.IsZero()}, "[Main true true]")

	put(room, "1", "Main", "New/action", 0)
	want(t, must(e.Bots().Ran(t.Context(), run)).Files[0].Modified.After(run.Began()), "true")
}

func TestContentIsStoredOncePerHash(t *testing.T) {
	room := roomtest.Start(t)
	var f *bot.File
	for i, content := range []string{"A/a", "A/a", "B/b", "A/a"} {
		put(room, "1", "Main", content, time.Duration(9-i)*day)
		put(room, "2", "Copy", content, time.Duration(9-i)*day)
		f = must(room.Estate().Bots().File(t.Context(), "1"))
		must(room.Estate().Bots().File(t.Context(), "2"))
	}
	store := room.Estate().Archive
	versions := must(store.Versions(t.Context(), "1"))
	v, _ := estate.VersionAt(versions, roomtest.Ago(6*day+time.Hour))
	want(t, []int{len(versions), v.Number, countRows(t, room, "contents")}, "[3 2 2]")
	want(t, string(must(os.ReadFile(must(store.Export(t.Context(), f.Hash))))), string(bottest.JSON("A/a")))
}

func TestUnusableStateFolderOnlyWarns(t *testing.T) {
	room := family(t)
	room.StateDir = filepath.Join(room.StateDir, "file")
	if err := os.WriteFile(room.StateDir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	e := room.Estate()
	set, warning, err := e.Bots().Snapshot(t.Context(), must(e.Execution(t.Context(), "run")).Execution)
	want(t, outline(must(set, err)), "1:Main:2 3:Child:1")
	want(t, strings.Contains(warning, "A360_STATE_DIR"), "true")
}
