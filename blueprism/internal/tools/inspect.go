package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	// findingsBytes is the part of a reply that the log may not take.
	findingsBytes = 12000
	logCellLength = 400
)

type inspectArgs struct {
	RunID  string `json:"runId"`
	Cursor int    `json:"cursor,omitempty" min:"0" jsonschema:"Log rows to skip"`
	Limit  int    `json:"limit,omitempty" min:"0" max:"200"`
	Wait   int    `json:"wait_seconds,omitempty" min:"0" max:"120"`
}

type inspection struct {
	Verdict      runner.Verdict      `json:"verdict"`
	State        runner.State        `json:"state"`
	Verification runner.Verification `json:"verification"`
	// Freshness is fresh, or unavailable when the rest is as last seen.
	Freshness string `json:"freshness"`
	Summary   string `json:"summary"`
	Next      string `json:"next,omitempty"`

	RunID     string           `json:"runId"`
	SessionID string           `json:"sessionId,omitempty"`
	Stop      runner.StopState `json:"stopRequest,omitempty"`
	Evidence  string           `json:"operatorEvidence,omitempty"`
	Notes     []string         `json:"notes,omitempty"`

	Failure     *sessionlog.Incident               `json:"failure,omitempty"`
	Assertions  columnar.Rows[artifact.Result]     `json:"assertions,omitempty"`
	Outputs     columnar.Rows[runner.Output]       `json:"outputs,omitempty"`
	OtherErrors columnar.Rows[sessionlog.Incident] `json:"otherErrors,omitempty"`

	LogRows    int                   `json:"logRows,omitempty"`
	NextCursor int                   `json:"nextCursor,omitempty"`
	More       string                `json:"more,omitempty"`
	Log        columnar.Rows[logRow] `json:"log,omitempty"`
}

type logRow struct {
	At     string `json:"at"`
	Stage  string `json:"stage"`
	Result string `json:"result"`
}

func (s *Server) inspect(ctx context.Context, in inspectArgs) (inspection, error) {
	seen, err := s.Runner().Inspect(ctx, in.RunID, time.Duration(in.Wait)*time.Second, func(waited time.Duration) {
		tool.Progress(ctx, int(waited.Seconds()), in.Wait, "running")
	})
	if err != nil {
		return inspection{}, err
	}
	result := describeRun(seen)
	if seen.LogRewritten {
		in.Cursor, result.Notes = 0, append(result.Notes, "the log has changed, so it is shown from its start")
	}
	cursor, mask := min(in.Cursor, len(seen.Rows)), s.BluePrism.Mask()
	var rows []logRow
	for _, row := range tool.Window(seen.Rows, cursor, cmp.Or(in.Limit, 100)) {
		rows = append(rows, logRow{row.Time.Format(time.DateTime), phrase.ClipCounted(mask(row.StageName), logCellLength), phrase.ClipCounted(mask(row.Result), logCellLength)})
	}
	return tool.Fit(len(rows), tool.MaxText, func(n int) inspection {
		page := result
		page.LogRows, page.Log = len(seen.Rows), rows[:n]
		if left := len(seen.Rows) - cursor - n; left > 0 {
			page.More = fmt.Sprintf("%d more log rows: pass cursor %d", left, cursor+n)
		}
		if page.More != "" || seen.Active() {
			page.NextCursor = cursor + n
		}
		return page
	}), nil
}

// describeRun gives all but the log. If a list must be cut, what went wrong stays.
func describeRun(seen runner.Observation) inspection {
	result := inspection{
		Verdict: seen.Verdict(), State: seen.State, Verification: seen.Verification, Freshness: "unavailable",
		Summary: seen.Summary(), Next: seen.Next(), RunID: seen.ID, SessionID: seen.SessionID, Stop: seen.Stop,
		Evidence: seen.Evidence, Notes: slices.Concat(seen.Problems, seen.Explanation.Notes), Failure: seen.Failure,
	}
	if seen.Fresh {
		result.Freshness = "fresh"
	}
	assertions, others := seen.Unmet(), seen.Explanation.OtherErrors
	for _, assertion := range seen.Assertions {
		if assertion.Status == artifact.Passed {
			assertions = append(assertions, assertion)
		}
	}
	longest := max(len(assertions), len(seen.Outputs), len(others))
	return tool.Fit(longest, findingsBytes, func(n int) inspection {
		cut := result
		cut.Assertions, cut.Outputs, cut.OtherErrors = tool.Window(assertions, 0, n), tool.Window(seen.Outputs, 0, n), tool.Window(others, 0, n)
		if n < longest {
			cut.Notes = append(slices.Clip(cut.Notes), fmt.Sprintf("lists are cut to %d rows, of %d assertions (unmet ones first), %d outputs and %d other errors; the log has their values",
				n, len(assertions), len(seen.Outputs), len(others)))
		}
		return cut
	})
}
