package plan

import (
	"errors"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Fragment is steps that go into a page of an existing export.
type Fragment struct {
	// Data also gains the items that steps declare by storing into them.
	Data  []Item `json:"data,omitempty" help:"New data items. The page's own, and global ones, can be used as they are"`
	Steps []Step `json:"steps" min:"1"`

	// Object stands for the page's object, or is nil unless that drives a browser.
	Object *Object `json:"-"`
}

// existingTimeout is the seconds that a fragment's wait may take, unless its step says otherwise.
const existingTimeout = 10

// ReadFragment checks steps against what an existing page can see: its data
// items, its definition's pages and web elements, and the actions of the objects
// among the exports. Its error is [Faults].
func ReadFragment(source []byte, exports *model.Exports, host *model.Page, known *catalog.Catalog) (*Fragment, error) {
	var fragment Fragment
	c := newChecker(source, &fragment, Installation{Catalog: known})
	def := host.Definition
	o := &owner{pages: map[string]*Page{}}
	for _, page := range def.Pages[1:] {
		if page != host {
			o.pages[page.Name] = c.existingPage(page)
		}
	}
	for _, other := range exports.Definitions {
		if other != def && exports.Object(def, other.Name) == other {
			c.actions[other.Name] = c.existingActions(other)
		}
	}
	if app := exports.Application(def); app != nil && (app.Type == catalog.BrowserLaunch || app.Type == catalog.BrowserAttach) {
		fragment.Object = &Object{Name: def.Name, Timeout: existingTimeout}
		if app.Type == catalog.BrowserLaunch {
			fragment.Object.URL = "about:blank" // Only its presence counts: the model has the real one.
		}
		o.object, o.elements = fragment.Object, c.existingElements(app)
	}

	page := &Page{Steps: fragment.Steps}
	c.flows[page] = &flow{page: page}
	s := c.newScope(o, page, "")
	s.existing = true
	for _, stage := range def.Stages {
		if stage.Item != nil && host.Item(stage.Name) == stage {
			s.items[stage.Name] = newUsage(existingItem(stage))
			s.names[model.Fold(stage.Name)] = true
		}
	}
	s.declareAll(fragment.Data, "data")
	s.steps(fragment.Steps, "steps")
	fragment.Data = append(fragment.Data, page.Data...)
	return result(&fragment, c)
}

func existingItem(stage *model.Stage) Item {
	return Item{Name: stage.Name, Type: expr.TypeNamed(stage.Item.DataType), Fields: existingFields("", stage.Item.Fields)}
}

// existingFields lists nested fields under their paths. A nested collection with no defined fields leaves all of them open.
func existingFields(prefix string, fields []model.Field) []Field {
	var all []Field
	for _, field := range fields {
		all = append(all, Field{Name: prefix + field.Name, Type: expr.TypeNamed(field.Type)})
		if field.Type != string(expr.Collection) {
			continue
		}
		nested := existingFields(prefix+field.Name+".", field.Fields)
		if nested == nil {
			return nil
		}
		all = append(all, nested...)
	}
	return all
}

// existingPage gives a page's signature. Studio lets a call leave any input blank.
func (c *checker) existingPage(existing *model.Page) *Page {
	page := &Page{Name: existing.Name}
	if existing.Start != nil {
		for _, p := range existing.Start.Inputs {
			page.Inputs = append(page.Inputs, Item{Name: p.Name, Type: expr.Type(p.Type), Value: &Literal{}})
		}
	}
	for _, p := range existing.Outputs() {
		page.Outputs = append(page.Outputs, Item{Name: p.Name, Type: expr.Type(p.Type)})
	}
	c.flows[page] = &flow{page: page}
	return page
}

func (c *checker) existingActions(object *model.Definition) map[string]*Page {
	actions := map[string]*Page{}
	for _, page := range object.Pages {
		if page.Published && !page.CleanUp {
			actions[page.Name] = c.existingPage(page)
		}
	}
	return actions
}

// existingElements gives a model's web elements by path, and by name where that
// is unique. A step's "with" fills an element's dynamic attributes.
func (c *checker) existingElements(app *model.Application) map[string]*Element {
	elements, namesakes := map[string]*Element{}, map[string]int{}
	for _, existing := range app.Elements[1:] {
		namesakes[existing.Name]++
	}
	for _, existing := range app.Elements[1:] {
		element := &Element{Name: existing.Name, Type: existing.Type, ExistingID: existing.ID}
		if _, isWeb := c.webType(element); !isWeb {
			continue
		}
		for _, attribute := range existing.Attributes {
			if attribute.IsDynamic() && !slices.Contains(element.Template.Uses, attribute.Name) {
				element.Template.Uses = append(element.Template.Uses, attribute.Name)
			}
		}
		if namesakes[existing.Name] == 1 {
			elements[existing.Name] = element
		}
		elements[existing.Path()] = element
	}
	return elements
}

// Spelled returns a value as a file holds it, or an error that shows how to write
// one of its type. It accepts only the unambiguous spellings that plans do.
func Spelled(dataType expr.Type, text string) (string, error) {
	c, literal := &checker{report: &report{}}, Literal{Text: text}
	c.convert(&literal, dataType, "")
	if len(c.faults) > 0 {
		return "", errors.New(c.faults[0].Problem)
	}
	return literal.Text, nil
}
