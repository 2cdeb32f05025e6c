package testfile

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/phrase"
)

// String is the lines that a person reads about a case.
func (r Result) String() string {
	lines := []string{fmt.Sprintf("%-5s %s", r.State, phrase.Line(r.Name, 200))}
	if r.State != Passed {
		lines = append(lines, strings.Split(r.Summary, "\n")...)
	}
	lines = append(lines, r.Details...)
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	return strings.Join(lines, "\n      ")
}

// Count counts the cases that ended in a state.
func Count(suites []Suite, state State) (count int) {
	for _, suite := range suites {
		for _, result := range suite.Results {
			if result.State == state {
				count++
			}
		}
	}
	return count
}

// CoverageText gives the total, and the stages that each page missed.
func CoverageText(coverage *trial.Coverage) string {
	const maxName, maxList = 60, 300
	ran, total := coverage.Count()
	if total == 0 {
		return "Stage coverage: no stage ran\n"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Stage coverage: %d of %d (%d%%)\n", ran, total, 100*ran/total)
	for _, page := range coverage.Pages() {
		if len(page.Missed) == 0 {
			continue
		}
		var names []string
		for _, stage := range page.Missed {
			names = append(names, phrase.Line(stage.Name, maxName))
		}
		missed := "missed " + phrase.Clip(strings.Join(names, ", "), maxList)
		if len(page.Missed) == page.Stages {
			missed = "never ran"
		}
		name := phrase.Line(page.Page.Definition.Name+"::"+page.Page.Name, 2*maxName)
		fmt.Fprintf(&text, "  %s: %d of %d; %s\n", name, page.Stages-len(page.Missed), page.Stages, missed)
	}
	return text.String()
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

func countsOf(suites ...Suite) junitCounts {
	counts := junitCounts{Failures: Count(suites, Failed), Errors: Count(suites, Broken)}
	counts.Tests = counts.Failures + counts.Errors + Count(suites, Passed)
	return counts
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time  string      `xml:"time,attr"`
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes the results in the XML that build servers read.
func JUnit(suites []Suite) ([]byte, error) {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
	report := junitReport{junitCounts: countsOf(suites...)}
	for _, suite := range suites {
		written := junitSuite{Name: suite.Name, junitCounts: countsOf(suite)}
		var total time.Duration
		for _, result := range suite.Results {
			total += result.Duration
			c := junitCase{Name: result.Name, Class: suite.Name, Time: seconds(result.Duration), Output: strings.Join(result.Notes, "\n")}
			problem := &junitProblem{Message: result.Summary, Text: strings.Join(result.Details, "\n")}
			switch result.State {
			case Failed:
				c.Failure = problem
			case Broken:
				c.Error = problem
			case Passed:
			}
			written.Cases = append(written.Cases, c)
		}
		written.Time = seconds(total)
		report.Suites = append(report.Suites, written)
	}
	content, err := xml.MarshalIndent(report, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, content), err
}
