package apisim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/demosite"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

const (
	nightLength = 10 * time.Hour
	robots      = 8
	// SamplePassword is in the sample's parameters and item data.
	SamplePassword = "Sample!Pass 7"
)

// NightOptions describe a sample night.
type NightOptions struct {
	// Now is when the night ends.
	Now time.Time
	// Size is how many sessions the night has, if that is more than its faults take.
	Size int
	// Calm leaves out every fault, and keeps what only looks like one.
	Calm bool
	// Browser, if set, runs a further cause: a selector that no longer fits the demo site.
	Browser string
}

// cause is a way in which a back-office process fails.
type cause struct {
	process  string
	sessions int
	// input is set to what value gives for each session. With none, the credential is missing.
	input string
	value func(i int) string
}

func causes() []cause {
	numbered := func(format string) func(int) string {
		return func(i int) string { return fmt.Sprintf(format, 1040+37*i) }
	}
	customers := []string{"Alder Tools", "Birch and Sons", "Cedar Foods", "Elm Freight", "Fir Systems"}
	return []cause{
		{process: Invoices, sessions: 41, input: "Response", value: numbered("The ledger answered HTTP 503 for invoice INV-%d")},
		{process: Invoices, sessions: 9, input: "Response", value: numbered("The ledger answered HTTP 403 for invoice INV-%d")},
		{process: Invoices, sessions: 17, input: "Objection", value: numbered("Purchase order %d is closed")},
		{process: Invoices, sessions: 3, input: "Instalments", value: func(int) string { return "0" }},
		{process: Payroll, sessions: 28},
		{process: Payroll, sessions: 6, input: "Response", value: numbered(`Cannot open \\files\payroll\Changes %d.xlsx: it is in use`)},
		{process: Payroll, sessions: 2, input: "Amount", value: numbered("%d EUR")},
		{process: Claims, sessions: 22, input: "Objection", value: func(i int) string { return "No policy for '" + customers[i%len(customers)] + "'" }},
		{process: Claims, sessions: 12, input: "Response", value: func(i int) string { return "Request " + id("request", i) + " timed out" }},
		{process: Claims, sessions: 4, input: "Objection", value: numbered("Claim C%d is a duplicate")},
		{process: Suppliers, sessions: 7, input: "Objection", value: numbered("Purchase order %d is closed")},
		{process: Suppliers, sessions: 1, input: "Response", value: func(int) string { return "The tax office's certificate has expired" }},
	}
}

// id gives the same UUID on every run, so that one call's id serves in the next.
func id(kind string, n int) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, fmt.Append(nil, kind, n)).String()
}

// night builds an estate.
type night struct {
	NightOptions
	Estate
	random  *rand.Rand
	scripts map[string]rehearsal.Session
	// completed has a good run of each back-office process.
	completed map[string]Session
	cases     int
}

// Night returns a sample estate after a night's work. Twelve causes terminate
// sessions, each of which is run in our interpreter, and there is one of each
// other kind of problem.
func Night(ctx context.Context, options NightOptions) (*Estate, error) {
	n := &night{
		NightOptions: options,
		random:       rand.New(rand.NewPCG(7, 5)),
		scripts:      map[string]rehearsal.Session{},
		completed:    map[string]Session{},
	}
	for _, name := range backOffice {
		var err error
		if n.scripts[name], err = script(strings.ReplaceAll(backOfficePlan, "PROCESS", name)); err != nil {
			return nil, err
		}
		if n.completed[name], err = n.run(ctx, name, nil, true); err != nil {
			return nil, err
		}
	}
	if err := n.addLookalikes(ctx); err != nil {
		return nil, err
	}
	if !n.Calm {
		if err := n.addTerminations(ctx); err != nil {
			return nil, err
		}
		n.addOtherFaults()
	}
	// One session is from an earlier night.
	for i := 0; len(n.Sessions) <= options.Size; i++ {
		n.add(n.completed[backOffice[i%len(backOffice)]], n.anyAge(), 3*time.Minute)
	}
	slices.SortStableFunc(n.Sessions, func(a, b *Session) int { return time.Time(a.StartTime).Compare(time.Time(b.StartTime)) })
	for i, session := range n.Sessions {
		session.SessionNumber = 1001 + i
	}
	return &n.Estate, nil
}

func (n *night) run(ctx context.Context, process string, inputs rehearsal.Values, hasCredential bool) (Session, error) {
	credentials := rehearsal.Credentials{"Back Office": {Username: "robot", Password: SamplePassword}}.Call
	if !hasCredential {
		credentials = func(context.Context, string, rehearsal.Values) (rehearsal.Values, error) {
			return nil, errors.New(`there is no credential "Back Office"`)
		}
	}
	script := n.scripts[process]
	script.Inputs = inputs
	script.Objects = map[string]rehearsal.Object{catalog.Credentials: credentials}
	session, err := Run(ctx, script)
	if err == nil {
		session.Parameters["Portal Login"] = Value{ValueType: "Password", Value: SamplePassword}
	}
	return session, err
}

func (n *night) anyAge() time.Duration {
	const youngest = 10 * time.Minute
	return youngest + time.Duration(n.random.Int64N(int64(nightLength-youngest)))
}

