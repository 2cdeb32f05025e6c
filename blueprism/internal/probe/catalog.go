package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/shared/store"
)

const (
	catalogFile   = "catalog.json"
	formatVersion = 1
)

// dump is what the probe's catalog command writes.
type dump struct {
	Version      int           `json:"formatVersion"`
	ElementTypes []dumpedType  `json:"browserElementTypes"`
	AttachRoot   dumpedType    `json:"browserAttachApplication"`
	Identifiers  []dumpedValue `json:"webIdentifiers"`
}

type dumpedType struct {
	ID           string            `json:"id"`
	Actions      []dumpedOperation `json:"actions"`
	ReadActions  []dumpedOperation `json:"readActions"`
	WriteActions []dumpedOperation `json:"writeActions"`
	Conditions   []dumpedOperation `json:"conditions"`
}

type dumpedOperation struct {
	dumpedValue
	Returns   string        `json:"returns"`
	Arguments []dumpedValue `json:"arguments"`
}

type dumpedValue struct {
	ID       string `json:"id"`
	DataType string `json:"dataType"`
}

// Catalog returns the installation's catalogue, which it reads once.
func (p *Probe) Catalog(ctx context.Context) (*catalog.Catalog, error) {
	p.catalogOnce.Do(func() {
		var data []byte
		if data, p.catalogErr = p.dump(context.WithoutCancel(ctx)); p.catalogErr == nil {
			p.catalog, p.catalogErr = convert(data)
		}
	})
	return p.catalog, p.catalogErr
}

func (p *Probe) dump(ctx context.Context) ([]byte, error) {
	saved := filepath.Join(p.CatalogDir, catalogFile)
	if _, err := p.prepare(ctx); errors.Is(err, ErrAbsent) && p.CatalogDir != "" {
		data, err := os.ReadFile(saved)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("BPDEV_CATALOG_DIR has no %s; run doctor with it on a machine that has Blue Prism", catalogFile)
		}
		return data, err
	} else if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "blueprism-catalog-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if _, err := p.run(ctx, "catalog", filepath.Join(scratch, catalogFile)); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(scratch, catalogFile))
	if err == nil && p.CatalogDir != "" {
		err = store.WriteFile(saved, data)
	}
	return data, err
}

// convert keeps from the built-in table what a dump lacks: the internal objects,
// the models' parameters, elements' data types and operations' outputs.
func convert(data []byte) (*catalog.Catalog, error) {
	var d dump
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\uFEFF")), &d); err != nil {
		return nil, fmt.Errorf("read the probe's catalogue: %w", err)
	}
	if d.Version > formatVersion {
		return nil, fmt.Errorf("the probe's catalogue has format %d, from a newer blueprism-mcp", d.Version)
	}
	builtin := catalog.Builtin()
	installed := &catalog.Catalog{Source: "read from the Blue Prism installation", Complete: true, Objects: builtin.Objects}
	roots := map[string]dumpedType{catalog.BrowserAttach: d.AttachRoot}
	for _, dumped := range d.ElementTypes {
		if dumped.ID == catalog.Root {
			roots[catalog.BrowserLaunch] = dumped
			continue
		}
		known, _ := builtin.ElementType(catalog.BrowserLaunch, dumped.ID)
		installed.ElementTypes = append(installed.ElementTypes, dumped.convert(dumped.ID, known))
	}
	for _, application := range builtin.Applications {
		if application.Root = roots[application.ID].convert(catalog.Root, application.Root); len(application.Root.Operations) == 0 {
			return nil, fmt.Errorf("the probe's catalogue has no operations for %s", application.ID)
		}
		installed.Applications = append(installed.Applications, application)
	}
	for _, identifier := range d.Identifiers {
		installed.Attributes = append(installed.Attributes, catalog.Attribute{Name: identifier.ID, Type: strings.ToLower(identifier.DataType), Evidence: catalog.Installed})
	}
	if len(installed.ElementTypes) == 0 || !slices.ContainsFunc(installed.Attributes, func(a catalog.Attribute) bool { return a.Name == "wXPath" }) {
		return nil, errors.New("the probe's catalogue has no web element types, or no wXPath")
	}
	return installed, nil
}

func (d dumpedType) convert(id string, known catalog.ElementType) catalog.ElementType {
	converted := catalog.ElementType{ID: id, DataType: cmp.Or(known.DataType, "text"), Evidence: catalog.Installed}
	add := func(kind catalog.Kind, operations []dumpedOperation) {
		for _, dumped := range operations {
			before, _ := known.Operation(kind, dumped.ID)
			operation := catalog.Operation{ID: dumped.ID, Kind: kind, Outputs: before.Outputs, Evidence: catalog.Installed, RanNatively: before.RanNatively}
			if kind == catalog.Read || kind == catalog.Wait {
				operation.Returns = strings.ToLower(cmp.Or(dumped.Returns, dumped.DataType, before.Returns))
			}
			for _, argument := range dumped.Arguments {
				operation.Arguments = append(operation.Arguments, catalog.Parameter{Name: argument.ID, Type: strings.ToLower(argument.DataType)})
			}
			converted.Operations = append(converted.Operations, operation)
		}
	}
	add(catalog.Navigate, d.Actions)
	add(catalog.Read, d.ReadActions)
	add(catalog.Write, d.WriteActions)
	add(catalog.Wait, d.Conditions)
	return converted
}
