package profile

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"example.com/rpa-mcp.git/shared/store"
)

// preferences is a browser's own file of settings, or one group in it.
type preferences map[string]json.RawMessage

// readPreferences starts afresh, as the browser does, if the JSON is missing or damaged.
func readPreferences(data []byte) preferences {
	var read preferences
	if json.Unmarshal(data, &read) != nil || read == nil {
		return preferences{}
	}
	return read
}

// set reports whether it changed anything.
func (p preferences) set(group, name string, value any) bool {
	members := readPreferences(p[group])
	encoded, _ := json.Marshal(value) // a bool or strings
	if bytes.Equal(members[name], encoded) {
		return false
	}
	members[name] = encoded
	p[group], _ = json.Marshal(members) // its values were read as JSON
	return true
}

// writePreferences sets up the browser of a folder before it starts.
func (c Config) writePreferences(dir string) error {
	authorities, err := c.Site.authorities()
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "Default", "Preferences")
	data, _ := os.ReadFile(file) // a new profile has none
	all := readPreferences(data)
	// The PDF viewer cannot be read, and a second request for the file might not be
	// answered, or might send a form again. So a PDF is downloaded.
	changedPDF := all.set("plugins", "always_open_pdf_externally", true)
	// This is what the policy CACertificates sets: names and dates are still checked.
	changedTrust := all.set("certificates", "ca_certificates", authorities)
	if !changedPDF && !changedTrust {
		return nil
	}
	data, err = json.Marshal(all)
	if err != nil {
		return err
	}
	return store.WriteFile(file, data)
}
