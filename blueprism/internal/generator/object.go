package generator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// launchSeconds is long because a new profile first fetches Blue Prism's extension.
const launchSeconds = 60

var browsers = map[string]struct{ path, process string }{
	"chrome": {`C:\Program Files\Google\Chrome\Application\chrome.exe`, "chrome"},
	"edge":   {`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`, "msedge"},
}

// application is what an object's pages need to know of its browser.
type application struct {
	*plan.Object
	// kind is BrowserLaunch or BrowserAttach.
	kind, rootID string
}

func (b *build) object(object *plan.Object) {
	app := &application{Object: object, kind: catalog.BrowserAttach, rootID: id(object.Name, "root")}
	description := "Works in the browser window titled " + object.WindowTitle + "."
	if object.Launches() {
		app.kind, description = catalog.BrowserLaunch, "Launches and closes the browser, which opens at "+object.URL
		b.urls[object.URL] = true
	}
	d := b.newDefinition(object.Name, cmp.Or(object.Description, description), object.Path, object.Actions, object.Pages)
	d.app, d.model.Object = app, true
	d.model.Application = d.applicationModel()
	// An object without these crashes when it starts, even with no Code stage.
	d.first.info.CodeOptions = &model.CodeOptions{
		References: []string{"System.dll", "System.Data.dll", "System.Xml.dll", "System.Drawing.dll"},
		Imports:    []string{"System", "System.Drawing", "System.Data"},
		Language:   "visualbasic",
	}

	cleanUp := d.subPage("Clean Up", "Runs when the object is released. The process closes the browser, so there is nothing to do.", object.Path)
	cleanUp.sheet.CleanUp, cleanUp.sheet.Published = true, true
	cleanUp.finish()
	for i := range object.Actions {
		action := &object.Actions[i]
		d.plannedPage(action, func(p *page) {
			p.sheet.Published = true
			if first := action.Steps[0].Do; !action.Launches && first != plan.Close && first != plan.Attach {
				p.start.Preconditions = []string{"The browser is open."}
				p.attach("Attach")
			}
		})
	}
	for i := range object.Pages {
		d.plannedPage(&object.Pages[i], nil)
	}
	d.finish()

	// Studio shows the tabs in this order: the actions come before their helpers.
	rank := func(p *model.Page) int {
		if p.ID == "" || p.Published {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(d.model.Pages, func(a, b *model.Page) int { return rank(a) - rank(b) })
}

// switches is what follows the address on the browser's command line.
func (d *definition) switches() string {
	if !d.app.Launches() || d.ProfileDir == "" {
		return ""
	}
	// A backslash before the closing quote would escape it.
	return ` --user-data-dir="` + strings.TrimRight(d.ProfileDir, `\`) + `"`
}

func (d *definition) applicationModel() *model.Application {
	commandLine := d.app.URL + d.switches()
	settings := bindings{
		"WindowTitle": d.app.WindowTitle, "Path": cmp.Or(d.app.BrowserPath, browsers[d.app.Browser].path), "CommandLineParams": commandLine,
		"prelaunchbrowser": "False", "ProcessMode": "Internal", "ExternalProcessTimeout": "0",
	}
	app := &model.Application{
		Type: d.app.kind,
		Root: &model.Element{ID: d.app.rootID, Name: d.app.Name, Type: catalog.Root, DataType: "unknown"},
	}
	known, _ := d.Catalog.Application(d.app.kind)
	for _, name := range known.Parameters {
		app.Parameters = append(app.Parameters, model.Argument{Name: name, Value: settings[name]})
	}
	for i := range d.app.Elements {
		app.Root.Children = append(app.Root.Children, d.elementModel(&d.app.Elements[i]))
	}
	return app
}

func (d *definition) elementID(element *plan.Element) string {
	return id(d.model.Name, "element", element.Name)
}

// elementModel lists every attribute, as Studio does, and matches on the XPath alone.
func (d *definition) elementModel(element *plan.Element) *model.Element {
	known, _ := d.Catalog.ElementType(d.app.kind, element.Type)
	e := &model.Element{ID: d.elementID(element), Name: element.Name, Type: element.Type, DataType: known.DataType}
	for _, a := range d.Catalog.Attributes {
		attribute := model.Attribute{Name: a.Name, DataType: a.Type, Value: expr.Zero(expr.TypeNamed(a.Type)).Encode(), InUse: a.Name == xpathAttribute}
		if attribute.InUse && isDynamic(element) {
			attribute.Comparison = model.Dynamic
		} else if attribute.InUse {
			attribute.Value = element.XPath
		}
		e.Attributes = append(e.Attributes, attribute)
	}
	return e
}

// operation lists every argument that the catalogue declares, since the engine
// throws on a missing one.
func (d *definition) operation(elementType string, kind catalog.Kind, action string, given bindings) model.Step {
	known, _ := d.Catalog.Operation(d.app.kind, elementType, kind, action)
	step := model.Step{Element: d.app.rootID, Action: action}
	for _, argument := range known.Arguments {
		step.Arguments = append(step.Arguments, model.Argument{Name: argument.Name, Value: given[argument.Name]})
	}
	for _, output := range known.Outputs {
		step.Outputs = append(step.Outputs, model.Argument{Name: output.Name})
	}
	return step
}

func (p *page) navigateRoot(name, action string, given bindings) {
	p.add(&model.Stage{Type: model.Navigate, Name: name, Steps: []model.Step{p.operation(catalog.Root, catalog.Navigate, action, given)}})
}

// onConnection branches on whether the object has hold of a browser.
func (p *page) onConnection(connected, disconnected func()) {
	action := "IsConnected"
	if p.app.Launches() {
		action = "WebIsConnected"
	}
	read := p.operation(catalog.Root, catalog.Read, action, nil)
	read.Item = p.local("Connected", expr.Flag, "Whether the object has hold of a browser.")
	p.add(&model.Stage{Type: model.Read, Name: "Read Connection", Steps: []model.Step{read}})
	p.decide("Connected?", ref(read.Item), connected, disconnected)
}

func (p *page) launch(name string, step *plan.Step) {
	// Blank arguments fall back to the application model.
	given := bindings{}
	if p.app.URLVariable != "" {
		given["CommandLineParams"] = ref(p.app.URLVariable)
		if p.switches() != "" {
			given["CommandLineParams"] += " & " + expr.Quote(p.switches())
		}
	}
	p.onConnection(nil, func() { p.navigateRoot(name, "Launch", given) })
	p.wait("Wait for "+label(step.Target), step.Outcomes(), p.timeout(step))
}

func (p *page) closeBrowser(name string) {
	p.onConnection(func() { p.navigateRoot(name, "WebCloseApplication", nil) }, nil)
}

func (p *page) navigate(name string, step *plan.Step) {
	if step.URL.Literal != nil {
		p.urls[step.URL.Literal.Text] = true
	}
	p.navigateRoot(name, "WebNavigateApplication", bindings{"newurl": step.URL.Source})
	p.wait("Wait for "+label(step.Target), step.Outcomes(), p.timeout(step))
}

func (p *page) attach(name string) {
	shared := p.sharedPage("Attach", "Takes hold of the browser, unless the object already has it.", func(p *page) {
		p.onConnection(nil, func() {
			if p.app.WindowTitle == "" {
				p.raise("Not Launched", plan.SystemException, expr.Quote("The browser is not open; call the action that launches it first"))
				return
			}
			windowTitle := p.global("Window Title", expr.Text, p.app.WindowTitle, "The window to attach to. * is a wildcard.")
			p.navigateRoot("Attach to Browser", "AttachApplication",
				bindings{"WindowTitle": ref(windowTitle), "ProcessName": expr.Quote(browsers[p.app.Browser].process)})
		})
	})
	p.callShared(name, shared, nil, nil)
}

// timeout returns the expression for how long a step may wait.
func (p *page) timeout(step *plan.Step) string {
	switch {
	case step.Do == plan.Launch && step.Timeout == 0:
		return ref(p.global("Launch Timeout Seconds", expr.Number, strconv.Itoa(launchSeconds),
			"How long the first page may take. A new browser profile is slow, because it fetches the extension."))
	case step.Timeout != 0:
		return strconv.Itoa(step.Timeout)
	}
	return ref(p.global("Timeout Seconds", expr.Number, strconv.Itoa(p.app.Timeout), "How long each wait may take."))
}
