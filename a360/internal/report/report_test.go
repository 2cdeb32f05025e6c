package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
	"example.com/rpa-mcp.git/shared/webpage/webpagetest"
)

const (
	markup  = `<img src=x onerror=alert(1)>`
	formula = `=HYPERLINK("x")`
)

func gather(t *testing.T, room *roomtest.Room, age time.Duration) *Report {
	t.Helper()
	r, err := Gather(t.Context(), room.Estate(), controlroom.Window{Since: roomtest.Ago(age), Until: time.Now()}, func(int, int, string) {})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// month has a bot that starts to fail, one that slows down, and runs that must not count.
func month(t *testing.T) *roomtest.Room {
	room := roomtest.Start(t)
	add := func(id, name, status string, age, took time.Duration, change func(*simulator.Run)) {
		run := roomtest.Run(fmt.Sprint(id, status, age), status, age)
		run.FileID, run.FileName, run.End = id, name, run.Start.Add(took)
		if change != nil {
			change(&run)
		}
		room.AddRuns(run)
	}
	for i := range 20 {
		age := time.Duration(20-i) * day
		if i < 14 {
			add("1", markup, "COMPLETED", age, time.Hour, nil)
		} else {
			add("1", markup, "RUN_FAILED", age, time.Hour, func(run *simulator.Run) { run.Message = "No " + markup })
		}
		add("2", formula, "COMPLETED", age, time.Duration(1+i/10*2)*time.Minute, nil)
	}
	add("1", markup, "RUN_ABORTED", 5*time.Hour, time.Hour, nil)
	add("1", markup, "RUN_FAILED", 4*time.Hour, time.Hour, func(run *simulator.Run) { run.Initiation = "DEBUG" })
	add("1", markup, "RUN_FAILED", 40*day, time.Hour, nil)
	add("9", "Export", "COMPLETED", 3*time.Hour, time.Hour, func(run *simulator.Run) { run.Activity = "BLM_EXPORT" })
	return room
}

func TestFigures(t *testing.T) {
	r := gather(t, month(t), 30*day)
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(r.CSV(), []byte("\uFEFF")))).ReadAll()
	equal(t, "error", err, nil)
	var got []string
	for _, row := range rows[1:] {
		got = append(got, strings.Join(append(row[:13], row[15]), "|"))
	}
	equal(t, "CSV", got, []string{
		markup + "|1|21|14|6|1|0|70.0|3600.0|3600.0|21.00|worse|steady|6",
		"'" + formula + "|2|20|20|0|0|0|100.0|120.0|180.0|0.67|steady|slower|",
	})
	equal(t, "time in use, where the two bots overlap", r.Devices[0].Busy(), 21*time.Hour)
	equal(t, "notes", r.Notes, []string{"the figures leave out 1 run that developers started from the editor"})
}

func TestExpiredRunsComeFromTheArchive(t *testing.T) {
	room := month(t)
	if _, err := room.Estate().Copy(t.Context(), func(string, int) {}); err != nil {
		t.Fatal(err)
	}
	room.Expire(roomtest.Ago(10*day + time.Hour))
	equal(t, "outcomes", gather(t, room, 30*day).All.Outcomes, Outcomes{Completed: 34, Failed: 6})
}

func TestNoRunsIsNotSuccess(t *testing.T) {
	page, err := gather(t, roomtest.Start(t), day).HTML()
	equal(t, "error", err, nil)
	equal(t, "says so", bytes.Contains(page, []byte("No run was seen")), true)
	equal(t, "gives a rate", bytes.Contains(page, []byte("success rate")), false)
}

func TestPercentNeverRoundsToAllOrNone(t *testing.T) {
	for value, want := range map[float64]string{0: "0%", 0.01: "<0.1%", 0.5: "0.5%", 70.4: "70%", 99.97: "99.9%", 100: "100%"} {
		equal(t, fmt.Sprint(value), percent(value), want)
	}
}

// busyMonth adds weekday work on several devices to the demo's sample.
func busyMonth(t *testing.T) *roomtest.Room {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	random := rand.New(rand.NewPCG(5, 6))
	for hour := 2; hour < 30*24; hour++ {
		at := roomtest.Ago(time.Duration(hour) * time.Hour)
		for i, name := range []string{"Payroll Export", "Vendor Onboarding", "Stock Reconciliation"} {
			if at.Weekday()%6 == 0 || at.Hour() < 6+2*i || at.Hour() > 18 {
				continue
			}
			run := simulator.Run{ID: fmt.Sprint(name, hour), FileID: fmt.Sprint(200 + i), FileName: name, Status: "COMPLETED", Device: fmt.Sprint("RUNNER-0", i+1), Start: at}
			run.End = at.Add(time.Duration(5+15*i+random.IntN(20)) * time.Minute)
			if random.IntN(100) < 2 || i == 1 && hour < 200 && random.IntN(3) == 0 {
				run.Status, run.Message = "RUN_FAILED", "Unable to find the window 'Vendor Master'."
			}
			room.AddRuns(run)
		}
	}
	return room
}

func TestInABrowser(t *testing.T) {
	browser := webpagetest.Start(t)
	open := func(name string, r *Report) string {
		page, err := r.HTML()
		equal(t, "error", err, nil)
		path := filepath.Join(t.TempDir(), "report.html")
		equal(t, "error", os.WriteFile(path, page, 0o600), nil)
		browser.Open(path)
		equal(t, name+" is wider than the window", browser.Eval("document.documentElement.scrollWidth > innerWidth"), "false")
		browser.Screenshot("a360-report-" + name)
		return browser.Text()
	}
	text := open("markup", gather(t, month(t), 30*day))
	for _, want := range []string{"34 of 40 finished runs succeeded (85%)", "Getting worse: " + markup, formula, "No " + markup, "100% → 40%", "PC-1"} {
		equal(t, "the page has "+want, strings.Contains(text, want), true)
	}
	equal(t, "failures on the timeline", browser.Eval("document.querySelectorAll('.devices rect.failed').length"), "6")
	equal(t, "the color of use", browser.Eval("getComputedStyle(document.querySelector('.devices [class^=use]')).fill") != "rgb(0, 0, 0)", true)
	room := busyMonth(t)
	for name, age := range map[string]time.Duration{"month": 30 * day, "day": day, "years": 800 * day} {
		equal(t, name+" has a cause", strings.Contains(open(name, gather(t, room, age)), "rates-current.xlsx"), true)
	}
}
