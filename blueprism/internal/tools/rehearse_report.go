package tools

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/store"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	noNativeProof = "This was a rehearsal in our own interpreter, and is no native proof: Blue Prism did not run."
	// rehearsalRows bounds the log rows, and the rows of each list, in a reply.
	rehearsalRows = 60
	// rehearsalText bounds one value in a reply, in characters.
	rehearsalText = 400
)

// rehearsalRun is a finished rehearsal.
type rehearsalRun struct {
	artifact *artifact.Artifact
	outcome  *trial.Outcome
	secrets  *mask.Masker
}

type rehearsalReport struct {
	Verdict     trial.Verdict                  `json:"verdict"`
	Summary     string                         `json:"summary"`
	Status      rehearsal.Status               `json:"status"`
	NativeProof bool                           `json:"nativeProof"`
	Note        string                         `json:"note"`
	Failure     *rehearsalFault                `json:"failure,omitempty"`
	Assertions  columnar.Rows[artifact.Result] `json:"assertions,omitempty"`
	Outputs     map[string]string              `json:"outputs,omitempty"`
	Queue       *rehearsalQueue                `json:"queue,omitempty"`
	Handled     columnar.Rows[rehearsalFault]  `json:"handled,omitempty"`
	Warnings    []string                       `json:"warnings,omitempty"`
	Log         string                         `json:"log"`
	LogFile     string                         `json:"logFile,omitempty"`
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
}

func (r rehearsalRun) reply(stateDir string) (tool.Reply, error) {
	report := r.report()
	masked := slices.Clone(r.outcome.Rows)
	for i := range masked {
		masked[i].Result = r.secrets.Mask(masked[i].Result)
	}
	// Only an artifact's latest log is kept.
	report.LogFile = filepath.Join(stateDir, "rehearsals", r.artifact.ID+".log")
	if err := store.WriteFile(report.LogFile, []byte(sessionlog.Format(r.outcome.SessionID, masked))); err != nil {
		report.LogFile, report.Warnings = "", append(report.Warnings, "the log was not saved: "+err.Error())
	}
	reply, err := tool.Encode(tool.Fit(rehearsalRows, tool.MaxText, func(n int) rehearsalReport { return r.cut(report, n) }))
	if r.outcome.Screenshot != nil && report.Verdict != trial.Passed {
		reply.Blocks = append(reply.Blocks, tool.Block{Image: r.outcome.Screenshot, MIMEType: "image/jpeg"})
	}
	return reply, err
}

// shown makes text from the run fit for a reply.
func (r rehearsalRun) shown(text string) string {
	return phrase.Clip(r.secrets.Mask(text), rehearsalText)
}

func (r rehearsalRun) report() rehearsalReport {
	report := rehearsalReport{Status: r.outcome.Status, Note: noNativeProof, Queue: r.queue(), Outputs: map[string]string{}}
	for name, value := range r.outcome.Outputs {
		report.Outputs[name] = r.shown(value.String())
	}
	for _, result := range r.outcome.Assertions {
		result.Expected, result.Actual, result.Source = r.shown(result.Expected), r.shown(result.Actual), ""
		report.Assertions = append(report.Assertions, result)
	}
	for _, warning := range r.outcome.Warnings {
		report.Warnings = append(report.Warnings, r.shown(warning))
	}
	for _, exception := range r.outcome.Handled {
		fault := r.fault(exception)
		fault.StageID, fault.CalledFrom = "", ""
		report.Handled = append(report.Handled, fault)
	}
	if r.outcome.Failure != nil {
		report.Failure = new(r.fault(r.outcome.Failure))
	}
	report.Verdict = r.outcome.Verdict
	report.Summary = r.shown(r.outcome.Summary)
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

func (r rehearsalRun) queue() *rehearsalQueue {
	if r.artifact.Queue == nil {
		return nil
	}
	queue := &rehearsalQueue{Name: r.artifact.Queue.Name}
	counts := map[rehearsal.ItemState]*int{
		rehearsal.ItemCompleted: &queue.Completed, rehearsal.ItemException: &queue.Exceptions,
		rehearsal.ItemPending: &queue.Pending, rehearsal.ItemLocked: &queue.Locked,
	}
	for _, item := range r.outcome.Items {
		*counts[item.State]++
		queue.Items = append(queue.Items, rehearsalItem{r.shown(item.Key), item.State, r.shown(item.Reason)})
	}
	return queue
}

// cut keeps n rows of the log and of each list, failed assertions first.
func (r rehearsalRun) cut(report rehearsalReport, n int) rehearsalReport {
	var left []string
	keep := func(total, limit int, what string) int {
		if total > limit {
			left = append(left, fmt.Sprintf("%d %s", total-limit, what))
		}
		return min(total, limit)
	}
	if kept := keep(len(report.Assertions), n, "assertions"); kept < len(report.Assertions) {
		report.Assertions = slices.Clone(report.Assertions)
		slices.SortStableFunc(report.Assertions, func(a, b artifact.Result) int { return strings.Compare(string(a.Status), string(b.Status)) })
		report.Assertions = report.Assertions[:kept]
	}
	outputs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(report.Outputs))[:keep(len(report.Outputs), n, "outputs")] {
		outputs[name] = report.Outputs[name]
	}
	report.Outputs = outputs
	report.Handled = report.Handled[:keep(len(report.Handled), (n+9)/10, "handled exceptions")]
	report.Warnings = report.Warnings[:keep(len(report.Warnings), n, "warnings")]
	if report.Queue != nil {
		report.Queue = new(*report.Queue)
		report.Queue.Items = report.Queue.Items[:keep(len(report.Queue.Items), n, "queue items")]
	}
	// The opening row stays, so that the text is still a whole /getlog reply.
	rows := slices.Concat(r.outcome.Rows[:1], r.outcome.Rows[len(r.outcome.Rows)-keep(len(r.outcome.Rows)-1, n, "earlier log rows"):])
	for i := range rows {
		rows[i].Result = r.shown(rows[i].Result)
	}
	report.Log = strings.ReplaceAll(sessionlog.Format(r.outcome.SessionID, rows), "\r\n", "\n")
	if left != nil {
		report.More = strings.Join(left, ", ") + " not shown; logFile has the whole log, which bp_explain_log reads"
	}
	return report
}
