// Package standard tells the objects that the vendor supplies from a team's own.
package standard

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Origin is what is known of who wrote a definition.
type Origin int

// The origins.
const (
	// Foreign is a definition that the vendor does not supply.
	Foreign Origin = iota
	// Customised has a vendor object's name, and logic or actions that the vendor's lacks.
	Customised
	// Assumed is a vendor object of an edition that there is no digest of, with no sign of a change.
	Assumed
	// Unchanged has the very logic of a known edition.
	Unchanged
)

// edition is a vendor object as one version of Studio saved it.
type edition struct{ name, version, savedBy, digest string }

// editions were read from public copies of the vendor's files.
var editions = []edition{
	{name: "MS Excel VBO", version: "6.8.2", savedBy: "7.4.1.15931", digest: "7268a8ebd1d3bb75"},
	{name: "Utility - Collection Manipulation", version: "6.9.0.26970", savedBy: "7.4.1.15931", digest: "3a7a6a677ebdf84e"},
	{name: "Utility - Date and Time Manipulation", version: "6.4.2.10610", savedBy: "7.4.1.15931", digest: "43950a755d5b82c9"},
	{name: "Utility - Environment", version: "6.9.0.26970", savedBy: "7.4.1.15931", digest: "e0f7f05b27d8849b"},
	{name: "Utility - File Management", version: "6.5.0.12573", savedBy: "7.4.1.15931", digest: "45a266a2c8cf2a03"},
	{name: "Utility - General", version: "6.9.0.26970", savedBy: "7.4.1.15931", digest: "b80daa222114407c"},
	{name: "Utility - HTTP", version: "6.9.0.26970", savedBy: "7.4.1.15931", digest: "1e56a7047cb5d476"},
	{name: "Utility - JSON", version: "6.9.0.26970", savedBy: "7.4.1.15931", digest: "3e3348c1ddba1309"},
	{name: "Utility - Strings", version: "6.5.1.14401", savedBy: "7.4.1.15931", digest: "26f1d676f1905bba"},
	{name: "Data - OLEDB", version: "6.3.0.6190", savedBy: "5.0.23.0", digest: "ef3fc6506116cefe"},
	{name: "Utility - Collection Manipulation", version: "7.0.0.40580", savedBy: "7.0.0.40580", digest: "8bf3715fb6020f54"},
}

// otherNames are vendor objects whose actions the catalogue does not list.
var otherNames = []string{
	"Data - OLEDB", "Data - SQL Server", "Email - POP3/SMTP", "Email - POP3/SMTP/IMAP", "Login Agent",
	"MS Outlook Email VBO", "MS Word VBO", "System - Active Directory", "Utility - Encryption",
	"Utility - Foreground Locker", "Utility - Image Manipulation", "Utility - Image Search", "Utility - Locking",
	"Utility - Network", "Utility - Numeric Operations", "Utility - Windows Compressed File", "Utility - XML",
	"Webservices - OAuth2.0", "Webservices - REST",
}

// Judge says where a definition comes from.
func Judge(def *model.Definition) Origin {
	object, listed := catalog.Standard(def.Name)
	named := listed || slices.ContainsFunc(otherNames, func(name string) bool { return strings.EqualFold(name, def.Name) })
	if !def.Object || !named {
		return Foreign
	}
	digest := Digest(def)
	if slices.ContainsFunc(editions, func(e edition) bool { return e.digest == digest }) {
		return Unchanged
	}
	if slices.ContainsFunc(editions, func(e edition) bool {
		return e.name == def.Name && e.version == def.Version && e.savedBy == def.BPVersion
	}) {
		return Customised
	}
	if listed && hasOwnAction(def, object) {
		return Customised
	}
	// Studio gives a new object the version 1.0, and the vendor numbers its own.
	if !listed && def.Version == "1.0" {
		return Customised
	}
	return Assumed
}

func hasOwnAction(def *model.Definition, vendor catalog.Object) bool {
	return slices.ContainsFunc(def.Pages, func(page *model.Page) bool {
		known := slices.ContainsFunc(vendor.Actions, func(a catalog.Action) bool { return model.SameName(a.Name, page.Name) })
		return page.Published && !page.CleanUp && !known
	})
}

// Digest identifies a definition's logic. Layout, ids, notes, logging and line ends make no difference.
func Digest(def *model.Definition) string {
	var stages []string
	for _, page := range def.Pages {
		for _, stage := range page.Stages {
			if stage.Type != model.Note && stage.Type != model.Block {
				stages = append(stages, page.Name+"\x00"+logic(stage))
			}
		}
	}
	slices.Sort(stages)
	sum := sha256.New()
	for _, stage := range stages {
		_, _ = io.WriteString(sum, strings.ReplaceAll(stage, "\r", "")+"\x01") // A hash never fails.
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

func logic(stage *model.Stage) string {
	parts := []string{string(stage.Type), stage.Name, stage.Object, stage.Action, stage.Code}
	parts = append(parts, stage.Expressions()...)
	parts = append(parts, stage.Targets()...)
	for _, exit := range stage.Exits() {
		if exit.To != nil {
			parts = append(parts, exit.To.Name)
		}
	}
	if stage.Item != nil {
		parts = append(parts, stage.Item.DataType, stage.Item.Initial)
	}
	if stage.CodeOptions != nil {
		parts = append(parts, stage.CodeOptions.GlobalCode)
	}
	return strings.Join(parts, "\x00")
}
