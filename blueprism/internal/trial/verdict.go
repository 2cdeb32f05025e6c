package trial

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/store"
)

// Verdict is what a rehearsal shows.
type Verdict string

const (
	// Passed ended as expected, with every assertion holding and no item left locked.
	Passed Verdict = "passed"
	// Failed did not complete, or completed with a wrong result.
	Failed Verdict = "failed"
	// Unverified completed, but asserts nothing.
	Unverified Verdict = "unverified"
	// Unsupported met something that a rehearsal cannot do.
	Unsupported Verdict = "unsupported"
)

// Outcome is a finished rehearsal.
type Outcome struct {
	*rehearsal.Result
	Verdict    Verdict
	Summary    string
	Assertions []artifact.Result
	Log        *Log
	Queues     []Queue
	Calls      []*Calls
	// Files are those that the process wrote.
	Files []File
	// UnusedStubs names the stubs that no call reached.
	UnusedStubs []string
	// Mask takes the secrets out of any text of the outcome, before it is shown.
	Mask func(string) string
}

// File is a file in the scratch folder.
type File struct {
	Path  string `json:"path"`
	Local string `json:"local"`
	Bytes int64  `json:"bytes"`
}

func (t *trial) judge(o *Outcome) {
	if t.artifact != nil {
		t.verifyArtifact(o)
	}
	o.Assertions = append(o.Assertions, t.expected.check(o, t.reader, t.session.Files)...)
	o.Warnings = slices.Concat(t.warnings, o.Warnings)
	o.Verdict, o.Summary = t.verdict(o)
}

// verifyArtifact judges a plan's assertions, unless the case expects that it never reaches them.
func (t *trial) verifyArtifact(o *Outcome) {
	a := t.artifact
	outputs := map[string]string{}
	for name, value := range o.Outputs {
		outputs[name] = value.String()
	}
	logged := map[string]string{}
	for stageID, result := range o.Log.results {
		if result != nil {
			logged[stageID] = *result
		}
	}
	if t.expected.Exception == nil {
		o.Assertions, _ = a.Verify(outputs, logged)
	}
	if a.Kind == artifact.QueueConsumer && outputs[artifact.OutputOutcome] == "NoAvailableItem" {
		next := "pass seedArtifactId to work some items"
		if _, loads := outputs[artifact.OutputSeeded]; loads {
			next = fmt.Sprintf("a loader skips the keys that earlier rehearsals left in it, so pass queues {%q: []} to start afresh", a.Queue.Name)
		}
		t.warn("the queue had nothing pending; " + next)
	}
	if a.Queue != nil {
		// The bench also holds the queues of other artifacts.
		o.Queues = slices.DeleteFunc(o.Queues, func(q Queue) bool { return !strings.EqualFold(q.Name, a.Queue.Name) && t.Queues[q.Name] == nil })
	}
}

// leftLocked counts the items that a whole process did not release, in the queues of which the case expects nothing.
func (t *trial) leftLocked(o *Outcome) (locked int) {
	page := t.session.Page
	if page.Definition.Object || page != page.Definition.Pages[0] {
		return 0
	}
	for _, queue := range o.Queues {
		want := t.expected.queues[model.Fold(queue.Name)]
		if want.Locked == nil && want.Items == nil {
			locked += queue.Count(rehearsal.ItemLocked)
		}
	}
	return locked
}

func (t *trial) verdict(o *Outcome) (verdict Verdict, summary string) {
	var unmet []string
	for _, assertion := range o.Assertions {
		if assertion.Status != artifact.Passed {
			unmet = append(unmet, assertion.Name)
		}
	}
	ending, stage := string(o.Status), ""
	if o.Failure != nil && o.Failure.Stage != nil {
		stage = o.Failure.Stage.Name
	}
	expectedFailure := o.Status == rehearsal.Failed && t.expected.Exception != nil
	if expectedFailure {
		ending = "Ended with an exception"
	}
	if len(o.AutoStubbed) > 0 {
		ending += " with " + phrase.Plural(len(o.AutoStubbed), "call") + " auto-stubbed"
	}
	switch locked := t.leftLocked(o); {
	case o.Status == rehearsal.Unsupported:
		return Unsupported, fmt.Sprintf("Stage %q cannot be rehearsed: %s. Give it a stub, or set auto_stub", stage, o.Failure.Detail)
	case o.Failure != nil && !expectedFailure:
		return Failed, fmt.Sprintf("%s at stage %q: %s", o.Status, stage, o.Failure.Detail)
	case len(unmet) > 0:
		return Failed, fmt.Sprintf("%s, but %d of %d assertions did not hold: %s", ending, len(unmet), len(o.Assertions), strings.Join(unmet, ", "))
	case locked > 0 && !expectedFailure:
		return Failed, fmt.Sprintf("%s, but left %s locked", ending, phrase.Plural(locked, "queue item"))
	case len(o.Assertions) == 0 && t.artifact != nil:
		return Unverified, ending + ", but the process asserts nothing; add assertions to the plan"
	case len(o.Assertions) == 0:
		return Unverified, ending + ", but nothing was checked; read outputs, or pass expect"
	}
	return Passed, fmt.Sprintf("%s, and %d of %[2]d assertions held", ending, len(o.Assertions))
}

// SaveOutputs writes the outputs whole, as a JSON object.
func (o *Outcome) SaveOutputs(file string) error {
	outputs := Members{}
	for name, value := range o.Outputs {
		outputs[name], _ = Shown(value, math.MaxInt, o.Mask)
	}
	content, err := json.Marshal(outputs)
	if err != nil {
		return err
	}
	return store.WriteFile(file, content)
}
