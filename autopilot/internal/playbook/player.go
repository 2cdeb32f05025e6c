package playbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/fileserver"
	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/login"
	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/mask"
)

// DumpTime is how long a failed run may go past its deadline to capture the page.
const DumpTime = 3 * time.Second

// HoldsSecret reports whether a variable's value is masked from the start of a run.
func HoldsSecret(name string) bool { return mask.IsSecretName(name) || mask.MentionsPassword(name) }

// Config is the settings of playbooks.
type Config struct {
	Timeout  time.Duration `env:"AUTOPILOT_PLAYBOOK_TIMEOUT_SECONDS" default:"300" unit:"1s" help:"Longest run of a playbook"`
	KeepRuns int           `env:"AUTOPILOT_LEDGER_RUNS" default:"1000" help:"How many runs the ledger keeps"`
}

// Validate refuses settings under which no run could be made or recorded.
func (c Config) Validate() error {
	if c.Timeout <= 0 {
		return errors.New("AUTOPILOT_PLAYBOOK_TIMEOUT_SECONDS must be positive")
	}
	if c.KeepRuns == 0 {
		return errors.New("AUTOPILOT_LEDGER_RUNS must be at least 1")
	}
	return nil
}

// Player replays stored playbooks.
type Player struct {
	Timeout  time.Duration
	Store    Store
	Ledger   *ledger.Ledger
	Profiles *profile.Manager
	Filler   *login.Filler
	Files    fileserver.Policy
	Secrets  *mask.Masker

	// stoppedTabs maps a [task] whose last run failed to that run's [tabOrder].
	stoppedTabs sync.Map
}

// Request says what to run.
type Request struct {
	Name string
	// Book, if set, is the playbook, loaded once for a batch. The batch then keeps
	// the account: the run is not counted, and stays in the ledger only if it fails.
	Book *Playbook
	// Vars is nil to leave placeholders as text.
	Vars Vars
	// FromSheet names the variables whose values are cells of a sheet.
	FromSheet []string
	// Profile is a profile or instance to use in place of the playbook's.
	Profile string
	From    Position
	// Resend allows a run that repeats what an earlier one, with the same values, may have sent.
	Resend bool
	// Brief leaves the page's text out of the report of a run that completes.
	Brief bool
	// BeforeSubmit, if set, runs before the input of each step that may submit. An error stops the step.
	BeforeSubmit func(ctx context.Context, at Position) error
	// OnSend, if set, hears of such a step's request as it leaves, on another goroutine.
	OnSend func(at Position, send page.Send)
	// Progress, if set, hears of each top-level step as it starts.
	Progress func(done, total int, message string)

	// isLookup runs the already_done steps in place of the playbook's own.
	isLookup bool
}

// Report is what a run did.
type Report struct {
	Name, Profile string
	// RunID is empty if the run could not be recorded, and so did not start.
	RunID, LedgerPath string
	Outcome           Outcome
	// Said is the site's own words on a submit that did not succeed.
	Said string
	// Sent lists the submits that took effect, or may have. With Repeat, they are those
	// of an earlier run, for which this one was refused.
	Sent   []ledger.Submit
	Repeat bool
	// LoggedOut means that the site asked for a login, which the run could not give.
	LoggedOut bool
	// ResumeAt is where a run can go on and repeat no submit. It is nil if there is no such step.
	ResumeAt Position
	// InLoop means that the run failed inside a loop, where none can resume.
	InLoop bool
	// EndedRefused means that the run completed although the site refused its last submit.
	EndedRefused bool
	// Records names the records that steps acted on.
	Records []string
	// Failure is why the run failed, and FailedAt the step, if one did.
	Failure  string
	FailedAt Position
	// Steps counts those that completed.
	Steps   int
	Results []Result
	Repairs []string
	// Notes are dialogs, tabs and downloads, and faults that did not stop the run.
	Notes []string

	URL string
	// PageText is set after a failure, and when the last step gave no result.
	PageText string
	// Screenshot and Dump are set after a failure.
	Screenshot page.Image
	Dump       *ledger.Dump

	// isAbsent means that a lookup found no record.
	isAbsent bool
}

func (r *Report) warn(err error) {
	if err != nil {
		r.Notes = append(r.Notes, "warning: "+err.Error())
	}
}