func (n *night) ago(age time.Duration) time.Time { return n.Now.Add(-age).Truncate(time.Millisecond) }

// add records a session that began age ago, and reached its latest stage after took.
func (n *night) add(session Session, age, took time.Duration) *Session {
	session.SessionID = id("session", len(n.Sessions))
	session.ResourceName = fmt.Sprintf("ROBOT-%02d", 1+n.random.IntN(robots))
	session.Username = "Scheduler"
	session.SessionSource = "Enterprise"
	session.StartTime = Moment(n.ago(age))
	if session.Status != "Pending" {
		session.StageStarted = Moment(n.ago(age - took))
	}
	if slices.Contains([]string{"Completed", "Terminated", "Stopped"}, session.Status) {
		session.EndTime = session.StageStarted
	}
	n.Sessions = append(n.Sessions, &session)
	return &session
}

// unfinished returns a session that got as far as saving its case, or if pending never began.
func (n *night) unfinished(process, status string) Session {
	if status == "Pending" {
		return Session{ProcessName: process, Status: status}
	}
	session := n.completed[process]
	session.Status = status
	session.LatestStage = "Save Case"
	session.Log = session.Log[:1+slices.IndexFunc(session.Log, func(row LogRow) bool { return row.StageName == session.LatestStage })]
	return session
}

func (n *night) addTerminations(ctx context.Context) error {
	for _, c := range causes() {
		for i := range c.sessions {
			inputs := rehearsal.Values{}
			if c.input != "" {
				inputs[c.input] = expr.TextOf(c.value(i))
			}
			session, err := n.run(ctx, c.process, inputs, c.input != "")
			if err != nil {
				return err
			}
			n.add(session, n.anyAge(), time.Minute)
		}
	}
	if n.Browser == "" {
		return nil
	}
	session, err := runServiceDesk(ctx, n.Browser)
	if err != nil {
		return err
	}
	for range 14 {
		n.add(session, n.anyAge(), time.Minute)
	}
	return nil
}

func runServiceDesk(ctx context.Context, browserPath string) (Session, error) {
	site, err := demosite.Start("127.0.0.1:0")
	if err != nil {
		return Session{}, err
	}
	defer site.Close()
	plan, err := serviceDeskPlan(site.URL)
	if err != nil {
		return Session{}, err
	}
	session, err := script(plan)
	if err != nil {
		return Session{}, err
	}
	session.Browser = browser.Options{Path: browserPath, LoopbackOnly: true}
	return Run(ctx, session)
}

// addLookalikes adds what a careless check would take for a problem.
func (n *night) addLookalikes(ctx context.Context) error {
	old, err := n.run(ctx, Invoices, rehearsal.Values{"Response": expr.TextOf("The disk is full")}, true)
	if err != nil {
		return err
	}
	n.add(old, 72*time.Hour, time.Minute)
	n.add(n.unfinished(Claims, "Stopped"), 5*time.Hour, time.Minute)
	n.add(n.unfinished(Claims, "Pending"), time.Minute, 0)
	busy := n.add(n.unfinished(Invoices, "Running"), 30*time.Hour, 30*time.Hour-time.Minute)
	for i := range robots {
		n.addResource(fmt.Sprintf("ROBOT-%02d", i+1), "Idle", "None")
	}
	n.addResource("ROBOT-OLD", "Offline", "Retired")
	n.addResource("LAPTOP-17", "Offline", "Desktop")
	n.addSchedule("Nightly Invoices", "completed", 9*time.Hour)
	n.addSchedule("Nightly Invoices", "terminated", 72*time.Hour)
	n.addHealthyQueues(busy)
	n.Licence = Licence{ConcurrentSessionsLimit: new(10), ConcurrentSessionsUsed: 2, PublishedProcessesUsed: 5, RuntimeResourcesUsed: robots}
	return nil
}

func (n *night) addOtherFaults() {
	n.add(n.unfinished(Payroll, "Warning"), 27*time.Hour, time.Hour)
	n.add(n.unfinished(Suppliers, "Pending"), 6*time.Hour, 0)
	n.addResource("ROBOT-09", "Missing", "None")
	n.addResource("ROBOT-10", "Offline", "None")
	n.addSchedule("Nightly Payroll", "partExceptioned", 8*time.Hour)
	n.addTroubledQueues()
	n.Licence.ConcurrentSessionsLimit = new(4)
	n.Licence.ConcurrentSessionsUsed = 4
}

func (n *night) addResource(name, status, attribute string) {
	resource := Resource{ID: id(name, 0), Name: name, Attributes: []string{attribute}, DatabaseStatus: "Ready", DisplayStatus: status, ResourceType: "Enterprise"}
	if status == "Offline" {
		resource.DatabaseStatus = status
	}
	n.Resources = append(n.Resources, resource)
}

func (n *night) addSchedule(name, status string, age time.Duration) {
	n.ScheduleLogs = append(n.ScheduleLogs, ScheduleLog{
		ScheduleLogID: len(n.ScheduleLogs) + 1, ScheduleName: name, Status: status, ServerName: "APP-01",
		StartTime: Moment(n.ago(age)), EndTime: Moment(n.ago(age - 2*time.Hour)),
	})
}
