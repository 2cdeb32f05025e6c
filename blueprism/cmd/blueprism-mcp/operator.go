package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"regexp"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/shared/cli"
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_-]+`)

// withServer gives a command of least to most arguments a server, and closes it.
func withServer(least, most int, run func(context.Context, cli.Env[config], *tools.Server, []string) error) func(context.Context, cli.Env[config], []string) error {
	return func(ctx context.Context, env cli.Env[config], args []string) error {
		if len(args) < least || len(args) > most {
			return cli.ErrUsage
		}
		server, err := newServer(env)
		if err != nil {
			return err
		}
		defer server.Close()
		return run(ctx, env, server, args)
	}
}

func exportQueueCommand() cli.Command[config] {
	return cli.Command[config]{
		Name:    "export-queue",
		Args:    "QUEUE [FILE]",
		Summary: "Save a work queue's items as CSV, and count them by state",
		Run: withServer(1, 2, func(ctx context.Context, env cli.Env[config], server *tools.Server, args []string) error {
			path := unsafeInFileName.ReplaceAllString(args[0], "-") + time.Now().Format("-20060102-150405") + ".csv"
			if len(args) == 2 {
				path = args[1]
			}
			counts, err := server.Runner().ExportQueue(ctx, args[0], path)
			if err == nil {
				fmt.Fprintf(env.Stdout, "%v\nSaved %s\n", counts, path)
			}
			return err
		}),
	}
}

// reconcileCommand is no tool on purpose: a model must not unblock itself.
func reconcileCommand() cli.Command[config] {
	var evidence, session string
	return cli.Command[config]{
		Name:    "reconcile",
		Args:    "[RUN_ID]",
		Summary: "Show the runs that block writes; with --evidence, release one",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&evidence, "evidence", "", "What you checked in the target application, in 20 to 2000 characters")
			fs.StringVar(&session, "session", "", "For an unknown launch: the id of the session that it started, or none")
		},
		Run: withServer(0, 1, func(ctx context.Context, env cli.Env[config], server *tools.Server, args []string) error {
			switch {
			case evidence+session == "":
				return showCases(ctx, env.Stdout, server.Runner(), args)
			case len(args) == 0:
				return cli.ErrUsage
			}
			run, err := server.Runner().Reconcile(ctx, args[0], session, evidence)
			switch {
			case err != nil:
				return err
			case run.Blocks():
				fmt.Fprintf(env.Stdout, "%s now follows session %s, which is still running. If it does not succeed, reconcile it again.\n", run.ID, run.SessionID)
			default:
				fmt.Fprintf(env.Stdout, "Recorded. %s (%s) no longer blocks writes.\n", run.ID, run.Verdict())
			}
			return nil
		}),
	}
}

// showCases shows the given runs, or else all that block.
func showCases(ctx context.Context, w io.Writer, r *runner.Runner, ids []string) error {
	if len(ids) == 0 {
		history, err := r.History(ctx, "", 0, 0)
		if err != nil {
			return err
		}
		for _, run := range history.Blockers {
			ids = append(ids, run.ID)
		}
	}
	if len(ids) == 0 {
		fmt.Fprintln(w, "No run blocks writes.")
	}
	for _, id := range ids {
		c, err := r.Examine(ctx, id)
		if err != nil {
			return err
		}
		showCase(w, c)
	}
	return nil
}

func showCase(w io.Writer, c runner.Case) {
	fmt.Fprintf(w, "%s: %s\n  %q, launched at %s with the key %q\n  %s\n", c.ID, c.Verdict(), c.Process, c.Created, c.RequestKey, c.Summary())
	for _, a := range c.Unmet() {
		fmt.Fprintf(w, "  Assertion %q is %s: expected %q, got %q\n", a.Name, a.Status, a.Expected, a.Actual)
	}
	for _, problem := range c.Problems {
		fmt.Fprintf(w, "  Warning: %s\n", problem)
	}
	for _, candidate := range c.Candidates {
		fmt.Fprintf(w, "  Candidate session %s: %s", candidate.SessionID, candidate.Status)
		if !candidate.Began.IsZero() {
			fmt.Fprintf(w, ", began %s", candidate.Began.Format(time.DateTime))
		}
		fmt.Fprintf(w, ", %s of this artifact in its log\n", map[bool]string{true: "stages", false: "no stage"}[candidate.Ours])
	}
	command := "blueprism-mcp reconcile " + c.ID
	switch {
	case c.Evidence != "":
		fmt.Fprintf(w, "  Reconciled at %s: %s\n", c.Reconciled, c.Evidence)
		return
	case !c.Blocks():
		fmt.Fprintln(w, "  It blocks nothing.")
		return
	case len(c.Candidates) > 0, c.Unlisted:
		command += " --session ID|" + runner.NoSession
	case c.State == runner.Unknown:
		fmt.Fprintln(w, "  No candidate session was found.")
	}
	fmt.Fprintf(w, "  Check the effect in the target application, then: %s --evidence \"what you found\"\n", command)
}
