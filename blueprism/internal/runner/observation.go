package runner

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Observation is a run, as Blue Prism has just described it.
type Observation struct {
	Run
	// Fresh says that the status and the log were both read just now.
	Fresh bool
	// Status is Blue Prism's own word.
	Status string
	// Problems say what could not be read.
	Problems []string
	// Rows is the whole log, unmasked, and Explanation what it shows, masked.
	Rows        []sessionlog.Row
	Explanation sessionlog.Explanation
	// LogRewritten says that rows which were read before have changed.
	LogRewritten bool

	statusErr error
	// lost says that Blue Prism has archived or forgotten a session before its end was seen.
	lost bool
	// lastWords is what the listener says of a failure that the log does not show.
	lastWords string
}

// Verdict calls nothing a success that Blue Prism has not just confirmed.
func (o Observation) Verdict() Verdict {
	verdict := o.Run.Verdict()
	switch {
	case o.lost:
		return Verdict(Unknown)
	case verdict == Success && !o.Fresh:
		return Unverified
	}
	return verdict
}

// Next does not wait for an end that will never be reported.
func (o Observation) Next() string {
	if o.lost && o.Blocks() {
		return o.askOperator()
	}
	return o.Run.Next()
}

// Summary gives the grounds of the verdict.
func (o Observation) Summary() string {
	var summary string
	switch unmet := o.Unmet(); {
	case o.State == Starting:
		return "It is being launched."
	case o.State == Rejected:
		return "Blue Prism refused the launch: " + o.Reason
	case o.State == Unknown:
		return "Whether it started is unknown: " + o.Reason
	case o.lost:
		return "It started, but Blue Prism no longer says how it went."
	case o.State == Running && o.Status == "":
		summary = "It was running."
	case o.State == Running:
		summary = "It has not ended. Its status is " + o.Status + "."
	case o.State == Stopped:
		summary = "It was stopped before its End, so its work may be half done."
	case o.State == Failed && o.Failure != nil:
		summary = fmt.Sprintf("Failed at %s: %s", o.Failure.Place, phrase.ClipCounted(o.Failure.Detail, 200))
	case o.State == Failed:
		summary = strings.TrimSpace("Failed, and its log does not show where. " + o.lastWords)
	case o.Verification == Passed:
		summary = fmt.Sprintf("Completed, and %d of %[1]d assertions held.", len(o.Assertions))
	case o.Verification == AssertionsFailed:
		summary = fmt.Sprintf("Completed, but %d of %d assertions failed or are missing.", len(unmet), len(o.Assertions))
	case o.Outputs != nil:
		summary = "Completed, but the process asserts nothing, so its result is not verified."
	default:
		summary = "Completed, but its assertions could not be checked."
	}
	if o.Flag != "" {
		summary += " It cannot be trusted: " + o.Flag + "."
	}
	if !o.Fresh {
		summary += " Blue Prism could not be read in full just now, so this is as last seen."
	}
	return summary
}
