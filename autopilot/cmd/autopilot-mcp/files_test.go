package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/fileserver"
	"example.com/rpa-mcp.git/shared/mcptest"
)

func TestFilesReachAPageWithinThePolicy(t *testing.T) {
	root, vault, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	s := newStage(t, "BITWARDENCLI_APPDATA_DIR="+vault, "AUTOPILOT_FILE_ROOTS="+root+string(filepath.ListSeparator)+vault)
	fileIn := func(dir string) string {
		path := filepath.Join(dir, "März.txt")
		if err := os.WriteFile(path, []byte("scanned"), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	// The browser takes this page for one on the internet, as a real uploader's is.
	s.do("navigate", "url", s.site+"/everything?public")
	var file fileserver.File
	s.JSON("serve_local_file", mcptest.Args{"path": fileIn(root)}, &file)
	fetch := "fetch(" + strconv.Quote(file.URL) + ").then(async (r) => r.status + ' ' + await r.text())"
	s.holds(s.do("run_js", "script", fetch), "200 scanned")
	s.holds(s.do("run_js", "script", "navigator.permissions.query({name: 'local-network-access'}).then((p) => p.state, () => 'prompt')"), "prompt")
	s.holds(s.Text("list_served_files", nil), `"filename":"März.txt","content_type":"text/plain","size":7`)
	s.holds(s.Text("unserve_local_file", mcptest.Args{"token": file.Token}), "removed")
	s.holds(s.Text("unserve_local_file", mcptest.Args{"token": file.Token}), "no such token")
	s.holds(s.Text("list_served_files", nil), "No files currently served")
	s.Fails("serve_local_file", mcptest.Args{"path": fileIn(root), "ttl_seconds": 0}, "ttl_seconds")

	s.write("upload", "/", `[{"action": "attach_file", "selector": "[type=file]", "path": "{{path}}"}]`)
	for dir, want := range map[string]string{s.dataDir: "this server's logins", vault: "Bitwarden's data", elsewhere: "AUTOPILOT_FILE_ROOTS"} {
		path := fileIn(dir)
		s.Fails("serve_local_file", mcptest.Args{"path": path}, want)
		s.Fails("attach_file", mcptest.Args{"profile": "127.0.0.1", "selector": "[type=file]", "path": path}, want)
		s.Fails("run_playbook", mcptest.Args{"name": "upload", "vars": mcptest.Args{"path": path}}, want)
	}
	s.play("upload", mcptest.Args{"path": fileIn(root)}, "März.txt;")
}
