package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/health"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

// weekClient serves the planted week as of its last morning.
func weekClient(t testing.TB, runs int) (*roomtest.Room, *mcptest.Client, []simulator.Planted) {
	room := roomtest.Start(t)
	planted := room.PlantWeek(runs)
	s := &Server{Estate: room.Estate(), now: simulator.WeekEnd}
	return room, mcptest.Connect(t, &tool.Server{Tools: s.Package("ops")}), planted
}

func TestCheckFindsAWeeksProblemsAndNoOthers(t *testing.T) {
	room, c, planted := weekClient(t, 10_000)
	room.Intercept(func(http.ResponseWriter, *http.Request) bool {
		time.Sleep(time.Millisecond) // so that requests sent together would overlap
		return false
	})
	text := c.Text("check_health", args{"since": "7d"})
	var got HealthReport
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d bytes, %d requests: %s", len(text), room.Requests(""), text)
	for _, p := range got.Problems {
		subjects := append([]string{p.Bot}, p.Also...)
		if p.Kind == health.Device {
			subjects = []string{p.Device}
		}
		at := slices.IndexFunc(planted, func(want simulator.Planted) bool {
			return want.Kind == string(p.Kind) && slices.Contains(subjects, want.Subject)
		})
		if at < 0 {
			t.Errorf("a false alarm: %+v", p)
			continue
		}
		planted = slices.Delete(planted, at, at+1)
		// Each next call works as it is written.
		words, arguments := strings.Fields(p.Next), args{}
		for _, word := range words[1:] {
			name, value, _ := strings.Cut(word, "=")
			arguments[name] = value
		}
		c.Text(words[0], arguments)
	}
	equal(t, "problems not found", planted, []simulator.Planted{})
	wantText(t, got.Verdict, "25 problems", "9999 runs, 59 schedules")
	equal(t, "unseen", got.Unseen, nil)
	equal(t, "most requests at once", room.MostAtOnce(), 1)
	if len(text) >= 6000 {
		t.Errorf("the reply has %d bytes", len(text))
	}
}

func BenchmarkCheckHealth(b *testing.B) {
	_, usual, _ := weekClient(b, 10_000)
	_, tenfold, _ := weekClient(b, 100_000)
	var one, ten time.Duration
	timed := func(c *mcptest.Client) time.Duration {
		start := time.Now()
		wantText(b, c.Text("check_health", args{"since": "7d"}), "25 problems")
		return time.Since(start)
	}
	for b.Loop() {
		one += timed(usual)
		ten += timed(tenfold)
	}
	b.ReportMetric(one.Seconds()/float64(b.N), "s-at-10000")
	b.ReportMetric(float64(ten)/float64(one), "x-time-at-10x")
}

func TestWhatCannotBeSeenIsNeverHealthy(t *testing.T) {
	room := roomtest.Start(t)
	room.AddBots(saved("1", "Delay/delay", roomtest.Day))
	room.AddRuns(roomtest.Run("a", "COMPLETED", time.Hour))
	room.AddDevices(simulator.Device{ID: 1, Name: "PC-1"})
	equal(t, "a sound estate", connect(t, room).Text("check_health", args{}), `{"verdict":"Healthy: no problem in 1 run, 0 schedules and 1 device."}`)

	for path, unseen := range map[string]string{"/automations/list": "schedules, so", "/devices/list": "devices:", "/content": "whether a catch", "/execution/a": "the outputs"} {
		room.Answer(http.StatusForbidden, "", path)
		wantText(t, connect(t, room).Text("check_health", args{}), `"verdict":"Unknown`, unseen)
	}
	room.Intercept(nil)
	room.SetPermissions("myschedule")
	blind := connect(t, room)
	wantText(t, blind.Text("check_health", args{}), `"verdict":"Unknown`, "cannot see other users' runs", "schedules: this account")
	wantText(t, blind.Text("triage_failures", args{}), `"verdict":"This account cannot see other users' runs`)
	wantText(t, blind.Text("list_executions", args{}), "cannot see other users' runs")
}

func TestOneCauseIsOneProblem(t *testing.T) {
	room := roomtest.Start(t)
	room.AddDevices(simulator.Device{ID: 1, Name: "PC-1"}, simulator.Device{ID: 2, Name: "DEAD", Status: "OFFLINE", User: 5})
	room.AddBots(saved("9", "Recorder/capture", roomtest.Day))
	for i, name := range []string{"A", "B", "C"} {
		id := strconv.Itoa(i + 1)
		room.AddBots(simulator.Bot{ID: id, Path: bottest.Folder + name, Content: bottest.JSON("TaskBot/runTask calls=Child\nRecorder/capture")})
		room.AddSchedules(simulator.Schedule{ID: i + 1, Name: "Nightly " + name, FileID: id, FileName: name, RunAs: 5, From: "2999-01-01", At: "02:00"})
		base := simulator.Run{FileID: id, FileName: name, Created: roomtest.Ago(3 * time.Hour), Device: "PC-1", Status: "RUN_FAILED"}
		shared, own, undeployed, queued := base, base, base, base
		shared.ID, shared.Message = "shared"+id, "No such object\nLocation: "+name+" (line 1) > Child (line 1)"
		own.ID, own.Device, own.Message = "own"+id, "PC-"+name, "There was a problem at line 2\nNo such object"
		undeployed.ID, undeployed.Status, undeployed.Device, undeployed.Message = "undeployed"+id, "DEPLOY_FAILED", "DEAD", "The device is disconnected"
		queued.ID, queued.Status, queued.Device = "queued"+id, "QUEUED", "DEAD"
		room.AddRuns(shared, own, undeployed, queued)
	}
	var report HealthReport
	connect(t, room).JSON("check_health", args{}, &report)
	var got []string
	for _, p := range report.Problems {
		got = append(got, fmt.Sprint(p.Kind, " ", p.Device, " ", len(p.Also)+1, " ", p.Evidence))
	}
	const own = "failed  1 1 run, line 2, ui_object: No such object"
	equal(t, "problems", got, []string{
		"device DEAD 3 OFFLINE; 3 runs failed on it; will cost 3 schedules: Nightly A, Nightly B, Nightly C",
		"stuck DEAD 3 3 runs, the oldest QUEUED for 3 h, as its device is OFFLINE",
		"failed PC-1 4 3 runs, line 1, ui_object: No such object", own, own, own,
	})
}

