package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

func checkName(name string) error {
	const longest = 255
	if strings.TrimSpace(name) == "" || len([]rune(name)) > longest || strings.ContainsAny(name, "\r\n\t") {
		return fmt.Errorf("want a name of 1 to %d characters on one line", longest)
	}
	return nil
}

func checkItemName(name string) error {
	if strings.ContainsAny(name, `."[]`) {
		return errors.New(`the name of a data item cannot hold . " [ or ]`)
	}
	return checkName(name)
}

// namesake returns an item of that name, in any letter case, that a page would see
// beside an item on it, or nil. A global item is seen beside all. Self may be nil.
func namesake(page *model.Page, private bool, name string, self *model.Stage) *model.Stage {
	for _, other := range page.Definition.Stages {
		meets := other.Item != nil && other.Page != nil && (other.Page == page || !private || !other.Item.Private)
		if meets && other != self && model.Fold(other.Name) == model.Fold(name) {
			return other
		}
	}
	return nil
}

func (e *editor) renameData(edit Edit) error {
	if err := checkItemName(edit.To); err != nil {
		return fmt.Errorf("to: %w", err)
	}
	item, err := e.item(edit)
	if err != nil && strings.Contains(edit.Name, ".") {
		return errors.New("name: a collection's field cannot be renamed, since queues, files and callers supply it by that name")
	}
	if _, unknown := errors.AsType[*model.NameError](err); unknown && edit.Stage == "" {
		// The items of one environment variable are renamed together, so any of them serves.
		if variables := e.environmentItems(edit.Name); len(variables) > 0 && e.onlyVariablesAre(edit.Name) {
			item, err = variables[0], nil
		}
	}
	if err != nil {
		return err
	}
	items := []*model.Stage{item}
	if item.IsEnvironment() {
		items = e.environmentItems(item.Name)
		if err := e.renameVariable(item.Name, edit.To); err != nil {
			return err
		}
	} else if item.Item.Exposure != "" {
		e.warn("[%s] is exposed as %s, so Control Room and anything that reads it there will see the new name", item.Name, item.Item.Exposure)
	}
	if err := e.renameItems(items, edit.To); err != nil {
		return fmt.Errorf("to: %w", err)
	}
	e.warnOfTexts(item.Name, item.Page.Definition)
	return nil
}

func (e *editor) environmentItems(name string) []*model.Stage {
	var items []*model.Stage
	for _, def := range e.Exports.Definitions {
		for _, stage := range def.Stages {
			if stage.IsEnvironment() && stage.Page != nil && stage.Name == name {
				items = append(items, stage)
			}
		}
	}
	return items
}

func (e *editor) onlyVariablesAre(name string) bool {
	return !slices.ContainsFunc(e.Exports.Definitions, func(def *model.Definition) bool {
		return slices.ContainsFunc(def.Stages, func(s *model.Stage) bool { return s.Item != nil && !s.IsEnvironment() && s.Name == name })
	})
}

// renameVariable renames an environment variable in the releases that hold it.
func (e *editor) renameVariable(name, to string) error {
	if _, taken := e.Variable(to); taken && model.Fold(to) != model.Fold(name) {
		if _, shipped := e.Variable(name); shipped {
			return fmt.Errorf("to: the environment variable %.120q exists already", to)
		}
	}
	for _, doc := range e.Exports.Documents {
		for entry := range doc.Root.Child("contents").All("environment-variable") {
			if entry.Attr("name") == name {
				e.draftOf(doc).SetAttr(entry, "id", to)
				e.draftOf(doc).SetAttr(entry, "name", to)
			}
		}
	}
	e.warn("%q is an environment variable: each environment needs it under the new name, and work outside these files still reads the old one", name)
	return nil
}

// renameItems gives some items one new name, in their stages and in each reference.
func (e *editor) renameItems(items []*model.Stage, to string) error {
	var users []*model.Stage
	for _, item := range items {
		if other := namesake(item.Page, item.Item.Private, to, item); other != nil {
			return fmt.Errorf("the data item %.120q on the page %.120q of %.120q has that name", other.Name, other.Page.Name, other.Page.Definition.Name)
		}
		e.draft(item.Page.Definition).SetAttr(item.Node, "name", to)
		users = append(users, e.ItemUses(item)...)
	}
	for _, stage := range users {
		for _, slot := range stage.Slots() {
			e.rewriteSlot(stage, slot, func(value model.Slot) string { return e.withNewName(stage, value, items, to) })
		}
	}
	return nil
}

// rewriteSlot passes each copy of a slot's value through a function, since a wait's two copies may be in different languages.
func (e *editor) rewriteSlot(stage *model.Stage, slot model.Slot, rewrite func(model.Slot) string) {
	copies := []model.Slot{slot}
	if len(slot.Attrs) > 1 {
		copies = nil
		for _, name := range slot.Attrs {
			one := slot
			one.Attrs, one.Value = []string{name}, slot.Node.Attr(name)
			copies = append(copies, one)
		}
	}
	for _, one := range copies {
		if value := rewrite(one); value != one.Value {
			e.setSlot(stage.Page.Definition, one, value)
		}
	}
}

