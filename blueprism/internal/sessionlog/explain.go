package sessionlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
)

// The bounds of an explanation.
const (
	maxOtherErrors = 20
	maxCallers     = 12
	maxName        = 120
	maxDetail      = 800
)

// Ending is how a session ended.
type Ending string

const (
	Completed Ending = "completed"
	Failed    Ending = "failed"
	// Unfinished is a session that is running or was stopped, or a log that does not say.
	Unfinished Ending = "unfinished"
)

// Options adjust an explanation. The zero value is ready.
type Options struct {
	// Ending is Blue Prism's own word, if known. Otherwise the log decides.
	Ending Ending
	// Record, if known, tells the failure from handled exceptions, and stands in for an unlogged one.
	Record *Record
	// Mask hides secrets in every text that the explanation quotes.
	Mask func(string) string
}

// Explanation is what a log shows.
type Explanation struct {
	Verdict Ending `json:"verdict"`
	Summary string `json:"summary"`
	// Failure is the exception that ended the session, or that its log ends on.
	Failure *Incident `json:"failure,omitempty"`
	// OtherErrors has the first distinct exceptions among OtherErrorCount.
	OtherErrorCount int                     `json:"otherErrorCount,omitempty"`
	OtherErrors     columnar.Rows[Incident] `json:"otherErrors,omitempty"`
	Timing          *Timing                 `json:"time,omitempty"`
	Notes           []string                `json:"notes,omitempty"`
}

// Place is a stage. Without the exports, only its name may be known.
type Place struct {
	Process string `json:"process,omitempty"`
	Object  string `json:"object,omitempty"`
	Page    string `json:"page,omitempty"`
	Stage   string `json:"stage"`
}

func (p Place) String() string {
	return strings.Join(slices.DeleteFunc([]string{p.Process, p.Object, p.Page, p.Stage}, func(s string) bool { return s == "" }), " / ")
}

// Incident is an exception at its origin.
type Incident struct {
	Place
	StageType string `json:"stageType,omitempty"`
	StageID   string `json:"stageId,omitempty"`
	Type      string `json:"type,omitempty"`
	Detail    string `json:"detail,omitempty"`
	// Handled is nil when the log does not show it.
	Handled   *bool  `json:"handled,omitempty"`
	HandledAt string `json:"handledAt,omitempty"`
	// Count is how often it arose, if more than once.
	Count int `json:"count,omitempty"`
	// Row counts from 1, and is 0 for a failure that was not logged.
	Row int    `json:"row,omitempty"`
	At  string `json:"at,omitempty"`
	// Wait is the wait whose timeout led to the stage.
	Wait string `json:"timedOutWait,omitempty"`
	// Elements are those that the stage, or Wait, was using.
	Elements []Element `json:"elements,omitempty"`
	// CallChain has the stages that called it, outermost first.
	CallChain []string `json:"callChain,omitempty"`
	// During is an earlier exception that was being dealt with, which this one may hide.
	During string `json:"whileRecoveringFrom,omitempty"`
	// Inside is the unlogged stage, within the call, that the message points to.
	Inside *Place `json:"probablyInside,omitempty"`
	// Candidates replace the place when the row fits several stages.
	Candidates []string `json:"candidates,omitempty"`
}

type explainer struct {
	*trace
	log   *Log
	mask  func(string) string
	notes []string
}

// Explain finds how a session ended, where its exceptions arose and where its
// time went. Its cost is linear in the rows, and its result is bounded.
func Explain(log *Log, index *Index, options Options) Explanation {
	x := &explainer{trace: follow(log, index), log: log, mask: options.Mask}
	ending, failure := x.conclude(options)
	result := Explanation{Verdict: ending}
	if failure != nil {
		result.Failure = new(x.describe(failure))
	} else if ending == Failed {
		result.Failure = x.fromRecord(options.Record)
	}
	if result.Failure != nil {
		result.Failure.HandledAt = ""
		if ending == Failed {
			result.Failure.Handled = new(false)
		}
	}
	result.OtherErrorCount, result.OtherErrors = x.others(failure, ending)
	if !log.Partial {
		result.Timing = x.timing()
	}
	result.Summary = x.summarize(result)
	x.noteVersion()
	result.Notes = x.notes
	return result
}

