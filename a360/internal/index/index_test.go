package index

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

func quietly(int, int, string) {}

func indexOf(t testing.TB, c *Cache, path string) *Index {
	t.Helper()
	x, err := c.Index(t.Context(), nil, path, quietly)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func roomIndexOf(t testing.TB, c *Cache, e *estate.Estate) *Index {
	t.Helper()
	x, err := c.Index(t.Context(), e, "", quietly)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func places(hits []Hit) string {
	var all []string
	for _, hit := range hits {
		all = append(all, fmt.Sprint(hit.Bot.Label, ":", hit.Line))
	}
	return strings.Join(all, " ")
}

func TestSearch(t *testing.T) {
	x := indexOf(t, new(Cache), bottest.GitFolder(t,
		"Finance/Main", "TaskBot/runTask calls=Lib/Log\nTaskBot/runTask calls=$sWhich$\nFile/copyFiles sourceFilePath=file:///D:/In%20Box/a.csv\npackage File 3.1",
		"Sales/Main", "#TaskBot/runTask calls=Lib/Log\nWorkload/insert queueName=Orders",
		"Lib/Log", "LogToFile/logToFile filePath=file://$sLog$ | logContent=$n.Number:toString$\npackage LogToFile 2.0\npackage Excel_MS 5.1"))
	const finance, sales = bottest.Folder + "Finance/Main", bottest.Folder + "Sales/Main"
	for _, c := range []struct {
		kind                 Kind
		query, hits, unknown string
	}{
		{Name, "", finance + ":0 Log:0 " + sales + ":0", finance + ":2"},
		{Name, `sales\`, sales + ":0", finance + ":2"},
		{Name, "absent", "", ""},
		{Package, "file", finance + ":3 Log:1", finance + ":2"},
		{Package, `"File"`, finance + ":3", finance + ":2"},
		{Package, "excel_ms@5", "Log:0", finance + ":2"},
		{Package, "Number", "Log:1", finance + ":2"},
		{SubBot, "LOG", finance + ":1 " + sales + ":1", finance + ":2"},
		{SubBot, "absent", "", finance + ":2"},
		{SubBot, "$", finance + ":2", finance + ":2"},
		{Queue, "orders", sales + ":2", finance + ":2"},
		{File, `d:\in box`, finance + ":3", "Log:1"},
		{"", "orders", sales + ":2", finance + ":2"},
	} {
		found := x.Search(c.kind, c.query)
		equal(t, fmt.Sprint(c.kind, " ", c.query), []string{places(found.Hits), places(found.Unknown)}, []string{c.hits, c.unknown})
	}
	log, _ := x.Find("log")
	equal(t, "a disabled call is no way in", Labels(log.Entries(), 9), []string{finance})
	_, err := x.Find("Main")
	roomtest.WantError(t, err, "2 bots fit", finance, sales)
}

func TestBotsThatCallEachOtherAreAllEntries(t *testing.T) {
	x := indexOf(t, new(Cache), bottest.GitFolder(t, "A", "TaskBot/runTask calls=B", "B", "TaskBot/runTask calls=A"))
	equal(t, "entries", Labels(x.Bots[0].Entries(), 9), []string{"A", "B"})
}

// A hit for the right guess, and none for a wrong one, would give the secret away.
func TestNoSearchConfirmsASecret(t *testing.T) {
	var bots []string
	for i, outline := range append(bottest.WithSecrets(), "Keystrokes/Keystrokes stringToType=swordfish[ENTER]") {
		bots = append(bots, fmt.Sprint("Bot ", i), outline)
	}
	x := indexOf(t, new(Cache), bottest.GitFolder(t, bots...))
	for _, kind := range append(Kinds(), "") {
		for _, guess := range []string{bottest.Secret, bottest.PlainSecret, "swordf", "dfish", "Pwd=s", "bob:s", "0ub4"} {
			equal(t, fmt.Sprint(kind, " ", guess), places(x.Search(kind, guess).Hits), "")
		}
	}
	equal(t, "the text around a secret is found", x.Search(Text, "Server=db").Bots, 1)
}

func TestAPathIsReadAgainOnlyWhenItChanges(t *testing.T) {
	root := bottest.GitFolder(t, "A", "Delay/delay")
	var c Cache
	first := indexOf(t, &c, root)
	equal(t, "the index is kept", indexOf(t, &c, root) == first, true)
	bottest.WriteBot(t, root, bottest.Folder+"A", bottest.JSON("Screen/captureDesktop"))
	equal(t, "after an edit", places(indexOf(t, &c, root).Search(Action, "Screen").Hits), "A:1")
	added := bottest.WriteBot(t, root, bottest.Folder+"B", []byte(`{"nodes":[{"ui`))
	// A coarse clock may not have moved since the folder was made.
	if err := os.Chtimes(filepath.Dir(filepath.Dir(added)), time.Time{}, time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	equal(t, "a damaged bot is reported", strings.Contains(strings.Join(indexOf(t, &c, root).Notes, ""), "1 bot could not be read"), true)
	if err := os.RemoveAll(filepath.Dir(added)); err != nil {
		t.Fatal(err)
	}
	equal(t, "after a removal", len(indexOf(t, &c, root).Bots), 1)
}

func TestABotIsReadAgainFromAnExport(t *testing.T) {
	x := indexOf(t, new(Cache), bottest.Export(t, map[string][]byte{
		bottest.Folder + "Main": bottest.JSON("TaskBot/runTask calls=Child"), bottest.Folder + "Child": bottest.JSON("Delay/delay\nDelay/delay"),
	}))
	main, _ := x.Find("Main")
	set, err := x.Load(t.Context(), main.Below()...)
	equal(t, "error", err, nil)
	equal(t, "the sub-bot's lines", len(set.Files[0].Bot.Lines), 2)
	equal(t, "the index holds no bot", main.Below()[0].File.Bot == nil, true)
}

func numbered(id int, outline string, age time.Duration) simulator.Bot {
	return simulator.Bot{ID: fmt.Sprint(id), Path: fmt.Sprint(bottest.Folder, "Bot ", id), Content: bottest.JSON(outline), Modified: roomtest.Ago(age)}
}

func TestOnlyChangedBotsAreFetched(t *testing.T) {
	room := roomtest.Start(t)
	for id := 1; id <= 250; id++ {
		room.AddBots(numbered(id, "Delay/delay", time.Hour))
	}
	checkedOut := numbered(1, "Screen/captureDesktop", time.Minute)
	checkedOut.ID, checkedOut.Private = "900", true
	room.AddBots(checkedOut)
	var inFlight atomic.Int32
	room.Intercept(func(http.ResponseWriter, *http.Request) bool {
		defer inFlight.Add(-1)
		if inFlight.Add(1) > 1 {
			t.Error("two requests at once")
		}
		time.Sleep(100 * time.Microsecond)
		return false
	})
	e, c := room.Estate(), new(Cache)

	ctx, cancel := context.WithCancel(t.Context())
	_, err := c.Index(ctx, e, "", func(done, total int, _ string) {
		if done == 100 && total == 250 {
			cancel()
		}
	})
	equal(t, "a cancelled pass", errors.Is(err, context.Canceled), true)
	equal(t, "bots", len(roomIndexOf(t, c, e).Bots), 250)
	equal(t, "fetches, the cancelled pass included", room.Requests("/content"), 250)

	room.AddBots(numbered(7, "Screen/captureDesktop", time.Minute))
	room.RemoveBot("8")
	equal(t, "after an edit", places(roomIndexOf(t, c, e).Search(Action, "Screen").Hits), "Bot 7:1")
	restarted := roomIndexOf(t, new(Cache), room.Estate())
	equal(t, "after a restart", restarted.Search(Action, "Delay").Bots, 248)
	equal(t, "fetches", room.Requests("/content"), 251)

	_ = room.Close()
	offline := roomIndexOf(t, new(Cache), room.Estate())
	equal(t, "without the Control Room", places(offline.Search(Action, "Screen").Hits), "Bot 7:1")
	equal(t, "bots without it", len(offline.Bots), 249)
	equal(t, "which is said", strings.Contains(offline.Notes[0], "local archive"), true)
}

func TestWhatTheAccountCannotSeeIsSaid(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(numbered(1, "Delay/delay", time.Hour), numbered(2, "Delay/delay", time.Hour))
	room.Answer(http.StatusForbidden, "{}", "/2/content", "/automations/list")
	e, c := room.Estate(), new(Cache)
	roomIndexOf(t, c, e)
	roomtest.WantError(t, errors.New(strings.Join(roomIndexOf(t, c, e).Notes, "\n")), "schedules are unknown", "1 bot could not be read", "Bot 2", "View content")
	equal(t, "requests for the refused bot", room.Requests("/2/content"), 1)
}
