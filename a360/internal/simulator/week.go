package simulator

import (
	"fmt"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // Windows has no zone database of its own
)

// Planted is a problem that [Room.PlantWeek] put into the estate.
type Planted struct {
	// Kind is failed, hung, slow, stuck, missed, device or suspect.
	Kind string
	// Subject is the bot or, for a device, its name.
	Subject string
}

// WeekEnd is the morning on which the planted week ends. Daylight saving began
// in the United States three days before.
func WeekEnd() time.Time { return time.Date(2026, time.March, 11, 9, 40, 0, 0, time.UTC) }

const weekSchedules = 60

// job is a bot with what starts it.
type job struct {
	bot      Bot
	schedule Schedule
	device   Device
	// runs are oldest first.
	runs []Run
	// unscheduled marks a bot that another system starts.
	unscheduled bool
}

func (j *job) last() *Run { return &j.runs[len(j.runs)-1] }

func (j *job) dropLast(n int) { j.runs = j.runs[:len(j.runs)-n] }

type week struct {
	maker   runMaker
	now     time.Time
	jobs    []*job
	planted []Planted
}

// PlantWeek adds a week of runs that ends at [WeekEnd], with 60 schedules in
// five time zones. It returns 25 problems. All else is sound, though much of it
// looks odd: a start in the skipped hour, a paused schedule, a queue's empty rounds.
func (r *Room) PlantWeek(runs int) []Planted {
	w := &week{maker: newRunMaker(3), now: WeekEnd()}
	for i := range weekSchedules {
		w.addScheduled(i)
	}
	w.addDecoys()
	w.plantFailures()
	w.plantLive()
	w.plantQuiet()
	made := 0
	for _, j := range w.jobs {
		made += len(j.runs)
	}
	w.addQueueWorkers(runs - made)
	for _, j := range w.jobs {
		r.AddBots(j.bot)
		r.AddRuns(j.runs...)
		r.AddDevices(j.device)
		if !j.unscheduled {
			r.AddSchedules(j.schedule)
		}
	}
	r.AddDevices(Device{ID: 900, Name: "DEV-LAPTOP", Status: "DISCONNECTED", User: 900, Personal: true})
	return w.planted
}

func (w *week) plant(kind, subject string) {
	w.planted = append(w.planted, Planted{Kind: kind, Subject: subject})
}

func (w *week) newJob() *job {
	areas := []string{"Invoice", "Payroll", "Customer", "Supplier", "Claims", "Treasury", "Stock", "Orders", "Tax", "Billing"}
	tasks := []string{"Intake", "Export", "Reconciliation", "Update", "Report", "Approval", "Sync", "Archive"}
	i := len(w.jobs)
	j := &job{bot: sales.file(w.now.AddDate(0, -2, 0)), device: Device{ID: i + 1, Name: fmt.Sprintf("RUNNER-%02d", i+1), User: 100 + i}}
	j.bot.ID, j.bot.Path = strconv.Itoa(1000+i), "Automation Anywhere/Bots/Week/"+areas[i%len(areas)]+" "+tasks[i/len(areas)]
	w.jobs = append(w.jobs, j)
	return j
}

// addRun adds a good run that takes about as long as given.
func (w *week) addRun(j *job, due time.Time, usual time.Duration) *Run {
	run := w.maker.good(sampleBot{id: j.bot.ID, name: j.bot.name(), lines: sales.lines}, due)
	run.Created, run.Device, run.Schedule = due, j.device.Name, j.schedule.ID
	run.Start = due.Add(time.Duration(w.maker.random.IntN(40)) * time.Second)
	run.End = run.Start.Add(usual * time.Duration(70+w.maker.random.IntN(60)) / 100)
	if j.unscheduled {
		run.Initiation = "API"
	}
	j.runs = append(j.runs, run)
	return j.last()
}

