package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

var errSecret = errors.New("value: it is a secret, and an environment variable is no safer place; keep it in a credential, and get it with insert_steps")

// literal is a text in an expression, or an expression that is only a number or a flag.
type literal struct {
	dataType, value string
	start, end      int
}

func literalsOf(source string) []literal {
	trimmed := strings.TrimSpace(source)
	whole := literal{value: trimmed, end: len(source)}
	if _, err := strconv.ParseFloat(trimmed, 64); err == nil && checkExpression(trimmed, false) == nil {
		whole.dataType = "number"
		return []literal{whole}
	}
	if trimmed == "True" || trimmed == "False" {
		whole.dataType = "flag"
		return []literal{whole}
	}
	var all []literal
	for span := range xref.Spans(source) {
		if span.Literal && span.Text != "" {
			all = append(all, literal{dataType: "text", value: span.Text, start: span.Start, end: span.End})
		}
	}
	return all
}

// is reports whether a literal is the value that an edit gives, with or without its quotes.
func (l literal) is(value string) bool {
	return l.value == value || l.dataType == "text" && expr.Quote(l.value) == value
}

func (e *editor) extractVariable(edit Edit) error {
	name := cmp.Or(edit.To, edit.Name)
	stages, err := e.stagesToExtractFrom(edit)
	if err != nil {
		return err
	}
	if edit.Stage != "" && stages[0].Type == model.Data {
		return e.exposeItem(stages[0], cmp.Or(name, stages[0].Name), edit.Value)
	}
	if err := checkItemName(name); err != nil {
		return fmt.Errorf("name: %w", err)
	}
	// With to as the variable's name, name may pick the input.
	chosen := func(slot model.Slot) bool {
		return edit.To == "" || edit.Name == "" || model.SameName(slot.Name, edit.Name)
	}
	wanted, err := pickLiteral(stages, chosen, edit.Value)
	if err != nil {
		return err
	}
	def := stages[0].Page.Definition
	app := e.Exports.Application(def)
	carriers := secret.Carriers(def, app)
	var users []*model.Stage
	for _, stage := range stages {
		for _, slot := range expressions(stage, chosen) {
			if replaced(slot.Value, wanted, name) == slot.Value {
				continue
			}
			if secret.Destinations(stage, app, carriers)[slot.Value] || secret.Embedded(wanted.value) {
				return errSecret
			}
			users = append(users, stage)
			e.rewriteSlot(stage, slot, func(one model.Slot) string { return replaced(one.Value, wanted, name) })
		}
	}
	for _, stage := range stages {
		if stage.Type == model.Data && !stage.IsEnvironment() && stage.Item.Initial == wanted.value {
			e.warn("the data item %s has the same value, and keeps it; to extract that too, give it as the stage", stage.Place())
		}
	}
	variable := model.Variable{Name: name, Type: wanted.dataType, Value: wanted.value}
	shipped, err := e.ship(def, variable)
	if err != nil {
		return err
	}
	return e.declareVariable(variable, users, shipped)
}

// stagesToExtractFrom returns the edit's stage or, with none, all of its page or definition.
func (e *editor) stagesToExtractFrom(edit Edit) ([]*model.Stage, error) {
	if edit.Stage != "" {
		stage, err := e.stage(edit, "a data item, or a stage with an expression", func(s *model.Stage) bool {
			return s.Type == model.Data || len(s.Expressions()) > 0
		})
		return []*model.Stage{stage}, err
	}
	if !edit.Value.Given {
		return nil, errors.New("value: missing; give the literal, or a stage")
	}
	page, err := e.Exports.FindPage(edit.Definition, edit.Page)
	if err != nil {
		return nil, err
	}
	if edit.Page != "" {
		return page.Stages, nil
	}
	return slices.DeleteFunc(slices.Clone(page.Definition.Stages), func(s *model.Stage) bool { return s.Page == nil }), nil
}

// pickLiteral finds the literal that an edit gives, or else the only one.
func pickLiteral(stages []*model.Stage, chosen func(model.Slot) bool, value Value) (literal, error) {
	var all []literal
	var shown []string
	for _, stage := range stages {
		for _, slot := range expressions(stage, chosen) {
			for _, l := range literalsOf(slot.Value) {
				if value.Given && l.is(value.Text) {
					return l, nil
				}
				if !value.Given && !slices.ContainsFunc(all, func(other literal) bool { return other.value == l.value }) {
					all = append(all, l)
				}
				// The literals themselves may be secrets.
				if !slices.Contains(shown, slot.Label()) && len(stages) == 1 {
					shown = append(shown, slot.Label())
				}
			}
		}
	}
	if texts := slices.DeleteFunc(slices.Clone(all), func(l literal) bool { return l.dataType == "flag" }); len(texts) == 1 {
		return texts[0], nil
	}
	if len(all) == 1 {
		return all[0], nil
	}
	if len(shown) == 0 && len(stages) == 1 {
		return literal{}, errors.New("stage: its expressions have no literal; for a value that a data item holds, give that item as the stage")
	}
	if len(stages) > 1 {
		return literal{}, errors.New("value: no expression there has exactly that literal; bp_find shows where a text is, and a data item that holds it is given as the stage")
	}
	problem := "no expression there has exactly that literal; bp_outline with stage shows the expressions of"
	if !value.Given {
		problem = fmt.Sprintf("the stage has %d literals, so give one; bp_outline with stage shows the expressions of", len(all))
	}
	return literal{}, &model.NameError{Argument: "value", Problem: problem, Candidates: shown}
}

