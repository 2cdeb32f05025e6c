package model

// MaxCallDepth bounds how far calls, and borrowed models, are followed.
const MaxCallDepth = 256

// Exports is several files that are read together, so that a call in one can be
// followed into another.
type Exports struct {
	Documents []*Document
	// Definitions are those of all the documents, in order.
	Definitions []*Definition
	// Releases are those of the documents that have one.
	Releases []*Release
	// Unreadable are the files inside folders that could not be parsed.
	Unreadable []Unreadable

	byName, byID map[string][]*Definition
	homes        map[*Definition]*Document
	webAPIs      map[string]*WebAPI
}

// Unreadable is a file that looks like an export and is not one.
type Unreadable struct {
	Path string
	// Err names the path too.
	Err error
}

// NewExports gathers parsed documents.
func NewExports(documents ...*Document) *Exports {
	e := &Exports{
		Documents: documents,
		byName:    map[string][]*Definition{},
		byID:      map[string][]*Definition{},
		homes:     map[*Definition]*Document{},
		webAPIs:   map[string]*WebAPI{},
	}
	for _, doc := range documents {
		if doc.Release != nil {
			e.Releases = append(e.Releases, doc.Release)
			for _, api := range doc.Release.WebAPIs {
				keepFirst(e.webAPIs, Fold(api.Name), api)
			}
		}
		for _, def := range doc.Definitions {
			e.Definitions = append(e.Definitions, def)
			e.homes[def] = doc
			name := Fold(def.Name)
			e.byName[name] = append(e.byName[name], def)
			if def.ID != "" {
				e.byID[def.ID] = append(e.byID[def.ID], def)
			}
		}
	}
	return e
}

// Document returns the file that holds a definition.
func (e *Exports) Document(def *Definition) *Document { return e.homes[def] }

// Named returns the definitions of that name, in any letter case. A folder may
// hold several versions of one.
func (e *Exports) Named(name string) []*Definition { return e.byName[Fold(name)] }

// Object returns the object that from means by name, or nil. A namesake in
// from's own file wins. From may be nil.
func (e *Exports) Object(from *Definition, name string) *Definition {
	return e.nearest(from, e.Named(name), true)
}

// Process is like Object, for the id that a Process stage calls.
func (e *Exports) Process(from *Definition, id string) *Definition {
	return e.nearest(from, e.byID[id], false)
}

func (e *Exports) nearest(from *Definition, candidates []*Definition, object bool) (found *Definition) {
	for _, def := range candidates {
		switch {
		case def.Object != object:
		case e.homes[def] == e.homes[from]:
			return def
		case found == nil:
			found = def
		}
	}
	return found
}

// Application returns the application model that an object uses: its own, or the
// one that it borrows. It is nil when the lender is not among the exports.
func (e *Exports) Application(def *Definition) *Application {
	if owner := e.ModelOwner(def); owner != nil {
		return owner.Application
	}
	return nil
}

// ModelOwner returns the object that holds the model which def uses, or nil if it is not among the exports.
func (e *Exports) ModelOwner(def *Definition) *Definition {
	for range MaxCallDepth {
		if def == nil || def.ParentObject == "" {
			return def
		}
		def = e.Object(def, def.ParentObject)
	}
	return nil
}

// WebAPI returns the web API that from means by name, or nil. A namesake in from's own file wins.
func (e *Exports) WebAPI(from *Definition, name string) *WebAPI {
	first := e.webAPIs[Fold(name)]
	if home := e.homes[from]; first != nil && home != nil && home.Release != nil {
		for _, api := range home.Release.WebAPIs {
			if Fold(api.Name) == Fold(name) {
				return api
			}
		}
	}
	return first
}

// Callee returns the page that a SubSheet, Action or Process stage runs, or nil
// if it is not among the exports.
func (e *Exports) Callee(stage *Stage) *Page {
	if stage.Page == nil {
		return nil
	}
	from := stage.Page.Definition
	switch stage.Type {
	case Action:
		if object := e.Object(from, stage.Object); object != nil {
			return object.Action(stage.Action)
		}
	case Process:
		if process := e.Process(from, stage.Callee); process != nil {
			return process.Pages[0]
		}
	}
	return stage.CalledPage()
}
