package trial

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// answerSetup is one answer of a stub.
type answerSetup struct {
	Outputs   Members `json:"outputs"`
	Exception *struct {
		Type   string `json:"type"`
		Detail string `json:"detail"`
	} `json:"exception"`
	// Choice names a choice of a Wait stage, or is "timeout".
	Choice string `json:"choice"`
	// Value is the result of a function.
	Value json.RawMessage `json:"value"`
}

// stub answers calls in turn. Its last answer repeats.
type stub struct {
	name    string
	answers []rehearsal.Answer
	choices []string
	calls   int
}

func (s *stub) next(stage *model.Stage) *rehearsal.Answer {
	turn := min(s.calls, len(s.answers)-1)
	s.calls++
	answer := s.answers[turn]
	answer.Choice, _ = choiceOf(stage, s.choices[turn])
	return &answer
}

// choiceOf finds a choice by name. A blank name means the first.
func choiceOf(stage *model.Stage, name string) (index int, found bool) {
	i := slices.IndexFunc(stage.Choices, func(choice model.Choice) bool { return model.SameName(choice.Name, name) })
	if i < 0 && model.SameName(name, "timeout") {
		return rehearsal.TimedOut, stage.Type == model.WaitStart
	}
	return max(i, 0), i >= 0
}

// stubs reads a case's stubs, and returns them with the one that answers at each site.
func (r valueReader) stubs(known targets, given Members) (all []*stub, bySite map[site]*stub, err error) {
	bySite = map[site]*stub{}
	ranks := map[site]int{}
	var faults []error
	for _, name := range given.names() {
		sites, err := known.find(name)
		var s *stub
		if err == nil {
			s, err = r.stub(name, sites, given[name])
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("stubs[%q]: %w", name, err))
			continue
		}
		all = append(all, s)
		for _, at := range sites {
			if bySite[at.site] == nil || at.rank > ranks[at.site] {
				bySite[at.site], ranks[at.site] = s, at.rank
			}
		}
	}
	return all, bySite, errors.Join(faults...)
}

func (r valueReader) stub(name string, sites []namedSite, raw json.RawMessage) (*stub, error) {
	const want = `want {"outputs":{...}}, {"exception":{"type","detail"}}, {"choice":...} for a wait, {"value":...} for a function, or a list of these`
	setups, err := oneOrMany[answerSetup](raw)
	if err != nil || len(setups) == 0 {
		return nil, fmt.Errorf("%w; %s", cmp.Or(err, errors.New("the list is empty")), want)
	}
	s := &stub{name: name}
	for _, setup := range setups {
		answer, err := r.answer(sites, setup)
		if err != nil {
			return nil, err
		}
		s.answers = append(s.answers, answer)
		s.choices = append(s.choices, setup.Choice)
	}
	return s, nil
}

func outputsAt(sites []namedSite) (outputs []model.Parameter) {
	for _, at := range sites {
		if at.stage == nil {
			return []model.Parameter{{Name: rehearsal.FunctionResult, Type: string(expr.ResultOf(at.function))}}
		}
		outputs = append(outputs, rehearsal.OutputsOf(at.stage)...)
	}
	return outputs
}

func (r valueReader) answer(sites []namedSite, setup answerSetup) (rehearsal.Answer, error) {
	answer := rehearsal.Answer{Outputs: rehearsal.Values{}}
	if thrown := setup.Exception; thrown != nil {
		answer.Exception = &rehearsal.Exception{Type: cmp.Or(thrown.Type, "System Exception"), Detail: thrown.Detail}
	}
	if setup.Value != nil {
		setup.Outputs = Members{rehearsal.FunctionResult: setup.Value}
	}
	hasChoice := func(at namedSite) bool {
		if at.stage == nil {
			return false
		}
		_, found := choiceOf(at.stage, setup.Choice)
		return found
	}
	if setup.Choice != "" && !slices.ContainsFunc(sites, hasChoice) {
		return answer, fmt.Errorf("no Wait stage of this name has the choice %q; name one of its choices, or timeout", setup.Choice)
	}
	outputs := outputsAt(sites)
	for _, name := range setup.Outputs.names() {
		found := false
		for _, output := range outputs {
			if !model.SameName(output.Name, name) {
				continue
			}
			found = true
			value, err := r.read(setup.Outputs[name], expr.TypeNamed(output.Type))
			if err != nil {
				return answer, fmt.Errorf("outputs.%s %w", name, err)
			}
			answer.Outputs[output.Name] = value
		}
		if !found {
			return answer, fmt.Errorf("outputs.%s is not an output of the call, which has %q", name, parameterNames(outputs))
		}
	}
	return answer, nil
}

func parameterNames(parameters []model.Parameter) []string {
	names := []string{}
	for _, parameter := range parameters {
		names = append(names, parameter.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Calls is all the calls to one target.
type Calls struct {
	Target string
	Count  int
	// Stubbed counts those that a stub answered.
	Stubbed int
	// Inputs are those of the first calls.
	Inputs []rehearsal.Values
}

// maxRecorded bounds the calls to one target whose inputs are kept for a reply.
const maxRecorded = 10

func (c *Calls) record(inputs rehearsal.Values, limit int) {
	c.Count++
	if len(c.Inputs) < limit {
		c.Inputs = append(c.Inputs, inputs)
	}
}

// switchboard is the hook of a rehearsal. It answers from the stubs, and records the calls.
type switchboard struct {
	exports *model.Exports
	stubs   map[site]*stub
	// watched has the expectations that count the calls at a site.
	watched map[site][]*callExpectation
	// calls are in the order of first use.
	calls    []*Calls
	bySite   map[site]*Calls
	byTarget map[string]*Calls
}

func newSwitchboard(exports *model.Exports) *switchboard {
	return &switchboard{exports: exports, bySite: map[site]*Calls{}, byTarget: map[string]*Calls{}}
}

func (b *switchboard) hook(call rehearsal.Call) *rehearsal.Answer {
	at := siteOf(call)
	for _, expectation := range b.watched[at] {
		expectation.made.record(call.Inputs, len(expectation.inputs))
	}
	s := b.stubs[at]
	// Pages and functions are the process's own work, and are listed only when stubbed.
	if s == nil && (call.Function != "" || call.Stage.Type == model.SubSheet) {
		return nil
	}
	calls := b.callsTo(call)
	calls.record(call.Inputs, maxRecorded)
	if s == nil {
		return nil
	}
	calls.Stubbed++
	return s.next(call.Stage)
}

func (b *switchboard) callsTo(call rehearsal.Call) *Calls {
	at := siteOf(call)
	if calls := b.bySite[at]; calls != nil {
		return calls
	}
	target := call.Target(b.exports)
	if b.byTarget[target] == nil {
		b.byTarget[target] = &Calls{Target: target}
		b.calls = append(b.calls, b.byTarget[target])
	}
	b.bySite[at] = b.byTarget[target]
	return b.bySite[at]
}
