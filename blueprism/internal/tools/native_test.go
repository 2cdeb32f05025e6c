//go:build unix

package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

func TestOnlyTheNativeParsersRefusalFailsValidation(t *testing.T) {
	for script, want := range map[string]string{
		"echo 'OK: stages=9'":            "accepted every file",
		"echo 'UNAVAILABLE: no'; exit 2": "not checked by Blue Prism's parser",
		"echo 'INVALID: no'; exit 1":     `"rule":"native-parser"`,
	} {
		dir := t.TempDir()
		server := &Server{StateDir: dir, AllowWrites: true, Catalog: catalog.Builtin(), Artifacts: artifact.NewStore(dir)}
		server.BluePrism.Settings = bridge.Settings{SSO: true, ResourceName: "ROBOT"}
		server.Probe.Path = filepath.Join(dir, "probe")
		if err := os.WriteFile(server.Probe.Path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = server.Close() })
		client := mcptest.Connect(t, &tool.Server{Tools: server.Tools()})
		var seed artifactArgs
		client.JSON("bp_prepare_queue_seed", mcptest.Args{"name": "BPDEV Seed", "queueName": "BPDEV Cases", "items": []string{"a"}}, &seed)
		refused := strings.Contains(script, "INVALID")
		if got := client.Text("bp_validate", seed); !strings.Contains(got, want) || strings.Contains(got, `"errors":1`) != refused {
			t.Errorf("%s: got %s", script, got)
		}
		if refused {
			client.Fails("bp_deploy", seed, "fails validation")
		}
		if got := client.Text("bp_catalog", mcptest.Args{}); !strings.Contains(got, "built in, for Blue Prism 7.5; the installation's could not be read") {
			t.Errorf("%s: got %.300s", script, got)
		}
	}
}
