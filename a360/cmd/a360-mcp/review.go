package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/sarif"
)

// hitsShown bounds the hits that one line of text names.
const hitsShown = 8

// reviewOptions are the flags of the review command.
type reviewOptions struct {
	format, baseline string
	skip             []string
}

// reviewed is what a format writes.
type reviewed struct {
	set      *bot.Set
	summary  review.Summary
	findings []review.Finding
}

func reviewCommand() cli.Command[config] {
	var options reviewOptions
	return cli.Command[config]{
		Name: "review", Args: "PATH...", Summary: "Review bot files, export zips or Git folders; exit 1 on errors",
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&options.format, "format", "text", "text, json or sarif")
			flags.StringVar(&options.baseline, "baseline", "", "Report only the findings that this file lacks; it is written if absent")
			flags.Func("skip", "Leave out these rules, separated by commas", options.addSkipped)
		},
		Run: func(_ context.Context, env cli.Env[config], paths []string) error {
			return options.run(env.Stdout, paths)
		},
	}
}

func (o *reviewOptions) addSkipped(list string) error {
	for id := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		if !review.IsRule(id) {
			var known []string
			for _, rule := range review.Rules() {
				known = append(known, rule.ID)
			}
			return fmt.Errorf("there is no rule %s; the rules are %s", id, strings.Join(known, ", "))
		}
		o.skip = append(o.skip, id)
	}
	return nil
}

func (o *reviewOptions) run(out io.Writer, paths []string) error {
	writers := map[string]func(io.Writer, reviewed) error{"text": writeText, "json": writeJSON, "sarif": writeSARIF}
	write := writers[strings.ToLower(o.format)]
	if write == nil {
		return fmt.Errorf("--format is text, json or sarif, not %q; %w", o.format, cli.ErrUsage)
	}
	if len(paths) == 0 {
		return cli.ErrUsage
	}
	all := &bot.Set{}
	for _, path := range paths {
		set, err := bot.Load(path)
		if err != nil {
			return err
		}
		for _, f := range set.Files {
			all.Add(f)
		}
	}
	r := reviewed{set: all, findings: review.Skip(review.Review(all), o.skip)}
	r.summary = review.Summarize(all, r.findings)
	if o.baseline != "" {
		fresh, compared, err := review.OnlyNew(r.findings, o.baseline)
		if err != nil {
			return err
		}
		r.findings, r.summary = fresh, review.Summarize(all, fresh)
		r.summary.Verdict = strings.Replace(r.summary.Verdict, "No findings", "No new findings", 1) + " " + compared.String()
	}
	if err := write(out, r); err != nil {
		return err
	}
	if r.summary.Errors > 0 {
		return cli.ErrFailed
	}
	return nil
}

func writeText(w io.Writer, r reviewed) error {
	text := []string{r.summary.Verdict}
	for i, f := range r.findings {
		if i == 0 || f.Rule != r.findings[i-1].Rule {
			text = append(text, fmt.Sprintf("\n%s %s: %s. %s", f.Rule.Severity, f.Rule.ID, f.Rule.Problem, f.Rule.Fix))
		}
		text = append(text, "  "+describeRow(f.Row(r.set, hitsShown)))
	}
	_, err := fmt.Fprintln(w, strings.Join(text, "\n"))
	return err
}

func writeJSON(w io.Writer, r reviewed) error {
	type finding struct {
		review.Row
		File    string `json:"file"`
		Problem string `json:"problem"`
		Fix     string `json:"fix"`
		// Fingerprints lets the report serve as a baseline.
		Fingerprints []string `json:"fingerprints"`
	}
	report := struct {
		review.Summary
		Findings []finding `json:"findings"`
	}{r.summary, []finding{}}
	for _, f := range r.findings {
		row := finding{Row: f.Row(r.set, math.MaxInt), File: f.File.Source, Problem: f.Rule.Problem, Fix: f.Rule.Fix}
		for _, hit := range f.Hits {
			row.Fingerprints = append(row.Fingerprints, f.Fingerprint(hit))
		}
		report.Findings = append(report.Findings, row)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// writeSARIF names the editor's line in each message, as it is not a line of the file.
func writeSARIF(w io.Writer, r reviewed) error {
	var rules []sarif.Rule
	for _, rule := range review.Rules() {
		rules = append(rules, sarif.Rule{ID: rule.ID, Description: rule.Problem})
	}
	var results []sarif.Finding
	for _, f := range r.findings {
		perResult := 1
		if f.Rule.PerBot {
			perResult = len(f.Hits)
		}
		for hits := range slices.Chunk(f.Hits, perResult) {
			results = append(results, sarifResult(r.set, review.Finding{Rule: f.Rule, File: f.File, Hits: hits}))
		}
	}
	return sarif.Write(w, "a360-mcp", rules, results)
}

func sarifResult(set *bot.Set, f review.Finding) sarif.Finding {
	row := f.Row(set, hitsShown)
	place := f.File.Name + linesOf(row)
	problem := f.Rule.Problem
	if row.Detail != "" {
		problem += " (" + row.Detail + ")"
	}
	if row.Count > hitsShown {
		problem += fmt.Sprintf(", in %d places", row.Count)
	}
	var fingerprints []string
	for _, hit := range f.Hits {
		fingerprints = append(fingerprints, f.Fingerprint(hit))
	}
	return sarif.Finding{
		Rule: f.Rule.ID, Level: string(f.Rule.Severity), Message: fmt.Sprintf("%s: %s. %s", place, problem, f.Rule.Fix),
		File: f.File.Source, Place: place, Fingerprint: strings.Join(fingerprints, " "),
	}
}

func describeRow(row review.Row) string {
	text := row.Bot + linesOf(row)
	if row.Detail != "" {
		text += ": " + row.Detail
	}
	if row.Count > hitsShown {
		text += fmt.Sprintf(" (and %d more)", row.Count-hitsShown)
	}
	return text
}

func linesOf(row review.Row) string {
	var numbers []string
	for _, line := range row.Lines {
		numbers = append(numbers, strconv.Itoa(line))
	}
	if numbers == nil {
		return ""
	}
	return ", line " + strings.Join(numbers, ", ")
}