func (x *explainer) conclude(options Options) (Ending, *thrown) {
	known := options.Ending
	last := cmp.Or(x.escaped, x.flying)
	switch {
	case known == Failed && last == nil:
		for _, e := range slices.Backward(x.errors) {
			if !e.resumed && options.Record.agrees(e) {
				x.note("The log goes on after this exception, so the stage that ended the session is not logged.")
				return Failed, e
			}
		}
		return Failed, nil
	case known == Failed:
		if !options.Record.agrees(last) {
			x.note("The session's record gives another message: %s.", x.exception(options.Record.Exception))
		}
		return Failed, last
	case known != "":
		return known, nil
	case x.ended:
		return Completed, nil
	case last == nil:
		return Unfinished, nil
	}
	if catcher := x.handler(last); catcher != nil && x.escaped == nil {
		x.note("In the exports, %s covers this exception. Check the session's status: the log may be cut short.", x.stagePlace(catcher))
		if catcher.Logging != model.LogAlways {
			return Unfinished, last
		}
	} else if stage := x.steps[last.latest].stage; stage != nil && !isMain(stage.Page) && x.escaped == nil {
		x.note("No row shows this exception reaching the main page. Check the session's status: an unlogged caller may have caught it.")
	}
	return Failed, last
}

// handler returns a Recover that would catch an exception after its last row.
func (x *explainer) handler(e *thrown) *model.Stage {
	for row := e.latest; row >= 0; row = x.steps[row].frame.caller {
		s := x.steps[row]
		if s.stage == nil || inRecovery(s.stage) || s.stage.Throw != nil && s.stage.Throw.Rethrow {
			continue
		}
		if catcher := s.stage.Page.Handler(s.stage); catcher != nil {
			return catcher
		}
	}
	return nil
}

// others groups the remaining exceptions by stage and text.
func (x *explainer) others(failure *thrown, ending Ending) (total int, incidents []Incident) {
	type kind struct {
		*match
		Exception
	}
	position := map[kind]int{}
	for _, e := range x.errors {
		if e == failure {
			continue
		}
		total++
		key := kind{x.steps[e.origin].match, e.Exception}
		if at, seen := position[key]; seen {
			incidents[at].Count = max(incidents[at].Count, 1) + 1
		} else if len(incidents) < maxOtherErrors {
			incident := x.describe(e)
			if len(incident.Elements) > 2 {
				incident.Elements = nil
			}
			if ending == Completed && !x.steps[e.origin].frame.teardown {
				incident.Handled = new(true)
			}
			position[key], incidents = len(incidents), append(incidents, incident)
		}
	}
	return total, incidents
}

func (x *explainer) describe(e *thrown) Incident {
	s, row := x.steps[e.origin], x.rows[e.origin]
	incident := Incident{
		Place: x.place(e.origin), StageType: x.name(string(s.stageType())), StageID: x.name(row.StageID),
		Type: x.name(e.Type), Detail: x.text(e.Detail, maxDetail), Row: x.number(e.origin), At: x.clock(timeOf(row)),
	}
	if e.caught >= 0 {
		incident.Handled = new(true)
		if x.steps[e.caught].stageType() == model.Recover {
			incident.HandledAt = x.place(e.caught).String()
		}
	}
	if e.during != nil {
		incident.During = fmt.Sprintf("%s at %s (row %d)", x.exception(e.during.Exception), x.place(e.during.origin), x.number(e.during.origin))
	}
	callers := x.callers(e)
	if extra := len(callers) - maxCallers; extra > 0 {
		incident.CallChain, callers = []string{fmt.Sprintf("… %d calls", extra)}, callers[extra:]
	}
	for _, caller := range callers {
		incident.CallChain = append(incident.CallChain, x.place(caller).String())
	}
	switch {
	case s.stage == nil:
		if s.previous >= 0 && timeoutResult.MatchString(x.rows[s.previous].Result) {
			incident.Wait = x.name(x.rows[s.previous].StageName)
		}
	case !s.certain:
		for _, candidate := range s.stages[:min(len(s.stages), 5)] {
			incident.Candidates = append(incident.Candidates, x.stagePlace(candidate).String())
		}
		if !x.samePlace(s.stages) {
			break
		}
		fallthrough
	default:
		x.addElements(&incident, e)
	}
	return incident
}

