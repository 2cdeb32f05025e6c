package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// expressions returns a stage's slots that hold expressions and pass a test.
func expressions(stage *model.Stage, keep func(model.Slot) bool) []model.Slot {
	return slices.DeleteFunc(stage.Slots(), func(slot model.Slot) bool { return slot.NamesItem || !keep(slot) })
}

func anySlot(model.Slot) bool { return true }

// oneOf returns the only slot of a list, or that at an index from 1. Its error lists all, as the choices.
func (e *editor) oneOf(stage *model.Stage, slots, all []model.Slot, index int) (model.Slot, error) {
	switch {
	case index > 0 && index <= len(slots):
		return slots[index-1], nil
	case index == 0 && len(slots) == 1:
		return slots[0], nil
	}
	problem := "the stage has several; give the name or the index of one of"
	if len(slots) == 0 {
		problem, slots = "the stage has none of that name; it has", all
	}
	var labels []string
	for i, slot := range slots {
		label := fmt.Sprintf("%d: %s", i+1, slot.Label())
		if element := e.elementOf(stage, slot); element != nil {
			label += " of " + element.Name
		}
		labels = append(labels, label)
	}
	return model.Slot{}, &model.NameError{Argument: "name", Problem: problem, Candidates: labels}
}

func (e *editor) elementOf(stage *model.Stage, slot model.Slot) *model.Element {
	if slot.Element == "" {
		return nil
	}
	return e.Exports.Application(stage.Page.Definition).Element(slot.Element)
}

// putExpression stores an expression. One that does not parse is refused even where a review would only warn.
func (e *editor) putExpression(stage *model.Stage, slot model.Slot, source string) error {
	if err := checkExpression(source, e.takesSecret(stage, slot)); err != nil && source != slot.Value {
		return err
	}
	e.setSlot(stage.Page.Definition, slot, source)
	return nil
}

// takesSecret reports whether a slot feeds an input, an item or an element that is meant for a secret.
func (e *editor) takesSecret(stage *model.Stage, slot model.Slot) bool {
	return secret.Named(slot.Node.Attr("type"), slot.Name) || secret.Item(stage.Page, slot.Name) || secret.Element(e.elementOf(stage, slot))
}

// checkExpression refuses an expression that does not parse. The parser's message quotes it, and so is left out for a secret.
func checkExpression(source string, isSecret bool) error {
	if strings.TrimSpace(source) == "" {
		return nil
	}
	_, err := expr.Parse(source)
	switch {
	case err == nil:
		return nil
	case isSecret:
		return errors.New("value: it would add the error bad-expression; give the [Item] that a credential step fills")
	}
	return fmt.Errorf(`value: it would add the error bad-expression, %w; an expression is such as 30, [Item] or "text" in its quotes`, err)
}

func isTimeout(slot model.Slot) bool {
	return slot.Role == model.RoleTimeout || slot.Role == model.RoleInput && strings.Contains(strings.ReplaceAll(model.Fold(slot.Name), " ", ""), "timeout")
}

func (e *editor) setTimeout(edit Edit) error {
	waitOf := func(s *model.Stage) *model.Stage {
		if s.Type == model.WaitEnd && s.Partner != nil {
			return s.Partner
		}
		return s
	}
	stage, err := e.stage(edit, "a wait, or a call with a Timeout input", func(s *model.Stage) bool { return len(expressions(waitOf(s), isTimeout)) > 0 })
	if err != nil {
		return err
	}
	stage = waitOf(stage)
	slots := expressions(stage, isTimeout)
	if len(slots) > 1 {
		return errors.New("stage: it has several Timeout inputs; use set_input")
	}
	if strings.TrimSpace(edit.Value.Text) == "" && slots[0].Role == model.RoleTimeout {
		e.warn("the wait %q now has no timeout; give it a number of seconds", stage.Name)
	}
	if parsed, err := expr.Parse(edit.Value.Text); err == nil && slots[0].Role == model.RoleTimeout {
		value, constant := parsed.Constant()
		seconds, err := strconv.ParseFloat(value.String(), 64)
		if constant && (err != nil || seconds < 0) {
			return errors.New("value: want seconds that are not below 0, or an expression that gives them")
		}
	}
	return e.putExpression(stage, slots[0], edit.Value.Text)
}

// mainRoles are those of the expressions that a stage exists for.
var mainRoles = []model.Role{model.RoleDecision, model.RoleAlert, model.RoleCalculation, model.RoleChoice, model.RoleDetail, model.RoleWrite}

func (e *editor) setExpression(edit Edit) error {
	stage, err := e.stage(edit, "a stage with an expression", func(s *model.Stage) bool { return len(expressions(s, anySlot)) > 0 })
	if err != nil {
		return err
	}
	all := expressions(stage, anySlot)
	slots := expressions(stage, func(slot model.Slot) bool {
		if edit.Name == "" {
			return slices.Contains(mainRoles, slot.Role)
		}
		element := e.elementOf(stage, slot)
		written := slot.Role == model.RoleWrite && element != nil && model.SameName(element.Name, edit.Name)
		return written || model.SameName(slot.Name, strings.Trim(edit.Name, "[]")) || model.SameName(slot.Label(), edit.Name)
	})
	if len(slots) == 0 && edit.Name == "" {
		slots = all
	}
	slot, err := e.oneOf(stage, slots, all, edit.Index)
	if err != nil {
		return err
	}
	return e.putExpression(stage, slot, edit.Value.Text)
}

