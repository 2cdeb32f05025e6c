package model

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// Definition is a process or a business object.
type Definition struct {
	// ID is blank in a single file that has no preferred id.
	ID, Name, Narrative string
	// Version is the author's free text, and BPVersion that of the Studio that saved it.
	Version, BPVersion string
	Object             bool
	// Published is known only for a process in a release.
	Published bool
	// RunMode is an object's: Exclusive, Foreground or Background.
	RunMode string
	// Application is the object's own model. With ParentObject set it borrows
	// another's; see [Exports.Application].
	Application  *Application
	ParentObject string
	// Pages starts with the first page: Main Page or Initialise.
	Pages []*Page

	// Stages is derived: all stages in the file's order, also any whose page is missing.
	Stages []*Stage
	// Node is derived.
	Node *xmltree.Node

	stages  map[string]*Stage
	pages   map[string]*Page
	actions map[string]*Page
	globals map[string]*Stage
	items   map[string]*Stage
	// spellings lists the names of data items, by their folded form.
	spellings map[string][]string
}

// The names that Studio shows for a first page, which has none in the file.
const (
	MainPage       = "Main Page"
	InitialisePage = "Initialise"
)

// Page is one diagram. An object's published pages are its actions.
type Page struct {
	// ID is blank for the first page.
	ID, Name           string
	CleanUp, Published bool
	// Stages are in the file's order, which says nothing of the flow.
	Stages []*Stage

	// Definition, Start and Info are derived. Info is the ProcessInfo or
	// SubSheetInfo stage, whose narrative describes the page. Either stage is
	// nil in a faulty page.
	Definition  *Definition
	Start, Info *Stage

	items    map[string]*Stage
	recovers map[*Stage]*Stage
}

// Kind is "object" or "process".
func (d *Definition) Kind() string {
	if d.Object {
		return "object"
	}
	return "process"
}

// Stage finds a stage by id on any page, or returns nil. Of duplicates it gives the first.
func (d *Definition) Stage(id string) *Stage { return d.stages[id] }

// Page finds the page that a SubSheet stage calls, or returns nil.
func (d *Definition) Page(id string) *Page { return d.pages[id] }

// PageNamed finds a page or action, or returns nil. An exact match wins over
// one by [SameName].
func (d *Definition) PageNamed(name string) (found *Page) {
	for _, page := range d.Pages {
		if page.Name == name {
			return page
		}
		if found == nil && SameName(page.Name, name) {
			found = page
		}
	}
	return found
}

// Action finds the page that an Action stage means by name, in any letter case,
// or returns nil. A published page wins over a namesake that is not.
func (d *Definition) Action(name string) *Page { return d.actions[Fold(name)] }

// SavedSince reports whether the definition was saved by this version of Studio or a later one.
func (d *Definition) SavedSince(major, minor int) bool {
	var gotMajor, gotMinor int
	_, err := fmt.Sscanf(d.BPVersion, "%d.%d", &gotMajor, &gotMinor)
	return err == nil && (gotMajor > major || gotMajor == major && gotMinor >= minor)
}

// AnyItem finds a Data or Collection stage on any page, hidden or not, or returns nil.
func (d *Definition) AnyItem(name string) *Stage { return d.items[name] }

// Item finds the Data or Collection stage that a name means on this page: the
// page's own, or else a global one. It returns nil if there is none.
func (p *Page) Item(name string) *Stage {
	if item := p.items[name]; item != nil {
		return item
	}
	return p.Definition.globals[name]
}

// ItemLike is like Item, whatever the name's letter case and outer spaces.
func (p *Page) ItemLike(name string) *Stage {
	for _, spelling := range p.Definition.spellings[Fold(name)] {
		if item := p.Item(spelling); item != nil {
			return item
		}
	}
	return nil
}

// ItemIn is like Item, for an expression that is nothing but a name in brackets.
func (p *Page) ItemIn(expression string) *Stage {
	name, opens := strings.CutPrefix(strings.TrimSpace(expression), "[")
	name, closes := strings.CutSuffix(name, "]")
	if !opens || !closes {
		return nil
	}
	return p.Item(name)
}

// Resolve is like Item, for a name such as Orders.Total. It also returns the path of the field.
func (p *Page) Resolve(name string) (item *Stage, field string) {
	if item := p.Item(name); item != nil {
		return item, ""
	}
	name, field, _ = strings.Cut(name, ".")
	return p.Item(name), field
}

// Outputs returns what the page gives back: the outputs of its End stages, each name once.
func (p *Page) Outputs() []Parameter {
	var outputs []Parameter
	seen := map[string]bool{}
	for _, stage := range p.Stages {
		for _, output := range stage.Outputs {
			if stage.Type == End && !seen[output.Name] {
				seen[output.Name] = true
				outputs = append(outputs, output)
			}
		}
	}
	return outputs
}

