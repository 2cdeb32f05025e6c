package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/shared/cli"
)

func checkCommand() cli.Command[config] {
	var since, format string
	return cli.Command[config]{
		Name:    "check",
		Summary: "Report the estate's health, for a scheduler; exit 1 unless it is healthy",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&since, "since", "24h", "How far back to look: an age such as 12h or 7d, or a time")
			fs.StringVar(&format, "format", "text", "text or json")
		},
		Run: func(ctx context.Context, env cli.Env[config], arguments []string) error {
			write, known := map[string]func(io.Writer, tools.HealthReport) error{"text": writeHealth, "json": writeHealthJSON}[strings.ToLower(format)]
			if !known {
				return fmt.Errorf("--format is text or json, not %q; %w", format, cli.ErrUsage)
			}
			if len(arguments) > 0 {
				return cli.ErrUsage
			}
			report, err := checkEstate(ctx, env, since)
			if err != nil {
				return err
			}
			if err := write(env.Stdout, report); err != nil || report.Verdict == health.Healthy {
				return err
			}
			return cli.ErrFailed
		},
	}
}

func checkEstate(ctx context.Context, env cli.Env[config], since string) (tools.HealthReport, error) {
	server := &tools.Server{ChromePath: env.Config.ChromePath, Log: env.Log}
	disconnect, err := connectEstate(ctx, server, env.Config)
	if err != nil {
		return tools.HealthReport{}, err
	}
	if server.Estate == nil {
		return tools.HealthReport{}, env.Config.API.Missing()
	}
	report, err := server.Health(ctx, since)
	return report, errors.Join(err, disconnect())
}

func writeHealth(w io.Writer, report tools.HealthReport) error {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n", report.Verdict, report.Summary)
	for _, p := range report.Problems {
		fmt.Fprintf(&out, "\n%s (%d): %s\n  %s\n  next: %s\n", p.Kind, p.Count, p.Subject, p.Evidence, p.Next)
	}
	for _, gap := range report.NotChecked {
		fmt.Fprintf(&out, "\nnot checked: %s\n", gap)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeHealthJSON(w io.Writer, report tools.HealthReport) error {
	// A script wants each problem as an object, however many there are.
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Verdict    health.Verdict        `json:"verdict"`
		Summary    string                `json:"summary"`
		Problems   []tools.HealthProblem `json:"problems,omitempty"`
		NotChecked []string              `json:"notChecked,omitempty"`
	}{Verdict: report.Verdict, Summary: report.Summary, Problems: report.Problems, NotChecked: report.NotChecked})
}
