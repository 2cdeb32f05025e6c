package profile

import (
	"encoding/json"
	"os"
	"path/filepath"

	"example.com/rpa-mcp.git/shared/store"
)

// preferDownloadedPDFs makes the browser of a folder download a PDF in place of
// showing it. Its viewer cannot be read, and a second request for the file might
// not be answered, or might send a form again.
func preferDownloadedPDFs(dir string) error {
	const group, name = "plugins", "always_open_pdf_externally"
	file := filepath.Join(dir, "Default", "Preferences")
	var all, plugins map[string]json.RawMessage
	// The browser too starts afresh if the file is missing or damaged.
	data, _ := os.ReadFile(file)
	if json.Unmarshal(data, &all) != nil || all == nil {
		all = map[string]json.RawMessage{}
	}
	if json.Unmarshal(all[group], &plugins) != nil || plugins == nil {
		plugins = map[string]json.RawMessage{}
	}
	if string(plugins[name]) == "true" {
		return nil
	}
	plugins[name] = json.RawMessage("true")
	all[group], _ = json.Marshal(plugins) // its values were read as JSON
	data, _ = json.Marshal(all)
	return store.WriteFile(file, data)
}