func isCall(stage *model.Stage) bool {
	return stage.Type == model.Action || stage.Type == model.SubSheet || stage.Type == model.Process
}

func (e *editor) setInput(edit Edit) error {
	isInput := func(slot model.Slot) bool { return slot.Role == model.RoleInput || slot.Role == model.RoleArgument }
	stage, err := e.stage(edit, "a stage with inputs", func(s *model.Stage) bool { return isCall(s) || len(expressions(s, isInput)) > 0 })
	if err != nil {
		return err
	}
	all := expressions(stage, isInput)
	slots := expressions(stage, func(slot model.Slot) bool { return isInput(slot) && slot.Name == edit.Name })
	if len(slots) == 0 {
		slots = expressions(stage, func(slot model.Slot) bool {
			return isInput(slot) && (edit.Name == "" || model.SameName(slot.Name, edit.Name))
		})
	}
	if declared, found := e.declaredInput(stage, edit.Name); found && len(slots) == 0 {
		declared.Expression = edit.Value.Text
		e.addInput(stage, declared)
		return checkExpression(edit.Value.Text, secret.Named(declared.Type, declared.Name))
	}
	slot, err := e.oneOf(stage, slots, all, 0)
	if err != nil {
		return err
	}
	return e.putExpression(stage, slot, edit.Value.Text)
}

// declaredInput finds an input of a stage's callee, which the stage does not list if it is older than that input.
func (e *editor) declaredInput(stage *model.Stage, name string) (model.Parameter, bool) {
	var inputs []model.Parameter
	if callee := e.Exports.Callee(stage); callee != nil && callee.Start != nil {
		inputs = callee.Start.Inputs
	} else if action, known := e.catalog.Action(stage.Object, stage.Action); known && action.Evidence != catalog.Guess {
		for _, input := range action.Inputs {
			inputs = append(inputs, model.Parameter{Name: input.Name, Type: input.Type})
		}
	}
	for _, input := range inputs {
		if model.SameName(input.Name, name) {
			return model.Parameter{Name: input.Name, Type: input.Type, Narrative: input.Narrative}, true
		}
	}
	return model.Parameter{}, false
}

func (e *editor) addInput(stage *model.Stage, input model.Parameter) {
	def := stage.Page.Definition
	built := styleOf(stage).node(&model.Stage{Type: stage.Type, Inputs: []model.Parameter{input}}).Child("inputs")
	if inputs := stage.Node.Child("inputs"); inputs != nil {
		e.draft(def).Insert(inputs, lastChild(inputs, "input"), built.Children[0])
		return
	}
	e.draft(def).Insert(stage.Node, lastChild(stage.Node, layoutParts...), built)
}

// layoutParts are the children that come before a stage's inputs, outputs and links.
var layoutParts = []string{"subsheetid", "loginhibit", "narrative", "display", "displayx", "displayy", "displaywidth", "displayheight", "font"}

// lastChild returns the last child that has one of the names, or nil.
func lastChild(node *xmltree.Node, names ...string) *xmltree.Node {
	for _, child := range slices.Backward(node.Children) {
		if slices.Contains(names, child.Name) {
			return child
		}
	}
	return nil
}

var loggingLevels = map[string]model.Logging{
	"enabled": model.LogAlways, "always": model.LogAlways, "on": model.LogAlways, "true": model.LogAlways,
	"errors only": model.LogErrors, "errors": model.LogErrors, "errorsonly": model.LogErrors,
	"disabled": model.LogNever, "never": model.LogNever, "off": model.LogNever, "false": model.LogNever,
}

func (e *editor) setLogging(edit Edit) error {
	level, known := loggingLevels[strings.NewReplacer("_", " ", "-", " ").Replace(model.Fold(edit.Value.Text))]
	if !known {
		return errors.New("value: want enabled, errors only or disabled")
	}
	stage, err := e.stage(edit, "a stage that runs", (*model.Stage).Runs)
	if err != nil || stage.Logging == level {
		return err
	}
	draft, inhibit := e.draft(stage.Page.Definition), stage.Node.Child("loginhibit")
	switch {
	case inhibit == nil:
		draft.Insert(stage.Node, stage.Node.Child("subsheetid"), model.StageNode(&model.Stage{Logging: level}, "").Child("loginhibit"))
	case level == model.LogAlways:
		draft.Remove(stage.Node, inhibit)
	case level == model.LogErrors:
		draft.SetAttr(inhibit, "onsuccess", "true")
	default:
		draft.RemoveAttr(inhibit, "onsuccess")
	}
	return nil
}

