package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// isSlip reports whether two folded names differ as by a slip of the fingers. Names that are numbered differently do not.
func isSlip(a, b string) bool {
	const shortest, longest, mostEdits = 7, 200, 2
	digits := func(name string) string {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, name)
	}
	if a == b || min(len(a), len(b)) < shortest || max(len(a), len(b)) > longest || max(len(a)-len(b), len(b)-len(a)) > mostEdits {
		return false
	}
	return digits(a) == digits(b) && levenshtein.ComputeDistance(a, b) <= mostEdits
}

// findAction returns an object's action of that name in any letter case, or else one that the name is a slip for.
func findAction(object catalog.Object, name string) (action catalog.Action, exact, found bool) {
	name = model.Fold(name)
	for _, candidate := range object.Actions {
		if model.Fold(candidate.Name) == name {
			return candidate, true, true
		}
		if !found && isSlip(model.Fold(candidate.Name), name) {
			action, found = candidate, true
		}
	}
	return action, false, found
}

// compareWithInternal checks a call to an object that is part of Blue Prism. The
// catalogue may lack an action, so only a slip for a known one is certain.
func (c *checker) compareWithInternal(stage *model.Stage) []disagreement {
	i := slices.IndexFunc(c.catalog.Objects, func(o catalog.Object) bool { return strings.EqualFold(o.Class, stage.Object) })
	if i < 0 {
		return nil
	}
	object := c.catalog.Objects[i]
	action, exact, found := findAction(object, stage.Action)
	switch {
	case !found:
		return []disagreement{{message: fmt.Sprintf("%s has no action %q that is known here", object.Name, stage.Action)}}
	case !exact:
		return []disagreement{{certain: action.Evidence != catalog.Guess, message: fmt.Sprintf("%s has no action %q; it has %q", object.Name, stage.Action, action.Name)}}
	}
	var faults []disagreement
	for _, input := range action.Inputs {
		if source := strings.TrimSpace(stage.Input(input.Name)); input.Required && (source == "" || source == `""`) {
			// No action can do without the name or id of what it works on. Of the rest, that is only assumed.
			identifies := strings.HasSuffix(input.Name, "Name") || input.Name == "Item ID"
			certain := identifies && c.reached.has(stage)
			faults = append(faults, disagreement{certain: certain, message: fmt.Sprintf("the input %q is blank, and %s needs it", input.Name, action.Name)})
		}
	}
	if object.Class == catalog.Collections {
		c.checkCollectionName(stage)
	}
	return faults
}

// checkCollectionName checks the collection that a Collections action names in text.
func (c *checker) checkCollectionName(stage *model.Stage) {
	e := c.parse(stage.Input("Collection Name"))
	if e.err != nil {
		return
	}
	value, constant := e.Constant()
	if !constant || value.String() == "" {
		return
	}
	switch item := xref.Item(stage.Page, value.String()); {
	case item == nil:
		c.reportIf(!c.strayItems[value.String()], unknownData, stage, "the input \"Collection Name\" names %q, and this page sees no such collection", value.String())
	case item.Type != model.Collection:
		c.report(unknownData, stage, "the input \"Collection Name\" names %q, which is %s and not a collection", value.String(), item.Item.DataType)
	}
}

// compareWithStandard checks a call to one of the vendor's objects that is not
// in the files. Editions differ, so it looks only for a slip.
func compareWithStandard(stage *model.Stage) []disagreement {
	object, known := catalog.Standard(stage.Object)
	if action, exact, found := findAction(object, stage.Action); known && found && !exact {
		return []disagreement{{message: fmt.Sprintf("the vendor's %s has no action %q; it has %q", object.Name, stage.Action, action.Name)}}
	}
	return nil
}

func compareWithWebAPI(stage *model.Stage, api *model.WebAPI) []disagreement {
	action := api.Action(stage.Action)
	switch {
	case action == nil:
		return []disagreement{{certain: true, message: fmt.Sprintf("the web API %q has no action %q", api.Name, stage.Action)}}
	case !api.Enabled || !action.Enabled:
		return []disagreement{{message: fmt.Sprintf("the action %q of the web API %q is disabled", action.Name, api.Name)}}
	}
	// Blue Prism adds parameters of its own, which the export does not list, so a stray one is not certain.
	builtIn := []string{"Response Content", "HTTP Status Code", "Response Headers", "Request Data"}
	var faults []disagreement
	check := func(direction string, given, declared []model.Parameter) {
		for _, p := range given {
			exists := slices.ContainsFunc(declared, func(d model.Parameter) bool { return model.SameName(d.Name, p.Name) })
			if p.Expression+p.Item != "" && !exists && !slices.Contains(builtIn, p.Name) {
				faults = append(faults, disagreement{message: fmt.Sprintf("the action %q of the web API %q has no %s %q", action.Name, api.Name, direction, p.Name)})
			}
		}
	}
	check("input", stage.Inputs, action.Inputs)
	check("output", stage.Outputs, action.Outputs)
	return faults
}
