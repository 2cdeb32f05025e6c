package review

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/phrase"
)

// signature gives the types of a page's parameters, by folded name.
type signature struct{ inputs, outputs map[string]string }

// inFile precedes the path of a callee's file at the end of a message.
const inFile = ", in the file "

// disagreement is one way in which a call does not fit its callee.
type disagreement struct {
	certain bool
	message string
}

func (c *checker) checkCall(stage *model.Stage) {
	var faults []disagreement
	switch stage.Type {
	case model.SubSheet:
		page := stage.CalledPage()
		if page == nil {
			c.reportIf(stage.Callee != "" || c.reached.has(stage), missingPage, stage, "the page that it calls does not exist")
			return
		}
		faults = c.compare(stage, page, fmt.Sprintf("the page %q", page.Name))
	case model.Process:
		callee := c.exports.Process(c.def, stage.Callee)
		if callee == nil {
			c.depend(stage, stage.Callee, "process "+stage.Callee)
			return
		}
		faults = c.compare(stage, callee.Pages[0], fmt.Sprintf("the process %q", callee.Name))
	case model.Action:
		faults = c.compareAction(stage)
	}
	for _, fault := range faults {
		c.reportIf(fault.certain, callMismatch, stage, "%s", fault.message)
	}
}

// depend notes a callee that is not in the files.
func (c *checker) depend(stage *model.Stage, callee, label string) {
	if callee == "" {
		c.report(incompleteStage, stage, "nothing is chosen for it to call")
		return
	}
	c.dependencies[phrase.Line(label, 200)] = true
}

func (c *checker) compareAction(stage *model.Stage) []disagreement {
	object, api := c.exports.Object(c.def, stage.Object), c.exports.WebAPI(c.def, stage.Object)
	switch {
	case object == nil && api == nil && !stage.CallsInternalObject():
		c.depend(stage, stage.Object, stage.Object)
		return compareWithStandard(stage)
	case stage.Action == "":
		c.report(incompleteStage, stage, "no action of %q is chosen", describe.ObjectName(stage))
		return nil
	case stage.CallsInternalObject():
		return c.compareWithInternal(stage)
	case object == nil:
		return compareWithWebAPI(stage, api)
	}
	faults := c.compareWithObject(stage, object)
	home := c.exports.Document(object)
	if len(faults) == 0 || home == c.exports.Document(c.def) {
		return faults
	}
	// Other files may hold several versions, and any of them may be the one in use.
	for _, version := range c.exports.Named(stage.Object) {
		if version.Object && len(c.compareWithObject(stage, version)) == 0 {
			return nil
		}
	}
	for i := range faults {
		faults[i].message += inFile + home.Path
	}
	return faults
}

func (c *checker) compareWithObject(stage *model.Stage, object *model.Definition) []disagreement {
	page := object.Action(stage.Action)
	switch {
	case page == nil:
		return []disagreement{{true, fmt.Sprintf("the object %q has no action %q", object.Name, stage.Action)}}
	case !page.Published:
		return []disagreement{{true, fmt.Sprintf("the page %q of %q is not published", page.Name, object.Name)}}
	}
	return c.compare(stage, page, fmt.Sprintf("the action %q of %q", page.Name, object.Name))
}

// compare checks the parameters that a call really uses. Studio leaves stale
// blank ones behind, and a callee's input may be left out.
func (c *checker) compare(stage *model.Stage, page *model.Page, callee string) (faults []disagreement) {
	if page.Start == nil {
		return nil
	}
	check := func(direction string, p model.Parameter, declared map[string]string) {
		want, exists := declared[model.Fold(p.Name)]
		switch fit := expr.Casts(expr.TypeNamed(p.Type), expr.TypeNamed(want)); {
		case !exists:
			faults = append(faults, disagreement{true, fmt.Sprintf("%s has no %s %q", callee, direction, p.Name)})
		case !strings.EqualFold(p.Type, want):
			// The call's own record of the type is all that is known to be stale.
			faults = append(faults, disagreement{fit == expr.Impossible && c.cannotServe(stage, p, want),
				fmt.Sprintf("the %s %q is %s here, but %s in %s", direction, p.Name, p.Type, want, callee)})
		}
	}
	declared := c.signature(page)
	for _, input := range stage.Inputs {
		if input.Expression != "" {
			check("input", input, declared.inputs)
		}
	}
	for _, output := range stage.Outputs {
		if output.Item != "" {
			check("output", output, declared.outputs)
		}
	}
	return faults
}

// cannotServe reports whether the value that a call passes, or the item that it stores in, can never have the callee's type.
func (c *checker) cannotServe(stage *model.Stage, p model.Parameter, want string) bool {
	typeOf := func(name string) (expr.Type, bool) {
		if item := stage.Page.Item(name); item != nil {
			return expr.TypeNamed(item.Item.DataType), true
		}
		return expr.Unknown, true
	}
	got, _ := typeOf(p.Item)
	if e := c.parse(p.Expression); e.err == nil {
		got, _ = e.Check(typeOf)
	}
	return got != expr.Unknown && (got == expr.Collection) != (want == "collection")
}

func (r *run) signature(page *model.Page) signature {
	s, known := r.signatures[page]
	if known {
		return s
	}
	s = signature{map[string]string{}, map[string]string{}}
	for _, input := range page.Start.Inputs {
		s.inputs[model.Fold(input.Name)] = input.Type
	}
	for _, output := range page.Outputs() {
		s.outputs[model.Fold(output.Name)] = output.Type
	}
	r.signatures[page] = s
	return s
}