// addScheduled adds a daily schedule, but for the last twenty: ten run on
// weekdays, five every hour and five every other day.
func (w *week) addScheduled(i int) {
	zones := []string{"America/New_York", "Europe/London", "Asia/Calcutta", "America/Los_Angeles", "Australia/Sydney"}
	j := w.newJob()
	s := Schedule{ID: 500 + i, Name: j.bot.name(), FileID: j.bot.ID, FileName: j.bot.name(), Zone: zones[i%len(zones)], RunAs: j.device.User}
	hour, minute, hours := (i*7)%24, 0, 1
	switch {
	case i == 30 || i == 33:
		hour, minute = 2, 30 // a time that the United States skips
	case i >= 55:
		s.Interval = 2
	case i >= 50:
		s.Repeats, hour, hours = true, 0, 24
	case i >= 40:
		s.Type, s.Days = "WEEKLY", []string{"MON", "TUE", "WED", "THU", "FRI"}
	}
	s.At = fmt.Sprintf("%02d:%02d", hour, minute)
	j.schedule = s
	zone, _ := time.LoadLocation(s.Zone) // the database is embedded
	for date := 3; j.schedule.Next.IsZero(); date += max(1, s.Interval) {
		for h := hour; h < hour+hours && j.schedule.Next.IsZero(); h++ {
			due := time.Date(2026, time.March, date, h, minute, 0, 0, zone)
			weekend := due.Weekday() == time.Saturday || due.Weekday() == time.Sunday
			switch {
			case s.Days != nil && weekend, due.Before(w.now.AddDate(0, 0, -7)):
			case due.Hour() != h && i == 30: // one schedule starts an hour late, and the others not at all
				w.addRun(j, time.Date(2026, time.March, date, h+1, minute, 0, 0, zone), 10*time.Minute)
			case due.Hour() != h:
			case due.After(w.now):
				j.schedule.Next = due
			default:
				w.addRun(j, due, 10*time.Minute)
			}
		}
	}
}

func (w *week) addUnscheduled() *job {
	j := w.newJob()
	j.unscheduled = true
	return j
}

func (w *week) addDecoys() {
	paused, ended, stopped := w.jobs[31], w.jobs[32], w.jobs[34]
	paused.schedule.Status = "INACTIVE"
	paused.dropLast(3)
	ended.schedule.To, ended.schedule.Next = "2026-03-07", time.Time{}
	ended.runs = slices.DeleteFunc(ended.runs, func(run Run) bool { return run.Created.Day() > 8 })
	stopped.last().Status = "RUN_ABORTED"
	w.jobs[35].last().Outputs = map[string]any{"sErrorMessage": "", "nErrors": 0, "sSummary": "12 done, 0 errors", "bSuccess": true}
	w.jobs[36].device.Status = "CONNECTED_HAS_UPDATE"

	developer := w.addRun(w.jobs[37], w.now.Add(-time.Hour), time.Second)
	developer.Status, developer.Initiation, developer.Schedule, developer.Message = "RUN_FAILED", "DEBUG", 0, "There was a problem at line 1"
	busy := w.addUnscheduled()
	live := w.addRun(busy, w.now.Add(-4*time.Minute), 0)
	live.Status, live.End = "UPDATE", time.Time{}
	waiting := w.addRun(busy, w.now.Add(-3*time.Minute), 0)
	waiting.Status, waiting.Start, waiting.End = "QUEUED", time.Time{}, time.Time{}

	// It works from 13:00 to 21:00 on weekdays, so it is silent now.
	office := w.addUnscheduled()
	for due := w.now.AddDate(0, 0, -7).Truncate(time.Hour); due.Before(w.now); due = due.Add(time.Hour) {
		if due.Hour() >= 13 && due.Hour() <= 21 && due.Weekday() != time.Saturday && due.Weekday() != time.Sunday {
			w.addRun(office, due, 5*time.Minute)
		}
	}
}

