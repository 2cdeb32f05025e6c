package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	noNativeProof = "This was a rehearsal in our own interpreter, and is no native proof: Blue Prism did not run."
	// rehearsalRows bounds the log rows, and the rows of each list, in a reply.
	rehearsalRows = 60
	// rehearsalText bounds one value in a reply, in characters.
	rehearsalText = 400
	// outputText bounds the text of an export's output, which is what the caller asked for.
	outputText = 4000
)

// rehearsalRun is a finished rehearsal.
type rehearsalRun struct {
	// artifact is nil for an export.
	artifact *artifact.Artifact
	outcome  *trial.Outcome
	// dir is the rehearsal's own folder.
	dir string
}

type rehearsalReport struct {
	Verdict     trial.Verdict                  `json:"verdict"`
	Summary     string                         `json:"summary"`
	Status      rehearsal.Status               `json:"status"`
	NativeProof bool                           `json:"nativeProof"`
	Note        string                         `json:"note"`
	Failure     *rehearsalFault                `json:"failure,omitempty"`
	Assertions  columnar.Rows[artifact.Result] `json:"assertions,omitempty"`
	Outputs     map[string]json.RawMessage     `json:"outputs,omitempty"`
	Queue       *rehearsalQueue                `json:"queue,omitempty"`
	Queues      []rehearsalQueue               `json:"queues,omitempty"`
	Calls       columnar.Rows[rehearsalCalls]  `json:"calls,omitempty"`
	AutoStubbed []string                       `json:"autoStubbed,omitempty"`
	Files       columnar.Rows[trial.File]      `json:"files,omitempty"`
	Coverage    string                         `json:"coverage,omitempty"`
	Handled     columnar.Rows[rehearsalFault]  `json:"handled,omitempty"`
	Warnings    []string                       `json:"warnings,omitempty"`
	Log         string                         `json:"log"`
	LogFile     string                         `json:"logFile,omitempty"`
	OutputsFile string                         `json:"outputsFile,omitempty"`
	More        string                         `json:"more,omitempty"`
}

type rehearsalFault struct {
	Type       string `json:"type,omitempty"`
	Detail     string `json:"detail"`
	Definition string `json:"definition,omitempty"`
	Page       string `json:"page,omitempty"`
	Stage      string `json:"stage,omitempty"`
	StageID    string `json:"stageId,omitempty"`
	Element    string `json:"element,omitempty"`
	Selector   string `json:"selector,omitempty"`
	CalledFrom string `json:"calledFrom,omitempty"`
}

type rehearsalQueue struct {
	Name       string                       `json:"name"`
	Completed  int                          `json:"completed"`
	Exceptions int                          `json:"exceptions"`
	Pending    int                          `json:"pending"`
	Locked     int                          `json:"locked"`
	Items      columnar.Rows[rehearsalItem] `json:"items,omitempty"`
}

type rehearsalItem struct {
	Key    string              `json:"key"`
	State  rehearsal.ItemState `json:"state"`
	Reason string              `json:"reason,omitempty"`
	Status string              `json:"status,omitempty"`
	Tags   string              `json:"tags,omitempty"`
	// Attempt is left out for the first.
	Attempt int `json:"attempt,omitempty"`
	// Data is shown for an export.
	Data json.RawMessage `json:"data,omitempty"`
}

type rehearsalCalls struct {
	Call  string `json:"call"`
	Count int    `json:"count"`
	// Stubbed counts those that a stub answered.
	Stubbed int `json:"stubbed,omitempty"`
	// Inputs are those of the first calls, when they did not really run.
	Inputs []map[string]json.RawMessage `json:"inputs,omitempty"`
}

func (r rehearsalRun) reply() (tool.Reply, error) {
	whole := r.report()
	report := tool.Fit(rehearsalRows, tool.MaxText, func(n int) rehearsalReport { return r.cut(whole, n) })
	if report.OutputsFile != "" {
		if err := r.outcome.SaveOutputs(report.OutputsFile); err != nil {
			report.OutputsFile = ""
			report.Warnings = append(report.Warnings, "the outputs were not saved: "+err.Error())
		}
	}
	reply, err := tool.Encode(report)
	if r.outcome.Screenshot != nil && report.Verdict != trial.Passed {
		reply.Blocks = append(reply.Blocks, tool.Block{Image: r.outcome.Screenshot, MIMEType: "image/jpeg"})
	}
	return reply, err
}

