package main

import (
	"context"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
)

func archiveCommand() cli.Command[config] {
	return cli.Command[config]{Name: "archive", Summary: "Copy new executions, audit events and bot versions to the local archive", Run: copyToArchive}
}

func copyToArchive(ctx context.Context, env cli.Env[config], args []string) error {
	if len(args) > 0 {
		return cli.ErrUsage
	}
	server, closeAll, err := newServer(env)
	if err != nil {
		return err
	}
	defer warnOnFailure(env, closeAll)
	if err := server.Estate.Room.Config().Missing(); err != nil {
		return err
	}

	var (
		part    string
		printed time.Time
	)
	copied, err := server.Estate.Copy(ctx, func(what string, read int) {
		if what != part || time.Since(printed) > time.Second {
			part, printed = what, time.Now()
			fmt.Fprintf(env.Stderr, "%s: %d read\n", what, read)
		}
	})
	for _, skipped := range copied.Skipped {
		fmt.Fprintln(env.Stderr, "skipped", skipped)
	}
	if path, _ := server.Estate.Archive.Path(); err == nil || copied.Executions+copied.Events+copied.Versions > 0 {
		fmt.Fprintf(env.Stdout, "Added %s, %s and %s to %s\n",
			phrase.Plural(copied.Executions, "execution"), phrase.Plural(copied.Events, "audit event"), phrase.Plural(copied.Versions, "bot version"), path)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe next run carries on from here", err)
	}
	return nil
}

// warnOnFailure runs a clean-up, whose failure does not undo a command's work.
func warnOnFailure(env cli.Env[config], cleanUp func() error) {
	if err := cleanUp(); err != nil {
		env.Log.Warn("clean-up failed", "error", err)
	}
}