func (w *week) plantFailures() {
	fail := func(j *job, line int, command, reason string) {
		run := j.last()
		c := located(sampleBot{name: run.FileName}, line, command, reason)
		run.Status, run.Line, run.Command, run.Message = c.status, c.line, c.command, c.message
	}
	for i, reason := range []string{
		`Unable to log the text to the file because the file path is not found. Verify the file path 'D:\Reports\invoices.csv' and try again.`,
		`Unable to log the data to the file 'D:\Reports\payroll.csv' because access is denied.`,
		`O arquivo 'D:\Reports\clientes.csv' está aberto no modo de edição e não está disponível para registrar os dados.`,
	} {
		fail(w.jobs[i], 4, "logToFile", reason)
		w.plant("failed", w.jobs[i].bot.name())
	}
	for _, j := range w.jobs[3:6] {
		fail(j, 2, "sqlQuery", "The TCP/IP connection to the host erp-db.example.com, port 1433 has failed.")
	}
	w.plant("failed", w.jobs[3].bot.name())
	neverStarted := w.jobs[6].last()
	neverStarted.Status, neverStarted.Start, neverStarted.End, neverStarted.Line = "DEPLOY_FAILED", time.Time{}, time.Time{}, 0
	neverStarted.Message = "Auto-login failed on the device: no user session could be created."
	w.plant("failed", neverStarted.FileName)
}

func (w *week) plantLive() {
	for i, status := range []string{"UPDATE", "UPDATE", "RUN_PAUSED"} {
		run := w.jobs[7+i].last()
		run.Status, run.End, run.Line, run.Command = status, time.Time{}, 2, "sqlQuery"
		w.plant("hung", run.FileName)
	}
	for i, status := range []string{"QUEUED", "PENDING_EXECUTION", "QUEUED"} {
		run := w.jobs[10+i].last()
		run.Status, run.Start, run.End = status, time.Time{}, time.Time{}
		w.plant("stuck", run.FileName)
	}
	w.jobs[10].last().Device = w.jobs[7].device.Name
	for i, status := range []string{"DISCONNECTED", "OFFLINE", "CONNECTED_NEEDS_UPDATE"} {
		w.jobs[12+i].device.Status = status
		w.plant("device", w.jobs[12+i].device.Name)
	}
}

// plantQuiet plants the problems whose runs all completed.
func (w *week) plantQuiet() {
	for _, j := range w.jobs[15:18] {
		run := &j.runs[len(j.runs)-2]
		run.End = run.Start.Add(95 * time.Minute)
		w.plant("slow", run.FileName)
	}

	w.jobs[18].dropLast(1)
	w.jobs[20].runs = slices.Delete(w.jobs[20].runs, 4, 5) // the first start after the clocks changed
	w.jobs[50].dropLast(6)
	rhythm := w.addUnscheduled()
	for due := w.now.AddDate(0, 0, -7); due.Before(w.now.Add(-9 * time.Hour)); due = due.Add(2 * time.Hour) {
		w.addRun(rhythm, due, 5*time.Minute)
	}
	for _, j := range []*job{w.jobs[18], w.jobs[20], w.jobs[50], rhythm} {
		w.plant("missed", j.bot.name())
	}

	w.jobs[21].last().End = w.jobs[21].last().Start.Add(4 * time.Second)
	w.jobs[22].last().Outputs = map[string]any{"sResult": "ERROR: the portal refused the upload"}
	for i := range w.jobs[23].runs {
		w.jobs[23].runs[i].Outputs = map[string]any{"bSuccess": i != 2}
	}
	w.jobs[25].bot.Content = []byte(`{"nodes":[{"uid":"1","packageName":"ErrorHandler","commandName":"try",
		"children":[{"uid":"2","packageName":"Rest","commandName":"restPost"}],
		"branches":[{"uid":"3","packageName":"ErrorHandler","commandName":"catch"}]}]}`)
	for _, i := range []int{21, 22, 23, 25} {
		w.plant("suspect", w.jobs[i].bot.name())
	}
}

// addQueueWorkers adds runs at random times, one in five of which finds no work.
func (w *week) addQueueWorkers(runs int) {
	const workers = 8
	span := 7*24*time.Hour - 20*time.Minute
	for worker := range workers {
		j := w.addUnscheduled()
		for range (runs + worker) / workers {
			usual := 3 * time.Minute
			if w.maker.random.IntN(5) == 0 {
				usual = 3 * time.Second
			}
			w.addRun(j, w.now.AddDate(0, 0, -7).Add(time.Duration(w.maker.random.Int64N(int64(span)))), usual)
		}
	}
}
