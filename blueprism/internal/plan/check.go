package plan

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

const maxName = 128

// ReadAutomation reads the arguments of bp_prepare. Its error is [Faults].
func ReadAutomation(source []byte, in Installation) (*Automation, error) {
	var a Automation
	c := newChecker(source, &a, in)
	c.checkCommon(&a.Common, a.Objects)
	c.checkObjects(a.Objects)
	c.checkHarness(&a.Harness, a.Production)
	c.checkVariablesUsed(&a.Common)
	return result(&a, c)
}

func result[T any](plan *T, c *checker) (*T, error) {
	if len(c.faults) > 0 {
		return nil, c.faults
	}
	return plan, nil
}

// checker finds what is wrong with a decoded plan, and resolves its names.
type checker struct {
	*report
	catalog     *catalog.Catalog
	codePage    string
	exports     *model.Exports
	definitions nameSet
	environment map[string]*usage
	// outside is built on first use.
	outside map[string]*outsideObject
	// actions holds each object's actions, by object name and action name.
	actions map[string]map[string]*Page
	flows   map[*Page]*flow
}

func newChecker(source []byte, plan any, in Installation) *checker {
	return &checker{
		report:      decode(source, plan),
		catalog:     in.Catalog,
		codePage:    in.CodePage,
		exports:     in.Exports,
		environment: map[string]*usage{},
		definitions: nameSet{},
		actions:     map[string]map[string]*Page{},
		flows:       map[*Page]*flow{},
	}
}

// owner is the object or process that a page belongs to.
type owner struct {
	// object is nil for a process.
	object   *Object
	elements map[string]*Element
	pages    map[string]*Page
	// worksQueue marks a consumer.
	worksQueue bool
}

// nameSet holds names that must differ by more than letter case.
type nameSet map[string]bool

// checkName applies the rules of every name.
func (c *checker) checkName(name, path string) bool {
	switch {
	case name == "" || utf8.RuneCountInString(name) > maxName:
		c.fault(path, "want a name of 1 to %d characters", maxName)
	case strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }):
		c.fault(path, "a name cannot hold a line break or another invisible character")
	case name != strings.TrimSpace(name):
		c.fault(path, "a name cannot start or end with a space")
	default:
		return true
	}
	return false
}

func (c *checker) claim(taken nameSet, name, path string) {
	if c.checkName(name, path) && taken[strings.ToLower(name)] {
		c.fault(path, "the name %q is already taken or reserved here, ignoring letter case", name)
	}
	taken[strings.ToLower(name)] = true
}

// claimArgument is for the names that are passed to AutomateC.
func (c *checker) claimArgument(taken nameSet, name, path string) {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "-") {
		c.fault(path, "a name cannot start with / or -, which AutomateC reads as a switch")
	}
	c.checkCodePage(name, path)
	c.claim(taken, name, path)
}

func (c *checker) checkObjects(objects []Object) {
	browser := "chrome"
	if i := slices.IndexFunc(objects, func(o Object) bool { return o.Launches() }); i >= 0 && objects[i].Browser != "" {
		browser = objects[i].Browser
	}
	for i := range objects {
		if objects[i].Browser == "" {
			objects[i].Browser = browser
		}
		c.checkObject(&objects[i], index("objects", i))
	}
}

func (c *checker) checkObject(object *Object, path string) {
	object.Path = path
	c.claimArgument(c.definitions, object.Name, path+".name")
	switch {
	case object.Launches():
		c.checkURL(object.URL, path+".url")
	case strings.TrimSpace(object.WindowTitle) == "" && !c.unreadable[path+".url"]:
		c.fault(path+".windowTitle", "give url for an object that launches the browser, or windowTitle for one that attaches to it")
	}
	o := &owner{object: object, elements: c.checkElements(object.Elements, path+".elements")}
	taken := nameSet{"initialise": true, "clean up": true, "attach": true}
	c.actions[object.Name] = c.declarePages(object.Actions, taken, path+".actions")
	o.pages = c.declarePages(object.Pages, taken, path+".pages")
	c.checkPages(o, object.Actions, path+".actions")
	c.checkPages(o, object.Pages, path+".pages")
	for i := range object.Actions {
		c.follow(c.flows[&object.Actions[i]])
	}
	c.checkReached(object.Pages, path+".pages")
}

