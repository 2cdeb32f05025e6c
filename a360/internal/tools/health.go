package tools

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/health"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
	"example.com/rpa-mcp.git/shared/tool"
)

// briefReport is the size that a check's reply keeps to, if shorter reasons can achieve it.
const briefReport = 5800

type healthArgs struct {
	Since  string `json:"since,omitempty" jsonschema:"Default 24h"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

// HealthReport is the reply of check_health.
type HealthReport struct {
	Verdict  string                        `json:"verdict"`
	Problems columnar.Rows[health.Problem] `json:"problems,omitempty"`
	More     string                        `json:"more,omitempty"`
	Unseen   []string                      `json:"unseen,omitempty"`
	Notes    []string                      `json:"notes,omitempty"`
}

func (s *Server) healthTool() tool.Tool {
	const description = "Start here. All that needs attention, worst first: failed, hung, slow, stuck, missed and suspect runs, and devices."
	return tool.Read("check_health", description, s.checkHealth).WithTimeout(longJob)
}

func (s *Server) checkHealth(ctx context.Context, in healthArgs) (HealthReport, error) {
	now := time.Now()
	if s.now != nil {
		now = s.now()
	}
	since, err := timespan.Since(in.Since, now, 24*time.Hour)
	if err != nil {
		return HealthReport{}, err
	}
	report, err := health.Check(ctx, s.Estate, since, now, progressOf(ctx))
	if err != nil {
		return HealthReport{}, err
	}
	verdict := report.Verdict()
	paging := tool.Paging{Offset: in.Offset, Noun: "problems", More: moreRows}
	var page HealthReport
	for _, reasonLength := range []int{200, 140, 100, 70} {
		page = tool.Page(report.Problems, paging, func(shown []health.Problem, more string) HealthReport {
			return HealthReport{Verdict: verdict, Problems: clipReasons(shown, reasonLength), More: more, Unseen: report.Unseen, Notes: report.Notes}
		})
		if encoded, _ := json.Marshal(page); len(encoded) <= briefReport {
			break
		}
	}
	return page, nil
}

// clipReasons shortens the evidence of failures, whose whole reason the next call gives.
func clipReasons(problems []health.Problem, length int) []health.Problem {
	problems = slices.Clone(problems)
	for i, p := range problems {
		if p.Kind == health.Failed {
			problems[i].Evidence = phrase.Compact(p.Evidence, length)
		}
	}
	return problems
}
