// Package describe words what stages and elements do, without their layout, ids,
// secrets or code. Outlines print these words, and diffs compare them.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Property is one fact about a stage or an element.
type Property struct {
	// Name is such as "in Queue Name". Value is safe to show.
	Name, Value string
	// Exact is for comparing only: it may be a secret, or code.
	Exact string
	// Minor marks what an outline leaves out.
	Minor bool
	// Foreign marks a bare id of something that is not in the files.
	Foreign bool
	// Code marks source, of which Value gives only the length.
	Code bool
}

// IsSetting reports whether the value is a word of Blue Prism's or of ours, and not the author's.
func (p Property) IsSetting() bool {
	return slices.Contains([]string{"logging", "type", "scope", "exposure", "settings", "language", "rows"}, p.Name) ||
		p.Minor && !strings.HasPrefix(p.Name, "row ")
}

// Describer describes the stages of one definition.
type Describer struct {
	// PageAliases and ElementAliases give the names under which another version
	// knows a page or an element, so that a rename does not change each use.
	PageAliases    map[*model.Page]string
	ElementAliases map[*model.Element]string

	exports  *model.Exports
	def      *model.Definition
	app      *model.Application
	carriers map[*model.Stage]bool
}

// New returns a describer for one of the exports' definitions.
func New(exports *model.Exports, def *model.Definition) *Describer {
	app := exports.Application(def)
	return &Describer{exports: exports, def: def, app: app, carriers: secret.Carriers(def, app)}
}

var builtin = catalog.Builtin()

// ObjectName returns the name that Studio shows for the object of an Action.
func ObjectName(stage *model.Stage) string {
	if object, internal := builtin.Object(stage.Object); internal {
		return object.Name
	}
	return stage.Object
}

// properties gathers those of one stage.
type properties struct {
	*Describer
	stage   *model.Stage
	secrets map[string]bool
	list    []Property
}

// Stage lists what a stage does. Blank values are left out.
func (d *Describer) Stage(stage *model.Stage) []Property {
	p := &properties{Describer: d, stage: stage, secrets: secret.Destinations(stage, d.app, d.carriers)}
	p.callee()
	if !stage.Type.Known() {
		p.list = append(p.list, Opaque("settings", ownParts(stage)...))
	}
	p.parameters()
	if stage.Type == model.Alert {
		p.expression("message", stage.Expression)
	} else {
		p.expression("if", stage.Expression)
	}
	for _, a := range stage.Assignments {
		p.expression("set ["+a.Item+"]", a.Expression)
	}
	for i, step := range stage.Steps {
		p.step(numbered("step", i), step)
	}
	for i, choice := range stage.Choices {
		p.choice(numbered("when", i), choice)
	}
	p.expression("timeout", stage.Timeout)
	p.expression("pause", stage.Interval)
	p.item("for each row of", stage.LoopData)
	p.throw()
	p.code("code", stage.Code)
	if stage.Attempts > 0 {
		p.plain("attempts", strconv.Itoa(stage.Attempts))
	}
	if options := stage.CodeOptions; options != nil {
		p.plain("language", options.Language)
		p.plain("references", strings.Join(options.References, ", "))
		p.plain("imports", strings.Join(options.Imports, ", "))
		p.code("global code", options.GlobalCode)
	}
	if stage.Item != nil {
		p.list = append(p.list, item(stage.Name, stage.Item, d.HoldsSecret(stage))...)
	} else if stage.Runs() {
		level := [...]string{model.LogAlways: "enabled", model.LogErrors: "errors only", model.LogNever: "disabled"}[stage.Logging]
		p.list = append(p.list, minor("logging", level))
	}
	return p.list
}

func numbered(name string, i int) string {
	if i == 0 {
		return name
	}
	return fmt.Sprintf("%s %d", name, i+1)
}

func plain(name, value string) Property {
	return Property{Name: name, Value: secret.Scrub(value), Exact: value}
}

func minor(name, value string) Property {
	p := plain(name, value)
	p.Minor = true
	return p
}

func (p *properties) plain(name, value string) {
	if value != "" {
		p.list = append(p.list, plain(name, value))
	}
}

func (p *properties) item(name, item string) {
	if item != "" {
		p.plain(name, "["+item+"]")
	}
}

