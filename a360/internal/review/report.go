package review

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/shared/phrase"
)

const maxSubject = 100

// Summary heads a review. Its counts are of hits.
type Summary struct {
	Verdict  string `json:"verdict"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
	Notes    int    `json:"notes"`
	Bots     int    `json:"bots"`
}

// Summarize counts the findings of a set.
func Summarize(set *bot.Set, findings []Finding) Summary {
	counts := map[Severity]int{}
	for _, f := range findings {
		counts[f.Rule.Severity] += len(f.Hits)
	}
	s := Summary{Errors: counts[Error], Warnings: counts[Warning], Notes: counts[Note], Bots: len(set.Files)}
	s.Verdict = fmt.Sprintf("No findings in %s.", phrase.Plural(s.Bots, "bot"))
	if len(findings) > 0 {
		s.Verdict = fmt.Sprintf("%s, %s and %s in %s. First, in %s: %s.", phrase.Plural(s.Errors, "error"), phrase.Plural(s.Warnings, "warning"),
			phrase.Plural(s.Notes, "note"), phrase.Plural(s.Bots, "bot"), phrase.Compact(findings[0].File.Name, maxSubject), findings[0].Rule.Problem)
	}
	if processes := len(slices.DeleteFunc(slices.Clone(set.Files), func(f *bot.File) bool { return f.Bot == nil || !f.Bot.IsProcess() })); processes > 0 {
		s.Verdict += fmt.Sprintf(" Skipped, as the rules are for task bots: %s.", phrase.Plural(processes, "process file"))
	}
	return s
}

// Row is a finding as it is shown. Count is of all its hits, shown or not.
type Row struct {
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Bot      string   `json:"bot"`
	Count    int      `json:"count"`
	Lines    []int    `json:"lines,omitempty"`
	Detail   string   `json:"detail,omitempty"`
}

// Row shows up to limit hits. A bot whose name is not its own in the set goes by its path.
func (f Finding) Row(set *bot.Set, limit int) Row {
	row := Row{Severity: f.Rule.Severity, Rule: f.Rule.ID, Bot: f.File.Name, Count: len(f.Hits)}
	if len(set.Named(f.File.Name)) > 1 {
		row.Bot = f.File.Path
	}
	var subjects []string
	seen := map[string]bool{"": true}
	for _, hit := range f.Hits[:min(len(f.Hits), limit)] {
		if hit.Line > 0 {
			row.Lines = append(row.Lines, hit.Line)
		}
		if !seen[hit.Subject] {
			seen[hit.Subject], subjects = true, append(subjects, phrase.Compact(hit.Subject, 2*maxSubject))
		}
	}
	row.Lines, row.Detail = slices.Compact(row.Lines), strings.Join(subjects, "; ")
	return row
}
