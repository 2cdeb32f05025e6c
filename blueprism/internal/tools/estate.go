package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	// estateLimit covers many pages from a slow API.
	estateLimit = 5 * time.Minute
	// defaultPeriod is how far back a question about the estate looks, unless it says.
	defaultPeriod = 24 * time.Hour
	// healthBytes is the size that bp_health shortens its reasons to stay within.
	healthBytes = 5900
	// A reason has at most maxReason characters, and keeps minReason however many there are.
	maxReason = 300
	minReason = 80
	maxName   = 200
)

// estateTools is empty unless the API is set up.
func (s *Server) estateTools() []tool.Tool {
	if s.Estate == nil {
		return nil
	}
	return []tool.Tool{
		tool.Read("bp_health", "What failed or is stuck in the whole estate, worst first, with evidence and the next call.", s.health).
			WithTitle("Check the estate").WithTimeout(estateLimit),
		tool.Read("bp_sessions", "The estate's sessions, newest first. A name may end in *.", s.sessions).
			WithTitle("List sessions").WithTimeout(estateLimit),
		tool.Read("bp_queue_items", "Queue cases (last attempts) with counts, exception reasons and sessions. With no queue: all, for 24h.", s.queueItems).
			WithTitle("List queue items").WithTimeout(estateLimit),
	}
}

type healthArgs struct {
	Since  string `json:"since,omitempty" jsonschema:"24h (default), 7d or a time"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

// HealthReport is the result of bp_health.
type HealthReport struct {
	Verdict    health.Verdict               `json:"verdict"`
	Summary    string                       `json:"summary"`
	Problems   columnar.Rows[HealthProblem] `json:"problems,omitempty"`
	NotChecked []string                     `json:"notChecked,omitempty"`
	More       string                       `json:"more,omitempty"`
}

// HealthProblem is one row of a [HealthReport].
type HealthProblem struct {
	Kind     health.Kind `json:"kind"`
	Subject  string      `json:"subject"`
	Count    int         `json:"count"`
	Evidence string      `json:"evidence"`
	Next     string      `json:"next"`
}

func (s *Server) health(ctx context.Context, in healthArgs) (HealthReport, error) {
	report, err := s.analyseEstate(ctx, in.Since)
	if err != nil {
		return HealthReport{}, err
	}
	whole := tool.Fit(maxReason-minReason, healthBytes, func(extra int) HealthReport { return s.describeHealth(report, minReason+extra) })
	return tool.Page(whole.Problems, tool.Paging{Offset: in.Offset, Noun: "problems"}, func(rows []HealthProblem, notice string) HealthReport {
		page := whole
		page.Problems = rows
		page.More = notice
		return page
	}), nil
}

// Health is bp_health without its bounds, for a command that prints every problem.
func (s *Server) Health(ctx context.Context, since string) (HealthReport, error) {
	report, err := s.analyseEstate(ctx, since)
	return s.describeHealth(report, maxReason), err
}

func (s *Server) analyseEstate(ctx context.Context, since string) (health.Report, error) {
	now := time.Now()
	start, err := timespan.Since(since, now, defaultPeriod)
	if err != nil {
		return health.Report{}, err
	}
	return s.Estate.Health(ctx, start.Truncate(time.Second), now)
}

func (s *Server) describeHealth(report health.Report, reasonLength int) HealthReport {
	result := HealthReport{Verdict: report.Verdict, Summary: report.Summary, NotChecked: report.Gaps}
	for _, p := range report.Problems {
		evidence := s.estateText(p.Evidence, maxReason)
		if p.Reason != "" {
			evidence = s.estateText(p.Reason, reasonLength) + " (" + evidence + ")"
		}
		result.Problems = append(result.Problems, HealthProblem{
			Kind: p.Kind, Subject: s.estateText(p.Subject, 2*maxName), Count: p.Count, Evidence: evidence, Next: p.Next,
		})
	}
	return result
}

// estateText masks a text from the estate, and then cuts out its middle: Blue
// Prism's messages start with where an error arose, and end with what it was.
func (s *Server) estateText(text string, limit int) string {
	const longestRead = 1 << 14
	characters := []rune(phrase.Compact(secret.Scrub(s.Estate.API.Mask(text)), longestRead))
	if len(characters) <= limit {
		return string(characters)
	}
	return string(characters[:limit/2]) + "…" + string(characters[len(characters)-limit/2:])
}

// statesOf reads a list of states, separated by commas and in any case.
func statesOf(argument, list string, known []restapi.State) ([]restapi.State, error) {
	var states []restapi.State
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		at := slices.IndexFunc(known, func(state restapi.State) bool { return strings.EqualFold(string(state), name) })
		if at < 0 {
			return nil, fmt.Errorf("%s: %.40q is not one of %s", argument, name, known)
		}
		states = append(states, known[at])
	}
	return states, nil
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// showValues cuts item data or parameters to a size that leaves room for others.
func (s *Server) showValues(values restapi.Values) map[string]string {
	const maxBytes = 3000
	shown := map[string]string{}
	size := 0
	for i, field := range values.Fields {
		if size > maxBytes {
			shown["…"] = phrase.Plural(len(values.Fields)-i, "more value")
			break
		}
		name, value := phrase.Clip(field.Name, maxName), s.estateText(field.Value, maxReason)
		shown[name] = value
		size += len(name) + len(value) + len(`"":"",`)
	}
	return shown
}
