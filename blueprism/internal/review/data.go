package review

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// store checks the item that a value of some type is stored in. It may be blank.
func (c *checker) store(at slot, name string, value expr.Type) {
	if name == "" {
		return
	}
	c.fit(at, value, c.resolve(at, name))
	item, _ := at.stage.Page.Resolve(name)
	if item == nil {
		return
	}
	if at.stage.Type != model.Start {
		c.written.add(item)
	}
	if item.IsEnvironment() {
		c.report(readOnlyData, at.stage, "%s is stored in [%s], which is an environment variable", at, name)
	}
}

// resolve returns the type of a data item or Collection.Field, and reports one that the page cannot see.
func (c *checker) resolve(at slot, name string) expr.Type {
	item, path := at.stage.Page.Resolve(name)
	if item == nil {
		c.reportUnseen(at, name)
		return expr.Unknown
	}
	c.used.add(item)
	field, found := item.Item.Field(path)
	switch holder := cmp.Or(field.Name, item.Name); {
	case found:
		return expr.TypeNamed(field.Type)
	case field.Type != "collection":
		c.reportIf(!at.lenient && expr.TypeNamed(field.Type) != expr.Unknown, unknownData, at.stage,
			"%s names [%s], but %q is %s and has no fields", at, name, holder, field.Type)
	case len(field.Fields) > 0:
		c.reportIf(!at.lenient && !c.mayBeReplaced(item), unknownData, at.stage, "%s names [%s], but %q defines no such field", at, name, holder)
	}
	return expr.Unknown
}

// mayBeReplaced reports whether some stage stores a whole collection in or below
// an item, which may bring fields that its definition lacks.
func (c *checker) mayBeReplaced(collection *model.Stage) bool {
	if c.replaced != nil {
		return c.replaced.has(collection)
	}
	c.replaced = newStageSet(c.def)
	for _, page := range c.def.Pages {
		for _, stage := range page.Stages {
			for _, name := range stage.Targets() {
				if item, path := page.Resolve(name); item != nil {
					if field, found := item.Item.Field(path); found && field.Type == "collection" {
						c.replaced.add(item)
					}
				}
			}
		}
	}
	return c.replaced.has(collection)
}

func (c *checker) reportUnseen(at slot, name string) {
	head, _, _ := strings.Cut(name, ".")
	if near := at.stage.Page.ItemLike(head); near != nil {
		// Whether Blue Prism forgives letter case and spaces here is not known.
		c.used.add(near)
		c.reportIf(false, unknownData, at.stage, "%s names [%s], but the item is spelled %q", at, name, near.Name)
		return
	}
	if hidden := c.def.AnyItem(head); hidden != nil {
		c.reportIf(!at.lenient, hiddenData, at.stage, "%s names [%s], which is hidden on the page %q", at, name, hidden.Page.Name)
		return
	}
	c.reportIf(!at.lenient && !c.strayItems[head], unknownData, at.stage, "%s names [%s], and there is no such data item", at, name)
}

// quote notes text that may name a collection, as the Collections actions take it.
func (c *checker) quote(text string) {
	head, _, _ := strings.Cut(text, ".")
	c.quoted[head] = true
}

// checkItems reports the data items that clash or that nothing uses. It runs after all stages are checked.
func (c *checker) checkItems() {
	items := slices.DeleteFunc(slices.Clone(c.def.Stages), func(s *model.Stage) bool { return s.Item == nil || s.Page == nil })
	for _, item := range items {
		c.quote(item.Item.Initial)
	}
	globals := map[string]*model.Stage{}
	for _, item := range items {
		twin := item.Page.Item(item.Name)
		if twin == item && !item.Item.Private {
			if globals[item.Name] == nil {
				globals[item.Name] = item
			}
			twin = globals[item.Name]
		}
		switch {
		case twin != item:
			c.report(clashingData, item, "another data item on the page %q has this name", twin.Page.Name)
		case !c.used.has(item) && (item.Type != model.Collection || !c.quoted[item.Name]):
			c.report(unusedData, item, "no stage reads or writes it")
		}
	}
}
