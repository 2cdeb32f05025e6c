package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/phrase"
)

var absolutePath = regexp.MustCompile(`(?i)^\s*/html\b`)

// What a step is about tells where it cannot be, even with a partial catalogue.
var (
	rootSteps    = []string{"Launch", "AttachApplication", "WebCloseApplication", "WebDetachApplication", "WebNavigateApplication", "WebIsConnected"}
	elementSteps = []string{"WebClick", "WebWrite", "WebGetText", "WebGetValue"}
	// onlyOn gives the types that have the items, rows or state that a step needs.
	onlyOn = map[string][]string{
		"WebSelectListItem":       {"WebList", "WebMenu"},
		"WebGetItems":             {"WebList", "WebMenu"},
		"WebCountListItems":       {"WebList", "WebMenu"},
		"WebGetSelectedItems":     {"WebList", "WebMenu"},
		"WebGetSelectedItemText":  {"WebList", "WebMenu"},
		"WebGetSelectedItemCount": {"WebList", "WebMenu"},
		"WebGetTableItems":        {"WebTable"},
		"WebCheckRadio":           {"WebRadio", "WebCheckBox"},
	}
	// simpleTypes are never a list or a table in disguise, as a WebElement may be.
	simpleTypes = []string{"WebButton", "WebLink", "WebText", "WebTextEdit", "WebCheckBox", "WebRadio"}
)

func isWeb(name string) bool { return strings.HasPrefix(name, "Web") }

func (c *checker) checkSteps(stage *model.Stage) {
	for step := range stage.Operations() {
		element := c.element(step)
		switch {
		case element != nil:
			c.checkDynamic(stage, step, element)
			c.checkOffered(stage, step, element)
		case step.Element == "":
			c.reportIf(c.reached.has(stage), missingElement, stage, "a step has no element")
		case c.app != nil || c.def.ParentObject == "":
			c.report(missingElement, stage, "the element %s is not in the application model", step.Element)
		}
	}
}

func (c *checker) element(step model.Step) *model.Element {
	if step.Element == "" {
		return nil
	}
	return c.app.Element(step.Element)
}

func (c *checker) checkDynamic(stage *model.Stage, step model.Step, element *model.Element) {
	// A parameter that names no attribute may be another spelling of the missing one.
	understood := !slices.ContainsFunc(step.Parameters, func(p model.ElementParameter) bool {
		return !slices.ContainsFunc(element.Attributes, func(a model.Attribute) bool { return strings.EqualFold(a.Name, p.Name) })
	})
	for _, attribute := range element.Attributes {
		if !attribute.IsDynamic() {
			continue
		}
		i := slices.IndexFunc(step.Parameters, func(p model.ElementParameter) bool { return strings.EqualFold(p.Name, attribute.Name) })
		if i < 0 || step.Parameters[i].Expression == "" {
			c.reportIf(i < 0 && understood, missingParameter, stage, "%q needs a value for its dynamic attribute %s", element.Name, attribute.Name)
		} else if isPathAttribute(attribute) && absolutePath.MatchString(c.leadingText(stage.Page, step.Parameters[i].Expression)) {
			c.groupAbsolute(c.at(stage), element)
		}
	}
}

func (c *checker) groupAbsolute(at Finding, element *model.Element) {
	c.group(absoluteXPath, at, "an absolute path matches", "element", element.Name)
}

func isPathAttribute(a model.Attribute) bool { return a.Name == "wXPath" || a.Name == "Path" }

// leadingText returns the text that an expression starts with: a literal, or a data item's initial value.
func (c *checker) leadingText(page *model.Page, source string) string {
	if name, bracketed := strings.CutPrefix(source, "["); bracketed {
		name, _, _ = strings.Cut(name, "]")
		if item := page.Item(name); item != nil {
			return item.Item.Initial
		}
	}
	return strings.TrimPrefix(source, `"`)
}