// checkURL also keeps an address from adding switches to the browser's command line.
func (c *checker) checkURL(address, path string) {
	u, err := url.Parse(address)
	switch {
	case strings.ContainsFunc(address, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' }):
		c.fault(path, `an address cannot hold spaces, quotes or backslashes; percent-encode them`)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		c.fault(path, "want an http:// or https:// address")
	case u.User != nil:
		c.fault(path, "an address cannot hold a user name or password; use a credential step")
	}
}

func (c *checker) checkElements(elements []Element, listPath string) map[string]*Element {
	byName, taken := map[string]*Element{}, nameSet{}
	for i := range elements {
		element, path := &elements[i], index(listPath, i)
		c.claim(taken, element.Name, path+".name")
		byName[element.Name] = element
		if _, ok := c.webType(element); !ok {
			c.choose(path+".type", namesOf(c.catalog.ElementTypes, func(t catalog.ElementType) string { return t.ID }),
				"no element type is called %.40q", element.Type)
		}
		var err error
		if element.Template, err = parseXPath(element.XPath); err != nil {
			c.fault(path+".xpath", "%v", err)
		}
		variables := nameSet{}
		for _, name := range element.Template.Variables() {
			c.claim(variables, name, path+".xpath")
		}
	}
	return byName
}

func (c *checker) webType(element *Element) (catalog.ElementType, bool) {
	if element.Type == catalog.Root {
		return catalog.ElementType{}, false
	}
	return c.catalog.ElementType(catalog.BrowserLaunch, element.Type)
}

func (c *checker) declarePages(pages []Page, taken nameSet, path string) map[string]*Page {
	byName := map[string]*Page{}
	for i := range pages {
		c.claim(taken, pages[i].Name, index(path, i)+".name")
		byName[pages[i].Name] = &pages[i]
		c.flows[&pages[i]] = &flow{page: &pages[i]}
	}
	return byName
}

func (c *checker) checkPages(o *owner, pages []Page, path string) {
	for i := range pages {
		s := c.newScope(o, &pages[i], index(path, i))
		s.checkBody()
		s.finish()
	}
}

// process checks a process's name and further pages.
func (c *checker) process(o *owner, name string, pages []Page, path string) {
	c.claimArgument(c.definitions, name, path+".name")
	o.pages = c.declarePages(pages, nameSet{"main page": true}, path+".pages")
	c.checkPages(o, pages, path+".pages")
}

func (c *checker) checkHarness(h *Harness, production bool) {
	const path = "harness"
	o := &owner{}
	c.process(o, h.Name, h.Pages, path)
	c.flows[&h.Page] = &flow{page: &h.Page}
	s := c.newScope(o, &h.Page, path)
	s.checkBody()

	for i, input := range h.Inputs {
		if input.Type == expr.Collection || input.Type == expr.Password {
			c.fault(index(path+".inputs", i)+".type", "a start-up input goes on a command line, so it cannot be a %s; use data with rows, or a credential step", input.Type)
		}
	}
	outputs := nameSet{}
	for i, output := range h.Outputs {
		outputs[strings.ToLower(output.Name)] = true
		if output.Type == expr.Password {
			c.fault(index(path+".outputs", i)+".type", "a process's outputs are sent in the clear, so one cannot be a password")
		}
	}
	if len(h.Assertions) == 0 && !production {
		c.fault(path+".assertions", "give at least 1, or set production for a process with no test stages")
	}
	for i := range h.Assertions {
		assertion, assertionPath := &h.Assertions[i], index(path+".assertions", i)
		s.checkAssertion(assertion, outputs, assertionPath)
		if production && s.bare(assertion.Expression) == nil {
			c.fault(assertionPath+".expression", "a production process has no stage to work this out; name one item, such as [Total]")
		}
	}
	s.finish()

	c.checkCleanup(o, c.follow(s.flow), h.Cleanup, path)
	c.checkReached(h.Pages, path+".pages")
}

func (s *scope) checkAssertion(a *Assertion, outputs nameSet, path string) {
	s.claimItem(outputs, a.Name, path+".name")
	switch actual := s.expression(a.Expression, path+".expression"); actual {
	case expr.Unknown:
		s.convert(&a.Equals, a.Equals.Type, path+".equals")
	case expr.Text, expr.Number, expr.Flag:
		s.convert(&a.Equals, actual, path+".equals")
	default:
		s.fault(path+".expression", "yields a %s; an assertion needs text, a number or a flag, such as the result of a comparison", actual)
	}
}

// checkCall checks a call that stands outside any page, and returns what it does.
func (c *checker) checkCall(o *owner, call *Call, visible []Item, path string) *flow {
	if call == nil {
		return &flow{}
	}
	s := &scope{checker: c, owner: o, flow: &flow{}, items: maps.Clone(c.environment)}
	for _, item := range visible {
		s.items[item.Name] = newUsage(item)
	}
	s.call(call, path)
	return c.follow(s.flow)
}

// checkCleanup makes sure that every browser that a process launches is closed.
func (c *checker) checkCleanup(o *owner, work *flow, cleanup *Call, processPath string) {
	path, before := processPath+".cleanup", c.raised
	closing := c.checkCall(o, cleanup, nil, path)
	if c.raised > before {
		return
	}
	c.checkNoItem(closing, path)
	for _, object := range slices.Sorted(maps.Keys(work.launches)) {
		if closing.closes[object] {
			continue
		}
		var closers []string
		for name, action := range c.actions[object] {
			if c.flows[action].closes[object] {
				closers = append(closers, name)
			}
		}
		c.choose(path, slices.Values(closers), `%q launches a browser, so cleanup must call an action of it that has a close step: {"object": ..., "action": ...}`, object)
	}
}
