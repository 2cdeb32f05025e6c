package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/simulator"
)

// The first release wrote testdata/v1: the state folder against the simulator, the
// catalogue against the probe's stand-in, and its own bp_list_runs reply. Never
// regenerate these files.
const (
	storedArtifact  = "be5bf5f0e8905b9e"
	storedPassedRun = "run-ghcowgbjehaj"
	storedFailedRun = "run-53ioqwq2uoxo"
)

// newStoredLab has a copy of the stored files.
func newStoredLab(t *testing.T) *lab {
	t.Helper()
	l := newLab(t, simulator.Options{})
	catalogDir := filepath.Join(l.dir, "catalog")
	if err := errors.Join(os.CopyFS(l.dir, os.DirFS("testdata/v1/state")), os.CopyFS(catalogDir, os.DirFS("testdata/v1/catalog"))); err != nil {
		t.Fatal(err)
	}
	return l
}

func editDatabase(t *testing.T, l *lab, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(l.dir, runner.DatabaseFile))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestTheFirstReleasesFilesOpenWhole(t *testing.T) {
	t.Parallel()
	l := newStoredLab(t)
	// A run belongs to its listener's port, which each simulator chooses anew.
	editDatabase(t, l, fmt.Sprint("UPDATE runs SET port = ", l.Port()))
	s := l.serve()
	// Fields that a later release adds to the reply are not compared.
	type history struct {
		Total           int
		WritesBlockedBy []string
		Runs            []struct{ RunID, Verdict, State, RequestKey, ArtifactID, Process, Created string }
		Deployments     []struct{ State, ArtifactID, Process string }
		Queues          []struct{ Name, State, QueueID string }
	}
	var want, got history
	if err := json.Unmarshal(readFile(t, "testdata/v1/bp_list_runs.json"), &want); err != nil {
		t.Fatal(err)
	}
	s.JSON("bp_list_runs", args{}, &got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("bp_list_runs (-want +got):\n%s", diff)
	}
	holds(t, s.Text("bp_validate", args{"artifactId": storedArtifact}), `"errors":0`)
	holds(t, s.Text("bp_rehearse", args{"artifactId": storedArtifact}), `"verdict":"passed"`)

	if again := s.start(storedArtifact, "passes", "ok"); again.RunID != storedPassedRun {
		t.Errorf("the stored key gave %s", again.text)
	}
	s.Fails("bp_start", args{"artifactId": storedArtifact, "requestKey": "new"}, "blocked by run "+storedFailedRun)
	l.wantCalls("/run", 0)

	withCatalog := l.serve("BPDEV_CATALOG_DIR=" + filepath.Join(l.dir, "catalog"))
	holds(t, withCatalog.Text("bp_catalog", args{}), "read from the Blue Prism installation", "Sliderø", "wXPath")
}

func TestNewerFilesAreRefusedUntouched(t *testing.T) {
	t.Parallel()
	l := newStoredLab(t)
	database := filepath.Join(l.dir, runner.DatabaseFile)
	manifest := filepath.Join(l.dir, "artifacts", storedArtifact, "artifact.json")
	catalog := filepath.Join(l.dir, "catalog", "catalog.json")
	editDatabase(t, l, "PRAGMA user_version = 999")
	err := errors.Join(
		os.WriteFile(manifest, bytes.Replace(readFile(t, manifest), []byte(`"version": 1`), []byte(`"version": 999`), 1), 0o600),
		os.WriteFile(catalog, bytes.Replace(readFile(t, catalog), []byte(`"formatVersion":1`), []byte(`"formatVersion":999`), 1), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	before := map[string][]byte{database: readFile(t, database), manifest: readFile(t, manifest), catalog: readFile(t, catalog)}

	l.cli(1, []string{"call", "bp_list_runs", "{}"}, "999", "newer")
	l.cli(1, []string{"call", "bp_validate", `{"artifactId":"` + storedArtifact + `"}`}, "999", "newer")
	l.env = append(l.env, "BPDEV_CATALOG_DIR="+filepath.Dir(catalog))
	l.cli(1, []string{"doctor"}, "catalogue has format 999")
	for path, content := range before {
		if !bytes.Equal(readFile(t, path), content) {
			t.Errorf("%s was changed", filepath.Base(path))
		}
	}
}
