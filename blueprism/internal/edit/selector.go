package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/antchfx/xpath"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// chosenElement is the element that an edit is about.
type chosenElement struct {
	*model.Element
	// owner holds the model, and stage is the edit's, or nil if it named none.
	owner *model.Definition
	stage *model.Stage
}

func usesElements(stage *model.Stage) bool {
	for range stage.Operations() {
		return true
	}
	return false
}

// element finds the element that an edit names, or else the only one that its stage uses.
func (e *editor) element(edit Edit, name string) (chosenElement, error) {
	var chosen chosenElement
	var err error
	if edit.Stage == "" && name == "" {
		return chosen, errors.New("element: missing; give an element, or a stage that uses it")
	}
	if edit.Stage == "" {
		chosen.Element, chosen.owner, err = e.Exports.FindElement(edit.Definition, name)
		return chosen, err
	}
	chosen.stage, err = e.stage(edit, "a stage that uses an element", usesElements)
	if err != nil {
		// The stage may be the name of the element itself.
		nameErr, isName := errors.AsType[*model.NameError](err)
		if name != "" || isName && nameErr.Ambiguous {
			return chosen, err
		}
		if element, owner, missing := e.Exports.FindElement(edit.Definition, edit.Stage); missing == nil {
			return chosenElement{Element: element, owner: owner}, nil
		}
		return chosen, err
	}
	def := chosen.stage.Page.Definition
	chosen.owner = e.Exports.ModelOwner(def)
	var used, fitting []*model.Element
	for step := range chosen.stage.Operations() {
		element := e.Exports.Application(def).Element(step.Element)
		if element == nil || slices.Contains(used, element) {
			continue
		}
		used = append(used, element)
		if name == "" || model.SameName(element.Name, name) || model.SameName(element.Path(), name) || strings.EqualFold(element.ID, name) {
			fitting = append(fitting, element)
		}
	}
	switch {
	case len(used) == 0:
		return chosen, errors.New("stage: its element is not in these files; give a folder that also has the object with the model")
	case len(fitting) != 1:
		paths := make([]string, len(used))
		for i, element := range used {
			paths[i] = element.Path()
		}
		return chosen, &model.NameError{Argument: "element", Problem: "name one of those that the stage uses:", Candidates: paths}
	}
	chosen.Element = fitting[0]
	return chosen, nil
}

// pathAttributes locate an element by themselves, and are preferred in this order.
var pathAttributes = []string{"wXPath", "wCssSelector", "Path"}

// attributeIndex finds an attribute by name or, with none, the path or the only one in use.
func attributeIndex(element *model.Element, name string) (int, error) {
	find := func(name string, inUse bool) int {
		return slices.IndexFunc(element.Attributes, func(a model.Attribute) bool { return strings.EqualFold(a.Name, name) && (a.InUse || !inUse) })
	}
	candidates, problem := element.Attributes, "the element has no such attribute; it has"
	wanted := []string{name}
	if name == "" {
		candidates, problem, wanted = element.Selector(), "name the one to set; the element is matched by", pathAttributes
		if len(candidates) == 1 {
			wanted = []string{candidates[0].Name}
		}
	}
	for _, each := range wanted {
		if i := find(each, name == ""); i >= 0 {
			return i, nil
		}
	}
	var names []string
	for _, a := range candidates {
		names = append(names, a.Name)
	}
	return 0, &model.NameError{Argument: "attribute", Problem: problem, Candidates: names}
}

func (e *editor) setSelector(edit Edit) error {
	// Name may stand for either the element or the attribute.
	name, attribute := cmp.Or(edit.Element, edit.Name), edit.Attribute
	if edit.Element != "" {
		attribute = cmp.Or(attribute, edit.Name)
	}
	chosen, err := e.element(edit, name)
	if err != nil && edit.Element+edit.Attribute == "" && edit.Stage != "" {
		if byStage, other := e.element(edit, ""); other == nil {
			chosen, attribute, err = byStage, edit.Name, nil
		}
	}
	if err != nil {
		return err
	}
	index, err := attributeIndex(chosen.Element, attribute)
	if err != nil {
		return err
	}
	if chosen.Attributes[index].IsDynamic() {
		err = e.setDynamic(chosen, chosen.Attributes[index], edit.Value)
	} else {
		err = e.setAttribute(chosen, index, edit.Value)
	}
	if err == nil && edit.Only {
		for i, node := range slices.Collect(chosen.Node.Child("attributes").All("attribute")) {
			if i != index && chosen.Attributes[i].InUse {
				e.draft(chosen.owner).RemoveAttr(node, "inuse")
			}
		}
	}
	return err
}

func (e *editor) setAttribute(chosen chosenElement, index int, value Value) error {
	attribute := chosen.Attributes[index]
	node := slices.Collect(chosen.Node.Child("attributes").All("attribute"))[index]
	if node.Child("ProcessValue") == nil {
		return fmt.Errorf("attribute: %s holds no value in this file", attribute.Name)
	}
	text, err := encode(cmp.Or(attribute.DataType, "text"), value)
	if err != nil {
		return fmt.Errorf("value: %w", err)
	}
	draft := e.draft(chosen.owner)
	draft.SetAttr(node.Child("ProcessValue"), "value", text)
	if !attribute.InUse {
		draft.SetAttr(node, "inuse", "True")
		e.warn("%s was not in use on %q, and now takes part in matching; only=true stops the others", attribute.Name, chosen.Name)
	}
	if _, err := xpath.Compile(text); err != nil && attribute.Name == "wXPath" && attribute.Comparison == "" {
		e.warn("the new wXPath of %q is not valid XPath; check it with scan_verify", chosen.Name)
	}
	return nil
}

// setDynamic sets what one stage passes to a dynamic attribute.
func (e *editor) setDynamic(chosen chosenElement, attribute model.Attribute, value Value) error {
	stage := chosen.stage
	if users := e.ElementUses(chosen.Element); stage == nil && len(users) == 1 {
		stage = users[0]
	} else if stage == nil {
		places := make([]string, len(users))
		for i, user := range users {
			places[i] = user.Place()
		}
		return &model.NameError{Argument: "stage", Problem: attribute.Name + " is dynamic, so each stage passes its own value; edit each of", Candidates: places}
	}
	slots := expressions(stage, func(slot model.Slot) bool {
		return slot.Role == model.RoleParameter && slot.Element == chosen.ID && strings.EqualFold(slot.Name, attribute.Name)
	})
	if len(slots) != 1 {
		return fmt.Errorf("stage: it passes %s to %q %d times; use set_expression with name and index", attribute.Name, chosen.Name, len(slots))
	}
	source := value.Text
	if !value.IsExpr && !looksComputed(stage.Page, source) && cmp.Or(attribute.DataType, "text") == "text" {
		source = expr.Quote(source)
	}
	return e.putExpression(stage, slots[0], source)
}

// looksComputed tells an expression from a selector that happens to parse as one,
// such as the XPath id("a") or the CSS selector [name='a'].
func looksComputed(page *model.Page, source string) bool {
	parsed, err := expr.Parse(source)
	if err != nil || !strings.ContainsAny(source, `"[`) {
		return false
	}
	// XPath's functions are in lower case, and Blue Prism's are not.
	for function := range parsed.Functions() {
		if function == strings.ToLower(function) {
			return false
		}
	}
	// A name with an operator in it tests an attribute. Any other is a data item, even if it is misspelt.
	for name := range parsed.Items() {
		if item, _ := page.Resolve(name); item == nil && strings.ContainsAny(name, "=@") {
			return false
		}
	}
	return true
}
