// Package artifact keeps generated Blue Prism files, with what a rehearsal or a
// run must know about them, under an id made from their content.
package artifact

import (
	"fmt"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Kind says which tool prepared an artifact.
type Kind string

const (
	Harness       Kind = "harness"
	QueueSeed     Kind = "queueSeed"
	QueueConsumer Kind = "queueConsumer"
)

// Tool names the tool that prepares this kind.
func (k Kind) Tool() string {
	switch k {
	case QueueSeed:
		return "bp_prepare_queue_seed"
	case QueueConsumer:
		return "bp_prepare_queue_consumer"
	}
	return "bp_prepare"
}

// KeyField is the key field of a queue that names no other.
const KeyField = "CaseKey"

// The outputs of a queue consumer, and those of a seed or a loader.
const (
	OutputOutcome            = "Outcome"
	OutputStopReason         = "Stop Reason"
	OutputCompleted          = "Completed"
	OutputBusinessExceptions = "Business Exceptions"
	OutputSystemExceptions   = "System Exceptions"
	OutputSeeded             = "Seeded"
	OutputAlreadyQueued      = "Already Queued"
)

// Artifact is one process with the objects that it calls.
type Artifact struct {
	// ID is set by [Store.Save] and [Store.Load].
	ID   string `json:"-"`
	Kind Kind   `json:"kind"`
	// Objects are imported in this order, before Process.
	Objects []Definition `json:"objects,omitempty"`
	// Process is the one definition to publish and run.
	Process Definition `json:"process"`
	// Release holds the same definitions, for an import by hand.
	Release File `json:"release"`

	// Plan is the arguments of the tool that prepared it. It is no part of the id, and
	// has no content when the artifact was saved without one.
	Plan File `json:"-"`

	// Inputs are the start-up parameters of Process.
	Inputs     []Input     `json:"inputs,omitempty"`
	Assertions []Assertion `json:"assertions,omitempty"`
	// URLs are the fixed addresses that are opened. A computed address, or one
	// that a click leads to, is known only at run time.
	URLs        []string `json:"urls,omitempty"`
	Credentials []string `json:"credentials,omitempty"`
	Queue       *Queue   `json:"queue,omitempty"`
	// Variables are the environment variables that the definitions read.
	Variables []string `json:"variables,omitempty"`
	// Callees are the objects that it calls but does not hold, and ExportsPath is
	// where a rehearsal finds those that are not standard.
	Callees     []string `json:"callees,omitempty"`
	ExportsPath string   `json:"exportsPath,omitempty"`
}

// SeedsOnce reports whether this is a seed of fixed items. One that finds its
// items at run time adds only new keys, so it may run any number of times.
func (a *Artifact) SeedsOnce() bool { return a.Kind == QueueSeed && len(a.Queue.Keys) > 0 }

// Definitions lists the objects, then the process: the order of import.
func (a *Artifact) Definitions() []Definition {
	return append(append([]Definition(nil), a.Objects...), a.Process)
}

// Exports parses the definitions' files.
func (a *Artifact) Exports() (*model.Exports, error) {
	var documents []*model.Document
	for _, def := range a.Definitions() {
		document, err := model.Parse(def.File.Content)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", def.File.Name, err)
		}
		document.Path = def.File.Name
		documents = append(documents, document)
	}
	return model.NewExports(documents...), nil
}

// Files lists each definition's file in the order of import, then the release.
func (a *Artifact) Files() []*File {
	var files []*File
	for i := range a.Objects {
		files = append(files, &a.Objects[i].File)
	}
	return append(files, &a.Process.File, &a.Release)
}

// Definition is a process or an object. Its ids follow from its name, so an
// unchanged object has the same checksum in every artifact.
type Definition struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	File File   `json:"file"`
}

// File is an export. The store sets SHA256 and Path.
type File struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Path is absolute.
	Path    string `json:"-"`
	Content []byte `json:"-"`
}

// Input is a start-up parameter. Type is a scalar Blue Prism data type.
type Input struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Required says that the process has no value of its own to fall back on.
	Required bool `json:"required,omitempty"`
}

// Queue is the work queue that a seed fills or a consumer works.
type Queue struct {
	Name string `json:"name"`
	// Fields start with the key.
	Fields []Field `json:"fields"`
	// Keys are those of a seed's items. A seed that finds its items at run time has none.
	Keys []string `json:"keys,omitempty"`
	// Retries is how often an item may be worked after its first attempt.
	Retries int `json:"retries,omitempty"`
}

// Model describes the queue as a release does, without an id.
func (q *Queue) Model() model.Queue {
	queue := model.Queue{Name: q.Name, KeyField: KeyField, MaxAttempts: q.Retries + 1}
	if len(q.Fields) > 0 {
		queue.KeyField = q.Fields[0].Name
	}
	return queue
}

// Field is a field of a queue item.
type Field struct {
	Name string `json:"name"`
	Type string `json:"type"`
}
