package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/sarif"
)

func reviewCommand() cli.Command[config] {
	var format string
	return cli.Command[config]{
		Name: "review", Args: "PATH...", Summary: "Review bot files, export zips or Git folders; exit 1 on errors",
		Flags: func(flags *flag.FlagSet) { flags.StringVar(&format, "format", "text", "text, json or sarif") },
		Run: func(_ context.Context, env cli.Env[config], paths []string) error {
			write := map[string]func(io.Writer, *bot.Set, []review.Finding) error{"text": writeText, "json": writeJSON, "sarif": writeSARIF}[strings.ToLower(format)]
			if write == nil {
				return fmt.Errorf("--format is text, json or sarif, not %q; %w", format, cli.ErrUsage)
			}
			if len(paths) == 0 {
				return cli.ErrUsage
			}
			var all bot.Set
			for _, path := range paths {
				set, err := bot.Load(path)
				if err != nil {
					return err
				}
				for _, f := range set.Files {
					all.Add(f)
				}
			}
			findings := review.Review(&all)
			if err := write(env.Stdout, &all, findings); err != nil || review.Summarize(&all, findings).Errors == 0 {
				return err
			}
			return cli.ErrFailed
		},
	}
}

func writeText(w io.Writer, set *bot.Set, findings []review.Finding) error {
	const hitsShown = 8
	text := []string{review.Summarize(set, findings).Verdict}
	for i, f := range findings {
		if i == 0 || f.Rule != findings[i-1].Rule {
			text = append(text, fmt.Sprintf("\n%s %s: %s. %s", f.Rule.Severity, f.Rule.ID, f.Rule.Problem, f.Rule.Fix))
		}
		row := f.Row(set, hitsShown)
		line := "  " + row.Bot
		if len(row.Lines) > 0 {
			line += ", line " + strings.ReplaceAll(strings.Trim(fmt.Sprint(row.Lines), "[]"), " ", ", ")
		}
		if row.Detail != "" {
			line += ": " + row.Detail
		}
		if row.Count > hitsShown {
			line += fmt.Sprintf(" (and %d more)", row.Count-hitsShown)
		}
		text = append(text, line)
	}
	_, err := fmt.Fprintln(w, strings.Join(text, "\n"))
	return err
}

func writeJSON(w io.Writer, set *bot.Set, findings []review.Finding) error {
	type finding struct {
		review.Row
		File    string `json:"file"`
		Problem string `json:"problem"`
		Fix     string `json:"fix"`
	}
	report := struct {
		review.Summary
		Findings []finding `json:"findings"`
	}{review.Summarize(set, findings), []finding{}}
	for _, f := range findings {
		report.Findings = append(report.Findings, finding{f.Row(set, math.MaxInt), f.File.Source, f.Rule.Problem, f.Rule.Fix})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// writeSARIF names the editor's line in each message, as it is not a line of the file.
func writeSARIF(w io.Writer, _ *bot.Set, findings []review.Finding) error {
	var rules []sarif.Rule
	for _, rule := range review.Rules() {
		rules = append(rules, sarif.Rule{ID: rule.ID, Description: rule.Problem})
	}
	var results []sarif.Finding
	for _, f := range findings {
		for _, hit := range f.Hits {
			place, problem := f.File.Name, f.Rule.Problem
			if hit.Line > 0 {
				place += fmt.Sprint(", line ", hit.Line)
			}
			if hit.Subject != "" {
				problem += " (" + hit.Subject + ")"
			}
			results = append(results, sarif.Finding{
				Rule: f.Rule.ID, Level: string(f.Rule.Severity), Message: fmt.Sprintf("%s: %s. %s", place, problem, f.Rule.Fix), File: f.File.Source, Place: place,
			})
		}
	}
	return sarif.Write(w, "a360-mcp", rules, results)
}