// item finds the data item that an edit gives as its stage or its name.
func (e *editor) item(edit Edit) (*model.Stage, error) {
	isItem := func(s *model.Stage) bool { return s.Item != nil }
	name := strings.TrimSuffix(strings.TrimPrefix(edit.Name, "["), "]")
	edit.Stage = cmp.Or(edit.Stage, name)
	if edit.Stage == "" {
		return nil, errors.New("name: missing; give the data item's name")
	}
	// A page also sees the global items of others.
	if page, err := e.Exports.FindPage(edit.Definition, edit.Page); err == nil && edit.Page != "" {
		if global := page.Item(edit.Stage); global != nil && global.Page != page {
			return global, nil
		}
	}
	// The stage may be one that uses the item.
	if user, err := e.Exports.FindStage(edit.Definition, edit.Page, edit.Stage, isItem); err == nil && !isItem(user) && user.Page.Item(name) != nil {
		return user.Page.Item(name), nil
	}
	item, err := e.stage(edit, "a data item or a collection", isItem)
	if err == nil && name != "" && !model.SameName(item.Name, name) && !strings.EqualFold(item.ID, name) {
		return nil, fmt.Errorf("stage is %.120q and name is %.120q; give one", item.Name, name)
	}
	return item, err
}

func (e *editor) setInitialValue(edit Edit) error {
	item, err := e.item(edit)
	if err != nil {
		return err
	}
	if item.IsEnvironment() {
		e.warn("[%s] takes its value from an environment variable, so its initial value is not used", item.Name)
	}
	if item.Type == model.Collection {
		return e.setRows(item, edit.Value.Rows)
	}
	text, err := encode(item.Item.DataType, edit.Value)
	if err != nil {
		return fmt.Errorf("value: %w", err)
	}
	e.putInitial(item, text)
	return nil
}

// putInitial writes a value as Studio does, which marks text so that its spaces are kept.
func (e *editor) putInitial(item *model.Stage, text string) {
	draft, node := e.draft(item.Page.Definition), item.Node.Child("initialvalue")
	if node == nil {
		node = draft.Insert(item.Node, item.Node.Child("datatype"), xmltree.Element("initialvalue"))
	}
	switch {
	case text == "":
		draft.RemoveAttr(node, "xml:space")
	case item.Item.DataType == "text" && (item.Item.Initial == "" || text != strings.TrimSpace(text)):
		draft.SetAttr(node, "xml:space", "preserve")
	}
	draft.SetText(node, text)
}

// encode spells a value as a file holds it. It never repeats the value, which may be a secret.
func encode(dataType string, value Value) (string, error) {
	switch {
	case value.IsExpr || value.Rows != nil:
		return "", errors.New("want a plain value")
	case dataType == "text" || value.Text == "" && dataType != "password":
		return value.Text, checkText(value.Text)
	case !slices.Contains([]string{"number", "flag", "date", "datetime", "time", "timespan"}, dataType):
		return "", fmt.Errorf("a value of type %s is not written into an export; a password belongs in a credential", dataType)
	}
	text, err := plan.Spelled(expr.TypeNamed(dataType), value.Text)
	if dataType == "number" {
		text = value.Text // Its trailing zeros are the author's.
	}
	return text, err
}

func (e *editor) setRows(collection *model.Stage, rows []map[string]Value) error {
	fields := collection.Item.Fields
	switch {
	case rows == nil:
		return errors.New(`value: a collection takes an array of rows, such as [{"Field": "text"}]`)
	case len(fields) == 0 && len(rows) > 0:
		return errors.New("stage: the collection defines no fields, so it cannot have initial rows")
	case collection.Item.SingleRow && len(rows) != 1:
		return errors.New("value: the collection has a single row, so give exactly one")
	}
	built := xmltree.Element("initialvalue")
	if collection.Item.SingleRow {
		built.Add(xmltree.Element("singlerow"))
	}
	for i, values := range rows {
		row, err := encodeRow(fields, values)
		if err != nil {
			return fmt.Errorf("value[%d]: %w", i, err)
		}
		built.Add(model.RowNode(row))
	}
	draft := e.draft(collection.Page.Definition)
	if len(rows) > 0 {
		draft.Insert(collection.Node, lastChild(collection.Node, "collectioninfo", "initialvalue"), built)
	}
	if old := collection.Node.Child("initialvalue"); old != nil {
		draft.Remove(collection.Node, old)
	}
	return nil
}

func encodeRow(fields []model.Field, values map[string]Value) (model.Row, error) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.ContainsFunc(fields, func(f model.Field) bool { return f.Name == name }) {
			return nil, fmt.Errorf("the collection has no field %.120q", name)
		}
	}
	var row model.Row
	for _, field := range fields {
		cell := model.Cell{Name: field.Name, Type: field.Type}
		value, given := values[field.Name]
		var err error
		if field.Type == "collection" {
			for _, nested := range value.Rows {
				cells, nestedErr := encodeRow(field.Fields, nested)
				cell.Rows, err = append(cell.Rows, cells), cmp.Or(err, nestedErr)
			}
		} else if given {
			cell.Value, err = encode(field.Type, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name, err)
		}
		row = append(row, cell)
	}
	return row, nil
}
