package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/manual"
	"example.com/rpa-mcp.git/a360/internal/report"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
	"example.com/rpa-mcp.git/shared/webpage"
)

func documentCommand() cli.Command[config] {
	var dir string
	return cli.Command[config]{
		Name: "document", Args: "PATH --out DIR", Summary: "Write a linked, searchable manual of a bot, an export or a folder",
		Flags: func(flags *flag.FlagSet) { flags.StringVar(&dir, "out", "", "the folder to write to") },
		Run: func(ctx context.Context, env cli.Env[config], args []string) error {
			if len(args) != 1 || dir == "" {
				return cli.ErrUsage
			}
			// The review needs every bot at once, and by default the heap would grow to twice that.
			usual := debug.SetGCPercent(25)
			defer debug.SetGCPercent(usual)
			bots, err := manual.Write(ctx, args[0], dir)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(env.Stdout, "Documented %s. Open %s\n", phrase.Plural(bots, "bot"), filepath.Join(dir, webpage.Index))
			return err
		},
	}
}

func reportCommand() cli.Command[config] {
	var since, until, out string
	return cli.Command[config]{
		Name: "report", Args: "--out FILE", Summary: "Write a manager's page, and CSV, of success rates, causes and device use",
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&since, "since", "30d", "the start of the period: an age, a date or a time")
			flags.StringVar(&until, "until", "now", "the end of the period")
			flags.StringVar(&out, "out", "", "the page to write, with the CSV beside it; a name ending in .csv gives the CSV alone")
		},
		Run: func(ctx context.Context, env cli.Env[config], args []string) error {
			if len(args) > 0 || out == "" {
				return cli.ErrUsage
			}
			now := time.Now()
			span, err := timespan.Parse(since, until, now)
			if err != nil {
				return fmt.Errorf("%w; %w", err, cli.ErrUsage)
			}
			if span.Until.IsZero() || span.Until.After(now) {
				span.Until = now
			}
			if span.Since.IsZero() || !span.Since.Before(span.Until) {
				return fmt.Errorf("--since must be in the past, and before --until; %w", cli.ErrUsage)
			}
			return writeReport(ctx, env, controlroom.Window(span), out)
		},
	}
}

func writeReport(ctx context.Context, env cli.Env[config], window controlroom.Window, out string) error {
	csvOnly := strings.EqualFold(filepath.Ext(out), ".csv")
	csvPath := out
	if !csvOnly {
		csvPath = strings.TrimSuffix(out, filepath.Ext(out)) + ".csv"
		// Nobody named this file, so it is replaced only if it is an earlier report.
		if old, err := os.ReadFile(csvPath); !errors.Is(err, fs.ErrNotExist) && !bytes.Contains(old, []byte("top_cause_failures")) {
			return fmt.Errorf("%s is not an earlier report's CSV, and would be replaced; give --out another name", csvPath)
		}
	}
	server, closeAll, err := newServer(env)
	if err != nil {
		return err
	}
	defer warnOnFailure(env, closeAll)
	printed := time.Now()
	r, err := report.Gather(ctx, server.Estate, window, func(done, _ int, what string) {
		if time.Since(printed) > 2*time.Second {
			printed = time.Now()
			fmt.Fprintf(env.Stderr, "%s: %d\n", what, done)
		}
	})
	if err != nil {
		return err
	}
	if env.Config.Demo {
		r.Source = "sample data from a simulated Control Room"
	}
	fmt.Fprintln(env.Stdout, r.Verdict())
	for _, note := range r.Notes {
		fmt.Fprintf(env.Stdout, "Note: %s.\n", note)
	}
	if !csvOnly {
		page, err := r.HTML()
		if err != nil {
			return err
		}
		if err := writeOutput(env, out, page); err != nil {
			return err
		}
	}
	return writeOutput(env, csvPath, r.CSV())
}

// writeOutput writes a file that other users may read.
func writeOutput(env cli.Env[config], path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	_, err := fmt.Fprintln(env.Stdout, "Wrote", path)
	return err
}
