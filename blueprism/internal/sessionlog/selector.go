package sessionlog

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
)

const (
	maxElements = 8
	maxSelector = 600
	// maxLookups bounds the data items traced for one dynamic attribute.
	maxLookups = 16
)

var (
	// engineError is the recalled wording of an engine error. It only ever narrows a search.
	engineError   = regexp.MustCompile(`step (\d+) in \w+ Stage '(.*?)' on page '(.*?)'`)
	timeoutResult = regexp.MustCompile(`(?i)^\(\d+\) .*timed? ?out`)
	errUnknown    = errors.New("the log does not show the value")
)

// Element is an element of the application model, as a step used it.
type Element struct {
	Name   string `json:"element"`
	Action string `json:"action,omitempty"`
	// Selector lists the attributes in use. A dynamic one has its value if the log
	// shows it, and otherwise its expression.
	Selector string `json:"selector,omitempty"`
}

func (x *explainer) addElements(incident *Incident, e *thrown) {
	stage, row := x.steps[e.origin].stage, e.origin
	if page := x.index.callee(stage); page != nil {
		if stage = x.thrower(page, e.Exception); stage == nil {
			x.note("An exception came out of %s / %s, whose own stages left no ERROR row; turn on their logging to see where.", x.name(page.Definition.Name), x.name(page.Name))
			return
		}
		incident.Inside, row = new(x.stagePlace(stage)), -1
	}
	if stage.Type == model.Exception {
		if stage, row = x.waitBefore(stage, row); stage == nil {
			return
		}
		incident.Wait = x.name(stage.Name)
	}
	steps := slices.Collect(stage.Operations())
	if match := engineError.FindStringSubmatch(e.Detail); match != nil && stage.Type != model.WaitStart {
		if n, _ := strconv.Atoi(match[1]); 1 <= n && n <= len(steps) {
			steps = steps[n-1 : n]
		}
	}
	application := x.index.exports.Application(stage.Page.Definition)
	for _, step := range steps[:min(len(steps), maxElements)] {
		if element := application.Element(step.Element); element != nil {
			incident.Elements = append(incident.Elements, Element{x.name(element.Name), x.name(step.Action), x.selector(element, step, row)})
		}
	}
	if len(steps) > maxElements || len(steps) > 1 && stage.Type != model.WaitStart {
		x.note("%s uses %d elements, and the log does not single one out; bp_outline shows its page.", x.stagePlace(stage), len(steps))
	}
}

// thrower finds the one stage of a called page that an exception's text fits.
func (x *explainer) thrower(page *model.Page, e Exception) *model.Stage {
	fits := func(s *model.Stage) bool {
		return s.Throw != nil && s.Throw.Type == e.Type && strings.TrimSpace(s.Throw.Detail) == expr.Quote(e.Detail)
	}
	if match := engineError.FindStringSubmatch(e.Detail); match != nil {
		if named := page.Definition.PageNamed(match[3]); named != nil {
			page = named
		}
		fits = func(s *model.Stage) bool { return s.Name == match[2] && len(s.Steps) > 0 }
	}
	return sole(page.Stages, fits)
}

func sole(stages []*model.Stage, fits func(*model.Stage) bool) *model.Stage {
	if at := slices.IndexFunc(stages, fits); at >= 0 && !slices.ContainsFunc(stages[at+1:], fits) {
		return stages[at]
	}
	return nil
}

// waitBefore returns the wait whose timeout led to an Exception stage, and a row
// from which to trace its values.
func (x *explainer) waitBefore(exception *model.Stage, row int) (*model.Stage, int) {
	timesOutHere := func(s *model.Stage) bool {
		return s.Type == model.WaitStart && s.Partner != nil && leadsTo(s.Partner, exception)
	}
	for previous := range x.earlier(row) {
		stage := x.steps[previous].stage
		if stage != nil && stage.Type == model.WaitEnd {
			stage = stage.Partner
		}
		if stage == nil || stage.Type != model.WaitStart {
			continue
		}
		// The timeout is numbered after the choices.
		if timesOutHere(stage) || strings.HasPrefix(x.rows[previous].Result, fmt.Sprintf("(%d)", len(stage.Choices)+1)) && !x.actsAfter(previous, row) {
			return stage, previous
		}
		break
	}
	return sole(exception.Page.Stages, timesOutHere), row
}

// actsAfter reports whether the page decided or did anything between two rows.
func (x *explainer) actsAfter(from, to int) bool {
	for row := range x.earlier(to) {
		if s := x.steps[row].stage; row > from && (s == nil || len(s.Steps) > 0 || s.Type == model.Decision || s.Type == model.ChoiceStart) {
			return true
		}
	}
	return false
}

// earlier yields the rows of a row's frame before it, latest first.
func (x *explainer) earlier(row int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := row; at >= 0; {
			if at = x.steps[at].previous; at < 0 || !yield(at) {
				return
			}
		}
	}
}

