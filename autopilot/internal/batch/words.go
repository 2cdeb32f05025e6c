package batch

import (
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Tally words counts, as in "970 done, 30 rejected".
func Tally(counts map[ledger.RowStatus]int) string {
	var parts []string
	for _, status := range ledger.RowStatuses() {
		if counts[status] > 0 || status == ledger.RowDone {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return strings.Join(parts, ", ")
}

// Verdict is the summary in a line.
func (s Summary) Verdict() string {
	verdict := fmt.Sprintf("%s: %s.", phrase.Plural(s.Total, "row"), Tally(s.Counts))
	if s.DoneBefore > 0 {
		verdict += fmt.Sprintf(" This run tried %d, and skipped the %d done earlier.", s.Tried, s.DoneBefore)
	}
	if s.Stopped != "" {
		verdict += fmt.Sprintf(" Stopped because %s.", s.Stopped)
	}
	return verdict
}

// Wording is how a caller asks for things: by flags, or by a tool's arguments.
type Wording struct{ Again, Retry, Batch string }

// Advice says what to do next about each kind of row.
func (s Summary) Advice(b ledger.Batch, w Wording) []string {
	var advice []string
	switch {
	case s.Stopped == StopFailures:
		advice = append(advice, "Find the cause of the failures before you go on.")
	case s.Counts[ledger.RowPending] > 0:
		advice = append(advice, w.Again+" to go on with the pending rows.")
	}
	if s.Counts[ledger.RowRejected]+s.Counts[ledger.RowFailed] > 0 {
		advice = append(advice, fmt.Sprintf("Rejected and failed rows were not entered. Correct them, then add %s.", w.Retry))
	}
	if s.Counts[ledger.RowUnknown] > 0 {
		settle := "autopilot-mcp settle " + b.Playbook + " KEY done|pending"
		if b.Name != "" {
			settle += " --batch " + b.Name
		}
		first := "Give the playbook already_done steps"
		if s.CanLookUp {
			first = w.Again + " to look them up"
		}
		advice = append(advice, fmt.Sprintf("Unknown rows may have been entered, and are never sent again unchecked. %s, or look yourself and run: %s", first, settle))
	}
	if s.Changed > 0 {
		advice = append(advice, fmt.Sprintf("The values of %s changed after it was done, and the new ones were not entered.", phrase.Plural(s.Changed, "row")))
	}
	if s.Changed > 0 || s.DoneBefore == s.Total {
		advice = append(advice, fmt.Sprintf("To enter the same keys again as new work, add %s.", w.Batch))
	}
	return advice
}
