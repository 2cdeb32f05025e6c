package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/compare"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
)

func showCommand() cli.Command[config] {
	return cli.Command[config]{Name: "show", Args: "FILE", Summary: "Print a bot, export or folder as stable text, as for Git's textconv", Run: show}
}

func show(ctx context.Context, env cli.Env[config], args []string) error {
	if len(args) != 1 {
		return cli.ErrUsage
	}
	set, err := bot.Scan(ctx, args[0], nil)
	if err != nil {
		return showOther(env, args[0], err)
	}
	x := index.FromSet(set, args[0])
	// A single bot has no heading, since Git gives each version another file name.
	if given := x.Given(); given != nil {
		_, err := io.WriteString(env.Stdout, outline.Read(given.File.Bot).Listing())
		return err
	}
	for _, b := range x.Bots {
		text := "cannot be read: " + b.File.Problem + "\n"
		if b.File.Bot != nil {
			text = outline.Read(b.File.Bot).Listing()
		}
		if _, err := fmt.Fprintf(env.Stdout, "=== %s\n%s\n", phrase.Line(b.Path, 1000), text); err != nil {
			return err
		}
	}
	return nil
}

// showOther fails, unless Git is the caller: a failed textconv would end Git's whole
// diff, and a form has the same file name as a bot. Git then gets the file as it is.
func showOther(env cli.Env[config], path string, cause error) error {
	if env.Getenv("GIT_EXEC_PATH") == "" {
		return cause
	}
	file, err := os.Open(path)
	if err != nil {
		return cause
	}
	defer file.Close()
	_, err = io.Copy(env.Stdout, file)
	return err
}

func diffCommand() cli.Command[config] {
	return cli.Command[config]{Name: "diff", Args: "OLD NEW", Summary: "Compare bot files, exports or folders, with callers and new findings; exit 1 on new errors or broken calls", Run: diff}
}

func diff(ctx context.Context, env cli.Env[config], args []string) error {
	if len(args) != 2 {
		return cli.ErrUsage
	}
	result, err := compare.Paths(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	lines := []string{result.Verdict()}
	for _, b := range result.Bots {
		lines = append(lines, "", strings.TrimSpace(b.Label+": "+b.Change+" "+b.Detail))
		if len(b.Callers) > 0 {
			lines = append(lines, "  callers affected: "+strings.Join(b.Callers, ", "))
		}
		lines = appendChanges(lines, "package ", b.Packages)
		lines = appendChanges(lines, "variable ", b.Variables)
		lines = appendChanges(lines, "", b.Actions)
	}
	for _, note := range result.Notes {
		lines = append(lines, "", "Note: "+note+".")
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(env.Stdout, phrase.Line(line, len(line))); err != nil {
			return err
		}
	}
	if len(result.Findings) > 0 {
		fmt.Fprint(env.Stdout, "\nNew findings: ")
		if err := writeText(env.Stdout, reviewed{set: result.Set, summary: result.Summary(), findings: result.Findings}); err != nil {
			return err
		}
	}
	if result.Summary().Errors > 0 || result.Broken > 0 {
		return cli.ErrFailed
	}
	return nil
}

func appendChanges(lines []string, kind string, changes []bot.Change) []string {
	for _, c := range changes {
		heading := "  " + c.Change + " " + kind + c.Name
		switch {
		case c.Change == "moved":
			heading += fmt.Sprintf(", from line %d to line %d", c.OldLine, c.Line)
		case c.Line > 0:
			heading += fmt.Sprint(", line ", c.Line)
		case c.OldLine > 0:
			heading += fmt.Sprint(", old line ", c.OldLine)
		}
		if c.Detail != "" && c.Before == c.After {
			heading += ": " + c.Detail + " (not shown)"
		}
		lines = append(lines, heading)
		if c.Before != "" {
			lines = append(lines, "    - "+c.Before)
		}
		if c.After != "" {
			lines = append(lines, "    + "+c.After)
		}
	}
	return lines
}
