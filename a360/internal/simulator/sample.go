package simulator

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

//go:embed bots/*.json
var sampleFiles embed.FS

type sampleBot struct {
	id, folder, name string
	lines            int
}

var (
	invoices  = sampleBot{"101", "Finance", "Invoice Intake", 10}
	rates     = sampleBot{"102", "Finance", "Load Supplier Rates", 7}
	orders    = sampleBot{"103", "Purchasing", "Portal Order Entry", 7}
	bank      = sampleBot{"104", "Treasury", "Bank Statement Download", 7}
	sales     = sampleBot{"105", "Reporting", "Daily Sales Report", 5}
	customers = sampleBot{"106", "CRM", "Customer Sync", 3}
)

// cause is a way to fail. In message, {n} varies from run to run.
type cause struct {
	bot, in         sampleBot
	status, command string
	line            int
	message         string
}

// located and advised are the two forms in which the Control Room words a failure.
func located(b sampleBot, line int, command, reason string) cause {
	return cause{b, b, "RUN_FAILED", command, line,
		fmt.Sprintf("There was a problem at line %d\n%s\nLocation: %s (line %[1]d)\nCode: ba.bot.execution.error", line, reason, b.name)}
}

func advised(b sampleBot, line int, command, reason string) cause {
	return cause{b, b, "RUN_FAILED", command, line, fmt.Sprintf("There was a problem at line %d\n This may be due to the following reason:\n\n    %s\n\n"+
		" To continue, edit the bot and fix the error. Then, try again.\n\n\nIf you continue to see this message, please contact your system administrator.", line, reason)}
}

const autoLogin = "Auto-login failed on the device: no user session could be created. Reference {n}"

var (
	ratesMissing = cause{invoices, rates, "RUN_FAILED", "OpenSpreadsheet", 4, "There was a problem at line 4\n" +
		`The file 'D:\Finance\Rates\rates-current.xlsx' was not found.` + "\nLocation: Invoice Intake (line 4) > Load Supplier Rates (line 4)\nCode: ba.bot.execution.error"}
	badAmount      = advised(invoices, 7, "toNumber", "Unable to convert '{n} EUR' to a number.")
	linkMissing    = located(orders, 4, "capture", "Unable to find the object on the page. Search criteria did not match.")
	buttonMissing  = located(orders, 6, "capture", "Unable to find the window 'New order {n} - Supplier Portal'.")
	staleLogin     = advised(bank, 1, "restGet", "Unable to read the credential 'Bank Portal': it has no value for this user. com.example.VaultError@{n}f")
	rethrown       = located(bank, 7, "throw", "The statement could not be saved")
	reportLocked   = located(sales, 4, "logToFile", `The 'D:\Reports\sales-{n}.csv' file is opened in edit mode and is not available to log the data.`)
	slowQuery      = cause{sales, sales, "RUN_TIMED_OUT", "sqlQuery", 2, "The bot ran past its time limit."}
	noPostcode     = advised(customers, 2, "get", "The key 'Postcode' was not found in the dictionary.")
	germanPath     = cause{customers, customers, "RUN_FAILED", "logToFile", 3, "Der Text kann nicht in der Datei protokolliert werden, da der Dateipfad nicht gefunden wurde."}
	salesNoLogin   = cause{sales, sales, "DEPLOY_FAILED", "", 0, autoLogin}
	ordersNoLogin  = cause{orders, orders, "DEPLOY_FAILED", "", 0, autoLogin}
	plantedCauses  = [PlantedCauses]cause{ratesMissing, badAmount, linkMissing, buttonMissing, staleLogin, rethrown, reportLocked, slowQuery, noPostcode, germanPath, salesNoLogin, ordersNoLogin}
	scheduledBots  = []sampleBot{invoices, orders, bank, sales, customers}
	healthyDevices = []string{"RUNNER-01", "RUNNER-02"}
)

// PlantedCauses is the number of distinct failures among generated runs.
const PlantedCauses = 12

// runMaker makes runs whose ids are the same every time.
type runMaker struct{ random *rand.Rand }

func newRunMaker(seed uint64) runMaker { return runMaker{rand.New(rand.NewPCG(seed, seed))} }

func (m runMaker) good(b sampleBot, start time.Time) Run {
	a, z := m.random.Uint64(), m.random.Uint64()
	return Run{
		ID:     fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x_%016x", a>>32, a>>16&0xffff, a&0xfff, z&0xfff, z>>16, m.random.Uint64()),
		FileID: b.id, FileName: b.name, Status: "COMPLETED", Line: b.lines, TotalLines: b.lines,
		Start: start, End: start.Add(time.Duration(20+m.random.IntN(40)) * time.Second),
		Device: healthyDevices[m.random.IntN(len(healthyDevices))], User: "svc_runner",
	}
}

func (m runMaker) failed(c cause, start time.Time) Run {
	run := m.good(c.bot, start)
	run.Status, run.CurrentBot, run.Command, run.Line, run.TotalLines = c.status, c.in.name, c.command, c.line, c.in.lines
	run.Message = strings.ReplaceAll(c.message, "{n}", fmt.Sprint(1000+m.random.IntN(9_000_000)))
	if c.status == "DEPLOY_FAILED" {
		run.Device, run.TotalLines = "RUNNER-03", 0
	}
	return run
}

func (r *Room) addSampleBots(modified time.Time) {
	for _, b := range append([]sampleBot{rates}, scheduledBots...) {
		r.AddBots(b.file(modified))
	}
}

func (b sampleBot) file(modified time.Time) Bot {
	content, err := sampleFiles.ReadFile("bots/" + strings.ToLower(strings.ReplaceAll(b.name, " ", "_")) + ".json")
	if err != nil {
		panic(err) // the files are embedded
	}
	return Bot{ID: b.id, Path: "Automation Anywhere/Bots/" + b.folder + "/" + b.name, Content: content, Modified: modified}
}