// shown makes text from the run fit for a reply.
func (r rehearsalRun) shown(text string) string {
	return phrase.Clip(r.outcome.Mask(text), rehearsalText)
}

// report has the parts that do not depend on how many rows fit.
func (r rehearsalRun) report() rehearsalReport {
	o := r.outcome
	report := rehearsalReport{
		Verdict:     o.Verdict,
		Summary:     r.shown(o.Summary),
		Status:      o.Status,
		Note:        noNativeProof,
		AutoStubbed: o.AutoStubbed,
		Files:       o.Files,
		LogFile:     o.Log.File,
	}
	for _, result := range o.Assertions {
		result.Expected = r.shown(result.Expected)
		result.Actual = r.shown(result.Actual)
		result.Source = ""
		report.Assertions = append(report.Assertions, result)
	}
	for _, warning := range o.Warnings {
		report.Warnings = append(report.Warnings, r.shown(warning))
	}
	if len(o.UnusedStubs) > 0 {
		report.Warnings = append(report.Warnings, r.shown("no call reached the stubs "+strings.Join(o.UnusedStubs, ", ")))
	}
	for _, exception := range o.Handled {
		fault := r.fault(exception)
		fault.StageID, fault.CalledFrom = "", ""
		report.Handled = append(report.Handled, fault)
	}
	if o.Failure != nil {
		report.Failure = new(r.fault(o.Failure))
	}
	var coverage trial.Coverage
	coverage.Add(o.Visited)
	if ran, total := coverage.Count(); r.artifact == nil && total > 0 {
		report.Coverage = fmt.Sprintf("%d of %d stages", ran, total)
	}
	return report
}

func (r rehearsalRun) fault(e *rehearsal.Exception) rehearsalFault {
	fault := rehearsalFault{Type: e.Type, Detail: r.shown(e.Detail), Element: e.Element, Selector: r.shown(e.Selector)}
	if stage := e.Stage; stage != nil {
		fault.Definition, fault.Page, fault.Stage, fault.StageID = stage.Page.Definition.Name, stage.Page.Name, stage.Name, stage.ID
	}
	var callers []string
	for _, caller := range e.Callers {
		callers = append(callers, caller.Page.Name+": "+caller.Name)
	}
	fault.CalledFrom = r.shown(strings.Join(callers, " > "))
	return fault
}

// cutter keeps lists short, and remembers what it left out.
type cutter struct{ left []string }

func (c *cutter) keep(total, limit int, what string) int {
	if total > limit {
		c.left = append(c.left, fmt.Sprintf("%d %s", total-limit, what))
	}
	return min(total, limit)
}

// cut keeps n rows of the log and of each list, failed assertions first. What was
// asked for goes last: the log and the details of calls shrink sooner.
func (r rehearsalRun) cut(report rehearsalReport, n int) rehearsalReport {
	var c cutter
	if kept := c.keep(len(report.Assertions), n, "assertions"); kept < len(report.Assertions) {
		report.Assertions = slices.Clone(report.Assertions)
		slices.SortStableFunc(report.Assertions, func(a, b artifact.Result) int { return strings.Compare(string(a.Status), string(b.Status)) })
		report.Assertions = report.Assertions[:kept]
	}
	r.addOutputs(&report, &c, n)
	report.Handled = report.Handled[:c.keep(len(report.Handled), (n+9)/10, "handled exceptions")]
	report.Warnings = report.Warnings[:c.keep(len(report.Warnings), n, "warnings")]
	report.AutoStubbed = report.AutoStubbed[:c.keep(len(report.AutoStubbed), 2*n, "auto-stubbed calls")]
	report.Files = report.Files[:c.keep(len(report.Files), n, "files")]
	for _, queue := range r.outcome.Queues[:c.keep(len(r.outcome.Queues), max(n, 1), "queues")] {
		shown := r.queue(queue, c.keep(len(queue.Items), n, "queue items"))
		if r.artifact != nil && r.artifact.Queue != nil && strings.EqualFold(queue.Name, r.artifact.Queue.Name) {
			report.Queue = &shown
		} else {
			report.Queues = append(report.Queues, shown)
		}
	}
	calls := r.outcome.Calls
	logRows := n
	if r.artifact == nil {
		logRows = n / 3
	} else {
		calls = slices.DeleteFunc(slices.Clone(calls), func(calls *trial.Calls) bool { return calls.Stubbed == 0 })
	}
	for _, made := range calls[:c.keep(len(calls), 2*n, "kinds of call")] {
		report.Calls = append(report.Calls, r.calls(made, n/6))
	}
	// The opening row stays, so that the text is still a whole /getlog reply.
	log := r.outcome.Log
	rows := log.End(c.keep(log.Rows-1, logRows, "earlier log rows"))
	for i := range rows {
		rows[i].Result = phrase.Clip(rows[i].Result, rehearsalText)
	}
	report.Log = strings.ReplaceAll(sessionlog.Format(r.outcome.SessionID, rows), "\r\n", "\n")
	saved := "the whole log"
	if log.Dropped > 0 {
		saved = fmt.Sprintf("the log but for %d rows before its end", log.Dropped)
	}
	if c.left != nil {
		report.More = strings.Join(c.left, ", ") + " not shown; logFile has " + saved + ", which bp_explain_log reads"
	}
	return report
}