func (p *properties) expression(name, source string) {
	if source != "" {
		p.list = append(p.list, Property{Name: name, Value: p.shown(source), Exact: strings.TrimSpace(source)})
	}
}

// shown hides the literals of an expression that is stored as a secret, or compared or joined with one.
func (p *properties) shown(source string) string {
	if p.secrets[source] || secret.Mentions(p.stage.Page, source) {
		return secret.Mask(strings.TrimSpace(source))
	}
	return secret.Scrub(strings.TrimSpace(source))
}

func (p *properties) code(name, source string) {
	if source != "" {
		p.list = append(p.list, Property{Name: name, Value: fmt.Sprintf("(%d lines)", strings.Count(source, "\n")+1), Exact: source, Code: true})
	}
}

func (p *properties) callee() {
	switch s := p.stage; s.Type {
	case model.Action:
		p.plain("call", ObjectName(s)+"::"+s.Action)
	case model.SubSheet:
		if page := s.CalledPage(); page != nil {
			p.list = append(p.list, Property{Name: "page", Value: page.Name, Exact: cmp.Or(p.PageAliases[page], page.Name)})
		} else {
			p.plain("page", "(missing)")
		}
	case model.Process:
		if callee := p.exports.Process(p.def, s.Callee); callee != nil {
			p.plain("process", callee.Name)
		} else {
			p.list = append(p.list, Property{Name: "process", Value: s.Callee, Exact: s.Callee, Foreign: true})
		}
	}
}

func (p *properties) parameters() {
	declares := p.stage.Type == model.Start || p.stage.Type == model.End
	add := func(direction string, parameter model.Parameter) {
		name := direction + " " + parameter.Name
		p.expression(name, parameter.Expression)
		p.item(name, parameter.Item)
		if declares {
			p.list = append(p.list, minor("type of "+name, parameter.Type))
		}
	}
	for _, input := range p.stage.Inputs {
		add("in", input)
	}
	for _, output := range p.stage.Outputs {
		add("out", output)
	}
}

func (p *properties) step(name string, step model.Step) {
	action := cmp.Or(step.Action, string(p.stage.Type))
	if element := p.app.Element(step.Element); element != nil {
		p.list = append(p.list, Property{
			Name:  name,
			Value: action + ` on "` + element.Name + `"`,
			Exact: action + " " + cmp.Or(p.ElementAliases[element], element.Path()),
		})
	} else {
		p.plain(name, action)
		p.list = append(p.list, Property{Name: name + " element", Value: step.Element, Exact: step.Element, Foreign: true})
	}
	for _, parameter := range step.Parameters {
		p.expression(name+" "+parameter.Name+comparison(parameter.Comparison), parameter.Expression)
	}
	for _, argument := range step.Arguments {
		p.expression(name+" "+argument.Name, argument.Value)
	}
	for _, output := range step.Outputs {
		p.item(name+" out "+output.Name, output.Value)
	}
	p.expression(name+" value", step.Expression)
	p.item(name+" into", step.Item)
}

// comparison is blank for equality.
func comparison(kind string) string {
	if kind == "" || strings.EqualFold(kind, "Equal") {
		return ""
	}
	return " (" + kind + ")"
}

func (p *properties) choice(name string, choice model.Choice) {
	if p.stage.Type == model.WaitStart {
		p.step(name, choice.Condition)
		name += " is" + comparison(choice.Comparison)
	}
	p.expression(name, choice.Expression)
}

func (p *properties) throw() {
	switch t := p.stage.Throw; {
	case t == nil:
		return
	case t.Rethrow:
		p.plain("throw", "the current exception")
	default:
		p.plain("throw", t.Type)
		p.expression("detail", t.Detail)
	}
	if p.stage.Throw.ScreenCapture {
		p.list = append(p.list, minor("screen capture", "yes"))
	}
}

// LongestValue is how many characters of a value [Line] shows.
const LongestValue = 400

// Line words properties on one line, without the minor ones.
func Line(properties []Property) string { return LineWithin(properties, LongestValue) }

// LineWithin is like [Line], with another limit on each value.
func LineWithin(properties []Property, longestValue int) string {
	var parts []string
	for _, p := range properties {
		if !p.Minor {
			parts = append(parts, p.Name+": "+phrase.Line(p.Value, longestValue))
		}
	}
	return strings.Join(parts, "; ")
}