// mask covers the texts that a reply may cut, also against secrets that a later
// step brought to light.
func (r *Report) mask(mask func(string) string) {
	for i := range r.Results {
		r.Results[i].Text = mask(r.Results[i].Text)
	}
	for _, lines := range [][]string{r.Repairs, r.Notes, r.Records} {
		for i := range lines {
			lines[i] = mask(lines[i])
		}
	}
	for i := range r.Sent {
		r.Sent[i].Request = mask(r.Sent[i].Request)
	}
	r.Said = mask(r.Said)
	r.Failure, r.URL, r.PageText = mask(r.Failure), mask(r.URL), mask(r.PageText)
}

// Run replays a playbook and records the run, however it ends.
func (p *Player) Run(ctx context.Context, request Request) Report {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	for name, value := range request.Vars {
		if HoldsSecret(name) {
			p.Secrets.Add(value)
		}
	}
	report := Report{Name: request.Name, Outcome: Failed, LedgerPath: p.Ledger.Path()}
	r := &replay{Player: p, Request: request, report: &report, resume: request.From}
	steps, unfit := r.load()
	report.Profile = r.Profile
	log, err := p.Ledger.Begin(ctx, ledger.Run{
		Name: request.Name, StartURL: r.book.StartURL, Profile: report.Profile, FromStep: request.From.String(),
		Digests: r.digests(steps),
	})
	if err != nil {
		report.Failure = err.Error()
		return report
	}
	r.log, report.RunID = log, log.ID()
	use := p.Profiles.Use
	if len(steps) > 0 && steps[0].Action == "navigate" && len(r.From) == 0 {
		use = p.Profiles.Visit
	}
	if err = unfit; err == nil {
		err = use(ctx, report.Profile, func(ctx context.Context, s *profile.Session) error {
			// A run that was ahead of this one on the profile has ended by now.
			if err := r.refuseRepeat(ctx, steps); err != nil {
				return err
			}
			r.page, r.tabs = s.Page, newTabOrder(s.OpenTabs())
			if s.StandIn {
				report.Notes = append(report.Notes, profile.StandInNotice)
			}
			return r.play(ctx, steps)
		})
		if !report.Repeat && request.Book == nil {
			report.warn(p.Store.Count(request.Name, err == nil))
		}
	}
	r.account(ctx, steps, err)
	if err != nil {
		report.Failure = r.explain(ctx, err).Error()
	}
	report.mask(p.Secrets.Mask)
	report.isAbsent = errors.Is(err, errAbsent)
	if request.Book != nil && (err == nil || report.isAbsent) {
		report.warn(log.Discard(ctx))
	} else {
		report.warn(log.End(ctx, ending(ctx, report)))
	}
	return report
}

// load reads the playbook, settles the profile, and refuses a request that
// cannot be met before anything has been done.
func (r *replay) load() (steps []Step, err error) {
	if r.Book != nil {
		r.book = *r.Book
	} else if r.book, err = r.Store.Load(r.Name); err != nil {
		return nil, err
	}
	if r.Profile == "" {
		if r.Profile, err = r.book.ProfileName(); err != nil {
			return nil, err
		}
	}
	if steps, r.login, err = r.book.parse(); err != nil {
		return nil, err
	}
	if r.isLookup {
		if steps, err = r.loadLookup(steps); err != nil {
			return nil, err
		}
	}
	walk(withoutLogin(steps), func(s Step) { r.hasChecks = r.hasChecks || s.Checks != nil && s.Checks.Request != "" })
	r.fromPage = dataNames(steps)
	level := steps
	for _, index := range r.From {
		if index >= len(level) {
			return nil, fmt.Errorf("from_step: there is no step %s; the playbook has %d steps, counted from 0", r.From, len(steps))
		}
		level = level[index].Steps
	}
	remaining := steps
	if len(r.From) > 0 {
		remaining = steps[r.From[0]:]
	}
	return steps, cmp.Or(r.Vars.lacks(r.declared(variables(withoutLogin(remaining)))), r.Vars.refuseNull(remaining))
}

// declared keeps the names that the playbook lists as its variables.
func (r *replay) declared(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(r.book.Variables, name) })
}

