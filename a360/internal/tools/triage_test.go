package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

func TestTriageFindsThePlantedCauses(t *testing.T) {
	room := roomtest.Start(t)
	room.Generate(10_000, time.Now())
	text := connect(t, room).Text("triage_failures", args{})
	var got triage
	if err := json.Unmarshal([]byte(text), &got); err != nil || len(text) >= 6000 {
		t.Fatalf("%d bytes, %v: %s", len(text), err, text)
	}
	t.Logf("%d bytes", len(text))
	equal(t, "runs, failures and groups", []int{got.Runs, got.Failures, len(got.Groups)}, []int{10_000, 2500, simulator.PlantedCauses})
	for _, g := range got.Groups {
		if g.Count != 2500/12 && g.Count != 2500/12+1 {
			t.Errorf("uneven: %+v", g)
		}
	}
	equal(t, "fetches of the six bots", room.Requests("/content"), 6)
}

func TestTriageLooksBeforeTheWindow(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "File/deleteFiles", 100*roomtest.Day))
	good := roomtest.Run("good", "COMPLETED", 80*roomtest.Day)
	room.AddRuns(good)
	for day := range investigate.EarlierRuns + 10 {
		room.AddRuns(failedAt(fmt.Sprint("day", day), "Main (line 1)", time.Hour+time.Duration(day)*roomtest.Day))
	}
	var got triage
	connect(t, room).JSON("triage_failures", args{}, &got)
	g := got.Groups[0]
	equal(t, "group", []any{g.Count, g.Pattern, g.LastGood, g.ExecutionID}, []any{1, "ongoing", stamp(good.Start), "day0"})
}

func TestTriageSaysWhenItSawOnlyPart(t *testing.T) {
	room := roomtest.Start(t)
	room.Generate(12_000, time.Now())
	var pages atomic.Int32
	room.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		refuse := strings.HasSuffix(req.URL.Path, "/activity/list") && pages.Add(1) > 1
		if refuse {
			w.WriteHeader(http.StatusForbidden)
		}
		return refuse
	})
	wantText(t, connect(t, room).Text("triage_failures", args{}), `"verdict":"Only part was read`, `"partial":"only the newest`)
}
