package model

import (
	"strconv"
	"strings"
	"time"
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
	// Others are the entries with no view of their own, such as web APIs and
	// schedules, apart from the groups that merely file others. They are not encoded.
	Others []*Node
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
type Credential struct{ ID, Name, Type string }

const createdLayout = "2006-01-02 15:04:05Z"

func readRelease(root *Node) *Release {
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
		switch inner := entry.Child("process"); {
		case (entry.Name == "process" || entry.Name == "object") && inner != nil:
			def := readDefinition(inner)
			def.ID = identifier(id)
			def.Object = def.Object || entry.Name == "object"
			def.Published = isTrue(entry.Attr("published"))
			if name != "" {
				def.Name = name // An import goes by the entry's name.
			}
			release.Definitions = append(release.Definitions, def)
		case entry.Name == "work-queue":
			release.Queues = append(release.Queues, Queue{id, name, entry.Attr("key-field"), whole(entry.Attr("max-attempts"))})
		case entry.Name == "environment-variable":
			release.Variables = append(release.Variables, Variable{name, entry.Attr("type"), entry.Attr("value"), entry.ChildText("description"), entry.Line})
		case entry.Name == "credential":
			release.Credentials = append(release.Credentials, Credential{id, name, entry.ChildText("credentialType")})
		case !strings.HasSuffix(entry.Name, "-group"):
			release.Others = append(release.Others, entry)
		}
	}
	return release
}

// whole reads an integer; anything else is 0.
func whole(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
