package artifact

import (
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// Assertion is a business result that a run must show. The process only reports
// the value, twice over, and ends normally whatever it is: [Artifact.Verify] judges.
type Assertion struct {
	// Name is also that of the process's output that carries the value.
	Name string `json:"name"`
	// Type is text, number or flag.
	Type string `json:"type"`
	// Expected is written as in an export: 128.75, True.
	Expected string `json:"expected"`
	// StageID is the Calculation whose result in the log is the value. A production
	// process has none, and is judged by its outputs alone.
	StageID string `json:"stageId"`
}

// Status is what became of an assertion.
type Status string

const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Missing Status = "missing"
)

// Result is a judged assertion.
type Result struct {
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Source is "outputs" or "log".
	Source string `json:"source,omitempty"`
	Note   string `json:"note,omitempty"`
}

// Verify judges each assertion by the session's outputs, keyed by name, or else
// by the last result that each stage logged, keyed by lower-case stage id. The
// outputs win because the log passes through a code page. Either may be nil.
// A run passes only if there are assertions and all of them hold.
func (a *Artifact) Verify(outputs, logged map[string]string) (results []Result, passed bool) {
	passed = len(a.Assertions) > 0
	for _, assertion := range a.Assertions {
		result := Result{Name: assertion.Name, Status: Missing, Expected: assertion.Expected}
		if actual, ok := outputs[assertion.Name]; ok {
			result = assertion.judge(actual, "outputs")
		} else if actual, ok := logged[assertion.StageID]; ok && assertion.StageID != "" {
			result = assertion.judge(actual, "log")
		}
		passed = passed && result.Status == Passed
		results = append(results, result)
	}
	return results, passed
}

func (a Assertion) judge(actual, source string) Result {
	result := Result{Name: a.Name, Status: Failed, Expected: a.Expected, Actual: actual, Source: source}
	switch {
	case a.holds(actual):
		result.Status = Passed
	case strings.EqualFold(actual, a.Expected):
		result.Note = "only the letter case differs; Blue Prism reads text as the page's style shows it"
	}
	return result
}

func (a Assertion) holds(actual string) bool {
	dataType := expr.TypeNamed(a.Type)
	if dataType == expr.Text {
		return actual == a.Expected
	}
	// A blank would decode as 0 or False, which the process never reported.
	if strings.TrimSpace(actual) == "" {
		return false
	}
	value, err := expr.Decode(dataType, actual)
	expected, expectedErr := expr.Decode(dataType, a.Expected)
	return err == nil && expectedErr == nil && value.Encode() == expected.Encode()
}
