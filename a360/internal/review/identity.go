package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/shared/baseline"
)

// Fingerprint identifies a hit from one review to the next. It rests on the
// action's uid, so it outlasts a move of the line, and holds no value.
func (f Finding) Fingerprint(hit Hit) string {
	// A loose file's path is that of one checkout.
	name := f.File.Name
	if strings.HasPrefix(f.File.Path, "Automation Anywhere") {
		name = f.File.Path
	}
	place, subject := "", hit.Subject
	if f.File.Bot == nil {
		subject = ""
	} else if a := f.File.Bot.At(hit.Line); a != nil {
		place = cmp.Or(a.UID, a.Name())
	}
	if f.Rule.ID == "undefined-variable" || f.Rule.ID == "unlisted-package" {
		place = "" // reported once, at whichever use comes first
	}
	subject = lineNumber.ReplaceAllString(subject, "line")
	return baseline.Fingerprint(f.Rule.ID, bot.PathKey(name), place, strings.ToLower(subject))
}

var lineNumber = regexp.MustCompile(`\bline \d+`)

// Skip drops the findings of the rules with these ids.
func Skip(findings []Finding, ids []string) []Finding {
	return slices.DeleteFunc(findings, func(f Finding) bool { return slices.Contains(ids, f.Rule.ID) })
}

// IsRule reports whether a rule has this id.
func IsRule(id string) bool {
	return slices.ContainsFunc(Rules(), func(r Rule) bool { return r.ID == id })
}

// OnlyNew keeps the hits that the baseline at path lacks: see [baseline.Compare].
func OnlyNew(findings []Finding, path string) ([]Finding, baseline.Result, error) {
	var entries []baseline.Finding
	for _, f := range findings {
		for _, hit := range f.Hits {
			entries = append(entries, baseline.Finding{Fingerprint: f.Fingerprint(hit), About: f.File.Name + ": " + f.Rule.ID})
		}
	}
	result, err := baseline.Compare(path, entries)
	if err != nil {
		return nil, result, err
	}
	var fresh []Finding
	isNew := result.New
	for _, f := range findings {
		kept := Finding{Rule: f.Rule, File: f.File}
		for i, hit := range f.Hits {
			if isNew[i] {
				kept.Hits = append(kept.Hits, hit)
			}
		}
		isNew = isNew[len(f.Hits):]
		if len(kept.Hits) > 0 {
			fresh = append(fresh, kept)
		}
	}
	return fresh, result, nil
}