// number is the place of a row in the whole log, from 1.
func (x *explainer) number(row int) int { return cmp.Or(x.rows[row].Number, row+1) }

// samePlace holds for one stage in several copies of an export.
func (x *explainer) samePlace(stages []*model.Stage) bool {
	first := stages[0]
	return !slices.ContainsFunc(stages, func(s *model.Stage) bool {
		return s.ID != first.ID || s.Page.Name != first.Page.Name || s.Page.Definition.Name != first.Page.Definition.Name
	})
}

func (x *explainer) place(row int) Place {
	s := x.steps[row]
	if s.stage != nil && (s.certain || x.samePlace(s.stages)) {
		return x.stagePlace(s.stage)
	}
	place := Place{Process: x.name(s.definition), Page: x.name(s.page), Stage: x.name(s.name)}
	if v := x.rows[row].Viewer; v != nil && v.inObject() {
		place.Process, place.Object = "", place.Process
	}
	return place
}

func (x *explainer) stagePlace(stage *model.Stage) Place {
	place := Place{Process: x.name(stage.Page.Definition.Name), Page: x.name(stage.Page.Name), Stage: x.name(stage.Name)}
	if stage.Page.Definition.Object {
		place.Process, place.Object = "", place.Process
	}
	return place
}

func (x *explainer) summarize(result Explanation) string {
	var summary string
	switch f := result.Failure; {
	case f != nil && result.Verdict == Failed:
		summary = fmt.Sprintf("Failed at %s with an unhandled %s.", f.Place, x.exception(Exception{f.Type, f.Detail}))
	case f != nil:
		summary = fmt.Sprintf("The log ends on an exception at %s, which an unlogged Recover may have caught.", f.Place)
	case result.Verdict == Failed:
		summary = "Failed, but no logged stage shows where; turn on the logging of errors."
	case result.Verdict == Completed:
		summary = "The process reached its End, which does not prove the business result."
	default:
		summary = "The log shows no end and no unhandled error: the process is still running, was stopped, or does not log its End."
		if last := len(x.rows) - 1; last >= 0 && x.rows[last].StageID != NoStage {
			summary += fmt.Sprintf(" Its last stage is %s.", x.place(last))
		}
	}
	if result.OtherErrorCount > 0 {
		summary += fmt.Sprintf(" Exceptions that did not end it: %d.", result.OtherErrorCount)
	}
	return summary
}

func (x *explainer) note(format string, arguments ...any) {
	if note := fmt.Sprintf(format, arguments...); !slices.Contains(x.notes, note) {
		x.notes = append(x.notes, note)
	}
}

func (x *explainer) exception(e Exception) string {
	if e.Type == "" {
		e.Type = "error"
	}
	return x.name(e.Type) + ": " + x.text(e.Detail, maxDetail/4)
}

func (x *explainer) name(text string) string { return x.text(text, maxName) }

// text masks before it cuts, so that no part of a secret is left.
func (x *explainer) text(text string, limit int) string {
	if x.mask != nil {
		text = x.mask(text)
	}
	return phrase.Line(secret.Scrub(text), limit)
}

// clock leaves out a date that could be misread.
func (x *explainer) clock(at time.Time) string {
	switch {
	case at.IsZero():
		return ""
	case x.log.AmbiguousDate != "":
		return at.Format(time.TimeOnly)
	}
	return at.Format(time.DateTime)
}
