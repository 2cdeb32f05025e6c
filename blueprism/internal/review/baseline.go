package review

import (
	"slices"
	"strings"

	"example.com/rpa-mcp.git/shared/baseline"
)

// Fingerprints identify a finding wherever its lines and its file move. The first is
// that of the whole finding, and any others are those of its subjects.
func (f Finding) Fingerprints() []string {
	if len(f.Subjects) == 0 {
		return []string{baseline.Fingerprint(f.Rule, string(f.Severity), f.Definition, f.Page, f.Stage, f.withoutPath())}
	}
	all := []string{baseline.Fingerprint(append([]string{f.Rule, f.Definition}, slices.Sorted(slices.Values(f.Subjects))...)...)}
	for _, subject := range f.Subjects {
		all = append(all, baseline.Fingerprint(f.Rule, "subject", f.Definition, subject))
	}
	return all
}

// withoutPath returns the message without the file of a callee, which it may end with.
func (f Finding) withoutPath() string {
	message, _, _ := strings.Cut(f.Message, inFile)
	return message
}

// Since returns the report without the findings that a baseline file accepts.
// A finding with several subjects is new when one of them is.
func (r Report) Since(path string) (Report, baseline.Result, error) {
	var entries []baseline.Finding
	counts := make([]int, len(r.Findings))
	for i, f := range r.Findings {
		for _, fingerprint := range f.Fingerprints() {
			entries = append(entries, baseline.Finding{Fingerprint: fingerprint, About: f.Rule + " at " + f.Place()})
			counts[i]++
		}
	}
	compared, err := baseline.Compare(path, entries)
	if err != nil {
		return Report{}, baseline.Result{}, err
	}
	fresh := Report{Dependencies: r.Dependencies, LeftOut: r.LeftOut}
	result := baseline.Result{Created: compared.Created, Gone: compared.Gone}
	rest := compared.New
	for i, f := range r.Findings {
		whole, subjects := rest[0], rest[1:counts[i]]
		rest = rest[counts[i]:]
		isNew := whole && (len(subjects) == 0 || slices.Contains(subjects, true))
		result.New = append(result.New, isNew)
		switch {
		case !isNew:
			result.Accepted++
			continue
		case f.Severity == Error:
			fresh.Errors++
		default:
			fresh.Warnings++
		}
		fresh.Findings = append(fresh.Findings, f)
	}
	return fresh, result, nil
}
