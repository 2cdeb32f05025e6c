package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/blueprism/internal/tour"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/store"
)

// qualification is the report that an owner of Blue Prism can send us.
type qualification struct {
	Format   int         `json:"formatVersion"`
	Passed   bool        `json:"passed"`
	Server   string      `json:"server"`
	Platform string      `json:"platform"`
	Started  string      `json:"started"`
	Steps    []tour.Step `json:"steps"`
}

func qualifyCommand() cli.Command[config] {
	var path string
	var pause bool
	return cli.Command[config]{
		Name:    "qualify",
		Summary: "Run a form and four queue scenarios on your Blue Prism, and write a report with no secrets",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&path, "out", "blueprism-qualification.json", "The report's file")
			fs.BoolVar(&pause, "pause", false, "Wait for Enter after each deployment, for a look in Studio")
		},
		Run: withServer(0, 0, func(ctx context.Context, env cli.Env[config], server *tools.Server, _ []string) error {
			if err := (gate.Writes{Allowed: server.AllowWrites, Setting: "BP_ALLOW_WRITES"}).Check(); err != nil {
				return fmt.Errorf("qualify imports objects and processes and creates a queue, so use a development database: %w", err)
			}
			began := time.Now().UTC()
			report := qualification{Format: 1, Server: cli.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Started: began.Format(time.RFC3339)}
			// Finding out now that it cannot be saved spares a wasted run.
			if err := report.save(path); err != nil {
				return err
			}
			show, hide := stepPrinter(env.Stdout), privateMask(server)
			var deployed afterDeploying
			if pause {
				deployed = waitForEnter(env.Stdin, env.Stdout)
			}
			failure := qualify(ctx, server, "BPDEV Q"+began.Format("060102-150405")+" ", deployed, func(step tour.Step) {
				show(step)
				step.Detail, step.Reply = hide(step.Detail), hide(step.Reply)
				report.Steps = append(report.Steps, step)
			})
			report.Passed = failure == nil
			if err := report.save(path); err != nil {
				return errors.Join(failure, err)
			}
			fmt.Fprintf(env.Stdout, "\nWrote %s, without your password or the names of your user, machine and connection. Read it before you send it.\n", path)
			return failure
		}),
	}
}

type afterDeploying = func(ctx context.Context, process string) error

// waitForEnter takes the end of the input for a refusal, so that nothing starts unseen.
func waitForEnter(in io.Reader, out io.Writer) afterDeploying {
	lines := bufio.NewScanner(in)
	return func(ctx context.Context, process string) error {
		fmt.Fprintf(out, "       %q is deployed, and has not run. Check it and its objects in Studio, then press Enter to start it, or Ctrl+C to stop.\n", process)
		answered := make(chan bool, 1)
		go func() { answered <- lines.Scan() }()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case entered := <-answered:
			if !entered {
				return errors.New("the input ended before Enter, so the process was not started")
			}
			return nil
		}
	}
}

func qualify(ctx context.Context, server *tools.Server, prefix string, deployed afterDeploying, record func(tour.Step)) error {
	var unready error
	for _, check := range examine(ctx, server) {
		step := tour.Step{Scenario: "Check the set-up", Name: check.Name, Passed: check.Err == nil || check.Optional, Detail: check.Detail}
		if check.Err != nil {
			step.Detail = fmt.Sprintf("warning: %v; %s", check.Err, check.Fix)
		}
		if !step.Passed {
			step.Detail, unready = check.Err.Error(), errors.New("the set-up is not ready; blueprism-mcp doctor gives the fixes")
		}
		record(step)
	}
	if unready != nil {
		return unready
	}
	return onTour(ctx, server, func(t *tour.Tour) error {
		t.Prefix, t.Deployed, t.Report = prefix, deployed, record
		if err := inTurn(ctx, t.Form, t.Queue, t.EmptyQueue, t.ItemLimit, t.SystemLimit); err != nil {
			return fmt.Errorf("%w; before another try, blueprism-mcp reconcile releases a run that failed, and bp_unpublish frees its licence slot", err)
		}
		return nil
	})
}

// shortName would turn up inside many words, so it is hidden only where it stands alone.
var shortName = regexp.MustCompile(`^\w{1,3}$`)

// privateMask hides what identifies the owner, also as a JSON reply spells it.
func privateMask(server *tools.Server) func(string) string {
	settings := server.BluePrism.Settings
	home, _ := os.UserHomeDir()
	host, _ := os.Hostname()
	var patterns []string
	for _, value := range []string{settings.User, settings.ResourceName, settings.DBConnection, server.StateDir, server.RobotProfileDir, home, host} {
		switch {
		case shortName.MatchString(value):
			patterns = append(patterns, `\b`+value+`\b`)
		case len(value) > 1:
			patterns = append(patterns, regexp.QuoteMeta(value), regexp.QuoteMeta(inJSON(value)))
		}
	}
	password := server.BluePrism.Mask()
	names := regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
	names.Longest()
	return func(text string) string { return names.ReplaceAllLiteralString(password(text), bridge.Masked) }
}

// inJSON escapes what a reply escapes.
func inJSON(text string) string { return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) }

func (q qualification) save(path string) error {
	encoded, err := json.MarshalIndent(q, "", "  ")
	if err != nil {
		return err
	}
	return store.WriteFile(path, append(encoded, '\n'))
}
