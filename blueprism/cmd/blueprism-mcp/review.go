package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/sarif"
)

func reviewCommand() cli.Command[config] {
	var format string
	var options review.Options
	return cli.Command[config]{
		Name:    "review",
		Args:    "FILE...",
		Summary: "Review exports, or folders of them; exit 1 on errors",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&format, "format", "text", "text, json or sarif")
			fs.Func("skip", "Rules to switch off, separated by commas", func(names string) error {
				options.Skip = append(options.Skip, strings.Split(names, ",")...)
				return nil
			})
		},
		Run: func(ctx context.Context, env cli.Env[config], paths []string) error {
			write, known := map[string]func(io.Writer, review.Report) error{
				"text": writeReview, "json": writeReviewJSON, "sarif": writeReviewSARIF,
			}[strings.ToLower(format)]
			if !known {
				return fmt.Errorf("--format is text, json or sarif, not %q; %w", format, cli.ErrUsage)
			}
			if len(paths) == 0 {
				return cli.ErrUsage
			}
			exports, err := loader.Load(ctx, paths...)
			if err != nil {
				return err
			}
			report, err := review.Run(exports.Exports, options)
			if err != nil {
				return fmt.Errorf("--skip: %w; %w", err, cli.ErrUsage)
			}
			if err := write(env.Stdout, report); err != nil || report.Errors == 0 {
				return err
			}
			return cli.ErrFailed
		},
	}
}

// writeReview groups findings by rule, so that each fix is said once.
func writeReview(w io.Writer, report review.Report) error {
	var out strings.Builder
	var last review.Finding
	for _, f := range report.Findings {
		if f.Rule != last.Rule || f.Severity != last.Severity || f.Fix != last.Fix {
			fmt.Fprintf(&out, "%s %s. Fix: %s.\n", f.Severity, f.Rule, f.Fix)
			last.File = ""
		}
		if f.File != last.File {
			fmt.Fprintf(&out, "  %s\n", f.File)
		}
		out.WriteString("    ")
		if f.Line > 0 {
			fmt.Fprintf(&out, "line %d: ", f.Line)
		}
		if place := f.Place(); place != "" {
			out.WriteString(place + ": ")
		}
		out.WriteString(f.Message + "\n")
		last = f
	}
	if len(report.Findings) > 0 {
		out.WriteString("\n")
	}
	if len(report.Dependencies) > 0 {
		fmt.Fprintf(&out, "Called, but not in these files: %s\n", strings.Join(report.Dependencies, ", "))
	}
	_, err := fmt.Fprintf(w, "%sReview %s: %s, %s.\n", &out, report.Verdict(), phrase.Plural(report.Errors, "error"), phrase.Plural(report.Warnings, "warning"))
	return err
}

func writeReviewJSON(w io.Writer, report review.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Verdict      string           `json:"verdict"`
		Errors       int              `json:"errors"`
		Warnings     int              `json:"warnings"`
		Findings     []review.Finding `json:"findings"`
		Dependencies []string         `json:"dependencies,omitempty"`
	}{report.Verdict(), report.Errors, report.Warnings, append([]review.Finding{}, report.Findings...), report.Dependencies})
}

func writeReviewSARIF(w io.Writer, report review.Report) error {
	var rules []sarif.Rule
	for _, rule := range review.Rules() {
		rules = append(rules, sarif.Rule{ID: rule.Name, Description: rule.Summary})
	}
	findings := make([]sarif.Finding, len(report.Findings))
	for i, f := range report.Findings {
		message := fmt.Sprintf("%s. Fix: %s.", f.Message, f.Fix)
		if place := f.Place(); place != "" {
			message = place + ": " + message
		}
		findings[i] = sarif.Finding{Rule: f.Rule, Level: string(f.Severity), Message: message, File: f.File, Line: f.Line, Place: f.Place()}
	}
	return sarif.Write(w, "blueprism-mcp", rules, findings)
}
