package trial

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// Verdict is what a rehearsal shows.
type Verdict string

const (
	// Passed completed, with every assertion holding and no item left locked.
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
	Rows       []sessionlog.Row
	Items      []rehearsal.Item
}

func (o *Outcome) judge(a *artifact.Artifact) {
	outputs := map[string]string{}
	for name, value := range o.Outputs {
		outputs[name] = value.String()
	}
	logged := map[string]string{}
	for _, row := range o.Rows {
		if _, failed := row.Exception(); !failed {
			logged[row.StageID] = row.Result
		}
	}
	o.Assertions, _ = a.Verify(outputs, logged)
	if a.Kind == artifact.QueueConsumer && outputs[artifact.OutputOutcome] == "NoAvailableItem" {
		o.Warnings = append(o.Warnings, "the queue had nothing pending; pass seedArtifactId to work some items")
	}
	o.Verdict, o.Summary = o.verdict()
}

func (o *Outcome) verdict() (verdict Verdict, summary string) {
	var unmet []string
	for _, assertion := range o.Assertions {
		if assertion.Status != artifact.Passed {
			unmet = append(unmet, assertion.Name)
		}
	}
	locked := 0
	for _, item := range o.Items {
		if item.State == rehearsal.ItemLocked {
			locked++
		}
	}
	stage := ""
	if o.Failure != nil && o.Failure.Stage != nil {
		stage = o.Failure.Stage.Name
	}
	switch {
	case o.Status == rehearsal.Unsupported:
		return Unsupported, fmt.Sprintf("Stage %q cannot be rehearsed: %s", stage, o.Failure.Detail)
	case o.Failure != nil:
		return Failed, fmt.Sprintf("%s at stage %q: %s", o.Status, stage, o.Failure.Detail)
	case len(unmet) > 0:
		return Failed, fmt.Sprintf("Completed, but %d of %d assertions did not hold: %s", len(unmet), len(o.Assertions), strings.Join(unmet, ", "))
	case locked > 0:
		return Failed, fmt.Sprintf("Completed, but %d queue items were left locked", locked)
	case len(o.Assertions) == 0:
		return Unverified, "Completed, but the process asserts nothing; add assertions to the plan"
	}
	return Passed, fmt.Sprintf("Completed, and %d of %[1]d assertions held", len(o.Assertions))
}