// replaced returns an expression with a variable in place of each such literal.
func replaced(source string, wanted literal, name string) string {
	for _, l := range slices.Backward(literalsOf(source)) {
		if l.dataType == wanted.dataType && l.value == wanted.value {
			source = source[:l.start] + "[" + name + "]" + source[l.end:]
		}
	}
	return source
}

// declareVariable adds the data item through which some stages read a variable: on
// their page, or as a global one on the first. Where no release carries the value, the item keeps it.
func (e *editor) declareVariable(v model.Variable, users []*model.Stage, shipped bool) error {
	near, page := users[0], users[0].Page
	private := !slices.ContainsFunc(users, func(s *model.Stage) bool { return s.Page != page })
	if main := page.Definition.Pages[0]; !private && len(main.Stages) > 0 {
		near, page = main.Stages[0], main
	}
	if other := namesake(page, private, v.Name, nil); other != nil {
		unseen := func(s *model.Stage) bool { return s.Page.Item(v.Name) != other }
		if other.IsEnvironment() && other.Item.DataType == v.Type && !slices.ContainsFunc(users, unseen) {
			return nil
		}
		return fmt.Errorf("name: the data item %.120q on the page %.120q has that name", other.Name, other.Page.Name)
	}
	item := &model.Stage{
		ID: newID(newSeed(near, "variable"), v.Name), Type: model.Data, Name: v.Name,
		Item: &model.Item{DataType: v.Type, Exposure: "Environment", Private: private, AlwaysInit: true},
	}
	if !shipped {
		item.Item.Initial = v.Value
	}
	s, c := styleOf(near), newCanvas(page)
	c.placeItem(s, item, near)
	e.finish(c, s)
	return nil
}

// exposeItem makes a data item read the value that it had from an environment variable.
func (e *editor) exposeItem(item *model.Stage, name string, value Value) error {
	def := item.Page.Definition
	v := model.Variable{Name: name, Type: item.Item.DataType, Value: item.Item.Initial, Description: item.Narrative}
	switch writers := e.ItemWriters(item); {
	case item.Item.Exposure != "":
		return fmt.Errorf("stage: it is already exposed as %s", item.Item.Exposure)
	case len(writers) > 0:
		return fmt.Errorf("stage: %.120q stores in it, and an environment variable can only be read", writers[0].Name)
	case secret.Named(v.Type, item.Name) || secret.Embedded(v.Value) || secret.Carriers(def, e.Exports.Application(def))[item]:
		return errSecret
	case v.Value == "" || value.Given && !(literal{dataType: v.Type, value: v.Value}).is(value.Text):
		return errors.New("value: the data item has no initial value, or another one")
	}
	if err := checkItemName(name); err != nil {
		return fmt.Errorf("name: %w", err)
	}
	if name != item.Name {
		if err := e.renameItems([]*model.Stage{item}, name); err != nil {
			return fmt.Errorf("name: %w", err)
		}
		e.warnOfTexts(item.Name, def)
	}
	shipped, err := e.ship(def, v)
	if err != nil {
		return err
	}
	if shipped {
		e.putInitial(item, "")
	}
	e.draft(def).Insert(item.Node, lastChild(item.Node, "datatype", "initialvalue"), xmltree.Leaf("exposure", "Environment"))
	return nil
}

// ship adds a variable to the release that holds a definition, and reports whether one now carries it.
func (e *editor) ship(def *model.Definition, v model.Variable) (bool, error) {
	if existing, found := e.Variable(v.Name); found {
		if existing.Type != v.Type || existing.Value != v.Value || existing.Name != v.Name {
			return false, fmt.Errorf("name: the environment variable %.120q exists, with another value", existing.Name)
		}
		return true, nil
	}
	doc := e.Exports.Document(def)
	if doc.Release == nil {
		e.warn("only a release can carry a variable, so create the %s variable %q in each environment before you import; its value is kept as the data item's initial value", v.Type, v.Name)
		return false, nil
	}
	draft, contents := e.draftOf(doc), doc.Root.Child("contents")
	draft.Insert(contents, lastChild(contents, "process", "object", "environment-variable"), model.VariableNode(v))
	if count, err := strconv.Atoi(contents.Attr("count")); err == nil {
		draft.SetAttr(contents, "count", strconv.Itoa(count+1))
	}
	return true, nil
}
