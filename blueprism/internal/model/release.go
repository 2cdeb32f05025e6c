package model

import (
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// Release is a package of definitions and what they need.
type Release struct {
	Name, Notes, PackageName, CreatedBy string
	PackageID                           int
	Created                             time.Time

	Definitions []*Definition
	Queues      []Queue
	Variables   []Variable
	Credentials []Credential
	// WebAPIs and Others are not encoded. Others are the entries with no view of
	// their own, such as schedules, apart from the groups that merely file others.
	WebAPIs []*WebAPI
	Others  []*xmltree.Node
}

// Queue is a work queue.
type Queue struct {
	ID, Name, KeyField string
	// MaxAttempts is 0 when the export does not say.
	MaxAttempts int
}

// Variable is an environment variable.
type Variable struct {
	Name, Type, Value, Description string
	// Line is derived.
	Line int
}

// Credential names a credential. An export never holds its secret.
type Credential struct {
	ID, Name, Type string
	// Line is derived.
	Line int
}

const createdLayout = "2006-01-02 15:04:05Z"

// readRelease reads a release. Known holds, by their nodes, the definitions that need not be read again.
func readRelease(root *xmltree.Node, known map[*xmltree.Node]*Definition) *Release {
	release := &Release{
		Name:        root.ChildText("name"),
		Notes:       root.ChildText("release-notes"),
		PackageName: root.ChildText("package-name"),
		CreatedBy:   root.ChildText("user-created-by"),
		PackageID:   whole(root.ChildText("package-id")),
	}
	release.Created, _ = time.Parse(createdLayout, root.ChildText("created")) // Only informative.
	for _, entry := range root.Child("contents").Children {
		id, name := entry.Attr("id"), entry.Attr("name")
		inner := entry.Child("process")
		switch {
		case known[inner] != nil:
			release.Definitions = append(release.Definitions, known[inner])
		case (entry.Name == "process" || entry.Name == "object") && inner != nil:
			release.Definitions = append(release.Definitions, readEntry(entry))
		case entry.Name == "work-queue":
			release.Queues = append(release.Queues, Queue{
				ID: id, Name: name, KeyField: entry.Attr("key-field"), MaxAttempts: whole(entry.Attr("max-attempts")),
			})
		case entry.Name == "environment-variable":
			release.Variables = append(release.Variables, Variable{
				Name: name, Type: entry.Attr("type"), Value: entry.Attr("value"), Description: entry.ChildText("description"), Line: entry.Line,
			})
		case entry.Name == "credential":
			release.Credentials = append(release.Credentials, Credential{ID: id, Name: name, Type: entry.ChildText("credentialType"), Line: entry.Line})
		case entry.Name == "webapiservice":
			release.WebAPIs = append(release.WebAPIs, readWebAPI(entry))
		case !strings.HasSuffix(entry.Name, "-group"):
			release.Others = append(release.Others, entry)
		}
	}
	return release
}

func readEntry(entry *xmltree.Node) *Definition {
	def := readDefinition(entry.Child("process"))
	def.ID = identifier(entry.Attr("id"))
	def.Object = def.Object || entry.Name == "object"
	def.Published = isTrue(entry.Attr("published"))
	if name := entry.Attr("name"); name != "" {
		def.Name = name // An import goes by the entry's name.
	}
	return def
}

// whole reads an integer; anything else is 0.
func whole(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