// addOutputs names a file for the whole outputs, when it cuts one of an export's.
// An artifact's collection is shown as its number of rows.
func (r rehearsalRun) addOutputs(report *rehearsalReport, c *cutter, n int) {
	names := slices.Sorted(maps.Keys(r.outcome.Outputs))
	kept := c.keep(len(names), n, "outputs")
	rowsLeft, clipped := 0, kept < len(names)
	show := func(text string) string {
		masked := r.outcome.Mask(text)
		shown := phrase.Clip(masked, max(outputText*n/rehearsalRows, rehearsalText))
		clipped = clipped || shown != masked
		return shown
	}
	report.Outputs = map[string]json.RawMessage{}
	for _, name := range names[:kept] {
		value := r.outcome.Outputs[name]
		if r.artifact != nil {
			report.Outputs[name], _ = trial.Shown(expr.TextOf(value.String()), 0, r.shown)
			continue
		}
		shown, left := trial.Shown(value, 2*n, show)
		report.Outputs[name] = shown
		rowsLeft += left
	}
	c.keep(rowsLeft, 0, "rows of outputs (see outputsFile)")
	if clipped || rowsLeft > 0 {
		report.OutputsFile = filepath.Join(r.dir, "outputs.json")
	}
}

func (r rehearsalRun) queue(queue trial.Queue, items int) rehearsalQueue {
	const nestedRows = 3
	shown := rehearsalQueue{
		Name:       queue.Name,
		Completed:  queue.Count(rehearsal.ItemCompleted),
		Exceptions: queue.Count(rehearsal.ItemException),
		Pending:    queue.Count(rehearsal.ItemPending),
		Locked:     queue.Count(rehearsal.ItemLocked),
	}
	for _, item := range queue.Items[:items] {
		row := rehearsalItem{
			Key:    r.shown(item.Key),
			State:  item.State,
			Reason: r.shown(item.Reason),
			Status: r.shown(item.Status),
			Tags:   r.shown(strings.Join(item.Tags, "; ")),
		}
		if item.Attempt > 1 {
			row.Attempt = item.Attempt
		}
		if r.artifact == nil {
			rows, _ := trial.Shown(expr.TableOf(item.Data), nestedRows, r.shown)
			row.Data = rows[1 : len(rows)-1]
		}
		shown.Items = append(shown.Items, row)
	}
	return shown
}

func (r rehearsalRun) calls(made *trial.Calls, detailed int) rehearsalCalls {
	const inputRows = 3
	shown := rehearsalCalls{Call: made.Target, Count: made.Count, Stubbed: made.Stubbed}
	if made.Stubbed == 0 && !slices.Contains(r.outcome.AutoStubbed, made.Target) {
		return shown
	}
	for _, inputs := range made.Inputs[:min(len(made.Inputs), detailed)] {
		values := map[string]json.RawMessage{}
		for name, value := range inputs {
			if mask.IsSecretName(name) {
				value = expr.PasswordOf("")
			}
			values[name], _ = trial.Shown(value, inputRows, r.shown)
		}
		if len(values) > 0 {
			shown.Inputs = append(shown.Inputs, values)
		}
	}
	return shown
}
