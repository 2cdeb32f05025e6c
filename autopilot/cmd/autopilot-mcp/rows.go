package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/batch"
	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
)

const batchUsage = "A name under which keys count as new, such as a month; by default all of a playbook's rows are one batch"

// defineRowFlags adds the flags of run that work a sheet.
func defineRowFlags(fs *flag.FlagSet, r *batch.Request) {
	fs.StringVar(&r.Rows, "rows", "", "A CSV or XLSX file; the playbook runs once for each row that has not been entered yet")
	fs.StringVar(&r.Sheet, "sheet", "", "The workbook's sheet to read")
	fs.StringVar(&r.Key, "key", "", "The column that identifies a row, or several with commas between them; by default the whole row")
	fs.StringVar(&r.Out, "out", "", "A CSV or XLSX file for the rows with their status, message and extracted values")
	fs.StringVar(&r.Batch.Name, "batch", "", batchUsage)
	fs.BoolVar(&r.Retry, "retry", false, "Take rejected and failed rows again")
	fs.Func("limit", "The most rows to enter in this run", positive(&r.Limit))
	fs.Func("workers", "How many browsers work at once, on clones of the profile", positive(&r.Workers))
	fs.Func("pause", "How long each worker rests between rows, in seconds or as 500ms", func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if r.Pause, err = time.ParseDuration(text); err != nil || r.Pause < 0 {
			return errors.New("want seconds, or a time such as 500ms")
		}
		return nil
	})
}

func positive(n *int) func(string) error {
	return func(text string) (err error) {
		if *n, err = strconv.Atoi(text); err != nil || *n < 1 {
			return errors.New("want a whole number from 1")
		}
		return nil
	}
}

func runRows(ctx context.Context, env env, request batch.Request) (err error) {
	s, err := open(env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	view := newProgressView(env.Stderr)
	request.Progress = func(p batch.Progress) {
		p.Last.Message = s.secrets.Mask(p.Last.Message)
		view.show(p)
	}
	summary, err := s.batches.Run(ctx, request)
	view.clear()
	if summary.Total == 0 {
		return err
	}
	fmt.Fprintln(env.Stdout, s.secrets.Mask(strings.Join(summaryLines(request, summary), "\n")))
	if err == nil && !summary.Complete() {
		// Cron mails standard error even when the output goes to a file.
		return fmt.Errorf("not every row is done: %s", batch.Tally(summary.Counts))
	}
	return err
}

func summaryLines(request batch.Request, s batch.Summary) []string {
	lines := []string{s.Verdict()}
	for _, problem := range s.Problems {
		lines = append(lines, "  "+problemLine(problem))
	}
	if left := s.Total - s.Counts[ledger.RowDone] - s.Counts[ledger.RowPending] + s.Changed - len(s.Problems); left > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, which --out lists", left))
	}
	lines = slices.Concat(lines, s.Notes, s.Advice(request.Batch, batch.Wording{Again: "Run the same command again", Retry: "--retry", Batch: "--batch NAME"}))
	if s.Out != "" {
		lines = append(lines, "Results: "+s.Out)
	}
	return lines
}

func rowsCommand() cli.Command[config] {
	return cli.Command[config]{
		Name: "rows", Args: "NAME", Summary: "Count the rows of a playbook's batches, and list those that are rejected, failed or unknown",
		Run: func(ctx context.Context, env env, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one playbook; %w", cli.ErrUsage)
			}
			return withLedger(env, func(l *ledger.Ledger) error {
				rows, err := l.BatchRows(ctx, args[0])
				if err == nil {
					fmt.Fprintln(env.Stdout, strings.Join(batchLines(args[0], rows), "\n"))
				}
				return err
			})
		},
	}
}

// batchLines takes rows that are sorted by batch.
func batchLines(playbook string, rows []ledger.Row) []string {
	if len(rows) == 0 {
		return []string{fmt.Sprintf("Playbook %q has not been run with --rows.", playbook)}
	}
	var lines []string
	for len(rows) > 0 {
		name := rows[0].Batch.Name
		counts := map[ledger.RowStatus]int{}
		var problems []string
		for ; len(rows) > 0 && rows[0].Batch.Name == name; rows = rows[1:] {
			row := rows[0].AsReported()
			counts[row.Status]++
			if row.Status != ledger.RowDone && row.Status != ledger.RowPending {
				problems = append(problems, fmt.Sprintf("  %s %s: %s", phrase.Line(row.Label, 500), row.Status, phrase.Line(row.Message, 400)))
			}
		}
		title := playbook
		if name != "" {
			title += " --batch " + name
		}
		lines = append(append(lines, title+": "+batch.Tally(counts)), problems...)
	}
	return lines
}

func settleCommand() cli.Command[config] {
	var name string
	return cli.Command[config]{
		Name: "settle", Args: "NAME KEY done|pending",
		Summary: "Record what you found of a row in the application: done if it is there, pending to have it entered",
		Flags:   func(fs *flag.FlagSet) { fs.StringVar(&name, "batch", "", "The batch that the row was run under") },
		Run: func(ctx context.Context, env env, args []string) error {
			if len(args) != 3 {
				return cli.ErrUsage
			}
			status := ledger.RowStatus(strings.ToLower(args[2]))
			if status != ledger.RowDone && status != ledger.RowPending {
				return cli.ErrUsage
			}
			return withLedger(env, func(l *ledger.Ledger) error {
				before, err := l.SettleRow(ctx, ledger.Batch{Playbook: args[0], Name: name}, args[1], status)
				if err == nil {
					fmt.Fprintf(env.Stdout, "Row %s was %s, and is now %s.\n", before.Label, before.Status, status)
				}
				return err
			})
		},
	}
}

func withLedger(env env, use func(*ledger.Ledger) error) error {
	s, err := open(env)
	if err != nil {
		return err
	}
	return errors.Join(use(s.player.Ledger), s.close())
}
