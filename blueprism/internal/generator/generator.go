// Package generator turns a typed plan into Blue Prism objects and a process.
// The same plan and options always give the same bytes.
package generator

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// Options are what the files take from the installation rather than the plan.
type Options struct {
	Catalog *catalog.Catalog
	// ProfileDir is the robot's browser profile. Blank leaves the browser's default.
	ProfileDir string
	// CodePage is that of AutomateC's output. Blank means windows-1252.
	CodePage string
	// Exports are the files that the plan's exports key names, read from ExportsPath.
	Exports     *model.Exports
	ExportsPath string
}

func (o Options) installation() plan.Installation {
	return plan.Installation{Catalog: o.Catalog, CodePage: o.CodePage, Exports: o.Exports}
}

// CheckProfileDir refuses a folder that would not stay one argument of the browser's command line.
func CheckProfileDir(dir string) error {
	if strings.ContainsFunc(dir, func(r rune) bool { return r < ' ' || r == '"' }) {
		return errors.New("BP_ROBOT_PROFILE_DIR holds a quote or a control character; give the bare path")
	}
	return nil
}

// Func generates an artifact from a plan's JSON. A wrong plan's error is [plan.Faults].
type Func func(source []byte, options Options) (*artifact.Artifact, error)

// build gathers the definitions of one artifact.
type build struct {
	Options
	common      plan.Common
	artifact    *artifact.Artifact
	definitions []*model.Definition
	urls        map[string]bool
	credentials map[string]bool
	callees     map[string]bool
	// origins maps the id of a stage or definition to the place in the plan that it came from.
	origins map[string]string
}

func newBuild(kind artifact.Kind, options Options, common plan.Common, objects []plan.Object) *build {
	b := &build{
		Options: options, common: common, artifact: &artifact.Artifact{Kind: kind, ExportsPath: options.ExportsPath},
		urls: map[string]bool{}, credentials: map[string]bool{}, callees: map[string]bool{}, origins: map[string]string{},
	}
	for i := range objects {
		b.object(&objects[i])
	}
	return b
}

// id derives a GUID from names alone, so that a small change to a plan leaves
// the rest of its files as they were.
func id(names ...string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("blueprism-mcp\x00"+strings.Join(names, "\x00"))).String()
}

// finish encodes the definitions, of which the last is the process.
func (b *build) finish() (*artifact.Artifact, error) {
	a := b.artifact
	a.URLs, a.Credentials = slices.Sorted(maps.Keys(b.urls)), slices.Sorted(maps.Keys(b.credentials))
	a.Callees = slices.Sorted(maps.Keys(b.callees))
	for i, def := range b.definitions {
		entry := artifact.Definition{Name: def.Name, ID: def.ID, File: artifact.File{
			Name:    fmt.Sprintf("%02d %s.bp%s", i+1, fileName(def.Name), def.Kind()),
			Content: model.EncodeDefinition(def),
		}}
		if def.Object {
			a.Objects = append(a.Objects, entry)
		} else {
			a.Process = entry
		}
	}

	name := a.Process.Name
	release := &model.Release{
		Name: name, PackageName: name, PackageID: 1, CreatedBy: "blueprism-mcp", Definitions: b.definitions,
		// A release must have a date, and today's would change the bytes.
		Created: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC),
	}
	if len(a.Credentials) > 0 {
		release.Notes = "Needs these credentials: " + strings.Join(a.Credentials, ", ")
	}
	if a.Queue != nil {
		queue := a.Queue.Model()
		queue.ID = id("queue", queue.Name)
		release.Queues = []model.Queue{queue}
	}
	for _, v := range b.common.Environment {
		a.Variables = append(a.Variables, v.Name)
		release.Variables = append(release.Variables, model.Variable{Name: v.Name, Type: string(v.Type), Value: v.Value.Text, Description: v.Description})
	}
	a.Release = artifact.File{Name: "Release " + fileName(name) + ".bprelease", Content: model.EncodeRelease(release)}
	if err := b.check(); err != nil {
		return nil, err
	}
	return a, nil
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9 _()-]+`)

// fileName is safe on every system, free of the wildcards that AutomateC
// expands, and short enough for Windows's limit on paths.
func fileName(name string) string {
	const longest = 64
	safe := unsafeInFileName.ReplaceAllString(name, "_")
	return strings.TrimSpace(safe[:min(len(safe), longest)])
}