func TestALostPoolOrFileServerIsNamedAsTheCause(t *testing.T) {
	room := roomtest.Start(t)
	room.AddDevices(simulator.Device{ID: 1, Name: "PC-1", Status: "OFFLINE", Pool: "Night"}, simulator.Device{ID: 2, Name: "PC-2", Status: "OFFLINE", Pool: "Night"})
	room.AddSchedules(simulator.Schedule{ID: 7, Name: "Pooled", FileID: "1", FileName: "Main", RunAs: 5, From: "2999-01-01", At: "02:00"})
	for _, id := range []string{"1", "2"} {
		good := roomtest.Run("good"+id, "COMPLETED", 5*time.Hour)
		good.Device, good.Schedule = "PC-"+id, 7
		room.AddRuns(good, simulator.Run{
			ID: "bad" + id, FileID: "2" + id, FileName: "Reader " + id, Created: roomtest.Ago(time.Hour), Status: "RUN_FAILED",
			Message: `\\fs01\rpa\` + id + ".txt (The network path was not found)",
		})
	}
	room.AddRuns(
		simulator.Run{ID: "waits", FileID: "1", FileName: "Main", Created: roomtest.Ago(time.Hour), Status: "QUEUED"},
		roomtest.Run("stopped", "RUN_ABORTED", 20*time.Hour),
	)
	wantText(t, connect(t, room).Text("check_health", args{}),
		"will cost 1 schedule: Pooled", "every device of its pool Night is down", "1 failed", "1 run that a person or the platform stopped")
}

func TestOutputsAreShownMaskedAndNeverStored(t *testing.T) {
	room := roomtest.Start(t)
	run := roomtest.Run("a", "COMPLETED", time.Hour)
	run.Outputs = map[string]any{"sPassword": "plain words", "sStatus": "Failed to log in with plain words; token=abc123def", "nRows": 4, "bDone": true, "sEmpty": ""}
	room.AddRuns(run)
	want := map[string]string{"sPassword": "…", "sStatus": "Failed to log in with …; token=…", "nRows": "4", "bDone": "true"}
	for range 2 {
		var got executionDetail
		connect(t, room).JSON("get_execution", args{"execution_id": "a"}, &got)
		equal(t, "outputs", got.Outputs, want)
		wantText(t, got.Verdict, "sStatus reports an error")
		copyToArchive(t, room)
	}
	stored, err := room.Estate().Archive.Execution(t.Context(), "a")
	if err != nil || stored == nil || stored.Outputs != nil {
		t.Errorf("the archive holds %+v, %v", stored, err)
	}
}

func TestCatchThatOnlyLogsNeedsASignFromTheRun(t *testing.T) {
	room := roomtest.Start(t)
	room.AddDevices(simulator.Device{ID: 1, Name: "PC-1"})
	room.AddBots(saved("1", "ErrorHandler/try\n\tRest/restPost\nErrorHandler/catch\n\tLogToFile/logToFile\nComment/Comment", roomtest.Day))
	for lastLine, want := range map[int]string{2: "Healthy", 5: "Healthy", 4: "ended in the catch at line 3"} {
		run := roomtest.Run("a", "COMPLETED", time.Hour)
		run.Line = lastLine
		room.AddRuns(run)
		wantText(t, connect(t, room).Text("check_health", args{}), want)
	}
}

func TestRhythmServesAnAccountWithoutSchedules(t *testing.T) {
	room := roomtest.Start(t)
	for day := range 20 {
		run := roomtest.Run(strconv.Itoa(day), "COMPLETED", 30*time.Hour+time.Duration(day)*roomtest.Day)
		run.Schedule = 7
		room.AddRuns(run)
	}
	room.AddSchedules(simulator.Schedule{ID: 7, FileID: "1", FileName: "Main", Status: "INACTIVE"})
	wantText(t, connect(t, room).Text("check_health", args{}), "no problem")
	room.SetPermissions("myschedule", "everyoneschedule")
	wantText(t, connect(t, room).Text("check_health", args{}), `"kind":"missed","bot":"Main"`, "it ran every 24 h", "schedules: this account")
}