// ProfileName is the profile that the playbook runs on.
func (p Playbook) ProfileName() (string, error) {
	if p.Profile != "" {
		return p.Profile, nil
	}
	name, err := profile.NameFor(p.StartURL)
	if err != nil {
		return "", fmt.Errorf("start_url picks the profile: %w", err)
	}
	return name, nil
}

func (r *replay) play(ctx context.Context, steps []Step) error {
	r.page.Events() // from before the run
	r.recallTabs()
	defer r.page.Start(page.Task{})
	err := r.steps(ctx, steps, nil)
	if r.mayRenew(err) {
		if err = r.renewLogin(ctx); err == nil {
			err = r.steps(ctx, steps, nil)
		}
	}
	if err == nil {
		err = r.settleAttempt(ctx, true)
	}
	if err != nil {
		r.log.Stop()
	}
	r.rememberTabs(err != nil)
	if err == nil {
		// Every step is done, so the run stands even if its last pause is cut short.
		r.finish(ctx)
	}
	if failure, ok := errors.AsType[*stepError](err); ok && !errors.Is(err, errAbsent) {
		r.report.FailedAt = failure.At
		r.capture(ctx, failure)
	}
	if dialog := r.page.Dialog(); dialog != "" {
		r.report.Notes = append(r.report.Notes, "Dialog open: "+dialog+"; answer it with handle_dialog.")
	}
	r.report.URL = r.page.URL()
	return err
}

func (r *replay) finish(ctx context.Context) {
	err := r.servePause(ctx)
	r.noteEvents(r.at)
	results := r.report.Results
	endsWithResult := len(results) > 0 && slices.Equal(results[len(results)-1].At, r.at) &&
		slices.Contains([]string{TextResult, ScreenshotResult}, results[len(results)-1].Type)
	if err == nil && !endsWithResult && !r.Brief && r.page.Dialog() == "" {
		r.report.PageText, err = r.page.Text(ctx)
	}
	r.report.warn(err)
}

// capture keeps the page at which a step failed. Nobody is waiting for a
// cancelled run, and its server may be about to exit.
func (r *replay) capture(ctx context.Context, failure *stepError) {
	if errors.Is(ctx.Err(), context.Canceled) || r.page.Life().Err() != nil {
		return
	}
	const longest = 15 * time.Second
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(longest, time.Until(deadline)+DumpTime))
	defer cancel()
	dump := ledger.Dump{Step: failure.At[0], Action: failure.Action, Error: failure.Err.Error(), URL: r.page.URL()}
	html, err := r.page.HTML(ctx)
	if err != nil {
		dump.HTMLError = err.Error()
	}
	if r.report.PageText, err = r.page.Text(ctx); err != nil {
		r.report.PageText = "(unreadable: " + err.Error() + ")"
	}
	if r.report.Screenshot, err = r.page.Screenshot(ctx, page.Shot{}); err != nil {
		dump.ScreenshotError = err.Error()
	}
	r.report.Dump, err = r.log.Dump(dump, html, r.report.Screenshot.Data)
	r.report.warn(err)
}

// explain names the limit when that is what ended a step.
func (r *replay) explain(ctx context.Context, err error) error {
	if _, explained := errors.AsType[*stepError](err); explained || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	seconds := strconv.FormatFloat(r.Timeout.Seconds(), 'f', -1, 64)
	return fmt.Errorf("the run timed out after %s s (AUTOPILOT_PLAYBOOK_TIMEOUT_SECONDS): %w", seconds, err)
}

func ending(ctx context.Context, report Report) ledger.Ending {
	if report.Failure == "" {
		return ledger.Ending{Status: ledger.Completed}
	}
	end := ledger.Ending{Status: ledger.Failed, Error: report.Failure, Dump: report.Dump}
	if report.FailedAt != nil {
		end.FailedStep = &report.FailedAt[0]
	}
	switch {
	case report.Repeat:
	case report.Outcome == Unknown:
		end.Status = ledger.Unknown
	case report.Outcome == Rejected:
		end.Status = ledger.Rejected
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		end.Status = ledger.TimedOut
	case ctx.Err() != nil:
		end.Status = ledger.Cancelled
	}
	return end
}
