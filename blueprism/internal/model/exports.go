package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The limits on one folder: its exports taken together, and all that it holds.
const (
	MaxFolderBytes   = 2 * MaxBytes
	MaxFolderEntries = 200_000
)

var exportExtensions = []string{".bprelease", ".bpprocess", ".bpobject", ".xml"}

// Exports is several files that are read together, so that a call in one can be
// followed into another.
type Exports struct {
	Documents []*Document
	// Definitions are those of all the documents, in order.
	Definitions []*Definition
	// Unreadable are the files inside folders that could not be parsed.
	Unreadable []Unreadable

	byName, byID map[string][]*Definition
	homes        map[*Definition]*Document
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
	}
	for _, doc := range documents {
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

// LoadExports reads files, and the exports anywhere inside folders. A file that
// is named must parse. Inside a folder, XML of other kinds is passed over, and a
// broken export is listed in Unreadable.
func LoadExports(paths ...string) (*Exports, error) {
	var found loader
	for _, path := range paths {
		if err := found.add(path); err != nil {
			return nil, err
		}
	}
	if len(found.documents) == 0 {
		if len(found.unreadable) > 0 {
			return nil, found.unreadable[0].Err
		}
		return nil, fmt.Errorf("no Blue Prism export (%s) in %s", strings.Join(exportExtensions, ", "), strings.Join(paths, ", "))
	}
	exports := NewExports(found.documents...)
	exports.Unreadable = found.unreadable
	return exports, nil
}

type loader struct {
	documents  []*Document
	unreadable []Unreadable
}

func (l *loader) add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		doc, err := Load(path)
		if err == nil {
			l.documents = append(l.documents, doc)
		}
		return err
	}
	files, err := exportFiles(path)
	if err != nil {
		return err
	}
	for _, file := range files {
		doc, err := Load(file)
		switch {
		case err == nil:
			l.documents = append(l.documents, doc)
		case !isOtherXML(err) || !strings.EqualFold(filepath.Ext(file), ".xml"):
			l.unreadable = append(l.unreadable, Unreadable{file, err})
		}
	}
	return nil
}

func isOtherXML(err error) bool {
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		return !syntax.Export
	}
	_, ok := errors.AsType[*NotExportError](err)
	return ok
}

// exportFiles lists what may be an export, leaving out hidden files and folders.
func exportFiles(folder string) (files []string, err error) {
	var total int64
	entries := 0
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case entries > MaxFolderEntries:
			return fmt.Errorf("%s holds more than %d files; give a smaller folder", folder, MaxFolderEntries)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case !slices.Contains(exportExtensions, strings.ToLower(filepath.Ext(name))):
			return nil
		}
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil {
			if !info.Mode().IsRegular() {
				return nil
			}
			total += info.Size()
		}
		if total > MaxFolderBytes {
			return fmt.Errorf("%s holds more than %d MiB of exports; give a smaller folder", folder, MaxFolderBytes>>20)
		}
		files = append(files, path)
		return nil
	})
	return files, err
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
	for range MaxDepth {
		if def == nil {
			break
		}
		if def.ParentObject == "" {
			return def.Application
		}
		def = e.Object(def, def.ParentObject)
	}
	return nil
}
