package plan

import (
	"maps"
	"regexp"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/sendkeys"
)

func (s *scope) checkBody() {
	if !s.steps(s.page.Steps, s.page.Path+".steps") {
		s.fault(s.page.Path+".steps", "every path raises, so the page can never end; put the raise under a decide")
	}
}

// steps checks a sequence, and reports whether the flow can come out of its end.
func (s *scope) steps(steps []Step, path string) (continues bool) {
	continues = true
	for i := range steps {
		steps[i].Path = index(path, i)
		if !continues {
			s.fault(steps[i].Path, "can never run, because the step before always raises")
		}
		continues = s.step(&steps[i])
	}
	return continues
}

func (s *scope) step(step *Step) (continues bool) {
	path := step.Path
	form, known := formOf(step.Do)
	switch {
	case !known:
		s.raised++ // the decoder has reported it
		return true
	case form.ObjectOnly && s.object == nil:
		s.fault(path+".do", "a process cannot drive the browser; put %s in an object's action and call that", step.Do)
		return true
	case step.Name != "":
		s.checkName(step.Name, path+".name")
	}

	switch step.Do {
	case Wait:
		return s.wait(step)
	case Decide:
		return s.decide(step)
	case Try:
		return s.try(step)
	case Retry:
		s.retry(step)
	case While:
		s.while(step)
	case AddRow:
		s.addRow(step)
	case SetStatus, Tag:
		s.markItem(step)
	case Raise:
		s.required(step.Detail, expr.Text, path+".detail")
		if step.Detail != nil && step.Detail.Source == `""` {
			s.fault(path+".detail", "is blank; say what went wrong")
		}
		return false
	case Loop:
		s.loop(step)
	case Calculate:
		s.calculate(step)
	case CallPage:
		s.call(&step.Call, path)
		s.outputs(step)
	case Credential:
		s.credential(step)
	case Launch, Close:
		s.lifecycle(step)
	case Navigate:
		s.required(step.URL, expr.Text, path+".url")
		if step.URL != nil && step.URL.Literal != nil {
			s.checkURL(step.URL.Literal.Text, path+".url")
		}
		s.target(&step.Target, path)
	case Write, Read, Click, Select, ReadTable, Press:
		s.interaction(step)
	}
	return true
}

// required checks a value that the decoder has already reported if it is missing.
func (s *scope) required(v *Value, want expr.Type, path string) {
	if v != nil {
		s.value(v, want, path)
	}
}

func (s *scope) calculate(step *Step) {
	result := Item{Type: s.expression(step.Expression, step.Path+".expression")}
	if item := s.bare(step.Expression); item != nil {
		result.Fields = item.Fields
	}
	receiver := s.store(step.Into, result, step.Path+".into")
	s.checkNoSecret(step.Expression, receiver, step.Path+".expression")
}

func (s *scope) credential(step *Step) {
	s.checkName(step.Credential, step.Path+".credential")
	if step.Username == "" && step.Password == "" {
		s.fault(step.Path+".password", "name the items that take username, password or both")
	}
	if step.Username != "" {
		s.store(step.Username, Item{Type: expr.Text}, step.Path+".username")
	}
	if step.Password != "" {
		s.store(step.Password, Item{Type: expr.Password}, step.Path+".password")
	}
}

func (s *scope) lifecycle(step *Step) {
	if !s.object.Launches() {
		s.fault(step.Path+".do", "%s belongs in the lifecycle object, the one that has a url", step.Do)
		return
	}
	this := map[string]bool{s.object.Name: true}
	if step.Do == Close {
		s.flow.closes = with(s.flow.closes, this)
		return
	}
	s.flow.launches = with(s.flow.launches, this)
	s.target(&step.Target, step.Path)
}