// checkOffered gives an error for a step that the catalogue does not know only if it is complete.
func (c *checker) checkOffered(stage *model.Stage, step model.Step, element *model.Element) {
	kind := catalog.Kind(stage.Type)
	if stage.Type == model.WaitStart {
		kind = catalog.Wait
	}
	if step.Action == "" {
		if kind != catalog.Write {
			c.report(incompleteStage, stage, "no step is chosen for %q", element.Name)
		}
		return
	}
	known := false
	for _, name := range []string{element.Type, element.BaseType} {
		elementType, ok := c.catalog.ElementType(c.app.Type, name)
		if _, offered := elementType.Operation(kind, step.Action); offered {
			return
		}
		known = known || ok
	}
	certain := known && c.catalog.Complete && c.def.SavedSince(7, 5)
	suspect := certain
	switch operation, exists := c.catalog.Anywhere(step.Action); {
	case certain:
	case exists:
		suspect, certain = c.misplaced(operation, kind, element, known)
	case known && element.Parent != nil:
		c.reportIf(false, wrongStep, stage, "%s is not a known step of the %s %q", step.Action, element.Type, element.Name)
	}
	if !suspect {
		return
	}
	where := fmt.Sprintf("the %s %q", element.Type, element.Name)
	if element.Parent == nil {
		where = fmt.Sprintf("the root of a %s model", c.app.Type)
	}
	c.reportIf(certain, wrongStep, stage, "%s is not a %s step of %s", step.Action, kind, where)
}

// misplaced judges an operation that a partial catalogue does not list for the
// element. That alone proves nothing, so each case has its own reason.
func (c *checker) misplaced(op catalog.Operation, kind catalog.Kind, element *model.Element, known bool) (suspect, proven bool) {
	switch root := element.Parent == nil; {
	case op.Evidence == catalog.Guess:
		return false, false
	case !known:
		// Desktop and other elements share ids such as Launch, but take no web steps.
		foreign := isWeb(op.ID) && !root && element.Type != "" && !isWeb(element.Type) && !isWeb(element.BaseType)
		return foreign, foreign && !strings.HasPrefix(c.app.Type, "Browser")
	case op.Kind != kind && (op.Kind == catalog.Navigate || op.Kind == catalog.Write || kind == catalog.Navigate || kind == catalog.Write):
		// A read may double as a condition, but doing and looking never swap.
		return true, isWeb(op.ID) || op.ID == "Launch"
	case root && strings.HasSuffix(op.ID, "IsConnected"):
		// Studio is known to refuse the other model's form only in 7.5.
		return kind == catalog.Read, kind == catalog.Read && c.def.SavedSince(7, 5)
	case root:
		needsElement := onlyOn[op.ID] != nil || slices.Contains(elementSteps, op.ID)
		return needsElement, needsElement
	case slices.Contains(rootSteps, op.ID), op.ID == "WebWrite" && element.Type == "WebListItem":
		return true, true
	case onlyOn[op.ID] != nil && !slices.Contains(onlyOn[op.ID], element.Type):
		return true, slices.Contains(simpleTypes, element.Type) && slices.Contains(simpleTypes, element.BaseType)
	}
	return false, false
}

// checkModel reviews an object's own application model.
func (c *checker) checkModel() {
	if c.def.ParentObject != "" && c.app == nil {
		c.dependencies[phrase.Line(c.def.ParentObject, 200)] = true
	}
	app := c.def.Application
	if app == nil {
		return
	}
	report := func(id ruleID, element *model.Element, format string, args ...any) {
		c.add(id, Finding{File: c.file, Line: element.Node.Line, Definition: c.def.Name, Message: fmt.Sprintf(format, args...)})
	}
	for _, parameter := range app.Parameters {
		if secret.Embedded(parameter.Value) {
			report(plainSecret, app.Root, "the application's %s spells out a secret", parameter.Name)
		}
	}
	for _, element := range app.Elements {
		if other := app.Element(element.ID); other != element && element.ID != "" && !element.Group {
			report(duplicateID, element, "the elements %q and %q share the id %s", other.Name, element.Name, element.ID)
		}
		for _, a := range element.Attributes {
			if a.InUse && !a.IsDynamic() && isPathAttribute(a) && absolutePath.MatchString(a.Value) {
				c.groupAbsolute(Finding{File: c.file, Line: element.Node.Line, Definition: c.def.Name}, element)
			}
		}
	}
}
