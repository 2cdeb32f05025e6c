package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/health"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
)

// checkOptions are the flags of the check command.
type checkOptions struct {
	since, format string
	allowUnseen   bool
}

func checkCommand() cli.Command[config] {
	var options checkOptions
	return cli.Command[config]{
		Name: "check", Summary: "The morning check, for a scheduler; exit 1 when something needs attention or cannot be seen",
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&options.since, "since", "24h", "A time, a date, or an age such as 24h or 7d")
			flags.StringVar(&options.format, "format", "text", "text or json")
			flags.BoolVar(&options.allowUnseen, "allow-unseen", false, "Exit 0 although schedules, devices or bots cannot be seen; runs always must be")
		},
		Run: options.run,
	}
}

func (o *checkOptions) run(ctx context.Context, env cli.Env[config], args []string) error {
	writers := map[string]func(io.Writer, health.Report) error{"text": writeHealth, "json": writeHealthJSON}
	write := writers[strings.ToLower(o.format)]
	if write == nil {
		return fmt.Errorf("--format is text or json, not %q; %w", o.format, cli.ErrUsage)
	}
	if len(args) > 0 {
		return cli.ErrUsage
	}
	now := time.Now()
	since, err := timespan.Since(o.since, now, 24*time.Hour)
	if err != nil {
		return fmt.Errorf("%w; %w", err, cli.ErrUsage)
	}
	server, closeAll, err := newServer(env)
	if err != nil {
		return err
	}
	defer warnOnFailure(env, closeAll)
	report, err := health.Check(ctx, server.Estate, since, now, func(int, int, string) {})
	if err != nil {
		return err
	}
	if err := write(env.Stdout, report); err != nil {
		return err
	}
	if len(report.Problems) > 0 || report.RunsUnseen || len(report.Unseen) > 0 && !o.allowUnseen {
		return cli.ErrFailed
	}
	return nil
}

func writeHealth(w io.Writer, report health.Report) error {
	text := []string{report.Verdict()}
	for _, p := range report.Problems {
		text = append(text, "", describeProblem(p), "  next: "+p.Next)
	}
	if len(report.Unseen)+len(report.Notes) > 0 {
		text = append(text, "")
	}
	for _, unseen := range report.Unseen {
		text = append(text, "unseen: "+unseen)
	}
	_, err := fmt.Fprintln(w, strings.Join(append(text, report.Notes...), "\n"))
	return err
}

// describeProblem writes a problem for a person: whom it hits, then its evidence.
func describeProblem(p health.Problem) string {
	subject := strings.Join(append([]string{p.Bot}, p.Also...), ", ")
	switch {
	case p.Kind == health.Device:
		subject = p.Device
	case p.Device != "":
		subject += " on " + p.Device
	}
	return phrase.Line(fmt.Sprintf("%s %s: %s", p.Kind, subject, p.Evidence), 1000)
}

func writeHealthJSON(w io.Writer, report health.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Verdict  string           `json:"verdict"`
		Problems []health.Problem `json:"problems"`
		Unseen   []string         `json:"unseen,omitempty"`
		Notes    []string         `json:"notes,omitempty"`
	}{Verdict: report.Verdict(), Problems: append([]health.Problem{}, report.Problems...), Unseen: report.Unseen, Notes: report.Notes})
}
