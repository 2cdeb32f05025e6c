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
	"example.com/rpa-mcp.git/shared/baseline"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/sarif"
)

// reviewFlags are those that the commands review and document share.
type reviewFlags struct {
	skip   []string
	rules  string
	vendor bool
}

func (f *reviewFlags) declare(fs *flag.FlagSet) {
	fs.Func("skip", "Rules to switch off, separated by commas", func(names string) error {
		f.skip = append(f.skip, strings.Split(names, ",")...)
		return nil
	})
	fs.StringVar(&f.rules, "rules", "", "JSON file of naming patterns, allowed exception types and severities")
	fs.BoolVar(&f.vendor, "vendor", false, "Also review the vendor's unchanged objects")
}

func (f *reviewFlags) run(ctx context.Context, env cli.Env[config], set *loader.Set) (review.Report, error) {
	policy, err := review.LoadPolicy(f.rules)
	if err != nil {
		return review.Report{}, fmt.Errorf("--rules: %w", err)
	}
	options := review.Options{Advice: true, Skip: f.skip, Policy: policy, Vendor: f.vendor}
	// A pipeline may have no state folder, and then has no probed catalogue either.
	if server, err := newServer(env); err == nil {
		options.Catalog = server.InstalledCatalog(ctx)
	}
	report, err := review.RunIndexed(ctx, set.Index(), options)
	if err != nil && ctx.Err() == nil {
		return review.Report{}, fmt.Errorf("--skip: %w; %w", err, cli.ErrUsage)
	}
	return report, err
}

func reviewCommand() cli.Command[config] {
	var format, baselinePath string
	var flags reviewFlags
	return cli.Command[config]{
		Name:    "review",
		Args:    "FILE...",
		Summary: "Review exports, or folders of them; exit 1 on errors",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&format, "format", "text", "text, json or sarif")
			fs.StringVar(&baselinePath, "baseline", "", "File of accepted findings, written if it is missing; only new ones are shown and can fail")
			flags.declare(fs)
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
			set, err := loader.Load(ctx, paths...)
			if err != nil {
				return err
			}
			report, err := flags.run(ctx, env, set)
			if err != nil {
				return err
			}
			if baselinePath != "" {
				var compared baseline.Result
				report, compared, err = report.Since(baselinePath)
				if err != nil {
					return err
				}
				fmt.Fprintln(env.Stderr, compared)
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
	if len(report.LeftOut) > 0 {
		fmt.Fprintf(&out, "The vendor's objects, left out unless you add --vendor: %s\n", strings.Join(report.LeftOut, ", "))
	}
	_, err := fmt.Fprintf(w, "%sReview %s: %s, %s.\n", &out, report.Verdict(), phrase.Plural(report.Errors, "error"), phrase.Plural(report.Warnings, "warning"))
	return err
}

type jsonReport struct {
	Verdict      string        `json:"verdict"`
	Errors       int           `json:"errors"`
	Warnings     int           `json:"warnings"`
	Findings     []jsonFinding `json:"findings"`
	Dependencies []string      `json:"dependencies,omitempty"`
	LeftOut      []string      `json:"leftOut,omitempty"`
}

type jsonFinding struct {
	review.Finding
	Fingerprints []string `json:"fingerprints"`
}

func writeReviewJSON(w io.Writer, report review.Report) error {
	findings := make([]jsonFinding, len(report.Findings))
	for i, f := range report.Findings {
		findings[i] = jsonFinding{Finding: f, Fingerprints: f.Fingerprints()}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(jsonReport{
		Verdict: report.Verdict(), Errors: report.Errors, Warnings: report.Warnings,
		Findings: findings, Dependencies: report.Dependencies, LeftOut: report.LeftOut,
	})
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
		findings[i] = sarif.Finding{Rule: f.Rule, Level: string(f.Severity), Message: message, File: f.File, Line: f.Line, Place: f.Place(), Fingerprint: f.Fingerprints()[0]}
	}
	return sarif.Write(w, "blueprism-mcp", rules, findings)
}