func (e *editor) withNewName(stage *model.Stage, slot model.Slot, items []*model.Stage, to string) string {
	var out strings.Builder
	done := 0
	for span := range xref.ItemNames(stage, slot) {
		item := xref.Item(stage.Page, span.Text)
		if !slices.Contains(items, item) {
			continue
		}
		old, _, _ := strings.Cut(slot.Value[span.Start:span.End], ".")
		if span.Text == item.Name {
			old = slot.Value[span.Start:span.End]
		}
		out.WriteString(slot.Value[done:span.Start] + to)
		done = span.Start + len(old)
		if span.Literal {
			e.warn("%s holds the name %q in a string, as the Collections actions take it; that string was changed too", stage.Place(), item.Name)
		}
	}
	return out.String() + slot.Value[done:]
}

// warnOfTexts names the stages that hold a name in a text, where it may be a reference that only a run can follow.
func (e *editor) warnOfTexts(name string, definitions ...*model.Definition) {
	const most = 8
	var places []string
	for _, def := range definitions {
		for _, stage := range def.Stages {
			if stage.Page != nil && holdsName(stage, name) {
				places = append(places, stage.Place())
			}
		}
	}
	if len(places) > most {
		places = append(places[:most], fmt.Sprintf("and %d more", len(places)-most))
	}
	if len(places) > 0 {
		e.warn("the old name %q is also held in strings, which were left as they are; check %s", name, strings.Join(places, "; "))
	}
}

func holdsName(stage *model.Stage, name string) bool {
	if stage.Item != nil {
		return holdsWord(stage.Item.Initial, name)
	}
	for _, source := range stage.Expressions() {
		if !strings.Contains(source, name) || stage.CallsInternalObject() && source == stage.Input("Collection Name") {
			continue
		}
		for span := range xref.Spans(source) {
			if span.Literal && holdsWord(span.Text, name) {
				return true
			}
		}
	}
	return false
}

// holdsWord reports whether text has a name in it that is not part of a longer word.
func holdsWord(text, name string) bool {
	isWordy := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for name != "" {
		before, after, found := strings.Cut(text, name)
		if !found {
			return false
		}
		if strings.TrimRightFunc(before, isWordy) == before && strings.TrimLeftFunc(after, isWordy) == after {
			return true
		}
		text = after
	}
	return false
}

func (e *editor) renamePage(edit Edit) error {
	name := cmp.Or(edit.Name, edit.Page)
	if name == "" {
		return errors.New("page: missing; give the page to rename")
	}
	if err := checkName(edit.To); err != nil {
		return fmt.Errorf("to: %w", err)
	}
	page, err := e.Exports.FindPage(edit.Definition, name)
	if err != nil {
		return err
	}
	def := page.Definition
	sheets := slices.Collect(def.Node.All("subsheet"))
	if page.ID == "" || page.CleanUp {
		return fmt.Errorf("page: Blue Prism gives %q its name", page.Name)
	}
	if slices.ContainsFunc(def.Pages, func(other *model.Page) bool { return other != page && model.Fold(other.Name) == model.Fold(edit.To) }) {
		return fmt.Errorf("to: %.120q already has a page of that name", def.Name)
	}
	sheet := sheets[slices.Index(def.Pages, page)-1]
	if sheet.Child("name") == nil {
		e.draft(def).Insert(sheet, nil, xmltree.Leaf("name", edit.To))
	} else {
		e.draft(def).SetText(sheet.Child("name"), edit.To)
	}
	if page.Info != nil {
		e.relabel(page.Info, page.Name, edit.To)
	}
	for _, caller := range e.Callers(page) {
		if caller.Type == model.Action {
			e.draft(caller.Page.Definition).SetAttr(caller.Node.Child("resource"), "action", edit.To)
			e.relabel(caller, caller.Object+"::"+page.Name, caller.Object+"::"+edit.To)
		} else {
			e.relabel(caller, page.Name, edit.To)
		}
	}
	if def.Object && page.Published {
		e.warn("%q is an action: callers outside these files still call it by that name", page.Name)
		e.warnOfTexts(page.Name, e.Exports.Definitions...)
	} else {
		e.warnOfTexts(page.Name, def)
	}
	return nil
}

// relabel renames a stage that Studio named after a page.
func (e *editor) relabel(stage *model.Stage, old, label string) {
	if stage.Name == old {
		e.draft(stage.Page.Definition).SetAttr(stage.Node, "name", label)
	}
}

// renameElement changes only the model, since steps refer to an element by its id.
func (e *editor) renameElement(edit Edit) error {
	if err := checkName(edit.To); err != nil {
		return fmt.Errorf("to: %w", err)
	}
	chosen, err := e.element(edit, cmp.Or(edit.Element, edit.Name))
	if err != nil {
		return err
	}
	if chosen.Parent != nil && slices.ContainsFunc(chosen.Parent.Children, func(other *model.Element) bool { return other != chosen.Element && other.Name == edit.To }) {
		e.warn("another element beside it is also called %q, so either must be given by its id from now on", edit.To)
	}
	e.draft(chosen.owner).SetAttr(chosen.Node, "name", edit.To)
	users := slices.DeleteFunc(slices.Clone(e.Exports.Definitions), func(def *model.Definition) bool { return e.Exports.ModelOwner(def) != chosen.owner })
	e.warnOfTexts(chosen.Name, users...)
	return nil
}