// target resolves an element, and checks the text for its variables.
func (s *scope) target(t *Target, path string) {
	var variables []string
	if t.Resolved = s.elements[t.Element]; t.Resolved == nil {
		s.choose(path+".element", maps.Keys(s.elements), "this object has no element called %.80q", t.Element)
	} else {
		variables = t.Resolved.Template.Variables()
	}
	for _, name := range variables {
		if _, given := t.With[name]; !given {
			s.fault(member(path+".with", name), "missing; the element's XPath uses $%s", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.With)) {
		if t.Resolved != nil && !slices.Contains(variables, name) {
			s.choose(member(path+".with", name), slices.Values(variables), "the element's XPath has no such $variable")
		}
		value := t.With[name]
		s.value(&value, expr.Text, member(path+".with", name))
		t.With[name] = value
	}
}

func (s *scope) wait(step *Step) (continues bool) {
	if len(step.Any) == 0 {
		s.outcome(&step.Target, step.Value, step.Absent, step.Path)
		return true
	}
	if step.Element != "" || len(step.With) > 0 || step.Value != nil || step.Absent {
		s.fault(step.Path+".any", "give either any, or element with its with, value and absent")
	}
	for i := range step.Any {
		outcome, path := &step.Any[i], index(step.Path+".any", i)
		s.outcome(&outcome.Target, outcome.Value, outcome.Absent, path)
		continues = s.steps(outcome.Steps, path+".steps") || continues
	}
	return continues
}

func (s *scope) outcome(t *Target, value *Value, absent bool, path string) {
	s.target(t, path)
	s.required(value, expr.Text, path+".value")
	if value != nil && absent {
		s.fault(path+".absent", "give either value or absent")
	}
}

// fieldTypes are the elements whose state is their value, and not their text.
var fieldTypes = []string{"WebTextEdit", "WebList", "WebCheckBox", "WebRadio"}

// Operation is the kind and id of the native step that an interaction becomes.
func (s *Step) Operation() (catalog.Kind, string) {
	switch {
	case s.Do == Write:
		return catalog.Write, "WebWrite"
	case s.Do == Click:
		return catalog.Navigate, "WebClick"
	case s.Do == Press:
		return catalog.Navigate, "WebSendKeys"
	case s.Do == Select:
		return catalog.Navigate, "WebSelectListItem"
	case s.Do == ReadTable:
		return catalog.Read, "WebGetTableItems"
	case s.Attribute != "":
		return catalog.Read, "WebGetAttribute"
	case s.Property == "selection":
		return catalog.Read, "WebGetSelectedItemText"
	case s.Property == "value", s.Property == "" && slices.Contains(fieldTypes, s.Resolved.Type):
		return catalog.Read, "WebGetValue"
	}
	return catalog.Read, "WebGetText"
}

func (s *scope) interaction(step *Step) {
	path := step.Path
	s.target(&step.Target, path)
	holds := expr.Text
	if step.Resolved != nil {
		if elementType, known := s.webType(step.Resolved); known {
			holds = expr.TypeNamed(elementType.DataType)
			s.checkOffered(step, elementType)
		}
	}
	switch step.Do {
	case Write:
		if step.Value != nil && holds == expr.Text {
			if item := s.bare(step.Value.Source); item != nil && item.Type == expr.Password {
				holds = expr.Password
			}
		}
		s.required(step.Value, holds, path+".value")
		if step.Value != nil && step.Value.Source != `""` && holds == expr.Text && takesPassword(step.Target) {
			s.checkNoSecret(step.Value.Source, expr.Password, path+".value")
		}
	case Press:
		s.press(step)
	case Select:
		s.required(step.Value, expr.Text, path+".value")
	case Read:
		if step.Property != "" && step.Attribute != "" {
			s.fault(path+".attribute", "give either property or attribute")
		}
		s.store(step.Into, Item{Type: expr.Text}, path+".into")
	case ReadTable:
		if item := s.items[step.Into]; item != nil && len(item.Fields) > 0 {
			s.fault(path+".into", "the page decides a table's fields (Column1, Column2, ...); declare the collection without fields")
		}
		s.store(step.Into, Item{Type: expr.Collection}, path+".into")
	}
}

func (s *scope) press(step *Step) {
	path := step.Path + ".keys"
	presses, err := sendkeys.Parse(step.Keys)
	if err != nil {
		s.fault(path, "%v", err)
	}
	types := slices.ContainsFunc(presses, func(p sendkeys.Press) bool { return p.Text == p.Key })
	if types && takesPassword(step.Target) {
		s.fault(path, "a password cannot be written in a plan; get it with a credential step")
	}
}

var passwordInput = regexp.MustCompile(`(?i)@type\s*=\s*['"]password['"]`)

// takesPassword judges by an element's name, its XPath and the labels that pick it out.
func takesPassword(t Target) bool {
	for _, value := range t.With {
		if value.Literal != nil && secret.Named("", value.Literal.Text) {
			return true
		}
	}
	return secret.Named("", t.Element) || t.Resolved != nil && passwordInput.MatchString(t.Resolved.XPath)
}

func (s *scope) checkOffered(step *Step, elementType catalog.ElementType) {
	kind, id := step.Operation()
	if _, offered := elementType.Operation(kind, id); offered {
		return
	}
	var suitable []string
	for _, candidate := range s.catalog.ElementTypes {
		if _, offered := candidate.Operation(kind, id); offered {
			suitable = append(suitable, candidate.ID)
		}
	}
	s.choose(step.Path+".element", slices.Values(suitable), "%s does not work on a %s; change the element's type", step.Do, elementType.ID)
}

func (s *scope) call(call *Call, path string) {
	call.Callee = s.callee(call, path)
	inputs := map[string]Item{}
	if call.Callee != nil {
		s.flow.calls = append(s.flow.calls, edge{s.flows[call.Callee], path})
		for _, input := range call.Callee.Inputs {
			inputs[input.Name] = input
			if _, given := call.Inputs[input.Name]; !given && !input.Optional() {
				s.fault(member(path+".inputs", input.Name), "missing; %q needs this %s", call.Callee.Name, input.Type)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(call.Inputs)) {
		input, known := inputs[name]
		value, valuePath := call.Inputs[name], member(path+".inputs", name)
		switch {
		case known:
			item, want := s.bare(value.Source), input.Type
			// Many real objects take a password or a token as text.
			if item != nil && item.Type == expr.Password && want == expr.Text && call.Deployed && secret.Named("", name) {
				want = expr.Password
			}
			s.value(&value, want, valuePath)
			if item != nil {
				s.checkSameFields(item.Fields, input.Fields, valuePath)
			}
			call.Inputs[name] = value
		case call.Callee != nil:
			s.choose(valuePath, maps.Keys(inputs), "%q has no such input", call.Callee.Name)
		}
	}
}

func (s *scope) outputs(step *Step) {
	outputs := map[string]Item{}
	if step.Callee != nil {
		for _, output := range step.Callee.Outputs {
			outputs[output.Name] = output
		}
	}
	for _, name := range slices.Sorted(maps.Keys(step.Outputs)) {
		path := member(step.Path+".outputs", name)
		if _, known := outputs[name]; !known && step.Callee != nil {
			s.choose(path, maps.Keys(outputs), "%q has no such output", step.Callee.Name)
		}
		s.store(step.Outputs[name], outputs[name], path)
	}
}