func (x *explainer) selector(element *model.Element, step model.Step, row int) string {
	var parts []string
	for _, attribute := range element.Selector() {
		part := attribute.Name + "=" + attribute.Value
		if attribute.IsDynamic() {
			part = attribute.Name + " is dynamic"
			if at := slices.IndexFunc(step.Parameters, func(p model.ElementParameter) bool { return p.Name == attribute.Name }); at >= 0 {
				source := step.Parameters[at].Expression
				part += ": " + source
				if value, err := (history{x, row, new(maxLookups)}).evaluate(source); err == nil {
					part = attribute.Name + "=" + value.String()
				}
			}
		} else if attribute.Comparison != "" {
			part += " (" + attribute.Comparison + ")"
		}
		parts = append(parts, part)
	}
	return x.text(strings.Join(parts, "; "), maxSelector)
}

// history is an [expr.Env] that works out what data items held just before a row.
type history struct {
	x       *explainer
	row     int
	lookups *int
}

func (h history) at(row int) history { return history{h.x, row, h.lookups} }

func (h history) evaluate(source string) (expr.Value, error) {
	parsed, err := expr.Parse(source)
	if err != nil {
		return expr.Value{}, err
	}
	for function := range parsed.Functions() {
		if slices.Contains([]string{"now", "today", "localtime", "utctime"}, strings.ToLower(function)) {
			return expr.Value{}, errUnknown
		}
	}
	return parsed.Eval(h)
}

func (history) Now() time.Time { return time.Time{} }

func (history) Session(string) (expr.Value, error) { return expr.Value{}, errUnknown }

// Item finds the last stage that set the item. It gives up if any stage that
// could have done so would not show among the page's rows.
func (h history) Item(name string) (expr.Value, error) {
	if *h.lookups--; *h.lookups < 0 || h.row < 0 || h.x.steps[h.row].stage == nil {
		return expr.Value{}, errUnknown
	}
	page := h.x.steps[h.row].stage.Page
	item := page.Item(name)
	if item == nil || item.Type != model.Data || item.Item.Exposure != "" || secret.Item(page, name) {
		return expr.Value{}, errUnknown
	}
	setters := slices.DeleteFunc(slices.Clone(page.Definition.Stages), func(s *model.Stage) bool {
		return s.Page == nil || !sets(s, name) || s.Page.Item(name) != item
	})
	if len(setters) == 0 {
		return expr.Decode(expr.TypeNamed(item.Item.DataType), item.Item.Initial)
	}
	if slices.ContainsFunc(setters, func(s *model.Stage) bool {
		return s.Page != page || s.Logging != model.LogAlways && s.Type != model.Start
	}) {
		return expr.Value{}, errUnknown
	}
	for row := range h.x.earlier(h.row) {
		if stage := h.x.steps[row].stage; stage != page.Start && slices.Contains(setters, stage) {
			return h.setBy(row, name, expr.TypeNamed(item.Item.DataType))
		}
	}
	return h.passedIn(name)
}

func sets(stage *model.Stage, name string) bool {
	stores := func(p model.Parameter) bool { return p.Item == name }
	return stage.Type == model.Start && slices.ContainsFunc(stage.Inputs, stores) ||
		stage.Type != model.End && slices.ContainsFunc(stage.Outputs, stores) ||
		slices.ContainsFunc(stage.Assignments, func(a model.Assignment) bool { return a.Item == name }) ||
		slices.ContainsFunc(stage.Steps, func(s model.Step) bool { return s.Item == name })
}

// setBy takes a Calculation's value from the log, and follows a call's output to
// the End of the page that it called.
func (h history) setBy(row int, name string, dataType expr.Type) (expr.Value, error) {
	stage := h.x.steps[row].stage
	if _, failed := h.x.rows[row].Exception(); failed {
		return expr.Value{}, errUnknown
	}
	if stage.Type == model.Calculation {
		return expr.Decode(dataType, h.x.rows[row].Result)
	}
	output := slices.IndexFunc(stage.Outputs, func(p model.Parameter) bool { return p.Item == name })
	for end := h.row - 1; end > row && output >= 0; end-- {
		if s := h.x.steps[end]; s.frame.caller == row && s.stage != nil && s.stage.Type == model.End {
			if at := slices.IndexFunc(s.stage.Outputs, func(p model.Parameter) bool { return p.Name == stage.Outputs[output].Name }); at >= 0 {
				return h.at(end).Item(s.stage.Outputs[at].Item)
			}
		}
	}
	return expr.Value{}, errUnknown
}

// passedIn evaluates what the page's caller gave for the input that fills an item.
func (h history) passedIn(name string) (expr.Value, error) {
	here := h.x.steps[h.row]
	page, caller := here.stage.Page, h.x.stageAt(here.frame.caller)
	if page.Start == nil || h.x.index.callee(caller) != page {
		return expr.Value{}, errUnknown
	}
	input := slices.IndexFunc(page.Start.Inputs, func(p model.Parameter) bool { return p.Item == name })
	if input < 0 {
		return expr.Value{}, errUnknown
	}
	return h.at(here.frame.caller).evaluate(caller.Input(page.Start.Inputs[input].Name))
}