// Handler returns the Recover stage of this page that catches an exception at
// the stage: its block's, or else the one outside all blocks. Nil means that
// the exception leaves the page, as one raised during recovery always does.
func (p *Page) Handler(stage *Stage) *Stage {
	if handler := p.recovers[stage.Block]; handler != nil {
		return handler
	}
	return p.recovers[nil]
}

func readDefinition(node *xmltree.Node) *Definition {
	def := &Definition{
		ID:           identifier(node.Attr("preferredid")),
		Name:         node.Attr("name"),
		Narrative:    node.Attr("narrative"),
		Version:      node.Attr("version"),
		BPVersion:    node.Attr("bpversion"),
		Object:       node.Attr("type") == "object",
		RunMode:      node.Attr("runmode"),
		Application:  readApplication(node.Child("appdef")),
		ParentObject: node.ChildText("parentobject"),
		Node:         node,
		stages:       make(map[string]*Stage, len(node.Children)),
		pages:        map[string]*Page{},
		actions:      map[string]*Page{},
		globals:      map[string]*Stage{},
		items:        map[string]*Stage{},
		spellings:    map[string][]string{},
	}
	first := &Page{Name: MainPage, Definition: def}
	if def.Object {
		first.Name = InitialisePage
	}
	def.Pages = []*Page{first}
	for sheet := range node.All("subsheet") {
		page := &Page{
			ID:         identifier(sheet.Attr("subsheetid")),
			CleanUp:    sheet.Attr("type") == "CleanUp",
			Published:  isTrue(sheet.Attr("published")),
			Definition: def,
		}
		if name := sheet.Child("name"); name != nil {
			page.Name = name.Text
		}
		def.Pages = append(def.Pages, page)
		keepFirst(def.pages, page.ID, page)
		if twin := def.Action(page.Name); twin == nil || !twin.Published {
			def.actions[Fold(page.Name)] = page
		}
	}
	for child := range node.All("stage") {
		stage := readStage(child)
		stage.Index = len(def.Stages)
		def.Stages = append(def.Stages, stage)
		keepFirst(def.stages, stage.ID, stage)
		stage.Page = first
		if id := identifier(child.ChildText("subsheetid")); id != "" {
			stage.Page = def.pages[id]
		}
		if stage.Page != nil {
			stage.Page.Stages = append(stage.Page.Stages, stage)
		}
	}
	for _, page := range def.Pages {
		page.index()
	}
	return def
}

func (p *Page) index() {
	p.items, p.recovers = map[string]*Stage{}, map[*Stage]*Stage{}
	placeInBlocks(p.Stages)
	type group struct {
		id  string
		end StageType
	}
	groups := map[group]*Stage{}
	for _, stage := range p.Stages {
		switch stage.Type {
		case Start:
			if p.Start == nil {
				p.Start = stage
			}
		case ProcessInfo, SubSheetInfo:
			p.Info = stage
		case Recover:
			keepFirst(p.recovers, stage.Block, stage)
		case Data, Collection:
			keepFirst(p.items, stage.Name, stage)
			if def := p.Definition; def.items[stage.Name] == nil {
				def.items[stage.Name] = stage
				def.spellings[Fold(stage.Name)] = append(def.spellings[Fold(stage.Name)], stage.Name)
			}
			if !stage.Item.Private {
				keepFirst(p.Definition.globals, stage.Name, stage)
			}
		case ChoiceEnd, WaitEnd, LoopEnd:
			keepFirst(groups, group{stage.Group, stage.Type}, stage)
		}
	}
	for _, stage := range p.Stages {
		if end := groups[group{stage.Group, groupEnd(stage.Type)}]; end != nil {
			stage.Partner, end.Partner = end, stage
		}
	}
	for _, stage := range p.Stages {
		stage.exits = stage.findExits()
	}
}

func groupEnd(start StageType) StageType {
	switch start {
	case ChoiceStart:
		return ChoiceEnd
	case WaitStart:
		return WaitEnd
	case LoopStart:
		return LoopEnd
	}
	return ""
}

func keepFirst[K comparable, V any](index map[K]V, key K, value V) {
	if _, taken := index[key]; !taken {
		index[key] = value
	}
}

// identifier gives a GUID in lower case, and the GUID that means "none" as "".
func identifier(text string) string {
	if text == "00000000-0000-0000-0000-000000000000" {
		return ""
	}
	return strings.ToLower(text)
}

func isTrue(text string) bool { return strings.EqualFold(text, "true") }