// Generate adds the sample's bots, and n runs over the 20 hours before now. One
// in four fails, through each of [PlantedCauses] in turn.
func (r *Room) Generate(n int, now time.Time) {
	r.addSampleBots(now.AddDate(0, 0, -30))
	maker, first := newRunMaker(2), now.Add(-20*time.Hour-time.Minute)
	for i := range n {
		start := first.Add(20 * time.Hour / time.Duration(n) * time.Duration(i)).Truncate(time.Millisecond)
		if i%4 == 0 {
			r.AddRuns(maker.failed(plantedCauses[i/4%PlantedCauses], start))
		} else {
			r.AddRuns(maker.good(scheduledBots[i%len(scheduledBots)], start))
		}
	}
}

// AddSample adds a small estate after a bad night: six bots, a week of runs, the
// audit log and a queue. Its newest failure is in a sub-bot that was just edited.
func (r *Room) AddSample(now time.Time) {
	ago := func(hours float64) time.Time {
		return now.Truncate(time.Minute).Add(-time.Duration(hours * float64(time.Hour)))
	}
	r.addSampleBots(ago(30 * 24))
	r.AddBots(rates.file(ago(9)))

	maker := newRunMaker(1)
	for day := 7.0; day >= 1; day-- {
		for i, b := range scheduledBots {
			r.AddRuns(maker.good(b, ago(24*day+float64(i+1))))
		}
	}
	queue := Queue{ID: 11, Name: "Customer Updates"}
	for _, night := range []struct {
		cause
		hoursAgo []float64
	}{
		{ratesMissing, []float64{7, 4, 1}}, {linkMissing, []float64{52, 11, 5.5}}, {staleLogin, []float64{6, 3}}, {rethrown, []float64{20}},
		{reportLocked, []float64{14}}, {slowQuery, []float64{17}}, {noPostcode, []float64{8.5, 8.25}}, {germanPath, []float64{12}},
		{salesNoLogin, []float64{2.5}}, {ordersNoLogin, []float64{2.25}},
	} {
		for _, hours := range night.hoursAgo {
			run := maker.failed(night.cause, ago(hours))
			r.AddRuns(run)
			if night.cause == noPostcode {
				queue.Items = append(queue.Items, WorkItem{len(queue.Items) + 1, "FAILED", "The key 'Postcode' was not found in the dictionary.", run.ID, run.End})
			}
		}
	}
	synced, stopped, running := maker.good(customers, ago(8)), maker.good(orders, ago(15)), maker.good(customers, ago(0.1))
	stopped.Status, stopped.Line, stopped.Command = "RUN_ABORTED", 3, "delay"
	running.Status, running.Line, running.Command, running.End = "UPDATE", 2, "get", time.Time{}
	r.AddRuns(synced, stopped, running, maker.good(orders, ago(8)), maker.good(orders, ago(3.5)), maker.good(invoices, ago(10)), maker.good(sales, ago(6)))

	queue.Items = append(queue.Items, WorkItem{3, "COMPLETED", "", synced.ID, synced.End}, WorkItem{ID: 4, Status: "ACTIVE", ExecutionID: running.ID}, WorkItem{ID: 5, Status: "READY_TO_RUN"})
	r.AddQueue(queue)
	r.addSampleOperations(maker, ago)
	r.AddEvents(
		Event{At: stopped.End, Type: "RUN_BOT_STOPPED", Object: orders.name, Description: "Run bot stopped", User: "operator"},
		Event{At: ago(9.5), Type: "LOGIN", Object: "N/A", Description: "User login", User: "developer"},
		Event{At: ago(9), Type: "UPLOAD_BOT", Object: rates.name, Description: "Check in bot", User: "developer"},
		Event{At: ago(6.5), Type: "UPDATE_CREDENTIAL", Object: "Bank Portal", Description: "Edit credential", User: "vault_admin"},
		Event{At: ago(2.75), Type: "UPDATE_DEVICE", Object: "RUNNER-03", Description: "Edit device", User: "admin"},
		Event{At: ago(2), Type: "UPDATE_ROLE", Object: "Report Viewers", Description: "Edit role", User: "admin"},
	)
}

// addSampleOperations adds the trouble that fails no run: a run that hangs, one
// that waits behind it, a schedule that did not fire and a device that is down.
func (r *Room) addSampleOperations(maker runMaker, ago func(hours float64) time.Time) {
	r.AddDevices(
		Device{ID: 1, Name: "RUNNER-01", User: 21}, Device{ID: 2, Name: "RUNNER-02", User: 22},
		Device{ID: 3, Name: "RUNNER-03", User: 23, Status: "DISCONNECTED"}, Device{ID: 4, Name: "RUNNER-04", User: 24},
	)
	hung, waiting := maker.good(bank, ago(2)), maker.good(sales, ago(1.5))
	hung.Status, hung.Line, hung.Command, hung.End, hung.Device = "UPDATE", 1, "restGet", time.Time{}, "RUNNER-04"
	r.AddRuns(hung, Run{ID: waiting.ID, FileID: sales.id, FileName: sales.name, Status: "QUEUED", Created: waiting.Start, Device: hung.Device})

	once := func(id int, name string, b sampleBot, user int, at time.Time) Schedule {
		at = at.UTC()
		return Schedule{ID: id, Name: name, FileID: b.id, FileName: b.name, RunAs: user, Type: "NONE", From: at.Format(time.DateOnly), At: at.Format("15:04"), Next: at}
	}
	r.AddSchedules(once(1, "Rates refresh", rates, 21, ago(5)), once(2, "Month-end orders", orders, 23, ago(-6)))
}
